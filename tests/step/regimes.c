/* The fixed steps and the flow, against their formulas, closed forms and published values. */
#include "step/problems.h"

/* The talk's beta of 0.01, for a period of 5. */
static const double talk_beta = 0.01 * 25 / (4 * M_PI * M_PI);

static void expect_after(cpgd_solver *solver, int steps, double beta, double wanted)
{
    for (int k = 0; k < steps; k++)
        assert_ok(beta > 0 ? cpgd_step_conic(solver, 0.01, beta) : cpgd_step_mirror(solver, 0.01));
    assert_near(objective_of(solver), wanted, 1e-11 * wanted);
}

/* The stepped values are those of Chizat's own code; the flow's are from SciPy. */
static void published_values(void **state)
{
    (void)state;
    cpgd_solver *solver = talk_solver();
    const cloud start = cloud_of(solver);
    expect_after(solver, 0, 0, 29.8184000462026);
    expect_after(solver, 10, talk_beta, 3.73953612932811);
    expect_after(solver, 990, talk_beta, 2.76666690493274);
    assert_ok(cpgd_set_retraction(solver, CPGD_RETRACTION_CANONICAL));
    set_cloud(solver, &start);
    expect_after(solver, 10, talk_beta, 4.11083793856087);
    expect_after(solver, 90, talk_beta, 2.80125794688188);
    set_cloud(solver, &start);
    expect_after(solver, 100, 0, 3.20268722542153);
    set_cloud(solver, &start);
    assert_ok(cpgd_step_flow(solver, 0.01, talk_beta, 10));
    assert_near(objective_of(solver), 3.81936992984, 1e-8);
    assert_ok(cpgd_step_flow(solver, 0.01, talk_beta, 90));
    assert_near(objective_of(solver), 2.8041746935, 1e-8);
    cpgd_solver_free(solver);
}

enum { ADDITIVE = CPGD_RETRACTION_INDUCED + 1 };

/* One particle's step on the sphere, from J' and its gradient on the positive copy. */
static void by_formula(int rule, double lambda, double value, const double *gradient, double *point,
                       double *mass)
{
    const double alpha = 0.06, beta = 0.01, sign = copysign(1, *mass), size = fabs(*mass);
    const double own = sign > 0 ? value : 2 * lambda - value, radius = 1 - 2 * alpha * own;
    for (size_t a = 0; a < 3; a++)
        point[a] = (rule == CPGD_RETRACTION_INDUCED ? radius : 1) * point[a] -
                   beta * (rule == ADDITIVE ? size : 1) * sign * gradient[a];
    const double norm = hypot(hypot(point[0], point[1]), point[2]);
    for (size_t a = 0; a < 3; a++)
        point[a] /= norm;
    const double sizes[] = {size * exp(-4 * alpha * own), size * radius * radius,
                            size * norm * norm, fmax(0, size - alpha * own)};
    *mass = sign * sizes[rule];
}

/* The steps are so long that some radii turn negative, and some additive masses reach zero. */
static void each_rule_follows_its_formula_on_both_copies(void **state)
{
    (void)state;
    example *e = example_new((recipe){SIGNED_SPHERE, .terms = true});
    for (int rule = 0; rule <= ADDITIVE; rule++) {
        double values[30], gradients[30][3];
        assert_ok(cpgd_start_random(e->solver, 30, 2));
        cloud wanted = cloud_of(e->solver);
        assert_ok(cpgd_first_variation(e->solver, 30, wanted.points, values, *gradients));
        for (size_t i = 0; i < 30; i++)
            by_formula(rule, 0.3, values[i], gradients[i], wanted.points + 3 * i,
                       wanted.masses + i);
        if (rule != ADDITIVE)
            assert_ok(cpgd_set_retraction(e->solver, (cpgd_retraction)rule));
        assert_ok((rule == ADDITIVE ? cpgd_step_additive : cpgd_step_conic)(e->solver, 0.06, 0.01));
        const cloud got = cloud_of(e->solver);
        assert_near(cloud_distance(&got, &wanted), 0, 1e-13 * total_mass(&wanted));
        for (size_t i = 0; i < 30; i++)
            assert_int_equal(signbit(got.masses[i]) != 0, i >= 15);
    }
    example_free(e);
}

static void only_additive_steps_revive_a_particle(void **state)
{
    (void)state;
    cpgd_solver *solver = talk_solver();
    assert_ok(cpgd_set_particles(solver, 1, (double[]){2.5, 2.5}, (double[]){0}));
    assert_ok(cpgd_step_conic(solver, 1e300, 0));
    assert_ok(cpgd_step_flow(solver, 0.01, 0, 1));
    assert_near(cloud_of(solver).masses[0], 0, 0);
    assert_ok(cpgd_step_additive(solver, 0.01, 0));
    assert_true(cloud_of(solver).masses[0] > 0.1);
    cpgd_solver_free(solver);
}

static void dying_masses_never_turn_subnormal(void **state)
{
    (void)state;
    cpgd_solver *solver = talk_solver();
    assert_ok(cpgd_set_lambda(solver, 1000));
    for (int k = 0; k < 40; k++)
        assert_ok(cpgd_step_mirror(solver, 0.01));
    const cloud end = cloud_of(solver);
    for (size_t i = 0; i < end.count; i++)
        assert_true(isnormal(end.masses[i]) && end.masses[i] < 1e-150);
    cpgd_solver_free(solver);
}

