#include "loss/covariance.h"

#include "simd/dense.h"
#include "simd/elementary.h"

#include <complex.h>
#include <gsl/gsl_statistics_double.h>

/* Intervals within this share of the median are even steps. Timing this good keeps the phase of the
 * fastest oscillation over a few lags. */
static const double step_slack = 0.05;

enum { SAMPLES_FOR_A_BREAK = 1000 }; /* at least, or what an autoregression forgets there counts */
enum { MOST_STATES = MOST_MEMORIES + 2 * MOST_PAIRS };
static const double ripple = 0.3; /* a band's top is flat within 5%, which no series would show */
static const double least_ringing = 1e-3;   /* at critical damping two poles would coincide */
static const double widest_variance = 1e11; /* that the filter's differences still hold */
enum { LOG_PIECE = 256, REGRESSION_PIECE = 1024 }; /* they stay in the first-level cache */

/* Of the entries that are not 0. */
static double sum_of_logs(size_t count, const double *x)
{
    double total = 0, logs[LOG_PIECE];
    for (size_t first = 0; first < count; first += LOG_PIECE) {
        const size_t length = MIN(LOG_PIECE, count - first);
        for (size_t k = 0; k < length; k++)
            logs[k] = x[first + k] > 0 ? x[first + k] : 1;
        ELEMENTARY->log(length, logs, logs);
        total += DENSE->sum(length, logs);
    }
    return total;
}

static cpgd_status measure_steps(arena *memory, sampling *self)
{
    const size_t c = self->channels, samples = self->features / c;
    const double *t = self->times;
    TAKE(memory, self->runs, self->features);
    const arena_mark mark = mark_of(memory);
    SCRATCH(memory, double, intervals, samples);
    size_t count = 0, steps = 0, breaks = 0;
    for (size_t j = 1; j < samples; j++)
        if (t[j] > t[j - 1])
            intervals[count++] = t[j] - t[j - 1];
    self->interval = count ? gsl_stats_select(intervals, 1, count, count / 2) : 1;
    self->span = MAX(t[samples - 1] - t[0], self->interval);
    for (size_t k = 0; k < self->features; k++) {
        const bool follows =
            k >= c && self->weights[k] > 0 && self->weights[k - c] > 0 &&
            fabs(t[k / c] - t[k / c - 1] - self->interval) <= step_slack * self->interval;
        self->runs[k] = follows ? (uint8_t)MIN(self->runs[k - c] + 1, MOST_LAGS) : 0;
        steps += follows;
        breaks += !follows && k >= c;
    }
    self->is_even = 2 * steps > self->observations;
    self->is_unbroken = breaks * SAMPLES_FOR_A_BREAK <= self->observations;
    cpgd__release(memory, mark);
    return CPGD_OK;
}

cpgd_status cpgd__sampling_start(arena *memory, sampling *self)
{
    const double top = DENSE->largest(self->features, self->weights);
    size_t groups = 1;
    bool is_uniform = true;
    self->observations = 0;
    for (size_t k = 0; k < self->features; k++) {
        self->observations += self->weights[k] > 0;
        is_uniform &= self->weights[k] == 0 || self->weights[k] == top;
        groups = MAX(groups, self->groups ? self->groups[k / self->channels] + 1 : 1);
    }
    self->jitters = groups == 1 && is_uniform ? 0 : MIN(groups, MOST_JITTERS);
    self->log_weights = sum_of_logs(self->features, self->weights);
    self->variance = exp(-self->log_weights / (double)MAX(self->observations, 1));
    return self->times ? measure_steps(memory, self) : CPGD_OK;
}

cpgd_status cpgd__whitener_start(arena *memory, const sampling *along, whitener *out)
{
    const size_t room = along->times ? along->features : 0;
    out->along = along;
    TAKE(memory, out->scales, along->features);
    TAKE(memory, out->decays, (MOST_MEMORIES + 3 * most_pairs(along)) * room);
    TAKE(memory, out->gains, (MOST_MEMORIES + 2 * most_pairs(along)) * room);
    cpgd__whitener_set(out, &(colour){0});
    return CPGD_OK;
}

