#include "loss/pointwise.h"

static int squared(void *user, size_t first, size_t length, const double *restrict f,
                   double *restrict values, double *restrict slopes, double *restrict curvatures)
{
    const double *target = (const double *)user + first;
    for (size_t k = 0; k < length; k++) {
        const double residual = f[k] - target[k];
        values[k] = residual * residual / 2;
        slopes[k] = residual;
    }
    for (size_t k = 0; curvatures && k < length; k++)
        curvatures[k] = 1;
    return 0;
}

cpgd_status cpgd_loss_squared(size_t features, const double *target, cpgd_loss **out)
{
    REQUIRE_OUT(out);
    REQUIRE_COUNT(features);
    TRY(cpgd__require_finite(features, target, "target"));
    double *copy;
    TRY(ALLOCATE(copy, features));
    COPY(copy, target, features);
    TRY(pointwise_loss(squared, copy, features, out));
    (*out)->is_quadratic = true;
    return CPGD_OK;
}
