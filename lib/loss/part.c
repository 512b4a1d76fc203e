/* A pointwise loss on some of its features. */
#include "loss/loss.h"

/* Where a feature is in the whole, and how many from it on are consecutive there. */
typedef struct place {
    uint32_t feature, run;
} place;

typedef struct part {
    cpgd_loss *whole;
    place places[];
} part;

static int pointwise(void *user, size_t first, size_t length, const double *f, double *values,
                     double *slopes, double *curvatures)
{
    const part *self = user;
    int code = 0;
    for (size_t k = 0, run; k < length && code == 0; k += run) {
        const place *at = &self->places[first + k];
        run = MIN(at->run, length - k);
        mark_terms(k, run, values, slopes, curvatures);
        code = self->whole->ops.pointwise(self->whole->user, at->feature, run, f + k, values + k,
                                          slopes + k, curvatures ? curvatures + k : NULL);
    }
    return code;
}

static void destroy(void *user)
{
    part *self = user;
    cpgd_loss_free(self->whole);
    free(self);
}

cpgd_status cpgd__loss_part(cpgd_loss *whole, size_t count, const size_t *features, cpgd_loss **out)
{
    static const cpgd_loss_ops ops = {sizeof ops, destroy, .pointwise = pointwise};
    part *self;
    TRY(cpgd__allocate(&self, 1, sizeof *self + count * sizeof(place)));
    retain(&whole->references);
    self->whole = whole;
    for (size_t k = count; k-- > 0;) {
        const bool joined = k + 1 < count && features[k + 1] == features[k] + 1;
        self->places[k] = (place){(uint32_t)features[k], joined ? self->places[k + 1].run + 1 : 1};
    }
    return cpgd__loss_built_in(&ops, self, count, out);
}
