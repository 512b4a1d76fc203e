#include "check/check.h"

#include "simd/dense.h"

enum { DIRECTIONS = 3 };
/* Nothing tells the scale on which R changes, so steps start at this power of two times f, and
 * convexity is tried at every second power of ten between these. */
enum { LONGEST_STEP = 36, NEAREST_CONVEXITY = -1, FARTHEST_CONVEXITY = 11 };
static const double as_zero = 1e-100; /* of the largest feature: too small to give a step's size */
static const double next_place = 0.3; /* of a direction, which leaves a positive feature positive */

typedef struct loss_check {
    const cpgd_loss *loss;
    arena *scratch;
    generator random;
    double *f, *g, *h, value; /* where it is being checked */
    double *moved, *slopes, *direction;
    bool by_products; /* `h` comes from hessian_times */
} loss_check;

/* A far step may well leave the domain or overflow. */
static bool is_out_of_range(cpgd_status status)
{
    return is_refusal(status) || status == CPGD_ERROR_NUMERIC;
}

/* R and its gradient at f + step v; NaN out of range. */
static cpgd_status evaluate_along(loss_check *s, const double *v, double step, double *value)
{
    const size_t n = s->loss->features;
    COPY(s->moved, s->f, n);
    DENSE->add_scaled(n, step, v, s->moved);
    const cpgd_status status = cpgd__loss_evaluate(s->loss, 0, n, s->moved, value, s->slopes);
    if (!is_out_of_range(status))
        return status;
    *value = NAN;
    return CPGD_OK;
}

/* R along v, or with `weights` their product with its gradient. */
static cpgd_status sample_line(loss_check *s, const double *v, const double *weights,
                               line_values *l)
{
    const size_t n = s->loss->features;
    *l = (line_values){MOST_STEPS, .start = weights ? DENSE->dot(n, weights, s->g) : s->value};
    l->size = fabs(l->start);
    l->argument = 1; /* a direction is about as large as f */
    for (size_t k = 0; k < n; k++) {
        l->size += weights ? fabs(weights[k] * s->g[k]) : 0;
        l->leverage += fabs((weights ? weights[k] * s->h[k] : s->g[k]) * s->f[k]);
    }
    for (size_t r = 0; r < l->count; r++) {
        l->steps[r] = ldexp(1, LONGEST_STEP - 2 * (int)r);
        TRY(evaluate_along(s, v, l->steps[r], &l->values[r]));
        if (weights && !isnan(l->values[r]))
            l->values[r] = DENSE->dot(n, weights, s->slopes);
    }
    return CPGD_OK;
}

/* The claimed change of each slope along `direction`, over that feature's own change. In a product
 * the direction comes second, so that a callback that mixes up its vectors shows too. */
static cpgd_status claim_curvature(loss_check *s, const double *f, const double *g, double *h)
{
    const size_t n = s->loss->features;
    if (!s->by_products)
        return cpgd__loss_curvature(s->loss, s->scratch, f, g, h, &(bool){false});
    const arena_mark mark = mark_of(s->scratch);
    SCRATCH(s->scratch, double, vectors, 4 * n);
    COPY(vectors, f, n);
    COPY(vectors + n, s->direction, n);
    TRY(cpgd__loss_hessian_products(s->loss, s->scratch, f, g, 2, vectors, vectors + 2 * n));
    for (size_t k = 0; k < n; k++)
        h[k] = vectors[3 * n + k] / s->direction[k];
    cpgd__release(s->scratch, mark);
    return CPGD_OK;
}

/* The derivative under test, from the loss's gradient g or curvature h. */
static double claim_of(const loss_check *s, const double *v, const double *weights, const double *g,
                       const double *h)
{
    double sum = 0;
    for (size_t k = 0; k < s->loss->features; k++)
        sum += v[k] * (weights ? weights[k] * h[k] : g[k]);
    return sum;
}

static cpgd_status test_line(loss_check *s, const double *v, const double *weights, finding *out)
{
    line_values l;
    double claims[MOST_STEPS], value;
    TRY(sample_line(s, v, weights, &l));
    *out = cpgd__judge_derivative(&l, claim_of(s, v, weights, s->g, s->h));
    if (!out->wrong)
        return CPGD_OK;
    SCRATCH(s->scratch, double, h, s->loss->features);
    for (size_t r = 0; r < l.count; r++) {
        TRY(evaluate_along(s, v, l.steps[r], &value));
        cpgd_status status = isnan(value) ? REJECTED : CPGD_OK;
        if (weights && status == CPGD_OK)
            status = claim_curvature(s, s->moved, s->slopes, h);
        TRY(is_out_of_range(status) ? CPGD_OK : status);
        claims[r] = status == CPGD_OK ? claim_of(s, v, weights, s->slopes, h) : NAN;
    }
    *out = cpgd__confirm_fault(l, claims, *out);
    /* A loss that saturates may round to a constant while its derivatives are not yet zero. */
    out->wrong &= out->found != 0;
    return CPGD_OK;
}

static cpgd_status test_gradient(void *context, const double *v, finding *out)
{
    return test_line(context, v, NULL, out);
}

/* All features move, so that a Hessian that is not diagonal shows too. */
static cpgd_status test_curvature(void *context, const double *weights, finding *out)
{
    loss_check *s = context;
    SCRATCH(s->scratch, double, per_length, s->loss->features);
    for (size_t k = 0; k < s->loss->features; k++)
        per_length[k] = weights[k] / s->direction[k];
    return test_line(s, s->direction, per_length, out);
}

