/* The life of an estimate, its settings, and the search for lambda. */
#include "inference/estimate.h"

#include "evaluate/interaction.h"

enum { MOST_PASSES = 40 };

cpgd_status cpgd_estimate_new(cpgd_estimate **out)
{
    REQUIRE_OUT(out);
    TRY(ALLOCATE(*out, 1));
    (*out)->most_noise = INFINITY;
    (*out)->false_alarms = 0.01;
    return CPGD_OK;
}

void cpgd_estimate_free(cpgd_estimate *estimate)
{
    if (!estimate)
        return;
    free(estimate->radii);
    free(estimate->answer);
    free(estimate);
}

cpgd_status cpgd_estimate_set_noise(cpgd_estimate *estimate, double least, double most)
{
    REQUIRE_POINTER(estimate);
    TRY(cpgd__require_size(least, "least"));
    REQUIRE(most >= least && most > 0, "`most` is %g; it must be positive and at least `least`.",
            most);
    estimate->least_noise = least;
    estimate->most_noise = most;
    return CPGD_OK;
}

cpgd_status cpgd_estimate_set_false_alarms(cpgd_estimate *estimate, double probability)
{
    REQUIRE_POINTER(estimate);
    TRY(cpgd__require_probability(probability));
    estimate->false_alarms = probability;
    return CPGD_OK;
}

cpgd_status cpgd_estimate_set_merge_radii(cpgd_estimate *estimate, size_t coordinates,
                                          const double *radii)
{
    REQUIRE_POINTER(estimate);
    REQUIRE(coordinates <= MOST_COORDINATES, "`coordinates` is %zu; the limit is %d.", coordinates,
            MOST_COORDINATES);
    REQUIRE(radii || !coordinates, "`radii` is NULL.");
    for (size_t k = 0; k < coordinates; k++)
        REQUIRE(radii[k] > 0, "`radii[%zu]` is %g; it must be positive.", k, radii[k]);
    TRY(RESIZE(estimate->radii, coordinates + 1));
    COPY(estimate->radii, radii, coordinates);
    estimate->radius_count = coordinates;
    return CPGD_OK;
}

cpgd_status cpgd__estimate_begin(cpgd_estimate *estimate, const cpgd_solver *solver)
{
    REQUIRE_POINTER(estimate);
    ZERO(estimate->starts, PARTS + 1);
    REQUIRE_POINTER(solver);
    const size_t coordinates = solver->problem.coordinates;
    REQUIRE(!estimate->radius_count || estimate->radius_count == coordinates,
            "There are %zu merge radii for %zu coordinates.", estimate->radius_count, coordinates);
    return CPGD_OK;
}

cpgd_status cpgd_estimate_prune(cpgd_estimate *estimate, cpgd_solver *solver)
{
    TRY(cpgd__estimate_begin(estimate, solver));
    RUN(solver, cpgd__conclude(estimate, solver, true));
}

cpgd_status cpgd_estimate_refit(cpgd_estimate *estimate, cpgd_solver *solver)
{
    TRY(cpgd__estimate_begin(estimate, solver));
    RUN(solver, cpgd__conclude(estimate, solver, false));
}

/* Lambda comes down from above: each pass solves roughly, and the noise that its refit leaves gives
 * the next. */
typedef struct descent {
    const cpgd_estimate *settings;
    double noise, floor, lambda;
    bool arrived;
    double deadline;
} descent;

/* The tests set the false alarms, so lambda can be lower, and then biases less and hides less. It
 * is where noise gives an atom for every 400 observations, which hardly lowers the residuals. Where
 * K is dense, such atoms are too costly to allow more than two. */
static cpgd_status choose_lambda(worker *w, const measure *nu, double observations, descent *d)
{
    field variation;
    TRY(cpgd__field(w, nu, &variation));
    const double threshold = cpgd__height(&variation, d->settings->false_alarms, INFINITY);
    const double peaks = MIN(MAX(observations / 400, 0.5), is_local(w->problem) ? INFINITY : 2);
    const double height = cpgd__height(&variation, peaks, INFINITY);
    d->lambda = MIN(MAX(height, 2.5), 0.9 * threshold) * variation.typical * d->noise;
    d->lambda = d->lambda > 0 ? d->lambda : 1; /* nothing is left to explain, so any will do */
    return CPGD_OK;
}

