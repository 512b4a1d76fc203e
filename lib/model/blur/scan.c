/* Phi is a spline that moves with its point, so u = <phi, g> is a spline too. Its coefficients are
 * the correlations of g with phi's. They are found for a block of the frame, and kept for the many
 * small scans by which a proof narrows down on the atoms.
 *
 * Along y or x, with the oversampling s and p = -table_place(position), u takes its coefficients
 * from floor(p) on. Number s q + r of them is sum_a g[q + 1 + a] c[s a + s - 1 - r], where c counts
 * phi's without their margin. Here q is called the pixel of that coefficient, and r its phase. */
#include "model/blur/scan.h"

#include "model/blur/spline.h"
#include "model/separable/separable.h"
#include "simd/dense.h"

enum { MOST_IN_A_PIXEL = 4096 }; /* coefficients, about as many as a proof has nodes there */
enum {
    BLOCK_DOUBLES = 1 << 20
};                   /* a frame within this is done whole, and a scan beyond it split */
enum { STRIP = 24 }; /* pixels of a row in one product: whole tiles, and g's copies stay in cache */

/* The pixels from first[a] up to end[a], along y and x. */
typedef struct pixel_range {
    ptrdiff_t first[2], end[2];
} pixel_range;

typedef struct block {
    pixel_range range;
    double *coefficients; /* [rows][phases in y][columns][phases in x][planes] */
} block;

static size_t phases_along(const blur_table *t, size_t a)
{
    return t->shape[a] == 1 && a == ALONG_Y ? 1 : t->oversampling;
}

static size_t window_along(const blur_table *t, size_t a)
{
    return divide_up(t->shape[a], t->oversampling);
}

static size_t length_along(const pixel_range *r, size_t a)
{
    return (size_t)(r->end[a] - r->first[a]);
}

static size_t in_a_pixel(const blur_table *t)
{
    return phases_along(t, ALONG_Y) * t->oversampling * depth_planes(t->slices);
}

static size_t doubles_in(const blur_table *t, const pixel_range *r)
{
    return size_product(length_along(r, ALONG_Y) * length_along(r, ALONG_X), in_a_pixel(t));
}

bool cpgd__table_scans(const blur_table *t)
{
    return in_a_pixel(t) <= MOST_IN_A_PIXEL;
}

/* weights[phases in y][phases in x][planes][window in y][window in x] */
static void lay_weights(const blur_table *t, double *weights)
{
    const size_t s = t->oversampling, planes = depth_planes(t->slices);
    const size_t top = t->base.is_signal ? 0 : TABLE_MARGIN + s - 1;
    for (size_t e = 0; e < in_a_pixel(t); e++)
        for (size_t a = 0; a < window_along(t, ALONG_Y); a++) {
            const size_t row = top + s * a - e / planes / s, width = window_along(t, ALONG_X);
            const size_t column = TABLE_MARGIN + s - 1 - e / planes % s;
            if (row < t->rows)
                COPY(weights, t->numbers + table_index(t, e % planes, row, column), width);
            else
                ZERO(weights, width);
            weights += width;
        }
}

/* Row `y` of g from column `x` on, in the whole frame's pixels, with zeros outside. */
static void copy_row(const local_scan *state, ptrdiff_t y, ptrdiff_t x, size_t count, double *out)
{
    const ptrdiff_t height = (ptrdiff_t)state->shape[1], width = (ptrdiff_t)state->shape[2];
    y -= state->corner[1], x -= state->corner[2];
    const ptrdiff_t first = MAX(x, 0), end = MIN(x + (ptrdiff_t)count, width);
    ZERO(out, count);
    if (y >= 0 && y < height && first < end)
        COPY(out + first - x, state->g + y * width + first, (size_t)(end - first));
}

typedef struct correlation {
    double *weights;
    double *line;    /* [STRIP + window in x]: of g */
    double *shifted; /* [rows + window in y][window in x][STRIP]: each line at each shift */
    double *product; /* [in a pixel][STRIP] */
} correlation;

