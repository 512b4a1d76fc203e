/* Every test is of u = <phi, g> for a random g, which both forms of a model can give. Zeroing parts
 * of g then finds the feature at fault. */
#include "check/check.h"
#include "theory/metric.h"

#include "evaluate/calls.h"
#include "linalg/blas.h"
#include "simd/dense.h"

static const double longest_step = 0.137; /* of the domain: no simple share of any period */

/* A derivative at one of the points: of u, or with `across` of u's derivative in that coordinate.
 */
typedef struct line {
    model_check *check;
    size_t point, axis, across;
    bool second;
    const double *direction;
    double *rungs, steps[RUNGS]; /* [RUNGS][coordinates]: the points along it */
} line;

static cpgd_status evaluate(model_check *s, const double *g)
{
    TRY(cpgd__call_adjoint(s->w, CHECKED_POINTS, s->points, g, s->values, s->gradients));
    s->size = DENSE->largest(CHECKED_POINTS, s->values);
    return CPGD_OK;
}

/* Steps go from a fair part of the domain downwards, and away from the nearer wall. */
static cpgd_status lay_line(line *l)
{
    const model_check *s = l->check;
    const cpgd_manifold *m = s->w->problem->manifold;
    const size_t c = m->coordinates;
    const double *point = s->points + l->point * c;
    double reach = INFINITY;
    for (size_t k = 0; k < c; k++) {
        if (s->extents[k] > 0)
            reach = fmin(reach, longest_step * s->extents[k] / fabs(l->direction[k]));
        l->axis = fabs(l->direction[k]) > fabs(l->direction[l->axis]) ? k : l->axis;
    }
    reach = isfinite(reach) ? reach : 0; /* a fixed coordinate has no quotients */
    const axis *along = &m->axes[l->axis];
    if (along->kind != CURVED && point[l->axis] > (along->lower + along->upper) / 2)
        reach = -reach;
    TAKE(s->w->scratch, l->rungs, 2 * c * RUNGS);
    double *moves = l->rungs + RUNGS * c;
    repeat_row(RUNGS, c, point, l->rungs);
    ZERO(moves, RUNGS * c);
    for (size_t r = 0; r < RUNGS; r++) {
        l->steps[r] = ldexp(reach, -2 * (int)r);
        DENSE->add_scaled(c, l->steps[r], l->direction, moves + r * c);
    }
    TRY(on_manifold(s->w, RETRACT, RUNGS, moves, l->rungs));
    for (size_t r = 0; r < RUNGS && along->kind != CURVED; r++) /* as rounding left them */
        l->steps[r] = l->rungs[r * c + l->axis] - point[l->axis];
    return CPGD_OK;
}

static cpgd_status test_derivative(void *context, const double *g, verdict *out)
{
    const line *t = context;
    model_check *s = t->check;
    const size_t c = s->model.coordinates;
    const double *gradient = s->gradients + t->point * c;
    if (g != s->g)
        TRY(evaluate(s, g));
    ladder l = {RUNGS, .start = s->values[t->point], .size = s->size};
    double claimed = DENSE->dot(c, gradient, t->direction), *slopes = NULL;
    if (t->second)
        TAKE(s->w->scratch, slopes, (RUNGS + CHECKED_POINTS * c) * c);
    COPY(l.steps, t->steps, RUNGS);
    TRY(cpgd__call_adjoint(s->w, RUNGS, t->rungs, g, l.values, slopes));
    if (t->second) {
        double *hessians = slopes + RUNGS * c;
        cpgd__mark_unwritten(CHECKED_POINTS * c * c, hessians);
        TRY(CALL_MODEL(s->w, hessian, CHECKED_POINTS, s->points, g, hessians));
        TRY(cpgd__check_output(CHECKED_POINTS * c * c, hessians, "the model's hessian"));
        claimed = hessians[(t->point * c + t->axis) * c + t->across];
        l.start = gradient[t->across];
        l.size = s->size / s->extents[t->across];
        for (size_t i = 0; i < CHECKED_POINTS; i++)
            l.size = fmax(l.size, fabs(s->gradients[i * c + t->across]));
        for (size_t r = 0; r < RUNGS; r++)
            l.values[r] = slopes[r * c + t->across];
    }
    *out = cpgd__judge_derivative(&l, claimed);
    return CPGD_OK;
}

