/* From nothing, or from a cloud of particles, to a few atoms that Newton's method can take. */
#include "solver/automatic.h"

#include "step/birth.h"
#include "step/merge.h"
#include "step/particles.h"
#include "step/scaled.h"

enum { FEWEST_PARTICLES = 32, UNRESOLVED_PARTICLES = 256, MOST_PARTICLES = 1 << 16 };
enum { SPREAD_GROWTH = 4, CONIC_STEPS = 8 }; /* more conic steps cost more than they save */

/* A measure is a cloud if clusters of the first radius leave less than this share of it. After the
 * conic steps, those of the second become its atoms. */
static const double cloud_radius = 0.5, cloud_share = 2.0 / 3, atom_radius = 0.6;

/* One particle for each resolution cell, where those can be counted. */
static size_t spread_count(const worker *w)
{
    return (size_t)MAX(MIN(resolution_cells(w), UNRESOLVED_PARTICLES), FEWEST_PARTICLES);
}

/* Mass where J' at the zero measure is negative, at the grid's valleys. */
static cpgd_status spread_by_variation(const automatic *a)
{
    worker *w = a->w;
    measure *born = &a->search->valleys;
    TRY(cpgd__find_valleys(w, a->search, a->nu));
    TRY(cpgd__choose_births(a));
    return cpgd__fill_valleys(w, a->nu, born);
}

/* For a loss that refuses f = 0: even mass, on more points until every observation is reached. */
static cpgd_status spread_evenly(const automatic *a)
{
    measure *born = a->trial;
    cpgd_status status = INFEASIBLE;
    for (size_t count = spread_count(a->w); count <= MOST_PARTICLES && is_refusal(status);
         count *= SPREAD_GROWTH) {
        born->count = a->nu->count = 0;
        TRY(cpgd__add_scattered(a->w, &a->search->random, LOW_DISCREPANCY, count, 0, 1, born));
        status = cpgd__give_birth(a->w, a->nu, born);
    }
    return status;
}

/* Whether the measure is a cloud rather than a set of distinct atoms. */
static cpgd_status is_crowded(const automatic *a, bool *crowded)
{
    const worker *w = a->w;
    const measure *nu = a->nu;
    *crowded = nu->count > w->space->all_features || !cpgd__newton_fits(w, nu->count);
    if (*crowded)
        return CPGD_OK;
    TRY(cpgd__cluster(a->w, nu, cloud_radius, a->trial));
    *crowded = (double)a->trial->count < cloud_share * (double)nu->count;
    return CPGD_OK;
}

cpgd_status cpgd__start(const automatic *a)
{
    worker *w = a->w;
    measure *nu = a->nu;
    cpgd__measure_filter(w->problem, nu, NULL);
    bool tiled = false;
    if (a->state->tiles || !nu->count)
        TRY(cpgd__solve_tiles(a, &tiled));
    if (tiled)
        return CPGD_OK;
    cpgd_status status = cpgd__refresh(w, nu);
    if (status == INFEASIBLE && nu->count) { /* a warm start that does not suit these data */
        nu->count = 0;
        status = cpgd__refresh(w, nu);
    }
    bool crowded = true;
    if (is_refusal(status) && !nu->count) {
        TRY(spread_evenly(a));
    } else {
        TRY(status);
        TRY(cpgd__prepare_search(a->w, a->search, a->nu));
        if (nu->count)
            TRY(is_crowded(a, &crowded));
        else if (cpgd__has_grid(w)) /* otherwise the first round's births are the start */
            TRY(spread_by_variation(a));
    }
    a->state->phase = crowded && nu->count ? DESCENDING : POLISHING;
    return CPGD_OK;
}

cpgd_status cpgd__descend(const automatic *a)
{
    worker *w = a->w;
    measure *nu = a->nu, *atoms = a->trial;
    TRY(cpgd__scaled_steps(w, nu, atoms, CONIC_STEPS, &a->state->stride));
    a->state->phase = POLISHING;
    if (!is_second_order(w->problem))
        return CPGD_OK;
    TRY(cpgd__cluster(w, nu, atom_radius, atoms));
    if (atoms->count == nu->count)
        return CPGD_OK;
    const cpgd_status status = cpgd__refresh(w, atoms);
    if (status == CPGD_OK)
        measure_swap(nu, atoms);
    return is_refusal(status) ? CPGD_OK : status;
}
