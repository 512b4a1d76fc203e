#include "problems.h"

#include <complex.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_WAVES = 31 };

const spikes three_spikes = {
    2, 2, 3, (const double[]){M_PI, M_PI, M_PI + 1.7, M_PI - 0.3, M_PI + 0.7, M_PI + 1.3},
    (const double[]){1.21, 0.64, 1}};
const spikes five_spikes = {1, 7, 5, (const double[]){0.7, 1.7, 3, 4.1, 5.5},
                            (const double[]){1, 0.6, 1.2, 0.5, 0.8}};

/* waves[cutoff + k] = exp(i k x) */
static void fill_waves(size_t cutoff, double x, double complex *waves)
{
    const double complex turn = cos(x) + I * sin(x);
    waves[cutoff] = 1;
    for (size_t k = 1; k <= cutoff; k++) {
        waves[cutoff + k] = waves[cutoff + k - 1] * turn;
        waves[cutoff - k] = conj(waves[cutoff + k]);
    }
}

/* cos(k . x) + sin(k . x) for each frequency k, or its derivatives. A circle has one row of them.
 */
static void write_features(const spikes *s, const double *x, bool derivatives, double *out)
{
    const size_t across = s->dimension == 2 ? s->cutoff : 0;
    const size_t rows = 2 * across + 1, columns = 2 * s->cutoff + 1;
    double complex first[MOST_WAVES] = {1}, last[MOST_WAVES];
    if (across)
        fill_waves(across, x[0], first);
    fill_waves(s->cutoff, x[s->dimension - 1], last);
    for (size_t j = 0; j < rows; j++)
        for (size_t k = 0; k < columns; k++, out++) {
            const double complex z = first[j] * last[k];
            const double slope = creal(z) - cimag(z);
            *out = derivatives ? slope * ((double)j - (double)across) : creal(z) + cimag(z);
            if (derivatives)
                out[(s->dimension - 1) * rows * columns] = slope * ((double)k - (double)s->cutoff);
        }
}

static size_t feature_count(const spikes *s)
{
    return (2 * s->cutoff + 1) * (s->dimension == 2 ? 2 * s->cutoff + 1 : 1);
}

static int phi(void *user, size_t count, const double *points, double *out)
{
    const spikes *s = user;
    for (size_t i = 0; i < count; i++)
        write_features(s, points + i * s->dimension, false, out + i * feature_count(s));
    return 0;
}

static int grad_phi(void *user, size_t count, const double *points, double *out)
{
    const spikes *s = user;
    for (size_t e = 0; e < count * s->dimension; e += s->dimension)
        write_features(s, points + e, true, out + e * feature_count(s));
    return 0;
}

cpgd_model *fourier_model(const spikes *truth)
{
    const cpgd_model_ops ops = {.struct_size = sizeof ops, .phi = phi, .grad_phi = grad_phi};
    cpgd_model *model;
    must(cpgd_model_custom(&ops, (void *)truth, truth->dimension, feature_count(truth), &model));
    return model;
}

setup setup_new(cpgd_manifold *manifold, cpgd_model *model, const double *y, double weight,
                double lambda)
{
    const size_t n = cpgd_model_features(model);
    double *weights = grow(NULL, n, sizeof *weights);
    for (size_t k = 0; k < n; k++)
        weights[k] = weight;
    cpgd_loss *squared, *loss;
    setup p = {.manifold = manifold};
    must(cpgd_loss_squared(n, y, &squared));
    must(cpgd_loss_weighted(squared, weights, &loss));
    must(cpgd_solver_new(manifold, model, loss, lambda, &p.solver));
    cpgd_loss_free(loss);
    cpgd_loss_free(squared);
    cpgd_model_free(model);
    free(weights);
    return p;
}

void setup_free(setup *p)
{
    cpgd_solver_free(p->solver);
    cpgd_manifold_free(p->manifold);
}

cpgd_manifold *signed_copy(cpgd_manifold *base)
{
    cpgd_manifold *both;
    must(cpgd_manifold_signed(base, &both));
    cpgd_manifold_free(base);
    return both;
}

