/* Windows that cover their axes share one box, so many points make a matrix product: between their
 * windows on the last axis and the array, seen as [lead][last] with the other axes as one. */
#include "linalg/blas.h"
#include "model/separable/separable.h"

enum { BATCH = 128 }; /* points in each product */

cpgd_status cpgd__spread_globally(workspace *work, const double *masses, double *array)
{
    const band *z = work->bands, *y = z + 1, *x = z + 2;
    const size_t count = work->points[0].count, lead = z->width * y->width;
    const arena_mark mark = mark_of(&work->scratch);
    SCRATCH(&work->scratch, double, leading, MIN(BATCH, count) * lead);
    for (size_t first = 0; first < count; first += BATCH) {
        const size_t length = MIN(BATCH, count - first);
        double *restrict out = leading;
        for (size_t i = first; i < first + length; i++)
            for (size_t plane = 0; plane < z->width; plane++, out += y->width) {
                const double mass = masses[i] * z->rows[0][i * z->stride + plane];
                for (size_t row = 0; row < y->width; row++)
                    out[row] = mass * y->rows[0][i * y->stride + row];
            }
        cpgd__gemm(TRANSPOSED, AS_IS, lead, x->width, length, leading, lead,
                   x->rows[0] + first * x->stride, x->stride, 1, array, x->width);
    }
    cpgd__release(&work->scratch, mark);
    return CPGD_OK;
}

/* Contracts point i's `remainder`, which has order n along the last axis, over the other axes. */
static void finish(const workspace *work, size_t i, size_t n, size_t orders,
                   const double *remainder, double *const *out)
{
    const size_t d = work->model->dimension, last = d - 1;
    band others[AXES] = {cpgd__absent_band, work->bands[0], work->bands[1]};
    for (size_t p = 1; p < AXES; p++)
        for (size_t order = 0; order < orders; order++)
            others[p].rows[order] += i * others[p].stride;
    double value, slopes[AXES - 1], bends[(AXES - 1) * (AXES - 1)];
    WINDOW->gather(others, last, orders - n, 1, (pitches){0, others[2].width}, remainder,
                   (double *[ORDERS]){&value, slopes, bends});
    size_t entries = 1;
    for (size_t order = 0; order < n; order++)
        entries *= d;
    if (out[n]) /* the last entry of each derivative is along the last axis alone */
        out[n][(i + 1) * entries - 1] = value;
    for (size_t c = 0; n == 0 && out[1] && c < last; c++)
        out[1][i * d + c] = slopes[c];
    for (size_t c = 0; orders == ORDERS && c < last; c++) {
        double *hessian = out[2] + i * d * d;
        if (n == 0)
            COPY(hessian + c * d, bends + c * last, last);
        else if (n == 1)
            hessian[c * d + last] = hessian[last * d + c] = slopes[c];
    }
}

cpgd_status cpgd__gather_globally(workspace *work, size_t orders, const double *array,
                                  double *const *out)
{
    const band *x = work->bands + 2;
    const size_t count = work->points[0].count, lead = work->bands[0].width * work->bands[1].width;
    const arena_mark mark = mark_of(&work->scratch);
    SCRATCH(&work->scratch, double, remainders, MIN(BATCH, count) * lead);
    for (size_t first = 0; first < count; first += BATCH)
        for (size_t n = 0; n < orders; n++) {
            const size_t length = MIN(BATCH, count - first);
            cpgd__gemm(AS_IS, TRANSPOSED, length, lead, x->width, x->rows[n] + first * x->stride,
                       x->stride, array, x->width, 0, remainders, lead);
            for (size_t i = 0; i < length; i++)
                finish(work, first + i, n, orders, remainders + i * lead, out);
        }
    cpgd__release(&work->scratch, mark);
    return CPGD_OK;
}
