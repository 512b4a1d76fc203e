/* Every test is of u = <phi, g> for a random g, which both forms of a model can give. Zeroing parts
 * of g then finds the feature at fault. */
#include "check/check.h"

#include "evaluate/calls.h"
#include "linalg/blas.h"
#include "simd/dense.h"

enum { FEWEST_DIRECTIONS = 4 };           /* at each point, if there are so many */
static const double longest_step = 0.137; /* of the domain: no simple share of any period */

/* A derivative at one of the points: of u, or with `across` of u's derivative in that coordinate.
 */
typedef struct derivative_test {
    model_check *check;
    size_t point, axis, across;
    bool second;
    const double *direction;
    double *points, steps[STEPS]; /* [STEPS][coordinates]: the points along it */
} derivative_test;

cpgd_status cpgd__evaluate_points(model_check *s, const double *g)
{
    const size_t c = s->model.coordinates;
    TRY(cpgd__call_adjoint(s->w, CHECKED_POINTS, s->points, g, s->values, s->gradients));
    s->size = DENSE->largest(CHECKED_POINTS, s->values);
    s->leverage = 0;
    for (size_t e = 0; e < CHECKED_POINTS * c; e++)
        s->leverage =
            MAX(s->leverage, fabs(s->gradients[e]) * (fabs(s->points[e]) + s->extents[e % c]));
    return CPGD_OK;
}

/* Steps go from a fair part of the domain downwards, and away from the nearer wall. */
static cpgd_status lay_line(derivative_test *l)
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
    TAKE(s->w->scratch, l->points, 2 * c * STEPS);
    double *moves = l->points + STEPS * c;
    repeat_row(STEPS, c, point, l->points);
    ZERO(moves, STEPS * c);
    for (size_t r = 0; r < STEPS; r++) {
        l->steps[r] = ldexp(reach, -2 * (int)r);
        DENSE->add_scaled(c, l->steps[r], l->direction, moves + r * c);
    }
    TRY(on_manifold(s->w, RETRACT, STEPS, moves, l->points));
    for (size_t r = 0; r < STEPS && along->kind != CURVED; r++) /* as rounding left them */
        l->steps[r] = l->points[r * c + l->axis] - point[l->axis];
    return CPGD_OK;
}

/* claims[count]: the derivative under test, as the model gives it at these points. */
static cpgd_status ask_model(const derivative_test *t, size_t count, const double *points,
                             const double *g, double *claims)
{
    worker *w = t->check->w;
    const size_t c = w->problem->coordinates, width = t->second ? c * c : c;
    SCRATCH(w->scratch, double, given, count * width);
    if (t->second) {
        cpgd__mark_unwritten(count * width, given);
        TRY(CALL_MODEL(w, hessian, count, points, g, given));
        TRY(cpgd__check_output(count * width, given, "the model's hessian"));
    } else {
        TRY(cpgd__call_adjoint(w, count, points, g, claims, given));
    }
    for (size_t i = 0; i < count; i++, given += width)
        claims[i] = t->second ? given[t->axis * c + t->across] : DENSE->dot(c, given, t->direction);
    return CPGD_OK;
}

static cpgd_status test_derivative(void *context, const double *g, finding *out)
{
    const derivative_test *t = context;
    model_check *s = t->check;
    const size_t c = s->model.coordinates;
    const double *gradient = s->gradients + t->point * c;
    if (g != s->g)
        TRY(cpgd__evaluate_points(s, g));
    line_values l = {STEPS, .start = s->values[t->point], .size = s->size, .leverage = s->leverage};
    double claimed = DENSE->dot(c, gradient, t->direction), *slopes = NULL;
    if (t->second)
        TAKE(s->w->scratch, slopes, STEPS * c);
    COPY(l.steps, t->steps, STEPS);
    TRY(cpgd__call_adjoint(s->w, STEPS, t->points, g, l.values, slopes));
    if (t->second) {
        double claims[CHECKED_POINTS];
        TRY(ask_model(t, CHECKED_POINTS, s->points, g, claims));
        claimed = claims[t->point];
        l.start = gradient[t->across];
        l.size = s->size / s->extents[t->across];
        for (size_t i = 0; i < CHECKED_POINTS; i++)
            l.size = fmax(l.size, fabs(s->gradients[i * c + t->across]));
        l.leverage *= s->size > 0 ? l.size / s->size : 0;
        for (size_t r = 0; r < STEPS; r++)
            l.values[r] = slopes[r * c + t->across];
    }
    *out = cpgd__judge_derivative(&l, claimed);
    s->is_single |= out->is_single;
    if (out->wrong) {
        double claims[STEPS];
        TRY(ask_model(t, STEPS, t->points, g, claims));
        *out = cpgd__confirm_fault(l, claims, *out);
    }
    return CPGD_OK;
}

/* The adjoint gives the same without gradients, and for one point at a time. */
static cpgd_status check_batches(model_check *s)
{
    const size_t c = s->model.coordinates;
    TRY(cpgd__evaluate_points(s, s->g));
    for (size_t i = CHECKED_POINTS; i-- > 0;) {
        double alone;
        TRY(cpgd__call_adjoint(s->w, 1, s->points + i * c, s->g, &alone, NULL));
        if (judge_value(s->values[i], alone, value_scale(s)).wrong)
            return FAULT(
                "The model's %s depends on the batch: at %s, <phi, g> is %.6g as point %zu "
                "of %d, but %.6g alone.",
                s->model.ops.adjoint ? "adjoint" : "phi",
                cpgd__point_text(c, s->points + i * c).text, s->values[i], i, CHECKED_POINTS,
                alone);
    }
    return CPGD_OK;
}

