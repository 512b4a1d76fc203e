#include "model/mixture/warp.h"

#include <math.h>

/* The kernel's scale in t, over which the slope changes by a factor e at most. A shorter one
 * would shorten the plateaus, and loosen the bound on derivatives everywhere. */
#define SOFTNESS 8.0
#define RADIUS 1.5    /* of the circle in t on which that bound is least, for the orders in use */
#define LEAST_GAIN 4  /* in length, which repays the looser bound */
#define NEGLIGIBLE 72 /* kernel scales: a ramp so far away adds under 1e-16 of the least width */
enum { OCTAVES = 64, BISECTIONS = 64 };

/* Where x crosses the plateau's height, the tails of the two sides are equal, and their product is
 * fixed by its length. The slope there is at most 2 slope exp(-length / (2 SOFTNESS)). */
static double plateau_length(double slope, double width)
{
    return 2 * SOFTNESS * log(2 * slope / width);
}

static double best_slope(family kind, size_t count, const observation *samples, double steepest)
{
    const double narrowest = cpgd__family_narrowest(kind, count, samples);
    const double range = samples[count - 1].peak - samples[0].peak;
    double tally[OCTAVES] = {0}, best = narrowest, least = range / narrowest / LEAST_GAIN;
    for (size_t k = 0; k < count && least > plateau_length(2, 1); k++)
        tally[MIN(ilogb(cpgd__family_width(kind, samples + k) / narrowest), OCTAVES - 1)]++;
    for (int octave = 1; octave<OCTAVES && * tally> 0; octave++) {
        const double slope = ldexp(narrowest, octave);
        double length = range / slope;
        for (int below = 0; below < octave; below++)
            length += tally[below] * plateau_length(slope, ldexp(narrowest, below));
        if (slope <= steepest && length < least) {
            least = length;
            best = slope;
        }
    }
    return best;
}

cpgd_status cpgd__warp_new(family kind, size_t count, const observation *samples, double steepest,
                           warp *out)
{
    *out = (warp){.slope = best_slope(kind, count, samples, steepest)};
    for (size_t k = 0, capacity = 0; k < count; k++) {
        const double width = cpgd__family_width(kind, samples + k), x = samples[k].peak;
        if (width >= out->slope)
            continue;
        TRY(RESERVE(out->plateaus, capacity, out->count + 1));
        plateau *own = out->plateaus + out->count++;
        const double start = own > out->plateaus ? own[-1].end + (x - own[-1].x) / out->slope : 0;
        *own = (plateau){x, start, start + plateau_length(out->slope, width)};
    }
    return CPGD_OK;
}

static double logistic(double u)
{
    return 1 / (1 + exp(-u));
}

static double softplus(double u)
{
    return fmax(u, 0) + log1p(exp(-fabs(u)));
}

/* Adds the ramp that starts `u` kernel scales before t and is `length` of them long, or with a
 * negative `sign` its mirror image. Its rise is softplus(u) - softplus(u - length). */
static void add_ramp(double slope, double sign, double u, double length, warped *sum)
{
    const double begun = logistic(u), left = logistic(length - u), share = -expm1(-length);
    const double rise =
        u > 0 && length > 1 ? softplus(u) - softplus(u - length) : -log1p(-begun * share);
    const double own = slope * begun * left * share;
    sum->offset += sign * slope * SOFTNESS * rise;
    sum->slope += own;
    sum->bend += sign * own * (left - begun) / SOFTNESS;
}

static const plateau *nearest(const warp *self, double t)
{
    const plateau *low = self->plateaus, *high = low + self->count;
    while (high - low > 1) {
        const plateau *middle = low + (high - low) / 2;
        if (t < (middle[-1].end + middle->start) / 2)
            high = middle;
        else
            low = middle;
    }
    return low;
}

warped cpgd__warp_at(const warp *self, double t)
{
    if (!self->count)
        return (warped){0, t, 1, 0};
    const plateau *own = nearest(self, t), *first = self->plateaus, *last = first + self->count - 1;
    const double scale = self->slope * SOFTNESS;
    warped sum = {.origin = own->x};
    for (const plateau *p = own; p <= last && p->end - t < NEGLIGIBLE * SOFTNESS; p++)
        add_ramp(self->slope, 1, (t - p->end) / SOFTNESS,
                 p < last ? (p[1].x - p->x) / scale : INFINITY, &sum);
    for (size_t i = (size_t)(own - first) + 1;
         i-- > 0 && t - first[i].start < NEGLIGIBLE * SOFTNESS;)
        add_ramp(self->slope, -1, (first[i].start - t) / SOFTNESS,
                 i ? (first[i].x - first[i - 1].x) / scale : INFINITY, &sum);
    return sum;
}

/* Smoothing moves x by under SOFTNESS slopes. */
double cpgd__warp_distance(const warp *self, double distance)
{
    if (!self->count)
        return distance;
    const plateau *first = self->plateaus, *last = first + self->count - 1;
    return (distance - (last->x - first->x)) / self->slope + last->end + 2 * SOFTNESS;
}

double cpgd__warp_point(const warp *self, double x)
{
    if (!self->count)
        return x;
    double low = (x - self->plateaus->x) / self->slope - SOFTNESS;
    double high = low + cpgd__warp_distance(self, 0);
    for (int step = 0; step < BISECTIONS; step++) {
        const double middle = (low + high) / 2;
        const warped at = cpgd__warp_at(self, middle);
        *(at.offset < x - at.origin ? &low : &high) = middle;
    }
    return high;
}

/* The kernel grows by at most exp(|s| / SOFTNESS) over a complex step s, so on the circle x moves
 * by at most h = theta slope(t). At a distance d from a sample's peak, slope(t) is at most its
 * width + d / SOFTNESS. In all three families the likelihood on that circle is then at most
 * exp((h^2 - 0.4 max(d - sqrt(2) h, 0)^2) / (2 width^2)), and `exponent` is its maximum over d.
 * Cauchy's formula does the rest. */
double cpgd__warp_derivative_bound(size_t order)
{
    const double growth = expm1(RADIUS / SOFTNESS), theta = SOFTNESS * growth;
    const double exponent =
        theta * theta / (2 * (pow(1 - M_SQRT2 * growth, 2) - growth * growth / 0.4));
    double bound = exp(exponent);
    for (size_t j = 1; j <= order; j++)
        bound *= (double)j / RADIUS;
    return bound;
}
