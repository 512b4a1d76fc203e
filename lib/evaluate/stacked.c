#include "evaluate/stacked.h"

#include "evaluate/operator.h"
#include "evaluate/scan.h"
#include "linalg/blas.h"
#include "simd/dense.h"

/* One thread's way to a model. The solver's own workspace keeps the rows, so this keeps none. */
typedef struct part {
    problem problem;
    workspace space;
    worker worker;
} part;

typedef struct parts {
    const stack *of;
    part phi, psi;
} parts;

void cpgd__mix(const stack *of, bool transposed, size_t count, const double *rows, double *out,
               size_t stride)
{
    const size_t m = of->psi->features;
    if (of->is_dense)
        cpgd__gemm(AS_IS, transposed ? AS_IS : TRANSPOSED, count, m, m, rows, m, of->mixing, m, 0,
                   out, stride);
    for (size_t i = 0; i < count && !of->is_dense; i++)
        for (size_t k = 0; k < m; k++)
            out[i * stride + k] = of->mixing[k] * rows[i * m + k];
}

static void workspace_free(void *state)
{
    parts *self = state;
    cpgd__workspace_end(&self->phi.space);
    cpgd__workspace_end(&self->psi.space);
    free(self);
}

static cpgd_status start_part(part *self, cpgd_manifold *manifold, cpgd_model *model)
{
    self->problem = problem_from(manifold, model, NULL, 0);
    TRY(cpgd__workspace_start(&self->space, &self->problem, &self->worker));
    self->space.cache_limit = 0;
    return CPGD_OK;
}

static int workspace_new(void *user, void **state)
{
    const stack *of = user;
    parts *self;
    TRY(ALLOCATE(self, 1));
    self->of = of;
    cpgd_status status = start_part(&self->phi, of->manifold, of->phi);
    if (status == CPGD_OK)
        status = start_part(&self->psi, of->manifold, of->psi);
    if (status == CPGD_OK)
        *state = self;
    else
        workspace_free(self);
    return status;
}

/* What an earlier call left in scratch memory goes. */
static worker *ready(part *self)
{
    cpgd__release(self->worker.scratch, (arena_mark){0});
    return &self->worker;
}

static cpgd_status rows_of(part *self, bool gradients, size_t count, const double *points,
                           double **rows)
{
    worker *w = ready(self);
    const problem *p = w->problem;
    TAKE(w->scratch, *rows, size_product(count * (gradients ? p->coordinates : 1), p->features));
    TRY(select_all(w));
    return cpgd__ask_rows(w, gradients, count, points, *rows);
}

static cpgd_status stack_rows(parts *self, bool gradients, size_t count, const double *points,
                              double *out)
{
    const size_t n = self->of->phi->features, stride = n + self->of->psi->features;
    const size_t rows = count * (gradients ? self->of->phi->coordinates : 1);
    double *own;
    TRY(rows_of(&self->phi, gradients, count, points, &own));
    copy_columns(rows, n, own, n, out, stride);
    if (self->of->psi != self->of->phi)
        TRY(rows_of(&self->psi, gradients, count, points, &own));
    cpgd__mix(self->of, false, rows, own, out + n, stride);
    return CPGD_OK;
}

static int phi(void *state, size_t count, const double *points, double *out)
{
    return stack_rows(state, false, count, points, out);
}

static int grad_phi(void *state, size_t count, const double *points, double *out)
{
    return stack_rows(state, true, count, points, out);
}

static int forward(void *state, size_t count, const double *points, const double *masses, double *f)
{
    parts *self = state;
    worker *w = ready(&self->psi);
    SCRATCH(w->scratch, double, own, w->problem->features);
    TRY(cpgd__forward(ready(&self->phi), count, points, masses, f));
    TRY(cpgd__forward(w, count, points, masses, own));
    cpgd__mix(self->of, false, 1, own, f + self->of->phi->features, w->problem->features);
    return CPGD_OK;
}

static int adjoint(void *state, size_t count, const double *points, const double *g, double *values,
                   double *gradients)
{
    parts *self = state;
    worker *w = ready(&self->psi);
    const size_t slopes = gradients ? count * w->problem->coordinates : 0;
    SCRATCH(w->scratch, double, own, w->problem->features);
    SCRATCH(w->scratch, double, more, count + slopes);
    cpgd__mix(self->of, true, 1, g + self->of->phi->features, own, w->problem->features);
    TRY(cpgd__adjoint(ready(&self->phi), count, points, g, values, gradients));
    TRY(cpgd__adjoint(w, count, points, own, more, gradients ? more + count : NULL));
    DENSE->add_scaled(count, 1, more, values);
    DENSE->add_scaled(slopes, 1, more + count, gradients);
    return CPGD_OK;
}

