/* The likelihood of one colour, for the search among colours. */
#ifndef CPGD_INFERENCE_COLOUR_H
#define CPGD_INFERENCE_COLOUR_H

#include "inference/noise.h"

/* In chi-square. Colour that is missed lets false atoms in, while a false one is slight and does no
 * harm, so this is low: white noise pays for a parameter in one series of forty. */
static const double parameter_price = 5;
/* Noise that has one memory or oscillator is likely to have more, which pay this much. */
static const double further_memory_price = 5;
/* An oscillator also pays for the search of its frequency, or it would stand in for a faint line.
 */
static const double oscillator_price = 15;

enum { OBSERVATIONS_FOR_A_PARAMETER = 10 }; /* with fewer, a colour follows chance */

typedef struct colour_fit {
    worker *w;
    whitener *filter;
    const sampling *along;
    const double *residuals;
    double *whitened;
    double freedom, least_squares;
} colour_fit;

static inline size_t parameters(const sampling *along, const colour *of)
{
    const size_t jitters = of->has_jitter ? along->jitters : 0;
    return of->lags ? of->lags : 2 * of->memories + 3 * of->oscillators + jitters;
}

/* The place in `numbers` of a parameter that is in use. */
static inline size_t place_of(const colour *of, size_t index)
{
    if (index < 2 * of->memories)
        return index;
    index -= 2 * of->memories;
    return index < 3 * of->oscillators ? OSCILLATOR_NUMBERS + index
                                       : JITTER_NUMBERS + index - 3 * of->oscillators;
}

static inline bool is_variance(size_t place)
{
    return place < OSCILLATOR_NUMBERS
               ? place % 2 == 0
               : place >= JITTER_NUMBERS || (place - OSCILLATOR_NUMBERS) % 3 == 0;
}

void cpgd__colour_bound(const sampling *along, colour *of);

/* In chi-square, with its price; infinite if the data cannot bear it. A finite cost leaves the
 * filter at this colour and the residuals whitened by it. */
double cpgd__colour_cost(const colour_fit *s, const colour *of);

/* It gives up once it is clear that the cost will stay above `goal`. */
cpgd_status cpgd__colour_improve(const colour_fit *s, double goal, colour *of, double *cost);

#endif
