/* The colour of residuals, by the greatest likelihood less a price for each parameter. */
#include "inference/noise.h"

#include "linalg/blas.h"
#include "simd/dense.h"

#include <float.h>

/* In chi-square. Colour that is missed lets false atoms in, while a false one is slight and does no
 * harm, so this is low: white noise pays for a parameter in one series of forty. */
static const double parameter_price = 5;
/* Noise that has one memory or oscillator is likely to have more, which pay this much. */
static const double further_memory_price = 5;
/* An oscillator also pays for the search of its frequency, or it would stand in for a faint line.
 */
static const double oscillator_price = 15;
static const double promising_gain = 1.5; /* of a first guess, which is then worth improving */

/* Improvement ends with a gain under the first, or under the second share of the gain so far. */
static const double small_gain = 0.2, small_share = 2e-3;
static const double difference = 1e-4, longest_step = 3, ridge = 1e-4; /* in the logarithms */
static const double widest_variance = 23; /* the logarithm of a ratio that the filter still holds */
/* A memory lasts at most so many spans, and fades by at most so many e-folds in an interval. */
static const double longest_memory = 3, fastest_rate = 5;
static const double narrowest_resonance = 3; /* e-folds in the span; a narrower one is a line */
static const double rate_step = 4;           /* between first guesses */
static const double visible_excess = 4;      /* in standard errors: the power of a first guess */
static const double most_reflection = 1 - 1e-9;

enum { MOST_STEPS = 25, MOST_HALVINGS = 4 };
enum { OBSERVATIONS_FOR_A_PARAMETER = 10 }; /* with fewer, a colour follows chance */

typedef struct colour_fit {
    worker *w;
    whitener *filter;
    const sampling *along;
    const double *residuals;
    double *whitened;
    double freedom, least_squares;
} colour_fit;

static size_t parameters(const sampling *along, const colour *of)
{
    const size_t jitters = of->has_jitter ? along->jitters : 0;
    return of->lags ? of->lags : 2 * of->memories + 3 * of->oscillators + jitters;
}

double cpgd__colour_price(const sampling *along, const colour *of)
{
    const double price = parameter_price * (double)parameters(along, of);
    const size_t further = of->memories - (of->memories && !of->oscillators);
    return of->lags ? price
                    : price + oscillator_price * (double)of->oscillators -
                          (2 * parameter_price - further_memory_price) * (double)further;
}

/* Leaves the filter at this colour, and the residuals whitened by it. */
static double cost_of(const colour_fit *s, const colour *of)
{
    const size_t count = parameters(s->along, of);
    if ((double)(count * OBSERVATIONS_FOR_A_PARAMETER) > s->freedom)
        return INFINITY;
    cpgd__whitener_set(s->filter, of);
    COPY(s->whitened, s->residuals, s->along->features);
    const double squares = fmax(cpgd__whiten(s->filter, s->whitened), s->least_squares);
    return s->freedom * log(squares) + cpgd__colour_price(s->along, of);
}

/* The place in `numbers` of a parameter that is in use. */
static size_t place_of(const colour *of, size_t index)
{
    if (index < 2 * of->memories)
        return index;
    index -= 2 * of->memories;
    return index < 3 * of->oscillators ? OSCILLATOR_NUMBERS + index
                                       : JITTER_NUMBERS + index - 3 * of->oscillators;
}

static void clamp(double *number, double low, double high)
{
    *number = MIN(MAX(*number, low), high);
}

static void keep_in_bounds(const sampling *along, colour *of)
{
    const double slowest = -log(longest_memory * along->span);
    const double fastest = log(fastest_rate / along->interval);
    for (size_t e = 0; e < parameters(along, of); e++) {
        const size_t place = place_of(of, e);
        const bool is_variance =
            place < OSCILLATOR_NUMBERS
                ? place % 2 == 0
                : place >= JITTER_NUMBERS || (place - OSCILLATOR_NUMBERS) % 3 == 0;
        clamp(of->numbers + place, is_variance ? -widest_variance : slowest,
              is_variance ? widest_variance : fastest);
    }
    for (size_t a = 0; a < of->oscillators; a++) {
        double *own = of->numbers + OSCILLATOR_NUMBERS + 3 * a;
        clamp(own + 1, MIN(own[2], log(narrowest_resonance / along->span)), INFINITY);
    }
}