/* Psi's part of the blocks comes from its rows, which are few beside those of a phi that has its
 * own. */
static int interaction(void *state, size_t count, const double *points, const double *curvature,
                       double tolerance, size_t pair_count, const size_t *pairs, double *blocks)
{
    parts *self = state;
    worker *w = ready(&self->phi);
    const size_t c = w->problem->coordinates, q = c + 1, m = self->of->psi->features;
    const size_t n = w->problem->features;
    const bool is_unit = !curvature || (curvature[0] == 1 && !memcmp(curvature, curvature + 1,
                                                                     (n - 1) * sizeof *curvature));
    TRY(select_all(w));
    TRY(CALL_MODEL(w, interaction, count, points, is_unit ? NULL : curvature, tolerance, pair_count,
                   pairs, blocks));
    SCRATCH(w->scratch, double, rows, size_product(count * q, 2 * m));
    double *own, *curved = rows + count * q * m;
    TRY(rows_of(&self->psi, false, count, points, &own));
    cpgd__mix(self->of, false, count, own, rows, q * m);
    TRY(rows_of(&self->psi, true, count, points, &own));
    for (size_t i = 0; i < count; i++)
        cpgd__mix(self->of, false, c, own + i * c * m, rows + (i * q + 1) * m, m);
    for (size_t e = 0; e < count * q * m; e++)
        curved[e] = rows[e] * (curvature ? curvature[n + e % m] : 1);
    for (const size_t *pair = pairs; pair < pairs + 2 * pair_count; pair += 2)
        for (size_t a = 0; a < q; a++)
            for (size_t b = 0; b < q; b++)
                *blocks++ +=
                    short_dot(m, rows + (pair[0] * q + a) * m, curved + (pair[1] * q + b) * m);
    return CPGD_OK;
}

static int scan_start(void *state, const double *g)
{
    (void)g;
    start_scans(&((parts *)state)->phi.worker);
    return CPGD_OK;
}

static int scan(void *state, const double *g, const size_t *counts, const double *const *nodes,
                double *values)
{
    parts *self = state;
    worker *w = ready(&self->psi);
    const problem *p = w->problem;
    double *places[MOST_CHART_AXES];
    size_t total = 1;
    for (size_t a = 0; a < p->dimension; total *= counts[a++]) {
        const axis *along = p->manifold->axes + a;
        TAKE(w->scratch, places[a], counts[a]);
        for (size_t i = 0; i < counts[a]; i++)
            places[a][i] = along->upper > along->lower
                               ? (nodes[a][i] - along->lower) / (along->upper - along->lower)
                               : 0;
    }
    SCRATCH(w->scratch, double, own, p->features + total);
    cpgd__mix(self->of, true, 1, g + self->of->phi->features, own, p->features);
    start_scans(w); /* its g does not stay in one place */
    TRY(cpgd__scan(ready(&self->phi), g, counts, places, values));
    TRY(cpgd__scan(w, own, counts, places, own + p->features));
    DENSE->add_scaled(total, 1, own + p->features, values);
    return CPGD_OK;
}

static int resolution(void *state, double *lengths)
{
    parts *self = state;
    TRY(cpgd__resolve(ready(&self->phi)));
    TRY(cpgd__resolve(ready(&self->psi)));
    for (size_t k = 0; k < self->of->phi->coordinates; k++)
        lengths[k] = MIN(self->phi.space.lengths[k], self->psi.space.lengths[k]);
    return CPGD_OK;
}

cpgd_status cpgd__model_stacked(stack *of, cpgd_model **out)
{
    const cpgd_model_ops *first = &of->phi->ops, *second = &of->psi->ops;
    cpgd_model_ops ops = {.struct_size = sizeof ops,
                          .workspace_new = workspace_new,
                          .workspace_free = workspace_free,
                          .resolution = first->resolution || second->resolution ? resolution : NULL,
                          .flags = (first->flags & second->flags & CPGD_CONCURRENT) |
                                   ((first->flags | second->flags) & CPGD_NONSMOOTH)};
    const bool is_structured = first->interaction && second->phi && of->psi != of->phi;
    if (is_structured) {
        ops.interaction = interaction;
        ops.scan_start = first->scan ? scan_start : NULL;
        ops.scan = first->scan ? scan : NULL;
    }
    if (first->phi && second->phi && !is_structured) {
        ops.phi = phi;
        ops.grad_phi = grad_phi;
    } else {
        ops.forward = forward;
        ops.adjoint = adjoint;
    }
    TRY(cpgd__model_built_in(&ops, of, of->phi->coordinates, of->phi->features + of->psi->features,
                             out));
    (*out)->has_knots = of->phi->has_knots || of->psi->has_knots;
    return CPGD_OK;
}
