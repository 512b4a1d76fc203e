/* A background as stiff as the data allow. One that is too stiff leaves its misfit to carpets of
 * false atoms, and one that is too supple swallows true ones. */
#include "inference/estimate.h"

enum { MOST_HALVINGS = 2, BLOCKS_IN_AN_INTERVAL = 3 };
enum { FEWEST_IN_A_BLOCK = 4, SHORTEST_RUN = 6, SHORTEST_SIDE = 3 }; /* to measure its scatter */

static const double clear_misfit = 4; /* in standard deviations, of all blocks or of the worst */

typedef struct block {
    double count, sum, squares;
} block;

/* Each block's mean is judged by its own scatter, so that noise may differ between them. Together
 * they show a broad misfit, and the worst shows a local one. */
static bool shows_misfit(size_t count, const block *blocks)
{
    double total = 0, worst = 0, used = 0;
    for (const block *b = blocks; b < blocks + count; b++) {
        if (b->count < FEWEST_IN_A_BLOCK)
            continue;
        const double explained = b->sum * b->sum / b->count;
        const double rest = MAX(b->squares - explained, 0);
        const double square = (b->count - 1.5) * log1p(explained / rest); /* as of a normal score */
        total += square;
        worst = MAX(worst, square);
        used++;
    }
    return total > used + clear_misfit * sqrt(2 * used) ||
           worst > 2 * log1p(used) + clear_misfit * clear_misfit;
}

/* Tests the slopes of the loss at the estimate's fit. */
static cpgd_status test_background(worker *w, const cpgd_estimate *estimate, size_t dimension,
                                   const size_t *shape, const double *spacing, bool *misfit)
{
    size_t along[MOST_AXES], count = 1;
    for (size_t a = 0; a < dimension; a++) {
        const double side =
            MAX(spacing[a] / BLOCKS_IN_AN_INTERVAL, dimension == 1 ? SHORTEST_RUN : SHORTEST_SIDE);
        along[a] = (size_t)MAX((double)shape[a] / side, 1);
        count *= along[a];
    }
    const size_t n = w->problem->features;
    const double *f = part_of(estimate, CPGD_ESTIMATE_FIT);
    SCRATCH(w->scratch, block, blocks, count);
    SCRATCH(w->scratch, double, g, 2 * n);
    double *h = g + n;
    ZERO(blocks, count);
    TRY(cpgd__loss_evaluate(w->problem->loss, 0, n, f, &(double){0}, g));
    TRY(cpgd__loss_curvature(w->problem->loss, w->scratch, f, g, h, &(bool){false}));
    for (size_t k = 0; k < n; k++) {
        size_t index = 0;
        for (size_t a = dimension, rest = k; a-- > 0; rest /= shape[a])
            index = index * along[a] + rest % shape[a] * along[a] / shape[a];
        blocks[index].count += g[k] != 0;
        blocks[index].sum += g[k];
        blocks[index].squares += g[k] * g[k] + h[k] * estimate->floor * estimate->floor;
    }
    *misfit = shows_misfit(count, blocks);
    return CPGD_OK;
}

/* On a large grid the splines take long to build. A stop that comes before there are any atoms
 * leaves the solver without them. */
static cpgd_status replace_background(cpgd_solver *solver, size_t dimension, const size_t *shape,
                                      const double *spacing, stop_request *stop)
{
    worker w = *cpgd__caller(solver);
    w.stop = cpgd_particle_count(solver) ? NULL : stop;
    TRY(cpgd_set_terms(solver, 0, NULL, NULL, NULL));
    const cpgd_status status =
        cpgd__add_background(solver, dimension, shape, spacing, cpgd__watch(&w));
    return status == EXPIRED ? CPGD_OK : status;
}

cpgd_status cpgd_estimate_with_background(cpgd_estimate *estimate, cpgd_solver *solver,
                                          size_t dimension, const size_t *shape, double *spacing,
                                          cpgd_outcome *outcome)
{
    TRY(cpgd__estimate_begin(estimate, solver));
    REQUIRE_POINTER(outcome);
    TRY(cpgd__check_splines(solver, dimension, shape, spacing));
    const double deadline = deadline_of(solver);
    stop_request stop = stop_request_of(solver, 0);
    for (int halvings = 0;; halvings++) {
        TRY(replace_background(solver, dimension, shape, spacing, &stop));
        TRY(cpgd__estimate_until(estimate, solver, deadline, outcome));
        if (halvings == MOST_HALVINGS || stopped_short(*outcome))
            return CPGD_OK;
        bool misfit = false;
        TRY(cpgd__enter(solver, ALONE));
        TRY(cpgd__leave(solver, test_background(cpgd__caller(solver), estimate, dimension, shape,
                                                spacing, &misfit)));
        if (misfit && is_asked(&stop)) /* this answer is better than the start of another */
            *outcome = CPGD_CANCELLED;
        if (!misfit || was_asked(&stop))
            return CPGD_OK;
        ZERO(estimate->starts, PARTS + 1);
        for (size_t a = 0; a < dimension; a++)
            spacing[a] = MAX(spacing[a] / 2, LEAST_SPACING);
        TRY(cpgd_set_particles(solver, 0, NULL, NULL));
    }
}
