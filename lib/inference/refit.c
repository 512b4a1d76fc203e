/* From a minimiser to the atoms that the data support, free of the penalty. */
#include "evaluate/resolution.h"
#include "inference/estimate.h"

enum { MOST_ROUNDS = 60 };

/* A change in the fit below this many standard deviations no longer matters. */
static const double settled = 0.1;

static cpgd_status measure_noise(worker *w, refit *s)
{
    TRY(cpgd__residuals(w, s->nu, &s->left));
    residuals *left = &s->left;
    const double least = s->settings->least_noise, most = s->settings->most_noise;
    /* What the lower limit adds everywhere, the slope need no longer explain. */
    if (left->slope > 0 && left->noise < least)
        left->slope -=
            (least * least - left->noise * left->noise) * left->observations / left->excess;
    left->slope = isfinite(most) ? 0 : MAX(left->slope, 0);
    left->noise = MIN(MAX(left->noise, least), most);
    return CPGD_OK;
}

cpgd_status cpgd__residuals_at_zero(cpgd_solver *solver, residuals *out)
{
    worker *w = caller(solver);
    measure *zero = &solver->trial;
    TRY(cpgd__measure_copy(w->problem, zero, &solver->current));
    zero->count = 0;
    const cpgd_status status = cpgd__refresh(w, zero);
    TRY(is_refusal(status) ? cpgd__refresh(w, &solver->current) : status);
    return cpgd__residuals(w, is_refusal(status) ? &solver->current : zero, out);
}

static cpgd_status free_masses(worker *w, const measure *from, refit *s)
{
    double change;
    TRY(cpgd__resolve(w));
    TRY(cpgd__measure_copy(w->problem, s->nu, from));
    cpgd__measure_filter(w->problem, s->nu, NULL);
    ZERO(s->nu->damping, s->nu->count);
    TRY(s->nu->count ? cpgd__evaluate(w, s->nu) : cpgd__refresh(w, s->nu));
    if (s->nu->count) {
        TRY(cpgd__linearise(w, s, false));
        TRY(cpgd__refit_step(w, s, &change));
    }
    return measure_noise(w, s);
}

cpgd_status cpgd__refit_start(cpgd_solver *solver, refit *s)
{
    worker *w = caller(solver);
    const arena_mark mark = mark_of(&w->scratch);
    s->nu = &solver->backup;
    s->trial = &solver->trial;
    s->lambda = w->problem->lambda;
    w->problem->lambda = 0;
    const cpgd_status status = free_masses(w, &solver->current, s);
    w->problem->lambda = s->lambda;
    cpgd__release(&w->scratch, mark);
    return status;
}

/* Skewed noise, as of low counts, lengthens the field's tail: the term of Cornish and Fisher. */
static void set_threshold(refit *s, const field *variation)
{
    if (!variation)
        return;
    const bool known = s->left.noise == s->settings->most_noise;
    const double t =
        cpgd__height(variation, s->settings->false_alarms, known ? INFINITY : s->left.freedom);
    const double skewness = MIN(s->left.skewness * variation->skewness, 1);
    s->threshold = skewness > 0 ? t + skewness * (t * t - 1) / 6 : t;
}

/* Merges if anything should, and otherwise steps. */
static cpgd_status improve(worker *w, refit *s, bool tests, double *change)
{
    bool merged = false;
    *change = INFINITY;
    TRY(cpgd__linearise(w, s, true));
    TRY(tests ? cpgd__merge_pairs(w, s, &merged) : CPGD_OK);
    if (merged)
        return CPGD_OK;
    TRY(cpgd__free_points(w, s));
    return cpgd__refit_step(w, s, change);
}

/* The tests take a larger noise only once the fit has settled, since until then the residuals also
 * hold what the next steps will remove. `variation` is NULL for no tests. */
static cpgd_status settle(worker *w, refit *s, const field *variation)
{
    set_threshold(s, variation);
    for (int round = 0; round < MOST_ROUNDS && s->nu->count; round++) {
        const arena_mark mark = mark_of(&w->scratch);
        const residuals before = s->left;
        const double bar = s->threshold * MAX(before.noise, s->floor);
        double change;
        TRY(improve(w, s, variation, &change));
        cpgd__release(&w->scratch, mark);
        if (isinf(change))
            continue;
        TRY(measure_noise(w, s));
        if (change > settled * MAX(s->left.noise, 1e-3 * s->floor)) {
            s->left.noise = MIN(s->left.noise, before.noise);
            s->left.slope = MIN(s->left.slope, before.slope);
            continue;
        }
        set_threshold(s, variation);
        if (!(s->threshold * MAX(s->left.noise, s->floor) > 1.01 * bar))
            break;
    }
    TRY(cpgd__refresh(w, s->nu));
    TRY(measure_noise(w, s));
    set_threshold(s, variation);
    return cpgd__linearise(w, s, true);
}

cpgd_status cpgd__conclude(cpgd_estimate *estimate, cpgd_solver *solver, bool tests)
{
    worker *w = caller(solver);
    residuals at_zero;
    field variation;
    TRY(cpgd__refresh(w, &solver->current));
    TRY(cpgd__residuals_at_zero(solver, &at_zero));
    refit s = {.settings = estimate, .floor = noise_floor(&at_zero)};
    TRY(cpgd__refit_start(solver, &s));
    TRY(tests ? cpgd__field(w, s.nu, &variation) : CPGD_OK);
    w->problem->lambda = 0;
    const cpgd_status status = settle(w, &s, tests ? &variation : NULL);
    w->problem->lambda = s.lambda;
    return status == CPGD_OK ? cpgd__write_answer(w, &s, estimate) : status;
}
