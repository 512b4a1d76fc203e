#include "linalg/spectral.h"

#include "simd/dense.h"
#include "simd/elementary.h"

#define AT_NODE 1e-100 /* is lost beside any other distance from a node */

/* From a place in a patch, between -1 and 1, to the variable of its polynomial. */
static double to_chebyshev(const spectral_axis *along, double t)
{
    return along->evenness > 0 ? sin(t * along->evenness) / sin(along->evenness) : t;
}

static size_t patch_of(const spectral_axis *along, double place)
{
    return MIN((size_t)(place * (double)along->patches), along->patches - 1);
}

static double within_patch(const spectral_axis *along, size_t patch, double place)
{
    return 2 * (place * (double)along->patches - (double)patch) - 1;
}

double cpgd__axis_place(const spectral_axis *along, double share)
{
    if (along->is_ring)
        return share;
    const size_t patch = patch_of(along, share);
    const double x = sin(M_PI / 2 * within_patch(along, patch, share));
    const double t = along->evenness > 0 ? asin(x * sin(along->evenness)) / along->evenness : x;
    return ((double)patch + (t + 1) / 2) / (double)along->patches;
}

double cpgd__axis_phase(const spectral_axis *along, double lower, double upper)
{
    if (along->is_ring)
        return M_PI * (double)along->order * (upper - lower);
    const size_t patch = patch_of(along, (lower + upper) / 2);
    const double from = to_chebyshev(along, within_patch(along, patch, lower));
    const double to = to_chebyshev(along, within_patch(along, patch, upper));
    return (double)along->order * (asin(fmin(to, 1)) - asin(fmax(from, -1)));
}

/* Of the angles pi (k + 1/2) / order, times a `factor`. */
static void node_angles(const spectral_axis *along, double factor, double *sines, double *cosines)
{
    for (size_t k = 0; k < along->order; k++)
        sines[k] = factor * M_PI * ((double)k + 0.5) / (double)along->order;
    ELEMENTARY->sincos(along->order, sines, sines, cosines);
}

/* Cosines, and on a ring sines too, follow by their recurrence. */
void cpgd__axis_modes(const spectral_axis *along, double *modes)
{
    const size_t n = along->order, kinds = along->is_ring ? 2 : 1;
    double *cosines = modes + n;
    if (n > 1)
        node_angles(along, (double)kinds, along->is_ring ? modes + 2 * n : modes, cosines);
    for (size_t k = 0; k < n; k++)
        modes[k] = 1;
    for (size_t m = kinds + 1; m < n; m++) {
        const double *before = modes + (m > 2 * kinds ? m - 2 * kinds : 0) * n;
        const double share = along->is_ring && m == 2 * kinds ? 0 : 1; /* sin 0 has no row */
        for (size_t k = 0; k < n; k++)
            modes[m * n + k] = 2 * cosines[k] * modes[(m - kinds) * n + k] - share * before[k];
    }
    const double scale = sqrt(2 / (double)n);
    for (size_t e = 0; e < n * n; e++)
        modes[e] *= e < n ? scale * M_SQRT1_2 : scale;
}

/* weights[count][order], each in its place's own patch, by the barycentric formula. */
static cpgd_status find_weights(arena *scratch, const spectral_axis *along, size_t count,
                                const double *places, double *weights)
{
    const size_t n = along->order;
    SCRATCH(scratch, double, sines, 3 * n);
    double *cosines = sines + n, *tops = cosines + n;
    node_angles(along, 1, sines, cosines);
    for (size_t k = 0; k < n; k++)
        tops[k] = (k % 2 ? -1 : 1) * (along->is_ring ? 1 : sines[k]);
    for (size_t i = 0; i < count; i++, weights += n) {
        const double x = places[i];
        if (along->is_ring) {
            const double sine = sin(M_PI * x), cosine = cos(M_PI * x);
            for (size_t k = 0; k < n; k++)
                weights[k] = sine * cosines[k] - cosine * sines[k];
        } else {
            const double t = to_chebyshev(along, within_patch(along, patch_of(along, x), x));
            for (size_t k = 0; k < n; k++)
                weights[k] = t + cosines[k];
        }
        for (size_t k = 0; k < n; k++) /* at a node itself, its weight swamps all others */
            weights[k] = tops[k] / (weights[k] + AT_NODE);
        const double scale = 1 / DENSE->sum(n, weights);
        for (size_t k = 0; k < n; k++)
            weights[k] *= scale;
    }
    return CPGD_OK;
}

