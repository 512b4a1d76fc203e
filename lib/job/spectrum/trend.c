/* Whether a series drifts. A drift that is left to the sinusoids comes out as a comb of false slow
 * lines, and a polynomial that is not needed swallows true ones. So the choice is by the least of
 *     freedom log(sum of squares) + a price for each degree and each line. */
#include "job/spectrum/spectrum.h"

#include "inference/estimate.h"
#include "linalg/blas.h"
#include "simd/dense.h"

#define DEGREE_PRICE 10.0 /* a coefficient must stand about 3.2 standard errors from 0 */
#define LINE_PRICE 25.0   /* about what a line must gain to be told from noise */
#define SLOW_CYCLES 6.0   /* in the time span; no trend can pass for a faster line */
/* Where the band has no slow lines, slow variation is noise like all else outside it. A drift is
 * told from such red noise by a polynomial's leaving no more than this share of it. */
#define DRIFT_REST 0.1
#define RIDGE 1e-12      /* also the share of the squares that a polynomial's fit cannot resolve */
#define TRIAL_SHARE 1e-7 /* the same for a trial with slow lines, which is solved roughly */
#define TRIAL_TOLERANCE 1e-2 /* a trial only has to rank its degree */
enum {
    MOST_DEGREE = 8,        /* as in cpgd_add_trend */
    SAMPLES_FOR_DEGREE = 8, /* with fewer, a polynomial follows the noise */
    MOST_SOLVES = 3,        /* in case the choice goes round in a circle */
    TRIAL_STEPS = 60        /* a trial that needs more is building a comb, and has lost */
};

/* The series less its fast lines, on the slow part of the band. */
typedef struct trend_choice {
    cpgd_spectrum slow;
    double squares, curved; /* the largest sums that offsets left, and a straight line too */
    cpgd_estimate *estimate;
    arena scratch;
    stop_request stop;
} trend_choice;

static double criterion(const trend_choice *c, double squares, double unresolved, size_t degree,
                        size_t lines)
{
    return (double)(c->slow.count - c->slow.group_count) *
               log(MAX(squares, 0) + unresolved * c->squares) +
           DEGREE_PRICE * (double)degree + LINE_PRICE * (double)lines;
}

/* Takes each group's weighted mean out of the rows, and scales them by the roots of the weights. */
static cpgd_status whiten(trend_choice *c, size_t count, double *rows)
{
    const cpgd_spectrum *s = &c->slow;
    SCRATCH(&c->scratch, double, totals, 2 * s->group_count);
    SCRATCH(&c->scratch, double, roots, s->count);
    double *means = totals + s->group_count;
    ZERO(totals, s->group_count);
    for (size_t k = 0; k < s->count; k++) {
        totals[s->groups[k]] += s->weights[k];
        roots[k] = sqrt(s->weights[k]);
    }
    for (double *row = rows; row < rows + count * s->count; row += s->count) {
        ZERO(means, s->group_count);
        for (size_t k = 0; k < s->count; k++)
            means[s->groups[k]] += s->weights[k] * row[k];
        for (size_t g = 0; g < s->group_count; g++)
            means[g] /= totals[g];
        for (size_t k = 0; k < s->count; k++)
            row[k] = (row[k] - means[s->groups[k]]) * roots[k];
    }
    return CPGD_OK;
}

/* The best degree with no slow lines. With the values after Chebyshev's polynomials, the last row
 * of the Gram matrix's Cholesky factor holds what each further degree explains. */
static cpgd_status best_polynomial(trend_choice *c, size_t *degree)
{
    const cpgd_spectrum *s = &c->slow;
    const size_t n = s->count, most = MIN(MOST_DEGREE, (n - s->group_count) / SAMPLES_FOR_DEGREE);
    SCRATCH(&c->scratch, double, rows, (most + 1) * n);
    for (size_t k = 0; k < n; k++)
        rows[k] = 2 * s->times[k] / s->span - 1;
    for (size_t d = 1; d < most; d++)
        for (size_t k = 0; k < n; k++)
            rows[d * n + k] =
                2 * rows[k] * rows[(d - 1) * n + k] - (d > 1 ? rows[(d - 2) * n + k] : 1);
    COPY(rows + most * n, s->values, n);
    TRY(whiten(c, most + 1, rows));
    double gram[(MOST_DEGREE + 1) * (MOST_DEGREE + 1)], *last = gram + most * (most + 1);
    cpgd__syrk(most + 1, n, rows, 0, gram);
    double squares = last[most];
    c->squares = MAX(c->squares, squares);
    const double ridge = RIDGE * DENSE->sum(n, s->weights);
    for (size_t d = 0; d < most; d++)
        gram[d * (most + 2)] += ridge;
    last[most] *= 2;
    *degree = 0;
    if (!cpgd__cholesky(most + 1, gram))
        return CPGD_OK; /* the values are all equal */
    const double most_left = s->low > s->high ? DRIFT_REST * squares : squares;
    double best = criterion(c, squares, RIDGE, 0, 0);
    for (size_t d = 1; d <= most; d++) {
        squares -= last[d - 1] * last[d - 1];
        c->curved = MAX(c->curved, squares);
        if (squares <= most_left && criterion(c, squares, RIDGE, d, 0) < best) {
            *degree = d;
            best = criterion(c, squares, RIDGE, d, 0);
        }
    }
    return CPGD_OK;
}

static size_t trial_lines(const trend_choice *c)
{
    return cpgd_estimate_size(c->estimate, CPGD_ESTIMATE_MASSES);
}

static int trial_is_late(void *stop)
{
    return is_asked(stop);
}

