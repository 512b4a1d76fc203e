#include "loss/pointwise.h"

static int linear(void *user, size_t first, size_t length, const double *restrict f,
                  double *restrict values, double *restrict slopes, double *restrict curvatures)
{
    COPY(slopes, (const double *)user + first, length);
    for (size_t k = 0; k < length; k++)
        values[k] = slopes[k] * f[k];
    ZERO(curvatures, curvatures ? length : 0);
    return 0;
}

cpgd_status cpgd_loss_linear(size_t features, const double *costs, cpgd_loss **out)
{
    REQUIRE_OUT(out);
    REQUIRE_COUNT(features);
    TRY(costs ? cpgd__require_finite(features, costs, "costs") : CPGD_OK);
    double *copy;
    TRY(ALLOCATE(copy, features));
    COPY(copy, costs, costs ? features : 0);
    TRY(pointwise_loss(linear, copy, features, out));
    (*out)->is_quadratic = true;
    return CPGD_OK;
}
