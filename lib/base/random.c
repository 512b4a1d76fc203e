#include "base/random.h"

#include <gsl/gsl_qrng.h>
#include <gsl/gsl_randist.h>
#include <gsl/gsl_rng.h>

/* The state of taus113 is four words. Below 2^30 points, Sobol's generator cannot fail. */
#define GSL_VIEW(random) (&(gsl_rng){gsl_rng_taus113, (random)->state})
enum { SOBOL_POINTS = 1 << 29 };

void cpgd__seed(generator *random, uint64_t seed)
{
    /* GSL keeps 32 bits and treats 0 as 1, so all 64 are mixed down first. */
    const uint64_t mixed = (seed + 1) * 0x9E3779B97F4A7C15U;
    gsl_rng_set(GSL_VIEW(random), (unsigned long)((mixed ^ mixed >> 32) & UINT32_MAX));
}

double cpgd__uniform(generator *random)
{
    return gsl_rng_uniform_pos(GSL_VIEW(random));
}

double cpgd__normal(generator *random)
{
    return gsl_ran_gaussian_ziggurat(GSL_VIEW(random), 1);
}

static cpgd_status sobol(generator *random, arena *scratch, size_t count, size_t dimension,
                         double *out)
{
    const unsigned width = (unsigned)dimension;
    const arena_mark mark = mark_of(scratch);
    SCRATCH(scratch, unsigned char, state, gsl_qrng_sobol->state_size(width));
    gsl_qrng_sobol->init_state(state, width);
    for (size_t i = 0; i < count; i++)
        gsl_qrng_sobol->get(state, width, out + i * dimension);
    for (size_t a = 0; a < dimension; a++) {
        /* Points and shifts are multiples of 2^-32, so half of that keeps their sum off 0. */
        const double shift = cpgd__uniform(random) + 0x1p-33;
        for (size_t i = 0; i < count; i++) {
            const double shifted = out[i * dimension + a] + shift;
            out[i * dimension + a] = shifted - floor(shifted);
        }
    }
    cpgd__release(scratch, mark);
    return CPGD_OK;
}

static void latin_hypercube(generator *random, size_t count, size_t dimension, double *out)
{
    for (size_t a = 0; a < dimension; a++)
        for (size_t i = 0; i < count; i++) {
            const size_t place = (size_t)(cpgd__uniform(random) * (double)(i + 1));
            const double value = ((double)i + cpgd__uniform(random)) / (double)count;
            out[i * dimension + a] = place < i ? out[place * dimension + a] : 0;
            out[place * dimension + a] = MIN(value, 1 - 0x1p-53);
        }
}

cpgd_status cpgd__low_discrepancy(generator *random, arena *scratch, size_t count, size_t dimension,
                                  double *out)
{
    if (dimension <= gsl_qrng_sobol->max_dimension && count <= SOBOL_POINTS)
        return sobol(random, scratch, count, dimension, out);
    latin_hypercube(random, count, dimension, out);
    return CPGD_OK;
}
