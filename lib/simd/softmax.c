/* Each lane is a sample, of which `left` remain. */
#include "simd/softmax.h"

#include "simd/vector_math.h"

/* Taken from every f, it keeps exp from overflowing and the sum from vanishing. */
KERNEL vector highest(size_t classes, size_t samples, const double *f, size_t left)
{
    vector top = load_first(f, left);
    for (size_t c = 1; c < classes; c++)
        top = greater(top, load_first(f + c * samples, left));
    return top;
}

static void probabilities(size_t classes, size_t samples, const double *f, double *p)
{
    for (size_t k = 0, end = classes * samples; k < samples; k += LANES) {
        const size_t left = samples - k;
        const vector top = highest(classes, samples, f + k, left);
        vector sum = splat(0);
        for (size_t e = k; e < end; e += samples) {
            const vector odds = vector_exp(load_first(f + e, left) - top);
            store_first(p + e, left, odds);
            sum += odds;
        }
        const vector scale = 1 / sum;
        for (size_t e = k; e < end; e += samples)
            store_first(p + e, left, load_first(p + e, left) * scale);
    }
}

static double cross_entropy(size_t classes, size_t samples, const double *f, const double *counts,
                            double *g)
{
    vector total = splat(0), lost = splat(0); /* compensated, as the pointwise losses are */
    for (size_t k = 0, end = classes * samples; k < samples; k += LANES) {
        const size_t left = samples - k;
        const vector top = highest(classes, samples, f + k, left);
        vector sum = splat(0), seen = splat(0), shortfall = splat(0);
        for (size_t e = k; e < end; e += samples) {
            const vector below = load_first(f + e, left) - top,
                         count = load_first(counts + e, left);
            const vector odds = vector_exp(below);
            if (g)
                store_first(g + e, left, odds);
            sum += odds;
            seen += count;
            shortfall -= count * below;
        }
        const vector scale = seen / sum;
        for (size_t e = k; g && e < end; e += samples)
            store_first(g + e, left,
                        load_first(g + e, left) * scale - load_first(counts + e, left));
        const vector part = shortfall + seen * vector_log(sum) - lost, next = total + part;
        lost = (next - total) - part;
        total = next;
    }
    return lane_sum(total);
}

static void curve(size_t classes, size_t samples, const double *p, const double *totals,
                  const double *v, double *out)
{
    for (size_t k = 0, end = classes * samples; k < samples; k += LANES) {
        const size_t left = samples - k;
        const vector total = load_first(totals + k, left);
        vector mean = splat(0);
        for (size_t e = k; e < end; e += samples)
            mean += load_first(p + e, left) * load_first(v + e, left);
        for (size_t e = k; e < end; e += samples)
            store_first(out + e, left,
                        total * load_first(p + e, left) * (load_first(v + e, left) - mean));
    }
}

const softmax_kernels SIMD_TABLE(softmax) = {probabilities, cross_entropy, curve};
