/* A whole selection: from a solver to an answer, and on to the minimiser. */
#include "inference/selection/selection.h"

enum { MOST_MOVES = 3 }; /* of all atoms to better rivals */

/* Over the highest peak of the residuals, which a search may miss by a few per cent. */
static const double peak_margin = 1.1;

/* Of the largest that the data could need. Under it the minimiser only grows dear: it spreads close
 * sources over hundreds of atoms. */
static const double least_lambda = 1e-4;

/* What the penalty takes from each atom is noise to all others. Lambda allows for that, as far as
 * it makes this share of the variance. */
static const double most_added = 0.75;

static cpgd_status final_judgement(selection *s, judgement *out)
{
    const arena_mark mark = mark_of(s->worker.scratch);
    bool is_fitted = s->nu.count >= MANY_ATOMS; /* as roughly as so many are */
    for (int moves = 0;; is_fitted = false) {
        bool moved = false;
        cpgd__release(s->worker.scratch, mark);
        if (!is_fitted || !s->nu.evaluated)
            TRY(cpgd__fit_all(s, s->nu.count < MANY_ATOMS ? FINE_FIT : ROUGH_FIT));
        TRY(cpgd__judge(s, out));
        if (out->has_dropped)
            continue;
        TRY(cpgd__find_rivals(s, out, moves++ < MOST_MOVES, &moved));
        if (!moved)
            return CPGD_OK;
    }
}

static void write_profile(const selection *s, cpgd_estimate *estimate)
{
    const axis *along = s->problem.manifold->axes + s->axis;
    for (size_t j = 0; j < PROFILE_POINTS; j++) {
        const peak *near = peak_near(s, along->lower + (along->upper - along->lower) *
                                                           ((double)j + 0.5) / PROFILE_POINTS);
        estimate->profile[j] = near ? MAX(near->level, s->noise.level) / near->deviation : NAN;
    }
}

/* The solver's loss knows no colour, so its lambda is that of the loudest of the `plain` peaks. */
static double choose_lambda(const selection *s, const peak_list *plain, double level)
{
    const double threshold = cpgd__height(&s->variation, s->settings.false_alarms, INFINITY);
    const double added = threshold * threshold * (double)s->nu.count / s->noise.observations;
    const double noise = isfinite(level) ? MAX(level, s->noise.floor) : 0;
    double lambda = threshold * noise * s->variation.largest;
    if (!s->settings.has_transients) /* whose minimiser is that of the residuals */
        lambda = fmax(lambda / sqrt(1 - MIN(added, most_added)),
                      least_lambda * s->mass_scale * pow(s->variation.largest, 2));
    for (const peak *own = plain->items; own < plain->items + plain->count; own++)
        lambda = fmax(lambda, peak_margin * own->height * own->deviation);
    return lambda > 0 ? lambda : 1; /* nothing is left to explain, so any will do */
}

/* The residuals' peaks and level under the weights alone. */
static cpgd_status survey_plainly(selection *s, peak_list *out, double *level)
{
    const colour found = s->colour;
    if (is_white(&found)) {
        *level = s->noise.level;
        return cpgd__copy_peaks(out, &s->peaks);
    }
    TRY(cpgd__set_colour(s, (colour){0}));
    *level = s->noise.level;
    TRY(cpgd__find_peaks(s, s->nu.g, out));
    TRY(cpgd__set_colour(s, found));
    s->are_peaks_coloured = true;
    return CPGD_OK;
}

/* Leaves all atoms of the fit in `best`. */
static cpgd_status select_and_write(selection *s, cpgd_solver *solver, stop_request *stop,
                                    selection_run *run, cpgd_estimate *estimate)
{
    TRY(cpgd__selection_open(s, solver, run->deadline, stop));
    if (s->along.times && !is_white(&run->colour))
        TRY(cpgd__set_colour(s, run->colour));
    TRY(cpgd__run_rounds(s));
    run->colour = s->colour;
    run->cost = s->best_cost;
    if (run->is_trial)
        return cpgd__write_untested(&s->problem, &s->nu, estimate);
    double level;
    judgement verdict;
    SCOPED(free_peaks) peak_list plain = {0};
    bool has_more = false;
    TRY(survey_plainly(s, &plain, &level));
    TRY(cpgd__rescue_wanderers(s, &plain, &has_more));
    TRY(has_more ? survey_plainly(s, &plain, &level) : CPGD_OK);
    run->lambda = choose_lambda(s, &plain, level);
    TRY(final_judgement(s, &verdict));
    TRY(cpgd__measure_copy(&s->problem, &s->best, &s->nu));
    TRY(cpgd__join_blends(s, &verdict));
    cpgd__measure_wander(s, &plain, &verdict.found);
    const size_t entries = s->nu.count * verdict.equations.width;
    for (size_t e = 0; e < entries; e++) /* the floor is for the tests alone */
        if (verdict.found.noises[e] == s->noise.floor)
            verdict.found.noises[e] = MAX(s->noise.level, FLOOR_SHARE * s->noise.floor);
    TRY(cpgd__write_answer(&s->worker, &s->nu, &verdict.found, estimate));
    write_profile(s, estimate);
    if (!is_white(&s->colour))
        *part_of(estimate, CPGD_ESTIMATE_NOISE) = level;
    return CPGD_OK;
}

cpgd_status cpgd__select_atoms(cpgd_estimate *estimate, cpgd_solver *solver,
                               const estimate_settings *settings, selection_run *run)
{
    stop_request stop = stop_request_of(solver, REFIT_GRACE);
    SCOPED(cpgd__selection_free) selection s = {*settings, .is_trial = run->is_trial};
    ZERO(estimate->starts, PARTS + 1);
    run->outcome = CPGD_RUNNING;
    TRY(cpgd__enter(solver, ALONE));
    cpgd_status status = cpgd__leave(solver, select_and_write(&s, solver, &stop, run, estimate));
    const bool has_expired = status == EXPIRED;
    if (status == CPGD_OK || has_expired)
        status = cpgd_set_particles(solver, s.best.count, s.best.points, s.best.masses);
    if (status == CPGD_OK && has_expired) {
        run->outcome = was_asked(&stop) ? CPGD_CANCELLED : CPGD_BUDGET_SPENT;
        status = cpgd__estimate_as_reached(estimate, solver);
    }
    ZERO(estimate->starts, status == CPGD_OK ? 0 : PARTS + 1);
    return status;
}

cpgd_status cpgd__certify_selection(cpgd_solver *solver, const selection_run *run,
                                    cpgd_outcome *outcome)
{
    *outcome = run->outcome;
    TRY(run->lambda > 0 ? cpgd_set_lambda(solver, run->lambda) : CPGD_OK);
    return stopped_short(*outcome)
               ? CPGD_OK
               : cpgd__solve_until(solver, run->deadline, false, outcome, &(double){0});
}
