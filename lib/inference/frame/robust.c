#include "inference/frame/robust.h"

#include "inference/pixels.h"

#include <gsl/gsl_cdf.h>
#include <gsl/gsl_pow_int.h>
#include <stdlib.h>

enum { MOST_STEPS = 80, TRIMMINGS = 3 };
static const double outlier = 3; /* in deviations */

static const double least_excess = 1; /* over the noise, whose own error could give less */
static const double step_down = 1.3;
static const double clear_excess = 8; /* three standard errors, for one degree of freedom in all */

static int by_value(const void *first, const void *second)
{
    return order_of(((const reading *)first)->value, ((const reading *)second)->value);
}

void cpgd__sort_readings(size_t count, reading *readings)
{
    qsort(readings, count, sizeof *readings, by_value);
}

static double weighted_median(size_t count, const reading *sorted, double floor)
{
    double rest = 0;
    for (size_t i = 0; i < count; i++)
        rest += 0.5 / (sorted[i].variance + floor);
    size_t i = 0;
    while (i + 1 < count && (rest -= 1 / (sorted[i].variance + floor)) > 0)
        i++;
    return sorted[i].value;
}

/* By how much the readings scatter more than their variances say: the least factor at which half
 * lie within the quartiles of a normal law. */
static double scatter_about(size_t count, const reading *readings, double floor, double centre)
{
    double factor = 1;
    for (int step = 0; step < MOST_STEPS; step++) {
        size_t inside = 0;
        for (const reading *r = readings; r < readings + count; r++)
            inside += (r->value - centre) * (r->value - centre) <=
                      MEDIAN_SQUARE * factor * (r->variance + floor);
        if (2 * inside >= count)
            break;
        factor *= step_down * step_down;
    }
    return factor;
}

reading cpgd__consensus(size_t count, reading *readings, double floor)
{
    reading common = {0, INFINITY};
    if (!count)
        return common;
    cpgd__sort_readings(count, readings);
    common.value = weighted_median(count, readings, floor);
    const double scatter = scatter_about(count, readings, floor, common.value);
    for (int trimming = 0; trimming < TRIMMINGS; trimming++) {
        double weights = 0, sum = 0, squares = 0;
        for (const reading *r = readings; r < readings + count; r++) {
            const double weight = 1 / (r->variance + floor), apart = r->value - common.value;
            if (!(weight * apart * apart <= outlier * outlier * scatter))
                continue;
            weights += weight;
            sum += weight * apart;
            squares += weight * weight * MAX(apart * apart, r->variance);
        }
        if (weights > 0)
            common = (reading){common.value + sum / weights, squares / weights / weights};
    }
    return common;
}

/* Comes down from above. A reading counts as far as the excess would show in it. */
double cpgd__excess_variance(size_t count, const reading *squares, size_t freedom, double share,
                             double fewest)
{
    const double spread = 2 / (9 * (double)freedom); /* of a cube root, after Wilson and Hilferty */
    const double quantile =
        (double)freedom * pow(1 - spread + gsl_cdf_ugaussian_Pinv(share) * sqrt(spread), 3);
    for (int step = 0; step < 2 * MOST_STEPS; step++) {
        const double excess = gsl_pow_int(step_down, -step);
        double weights = 0, weights_squared = 0, below = 0, seen = 0;
        for (const reading *r = squares; r < squares + count; r++) {
            const double part = excess / (excess + r->variance), weight = part * part;
            weights += weight;
            weights_squared += weight * weight;
            below += r->value * (1 - part) < quantile ? weight : 0;
            seen += weight * part;
        }
        if (below > share * weights)
            continue;
        const double degrees = (double)freedom * weights * weights / weights_squared;
        return seen / (weights - seen) > MAX(clear_excess / sqrt(degrees), least_excess) &&
                       degrees >= fewest * (double)freedom
                   ? excess
                   : 0;
    }
    return 0;
}
