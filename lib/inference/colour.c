/* The numbers of a colour whose parts are given, by the greatest likelihood, and their errors. */
#include "inference/colour.h"

#include "linalg/blas.h"
#include "simd/dense.h"

static const double order_price = 2; /* of each further pair of poles, which adds no parameter */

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

enum { MOST_STEPS = 25, MOST_HALVINGS = 4 };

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

double cpgd__colour_cost(const colour_fit *s, const colour *of)
{
    const size_t count = parameters(s->along, of);
    if ((double)(count * OBSERVATIONS_FOR_A_PARAMETER) > s->freedom)
        return INFINITY;
    const double squares = whiten_residuals(s, of);
    if (!isfinite(squares)) /* rounding has made the filter unstable */
        return INFINITY;
    return s->freedom * log(MAX(squares, s->least_squares)) + cpgd__colour_price(s->along, of);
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

void cpgd__colour_bound(const sampling *along, colour *of)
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

cpgd_status cpgd__colour_improve(const colour_fit *s, double goal, colour *of, double *cost)
{
    const size_t count = parameters(s->along, of);
    const double start = *cost = cpgd__colour_cost(s, of);
    for (int steps = 0; steps < MOST_STEPS && count && isfinite(start); steps++) {
        double step[COLOUR_NUMBERS] = {0};
        TRY(scoring_step(s, of, step));
        const double before = *cost, share = MIN(longest_step / DENSE->largest(count, step), 1);
        for (int halvings = 0; halvings < MOST_HALVINGS && *cost == before; halvings++) {
            TRY(cpgd__check_time(s->w));
            colour trial = *of;
            for (size_t e = 0; e < count; e++)
                trial.numbers[place_of(of, e)] += ldexp(share, -halvings) * step[e];
            cpgd__colour_bound(s->along, &trial);
            const double own = cpgd__colour_cost(s, &trial);
            *of = own < before ? trial : *of;
            *cost = own < before ? own : before;
        }
        if (before - *cost < MAX(small_gain, small_share * (start - *cost)) ||
            before - *cost < hopeless_share * (*cost - goal))
            break;
    }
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
