#include "support/bases.h"

/* All functions up to `end`. */
static void recur(const basis *b, double x, size_t end, double *f, double *d)
{
    f[0] = b->kind == STEP ? 1 / (1 + exp((b->place - x) / b->width)) : 1;
    d[0] = b->kind == STEP ? f[0] * (1 - f[0]) / b->width : 0;
    for (size_t k = 1; k < end; k++) {
        const double n = (double)k, wave = ceil(n / 2);
        if (b->kind == FOURIER) {
            f[k] = k % 2 ? cos(wave * x) : sin(wave * x);
            d[k] = k % 2 ? -wave * sin(wave * x) : wave * f[k - 1];
        } else if (b->kind == MONOMIALS || k == 1) {
            f[k] = x * f[k - 1];
            d[k] = n * f[k - 1];
        } else {
            f[k] = ((2 * n - 1) * x * f[k - 1] - (n - 1) * f[k - 2]) / n;
            d[k] = d[k - 2] + (2 * n - 1) * f[k - 1];
        }
    }
}

void basis_at(const basis *b, double x, double *values, double *slopes)
{
    double f[LARGEST_BASIS], d[LARGEST_BASIS];
    recur(b, x, b->first + b->count, f, d);
    if (values)
        memcpy(values, f + b->first, b->count * sizeof *f);
    if (slopes)
        memcpy(slopes, d + b->first, b->count * sizeof *d);
}

static int phi(void *user, size_t count, const double *points, double *out)
{
    for (size_t i = 0; i < count; i++)
        basis_at(user, points[i], out + i * ((const basis *)user)->count, NULL);
    return 0;
}

static int grad_phi(void *user, size_t count, const double *points, double *out)
{
    for (size_t i = 0; i < count; i++)
        basis_at(user, points[i], NULL, out + i * ((const basis *)user)->count);
    return 0;
}

cpgd_model *basis_model(const basis *b)
{
    const cpgd_model_ops ops = {sizeof ops, .phi = phi, .grad_phi = grad_phi,
                                .flags = CPGD_CONCURRENT};
    cpgd_model *model;
    assert_ok(cpgd_model_custom(&ops, (void *)b, 1, b->count, &model));
    return model;
}

cpgd_manifold *interval(double lower, double upper)
{
    cpgd_manifold *box;
    assert_ok(cpgd_manifold_box(1, &lower, &upper, &box));
    return box;
}

double basis_sum(const basis *b, const double *weights, double x)
{
    double values[LARGEST_BASIS];
    basis_at(b, x, values, NULL);
    return dot(b->count, values, weights);
}

double basis_least(const basis *b, const double *weights, double lower, double upper)
{
    enum { NODES = 20000 };
    double least = INFINITY;
    for (int k = 0; k <= NODES; k++)
        least = fmin(least, basis_sum(b, weights, lower + (upper - lower) * k / NODES));
    return least;
}

line_atoms atoms_in_order(const cpgd_solver *solver)
{
    line_atoms given = {.count = cpgd_particle_count(solver)}, sorted = given;
    assert_ok(cpgd_get_particles(solver, LARGEST_BASIS, given.points, given.masses));
    for (size_t i = 0; i < given.count; i++) {
        size_t rank = 0;
        for (size_t j = 0; j < given.count; j++)
            rank +=
                given.points[j] < given.points[i] || (given.points[j] == given.points[i] && j < i);
        sorted.points[rank] = given.points[i];
        sorted.masses[rank] = given.masses[i];
    }
    return sorted;
}