/* Levinson's recursion. Here and below, `scales` get the inverse variances of what is left. */
static void set_autoregression(whitener *self, const colour *of)
{
    const sampling *s = self->along;
    double precisions[MOST_LAGS + 1] = {1};
    for (size_t m = 0; m < of->lags; m++) {
        const double r = of->reflections[m], *shorter = self->predictors[m];
        for (size_t lag = 0; lag < m; lag++)
            self->predictors[m + 1][lag] = shorter[lag] - r * shorter[m - 1 - lag];
        self->predictors[m + 1][m] = r;
        precisions[m + 1] = precisions[m] / ((1 - r) * (1 + r));
    }
    for (size_t k = 0; k < s->features; k++) {
        self->gains[k] = sqrt(s->weights[k]);
        self->gains[s->features + k] = s->weights[k] > 0 ? 1 / self->gains[k] : 0;
        self->scales[k] = s->weights[k] * precisions[MIN(s->runs[k], of->lags)];
    }
}

static void set_independent(whitener *self, const colour *of)
{
    const sampling *s = self->along;
    double jitters[MOST_JITTERS] = {0};
    for (size_t g = 0; g < s->jitters && of->has_jitter; g++)
        jitters[g] = s->variance * exp(of->numbers[JITTER_NUMBERS + g]);
    COPY(self->scales, s->weights, s->features);
    for (size_t k = 0; k < s->features && of->has_jitter; k++)
        self->scales[k] /=
            1 + s->weights[k] *
                    jitters[s->groups ? MIN(s->groups[k / s->channels], MOST_JITTERS - 1) : 0];
}

/* Runs `function` with the usual numbers of memories and of pairs of poles as constants, so that
 * its state is in registers. That has a number for each of the first, and then two for each pair.
 */
#define WITH_MEMORIES(function, pairs, self, ...)                                                  \
    ((self)->memories == 0   ? function(0, pairs, self, __VA_ARGS__)                               \
     : (self)->memories == 1 ? function(1, pairs, self, __VA_ARGS__)                               \
     : (self)->memories == 2 ? function(2, pairs, self, __VA_ARGS__)                               \
                             : function(MOST_MEMORIES, pairs, self, __VA_ARGS__))
#define WITH_STATE(function, self, ...)                                                            \
    ((self)->pairs == 0   ? WITH_MEMORIES(function, 0, self, __VA_ARGS__)                          \
     : (self)->pairs == 1 ? WITH_MEMORIES(function, 1, self, __VA_ARGS__)                          \
     : (self)->pairs == 2 ? WITH_MEMORIES(function, 2, self, __VA_ARGS__)                          \
                          : function((self)->memories, (self)->pairs, self, __VA_ARGS__))

/* Takes `width` states from the sample before feature k to its own. They lie side by side, so the
 * numbers of each are `width` apart. A pair's matrix has three rows in `decays`: its diagonal, and
 * the entries above and below. */
KERNEL void advance(size_t memories, size_t pairs, const whitener *self, size_t k, bool transposed,
                    size_t width, double *restrict state)
{
    const size_t n = self->along->features;
    const double *entry = self->decays + k;
    for (size_t a = 0; a < memories; a++, state += width, entry += n)
        for (size_t j = 0; j < width; j++)
            state[j] *= *entry;
    for (size_t a = 0; a < pairs; a++, state += 2 * width, entry += 3 * n) {
        const double diagonal = entry[0], above = entry[transposed ? 2 * n : n],
                     below = entry[transposed ? n : 2 * n];
        for (size_t j = 0; j < width; j++) {
            const double first = state[j], second = state[width + j];
            state[j] = diagonal * first + above * second;
            state[width + j] = diagonal * second + below * first;
        }
    }
}

/* The noise is the sum of the memories and of each pair's first number. */
KERNEL bool is_seen(size_t memories, size_t a)
{
    return a < memories || (a - memories) % 2 == 0;
}

