/* A measure on its way from minimiser to answer. It belongs to another problem than the solver's:
 * the same without the penalty. */
#ifndef CPGD_INFERENCE_REFIT_H
#define CPGD_INFERENCE_REFIT_H

#include "inference/answer.h"
#include "search/search.h"
#include "step/newton.h"
#include "step/system.h"

/* It starts as zeros but for its settings and its limits, and is not moved. */
typedef struct refit {
    estimate_settings settings;
    double deadline;    /* of its solves too; it counts only with `stop` */
    stop_request *stop; /* NULL for a refit that always runs to its end */
    problem problem;
    worker worker;
    footprint source;
    noise_model noise;

    measure nu, trial;
    double lambda;  /* that shrank the masses */
    double *limits; /* [atoms]: the largest mass allowed to each; 0 until it is known */
    size_t limit_capacity;
    double threshold;
    double crowded_threshold; /* for an atom beside another; lower the more crowded they all are */

    /* The linear model of the fit. Its arrays are in scratch memory. */
    block_matrix k;
    newton_system linear;
    double *precision;   /* [atoms]: of a mass, if the terms are unknown and all else is known */
    double *added;       /* [atoms][width]: to the variance of the noise, where each unknown lies */
    double common_added; /* its lower decile over the masses */
    bool *moves;         /* [atoms]: the point is refitted */

    /* For atoms with amplitudes, which are selected stepwise. */
    newton method;
    search search;
    measure part, spare;
} refit;

/* About the score that noise gives an amplitude everywhere, through its directions alone. */
static inline double usual_score(const refit *s)
{
    return sqrt((double)amplitude_size(&s->problem) - 1);
}

static inline double noise_at(const refit *s, size_t i, size_t a)
{
    return hypot(s->noise.level, sqrt(s->added[i * s->linear.width + a]));
}

/* The noise that tests assume under the mass of atom i. */
static inline double tested_noise(const refit *s, size_t i)
{
    return MAX(noise_at(s, i, 0), s->noise.floor);
}

/* Within a call of the solver: measures phi's footprint, and the noise at the zero measure. */
cpgd_status cpgd__refit_open(refit *s, cpgd_solver *solver);
void cpgd__refit_free(refit *s);

/* Takes the solver's measure, frees its masses of the penalty in one step, and fits the noise. If
 * `tests` are to follow, atoms with amplitudes are relaxed instead. */
cpgd_status cpgd__refit_start(refit *s, const cpgd_solver *solver, bool tests);

/* The whole refit of the solver's measure, with or without tests, written to the estimate. */
cpgd_status cpgd__conclude(refit *s, const cpgd_solver *solver, bool tests, cpgd_estimate *out);

/* Builds the linear model at the evaluated `nu`, with no point moving. Unless it is `whole`, the
 * precisions ignore the terms and no variance is added. */
cpgd_status cpgd__linearise(refit *s, bool whole);

/* The diagonal blocks of the inverse of K, in scratch memory. Unless it is `with_terms`, they count
 * as known. */
cpgd_status cpgd__invert(refit *s, bool with_terms, double **inverse);

/* The correlation of the masses' columns in block `n`, where one amplitude may take any direction.
 */
double cpgd__correlation(const refit *s, size_t n);

/* One Gauss-Newton step, which drops atoms whose score is under the threshold. `*change` is the
 * largest change that it made to one atom's part of the fit, and INFINITY if any atom went. */
cpgd_status cpgd__refit_step(refit *s, double *change);

/* Makes `trial` the measure, without the atoms that have no mass. */
void cpgd__refit_adopt(refit *s);

/* Sets `moves`. */
cpgd_status cpgd__free_points(refit *s);

/* The score of an atom's mass if its own point is known, but all else may move to make up for it.
 * This finds the atom that the penalty puts between two close sources. `work` is as for
 * cpgd__lone_precision. */
double cpgd__necessity(const refit *s, const double *inverse, size_t i, double *work);

/* Merges pairs that the data or the user's radii do not separate, and evaluates the result. */
cpgd_status cpgd__merge_pairs(refit *s, bool *merged);

/* ---- Atoms with amplitudes ---- */

/* Takes `nu` to the nearest minimum of R, with all its points free. */
cpgd_status cpgd__relax(refit *s, measure *nu);

/* Drops and adds atoms by the likelihood ratio, from a relaxed measure whose noise is fitted. */
cpgd_status cpgd__select_stepwise(refit *s, const field *variation);

#endif
