/* The method of multipliers. Features count in units of their own size, in which psi has the square
 * norm `bounded`. The penalty is then stated as a stiffness, which has no units. */
#include "solver/handle.h"

#include <float.h>

/* Atoms are found at the first stiffness, where Newton's method moves freely. It grows up to the
 * second, and on to the third while updates are not quick. */
static const double first_stiffness = 100, usual_stiffness = 1e4, greatest_stiffness = 1e8;
static const double stiffening = 10;

/* Shares of the residual that an update may leave. */
static const double quick_fall = 0.03, slow_fall = 0.5, stuck_fall = 0.9;

/* Of the tolerance: the residual that is aimed for. Updates are cheap by then, and where
 * constraints pin the atoms down, it is their error. */
static const double residual_share = 1e-6, least_residual = 16 * DBL_EPSILON;

enum { MOST_STUCK_UPDATES = 10 };
enum { FEW_STEPS = 10, MANY_STEPS = 25, STEPS_FOR_ONE_OF_NEWTON = 10 };

static double usual_mass(const cpgd_solver *solver)
{
    const constraints *self = solver->constraints;
    const double mass = MAX(cpgd__total_mass(&solver->current), self->least_mass);
    if (solver->problem.total_mass > 0 || mass > 0)
        return solver->problem.total_mass > 0 ? solver->problem.total_mass : mass;
    return self->largest_bound > 0 ? self->largest_bound : 1;
}

static double norm_of_psi(const constraints *self)
{
    return sqrt((double)MAX(self->bounded, 1));
}

void cpgd__set_penalty(cpgd_solver *solver)
{
    constraints *self = solver->constraints;
    lagrangian *of = &self->lagrangian;
    double squares = 0;
    for (size_t k = 0; k < of->count; k++)
        squares += of->weights[k] * pow(excess_of(of, k, 0), 2);
    self->least_mass = sqrt(squares) / norm_of_psi(self);
    self->stiffness = MAX(self->stiffness, first_stiffness);
    of->penalty =
        self->stiffness * solver->problem.scale / usual_mass(solver) / pow(norm_of_psi(self), 2);
    solver->current.evaluated = false;
}

double cpgd__added_by_constraints(const constraints *self, const measure *nu)
{
    double sum = 0;
    for (size_t k = 0; self && k < self->lagrangian.count; k++)
        sum += bound_term_at(&self->lagrangian, k, nu->f[self->lagrangian.first + k]).value;
    return sum;
}

/* The scale that J' has without the multipliers. Where nothing but they is left, any will do. */
static void set_scale(cpgd_solver *solver)
{
    const lagrangian *of = &solver->constraints->lagrangian;
    const measure *nu = &solver->current;
    double work = 0;
    for (size_t k = 0; nu->evaluated && k < of->base->features; k++)
        work += nu->f[k] * (nu->g[k] - (of->first ? 0 : bound_term_at(of, k, nu->f[k]).slope));
    const double scale =
        constrained_scale(&solver->problem, work / usual_mass(solver), solver->constraints->size);
    solver->problem.scale =
        solver->problem.lambda > 0 || solver->constraints->size > DBL_MIN ? scale : 1;
}

cpgd_status cpgd__start_multipliers(cpgd_solver *solver, worker *w)
{
    constraints *self = solver->constraints;
    lagrangian *of = &self->lagrangian;
    measure *nu = &solver->current;
    ZERO(of->multipliers, self->are_multipliers_good && nu->count ? 0 : of->count);
    /* The size of J' is taken with no multipliers and no penalty to speak of. */
    lagrangian bare = *of;
    OWNED(loss) *loss = NULL;
    SCRATCH(w->scratch, double, unbounded, 3 * of->count);
    for (size_t k = 0; k < 3 * of->count; k++)
        unbounded[k] = k < of->count ? -INFINITY : k < 2 * of->count ? INFINITY : 0;
    bare.lower = unbounded;
    bare.upper = unbounded + of->count;
    bare.multipliers = unbounded + 2 * of->count;
    TRY(cpgd__loss_augmented(&bare, &loss));
    const problem plain = with_loss(*w->problem, loss);
    worker view = view_of(w, &plain);
    TRY(cpgd__unpenalised_size(&view, &solver->search, &(measure){.coefficients = nu->coefficients},
                               &self->size));
    const cpgd_status status = cpgd__refresh(w, nu);
    TRY(is_refusal(status) ? CPGD_OK : status);
    set_scale(solver);
    if (!nu->count && self->size > DBL_MIN && solver->problem.lambda == 0)
        solver->problem.scale = self->size;
    self->stiffness = first_stiffness;
    self->residual = INFINITY;
    self->stuck_updates = 0;
    cpgd__set_penalty(solver);
    return CPGD_OK;
}

