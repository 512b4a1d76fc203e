/* From one of a constrained solve's problems to the next. */
#include "solver/handle.h"

enum { MOST_TURNS = 8 };

/* Shares of the change that an update makes to J'. The problem before it need only be solved to the
 * first. If the next change is under the second, no atom seems to be missing, and the update after
 * it does not wait for a search. */
static const double loose_share = 0.1, quick_fall = 0.3;

static bool has_misfit_bound(const cpgd_solver *solver)
{
    return solver->misfit.bound < INFINITY;
}

static standing standing_of(const cpgd_solver *solver)
{
    if (solver->constraints)
        return cpgd__review_multipliers(solver);
    return has_misfit_bound(solver) ? cpgd__review_misfit(solver) : (standing){.is_final = true};
}

cpgd_status cpgd__loosen(cpgd_solver *solver, const automatic *a, problem *seen)
{
    TRY(solver->constraints ? cpgd__start_multipliers(solver, a->w) : CPGD_OK);
    TRY(has_misfit_bound(solver) ? cpgd__start_misfit(solver, a->w) : CPGD_OK);
    *seen = problem_as_found(solver);
    return CPGD_OK;
}

void cpgd__review(cpgd_solver *solver)
{
    automatic_state *state = &solver->automatic;
    const standing now = standing_of(solver);
    state->unmet = now.unmet;
    state->is_tightening = !now.is_final;
    state->is_loose_enough = false;
    state->looseness = loose_share * now.doubt;
    if (solver->constraints)
        state->stiffness = solver->constraints->stiffness;
}

static cpgd_status take_turn(cpgd_solver *solver, const automatic *a, problem *seen)
{
    automatic_state *state = a->state;
    bool is_infeasible = false;
    TRY((solver->constraints ? cpgd__update_multipliers : cpgd__update_misfit)(solver, a,
                                                                               &is_infeasible));
    if (is_infeasible) {
        state->phase = FINISHED;
        state->outcome = CPGD_INFEASIBLE;
        return CPGD_OK;
    }
    *seen = problem_as_found(solver);
    state->stiffness = solver->constraints ? solver->constraints->stiffness : state->stiffness;
    state->least_objective = state->least_violation = INFINITY;
    state->idle_rounds = 0;
    a->search->valleys.count = 0;
    TRY(cpgd__refresh(a->w, a->nu));
    TRY(cpgd__prepare_search(a->w, a->search, a->nu));
    TRY(a->nu->count ? cpgd__improve(a, true) : CPGD_OK);
    return cpgd__refresh(a->w, a->nu);
}

cpgd_status cpgd__tighten(cpgd_solver *solver, const automatic *a, problem *seen)
{
    standing now = standing_of(solver);
    a->state->rounds++;
    a->state->violation = now.unmet;
    for (int turn = 0; turn < MOST_TURNS; turn++) {
        const double change = now.change;
        TRY(take_turn(solver, a, seen));
        if (a->state->outcome == CPGD_INFEASIBLE)
            break;
        a->state->phase = POLISHING; /* among kinks, descent would end the solve by itself */
        a->state->outcome = CPGD_RUNNING;
        now = standing_of(solver);
        if (now.is_final || now.change > quick_fall * change)
            break;
    }
    return CPGD_OK;
}
