/* Whether a series drifts. A drift that is left to the sinusoids comes out as a comb of false slow
 * lines or as red noise, and a polynomial that is not needed swallows true lines. So each degree
 * gets its own slow lines and noise, and the least cost wins, with a price for each degree. */
#include "job/spectrum/spectrum.h"

#include "job/job.h"
#include "linalg/blas.h"
#include "model/sinusoid/sinusoid.h"
#include "simd/dense.h"

#define DEGREE_PRICE 10.0 /* a coefficient must stand about 3.2 standard errors from 0 */
#define SLOW_CYCLES 6.0   /* in the time span; no trend can pass for a faster line */
/* What a degree must gain to be tried. Noise that was fitted without it hides part of its worth. */
#define TRIAL_PRICE 4.0
/* More for a line of less than one cycle, whose period the data cannot show. */
#define PART_CYCLE_PRICE 25.0
#define RIDGE 1e-12 /* also the share of the squares that a polynomial's fit cannot resolve */
enum {
    MOST_DEGREE = 8,        /* as in cpgd_add_trend */
    SAMPLES_FOR_DEGREE = 8, /* with fewer, a polynomial follows the noise */
    MOST_SELECTIONS = 3,    /* in case the choice goes round in a circle */
    PATIENCE = 2 /* degrees in a row with no gain and no line, after which only the top is tried */
};

/* The series less its fast lines, on the slow part of the band. */
typedef struct trend_choice {
    cpgd_spectrum slow;
    double squares, curved; /* the largest sums that offsets left, and a straight line too */
    cpgd_estimate *estimate;
    estimate_settings settings; /* of the whole band */
    arena scratch;
    stop_request stop;
} trend_choice;

static double rough_cost(const trend_choice *c, double squares, size_t degree)
{
    return (double)(c->slow.count - c->slow.group_count) *
               log(MAX(squares, 0) + RIDGE * c->squares) +
           TRIAL_PRICE * (double)degree;
}

/* Takes each group's weighted mean out of the rows, and whitens them. */
static cpgd_status whiten(trend_choice *c, const colour *noise, size_t count, double *rows)
{
    const cpgd_spectrum *s = &c->slow;
    sampling along = {s->count, 1, s->weights, s->times, .groups = s->groups};
    whitener filter;
    TRY(cpgd__sampling_start(&c->scratch, &along));
    TRY(cpgd__whitener_start(&c->scratch, &along, &filter));
    cpgd__whitener_set(&filter, noise);
    SCRATCH(&c->scratch, double, totals, 2 * s->group_count);
    double *means = totals + s->group_count;
    ZERO(totals, s->group_count);
    for (size_t k = 0; k < s->count; k++)
        totals[s->groups[k]] += s->weights[k];
    for (double *row = rows; row < rows + count * s->count; row += s->count) {
        ZERO(means, s->group_count);
        for (size_t k = 0; k < s->count; k++)
            means[s->groups[k]] += s->weights[k] * row[k];
        for (size_t g = 0; g < s->group_count; g++)
            means[g] /= totals[g];
        for (size_t k = 0; k < s->count; k++)
            row[k] -= means[s->groups[k]];
        cpgd__whiten(&filter, row);
    }
    return CPGD_OK;
}

/* The highest degree that is worth a trial under this noise. With the values after Chebyshev's
 * polynomials, the last row of the Gram matrix's Cholesky factor holds what each further degree
 * explains. */
static cpgd_status best_polynomial(trend_choice *c, const colour *noise, size_t *degree)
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
    TRY(whiten(c, noise, most + 1, rows));
    double gram[(MOST_DEGREE + 1) * (MOST_DEGREE + 1)], *last = gram + most * (most + 1);
    cpgd__syrk(most + 1, n, rows, 0, gram);
    double squares = last[most];
    c->squares = MAX(c->squares, squares);
    const double ridge = RIDGE * gram[0];
    for (size_t d = 0; d < most; d++)
        gram[d * (most + 2)] += ridge;
    last[most] *= 2;
    *degree = 0;
    if (!cpgd__cholesky(most + 1, gram))
        return CPGD_OK; /* the values are all equal */
    double best = rough_cost(c, squares, 0);
    for (size_t d = 1; d <= most; d++) {
        squares -= last[d - 1] * last[d - 1];
        c->curved = MAX(c->curved, squares);
        if (rough_cost(c, squares, d) < best) {
            *degree = d;
            best = rough_cost(c, squares, d);
        }
    }
    return CPGD_OK;
}

static int trial_is_late(void *stop)
{
    return is_asked(stop);
}

/* The cost of this degree, with the slow lines and the noise that it leaves. */
static cpgd_status try_degree(trend_choice *c, const estimate_settings *settings, size_t degree,
                              selection_run *run)
{
    OWNED(solver) *solver = NULL;
    TRY(cpgd_spectrum_solver(&c->slow, degree, 1, &solver));
    TRY(cpgd_set_stop(solver, trial_is_late, &c->stop));
    TRY(cpgd__select_atoms(c->estimate, solver, settings, run));
    run->cost += DEGREE_PRICE * (double)degree;
    const double *points = part_of(c->estimate, CPGD_ESTIMATE_POINTS);
    for (size_t i = 0; i < cpgd_estimate_size(c->estimate, CPGD_ESTIMATE_MASSES); i++)
        run->cost += points[2 * i] * c->slow.span < 1 ? PART_CYCLE_PRICE : 0;
    return CPGD_OK;
}

