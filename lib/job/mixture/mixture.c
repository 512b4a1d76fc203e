/* From a host's samples to a manifold, a model and a loss. */
#include "job/mixture/mixture.h"

#include "loss/pointwise.h"
#include "manifold/manifold.h"

#include <math.h>

#define MOST_WIDTHS 1e7 /* that a search crosses */
#define FINEST                                                                                     \
    1e-14 /* of the range: a narrower likelihood is lost in the rounding of a location             \
           */

/* No minimiser has a density under its sample's share; see cpgd__loss_log_likelihood. */
#define KNEE 0.5

cpgd_status cpgd__mixture_pose(const cpgd_mixture *mixture, mixture_problem *problem)
{
    const family kind = mixture->kind;
    double *counts;
    TRY(cpgd__mixture_arrange(kind, problem));
    TRY(cpgd__mixture_model(kind, problem->count, problem->features, &mixture->along,
                            &problem->model));
    TRY(ALLOCATE(counts, problem->count));
    for (size_t k = 0; k < problem->count; k++)
        counts[k] = problem->features[k].count;
    const cpgd_status status =
        cpgd__loss_log_likelihood(problem->count, counts, problem->others, KNEE, &problem->loss);
    free(counts);
    return status;
}

void cpgd__mixture_problem_free(mixture_problem *problem)
{
    if (problem->features != problem->samples)
        free(problem->features);
    free(problem->samples);
    cpgd_model_free(problem->model);
    cpgd_loss_free(problem->loss);
}

static double estimate_of(family kind, const observation *sample)
{
    return kind == GAUSSIAN ? sample->value : sample->value / sample->scale;
}

static cpgd_status check_sample(family kind, size_t k, double value, double scale)
{
    if (kind == GAUSSIAN) {
        REQUIRE(fabs(value) <= 1e150, "`values[%zu]` is %g; it must be a number within 1e150 of 0.",
                k, value);
        REQUIRE(scale >= 1e-100 && scale <= 1e100,
                "`errors[%zu]` is %g; a standard error must be positive and finite, from 1e-100 to "
                "1e100.",
                k, scale);
        return CPGD_OK;
    }
    REQUIRE(value >= 0 && value <= 1e15 && value == floor(value),
            "`values[%zu]` is %.15g; it must be a whole number from 0 to 1e15.", k, value);
    REQUIRE(kind == BINOMIAL || (scale >= 1e-20 && scale <= 1e20),
            "`exposures[%zu]` is %g; it must be positive, from 1e-20 to 1e20.", k, scale);
    if (kind == BINOMIAL) {
        REQUIRE(scale >= 1 && scale <= 1e15 && scale == floor(scale),
                "`trials[%zu]` is %.15g; it must be a whole number from 1 to 1e15.", k, scale);
        REQUIRE(value <= scale, "`values[%zu]` is %.15g, which is more than its %.15g trials.", k,
                value, scale);
    }
    return CPGD_OK;
}

static cpgd_status read_samples(cpgd_mixture *self, const double *values, const double *scales,
                                const double *counts)
{
    mixture_problem *problem = &self->problem;
    TRY(ALLOCATE(self->given, self->given_count));
    TRY(ALLOCATE(problem->samples, self->given_count));
    for (size_t k = 0; k < self->given_count; k++) {
        observation *sample = self->given + k;
        *sample = (observation){0, values[k], scales ? scales[k] : 1, counts ? counts[k] : 1};
        TRY(check_sample(self->kind, k, sample->value, sample->scale));
        sample->peak = cpgd__family_point(self->kind, estimate_of(self->kind, sample));
        if (sample->count > 0)
            problem->samples[problem->count++] = *sample;
    }
    TRY(cpgd__mixture_sort(problem));
    self->lowest = estimate_of(self->kind, problem->samples);
    self->highest = estimate_of(self->kind, problem->samples + problem->count - 1);
    return CPGD_OK;
}

static double point_in(const cpgd_mixture *self, const stretch *own, double location)
{
    return own ? (location - own->location) / self->unit + own->point
               : cpgd__family_point(self->kind, location);
}

static double location_in(const cpgd_mixture *self, const stretch *own, double point)
{
    return own ? (point - own->point) * self->unit + own->location
               : cpgd__family_location(self->kind, point);
}

