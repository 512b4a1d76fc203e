/* At a tiny lambda every measure with enough atoms fits the data, and the way from one to another
 * is a narrow, curved valley of J, along which Newton's method crawls. So the atoms are found at a
 * larger lambda, and then followed down in stages. Each stage is another problem, and its J and J'
 * never outlast a round. */
#include "solver/automatic.h"

#include "simd/dense.h"

enum { MOST_STAGE_ROUNDS = 20 }; /* a stage is only a start for the next, so it may be given up */

/* While the atoms' unknowns are under this share of what phi spans, the fit alone pins them down,
 * and stages would only double the work. */
static const double crowded_share = 0.5;

/* Lambda starts this far under the first depth of J'. It falls by the second factor, or by the
 * third if the last fall needed no new atom, since the atoms then lie on a straight path. A last
 * fall of less than the first factor is joined to the one before. */
static const double first_fall = 10, usual_fall = 30, long_fall = 1e4;

/* Shares of a stage's lambda. It ends when no valley is deeper than the first, and J' at the atoms
 * is under the second. A spare atom is cheap to lose now and dear later, so valleys count most. */
static const double shallow_share = 0.01, settled_share = 0.1, target_share = 0.003;

/* phi spans about as many dimensions as the domain has resolutions, or fewer features. */
static bool is_crowded(const worker *w, size_t atoms)
{
    return (double)(atoms * (physical_manifold(w->problem)->dimension + 1)) >
           crowded_share * MIN(resolution_cells(w), (double)w->space->all_features);
}

bool cpgd__plan_stages(const automatic *a)
{
    const double lambda = a->w->problem->lambda;
    const measure *valleys = &a->search->valleys;
    const size_t atoms = a->nu->count + valleys->count;
    const double depth = fmax(deepest(valleys), deepest(a->nu));
    automatic_state *state = a->state;
    if (is_constrained(a->w->problem) || state->is_tightening)
        return false;
    if (!state->rounds && lambda > 0 && !state->is_rough)
        state->stiffness = depth / lambda;
    if (state->stiffness <= GREAT_STIFFNESS || state->stages || state->tiles || depth < lambda ||
        !is_crowded(a->w, atoms) || !cpgd__has_grid(a->w) || !cpgd__newton_fits(a->w, atoms))
        return false;
    state->stage_lambda = lambda * state->stiffness / first_fall;
    return true;
}

static cpgd_status evaluate_anew(const automatic *a)
{
    a->nu->evaluated = false;
    return cpgd__refresh(a->w, a->nu);
}

static cpgd_status polish(const automatic *a, int steps)
{
    newton_run run = {target_share * a->w->problem->lambda, .steps = steps,
                      .accuracy = a->state->accuracy, .stiffness = a->state->stiffness};
    TRY(cpgd__polish(a->w, a->newton, a->nu, a->trial, &run));
    a->state->accuracy = run.accuracy;
    return CPGD_OK;
}

/* Until the atoms have followed a fall, J' is negative all around them, so there are no births. */
static cpgd_status fall(const automatic *a, problem *stage, double goal)
{
    automatic_state *state = a->state;
    const double lower = stage->lambda / (state->stage_rounds > 1 ? usual_fall : long_fall);
    const bool is_last = lower < first_fall * goal;
    *stage = with_lambda(*stage, is_last ? goal : lower);
    state->stage_lambda = is_last ? 0 : lower;
    state->stage_rounds = 0;
    state->stages++;
    state->least_objective = state->least_violation = INFINITY;
    TRY(evaluate_anew(a));
    return polish(a, FINE_STEPS);
}

/* The worker of `a` sees `stage`. */
static cpgd_status advance(const automatic *a, problem *stage, double goal)
{
    measure *nu = a->nu, *valleys = &a->search->valleys;
    automatic_state *state = a->state;
    const double lambda = stage->lambda;
    TRY(evaluate_anew(a));
    if (state->stages || state->stage_rounds) {
        TRY(cpgd__quick_search(a));
    } else { /* the plan's search serves */
        for (size_t i = 0; i < valleys->count; i++)
            valleys->variation[i] += lambda - goal;
        TRY(cpgd__choose_births(a));
    }
    state->rounds++;
    state->violation = (fmax(deepest(valleys), deepest(nu)) + lambda - goal) / goal;
    const bool solved = deepest(valleys) < shallow_share * lambda &&
                        DENSE->largest(nu->count, nu->variation) < settled_share * lambda;
    if (++state->stage_rounds > MOST_STAGE_ROUNDS || solved ||
        !cpgd__newton_fits(a->w, nu->count + valleys->count))
        return fall(a, stage, goal);
    TRY(cpgd__measure_extend(stage, nu, valleys));
    return polish(a, valleys->count ? ROUGH_STEPS : FINE_STEPS);
}

cpgd_status cpgd__stage_round(const automatic *a)
{
    problem stage = with_lambda(*a->w->problem, a->state->stage_lambda);
    worker view = view_of(a->w, &stage);
    automatic staged = *a;
    staged.w = &view;
    const cpgd_status status = advance(&staged, &stage, a->w->problem->lambda);
    a->nu->evaluated = false;
    return status;
}