KERNEL double seen_part(size_t memories, size_t states, const double *state)
{
    double sum = 0;
    for (size_t a = 0; a < states; a++)
        if (is_seen(memories, a))
            sum = a ? sum + state[a] : state[a];
    return sum;
}

/* `prior` is the covariance of the state with the noise, and `known` is how much the past has taken
 * from the state's own. */
KERNEL void find_gains(size_t memories, size_t pairs, whitener *self, size_t channel,
                       const double *prior)
{
    const size_t n = self->along->features, states = memories + 2 * pairs;
    double known[MOST_STATES * MOST_STATES] = {0};
    for (size_t k = channel; k < n; k += self->along->channels) {
        double shared[MOST_STATES];
        advance(memories, pairs, self, k, false, states, known);
        for (size_t a = 0; a < states; a++)
            for (size_t b = 0; b < a; b++) {
                const double entry = known[a * states + b];
                known[a * states + b] = known[b * states + a];
                known[b * states + a] = entry;
            }
        advance(memories, pairs, self, k, false, states, known);
        COPY(shared, prior, states);
        for (size_t a = 0; a < states; a++)
            for (size_t b = 0; b < states && is_seen(memories, a); b++)
                shared[b] -= known[a * states + b];
        const double total = seen_part(memories, states, shared);
        const double precision = self->scales[k] / (1 + self->scales[k] * MAX(total, 0));
        self->scales[k] = precision;
        for (size_t a = 0; a < states; a++) {
            const double gain = self->gains[a * n + k] = shared[a] * precision;
            for (size_t b = 0; b < states; b++)
                known[a * states + b] += gain * shared[b];
        }
    }
}

double cpgd__gained_share(const sampling *along, const double *numbers, bool is_oscillator)
{
    const double rate = exp(numbers[1]) * along->interval;
    const double turn = is_oscillator ? exp(numbers[2]) * along->interval : 0;
    return -expm1(-2 * rate * (is_oscillator ? -expm1(-turn * turn) : 1));
}

static double variance_of(const sampling *s, const double *numbers, bool is_oscillator)
{
    return s->variance *
           fmin(exp(numbers[0]) / cpgd__gained_share(s, numbers, is_oscillator), widest_variance);
}

/* Sets out[features] to `factor` times the interval that leads up to each. */
static void scale_intervals(const sampling *s, double factor, double *out)
{
    for (size_t j = 0, k = 0; k < s->features; j++)
        for (size_t channel = 0; channel < s->channels; channel++)
            out[k++] = j ? factor * (s->times[j] - s->times[j - 1]) : 0;
}

static void set_decays(const sampling *s, double rate, double *out)
{
    scale_intervals(s, -rate, out);
    ELEMENTARY->exp(s->features, out, out);
}

/* The second number of its state is in units of the first, so that no unit of time overflows it. */
static void set_pair(const sampling *s, double rate, double w, double *entries)
{
    const size_t n = s->features;
    const double unit = hypot(rate, w);
    double *sines = entries + n, *cosines = sines + n;
    set_decays(s, rate, entries);
    scale_intervals(s, w, cosines);
    ELEMENTARY->sincos(n, cosines, sines, cosines);
    for (size_t k = 0; k < n; k++) {
        const double sine = entries[k] * sines[k];
        entries[k] *= cosines[k];
        entries[n + k] = sine * (unit / w);
        entries[2 * n + k] = -sine * (w / unit);
    }
}

static double half_power_point(size_t order)
{
    return cosh(acosh(1 / ripple) / (double)order);
}

/* The frequency at which an oscillator of natural frequency 1 rings; or if it is overdamped, half
 * the difference of its two rates. */
static double ringing(double rate)
{
    return MAX(sqrt(fabs((1 - rate) * (1 + rate))), least_ringing);
}

