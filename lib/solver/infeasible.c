/* Farkas's proof that constraints cannot be met. Give y the sign of the bound b that each entry
 * goes with. Any measure that meets them has <b, y> >= the integral of <psi, y>. So none does if
 * <b, y> is negative and <psi, y> is nowhere so. As the penalty grows, the measure tends to the one
 * of least violation, and that violation is such a y. */
#include "solver/constraints.h"

#include "simd/dense.h"

static const double ample_ratio = 10; /* to the present mass, which the solver was free to raise */

static const double margin_share = 0.1; /* by which a proof may fall short */

static double bounds_times(const lagrangian *of, const double *y)
{
    double sum = 0;
    for (size_t k = 0; k < of->count; k++)
        sum += y[k] == 0 ? 0 : y[k] * (y[k] > 0 ? of->upper[k] : of->lower[k]);
    return sum;
}

/* y += the multipliers that stand for `amount` of the positive sum of the user's features. */
static void add_positive(const constraints *self, double amount, double *y)
{
    const size_t n = self->lagrangian.count;
    for (size_t k = 0; k < n; k++) {
        const double share = amount * self->positive[k];
        if (self->unmixing)
            DENSE->add_scaled(n, share, self->unmixing + k * n, y);
        else
            y[k] += self->stack.psi ? share / self->stack.mixing[k] : share;
    }
}

/* Whether <psi, y> + level >= 0 everywhere, where that is expected to hold with `margin` to spare.
 */
static cpgd_status holds_everywhere(const constraints *self, const automatic *a, double level,
                                    double margin, bool *holds)
{
    const lagrangian *of = &self->lagrangian;
    problem p = with_total_mass(with_lambda(*a->w->problem, level - margin), 0);
    p.scale = margin;
    worker view = view_of(a->w, &p);
    measure probe = {.evaluated = true, .fitted = true};
    TAKE(a->w->scratch, probe.g, p.features);
    ZERO(probe.g, of->first);
    COPY(probe.g + of->first, self->proof, of->count);
    TRY(cpgd__certify(&view, a->search, &probe, margin_share));
    *holds = a->search->certificate != CPGD_CERTIFICATE_NONE &&
             a->search->gap * a->search->scale <= margin;
    return CPGD_OK;
}

/* At the least violation <psi, y> touches zero, which no search can confirm. A fixed mass, or a
 * sum of features that is positive, lifts it by half of what <b, y> can spare. Without either, the
 * proof only shows that a measure would need the mass that the bounds stand for, over the
 * tolerance. */
cpgd_status cpgd__prove_infeasible(constraints *self, const automatic *a, bool *is_proved)
{
    const lagrangian *of = &self->lagrangian;
    const problem *p = a->w->problem;
    const double *features = a->nu->f + of->first;
    if (p->terms && !of->first) /* which could make up for any y that is not orthogonal to them */
        return CPGD_OK;
    for (size_t k = 0; k < of->count; k++)
        self->proof[k] = of->weights[k] * excess_of(of, k, features[k]);
    const double at_bounds = bounds_times(of, self->proof);
    const double spare = DENSE->dot(of->count, self->proof, features) - at_bounds;
    self->is_proof_exact = true;
    self->proof_of_mass = p->total_mass > 0 ? -(at_bounds + spare / 2) / p->total_mass : 0;
    if (!(spare > 0) || (p->total_mass == 0 && at_bounds > -spare / 2))
        return CPGD_OK;
    if (p->total_mass > 0)
        return holds_everywhere(self, a, self->proof_of_mass, spare / 2 / p->total_mass, is_proved);
    if (self->least_sum == 0 || p->manifold->is_signed) {
        const double level =
            -at_bounds / MAX(self->largest_bound / a->tolerance, ample_ratio * a->nu->total_mass);
        self->is_proof_exact = false;
        return holds_everywhere(self, a, level, level, is_proved);
    }
    const double held = MAX(a->nu->total_mass, self->largest_bound) * self->largest_sum;
    const double amount = -at_bounds / 2 / held;
    add_positive(self, amount, self->proof);
    return bounds_times(of, self->proof) < 0
               ? holds_everywhere(self, a, 0, amount * self->least_sum, is_proved)
               : CPGD_OK;
}
