/* Each kernel source in this folder is built twice, portably and for AVX2 with FMA, and defines
 * one table of functions in each build. Callers pick a table when they run. */
#ifndef CPGD_SIMD_SIMD_H
#define CPGD_SIMD_SIMD_H

#include <stddef.h>

/* Inlined at each call, so that constant sizes unroll into registers. */
#define KERNEL static inline __attribute__((always_inline))

enum { LANES = 4 }; /* doubles in a vector */

static inline size_t whole_vectors(size_t length)
{
    return (length + LANES - 1) / LANES * LANES;
}

#ifdef CPGD_HAVE_AVX2
#define SIMD_DECLARE(type, name) extern const type cpgd__##name##_portable, cpgd__##name##_avx2
#define SIMD_CHOOSE(name)                                                                          \
    (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma") ? &cpgd__##name##_avx2        \
                                                                     : &cpgd__##name##_portable)
#else
#define SIMD_DECLARE(type, name) extern const type cpgd__##name##_portable
#define SIMD_CHOOSE(name) (&cpgd__##name##_portable)
#endif

#endif
