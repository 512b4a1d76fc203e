/* Small arithmetic that C lacks. */
#ifndef CPGD_BASE_ARITHMETIC_H
#define CPGD_BASE_ARITHMETIC_H

#include <math.h>
#include <stddef.h>

#define TURN (2 * M_PI)

#define MIN(a, b) ((a) < (b) ? (a) : (b))
#define MAX(a, b) ((a) > (b) ? (a) : (b))

static inline size_t divide_up(size_t count, size_t divisor)
{
    return (count + divisor - 1) / divisor;
}

static inline double sign_of(double x)
{
    return copysign(1, x);
}

/* For a few entries, which are not worth a call to a kernel. */
static inline double short_dot(size_t count, const double *x, const double *y)
{
    double sum = 0;
    for (size_t k = 0; k < count; k++)
        sum += x[k] * y[k];
    return sum;
}

static inline double short_norm(size_t count, const double *x)
{
    return sqrt(short_dot(count, x, x));
}

/* -1, 0 or 1, as qsort wants. */
static inline int order_of(double a, double b)
{
    return (a > b) - (a < b);
}

#endif
