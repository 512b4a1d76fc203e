#include "job/particles.h"

#include "solver/solver.h"

cpgd_status cpgd__copy_particles(const cpgd_solver *solver, const cpgd_estimate *estimate,
                                 particles *out)
{
    const size_t count =
        estimate ? cpgd_estimate_size(estimate, CPGD_ESTIMATE_MASSES) : cpgd_particle_count(solver);
    const size_t entries = count * cpgd__problem_of(solver)->coordinates;
    TRY(RESERVE(out->points, out->capacity, entries + count + 1));
    out->count = count;
    out->masses = out->points + entries;
    if (!estimate)
        return cpgd_get_particles(solver, count, out->points, out->masses);
    TRY(cpgd_estimate_get(estimate, CPGD_ESTIMATE_POINTS, entries, out->points));
    return cpgd_estimate_get(estimate, CPGD_ESTIMATE_MASSES, count, out->masses);
}
