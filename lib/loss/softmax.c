/* The multinomial likelihood. Its Hessian has a block total (diag p - p p') for each sample. */
#include "simd/softmax.h"
#include "loss/loss.h"

#include <math.h>

typedef struct softmax {
    size_t classes, samples;
    double *totals;  /* [samples]: of the counts */
    double *scales;  /* [samples]: 1 / sqrt(total), or 0 */
    double counts[]; /* [classes][samples] */
} softmax;

static double value_and_gradient(const void *user, const double *f, double *g)
{
    const softmax *self = user;
    return SOFTMAX->cross_entropy(self->classes, self->samples, f, self->counts, g);
}

static int value(void *user, const double *f, double *out)
{
    *out = value_and_gradient(user, f, NULL);
    return 0;
}

static int gradient(void *user, const double *f, double *out)
{
    value_and_gradient(user, f, out);
    return 0;
}

/* g = total p - counts, so no exponential is needed. */
static void block_curvature(const void *user, const double *restrict g, double *restrict h,
                            double *restrict q)
{
    const softmax *self = user;
    const size_t n = self->samples;
    for (size_t e = 0; e < self->classes * n; e += n)
        for (size_t k = 0; k < n; k++) {
            h[e + k] = g[e + k] + self->counts[e + k];
            q[e + k] = h[e + k] * self->scales[k];
        }
}

/* The last product's place holds the probabilities until its turn. */
static int hessian_times(void *user, const double *f, size_t count, const double *vectors,
                         double *out)
{
    const softmax *self = user;
    const size_t features = self->classes * self->samples;
    if (!count)
        return 0;
    double *p = out + (count - 1) * features;
    SOFTMAX->probabilities(self->classes, self->samples, f, p);
    for (size_t e = 0; e < count * features; e += features)
        SOFTMAX->curve(self->classes, self->samples, p, self->totals, vectors + e, out + e);
    return 0;
}

cpgd_status cpgd_loss_softmax(size_t classes, size_t samples, const double *counts, cpgd_loss **out)
{
    static const cpgd_loss_ops ops = {sizeof ops,
                                      free,
                                      value,
                                      gradient,
                                      .flags = CPGD_CONCURRENT,
                                      .hessian_times = hessian_times};
    REQUIRE_OUT(out);
    REQUIRE_COUNT(samples);
    REQUIRE(classes >= 2 && classes <= LARGEST_COUNT / samples,
            "`classes` is %zu; for so many samples it must be from 2 to %zu.", classes,
            LARGEST_COUNT / samples);
    const size_t features = classes * samples;
    TRY(cpgd__require_finite(features, counts, "counts"));
    for (size_t e = 0; e < features; e++)
        REQUIRE(counts[e] >= 0, "`counts[%zu]` is negative.", e);
    softmax *self;
    TRY(cpgd__allocate(&self, 1, sizeof *self + (features + 2 * samples) * sizeof *counts));
    *self = (softmax){classes, samples, self->counts + features, self->counts + features + samples};
    COPY(self->counts, counts, features);
    for (size_t e = 0; e < features; e++)
        self->totals[e % samples] += counts[e];
    for (size_t k = 0; k < samples; k++)
        self->scales[k] = self->totals[k] > 0 ? 1 / sqrt(self->totals[k]) : 0;
    TRY(cpgd__loss_built_in(&ops, self, features, out));
    (*out)->has_full_hessian = true;
    (*out)->blocks = samples;
    (*out)->value_and_gradient = value_and_gradient;
    (*out)->block_curvature = block_curvature;
    return CPGD_OK;
}