double cpgd__oscillator_power(const double *numbers, size_t order, double x)
{
    const double rate = exp(numbers[1] - numbers[2]), square = pow(x / exp(numbers[2]), 2);
    if (order == 1)
        return 4 * rate / (exp(numbers[2]) * (pow(square - 1, 2) + 4 * rate * rate * square));
    const double u = (square - 1 + 2 * rate * rate) / (2 * rate * ringing(rate));
    const double complex angle = (double)order * cacos(half_power_point(order) * u);
    return M_PI / 2 / (exp(numbers[1]) * (1 + pow(ripple * cabs(ccos(angle)), 2)));
}

/* As set_pair, with hyperbolic functions for the circular ones. */
static void set_overdamped(const sampling *s, const double *numbers, double *entries, double *prior)
{
    const size_t n = s->features;
    const double unit = exp(numbers[2]), rate = exp(numbers[1]) / unit, w = ringing(rate);
    double *slow = entries + n, *fast = slow + n;
    set_decays(s, unit / (rate + w), slow);
    set_decays(s, unit * (1 / (rate + w) + 2 * w), fast);
    for (size_t k = 0; k < n; k++) {
        const double sine = (slow[k] - fast[k]) / 2;
        entries[k] = (slow[k] + fast[k]) / 2;
        entries[n + k] = sine * (rate / w);
        entries[2 * n + k] = sine * (w / rate);
    }
    prior[0] = prior[1] = variance_of(s, numbers, true);
}

/* With c u = cos(angle), T is cos(order angle). Each pole u of the power above the real axis gives
 * a pole z in the frequency, whose partial fraction is the covariance Re(sin(angle) exp(i z t) / z)
 * up to a common factor. Poles are in units of the natural frequency. */
static void set_oscillator(const sampling *s, const double *numbers, size_t order, double *entries,
                           double *prior)
{
    const double unit = exp(numbers[2]), rate = exp(numbers[1]) / unit, w = ringing(rate);
    if (rate > 1) {
        set_overdamped(s, numbers, entries, prior);
        return;
    }
    double total = 0;
    for (size_t j = 0; j < order; j++) {
        const double complex angle =
            (M_PI * ((double)j + 0.5) - I * asinh(1 / ripple)) / (double)order;
        const double complex u = ccos(angle) / half_power_point(order);
        const double complex z = csqrt(w * w - rate * rate + 2 * rate * w * u);
        const double complex share = csin(angle) * conj(z) / (cabs(z) * cabs(z));
        set_pair(s, unit * cimag(z), unit * creal(z), entries + 3 * j * s->features);
        total += prior[2 * j] = creal(share);
        prior[2 * j + 1] = -cimag(share) * creal(z) / cabs(z);
    }
    const double factor = variance_of(s, numbers, true) / total;
    for (size_t a = 0; a < 2 * order; a++)
        prior[a] *= factor;
}

static void set_states(whitener *self, const colour *of)
{
    const sampling *s = self->along;
    double prior[MOST_STATES] = {0};
    for (size_t a = 0; a < of->memories; a++) {
        prior[a] = variance_of(s, of->numbers + 2 * a, false);
        set_decays(s, exp(of->numbers[2 * a + 1]), self->decays + a * s->features);
    }
    for (size_t a = 0, pair = 0; a < of->oscillators; pair += of->orders[a++])
        set_oscillator(s, of->numbers + OSCILLATOR_NUMBERS + 3 * a, of->orders[a],
                       self->decays + (of->memories + 3 * pair) * s->features,
                       prior + of->memories + 2 * pair);
    for (size_t channel = 0; channel < s->channels; channel++)
        WITH_STATE(find_gains, self, channel, prior);
}

static bool has_states(const whitener *self)
{
    return self->memories || self->pairs;
}

void cpgd__whitener_set(whitener *self, const colour *of)
{
    const sampling *s = self->along;
    self->lags = of->lags;
    self->memories = of->lags ? 0 : of->memories;
    self->pairs = of->lags ? 0 : pairs_of(of);
    (of->lags ? set_autoregression : set_independent)(self, of);
    if (has_states(self))
        set_states(self, of);
    const double factor = is_white(of)
                              ? 1
                              : exp((s->log_weights - sum_of_logs(s->features, self->scales)) /
                                    (double)s->observations);
    for (size_t k = 0; k < s->features; k++)
        self->scales[k] = sqrt(factor * self->scales[k]);
}

