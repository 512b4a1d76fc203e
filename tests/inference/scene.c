#include "inference/scene.h"

static void finish(scene *s, cpgd_manifold *domain)
{
    cpgd_loss *loss;
    assert_ok(cpgd_loss_squared(s->features, s->data, &loss));
    assert_ok(cpgd_solver_new(domain, s->model, loss, 1, &s->solver));
    assert_ok(cpgd_estimate_new(&s->estimate));
    cpgd_loss_free(loss);
    cpgd_manifold_free(domain);
}

scene spots(size_t dimension, size_t side, double sigma, bool is_signed)
{
    scene s = {dimension == 2 ? side * side : side, .shape = {side, side}};
    const double sigmas[] = {sigma, sigma}, low[] = {0, 0}, high[] = {(double)side, (double)side};
    cpgd_manifold *box, *both = NULL;
    assert_ok(cpgd_model_gaussian(dimension, s.shape, sigmas, &s.model));
    assert_ok(cpgd_manifold_box(dimension, low, high, &box));
    if (is_signed) {
        assert_ok(cpgd_manifold_signed(box, &both));
        cpgd_manifold_free(box);
    }
    finish(&s, is_signed ? both : box);
    return s;
}

scene tones(size_t samples, double span, double high, uint64_t *seed)
{
    scene s = {.features = samples};
    for (size_t k = 0; k < samples; k++)
        s.times[k] = uniform(seed, 0, span);
    cpgd_manifold *band;
    assert_ok(cpgd_model_sinusoid(samples, s.times, 0, high, &s.model));
    assert_ok(cpgd_manifold_sinusoid(0, high, &band));
    finish(&s, band);
    assert_ok(cpgd_add_offsets(s.solver, 1, NULL));
    return s;
}

void simulate(scene *s, size_t count, const double *points, const double *masses, double level,
              double noise, uint64_t *seed)
{
    assert_ok(cpgd_model_forward(s->model, count, points, masses, s->data));
    for (size_t k = 0; k < s->features; k++)
        s->data[k] += level + (noise > 0 ? noise * normal(seed) : 0);
    use_data(s);
}

void use_data(scene *s)
{
    cpgd_loss *loss;
    assert_ok(cpgd_loss_squared(s->features, s->data, &loss));
    assert_ok(cpgd_set_loss(s->solver, loss));
    assert_ok(cpgd_set_particles(s->solver, 0, NULL, NULL));
    cpgd_loss_free(loss);
}

size_t solve(scene *s)
{
    cpgd_outcome outcome;
    assert_ok(cpgd_estimate_solve(s->estimate, s->solver, &outcome));
    assert_int_equal(outcome, CPGD_OPTIMAL);
    return cpgd_estimate_size(s->estimate, CPGD_ESTIMATE_MASSES);
}

double answer(const scene *s, cpgd_estimate_part part, size_t index)
{
    double values[MOST_FEATURES];
    assert_true(index < cpgd_estimate_size(s->estimate, part));
    assert_ok(cpgd_estimate_get(s->estimate, part, MOST_FEATURES, values));
    return values[index];
}

size_t nearest(const scene *s, double x)
{
    const size_t c = cpgd_model_coordinates(s->model);
    size_t best = 0;
    for (size_t i = 1; i < cpgd_estimate_size(s->estimate, CPGD_ESTIMATE_MASSES); i++)
        if (fabs(answer(s, CPGD_ESTIMATE_POINTS, i * c) - x) <
            fabs(answer(s, CPGD_ESTIMATE_POINTS, best * c) - x))
            best = i;
    return best;
}

void scene_free(scene *s)
{
    cpgd_estimate_free(s->estimate);
    cpgd_solver_free(s->solver);
    cpgd_model_free(s->model);
}
