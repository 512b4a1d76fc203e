/* For kernel sources only: LANES doubles at a time, in whatever registers the build has. */
#ifndef CPGD_SIMD_VECTOR_H
#define CPGD_SIMD_VECTOR_H

#include "simd/simd.h"

#include <stdint.h>

#if defined(CPGD_BUILD_AVX512)
#include <immintrin.h>
#define SIMD_TABLE(name) cpgd__##name##_avx512
#define EACH_LANE(of) of(0), of(1), of(2), of(3), of(4), of(5), of(6), of(7)
#else
#define EACH_LANE(of) of(0), of(1), of(2), of(3)
#if defined(CPGD_BUILD_AVX2)
#include <immintrin.h>
#define SIMD_TABLE(name) cpgd__##name##_avx2
#else
#define SIMD_TABLE(name) cpgd__##name##_portable
#endif
#endif

/* For a source whose data come in fours, so that it cannot be listed as wide. */
#define NEEDS_LEAST_LANES _Static_assert((int)LANES == LEAST_LANES, "These kernels cannot be wide.")

typedef double vector __attribute__((vector_size(8 * LANES), aligned(8), may_alias));
typedef int64_t vector_bits __attribute__((vector_size(8 * LANES), aligned(8), may_alias));

#define UNROLL _Pragma("GCC unroll 16")

/* The LANES doubles at an address, to read or to assign. */
#define AT(address) (*(vector *)(address))

#define LANE_NUMBERS ((vector_bits){EACH_LANE()})

KERNEL vector splat(double x)
{
    return x - (vector){0}; /* which, unlike a sum, keeps the sign of a zero */
}

KERNEL double lane_sum(vector v)
{
#ifdef CPGD_BUILD_AVX512
    const __m256d w = _mm512_castpd512_pd256(v) + __builtin_shufflevector(v, v, 4, 5, 6, 7);
#else
    const vector w = v;
#endif
    return (w[0] + w[2]) + (w[1] + w[3]);
}

/* `yes` where the comparison `mask` holds, and otherwise `no`. */
KERNEL vector choose(vector_bits mask, vector yes, vector no)
{
    return (vector)((mask & (vector_bits)yes) | (~mask & (vector_bits)no));
}

/* One bit for each lane in which a comparison holds. */
KERNEL unsigned lanes_of(vector_bits mask)
{
#if defined(CPGD_BUILD_AVX512)
    return _mm512_movepi64_mask((__m512i)mask);
#elif defined(CPGD_BUILD_AVX2)
    return (unsigned)_mm256_movemask_pd((vector)mask);
#else
    return (unsigned)((mask[0] & 1) | (mask[1] & 2) | (mask[2] & 4) | (mask[3] & 8));
#endif
}

/* Both give `b` where either is NaN. */
KERNEL vector lesser(vector a, vector b)
{
#if defined(CPGD_BUILD_AVX512)
    return _mm512_min_pd(a, b);
#elif defined(CPGD_BUILD_AVX2)
    return _mm256_min_pd(a, b);
#else
    return choose(a < b, a, b);
#endif
}

KERNEL vector greater(vector a, vector b)
{
#if defined(CPGD_BUILD_AVX512)
    return _mm512_max_pd(a, b);
#elif defined(CPGD_BUILD_AVX2)
    return _mm256_max_pd(a, b);
#else
    return choose(a > b, a, b);
#endif
}

/* Of lanes that are not NaN. */
KERNEL double lane_max(vector v)
{
#ifdef CPGD_BUILD_AVX512
    v = greater(v, __builtin_shufflevector(v, v, 4, 5, 6, 7, 0, 1, 2, 3));
#endif
    const double low = v[0] > v[2] ? v[0] : v[2], high = v[1] > v[3] ? v[1] : v[3];
    return low > high ? low : high;
}

KERNEL vector size_of(vector x)
{
    return (vector)((vector_bits)x & INT64_MAX);
}

/* Left alone, gcc repeats an unaligned load in each product that uses it. */
KERNEL vector load_once(const double *address)
{
    vector v = AT(address);
#if defined(CPGD_BUILD_AVX512) || defined(CPGD_BUILD_AVX2)
    __asm__("" : "+v"(v));
#endif
    return v;
}

KERNEL unsigned first_lanes(size_t count)
{
    return count < LANES ? (1U << count) - 1 : (1U << LANES) - 1;
}

/* The first `count` doubles at an address, from 1 on, and zeros after them. */
KERNEL vector load_first(const double *address, size_t count)
{
#if defined(CPGD_BUILD_AVX512)
    return _mm512_maskz_loadu_pd((__mmask8)first_lanes(count), address);
#elif defined(CPGD_BUILD_AVX2)
    return _mm256_maskload_pd(address, (__m256i)(LANE_NUMBERS < (int64_t)count));
#else
    if (count >= LANES)
        return AT(address);
    return (vector){address[0], count > 1 ? address[1] : 0, count > 2 ? address[2] : 0, 0};
#endif
}

KERNEL void store_first(double *address, size_t count, vector v)
{
#ifdef CPGD_BUILD_AVX512
    _mm512_mask_storeu_pd(address, (__mmask8)first_lanes(count), v);
#else
    UNROLL
    for (size_t lane = 0; lane < LANES; lane++) /* AVX2's masked store is slow on many processors */
        if (lane < count)
            address[lane] = v[lane];
#endif
}

/* The same in an array that is padded to whole_vectors, where only a wide build can overrun. */
KERNEL vector load_padded(const double *address, size_t count)
{
    return (int)LANES == LEAST_LANES || count > LEAST_LANES ? AT(address)
                                                            : load_first(address, LEAST_LANES);
}

KERNEL void store_padded(double *address, size_t count, vector v)
{
    if ((int)LANES == LEAST_LANES || count > LEAST_LANES)
        AT(address) = v;
    else
        store_first(address, LEAST_LANES, v);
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
