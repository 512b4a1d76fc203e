#include "simd/pixels.h"

#include "simd/vector_math.h"

static const double least_share = 0.1; /* of its base, to which negative light takes a variance */
static const double small_rise = 1e-3; /* below which the deviance's series is the more accurate */
static const double far_tail = 8;      /* in units of sqrt(2) sigma: erfc is then under 1e-28 */

KERNEL vector square_root(vector x)
{
#if defined(CPGD_BUILD_AVX512)
    return _mm512_sqrt_pd(x);
#elif defined(CPGD_BUILD_AVX2)
    return _mm256_sqrt_pd(x);
#else
    return (vector){sqrt(x[0]), sqrt(x[1]), sqrt(x[2]), sqrt(x[3])};
#endif
}

static void gaussian(size_t count, double offset, double sigma, double *out)
{
    const size_t length = padded(count + 1);
    double *shares = out, *slopes = out + length, *stretches = slopes + length;
    const double scale = M_SQRT1_2 / sigma;
    vector edges = offset + __builtin_convertvector(LANE_NUMBERS, vector);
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

/* The two rows of a Gaussian are padded, but a box's own are not. */
KERNEL void outer_row(size_t width, double a, const double *x, double b, const double *y,
                      double *out)
{
    for (size_t j = 0; j < width; j += LANES) {
        const size_t k = j + LANES > width && j ? width - LANES : j;
        const vector sum = y ? a * AT(x + k) + b * AT(y + k) : a * AT(x + k);
        if (width < LANES)
            store_first(out, width, sum);
        else
            AT(out + k) = sum;
    }
}

KERNEL void radial_lanes(const radial_view *v, vector y, vector x, size_t count, double *values,
                         double *slopes, size_t stride)
{
    const vector down = v->yy * y + v->xy * x, across = v->xy * y + v->xx * x;
    const vector square = down * y + across * x;
    const vector place = lesser(square_root(square) * v->density, splat(v->last));
    typedef int32_t node_numbers __attribute__((vector_size(4 * LANES)));
    const node_numbers node = __builtin_convertvector(place, node_numbers);
    const vector share = place - __builtin_convertvector(node, vector);
#define LOW(lane) v->nodes[node[lane]][part]
#define HIGH(lane) v->nodes[node[lane] + 1][part]
    vector parts[2];
    const size_t wanted = slopes ? 2 : 1;
    for (size_t part = 0; part < wanted; part++) {
        const vector low = {EACH_LANE(LOW)}, high = {EACH_LANE(HIGH)};
        parts[part] = v->height * (low + share * (high - low));
    }
    store_first(values, count, parts[0]);
    if (!slopes)
        return;
    store_first(slopes, count, parts[1] * down);
    store_first(slopes + stride, count, parts[1] * across);
    store_first(slopes + 2 * stride, count, parts[1] * square - v->axes * parts[0]);
}

/* Vectors run on through the ends of the rows, so that none is half empty. */
static void radial(const radial_view *view, size_t height, size_t width, double *values,
                   double *slopes, size_t stride)
{
    const radial_view v = *view;
    const double length = (double)width;
    vector row = splat(0), column = __builtin_convertvector(LANE_NUMBERS, vector);
    for (size_t k = 0, area = height * width; k < area; k += LANES, column += LANES) {
        for (size_t passed = 0; passed < LANES; passed += width) {
            const vector_bits wraps = column >= length;
            row += choose(wraps, splat(1), splat(0));
            column -= choose(wraps, splat(length), splat(0));
        }
        if (slopes)
            radial_lanes(&v, row + v.top, column + v.left, area - k, values + k, slopes + k,
                         stride);
        else
            radial_lanes(&v, row + v.top, column + v.left, area - k, values + k, NULL, 0);
    }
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

static void gather(size_t height, size_t width, pixel_run run, double distrust, double *sums)
{
    for (size_t j = 0; j < width; j += LANES) {
        vector sum[PIXEL_SUMS] = {{0}};
        const size_t count = width - j;
        double y = 0;
        for (size_t k = j; k < height * width; k += width) {
            const vector light = load_first(run.light + k, count), doubt = distrust * light;
            const vector variance =
                load_first(run.variance + k, count) + run.slope * greater(light, splat(0));
            const vector weight =
                1 / choose(LANE_NUMBERS < (int64_t)count, variance + doubt * doubt, splat(1));
            const vector term = weight * (load_first(run.data + k, count) -
                                          load_first(run.background + k, count) - light);
            sum[SUM_W] += weight;
            sum[SUM_WR] += term;
            sum[SUM_WY] += y * weight;
            sum[SUM_WYY] += y * y * weight;
            sum[SUM_WYR] += y * term;
            sum[SUM_WW] += weight * weight;
            sum[SUM_WWR] += weight * term;
            sum[SUM_WWRR] += term * term;
            sum[SUM_WWV] += weight * weight * variance;
            y++;
        }
        UNROLL
        for (size_t n = 0; n < PIXEL_SUMS; n++)
            AT(sums + n * padded(width) + j) = sum[n];
    }
}

static void between(size_t count, const double *from, const double *to, double share, double least,
                    double *restrict out)
{
    for (size_t k = 0; k < count; k++) {
        const double value = from[k] + share * (to[k] - from[k]);
        out[k] = value > least ? value : least;
    }
}

static size_t isolated(size_t count, const double *x, size_t step, double bar, uint32_t *indices)
{
    size_t found = 0;
    for (size_t k = 0; k < count; k += LANES) {
        const vector middle = load_first(x + k, count - k);
        const vector_bits is_near = (size_of(middle - load_first(x + k - step, count - k)) <= bar) |
                                    (size_of(middle - load_first(x + k + step, count - k)) <= bar);
        for (unsigned lanes = ~lanes_of(is_near) & first_lanes(count - k); lanes;
             lanes &= lanes - 1)
            indices[found++] = (uint32_t)k + (uint32_t)__builtin_ctz(lanes);
    }
    return found;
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
    return choose(size_of(share) < small_rise,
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
        AT(roots + k) = square_root(weight);
        AT(whitened + k) = residual * AT(roots + k);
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

const pixel_kernels SIMD_TABLE(pixels) = {gaussian, radial,   outer,    whiten,     gather,
                                          between,  isolated, deviance, scale_rows, products};
