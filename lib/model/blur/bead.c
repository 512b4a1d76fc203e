/* Finds a bead's light, and makes a table of it. */
#include "model/blur/bead.h"

#include "linalg/blas.h"
#include "model/blur/stack.h"
#include "simd/dense.h"
#include "simd/pixels.h"

#include <float.h>

enum { SMALLEST_SIDE = 7 }; /* leaves a rim of background around the narrowest bead */

/* In deviations of its sum. The brightest ring of a bead that is of any use has the first, and one
 * that still holds light has the second. */
static const double bead_significance = 15, ring_significance = 2.5;
static const double rounding = 64 * DBL_EPSILON; /* of numbers that are at most 1 */

/* Of the brightest ring's mean. Once the light has been below this, a rise is another bead's. */
static const double outskirts = 0.02, neighbour_rise = 2;

/* The share of the norm that a crop may cut off, at a tenth of a good bead's noise. */
static const double cropped_share = 5e-4;

/* Numbers are scaled to at most 1, so that their squares neither overflow nor vanish. */
static void copy_scaled(size_t count, const double *stack, double *values)
{
    double largest = DBL_MIN;
    for (size_t e = 0; e < count; e++)
        largest = isfinite(stack[e]) ? MAX(largest, fabs(stack[e])) : largest;
    for (size_t e = 0; e < count; e++)
        values[e] = isfinite(stack[e]) ? stack[e] / largest : NAN;
}

/* Over all slices. */
typedef struct ring_sums {
    double count, light;
} ring_sums;

static double significance(const ring_sums *r, size_t rings, double deviation)
{
    ring_sums all = {0, 0};
    for (size_t k = 0; k < rings; k++)
        all.count += r[k].count, all.light += r[k].light;
    return all.count > 0 ? all.light / (deviation * sqrt(all.count)) : 0;
}

static double mean_of(const ring_sums *r)
{
    return r->count > 0 ? r->light / r->count : 0;
}

/* The number of rings that hold the bead's light. They are judged a few at a time, since
 * diffraction leaves dark ones between. */
static cpgd_status count_lit_rings(const bead_stack *s, double deviation, size_t *lit)
{
    const size_t area = area_of(s), rings = ring_of(s, 0) + 1;
    const size_t near = (s->height > 1 ? MIN(s->height, s->width) : s->width) / 3;
    SCRATCH(s->scratch, ring_sums, sums, rings);
    SCRATCH(s->scratch, double, total, area);
    ZERO(sums, rings);
    ZERO(total, area);
    for (size_t k = 0; k < s->slices; k++)
        DENSE->add_scaled(area, 1, s->values + k * area, total);
    for (size_t pixel = 0; pixel < area; pixel++) {
        ring_sums *own = sums + ring_of(s, pixel);
        own->count += (double)s->slices, own->light += total[pixel];
    }
    size_t top = 0;
    double best = 0, lowest = INFINITY;
    for (size_t k = 0; k < near; k++) {
        best = fmax(best, significance(sums, k + 1, deviation));
        top = mean_of(sums + k) > mean_of(sums + top) ? k : top;
    }
    REQUIRE(best >= bead_significance,
            "No bead stands out from the noise near the middle of the image.");
    for (*lit = top + 1; *lit < rings; ++*lit) {
        const size_t span = MIN(2 + *lit / 4, rings - *lit);
        const double mean = mean_of(sums + *lit), noise = deviation / sqrt(sums[*lit].count);
        if (significance(sums + *lit, span, deviation) < ring_significance ||
            (lowest < outskirts * mean_of(sums + top) &&
             mean > neighbour_rise * fmax(lowest, 0) + bead_significance * noise))
            break;
        lowest = fmin(lowest, (mean + mean_of(sums + *lit - 1)) / 2);
    }
    return CPGD_OK;
}

/* Takes margins[0] rows and margins[1] columns from each side. */
static void crop(bead_stack *s, const size_t *margins)
{
    const size_t height = s->height - 2 * margins[0], width = s->width - 2 * margins[1];
    for (size_t line = 0; line < s->slices * height; line++) {
        const size_t from = line / height * s->height + margins[0] + line % height;
        COPY(s->values + line * width, s->values + from * s->width + margins[1], width);
    }
    s->height = height, s->width = width;
}

static void crop_to_rings(bead_stack *s, size_t rings)
{
    const size_t side = MAX(2 * rings + 1, SMALLEST_SIDE);
    crop(s,
         (size_t[]){(s->height - MIN(side, s->height)) / 2, (s->width - MIN(side, s->width)) / 2});
}

/* Drops the outer rows and columns while they hold next to none of the energy, which it returns as
 * a share. */
