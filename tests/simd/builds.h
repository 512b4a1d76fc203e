/* Every build of a kernel table meets the same plain loops, so the builds also agree. */
#ifndef CPGD_TESTS_SIMD_BUILDS_H
#define CPGD_TESTS_SIMD_BUILDS_H

#include "simd/simd.h"
#include "support/check.h"

/* Two cmocka tests, whose state is the portable table and the one that this processor gets. */
#define FOR_EACH_BUILD(test, name)                                                                 \
    {#test " (portable)", test, NULL, NULL, (void *)&cpgd__##name##_portable},                     \
    {                                                                                              \
#test " (chosen)", test, NULL, NULL, (void *)SIMD_CHOOSE(name)                             \
    }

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
