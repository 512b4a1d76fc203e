/* Points are binned along the few coordinates that separate them best, in bins at least a radius
 * wide, so that the work is linear in their number. */
#include "manifold/geometry.h"

#include "simd/blocks.h"

#define NONE UINT32_MAX

enum { BINNED_AXES = 3, MOST_AROUND = 27 };
enum { FEWEST_BINS = 4 }; /* on an axis; with fewer, every bin is beside every other */
enum { BINS_FOR_A_POINT = 8, SPARE_BINS = 512, USUAL_NEIGHBOURS = 4 };

typedef struct binned_axis {
    size_t coordinate, bins;
    double lower, per_length, radius; /* the last two in bins, once those are settled */
    bool wraps;
} binned_axis;

typedef struct finder {
    const cpgd_manifold *manifold;
    arena *scratch;
    size_t count, axis_count;
    const double *points;
    double *per_radius;
    binned_axis axes[BINNED_AXES];
    uint32_t *head, *next, *candidates;
    double *from, *to; /* rows for a curved manifold's differences */
    neighbours *out;
    size_t capacity;
} finder;

static binned_axis bin_axis(const finder *s, size_t k)
{
    const axis *along = &s->manifold->axes[k];
    const axis range = along->kind == PERIODIC
                           ? *along
                           : range_of(s->count, s->manifold->coordinates, s->points + k);
    const double extent = range.upper - range.lower;
    const size_t bins = (size_t)MIN(extent * s->per_radius[k], (double)s->count);
    return (binned_axis){
        k, bins, range.lower, 1 / extent, 1 / (extent * s->per_radius[k]), range.kind == PERIODIC};
}

static size_t choose_axes(finder *s)
{
    const bool seams = s->manifold->traits & HAS_HIDDEN_SEAMS;
    for (size_t k = 0; k < s->manifold->coordinates && s->axis_count < BINNED_AXES; k++) {
        s->axes[s->axis_count] = bin_axis(s, k);
        s->axis_count += s->axes[s->axis_count].bins >= FEWEST_BINS &&
                         !(seams && s->manifold->axes[k].kind == CURVED);
    }
    size_t total;
    for (;;) {
        size_t widest = 0;
        total = 1;
        for (size_t a = 0; a < s->axis_count; a++) {
            total = size_product(total, s->axes[a].bins);
            widest = s->axes[a].bins > s->axes[widest].bins ? a : widest;
        }
        if (total <= BINS_FOR_A_POINT * s->count + SPARE_BINS)
            break;
        s->axes[widest].bins /= 2;
    }
    for (binned_axis *a = s->axes; a < s->axes + s->axis_count; a++) {
        a->per_length *= (double)a->bins;
        a->radius *= (double)a->bins;
    }
    return total;
}

/* The point's own bin, followed by those around it that are within a radius. */
static size_t bins_around(const finder *s, const double *point, size_t *bins)
{
    size_t count = 1;
    bins[0] = 0;
    for (const binned_axis *a = s->axes; a < s->axes + s->axis_count; a++) {
        const double place = (point[a->coordinate] - a->lower) * a->per_length;
        const size_t own = MIN((size_t)(int64_t)place, a->bins - 1), before = count;
        const double within = place - (double)(int64_t)own;
        const bool left = within <= a->radius && (own > 0 || a->wraps);
        const bool right = 1 - within <= a->radius && (own + 1 < a->bins || a->wraps);
        for (size_t k = 0; k < before; k++) {
            const size_t row = bins[k] * a->bins;
            bins[count] = row + (own ? own : a->bins) - 1;
            count += left;
            bins[count] = row + (own + 1 < a->bins ? own + 1 : 0);
            count += right;
            bins[k] = row + own;
        }
    }
    return count;
}

/* Scratch memory cannot grow in place, so a full list moves to one of twice the size. */
static cpgd_status make_room(finder *s, size_t more)
{
    neighbours *out = s->out;
    if (out->pairs && out->count + more <= s->capacity)
        return CPGD_OK;
    const neighbours old = *out;
    s->capacity = 2 * s->capacity + more;
    TAKE(s->scratch, out->pairs, 2 * s->capacity);
    TAKE(s->scratch, out->distances, s->capacity);
    COPY(out->pairs, old.pairs, 2 * old.count);
    COPY(out->distances, old.distances, old.count);
    return CPGD_OK;
}

/* Appends the candidates that are near `own`. Their rows are points if `axes` is given, and
 * otherwise their differences from it. */
SIZED void keep_near(size_t c, const finder *s, size_t i, size_t count, const axis *axes)
{
    const double *own = s->points + i * c;
    size_t *restrict pairs = s->out->pairs, kept = s->out->count;
    double *restrict distances = s->out->distances;
    for (size_t n = 0; n < count; n++) {
        const double *other = axes ? s->points + s->candidates[n] * c : s->to + n * c;
        double distance = 0;
        for (size_t k = 0; k < c; k++) {
            double apart = fabs(axes ? other[k] - own[k] : other[k]);
            if (axes && axes[k].kind == PERIODIC)
                apart = MIN(apart, axes[k].upper - apart);
            distance += apart * s->per_radius[k] * (apart * s->per_radius[k]);
        }
        pairs[2 * kept] = i;
        pairs[2 * kept + 1] = s->candidates[n];
        distances[kept] = distance;
        kept += distance <= 1;
    }
    s->out->count = kept;
}

static cpgd_status test_candidates(finder *s, size_t i, size_t count)
{
    const cpgd_manifold *m = s->manifold;
    const size_t c = m->coordinates;
    TRY(make_room(s, count));
    if (!(m->traits & HAS_CURVED_AXES)) {
        WITH_WIDTH(keep_near, c, s, i, count, m->axes);
        return CPGD_OK;
    }
    for (size_t n = 0; n < count; n++) {
        COPY(s->from + n * c, s->points + i * c, c);
        COPY(s->to + n * c, s->points + s->candidates[n] * c, c);
    }
    TRY(cpgd__on_manifold(m, DIFFERENCE, s->scratch, count, s->from, s->to));
    keep_near(c, s, i, count, NULL);
    return CPGD_OK;
}

cpgd_status cpgd__neighbours(geometry in, double radius, size_t count, const double *points,
                             neighbours *out)
{
    const size_t c = in.manifold->coordinates,
                 rows = in.manifold->traits & HAS_CURVED_AXES ? count : 0;
    finder s = {in.manifold, in.scratch, count, .points = points, .out = out};
    *out = (neighbours){0};
    TAKE(s.scratch, s.per_radius, c);
    for (size_t k = 0; k < c; k++)
        s.per_radius[k] = 1 / (radius * in.lengths[k]);
    const size_t bin_count = choose_axes(&s);
    TAKE(s.scratch, s.head, bin_count);
    TAKE(s.scratch, s.next, count);
    TAKE(s.scratch, s.candidates, count);
    TAKE(s.scratch, s.from, rows * c);
    TAKE(s.scratch, s.to, rows * c);
    TRY(make_room(&s, USUAL_NEIGHBOURS * count));
    memset(s.head, 0xFF, bin_count * sizeof *s.head);
    for (size_t i = 0; i < count; i++) {
        size_t bins[MOST_AROUND + 1], found = 0;
        for (size_t b = bins_around(&s, points + i * c, bins); b-- > 0;)
            for (uint32_t j = s.head[bins[b]]; j != NONE; j = s.next[j])
                s.candidates[found++] = j;
        TRY(test_candidates(&s, i, found));
        s.next[i] = s.head[bins[0]];
        s.head[bins[0]] = (uint32_t)i;
    }
    return CPGD_OK;
}
