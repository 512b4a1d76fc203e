#include "loss/loss.h"

#include "simd/dense.h"

#include <math.h>

/* Pointwise values are summed in pieces that stay in the first-level cache. */
enum { PIECE = 512 };

/* Differences of the gradient. A step is a share of f, and changes by a factor at each of a few
 * tries: up while its effect is under `visible` times g, and down and back while it is refused. */
enum { STEP_TRIES = 8 };
static const double difference_share = 1e-6, visible = 1e-10, lengthen = 100, shorten = -30;
static const double weak_response = 1e-2;     /* of g, to a move by f's own size: move further */
static const double diagonal_mismatch = 1e-4; /* well above the error of those differences */
static const double inverse_golden_ratio = 0.6180339887498949;

cpgd_status cpgd_loss_custom(const cpgd_loss_ops *ops, void *user, size_t features, cpgd_loss **out)
{
    REQUIRE_OUT(out);
    cpgd_loss_ops table;
    TRY(COPY_TABLE(ops, table));
    REQUIRE(table.pointwise || (table.value && table.gradient),
            "A loss needs `value` and `gradient`, or `pointwise`.");
    REQUIRE_COUNT(features);
    TRY(ALLOCATE(*out, 1));
    **out = (cpgd_loss){1, table, user, .features = features};
    return CPGD_OK;
}

cpgd_status cpgd__loss_built_in(const cpgd_loss_ops *ops, void *user, size_t features,
                                cpgd_loss **out)
{
    const cpgd_status status = cpgd_loss_custom(ops, user, features, out);
    if (status != CPGD_OK && ops->destroy)
        ops->destroy(user);
    return status;
}

void cpgd_loss_free(cpgd_loss *loss)
{
    if (!loss || !let_go(&loss->references))
        return;
    if (loss->ops.destroy)
        loss->ops.destroy(loss->user);
    free(loss);
}

static cpgd_status check_value(double value)
{
    if (value == INFINITY)
        return FAIL(INFEASIBLE, "The loss is not finite at this measure.");
    return cpgd__check_output(1, &value, "the loss's value");
}

/* Any of value, g and h may be NULL. */
static cpgd_status pointwise(const cpgd_loss *loss, size_t first, size_t length, const double *f,
                             double *value, double *g, double *h)
{
    double values[PIECE], unwanted[PIECE], total = 0, lost = 0;
    for (size_t k = 0; k < length; k += PIECE) {
        const size_t count = MIN(PIECE, length - k);
        double *slopes = g ? g + k : unwanted, *curvatures = h ? h + k : NULL;
        mark_terms(0, count, values, slopes, curvatures);
        TRY(cpgd__callback_status(
            loss->ops.pointwise(loss->user, first + k, count, f + k, values, slopes, curvatures),
            "the loss's pointwise"));
        const double part = DENSE->sum(count, values);
        TRY(check_value(part));
        TRY(cpgd__check_output(count, slopes, "the loss's slopes"));
        /* Compensated, so that the rounding of J does not grow with the number of features. */
        const double next = total + (part - lost);
        lost = (next - total) - (part - lost);
        total = next;
    }
    if (value)
        *value = total;
    return check_value(total);
}

static cpgd_status gradient(const cpgd_loss *loss, const double *f, double *g)
{
    if (loss->ops.pointwise)
        return pointwise(loss, 0, loss->features, f, NULL, g, NULL);
    cpgd__mark_unwritten(loss->features, g);
    TRY(cpgd__callback_status(loss->ops.gradient(loss->user, f, g), "the loss's gradient"));
    return cpgd__check_output(loss->features, g, "the loss's gradient");
}

cpgd_status cpgd__loss_evaluate(const cpgd_loss *loss, size_t first, size_t length, const double *f,
                                double *value, double *g)
{
    if (loss->ops.pointwise)
        return pointwise(loss, first, length, f, value, g, NULL);
    if (loss->blocks) {
        *value = loss->value_and_gradient(loss->user, f, g);
        return check_value(*value);
    }
    *value = NAN;
    TRY(cpgd__callback_status(loss->ops.value(loss->user, f, value), "the loss's value"));
    TRY(check_value(*value));
    return gradient(loss, f, g);
}

/* (grad R(f + step v) - g) / step */
static cpgd_status difference(const cpgd_loss *loss, arena *scratch, const double *f,
                              const double *g, const double *v, double step, double *out)
{
    const size_t n = loss->features;
    const arena_mark mark = mark_of(scratch);
    SCRATCH(scratch, double, moved, n);
    for (size_t k = 0; k < n; k++)
        moved[k] = f[k] + step * v[k];
    double value; /* asked for too, since only the value need notice the edge of the domain */
    const cpgd_status status = cpgd__loss_evaluate(loss, 0, n, moved, &value, out);
    for (size_t k = 0; k < n && status == CPGD_OK; k++)
        out[k] = (out[k] - g[k]) / step;
    cpgd__release(scratch, mark);
    return status;
}

/* A size for changes in f. At f = 0 only the gradient hints at one. */
static double typical_size(size_t n, const double *f, const double *g)
{
    const double of_f = DENSE->largest(n, f), of_g = DENSE->largest(n, g);
    return of_f > 0 ? of_f : of_g > 0 ? of_g : 1;
}

