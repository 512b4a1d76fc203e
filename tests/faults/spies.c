#include "faults/spies.h"

#include "model/model.h"

#pragma GCC diagnostic ignored "-Wunused-parameter" /* the tables fix the signatures */
/* NOLINTBEGIN(misc-unused-parameters) */

cpgd_model *pixels;
double data[MOST_DATA];
size_t features;

/* The body of a callback that carries out a statement for each i below `count`. */
#define SPY_EACH(name, kind, out, length, count, ...)                                              \
    const bool runs = callback_begin(name, kind);                                                  \
    for (size_t i = 0; runs && i < (count); i++)                                                   \
        __VA_ARGS__;                                                                               \
    return callback_end(0, out, length)

/* Sets `out` to `length` times the tangent at x. */
static void along(const double *x, double length, double *out)
{
    out[0] = -length * x[1];
    out[1] = length * x[0];
}

static double cross(const double *x, const double *v)
{
    return x[0] * v[1] - x[1] * v[0];
}

static void at_angle(double angle, double *x)
{
    x[0] = cos(angle);
    x[1] = sin(angle);
}

static double angle_of(const double *x)
{
    return atan2(x[1], x[0]);
}

static int project(void *user, size_t count, const double *x, double *v)
{
    SPY_EACH("project", IN_PLACE, v, 2 * count, count,
             along(x + 2 * i, cross(x + 2 * i, v + 2 * i), v + 2 * i));
}

static int retract(void *user, size_t count, double *x, const double *v)
{
    SPY_EACH("retract", IN_PLACE, x, 2 * count, count,
             at_angle(angle_of(x + 2 * i) + cross(x + 2 * i, v + 2 * i), x + 2 * i));
}

static int sample(void *user, size_t count, const double *u, double *x)
{
    SPY_EACH("sample", NUMBERS, x, 2 * count, count, at_angle(2 * M_PI * u[i], x + 2 * i));
}

static int difference(void *user, size_t count, const double *x, double *y)
{
    SPY_EACH("difference", IN_PLACE, y, 2 * count, count,
             along(x + 2 * i, remainder(angle_of(y + 2 * i) - angle_of(x + 2 * i), 2 * M_PI),
                   y + 2 * i));
}

static int frame(void *user, size_t count, const double *x, double *out)
{
    SPY_EACH("frame", NUMBERS, out, 2 * count, count, along(x + 2 * i, 1, out + 2 * i));
}

static int walls(void *user, size_t count, const double *x, double *v)
{
    SPY("walls", IN_PLACE, v, 2 * count, 0);
}

const cpgd_manifold_ops plain_circle = {sizeof plain_circle,     hand_in, project, retract, sample,
                                        .flags = CPGD_CONCURRENT};
const cpgd_manifold_ops full_circle = {sizeof full_circle, hand_in, project, retract,        sample,
                                       difference,         frame,   walls,   CPGD_CONCURRENT};

/* ((1 + <x, centre k>) / 2)^8, or for an `axis` of 0 or 1 its derivative. */
static double bump(const double *x, size_t k, size_t axis)
{
    static const double cosines[BUMPS] = {1,  0.866,  0.5,  0, -0.5, -0.866,
                                          -1, -0.866, -0.5, 0, 0.5,  0.866};
    const double centre[] = {cosines[k], cosines[(k + 9) % BUMPS]};
    const double t = (1 + x[0] * centre[0] + x[1] * centre[1]) / 2, cube = t * t * t;
    return cube * cube * t * (axis < 2 ? 4 * centre[axis] : t);
}

enum { VALUE = 2 };

static int phi(void *user, size_t count, const double *x, double *out)
{
    SPY_EACH("phi", NUMBERS, out, count * BUMPS, count * BUMPS,
             out[i] = bump(x + i / BUMPS * 2, i % BUMPS, VALUE));
}

static int grad_phi(void *user, size_t count, const double *x, double *out)
{
    SPY_EACH("grad_phi", NUMBERS, out, 2 * count * BUMPS, 2 * count * BUMPS,
             out[i] = bump(x + i / BUMPS / 2 * 2, i % BUMPS, i / BUMPS % 2));
}

typedef struct range {
    size_t first, length;
} range;

static int range_new(void *user, void **out)
{
    SPY("workspace_new", HANDLE, NULL, 0, (*out = calloc(1, sizeof(range))) == NULL);
}

