#include "simd/activation.h"

#include "simd/vector_math.h"

KERNEL vector relu(vector z)
{
    return greater(splat(0), z);
}

KERNEL vector relu_slope_times(vector a, vector g)
{
    return (vector)((a > 0) & (vector_bits)g);
}

/* Below -300 the value is held, so that no product of two of them is subnormal. */
KERNEL vector sigmoid(vector z)
{
    return 1 / (1 + vector_exp(lesser(splat(300), -z)));
}

KERNEL vector sigmoid_slope_times(vector a, vector g)
{
    return a * (1 - a) * g;
}

#define ACTIVATION(name)                                                                           \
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
    const activation_kernels SIMD_TABLE(name) = {activate_##name, differentiate_##name};

ACTIVATION(relu)
ACTIVATION(sigmoid)
