#include "job/network/targets.h"

#include "loss/loss.h"
#include "simd/dense.h"
#include "simd/softmax.h"

#include <math.h>

/* Several outputs have no linear term, so the penalty restrains all but their intercepts. Their
 * rows then count so many times against the doubt, which blurs small classes and takes units. */
static const double rows_against_doubt = 10;

static size_t class_count(const targets *self)
{
    return MAX(self->outputs, 2);
}

static cpgd_status count_classes(targets *self)
{
    const size_t classes = class_count(self);
    TRY(ALLOCATE(self->counts, classes));
    for (size_t k = 0; k < self->samples; k++) {
        const double y = self->y[k];
        REQUIRE(y >= 0 && y < (double)classes && y == floor(y),
                "`y[%zu]` is %g; a class is a whole number from 0 to %zu.", k, y, classes - 1);
        self->counts[(size_t)y]++;
    }
    return CPGD_OK;
}

cpgd_status cpgd__targets_read(targets *self, const double *y)
{
    TRY(ALLOCATE(self->y, self->samples));
    COPY(self->y, y, self->samples);
    if (self->goal == CPGD_REGRESSION)
        return cpgd_loss_squared(self->samples, y, &self->score);
    TRY(count_classes(self));
    return self->outputs == 1 ? cpgd_loss_logistic(self->samples, y, &self->score) : CPGD_OK;
}

void cpgd__targets_free(targets *self)
{
    cpgd_loss_free(self->score);
    free(self->counts);
    free(self->y);
}

double cpgd__informative_rows(const targets *self)
{
    return self->counts ? DENSE->least(class_count(self), self->counts) : (double)self->samples;
}

/* By Laplace's rule of succession each row leaves a little to the other classes, so that classes
 * which a plane separates, or which a fold lacks, still have a finite minimiser. */
static double share_of(const targets *self, size_t row, size_t c)
{
    const size_t own = (size_t)self->y[row];
    const double rows = self->counts[own] * (self->outputs > 1 ? rows_against_doubt : 1);
    return (c == own ? rows + 1 : 1 / (double)(class_count(self) - 1)) / (rows + 2);
}

static cpgd_status softmax_loss(const targets *self, const double *weights, cpgd_loss **out)
{
    const size_t n = self->samples;
    OWNED_ARRAY double *counts = NULL;
    TRY(ALLOCATE(counts, self->outputs * n));
    for (size_t e = 0; e < self->outputs * n; e++)
        counts[e] = share_of(self, e % n, e / n) * (weights ? weights[e % n] : 1);
    return cpgd_loss_softmax(self->outputs, n, counts, out);
}

static cpgd_status pointwise_loss(const targets *self, cpgd_loss **out)
{
    if (self->goal == CPGD_REGRESSION)
        return cpgd_loss_squared(self->samples, self->y, out);
    OWNED_ARRAY double *labels = NULL;
    TRY(ALLOCATE(labels, self->samples));
    for (size_t k = 0; k < self->samples; k++)
        labels[k] = share_of(self, k, 1);
    return cpgd_loss_logistic(self->samples, labels, out);
}

cpgd_status cpgd__training_loss(const targets *self, const double *weights, cpgd_loss **out)
{
    if (self->outputs > 1)
        return softmax_loss(self, weights, out);
    if (!weights)
        return pointwise_loss(self, out);
    OWNED(loss) *plain = NULL;
    TRY(pointwise_loss(self, &plain));
    return cpgd_loss_weighted(plain, weights, out);
}

cpgd_status cpgd__held_out_loss(const targets *self, const double *f, size_t row, double *out)
{
    if (self->score)
        return cpgd__loss_evaluate(self->score, row, 1, f + row, out, &(double){0});
    double own[CPGD_MOST_CLASSES], seen[CPGD_MOST_CLASSES];
    for (size_t c = 0; c < self->outputs; c++) {
        own[c] = f[c * self->samples + row];
        seen[c] = self->y[row] == (double)c;
    }
    *out = SOFTMAX->cross_entropy(self->outputs, 1, own, seen, NULL);
    return CPGD_OK;
}
