/* One round of the end game: search J', give birth in its valleys, and polish. The quick search
 * leads while it finds something; the proof comes only when the atoms have settled. */
#include "solver/phases.h"

#include "evaluate/interaction.h"
#include "search/gap.h"
#include "search/valleys.h"
#include "simd/dense.h"
#include "step/birth.h"
#include "step/focus.h"
#include "step/merge.h"
#include "step/newton.h"

enum {
    MOST_IDLE_ROUNDS = 4,
    MOST_IDLE_STEPS = 3,
    MOST_CAUGHT = 3,
    ROUGH_STEPS = 3,
    FINE_STEPS = 12
};

/* The share of the tolerance that is left to the atoms' own J'. */
static const double settled_share = 0.1;

static double settled(const cpgd_solver *solver)
{
    return settled_share * solver->tolerance * solver->scale;
}

static double deepest(const measure *valleys)
{
    return -MIN(DENSE->least(valleys->count, valleys->variation), 0);
}

cpgd_status cpgd__choose_births(cpgd_solver *solver)
{
    worker *w = caller(solver);
    measure *valleys = &solver->valleys;
    const size_t atoms = solver->current.count;
    /* Where phi is not local, one missing atom digs side valleys everywhere. Only the deepest
     * valleys are then real, and their number may at most double the atoms. */
    const bool apart = is_local(w->problem);
    const double share = apart ? 0.0 : 0.1;
    const size_t most = apart ? SIZE_MAX : MIN(MAX(atoms, 48), w->problem->all_features);
    return cpgd__keep_deepest(w, most, -fmax(2 * settled(solver), share * deepest(valleys)),
                              valleys);
}

/* A run of Newton steps, which ends when the target is met or progress stops. */
typedef struct run {
    newton_step step;
    int steps;    /* left to take */
    int idle;     /* steps in a row that lowered neither J nor the violation */
    double least; /* violation so far */
} run;

static bool goes_on(const run *r)
{
    return r->steps > 0 && r->step.moved && r->idle < MOST_IDLE_STEPS;
}

static cpgd_status take_step(cpgd_solver *solver, run *r)
{
    worker *w = caller(solver);
    measure *nu = &solver->current;
    const double before = nu->objective;
    TRY(cpgd__check_time(w));
    TRY(cpgd__newton(w, nu, &solver->trial, &r->step));
    cpgd__measure_filter(w->problem, nu, NULL);
    if (r->step.moved)
        TRY(cpgd__merge_met(w, nu, &solver->trial));
    const bool lower = nu->objective < before - cpgd__rounding(w->problem, nu);
    r->idle = lower || r->step.violation < r->least / 2 ? 0 : r->idle + 1;
    r->least = MIN(r->least, r->step.violation);
    r->steps--;
    return CPGD_OK;
}

/* One step for all atoms, or if few are unsettled, as many for those as they need. */
static cpgd_status advance(cpgd_solver *solver, run *r)
{
    worker *w = caller(solver);
    measure *nu = &solver->current, *rest = &solver->valleys;
    const arena_mark mark = mark_of(&w->scratch);
    rest->count = 0;
    cpgd_status status = r->steps > 1 ? cpgd__focus(w, nu, r->step.target, rest) : CPGD_OK;
    const bool focused = rest->count > 0;
    for (bool again = true; status == CPGD_OK && again; again = focused && goes_on(r))
        status = take_step(solver, r);
    cpgd__unfocus(w->problem, nu, rest);
    cpgd__release(&w->scratch, mark);
    TRY(status);
    /* The atoms that were set aside may have been disturbed. */
    r->step.moved |= focused && r->step.violation <= r->step.target;
    return focused ? cpgd__evaluate(w, nu) : CPGD_OK;
}

/* `*spent` tells whether the steps ran out while still making progress. */
static cpgd_status polish(cpgd_solver *solver, newton_step *step, int steps, bool *spent)
{
    run r = {*step, steps, .least = INFINITY};
    r.step.moved = true;
    while (goes_on(&r))
        TRY(advance(solver, &r));
    *step = r.step;
    *spent = step->moved && r.steps == 0;
    return CPGD_OK;
}

/* Where J is smooth, Newton's method ends with little damping. At a kink the slope never falls, and
 * the damping climbs instead. A model that has second derivatives has no kinks. */
static cpgd_status is_caught(cpgd_solver *solver, bool *caught)
{
    const measure *nu = &solver->current;
    local at = {nu->count, nu->points, nu->masses, .gradients = nu->gradients};
    *caught = false;
    if (solver->problem.model->ops.hessian || DENSE->largest(nu->count, nu->damping) < 1)
        return CPGD_OK;
    TRY(cpgd__local_frames(caller(solver), &at));
    const cpgd_status status = cpgd__local_kinks(caller(solver), nu->g, &at, caught);
    return is_refusal(status) ? CPGD_OK : status;
}