static cpgd_status crop_to_energy(bead_stack *s, double allowed, double *lost)
{
    const size_t lengths[2] = {s->height, s->width};
    size_t margins[2] = {0, 0};
    double *energies[2];
    SCRATCH(s->scratch, double, both, s->height + s->width);
    ZERO(both, s->height + s->width);
    energies[0] = both, energies[1] = both + s->height;
    for (size_t line = 0; line < s->slices * s->height; line++)
        for (size_t j = 0; j < s->width; j++) {
            const double square = pow(s->values[line * s->width + j], 2);
            energies[0][line % s->height] += square, energies[1][j] += square;
        }
    const double total = DENSE->sum(s->width, energies[1]);
    *lost = 0;
    for (size_t a = 0; a < 2; a++)
        for (double cut = 0; lengths[a] >= 2 * margins[a] + 2 + SMALLEST_SIDE; margins[a]++) {
            const double pair = energies[a][margins[a]] + energies[a][lengths[a] - 1 - margins[a]];
            if ((cut += pair / total) > allowed / 2)
                break;
            *lost += pair / total;
        }
    crop(s, margins);
    return CPGD_OK;
}

/* What wings hold beyond the image, which counts as a disc of its area. */
static double light_beyond(const bead_stack *s, wings w)
{
    const double axes = s->height > 1 ? 2 : 1;
    const double rim =
        fmax(axes > 1 ? sqrt((double)area_of(s) / M_PI) : (double)s->width / 2, w.start);
    return w.height > 0 ? (axes > 1 ? TURN : 2) * pow(rim, axes) / (w.power - axes) * w.height *
                              pow(w.start / rim, w.power)
                        : 0;
}

/* Divides by the light of the sharpest slice, which is the one with the most energy. */
static cpgd_status scale_to_focus(bead_stack *s, wings outer)
{
    const size_t area = area_of(s);
    double most = 0, light = 0;
    for (const double *slice = s->values; slice < s->values + s->slices * area; slice += area) {
        const double energy = DENSE->dot(area, slice, slice);
        if (energy > most)
            most = energy, light = DENSE->sum(area, slice);
    }
    REQUIRE(light > 0, "No bead stands out from the background: it has no light in focus.");
    light += light_beyond(s, outer);
    for (size_t e = 0; e < s->slices * area; e++)
        s->values[e] /= light;
    return CPGD_OK;
}

/* What lies beyond the pixels' highest frequency is mistaken for what lies below it. For a Gaussian
 * that is this share of the energy. */
static double aliased_share(const blur *b)
{
    double narrowest = INFINITY;
    for (size_t k = 0; k < cpgd__as_table(b)->slices; k++)
        narrowest = fmin(narrowest, cpgd__as_table(b)->numbers[k]);
    return 4 * erfc(M_PI * sqrt(narrowest * narrowest + PIXEL_VARIANCE));
}

cpgd_status cpgd__blur_of_bead(size_t slices, const size_t shape[2], const double *stack,
                               blur **out)
{
    REQUIRE_OUT(out);
    TRY(cpgd__require_table_size(slices, shape));
    REQUIRE_POINTER(stack);
    REQUIRE(shape[1] >= SMALLEST_SIDE && (shape[0] == 1 || shape[0] >= SMALLEST_SIDE),
            "The bead's image is %zu by %zu pixels; it needs %d each way to show its background.",
            shape[1], shape[0], SMALLEST_SIDE);
    TRY(cpgd__require_blas());
    LOCAL_ARENA(scratch);
    bead_stack s = {slices, shape[0], shape[1], .scratch = &scratch};
    TAKE(&scratch, s.values, slices * area_of(&s));
    copy_scaled(slices * area_of(&s), stack, s.values);
    double deviation, error, lost;
    size_t rings;
    wings outer;
    TRY(cpgd__repair_stack(&s));
    TRY(cpgd__remove_background(&s, &deviation, &outer));
    TRY(count_lit_rings(&s, fmax(deviation, rounding), &rings));
    crop_to_rings(&s, rings);
    TRY(cpgd__smooth_stack(&s, deviation, &error));
    TRY(scale_to_focus(&s, outer));
    TRY(crop_to_energy(&s, cropped_share * cropped_share, &lost));
    const double spacing = slices > 1 ? (double)(slices - 1) / (double)(s.slices - 1) : 1;
    TRY(cpgd__blur_of_table(&(blur_samples){s.slices, {s.height, s.width}, 1, spacing, s.values},
                            out));
    (*out)->forms[1] = (double)(slices - 1) / 2; /* without the spacing's rounding */
    (*out)->forms[0] = 0 - (*out)->forms[1];
    (*out)->error = sqrt(error * error + lost + aliased_share(*out));
    return CPGD_OK;
}
