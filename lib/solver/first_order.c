/* The end game by first derivatives alone: birth, quasi-Newton steps, and merges. */
#include "solver/automatic.h"

#include "step/birth.h"
#include "step/merge.h"
#include "step/quasi_newton.h"

enum { STEPS = 200, MASS_STEPS = 30, FEWEST_BIRTHS = 8, CLUSTERINGS = 3 };

/* Ten steps that gain less than this share of a negligible change end a descent. */
static const double idle_share = 0.02;

static const double birth_share = 0.25; /* of the atoms, by which a round may add to them */
static const double light_share = 0.2;  /* of the mean mass, times the squared radius of clusters */
static const double worthwhile = 0.9; /* a clustering must leave at most this share of the atoms */

/* A change of J that does not matter. J - min J is at most gap lambda |nu|, but where nothing can
 * be proved the gap may never vanish: atoms rest on kinks, and noise has valleys without number.
 * Such a solve is judged by J alone, to the square root of the tolerance. */
static double negligible(const automatic *a)
{
    const problem *p = a->w->problem;
    const measure *nu = a->nu;
    if (cpgd__proof_kind(a->w) != CPGD_CERTIFICATE_NONE)
        return 0;
    const double size = p->lambda > 0 ? p->lambda * nu->total_mass : fabs(nu->objective);
    return sqrt(a->tolerance) * size;
}

static cpgd_status give_birth(const automatic *a)
{
    worker *w = a->w;
    measure *born = &a->search->valleys;
    if (!w->space->is_sparse)
        TRY(cpgd__keep_deepest(w, FEWEST_BIRTHS + (size_t)(birth_share * (double)a->nu->count), 0,
                               born));
    return cpgd__fill_valleys(w, a->nu, born);
}

/* J has no kinks in the masses, so they can move when atoms on kinks block every joint step. */
static cpgd_status descend(const automatic *a, measure *nu, double least_gain, bool *settled)
{
    worker *w = a->w;
    const bool kinked = a->w->problem->has_kinks;
    quasi_newton all = {STEPS, settled_violation(a), .least_gain = least_gain};
    quasi_newton masses = {MASS_STEPS, all.target, all.least_gain, .masses_only = true};
    if (kinked)
        TRY(cpgd__quasi_newton(w, nu, a->trial, &masses));
    TRY(cpgd__quasi_newton(w, nu, a->trial, &all));
    *settled = all.settled;
    return kinked ? cpgd__quasi_newton(w, nu, a->trial, &masses) : CPGD_OK;
}

/* Joins the atoms within `radius`, and drops those that are light on that scale. */
static cpgd_status coarsen(worker *w, const measure *nu, double radius, measure *fewer)
{
    TRY(cpgd__cluster(w, nu, radius, fewer));
    const double light = light_share * radius * radius * nu->total_mass / (double)fewer->count;
    for (size_t i = 0; i < fewer->count; i++)
        if (fabs(fewer->masses[i]) < light)
            fewer->masses[i] = 0;
    cpgd__measure_filter(w->problem, fewer, NULL);
    return CPGD_OK;
}

/* J hardly feels the spread of a cluster, so descent does not close it. This takes the coarsest
 * clustering that is as good once it has descended in its turn. */
static cpgd_status simplify(const automatic *a, measure *fewer)
{
    measure *nu = a->nu;
    const double ceiling = nu->objective + negligible(a) / 2;
    size_t refused = SIZE_MAX;
    for (int level = 0; level < CLUSTERINGS && nu->count > 1; level++) {
        TRY(coarsen(a->w, nu, ldexp(1, -level), fewer));
        if ((double)fewer->count > worthwhile * (double)nu->count)
            break;
        if (fewer->count == refused)
            continue;
        refused = fewer->count;
        bool settled;
        const cpgd_status status = descend(a, fewer, idle_share * negligible(a), &settled);
        if (!is_refusal(status))
            TRY(status);
        if (status == CPGD_OK && fewer->objective <= ceiling) {
            measure_swap(nu, fewer);
            a->state->polished = settled;
            break;
        }
    }
    return CPGD_OK;
}

cpgd_status cpgd__improve_by_descent(const automatic *a)
{
    measure *nu = a->nu;
    automatic_state *state = a->state;
    const double before = nu->objective;
    TRY(give_birth(a));
    TRY(descend(a, nu, idle_share * negligible(a), &state->polished));
    measure fewer = {0};
    const cpgd_status status = simplify(a, &fewer);
    cpgd__measure_free(&fewer);
    TRY(status);
    TRY(cpgd__merge_all_met(a->w, nu, a->trial));
    if (fabs(before - nu->objective) < negligible(a)) {
        if (!a->w->problem->has_kinks) /* the atoms that stay can have full accuracy */
            TRY(descend(a, nu, 0, &state->polished));
        state->phase = FINISHED;
        state->outcome = CPGD_STATIONARY;
    }
    return CPGD_OK;
}
