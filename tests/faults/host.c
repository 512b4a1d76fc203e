/* What a host relies on beside results: its own state, the sizes of its tables, and its callbacks.
 */
#include "faults/problems.h"

#include "loss/loss.h"

#include <fenv.h>
#include <gsl/gsl_errno.h>
#include <locale.h>
#include <stdio.h>

#ifdef __SSE2__
#include <xmmintrin.h>
enum { FLUSH_TO_ZERO = 0x8040, EXCEPTION_FLAGS = 0x3F };
#define VECTOR_MODE() (_mm_getcsr() & ~(unsigned)EXCEPTION_FLAGS)
#define FLUSH() _mm_setcsr(_mm_getcsr() | FLUSH_TO_ZERO)
#else
#define VECTOR_MODE() 0U
#define FLUSH() ((void)0)
#endif

static void on_gsl_error(const char *reason, const char *file, int line, int number)
{
    fail_msg("GSL's handler got error %d at %s:%d: %s", number, file, line, reason);
}

static double solve_and_refit(flavour which)
{
    problem p = problem_start(which, false);
    cpgd_estimate *estimate;
    assert_ok(cpgd_estimate_new(&estimate));
    assert_ok(cpgd_estimate_solve(estimate, watched, &ending));
    assert_ok(cpgd_start_low_discrepancy(watched, which >= TILED ? 1 : 9, 1));
    assert_ok(cpgd_step_flow(watched, 1e-4, 1e-4, 1));
    assert_fails(cpgd_set_lambda(watched, -0.5), CPGD_ERROR_ARGUMENT, "negative");
    cpgd_estimate_free(estimate);
    return problem_end(&p, 0).objective;
}

static void the_hosts_modes_stay_and_do_not_change_the_answer(void **state)
{
    (void)state;
    static const int roundings[] = {FE_UPWARD, FE_DOWNWARD, FE_TOWARDZERO};
    char locale[256];
    fenv_t usual;
    fegetenv(&usual);
    setlocale(LC_CTYPE, "C.UTF-8");
    snprintf(locale, sizeof locale, "%s", setlocale(LC_ALL, NULL));
    gsl_set_error_handler(on_gsl_error);
    for (flavour which = PLAIN; which < TILED; which++) {
        const double wanted = solve_and_refit(which);
        for (size_t i = 0; i < LENGTH(roundings); i++) {
            fesetround(roundings[i]);
            if (i == 0)
                FLUSH();
            const unsigned mode = VECTOR_MODE();
            const double objective = solve_and_refit(which);
            const bool kept = fegetround() == roundings[i] && VECTOR_MODE() == mode;
            fesetenv(&usual);
            assert_true(kept);
            assert_near(objective, wanted, 1e-5 * wanted);
        }
    }
    assert_string_equal(setlocale(LC_ALL, NULL), locale);
    assert_true(gsl_set_error_handler(NULL) == on_gsl_error);
}

/* Makes and frees an object with the table of this kind. */
static cpgd_status use_table(size_t kind, const void *ops, void *user)
{
    cpgd_manifold *manifold = NULL, *circle;
    cpgd_model *model = NULL;
    cpgd_loss *loss = NULL;
    cpgd_solver *solver = NULL;
    assert_ok(cpgd_manifold_torus(1, &circle));
    const cpgd_status status =
        kind == 0   ? cpgd_manifold_custom(ops, user, 1, 2, &manifold)
        : kind == 1 ? cpgd_model_custom(ops, user, 2, BUMPS, &model)
        : kind == 2 ? cpgd_loss_custom(ops, user, BUMPS, &loss)
        : kind == 3 ? cpgd_model_separable(ops, user, 1, (size_t[]){8}, NULL, NULL, &model)
        : kind == 4 ? cpgd_model_zonal(ops, user, 2, 1, (double[]){1, 0}, &model)
                    : cpgd_function_solver(ops, user, circle, &solver);
    assert_true((status == CPGD_OK) == (manifold || model || loss || solver));
    cpgd_manifold_free(manifold);
    cpgd_manifold_free(circle);
    cpgd_model_free(model);
    cpgd_loss_free(loss);
    cpgd_solver_free(solver);
    return status;
}

