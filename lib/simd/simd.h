/* Each kernel source in this folder is built portably, for AVX2 with FMA and, if meson.build lists
 * it as wide, for AVX-512. Each build defines one table of functions, which has the file's name.
 * Callers pick a table when they run. */
#ifndef CPGD_SIMD_SIMD_H
#define CPGD_SIMD_SIMD_H

#include <stddef.h>

/* Inlined at each call, so that constant sizes unroll into registers. */
#define KERNEL static inline __attribute__((always_inline))

/* Doubles in a vector of this build, and of the narrowest. Layouts follow the second, so that all
 * builds share them: "a whole vector" in a kernel's header means that one. */
#ifdef CPGD_BUILD_AVX512
enum { LANES = 8 };
#else
enum { LANES = 4 };
#endif
enum { LEAST_LANES = 4 };

static inline size_t whole_vectors(size_t length)
{
    return (length + LEAST_LANES - 1) / LEAST_LANES * LEAST_LANES;
}

typedef enum simd_build { PORTABLE_BUILD, AVX2_BUILD, AVX512_BUILD } simd_build;

#ifdef CPGD_HAVE_AVX2
/* No kernel uses VBMI2. It leaves out the first processors with AVX-512, on which wide vectors
 * lower the clock of the whole core. */
static inline simd_build best_build(void)
{
    if (__builtin_cpu_supports("avx512vbmi2") && __builtin_cpu_supports("avx512f") &&
        __builtin_cpu_supports("avx512dq") && __builtin_cpu_supports("avx512vl"))
        return AVX512_BUILD;
    return __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma") ? AVX2_BUILD
                                                                           : PORTABLE_BUILD;
}

/* For a wide table, CPGD_WIDE_name is a comma, which shifts the second argument. */
#define SIMD_SECOND(first, second, ...) second
#define SIMD_SHIFT(...) SIMD_SECOND(__VA_ARGS__)
#define SIMD_WIDEST(name) SIMD_SHIFT(CPGD_WIDE_##name cpgd__##name##_avx512, cpgd__##name##_avx2, )

#define SIMD_DECLARE(type, name)                                                                   \
    extern const type cpgd__##name##_portable, cpgd__##name##_avx2, cpgd__##name##_avx512
#define SIMD_OF_BUILD(name, build)                                                                 \
    ((build) == AVX512_BUILD ? &SIMD_WIDEST(name)                                                  \
     : (build) == AVX2_BUILD ? &cpgd__##name##_avx2                                                \
                             : &cpgd__##name##_portable)
#else
static inline simd_build best_build(void)
{
    return PORTABLE_BUILD;
}

#define SIMD_DECLARE(type, name) extern const type cpgd__##name##_portable
#define SIMD_OF_BUILD(name, build) ((void)(build), &cpgd__##name##_portable)
#endif

#define SIMD_CHOOSE(name) SIMD_OF_BUILD(name, best_build())

#endif
