#include "evaluate/probes.h"

#include "evaluate/operator.h"
#include "evaluate/rows.h"
#include "evaluate/total.h"

#include <float.h>

cpgd_status cpgd__draw_probes(worker *w, probes *out)
{
    const size_t length = size_product(PROBES, w->problem->features);
    generator random;
    cpgd__seed(&random, 0);
    *out = (probes){0};
    TAKE(w->scratch, out->g, length);
    cpgd__draw_for_features(w, &random, cpgd__uniform, length, out->g);
    for (size_t e = 0; e < length; e++)
        out->g[e] = sqrt(12) * (out->g[e] - 0.5);
    return CPGD_OK;
}

typedef struct probing {
    probes *probes;
    size_t count;
    double *values, *gradients;
} probing;

static cpgd_status probe_row(worker *w, void *context, size_t i, const row_runs *row)
{
    const probing *s = context;
    const size_t c = w->problem->coordinates;
    for (size_t k = 0, e = i; k < PROBES; k++, e += s->count) {
        const double *g = s->probes->g + k * w->problem->features;
        s->values[e] = ROWS->dot(row, row->values, g);
        TRY(cpgd__check_output(1, s->values + e, "the model's phi"));
        for (size_t l = 0; l < c && s->gradients; l++)
            s->gradients[e * c + l] = ROWS->dot(row, row_part(row, l + 1), g);
        TRY(s->gradients ? cpgd__check_output(c, s->gradients + e * c, "the model's grad_phi")
                         : CPGD_OK);
    }
    if (!s->gradients)
        return CPGD_OK;
    TRY(cpgd__pack_alone(w, row, DBL_EPSILON, &(double){0}));
    s->probes->most_chunks = MAX(s->probes->most_chunks, (double)w->own->spare_rows.chunks);
    return CPGD_OK;
}

/* A model without an adjoint of its own is asked for its rows once, for all probes. */
static cpgd_status own_part(worker *w, probing *s, const double *points)
{
    const problem *p = w->problem;
    if (!p->model->ops.adjoint)
        return cpgd__visit_rows(w, s->count, points, s->gradients, probe_row, s);
    for (size_t k = 0; k < PROBES; k++)
        TRY(cpgd__adjoint(w, s->count, points, s->probes->g + k * p->features,
                          s->values + k * s->count,
                          s->gradients ? s->gradients + k * s->count * p->coordinates : NULL));
    return CPGD_OK;
}

cpgd_status cpgd__apply_probes(worker *w, probes *s, size_t count, const double *points,
                               double *values, double *gradients)
{
    return TOTAL(w, own_part(w, &(probing){s, count, values, gradients}, points),
                 {values, PROBES * count},
                 {gradients, gradients ? PROBES * count * w->problem->coordinates : 0});
}
