/* The solver: a problem, its present measure, and the automatic method that needs no step size.
 * One thread at a time may use a solver. A call into it from one of its own callbacks fails with
 * CPGD_ERROR_STATE, except that the progress callback may read the particles. */
#ifndef CPGD_SOLVER_H
#define CPGD_SOLVER_H

#include "pool.h"

/* Takes its own references to the three parts. The measure starts at zero. */
CPGD_API cpgd_status cpgd_solver_new(cpgd_manifold *manifold, cpgd_model *model, cpgd_loss *loss,
                                     double lambda, cpgd_solver **out);
CPGD_API void cpgd_solver_free(cpgd_solver *solver);

/* ---- The problem. Each change keeps the measure, as a warm start. ---- */

CPGD_API cpgd_status cpgd_set_lambda(cpgd_solver *solver, double lambda);
CPGD_API double cpgd_lambda(const cpgd_solver *solver); /* NaN for NULL */

/* New data for the same model. */
CPGD_API cpgd_status cpgd_set_loss(cpgd_solver *solver, cpgd_loss *loss);

/* Unpenalised terms: f gains B c, and J is taken at the best coefficients c[count]. B is sparse,
 * by rows: feature k has the entries values[e] in the increasing columns indices[e], for e from
 * starts[k] up to starts[k + 1]. With `starts` and `indices` NULL, `values` is the dense
 * B[features][count]. A count of 0 removes the terms. */
CPGD_API cpgd_status cpgd_set_terms(cpgd_solver *solver, size_t count, const size_t *starts,
                                    const size_t *indices, const double *values);
CPGD_API size_t cpgd_term_count(const cpgd_solver *solver); /* 0 for NULL */

/* ---- The measure ---- */

/* Points on a torus are wrapped, and points within 1e-6 of a sphere are put on it. A count of 0
 * sets the zero measure, from which the automatic solver makes its own start. */
CPGD_API cpgd_status cpgd_set_particles(cpgd_solver *solver, size_t count, const double *points,
                                        const double *masses);
CPGD_API size_t cpgd_particle_count(const cpgd_solver *solver);

/* `capacity` is the number of rows that the arrays hold; too few is an error. Either array may be
 * NULL if it is not wanted. */
CPGD_API cpgd_status cpgd_get_particles(const cpgd_solver *solver, size_t capacity, double *points,
                                        double *masses);

CPGD_API cpgd_status cpgd_objective(cpgd_solver *solver, double *out);

/* The fitted f[features], with the unpenalised terms. */
CPGD_API cpgd_status cpgd_get_fit(cpgd_solver *solver, size_t capacity, double *f);

/* One coefficient for each of the cpgd_term_count unpenalised terms. */
CPGD_API cpgd_status cpgd_get_coefficients(cpgd_solver *solver, size_t capacity,
                                           double *coefficients);

/* values[i] = J'(points[i]) = <phi, grad R> + lambda, and unless `gradients` is NULL its
 * Riemannian gradient. On the negative copy of a signed manifold, J' is 2 lambda minus this. */
CPGD_API cpgd_status cpgd_first_variation(cpgd_solver *solver, size_t count, const double *points,
                                          double *values, double *gradients);

/* ---- The certificate ---- */

typedef enum cpgd_certificate {
    CPGD_CERTIFICATE_NONE = 0,    /* lambda is 0, phi is nonsmooth, or the domain too large */
    CPGD_CERTIFICATE_SAMPLED = 1, /* holds unless phi has a well narrower than any sample shows */
    CPGD_CERTIFICATE_BOUNDED = 2  /* follows from the model's bounds on its derivatives */
} cpgd_certificate;

/* Searches the whole domain, unless this measure was searched already, for
 *     gap = max(0, -min J') / lambda + max(0, integral of J' d nu) / (lambda |nu|)
 * so that J - min J <= gap lambda max(|nu|, |nu*|). The result errs upwards, by up to 1% or a
 * fraction of the tolerance. With no certificate it is only the violation that was found, and
 * for lambda = 0 it is relative to the largest |J'| at the zero measure. `kind` may be NULL. */
CPGD_API cpgd_status cpgd_gap(cpgd_solver *solver, double *gap, cpgd_certificate *kind);

/* Sentences that say why the last solve or gap has no certificate, and which limits changed the
 * method, or that none did. They are for people, and their words may change. The text belongs to
 * the solver and lasts until the next call on it. It is never NULL. */
CPGD_API const char *cpgd_explanation(cpgd_solver *solver);

/* ---- The automatic solver ---- */

