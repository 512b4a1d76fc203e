/* Starts, birth, resampling, merging and pruning. */
#include "step/problems.h"

static cpgd_status start(cpgd_solver *solver, int layout, double mass)
{
    if (layout == 0)
        return cpgd_start_grid(solver, (size_t[]){10, 20}, mass);
    return (layout == 1 ? cpgd_start_random : cpgd_start_low_discrepancy)(solver, 400, mass);
}

/* The mean of x^2 is 1/3 on each coordinate of these boxes and spheres. */
static void starts_are_even_and_have_the_mass(void **state)
{
    (void)state;
    const domain domains[] = {BOX, SPHERE, SIGNED_BOX, SIGNED_SPHERE, OWN_BOX};
    for (size_t k = 0; k < 3 * LENGTH(domains); k++) {
        example *e = example_new((recipe){.domain = domains[k / 3]});
        const int layout = (int)(k % 3), copies = k / 3 == 2 || k / 3 == 3 ? 2 : 1;
        assert_ok(start(e->solver, layout, 7));
        const cloud got = cloud_of(e->solver);
        assert_int_equal(got.count, layout ? 400 : 200 * copies);
        assert_near(total_mass(&got), 7, 1e-12);
        for (size_t a = 0; a < e->coordinates; a++) {
            double means[2] = {0}, squares[2] = {0};
            for (size_t i = 0; i < got.count; i++) {
                const double x = got.points[i * e->coordinates + a];
                means[got.masses[i] < 0] += x * fabs(got.masses[i]) * copies / 7;
                squares[got.masses[i] < 0] += x * x * fabs(got.masses[i]) * copies / 7;
            }
            for (int copy = 0; copy < copies; copy++) {
                assert_near(means[copy], 0, layout == 1 ? 0.15 : 0.015);
                assert_near(squares[copy], 1. / 3, layout == 1 ? 0.08 : 0.015);
            }
        }
        set_cloud(e->solver, &got); /* which checks that they lie on the manifold */
        example_free(e);
    }
}

static void random_starts_follow_the_seed(void **state)
{
    (void)state;
    example *e = example_new((recipe){.domain = SPHERE_BY_BOX});
    for (int layout = 1; layout < 3; layout++) {
        cloud got[3];
        for (int k = 0; k < 3; k++) {
            assert_ok(cpgd_set_seed(e->solver, k / 2));
            assert_ok(start(e->solver, layout, 1));
            got[k] = cloud_of(e->solver);
        }
        assert_true(cloud_distance(got, got + 1) == 0 && cloud_distance(got, got + 2) > 0.1);
    }
    example_free(e);
}

static int unreached(void *user, size_t count, const double *points, double *out)
{
    (void)user, (void)count, (void)points;
    *out = NAN;
    return -1;
}

static void a_grid_in_thirty_dimensions_is_refused(void **state)
{
    (void)state;
    const cpgd_model_ops ops = {sizeof ops, .phi = unreached, .grad_phi = unreached};
    cpgd_manifold *torus;
    cpgd_model *model;
    cpgd_loss *loss;
    assert_ok(cpgd_manifold_torus(30, &torus));
    assert_ok(cpgd_model_custom(&ops, NULL, 30, 1, &model));
    assert_ok(cpgd_loss_squared(1, (double[]){0}, &loss));
    cpgd_solver *solver = solver_of(torus, model, loss, 1);
    assert_ok(cpgd_start_low_discrepancy(solver, 10, 1));
    for (size_t side = 2; side <= 256; side *= 2) { /* the last products wrap around to zero */
        size_t sides[30];
        for (size_t a = 0; a < 30; a++)
            sides[a] = side;
        assert_refused(cpgd_start_grid(solver, sides, 1), "grid is too large");
    }
    assert_int_equal(cpgd_particle_count(solver), 10);
    cpgd_solver_free(solver);
}

static void birth_fills_the_deepest_valleys(void **state)
{
    (void)state;
    cpgd_solver *solver = talk_solver();
    cpgd_outcome outcome;
    assert_ok(cpgd_set_particles(solver, 0, NULL, NULL));
    const double before = objective_of(solver);
    assert_ok(cpgd_birth(solver, 3));
    assert_int_equal(cpgd_particle_count(solver), 3);
    assert_true(objective_of(solver) < before / 2);
    for (int round = 0; round < 3; round++) {
        assert_ok(cpgd_birth(solver, 3));
        assert_ok(cpgd_fine_tune(solver, 2000, &outcome));
    }
    assert_near(objective_of(solver), TALK_OPTIMUM, 1e-9);
    const size_t atoms = cpgd_particle_count(solver);
    assert_ok(cpgd_set_lambda(solver, 100)); /* J' is now positive everywhere */
    assert_ok(cpgd_birth(solver, 5));
    assert_int_equal(cpgd_particle_count(solver), atoms);
    cpgd_solver_free(solver);
}