/* While valleys keep opening, a few rough steps do: the next births would undo finer ones. */
static cpgd_status improve_by_newton(cpgd_solver *solver, bool proved)
{
    const measure *valleys = &solver->valleys;
    measure *nu = &solver->current;
    course *c = &solver->course;
    const bool rough = valleys->count && !proved;
    newton_step step = {.target = fmax(rough ? 0.01 * deepest(valleys) : 0, settled(solver)),
                        .accuracy = c->accuracy > 0 ? c->accuracy : 1e-5};
    bool spent;
    TRY(cpgd__append_valleys(&solver->problem, nu, valleys));
    const bool on_kinks = c->caught >= MOST_CAUGHT;
    if (c->idle_rounds || on_kinks) {
        /* An atom caught on a kink of phi is so damped that its mass is stuck too. With the points
         * held the problem is smooth, and births alone can move mass. */
        ZERO(nu->damping, nu->count);
        step.masses_only = true;
        TRY(polish(solver, &step, FINE_STEPS, &spent));
        step.masses_only = false;
    }
    bool caught = on_kinks;
    if (!on_kinks) {
        TRY(polish(solver, &step, rough ? ROUGH_STEPS : FINE_STEPS, &spent));
        TRY(is_caught(solver, &caught));
    }
    c->accuracy = step.accuracy;
    c->polished = !spent && (step.violation > step.target || step.violation <= settled(solver));
    c->caught = caught ? c->caught + 1 : 0;
    /* On a line, births soon find a lone kink. Among many, or in more dimensions, they crawl. */
    solver->problem.shows_kinks =
        c->caught >= (solver->problem.dimension > 1 ? 1 : 3) * MOST_CAUGHT;
    return CPGD_OK;
}

/* Counts the rounds in a row that lowered neither J nor the violation. */
static void note_progress(cpgd_solver *solver, double violation)
{
    course *c = &solver->course;
    const measure *nu = &solver->current;
    const bool lower = nu->objective < c->least_objective - cpgd__rounding(&solver->problem, nu);
    const bool progress = !c->rounds++ || lower || violation < c->least_violation / 2;
    c->violation = violation;
    c->idle_rounds = progress ? 0 : c->idle_rounds + 1;
    if (progress) {
        c->least_objective = nu->objective;
        c->least_violation = violation;
    }
}

static void finish(cpgd_solver *solver)
{
    course *c = &solver->course;
    c->phase = FINISHED;
    if (solver->certificate == CPGD_CERTIFICATE_NONE)
        c->outcome = CPGD_STATIONARY;
    else
        c->outcome = solver->gap <= solver->tolerance ? CPGD_OPTIMAL : CPGD_STALLED;
}

static cpgd_status quick_search(cpgd_solver *solver)
{
    worker *w = caller(solver);
    w->counts[CPGD_COUNT_SEARCHES]++;
    TRY(cpgd__find_valleys(w, &solver->current, &solver->valleys));
    TRY(cpgd__choose_births(solver));
    return cpgd__thin_valleys(w, &solver->current, 0.25, 0.3, &solver->valleys);
}

cpgd_status cpgd__round(cpgd_solver *solver)
{
    worker *w = caller(solver);
    measure *nu = &solver->current, *valleys = &solver->valleys;
    course *c = &solver->course;
    TRY(cpgd__refresh(w, nu));
    TRY(cpgd__prepare_search(solver));
    TRY(quick_search(solver));
    const bool proving = c->idle_rounds > 0 || (!valleys->count && (c->polished || !nu->count));
    if (proving) {
        TRY(cpgd__certify(solver));
        TRY(cpgd__choose_births(solver));
        TRY(cpgd__thin_valleys(w, nu, 0, 0.3, valleys));
    }
    const double found = fmax(deepest(valleys), DENSE->largest(nu->count, nu->variation));
    note_progress(solver, proving ? solver->gap : found / solver->scale);
    /* Another round can only help if there is a valley to fill or an atom to settle. */
    const bool hopeless = c->idle_rounds >= MOST_IDLE_ROUNDS || found <= settled(solver);
    if (proving && (solver->gap <= solver->tolerance || hopeless)) {
        finish(solver);
        return CPGD_OK;
    }
    solver->searched = false;
    if (cpgd__newton_fits(w->problem, nu->count + valleys->count))
        return improve_by_newton(solver, proving);
    return cpgd__improve_by_descent(solver);
}
