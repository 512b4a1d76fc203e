
#include "loss/pointwise.h"
#include "simd/elementary.h"

/* A density whose inverse square overflows is as good as outside the domain. */
static const double least_density = 1e-150;

typedef struct log_likelihood {
    double knee;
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
    for (size_t k = 0; knee == 0 && k < length; k++)
        values[k] = shares[k] > 0 && f[k] < least_density ? INFINITY : values[k];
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
    for (size_t k = 0; k < features; k++)
        self->shares[k] = (counts ? counts[k] : 1) / (total + others);
    TRY(pointwise_loss(pointwise, self, features, out));
    if (others == 0)
        (*out)->unshareable = "This log-likelihood is a mean over one rank's samples. Use "
                              "cpgd_mixture_join, or weight it by the rank's share of all counts.";
    return CPGD_OK;
}

cpgd_status cpgd_loss_log_likelihood(size_t features, const double *counts, cpgd_loss **out)
{
    return cpgd__loss_log_likelihood(features, counts, 0, 0, out);
}
