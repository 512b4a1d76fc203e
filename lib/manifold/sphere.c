/* The unit sphere in its ambient coordinates. */
#include "manifold/manifold.h"

#include "simd/dense.h"

#include <float.h>
#include <gsl/gsl_cdf.h>

static const double safe_square = 1e200; /* a sum of squares within this factor of 1 lost nothing */
static const double admitted_miss = 1e-6; /* of a user's norm: that of single precision */
static const double rounding = 1e-15;     /* of a unit vector's norm */

double cpgd__normalise(size_t c, double *x)
{
    double squares = DENSE->dot(c, x, x), size = 1;
    if (!(squares > 1 / safe_square && squares < safe_square)) {
        size = DENSE->largest(c, x);
        for (size_t k = 0; k < c; k++)
            x[k] = size > 0 ? x[k] / size : (double)(k == 0);
        squares = DENSE->dot(c, x, x);
    }
    const double norm = sqrt(squares);
    for (size_t k = 0; k < c; k++)
        x[k] /= norm;
    return size * norm;
}

static cpgd_status project(manifold_call call, const double *points, double *vectors)
{
    const size_t c = call.manifold->coordinates;
    for (size_t e = 0; e < call.count * c; e += c)
        DENSE->add_scaled(c, -DENSE->dot(c, points + e, vectors + e), points + e, vectors + e);
    return CPGD_OK;
}

static cpgd_status retract(manifold_call call, const double *vectors, double *points)
{
    const size_t c = call.manifold->coordinates;
    for (size_t e = 0; e < call.count * c; e += c)
        if (DENSE->largest(c, vectors + e) > 0) { /* a point at rest keeps its bytes */
            DENSE->add_scaled(c, 1, vectors + e, points + e);
            cpgd__normalise(c, points + e);
        }
    return CPGD_OK;
}

/* Row a is the image of axis a + 1 under the reflection that takes axis 0 to the point's line. */
static void frame_row(size_t c, const double *x, size_t a, double *row)
{
    const double pivot = x[0] + copysign(1, x[0]), scale = -x[a + 1] / fabs(pivot);
    for (size_t k = 0; k < c; k++)
        row[k] = scale * (k ? x[k] : pivot) + (double)(k == a + 1);
}

static cpgd_status frame(manifold_call call, const double *points, double *frames)
{
    const size_t c = call.manifold->coordinates, d = call.manifold->dimension;
    for (size_t i = 0; i < call.count; i++)
        for (size_t a = 0; a < d; a++)
            frame_row(c, points + i * c, a, frames + (i * d + a) * c);
    return CPGD_OK;
}

static cpgd_status difference(manifold_call call, const double *points, double *targets)
{
    const size_t c = call.manifold->coordinates;
    for (size_t e = 0; e < call.count * c; e += c) {
        const double *x = points + e;
        double *v = targets + e;
        const double cosine = DENSE->dot(c, x, v);
        DENSE->add_scaled(c, -cosine, x, v);
        double sine = sqrt(DENSE->dot(c, v, v));
        const double angle = atan2(sine, cosine);
        if (cosine < 0 && sine < 10 * rounding) { /* every direction leads to the antipode */
            frame_row(c, x, 0, v);
            sine = 1;
        }
        for (size_t k = 0; k < c && sine > 0; k++)
            v[k] *= angle / sine;
    }
    return CPGD_OK;
}

/* Hyperspherical angles: crowded at the poles, but analytic everywhere. */
static cpgd_status chart(manifold_call call, const double *uniform, double *points)
{
    const size_t d = call.manifold->dimension;
    for (size_t i = 0; i < call.count; i++, uniform += d, points += d + 1) {
        double radius = 1;
        for (size_t a = 0; a < d; a++) {
            const double angle = (a + 1 < d ? M_PI : 2 * M_PI) * uniform[a];
            points[a] = radius * cos(angle);
            radius *= sin(angle);
        }
        points[d] = radius;
    }
    return CPGD_OK;
}

/* The height on a sphere of dimension k >= 2 below which a share u of its area lies. It is exact
 * for k = 2; above that it takes the normal limit, with the first correction for the tails. */
static double height(size_t k, double u)
{
    if (k == 2)
        return 2 * u - 1;
    const double z = gsl_cdf_ugaussian_Pinv(MAX(u, DBL_MIN));
    const double freedom = (double)k - 0.5;
    return copysign(sqrt(-expm1(-z * z / freedom)), z);
}

static cpgd_status sample(manifold_call call, const double *uniform, double *points)
{
    const size_t d = call.manifold->dimension;
    for (size_t i = 0; i < call.count; i++, uniform += d, points += d + 1) {
        double radius = 1;
        for (size_t a = 0; a + 1 < d; a++) {
            const double z = height(d - a, uniform[a]);
            points[a] = radius * z;
            radius *= sqrt((1 - z) * (1 + z));
        }
        points[d - 1] = radius * cos(2 * M_PI * uniform[d - 1]);
        points[d] = radius * sin(2 * M_PI * uniform[d - 1]);
    }
    return CPGD_OK;
}

static cpgd_status admit(manifold_call call, const double *unused, double *points)
{
    (void)unused;
    const size_t c = call.manifold->coordinates;
    for (size_t i = 0; i < call.count; i++) {
        double *x = points + i * c;
        const double norm = sqrt(DENSE->dot(c, x, x));
        REQUIRE(fabs(norm - 1) <= admitted_miss, "Point %zu is not on the sphere: its norm is %g.",
                i, norm);
        if (fabs(norm - 1) > rounding)
            cpgd__normalise(c, x);
    }
    return CPGD_OK;
}

cpgd_status cpgd_manifold_sphere(size_t dimension, cpgd_manifold **out)
{
    static manifold_operation *const operations[OPERATIONS] = {
        [PROJECT] = project,  [FLATTEN] = project,       [RETRACT] = retract,
        [DISPLACE] = retract, [DIFFERENCE] = difference, [FRAME] = frame,
        [SAMPLE] = sample,    [CHART] = chart,           [ADMIT] = admit};
    TRY(cpgd__manifold_new(operations, dimension, dimension + 1, out));
    (*out)->traits = HAS_CURVED_AXES | IS_SPHERE;
    for (size_t k = 0; k <= dimension; k++)
        (*out)->axes[k] = (axis){CURVED, -1, 1};
    (*out)->chart[dimension - 1] = PERIODIC;
    return CPGD_OK;
}
