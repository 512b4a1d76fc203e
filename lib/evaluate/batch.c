/* J' from a minibatch. A model selects ranges of features, so a batch is made of runs. Each
 * equal part of the features gives one run, which keeps the variance low also for sorted data. A
 * run starts anywhere in its part and wraps around, so that all features there are equally likely.
 */
#include "evaluate/amplitudes.h"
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

/* g, for the particles' part f of the fit on a range. */
static cpgd_status loss_slopes(const problem *p, const measure *nu, size_t first, size_t length,
                               double *f, double *g)
{
    for (size_t k = 0; k < length && p->terms; k++)
        f[k] += offset_at(p->terms, nu->coefficients, first + k);
    return cpgd__loss_evaluate(p->loss, first, length, f, &(double){0}, g);
}

/* Sets part[count] to a range's part of <phi, grad R>, and the entries after those to that of its
 * gradients. */
static cpgd_status plain_range(worker *w, const measure *nu, size_t first, size_t length,
                               double *part)
{
    SCRATCH(w->scratch, double, f, length);
    SCRATCH(w->scratch, double, g, length);
    TRY(cpgd__select(w, first, length));
    TRY(cpgd__call_forward(w, nu->count, nu->points, nu->masses, f));
    TRY(loss_slopes(w->problem, nu, first, length, f, g));
    return cpgd__call_adjoint(w, nu->count, nu->points, g, part, part + nu->count);
}

/* A range within one snapshot, widened to whole complex numbers, as a problem with one basis row.
 */
typedef struct snapshot_range {
    worker base;
    lifting shape;
    size_t start, components; /* the first sample, and the first of the snapshot's components */
    double *points, *f, *g;
} snapshot_range;

static cpgd_status select_row(snapshot_range *r, const lifting *of, size_t j)
{
    return cpgd__select(&r->base, j / of->numbers * of->samples + r->start, r->shape.samples);
}

static cpgd_status fit_components(worker *w, const measure *nu, snapshot_range *r)
{
    const lifting *of = w->problem->model->amplitudes;
    const double *directions = nu->points + of->manifold->coordinates + r->components;
    SCRATCH(w->scratch, double, masses, nu->count);
    SCRATCH(w->scratch, double, row, r->shape.samples);
    for (size_t j = 0; j < snapshot_rank(of); j++) {
        for (size_t i = 0; i < nu->count; i++)
            masses[i] = nu->masses[i] * directions[i * w->problem->coordinates + j];
        TRY(select_row(r, of, j));
        TRY(cpgd__call_forward(&r->base, nu->count, r->points, masses, row));
        cpgd__add_component(&r->shape, j, row, r->f);
    }
    return CPGD_OK;
}

static cpgd_status pull_components(worker *w, const measure *nu, snapshot_range *r, double *part)
{
    const lifting *of = w->problem->model->amplitudes;
    const size_t c = of->manifold->coordinates, wide = w->problem->coordinates, count = nu->count;
    SCRATCH(w->scratch, double, fields, of->numbers * r->shape.samples);
    SCRATCH(w->scratch, double, own, count * (c + 1));
    cpgd__component_fields(&r->shape, 1, r->g, fields);
    for (size_t j = 0; j < snapshot_rank(of); j++) {
        TRY(select_row(r, of, j));
        TRY(cpgd__call_adjoint(&r->base, count, r->points,
                               fields + j % of->numbers * r->shape.samples, own, own + count));
        for (size_t i = 0, e = c + r->components + j; i < count; i++, e += wide) {
            part[i] += nu->points[e] * own[i];
            part[count + e] += own[i];
            DENSE->add_scaled(c, nu->points[e], own + count + i * c, part + count + i * wide);
        }
    }
    return CPGD_OK;
}

/* As plain_range, for atoms with amplitudes. */
static cpgd_status lifted_range(worker *w, const measure *nu, size_t first, size_t length,
                                double *part)
{
    const lifting *of = w->problem->model->amplitudes;
    const problem base = with_fields(base_problem(w->problem), 1);
    snapshot_range r = {base_view(w, &base),
                        .shape = {.rows = 1, .numbers = of->numbers, .size = of->numbers}};
    TRY(cpgd__physical_points(w, nu->count, nu->points, &r.points));
    TAKE(w->scratch, r.f, length + 2);
    TAKE(w->scratch, r.g, length + 2);
    ZERO(part, nu->count * (w->problem->coordinates + 1));
    for (size_t piece; length; first += piece, length -= piece) {
        const size_t sample = first % of->samples, skipped = sample % of->numbers;
        piece = MIN(length, of->samples - sample);
        r.start = sample - skipped;
        r.components = first / of->samples * snapshot_rank(of);
        r.shape.samples = of->numbers * divide_up(skipped + piece, of->numbers);
        ZERO(r.f, r.shape.samples);
        ZERO(r.g, r.shape.samples);
        TRY(fit_components(w, nu, &r));
        TRY(loss_slopes(w->problem, nu, first, piece, r.f + skipped, r.g + skipped));
        TRY(pull_components(w, nu, &r, part));
    }
    return CPGD_OK;
}

static cpgd_status add_range(worker *w, const measure *nu, size_t first, size_t length,
                             double weight, double *sums)
{
    const size_t outputs = nu->count * (w->problem->coordinates + 1);
    if (!length)
        return CPGD_OK;
    const arena_mark mark = mark_of(w->scratch);
    SCRATCH(w->scratch, double, part, outputs);
    TRY((w->space->base ? lifted_range : plain_range)(w, nu, first, length, part));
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
    const bool selects = physical_model(p)->ops.select;
    if (!selects || !p->loss->ops.pointwise)
        return FAIL(CPGD_ERROR_STATE, "Minibatches need %s.",
                    selects ? "a `pointwise` loss" : "a model with `select`");
    TAKE(w->scratch, nu->variation, outputs);
    nu->gradients = nu->variation + nu->count;
    const double share = (double)p->features / (double)w->space->all_features; /* 1 without ranks */
    const size_t own_batch = (size_t)fmin(ceil(share * (double)batch), (double)p->features);
    generator own, *draws = cpgd__feature_draws(w, random, &own);
    TRY(TOTAL(w, sum_batch(w, draws, nu, own_batch, nu->variation), {nu->variation, outputs}));
    cpgd__take_copies(p, nu);
    cpgd__find_level(p, nu);
    return CPGD_OK;
}
