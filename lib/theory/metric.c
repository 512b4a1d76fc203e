#include "theory/report.h"

#include "linalg/blas.h"
#include "simd/dense.h"

/* On the tangent space `project` is the inverse of the metric tensor. A part of a vector that is
 * not tangent, as a chord has, keeps its Euclidean length. */
cpgd_status cpgd__apply_metric(const cpgd_manifold *m, arena *scratch, const double *point,
                               size_t count, double *vectors)
{
    if (!(m->traits & HAS_OWN_METRIC) || !count)
        return CPGD_OK;
    const size_t c = m->coordinates, d = m->dimension;
    const arena_mark mark = mark_of(scratch);
    SCRATCH(scratch, double, frame, d * c);
    SCRATCH(scratch, double, images, d * c);
    SCRATCH(scratch, double, repeated, d * c);
    SCRATCH(scratch, double, inverse, d * d);
    SCRATCH(scratch, double, along, count * d);
    SCRATCH(scratch, double, change, count * d);
    TRY(cpgd__on_manifold(m, FRAME, scratch, 1, point, frame));
    COPY(images, frame, d * c);
    repeat_row(d, c, point, repeated);
    TRY(cpgd__on_manifold(m, PROJECT, scratch, d, repeated, images));
    cpgd__gemm(AS_IS, TRANSPOSED, d, d, c, frame, c, images, c, 0, inverse, d);
    if (!cpgd__cholesky(d, inverse))
        return FAIL(CPGD_ERROR_NUMERIC,
                    "The manifold's project is not positive definite on the tangent space.");
    cpgd__gemm(AS_IS, TRANSPOSED, count, d, c, vectors, c, frame, c, 0, along, d);
    COPY(change, along, count * d);
    cpgd__cholesky_solve(d, inverse, count, change);
    /* The old tangent part goes first, or it would swamp a new one that is much shorter. */
    cpgd__gemm(AS_IS, AS_IS, count, c, d, along, d, frame, c, -1, vectors, c);
    cpgd__gemm(AS_IS, AS_IS, count, c, d, change, d, frame, c, -1, vectors, c);
    cpgd__release(scratch, mark);
    return CPGD_OK;
}

cpgd_status cpgd__distances(const cpgd_manifold *m, arena *scratch, const double *point,
                            size_t count, const double *others, double *out)
{
    const size_t c = m->coordinates;
    const arena_mark mark = mark_of(scratch);
    SCRATCH(scratch, double, rows, count * c);
    SCRATCH(scratch, double, vectors, count * c);
    repeat_row(count, c, point, rows);
    COPY(vectors, others, count * c);
    TRY(cpgd__public(cpgd__on_manifold(m, DIFFERENCE, scratch, count, rows, vectors)));
    COPY(rows, vectors, count * c);
    TRY(cpgd__public(cpgd__apply_metric(m, scratch, point, count, rows)));
    for (size_t i = 0; i < count; i++)
        out[i] = sqrt(fmax(DENSE->dot(c, rows + i * c, vectors + i * c), 0));
    cpgd__release(scratch, mark);
    return CPGD_OK;
}