void cpgd__copy_block(size_t dimension, const size_t *counts, const double *values,
                      const size_t *first, const size_t *sizes, double *block)
{
    const size_t length = sizes[dimension - 1];
    size_t total = 1;
    for (size_t a = 0; a < dimension; a++)
        total *= sizes[a];
    for (size_t e = 0; e < total; e += length)
        COPY(block + e, values + index_in_block(dimension, counts, first, sizes, e), length);
}

/* The part of the values that lies in the patches which hold any place. */
typedef struct patch_block {
    size_t first[MOST_CHART_AXES], sizes[MOST_CHART_AXES]; /* in nodes */
    const double *values;
} patch_block;

static cpgd_status cut_block(arena *scratch, size_t dimension, const spectral_axis *axes,
                             patch_block *b)
{
    size_t counts[MOST_CHART_AXES], total = 1, all = 1;
    for (size_t a = 0; a < dimension; a++) {
        total *= b->sizes[a];
        all *= counts[a] = axis_nodes(&axes[a]);
    }
    if (total == all)
        return CPGD_OK;

    SCRATCH(scratch, double, block, total);
    cpgd__copy_block(dimension, counts, b->values, b->first, b->sizes, block);
    b->values = block;
    return CPGD_OK;
}

/* The shape of an array around one axis: [outer][nodes or places][inner]. */
typedef struct contraction {
    size_t outer, inner, first, nodes, count;
    const double *places;
} contraction;

static cpgd_status contract(arena *scratch, const spectral_axis *along, contraction s,
                            const double *in, double *out)
{
    const size_t n = along->order;
    const arena_mark mark = mark_of(scratch);
    SCRATCH(scratch, double, weights, s.count * n);
    SCRATCH(scratch, double, turned, s.inner == 1 ? s.count * n : 0);
    TRY(find_weights(scratch, along, s.count, s.places, weights));
    for (size_t i = 0, end; i < s.count; i = end) {
        const size_t patch = patch_of(along, s.places[i]);
        for (end = i + 1; end < s.count && patch_of(along, s.places[end]) == patch;)
            end++;
        const double *from = in + (patch * n - s.first) * s.inner;
        for (size_t o = 0; o < s.outer && s.inner > 1; o++)
            DENSE->multiply(end - i, s.inner, n, weights + i * n, n, from + o * s.nodes * s.inner,
                            s.inner, out + (o * s.count + i) * s.inner, s.inner);
        if (s.inner > 1)
            continue;
        for (size_t j = i; j < end; j++)
            for (size_t k = 0; k < n; k++)
                turned[k * (end - i) + j - i] = weights[j * n + k];
        DENSE->multiply(s.outer, end - i, n, from, s.nodes, turned, end - i, out + i, s.count);
    }
    cpgd__release(scratch, mark);
    return CPGD_OK;
}

cpgd_status cpgd__interpolate(arena *scratch, size_t dimension, const spectral_axis *axes,
                              const double *values, const size_t *counts, double *const *places,
                              double *out)
{
    const arena_mark mark = mark_of(scratch);
    patch_block b = {.values = values};
    size_t outer = 1, inner = 1;
    for (size_t a = 0; a < dimension; a++) {
        b.first[a] = patch_of(&axes[a], places[a][0]) * axes[a].order;
        b.sizes[a] =
            (patch_of(&axes[a], places[a][counts[a] - 1]) + 1) * axes[a].order - b.first[a];
        inner *= b.sizes[a];
    }
    TRY(cut_block(scratch, dimension, axes, &b));
    for (size_t a = 0; a < dimension; outer *= counts[a++]) {
        double *next = out;
        inner /= b.sizes[a];
        if (a + 1 < dimension)
            TAKE(scratch, next, outer * counts[a] * inner);
        const contraction s = {outer, inner, b.first[a], b.sizes[a], counts[a], places[a]};
        TRY(contract(scratch, &axes[a], s, b.values, next));
        b.values = next;
    }
    cpgd__release(scratch, mark);
    return CPGD_OK;
}