/* The criterion of this degree, together with the slow lines that it leaves. */
static cpgd_status try_degree(trend_choice *c, size_t degree, double *out)
{
    const cpgd_spectrum *s = &c->slow;
    OWNED(solver) *solver = NULL;
    TRY(cpgd_spectrum_solver(s, degree, 1, &solver));
    TRY(cpgd_set_step_limit(solver, TRIAL_STEPS));
    TRY(cpgd_set_tolerance(solver, TRIAL_TOLERANCE));
    TRY(cpgd_set_stop(solver, trial_is_late, &c->stop));
    TRY(cpgd_estimate_solve(c->estimate, solver, &(cpgd_outcome){CPGD_RUNNING}));
    const double *f = part_of(c->estimate, CPGD_ESTIMATE_FIT);
    double squares = 0;
    for (size_t k = 0; k < s->count; k++)
        squares += s->weights[k] * (f[k] - s->values[k]) * (f[k] - s->values[k]);
    *out = criterion(c, squares, TRIAL_SHARE, degree, trial_lines(c));
    return CPGD_OK;
}

static cpgd_status choose_degree(trend_choice *c, size_t *degree)
{
    cpgd_spectrum *s = &c->slow;
    TRY(best_polynomial(c, degree));
    if (*degree == 0 || s->low > s->high)
        return CPGD_OK;
    if (!s->model)
        TRY(cpgd_model_sinusoid(s->count, s->times, s->low, s->high, &s->model));
    TRY(cpgd_estimate_set_noise(c->estimate, sqrt(TRIAL_SHARE * c->squares / (double)s->count),
                                INFINITY));
    double best = INFINITY;
    for (size_t d = 0, most = *degree; d <= most && !is_asked(&c->stop); d++) {
        double own;
        TRY(try_degree(c, d, &own));
        /* Without lines a lower degree has lost already, to a sharper test. */
        if (own < best && (trial_lines(c) > 0 || d == most)) {
            *degree = d;
            best = own;
        }
    }
    return CPGD_OK;
}

static cpgd_status remove_fast_lines(const cpgd_spectrum *self, const cpgd_estimate *estimate,
                                     trend_choice *c)
{
    const size_t count = cpgd_estimate_size(estimate, CPGD_ESTIMATE_MASSES);
    const double *points = part_of(estimate, CPGD_ESTIMATE_POINTS);
    SCRATCH(&c->scratch, double, masses, count);
    for (size_t i = 0; i < count; i++)
        masses[i] = points[2 * i] > c->slow.high ? -part_of(estimate, CPGD_ESTIMATE_MASSES)[i] : 0;
    TRY(cpgd_model_forward(self->model, count, points, masses, c->slow.values));
    DENSE->add_scaled(self->count, 1, self->values, c->slow.values);
    return CPGD_OK;
}

/* What a polynomial misses of a smooth curve without noise must not come out as lines. */
static cpgd_status solve_under_trend(const trend_choice *c, cpgd_estimate *estimate,
                                     cpgd_solver *solver, cpgd_outcome *outcome)
{
    const bool is_curved = cpgd_term_count(solver) > c->slow.group_count + 1;
    return cpgd__estimate_until(estimate, solver, is_curved ? sqrt(RIDGE * c->curved) : 0,
                                deadline_of(solver), outcome);
}

/* Strong lines can hide a trend or feign one, so the choice is made again once they are known. */
static cpgd_status choose_and_solve(const cpgd_spectrum *self, trend_choice *c,
                                    cpgd_estimate *estimate, cpgd_solver *solver,
                                    cpgd_outcome *outcome)
{
    TAKE(&c->scratch, c->slow.values, self->count);
    COPY(c->slow.values, self->values, self->count);
    TRY(cpgd_estimate_new(&c->estimate));
    const arena_mark mark = mark_of(&c->scratch);
    for (size_t solves = 0, last = SIZE_MAX, degree; solves < MOST_SOLVES; solves++) {
        if (solves > 0)
            TRY(remove_fast_lines(self, estimate, c));
        TRY(choose_degree(c, &degree));
        cpgd__release(&c->scratch, mark);
        if (solves > 0 && was_asked(&c->stop)) /* the last answer stands */
            *outcome = CPGD_CANCELLED;
        if (degree == last || (solves > 0 && was_asked(&c->stop)))
            break;
        last = degree;
        TRY(cpgd_set_particles(solver, 0, NULL, NULL));
        TRY(cpgd__spectrum_terms(self, degree, solver));
        TRY(solve_under_trend(c, estimate, solver, outcome));
        if (stopped_short(*outcome))
            break;
    }
    return CPGD_OK;
}

cpgd_status cpgd_spectrum_estimate(const cpgd_spectrum *spectrum, cpgd_solver *solver,
                                   cpgd_estimate *estimate, cpgd_outcome *outcome)
{
    TRY(cpgd__spectrum_check(spectrum, solver, NULL));
    REQUIRE_POINTER(estimate);
    REQUIRE_POINTER(outcome);
    trend_choice c = {.slow = {.count = spectrum->count,
                               .group_count = spectrum->group_count,
                               .times = spectrum->times,
                               .weights = spectrum->weights,
                               .groups = spectrum->groups,
                               .is_weighted = spectrum->is_weighted,
                               .span = spectrum->span,
                               .low = spectrum->low,
                               .high = MIN(spectrum->high, SLOW_CYCLES / spectrum->span)},
                      .stop = stop_request_of(solver, 0)};
    const cpgd_status status = choose_and_solve(spectrum, &c, estimate, solver, outcome);
    cpgd_model_free(c.slow.model);
    cpgd_estimate_free(c.estimate);
    cpgd__arena_free(&c.scratch);
    return status;
}
