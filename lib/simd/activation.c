#include "simd/activation.h"

#include "simd/vector_math.h"

#include <stdbool.h>

/* Below minus this the sigmoid is held, so that no product of two values is subnormal. */
#define SIGMOID_RANGE 300

enum {
    GROUP = 4,  /* samples whose subsets are tabulated */
    GROUPS = 8, /* whose gates fill one 32-bit word */
    RUN = GROUPS * GROUP,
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

KERNEL vector slope_times(bool is_relu, vector a, vector g)
{
    return is_relu ? relu_slope_times(a, g) : sigmoid_slope_times(a, g);
}

/* A product with a matrix of zeros and ones, by the method of the four Russians: the 16 subset sums
 * of each four samples are tabulated, and one addition then stands for four multiply-adds. */
typedef vector subset_sums[GROUPS][1 << GROUP][PARTS];

/* For `samples` rows of x, leaving out their first `skip` columns. */
KERNEL void tabulate(size_t samples, const double *g, const double *x, size_t width, size_t skip,
                     subset_sums table)
{
    for (size_t group = 0; group < GROUPS; group++)
        for (size_t part = 0; part < PARTS; part++)
            table[group][0][part] = splat(0);
    for (size_t k = 0; k < samples; k++) {
        vector(*sums)[PARTS] = table[k / GROUP];
        const size_t bit = (size_t)1 << k % GROUP;
        for (size_t part = 0; part < PARTS; part++) {
            const vector_bits kept = LANE_NUMBERS + (int64_t)(part * LANES) >= (int64_t)skip;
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
            total[part] += table[group][gates >> GROUP * group & ((1U << GROUP) - 1)][part];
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
            gates[i] |= lanes_of(load_padded(a + i * a_stride + k, samples - k) > 0) << k;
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

/* With few inputs, a matrix product would spend its time on storing the activations. Here they stay
 * in registers, for a block of BLOCK units by NARROW_RUN samples. */
enum { BLOCK = (int)LANES == LEAST_LANES ? 3 : 4, RUN_VECTORS = NARROW_RUN / LANES };

KERNEL void weigh_block(const narrow_tile *t, size_t first, size_t units, size_t k,
                        vector a[BLOCK][RUN_VECTORS])
{
    UNROLL
    for (size_t e = 0; e < units * RUN_VECTORS; e++)
        a[e / RUN_VECTORS][e % RUN_VECTORS] = splat(0);
    for (size_t c = 0; c < t->inputs; c++) {
        UNROLL
        for (size_t e = 0; e < units * RUN_VECTORS; e++)
            a[e % units][e / units] += t->weights[(first + e % units) * t->inputs + c] *
                                       AT(t->x + c * t->stride + k + e / units * LANES);
    }
}

KERNEL void activate_block(bool is_relu, const narrow_tile *t, size_t first, size_t units, size_t k,
                           vector a[BLOCK][RUN_VECTORS])
{
    weigh_block(t, first, units, k, a);
    UNROLL
    for (size_t e = 0; e < units * RUN_VECTORS; e++) {
        vector *z = &a[e / RUN_VECTORS][e % RUN_VECTORS];
        *z = is_relu ? relu(*z) : sigmoid(*z);
    }
}

KERNEL void forward_block(bool is_relu, const narrow_tile *t, size_t first, size_t units,
                          size_t fields, const double *masses, double *f)
{
    for (size_t k = 0; k < t->samples; k += NARROW_RUN) {
        vector a[BLOCK][RUN_VECTORS];
        activate_block(is_relu, t, first, units, k, a);
        for (size_t j = 0; j < fields; j++) {
            double *own = f + j * FIELD_STRIDE + k;
            vector sums[RUN_VECTORS];
            UNROLL
            for (size_t v = 0; v < RUN_VECTORS; v++) {
                sums[v] = AT(own + v * LANES);
                UNROLL
                for (size_t u = 0; u < units; u++)
                    sums[v] += masses[j * t->units + first + u] * a[u][v];
            }
            UNROLL
            for (size_t v = 0; v < RUN_VECTORS; v++)
                AT(own + v * LANES) = sums[v];
        }
    }
}

/* gradients[units][inputs] += slopes x', for BLOCK inputs at a time. */
KERNEL void add_products(const narrow_tile *t, size_t units, double slopes[BLOCK][NARROW_SAMPLES],
                         double *gradients)
{
    for (size_t c = 0; c < t->inputs; c += BLOCK) {
        vector sums[BLOCK][BLOCK] = {0};
        const double *x[BLOCK];
        UNROLL
        for (size_t b = 0; b < BLOCK; b++)
            x[b] = t->x + (c + b < t->inputs ? c + b : c) * t->stride;
        for (size_t k = 0; k < t->samples; k += LANES) {
            UNROLL
            for (size_t e = 0; e < units * BLOCK; e++)
                sums[e / BLOCK][e % BLOCK] += AT(slopes[e / BLOCK] + k) * AT(x[e % BLOCK] + k);
        }
        UNROLL
        for (size_t e = 0; e < units * BLOCK; e++)
            if (c + e % BLOCK < t->inputs)
                gradients[e / BLOCK * t->inputs + c + e % BLOCK] +=
                    lane_sum(sums[e / BLOCK][e % BLOCK]);
    }
}

KERNEL void adjoint_block(bool is_relu, const narrow_tile *t, size_t first, size_t units,
                          const double *g, double *values, double *gradients)
{
    _Alignas(64) double slopes[BLOCK][NARROW_SAMPLES];
    vector sums[BLOCK] = {0};
    for (size_t k = 0; k < t->samples; k += NARROW_RUN) {
        vector a[BLOCK][RUN_VECTORS];
        activate_block(is_relu, t, first, units, k, a);
        UNROLL
        for (size_t e = 0; e < units * RUN_VECTORS; e++) {
            const size_t u = e % units, at = k + e / units * LANES;
            const vector value = a[u][e / units], weight = AT(g + at);
            sums[u] += value * weight;
            AT(slopes[u] + at) = slope_times(is_relu, value, weight);
        }
    }
    UNROLL
    for (size_t u = 0; u < units; u++)
        values[first + u] += lane_sum(sums[u]);
    if (gradients)
        add_products(t, units, slopes, gradients + first * t->inputs);
}

/* The rows hold the activations, and then in their place the slopes. */
KERNEL void fields_block(bool is_relu, const narrow_tile *t, size_t first, size_t units,
                         const narrow_tile *g, double *values, double *gradients)
{
    _Alignas(64) double rows[BLOCK][NARROW_SAMPLES];
    vector block[BLOCK][RUN_VECTORS];
    for (size_t k = 0; k < t->samples; k += NARROW_RUN) {
        activate_block(is_relu, t, first, units, k, block);
        UNROLL
        for (size_t e = 0; e < units * RUN_VECTORS; e++)
            AT(rows[e % units] + k + e / units * LANES) = block[e % units][e / units];
    }
    if (values)
        add_products(g, units, rows, values + first * g->inputs);
    if (!gradients)
        return;
    for (size_t k = 0; k < t->samples; k += NARROW_RUN) {
        weigh_block(g, first, units, k, block);
        UNROLL
        for (size_t e = 0; e < units * RUN_VECTORS; e++) {
            double *at = rows[e % units] + k + e / units * LANES;
            AT(at) = slope_times(is_relu, AT(at), block[e % units][e / units]);
        }
    }
    add_products(t, units, rows, gradients + first * t->inputs);
}

/* Whole blocks, and then the units that are left. The copy of the tile cannot alias an output. */
#define BY_BLOCKS(kernel, is_relu, ...)                                                            \
    const narrow_tile tile = *t;                                                                   \
    size_t first = 0;                                                                              \
    for (; first + BLOCK <= tile.units; first += BLOCK)                                            \
        kernel(is_relu, &tile, first, BLOCK, __VA_ARGS__);                                         \
    for (; first < tile.units; first++)                                                            \
    kernel(is_relu, &tile, first, 1, __VA_ARGS__)

#define ACTIVATION(name, is_relu)                                                                  \
    static void activate_##name(size_t length, double *z, double mass, double *f)                  \
    {                                                                                              \
        for (size_t k = 0; k < length; k += LANES) {                                               \
            const vector a = name(load_padded(z + k, length - k));                                 \
            store_padded(z + k, length - k, a);                                                    \
            store_padded(f + k, length - k, load_padded(f + k, length - k) + mass * a);            \
        }                                                                                          \
    }                                                                                              \
    static double differentiate_##name(size_t length, double *a, const double *g)                  \
    {                                                                                              \
        vector sum = splat(0), other = splat(0); /* two chains hide the latency of the sum */      \
        for (size_t k = 0; k < length; k += LANES) {                                               \
            const vector value = load_padded(a + k, length - k);                                   \
            const vector weight = load_padded(g + k, length - k), next = other + value * weight;   \
            store_padded(a + k, length - k, name##_slope_times(value, weight));                    \
            other = sum;                                                                           \
            sum = next;                                                                            \
        }                                                                                          \
        return lane_sum(sum + other);                                                              \
    }                                                                                              \
    static void forward_##name(const narrow_tile *t, const double *masses, double *f)              \
    {                                                                                              \
        BY_BLOCKS(forward_block, is_relu, 1, masses, f);                                           \
    }                                                                                              \
    static void adjoint_##name(const narrow_tile *t, const double *g, double *values,              \
                               double *gradients)                                                  \
    {                                                                                              \
        BY_BLOCKS(adjoint_block, is_relu, g, values, gradients);                                   \
    }                                                                                              \
    static void forward_fields_##name(const narrow_tile *t, size_t fields, const double *masses,   \
                                      double *f)                                                   \
    {                                                                                              \
        BY_BLOCKS(forward_block, is_relu, fields, masses, f);                                      \
    }                                                                                              \
    static void adjoint_fields_##name(const narrow_tile *t, const narrow_tile *g, double *values,  \
                                      double *gradients)                                           \
    {                                                                                              \
        const narrow_tile fields = *g;                                                             \
        BY_BLOCKS(fields_block, is_relu, &fields, values, gradients);                              \
    }

ACTIVATION(relu, true)
ACTIVATION(sigmoid, false)

const activations SIMD_TABLE(activation) = {
    {activate_relu, differentiate_relu, add_gated, forward_relu, adjoint_relu, forward_fields_relu,
     adjoint_fields_relu},
    {activate_sigmoid, differentiate_sigmoid, NULL, forward_sigmoid, adjoint_sigmoid,
     forward_fields_sigmoid, adjoint_fields_sigmoid}};
