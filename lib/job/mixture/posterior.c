/* Bayes's rule for any mixing distribution, in logarithms so that nothing underflows. */
#include "job/mixture/mixture.h"

#include "simd/dense.h"
#include "simd/elementary.h"

#include <math.h>

typedef struct prior {
    size_t count;
    const double *locations, *masses;
    double total;
    double *weights; /* [count][BLOCK], scratch */
} prior;

/* What a block of samples makes of the prior. */
typedef struct evidence {
    double top[BLOCK]; /* the largest logarithm of a weight */
    double sum[BLOCK]; /* of the weights, over exp(top) */
} evidence;

static cpgd_status check_prior(const cpgd_mixture *mixture, prior *atoms)
{
    REQUIRE_POINTER(mixture);
    TRY(cpgd__require_finite(atoms->count, atoms->locations, "locations"));
    TRY(cpgd__require_finite(atoms->count, atoms->masses, "masses"));
    for (size_t i = 0; i < atoms->count; i++) {
        const double x = atoms->locations[i];
        REQUIRE(atoms->masses[i] >= 0, "`masses[%zu]` is negative.", i);
        REQUIRE(mixture->kind == GAUSSIAN || x >= 0, "`locations[%zu]` is negative.", i);
        REQUIRE(mixture->kind != BINOMIAL || x <= 1, "`locations[%zu]` is more than 1.", i);
        atoms->total += atoms->masses[i];
    }
    REQUIRE(atoms->total > 0 && isfinite(atoms->total), "The sum of `masses` is %g.", atoms->total);
    return ALLOCATE(atoms->weights, size_product(atoms->count, BLOCK));
}

/* The kernels stay just off the boundary, where some counts cannot occur at all. */
static bool is_impossible(family kind, const observation *sample, double location)
{
    return (kind != GAUSSIAN && location == 0 && sample->value > 0) ||
           (kind == BINOMIAL && location == 1 && sample->value < sample->scale);
}

static void weigh(family kind, size_t length, const observation *samples, const prior *atoms,
                  evidence *out)
{
    double arrays[3][BLOCK + PADDING];
    const sample_columns columns = {kind, arrays[0], arrays[1], arrays[2], 0};
    cpgd__family_columns(length, samples, &columns);
    for (size_t k = 0; k < length; k++) {
        out->top[k] = -1e308;
        out->sum[k] = 0;
    }
    for (size_t i = 0; i < atoms->count; i++) {
        const double location = atoms->locations[i],
                     log_mass = log(atoms->masses[i] / atoms->total);
        double *row = atoms->weights + i * BLOCK;
        LIKELIHOOD_KERNELS->fill(&columns, 0, length, cpgd__family_point(kind, location),
                                 LOGARITHMS, 0, row);
        for (size_t k = 0; kind != GAUSSIAN && k < length; k++)
            row[k] = is_impossible(kind, samples + k, location) ? -INFINITY : row[k];
        for (size_t k = 0; k < length; k++) {
            row[k] += log_mass;
            out->top[k] = MAX(out->top[k], row[k]);
        }
    }
    for (double *row = atoms->weights; row < atoms->weights + atoms->count * BLOCK; row += BLOCK) {
        DENSE->add_scaled(length, -1, out->top, row);
        ELEMENTARY->exp(length, row, row);
        DENSE->add_scaled(length, 1, row, out->sum);
    }
}

cpgd_status cpgd_mixture_log_likelihood(const cpgd_mixture *mixture, size_t count,
                                        const double *locations, const double *masses, double *out)
{
    REQUIRE_POINTER(out);
    prior atoms = {count, locations, masses, 0, NULL};
    TRY(check_prior(mixture, &atoms));
    *out = 0;
    for (size_t first = 0; first < mixture->given_count; first += BLOCK) {
        const size_t length = MIN(BLOCK, mixture->given_count - first);
        const observation *samples = mixture->given + first;
        evidence found;
        double part = 0;
        weigh(mixture->kind, length, samples, &atoms, &found);
        ELEMENTARY->log(length, found.sum, found.sum);
        for (size_t k = 0; k < length; k++)
            if (samples[k].count > 0)
                part += samples[k].count * (found.top[k] + found.sum[k] +
                                            cpgd__family_log_peak(mixture->kind, samples + k));
        *out += part;
    }
    free(atoms.weights);
    return CPGD_OK;
}

cpgd_status cpgd_mixture_posterior(const cpgd_mixture *mixture, size_t count,
                                   const double *locations, const double *masses, double *means,
                                   double *deviations)
{
    prior atoms = {count, locations, masses, 0, NULL};
    TRY(check_prior(mixture, &atoms));
    for (size_t first = 0; first < mixture->given_count; first += BLOCK) {
        const size_t length = MIN(BLOCK, mixture->given_count - first);
        evidence found;
        double mean[BLOCK] = {0}, spread[BLOCK] = {0};
        weigh(mixture->kind, length, mixture->given + first, &atoms, &found);
        for (size_t i = 0; i < count; i++)
            DENSE->add_scaled(length, locations[i], atoms.weights + i * BLOCK, mean);
        for (size_t k = 0; k < length; k++)
            mean[k] /= found.sum[k];
        for (size_t i = 0; deviations && i < count; i++)
            for (size_t k = 0; k < length; k++)
                spread[k] += atoms.weights[i * BLOCK + k] * (locations[i] - mean[k]) *
                             (locations[i] - mean[k]);
        for (size_t k = 0; deviations && k < length; k++)
            deviations[first + k] = sqrt(spread[k] / found.sum[k]);
        if (means)
            COPY(means + first, mean, length);
    }
    free(atoms.weights);
    return CPGD_OK;
}