static cpgd_status check_line(line *l)
{
    model_check *s = l->check;
    const size_t c = s->model.coordinates;
    const arena_mark mark = mark_of(s->w->scratch);
    char where[POINT_TEXT], text[POINT_TEXT];
    verdict v;
    TRY(lay_line(l));
    TRY(cpgd__locate_fault(s->w->scratch, test_derivative, l, s->model.features, s->g, &v, where));
    cpgd__release(s->w->scratch, mark);
    cpgd__point_text(c, s->points + l->point * c, text);
    if (v.wrong && l->second)
        return FAULT("The model's hessian is wrong at %s, in coordinates %zu and %zu, for %s: it "
                     "gives %.6g, but differences give %.6g.",
                     text, l->axis, l->across, where, v.claimed, v.found);
    if (v.wrong)
        return FAULT("The model's %s is wrong at %s, %s coordinate %zu, for %s: it gives %.6g, but "
                     "differences give %.6g.",
                     s->model.ops.adjoint ? "adjoint's gradient" : "grad_phi", text,
                     fabs(l->direction[l->axis]) == 1 ? "in" : "along a tangent mostly in", l->axis,
                     where, v.claimed, v.found);
    return CPGD_OK;
}

/* In many dimensions the points share the directions out between them. */
static cpgd_status check_derivatives(model_check *s, bool second)
{
    const size_t c = s->model.coordinates, d = s->w->problem->dimension;
    const size_t all = second ? d * d : d, each = MIN(all, MAX(4, divide_up(d, CHECKED_POINTS)));
    SCRATCH(s->w->scratch, double, frame, d * c);
    TRY(evaluate(s, s->g));
    for (size_t i = 0; i < CHECKED_POINTS; i++) {
        TRY(on_manifold(s->w, FRAME, 1, s->points + i * c, frame));
        for (size_t turn = i * each; turn < (i + 1) * each; turn++) {
            line l = {s, i, 0, (turn + turn / d) % d, second, .direction = frame + turn % d * c};
            TRY(check_line(&l));
        }
    }
    return CPGD_OK;
}

/* The adjoint gives the same without gradients, and for one point at a time. */
static cpgd_status check_batches(model_check *s)
{
    const size_t c = s->model.coordinates;
    char text[POINT_TEXT];
    TRY(evaluate(s, s->g));
    for (size_t i = CHECKED_POINTS; i-- > 0;) {
        double alone;
        TRY(cpgd__call_adjoint(s->w, 1, s->points + i * c, s->g, &alone, NULL));
        if (judge_value(s->values[i], alone, s->size).wrong)
            return FAULT(
                "The model's %s depends on the batch: at %s, <phi, g> is %.6g as point %zu "
                "of %d, but %.6g alone.",
                s->model.ops.adjoint ? "adjoint" : "phi",
                cpgd__point_text(c, s->points + i * c, text), s->values[i], i, CHECKED_POINTS,
                alone);
    }
    return CPGD_OK;
}

/* The output f of some forward, to be compared with the adjoint of the model under test. */
typedef struct pairing {
    model_check *check;
    double masses[CHECKED_POINTS], *f;
} pairing;

static cpgd_status test_pairing(void *context, const double *g, verdict *out)
{
    const pairing *t = context;
    model_check *s = t->check;
    TRY(evaluate(s, g));
    *out = judge_value(DENSE->dot(s->model.features, t->f, g),
                       DENSE->dot(CHECKED_POINTS, t->masses, s->values), s->size);
    return CPGD_OK;
}

