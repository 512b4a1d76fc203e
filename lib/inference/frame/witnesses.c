#include "inference/frame/witnesses.h"

#include "inference/frame/shape.h"

static const double clear = 3;         /* standard errors */
static const double form_floor = 0.03; /* no one source's form is trusted further */
static const double most_accompanied = 0.5;
enum { FEWEST_LONE = 16 };

/* Scatter is read at a quantile under the median, since outliers only lie above, and at a lower one
 * where they may be most. */
static const double usual_share = 0.4, crowded_share = 0.15;

/* An elongation counts as far as its square passes so many times its variance. It adds this share
 * of its square to the variance of the size. */
static const double chance_elongation = 2, blend_doubt = 0.25;

double cpgd__if_clear(reading r)
{
    return r.value * r.value > clear * clear * r.variance ? r.value : 0;
}

static reading consensus_of(const witness_set *self, size_t mode)
{
    for (size_t i = 0; i < self->count; i++)
        self->work[i] = self->witnesses[i].forms[mode];
    return cpgd__consensus(self->count, self->work, form_floor * form_floor);
}

/* The variance of the readings about `centre`, beyond their noise. */
static double scatter_of(const witness_set *self, size_t mode, double centre)
{
    for (size_t i = 0; i < self->count; i++) {
        const reading r = self->witnesses[i].forms[mode];
        self->work[i] = (reading){(r.value - centre) * (r.value - centre) / r.variance, r.variance};
    }
    return cpgd__excess_variance(self->count, self->work, 1, usual_share, FEW_WITNESSES - 1);
}

/* Sets the common stretch and shear, and returns the scatter about them. */
static double read_elongation(const witness_set *self, reading *common)
{
    double scatter = 0;
    for (size_t m = 0; m < 2; m++) {
        common[m] = consensus_of(self, STRETCH_MODE + m);
        scatter += scatter_of(self, STRETCH_MODE + m, common[m].value);
    }
    return scatter;
}

void cpgd__judge_crowding(witness_set *self, const evidence *seen)
{
    reading common[2];
    self->is_accompanied = self->count >= FEW_WITNESSES &&
                           (double)seen->accompanied > most_accompanied * (double)seen->sources;
    self->is_crowded = self->is_accompanied &&
                       (self->is_signal || read_elongation(self, common) > form_floor * form_floor);
}

/* The square of a witness's distance from a stretch and a shear. */
static double elongation_from(const witness *w, double stretch, double shear)
{
    return pow(w->forms[STRETCH_MODE].value - stretch, 2) +
           pow(w->forms[SHEAR_MODE].value - shear, 2);
}

/* Blends are elongated too, but each in its own way. A few witnesses must all agree. */
void cpgd__shared_elongation(const witness_set *self, double *steps)
{
    reading common[2];
    steps[0] = steps[1] = 0;
    if (self->is_signal || self->count < 2)
        return;
    const double scatter = read_elongation(self, common), floor = form_floor * form_floor;
    if (pow(common[0].value, 2) + pow(common[1].value, 2) <
        MAX(scatter, self->is_crowded ? floor : 0))
        return;
    for (const witness *w = self->witnesses; w < self->witnesses + self->count; w++)
        if (self->count < FEW_WITNESSES &&
            elongation_from(w, common[0].value, common[1].value) >
                clear * clear * (w->forms[STRETCH_MODE].variance + floor))
            return;
    for (size_t m = 0; m < 2; m++)
        steps[m] = cpgd__if_clear(common[m]);
}

bool cpgd__all_saturated(const witness_set *self)
{
    for (size_t i = 0; i < self->count; i++)
        if (!self->witnesses[i].is_saturated)
            return false;
    return true;
}

/* A blend keeps the blur's width across its own direction. A saturated source shows only wings, so
 * it counts only if there is no other. */
reading cpgd__shared_size(const witness_set *self, const double *steps)
{
    const bool counts_saturated = cpgd__all_saturated(self);
    for (witness *w = self->witnesses; w < self->witnesses + self->count; w++) {
        const double chance = w->forms[STRETCH_MODE].variance + w->forms[SHEAR_MODE].variance;
        const double own =
            MAX(elongation_from(w, steps[0], steps[1]) - chance_elongation * chance, 0);
        w->forms[SIZE_MODE].value -= sqrt(own);
        w->forms[SIZE_MODE].variance +=
            w->is_saturated && !counts_saturated ? UNSEEN : blend_doubt * own;
    }
    return consensus_of(self, SIZE_MODE);
}

double cpgd__size_spread(const witness_set *self, double size)
{
    return self->count < FEW_WITNESSES ? 0 : sqrt(scatter_of(self, SIZE_MODE, size));
}

/* Where a wide or elongated source may well be a blend, only the lopsided modes count. */
double cpgd__blur_error(const witness_set *self)
{
    const bool counts_all = self->count >= FEW_WITNESSES && !self->is_crowded;
    const bool counts_size = counts_all && self->holds_width;
    const bool counts_elongation = counts_all && !self->is_signal;
    const size_t modes = (self->is_signal ? 1 : SHAPE_MODES - LOPSIDED_MODES) + counts_size +
                         (counts_elongation ? LOPSIDED_MODES - STRETCH_MODE : 0);
    for (size_t i = 0; i < self->count; i++) {
        const witness *w = self->witnesses + i;
        const double gain =
            w->lopsided + (counts_elongation ? w->uneven : 0) + (counts_size ? w->resized : 0);
        self->work[i] = (reading){gain, (double)modes / w->square};
    }
    return sqrt(cpgd__excess_variance(self->count, self->work, modes,
                                      self->is_accompanied ? crowded_share : usual_share, 0));
}

void cpgd__keep_lone(witness_set *self)
{
    size_t kept = 0;
    for (size_t i = 0; i < self->count; i++)
        if (self->witnesses[i].is_lone)
            self->witnesses[kept++] = self->witnesses[i];
    self->count = kept >= FEWEST_LONE ? kept : 0;
}
