#include "loss/log_likelihood.h"

#include "loss/pointwise.h"
#include "simd/elementary.h"

#include <math.h>

typedef struct log_likelihood {
    double knee;
    bool is_whole; /* the shares add up to 1 */
    double shares[];
} log_likelihood;

static int pointwise(void *user, size_t first, size_t length, const double *restrict f,
                     double *restrict values, double *restrict slopes, double *restrict curvatures)
{
    const log_likelihood *self = user;
    const double *shares = self->shares + first, knee = self->knee;
    for (size_t k = 0; k < length; k++) /* where the logarithm is taken, until the slope is known */
        slopes[k] = shares[k] > 0 ? MAX(knee * shares[k], f[k]) : 1;
    ELEMENTARY->log(length, slopes, values);
    for (size_t k = 0; k < length; k++) {
        const double inverse = 1 / slopes[k], weight = shares[k] * inverse;
        const double below = MIN(0, f[k] - slopes[k]) * inverse;
        values[k] = shares[k] * (below * (below / 2 - 1) - values[k]);
        slopes[k] = weight * (below - 1);
        if (curvatures)
            curvatures[k] = weight * inverse;
    }
    /* A density whose inverse square overflows is as good as outside the domain. */
    for (size_t k = 0; knee == 0 && k < length; k++)
        values[k] = shares[k] > 0 && f[k] < 1e-150 ? INFINITY : values[k];
    return 0;
}

cpgd_status cpgd__total_count(size_t samples, const double *counts, double *total)
{
    *total = counts ? 0 : (double)samples;
    if (!counts)
        return CPGD_OK;
    TRY(cpgd__require_finite(samples, counts, "counts"));
    for (size_t k = 0; k < samples; k++) {
        REQUIRE(counts[k] >= 0, "`counts[%zu]` is negative.", k);
        *total += counts[k];
    }
    REQUIRE(*total > 0 && isfinite(*total), "The sum of `counts` is %g.", *total);
    return CPGD_OK;
}

cpgd_status cpgd__loss_log_likelihood(size_t features, const double *counts, double others,
                                      double knee, cpgd_loss **out)
{
    REQUIRE_OUT(out);
    REQUIRE_COUNT(features);
    double total;
    TRY(cpgd__total_count(features, counts, &total));
    log_likelihood *self;
    TRY(cpgd__allocate(&self, 1, sizeof *self + features * sizeof *self->shares));
    self->knee = knee;
    self->is_whole = others == 0;
    for (size_t k = 0; k < features; k++)
        self->shares[k] = (counts ? counts[k] : 1) / (total + others);
    return pointwise_loss(pointwise, self, features, out);
}

cpgd_status cpgd_loss_log_likelihood(size_t features, const double *counts, cpgd_loss **out)
{
    return cpgd__loss_log_likelihood(features, counts, 0, 0, out);
}

bool cpgd__loss_is_mean(const cpgd_loss *loss)
{
    return loss->ops.pointwise == pointwise && ((const log_likelihood *)loss->user)->is_whole;
}