static cpgd_status check_line(derivative_test *l)
{
    model_check *s = l->check;
    const size_t c = s->model.coordinates;
    const arena_mark mark = mark_of(s->w->scratch);
    finding v;
    TRY(lay_line(l));
    TRY(cpgd__locate_fault(s->w->scratch, test_derivative, l, s->model.features, s->g, &v));
    cpgd__release(s->w->scratch, mark);
    TRY(v.wrong ? check_batches(s) : CPGD_OK); /* which would be the cause */
    const words at = cpgd__point_text(c, s->points + l->point * c);
    if (v.wrong && l->second)
        return FAULT("The model's hessian is wrong at %s, in coordinates %zu and %zu, for %s: it "
                     "gives %.6g, but differences give %.6g.",
                     at.text, l->axis, l->across, v.where.text, v.claimed, v.found);
    if (v.wrong)
        return FAULT("The model's %s is wrong at %s, %s coordinate %zu, for %s: it gives %.6g, but "
                     "differences give %.6g.",
                     s->model.ops.adjoint ? "adjoint's gradient" : "grad_phi", at.text,
                     fabs(l->direction[l->axis]) == 1 ? "in" : "along a tangent mostly in", l->axis,
                     v.where.text, v.claimed, v.found);
    return CPGD_OK;
}

/* In many dimensions the points share the directions out between them. */
static cpgd_status check_derivatives(model_check *s, bool second)
{
    const size_t c = s->model.coordinates, d = s->w->problem->dimension;
    const size_t all = second ? d * d : d,
                 each = MIN(all, MAX(FEWEST_DIRECTIONS, divide_up(d, CHECKED_POINTS)));
    SCRATCH(s->w->scratch, double, frame, d * c);
    TRY(cpgd__evaluate_points(s, s->g));
    for (size_t i = 0; i < CHECKED_POINTS; i++) {
        TRY(on_manifold(s->w, FRAME, 1, s->points + i * c, frame));
        for (size_t turn = i * each; turn < (i + 1) * each; turn++) {
            derivative_test l = {
                s, i, 0, (turn + turn / d) % d, second, .direction = frame + turn % d * c};
            TRY(check_line(&l));
        }
    }
    return CPGD_OK;
}

/* The output f of some forward, to be compared with the adjoint of the model under test. */
typedef struct pairing {
    model_check *check;
    double masses[CHECKED_POINTS], *f;
} pairing;

static cpgd_status test_pairing(void *context, const double *g, finding *out)
{
    const pairing *t = context;
    model_check *s = t->check;
    TRY(cpgd__evaluate_points(s, g));
    *out = judge_value(DENSE->dot(s->model.features, t->f, g),
                       DENSE->dot(CHECKED_POINTS, t->masses, s->values), value_scale(s));
    return CPGD_OK;
}

static cpgd_status check_forward(pairing *t)
{
    model_check *s = t->check;
    finding v;
    TRY(cpgd__locate_fault(s->w->scratch, test_pairing, t, s->model.features, s->g, &v));
    if (v.wrong)
        return FAULT("The model's forward and %s disagree for %s: a sum over %d particles is %.6g "
                     "by the first and %.6g by the second.",
                     s->model.ops.adjoint ? "adjoint" : "phi", v.where.text, CHECKED_POINTS,
                     v.claimed, v.found);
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
        TRY(check_derivatives(s, false)); /* first, since they show the precision */
        TRY(check_batches(s));
        TRY(given.forward ? check_forward(&t) : CPGD_OK);
    }
    if (OFFERS(s->w->problem, hessian))
        TRY(check_derivatives(s, true));
    TRY(cpgd__check_seams(s));
    TRY(cpgd__evaluate_points(s, s->g));
    return cpgd__check_options(s);
}

/* The loss has uneven curvatures, for the interaction matrix. */
cpgd_status cpgd_check_model(cpgd_manifold *manifold, cpgd_model *model)
{
    TRY(require_match(manifold, model));
    TRY(cpgd__require_blas());
    OWNED_ARRAY double *weights = NULL;
    OWNED(loss) *squared = NULL, *loss = NULL;
    TRY(ALLOCATE(weights, model->features));
    for (size_t k = 0; k < model->features; k++)
        weights[k] = 1 + 0.5 * sin((double)k);
    TRY(cpgd_loss_squared(model->features, weights, &squared));
    TRY(cpgd_loss_weighted(squared, weights, &loss));
    worker w;
    model_check s = {&w, .model = {1, model->ops, model->user, model->coordinates, model->features,
                                   .built_in = model->built_in, model->runs, model->most_entries}};
    const problem p = problem_from(manifold, &s.model, loss, 1);
    SCOPED(cpgd__workspace_end) workspace space;
    TRY(cpgd__workspace_start(&space, &p, &w));
    space.cache_limit = 0;
    return cpgd__public(check_model(&s));
}
