/* A background as stiff as the data allow. One that is too stiff leaves its misfit to carpets of
 * false atoms, and one that is too supple swallows true ones. */
#include "inference/estimate.h"
#include "inference/pixels.h"

enum { MOST_HALVINGS = 2, BLOCKS_IN_AN_INTERVAL = 3 };

typedef struct block {
    double count, sum, squares;
} block;

/* Each block's mean is judged by its own scatter, so that noise may differ between them. Together
 * they show a broad misfit, and the worst shows a local one. */
static bool shows_misfit(size_t count, const block *blocks)
{
    double total = 0, worst = 0, used = 0;
    for (const block *b = blocks; b < blocks + count; b++) {
        if (b->count < 4)
            continue;
        const double explained = b->sum * b->sum / b->count;
        const double rest = MAX(b->squares - explained, 0);
        const double square = (b->count - 1.5) * log1p(explained / rest); /* as of a normal score */
        total += square;
        worst = MAX(worst, square);
        used++;
    }
    return total > used + 4 * sqrt(2 * used) || worst > 2 * log1p(used) + 16;
}

/* Tests the slopes of the loss at the answer, which the refit has left in the solver's backup. */
static cpgd_status test_background(cpgd_solver *solver, double least_noise, size_t dimension,
                                   const size_t *shape, const double *spacing, bool *misfit)
{
    size_t along[MOST_AXES], count = 1;
    for (size_t a = 0; a < dimension; a++) {
        const double side = MAX(spacing[a] / BLOCKS_IN_AN_INTERVAL, dimension == 1 ? 6 : 3);
        along[a] = (size_t)MAX((double)shape[a] / side, 1);
        count *= along[a];
    }
    SCRATCH(&caller(solver)->scratch, block, blocks, count);
    ZERO(blocks, count);
    SCRATCH(&caller(solver)->scratch, double, h, solver->problem.features);
    bool diagonal;
    TRY(cpgd__loss_curvature(solver->problem.loss, &caller(solver)->scratch, solver->backup.f,
                             solver->backup.g, h, &diagonal));
    for (size_t k = 0; k < solver->problem.features; k++) {
        const double g = solver->backup.g[k];
        size_t index = 0;
        for (size_t a = dimension, rest = k; a-- > 0; rest /= shape[a])
            index = index * along[a] + rest % shape[a] * along[a] / shape[a];
        blocks[index].count += g != 0;
        blocks[index].sum += g;
        blocks[index].squares += g * g + h[k] * least_noise * least_noise;
    }
    *misfit = shows_misfit(count, blocks);
    return CPGD_OK;
}

cpgd_status cpgd_estimate_with_background(cpgd_estimate *estimate, cpgd_solver *solver,
                                          size_t dimension, const size_t *shape, double *spacing,
                                          cpgd_outcome *outcome)
{
    TRY(cpgd__estimate_begin(estimate, solver));
    REQUIRE_POINTER(outcome);
    TRY(cpgd__check_splines(solver, dimension, shape, spacing));
    const double deadline = cpgd__now() + solver->time_limit;
    for (int halvings = 0;; halvings++) {
        TRY(cpgd_set_terms(solver, 0, NULL, NULL, NULL));
        TRY(cpgd_add_background(solver, dimension, shape, spacing));
        TRY(cpgd__estimate_until(estimate, solver, deadline, outcome));
        if (halvings == MOST_HALVINGS || stopped_short(*outcome))
            return CPGD_OK;
        bool misfit = false;
        TRY(cpgd__enter(solver));
        TRY(cpgd__leave(
            solver, test_background(solver, estimate->floor, dimension, shape, spacing, &misfit)));
        if (!misfit)
            return CPGD_OK;
        ZERO(estimate->starts, PARTS + 1);
        for (size_t a = 0; a < dimension; a++)
            spacing[a] = MAX(spacing[a] / 2, 2);
        TRY(cpgd_set_particles(solver, 0, NULL, NULL));
    }
}
