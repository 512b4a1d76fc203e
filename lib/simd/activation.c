#include "simd/activation.h"

#include "simd/vector_math.h"

/* Below minus this the sigmoid is held, so that no product of two values is subnormal. */
#define SIGMOID_RANGE 300

enum {
    GROUPS = 8, /* of LANES samples, whose gates fill one 32-bit word */
    RUN = GROUPS * LANES,
    PARTS = GATED_WIDTH / LANES,
    BATCH = 512 /* rows that share one table of subset sums, and so repay it */
};

KERNEL vector relu(vector z)
{
    return greater(splat(0), z);
}

KERNEL vector relu_slope_times(vector a, vector g)
{
    return (vector)((a > 0) & (vector_bits)g);
}

KERNEL vector sigmoid(vector z)
{
    return 1 / (1 + vector_exp(lesser(splat(SIGMOID_RANGE), -z)));
}

KERNEL vector sigmoid_slope_times(vector a, vector g)
{
    return a * (1 - a) * g;
}

/* A product with a matrix of zeros and ones, by the method of the four Russians: the 16 subset sums
 * of each four samples are tabulated, and one addition then stands for four multiply-adds. */
typedef vector subset_sums[GROUPS][1 << LANES][PARTS];

/* For `samples` rows of x, leaving out their first `skip` columns. */
KERNEL void tabulate(size_t samples, const double *g, const double *x, size_t width, size_t skip,
                     subset_sums table)
{
    for (size_t group = 0; group < GROUPS; group++)
        for (size_t part = 0; part < PARTS; part++)
            table[group][0][part] = splat(0);
    for (size_t k = 0; k < samples; k++) {
        vector(*sums)[PARTS] = table[k / LANES];
        const size_t bit = (size_t)1 << k % LANES;
        for (size_t part = 0; part < PARTS; part++) {
            const vector_bits kept =
                (vector_bits){0, 1, 2, 3} + (int64_t)(part * LANES) >= (int64_t)skip;
            const vector term = choose(kept, g[k] * AT(x + k * width + part * LANES), splat(0));
            for (size_t subset = 0; subset < bit; subset++)
                sums[bit + subset][part] = sums[subset][part] + term;
        }
    }
}

KERNEL void add_subsets(uint32_t gates, subset_sums table, double *sums)
{
    vector total[PARTS];
    UNROLL
    for (size_t part = 0; part < PARTS; part++)
        total[part] = AT(sums + part * LANES);
    UNROLL
    for (size_t group = 0; group < GROUPS; group++) {
        UNROLL
        for (size_t part = 0; part < PARTS; part++)
            total[part] += table[group][gates >> LANES * group & 15][part];
    }
    UNROLL
    for (size_t part = 0; part < PARTS; part++)
        AT(sums + part * LANES) = total[part];
}

/* At most BATCH rows by RUN samples. The last block of columns steps back to be whole. */
KERNEL void add_gated_run(size_t count, size_t samples, size_t width, const double *a,
                          size_t a_stride, const double *g, const double *x, double *sums)
{
    _Alignas(64) subset_sums table;
    uint32_t gates[BATCH];
    for (size_t i = 0; i < count; i++) {
        gates[i] = 0;
        for (size_t k = 0; k < samples; k += LANES)
            gates[i] |= lanes_of(AT(a + i * a_stride + k) > 0) << k;
    }
    for (size_t done = 0; done < width; done += GATED_WIDTH) {
        const size_t column = done + GATED_WIDTH <= width ? done : width - GATED_WIDTH;
        tabulate(samples, g, x + column, width, done - column, table);
        for (size_t i = 0; i < count; i++)
            add_subsets(gates[i], table, sums + i * width + column);
    }
}

static void add_gated(size_t count, size_t samples, size_t width, const double *a, size_t a_stride,
                      const double *g, const double *x, double *sums)
{
    for (size_t i = 0; i < count; i += BATCH)
        for (size_t k = 0; k < samples; k += RUN)
            add_gated_run(count - i < BATCH ? count - i : BATCH,
                          samples - k < RUN ? samples - k : RUN, width, a + i * a_stride + k,
                          a_stride, g + k, x + k * width, sums + i * width);
}

#define ACTIVATION(name, gated)                                                                    \
    static void activate_##name(size_t length, double *z, double mass, double *f)                  \
    {                                                                                              \
        for (size_t k = 0; k < length; k += LANES) {                                               \
            const vector a = name(AT(z + k));                                                      \
            AT(z + k) = a;                                                                         \
            AT(f + k) += mass * a;                                                                 \
        }                                                                                          \
    }                                                                                              \
    static double differentiate_##name(size_t length, double *a, const double *g)                  \
    {                                                                                              \
        vector sum = splat(0), other = splat(0); /* two chains hide the latency of the sum */      \
        for (size_t k = 0; k < length; k += LANES) {                                               \
            const vector value = AT(a + k), weight = AT(g + k), next = other + value * weight;     \
            AT(a + k) = name##_slope_times(value, weight);                                         \
            other = sum;                                                                           \
            sum = next;                                                                            \
        }                                                                                          \
        return lane_sum(sum + other);                                                              \
    }                                                                                              \
    const activation_kernels SIMD_TABLE(name) = {activate_##name, differentiate_##name, gated};

ACTIVATION(relu, add_gated)
ACTIVATION(sigmoid, NULL)
