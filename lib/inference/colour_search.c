/* Which parts the colour of residuals has, by the greatest likelihood less a price for each. */
#include "inference/colour.h"

#include "simd/dense.h"

#include <float.h>

static const double promising_gain = 1.5; /* of a first guess, which is then worth improving */
static const double smoothing_rate = 2;   /* a first guess, in e-folds for each interval */
static const double rate_step = 4;        /* between first guesses */
static const double visible_excess = 4;   /* in standard errors: the power of a first guess */
static const double most_reflection = 1 - 1e-9;

enum { OBSERVATIONS_FOR_A_LAG = 150 }; /* with which local levels mend an autoregression */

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
        power += exp(own[0]) / cpgd__gained_share(along, own, true) *
                 cpgd__oscillator_power(own, of->orders[a], w) / mean_interval(along);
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
    cpgd__colour_bound(along, &of);
    return of;
}

static colour with_oscillator(const sampling *along, colour of, double variance, double rate,
                              double w)
{
    of.orders[of.oscillators] = 1;
    double *own = of.numbers + OSCILLATOR_NUMBERS + 3 * of.oscillators++;
    own[1] = log(rate);
    own[2] = log(w);
    own[0] = log(variance * cpgd__gained_share(along, own, true));
    cpgd__colour_bound(along, &of);
    return of;
}

/* Parts are numbered: the memories, the oscillators, and then the jitter. */
static colour without_part(colour of, size_t part)
{
    double *oscillators = of.numbers + OSCILLATOR_NUMBERS;
    if (part < of.memories) {
        COPY(of.numbers + 2 * part, of.numbers + 2 * --of.memories, 2);
    } else if (part < of.memories + of.oscillators) {
        COPY(oscillators + 3 * (part - of.memories), oscillators + 3 * --of.oscillators, 3);
        of.orders[part - of.memories] = of.orders[of.oscillators];
    } else {
        of.has_jitter = false;
    }
    return of;
}

/* Takes `trial`, improved, in place of `best` if it is worth its price. */
static cpgd_status consider(const colour_fit *s, colour trial, colour *best, double *cost)
{
    double own;
    TRY(cpgd__colour_improve(s, *cost, &trial, &own));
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
        const double own = cpgd__colour_cost(s, &trial);
        guess = own < least ? trial : guess;
        least = MIN(own, least);
    }
    return guess.memories > best->memories ? consider(s, guess, best, cost) : CPGD_OK;
}

static void take_if_cheaper(const colour_fit *s, colour trial, colour *best, double *cost)
{
    const double own = cpgd__colour_cost(s, &trial);
    *best = own < *cost ? trial : *best;
    *cost = MIN(own, *cost);
}

/* A memory that fades within an interval is nearly white noise. This hands it to the white part, to
 * which all other variances are relative. */
static colour as_white(const sampling *along, const colour *of, size_t memory)
{
    colour out = without_part(*of, memory);
    for (size_t e = 0; e < parameters(along, &out); e++)
        if (is_variance(place_of(&out, e)))
            out.numbers[place_of(&out, e)] -= log1p(exp(of->numbers[2 * memory]));
    cpgd__colour_bound(along, &out);
    return out;
}

/* The simpler colours that lack one part of `best`. */
static void simplify(const colour_fit *s, colour *best, double *cost)
{
    for (size_t part = best->memories + best->oscillators + best->has_jitter; part-- > 0;) {
        const bool is_brief =
            part < best->memories && exp(best->numbers[2 * part + 1]) * s->along->interval > 1;
        take_if_cheaper(s, is_brief ? as_white(s->along, best, part) : without_part(*best, part),
                        best, cost);
    }
}

/* A memory's power falls with the square of the frequency. Noise that is smoother pushes its gain
 * far above the white part, and is tried as an overdamped oscillator. */
static cpgd_status try_smoother(const colour_fit *s, colour *best, double *cost)
{
    size_t loudest = 0;
    for (size_t a = 1; a < best->memories; a++)
        loudest = best->numbers[2 * a] > best->numbers[2 * loudest] ? a : loudest;
    const double *own = best->numbers + 2 * loudest;
    const double variance = exp(own[0]) / cpgd__gained_share(s->along, own, false);
    if (!best->memories || variance < 1)
        return CPGD_OK;
    const double slow = exp(own[1]), fast = smoothing_rate / s->along->interval;
    const colour rest = without_part(*best, loudest);
    return consider(s,
                    with_oscillator(s->along, rest, variance, (slow + fast) / 2, sqrt(slow * fast)),
                    best, cost);
}

