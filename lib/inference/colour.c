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
static const double order_price = 2; /* of each further pair of poles, which adds no parameter */
static const double promising_gain = 1.5; /* of a first guess, which is then worth improving */

/* Improvement ends with a gain under the first, or under the second share of the gain so far. */
static const double small_gain = 0.2, small_share = 2e-3;
static const double hopeless_share = 0.15; /* of the way to a rival's cost, in one step */
static const double difference = 1e-4, longest_step = 3, ridge = 1e-4; /* in the logarithms */
/* Added to the data's, or a part that no longer matters would shrink until the filter overflows. */
static const double least_information = 0.3;
static const double widest_variance = 23; /* the logarithm of a ratio that the filter still holds */
/* A memory lasts at most so many spans, and fades by at most so many e-folds in an interval. */
static const double longest_memory = 3, fastest_rate = 5;
static const double narrowest_resonance = 3; /* e-folds in the span; a narrower one is a line */
static const double narrowest_band = 12;     /* cells; a narrower steep one is a run of lines */
/* Of its frequency. At a faster rate the poles of a band crowd, and their covariances cancel. */
static const double widest_band = 0.9;
static const double smoothing_rate = 2; /* a first guess, in e-folds for each interval */
static const double rate_step = 4;      /* between first guesses */
static const double visible_excess = 4; /* in standard errors: the power of a first guess */
static const double most_reflection = 1 - 1e-9;

enum { OBSERVATIONS_FOR_A_LAG = 150 }; /* with which local levels mend an autoregression */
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
                    : price + oscillator_price * (double)of->oscillators +
                          order_price * (double)(pairs_of(of) - of->oscillators) -
                          (2 * parameter_price - further_memory_price) * (double)further;
}

/* Leaves the filter at this colour and the residuals whitened by it, and sums their squares. */
static double whiten_residuals(const colour_fit *s, const colour *of)
{
    cpgd__whitener_set(s->filter, of);
    COPY(s->whitened, s->residuals, s->along->features);
    return cpgd__whiten(s->filter, s->whitened);
}

