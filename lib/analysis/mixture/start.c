/* A start for a mixture. Most steps go into finding how many atoms there are and roughly where,
 * and a few hundred bins tell that as well as a million samples. */
#include "analysis/mixture/mixture.h"

#include <math.h>

#define BIN_WIDTH 0.5    /* in standard errors */
#define LEVEL_RATIO 1.1  /* between the standard errors in a bin */
#define ATOM_SPACING 1.5 /* in widths */
enum { LEVELS = 256, LEAST_GAIN = 3, COARSE_STEPS = 200 };

/* Weighted sums over its samples; y is measured from the first of them. */
typedef struct bin {
    double origin, count, y, y_y, variance, y_variance;
} bin;

/* Two equal samples with the bin's mean and spread, its mean variance, and their covariance. */
static void close_bin(bin *open, mixture_problem *coarse)
{
    const double mean = open->y / open->count, variance = open->variance / open->count;
    const double spread = sqrt(fmax(0, open->y_y / open->count - mean * mean));
    const double covariance = open->y_variance / open->count - mean * variance;
    const double tilt =
        spread > 0 ? fmax(-variance / 2, fmin(covariance / spread, variance / 2)) : 0;
    for (int side = -1; side <= 1; side += 2)
        coarse->samples[coarse->count++] =
            (observation){.peak = open->origin + mean + side * spread,
                          .scale = sqrt(variance + side * tilt),
                          .count = open->count / 2};
    *open = (bin){0};
}

/* False, early, if the bins would not be far fewer than the samples. */
static bool fill_bins(const mixture_problem *full, size_t most, mixture_problem *coarse)
{
    bin bins[LEVELS] = {{0}};
    for (const observation *sample = full->samples; sample < full->samples + full->count;
         sample++) {
        const double level = log(sample->scale / full->samples->scale) * (1 / log(LEVEL_RATIO));
        bin *open = bins + (size_t)MAX(0, MIN(level + LEVELS / 2.0, LEVELS - 1));
        if (open->count > 0 && sample->peak - open->origin > BIN_WIDTH * sample->scale)
            close_bin(open, coarse);
        if (coarse->count > most)
            return false;
        if (open->count == 0)
            open->origin = sample->peak;
        const double y = sample->peak - open->origin, weight = sample->count;
        open->count += weight;
        open->y += weight * y;
        open->y_y += weight * y * y;
        open->variance += weight * sample->scale * sample->scale;
        open->y_variance += weight * sample->scale * sample->scale * y;
    }
    for (bin *open = bins; open < bins + LEVELS; open++)
        if (open->count > 0)
            close_bin(open, coarse);
    return true;
}

/* An atom for each run of samples, with their share of the mass, so that none is left unexplained.
 */
static cpgd_status cover(const cpgd_mixture *mixture, const mixture_problem *problem,
                         cpgd_solver *solver)
{
    const observation *sample = problem->samples, *end = sample + problem->count;
    const mixture_problem *full = &mixture->problem;
    double *points, total = 0;
    TRY(ALLOCATE(points, 2 * problem->count));
    double *masses = points + problem->count;
    size_t count = 0;
    for (; sample < end; count++) {
        const double origin = sample->peak;
        double narrowest = INFINITY, moment = 0;
        for (; sample < end; sample++) {
            narrowest = fmin(narrowest, cpgd__family_width(mixture->kind, sample));
            if (sample->peak - origin > ATOM_SPACING * narrowest)
                break;
            masses[count] += sample->count;
            moment += sample->count * (sample->peak - origin);
        }
        points[count] = fmax(full->samples[0].peak, fmin(origin + moment / masses[count],
                                                         full->samples[full->count - 1].peak));
        total += masses[count];
    }
    for (size_t i = 0; i < count; i++)
        masses[i] /= total;
    const cpgd_status status = cpgd_set_particles(solver, count, points, masses);
    free(points);
    return status;
}

static cpgd_status hand_over(const cpgd_solver *from, cpgd_solver *to)
{
    const size_t count = cpgd_particle_count(from);
    double *points;
    TRY(ALLOCATE(points, 2 * count + 1));
    cpgd_status status = cpgd_get_particles(from, count, points, points + count);
    if (status == CPGD_OK)
        status = cpgd_set_particles(to, count, points, points + count);
    free(points);
    return status;
}

/* The caller frees `coarse` and `rough`. Any outcome will do, since this is only a start. */
static cpgd_status start(const cpgd_mixture *mixture, mixture_problem *coarse, cpgd_solver **rough,
                         cpgd_solver *solver)
{
    const mixture_problem *full = &mixture->problem;
    const size_t most = full->count / LEAST_GAIN;
    if (mixture->kind != GAUSSIAN || full->count < 2 * BLOCK)
        return cover(mixture, full, solver);
    TRY(ALLOCATE(coarse->samples, most + 2 * LEVELS + 2));
    if (!fill_bins(full, most, coarse))
        return cover(mixture, full, solver);
    TRY(cpgd__mixture_sort(coarse));
    TRY(cpgd__mixture_pose(GAUSSIAN, coarse));
    TRY(cpgd_solver_new(mixture->manifold, coarse->model, coarse->loss, 1, rough));
    TRY(cover(mixture, coarse, *rough));
    TRY(cpgd_set_step_limit(*rough, COARSE_STEPS));
    cpgd_outcome outcome;
    TRY(cpgd_solve(*rough, &outcome));
    return hand_over(*rough, solver);
}

cpgd_status cpgd_mixture_solver(const cpgd_mixture *mixture, cpgd_solver **out)
{
    REQUIRE_OUT(out);
    REQUIRE_POINTER(mixture);
    cpgd_solver *solver, *rough = NULL;
    mixture_problem coarse = {0};
    TRY(cpgd_solver_new(mixture->manifold, mixture->problem.model, mixture->problem.loss, 1,
                        &solver));
    const cpgd_status status = start(mixture, &coarse, &rough, solver);
    cpgd_solver_free(rough);
    cpgd__mixture_problem_free(&coarse);
    if (status == CPGD_OK)
        *out = solver;
    else
        cpgd_solver_free(solver);
    return status;
}
