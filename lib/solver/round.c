/* One round of the end game: search J', give birth in its valleys, and polish. The quick search
 * leads while it finds something; the proof comes only when the atoms have settled. */
#include "solver/automatic.h"

#include "evaluate/local.h"
#include "simd/dense.h"

enum { MOST_IDLE_ROUNDS = 4 };

/* After so many rounds on kinks only the masses move. Beyond one dimension phi then counts as
 * nonsmooth; on a line, where births soon find a lone kink, only after the second number. */
enum { KINKED_ROUNDS = 3, KINKED_ROUNDS_ON_A_LINE = 9 };

/* Where phi is not local, one missing atom digs side valleys everywhere. Only those with this share
 * of the greatest depth are then taken as real, and their number may at most double the atoms. */
static const double real_share = 0.1;
static const double rough_share = 0.01; /* of that depth, to which rough steps settle the atoms */
static const double atom_valley = 0.25; /* in resolutions: the atom will move there by itself */

cpgd_status cpgd__choose_births(const automatic *a)
{
    worker *w = a->w;
    measure *valleys = &a->search->valleys;
    const size_t atoms = a->nu->count;
    const bool apart = w->space->is_sparse;
    const double share = apart ? 0 : real_share;
    const size_t most = apart ? SIZE_MAX : MIN(MAX(atoms, USUAL_BIRTHS), w->space->all_features);
    return cpgd__keep_deepest(w, most, -fmax(2 * settled_violation(a), share * deepest(valleys)),
                              valleys);
}

/* Where J is smooth, Newton's method ends with little damping. At a kink the slope never falls, and
 * the damping climbs instead. A model that has second derivatives has no kinks. */
static cpgd_status rests_on_kink(const automatic *a, bool *found)
{
    const measure *nu = a->nu;
    measure *damped = a->trial;
    *found = false;
    if (a->w->problem->model->ops.hessian || DENSE->largest(nu->count, nu->damping) < 1)
        return CPGD_OK;
    SCRATCH(a->w->scratch, bool, keep, nu->count);
    for (size_t i = 0; i < nu->count; i++)
        keep[i] = nu->damping[i] >= 1;
    TRY(cpgd__measure_copy(a->w->problem, damped, nu));
    cpgd__measure_filter(a->w->problem, damped, keep);
    TRY(cpgd__probe(a->w, nu->g, damped));
    if (!is_second_order(a->w->problem))
        return cpgd__kink_along_slopes(a->w, nu->g, damped, found);
    local at = atoms_of(damped);
    TRY(cpgd__local_frames(a->w, &at));
    const cpgd_status status = cpgd__local_kinks(a->w, nu->g, &at, found);
    return is_refusal(status) ? CPGD_OK : status;
}

/* While valleys keep opening, a few rough steps do: the next births would undo finer ones. */
static cpgd_status improve_by_newton(const automatic *a, bool proved)
{
    const measure *valleys = &a->search->valleys;
    measure *nu = a->nu;
    automatic_state *state = a->state;
    const bool rough = valleys->count && !proved;
    newton_run run = {fmax(rough ? rough_share * deepest(valleys) : 0, settled_violation(a)),
                      .masses_only = true, FINE_STEPS, .accuracy = state->accuracy,
                      .stiffness = state->stiffness};
    TRY(cpgd__measure_extend(a->w->problem, nu, valleys));
    bool on_kink = state->kinked_rounds >= KINKED_ROUNDS;
    if (state->idle_rounds || on_kink) {
        /* An atom on a kink of phi is so damped that its mass is stuck too. With the points held
         * the problem is smooth, and births alone can move mass. */
        ZERO(nu->damping, nu->count);
        TRY(cpgd__polish(a->w, a->newton, nu, a->trial, &run));
    }
    if (!on_kink) {
        run.masses_only = false;
        run.steps = rough ? ROUGH_STEPS : FINE_STEPS;
        TRY(cpgd__polish(a->w, a->newton, nu, a->trial, &run));
        TRY(rests_on_kink(a, &on_kink));
    }
    const bool spent = run.moved && !run.steps;
    state->accuracy = run.accuracy;
    state->polished =
        !spent && (run.violation > run.target || run.violation <= settled_violation(a));
    /* Atoms that have met a kink may crawl along it, so only a solve's start forgets one. */
    state->kinked_rounds += on_kink || (state->kinked_rounds && state->idle_rounds);
    state->found_kinks =
        state->kinked_rounds >=
        (physical_manifold(a->w->problem)->dimension > 1 ? KINKED_ROUNDS : KINKED_ROUNDS_ON_A_LINE);
    return CPGD_OK;
}