/* Leaves `*degree` as it is if the time runs out, and says so in `whole`. */
static cpgd_status choose_degree(trend_choice *c, double band_share, selection_run *whole,
                                 size_t *degree)
{
    cpgd_spectrum *s = &c->slow;
    size_t most, chosen = 0;
    TRY(best_polynomial(c, &whole->colour, &most));
    if (most && !s->model)
        TRY(cpgd__sinusoid_model(1, s->count, s->times, s->low, s->high, true, &s->model));
    estimate_settings settings = c->settings;
    settings.false_alarms *= band_share; /* so that a slow line has its price in the whole band */
    settings.usual_share = 0;
    settings.least_noise =
        MIN(MAX(settings.least_noise, sqrt(RIDGE * c->squares)), settings.most_noise);
    double best = INFINITY;
    for (size_t d = 0, idle = 0; most && d <= most;
         d = idle >= PATIENCE && d < most ? most : d + 1) {
        selection_run run = {whole->deadline, .is_trial = true, .colour = whole->colour};
        TRY(try_degree(c, &settings, d, &run));
        whole->outcome = run.outcome;
        if (stopped_short(run.outcome))
            return CPGD_OK;
        const bool has_lines = cpgd_estimate_size(c->estimate, CPGD_ESTIMATE_MASSES) > 0;
        idle = run.cost < best || has_lines ? 0 : idle + 1;
        chosen = run.cost < best ? d : chosen;
        best = MIN(run.cost, best);
    }
    *degree = chosen;
    return CPGD_OK;
}

/* Takes the solver's fast lines out of the slow series, and copies them. */
static cpgd_status remove_fast_lines(const cpgd_spectrum *self, const cpgd_solver *solver,
                                     trend_choice *c, particles *fast)
{
    TRY(cpgd__copy_particles(solver, NULL, fast));
    size_t kept = 0;
    for (size_t i = 0; i < fast->count; i++)
        if (fast->points[2 * i] * self->span > SLOW_CYCLES) {
            COPY(fast->points + 2 * kept, fast->points + 2 * i, 2);
            fast->masses[kept++] = fast->masses[i];
        }
    fast->count = kept;
    TRY(cpgd_model_forward(self->model, kept, fast->points, fast->masses, c->slow.values));
    for (size_t k = 0; k < self->count; k++)
        c->slow.values[k] = self->values[k] - c->slow.values[k];
    return CPGD_OK;
}

/* What a polynomial misses of a smooth curve without noise must not come out as lines. */
static cpgd_status select_under_trend(const cpgd_spectrum *self, const trend_choice *c,
                                      size_t degree, cpgd_solver *solver, cpgd_estimate *estimate,
                                      selection_run *run)
{
    estimate_settings settings = c->settings;
    if (degree > 1)
        settings.least_noise =
            MIN(MAX(settings.least_noise, sqrt(RIDGE * c->curved)), settings.most_noise);
    TRY(cpgd__spectrum_terms(self, degree, solver));
    return cpgd__select_atoms(estimate, solver, &settings, run);
}

/* Strong lines can hide a trend or feign one, so the choice is made once they are known. */
static cpgd_status choose_and_select(const cpgd_spectrum *self, trend_choice *c,
                                     cpgd_solver *solver, cpgd_estimate *estimate,
                                     selection_run *run)
{
    SCOPED(free_particles) particles fast = {0};
    TAKE(&c->scratch, c->slow.values, self->count);
    COPY(c->slow.values, self->values, self->count);
    TRY(cpgd_estimate_new(&c->estimate));
    const arena_mark mark = mark_of(&c->scratch);
    const double band_share =
        MIN((c->slow.high - c->slow.low + 1 / self->span) /
                (MIN(self->high, self->usual_high) - self->low + 1 / self->span),
            1);
    size_t degree = 0;
    for (size_t selections = 1;; selections++) {
        const size_t last = degree;
        cpgd__release(&c->scratch, mark);
        TRY(cpgd_set_particles(solver, fast.count, fast.points, fast.masses));
        TRY(select_under_trend(self, c, degree, solver, estimate, run));
        if (stopped_short(run->outcome) || selections == MOST_SELECTIONS)
            return CPGD_OK;
        TRY(remove_fast_lines(self, solver, c, &fast));
        TRY(choose_degree(c, band_share > 0 ? band_share : 1, run, &degree));
        if (degree == last)
            return CPGD_OK;
    }
}

cpgd_status cpgd__select_with_trend(const cpgd_spectrum *self, cpgd_solver *solver,
                                    cpgd_estimate *estimate, selection_run *run)
{
    trend_choice c = {.slow = {.count = self->count,
                               .group_count = self->group_count,
                               .parts = 1,
                               .times = self->times,
                               .weights = self->weights,
                               .groups = self->groups,
                               .is_weighted = self->is_weighted,
                               .span = self->span,
                               .low = self->low,
                               .high = MAX(MIN(self->high, SLOW_CYCLES / self->span), self->low)},
                      .settings = cpgd__spectrum_settings(self, estimate),
                      .stop = stop_request_of(solver, 0)};
    const cpgd_status status = choose_and_select(self, &c, solver, estimate, run);
    cpgd_model_free(c.slow.model);
    cpgd_estimate_free(c.estimate);
    cpgd__arena_free(&c.scratch);
    return status;
}
