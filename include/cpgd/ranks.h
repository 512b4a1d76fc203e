/* More than one process. Each rank holds a shard of the samples, as a model and a loss of its own,
 * and the same particles. The ranks minimise one objective:
 *
 *     J = sum over ranks of R_rank(f_rank) + lambda sum_i |mass_i|
 *
 * The library does not link MPI. All that it needs is a way to add up an array. */
#ifndef CPGD_RANKS_H
#define CPGD_RANKS_H

#include "core.h"

/* Replaces values[count] by their sum over all ranks, with the same bytes on each, and returns 0:
 *     MPI_Allreduce(MPI_IN_PLACE, values, (int)count, MPI_DOUBLE, MPI_SUM, communicator)
 * It runs on the caller's thread, and `count` is the same on all ranks and at most 2^24. If it
 * fails, the library cannot tell the other ranks, so it must fail on all of them or end them. */
typedef int (*cpgd_sum)(void *user, size_t count, double *values);

/* Makes this solver number `rank` of `ranks`, from 1 to 2^20. Every rank calls it, with the same
 * manifold, lambda, tolerance, proof, seed, particles and number of unpenalised terms. A rank that
 * could not set up its solver passes NULL, and all then fail with that rank's cpgd_last_error.
 *
 * From then on, each call that evaluates J or J' is collective: all ranks make it, with the same
 * arguments, and all get the same status and results. The fit is each rank's own. A failure, a
 * cancellation or a spent budget on one rank ends the call on all. Setters, starts and the calls
 * that take a const solver do not communicate. Estimates, cpgd_lambda_for_noise and the analyses of
 * an optimum fail with CPGD_ERROR_STATE. */
CPGD_API cpgd_status cpgd_set_ranks(cpgd_solver *solver, size_t rank, size_t ranks, cpgd_sum sum,
                                    void *user);

/* The calls to `sum` since cpgd_set_ranks, and the bytes of their arrays. Either may be NULL. */
CPGD_API cpgd_status cpgd_get_traffic(const cpgd_solver *solver, uint64_t *sums, uint64_t *bytes);

#endif
