/* Generalised least squares. */
#include "loss/covariance.h"

static void subtract_target(const correlated_data *data, const double *f, double *out)
{
    for (size_t k = 0; k < data->noise->along->features; k++)
        out[k] = f[k] - data->target[k];
}

static int value(void *user, const double *f, double *out)
{
    const correlated_data *data = user;
    subtract_target(data, f, data->work);
    *out = cpgd__whiten(data->noise, data->work) / 2;
    return 0;
}

static int gradient(void *user, const double *f, double *out)
{
    const correlated_data *data = user;
    subtract_target(data, f, out);
    cpgd__precision_times(data->noise, out);
    return 0;
}

static int hessian_times(void *user, const double *f, size_t count, const double *vectors,
                         double *out)
{
    (void)f;
    const correlated_data *data = user;
    const size_t n = data->noise->along->features;
    COPY(out, vectors, count * n);
    for (size_t row = 0; row < count; row++)
        cpgd__precision_times(data->noise, out + row * n);
    return 0;
}

/* Only the calling thread evaluates a loss that is not pointwise, so `work` is never shared. */
cpgd_loss cpgd__correlated_loss(correlated_data *data)
{
    const cpgd_loss_ops ops = {.struct_size = sizeof ops,
                               .value = value,
                               .gradient = gradient,
                               .flags = CPGD_CONCURRENT,
                               .hessian_times = hessian_times};
    return (cpgd_loss){1, ops, data, .features = data->noise->along->features,
                       .has_full_hessian = true};
}

static int pointwise(void *user, size_t first, size_t length, const double *restrict f,
                     double *restrict values, double *restrict slopes, double *restrict curvatures)
{
    const correlated_data *data = user;
    const whitener *noise = data->noise;
    const bool is_scaled = !noise->memories && !noise->pairs && !noise->lags;
    const double *own = (is_scaled ? noise->scales : noise->along->weights) + first;
    const double *target = data->target + first;
    for (size_t k = 0; k < length; k++) {
        slopes[k] = own[k] * (is_scaled ? own[k] : 1) * (f[k] - target[k]);
        values[k] = slopes[k] * (f[k] - target[k]) / 2;
    }
    for (size_t k = 0; curvatures && k < length; k++)
        curvatures[k] = own[k] * (is_scaled ? own[k] : 1);
    return 0;
}

cpgd_loss cpgd__independent_loss(correlated_data *data)
{
    const cpgd_loss_ops ops = {
        .struct_size = sizeof ops, .pointwise = pointwise, .flags = CPGD_CONCURRENT};
    return (cpgd_loss){1, ops, data, .features = data->noise->along->features};
}
