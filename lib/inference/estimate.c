/* The life of an estimate, and its settings. */
#include "inference/refit.h"

cpgd_status cpgd_estimate_new(cpgd_estimate **out)
{
    REQUIRE_OUT(out);
    TRY(ALLOCATE(*out, 1));
    (*out)->settings.most_noise = INFINITY;
    (*out)->settings.false_alarms = DEFAULT_FALSE_ALARMS;
    return CPGD_OK;
}

void cpgd_estimate_free(cpgd_estimate *estimate)
{
    if (!estimate)
        return;
    free(estimate->settings.radii);
    free(estimate->settings.times);
    free(estimate->settings.groups);
    free(estimate->answer);
    free(estimate);
}

cpgd_status cpgd_estimate_set_noise(cpgd_estimate *estimate, double least, double most)
{
    REQUIRE_POINTER(estimate);
    TRY(cpgd__require_size(least, "least"));
    REQUIRE(most >= least && most > 0, "`most` is %g; it must be positive and at least `least`.",
            most);
    estimate->settings.least_noise = least;
    estimate->settings.most_noise = most;
    return CPGD_OK;
}

cpgd_status cpgd_estimate_set_false_alarms(cpgd_estimate *estimate, double probability)
{
    REQUIRE_POINTER(estimate);
    TRY(cpgd__require_probability(probability));
    estimate->settings.false_alarms = probability;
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
    TRY(RESIZE(estimate->settings.radii, coordinates + 1));
    COPY(estimate->settings.radii, radii, coordinates);
    estimate->settings.radius_count = coordinates;
    return CPGD_OK;
}

cpgd_status cpgd_estimate_set_times(cpgd_estimate *estimate, size_t samples, const double *times,
                                    const size_t *groups)
{
    REQUIRE_POINTER(estimate);
    REQUIRE(samples <= LARGEST_COUNT, "`samples` is %zu; the limit is %zu.", samples,
            LARGEST_COUNT);
    TRY(cpgd__require_finite(samples, times, "times"));
    for (size_t k = 0; k < samples; k++) {
        REQUIRE(k == 0 || (times[k] >= times[k - 1] && isfinite(times[k] - times[0])),
                "`times[%zu]` is %g; the times must be in order, with a finite span.", k, times[k]);
        REQUIRE(!groups || groups[k] < samples,
                "`groups[%zu]` is %zu, but there are only %zu samples.", k, groups[k], samples);
    }
    OWNED_ARRAY double *own_times = NULL;
    size_t *own_groups = NULL;
    TRY(ALLOCATE(own_times, samples + 1));
    TRY(groups ? ALLOCATE(own_groups, samples + 1) : CPGD_OK);
    COPY(own_times, times, samples);
    COPY(own_groups, groups, groups ? samples : 0);
    free(estimate->settings.times);
    free(estimate->settings.groups);
    estimate->settings.samples = samples;
    estimate->settings.times = hand_over(&own_times);
    estimate->settings.groups = own_groups;
    return CPGD_OK;
}

cpgd_status cpgd__estimate_begin(cpgd_estimate *estimate, const cpgd_solver *solver)
{
    REQUIRE_POINTER(estimate);
    ZERO(estimate->starts, PARTS + 1);
    TRY(cpgd__require_unconstrained(solver, "An estimate"));
    const size_t coordinates = physical_manifold(cpgd__problem_of(solver))->coordinates;
    REQUIRE(!estimate->settings.radius_count || estimate->settings.radius_count == coordinates,
            "There are %zu merge radii for %zu coordinates.", estimate->settings.radius_count,
            coordinates);
    const size_t features = cpgd__problem_of(solver)->features;
    REQUIRE(!estimate->settings.samples || features % estimate->settings.samples == 0,
            "There are %zu times for %zu features.", estimate->settings.samples, features);
    return CPGD_OK;
}

static cpgd_status refit_measure(cpgd_estimate *estimate, cpgd_solver *solver, bool tests)
{
    SCOPED(cpgd__refit_free) refit s = {.settings = estimate->settings};
    TRY(cpgd__refit_open(&s, solver));
    return cpgd__conclude(&s, solver, tests, estimate);
}

cpgd_status cpgd_estimate_prune(cpgd_estimate *estimate, cpgd_solver *solver)
{
    TRY(cpgd__estimate_begin(estimate, solver));
    RUN(solver, ALONE, refit_measure(estimate, solver, true));
}

cpgd_status cpgd_estimate_refit(cpgd_estimate *estimate, cpgd_solver *solver)
{
    TRY(cpgd__estimate_begin(estimate, solver));
    RUN(solver, ALONE, refit_measure(estimate, solver, false));
}
