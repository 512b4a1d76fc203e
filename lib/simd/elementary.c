#include "simd/elementary.h"

#include "simd/vector_math.h"

/* The tail is padded, since the scalar function would differ in the last bit. */
KERNEL void apply(vector (*function)(vector), size_t count, const double *x, double *out)
{
    size_t i = 0;
    for (; i + LANES <= count; i += LANES)
        AT(out + i) = function(AT(x + i));
    if (i == count)
        return;
    const vector_bits given = LANE_NUMBERS < (int64_t)(count - i);
    store_first(out + i, count - i,
                function(choose(given, load_first(x + i, count - i), splat(1))));
}

#define OVER_ARRAYS(name)                                                                          \
    static vector one_##name(vector x)                                                             \
    {                                                                                              \
        return vector_##name(x);                                                                   \
    }                                                                                              \
    static void array_##name(size_t count, const double *x, double *out)                           \
    {                                                                                              \
        apply(one_##name, count, x, out);                                                          \
    }

OVER_ARRAYS(exp)
OVER_ARRAYS(log)
OVER_ARRAYS(log1p)

OVER_ARRAYS(sin)
OVER_ARRAYS(cos)

static void array_sincos(size_t count, const double *x, double *sines, double *cosines)
{
    if (sines != x)
        array_sin(count, x, sines);
    array_cos(count, x, cosines);
    if (sines == x)
        array_sin(count, x, sines);
}

const elementary_kernels SIMD_TABLE(elementary) = {array_exp, array_log, array_log1p, array_sincos};