static cpgd_status check_forward(pairing *t)
{
    model_check *s = t->check;
    char where[POINT_TEXT];
    verdict v;
    TRY(cpgd__locate_fault(s->w->scratch, test_pairing, t, s->model.features, s->g, &v, where));
    if (v.wrong)
        return FAULT("The model's forward and %s disagree for %s: a sum over %d particles is %.6g "
                     "by the first and %.6g by the second.",
                     s->model.ops.adjoint ? "adjoint" : "phi", where, CHECKED_POINTS, v.claimed,
                     v.found);
    return CPGD_OK;
}

static cpgd_status choose_points(model_check *s)
{
    worker *w = s->w;
    const size_t c = s->model.coordinates;
    TAKE(w->scratch, s->points, CHECKED_POINTS * c);
    TAKE(w->scratch, s->gradients, CHECKED_POINTS * c);
    TAKE(w->scratch, s->values, CHECKED_POINTS);
    TAKE(w->scratch, s->extents, c);
    TAKE(w->scratch, s->g, s->model.features);
    cpgd__seed(&s->random, 0);
    TRY(cpgd__spread_points(w->problem->manifold, w->scratch, &s->random, CHECKED_POINTS,
                            s->points));
    sample_extents(c, s->points, s->extents);
    for (size_t k = 0; k < s->model.features; k++)
        s->g[k] = copysign(0.5 + cpgd__uniform(&s->random), cpgd__normal(&s->random));
    return select_all(w);
}

static cpgd_status check_model(model_check *s)
{
    const cpgd_model_ops given = s->model.ops;
    const bool is_signed = s->w->problem->manifold->is_signed;
    pairing t = {.check = s};
    TRY(choose_points(s));
    TAKE(s->w->scratch, t.f, s->model.features);
    for (size_t i = 0; i < CHECKED_POINTS; i++)
        t.masses[i] = (is_signed && i % 2 ? -1 : 1) * (0.5 + cpgd__uniform(&s->random));
    TRY(cpgd__call_forward(s->w, CHECKED_POINTS, s->points, t.masses, t.f));
    for (int by_phi = given.phi != NULL; by_phi >= !given.adjoint; by_phi--) {
        s->model.ops.adjoint = by_phi ? NULL : given.adjoint;
        TRY(check_batches(s));
        TRY(given.forward ? check_forward(&t) : CPGD_OK);
        TRY(check_derivatives(s, false));
    }
    if (OFFERS(s->w->problem, hessian))
        TRY(check_derivatives(s, true));
    TRY(evaluate(s, s->g));
    return cpgd__check_options(s);
}

static cpgd_status check_under(cpgd_manifold *manifold, const cpgd_model *model, cpgd_loss *loss)
{
    worker w;
    workspace space;
    model_check s = {&w, .model = {1, model->ops, model->user, model->coordinates, model->features,
                                   .built_in = model->built_in}};
    const problem p = problem_from(manifold, &s.model, loss, 1);
    cpgd_status status = cpgd__workspace_start(&space, &p, &w);
    space.cache_limit = 0;
    if (status == CPGD_OK)
        status = check_model(&s);
    cpgd__measure_free(&s.cluster);
    cpgd__matrix_free(&s.given);
    cpgd__matrix_free(&s.plain);
    cpgd__workspace_end(&space);
    return status;
}

/* The loss has uneven curvatures, for the interaction matrix. */
cpgd_status cpgd_check_model(cpgd_manifold *manifold, cpgd_model *model)
{
    TRY(require_match(manifold, model));
    TRY(cpgd__require_blas());
    double *weights;
    TRY(ALLOCATE(weights, model->features));
    for (size_t k = 0; k < model->features; k++)
        weights[k] = 1 + 0.5 * sin((double)k);
    cpgd_loss *squared = NULL, *loss = NULL;
    cpgd_status status = cpgd_loss_squared(model->features, weights, &squared);
    if (status == CPGD_OK)
        status = cpgd_loss_weighted(squared, weights, &loss);
    if (status == CPGD_OK)
        status = check_under(manifold, model, loss);
    cpgd_loss_free(loss);
    cpgd_loss_free(squared);
    free(weights);
    return cpgd__public(status);
}
