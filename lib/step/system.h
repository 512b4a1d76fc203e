/* Newton's equations around a set of atoms, with some unknowns held.
 *
 * An atom's unknowns are its change of mass, and its mass times its move in the frame. The fit is
 * then linear in them up to the bending of phi. The unpenalised terms follow the atoms. */
#ifndef CPGD_STEP_SYSTEM_H
#define CPGD_STEP_SYSTEM_H

#include "evaluate/local.h"

typedef struct newton_system {
    local at;             /* the atoms; `signs` holds their masses */
    block_matrix *matrix; /* K, to which the owner may add */
    size_t width, length;
    size_t pair_end;         /* blocks from at.count up to this join two atoms */
    double *gradient, *step; /* [length] */

    /* Set by cpgd__system_plan, and by the owner before each solve. Both are [atoms][width]. */
    double *held;  /* the value of an unknown that is not free; NaN for one that is */
    double *ridge; /* added to the diagonal of a free one */
    cholesky factor;

    /* Where the total mass is fixed, else NULL: the solution for a unit rise in its multiplier. */
    double *response, multiplier; /* the second is the step's own rise */
} newton_system;

/* Sets the matrix, to a relative `accuracy`, and the gradient. `at` has its frames and slopes, and
 * `variation` is J' there. */
cpgd_status cpgd__system_build(worker *w, const measure *nu, const double *variation,
                               double accuracy, newton_system *s);

/* cpgd__cholesky_plan, for a factor that gives up once the worker is late. */
cpgd_status cpgd__plan_factor(worker *w, const block_matrix *matrix, size_t hubs, cholesky *out);

cpgd_status cpgd__system_plan(worker *w, newton_system *s);

/* Sets `step`. Only the columns of the factor that depend on a change are computed again. */
cpgd_status cpgd__system_solve(newton_system *s);

/* Takes from x[length] the multiple of the `response` that leaves the total mass alone, and returns
 * that multiple. */
double cpgd__system_balance(const newton_system *s, double *x);

/* The move of atom i for its unknowns in `step`: their vector over `mass`, but at most `longest`.
 */
void cpgd__system_move(const problem *p, const newton_system *s, size_t i, const double *step,
                       double mass, double longest, double *move);

static inline double *system_block(const newton_system *s, size_t n)
{
    return s->matrix->blocks + n * s->width * s->width;
}

#endif
