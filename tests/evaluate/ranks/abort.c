/* Under MPI itself: a callback that aborts on the last rank ends the solve on all of them. */
#include "evaluate/ranks/part.h"

#include <mpi.h>
#include <stdio.h>

int world_sum(void *user, size_t count, double *values)
{
    (void)user;
    return MPI_Allreduce(MPI_IN_PLACE, values, (int)count, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
}

int main(int argc, char **argv)
{
    int rank, ranks;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    member self = {.rank = (size_t)rank, .size = (size_t)ranks};
    static scene s;
    static answer found;
    s = scene_on(INTERVAL);
    scene_start(&s, 1);
    part p = {&s, ABORTS, .failing_call = rank == ranks - 1 ? 60 : 0};
    char words[64];
    snprintf(words, sizeof words, "On rank %d: Stopped by", ranks - 1);
    assert_ok(part_start(&p, &self));
    assert_fails(solve_for(p.solver, &found), CPGD_ERROR_CALLBACK, words);
    assert_ok(solve_for(p.solver, &found));
    assert_int_equal(found.outcome, CPGD_OPTIMAL);
    cpgd_solver_free(p.solver);
    scene_end(&s);
    return MPI_Finalize();
}
