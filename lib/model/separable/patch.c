/* The pixels that one point touches, to a tolerance. */
#include "model/separable/separable.h"
#include "simd/dense.h"

cut cpgd__cut_window(const band *windows, size_t i, double tolerance)
{
    const double *value = windows->rows[0] + i * windows->stride;
    const double *slope = windows->rows[1] + i * windows->stride;
    if (!windows->stride)
        return (cut){0, 1, value, slope};
    const double least_value = tolerance * DENSE->largest(windows->width, value);
    const double least_slope = tolerance * DENSE->largest(windows->width, slope);
    size_t first = 0, end = windows->width;
    while (first < end && fabs(value[first]) <= least_value && fabs(slope[first]) <= least_slope)
        first++;
    while (first < end && fabs(value[end - 1]) <= least_value &&
           fabs(slope[end - 1]) <= least_slope)
        end--;
    return (cut){windows->starts[i] + first, windows->starts[i] + end, value + first,
                 slope + first};
}

/* A patch of the first few axes: its pixels, and values[length][q] with the slopes so far. */
typedef struct patch {
    size_t length, *indices;
    double *values;
} patch;

/* Appends the product of one entry of the first `c` axes, whose row of pixels starts at `base`,
 * with a cut of the next. Inlined, so that a constant `c` unrolls it. */
static inline void append(size_t c, size_t base, const double *before, cut along, patch *out)
{
    size_t *restrict indices = out->indices + out->length;
    double *restrict values = out->values + out->length * (c + 2);
    for (size_t k = 0; k < along.end - along.first; k++) {
        indices[k] = base + along.first + k;
        for (size_t a = 0; a <= c; a++)
            *values++ = before[a] * along.value[k];
        *values++ = before[0] * along.slope[k];
    }
    out->length += along.end - along.first;
}

/* Multiplies a patch by the cut of one more coordinate. What runs past the seam comes first. */
static inline cpgd_status extend(arena *scratch, size_t pixels, size_t c, cut along, patch *part)
{
    const size_t length = part->length * (along.end - along.first);
    const size_t seam = MIN(MAX(along.first, pixels), along.end), skip = seam - along.first;
    const cut wrapped = {seam - pixels, along.end - pixels, along.value + skip, along.slope + skip};
    along.end = seam;
    patch next = {0};
    TAKE(scratch, next.indices, length);
    TAKE(scratch, next.values, length * (c + 2));
    for (size_t i = 0; i < part->length; i++) {
        append(c, part->indices[i] * pixels, part->values + i * (c + 1), wrapped, &next);
        append(c, part->indices[i] * pixels, part->values + i * (c + 1), along, &next);
    }
    *part = next;
    return CPGD_OK;
}

int cpgd__separable_patch(void *user, const double *point, double tolerance, size_t *length,
                          const size_t **indices, const double **values)
{
    separable_work *work = begin(user);
    static const size_t origin = 0;
    patch part = {1, (size_t *)&origin, cpgd__absent_band.rows[0]};
#pragma GCC unroll 3
    for (size_t c = 0; c < AXES; c++) {
        if (c == work->model->dimension)
            break;
        const pixel_axis *line = &work->model->axes[c];
        band windows = {0};
        TRY(cpgd__fill_band(line, &work->scratch, &work->scratch, &(abscissae){1, 1, 0, point + c},
                            2, &windows));
        TRY(extend(&work->scratch, line->pixels, c, cpgd__cut_window(&windows, 0, tolerance),
                   &part));
    }
    *length = part.length;
    *indices = part.indices;
    *values = part.values;
    return CPGD_OK;
}
