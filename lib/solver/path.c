/* The largest useful lambda, and the path down from it. */
#include "simd/dense.h"
#include "solver/handle.h"

enum { DEEPEST_VALLEYS = 64, DESCENT_STEPS = 20 };

cpgd_status cpgd__largest_lambda(cpgd_solver *solver, const worker *caller, double *out)
{
    const problem unpenalised = with_lambda(solver->problem, 0);
    worker view = view_of(caller, &unpenalised), *w = &view;
    measure *zero = &solver->trial, *valleys = &solver->search.valleys;
    TRY(cpgd__resolve(w));
    TRY(cpgd__refresh_zero(w, &solver->current, zero));
    TRY(cpgd__find_valleys(w, &solver->search, zero));
    TRY(cpgd__keep_deepest(w, DEEPEST_VALLEYS, INFINITY, valleys));
    TRY(cpgd__descend_valleys(w, zero->g, DESCENT_STEPS, valleys));
    *out = fabs(fmin(DENSE->least(valleys->count, valleys->variation), 0));
    return CPGD_OK;
}

cpgd_status cpgd_largest_lambda(cpgd_solver *solver, double *out)
{
    REQUIRE_POINTER(out);
    TRY(cpgd__require_unconstrained(solver, __func__));
    RUN(solver, TOGETHER, cpgd__largest_lambda(solver, &solver->caller, out));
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
        TRY(cpgd__enter(solver, TOGETHER));
        TRY(cpgd__leave(solver, cpgd__on_any_rank(&solver->caller, 1, &cancelled)));
        if (cancelled > 0)
            *outcome = CPGD_CANCELLED;
    }
    return CPGD_OK;
}