/* Fisher's scoring, from differences of the whitened residuals and of their scales. The filter is
 * at `of`. The step is 0 where the information is singular. */
static cpgd_status scoring_step(const colour_fit *s, const colour *of, double *step)
{
    const size_t n = s->along->features, count = parameters(s->along, of);
    const arena_mark mark = mark_of(s->w->scratch);
    SCRATCH(s->w->scratch, double, rows, (count + 1) * 2 * n);
    double *base = rows + count * 2 * n, information[COLOUR_NUMBERS * COLOUR_NUMBERS];
    COPY(base, s->whitened, n);
    COPY(base + n, s->filter->scales, n);
    const double noise = sqrt(DENSE->dot(n, base, base) / (double)s->along->observations);
    for (size_t e = 0; e < count; e++) {
        TRY(cpgd__check_time(s->w));
        colour moved = *of;
        moved.numbers[place_of(of, e)] += difference;
        cost_of(s, &moved);
        double *row = rows + e * 2 * n;
        for (size_t k = 0; k < n; k++) {
            row[k] = (s->whitened[k] - base[k]) / (difference * noise);
            row[n + k] =
                base[n + k] > 0 ? (s->filter->scales[k] / base[n + k] - 1) / difference : 0;
        }
        step[e] = -DENSE->dot(n, row, base) / noise;
        for (size_t other = 0; other <= e; other++)
            information[e * count + other] = DENSE->dot(2 * n, row, rows + other * 2 * n);
        information[e * (count + 1)] *= 1 + ridge;
        information[e * (count + 1)] += fabs(step[e]) / longest_step + ridge;
    }
    if (cpgd__cholesky(count, information))
        cpgd__cholesky_solve(count, information, 1, step);
    else
        ZERO(step, count);
    cpgd__release(s->w->scratch, mark);
    return CPGD_OK;
}

static cpgd_status improve(const colour_fit *s, colour *of, double *cost)
{
    const size_t count = parameters(s->along, of);
    const double start = *cost = cost_of(s, of);
    for (int steps = 0; steps < MOST_STEPS && count && isfinite(start); steps++) {
        double step[COLOUR_NUMBERS];
        TRY(scoring_step(s, of, step));
        const double before = *cost, share = MIN(longest_step / DENSE->largest(count, step), 1);
        for (int halvings = 0; halvings < MOST_HALVINGS && *cost == before; halvings++) {
            TRY(cpgd__check_time(s->w));
            colour trial = *of;
            for (size_t e = 0; e < count; e++)
                trial.numbers[place_of(of, e)] += ldexp(share, -halvings) * step[e];
            keep_in_bounds(s->along, &trial);
            const double own = cost_of(s, &trial);
            *of = own < before ? trial : *of;
            *cost = own < before ? own : before;
        }
        if (before - *cost < MAX(small_gain, small_share * (start - *cost)))
            break;
    }
    return CPGD_OK;
}

static double mean_interval(const sampling *along)
{
    return along->span * (double)along->channels / (double)along->features;
}

/* The power of the noise at an angular frequency, over that of its white part. */
static double power_at(const sampling *along, const colour *of, double w)
{
    double power = 1;
    for (const double *own = of->numbers; own < of->numbers + 2 * of->memories; own += 2)
        power += exp(own[0]) / cpgd__gained_share(along, own, false) * 2 * exp(own[1]) /
                 (mean_interval(along) * (exp(2 * own[1]) + w * w));
    for (size_t a = 0; a < of->oscillators; a++) {
        const double *own = of->numbers + OSCILLATOR_NUMBERS + 3 * a;
        const double rate = exp(own[1]) / w, natural = rate * rate + pow(exp(own[2]) / w, 2);
        power += exp(own[0]) / cpgd__gained_share(along, own, true) * 4 * rate * natural /
                 (w * mean_interval(along) * (pow(natural - 1, 2) + 4 * rate * rate));
    }
    return power;
}

