/* cmocka, with assertions for statuses and doubles, short cuts, and seeded random numbers. */
#ifndef CPGD_TESTS_CHECK_H
#define CPGD_TESTS_CHECK_H

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>
#include <cpgd.h>
#include <math.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

#define LENGTH(array) (sizeof(array) / sizeof *(array))

/* cmocka's failures jump out of the test but are not declared so; abort tells the analyser. */
#define assert_that(condition, ...)                                                                \
    do {                                                                                           \
        if (!(condition)) {                                                                        \
            fail_msg(__VA_ARGS__);                                                                 \
            abort();                                                                               \
        }                                                                                          \
    } while (0)

#define assert_ok(call) assert_that((call) == CPGD_OK, "%s: %s", #call, cpgd_last_error())

/* The call fails with this status, and its message holds `words`. */
#define assert_fails(call, status, words)                                                          \
    do {                                                                                           \
        assert_int_equal(call, status);                                                            \
        assert_that(strstr(cpgd_last_error(), words), "the message is: %s", cpgd_last_error());    \
    } while (0)

#define assert_refused(call, words) assert_fails(call, CPGD_ERROR_ARGUMENT, words)

#define assert_near(actual, wanted, tolerance)                                                     \
    do {                                                                                           \
        const double got_ = (actual), wanted_ = (wanted), allowed_ = (tolerance);                  \
        assert_that(fabs(got_ - wanted_) <= allowed_, "%s is %.17g, not within %.3g of %.17g",     \
                    #actual, got_, allowed_, wanted_);                                             \
    } while (0)

/* Takes over the three parts. */
static inline cpgd_solver *solver_of(cpgd_manifold *manifold, cpgd_model *model, cpgd_loss *loss,
                                     double lambda)
{
    cpgd_solver *solver;
    assert_ok(cpgd_solver_new(manifold, model, loss, lambda, &solver));
    cpgd_manifold_free(manifold);
    cpgd_model_free(model);
    cpgd_loss_free(loss);
    return solver;
}

static inline double objective_of(cpgd_solver *solver)
{
    double objective;
    assert_ok(cpgd_objective(solver, &objective));
    return objective;
}

/* Returns the certified minimum. */
static inline double solve_and_free(cpgd_solver *solver)
{
    cpgd_outcome outcome;
    assert_ok(cpgd_solve(solver, &outcome));
    assert_int_equal(outcome, CPGD_OPTIMAL);
    const double objective = objective_of(solver);
    cpgd_solver_free(solver);
    return objective;
}

static inline double dot(size_t c, const double *x, const double *y)
{
    double sum = 0;
    for (size_t k = 0; k < c; k++)
        sum += x[k] * y[k];
    return sum;
}

/* A 64-bit linear congruential generator, of which only the high bits are used. */
static inline double uniform(uint64_t *seed, double low, double high)
{
    *seed = *seed * 6364136223846793005U + 1442695040888963407U;
    return low + (high - low) * ldexp((double)(*seed >> 11) + 0.5, -53);
}

static inline double normal(uint64_t *seed)
{
    const double radius = sqrt(-2 * log(uniform(seed, 0, 1)));
    return radius * cos(uniform(seed, 0, 2 * M_PI));
}

#endif
