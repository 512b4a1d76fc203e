/* A start for a mixture. Most steps go into finding how many atoms there are and roughly where,
 * and a few hundred bins tell that as well as a million samples. */
#include "job/mixture/mixture.h"

#include "job/job.h"
#include "model/mixture/bins.h"
#include "solver/solver.h"

#include <math.h>

#define ATOM_SPACING 1.5     /* in widths */
#define ROUGH 4              /* times as long as the bins of a scan */
#define LEAST_VARIANCE 1e-24 /* in squared widths: a bin of equal samples still has two */
#define LEAST_SHARE 1e-9     /* of a bin's count, so that neither of its samples vanishes */
#define SQUARE_RATIO 2.0     /* how far a sample's squared error may stray from its bin's */
enum { COARSE_STEPS = 200 }; /* a start need not be optimal */

/* Two samples with a bin's mean, variance and skewness, on the line that best gives the squared
 * error from the value. */
static void summarise(const binning *all, const bin *own, const observation *samples,
                      observation *two)
{
    double count = 0, y[4] = {0}, excess = 0, product = 0;
    for (size_t place = own->first; place < own->first + own->count; place++) {
        const double weight = samples[all->members[place]].count;
        count += weight;
        y[1] += weight * all->offsets[place];
        excess += weight * all->excesses[place];
    }
    for (size_t place = own->first; place < own->first + own->count; place++) {
        const double share = samples[all->members[place]].count / count,
                     d = all->offsets[place] - y[1] / count;
        y[2] += share * d * d;
        y[3] += share * d * d * d;
        product += share * d * all->excesses[place];
    }
    const double variance = y[2] + LEAST_VARIANCE, middle = y[3] / variance / 2,
                 half = sqrt(middle * middle + variance);
    for (int side = -1; side <= 1; side += 2) {
        const double d = middle + side * half, square = 1 + excess / count + product / variance * d;
        *two++ = (observation){.peak = own->centre + own->width * (y[1] / count + d),
                               .scale = own->width *
                                        sqrt(fmax(1 / SQUARE_RATIO, fmin(square, SQUARE_RATIO))),
                               .count = count * fmax(LEAST_SHARE, (1 - side * middle / half) / 2)};
    }
}

/* An atom for each run of samples, with their share of the mass, so that none is left unexplained.
 */
static cpgd_status cover(const cpgd_mixture *mixture, const mixture_problem *posed,
                         cpgd_solver *solver)
{
    const observation *sample = posed->samples, *end = sample + posed->count;
    const mixture_problem *full = &mixture->problem;
    double *points, total = 0;
    TRY(ALLOCATE(points, 2 * posed->count));
    double *masses = points + posed->count;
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
        points[count] = cpgd__warp_point(&mixture->along, points[count]);
        total += masses[count];
    }
    for (size_t i = 0; i < count; i++)
        masses[i] /= total;
    const cpgd_status status = cpgd_set_particles(solver, count, points, masses);
    free(points);
    return status;
}

/* In the coordinate of the points, counts too have nearly Gaussian likelihoods. */
static cpgd_status bin_roughly(family kind, const mixture_problem *posed, binning *out)
{
    observation *alike;
    TRY(ALLOCATE(alike, posed->count));
    for (size_t k = 0; k < posed->count; k++)
        alike[k] = (observation){.peak = posed->features[k].peak,
                                 .scale = cpgd__family_width(kind, posed->features + k)};
    cpgd_status status = kind == GAUSSIAN ? CPGD_OK : cpgd__bin(posed->count, alike, out);
    if (status == CPGD_OK && !out->count)
        status = cpgd__bin_by(posed->count, alike, ROUGH, out);
    free(alike);
    return status;
}

/* The kernels take any count from 1 up, but no fraction below that. */
static double allowed(double count)
{
    return count < 1 ? round(count) : count;
}

/* The counts whose likelihood has the peak and the width of a Gaussian sample. */
static void to_counts(family kind, observation *sample)
{
    const double location = cpgd__family_location(kind, sample->peak);
    const double trials = fmax(kind == BINOMIAL, pow(2 * sample->scale, -2)); /* or the exposure */
    sample->value = allowed(trials * location);
    sample->scale = kind == BINOMIAL ? sample->value + allowed(trials * (1 - location)) : trials;
    sample->peak = cpgd__family_point(kind, sample->value / sample->scale);
}

typedef struct binned_problem {
    binning bins;
    mixture_problem problem;
    cpgd_solver *solver;
    particles found;
} binned_problem;

static cpgd_status start(const cpgd_mixture *mixture, const mixture_problem *posed,
                         cpgd_solver *solver);

/* Solves for the finest bins that there are, from rougher ones in turn. Any outcome will do, since
 * this is only a start. */
static cpgd_status solve_binned(const cpgd_mixture *mixture, const mixture_problem *posed,
                                binned_problem *rough, cpgd_solver *solver)
{
    const family kind = mixture->kind;
    const binning *all = cpgd__mixture_bins(posed->model);
    if (!all->count) {
        TRY(bin_roughly(kind, posed, &rough->bins));
        all = &rough->bins;
    }
    if (!all->count)
        return cover(mixture, posed, solver);
    mixture_problem *coarse = &rough->problem;
    coarse->count = 2 * all->count;
    TRY(ALLOCATE(coarse->samples, coarse->count));
    for (size_t b = 0; b < all->count; b++)
        summarise(all, all->bins + b, posed->features, coarse->samples + 2 * b);
    for (size_t k = 0; k < coarse->count && kind != GAUSSIAN; k++)
        to_counts(kind, coarse->samples + k);
    TRY(cpgd__mixture_sort(coarse));
    TRY(cpgd__mixture_pose(mixture, coarse));
    TRY(cpgd_solver_new(mixture->manifold, coarse->model, coarse->loss, 1, &rough->solver));
    const solver_settings *settings = cpgd__settings_of(solver);
    TRY(cpgd_set_stop(rough->solver, settings->stop, settings->stop_user));
    TRY(cpgd_set_time_limit(rough->solver, settings->time_limit));
    TRY(start(mixture, coarse, rough->solver));
    TRY(cpgd_set_step_limit(rough->solver, COARSE_STEPS));
    cpgd_outcome outcome;
    TRY(cpgd_solve(rough->solver, &outcome));
    TRY(cpgd__copy_particles(rough->solver, NULL, &rough->found));
    return cpgd_set_particles(solver, rough->found.count, rough->found.points, rough->found.masses);
}

static cpgd_status start(const cpgd_mixture *mixture, const mixture_problem *posed,
                         cpgd_solver *solver)
{
    binned_problem rough = {0};
    const cpgd_status status = solve_binned(mixture, posed, &rough, solver);
    cpgd_solver_free(rough.solver);
    free(rough.found.points);
    cpgd__mixture_problem_free(&rough.problem);
    cpgd__binning_free(&rough.bins);
    return status;
}

cpgd_status cpgd__mixture_start(const cpgd_mixture *mixture, cpgd_solver *solver)
{
    return start(mixture, &mixture->problem, solver);
}

cpgd_status cpgd_mixture_solver(const cpgd_mixture *mixture, cpgd_solver **out)
{
    REQUIRE_OUT(out);
    REQUIRE_POINTER(mixture);
    cpgd_solver *solver;
    TRY(cpgd_solver_new(mixture->manifold, mixture->problem.model, mixture->problem.loss, 1,
                        &solver));
    const cpgd_status status = cpgd__mixture_start(mixture, solver);
    if (status == CPGD_OK)
        *out = solver;
    else
        cpgd_solver_free(solver);
    return status;
}
