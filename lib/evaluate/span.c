#include "evaluate/span.h"

#include "evaluate/total.h"
#include "simd/dense.h"

cpgd_status cpgd__span_open(worker *w, span *s)
{
    TAKE(w->scratch, s->f, w->problem->features);
    TAKE(w->scratch, s->g, w->problem->features);
    return CPGD_OK;
}

static cpgd_status own_loss(worker *w, const span *s, const double *x, double *value,
                            double *slopes)
{
    const size_t n = w->problem->features;
    COPY(s->f, s->base, n);
    for (size_t k = 0; k < s->count; k++)
        DENSE->add_scaled(n, x[k], s->directions[k], s->f);
    if (!isfinite(DENSE->largest(n, s->f)))
        return FAIL(INFEASIBLE, "The objective falls without bound.");
    w->own->counts[CPGD_COUNT_LOSS_CALLS]++;
    TRY(cpgd__loss_evaluate(w->problem->loss, 0, n, s->f, value, s->g));
    for (size_t k = 0; k < s->count; k++)
        slopes[k] = DENSE->dot(n, s->g, s->directions[k]);
    return CPGD_OK;
}

cpgd_status cpgd__span_loss(worker *w, const span *s, const double *x, double *value,
                            double *slopes)
{
    return TOTAL(w, own_loss(w, s, x, value, slopes), {value, 1}, {slopes, s->count});
}

static cpgd_status own_bends(worker *w, const span *s, double *bends)
{
    const problem *p = w->problem;
    const arena_mark mark = mark_of(w->scratch);
    SCRATCH(w->scratch, double, image, p->features);
    for (size_t k = 0; k < s->count; k++) {
        TRY(cpgd__loss_hessian_times(p->loss, w->scratch, s->f, s->g, s->directions[k], image));
        for (size_t l = 0; l < s->count; l++)
            *bends++ = DENSE->dot(p->features, image, s->directions[l]);
    }
    cpgd__release(w->scratch, mark);
    return CPGD_OK;
}

cpgd_status cpgd__span_bends(worker *w, const span *s, double *bends)
{
    return TOTAL(w, own_bends(w, s, bends), {bends, s->count * s->count});
}
