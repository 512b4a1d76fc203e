/* Adding the read variance to both count and rate gives a Poisson law with the camera's mean and
 * variance. */
#include "loss/pointwise.h"
#include "simd/elementary.h"

static const double least_knee = 1e-3; /* photons; it bounds the curvature of a dark pixel */

typedef struct poisson {
    size_t features;
    double knee;
    double data[]; /* the shifted counts, then what is added to f to give each rate */
} poisson;

/* A count under the knee has its least value on the parabola, which is then (m - y)^2 / (2 knee).
 * For any other, the parabola is the Taylor polynomial at the knee. */
static int pointwise(void *user, size_t first, size_t length, const double *restrict f,
                     double *restrict values, double *restrict slopes, double *restrict curvatures)
{
    const poisson *self = user;
    const double *counts = self->data + first, *shifts = counts + self->features;
    const double knee = self->knee, per_knee = 1 / knee;
    for (size_t k = 0; k < length; k++) /* the ratio of rate to count, until the slope is known */
        slopes[k] = MAX(knee, f[k] + shifts[k]) / MAX(knee, counts[k]);
    ELEMENTARY->log(length, slopes, values);
    for (size_t k = 0; k < length; k++) {
        const double y = counts[k], level = MAX(knee, y), rate = f[k] + shifts[k];
        const double inverse = 1 / MAX(knee, rate), below = MIN(0, rate - knee);
        const double slope = 1 - y * inverse;
        const double curvature = (below < 0 ? level : y) * inverse * inverse;
        const double value = level * (slopes[k] - 1) - y * values[k] +
                             (level - y) * (level - y) * per_knee / 2 +
                             below * (slope + curvature * below / 2);
        values[k] = MAX(0, value);
        slopes[k] = slope + curvature * below;
        if (curvatures)
            curvatures[k] = curvature;
    }
    return 0;
}

cpgd_status cpgd_loss_poisson(size_t features, const double *counts, const double *background,
                              double read_variance, cpgd_loss **out)
{
    REQUIRE_OUT(out);
    REQUIRE_COUNT(features);
    TRY(cpgd__require_finite(features, counts, "counts"));
    if (background)
        TRY(cpgd__require_finite(features, background, "background"));
    REQUIRE(read_variance >= 0 && isfinite(read_variance),
            "`read_variance` is %g; it must be finite and not negative.", read_variance);
    poisson *self;
    TRY(cpgd__allocate(&self, 1, sizeof *self + 2 * features * sizeof *self->data));
    self->features = features;
    self->knee = MAX(read_variance / 2, least_knee);
    for (size_t k = 0; k < features; k++) {
        self->data[k] = MAX(0, counts[k] + read_variance);
        self->data[features + k] = read_variance + (background ? background[k] : 0);
    }
    return pointwise_loss(pointwise, self, features, out);
}
