#include "inference/noise.h"

#include "evaluate/interaction.h"
#include "simd/dense.h"

#include <float.h>
#include <gsl/gsl_statistics_double.h>

/* Squares are clipped at 9 variances, which leaves this much of a normal law's mean. */
static const double clip = 9, kept_mean = 0.995007;
static const double cube_clip = 25; /* in variances; wider, since skewness lies in the tail */

enum { MOST_SCALE_ROUNDS = 100, SLOPE_ROUNDS = 8 };
/* A round that leaves this share of the variance is the last. */
static const double converged = 0.999;

/* In standard errors: what a rise of the variance, and a third moment, need in order to count. */
static const double clear_rise = 4, clear_skew = 3;
/* Of the mean square, so that dark parts have finite weight. */
static const double least_base = 1e-6;
/* Share of the excess that a fit is taken to have absorbed. */
static const double most_absorbed = 0.5;

/* The floor is this share of the norm of the data, or this many roundings of their size. */
static const double dynamic_range = 1e-6, floor_roundings = 1e5;

double cpgd__clipped_variance(size_t count, const double *squares)
{
    double variance = DENSE->sum(count, squares) / (double)count / kept_mean;
    for (int rounds = 0; rounds < MOST_SCALE_ROUNDS; rounds++) {
        double inside = 0, room = (double)count * kept_mean;
        for (size_t k = 0; k < count; k++) {
            inside += squares[k] <= clip * variance ? squares[k] : 0;
            room -= squares[k] <= clip * variance ? 0 : clip;
        }
        if (!(room > 0 && inside / room < converged * variance))
            break;
        variance = inside / room;
    }
    return variance;
}

/* The score test of a constant variance against one that rises with the levels. */
static bool rises(size_t count, const double *squares, const double *levels, double variance)
{
    const double mean = DENSE->sum(count, levels) / (double)count;
    double covariance = 0, spread = 0;
    for (size_t k = 0; k < count; k++) {
        covariance += (levels[k] - mean) * MIN(squares[k], clip * variance);
        spread += (levels[k] - mean) * (levels[k] - mean);
    }
    return covariance > clear_rise * variance * sqrt(2 * spread);
}

/* Reweighted least squares on the clipped squares, from above. */
static double fit_slope(size_t count, const double *squares, const double *levels, double base)
{
    double slope = DENSE->sum(count, squares) / DENSE->sum(count, levels);
    for (int rounds = 0; rounds < SLOPE_ROUNDS && slope > 0; rounds++) {
        double sum = 0, weight = 0;
        for (size_t k = 0; k < count; k++) {
            const double variance = base + slope * levels[k], share = levels[k] / variance;
            sum += share * (MIN(squares[k], clip * variance) / kept_mean - base) / variance;
            weight += share * share;
        }
        slope = sum / weight;
    }
    return MAX(slope, 0);
}

/* Turns `fits` into levels above their median. `work` is as long as the other two. */
static void fit_variance(size_t count, const double *squares, double *fits, double *work,
                         noise_model *out)
{
    const double variance = cpgd__clipped_variance(count, squares);
    COPY(work, fits, count);
    out->knee = gsl_stats_median(work, 1, count);
    out->level = sqrt(variance * out->observations / out->freedom);
    size_t low = 0;
    for (size_t k = 0; k < count; k++) {
        fits[k] = MAX(fits[k] - out->knee, 0);
        work[low] = squares[k];
        low += fits[k] == 0;
    }
    if (!rises(count, squares, fits, variance))
        return;
    const double base = cpgd__clipped_variance(low, work);
    const double mean = DENSE->sum(count, squares) / (double)count;
    out->excess = DENSE->sum(count, fits);
    out->slope = fit_slope(count, squares, fits, MAX(base, least_base * mean));
    out->level = out->slope > 0 ? sqrt(base) : out->level;
}

static double clear_skewness(size_t features, const double *g, const double *squares,
                             const noise_model *left)
{
    double sum = 0;
    for (size_t k = 0; k < features; k++) {
        const double square = MIN(squares[k] / (left->level * left->level), cube_clip);
        sum -= copysign(square * sqrt(square), g[k]);
    }
    return fabs(sum) > clear_skew * sqrt(6 * left->observations) ? sum / left->observations : 0;
}

/* g^2 / h overstates a count that lies well below its mean. Where no term of R is negative, twice
 * a term bounds the deviance, which does not. */
static cpgd_status bound_by_deviance(worker *w, const double *f, double *squares)
{
    const cpgd_loss *loss = w->problem->loss;
    const size_t n = loss->features;
    SCRATCH(w->scratch, double, values, 2 * n);
    cpgd__mark_unwritten(n, values);
    TRY(cpgd__callback_status(loss->ops.pointwise(loss->user, 0, n, f, values, values + n, NULL),
                              "the loss's pointwise"));
    TRY(cpgd__check_output(n, values, "the loss's value"));
    const bool bounded = DENSE->least(n, values) >= 0;
    for (size_t k = 0; k < n && bounded; k++)
        squares[k] = MIN(squares[k], 2 * values[k]);
    return CPGD_OK;
}

/* Where the sources make most of the noise, the quiet parts alone would let too many atoms in. What
 * the lower limit adds everywhere, the slope need no longer explain. */
static void apply_limits(noise_model *self)
{
    if (self->slope > 0 && self->level < self->least)
        self->slope -= (self->least * self->least - self->level * self->level) *
                       self->observations / self->excess;
    self->slope = isfinite(self->most) ? 0 : MAX(self->slope, 0);
    self->overall = MAX(self->level, sqrt(self->slope * self->excess / self->observations) / 2);
    self->level = MIN(MAX(self->level, self->least), self->most);
}