static double cost_of(const colour_fit *s, const colour *of)
{
    const size_t count = parameters(s->along, of);
    if ((double)(count * OBSERVATIONS_FOR_A_PARAMETER) > s->freedom)
        return INFINITY;
    const double squares = whiten_residuals(s, of);
    if (!isfinite(squares)) /* rounding has made the filter unstable */
        return INFINITY;
    return s->freedom * log(MAX(squares, s->least_squares)) + cpgd__colour_price(s->along, of);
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

static bool is_variance(size_t place)
{
    return place < OSCILLATOR_NUMBERS
               ? place % 2 == 0
               : place >= JITTER_NUMBERS || (place - OSCILLATOR_NUMBERS) % 3 == 0;
}

static void clamp(double *number, double low, double high)
{
    *number = MIN(MAX(*number, low), high);
}

static void bound_oscillator(const sampling *along, size_t order, double slowest, double *own)
{
    double *rate = own + 1, *w = own + 2;
    if (order > 1)
        clamp(rate, log(M_PI * narrowest_band / along->span), INFINITY);
    else
        clamp(rate, MIN(*w, log(narrowest_resonance / along->span)), INFINITY);
    /* An overdamped one has a memory of about rate / w^2. */
    clamp(w, order > 1 ? *rate - log(widest_band) : (*rate + slowest) / 2, INFINITY);
}

static void keep_in_bounds(const sampling *along, colour *of)
{
    const double slowest = -log(longest_memory * along->span);
    const double fastest = log(fastest_rate / along->interval);
    for (size_t e = 0; e < parameters(along, of); e++) {
        const size_t place = place_of(of, e);
        clamp(of->numbers + place, is_variance(place) ? -widest_variance : slowest,
              is_variance(place) ? widest_variance : fastest);
    }
    for (size_t a = 0; a < of->oscillators; a++)
        bound_oscillator(along, of->orders[a], slowest, of->numbers + OSCILLATOR_NUMBERS + 3 * a);
}

/* The colour with one parameter a little larger. */
static colour nudged(colour of, size_t index)
{
    if (of.lags)
        of.reflections[index] = tanh(atanh(of.reflections[index]) + difference);
    else
        of.numbers[place_of(&of, index)] += difference;
    return of;
}

/* Rows whose whitened norms are followed along with the likelihood. */
typedef struct probes {
    size_t count;
    const double *rows; /* [count][features] */
    double *logs;       /* [count][parameters + 1]: of the squared norms, at each nudged colour */
} probes;

static void follow_probes(const colour_fit *s, const probes *along, size_t width, size_t column,
                          double *work)
{
    const size_t n = s->along->features;
    for (size_t i = 0; i < along->count; i++) {
        COPY(work, along->rows + i * n, n);
        along->logs[i * width + column] = log(cpgd__whiten(s->filter, work));
    }
}

/* Fisher's information and the slope of the log-likelihood, from differences of the whitened
 * residuals and of their scales. The filter starts at `of`, and ends near it. */
static cpgd_status differentiate(const colour_fit *s, const colour *of, const probes *followed,
                                 double *information, double *slope)
{
    const size_t n = s->along->features, count = parameters(s->along, of);
    const arena_mark mark = mark_of(s->w->scratch);
    SCRATCH(s->w->scratch, double, rows, (count + 1) * 2 * n);
    double *base = rows + count * 2 * n;
    follow_probes(s, followed, count + 1, count, base);
    COPY(base, s->whitened, n);
    COPY(base + n, s->filter->scales, n);
    const double noise = sqrt(DENSE->dot(n, base, base) / (double)s->along->observations);
    for (size_t e = 0; e < count; e++) {
        TRY(cpgd__check_time(s->w));
        const colour moved = nudged(*of, e);
        double *row = rows + e * 2 * n;
        whiten_residuals(s, &moved);
        follow_probes(s, followed, count + 1, e, row);
        for (size_t k = 0; k < n; k++) {
            row[k] = (s->whitened[k] - base[k]) / (difference * noise);
            row[n + k] =
                base[n + k] > 0 ? (s->filter->scales[k] / base[n + k] - 1) / difference : 0;
        }
        slope[e] = -DENSE->dot(n, row, base) / noise;
        for (size_t other = 0; other <= e; other++)
            information[e * count + other] = DENSE->dot(2 * n, row, rows + other * 2 * n);
    }
    cpgd__release(s->w->scratch, mark);
    return CPGD_OK;
}

/* Fisher's scoring. The step is 0 where the information is singular. */
static cpgd_status scoring_step(const colour_fit *s, const colour *of, double *step)
{
    const size_t count = parameters(s->along, of);
    double information[COLOUR_NUMBERS * COLOUR_NUMBERS] = {0};
    TRY(differentiate(s, of, &(probes){0}, information, step));
    for (size_t e = 0; e < count; e++) {
        information[e * (count + 1)] *= 1 + ridge;
        information[e * (count + 1)] += fabs(step[e]) / longest_step + least_information;
    }
    if (cpgd__cholesky(count, information))
        cpgd__cholesky_solve(count, information, 1, step);
    else
        ZERO(step, count);
    return CPGD_OK;
}

/* It gives up once it is clear that the cost will stay above `goal`. */
static cpgd_status improve(const colour_fit *s, double goal, colour *of, double *cost)
{
    const size_t count = parameters(s->along, of);
    const double start = *cost = cost_of(s, of);
    for (int steps = 0; steps < MOST_STEPS && count && isfinite(start); steps++) {
        double step[COLOUR_NUMBERS] = {0};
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
        if (before - *cost < MAX(small_gain, small_share * (start - *cost)) ||
            before - *cost < hopeless_share * (*cost - goal))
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
    keep_in_bounds(along, &of);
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
    keep_in_bounds(along, &of);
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
    TRY(improve(s, *cost, &trial, &own));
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

static void take_if_cheaper(const colour_fit *s, colour trial, colour *best, double *cost)
{
    const double own = cost_of(s, &trial);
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
    keep_in_bounds(along, &out);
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
    cost_of(s, best);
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
            keep_in_bounds(s->along, &trial);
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
    if (regression.lags && cost_of(&s, &regression) < cost) { /* the rest stays, as a next start */
        best->lags = regression.lags;
        COPY(best->reflections, regression.reflections, regression.lags);
    }
    cpgd__whitener_set(filter, best);
    cpgd__release(w->scratch, mark);
    return CPGD_OK;
}

cpgd_status cpgd__colour_variances(worker *w, const double *residuals, whitener *filter,
                                   const colour *of, size_t count, const double *rows, double *out)
{
    const arena_mark mark = mark_of(w->scratch);
    const size_t size = parameters(filter->along, of);
    colour_fit s = {w, filter, filter->along, .residuals = residuals};
    probes followed = {count, .rows = rows};
    double information[COLOUR_NUMBERS * COLOUR_NUMBERS] = {0}, slope[COLOUR_NUMBERS];
    TAKE(w->scratch, s.whitened, s.along->features);
    TAKE(w->scratch, followed.logs, count * (size + 1));
    whiten_residuals(&s, of);
    TRY(differentiate(&s, of, &followed, information, slope));
    cpgd__whitener_set(filter, of);
    for (size_t e = 0; e < size; e++)
        information[e * (size + 1)] += least_information;
    const bool is_definite = cpgd__cholesky(size, information);
    ZERO(out, count);
    for (size_t i = 0; i < count && is_definite; i++) {
        double *own = followed.logs + i * (size + 1);
        for (size_t e = 0; e < size; e++)
            slope[e] = own[e] = (own[e] - own[size]) / difference;
        cpgd__cholesky_solve(size, information, 1, slope);
        out[i] = short_dot(size, own, slope);
    }
    cpgd__release(w->scratch, mark);
    return CPGD_OK;
}
