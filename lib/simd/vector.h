/* For kernel sources only: four doubles at a time, in whatever registers the build has. */
#ifndef CPGD_SIMD_VECTOR_H
#define CPGD_SIMD_VECTOR_H

#include "simd/simd.h"

#include <stdint.h>

#ifdef CPGD_BUILD_AVX2
#define SIMD_TABLE(name) cpgd__##name##_avx2
#else
#define SIMD_TABLE(name) cpgd__##name##_portable
#endif

typedef double vector __attribute__((vector_size(8 * LANES), aligned(8), may_alias));
typedef int64_t vector_bits __attribute__((vector_size(8 * LANES), aligned(8), may_alias));

#define UNROLL _Pragma("GCC unroll 16")

/* The four doubles at an address, to read or to assign. */
#define AT(address) (*(vector *)(address))

KERNEL vector splat(double x)
{
    return (vector){x, x, x, x};
}

KERNEL double lane_sum(vector v)
{
    return (v[0] + v[2]) + (v[1] + v[3]);
}

/* `yes` where the comparison `mask` holds, and otherwise `no`. */
KERNEL vector choose(vector_bits mask, vector yes, vector no)
{
    return (vector)((mask & (vector_bits)yes) | (~mask & (vector_bits)no));
}

/* One bit for each lane in which a comparison holds. */
KERNEL unsigned lanes_of(vector_bits mask)
{
#ifdef CPGD_BUILD_AVX2
    return (unsigned)__builtin_ia32_movmskpd256((vector)mask);
#else
    return (unsigned)((mask[0] & 1) | (mask[1] & 2) | (mask[2] & 4) | (mask[3] & 8));
#endif
}

/* Both give `b` where either is NaN. */
KERNEL vector lesser(vector a, vector b)
{
#ifdef CPGD_BUILD_AVX2
    return __builtin_ia32_minpd256(a, b);
#else
    return choose(a < b, a, b);
#endif
}

KERNEL vector greater(vector a, vector b)
{
#ifdef CPGD_BUILD_AVX2
    return __builtin_ia32_maxpd256(a, b);
#else
    return choose(a > b, a, b);
#endif
}

/* The widest tile, in vectors: two rows of them and their operands fill the registers. */
enum { TILE = 6 };

/* Runs `call` with `vectors` as a constant `n` from 1 to TILE, so that its loops unroll. */
#define TILE_CASE(value, call)                                                                     \
    case value: {                                                                                  \
        const size_t n = value;                                                                    \
        call;                                                                                      \
    } break;
#define WITH_TILE(vectors, call)                                                                   \
    switch (vectors) {                                                                             \
        TILE_CASE(1, call)                                                                         \
        TILE_CASE(2, call)                                                                         \
        TILE_CASE(3, call)                                                                         \
        TILE_CASE(4, call)                                                                         \
        TILE_CASE(5, call)                                                                         \
    default:                                                                                       \
        TILE_CASE(TILE, call)                                                                      \
    }

#endif
