/* From a minimiser to the atoms that the data support, free of the penalty. */
#include "inference/refit.h"

enum { MOST_ROUNDS = 60 };

/* A change in the fit below this many standard deviations no longer matters. */
static const double settled = 0.1;
static const double notable_rise = 1.01; /* of the bar for an atom, which calls for another round */

cpgd_status cpgd__refit_open(refit *s, cpgd_solver *solver)
{
    s->problem = with_lambda(*cpgd__problem_of(solver), 0);
    s->worker = view_of(cpgd__caller(solver), &s->problem);
    s->worker.deadline = s->stop ? s->deadline : INFINITY;
    s->worker.stop = s->stop;
    s->noise = (noise_model){&s->source, s->settings.least_noise, .most = s->settings.most_noise};
    TRY(cpgd__refresh_solver(solver));
    TRY(cpgd__check_time(&s->worker));
    TRY(cpgd__footprint(&s->worker, &s->source));
    for (size_t k = physical_manifold(&s->problem)->coordinates; k < s->problem.coordinates; k++)
        s->source.lengths[k] = INFINITY; /* atoms are close whatever their amplitudes */
    const cpgd_status status = cpgd__refresh_zero(&s->worker, cpgd__measure_of(solver), &s->nu);
    TRY(is_refusal(status) ? CPGD_OK : status);
    return cpgd__noise_start(&s->worker, status == CPGD_OK ? &s->nu : cpgd__measure_of(solver),
                             &s->noise);
}

void cpgd__refit_free(refit *s)
{
    free(s->source.lengths);
    free(s->limits);
    cpgd__measure_free(&s->nu);
    cpgd__measure_free(&s->trial);
    cpgd__matrix_free(&s->k);
    cpgd__measure_free(&s->part);
    cpgd__measure_free(&s->spare);
    newton_free(&s->method);
    cpgd__search_free(&s->search);
}

void cpgd__refit_adopt(refit *s)
{
    measure_swap(&s->nu, &s->trial);
    for (size_t i = 0, kept = 0; i < s->nu.count; i++)
        if (s->nu.masses[i] != 0)
            s->limits[kept++] = s->limits[i];
    cpgd__measure_filter(&s->problem, &s->nu, NULL);
}

cpgd_status cpgd__refit_start(refit *s, const cpgd_solver *solver, bool tests)
{
    worker *w = &s->worker;
    const arena_mark mark = mark_of(w->scratch);
    TRY(cpgd__check_time(w));
    s->lambda = cpgd_lambda(solver);
    s->threshold = s->crowded_threshold = 0;
    TRY(cpgd__measure_copy(&s->problem, &s->trial, cpgd__measure_of(solver)));
    TRY(RESERVE(s->limits, s->limit_capacity, s->trial.count));
    ZERO(s->limits, s->trial.count);
    cpgd__refit_adopt(s);
    TRY(s->nu.count ? cpgd__evaluate(w, &s->nu) : cpgd__refresh(w, &s->nu));
    if (tests && s->problem.model->amplitudes) {
        TRY(cpgd__relax(s, &s->nu));
    } else if (s->nu.count) {
        TRY(cpgd__linearise(s, false));
        TRY(cpgd__refit_step(s, &(double){0}));
    }
    cpgd__release(w->scratch, mark);
    return cpgd__noise_fit(w, &s->nu, &s->noise);
}

/* Returns the signal that an atom needs. `variation` is NULL for no tests. */
static double set_threshold(refit *s, const field *variation)
{
    if (variation)
        s->threshold = cpgd__noise_threshold(&s->noise, variation, s->settings.false_alarms);
    return s->threshold * MAX(s->noise.level, s->noise.floor);
}

/* Merges if anything should, and otherwise steps. */
static cpgd_status improve(refit *s, bool tests, double *change)
{
    bool merged = false;
    *change = INFINITY;
    TRY(cpgd__linearise(s, true));
    TRY(tests ? cpgd__merge_pairs(s, &merged) : CPGD_OK);
    if (merged)
        return CPGD_OK;
    TRY(cpgd__free_points(s));
    return cpgd__refit_step(s, change);
}

/* The tests take a larger noise only once the fit has settled, since until then the residuals also
 * hold what the next steps will remove. */
static cpgd_status settle(refit *s, const field *variation)
{
    worker *w = &s->worker;
    set_threshold(s, variation);
    for (int round = 0; round < MOST_ROUNDS && s->nu.count; round++) {
        const arena_mark mark = mark_of(w->scratch);
        const noise_model before = s->noise;
        const double bar = set_threshold(s, NULL);
        double change;
        TRY(improve(s, variation, &change));
        cpgd__release(w->scratch, mark);
        if (isinf(change))
            continue;
        TRY(cpgd__noise_fit(w, &s->nu, &s->noise));
        if (change > settled * MAX(s->noise.level, FLOOR_SHARE * s->noise.floor)) {
            s->noise.level = MIN(s->noise.level, before.level);
            s->noise.slope = MIN(s->noise.slope, before.slope);
        } else if (!(set_threshold(s, variation) > notable_rise * bar)) {
            break;
        }
    }
    return CPGD_OK;
}

/* From a whole linear model. */
static cpgd_status write_answer(refit *s, cpgd_estimate *out)
{
    const size_t q = s->linear.width, atoms = s->nu.count;
    appraisal found = {s->linear.at.frames, .level = s->noise.level, .threshold = s->threshold,
                       .floor = s->noise.floor};
    TRY(cpgd__invert(s, true, &found.inverse));
    TAKE(s->worker.scratch, found.noises, atoms * q);
    TAKE(s->worker.scratch, found.scores, atoms);
    for (size_t i = 0; i < atoms; i++) {
        for (size_t a = 0; a < q; a++)
            found.noises[i * q + a] = noise_at(s, i, a);
        found.scores[i] = fabs(s->nu.masses[i]) * sqrt(s->precision[i]) / tested_noise(s, i);
    }
    return cpgd__write_answer(&s->worker, &s->nu, &found, out);
}

cpgd_status cpgd__conclude(refit *s, const cpgd_solver *solver, bool tests, cpgd_estimate *out)
{
    field variation;
    const field *tested = tests ? &variation : NULL;
    TRY(cpgd__refit_start(s, solver, tests));
    TRY(tests ? cpgd__field(&s->worker, &s->nu, &variation) : CPGD_OK);
    TRY(tests && s->problem.model->amplitudes ? cpgd__select_stepwise(s, tested)
                                              : settle(s, tested));
    TRY(cpgd__refresh(&s->worker, &s->nu));
    TRY(cpgd__noise_fit(&s->worker, &s->nu, &s->noise));
    set_threshold(s, tested);
    TRY(cpgd__linearise(s, true));
    return write_answer(s, out);
}
