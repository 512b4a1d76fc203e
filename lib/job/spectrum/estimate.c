/* From a series to the lines that it supports, and their certificate. */
#include "job/spectrum/spectrum.h"

/* A band that is mostly below half a cycle in the usual interval is treated alike throughout. */
static const double most_usual_share = 0.5;

estimate_settings cpgd__spectrum_settings(const cpgd_spectrum *self, const cpgd_estimate *estimate)
{
    estimate_settings out = estimate->settings;
    out.samples = self->count;
    out.times = self->times;
    out.groups = self->groups;
    out.has_transients = self->most_decay > 0;
    const double usual = MIN(self->high, self->usual_high) - MAX(self->low, -self->usual_high);
    if (usual * self->span > 1 && usual < most_usual_share * (self->high - self->low)) {
        out.usual_reach = self->usual_high;
        out.usual_share = usual / (self->high - self->low);
    }
    return out;
}

/* The minimiser spreads overlapping broad lines over many atoms, and says little about the rows. So
 * the solver is given what those leave, where the zero measure is optimal if no line is missing. */
static cpgd_status certify_rest(const cpgd_spectrum *self, const cpgd_estimate *estimate,
                                const selection_run *run, cpgd_solver *solver,
                                cpgd_outcome *outcome)
{
    OWNED(loss) *rest = NULL;
    TRY(cpgd__spectrum_loss(self, part_of(estimate, CPGD_ESTIMATE_FIT), &rest));
    TRY(cpgd_set_loss(solver, rest));
    TRY(cpgd_set_particles(solver, 0, NULL, NULL));
    return cpgd__certify_selection(solver, run, outcome);
}

static cpgd_status select_and_certify(const cpgd_spectrum *self, double degree, cpgd_solver *solver,
                                      cpgd_estimate *estimate, cpgd_outcome *outcome)
{
    selection_run run = {.deadline = deadline_of(solver)};
    if (self->most_decay > 0) {
        OWNED(loss) *whole = NULL;
        TRY(cpgd__spectrum_loss(self, NULL, &whole));
        TRY(cpgd_set_loss(solver, whole));
    }
    if (isnan(degree) && self->parts == 1 && self->most_decay == 0) {
        TRY(cpgd__select_with_trend(self, solver, estimate, &run));
    } else {
        const estimate_settings settings = cpgd__spectrum_settings(self, estimate);
        TRY(cpgd__spectrum_terms(self, isnan(degree) ? 0 : (size_t)degree, solver));
        TRY(cpgd__select_atoms(estimate, solver, &settings, &run));
    }
    return self->most_decay > 0 ? certify_rest(self, estimate, &run, solver, outcome)
                                : cpgd__certify_selection(solver, &run, outcome);
}

cpgd_status cpgd__spectrum_estimate(const cpgd_spectrum *self, double degree, cpgd_solver *solver,
                                    cpgd_estimate *estimate, cpgd_outcome *outcome)
{
    TRY(cpgd__estimate_begin(estimate, solver));
    const cpgd_status status = select_and_certify(self, degree, solver, estimate, outcome);
    ZERO(estimate->starts, status == CPGD_OK ? 0 : PARTS + 1);
    return status;
}

cpgd_status cpgd_spectrum_estimate(const cpgd_spectrum *spectrum, cpgd_solver *solver,
                                   cpgd_estimate *estimate, cpgd_outcome *outcome)
{
    TRY(cpgd__spectrum_check(spectrum, solver, NULL));
    REQUIRE_POINTER(estimate);
    REQUIRE_POINTER(outcome);
    return cpgd__spectrum_estimate(spectrum, NAN, solver, estimate, outcome);
}