/* One more memory, of this rate, whose power is just enough to show over the present noise's. */
static colour with_memory(const sampling *along, colour of, double rate)
{
    const double cells = MIN(rate * along->span / M_PI, (double)along->observations);
    const double variance = visible_excess / sqrt(1 + cells) * power_at(along, &of, rate) *
                            MIN(rate * mean_interval(along) / 2, 1);
    double *own = of.numbers + 2 * of.memories++;
    own[1] = log(rate);
    own[0] = log(variance * cpgd__gained_share(along, own, false));
    keep_in_bounds(along, &of);
    return of;
}

static colour with_oscillator(const sampling *along, colour of, double variance, double rate,
                              double w)
{
    double *own = of.numbers + OSCILLATOR_NUMBERS + 3 * of.oscillators++;
    own[1] = log(rate);
    own[2] = log(w);
    own[0] = log(variance * cpgd__gained_share(along, own, true));
    keep_in_bounds(along, &of);
    return of;
}

/* Parts are numbered: the memories, the oscillators, and then the jitter. */
static colour without_part(colour of, size_t part)
{
    double *oscillators = of.numbers + OSCILLATOR_NUMBERS;
    if (part < of.memories)
        COPY(of.numbers + 2 * part, of.numbers + 2 * --of.memories, 2);
    else if (part < of.memories + of.oscillators)
        COPY(oscillators + 3 * (part - of.memories), oscillators + 3 * --of.oscillators, 3);
    else
        of.has_jitter = false;
    return of;
}

/* Takes `trial`, improved, in place of `best` if it is worth its price. */
static cpgd_status consider(const colour_fit *s, colour trial, colour *best, double *cost)
{
    double own;
    TRY(improve(s, &trial, &own));
    *best = own < *cost ? trial : *best;
    *cost = MIN(own, *cost);
    return CPGD_OK;
}

static cpgd_status try_memory(const colour_fit *s, colour *best, double *cost)
{
    colour guess = *best;
    double least =
        *cost - promising_gain + (is_correlated(best) ? further_memory_price : 2 * parameter_price);
    const double rates = 1 + log(s->along->span / s->along->interval) / log(rate_step);
    for (int r = 0; r < (int)rates; r++) {
        TRY(cpgd__check_time(s->w));
        const colour trial = with_memory(s->along, *best, pow(rate_step, -r) / s->along->interval);
        const double own = cost_of(s, &trial);
        guess = own < least ? trial : guess;
        least = MIN(own, least);
    }
    return guess.memories > best->memories ? consider(s, guess, best, cost) : CPGD_OK;
}

/* The simpler colours that lack one part of `best`. */
static void simplify(const colour_fit *s, colour *best, double *cost)
{
    for (size_t part = best->memories + best->oscillators + best->has_jitter; part-- > 0;) {
        const colour trial = without_part(*best, part);
        const double own = cost_of(s, &trial);
        *best = own < *cost ? trial : *best;
        *cost = MIN(own, *cost);
    }
}

/* A memory's power falls with the square of the frequency. Noise that is smoother pushes its gain
 * far above the white part, and is tried as an oscillator that is too slow to resonate. */
static cpgd_status try_smoother(const colour_fit *s, colour *best, double *cost)
{
    size_t loudest = 0;
    for (size_t a = 1; a < best->memories; a++)
        loudest = best->numbers[2 * a] > best->numbers[2 * loudest] ? a : loudest;
    const double *own = best->numbers + 2 * loudest;
    const double variance = exp(own[0]) / cpgd__gained_share(s->along, own, false);
    if (!best->memories || variance < 1)
        return CPGD_OK;
    const double rate = sqrt(exp(own[1]) / s->along->interval);
    return consider(s,
                    with_oscillator(s->along, without_part(*best, loudest), variance, rate, rate),
                    best, cost);
}

/* A hump in the spectrum of what `best` leaves. */
static cpgd_status try_resonance(const colour_fit *s, colour *best, double *cost)
{
    hump found;
    cost_of(s, best);
    TRY(cpgd__find_hump(s->w, s->along, s->whitened, &found));
    if (found.gain < oscillator_price)
        return CPGD_OK;
    const double w = TURN * found.frequency;
    const double variance = (found.height - 1) * power_at(s->along, best, w) * 2 * found.width *
                            mean_interval(s->along);
    return consider(s, with_oscillator(s->along, *best, variance, M_PI * found.width, w), best,
                    cost);
}

