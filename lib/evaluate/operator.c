#include "evaluate/operator.h"

#include "evaluate/amplitudes.h"
#include "evaluate/total.h"
#include "linalg/blas.h"
#include "simd/dense.h"

enum {
    RANGE_DOUBLES = 1 << 14, /* of phi in one range */
    SHORTEST_RANGE = 256,
    LONGEST_RANGE = 2048,
    MOST_SHARES = 64,        /* runs of ranges, each with its own partial sums */
    SHARE_DOUBLES = 1 << 18, /* of all partial sums, beyond the fewest shares */
    FEWEST_SHARES = 8,
    TILE_POINTS = 1024,
    FEWEST_TILES = 4,
    RANGE_ALIGNMENT = 16, /* features, so that vector loops have no tails */
    STRETCH = 1 << 14     /* features of a loss in one task */
};

typedef struct ranges {
    range_task *task;
    void *context;
    size_t size, count, shares, length;
    double *partial; /* [shares][length] */
} ranges;

static cpgd_status sum_share(worker *w, void *context, size_t share)
{
    const ranges *r = context;
    double *sums = r->partial + share * r->length;
    ZERO(sums, r->length);
    for (size_t k = share * r->count / r->shares; k < (share + 1) * r->count / r->shares; k++) {
        const arena_mark mark = mark_of(w->scratch);
        TRY(cpgd__select(w, k * r->size, MIN(r->size, w->problem->features - k * r->size)));
        TRY(r->task(w, r->context, sums));
        cpgd__release(w->scratch, mark);
    }
    return CPGD_OK;
}

cpgd_status cpgd__sum_over_ranges(worker *w, size_t rows, range_task *task, void *context,
                                  size_t length, double *sums)
{
    const problem *p = w->problem;
    ranges r = {task, context, p->features, 1, 1, length, sums};
    if (p->model->ops.select) {
        const size_t size = MIN(MAX(RANGE_DOUBLES / MAX(rows, 1), SHORTEST_RANGE), LONGEST_RANGE);
        r.size = RANGE_ALIGNMENT *
                 divide_up(p->features, RANGE_ALIGNMENT * divide_up(p->features, size));
        r.count = divide_up(p->features, r.size);
        r.shares = MIN(MAX(SHARE_DOUBLES / MAX(length, 1), FEWEST_SHARES), MOST_SHARES);
        r.shares = MIN(r.shares, r.count);
    }
    if (r.shares == 1)
        return sum_share(w, &r, 0);
    const arena_mark mark = mark_of(w->scratch);
    TAKE(w->scratch, r.partial, size_product(r.shares, length));
    TRY(cpgd__parallel(w, r.shares, sum_share, &r));
    COPY(sums, r.partial, length);
    for (size_t share = 1; share < r.shares; share++)
        DENSE->add_scaled(length, 1, r.partial + share * length, sums);
    cpgd__release(w->scratch, mark);
    return CPGD_OK;
}

/* One pass over the features. Its sums are the loss, and then the outputs that are wanted. */
typedef struct pass {
    size_t count;
    const double *points, *masses, *offset, *g;
    double *f, *loss_gradient;
    double *values, *gradients, *hessians;
} pass;

static cpgd_status forward_range(worker *w, void *context, double *sums)
{
    const pass *s = context;
    double *f = s->f + w->own->first;
    (void)sums;
    TRY(cpgd__call_forward(w, s->count, s->points, s->masses, f));
    if (s->offset)
        DENSE->add_scaled(w->own->length, 1, s->offset + w->own->first, f);
    return CPGD_OK;
}

cpgd_status cpgd__forward(worker *w, size_t count, const double *points, const double *masses,
                          double *f)
{
    pass s = {.count = count, .points = points, .masses = masses, .f = f};
    double unused;
    return AGREE(w, cpgd__sum_over_ranges(w, count, forward_range, &s, 0, &unused));
}

static cpgd_status call_outputs(worker *w, const pass *s)
{
    const size_t c = w->problem->coordinates;
    if (!s->hessians)
        return cpgd__call_adjoint(w, s->count, s->points, s->g + w->own->first, s->values,
                                  s->gradients);
    cpgd__mark_unwritten(s->count * c * c, s->hessians);
    TRY(CALL_MODEL(w, hessian, s->count, s->points, s->g + w->own->first, s->hessians));
    return cpgd__check_output(s->count * c * c, s->hessians, "the model's hessian");
}

