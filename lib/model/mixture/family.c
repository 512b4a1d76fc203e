#include "model/mixture/family.h"

#include <gsl/gsl_sf_gamma.h>
#include <math.h>

double cpgd__family_point(family kind, double location)
{
    if (kind == BINOMIAL)
        return atan2(sqrt(location), sqrt(1 - location));
    return kind == POISSON ? sqrt(location) : location;
}

double cpgd__family_location(family kind, double point)
{
    const double root = kind == BINOMIAL ? sin(point) : point;
    return kind == GAUSSIAN ? point : root * root;
}

double cpgd__family_width(family kind, const observation *sample)
{
    return kind == GAUSSIAN ? sample->scale : 0.5 / sqrt(sample->scale);
}

double cpgd__family_narrowest(family kind, size_t count, const observation *samples)
{
    double narrowest = INFINITY;
    for (size_t k = 0; k < count; k++)
        narrowest = MIN(narrowest, cpgd__family_width(kind, samples + k));
    return narrowest;
}

/* The logarithm over the peak is at most -exposure d^2 for a Poisson count, at a distance d, and at
 * most -trials (2 sin(d / 2))^2 for a binomial one. */
double cpgd__family_reach(family kind, const observation *sample)
{
    if (kind == BINOMIAL)
        return 2 * asin(MIN(1, sqrt(CUTOFF / sample->scale) / 2));
    return kind == POISSON ? sqrt(CUTOFF / sample->scale) : sqrt(2 * CUTOFF) * sample->scale;
}

/* log(y^y exp(-y) / y!), without its cancellation. GSL's function fails only for y <= 0. */
static double log_poisson_peak(double y)
{
    return y > 0 ? -log(gsl_sf_gammastar(y) * sqrt(2 * M_PI * y)) : 0;
}

double cpgd__family_log_peak(family kind, const observation *sample)
{
    const double y = sample->value, n = sample->scale;
    if (kind == BINOMIAL)
        return log_poisson_peak(y) + log_poisson_peak(n - y) - log_poisson_peak(n);
    return kind == POISSON ? log_poisson_peak(y) : -log(sqrt(2 * M_PI) * sample->scale);
}

void cpgd__family_columns(size_t count, const observation *samples, const sample_columns *columns)
{
    const family kind = columns->kind;
    for (size_t k = 0; k < count + PADDING; k++) {
        const observation *sample = samples + MIN(k, count - 1);
        columns->rates[k] = 1 / cpgd__family_width(kind, sample);
        columns->values[k] = kind == GAUSSIAN ? sample->peak : sqrt(sample->value);
        if (kind == BINOMIAL)
            columns->failures[k] = sqrt(sample->scale - sample->value);
    }
}