/* The copy has exactly `size` bytes, so the sanitiser sees a read beyond them. */
static cpgd_status use_resized(size_t kind, const void *ops, size_t size, unsigned char last)
{
    const size_t own = *(const size_t *)ops, room = size < 8 ? 8 : size > 8192 ? own : size;
    unsigned char *copy = calloc(room, 1);
    assert_that(copy, "no memory");
    memcpy(copy, ops, room < own ? room : own);
    memcpy(copy, &size, sizeof size);
    copy[room - 1] |= last;
    void *user = ticket();
    const cpgd_status status = use_table(kind, copy, user);
    if (status != CPGD_OK)
        hand_in(user);
    assert_true(tickets_are_in());
    free(copy);
    return status;
}

static void tables_may_be_shorter_or_longer(void **state)
{
    (void)state;
    const struct {
        const void *ops;
        size_t least; /* up to the last callback that is required */
    } tables[] = {{&plain_circle, offsetof(cpgd_manifold_ops, difference)},
                  {&plain_bumps, offsetof(cpgd_model_ops, forward)},
                  {&plain_squares, offsetof(cpgd_loss_ops, curvature)},
                  {&bell, offsetof(cpgd_profile_ops, bound)},
                  {&lobe, offsetof(cpgd_zonal_ops, flags)},
                  {&ripples, offsetof(cpgd_function_ops, flags)}};
    const cpgd_status refused = CPGD_ERROR_ARGUMENT;
    for (size_t kind = 0; kind < LENGTH(tables); kind++) {
        const void *ops = tables[kind].ops;
        const size_t own = *(const size_t *)ops, least = tables[kind].least;
        for (size_t size = 0; size <= own + 32; size++)
            assert_int_equal(use_resized(kind, ops, size, 0),
                             size >= least && size % sizeof(void *) == 0 ? CPGD_OK : refused);
        assert_fails(use_resized(kind, ops, own + 16, 1), refused, "beyond");
        assert_fails(use_resized(kind, ops, SIZE_MAX - 7, 0), refused, "`struct_size`");
    }
}

static int free_on_visit(void *user, cpgd_solver *solver, size_t index, cpgd_outcome outcome)
{
    (void)outcome;
    if (index == *(const size_t *)user)
        cpgd_solver_free(solver);
    return 0;
}

static void a_visit_may_free_the_solver_of_a_path(void **state)
{
    (void)state;
    for (size_t index = 0; index < 3; index++) {
        problem p = problem_start(PLAIN, false);
        assert_fails(cpgd_solve_path(watched, 3, 0.5, free_on_visit, &index, &ending),
                     CPGD_ERROR_STATE, "freed");
        watched = NULL;
        problem_end(&p, 0);
        assert_true(tickets_are_in());
    }
}

/* Writes nothing when it starts at feature 5. */
static int lazy_pointwise(void *user, size_t first, size_t length, const double *f, double *values,
                          double *slopes, double *curvatures)
{
    (void)user;
    (void)curvatures;
    for (size_t k = 0; k < length && first != 5; k++)
        values[k] = slopes[k] = f[k];
    return 0;
}

/* Outputs are marked at their ends, which a mask may erase and a tile's runs do not share. */
static void a_wrapped_loss_that_writes_nothing_is_noticed(void **state)
{
    (void)state;
    const cpgd_loss_ops ops = {sizeof ops, .pointwise = lazy_pointwise};
    const double weights[9] = {[6] = 1}, f[9] = {0};
    double value, g[9] = {0};
    cpgd_loss *base, *masked, *part;
    assert_ok(cpgd_loss_custom(&ops, NULL, 9, &base));
    assert_ok(cpgd_loss_weighted(base, weights, &masked));
    assert_ok(cpgd__loss_part(base, 4, (size_t[]){0, 5, 6, 8}, &part));
    assert_fails(cpgd__loss_evaluate(masked, 5, 3, f, &value, g), CPGD_ERROR_NUMERIC,
                 "not written");
    assert_fails(cpgd__loss_evaluate(part, 0, 4, f, &value, g), CPGD_ERROR_NUMERIC, "not written");
    cpgd_loss_free(base);
    cpgd_loss_free(masked);
    cpgd_loss_free(part);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_hosts_modes_stay_and_do_not_change_the_answer),
        cmocka_unit_test(tables_may_be_shorter_or_longer),
        cmocka_unit_test(a_wrapped_loss_that_writes_nothing_is_noticed),
        cmocka_unit_test(a_visit_may_free_the_solver_of_a_path)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