/* The patches of g under a row of pixels are rows of `shifted` that follow each other, so the
 * correlation is a product of matrices. A strip is always whole, so that a coefficient's rounding
 * does not depend on the block. */
static void correlate_strip(const blur_table *t, const local_scan *state, const correlation *c,
                            size_t left, const block *b)
{
    const size_t height = window_along(t, ALONG_Y), width = window_along(t, ALONG_X);
    const size_t rows = length_along(&b->range, ALONG_Y),
                 columns = length_along(&b->range, ALONG_X);
    const size_t phases = phases_along(t, ALONG_Y), run = in_a_pixel(t) / phases;
    for (size_t i = 0; i + 1 < rows + height; i++) {
        copy_row(state, b->range.first[ALONG_Y] + (ptrdiff_t)i + !t->base.is_signal,
                 b->range.first[ALONG_X] + (ptrdiff_t)left + 1, STRIP + width, c->line);
        for (size_t shift = 0; shift < width; shift++)
            memcpy(c->shifted + (i * width + shift) * STRIP, c->line + shift,
                   sizeof(double[STRIP]));
    }
    for (size_t i = 0; i < rows; i++) {
        DENSE->multiply(phases * run, STRIP, height * width, c->weights, height * width,
                        c->shifted + i * width * STRIP, STRIP, c->product, STRIP);
        for (size_t phase = 0; phase < phases; phase++) {
            double *out = b->coefficients + ((i * phases + phase) * columns + left) * run;
            for (size_t j = 0; j < MIN(STRIP, columns - left); j++)
                for (size_t e = 0; e < run; e++)
                    out[j * run + e] = c->product[(phase * run + e) * STRIP + j];
        }
    }
}

static cpgd_status correlate(const blur_table *t, local_scan *state, const pixel_range *range)
{
    const size_t height = window_along(t, ALONG_Y), width = window_along(t, ALONG_X);
    const arena_mark mark = mark_of(&state->scratch);
    state->kept = NULL;
    empty_arena(&state->memory);
    SCRATCH(&state->memory, block, b, 1);
    b->range = *range;
    TAKE(&state->memory, b->coefficients, doubles_in(t, range));
    correlation c;
    TAKE(&state->scratch, c.weights, in_a_pixel(t) * height * width);
    TAKE(&state->scratch, c.line, STRIP + width);
    TAKE(&state->scratch, c.shifted, (length_along(range, ALONG_Y) + height) * width * STRIP);
    TAKE(&state->scratch, c.product, in_a_pixel(t) * STRIP);
    lay_weights(t, c.weights);
    for (size_t left = 0; left < length_along(range, ALONG_X); left += STRIP)
        correlate_strip(t, state, &c, left, b);
    state->kept = b;
    cpgd__release(&state->scratch, mark);
    return CPGD_OK;
}

/* The p of a position. Beyond the light of g it stays where all its coefficients are zero. */
static double place_of(const blur_table *t, const local_scan *state, size_t a, double position)
{
    const double s = (double)t->oversampling, corner = (double)state->corner[1 + a];
    const double least = s * (corner - (double)window_along(t, a)) - LATERAL_TAPS;
    return fmin(fmax(-table_place(t, a, position), least),
                s * (corner + (double)state->shape[1 + a]));
}

static void widen(const blur_table *t, const local_scan *state, size_t a, double lower,
                  double upper, pixel_range *r)
{
    const double s = (double)t->oversampling;
    const double last = floor(place_of(t, state, a, upper)) + LATERAL_TAPS - 1;
    r->first[a] = MIN(r->first[a], (ptrdiff_t)floor(floor(place_of(t, state, a, lower)) / s));
    r->end[a] = MAX(r->end[a], (ptrdiff_t)floor(last / s) + 1);
}