/* With one fixed particle, J' = 25 mass - b, so the mass follows the logistic curve. */
static void flow_of_one_mass_is_logistic(void **state)
{
    (void)state;
    cpgd_solver *solver = talk_solver();
    const double point[] = {2.5, 2.5}, first = 1e-3;
    double at_zero;
    assert_ok(cpgd_set_particles(solver, 0, NULL, NULL));
    assert_ok(cpgd_step_flow(solver, 1, 1, 1));
    assert_ok(cpgd_first_variation(solver, 1, point, &at_zero, NULL));
    assert_ok(cpgd_set_particles(solver, 1, point, &first));
    assert_ok(cpgd_step_flow(solver, 0.01, 0, 6));
    const double limit = -at_zero / 25;
    assert_near(cloud_of(solver).masses[0], limit / (1 + (limit / first - 1) * exp(0.24 * at_zero)),
                1e-8);
    cpgd_solver_free(solver);
}

static cloud flowed(cpgd_solver *solver, const cloud *start, double tolerance, double *work)
{
    const uint64_t before = cpgd_count(solver, CPGD_COUNT_LOSS_CALLS);
    set_cloud(solver, start);
    assert_ok(cpgd_set_flow_tolerance(solver, tolerance));
    assert_ok(cpgd_step_flow(solver, 0.005, 0.005, 30));
    *work = (double)(cpgd_count(solver, CPGD_COUNT_LOSS_CALLS) - before);
    return cloud_of(solver);
}

/* The reference is the built-in manifold's, so the custom ones are held to another geometry's code.
 * A method of order five spends ten times the work on five more digits, and one of order four
 * eighteen times. */
static void flow_meets_its_tolerance_at_fifth_order(void **state)
{
    (void)state;
    const domain twins[][2] = {
        {SPHERE, SPHERE}, {SPHERE, OWN_SPHERE},     {BOX, BOX},
        {BOX, OWN_BOX},   {SIGNED_BOX, SIGNED_BOX}, {SPHERE_BY_BOX, SPHERE_BY_BOX}};
    for (size_t k = 0; k < LENGTH(twins); k++) {
        example *plain = example_new((recipe){twins[k][0], .features = 20});
        example *e = example_new((recipe){twins[k][1], .features = 20});
        double work[3];
        assert_ok(cpgd_start_low_discrepancy(plain->solver, 12, 1));
        const cloud start = cloud_of(plain->solver);
        const cloud exact = flowed(plain->solver, &start, 1e-13, work);
        for (int level = 0; level < 3; level++) {
            const double tolerance = pow(10, -5 - 2.5 * level);
            const cloud end = flowed(e->solver, &start, tolerance, work + level);
            assert_that(cloud_distance(&end, &exact) <= 100 * tolerance,
                        "domain %d is off by %g at a tolerance of %g", twins[k][1],
                        cloud_distance(&end, &exact), tolerance);
        }
        assert_that(work[2] <= 15 * work[0], "domain %d: work grows from %g to %g", twins[k][1],
                    work[0], work[2]);
        example_free(plain);
        example_free(e);
    }
}

static size_t on_walls(const cloud *particles)
{
    size_t count = 0;
    for (size_t e = 0; e < 2 * particles->count; e++) {
        assert_true(fabs(particles->points[e]) <= 1);
        count += fabs(particles->points[e]) == 1;
    }
    return count;
}

/* Particles start on the walls, and leave and meet them on the way. */
static void short_conic_steps_tend_to_the_flow_at_walls(void **state)
{
    (void)state;
    example *e = example_new((recipe){SIGNED_BOX, .features = 20, .terms = true});
    assert_ok(cpgd_start_low_discrepancy(e->solver, 12, 1));
    cloud start = cloud_of(e->solver);
    for (size_t i = 0; i < start.count; i++)
        start.points[2 * i] = copysign(1, start.points[2 * i]);
    double work, errors[2];
    const cloud exact = flowed(e->solver, &start, 1e-11, &work);
    assert_in_range(on_walls(&exact), 1, 11);
    for (int level = 0; level < 2; level++) {
        const int steps = level ? 2400 : 600;
        set_cloud(e->solver, &start);
        for (int k = 0; k < steps; k++)
            assert_ok(cpgd_step_conic(e->solver, 0.15 / steps, 0.15 / steps));
        const cloud end = cloud_of(e->solver);
        assert_int_equal(on_walls(&end), on_walls(&exact));
        errors[level] = cloud_distance(&end, &exact);
    }
    assert_near(errors[0] / errors[1], 4, 0.3);
    example_free(e);
}

static void two_phases_are_conic_steps_and_reach_the_optimum(void **state)
{
    (void)state;
    cpgd_solver *solver = talk_solver(), *by_hand = talk_solver();
    assert_ok(cpgd_step_two_phase(solver, 0.01, talk_beta, 50, 20));
    for (int k = 0; k < 70; k++)
        assert_ok(cpgd_step_conic(by_hand, 0.01, k < 50 ? talk_beta / 2500 : talk_beta));
    const cloud got = cloud_of(solver), wanted = cloud_of(by_hand);
    assert_near(cloud_distance(&got, &wanted), 0, 0);
    assert_ok(cpgd_step_two_phase(solver, 0.01, talk_beta, 0, 3000));
    assert_near(objective_of(solver), TALK_OPTIMUM, 1e-8);
    cpgd_solver_free(solver);
    cpgd_solver_free(by_hand);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(published_values),
        cmocka_unit_test(each_rule_follows_its_formula_on_both_copies),
        cmocka_unit_test(only_additive_steps_revive_a_particle),
        cmocka_unit_test(dying_masses_never_turn_subnormal),
        cmocka_unit_test(flow_of_one_mass_is_logistic),
        cmocka_unit_test(flow_meets_its_tolerance_at_fifth_order),
        cmocka_unit_test(short_conic_steps_tend_to_the_flow_at_walls),
        cmocka_unit_test(two_phases_are_conic_steps_and_reach_the_optimum),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