static void range_free(void *own)
{
    free(own);
}

static int select_range(void *own, size_t first, size_t length)
{
    SPY_EACH("select", NOTHING, NULL, 0, 1, *(range *)own = (range){first, length});
}

static double fit_at(size_t k, size_t count, const double *x, const double *masses)
{
    double sum = 0;
    for (size_t i = 0; i < count; i++)
        sum += masses[i] * bump(x + 2 * i, k, VALUE);
    return sum;
}

static int forward(void *own, size_t count, const double *x, const double *masses, double *f)
{
    const range *r = own;
    SPY_EACH("forward", NUMBERS, f, r->length, r->length,
             f[i] = fit_at(r->first + i, count, x, masses));
}

static void adjoint_at(const range *r, const double *x, const double *g, double *value,
                       double *gradient)
{
    for (size_t axis = gradient ? 0 : VALUE; axis <= VALUE; axis++) {
        double sum = 0;
        for (size_t k = 0; k < r->length; k++)
            sum += g[k] * bump(x, r->first + k, axis);
        *(axis == VALUE ? value : gradient + axis) = sum;
    }
}

static int adjoint(void *own, size_t count, const double *x, const double *g, double *values,
                   double *gradients)
{
    SPY_EACH("adjoint", NUMBERS, gradients ? gradients : values, count, count,
             adjoint_at(own, x + 2 * i, g, values + i, gradients ? gradients + 2 * i : NULL));
}

const cpgd_model_ops plain_bumps = {sizeof plain_bumps, hand_in, .phi = phi, .grad_phi = grad_phi};
const cpgd_model_ops sampled_bumps = {sizeof sampled_bumps,
                                      hand_in,
                                      range_new,
                                      range_free,
                                      .forward = forward,
                                      .adjoint = adjoint,
                                      .select = select_range,
                                      .flags = CPGD_CONCURRENT};