/* Of the values, which come for each point and field. */
static size_t value_count(const problem *p, const pass *s)
{
    return s->count * field_count(p);
}

static size_t outputs_length(const problem *p, const pass *s)
{
    const size_t c = p->coordinates;
    return value_count(p, s) *
           ((s->values != NULL) + (s->gradients ? c : 0) + (s->hessians ? c * c : 0));
}

/* The same pass with its outputs side by side in `flat`. */
static pass packed(const problem *p, pass s, double *flat)
{
    s.gradients = s.gradients ? flat + (s.values ? value_count(p, &s) : 0) : NULL;
    s.values = s.values ? flat : NULL;
    s.hessians = s.hessians ? flat : NULL;
    return s;
}

static cpgd_status adjoint_range(worker *w, void *context, double *sums)
{
    const size_t length = outputs_length(w->problem, context);
    SCRATCH(w->scratch, double, part, length);
    const pass s = packed(w->problem, *(const pass *)context, part);
    TRY(call_outputs(w, &s));
    DENSE->add_scaled(length, 1, part, sums + 1);
    return CPGD_OK;
}

/* J itself is never cut short, since only it tells whether a measure can be kept. */
static cpgd_status timed_adjoint_range(worker *w, void *context, double *sums)
{
    TRY(cpgd__check_time(w));
    return adjoint_range(w, context, sums);
}

static cpgd_status sweep_range(worker *w, void *context, double *sums)
{
    const pass *s = context;
    double loss;
    TRY(forward_range(w, context, sums));
    TRY(cpgd__loss_evaluate(w->problem->loss, w->own->first, w->own->length, s->f + w->own->first,
                            &loss, s->loss_gradient + w->own->first));
    sums[0] += loss;
    return adjoint_range(w, context, sums);
}

static cpgd_status pass_by_ranges(worker *w, pass *s, range_task *task, double *loss)
{
    const size_t c = w->problem->coordinates, length = 1 + outputs_length(w->problem, s);
    const size_t n = value_count(w->problem, s);
    const arena_mark mark = mark_of(w->scratch);
    SCRATCH(w->scratch, double, sums, length);
    TRY(cpgd__sum_over_ranges(w, s->count, task, s, length, sums));
    const pass totals = packed(w->problem, *s, sums + 1);
    *loss = sums[0];
    COPY(s->values, totals.values, s->values ? n : 0);
    COPY(s->gradients, totals.gradients, s->gradients ? n * c : 0);
    COPY(s->hessians, totals.hessians, s->hessians ? n * c * c : 0);
    cpgd__release(w->scratch, mark);
    return CPGD_OK;
}

/* Only one call for all points finds what the forward left in a cache. That outweighs threads for
 * a few points, and for the phi callback. The outputs of several fields cannot be cut into tiles.
 */
static size_t tile_size(const worker *w, size_t count)
{
    const bool is_whole = !w->problem->model->ops.adjoint || field_count(w->problem) > 1;
    return is_whole || count <= FEWEST_TILES * TILE_POINTS ? count
                                                           : MAX(TILE_POINTS, w->space->batch);
}

typedef struct tiles {
    const pass *whole;
    size_t size;
} tiles;

static cpgd_status adjoint_tile(worker *w, void *context, size_t index)
{
    const tiles *t = context;
    const size_t first = index * t->size, c = w->problem->coordinates;
    pass s = *t->whole;
    s.count = MIN(t->size, s.count - first);
    s.points += first * c;
    s.values = s.values ? s.values + first : NULL;
    s.gradients = s.gradients ? s.gradients + first * c : NULL;
    s.hessians = s.hessians ? s.hessians + first * c * c : NULL;
    double unused;
    if (w->problem->model->ops.select)
        return pass_by_ranges(w, &s, timed_adjoint_range, &unused);
    TRY(cpgd__check_time(w));
    TRY(select_all(w));
    return call_outputs(w, &s);
}

