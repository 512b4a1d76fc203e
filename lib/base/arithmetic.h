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

/* -1, 0 or 1, as qsort wants. */
static inline int order_of(double a, double b)
{
    return (a > b) - (a < b);
}

#endif
