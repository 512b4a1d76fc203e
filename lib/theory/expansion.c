/* A measure near the optimum, summed up by the moments of the particles around each atom. */
#include "theory/report.h"

#include "evaluate/interaction.h"
#include "evaluate/operator.h"
#include "simd/dense.h"

#define OUTSIDE SIZE_MAX

typedef struct groups {
    given_measure of;
    size_t *atom;    /* [particles]: whose group each is in, or OUTSIDE */
    double *offsets; /* [particles][coordinates]: from the group's mean, in the tangent space */
    double *masses;  /* [atoms]: not signed */
    double *biases;  /* [atoms][coordinates] */
} groups;

static cpgd_status assign(worker *w, const measure *optimum, double radius, groups *s)
{
    const size_t c = w->problem->coordinates, count = s->of.count;
    SCRATCH(w->scratch, double, nearest, count);
    SCRATCH(w->scratch, double, distances, count);
    TAKE(w->scratch, s->atom, count);
    for (size_t j = 0; j < count; j++) {
        nearest[j] = nextafter(radius, INFINITY);
        s->atom[j] = OUTSIDE;
    }
    for (size_t i = 0; i < optimum->count; i++) {
        TRY(cpgd__distances(w->problem->manifold, w->scratch, optimum->points + i * c, count,
                            s->of.points, distances));
        for (size_t j = 0; j < count; j++)
            if (distances[j] < nearest[j] &&
                sign_of(s->of.masses[j]) * cpgd__parity(w->problem->manifold, s->of.points + j * c,
                                                        optimum->points + i * c) ==
                    sign_of(optimum->masses[i])) {
                nearest[j] = distances[j];
                s->atom[j] = i;
            }
    }
    return CPGD_OK;
}

static cpgd_status form_groups(cpgd_solver *solver, double radius, groups *s)
{
    worker *w = cpgd__caller(solver);
    const measure *optimum = cpgd__measure_of(solver);
    const size_t c = w->problem->coordinates, count = s->of.count;
    REQUIRE(radius >= 0, "`radius` is %g; it must not be negative.", radius);
    TRY(cpgd__admit_measure(w->problem->manifold, w->scratch, "", &s->of));
    TRY(assign(w, optimum, radius, s));
    SCRATCH(w->scratch, double, centres, count * c);
    TAKE(w->scratch, s->offsets, count * c);
    TAKE(w->scratch, s->masses, optimum->count * (c + 1));
    s->biases = s->masses + optimum->count;
    ZERO(s->masses, optimum->count * (c + 1));
    COPY(s->offsets, s->of.points, count * c);
    COPY(centres, s->of.points, count * c);
    for (size_t j = 0; j < count; j++)
        if (s->atom[j] != OUTSIDE) {
            COPY(centres + j * c, optimum->points + s->atom[j] * c, c);
            s->masses[s->atom[j]] += fabs(s->of.masses[j]);
        }
    TRY(on_manifold(w, DIFFERENCE, count, centres, s->offsets));
    TRY(on_manifold(w, FLATTEN, count, centres, s->offsets)); /* a difference may be a chord */
    for (size_t j = 0; j < count; j++)
        if (s->atom[j] != OUTSIDE && s->of.masses[j] != 0)
            DENSE->add_scaled(c, fabs(s->of.masses[j]) / s->masses[s->atom[j]], s->offsets + j * c,
                              s->biases + s->atom[j] * c);
    for (size_t j = 0; j < count; j++)
        if (s->atom[j] != OUTSIDE)
            DENSE->add_scaled(c, -1, s->biases + s->atom[j] * c, s->offsets + j * c);
    return CPGD_OK;
}

static cpgd_status moments(cpgd_solver *solver, double radius, groups *s, size_t capacity,
                           double *masses, double *biases, double *covariances)
{
    const size_t c = cpgd__problem_of(solver)->coordinates, atoms = cpgd__measure_of(solver)->count;
    REQUIRE_CAPACITY(capacity, atoms, "atoms");
    TRY(form_groups(solver, radius, s));
    for (size_t i = 0; i < atoms && masses; i++)
        masses[i] = copysign(s->masses[i], cpgd__measure_of(solver)->masses[i]);
    COPY(biases, s->biases, biases ? atoms * c : 0);
    ZERO(covariances, covariances ? atoms * c * c : 0);
    for (size_t j = 0; j < s->of.count && covariances; j++) {
        const size_t i = s->atom[j];
        const double *offset = s->offsets + j * c;
        for (size_t k = 0; k < c && i != OUTSIDE && s->masses[i] > 0; k++)
            DENSE->add_scaled(c, fabs(s->of.masses[j]) / s->masses[i] * offset[k], offset,
                              covariances + (i * c + k) * c);
    }
    return CPGD_OK;
}

cpgd_status cpgd_local_moments(cpgd_solver *optimum, double radius, size_t count,
                               const double *points, const double *masses, size_t capacity,
                               double *local_masses, double *biases, double *covariances)
{
    groups s = {.of = {count, points, masses}};
    TRY(cpgd__require_masses(optimum, __func__));
    RUN(optimum, ALONE, moments(optimum, radius, &s, capacity, local_masses, biases, covariances));
}

