#include "inference/noise.h"

#include "evaluate/interaction.h"
#include "inference/field.h"
#include "problem/terms.h"
#include "simd/dense.h"

#include <float.h>
#include <gsl/gsl_statistics_double.h>

/* Squares are clipped at 9 variances, which leaves this much of a normal law's mean. */
static const double clip = 9, kept_mean = 0.995007;

double cpgd__clipped_variance(size_t count, const double *squares)
{
    double variance = DENSE->sum(count, squares) / (double)count / kept_mean;
    for (int rounds = 0; rounds < 100; rounds++) {
        double inside = 0, room = (double)count * kept_mean;
        for (size_t k = 0; k < count; k++) {
            inside += squares[k] <= clip * variance ? squares[k] : 0;
            room -= squares[k] <= clip * variance ? 0 : clip;
        }
        if (!(room > 0 && inside / room < 0.999 * variance))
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
    return covariance > 4 * variance * sqrt(2 * spread);
}

/* Reweighted least squares on the clipped squares, from above. */
static double fit_slope(size_t count, const double *squares, const double *levels, double base)
{
    double slope = DENSE->sum(count, squares) / DENSE->sum(count, levels);
    for (int rounds = 0; rounds < 8 && slope > 0; rounds++) {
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
                         residuals *out)
{
    const double variance = cpgd__clipped_variance(count, squares);
    COPY(work, fits, count);
    out->knee = gsl_stats_median(work, 1, count);
    out->noise = sqrt(variance * out->observations / out->freedom);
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
    out->slope = fit_slope(count, squares, fits, MAX(base, 1e-6 * mean));
    out->noise = out->slope > 0 ? sqrt(base) : out->noise;
}

/* A third moment within three standard errors of none counts as none. */

static double clear_skewness(size_t features, const double *g, const double *squares,
                             const residuals *left)
{
    double sum = 0;
    for (size_t k = 0; k < features; k++) {
        const double square = MIN(squares[k] / (left->noise * left->noise), 25);
        sum -= copysign(square * sqrt(square), g[k]);
    }
    return fabs(sum) > 3 * sqrt(6 * left->observations) ? sum / left->observations : 0;
}

/* g^2 / h overstates a count that lies well below its mean. Where no term of R is negative, twice
 * a term bounds the deviance, which does not. */
static cpgd_status bound_by_deviance(worker *w, const double *f, double *squares)
{
    const cpgd_loss *loss = w->problem->loss;
    const size_t n = loss->features;
    SCRATCH(&w->scratch, double, values, 2 * n);
    cpgd__mark_unwritten(n, values);
    TRY(cpgd__callback_status(loss->ops.pointwise(loss->user, 0, n, f, values, values + n, NULL),
                              "the loss's pointwise"));
    TRY(cpgd__check_output(n, values, "the loss's value"));
    const bool bounded = DENSE->least(n, values) >= 0;
    for (size_t k = 0; k < n && bounded; k++)
        squares[k] = MIN(squares[k], 2 * values[k]);
    return CPGD_OK;
}

cpgd_status cpgd__residuals(worker *w, const measure *nu, residuals *out)
{
    const problem *p = w->problem;
    const arena_mark mark = mark_of(&w->scratch);
    SCRATCH(&w->scratch, double, h, p->features);
    SCRATCH(&w->scratch, double, squares, p->features);
    SCRATCH(&w->scratch, double, used, p->features);
    SCRATCH(&w->scratch, double, fits, p->features);
    bool diagonal;
    TRY(cpgd__loss_curvature(p->loss, &w->scratch, nu->f, nu->g, h, &diagonal));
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
    *out = (residuals){n, MAX(n - unknowns, 0), sqrt(DENSE->sum(count, used)), .noise = INFINITY};
    out->rounding = 1e3 * DBL_EPSILON * sqrt(size / MAX(n, 1));
    if (out->freedom > 0 && is_local(p))
        fit_variance(count, used, fits, h, out);
    else if (out->freedom > 0) /* a global phi spreads an outlier over all of J', as noise */
        out->noise = out->norm / sqrt(out->freedom);
    if (is_local(p) && out->slope == 0 && out->noise > 0)
        out->skewness = clear_skewness(p->features, nu->g, squares, out);
    cpgd__release(&w->scratch, mark);
    return CPGD_OK;
}

typedef struct given_curvature {
    size_t count;
    const double *values;
} given_curvature;

static int copy_curvature(void *user, const double *f, double *out)
{
    (void)f;
    const given_curvature *given = user;
    COPY(out, given->values, given->count);
    return 0;
}

/* The diagonal of K with the levels as extra weights, over its own, is the mean level under each
 * unknown. The fit has absorbed just that much of the excess, which the slope must make good. */
cpgd_status cpgd__added_variances(worker *w, const measure *nu, const local *at,
                                  const block_matrix *k, const residuals *left, double *out)
{
    problem *p = w->problem;
    const size_t q = k->width, length = at->count * q;

    SCRATCH(&w->scratch, double, h, p->features);
    bool diagonal;
    TRY(cpgd__loss_curvature(p->loss, &w->scratch, nu->f, nu->g, h, &diagonal));
    for (size_t e = 0; e < p->features; e++)
        h[e] *= MAX(nu->f[e] - left->knee, 0);
    given_curvature given = {p->features, h};
    cpgd_loss weights = {.ops.curvature = copy_curvature, .user = &given, .features = p->features};
    TRY(cpgd__atom_blocks(w, &weights, nu, at, &p->term_hessian));
    for (size_t e = 0; e < length; e++) {
        const double own = k->blocks[e * q + e % q];
        out[e] = own > 0 ? p->term_hessian.blocks[e * q + e % q] / own : 0;
    }
    const double slope = left->slope / MAX(1 - DENSE->sum(length, out) / left->excess, 0.5);
    for (size_t e = 0; e < length; e++)
        out[e] *= slope;
    return CPGD_OK;
}