setup deconvolution(const spikes *truth, double lambda)
{
    cpgd_manifold *torus;
    cpgd_model *model = fourier_model(truth);
    double y[MOST_WAVES * MOST_WAVES];
    bool negative = false;
    for (size_t i = 0; i < truth->count; i++)
        negative |= truth->masses[i] < 0;
    must(cpgd_manifold_torus(truth->dimension, &torus));
    must(cpgd_model_forward(model, truth->count, truth->points, truth->masses, y));
    return setup_new(negative ? signed_copy(torus) : torus, model, y, 1, lambda);
}

/* A unit and its opposite differ by a linear function. With all of mass times point in one half of
 * the plane, no other network of the same total mass has the teacher's linear part. */
setup relu_problem(double lambda, cloud *teacher, double (*x)[2], double *y)
{
    const double angles[] = {-1.2, 0, 1.2, M_PI - 0.6, M_PI + 0.6},
                 masses[] = {1, 0.7, 0.9, -0.8, -1.1};
    double inputs[RELU_SAMPLES][2], outputs[RELU_SAMPLES];
    teacher->count = COUNT_OF(masses);
    for (size_t i = 0; i < teacher->count; i++) {
        teacher->points[2 * i] = cos(angles[i]);
        teacher->points[2 * i + 1] = sin(angles[i]);
        teacher->masses[i] = masses[i];
    }
    for (size_t k = 0; k < RELU_SAMPLES; k++) { /* no two are opposite, so no two kinks coincide */
        const double angle = M_PI * ((double)k + 0.5) / RELU_SAMPLES + M_PI * (double)(k % 2);
        inputs[k][0] = cos(angle);
        inputs[k][1] = sin(angle);
    }
    cpgd_manifold *circle;
    cpgd_model *model;
    must(cpgd_manifold_sphere(1, &circle));
    must(cpgd_model_network(CPGD_RELU, RELU_SAMPLES, 2, inputs[0], &model));
    must(cpgd_model_forward(model, teacher->count, teacher->points, masses, outputs));
    if (x && y) {
        memcpy(x, inputs, sizeof inputs);
        memcpy(y, outputs, sizeof outputs);
    }
    return setup_new(signed_copy(circle), model, outputs, 1.0 / RELU_SAMPLES, lambda);
}

double objective(const setup *p)
{
    double value;
    must(cpgd_objective(p->solver, &value));
    return value;
}

void get_cloud(const setup *p, cloud *out)
{
    out->count = cpgd_particle_count(p->solver);
    must(cpgd_get_particles(p->solver, MOST_PARTICLES, out->points, out->masses));
}

void set_cloud(const setup *p, const cloud *nu)
{
    must(cpgd_set_particles(p->solver, nu->count, nu->points, nu->masses));
}

double total_mass(const cloud *nu)
{
    double total = 0;
    for (size_t i = 0; i < nu->count; i++)
        total += fabs(nu->masses[i]);
    return total;
}

double minimise(const setup *p, cloud *optimum)
{
    cpgd_outcome outcome;
    must(cpgd_set_particles(p->solver, 0, NULL, NULL));
    must(cpgd_set_tolerance(p->solver, 1e-9));
    must(cpgd_solve(p->solver, &outcome));
    if (outcome != CPGD_OPTIMAL) {
        fprintf(stderr, "talk: a reference solution is only %s\n", cpgd_outcome_name(outcome));
        exit(1);
    }
    if (optimum)
        get_cloud(p, optimum);
    return objective(p);
}

double distance_to(const setup *p, const cloud *other)
{
    cloud nu;
    double distance;
    get_cloud(p, &nu);
    must(cpgd_bounded_lipschitz_distance(p->manifold, CPGD_LIPSCHITZ_MAX, 1, nu.count, nu.points,
                                         nu.masses, other->count, other->points, other->masses,
                                         &distance));
    return distance / total_mass(other);
}

void conic_steps(const setup *p, double alpha, double beta, size_t steps)
{
    for (size_t step = 0; step < steps; step++)
        must(cpgd_step_conic(p->solver, alpha, beta));
}

double gaussian(dice *d)
{
    const double radius = sqrt(-2 * log1p(-erand48(d->state)));
    return radius * cos(2 * M_PI * erand48(d->state));
}
