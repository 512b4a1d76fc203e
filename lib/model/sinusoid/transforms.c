/* Sums over many sinusoids at uneven times, by non-uniform transforms. */
#include "model/sinusoid/sinusoid.h"

/* What a transform costs, in sines: for each sample, and for each resolution cell. */
static const double sample_cost = 40, cell_cost = 100;

static double span_of(const sinusoid *self, double *middle)
{
    return cpgd__time_span(self->even.base.features, self->times, middle);
}

static bool pays(const sinusoid *self, size_t count, const double *points)
{
    if ((double)count <= sample_cost)
        return false;
    for (size_t i = 0; i < count; i++)
        if (!(points[2 * i] >= self->low && points[2 * i] <= self->high))
            return false;
    const double n = (double)self->even.base.features;
    const double cells = (self->high - self->low) * span_of(self, &(double){0});
    return (double)count * n > sample_cost * n + cell_cost * cells;
}

/* Times and frequencies change roles. Two atoms without mass at the ends of the band keep the grid
 * the same from call to call, so that its error changes smoothly with the atoms. */
static int forward(void *user, size_t count, const double *points, const double *masses, double *f)
{
    const sinusoid *self = model_of(user);
    if (!pays(self, count, points))
        return cpgd__sampled_forward(user, count, points, masses, f);
    const size_t n = self->even.base.features, atoms = count + 2;
    OWNED_ARRAY double *frequencies = NULL;
    TRY(ALLOCATE(frequencies, atoms + PADDING));
    for (size_t i = 0; i < atoms; i++)
        frequencies[i] = i < count ? points[2 * i] : i == count ? self->low : self->high;
    double middle;
    const double span = span_of(self, &middle);
    SCOPED(drop_fourier) fourier *transform = NULL;
    TRY(cpgd__fourier_new(atoms, frequencies, middle - span / 2, middle + span / 2, 2, &transform));
    double *weights = cpgd__fourier_weights(transform);
    for (size_t i = 0; i < count; i++) {
        weights[i] = masses[i] * cos(points[2 * i + 1]);
        weights[atoms + i] = masses[i] * sin(points[2 * i + 1]);
    }
    cpgd__fourier_transform(transform);
    for (size_t first = 0; first < n; first += BLOCK) {
        const size_t length = MIN(BLOCK, n - first);
        double sums[4 * BLOCK];
        cpgd__fourier_evaluate(transform, length, self->times + first, NULL, sums);
        for (size_t k = 0; k < length; k++)
            f[first + k] = sums[4 * k] - sums[4 * k + 3];
    }
    return CPGD_OK;
}

/* Sets those of the model's terms that have this power of the rates. The `width` terms from number
 * `first_term` on go to out[count][width]. */
static void read_terms(const sinusoid_work *work, size_t count, const double *points, size_t power,
                       size_t first_term, size_t width, double *out)
{
    const row_term *terms = work->even.base.model->terms + first_term;
    for (size_t i = 0; i < count && out; i++) {
        double sums[2];
        cpgd__fourier_evaluate(work->sums, 1, points + 2 * i, &(double){points[2 * i + 1] / TURN},
                               sums);
        for (size_t t = 0; t < width; t++)
            if (terms[t].power == power)
                out[i * width + t] = terms[t].sign * sums[terms[t].row];
    }
}

static cpgd_status transform_moment(sinusoid_work *work, const double *g, size_t power)
{
    const sinusoid *self = model_of(work);
    const sampled *base = &self->even.base;
    if (!work->sums)
        TRY(cpgd__fourier_new(base->features, self->times, self->low, self->high, 1, &work->sums));
    double *weights = cpgd__fourier_weights(work->sums);
    COPY(weights, g, base->features);
    for (size_t p = 0; p < power; p++)
        for (size_t k = 0; k < base->features; k++)
            weights[k] *= base->rates[k];
    cpgd__fourier_transform(work->sums);
    return CPGD_OK;
}

static int adjoint(void *work, size_t count, const double *points, const double *g, double *values,
                   double *gradients)
{
    if (!pays(model_of(work), count, points))
        return cpgd__sampled_adjoint(work, count, points, g, values, gradients);
    for (size_t power = 0; power <= (gradients != NULL); power++) {
        TRY(transform_moment(work, g, power));
        read_terms(work, count, points, power, 0, 1, values);
        read_terms(work, count, points, power, 1, 2, gradients);
    }
    return CPGD_OK;
}

static int hessian(void *work, size_t count, const double *points, const double *g, double *out)
{
    if (!pays(model_of(work), count, points))
        return cpgd__sampled_hessian(work, count, points, g, out);
    for (size_t power = 0; power <= 2; power++) {
        TRY(transform_moment(work, g, power));
        read_terms(work, count, points, power, 3, 4, out);
    }
    return CPGD_OK;
}

void cpgd__offer_transforms(cpgd_model_ops *ops)
{
    ops->forward = forward;
    ops->adjoint = adjoint;
    ops->hessian = hessian;
}