#define HAND_ON(name, kind, out, length, ...)                                                      \
    SPY(#name, kind, out, length, pixels->ops.name(__VA_ARGS__))

static int pixels_new(void *user, void **out)
{
    HAND_ON(workspace_new, HANDLE, NULL, 0, pixels->user, out);
}

static void pixels_free(void *own)
{
    pixels->ops.workspace_free(own);
}

static int pixels_forward(void *own, size_t count, const double *x, const double *masses, double *f)
{
    HAND_ON(forward, NUMBERS, f, features, own, count, x, masses, f);
}

static int pixels_adjoint(void *own, size_t count, const double *x, const double *g, double *values,
                          double *gradients)
{
    HAND_ON(adjoint, NUMBERS, values, count, own, count, x, g, values, gradients);
}

static int hessian(void *own, size_t count, const double *x, const double *g, double *out)
{
    HAND_ON(hessian, NUMBERS, out, count, own, count, x, g, out);
}

static int resolution(void *own, double *lengths)
{
    HAND_ON(resolution, NUMBERS, lengths, 1, own, lengths);
}

static int reach(void *own, double tolerance, double *radii)
{
    HAND_ON(reach, NUMBERS, radii, 1, own, tolerance, radii);
}

static int interaction(void *own, size_t count, const double *x, const double *h, double tolerance,
                       size_t pair_count, const size_t *pairs, double *blocks)
{
    HAND_ON(interaction, NUMBERS, blocks, 4 * pair_count, own, count, x, h, tolerance, pair_count,
            pairs, blocks);
}

static int patch(void *own, const double *x, double tolerance, size_t *length,
                 const size_t **indices, const double **values)
{
    HAND_ON(patch, NUMBERS, (double *)*values, *length, own, x, tolerance, length, indices, values);
}

static int scan_start(void *own, const double *g)
{
    HAND_ON(scan_start, NOTHING, NULL, 0, own, g);
}

static int scan(void *own, const double *g, const size_t *counts, const double *const *nodes,
                double *values)
{
    HAND_ON(scan, NUMBERS, values, *counts, own, g, counts, nodes, values);
}

static int bound(void *own, const double *g, size_t order, const double *lower, const double *upper,
                 double *derivatives, double *error)
{
    HAND_ON(bound, NUMBERS, derivatives, 1, own, g, order, lower, upper, derivatives, error);
}

static int crop(void *own, const double *lower, const double *upper, cpgd_model **out,
                double *origin, const size_t **kept)
{
    HAND_ON(crop, NUMBERS, origin, 1, own, lower, upper, out, origin, kept);
}

const cpgd_model_ops local_pixels = {
    sizeof local_pixels, hand_in,        pixels_new, pixels_free, NULL,       NULL,
    pixels_forward,      pixels_adjoint, hessian,    NULL,        resolution, reach,
    interaction,         patch,          scan_start, scan,        bound,      crop,
    CPGD_CONCURRENT};

static int value(void *user, const double *f, double *out)
{
    SPY_EACH("value", NUMBERS, out, 1, features,
             *out = (i ? *out : 0) + (f[i] - data[i]) * (f[i] - data[i]) / 2);
}

static int gradient(void *user, const double *f, double *out)
{
    SPY_EACH("gradient", NUMBERS, out, features, features, out[i] = f[i] - data[i]);
}

static int curvature(void *user, const double *f, double *out)
{
    SPY_EACH("curvature", NUMBERS, out, features, features, out[i] = 1);
}

static int pointwise(void *user, size_t first, size_t length, const double *f, double *values,
                     double *slopes, double *curvatures)
{
    SPY_EACH("loss", NUMBERS, curvatures ? curvatures : values, length, length, {
        slopes[i] = f[i] - data[first + i];
        values[i] = slopes[i] * slopes[i] / 2;
        if (curvatures)
            curvatures[i] = 1;
    });
}

static int hessian_times(void *user, const double *f, size_t count, const double *vectors,
                         double *out)
{
    SPY_EACH("hessian_times", NUMBERS, out, count * features, count * features,
             out[i] = vectors[i]);
}

const cpgd_loss_ops plain_squares = {sizeof plain_squares, hand_in, .value = value, gradient};
const cpgd_loss_ops curved_squares = {
    sizeof curved_squares,         hand_in, .value = value, gradient, curvature,
    .hessian_times = hessian_times};
const cpgd_loss_ops pointwise_squares = {sizeof pointwise_squares, hand_in, .pointwise = pointwise,
                                         CPGD_CONCURRENT};

static int bell_evaluate(void *user, size_t axis, size_t count, const double *t, double *values,
                         double *slopes)
{
    SPY_EACH("evaluate", NUMBERS, slopes, count, count, {
        values[i] = exp(-t[i] * t[i] / 2);
        slopes[i] = -t[i] * values[i];
    });
}

/* Cramér's inequality for the Hermite functions. */
static int bell_bound(void *user, size_t axis, size_t order, double *out)
{
    SPY_EACH("bound", NUMBERS, out, 1, 1, *out = 1.09 * sqrt(tgamma((double)order + 1)));
}

static int fill_window(void *user, const double *x, ptrdiff_t *origin, double *values,
                       double *slopes)
{
    SPY_EACH("window", NUMBERS, slopes ? slopes : values, BELL_WINDOW, BELL_WINDOW, {
        *origin = lround(*x) - BELL_WINDOW / 2;
        const double t = (double)*origin + (double)i + 0.5 - *x;
        values[i] = exp(-t * t / 2);
        if (slopes)
            slopes[i] = t * values[i];
    });
}

static int lobe_profile(void *user, size_t count, const double *c, double *values, double *slopes)
{
    SPY_EACH("profile", NUMBERS, values, count, count, {
        values[i] = exp(8 * (c[i] * c[i] - 1));
        slopes[i] = 16 * c[i] * values[i];
    });
}

static int ripple(void *user, size_t count, const double *x, double *values, double *gradients)
{
    SPY_EACH("function", NUMBERS, gradients ? gradients : values, count, count, {
        values[i] = cos(x[i]) + sin(3 * x[i]);
        if (gradients)
            gradients[i] = 3 * cos(3 * x[i]) - sin(x[i]);
    });
}

const cpgd_profile_ops bell = {sizeof bell, hand_in, .evaluate = bell_evaluate, bell_bound};
const cpgd_local_ops bell_window = {sizeof bell_window, hand_in, .window = fill_window};
const cpgd_zonal_ops lobe = {sizeof lobe, hand_in, .evaluate = lobe_profile};
const cpgd_function_ops ripples = {sizeof ripples, hand_in, .evaluate = ripple};

int spy_progress(void *user, size_t step, double objective, double gap)
{
    SPY("progress", VERDICT, NULL, 0, 0);
}

/* NOLINTEND(misc-unused-parameters) */
