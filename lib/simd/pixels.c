#include "simd/pixels.h"

#include "simd/vector_math.h"

static const double least_share = 0.1; /* of its base, to which negative light takes a variance */
static const double small_rise = 1e-3; /* below which the deviance's series is the more accurate */
static const double far_tail = 8;      /* in units of sqrt(2) sigma: erfc is then under 1e-28 */

static void gaussian(size_t count, double offset, double sigma, double *out)
{
    const size_t length = padded(count + 1);
    double *shares = out, *slopes = out + length, *stretches = slopes + length;
    const double scale = M_SQRT1_2 / sigma;
    vector edges = splat(offset);
    for (size_t lane = 0; lane < LANES; lane++)
        edges[lane] += (double)lane;
    for (size_t k = 0; k <= count; k += LANES, edges += LANES) {
        const vector t = lesser(greater(edges * scale, splat(-far_tail)), splat(far_tail));
        const vector density = unclamped_exp(-t * t) * (M_2_SQRTPI / 2);
        AT(shares + k) = vector_erfc(t) / 2;
        AT(slopes + k) = density * scale;
        AT(stretches + k) = density * t;
    }
    for (double *row = out; row < out + 3 * length; row += length)
        for (size_t k = 0; k < count; k++)
            row[k] -= row[k + 1];
}

/* The last vector of a row overlaps the one before it, so that nothing is written past the end. */
KERNEL void outer_row(size_t width, double a, const double *x, double b, const double *y,
                      double *out)
{
    if (width < LANES) {
        for (size_t j = 0; j < width; j++)
            out[j] = y ? a * x[j] + b * y[j] : a * x[j];
        return;
    }
    const size_t last = width - LANES;
    for (size_t j = 0; j < last; j += LANES)
        AT(out + j) = y ? a * AT(x + j) + b * AT(y + j) : a * AT(x + j);
    AT(out + last) = y ? a * AT(x + last) + b * AT(y + last) : a * AT(x + last);
}

static void outer(size_t height, size_t width, const double *down, const double *across,
                  const double *more_down, const double *more_across, double *out)
{
    for (size_t i = 0; i < height && more_across; i++)
        outer_row(width, down[i], across, more_down[i], more_across, out + i * width);
    for (size_t i = 0; i < height && !more_across; i++)
        outer_row(width, down[i], across, 0, NULL, out + i * width);
}

KERNEL double variance_at(pixel_run run, size_t k)
{
    return run.variance[k] + run.slope * (run.light[k] > 0 ? run.light[k] : 0);
}

KERNEL double residual_at(pixel_run run, size_t k)
{
    return run.data[k] - run.background[k] - run.light[k];
}

static void whiten(size_t count, pixel_run run, double *restrict out)
{
    for (size_t k = 0; k < count; k++)
        out[k] = residual_at(run, k) / sqrt(variance_at(run, k));
}

static void gather(size_t count, pixel_run run, double distrust, double y, double *restrict sums)
{
    enum { STRETCH = 128 };
    double weights[STRETCH], terms[STRETCH], variances[STRETCH];
    for (size_t first = 0; first < count; first += STRETCH) {
        const size_t length = count - first < STRETCH ? count - first : STRETCH;
        for (size_t k = 0; k < length; k++) {
            const double doubt = distrust * run.light[first + k];
            variances[k] = variance_at(run, first + k);
            weights[k] = 1 / (variances[k] + doubt * doubt);
            terms[k] = weights[k] * residual_at(run, first + k);
        }
#define ADD(sum, term)                                                                             \
    for (size_t k = 0; k < length; k++)                                                            \
    sums[(sum)*count + first + k] += (term)
        ADD(SUM_W, weights[k]);
        ADD(SUM_WR, terms[k]);
        ADD(SUM_WY, y * weights[k]);
        ADD(SUM_WYY, y * y * weights[k]);
        ADD(SUM_WYR, y * terms[k]);
        ADD(SUM_WW, weights[k] * weights[k]);
        ADD(SUM_WWR, weights[k] * terms[k]);
        ADD(SUM_WWRR, terms[k] * terms[k]);
        ADD(SUM_WWV, weights[k] * weights[k] * variances[k]);
    }
}

static void between(size_t count, const double *from, const double *to, double share,
                    double *restrict out)
{
    for (size_t k = 0; k < count; k++)
        out[k] = from[k] + share * (to[k] - from[k]);
}

/* With `seen` the variance if the light equalled the target, the deviance is
 *     2 (seen log(seen / v) - (seen - v)) / slope^2.
 * Read noise can make `seen` negative. Under the logarithm it is then bounded, which changes only a
 * constant. */
KERNEL vector shot_deviance(vector residual, vector base, vector variance, vector weight,
                            double slope)
{
    const vector rise = slope * residual, share = rise * weight, seen = variance + rise;
    const vector exact = seen * vector_log(greater(seen, least_share * base) * weight) - rise;
    return choose(greater(share, -share) < small_rise,
                  residual * residual * weight * (1 - share * (1.0 / 3)),
                  exact * (2 / (slope * slope)));
}

static double deviance(size_t count, const double *target, const double *base, const double *light,
                       double slope, double *roots, double *whitened)
{
    vector sum = splat(0);
    for (size_t k = 0; k < count; k += LANES) {
        const vector residual = AT(target + k) - AT(light + k);
        const vector variance =
            greater(AT(base + k) + slope * AT(light + k), least_share * AT(base + k));
        const vector weight = 1 / variance;
        if (slope > 0)
            sum += shot_deviance(residual, AT(base + k), variance, weight, slope);
        else
            sum += residual * residual * weight;
        AT(roots + k) = weight;
    }
    for (size_t k = 0; k < count; k++) {
        roots[k] = sqrt(roots[k]);
        whitened[k] = (target[k] - light[k]) * roots[k];
    }
    return lane_sum(sum);
}

static void scale_rows(size_t count, size_t length, const double *factors, double *rows)
{
    for (double *row = rows; row < rows + count * length; row += length)
        for (size_t k = 0; k < length; k += LANES)
            AT(row + k) *= AT(factors + k);
}

KERNEL void products_with(size_t count, size_t length, const double *row, const double *others,
                          double *out)
{
    vector sums[TILE] = {{0}};
    for (size_t k = 0; k < length; k += LANES) {
        UNROLL
        for (size_t j = 0; j < count; j++)
            sums[j] += AT(row + k) * AT(others + j * length + k);
    }
    UNROLL
    for (size_t j = 0; j < count; j++)
        out[j] = lane_sum(sums[j]);
}

static void products(size_t first, size_t end, size_t length, const double *rows, size_t pitch,
                     double *out)
{
    for (size_t i = first; i < end; i++)
        for (size_t j = 0; j <= i; j += TILE)
            WITH_TILE(i + 1 - j, products_with(n, length, rows + i * length, rows + j * length,
                                               out + i * pitch + j))
}

const pixel_kernels SIMD_TABLE(pixels) = {gaussian, outer,    whiten,     gather,
                                          between,  deviance, scale_rows, products};
