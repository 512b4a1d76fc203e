/* For kernel sources only: vector_exp, vector_log, vector_log1p, vector_erfc, vector_sin and
 * vector_cos, from glibc's libmvec where the build found them, and otherwise lane by lane. */
#ifndef CPGD_SIMD_VECTOR_MATH_H
#define CPGD_SIMD_VECTOR_MATH_H

#include "simd/vector.h"

#include <math.h>

/* exp is exactly 0 below this, since an underflow takes twenty times as long. */
#define LEAST_EXPONENT (-700)

#if defined(CPGD_BUILD_AVX512)
#define LIBMVEC_PREFIX "_ZGVeN8v_"
#elif defined(CPGD_BUILD_AVX2)
#define LIBMVEC_PREFIX "_ZGVdN4v_"
#endif

#define FROM_LIBMVEC(name, function) vector name(vector x) __asm__(LIBMVEC_PREFIX #function);
#define FROM_LIBM(name, function)                                                                  \
    KERNEL vector name(vector x)                                                                   \
    {                                                                                              \
        for (size_t lane = 0; lane < LANES; lane++)                                                \
            x[lane] = function(x[lane]);                                                           \
        return x;                                                                                  \
    }

#if defined(LIBMVEC_PREFIX) && defined(CPGD_HAVE_MVEC_2_22)
#define SINCE_GLIBC_2_22 FROM_LIBMVEC
#else
#define SINCE_GLIBC_2_22 FROM_LIBM
#endif

#if defined(LIBMVEC_PREFIX) && defined(CPGD_HAVE_MVEC_2_35)
#define SINCE_GLIBC_2_35 FROM_LIBMVEC
#else
#define SINCE_GLIBC_2_35 FROM_LIBM
#endif

SINCE_GLIBC_2_22(unclamped_exp, exp)
SINCE_GLIBC_2_22(vector_log, log)
SINCE_GLIBC_2_22(vector_sin, sin)
SINCE_GLIBC_2_22(vector_cos, cos)
SINCE_GLIBC_2_35(vector_log1p, log1p)
SINCE_GLIBC_2_35(vector_erfc, erfc)

KERNEL vector vector_exp(vector x)
{
    return choose(x < LEAST_EXPONENT, splat(0), unclamped_exp(greater(splat(LEAST_EXPONENT), x)));
}

#endif
