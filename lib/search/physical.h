/* With amplitudes, the best direction at each point is known, and there J' = lambda - |v|, where v
 * holds <phi, g> for each component. So every search runs on the base manifold alone. It sees
 * (lambda^2 - |v|^2) / 2 sigma, which is smooth and has the same sign. With lambda or else the
 * scale of J' for sigma, it also has the same size near zero, and is nowhere higher. */
#ifndef CPGD_SEARCH_PHYSICAL_H
#define CPGD_SEARCH_PHYSICAL_H

#include "evaluate/amplitudes.h"
#include "search/search.h"

/* It is not moved. */
typedef struct physical_view {
    problem problem;
    worker worker;
    double sigma;
    measure nu; /* in scratch memory, with the fields for its g */
    search *search;
} physical_view;

/* Sets only the problem and the worker, which is enough to ask what a search can afford. */
static inline physical_view *norm_view(const worker *w, physical_view *out)
{
    out->problem = base_problem(w->problem);
    out->problem.takes_norm = true;
    out->worker = base_view(w, &out->problem);
    return out;
}

/* For a search of the evaluated `nu`. */
cpgd_status cpgd__open_physical(worker *w, search *s, const measure *nu, physical_view *out);

/* The valleys of `s` become those that the view's search found, each with its best direction. */
cpgd_status cpgd__lift_valleys(worker *w, const physical_view *from, const double *g, search *s);

/* J' where the view's search sees `value`, which is not positive. */
static inline double lifted_value(const worker *w, const physical_view *from, double value)
{
    const double lambda = w->problem->lambda, fall = 2 * from->sigma * value;
    if (lambda <= 0) /* the multiplier of a fixed mass is in it */
        return lambda - sqrt(-fall);
    return fall / (lambda + sqrt(lambda * lambda - fall));
}

#endif
