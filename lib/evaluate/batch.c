/* J' from a minibatch. A model selects ranges of features, so a batch is made of runs. Each
 * equal part of the features gives one run, which keeps the variance low also for sorted data. A
 * run starts anywhere in its part and wraps around, so that all features there are equally likely.
 */
#include "evaluate/calls.h"
#include "evaluate/measure.h"
#include "evaluate/total.h"
#include "simd/dense.h"

enum { SHORTEST_RUN = 16, LONGEST_RUN = 256, USUAL_RUNS = 16 };

/* What the unpenalised terms add to one feature. */
static double offset_at(const terms *b, const double *coefficients, size_t feature)
{
    const cell *at = b->cells + b->cell_of[feature];
    double sum = 0;
    for (size_t t = 0; t < at->width; t++)
        sum += coefficients[at->columns[t]] * at->values[t * at->size + b->place_of[feature]];
    return sum;
}

/* Adds `weight` times a range's part of <phi, grad R> to sums[count], and of its gradients to the
 * entries after those. */
static cpgd_status add_range(worker *w, const measure *nu, size_t first, size_t length,
                             double weight, double *sums)
{
    const problem *p = w->problem;
    const size_t outputs = nu->count * (p->coordinates + 1);
    if (!length)
        return CPGD_OK;
    const arena_mark mark = mark_of(w->scratch);
    SCRATCH(w->scratch, double, f, length);
    SCRATCH(w->scratch, double, g, length);
    SCRATCH(w->scratch, double, part, outputs);
    TRY(cpgd__select(w, first, length));
    TRY(cpgd__call_forward(w, nu->count, nu->points, nu->masses, f));
    for (size_t k = 0; k < length && p->terms; k++)
        f[k] += offset_at(p->terms, nu->coefficients, first + k);
    double loss;
    TRY(cpgd__loss_evaluate(p->loss, first, length, f, &loss, g));
    TRY(cpgd__call_adjoint(w, nu->count, nu->points, g, part, part + nu->count));
    DENSE->add_scaled(outputs, weight, part, sums);
    cpgd__release(w->scratch, mark);
    return CPGD_OK;
}

/* Part `index` of `total` things in `parts`; the first ones take the remainder, so a smaller total
 * never has a longer part. */
static size_t part_length(size_t total, size_t parts, size_t index)
{
    return total / parts + (index < total % parts);
}

static cpgd_status sum_batch(worker *w, generator *random, const measure *nu, size_t batch,
                             double *sums)
{
    const size_t runs = MAX(MIN(batch / SHORTEST_RUN, USUAL_RUNS), divide_up(batch, LONGEST_RUN));
    ZERO(sums, nu->count * (w->problem->coordinates + 1));
    for (size_t r = 0, first = 0; r < runs; r++) {
        const size_t size = part_length(w->problem->features, runs, r);
        const size_t length = part_length(batch, runs, r);
        const size_t start = length < size ? (size_t)(cpgd__uniform(random) * (double)size) : 0;
        const size_t straight = MIN(length, size - start);
        const double weight = (double)size / (double)length;
        TRY(add_range(w, nu, first + start, straight, weight, sums));
        TRY(add_range(w, nu, first, length - straight, weight, sums));
        first += size;
    }
    return CPGD_OK;
}

cpgd_status cpgd__estimate_variation(worker *w, generator *random, size_t batch, measure *nu)
{
    const problem *p = w->problem;
    const size_t outputs = nu->count * (p->coordinates + 1);
    if (!p->model->ops.select || !p->loss->ops.pointwise)
        return FAIL(CPGD_ERROR_STATE, "Minibatches need %s.",
                    p->model->ops.select ? "a `pointwise` loss" : "a model with `select`");
    TAKE(w->scratch, nu->variation, outputs);
    nu->gradients = nu->variation + nu->count;
    const double share = (double)p->features / (double)w->space->all_features; /* 1 without ranks */
    const size_t own_batch = (size_t)fmin(ceil(share * (double)batch), (double)p->features);
    generator own, *draws = cpgd__feature_draws(w, random, &own);
    TRY(TOTAL(w, sum_batch(w, draws, nu, own_batch, nu->variation), {nu->variation, outputs}));
    cpgd__take_copies(p, nu);
    return CPGD_OK;
}