static void random_births_reach_both_copies(void **state)
{
    (void)state;
    example *e = example_new((recipe){.domain = SIGNED_SPHERE});
    assert_ok(cpgd_start_random(e->solver, 1, 5));
    for (int k = 0; k < 40; k++)
        assert_ok(cpgd_birth_random(e->solver, 1, 0.1));
    const cloud got = cloud_of(e->solver);
    size_t negative = 0;
    for (size_t i = 0; i < got.count; i++)
        negative += got.masses[i] < 0;
    assert_in_range(negative, 8, 32);
    assert_true(got.count == 41 && got.masses[0] == 5);
    assert_near(total_mass(&got), 9, 1e-12);
    example_free(e);
}

static void resampling_is_unbiased(void **state)
{
    (void)state;
    enum { DRAWS = 500 };
    example *e = example_new((recipe){SIGNED_BOX, .features = 4});
    const cloud parents = {5, {0, 0, 0.1, 0, 0.2, 0, 0.3, 0, 0.4, 0}, {0, 0.53, -0.45, 0.02, 0}};
    double means[5] = {0};
    for (int draw = 0; draw < DRAWS; draw++) {
        double masses[5] = {0};
        set_cloud(e->solver, &parents);
        assert_ok(cpgd_resample(e->solver, 10, 0));
        const cloud copies = cloud_of(e->solver);
        assert_int_equal(copies.count, 10);
        for (size_t i = 0; i < 10; i++)
            masses[lround(10 * copies.points[2 * i])] += copies.masses[i];
        for (size_t i = 0; i < 5; i++) {
            assert_near(masses[i], parents.masses[i], 0.099);
            means[i] += masses[i] / DRAWS;
        }
    }
    for (size_t i = 0; i < 5; i++)
        assert_near(means[i], parents.masses[i], 0.01);
    example_free(e);
}

static void jitter_parts_copies_and_merging_joins_them(void **state)
{
    (void)state;
    const domain domains[] = {SPHERE, OWN_SPHERE, SPHERE_BY_BOX};
    for (size_t k = 0; k < LENGTH(domains); k++) {
        example *e = example_new((recipe){domains[k], .features = 8});
        const cloud one = {1, {0.6, 0.8, 0}, {2}};
        set_cloud(e->solver, &one);
        assert_ok(cpgd_resample(e->solver, 300, 0.05));
        const cloud copies = cloud_of(e->solver);
        set_cloud(e->solver, &copies);
        assert_ok(cpgd_merge(e->solver, 0));
        assert_int_equal(cpgd_particle_count(e->solver), 300);
        assert_ok(cpgd_merge(e->solver, 1));
        const cloud joined = cloud_of(e->solver);
        assert_near(cloud_distance(&joined, &one), 0, 0.01);
        example_free(e);
    }
}

static void merging_keeps_signs_apart_and_crosses_seams(void **state)
{
    (void)state;
    example *e = example_new((recipe){.domain = SIGNED_BOX});
    set_cloud(e->solver, &(cloud){4, {0, 0, 0.04, 0, 0.02, 0, 0.9, 0.9}, {1, 3, -2, 0.5}});
    assert_ok(cpgd_merge(e->solver, 0.5));
    cloud got = cloud_of(e->solver);
    assert_near(cloud_distance(&got, &(cloud){3, {0.03, 0, 0.02, 0, 0.9, 0.9}, {4, -2, 0.5}}), 0,
                1e-15);
    assert_ok(cpgd_prune(e->solver, 0.1));
    got = cloud_of(e->solver);
    assert_near(cloud_distance(&got, &(cloud){2, {0.03, 0, 0.02, 0}, {4, -2}}), 0, 1e-15);
    example_free(e);

    cpgd_solver *solver = talk_solver();
    set_cloud(solver, &(cloud){2, {4.99, 1, 0.03, 1}, {1, 1}});
    assert_ok(cpgd_resample(solver, 2500, 0)); /* more than are merged at once */
    assert_ok(cpgd_merge(solver, 0.5));
    got = cloud_of(solver);
    assert_near(cloud_distance(&got, &(cloud){1, {0.01, 1}, {2}}), 0, 1e-12);
    cpgd_solver_free(solver);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(starts_are_even_and_have_the_mass),
        cmocka_unit_test(random_starts_follow_the_seed),
        cmocka_unit_test(a_grid_in_thirty_dimensions_is_refused),
        cmocka_unit_test(birth_fills_the_deepest_valleys),
        cmocka_unit_test(random_births_reach_both_copies),
        cmocka_unit_test(resampling_is_unbiased),
        cmocka_unit_test(jitter_parts_copies_and_merging_joins_them),
        cmocka_unit_test(merging_keeps_signs_apart_and_crosses_seams),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
