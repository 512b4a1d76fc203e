/* A phi in single precision or with a cut-off is solved as far as its noise allows, and no further.
 */
#include "support/check.h"

enum { SIDE = 32, AREA = SIDE * SIDE, SPOTS = 6, FINE = 8 * SIDE };
static const double width = 1.5, lambda = 0.1;

typedef struct optics {
    bool single;
    double cut; /* in widths */
    size_t points;
} optics;

static double profile(const optics *o, double offset)
{
    const double t = offset / width;
    if (fabs(t) > o->cut)
        return 0;
    return o->single ? expf(-0.5F * (float)t * (float)t) : exp(-0.5 * t * t);
}

static int phi(void *user, size_t count, const double *points, double *out)
{
    optics *o = user;
    o->points += count;
    for (const double *x = points; x < points + 2 * count; x += 2) {
        double across[SIDE];
        for (int j = 0; j < SIDE; j++)
            across[j] = profile(o, j - x[1]);
        for (int i = 0; i < SIDE; i++) {
            const double down = profile(o, i - x[0]);
            for (int j = 0; j < SIDE; j++)
                *out++ = down * across[j];
        }
    }
    return 0;
}

static int grad_phi(void *user, size_t count, const double *points, double *out)
{
    for (const double *x = points; x < points + 2 * count; x += 2, out += 2 * AREA) {
        phi(user, 1, x, out);
        for (int i = 0, e = 0; i < SIDE; i++)
            for (int j = 0; j < SIDE; j++, e++) {
                out[AREA + e] = out[e] * (j - x[1]) / (width * width);
                out[e] *= (i - x[0]) / (width * width);
            }
    }
    return 0;
}

static cpgd_solver *solved(optics *o, int seed, cpgd_outcome *outcome)
{
    double image[AREA], row[AREA];
    for (int e = 0; e < AREA; e++)
        image[e] = 0.01 * sin(e * (e + seed + 0.5));
    for (int k = 1; k <= SPOTS; k++) {
        const double x[] = {15 + 12 * sin(7 * k + seed), 15 + 12 * cos(3 * k * seed)};
        phi(&(optics){.cut = INFINITY}, 1, x, row);
        for (int e = 0; e < AREA; e++)
            image[e] += row[e];
    }
    const cpgd_model_ops ops = {sizeof ops, .phi = phi, .grad_phi = grad_phi};
    cpgd_manifold *box;
    cpgd_model *model;
    cpgd_loss *loss;
    assert_ok(cpgd_manifold_box(2, (double[]){0, 0}, (double[]){SIDE - 1, SIDE - 1}, &box));
    assert_ok(cpgd_model_custom(&ops, o, 2, AREA, &model));
    assert_ok(cpgd_loss_squared(AREA, image, &loss));
    cpgd_solver *solver = solver_of(box, model, loss, lambda);
    assert_ok(cpgd_set_tolerance(solver, 1e-9));
    assert_ok(cpgd_solve(solver, outcome));
    return solver;
}

static double least_variation(cpgd_solver *solver)
{
    double points[FINE][2], values[FINE], least = 0;
    for (int i = 0; i < FINE; i++) {
        for (int j = 0; j < FINE; j++) {
            points[j][0] = (SIDE - 1.0) * i / FINE;
            points[j][1] = (SIDE - 1.0) * j / FINE;
        }
        assert_ok(cpgd_first_variation(solver, FINE, *points, values, NULL));
        for (int j = 0; j < FINE; j++)
            least = fmin(least, values[j]);
    }
    return least;
}

/* `level` is about the share of phi that is noise. */
static void assert_reaches(optics noisy, int seed, double level)
{
    optics exact = {.cut = INFINITY};
    cpgd_outcome outcome;
    cpgd_solver *reference = solved(&exact, seed, &outcome);
    assert_int_equal(outcome, CPGD_OPTIMAL);
    assert_null(strstr(cpgd_explanation(reference), "smooth only to"));
    cpgd_solver *solver = solved(&noisy, seed, &outcome);
    assert_int_equal(outcome, CPGD_STALLED);
    assert_non_null(strstr(cpgd_explanation(solver), "smooth only to"));
    assert_that(noisy.points < 5 * exact.points, "%zu points against %zu", noisy.points,
                exact.points);

    double best, objective, gap;
    assert_ok(cpgd_objective(reference, &best));
    assert_ok(cpgd_objective(solver, &objective));
    assert_ok(cpgd_gap(solver, &gap, &(cpgd_certificate){0}));
    assert_near(objective, best, level * best);
    assert_near(gap, 0, 30 * level);
    assert_true(least_variation(solver) >= -gap * lambda);
    cpgd_solver_free(reference);
    cpgd_solver_free(solver);
}

static void single_precision_ends_at_its_rounding(void **state)
{
    (void)state;
    for (int seed = 1; seed <= 2; seed++)
        assert_reaches((optics){true, .cut = INFINITY}, seed, 2e-7);
}

static void a_cut_off_ends_at_its_jump(void **state)
{
    (void)state;
    for (int cut = 4; cut <= 5; cut++)
        assert_reaches((optics){.cut = cut}, cut, exp(-0.5 * cut * cut));
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(single_precision_ends_at_its_rounding),
                                       cmocka_unit_test(a_cut_off_ends_at_its_jump)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