/* A hump in the spectrum of what `best` leaves. */
static cpgd_status try_resonance(const colour_fit *s, colour *best, double *cost)
{
    hump found;
    cpgd__colour_cost(s, best);
    TRY(cpgd__find_hump(s->w, s->along, s->whitened, &found));
    if (found.gain < oscillator_price)
        return CPGD_OK;
    const double w = TURN * found.frequency;
    const double variance = (found.height - 1) * power_at(s->along, best, w) * 2 * found.width *
                            mean_interval(s->along);
    return consider(s,
                    with_oscillator(s->along, *best, variance, M_PI * found.width,
                                    hypot(w, M_PI * found.width)),
                    best, cost);
}

/* The next order of an oscillator, as far as there is room. */
static size_t steeper(const sampling *along, const colour *of, size_t a)
{
    const size_t order = of->orders[a];
    return MIN(MIN(order + divide_up(order, 2), STEEPEST_ORDER),
               order + most_pairs(along) - pairs_of(of));
}

/* The skirts of an oscillator overstate the noise beside a band with sharp edges, so the likeliest
 * one is too narrow, and understates the noise within them. */
static cpgd_status try_steeper(const colour_fit *s, colour *best, double *cost)
{
    for (size_t a = 0; a < best->oscillators; a++)
        for (double before = INFINITY;
             *cost < before && steeper(s->along, best, a) > best->orders[a];) {
            colour trial = *best;
            trial.orders[a] = (uint8_t)steeper(s->along, best, a);
            cpgd__colour_bound(s->along, &trial);
            before = *cost;
            TRY(consider(s, trial, best, cost));
        }
    return CPGD_OK;
}

static bool has_room(const sampling *along, const colour *of)
{
    return of->oscillators < MOST_OSCILLATORS && pairs_of(of) < most_pairs(along);
}

static cpgd_status add_oscillators(const colour_fit *s, colour *best, double *cost)
{
    for (int turn = 0; turn < MOST_OSCILLATORS; turn++) {
        const size_t known = pairs_of(best);
        TRY(has_room(s->along, best) ? try_resonance(s, best, cost) : CPGD_OK);
        TRY(has_room(s->along, best) ? try_smoother(s, best, cost) : CPGD_OK);
        simplify(s, best, cost);
        TRY(try_steeper(s, best, cost));
        if (pairs_of(best) == known)
            break;
        simplify(s, best, cost);
        TRY(best->memories < MOST_MEMORIES ? try_memory(s, best, cost) : CPGD_OK);
    }
    return CPGD_OK;
}

colour cpgd__without_resonances(colour of, double least_rate)
{
    of.lags = 0;
    for (size_t a = of.oscillators; a-- > 0;) {
        const double *own = of.numbers + OSCILLATOR_NUMBERS + 3 * a;
        const bool has_peak = of.orders[a] > 1 || own[1] < own[2] - log(M_SQRT2);
        if (has_peak && exp(own[1]) < least_rate)
            of = without_part(of, of.memories + a);
    }
    return of;
}

static cpgd_status fit_memories(const colour_fit *s, colour *best, double *cost)
{
    colour earlier = *best;
    earlier.lags = 0;
    *best = (colour){0};
    *cost = cpgd__colour_cost(s, best);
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

/* Whether an autoregression may be missing a sharp edge, unseen. */
static bool is_strained(const sampling *along, const colour *regression)
{
    return regression->lags >= MANY_LAGS &&
           along->observations < OBSERVATIONS_FOR_A_LAG * regression->lags;
}

cpgd_status cpgd__colour_fit(worker *w, const noise_model *noise, const double *residuals,
                             colour_search scope, whitener *filter, colour *best)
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
    colour regression = {0};
    TRY(scope >= NEW_LAGS && s.along->is_even ? fit_autoregression(&s, &regression) : CPGD_OK);
    if (scope == NEW_OSCILLATORS && (!s.along->is_unbroken || is_strained(s.along, &regression)))
        TRY(add_oscillators(&s, best, &cost));
    if (regression.lags &&
        cpgd__colour_cost(&s, &regression) < cost) { /* the rest stays, as a next start */
        best->lags = regression.lags;
        COPY(best->reflections, regression.reflections, regression.lags);
    }
    cpgd__whitener_set(filter, best);
    cpgd__release(w->scratch, mark);
    return CPGD_OK;
}