static pixel_range range_of(const blur_table *t, const local_scan *state, const size_t *counts,
                            const double *const *nodes)
{
    pixel_range r = {{0, 0}, {1, 1}};
    for (size_t a = t->base.is_signal, c = 0; a < 2; a++, c++) {
        r.first[a] = PTRDIFF_MAX, r.end[a] = PTRDIFF_MIN;
        widen(t, state, a, nodes[c][0], nodes[c][counts[c] - 1], &r);
    }
    return r;
}

static cpgd_status keep_block(const blur_table *t, local_scan *state, const pixel_range *needed)
{
    const block *kept = state->kept;
    pixel_range whole = *needed;
    bool is_held = kept;
    for (size_t a = t->base.is_signal; a < 2; a++) {
        const double corner = (double)state->corner[1 + a];
        widen(t, state, a, corner, corner + (double)state->shape[1 + a], &whole);
        is_held = is_held && kept->range.first[a] <= needed->first[a] &&
                  kept->range.end[a] >= needed->end[a];
    }
    return is_held ? CPGD_OK
                   : correlate(t, state, doubles_in(t, &whole) <= BLOCK_DOUBLES ? &whole : needed);
}

static cpgd_status fill_band(const blur_table *t, local_scan *state, size_t a, size_t count,
                             const double *nodes, band *out)
{
    const block *kept = state->kept;
    *out = (band){.width = a == ALONG_FORM ? DEPTH_TAPS : LATERAL_TAPS, .stride = LATERAL_TAPS};
    TAKE(&state->scratch, out->starts, count);
    TAKE(&state->scratch, out->rows[0], count * LATERAL_TAPS);
    for (size_t i = 0; i < count; i++) {
        taps at;
        if (a == ALONG_FORM) {
            out->starts[i] = cpgd__depth_taps(t->slices, table_depth(t, nodes[i]), 0, &at);
        } else {
            const double place = place_of(t, state, a, nodes[i]), whole = floor(place);
            spline_taps(LATERAL_TAPS, place - whole, 0, &at);
            out->starts[i] =
                (size_t)((ptrdiff_t)whole - kept->range.first[a] * (ptrdiff_t)t->oversampling);
        }
        COPY(out->rows[0] + i * LATERAL_TAPS, at.weights, out->width);
    }
    return CPGD_OK;
}

cpgd_status cpgd__scan_table_blur(const blur_table *t, local_scan *state, const size_t *counts,
                                  const double *const *nodes, double *values)
{
    const size_t dimension = 1 + !t->base.is_signal + t->base.has_depth;
    size_t total = 1, part[AXES] = {0};
    const double *rest[AXES] = {0};
    for (size_t c = 0; c < dimension; c++)
        total *= part[c] = counts[c], rest[c] = nodes[c];
    if (!total)
        return CPGD_OK;
    const pixel_range needed = range_of(t, state, counts, nodes);
    if (doubles_in(t, &needed) > BLOCK_DOUBLES && **nodes + LATERAL_TAPS < (*nodes)[*counts - 1]) {
        *part = *counts / 2;
        TRY(cpgd__scan_table_blur(t, state, part, nodes, values));
        *rest += *part, values += total / *counts * *part, *part = *counts - *part;
        return cpgd__scan_table_blur(t, state, part, rest, values);
    }
    TRY(keep_block(t, state, &needed));
    const arena_mark mark = mark_of(&state->scratch);
    band bands[AXES];
    for (size_t c = 0; c < dimension; c++)
        TRY(fill_band(t, state, c + t->base.is_signal, counts[c], nodes[c], &bands[c]));
    const block *kept = state->kept;
    const size_t planes = depth_planes(t->slices);
    const size_t line = length_along(&kept->range, ALONG_X) * t->oversampling * planes;
    TRY(cpgd__scan_bands(&state->scratch, dimension, bands, counts, kept->coefficients,
                         (pitches){line, t->base.has_depth ? planes : line}, values));
    cpgd__release(&state->scratch, mark);
    return CPGD_OK;
}
