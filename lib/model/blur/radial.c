#include "model/blur/radial.h"

#include "model/blur/gaussian.h"

static const double pixel_variance = 1.0 / 12;
static const double faintest = 1e-7; /* share of the peak that counts as light */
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
    return (spline_terms){
        {k ? k - 1 : 1, k, k + 1, k + 2},
        {s * s * s / 6, 2.0 / 3 - t * t * (1 - t / 2), 2.0 / 3 - s * s * (1 - s / 2), t * t * t / 6},
        {-s * s / 2, t * (1.5 * t - 2), s * (2 - 1.5 * s), t * t / 2}};
}

/* A source as the pixels of one row see it. */
typedef struct stretched {
    double yy, xy, xx, height;
} stretched;

static stretched at_form(const radial_blur *self, double form)
{
    const double shrink = exp(-form), area = shrink * shrink;
    return (stretched){self->metric[0] * area, self->metric[1] * area, self->metric[2] * area,
                       self->peak * (self->base.is_signal ? shrink : area)};
}

static void draw(const blur *base, const double *point, box where, double *values, double *slopes,
                 size_t stride, double *work)
{
    const radial_blur *self = (const radial_blur *)base;
    const stretched s = at_form(self, point[ALONG_FORM]);
    const double axes = base->is_signal ? 1 : 2, left = (double)where.left + 0.5 - point[ALONG_X];
    const int width = (int)where.width;
    for (size_t i = 0; i < where.height; i++) {
        const double y = (double)where.top + (double)i + 0.5 - point[ALONG_Y];
        for (int j = 0; j < width; j++) {
            const double x = left + j, square = s.yy * y * y + x * (2 * s.xy * y + s.xx * x);
            work[j] = sqrt(MIN(square, RADIAL_WIDTHS * RADIAL_WIDTHS)) * NODES_IN_A_WIDTH;
        }
        for (int j = 0; j < width; j++) {
            const int node = (int)work[j];
            const double *low = self->nodes[node], *high = self->nodes[node + 1];
            const double t = work[j] - node, x = left + j;
            const size_t k = i * where.width + (size_t)j;
            values[k] = s.height * (low[0] + t * (high[0] - low[0]));
            if (!slopes)
                continue;
            const double fall = s.height * (low[1] + t * (high[1] - low[1]));
            const double by_y = fall * (s.yy * y + s.xy * x), by_x = fall * (s.xy * y + s.xx * x);
            slopes[ALONG_Y * stride + k] = by_y;
            slopes[ALONG_X * stride + k] = by_x;
            slopes[ALONG_FORM * stride + k] = by_y * y + by_x * x - axes * values[k];
        }
    }
}

void cpgd__draw_splines(const radial_blur *self, const double *point, box where, double *rows,
                        size_t stride)
{
    const stretched s = at_form(self, point[ALONG_FORM]);
    ZERO(rows, SPLINES * stride);
    for (size_t k = 0; k < where.height * where.width; k++) {
        const size_t i = k / where.width, j = k % where.width;
        const double y = (double)where.top + (double)i + 0.5 - point[ALONG_Y];
        const double x = (double)where.left + (double)j + 0.5 - point[ALONG_X];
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
        const double weight = exp(-radius * radius / 2) * (is_signal ? 1 : radius) / NODES_IN_A_WIDTH;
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
    const double *widths = shape->widths, xx = widths[ALONG_X] * widths[ALONG_X] + pixel_variance;
    const double yy = is_signal ? 1 : widths[ALONG_Y] * widths[ALONG_Y] + pixel_variance;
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
