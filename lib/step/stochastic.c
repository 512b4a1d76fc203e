/* Conic steps on minibatches. A model selects ranges of features, so a batch is made of runs. Each
 * equal part of the features gives one run, which keeps the variance low also for sorted data. A
 * run starts anywhere in its part and wraps around, so that all features there are equally likely.
 */
#include "evaluate/calls.h"
#include "problem/terms.h"
#include "simd/dense.h"
#include "solver/ranks.h"
#include "step/conic.h"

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
    const arena_mark mark = mark_of(&w->scratch);
    SCRATCH(&w->scratch, double, f, length);
    SCRATCH(&w->scratch, double, g, length);
    SCRATCH(&w->scratch, double, part, outputs);
    TRY(cpgd__select(w, first, length));
    TRY(cpgd__call_forward(w, nu->count, nu->points, nu->masses, f));
    for (size_t k = 0; k < length && p->terms; k++)
        f[k] += offset_at(p->terms, nu->coefficients, first + k);
    double loss;
    TRY(cpgd__loss_evaluate(p->loss, first, length, f, &loss, g));
    TRY(cpgd__call_adjoint(w, nu->count, nu->points, g, part, part + nu->count));
    DENSE->add_scaled(outputs, weight, part, sums);
    cpgd__release(&w->scratch, mark);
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

static cpgd_status step_stochastic(cpgd_solver *solver, const fixed_step *step, size_t batch)
{
    worker *w = caller(solver);
    const problem *p = w->problem;
    const size_t c = p->coordinates;
    REQUIRE(batch > 0, "`batch` is zero.");
    if (!p->model->ops.select || !p->loss->ops.pointwise)
        return FAIL(CPGD_ERROR_STATE, "Minibatches need %s.",
                    p->model->ops.select ? "a `pointwise` loss" : "a model with `select`");
    batch = MIN(batch, p->all_features);
    const size_t until_refit = solver->until_refit ? solver->until_refit : p->all_features;
    if (p->terms && !solver->until_refit)
        TRY(cpgd__refresh(w, &solver->current));

    measure seen = solver->current; /* the same particles, with the batch's J' */
    generator random = solver->draws;
    TAKE(&w->scratch, seen.variation, seen.count * (c + 1));
    seen.gradients = seen.variation + seen.count;
    const double part = (double)p->features / (double)p->all_features; /* 1 without ranks */
    const size_t own_batch = MIN((size_t)ceil(part * (double)batch), p->features);
    generator own, *draws = cpgd__feature_draws(p, &random, &own);
    TRY(TOTAL(w, sum_batch(w, draws, &seen, own_batch, seen.variation),
              {seen.variation, seen.count * (c + 1)}));
    cpgd__take_copies(p, &seen);
    TRY(cpgd__move(w, step, &seen, &solver->trial));
    cpgd__adopt_trial(solver);
    solver->draws = random;
    solver->until_refit = until_refit - MIN(batch, until_refit);
    w->counts[CPGD_COUNT_CONIC_STEPS]++;
    return CPGD_OK;
}

cpgd_status cpgd_step_stochastic(cpgd_solver *solver, double alpha, double beta, size_t batch)
{
    fixed_step step;
    TRY(cpgd__fixed_step(solver, alpha, beta, &step));
    RUN_TOGETHER(solver, step_stochastic(solver, &step, batch));
}