KERNEL void filter(size_t memories, size_t pairs, const whitener *self, size_t channel,
                   double *restrict x)
{
    const size_t n = self->along->features, states = memories + 2 * pairs;
    double state[MOST_STATES] = {0};
    for (size_t k = channel; k < n; k += self->along->channels) {
        advance(memories, pairs, self, k, false, 1, state);
        const double surprise = x[k] -= seen_part(memories, states, state);
        for (size_t a = 0; a < states; a++)
            state[a] += self->gains[a * n + k] * surprise;
    }
}

KERNEL void filter_transposed(size_t memories, size_t pairs, const whitener *self, size_t channel,
                              double *restrict x)
{
    const size_t n = self->along->features, c = self->along->channels;
    const size_t states = memories + 2 * pairs;
    double state[MOST_STATES] = {0};
    for (size_t k = n + channel; k >= c;) {
        k -= c;
        double own = x[k];
        for (size_t a = 0; a < states; a++)
            own += self->gains[a * n + k] * state[a];
        x[k] = own;
        for (size_t a = 0; a < states; a++)
            state[a] -= is_seen(memories, a) ? own : 0;
        advance(memories, pairs, self, k, true, 1, state);
    }
}

/* Adds `sign` times the part of the prediction of this order for feature k: to it from the earlier
 * ones, or if `transposed` from it to them. */
static void predict_one(const whitener *self, size_t k, size_t order, double sign, bool transposed,
                        const double *from, double *to)
{
    for (size_t lag = 0; lag < order; lag++) {
        const size_t earlier = k - (lag + 1) * self->along->channels;
        to[transposed ? earlier : k] +=
            sign * self->predictors[order][lag] * from[transposed ? k : earlier];
    }
}

/* The autoregression acts on x times the roots of the weights, which `gains` holds with their
 * inverses. All features take the full order at once, and those just after a gap are then mended.
 */
static void regress(const whitener *self, bool transposed, double *x)
{
    const sampling *s = self->along;
    const size_t n = s->features, c = s->channels, lags = self->lags, first = MIN(lags * c, n);
    const double *roots = self->gains, *inverse_roots = self->gains + n;
    double *from = self->decays;
    for (size_t k = 0; k < n; k++)
        from[k] = x[k] *= (transposed ? inverse_roots : roots)[k];
    for (size_t start = first; start < n; start += REGRESSION_PIECE)
        for (size_t lag = 0, earlier = start - c; lag < lags; lag++, earlier -= c)
            DENSE->add_scaled(MIN(REGRESSION_PIECE, n - start), -self->predictors[lags][lag],
                              from + (transposed ? start : earlier),
                              x + (transposed ? earlier : start));
    for (size_t k = 0; k < n; k++)
        if (s->runs[k] < lags) {
            predict_one(self, k, k < first ? 0 : lags, 1, transposed, from, x);
            predict_one(self, k, s->runs[k], -1, transposed, from, x);
        }
    for (size_t k = 0; k < n; k++)
        x[k] *= (transposed ? roots : inverse_roots)[k];
}

static void scale(const whitener *self, double *x)
{
    for (size_t k = 0; k < self->along->features; k++)
        x[k] *= self->scales[k];
}

double cpgd__whiten(const whitener *self, double *x)
{
    if (self->lags)
        regress(self, false, x);
    for (size_t channel = 0; channel < self->along->channels && has_states(self); channel++)
        WITH_STATE(filter, self, channel, x);
    scale(self, x);
    return DENSE->dot(self->along->features, x, x);
}

double cpgd__precision_times(const whitener *self, double *x)
{
    const double squares = cpgd__whiten(self, x);
    scale(self, x);
    if (self->lags)
        regress(self, true, x);
    for (size_t channel = 0; channel < self->along->channels && has_states(self); channel++)
        WITH_STATE(filter_transposed, self, channel, x);
    return squares;
}
