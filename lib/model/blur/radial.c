#include "model/blur/radial.h"

#include "model/blur/gaussian.h"
#include "simd/pixels.h"

static const double faintest = 1e-7;    /* share of the peak that counts as light */
static const double near_centre = 1e-6; /* a radius that stands for 0 in a quotient */

/* The four cubic B-splines that do not vanish at a radius, and their slopes. The spline is even, so
 * the one before the centre counts as the one after it. */
typedef struct spline_terms {
    size_t indices[4];
    double values[4], slopes[4];
} spline_terms;

static spline_terms splines_at(double radius)
{
    const double place = radius * KNOTS_IN_A_WIDTH;
    const size_t k = (size_t)place;
    const double t = place - (double)k, s = 1 - t;
    return (spline_terms){{k ? k - 1 : 1, k, k + 1, k + 2},
                          {s * s * s / 6, 2.0 / 3 - t * t * (1 - t / 2),
                           2.0 / 3 - s * s * (1 - s / 2), t * t * t / 6},
                          {-s * s / 2, t * (1.5 * t - 2), s * (2 - 1.5 * s), t * t / 2}};
}

static radial_view view_of_source(const radial_blur *self, const double *point, box where)
{
    const bool is_signal = self->base.is_signal;
    const double shrink = point[ALONG_FORM] == 0 ? 1 : exp(-point[ALONG_FORM]),
                 area = shrink * shrink;
    return (radial_view){(double)where.top + 0.5 - point[ALONG_Y],
                         (double)where.left + 0.5 - point[ALONG_X],
                         self->metric[0] * area,
                         self->metric[1] * area,
                         self->metric[2] * area,
                         self->peak * (is_signal ? shrink : area),
                         is_signal ? 1 : 2,
                         NODES_IN_A_WIDTH,
                         RADIAL_WIDTHS * NODES_IN_A_WIDTH,
                         self->nodes};
}

/* NOLINTNEXTLINE(readability-non-const-parameter): other kinds write to `work` */
static void draw(const blur *self, const double *point, box where, double *values, double *slopes,
                 size_t stride, double *work)
{
    const radial_view view = view_of_source((const radial_blur *)self, point, where);
    (void)work;
    PIXELS->radial(&view, where.height, where.width, values, slopes, stride);
}

void cpgd__draw_splines(const radial_blur *self, const double *point, box where, double *rows,
                        size_t stride)
{
    const radial_view s = view_of_source(self, point, where);
    ZERO(rows, SPLINES * stride);
    for (size_t k = 0; k < where.height * where.width; k++) {
        const size_t i = k / where.width, j = k % where.width;
        const double y = s.top + (double)i, x = s.left + (double)j;
        const double square = s.yy * y * y + x * (2 * s.xy * y + s.xx * x);
        const spline_terms terms = splines_at(fmin(sqrt(square), RADIAL_WIDTHS));
        for (size_t n = 0; n < 4; n++)
            if (terms.indices[n] < SPLINES)
                rows[terms.indices[n] * stride + k] += s.height * terms.values[n];
    }
}

void cpgd__spline_moments(bool is_signal, double *out)
{
    ZERO(out, (size_t)2 * SPLINES);
    for (size_t node = 0; node < RADIAL_NODES; node++) {
        const double radius = ((double)node + 0.5) / NODES_IN_A_WIDTH;
        const double weight =
            exp(-radius * radius / 2) * (is_signal ? 1 : radius) / NODES_IN_A_WIDTH;
        const spline_terms terms = splines_at(radius);
        for (size_t n = 0; n < 4; n++)
            if (terms.indices[n] < SPLINES) {
                out[terms.indices[n]] += weight * terms.values[n];
                out[SPLINES + terms.indices[n]] += weight * terms.values[n] * radius * radius;
            }
    }
}

/* Returns the profile's integral over the Gaussian's, and sets the radius at which it ends. */
static double tabulate(bool is_signal, const double *wings, radial_blur *out, double *rim)
{
    double whole = 0, gaussian = 0;
    for (size_t node = 0; node < RADIAL_NODES; node++) {
        const double radius = fmax((double)node / NODES_IN_A_WIDTH, near_centre);
        const double core = radius < RADIAL_WIDTHS ? exp(-radius * radius / 2) : 0;
        const spline_terms terms = splines_at(radius);
        double *entry = out->nodes[node];
        entry[0] = entry[1] = core;
        for (size_t n = 0; n < 4; n++) {
            const double coefficient = terms.indices[n] < SPLINES ? wings[terms.indices[n]] : 0;
            entry[0] += coefficient * terms.values[n];
            entry[1] -= coefficient * terms.slopes[n] * KNOTS_IN_A_WIDTH / radius;
        }
        const double measure = !is_signal ? radius : node ? 1 : 0.5;
        whole += measure * entry[0];
        gaussian += measure * core;
        *rim = fabs(entry[0]) > faintest ? radius : *rim;
    }
    return whole / gaussian;
}

void cpgd__radial_blur(bool is_signal, const outline *shape, radial_blur *out)
{
    const double *widths = shape->widths, xx = widths[ALONG_X] * widths[ALONG_X] + PIXEL_VARIANCE;
    const double yy = is_signal ? 1 : widths[ALONG_Y] * widths[ALONG_Y] + PIXEL_VARIANCE;
    const double xy = is_signal ? 0 : shape->tilt * sqrt(xx * yy), determinant = xx * yy - xy * xy;
    double rim = 0;
    const double mass = tabulate(is_signal, shape->wings, out, &rim);
    out->base = cpgd__gaussian_blur(is_signal, widths);
    out->base.draw = draw;
    out->base.bytes = sizeof *out;
    out->base.reach[ALONG_Y] = rim * sqrt(yy);
    out->base.reach[ALONG_X] = rim * sqrt(xx);
    out->metric[0] = is_signal ? 0 : xx / determinant;
    out->metric[1] = -xy / determinant;
    out->metric[2] = yy / determinant;
    out->peak = 1 / (mass * (is_signal ? sqrt(TURN) : TURN) * sqrt(determinant));
    out->share = 1 - 1 / mass;
}
