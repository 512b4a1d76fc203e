/* Every build of a kernel table meets the same plain loops, so the builds also agree. */
#ifndef CPGD_TESTS_SIMD_BUILDS_H
#define CPGD_TESTS_SIMD_BUILDS_H

#include "simd/simd.h"
#include "support/check.h"

enum { BUILDS = AVX512_BUILD + 1 };

/* Where this processor lacks a build, its best one stands in. */
#define TABLE_OF(name, build)                                                                      \
    SIMD_OF_BUILD(name, (int)(build) < (int)best_build() ? (simd_build)(build) : best_build())
#define ALL_TABLES(name)                                                                           \
    {                                                                                              \
        TABLE_OF(name, 0), TABLE_OF(name, 1), TABLE_OF(name, 2)                                    \
    }

/* A cmocka test for each build, whose state is its table. */
#define FOR_BUILD(test, name, build)                                                               \
    {                                                                                              \
#test " (" #build ")", test, NULL, NULL, (void *)TABLE_OF(name, build)                     \
    }
#define FOR_EACH_BUILD(test, name)                                                                 \
    FOR_BUILD(test, name, PORTABLE_BUILD), FOR_BUILD(test, name, AVX2_BUILD),                      \
        FOR_BUILD(test, name, AVX512_BUILD)

/* Of exactly this length, so that a sanitizer sees any access past it. */
static inline double *random_array(uint64_t *seed, size_t count)
{
    double *array = malloc(count ? count * sizeof *array : 1);
    assert_that(array, "out of memory");
    for (size_t i = 0; i < count; i++)
        array[i] = uniform(seed, -1, 1);
    return array;
}

#endif
