#include "loss/augmented.h"

/* The features past those of the base loss start from nothing. */
static void clear_rest(const lagrangian *of, size_t first, size_t length, double *out)
{
    for (size_t k = MAX(first, of->base->features); out && k < first + length; k++)
        out[k - first] = 0;
}

/* Any of the outputs may be NULL. Returns the sum of what it adds to the values. */
static double add_bounds(const lagrangian *of, size_t first, size_t length, const double *f,
                         double *values, double *slopes, double *curvatures)
{
    double sum = 0;
    clear_rest(of, first, length, values);
    clear_rest(of, first, length, slopes);
    clear_rest(of, first, length, curvatures);
    for (size_t e = MAX(first, of->first) - first; e < length; e++) {
        const bound_term term = bound_term_at(of, first + e - of->first, f[e]);
        sum += term.value;
        if (values)
            values[e] += term.value;
        if (slopes)
            slopes[e] += term.slope;
        if (curvatures)
            curvatures[e] += term.curvature;
    }
    return sum;
}

static size_t features_of(const lagrangian *of)
{
    return of->first + of->count;
}

static int pointwise(void *user, size_t first, size_t length, const double *f, double *values,
                     double *slopes, double *curvatures)
{
    const cpgd_loss *base = ((const lagrangian *)user)->base;
    const int code =
        first < base->features
            ? base->ops.pointwise(base->user, first, MIN(length, base->features - first), f, values,
                                  slopes, curvatures)
            : 0;
    add_bounds(user, first, length, f, values, slopes, curvatures);
    return code;
}

static int value(void *user, const double *f, double *out)
{
    const lagrangian *of = user;
    const int code = of->base->ops.value(of->base->user, f, out);
    *out += add_bounds(of, 0, features_of(of), f, NULL, NULL, NULL);
    return code;
}

static int gradient(void *user, const double *f, double *out)
{
    const lagrangian *of = user;
    const int code = of->base->ops.gradient(of->base->user, f, out);
    add_bounds(of, 0, features_of(of), f, NULL, out, NULL);
    return code;
}

static int curvature(void *user, const double *f, double *out)
{
    const lagrangian *of = user;
    const int code = of->base->ops.curvature(of->base->user, f, out);
    add_bounds(of, 0, features_of(of), f, NULL, NULL, out);
    return code;
}

static int hessian_times(void *user, const double *f, size_t count, const double *vectors,
                         double *out)
{
    const lagrangian *of = user;
    const size_t n = features_of(of);
    int code = 0;
    for (size_t i = 0; i < count && !code; i++, vectors += n, out += n) {
        code = of->base->ops.hessian_times(of->base->user, f, 1, vectors, out);
        clear_rest(of, 0, n, out);
        for (size_t e = of->first; e < n; e++)
            out[e] += bound_term_at(of, e - of->first, f[e]).curvature * vectors[e];
    }
    return code;
}

cpgd_status cpgd__loss_augmented(lagrangian *of, cpgd_loss **out)
{
    const cpgd_loss_ops *base = &of->base->ops;
    cpgd_loss_ops ops = {.struct_size = sizeof ops, .flags = base->flags};
    if (base->pointwise) {
        ops.pointwise = pointwise;
    } else {
        ops.value = value;
        ops.gradient = gradient;
        ops.curvature = base->curvature ? curvature : NULL;
        ops.hessian_times = base->hessian_times ? hessian_times : NULL;
    }
    TRY(cpgd__loss_built_in(&ops, of, features_of(of), out));
    (*out)->has_full_hessian = true; /* beside the penalty, no probe could tell */
    for (size_t k = 0; k < of->count; k++)
        (*out)->has_walls |=
            of->lower[k] < of->upper[k] && (isfinite(of->lower[k]) || isfinite(of->upper[k]));
    (*out)->is_quadratic = of->base->is_quadratic && !(*out)->has_walls;
    return CPGD_OK;
}