/* Moves each stretch up to the one before. `behind` is how far the samples from each on reach below
 * it, and `ahead` how far the earlier ones reach above the last of them. */
static cpgd_status close_gaps(cpgd_mixture *self, double *behind)
{
    observation *samples = self->problem.samples;
    const size_t count = self->problem.count;
    for (size_t k = count; k-- > 0;) {
        /* A likelihood that wide is flat. */
        samples[k].scale = MIN(samples[k].scale / self->unit, 1e30);
        const double step = k + 1 < count ? samples[k + 1].value - samples[k].value : INFINITY;
        const double radius = cpgd__family_reach(GAUSSIAN, samples + k);
        behind[k] = MAX(behind[k + 1] - step / self->unit, radius);
    }
    double ahead = 0;
    for (size_t k = 0, capacity = 0; k < count; k++) {
        const double value = samples[k].value, radius = cpgd__family_reach(GAUSSIAN, samples + k);
        const double step = k ? (value - samples[k - 1].value) / self->unit : INFINITY;
        if (step > ahead + behind[k]) {
            const double start = k ? samples[k - 1].peak + ahead : -behind[0];
            TRY(RESERVE(self->stretches, capacity, self->stretch_count + 1));
            self->stretches[self->stretch_count++] = (stretch){value, start + behind[k], start};
        }
        samples[k].peak = point_in(self, self->stretches + self->stretch_count - 1, value);
        ahead = MAX(ahead - step, radius);
    }
    return CPGD_OK;
}

static cpgd_status pose(cpgd_mixture *self, double steepest)
{
    mixture_problem *problem = &self->problem;
    const double narrowest = cpgd__family_narrowest(self->kind, problem->count, problem->samples);
    self->unit = self->kind == GAUSSIAN ? narrowest : 1;
    if (self->kind == GAUSSIAN) {
        double *behind;
        TRY(ALLOCATE(behind, problem->count + 1));
        const cpgd_status status = close_gaps(self, behind);
        free(behind);
        TRY(status);
    }
    const double lowest = problem->samples[0].peak,
                 highest = problem->samples[problem->count - 1].peak;
    const double share = narrowest / self->unit / (highest - lowest);
    REQUIRE(share >= FINEST,
            "The most precise sample's likelihood is as wide as %.3g of the samples' range; the "
            "limit is %g.",
            share, FINEST);
    TRY(cpgd__warp_new(self->kind, problem->count, problem->samples, steepest / self->unit,
                       &self->along));
    const double lower = cpgd__warp_point(&self->along, lowest),
                 upper = cpgd__warp_point(&self->along, highest);
    const double widths = (upper - lower) / (self->along.count ? 1 : self->along.slope);
    REQUIRE(widths <= MOST_WIDTHS,
            "The samples span %.3g widths of their likelihoods; the limit is %g.", widths,
            MOST_WIDTHS);
    TRY(cpgd_manifold_box(1, &lower, &upper, &self->manifold));
    return cpgd__mixture_pose(self, problem);
}

cpgd_status cpgd__mixture_new(family kind, size_t samples, const double *values,
                              const double *scales, const double *counts, double steepest,
                              cpgd_mixture **out)
{
    REQUIRE_COUNT(samples);
    REQUIRE_POINTER(values);
    double total;
    TRY(cpgd__total_count(samples, counts, &total));
    cpgd_mixture *self;
    TRY(ALLOCATE(self, 1));
    atomic_init(&self->references, 1);
    self->kind = kind;
    self->given_count = samples;
    cpgd_status status = read_samples(self, values, scales, counts);
    if (status == CPGD_OK)
        status = pose(self, steepest);
    if (status == CPGD_OK)
        *out = self;
    else
        cpgd_mixture_free(self);
    return status;
}

cpgd_status cpgd_mixture_gaussian(size_t samples, const double *values, const double *errors,
                                  const double *counts, cpgd_mixture **out)
{
    REQUIRE_OUT(out);
    REQUIRE_POINTER(errors);
    return cpgd__mixture_new(GAUSSIAN, samples, values, errors, counts, INFINITY, out);
}

