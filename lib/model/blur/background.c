/* What lies under a bead. Its wings reach the rim of the image, so the level there is too high, and
 * the outer rings are fitted by a constant plus a power of their radius. */
#include "model/blur/stack.h"

#include "simd/dense.h"

/* Diffraction leaves wings that fall as the cube of the radius. Its ripples can pass for a faster
 * fall, which is therefore taken only if it leaves this share of the misfit. */
static const double wing_powers[] = {3, 4, 6, 10}, steeper_share = 0.5;
static const double significant_gain = 9; /* in chi-square: three deviations */
static const double inner_share = 0.55;   /* of the half side, within which no ring is used */
static const double sharp_share = 0.85;   /* of the highest peak, for a slice to be in focus */
static const double outlying = 4;         /* deviations of a pixel that holds something else */
static const double core_share = 2e-3; /* of the peak: a ring above that is not yet in the wings */
enum { FEWEST_RINGS = 4 };

static size_t first_outer_ring(const bead_stack *s)
{
    const size_t side = s->height > 1 ? MIN(s->height, s->width) : s->width;
    return (size_t)(inner_share * (double)side / 2);
}

/* A line through the outer pixels along each axis. These lie evenly about the middle, so the slopes
 * do not depend on each other, and wings do not enter them. */
static cpgd_status remove_slopes(bead_stack *s, const size_t *outer, size_t count)
{
    const size_t area = area_of(s), lengths[3] = {s->slices, s->height, s->width};
    double sums[3] = {0}, squares[3] = {0};
    SCRATCH(s->scratch, double, sample, count);
    for (size_t k = 0; k < s->slices; k++) {
        const double *slice = s->values + k * area;
        for (size_t e = 0; e < count; e++)
            sample[e] = slice[outer[e]];
        const level own = cpgd__robust_level(count, sample);
        const double limit = outlying * own.deviation, depth = offset_of(k, s->slices);
        sums[0] += depth * own.mean, squares[0] += depth * depth;
        for (size_t e = 0; e < count; e++) {
            const double away = slice[outer[e]] - own.mean;
            const double y = offset_of(outer[e] / s->width, s->height);
            const double x = offset_of(outer[e] % s->width, s->width);
            if (fabs(away) <= limit)
                sums[1] += y * away, squares[1] += y * y, sums[2] += x * away, squares[2] += x * x;
        }
    }
    for (size_t a = 0; a < 3; a++)
        sums[a] = lengths[a] > 1 && squares[a] > 0 ? sums[a] / squares[a] : 0;
    for (size_t line = 0; line < s->slices * s->height; line++) {
        const double base = sums[0] * offset_of(line / s->height, s->slices) +
                            sums[1] * offset_of(line % s->height, s->height);
        for (size_t j = 0; j < s->width; j++)
            s->values[line * s->width + j] -= base + sums[2] * offset_of(j, s->width);
    }
    return CPGD_OK;
}

/* The mean of the slices that are nearly in focus, whose light keeps closest to the middle. */
static void average_sharp(const bead_stack *s, double *peaks, double *mean)
{
    const size_t area = area_of(s);
    double highest = 0, count = 0;
    for (size_t k = 0; k < s->slices; k++) {
        const double *slice = s->values + k * area;
        const double average = DENSE->sum(area, slice) / (double)area;
        peaks[k] = 0;
        for (size_t e = 0; e < area; e++)
            peaks[k] = MAX(peaks[k], slice[e] - average);
        highest = MAX(highest, peaks[k]);
    }
    ZERO(mean, area);
    for (size_t k = 0; k < s->slices; k++)
        count += peaks[k] >= sharp_share * highest;
    for (size_t k = 0; k < s->slices; k++)
        if (peaks[k] >= sharp_share * highest)
            DENSE->add_scaled(area, 1 / count, s->values + k * area, mean);
}

typedef struct ring {
    double radius, pixels, mean, deviation;
} ring;

/* The level under wings of one power, and the sum of squares that they leave. */
static double fit_wings(size_t count, const ring *rings, wings *w, double *misfit)
{
    double n = 0, x = 0, y = 0, xx = 0, xy = 0, yy = 0;
    for (const ring *r = rings; r < rings + count; r++) {
        const double wing = pow(r->radius / rings->radius, -w->power), rise = r->mean - rings->mean;
        n += r->pixels, x += r->pixels * wing, y += r->pixels * rise;
        xx += r->pixels * wing * wing, xy += r->pixels * wing * rise;
        yy += r->pixels * rise * rise;
    }
    xx -= x * x / n, xy -= x * y / n;
    w->height = w->power > 0 && count >= FEWEST_RINGS ? fmax(xy / xx, 0) : 0;
    *misfit = yy - y * y / n - w->height * xy;
    return rings->mean + (y - w->height * x) / n;
}

