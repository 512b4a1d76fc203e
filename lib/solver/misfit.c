/* The lambda at which R meets its bound. While the atoms stay the same, a squared loss is linear in
 * the square of lambda, so the secant method is applied to that. */
#include "solver/handle.h"

static const double longest_factor = 10; /* by which lambda changes, so that starts stay warm */
static const double usual_reach = 1.5, flat_share = 0.02, far_share = 0.1;
static const double above_largest = 1.001;

enum { MOST_STUCK_UPDATES = 10, MOST_UPDATES = 200 };

static double loss_of(const cpgd_solver *solver)
{
    return solver->current.objective - solver->problem.lambda * solver->current.total_mass;
}

cpgd_status cpgd__start_misfit(cpgd_solver *solver, worker *w)
{
    misfit_bound *self = &solver->misfit;
    double largest;
    TRY(cpgd__largest_lambda(solver, w, &largest));
    *self = (misfit_bound){self->bound, largest > 0 ? largest : 1, .loss = solver->trial.objective};
    self->slope = fabs(self->loss) / pow(self->lambda, 2);
    self->searches = cpgd_count(solver, CPGD_COUNT_SEARCHES);
    const double lambda = solver->problem.lambda;
    if (self->loss <= self->bound) {
        solver->current.count = 0;
        solver->problem.lambda = above_largest * self->lambda;
    } else if (!solver->current.count || lambda == 0 || lambda >= self->lambda) {
        solver->problem.lambda = self->lambda / sqrt(longest_factor);
    }
    solver->current.evaluated = false;
    return CPGD_OK;
}

/* The derivative of R in the square of lambda. A round of births moves R by itself, so unless
 * lambda has moved far, the last one then stands. */
static double slope_of(const cpgd_solver *solver)
{
    const misfit_bound *self = &solver->misfit;
    if (cpgd_count(solver, CPGD_COUNT_SEARCHES) > self->searches + 1 &&
        fabs(solver->problem.lambda / self->lambda - 1) < far_share)
        return self->slope;
    return (self->loss - loss_of(solver)) / (pow(self->lambda, 2) - pow(solver->problem.lambda, 2));
}

/* A loss that fell as the square of lambda would not pass its bound at the `safe` factor. The
 * secant knows nothing of the atoms to come, so it goes only a little further, unless R hardly
 * falls. */
static double next_lambda(const cpgd_solver *solver)
{
    const misfit_bound *self = &solver->misfit;
    const double lambda = solver->problem.lambda, loss = loss_of(solver),
                 excess = loss - self->bound;
    const double rise = slope_of(solver) * lambda * lambda;
    const double square = rise > 0 ? 1 - excess / rise : excess > 0 ? 0 : INFINITY;
    const double safe = loss > 0 && self->bound > 0 ? sqrt(self->bound / loss) : 1;
    const bool is_flat = fabs(self->loss - loss) < flat_share * fabs(excess);
    const double reach = is_flat ? longest_factor : usual_reach;
    const double factor =
        fmin(fmax(sqrt(fmax(square, 0)), MIN(safe, 1) / reach), MAX(safe, 1) * reach);
    return lambda * fmin(fmax(factor, 1 / longest_factor), longest_factor);
}

/* By duality, |nu| exceeds the least by at most the usual gap and this share of itself. Among kinks
 * descent ends within about the root of the tolerance, so R can be placed no better. */
standing cpgd__review_misfit(const cpgd_solver *solver)
{
    const misfit_bound *self = &solver->misfit;
    const measure *nu = &solver->current;
    const double lambda = solver->problem.lambda, excess = loss_of(solver) - self->bound;
    const double tolerance = solver->settings.tolerance;
    const double share = nu->total_mass > 0 ? fabs(excess) / (lambda * nu->total_mass) : excess > 0;
    const double unmet = problem_as_found(solver).has_kinks && share <= sqrt(tolerance) ? 0 : share;
    const double change = MIN(fabs(next_lambda(solver) / lambda - 1), 1);
    return (standing){
        unmet, change, change,
        .is_final = unmet <= SETTLED_SHARE * tolerance || fabs(excess) <= nu->rounding ||
                    self->stuck_updates >= MOST_STUCK_UPDATES || self->updates >= MOST_UPDATES};
}

/* R is convex, so it falls by at most lambda (1 + gap) for each further unit of mass. */
static cpgd_status prove_out_of_reach(const cpgd_solver *solver, const automatic *a,
                                      bool *is_proved)
{
    const double excess = loss_of(solver) - solver->misfit.bound, lambda = solver->problem.lambda;
    const double spare = a->tolerance * excess - lambda * a->nu->total_mass;
    if (spare <= lambda * a->nu->total_mass)
        return CPGD_OK;
    TRY(cpgd__certify(a->w, a->search, a->nu, 1));
    *is_proved = a->search->certificate != CPGD_CERTIFICATE_NONE &&
                 a->search->gap * lambda * a->nu->total_mass <= spare;
    return CPGD_OK;
}

cpgd_status cpgd__update_misfit(cpgd_solver *solver, const automatic *a, bool *is_infeasible)
{
    misfit_bound *self = &solver->misfit;
    const double next = next_lambda(solver), loss = loss_of(solver);
    TRY(prove_out_of_reach(solver, a, is_infeasible));
    if (*is_infeasible)
        return CPGD_OK;
    self->stuck_updates =
        fabs(loss - self->bound) < fabs(self->loss - self->bound) - a->nu->rounding
            ? 0
            : self->stuck_updates + 1;
    self->updates++;
    self->slope = slope_of(solver);
    self->searches = cpgd_count(solver, CPGD_COUNT_SEARCHES);
    self->lambda = solver->problem.lambda;
    self->loss = loss;
    solver->problem.lambda = next;
    solver->current.evaluated = false;
    return CPGD_OK;
}
