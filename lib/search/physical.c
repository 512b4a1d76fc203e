#include "search/physical.h"

cpgd_status cpgd__open_physical(worker *w, search *s, const measure *nu, physical_view *out)
{
    const double lambda = MAX(w->problem->lambda, 0);
    TRY(s->physical ? CPGD_OK : ALLOCATE(s->physical, 1));
    norm_view(w, out);
    out->sigma = MAX(lambda, s->scale) > 0 ? MAX(lambda, s->scale) : 1;
    out->problem.lambda = lambda * (lambda / out->sigma) / 2;
    out->search = s->physical;
    out->search->random = s->random;
    out->search->scale = s->scale;
    out->search->longest = s->longest;
    measure *shadow = &out->nu;
    *shadow = (measure){.count = nu->count,
                        .masses = nu->masses,
                        .damping = nu->damping,
                        .evaluated = true,
                        .total_mass = nu->total_mass};
    TRY(cpgd__physical_points(w, nu->count, nu->points, &shadow->points));
    TRY(cpgd__take_fields(w, 1 / sqrt(2 * out->sigma), nu->g, &shadow->g));
    TAKE(w->scratch, shadow->variation, nu->count);
    TAKE(w->scratch, shadow->gradients, nu->count * out->problem.coordinates);
    return cpgd__probe(&out->worker, shadow->g, shadow);
}

cpgd_status cpgd__lift_valleys(worker *w, const physical_view *from, const double *g, search *s)
{
    const measure *found = &from->search->valleys;
    measure *valleys = &s->valleys;
    s->random = from->search->random;
    s->longest = from->search->longest;
    valleys->count = 0;
    TRY(cpgd__measure_reserve(w->problem, valleys, found->count));
    TRY(cpgd__best_directions(w, found->count, found->points, g, valleys->points, NULL));
    valleys->count = found->count;
    ZERO(valleys->masses, found->count);
    ZERO(valleys->damping, found->count);
    return cpgd__probe(w, g, valleys);
}
