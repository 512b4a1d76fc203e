#include "step/masses.h"

#include "evaluate/gram.h"
#include "linalg/nonnegative.h"
#include "simd/dense.h"
#include "step/birth.h"
#include "step/conic.h"
#include "step/quasi_newton.h"

/* Newton's method takes so many atoms in a few tenths of a second. Its rows of phi are held all at
 * once, unless the model can select features. */
enum { MOST_ATOMS = 1024, MOST_ROW_DOUBLES = 1 << 24 };
enum { NEWTON_STEPS = 4, QUASI_NEWTON_STEPS = 30, MOST_HALVINGS = 20 };

static const double ridge = 1e-12;     /* of the diagonal, for atoms that depend on each other */
static const double most_growth = 1e3; /* of the whole mass, where R has no curvature */

static double violation_of(const measure *nu)
{
    double largest = 0;
    for (size_t i = 0; i < nu->count; i++)
        largest = fmax(largest, nu->masses[i] != 0 ? fabs(nu->variation[i]) : -nu->variation[i]);
    return largest;
}

/* Backtracks from the sizes `wanted` for the masses until J does not rise. */
static cpgd_status move_towards(worker *w, measure *nu, measure *trial, const double *wanted,
                                bool *moved)
{
    *moved = false;
    for (int halvings = 0; halvings < MOST_HALVINGS && !*moved; halvings++) {
        const double share = ldexp(1, -halvings);
        TRY(cpgd__check_time(w));
        TRY(cpgd__measure_copy(w->problem, trial, nu));
        for (size_t i = 0; i < nu->count; i++)
            trial->masses[i] =
                copysign(share * wanted[i] + (1 - share) * fabs(nu->masses[i]), nu->masses[i]);
        const cpgd_status status = cpgd__evaluate_step(w, trial);
        if (!is_refusal(status))
            TRY(status);
        *moved = status == CPGD_OK && trial->objective <= nu->objective + nu->rounding;
    }
    if (*moved)
        measure_swap(nu, trial);
    return CPGD_OK;
}

static cpgd_status newton_step(worker *w, measure *nu, measure *trial, double target, bool *moved)
{
    const size_t n = nu->count;
    SCRATCH(w->scratch, double, hessian, n * n);
    SCRATCH(w->scratch, double, gradient, n);
    SCRATCH(w->scratch, double, sizes, n);
    TRY(cpgd__gram(w, nu, hessian));
    for (size_t i = 0; i < n; i++) {
        double *own = hessian + i * n + i;
        *own = fmax(*own * (1 + ridge), fabs(nu->variation[i]) / (most_growth * nu->total_mass));
        gradient[i] = nu->variation[i];
        sizes[i] = fabs(nu->masses[i]);
    }
    TRY(cpgd__minimise_nonnegative(w->scratch, n, hessian, target, gradient, sizes));
    return move_towards(w, nu, trial, sizes, moved);
}

/* Snapshots multiply both the terms and the features, so the terms' rows then count too. */
static bool newton_fits(const worker *w, size_t atoms)
{
    const size_t rows = atoms + (w->space->base ? term_count(w->problem) : 0);
    return atoms <= MOST_ATOMS && w->problem->total_mass == 0 && !w->space->is_sparse &&
           (w->problem->model->ops.select || rows * w->space->all_features <= MOST_ROW_DOUBLES);
}

cpgd_status cpgd__fit_masses(worker *w, measure *nu, measure *trial, measure *valleys,
                             double target)
{
    const bool by_newton = newton_fits(w, nu->count + valleys->count);
    if (valleys->count)
        TRY(by_newton && nu->count ? cpgd__measure_extend(w->problem, nu, valleys)
                                   : cpgd__fill_valleys(w, nu, valleys));
    valleys->count = 0;
    if (!by_newton)
        return cpgd__quasi_newton(w, nu, trial,
                                  &(quasi_newton){QUASI_NEWTON_STEPS, target, .masses_only = true});
    bool moved = true;
    for (int step = 0; step < NEWTON_STEPS && moved && violation_of(nu) > target; step++) {
        const arena_mark mark = mark_of(w->scratch);
        const cpgd_status status = newton_step(w, nu, trial, target, &moved);
        cpgd__release(w->scratch, mark);
        if (!is_refusal(status))
            TRY(status);
        moved &= status == CPGD_OK;
    }
    cpgd__measure_filter(w->problem, nu, NULL);
    return CPGD_OK;
}
