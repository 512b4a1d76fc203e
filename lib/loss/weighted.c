/* Weights and masks on observations, around any pointwise loss. */
#include "loss/loss.h"

typedef struct weighted {
    cpgd_loss *base;
    double weights[];
} weighted;

/* A masked observation counts for nothing even where its own term is infinite. */
static void weigh(size_t length, const double *restrict weights, double *restrict values)
{
    for (size_t k = 0; k < length; k++)
        values[k] = weights[k] > 0 ? weights[k] * values[k] : 0;
}

static int pointwise(void *user, size_t first, size_t length, const double *f, double *values,
                     double *slopes, double *curvatures)
{
    const weighted *self = user;
    const cpgd_loss *base = self->base;
    size_t masked = 0; /* a mask would erase the caller's marks */
    while (masked < length && self->weights[first + masked] == 0)
        masked++;
    mark_terms(masked, length - masked, values, slopes, curvatures);
    const int code = base->ops.pointwise(base->user, first, length, f, values, slopes, curvatures);
    if (code != 0)
        return code;
    weigh(length, self->weights + first, values);
    weigh(length, self->weights + first, slopes);
    if (curvatures)
        weigh(length, self->weights + first, curvatures);
    return 0;
}

static void destroy(void *user)
{
    weighted *self = user;
    cpgd_loss_free(self->base);
    free(self);
}

cpgd_status cpgd_loss_weighted(cpgd_loss *base, const double *weights, cpgd_loss **out)
{
    REQUIRE_OUT(out);
    REQUIRE_POINTER(base);
    REQUIRE(base->ops.pointwise, "Only a loss with a `pointwise` callback can be weighted.");
    TRY(cpgd__require_finite(base->features, weights, "weights"));
    for (size_t k = 0; k < base->features; k++)
        REQUIRE(weights[k] >= 0, "`weights[%zu]` is negative.", k);
    weighted *self;
    TRY(cpgd__allocate(&self, 1, sizeof *self + base->features * sizeof *weights));
    retain(&base->references);
    self->base = base;
    COPY(self->weights, weights, base->features);
    const cpgd_loss_ops ops = {.struct_size = sizeof ops,
                               .destroy = destroy,
                               .pointwise = pointwise,
                               .flags = base->ops.flags};
    TRY(cpgd__loss_built_in(&ops, self, base->features, out));
    (*out)->is_quadratic = base->is_quadratic;
    return CPGD_OK;
}