typedef enum cpgd_outcome {
    CPGD_RUNNING = 0,
    CPGD_OPTIMAL = 1,    /* the gap is within tolerance, with a sampled or bounded certificate */
    CPGD_STATIONARY = 2, /* no descent was found, but nothing is proved */
    CPGD_STALLED = 3,    /* rounding stops progress short of the tolerance */
    CPGD_BUDGET_SPENT = 4,
    CPGD_CANCELLED = 5,
    CPGD_INFEASIBLE = 6 /* no measure meets the constraints */
} cpgd_outcome;

/* "running", "optimal", "stationary", "stalled", "budget spent", "cancelled", "infeasible" or
 * "unknown". */
CPGD_API const char *cpgd_outcome_name(cpgd_outcome outcome);

/* The automatic solver needs no start and no step size; particles that are there are its warm
 * start. cpgd_solve is a loop over cpgd_step. After a spent budget or a cancellation, the next
 * call goes on with a new budget. */
CPGD_API cpgd_status cpgd_step(cpgd_solver *solver, cpgd_outcome *outcome);
CPGD_API cpgd_status cpgd_solve(cpgd_solver *solver, cpgd_outcome *outcome);

CPGD_API cpgd_status cpgd_set_tolerance(cpgd_solver *solver, double gap);    /* default 1e-6 */
CPGD_API cpgd_status cpgd_set_step_limit(cpgd_solver *solver, size_t steps); /* default 2,000 */
CPGD_API cpgd_status cpgd_set_time_limit(cpgd_solver *solver,
                                         double seconds);               /* default INFINITY */
CPGD_API cpgd_status cpgd_set_seed(cpgd_solver *solver, uint64_t seed); /* default 0 */

/* With 0, a solve ends as CPGD_STATIONARY once its quick search finds nothing, which suits a loop
 * that tracks changing data. cpgd_gap still proves. Default 1. */
CPGD_API cpgd_status cpgd_set_proof(cpgd_solver *solver, int wanted);

/* Called after each step of the automatic solver, with the largest violation that the latest
 * search found (INFINITY before the first). A nonzero return cancels. NULL removes it. */
typedef int (*cpgd_progress)(void *user, size_t step, double objective, double gap);
CPGD_API cpgd_status cpgd_set_progress(cpgd_solver *solver, cpgd_progress progress, void *user);

/* Asks, also within a step, whether to stop. Solves, estimates and jobs then end as CPGD_CANCELLED
 * with the last good measure, and cpgd_gap fails with CPGD_ERROR_CALLBACK. Once it has returned
 * nonzero it should do so until the call ends. It is called thousands of times a second, and with
 * a pool from all of its threads at once. So it must be quick and thread-safe, as the reading of
 * an atomic flag is, and must not call the solver. NULL removes it. */
typedef int (*cpgd_stop)(void *user);
CPGD_API cpgd_status cpgd_set_stop(cpgd_solver *solver, cpgd_stop stop, void *user);

/* ---- Resources ---- */

/* The bytes in which values of the phi callback are kept for reuse. Default 256 MiB. */
CPGD_API cpgd_status cpgd_set_cache_limit(cpgd_solver *solver, size_t bytes);

/* The points in one call to phi, grad_phi or adjoint: never more, and so many wherever they are
 * wanted at once. It is cut to 2^20, and to what keeps the outputs of phi and grad_phi within 1
 * GiB. The default, 0, leaves the choice to the library. */
CPGD_API cpgd_status cpgd_set_batch_size(cpgd_solver *solver, size_t points);

/* Spreads this solver's work over a pool, to which it takes a reference; NULL makes it serial.
 * The pool is used only if every custom table says CPGD_CONCURRENT. The result has the same bytes
 * with any pool or none. */
CPGD_API cpgd_status cpgd_set_pool(cpgd_solver *solver, cpgd_pool *pool);

typedef enum cpgd_counter {
    CPGD_COUNT_STEPS = 0,       /* steps of the automatic solver */
    CPGD_COUNT_CONIC_STEPS = 1, /* fixed or self-scaled */
    CPGD_COUNT_NEWTON_STEPS = 2,
    CPGD_COUNT_SEARCHES = 3, /* for the valleys of J' */
    CPGD_COUNT_PROOFS = 4,   /* searches fine enough to certify */
    CPGD_COUNT_LOSS_CALLS = 5,
    CPGD_COUNT_FORWARD_POINTS = 6,
    CPGD_COUNT_ADJOINT_POINTS = 7
} cpgd_counter;

/* The work done since the solver was made; 0 for NULL or an unknown counter. */
CPGD_API uint64_t cpgd_count(const cpgd_solver *solver, cpgd_counter counter);

#endif