static double within_limits(const descent *d, double noise)
{
    return MAX(MIN(MAX(noise, d->settings->least_noise), d->settings->most_noise), d->floor);
}

/* Where the sources make most of the noise, the quiet parts alone would let too many atoms in. */
static double working_noise(const residuals *left)
{
    return MAX(left->noise, sqrt(left->slope * left->excess / left->observations) / 2);
}

static cpgd_status first_pass(cpgd_solver *solver, descent *d)
{
    residuals at_zero;
    TRY(cpgd__residuals_at_zero(solver, &at_zero));
    d->floor = noise_floor(&at_zero);
    const double plain = at_zero.norm / sqrt(MAX(at_zero.freedom, 1));
    d->noise = within_limits(d, isfinite(at_zero.noise) ? MAX(working_noise(&at_zero), plain / 30)
                                                        : plain);
    TRY(cpgd__refresh(caller(solver), &solver->current));
    return choose_lambda(caller(solver), &solver->current, at_zero.observations, d);
}

static cpgd_status next_pass(cpgd_solver *solver, descent *d)
{
    refit s = {.settings = d->settings};
    TRY(cpgd__refit_start(solver, &s));
    const double lambda = d->lambda;
    /* A fit that has used up most of the data says nothing about the noise. */
    if (s.left.freedom >= 0.2 * s.left.observations)
        d->noise = within_limits(d, MAX(working_noise(&s.left), d->noise / 30));
    TRY(choose_lambda(caller(solver), s.nu, s.left.observations, d));
    /* While J' has deep valleys, the residuals still hold sources. */
    d->arrived = fabs(log(d->lambda / lambda)) < 0.1 && solver->course.violation < 2;
    d->lambda = d->arrived ? lambda : d->lambda;
    return CPGD_OK;
}

static cpgd_status run_pass(cpgd_solver *solver, descent *d, bool first)
{
    RUN(solver, first ? first_pass(solver, d) : next_pass(solver, d));
}

/* A rough solve is one round: more would only fit a lambda that is about to change. */
static cpgd_status solve(cpgd_solver *solver, const descent *d, bool rough, cpgd_outcome *outcome)
{
    if (!d->arrived) /* otherwise the last rough solve goes on */
        TRY(cpgd_set_lambda(solver, d->lambda));
    solver->seconds = isfinite(d->deadline) ? solver->time_limit - (d->deadline - cpgd__now()) : 0;
    do
        TRY(cpgd_step(solver, outcome));
    while (*outcome == CPGD_RUNNING && !(rough && solver->course.rounds));
    return CPGD_OK;
}

cpgd_status cpgd__estimate_until(cpgd_estimate *estimate, cpgd_solver *solver, double deadline,
                                 cpgd_outcome *outcome)
{
    descent d = {estimate, .deadline = deadline};
    TRY(run_pass(solver, &d, true));
    *outcome = CPGD_RUNNING;
    for (int pass = 0; pass < MOST_PASSES && !d.arrived && !stopped_short(*outcome); pass++) {
        TRY(solve(solver, &d, true, outcome));
        TRY(run_pass(solver, &d, false));
    }
    if (!stopped_short(*outcome))
        TRY(solve(solver, &d, false, outcome));
    return cpgd_estimate_prune(estimate, solver);
}

cpgd_status cpgd_estimate_solve(cpgd_estimate *estimate, cpgd_solver *solver, cpgd_outcome *outcome)
{
    TRY(cpgd__estimate_begin(estimate, solver));
    REQUIRE_POINTER(outcome);
    return cpgd__estimate_until(estimate, solver, cpgd__now() + solver->time_limit, outcome);
}