/* Sets a vector's components in the frame of atom i, and returns half its square under H_i. */
static double bending(const worker *w, const local *at, size_t i, const double *vector,
                      double *components)
{
    const size_t c = w->problem->coordinates, d = w->problem->dimension;
    for (size_t a = 0; a < d; a++) {
        components[a] = 0;
        for (size_t k = 0; k < c; k++) /* frames are orthonormal in resolutions */
            components[a] += at->frames[(i * d + a) * c + k] / w->space->lengths[k] * vector[k] /
                             w->space->lengths[k];
    }
    double sum = 0;
    for (size_t a = 0; a < d; a++)
        sum += components[a] * DENSE->dot(d, at->hessians + (i * d + a) * d, components);
    return sum / 2;
}

/* Half of b' K b, at the best coefficients of the unpenalised terms. This overwrites K. */
static cpgd_status interaction_energy(arena *scratch, block_matrix *k, size_t atoms, double *b,
                                      double *out)
{
    const size_t q = k->width, own = atoms * q, rest = (k->nodes - atoms) * q, blocks = k->count;
    SCRATCH(scratch, double, image, own + rest);
    cpgd__matrix_times(k, b, image);
    *out = DENSE->dot(own, b, image) / 2;
    if (!rest)
        return CPGD_OK;
    k->nodes -= atoms;
    k->count = 0;
    for (size_t n = 0; n < blocks; n++)
        if (k->pairs[2 * n + 1] >= atoms) {
            k->pairs[2 * k->count] = k->pairs[2 * n] - atoms;
            k->pairs[2 * k->count + 1] = k->pairs[2 * n + 1] - atoms;
            COPY(k->blocks + k->count * q * q, k->blocks + n * q * q, q * q);
            k->count++;
        }
    cholesky factor;
    TRY(cpgd__cholesky_plan(scratch, k, 0, &factor));
    COPY(b + own, image + own, rest);
    cpgd__cholesky_apply(&factor, b + own);
    *out -= DENSE->dot(rest, b + own, image + own) / 2;
    return CPGD_OK;
}

/* The terms of first order vanish at an exact minimiser, except for a move away from a wall. */
static cpgd_status bias_part(worker *w, const measure *optimum, const local *at, const groups *s,
                             double *out)
{
    const problem *p = w->problem;
    const size_t c = p->coordinates, q = p->dimension + 1;
    SCOPED(cpgd__matrix_free) block_matrix k = {0};
    TRY(cpgd__interaction(w, optimum, at, REPORT_ACCURACY, &k));
    SCRATCH(w->scratch, double, b, k.nodes * q);
    ZERO(b, k.nodes * q);
    double sum = 0;
    for (size_t i = 0; i < at->count; i++) {
        const double mass = fabs(optimum->masses[i]), *bias = s->biases + i * c;
        b[i * q] = s->masses[i] - mass;
        sum += b[i * q] * optimum->variation[i] + mass * bending(w, at, i, bias, b + i * q + 1) +
               s->masses[i] * DENSE->dot(c, optimum->gradients + i * c, bias);
        for (size_t a = 1; a < q; a++)
            b[i * q + a] *= mass;
    }
    TRY(interaction_energy(w->scratch, &k, at->count, b, out));
    *out += sum;
    return CPGD_OK;
}

static cpgd_status expansion(cpgd_solver *solver, double radius, groups *s, double *parts)
{
    worker *w = cpgd__caller(solver);
    const problem *p = w->problem;
    const measure *optimum = cpgd__measure_of(solver);
    local at;
    TRY(form_groups(solver, radius, s));
    TRY(cpgd__frame_atoms(solver, &at));
    TRY(cpgd__local_hessians(w, optimum->g, &at));
    TRY(bias_part(w, optimum, &at, s, &parts[0]));
    SCRATCH(w->scratch, double, components, p->dimension);
    SCRATCH(w->scratch, double, u, s->of.count);
    TRY(cpgd__adjoint(w, s->of.count, s->of.points, optimum->g, u, NULL));
    parts[1] = parts[2] = 0;
    for (size_t j = 0; j < s->of.count; j++) {
        const double mass = s->of.masses[j], *offset = s->offsets + j * p->coordinates;
        if (s->atom[j] == OUTSIDE)
            parts[2] += fabs(mass) * p->lambda + mass * u[j];
        else
            parts[1] += fabs(mass) * bending(w, &at, s->atom[j], offset, components);
    }
    return CPGD_OK;
}

cpgd_status cpgd_local_expansion(cpgd_solver *optimum, double radius, size_t count,
                                 const double *points, const double *masses, double parts[3])
{
    REQUIRE_POINTER(parts);
    groups s = {.of = {count, points, masses}};
    TRY(cpgd__require_masses(optimum, __func__));
    TRY(cpgd__require_unconstrained(optimum, __func__));
    RUN(optimum, ALONE, expansion(optimum, radius, &s, parts));
}
