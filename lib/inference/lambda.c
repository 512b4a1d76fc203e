/* Values of lambda that mean something, and the path between them. */
#include "evaluate/resolution.h"
#include "inference/estimate.h"
#include "search/valleys.h"
#include "simd/dense.h"
#include "solver/ranks.h"

enum { DEEPEST_VALLEYS = 64, DESCENT_STEPS = 20 };

static cpgd_status deepest_at_zero(cpgd_solver *solver, double *out)
{
    worker *w = caller(solver);
    measure *zero = &solver->trial, *valleys = &solver->valleys;
    TRY(cpgd__resolve(w));
    TRY(cpgd__measure_copy(w->problem, zero, &solver->current));
    zero->count = 0;
    TRY(cpgd__refresh(w, zero));
    TRY(cpgd__find_valleys(w, zero, valleys));
    TRY(cpgd__keep_deepest(w, DEEPEST_VALLEYS, INFINITY, valleys));
    TRY(cpgd__descend_valleys(w, zero->g, DESCENT_STEPS, valleys));
    *out = fabs(fmin(DENSE->least(valleys->count, valleys->variation), 0));
    return CPGD_OK;
}

cpgd_status cpgd_largest_lambda(cpgd_solver *solver, double *out)
{
    REQUIRE_POINTER(out);
    TRY(cpgd__enter_together(solver));
    const double lambda = solver->problem.lambda;
    solver->problem.lambda = 0;
    const cpgd_status status = deepest_at_zero(solver, out);
    solver->problem.lambda = lambda;
    return cpgd__leave(solver, status);
}

static cpgd_status lambda_for_noise(cpgd_solver *solver, double noise, double false_alarms,
                                    double *out)
{
    field variation;
    TRY(cpgd__refresh(caller(solver), &solver->current));
    TRY(cpgd__field(caller(solver), &solver->current, &variation));
    *out = noise * variation.largest * cpgd__height(&variation, false_alarms, INFINITY);
    return CPGD_OK;
}

cpgd_status cpgd_lambda_for_noise(cpgd_solver *solver, double noise, double false_alarms,
                                  double *out)
{
    REQUIRE_POINTER(out);
    TRY(cpgd__require_size(noise, "noise"));
    TRY(cpgd__require_probability(false_alarms));
    RUN(solver, lambda_for_noise(solver, noise, false_alarms, out));
}

cpgd_status cpgd_solve_path(cpgd_solver *solver, size_t count, double ratio, cpgd_path_visit visit,
                            void *user, cpgd_outcome *outcome)
{
    REQUIRE_POINTER(outcome);
    REQUIRE(count >= 2, "`count` is %zu; a path needs at least two values.", count);
    REQUIRE(ratio > 0 && ratio < 1, "`ratio` is %g; it must be between 0 and 1.", ratio);
    double largest;
    TRY(cpgd_largest_lambda(solver, &largest));
    *outcome = CPGD_RUNNING;
    for (size_t i = 0; i < count && !stopped_short(*outcome); i++) {
        TRY(cpgd_set_lambda(solver, largest * pow(ratio, (double)i / (double)(count - 1))));
        TRY(cpgd_solve(solver, outcome));
        solver->visits++;
        double cancelled = visit && visit(user, solver, i, *outcome);
        solver->visits--;
        TRY(cpgd__count_votes(solver, &cancelled));
        if (cancelled > 0)
            *outcome = CPGD_CANCELLED;
    }
    return CPGD_OK;
}
