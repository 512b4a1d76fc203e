/* Where a manifold gives one point two sets of coordinates, phi must not tell them apart: at the
 * two ends of a period, and at the two ends of an axis. The solver moves and merges atoms across
 * both. */
#include "check/check.h"

#include "evaluate/calls.h"
#include "simd/dense.h"

enum { ENDS = 2 * CHECKED_POINTS };

typedef struct seam {
    model_check *check;
    double *points;       /* [2][CHECKED_POINTS][coordinates]: on one side, and then on the other */
    double *gradients;    /* the same; NULL if only values are compared */
    double parity;        /* by which phi is multiplied on the other side */
    size_t point, column; /* of the latest fault: 0 for the value, or 1 + a slope's coordinate */
} seam;

/* Keeps a fault, unless a value has been found to jump already. */
static void compare(seam *t, size_t point, size_t column, finding found, finding *out)
{
    if (!found.wrong || out->wrong)
        return;
    *out = found;
    t->point = point;
    t->column = column;
}

static cpgd_status test_seam(void *context, const double *g, finding *out)
{
    seam *t = context;
    model_check *s = t->check;
    const size_t c = s->model.coordinates, side = CHECKED_POINTS * c;
    double u[ENDS];
    TRY(cpgd__evaluate_points(s, g));
    TRY(cpgd__call_adjoint(s->w, ENDS, t->points, g, u, t->gradients));
    s->size = MAX(s->size, DENSE->largest(ENDS, u));
    *out = (finding){0};
    for (size_t i = 0; i < CHECKED_POINTS; i++)
        compare(t, i, 0, judge_value(u[i], t->parity * u[CHECKED_POINTS + i], value_scale(s)), out);
    if (!t->gradients || s->size == 0 || s->w->problem->has_kinks)
        return CPGD_OK;
    TRY(on_manifold(s->w, FLATTEN, ENDS, t->points, t->gradients));
    for (size_t k = 0; k < c; k++) {
        double steepest = s->size / s->extents[k];
        for (size_t e = k; e < side; e += c)
            steepest = MAX(steepest, MAX(fabs(s->gradients[e]), fabs(t->gradients[e])));
        const double scale = steepest * value_scale(s) / s->size;
        for (size_t e = k; e < side && s->extents[k] > 0; e += c)
            compare(t, e / c, 1 + k, judge_value(t->gradients[e], t->gradients[side + e], scale),
                    out);
    }
    return CPGD_OK;
}

static cpgd_status check_period(seam t, size_t k, double period)
{
    model_check *s = t.check;
    const size_t c = s->model.coordinates;
    finding v;
    repeat_row(2, CHECKED_POINTS * c, s->points, t.points);
    for (size_t i = 0; i < ENDS; i++)
        t.points[i * c + k] = i < CHECKED_POINTS ? 0 : nextafter(period, 0);
    TRY(cpgd__locate_fault(s->w->scratch, test_seam, &t, s->model.features, s->g, &v));
    if (!v.wrong)
        return CPGD_OK;
    const words at = cpgd__point_text(c, t.points + t.point * c);
    if (!t.column)
        return FAULT("The model's phi jumps across the seam of coordinate %zu at %s, for %s: it is "
                     "%.6g there, but %.6g at the period, %.6g.",
                     k, at.text, v.where.text, v.claimed, v.found, period);
    return FAULT(
        "The model's slope in coordinate %zu jumps across the seam of coordinate %zu at %s, "
        "for %s: it is %.6g there, but %.6g at the period, %.6g.",
        t.column - 1, k, at.text, v.where.text, v.claimed, v.found, period);
}

/* The slopes need no test, since they have been checked against the values at both ends. */
static cpgd_status check_parity(seam t, size_t first, size_t count, double parity)
{
    model_check *s = t.check;
    const size_t c = s->model.coordinates;
    finding v;
    repeat_row(2, CHECKED_POINTS * c, s->points, t.points);
    for (size_t e = CHECKED_POINTS * count; e < ENDS * count; e++)
        t.points[e / count * c + first + e % count] *= -1;
    t.gradients = NULL;
    t.parity = parity;
    TRY(cpgd__locate_fault(s->w->scratch, test_seam, &t, s->model.features, s->g, &v));
    if (v.wrong)
        return FAULT("The model's phi is not %s on the axes at %s, for %s: it is %.6g there, but "
                     "%.6g with coordinates %zu to %zu negated.",
                     parity > 0 ? "even" : "odd", cpgd__point_text(c, t.points + t.point * c).text,
                     v.where.text, v.claimed, parity * v.found, first, first + count - 1);
    return CPGD_OK;
}

/* The coordinates of `factor` start at `first`. */
static cpgd_status check_factor(seam t, const cpgd_manifold *factor, size_t first)
{
    if (factor->traits & IS_SPHERE && factor->traits & HAS_HIDDEN_SEAMS) /* the axes */
        return check_parity(t, first, factor->coordinates, factor->traits & HAS_ODD_AXES ? -1 : 1);
    for (size_t p = 0; p < 2 && factor->parts[p]; first += factor->parts[p++]->coordinates)
        TRY(check_factor(t, factor->parts[p], first));
    for (size_t k = 0; k < factor->coordinates && !factor->parts[0]; k++)
        if (factor->axes[k].kind == PERIODIC)
            TRY(check_period(t, first + k, factor->axes[k].upper));
    return CPGD_OK;
}

cpgd_status cpgd__check_seams(model_check *s)
{
    seam t = {.check = s, .parity = 1};
    TAKE(s->w->scratch, t.points, ENDS * s->model.coordinates);
    TAKE(s->w->scratch, t.gradients, ENDS * s->model.coordinates);
    return check_factor(t, s->w->problem->manifold, 0);
}