/* Shortens a step that leaves the domain, and lengthens one that is lost in the rounding of g. */
static cpgd_status careful_difference(const cpgd_loss *loss, arena *scratch, const double *f,
                                      const double *g, const double *v, double step, double *out)
{
    const size_t n = loss->features;
    const double rounding = visible * DENSE->largest(n, g);
    cpgd_status status = difference(loss, scratch, f, g, v, step, out);
    for (int tries = 0; tries < STEP_TRIES && status == CPGD_OK; tries++) {
        if (fabs(step) * DENSE->largest(n, out) >= rounding)
            return CPGD_OK;
        step *= lengthen;
        status = difference(loss, scratch, f, g, v, step, out);
    }
    for (int tries = 0; tries < STEP_TRIES && is_refusal(status); tries++) {
        step /= shorten;
        status = difference(loss, scratch, f, g, v, step, out);
    }
    return status;
}

cpgd_status cpgd__loss_hessian_products(const cpgd_loss *loss, arena *scratch, const double *f,
                                        const double *g, size_t count, const double *vectors,
                                        double *out)
{
    const size_t n = loss->features;
    if (loss->ops.hessian_times) {
        cpgd__mark_unwritten(count * n, out);
        TRY(cpgd__callback_status(loss->ops.hessian_times(loss->user, f, count, vectors, out),
                                  "the loss's hessian_times"));
        return cpgd__check_output(count * n, out, "the loss's hessian_times");
    }
    const double change = difference_share * typical_size(n, f, g);
    for (size_t e = 0; e < count * n; e += n) {
        const double length = DENSE->largest(n, vectors + e);
        if (length > 0)
            TRY(careful_difference(loss, scratch, f, g, vectors + e, change / length, out + e));
        else
            ZERO(out + e, n);
    }
    return CPGD_OK;
}

/* The Hessian times a `v` whose entries have the sizes of those of f. */
static cpgd_status probe(const cpgd_loss *loss, arena *scratch, const double *f, const double *g,
                         const double *v, double *out)
{
    return loss->ops.hessian_times
               ? cpgd__loss_hessian_times(loss, scratch, f, g, v, out)
               : careful_difference(loss, scratch, f, g, v, difference_share, out);
}

/* A direction that moves each feature by a share of its own size, as a log-likelihood needs,
 * except where the gradient would not show so small a move. */
static void probe_direction(size_t n, const double *f, const double *g, const double *change,
                            double *v)
{
    const double size = typical_size(n, f, g);
    for (size_t k = 0; k < n; k++)
        if (!change)
            v[k] = f[k] != 0 ? fabs(f[k]) : size;
        else if (fabs(change[k]) < weak_response * fabs(g[k]))
            v[k] = MAX(v[k], size);
}

/* A diagonal Hessian scales two unrelated directions alike, and no other does. */
static cpgd_status probe_curvature(const cpgd_loss *loss, arena *scratch, const double *f,
                                   const double *g, double *h, bool *diagonal)
{
    const size_t n = loss->features;
    SCRATCH(scratch, double, v, n);
    SCRATCH(scratch, double, other, n);
    SCRATCH(scratch, double, change, n);
    probe_direction(n, f, g, NULL, v);
    TRY(probe(loss, scratch, f, g, v, change));
    probe_direction(n, f, g, change, v);
    TRY(probe(loss, scratch, f, g, v, h));
    for (size_t k = 0; k < n; k++) /* an irrational stride, so that no pattern repeats */
        other[k] = v[k] * (2 * fmod(inverse_golden_ratio * (double)(k * k + k + 1), 1) - 1);
    TRY(probe(loss, scratch, f, g, other, change));
    double mismatch = 0, total = 0;
    for (size_t k = 0; k < n; k++) {
        h[k] = MAX(h[k] / v[k], 0);
        mismatch += fabs((change[k] - h[k] * other[k]) * v[k]);
        total += fabs(change[k] * v[k]);
    }
    *diagonal = mismatch <= diagonal_mismatch * total;
    const double high = DENSE->largest(n, h), low = DENSE->least(n, h);
    /* Models are faster with a constant curvature, so the noise of the differences is removed. */
    if (!*diagonal || high - low <= difference_share * high) {
        const double level = *diagonal ? DENSE->sum(n, h) / (double)n : total / DENSE->dot(n, v, v);
        for (size_t k = 0; k < n; k++)
            h[k] = level;
    }
    return CPGD_OK;
}

cpgd_status cpgd__loss_curvature(const cpgd_loss *loss, arena *scratch, const double *f,
                                 const double *g, double *h, bool *diagonal)
{
    const arena_mark mark = mark_of(scratch);
    *diagonal = true;
    if (loss->ops.pointwise) {
        TRY(pointwise(loss, 0, loss->features, f, NULL, NULL, h));
    } else if (loss->ops.curvature) {
        cpgd__mark_unwritten(loss->features, h);
        TRY(cpgd__callback_status(loss->ops.curvature(loss->user, f, h), "the loss's curvature"));
    } else if (loss->has_full_hessian) {
        *diagonal = false;
        for (size_t k = 0; k < loss->features; k++)
            h[k] = 1;
    } else {
        TRY(probe_curvature(loss, scratch, f, g, h, diagonal));
    }
    cpgd__release(scratch, mark);
    return cpgd__check_output(loss->features, h, "the loss's curvature");
}
