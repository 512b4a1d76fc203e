/* Noise that is correlated along the samples, with a covariance C that is known up to a factor. It
 * is held as a filter W with W' W = C^-1, which takes time in proportion to the samples. */
#ifndef CPGD_LOSS_COVARIANCE_H
#define CPGD_LOSS_COVARIANCE_H

#include "loss/loss.h"

enum {
    MOST_MEMORIES = 3, /* enough for a power law over the decades that a series spans */
    MOST_OSCILLATORS = 3,
    STEEPEST_ORDER = 8, /* of one, whose power then falls by 25 dB in a twelfth of its width */
    MOST_PAIRS = 12,    /* of poles: the sum of their orders */
    MANY_LAGS = 8,      /* from which on an autoregression can make an edge */
    MOST_LAGS = 32,
    MOST_JITTERS = 32 /* further groups share the last */
};

/* Sample j has the `channels` features from j * channels on, whose noises are alike but
 * independent, as the two parts of a complex number are. */
typedef struct sampling {
    size_t features, channels;
    const double *weights; /* [features]: 1 / variance, up to a factor; 0 for a masked one */
    const double *times;   /* [samples], in order; NULL where the noise is independent */
    const size_t *groups;  /* [samples], or NULL */

    /* Set by cpgd__sampling_start. */
    size_t observations;   /* features that are not masked */
    size_t jitters;        /* 0 where one would only repeat the weights */
    double variance;       /* the geometric mean of 1 / weight */
    double log_weights;    /* their sum */
    double interval, span; /* the median of the intervals that are not 0, and their sum */
    uint8_t
        *runs;    /* [features]: the samples, up to MOST_LAGS, that lead up to each in even steps */
    bool is_even; /* most samples follow such a step, */
    bool is_unbroken; /* and nearly all follow many */
} sampling;

cpgd_status cpgd__sampling_start(arena *memory, sampling *self);

/* The filter's memory grows with the pairs, and its time with their square. */
static inline size_t most_pairs(const sampling *along)
{
    enum { LONG_SERIES = 200000, FEW_PAIRS = 2 };
    return along->features < LONG_SERIES ? MOST_PAIRS : FEW_PAIRS;
}

/* Where each kind of a colour's numbers starts. */
enum {
    OSCILLATOR_NUMBERS = 2 * MOST_MEMORIES,
    JITTER_NUMBERS = OSCILLATOR_NUMBERS + 3 * MOST_OSCILLATORS,
    COLOUR_NUMBERS = JITTER_NUMBERS + MOST_JITTERS
};

/* With `lags`, the weighted noise is an autoregression that starts anew after each gap. Otherwise
 * each sample has 1 / weight and its group's jitter, two that are t apart have the covariance
 * variance exp(-rate t) for each memory, and each oscillator adds a power that is in proportion to
 *     1 / ((x^2 - w^2)^2 + (2 rate x)^2)
 * at the angular frequency x. It resonates if its rate is well under w, and if that is above w it
 * is a memory, smoothed. That power is also 1 / (1 + u^2) for a quadratic u(x). With an order above
 * 1, Chebyshev's polynomial of u takes its place, which makes a band with the same width at half
 * its power, a flat top and steep edges. All zeros is white noise. */
typedef struct colour {
    size_t memories, oscillators, lags;
    bool has_jitter;
    uint8_t orders[MOST_OSCILLATORS];
    /* Logarithms: each memory's gain and rate, each oscillator's gain, rate and w, and each jitter.
     * Gains and jitters are relative to the sampling's variance. */
    double numbers[COLOUR_NUMBERS];
    double reflections[MOST_LAGS]; /* the autoregression's partial correlations */
} colour;

/* The gain of a memory or an oscillator is the part of its variance that is new after a median
 * interval, roughly, which the data fix far better than the whole. This is that share, from the
 * numbers of one of them. */
double cpgd__gained_share(const sampling *along, const double *numbers, bool is_oscillator);

/* An oscillator's power at an angular frequency, roughly, over its variance. */
double cpgd__oscillator_power(const double *numbers, size_t order, double x);

static inline size_t pairs_of(const colour *self)
{
    size_t sum = 0;
    for (size_t a = 0; a < self->oscillators; a++)
        sum += self->orders[a];
    return sum;
}

static inline bool is_steep(const colour *self)
{
    return !self->lags && pairs_of(self) > self->oscillators;
}

static inline bool is_correlated(const colour *self)
{
    return self->memories || self->oscillators || self->lags;
}

static inline bool is_white(const colour *self)
{
    return !is_correlated(self) && !self->has_jitter;
}

/* W takes each feature's prediction from the earlier ones away, and scales what is left. The scales
 * are such that det C is that of the weights alone, so |W r|^2 alone ranks two colours. */
typedef struct whitener {
    const sampling *along;
    size_t memories, pairs, lags;
    double *scales; /* [features] */
    double *decays,
        *gains; /* rows of [features]: of Kalman's filter; or an autoregression's room */
    double predictors[MOST_LAGS + 1][MOST_LAGS]; /* of each order, from the nearest lag on */
} whitener;

cpgd_status cpgd__whitener_start(arena *memory, const sampling *along, whitener *out);
void cpgd__whitener_set(whitener *self, const colour *of);

/* Replaces x[features] by W x, and returns its sum of squares. */
double cpgd__whiten(const whitener *self, double *x);

/* Replaces x[features] by C^-1 x, and returns the product of the two. */
double cpgd__precision_times(const whitener *self, double *x);

/* R = |W (f - target)|^2 / 2. The loss borrows both, and follows changes of the covariance. */
typedef struct correlated_data {
    const whitener *noise;
    const double *target;
    double *work; /* [features] */
} correlated_data;

cpgd_loss cpgd__correlated_loss(correlated_data *data);

/* The same loss where the noise is independent, and otherwise that of the weights alone. */
cpgd_loss cpgd__independent_loss(correlated_data *data);

#endif
