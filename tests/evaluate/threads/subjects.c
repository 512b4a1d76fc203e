#include "evaluate/threads/subjects.h"

#include "base/error.h"

enum { MOST_NUMBERS = 1 << 16, PARTICLES = 24, ROWS = 4500 };

/* Data from a few random atoms, with noise. */
static void observe(subject *s, built_in which, size_t atoms, double *data)
{
    static double points[MOST_NUMBERS], masses[MOST_NUMBERS];
    const size_t features = cpgd_model_features(s->model);
    uint64_t seed = which;
    cpgd_solver *solver;
    memset(data, 0, features * sizeof *data);
    assert_ok(cpgd_loss_squared(features, data, &s->loss));
    assert_ok(cpgd_solver_new(s->manifold, s->model, s->loss, 1, &solver));
    cpgd_loss_free(s->loss);
    assert_ok(cpgd_start_random(solver, atoms, (which == FRAME ? 300 : 1) * (double)atoms));
    assert_ok(cpgd_get_particles(solver, atoms, points, masses));
    assert_ok(cpgd_model_forward(s->model, atoms, points, masses, data));
    for (size_t k = 0; k < features; k++)
        data[k] += 1e-3 * normal(&seed);
    assert_ok(which == FRAME ? cpgd_loss_poisson(features, data, NULL, 4, &s->loss)
                             : cpgd_loss_squared(features, data, &s->loss));
    assert_ok(cpgd_set_loss(solver, s->loss));
    assert_ok(cpgd_largest_lambda(solver, &s->lambda));
    s->lambda *= which == FRAME ? 0.01 : 0.1;
    cpgd_solver_free(solver);
}

static void make_mixture(subject *s, double *values, double *errors)
{
    cpgd_mixture *mixture;
    for (size_t k = 0; k < ROWS; k++) {
        errors[k] = 1 + (double)(k % 5) / 4;
        values[k] = values[k] * errors[k] + 4 * (double)(k % 3);
    }
    assert_ok(cpgd_mixture_gaussian(ROWS, values, errors, NULL, &mixture));
    assert_ok(cpgd_mixture_parts(mixture, &s->manifold, &s->model, &s->loss));
    cpgd_mixture_free(mixture);
}

subject subject_new(built_in which)
{
    static double x[MOST_NUMBERS], y[MOST_NUMBERS];
    uint64_t seed = 7;
    for (size_t k = 0; k < (size_t)4 * ROWS; k++) {
        x[k] = normal(&seed);
        y[k] = 1000 * (double)(1 + k % 3);
    }
    subject s = {.lambda = 1};
    if (which == FRAME) {
        assert_ok(cpgd_manifold_box(2, (double[]){0, 0}, (double[]){128, 128}, &s.manifold));
        assert_ok(cpgd_model_gaussian(2, (size_t[]){128, 128}, (double[]){1.2, 1.2}, &s.model));
    } else if (which == BAND) {
        assert_ok(cpgd_manifold_torus_periods(1, (double[]){1024}, &s.manifold));
        assert_ok(cpgd_model_dirichlet(1, (size_t[]){1024}, (size_t[]){300}, &s.model));
    } else if (which == TONES) {
        assert_ok(cpgd_manifold_sinusoid(0.5, 6, &s.manifold));
        assert_ok(cpgd_model_sinusoid(ROWS, x, 0.5, 6, &s.model));
    } else if (which == FIBRES) {
        assert_ok(cpgd_manifold_axes(2, &s.manifold));
        assert_ok(cpgd_model_fibre(40, y, x, 1.7e-3, 0.3e-3, &s.model));
    } else if (which == NETWORK) {
        assert_ok(cpgd_manifold_sphere(3, &s.manifold));
        assert_ok(cpgd_model_network(CPGD_RELU, ROWS / 4, 4, x, &s.model));
    }
    if (which == EFFECTS)
        make_mixture(&s, x, y);
    else
        observe(&s, which, which == FRAME ? 60 : 3, y);
    return s;
}

void subject_free(subject *s)
{
    cpgd_manifold_free(s->manifold);
    cpgd_model_free(s->model);
    cpgd_loss_free(s->loss);
}

typedef struct run {
    const subject *subject;
    cpgd_solver *solver;
    uint64_t hash;
    double numbers[MOST_NUMBERS];
} run;

static void mix(run *r, size_t count)
{
    for (size_t k = 0; k < count; k++) {
        uint64_t bits;
        memcpy(&bits, r->numbers + k, sizeof bits);
        r->hash = (r->hash ^ r->hash >> 32 ^ bits) * 0x9E3779B97F4A7C15U + 1;
    }
}

static cpgd_status record(run *r)
{
    const size_t count = cpgd_particle_count(r->solver);
    TRY(cpgd_get_particles(r->solver, MOST_NUMBERS / 8, r->numbers + 1 + count, r->numbers + 1));
    TRY(cpgd_objective(r->solver, r->numbers));
    mix(r, 1 + count * (1 + cpgd_model_coordinates(r->subject->model)));
    TRY(cpgd_get_fit(r->solver, MOST_NUMBERS, r->numbers));
    mix(r, cpgd_model_features(r->subject->model));
    return CPGD_OK;
}

static cpgd_status take_steps(run *r, size_t steps)
{
    cpgd_solver *solver = r->solver;
    const double size = 1e-4 / r->subject->lambda;
    cpgd_outcome outcome;
    TRY(cpgd_start_low_discrepancy(solver, PARTICLES, 1));
    TRY(cpgd_step_conic(solver, size, size));
    TRY(cpgd_step_mirror(solver, size));
    TRY(cpgd_step_flow(solver, size, size, 0.01));
    TRY(record(r));
    TRY(cpgd_step_adaptive(solver, 2));
    TRY(cpgd_step_frank_wolfe(solver));
    TRY(record(r));
    TRY(cpgd_set_particles(solver, 0, NULL, NULL));
    TRY(cpgd_set_step_limit(solver, steps));
    TRY(cpgd_solve(solver, &outcome));
    TRY(cpgd_gap(solver, r->numbers, NULL));
    mix(r, 1);
    return record(r);
}

uint64_t subject_run(const subject *s, cpgd_pool *pool, size_t steps)
{
    run *r = calloc(1, sizeof *r);
    if (!r)
        return 0;
    r->subject = s;
    const bool failed = cpgd_solver_new(s->manifold, s->model, s->loss, s->lambda, &r->solver) ||
                        cpgd_set_pool(r->solver, pool) || take_steps(r, steps);
    const uint64_t hash = failed ? 0 : r->hash;
    cpgd_solver_free(r->solver);
    free(r);
    return hash;
}
