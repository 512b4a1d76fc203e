/* The searches of a model that finds the peaks of |<phi, g>| itself. */
#include "search/findings.h"

#include "evaluate/calls.h"
#include "evaluate/scan.h"

typedef struct listener {
    const problem *problem;
    measure *valleys;
} listener;

static cpgd_status add_valley(void *context, const double *point, double value)
{
    const listener *to = context;
    TRY(cpgd__measure_append(to->problem, to->valleys, point, copysign(0, -value)));
    to->valleys->variation[to->valleys->count - 1] = to->problem->lambda - fabs(value);
    return CPGD_OK;
}

cpgd_status cpgd__own_search(worker *w, search *s, const double *g, peak_query *query)
{
    listener to = {w->problem, &s->valleys};
    s->valleys.count = 0;
    start_scans(w); /* the model may announce g to itself */
    TRY(select_all(w));
    query->report = add_valley;
    query->context = &to;
    query->watch = cpgd__watch(w);
    const cpgd_status status = w->problem->model->peaks(w->own->model_state, g, query);
    query->context = NULL;
    return status;
}