/* The `outer` pixels come ring by ring. The first are left out while they still hold the core. */
static cpgd_status find_rings(const bead_stack *s, const double *image, const size_t *outer,
                              size_t count, double deviation, ring *rings, size_t *ring_count)
{
    SCRATCH(s->scratch, double, sample, count);
    for (size_t e = count / 2; e < count; e++)
        sample[e - count / 2] = image[outer[e]];
    const double rim = cpgd__robust_level(count - count / 2, sample).mean;
    double peak = 0;
    for (size_t pixel = 0; pixel < area_of(s); pixel++)
        peak = MAX(peak, image[pixel] - rim);
    *ring_count = 0;
    for (size_t first = 0, n; first < count; first += n) {
        const size_t index = ring_of(s, outer[first]);
        for (n = 0; first + n < count && ring_of(s, outer[first + n]) == index; n++)
            sample[n] = image[outer[first + n]];
        const level own = cpgd__robust_level(n, sample);
        const double ceiling = rim + core_share * peak + outlying * deviation / sqrt((double)n);
        if (*ring_count || own.mean <= ceiling || first + n == count)
            rings[(*ring_count)++] =
                (ring){(double)index + 0.5, (double)n, own.mean, own.deviation};
    }
    return CPGD_OK;
}

static double find_floor(size_t count, const ring *rings, wings *out)
{
    double squares = 0, pixels = 0, misfit, best;
    for (const ring *r = rings; r < rings + count; r++)
        squares += r->pixels * r->deviation * r->deviation, pixels += r->pixels;
    *out = (wings){rings->radius, 0, 0};
    double floor = fit_wings(count, rings, out, &best);
    for (size_t k = 0; k < sizeof wing_powers / sizeof *wing_powers; k++) {
        wings trial = {rings->radius, 0, wing_powers[k]};
        const double found = fit_wings(count, rings, &trial, &misfit);
        if (misfit <
            fmin(best - significant_gain * squares / pixels, k ? steeper_share * best : best))
            best = misfit, floor = found, *out = trial;
    }
    return floor;
}

static cpgd_status list_outer(const bead_stack *s, size_t *outer, size_t *count)
{
    const size_t first = first_outer_ring(s), rings = s->height + s->width;
    SCRATCH(s->scratch, size_t, starts, rings + 1);
    ZERO(starts, rings + 1);
    for (size_t pixel = 0; pixel < area_of(s); pixel++)
        starts[ring_of(s, pixel) + 1] += ring_of(s, pixel) >= first;
    for (size_t k = 0; k < rings; k++)
        starts[k + 1] += starts[k];
    *count = starts[rings];
    for (size_t pixel = 0; pixel < area_of(s); pixel++)
        if (ring_of(s, pixel) >= first)
            outer[starts[ring_of(s, pixel)]++] = pixel;
    return CPGD_OK;
}

/* From the steps between neighbours in the outer half of the `outer` pixels, which wings hardly
 * change. The median over the slices leaves out those that are full of light. */
static cpgd_status measure_noise(const bead_stack *s, const size_t *outer, size_t count,
                                 double *deviation)
{
    SCRATCH(s->scratch, double, sample, count);
    SCRATCH(s->scratch, double, variances, s->slices);
    for (size_t k = 0; k < s->slices; k++) {
        const double *slice = s->values + k * area_of(s);
        size_t n = 0;
        for (const size_t *p = outer + count / 2; p < outer + count; p++)
            sample[n++] = slice[*p] - slice[*p % s->width ? *p - 1 : *p + 1];
        variances[k] = pow(cpgd__robust_level(n, sample).deviation, 2) / 2;
    }
    *deviation = sqrt(cpgd__robust_level(s->slices, variances).mean);
    return CPGD_OK;
}

cpgd_status cpgd__remove_background(bead_stack *s, double *deviation, wings *outskirts)
{
    const arena_mark mark = mark_of(s->scratch);
    SCRATCH(s->scratch, size_t, outer, area_of(s));
    SCRATCH(s->scratch, double, image, area_of(s));
    SCRATCH(s->scratch, double, peaks, s->slices);
    SCRATCH(s->scratch, ring, rings, s->height + s->width);
    size_t count, ring_count;
    TRY(list_outer(s, outer, &count));
    TRY(remove_slopes(s, outer, count));
    average_sharp(s, peaks, image);
    TRY(measure_noise(s, outer, count, deviation));
    TRY(find_rings(s, image, outer, count, *deviation, rings, &ring_count));
    const double floor = find_floor(ring_count, rings, outskirts);
    for (size_t e = 0; e < s->slices * area_of(s); e++)
        s->values[e] -= floor;
    cpgd__release(s->scratch, mark);
    return CPGD_OK;
}