static cpgd_status adjoint_pass(worker *w, const pass *s)
{
    const size_t n = value_count(w->problem, s), c = w->problem->coordinates;
    tiles t = {s, tile_size(w, s->count)};
    if (!n)
        return CPGD_OK;
    return TOTAL(w, cpgd__parallel(w, divide_up(s->count, t.size), adjoint_tile, &t),
                 {s->values, s->values ? n : 0}, {s->gradients, s->gradients ? n * c : 0},
                 {s->hessians, s->hessians ? n * c * c : 0});
}

cpgd_status cpgd__adjoint(worker *w, size_t count, const double *points, const double *g,
                          double *values, double *gradients)
{
    const pass s = {
        .count = count, .points = points, .g = g, .values = values, .gradients = gradients};
    return w->problem->takes_norm ? cpgd__norm_adjoint(w, count, points, g, values, gradients)
                                  : adjoint_pass(w, &s);
}

cpgd_status cpgd__adjoint_hessians(worker *w, size_t count, const double *points, const double *g,
                                   double *hessians)
{
    const pass s = {.count = count, .points = points, .g = g, .hessians = hessians};
    return adjoint_pass(w, &s);
}

typedef struct stretches {
    const pass *whole;
    double *losses;
} stretches;

static cpgd_status loss_on_stretch(worker *w, void *context, size_t index)
{
    const stretches *t = context;
    const pass *s = t->whole;
    const size_t first = index * STRETCH, length = MIN(STRETCH, w->problem->features - first);
    if (s->offset)
        DENSE->add_scaled(length, 1, s->offset + first, s->f + first);
    return cpgd__loss_evaluate(w->problem->loss, first, length, s->f + first, &t->losses[index],
                               s->loss_gradient + first);
}

/* A pointwise loss splits over the features even where the model does not. */
static cpgd_status forward_and_loss(worker *w, pass *s, double *loss)
{
    const problem *p = w->problem;
    const size_t count = divide_up(p->features, STRETCH);
    if (!p->loss->ops.pointwise) {
        TRY(cpgd__sum_over_ranges(w, s->count, forward_range, s, 0, loss));
        return cpgd__loss_evaluate(p->loss, 0, p->features, s->f, loss, s->loss_gradient);
    }
    const arena_mark mark = mark_of(w->scratch);
    stretches t = {s, NULL};
    TAKE(w->scratch, t.losses, count);
    TRY(cpgd__forward(w, s->count, s->points, s->masses, s->f));
    TRY(cpgd__parallel(w, count, loss_on_stretch, &t));
    *loss = DENSE->sum(count, t.losses);
    cpgd__release(w->scratch, mark);
    return CPGD_OK;
}

cpgd_status cpgd__sweep(worker *w, size_t count, const double *points, const double *masses,
                        const double *offset, double *f, double *loss, double *g, double *values,
                        double *gradients)
{
    const problem *p = w->problem;
    pass s = {count, points, masses, offset, g, f, g, values, gradients, NULL};
    w->own->counts[CPGD_COUNT_LOSS_CALLS]++;
    if (p->model->ops.select && p->loss->ops.pointwise)
        return pass_by_ranges(w, &s, sweep_range, loss);
    TRY(forward_and_loss(w, &s, loss));
    return adjoint_pass(w, &s);
}

void cpgd__draw_for_features(const worker *w, generator *random, double (*draw)(generator *),
                             size_t count, double *out)
{
    generator own, *draws = cpgd__feature_draws(w, random, &own);
    for (size_t k = 0; k < count; k++)
        out[k] = draw(draws);
}

cpgd_status cpgd_model_forward(cpgd_model *model, size_t count, const double *points,
                               const double *masses, double *f)
{
    REQUIRE_POINTER(model);
    REQUIRE_POINTER(f);
    REQUIRE(count <= LARGEST_COUNT, "`count` is %zu; the limit is %zu.", count, LARGEST_COUNT);
    TRY(cpgd__require_finite(count, masses, "masses"));
    TRY(cpgd__require_finite(count * model->coordinates, points, "points"));
    TRY(cpgd__require_blas());
    const problem p = {
        .model = model, .coordinates = model->coordinates, .features = model->features};
    workspace space;
    worker w;
    cpgd_status status = cpgd__workspace_start(&space, &p, &w);
    space.cache_limit = 0;
    if (status == CPGD_OK)
        status = cpgd__forward(&w, count, points, masses, f);
    cpgd__workspace_end(&space);
    return cpgd__public(status);
}