/* Counts the rounds in a row that lowered neither J nor the violation. */
static void note_progress(const automatic *a, double violation)
{
    automatic_state *state = a->state;
    const measure *nu = a->nu;
    const bool lower = nu->objective < state->least_objective - nu->rounding;
    const bool progress = !state->rounds++ || lower || violation < state->least_violation / 2;
    state->violation = violation;
    state->idle_rounds = progress ? 0 : state->idle_rounds + 1;
    if (progress) {
        state->least_objective = nu->objective;
        state->least_violation = violation;
    }
}

static void finish(const automatic *a)
{
    automatic_state *state = a->state;
    state->phase = FINISHED;
    state->certified = !a->skips_proof;
    if (state->unmet > a->tolerance)
        state->outcome = CPGD_STALLED;
    else if (a->skips_proof || a->search->certificate == CPGD_CERTIFICATE_NONE)
        state->outcome = CPGD_STATIONARY;
    else
        state->outcome = a->search->gap <= a->tolerance ? CPGD_OPTIMAL : CPGD_STALLED;
}

cpgd_status cpgd__quick_search(const automatic *a)
{
    worker *w = a->w;
    w->own->counts[CPGD_COUNT_SEARCHES]++;
    TRY(cpgd__find_valleys(w, a->search, a->nu));
    TRY(cpgd__choose_births(a));
    return cpgd__thin_valleys(w, a->nu, atom_valley, SAME_VALLEY, &a->search->valleys);
}

cpgd_status cpgd__improve(const automatic *a, bool finely)
{
    const size_t atoms = a->nu->count + a->search->valleys.count;
    if (cpgd__newton_fits(a->w, atoms))
        return improve_by_newton(a, finely);
    a->state->descended_atoms = atoms;
    return cpgd__improve_by_descent(a);
}

static double worst_variation(const automatic *a)
{
    return fmax(deepest(&a->search->valleys), DENSE->largest(a->nu->count, a->nu->variation));
}

cpgd_status cpgd__round(const automatic *a)
{
    worker *w = a->w;
    measure *nu = a->nu, *valleys = &a->search->valleys;
    automatic_state *state = a->state;
    TRY(cpgd__prepare_search(a->w, a->search, a->nu));
    if (state->stage_lambda > 0)
        return cpgd__stage_round(a);
    TRY(cpgd__quick_search(a));
    if (cpgd__plan_stages(a))
        return cpgd__stage_round(a);
    const bool ending =
        state->idle_rounds > 0 || (!valleys->count && (state->polished || !nu->count));
    state->is_loose_enough = state->is_tightening &&
                             (ending || worst_variation(a) <= state->looseness * a->search->scale);
    if (state->is_loose_enough)
        return CPGD_OK;
    const bool proving = ending && !a->skips_proof;
    if (proving) {
        TRY(cpgd__certify(w, a->search, nu, a->tolerance));
        a->search->gap += state->unmet;
        TRY(cpgd__choose_births(a));
        TRY(cpgd__thin_valleys(w, nu, 0, SAME_VALLEY, valleys));
    }
    const double found = worst_variation(a);
    note_progress(a, proving ? a->search->gap : found / a->search->scale);
    /* Another round can only help if there is a valley to fill or an atom to settle. */
    const bool hopeless = state->idle_rounds >= MOST_IDLE_ROUNDS || found <= settled_violation(a);
    const double reachable = MAX(a->tolerance, NOISE_IN_A_GAP * nu->noise / a->search->scale);
    if (ending && (state->violation <= reachable || hopeless)) {
        finish(a);
        return CPGD_OK;
    }
    return cpgd__improve(a, ending);
}