static cpgd_status add_oscillators(const colour_fit *s, colour *best, double *cost)
{
    for (int turn = 0; turn < MOST_OSCILLATORS; turn++) {
        const size_t known = best->oscillators;
        TRY(best->oscillators < MOST_OSCILLATORS ? try_resonance(s, best, cost) : CPGD_OK);
        TRY(best->oscillators < MOST_OSCILLATORS ? try_smoother(s, best, cost) : CPGD_OK);
        if (best->oscillators == known)
            break;
        simplify(s, best, cost);
        TRY(best->memories < MOST_MEMORIES ? try_memory(s, best, cost) : CPGD_OK);
    }
    return CPGD_OK;
}

static cpgd_status fit_memories(const colour_fit *s, colour *best, double *cost)
{
    colour earlier = *best;
    earlier.lags = 0;
    *best = (colour){0};
    *cost = cost_of(s, best);
    TRY(is_white(&earlier) ? CPGD_OK : consider(s, earlier, best, cost));
    simplify(s, best, cost);
    for (size_t known = SIZE_MAX; best->memories != known && best->memories < MOST_MEMORIES;) {
        known = best->memories;
        TRY(try_memory(s, best, cost));
    }
    if (best->has_jitter || !s->along->jitters)
        return CPGD_OK;
    colour trial = *best;
    trial.has_jitter = true;
    ZERO(trial.numbers + JITTER_NUMBERS, MOST_JITTERS);
    return consider(s, trial, best, cost);
}

/* Burg's method, within each run of even steps. `ahead` and `behind` are the errors of prediction
 * in the two directions, the second moved along by the order so that the two line up. */
static cpgd_status fit_autoregression(const colour_fit *s, colour *out)
{
    const sampling *along = s->along;
    const size_t n = along->features, c = along->channels;
    SCRATCH(s->w->scratch, double, ahead, n);
    SCRATCH(s->w->scratch, double, behind, n);
    for (size_t k = 0; k < n; k++)
        ahead[k] = behind[k] = s->residuals[k] * sqrt(along->weights[k]);
    double gain = 0, most = 0;
    for (size_t m = 1; m <= MOST_LAGS && (double)(m * OBSERVATIONS_FOR_A_PARAMETER) <= s->freedom;
         m++) {
        TRY(cpgd__check_time(s->w));
        const size_t length = n - m * c;
        double *f = ahead + m * c;
        size_t pairs = 0;
        for (size_t k = 0; k < length; k++) {
            const bool counts = along->runs[k + m * c] >= m;
            f[k] = counts ? f[k] : 0;
            behind[k] = counts ? behind[k] : 0;
            pairs += counts;
        }
        const double squares = DENSE->dot(length, f, f) + DENSE->dot(length, behind, behind);
        const double raw = squares > 0 ? 2 * DENSE->dot(length, f, behind) / squares : 0;
        const double r = out->reflections[m - 1] = MAX(MIN(raw, most_reflection), -most_reflection);
        for (size_t k = 0; k < length; k++) {
            const double own = f[k];
            f[k] -= r * behind[k];
            behind[k] -= r * own;
        }
        gain -= (double)pairs * s->freedom / (double)along->observations * log1p(-r * r) +
                parameter_price;
        out->lags = gain > most ? m : out->lags;
        most = MAX(gain, most);
    }
    return CPGD_OK;
}

cpgd_status cpgd__colour_fit(worker *w, const noise_model *noise, const double *residuals,
                             bool may_resonate, whitener *filter, colour *best)
{
    const arena_mark mark = mark_of(w->scratch);
    const double least = MAX(noise->least, noise->floor);
    colour_fit s = {w,
                    filter,
                    filter->along,
                    residuals,
                    NULL,
                    noise->freedom,
                    MAX(noise->freedom * least * least, DBL_MIN)};
    TAKE(w->scratch, s.whitened, s.along->features);
    double cost;
    TRY(fit_memories(&s, best, &cost));
    if (may_resonate && !s.along->is_unbroken)
        TRY(add_oscillators(&s, best, &cost));
    colour regression = *best;
    TRY(may_resonate && s.along->is_even ? fit_autoregression(&s, &regression) : CPGD_OK);
    if (regression.lags && cost_of(&s, &regression) < cost)
        *best = regression;
    cpgd__whitener_set(filter, best);
    cpgd__release(w->scratch, mark);
    return CPGD_OK;
}