/* The norm of the residuals, as a share of that of the features. */
static double residual_of(const cpgd_solver *solver)
{
    const lagrangian *of = &solver->constraints->lagrangian;
    double squares = 0;
    for (size_t k = 0; k < of->count; k++)
        squares += of->weights[k] *
                   pow(bound_term_at(of, k, solver->current.f[of->first + k]).residual, 2);
    return sqrt(squares) / norm_of_psi(solver->constraints) / usual_mass(solver);
}

/* The largest violation of the user's own bounds, each over its size, as a share of the mass that
 * they stand for. */
static double violation_of(const constraints *self, const measure *nu)
{
    const lagrangian *of = &self->lagrangian;
    const double *features = nu->f + of->first;
    double worst = 0;
    for (size_t k = 0; k < of->count; k++) {
        double excess = self->unmixing ? 0 : excess_of(of, k, features[k]) * sqrt(of->weights[k]);
        for (size_t j = 0; self->unmixing && j <= k; j++)
            excess +=
                self->unmixing[k * of->count + j] * excess_of(of, j, features[j]) / self->sizes[k];
        worst = MAX(worst, fabs(excess));
    }
    const double mass =
        self->largest_bound > 0 ? MIN(self->largest_bound, nu->total_mass) : nu->total_mass;
    return worst > 0 ? worst / MAX(mass, worst) : 0;
}

standing cpgd__review_multipliers(const cpgd_solver *solver)
{
    const constraints *self = solver->constraints;
    const lagrangian *of = &self->lagrangian;
    const measure *nu = &solver->current;
    const double tolerance = solver->settings.tolerance, residual = residual_of(solver);
    double slackness = 0; /* by which J may exceed the Lagrangian */
    for (size_t k = 0; k < of->count; k++) {
        const bound_term term = bound_term_at(of, k, nu->f[of->first + k]);
        slackness += term.slope * term.residual;
    }
    const double unmet =
        violation_of(self, nu) + fabs(slackness) / solver->problem.scale /
                                     (nu->total_mass > 0 ? nu->total_mass : usual_mass(solver));
    const bool is_met = unmet <= SETTLED_SHARE * tolerance;
    const bool is_exact = residual <= MAX(residual_share * tolerance, least_residual);
    const double change = residual * of->penalty * usual_mass(solver) * pow(norm_of_psi(self), 2) /
                          solver->problem.scale;
    const bool seems_infeasible = self->stuck_updates && !is_met;
    return (standing){unmet, change, seems_infeasible ? MIN(residual, 1) * change : change,
                      .is_final = (is_met && (is_exact || self->stuck_updates > 1)) ||
                                  self->stuck_updates >= MOST_STUCK_UPDATES};
}

/* A stiffer problem needs fewer updates, but its valley is narrower, and an inequality bends it
 * more sharply. So the stiffness follows the steps that the last problem took. */
static void adapt_stiffness(constraints *self, const worker *w, double fall, bool is_met)
{
    const uint64_t *counts = w->own->counts;
    const uint64_t steps =
        counts[CPGD_COUNT_NEWTON_STEPS] + counts[CPGD_COUNT_CONIC_STEPS] / STEPS_FOR_ONE_OF_NEWTON;
    const uint64_t taken = isinf(self->residual) ? 0 : steps - self->steps;
    self->steps = steps;
    const bool is_wanted = self->stiffness < usual_stiffness || (fall > quick_fall && !is_met);
    if (taken > MANY_STEPS)
        self->stiffness /= stiffening;
    else if (is_wanted && (taken <= FEW_STEPS || fall > slow_fall))
        self->stiffness = MIN(stiffening * self->stiffness, greatest_stiffness);
}

cpgd_status cpgd__update_multipliers(cpgd_solver *solver, const automatic *a, bool *is_infeasible)
{
    constraints *self = solver->constraints;
    lagrangian *of = &self->lagrangian;
    const double residual = residual_of(solver), fall = residual / self->residual;
    const bool is_met = cpgd__review_multipliers(solver).unmet <= a->tolerance;
    self->stuck_updates = fall > (is_met ? slow_fall : stuck_fall) ? self->stuck_updates + 1 : 0;
    self->are_multipliers_good = is_met;
    TRY(fall > slow_fall && !is_met ? cpgd__prove_infeasible(self, a, is_infeasible) : CPGD_OK);
    if (*is_infeasible)
        return CPGD_OK;
    set_scale(solver);
    for (size_t k = 0; k < of->count; k++)
        of->multipliers[k] = bound_term_at(of, k, a->nu->f[of->first + k]).slope;
    adapt_stiffness(self, a->w, fall, is_met);
    self->residual = residual;
    cpgd__set_penalty(solver);
    return CPGD_OK;
}
