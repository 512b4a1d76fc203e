/* An estimate, and the linear model of the fit on which its refit and its tests work. While they
 * do, the problem's lambda is 0. */
#ifndef CPGD_INFERENCE_ESTIMATE_H
#define CPGD_INFERENCE_ESTIMATE_H

#include "inference/field.h"
#include "inference/noise.h"
#include "solver/solver.h"

enum { PARTS = CPGD_ESTIMATE_THRESHOLD + 1 };

struct cpgd_estimate {
    double least_noise, most_noise, false_alarms;
    double *radii;
    size_t radius_count;

    double *answer; /* all parts, in order */
    size_t capacity, starts[PARTS + 1];
    double floor; /* of the noise, for this answer */
};

/* A measure on its way from minimiser to answer. */
typedef struct refit {
    const cpgd_estimate *settings;
    measure *nu, *trial; /* in place of damping, `nu` holds the largest mass allowed to each atom */
    double lambda;       /* that shrank the masses */
    residuals left;      /* with the noise held within its limits */
    double threshold;
    double crowded_threshold; /* for an atom beside another; lower the more crowded they all are */
    double floor;             /* tests take the noise to be at least this */

    /* The linear model, in scratch memory. Its unknowns are those of Newton's method: each atom's
     * change of mass, its mass times its move in the frame, and then the terms. */
    local at;
    block_matrix *k;
    size_t width, pair_end; /* blocks from nu->count up to `pair_end` join two atoms */
    double *gradient, *step;
    double *precision;   /* [atoms]: of a mass, if the terms are unknown and all else is known */
    double *added;       /* [atoms][width]: to the variance of the noise, where each unknown lies */
    double common_added; /* its lower decile over the masses */
    bool *moves;         /* [atoms]: the point is refitted */
} refit;

static inline const double *own_block(const refit *s, size_t i)
{
    return s->k->blocks + i * s->width * s->width;
}

static inline double noise_at(const refit *s, size_t i, size_t a)
{
    return hypot(s->left.noise, sqrt(s->added[i * s->width + a]));
}

/* Builds the linear model at the evaluated `nu`, with no point moving. Unless it is `whole`, the
 * precisions ignore the terms and no variance is added. */
cpgd_status cpgd__linearise(worker *w, refit *s, bool whole);

/* The diagonal blocks of the inverse of K, in scratch memory. A faint ridge keeps dependent atoms
 * in it, with errors a hundred thousand times their own. Unless it is `with_terms`, they count
 * as known. */
cpgd_status cpgd__invert(worker *w, const refit *s, bool with_terms, double **inverse);

/* The correlation of the masses' columns in block `n`. */
double cpgd__correlation(const refit *s, size_t n);

/* One Gauss-Newton step, which drops atoms whose score is under the threshold. `*change` is the
 * largest change that it made to one atom's part of the fit, and INFINITY if any atom went. */
cpgd_status cpgd__refit_step(worker *w, refit *s, double *change);

/* Sets `moves`. */
cpgd_status cpgd__free_points(worker *w, refit *s);

/* Merges pairs that the data or the user's radii do not separate, and evaluates the result. */
cpgd_status cpgd__merge_pairs(worker *w, refit *s, bool *merged);

/* Starts from the solver's measure with one step that frees the masses of the penalty, and
 * measures the noise that is then left. */
cpgd_status cpgd__refit_start(cpgd_solver *solver, refit *s);

/* The refit of the solver's measure, with or without tests, written to the estimate. */
cpgd_status cpgd__conclude(cpgd_estimate *estimate, cpgd_solver *solver, bool tests);

/* Checks that the two go together, and forgets the last answer. */
cpgd_status cpgd__estimate_begin(cpgd_estimate *estimate, const cpgd_solver *solver);

/* The work of cpgd_estimate_solve, with a deadline on the clock of cpgd__now. */
cpgd_status cpgd__estimate_until(cpgd_estimate *estimate, cpgd_solver *solver, double deadline,
                                 cpgd_outcome *outcome);

static inline bool stopped_short(cpgd_outcome outcome)
{
    return outcome == CPGD_BUDGET_SPENT || outcome == CPGD_CANCELLED;
}

/* Writes the answer, from a linear model with precisions. */
cpgd_status cpgd__write_answer(worker *w, const refit *s, cpgd_estimate *self);

/* The least noise that lambda and the tests assume, given the residuals of the zero measure. Below
 * it, J' is lost in rounding. */
static inline double noise_floor(const residuals *at_zero)
{
    return MAX(1e-6 * at_zero->norm, 100 * at_zero->rounding);
}

/* The residuals of the zero measure, or of the solver's if the loss refuses that. */
cpgd_status cpgd__residuals_at_zero(cpgd_solver *solver, residuals *out);

#endif