cpgd_status cpgd_mixture_poisson(size_t samples, const double *values, const double *counts,
                                 cpgd_mixture **out)
{
    REQUIRE_OUT(out);
    return cpgd__mixture_new(POISSON, samples, values, NULL, counts, INFINITY, out);
}

cpgd_status cpgd_mixture_poisson_exposed(size_t samples, const double *values,
                                         const double *exposures, const double *counts,
                                         cpgd_mixture **out)
{
    REQUIRE_OUT(out);
    REQUIRE_POINTER(exposures);
    return cpgd__mixture_new(POISSON, samples, values, exposures, counts, INFINITY, out);
}

cpgd_status cpgd_mixture_binomial(size_t samples, const double *values, const double *trials,
                                  const double *counts, cpgd_mixture **out)
{
    REQUIRE_OUT(out);
    REQUIRE_POINTER(trials);
    return cpgd__mixture_new(BINOMIAL, samples, values, trials, counts, INFINITY, out);
}

void cpgd_mixture_free(cpgd_mixture *mixture)
{
    if (!mixture || !let_go(&mixture->references))
        return;
    cpgd__mixture_problem_free(&mixture->problem);
    cpgd_manifold_free(mixture->manifold);
    free(mixture->given);
    free(mixture->stretches);
    free(mixture->along.plateaus);
    free(mixture);
}

cpgd_status cpgd_mixture_parts(const cpgd_mixture *mixture, cpgd_manifold **manifold,
                               cpgd_model **model, cpgd_loss **loss)
{
    REQUIRE_POINTER(mixture);
    if (manifold)
        retain(&(*manifold = mixture->manifold)->references);
    if (model)
        retain(&(*model = mixture->problem.model)->references);
    if (loss)
        retain(&(*loss = mixture->problem.loss)->references);
    return CPGD_OK;
}

/* The last stretch that starts at or before a point, or a location; NULL for counts. */
static const stretch *stretch_of(const cpgd_mixture *self, double x, bool is_point)
{
    if (!self->stretches)
        return NULL;
    const stretch *low = self->stretches, *high = low + self->stretch_count;
    while (high - low > 1) {
        const stretch *middle = low + (high - low) / 2;
        if ((is_point ? x : point_in(self, middle, x)) < middle->start)
            high = middle;
        else
            low = middle;
    }
    return low;
}

cpgd_status cpgd_mixture_locations(const cpgd_mixture *mixture, size_t count, const double *points,
                                   double *locations)
{
    REQUIRE_POINTER(mixture);
    TRY(cpgd__require_finite(count, points, "points"));
    REQUIRE(locations || !count, "`locations` is NULL.");
    const axis *domain = mixture->manifold->axes;
    for (size_t i = 0; i < count; i++) {
        const warped at = cpgd__warp_at(&mixture->along, points[i]);
        const double t = points[i], x = at.origin + at.offset,
                     location = location_in(mixture, stretch_of(mixture, x, true), x);
        /* Rounding must neither move an atom off the boundary nor carry one over it. */
        if (t <= domain->lower || location < mixture->lowest)
            locations[i] = mixture->lowest;
        else
            locations[i] = t >= domain->upper ? mixture->highest : MIN(location, mixture->highest);
    }
    return CPGD_OK;
}

double cpgd__mixture_peak(const cpgd_mixture *self, double location)
{
    location = MAX(self->lowest, MIN(location, self->highest));
    const stretch *own = stretch_of(self, location, false);
    const bool followed = own && own + 1 < self->stretches + self->stretch_count;
    return fmin(point_in(self, own, location), followed ? own[1].start : INFINITY);
}

cpgd_status cpgd_mixture_points(const cpgd_mixture *mixture, size_t count, const double *locations,
                                double *points)
{
    REQUIRE_POINTER(mixture);
    TRY(cpgd__require_finite(count, locations, "locations"));
    REQUIRE(points || !count, "`points` is NULL.");
    const axis *domain = mixture->manifold->axes;
    for (size_t i = 0; i < count; i++) {
        const double t =
            cpgd__warp_point(&mixture->along, cpgd__mixture_peak(mixture, locations[i]));
        points[i] = MAX(domain->lower, MIN(t, domain->upper));
    }
    return CPGD_OK;
}
