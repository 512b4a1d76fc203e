/* The builders of terms, and the values of lambda, against closed forms. */
#include "inference/scene.h"

static double worst_residual(const scene *s)
{
    double fit[MOST_FEATURES], worst = 0;
    assert_ok(cpgd_get_fit(s->solver, MOST_FEATURES, fit));
    for (size_t k = 0; k < s->features; k++)
        worst = fmax(worst, fabs(fit[k] - s->data[k]));
    return worst;
}

static void splines_hold_every_quadratic_and_no_cubic(void **state)
{
    (void)state;
    const size_t shapes[][3] = {{120}, {10, 12}, {4, 5, 6}};
    for (size_t dimension = 1; dimension <= 3; dimension++)
        for (int power = 2; power <= 3; power++) {
            const size_t *shape = shapes[dimension - 1];
            scene s = spots(1, 120, 1, false);
            for (size_t k = 0; k < 120; k++) {
                s.data[k] = 1;
                for (size_t a = dimension, rest = k; a-- > 0; rest /= shape[a])
                    s.data[k] *= 1 + pow((double)(rest % shape[a]) - (double)a, power);
            }
            use_data(&s);
            assert_ok(cpgd_add_background(s.solver, dimension, shape, (double[]){4, 3, 3}));
            assert_true(power == 2 ? worst_residual(&s) < 1e-8 : worst_residual(&s) > 0.1);
            scene_free(&s);
        }
}

static void offsets_and_a_trend_add_up(void **state)
{
    (void)state;
    scene s = spots(1, 21, 1, false);
    size_t groups[21];
    for (size_t k = 0; k < 21; k++) {
        const double x = (double)k / 10 - 1;
        groups[k] = k % 3;
        s.times[k] = 2e9 + (double)k;
        s.data[k] = 10 * (double)groups[k] + 3 * x - 2 * x * x;
    }
    use_data(&s);
    assert_ok(cpgd_add_offsets(s.solver, 3, groups));
    assert_ok(cpgd_add_trend(s.solver, 2, s.times));
    const double wanted[] = {0, 10, 20, 3, -2};
    double found[5];
    assert_ok(cpgd_get_coefficients(s.solver, 5, found));
    for (size_t t = 0; t < 5; t++)
        assert_near(found[t], wanted[t], 1e-9);
    assert_refused(cpgd_add_offsets(s.solver, 2, groups), "groups[2]");
    assert_refused(cpgd_add_trend(s.solver, 9, s.times), "degree");
    assert_refused(cpgd_add_background(s.solver, 2, s.shape, s.times), "441");
    assert_refused(cpgd_add_background(s.solver, 1, s.shape, &(double){NAN}), "spacing");
    scene_free(&s);
}

static double energy(const scene *s)
{
    double sum = 0;
    for (size_t k = 0; k < s->features; k++)
        sum += s->data[k] * s->data[k];
    return sum;
}

/* A lone source of mass 7 shrinks in proportion to lambda. */
static int check_step(void *user, cpgd_solver *solver, size_t index, cpgd_outcome outcome)
{
    double mass = 0;
    assert_int_equal(outcome, CPGD_OPTIMAL);
    assert_ok(cpgd_get_particles(solver, 1, NULL, &mass));
    assert_near(fabs(mass), 7 * (1 - pow(0.1, (double)index)), 1e-4);
    return ++*(int *)user == 3;
}

/* The offset of a logistic loss is the log odds, from however far out on its linear flank. */
static void a_logistic_offset_is_the_log_odds_from_any_start(void **state)
{
    (void)state;
    enum { SAMPLES = 1000 };
    const size_t positives[] = {1, SAMPLES - 1, 30, 500, 2, 900, SAMPLES - 1, 1};
    double labels[SAMPLES], offset;
    scene s = spots(1, SAMPLES, 1, true);
    assert_ok(cpgd_add_offsets(s.solver, 1, NULL));
    for (size_t i = 0; i < sizeof positives / sizeof *positives; i++) {
        cpgd_loss *loss = NULL;
        for (size_t k = 0; k < SAMPLES; k++)
            labels[k] = k < positives[i];
        assert_ok(cpgd_loss_logistic(SAMPLES, labels, &loss));
        assert_ok(cpgd_set_loss(s.solver, loss)); /* the last offset is the start */
        assert_ok(cpgd_get_coefficients(s.solver, 1, &offset));
        const double odds = (double)positives[i] / (double)(SAMPLES - positives[i]);
        assert_true(fabs(offset - log(odds)) < 1e-6);
        cpgd_loss_free(loss);
    }
    scene_free(&s);
}

static void the_path_starts_where_the_first_atom_is_born(void **state)
{
    (void)state;
    scene s = spots(2, 24, 2, true);
    simulate(&s, 1, (double[]){11.3, 12.8}, (double[]){-7}, 0, 0, NULL);
    double largest;
    assert_ok(cpgd_largest_lambda(s.solver, &largest));
    assert_near(largest, energy(&s) / 7, 1e-9);
    assert_true(cpgd_lambda(s.solver) == 1);
    int visits = 0;
    cpgd_outcome outcome;
    assert_ok(cpgd_solve_path(s.solver, 4, 1e-3, check_step, &visits, &outcome));
    assert_true(visits == 3 && outcome == CPGD_CANCELLED);
    assert_refused(cpgd_solve_path(s.solver, 4, 2, NULL, NULL, &outcome), "ratio");
    scene_free(&s);
}

/* The rate is a bound that should be nearly reached: 60 of 300, with a deviation of 7. */
static void noise_passes_its_lambda_at_the_stated_rate(void **state)
{
    (void)state;
    uint64_t seed = 1;
    scene all[] = {spots(1, 300, 2, true), spots(2, 24, 1.2, false), tones(200, 100, 3, &seed)};
    for (scene *s = all; s < all + LENGTH(all); s++) {
        double lambda, largest;
        assert_ok(cpgd_lambda_for_noise(s->solver, 3, 0.2, &lambda));
        size_t alarms = 0;
        for (int trial = 0; trial < 300; trial++) {
            simulate(s, 0, NULL, NULL, 0, 3, &seed);
            assert_ok(cpgd_largest_lambda(s->solver, &largest));
            alarms += largest > lambda;
        }
        assert_in_range(alarms, 15, 74);
        scene_free(s);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(splines_hold_every_quadratic_and_no_cubic),
        cmocka_unit_test(offsets_and_a_trend_add_up),
        cmocka_unit_test(a_logistic_offset_is_the_log_odds_from_any_start),
        cmocka_unit_test(the_path_starts_where_the_first_atom_is_born),
        cmocka_unit_test(noise_passes_its_lambda_at_the_stated_rate)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
