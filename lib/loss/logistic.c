#include "loss/pointwise.h"
#include "simd/elementary.h"

/* Written in exp(-|f|), which cannot overflow and keeps a confident, right guess accurate. */
static int pointwise(void *user, size_t first, size_t length, const double *restrict f,
                     double *restrict values, double *restrict slopes, double *restrict curvatures)
{
    const double *labels = (const double *)user + first;
    for (size_t k = 0; k < length; k++)
        slopes[k] = -fabs(f[k]);
    ELEMENTARY->exp(length, slopes, slopes);
    ELEMENTARY->log1p(length, slopes, values);
    for (size_t k = 0; k < length; k++) {
        const double likelier = 1 / (1 + slopes[k]), rarer = slopes[k] * likelier;
        const double miss = (f[k] > 0 ? 1 : 0) - labels[k];
        values[k] += miss * f[k];
        slopes[k] = miss + (f[k] > 0 ? -rarer : rarer);
        if (curvatures)
            curvatures[k] = likelier * rarer;
    }
    return 0;
}

cpgd_status cpgd_loss_logistic(size_t features, const double *labels, cpgd_loss **out)
{
    REQUIRE_OUT(out);
    REQUIRE_COUNT(features);
    REQUIRE_POINTER(labels);
    for (size_t k = 0; k < features; k++)
        REQUIRE(labels[k] >= 0 && labels[k] <= 1, "`labels[%zu]` is %g; it must be from 0 to 1.", k,
                labels[k]);
    double *copy;
    TRY(ALLOCATE(copy, features));
    COPY(copy, labels, features);
    return pointwise_loss(pointwise, copy, features, out);
}