cpgd_status cpgd__noise_fit(worker *w, const measure *nu, noise_model *self)
{
    const problem *p = w->problem;
    const arena_mark mark = mark_of(w->scratch);
    SCRATCH(w->scratch, double, h, p->features);
    SCRATCH(w->scratch, double, squares, p->features);
    SCRATCH(w->scratch, double, used, p->features);
    SCRATCH(w->scratch, double, fits, p->features);
    bool diagonal;
    TRY(cpgd__loss_curvature(p->loss, w->scratch, nu->f, nu->g, h, &diagonal));
    for (size_t k = 0; k < p->features; k++)
        squares[k] = h[k] > 0 ? nu->g[k] / h[k] * nu->g[k] : 0;
    TRY(p->loss->ops.pointwise ? bound_by_deviance(w, nu->f, squares) : CPGD_OK);
    double size = 0;
    size_t count = 0;
    for (size_t k = 0; k < p->features; k++) {
        size += h[k] * nu->f[k] * nu->f[k];
        fits[count] = nu->f[k];
        used[count] = squares[k];
        count += h[k] > 0 || nu->g[k] != 0;
    }
    const double n = (double)count;
    const double unknowns = (double)(nu->count * (p->dimension + 1) + term_count(p));
    *self = (noise_model){self->source, self->least, self->most, self->floor, .level = INFINITY};
    self->observations = n;
    self->freedom = MAX(n - unknowns, 0);
    self->norm = sqrt(DENSE->sum(count, used));
    self->fit_size = sqrt(size / MAX(n, 1));
    if (self->freedom > 0 && self->source->is_concentrated)
        fit_variance(count, used, fits, h, self);
    else if (self->freedom > 0)
        self->level = self->norm / sqrt(self->freedom);
    if (self->source->is_concentrated && self->slope == 0 && self->level > 0)
        self->skewness = clear_skewness(p->features, nu->g, squares, self);
    apply_limits(self);
    cpgd__release(w->scratch, mark);
    return CPGD_OK;
}

cpgd_status cpgd__noise_start(worker *w, const measure *zero, noise_model *self)
{
    TRY(cpgd__noise_fit(w, zero, self));
    self->floor = MAX(dynamic_range * self->norm, floor_roundings * DBL_EPSILON * self->fit_size);
    return CPGD_OK;
}

cpgd_status cpgd__noise_roughness(worker *w, const measure *nu, double *out)
{
    const problem *p = w->problem;
    SCRATCH(w->scratch, double, h, p->features);
    TRY(cpgd__loss_curvature(p->loss, w->scratch, nu->f, nu->g, h, &(bool){false}));
    double sum = 0, count = 0;
    for (size_t k = 1; k < p->features; k++)
        if (h[k] > 0 && h[k - 1] > 0) {
            sum += pow(nu->g[k] / sqrt(h[k]) - nu->g[k - 1] / sqrt(h[k - 1]), 2);
            count++;
        }
    *out = count > 0 ? sqrt(sum / count / 2) : INFINITY;
    return CPGD_OK;
}

void cpgd__noise_from_squares(noise_model *self, double squares, double unknowns)
{
    self->freedom = MAX(self->observations - unknowns, 0);
    self->norm = sqrt(squares);
    self->level = self->freedom > 0 ? self->norm / sqrt(self->freedom) : INFINITY;
    self->slope = self->skewness = 0;
    apply_limits(self);
}

double cpgd__noise_deviance(const noise_model *self, double squares)
{
    const double level = MIN(MAX(sqrt(squares / self->observations), self->least), self->most);
    const double variance = MAX(pow(MAX(level, self->floor), 2), DBL_MIN);
    return self->observations * log(variance) + squares / variance;
}

/* The diagonal of K with max(0, f - knee) as extra weights, over its own, is the mean of that under
 * each unknown. The fit has absorbed just that much of the excess, which the slope must make good.
 */
cpgd_status cpgd__noise_added(worker *w, const noise_model *self, const measure *nu,
                              const local *at, const double *own, double *out)
{
    const problem *p = w->problem;
    const size_t q = p->dimension + 1, length = at->count * q;
    ZERO(out, length);
    if (!length || self->slope == 0)
        return CPGD_OK;
    SCRATCH(w->scratch, double, h, p->features);
    SCRATCH(w->scratch, double, weighted, length * q);
    bool diagonal;
    TRY(cpgd__loss_curvature(p->loss, w->scratch, nu->f, nu->g, h, &diagonal));
    for (size_t k = 0; k < p->features; k++)
        h[k] *= MAX(nu->f[k] - self->knee, 0);
    TRY(cpgd__own_blocks(w, nu, at, h, weighted));
    for (size_t e = 0; e < length; e++)
        out[e] = own[e * q + e % q] > 0 ? weighted[e * q + e % q] / own[e * q + e % q] : 0;
    const double slope =
        self->slope / (1 - MIN(DENSE->sum(length, out) / self->excess, most_absorbed));
    for (size_t e = 0; e < length; e++)
        out[e] *= slope;
    return CPGD_OK;
}

/* Skewed noise, as of low counts, lengthens the field's tail: the term of Cornish and Fisher. */
double cpgd__noise_threshold(const noise_model *self, const field *variation, double false_alarms)
{
    const double t =
        cpgd__height(variation, false_alarms, self->level == self->most ? INFINITY : self->freedom);
    const double skewness = MIN(self->skewness * self->source->skewness, 1);
    return skewness > 0 ? t + skewness * (t * t - 1) / 6 : t;
}