static cpgd_status check_curvature(loss_check *s, bool by_products)
{
    const size_t n = s->loss->features;
    finding v;
    s->by_products = by_products;
    TRY(claim_curvature(s, s->f, s->g, s->h));
    TRY(cpgd__locate_fault(s->scratch, test_curvature, s, n, s->direction, &v));
    if (v.wrong)
        return FAULT("The loss's %s is wrong for %s: it gives %.6g, but differences of the "
                     "gradient give %.6g.",
                     by_products ? "hessian_times" : "curvature", v.where.text, v.claimed, v.found);
    return CPGD_OK;
}

/* Ranges of a pointwise loss must give what the whole does. */
static cpgd_status check_ranges(loss_check *s)
{
    const size_t n = s->loss->features, first = n / 3 + 1;
    double unused;
    if (first >= n)
        return CPGD_OK;
    TRY(cpgd__loss_evaluate(s->loss, first, n - first, s->f + first, &unused, s->slopes));
    const double size = DENSE->largest(n, s->g);
    for (size_t k = first; k < n; k++)
        if (judge_value(s->slopes[k - first], s->g[k], size).wrong)
            return FAULT("The loss's pointwise is wrong for feature %zu: its slope is %.6g in a "
                         "range from feature %zu on, but %.6g in the whole.",
                         k, s->slopes[k - first], first, s->g[k]);
    return CPGD_OK;
}

static cpgd_status check_convexity(loss_check *s, double step)
{
    const size_t n = s->loss->features;
    double value, rise = 0, size = 0;
    TRY(evaluate_along(s, s->direction, step, &value));
    for (size_t k = 0; k < n && !isnan(value); k++) {
        rise += (s->slopes[k] - s->g[k]) * s->direction[k];
        size += (fabs(s->slopes[k]) + fabs(s->g[k])) * fabs(s->direction[k]);
    }
    if (rise < -AGREEMENT * size)
        return FAULT("The loss is not convex: its slope falls by %.6g along a line.", -rise);
    return CPGD_OK;
}

/* Each feature moves by about its own size, which keeps a positive one positive. */
static void choose_direction(loss_check *s, bool upwards)
{
    const size_t n = s->loss->features;
    const double largest = DENSE->largest(n, s->f), usual = largest > 0 ? largest : 1;
    for (size_t k = 0; k < n; k++) {
        const double size = fabs(s->f[k]) > as_zero * usual ? fabs(s->f[k]) : usual;
        const double sign = upwards || cpgd__uniform(&s->random) < 0.5 ? 1 : -1;
        s->direction[k] = sign * (upwards ? usual : size) * (0.5 + cpgd__uniform(&s->random));
    }
}

static cpgd_status check_gradient(loss_check *s)
{
    finding v;
    TRY(cpgd__locate_fault(s->scratch, test_gradient, s, s->loss->features, s->direction, &v));
    if (v.wrong)
        return FAULT("The loss's %s is wrong for %s: it gives %.6g, but differences of the value "
                     "give %.6g.",
                     s->loss->ops.pointwise ? "slope" : "gradient", v.where.text, v.claimed,
                     v.found);
    return CPGD_OK;
}

static cpgd_status check_the_rest(loss_check *s)
{
    const cpgd_loss_ops *ops = &s->loss->ops;
    TRY(ops->pointwise ? check_ranges(s) : CPGD_OK);
    TRY(ops->pointwise || ops->curvature ? check_curvature(s, false) : CPGD_OK);
    TRY(ops->hessian_times ? check_curvature(s, true) : CPGD_OK);
    for (int power = NEAREST_CONVEXITY; power <= FARTHEST_CONVEXITY; power += 2)
        TRY(check_convexity(s, pow(10, power)));
    return CPGD_OK;
}

static cpgd_status check_loss(loss_check *s, const double *f)
{
    const size_t n = s->loss->features;
    TRY(cpgd__require_finite(n, f, "f"));
    TAKE(s->scratch, s->f, 6 * n);
    s->g = s->f + n;
    s->h = s->g + n;
    s->moved = s->h + n;
    s->slopes = s->moved + n;
    s->direction = s->slopes + n;
    cpgd__seed(&s->random, 0);
    /* Many a wrong gradient is right at zero or at a perfect fit, so f moves between the checks. */
    for (int turn = 0; turn < 2 * DIRECTIONS; turn++) {
        double value;
        COPY(s->f, f, turn % DIRECTIONS ? 0 : n);
        TRY(cpgd__loss_evaluate(s->loss, 0, n, s->f, &s->value, s->g));
        choose_direction(s, turn % DIRECTIONS == 0);
        TRY(turn < DIRECTIONS ? check_gradient(s) : check_the_rest(s));
        TRY(evaluate_along(s, s->direction, next_place, &value));
        COPY(s->f, s->moved, isnan(value) ? 0 : n);
    }
    return CPGD_OK;
}

cpgd_status cpgd_check_loss(cpgd_loss *loss, const double *f)
{
    REQUIRE_POINTER(loss);
    LOCAL_ARENA(scratch);
    return cpgd__public(check_loss(&(loss_check){loss, .scratch = &scratch}, f));
}
