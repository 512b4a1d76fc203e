#include "model/blur/model.h"

#include "model/blur/bead.h"
#include "model/blur/scan.h"
#include "simd/dense.h"

enum { WIDEST_WINDOW = 1 << 15 }; /* in pixels along one axis of an image */
enum { RESOLUTION_PLACES = 4 };   /* within a pixel, where a narrow blur's slopes differ */

/* Of the strongest form's norm. A form that is fainter counts as this strong, since a slope matters
 * by its size and not by its ratio to next to nothing. */
static const double faintest_form = 0.25;

typedef struct blur_model {
    blur *blur;
    size_t window[2];
    double reach[2]; /* to the middles of the pixels that get light */
    double resolution[BLUR_COORDINATES];
} blur_model;

static size_t coordinates_of(const blur *b)
{
    return 1 + !b->is_signal + b->has_depth;
}

/* The box that holds a point's light. One that is far from any frame stays next to no pixel. */
static box window_at(const blur_model *m, const double *point)
{
    ptrdiff_t first[2] = {0, 0};
    for (size_t a = m->blur->is_signal; a < 2; a++)
        first[a] = (ptrdiff_t)floor(
            fmin(fmax(point[a] + 0.5 - m->reach[a], -(double)INT32_MAX), (double)INT32_MAX));
    return (box){first[ALONG_Y], first[ALONG_X], m->window[ALONG_Y], m->window[ALONG_X]};
}

/* `values` has room for all three slopes after it, and for the drawing's work after those. */
static int fill_window(void *user, const double *given, ptrdiff_t *origin, double *values,
                       double *slopes)
{
    const blur_model *m = user;
    const blur *b = m->blur;
    double point[BLUR_COORDINATES] = {0.5, 0, 0};
    COPY(point + b->is_signal, given, coordinates_of(b));
    const box where = window_at(m, point);
    const size_t area = where.height * where.width;
    origin[0] = where.top, origin[1] = where.left;
    b->draw(b, point, where, values, slopes, area, values + (1 + BLUR_COORDINATES) * area);
    if (slopes && b->is_signal)
        COPY(slopes, slopes + area, coordinates_of(b) * area);
    return CPGD_OK;
}

static size_t window_room(const blur_model *m)
{
    const box where = {0, 0, m->window[ALONG_Y], m->window[ALONG_X]};
    return (1 + BLUR_COORDINATES) * where.height * where.width + drawing_room(where);
}

/* The least |phi| / |d phi / d x_c|, over forms half a table's slice apart. */
static cpgd_status measure_resolution(blur_model *m)
{
    const blur *b = m->blur;
    const blur_table *t = cpgd__as_table(b);
    const size_t area = m->window[0] * m->window[1], parts = 1 + coordinates_of(b);
    const size_t count = MAX(t ? 2 * t->slices - 1 : 0, RESOLUTION_PLACES);
    LOCAL_ARENA(scratch);
    SCRATCH(&scratch, double, values, window_room(m));
    SCRATCH(&scratch, double, norms, count * parts);
    double strongest = 0;
    for (size_t k = 0; k < count; k++) {
        const double shift = (double)(k % RESOLUTION_PLACES) / RESOLUTION_PLACES;
        const double form =
            b->forms[0] + (b->forms[1] - b->forms[0]) * (double)k / (double)(count - 1);
        fill_window(m, (double[]){shift, shift, form} + b->is_signal, (ptrdiff_t[2]){0}, values,
                    values + area);
        for (size_t part = 0; part < parts; part++)
            norms[k * parts + part] =
                sqrt(DENSE->dot(area, values + part * area, values + part * area));
        strongest = fmax(strongest, norms[k * parts]);
    }
    REQUIRE(strongest > 0 && isfinite(strongest), "The blur's numbers are too large or too small.");
    for (size_t c = 0; c + 1 < parts; c++) {
        m->resolution[c] = INFINITY;
        for (const double *own = norms; own < norms + count * parts; own += parts)
            m->resolution[c] =
                fmin(m->resolution[c], fmax(own[0], faintest_form * strongest) / own[1 + c]);
    }
    return CPGD_OK;
}

static cpgd_status scan(const void *user, local_scan *state, const size_t *counts,
                        const double *const *nodes, double *values)
{
    const blur_model *m = user;
    return cpgd__scan_table_blur(cpgd__as_table(m->blur), state, counts, nodes, values);
}

static void destroy(void *user)
{
    blur_model *m = user;
    free(m->blur);
    free(m);
}

cpgd_status cpgd__blur_model(const blur *source, const size_t shape[2], cpgd_model **out)
{
    REQUIRE_OUT(out);
    REQUIRE_POINTER(shape);
    REQUIRE(!source->is_signal || shape[0] == 1,
            "The blur has one row, which suits a signal, but the image has %zu.", shape[0]);
    const blur_table *t = cpgd__as_table(source);
    OWNED_ARRAY blur_model *m = NULL;
    OWNED_ARRAY blur *copy = NULL;
    TRY(ALLOCATE(m, 1));
    TRY(cpgd__allocate(&copy, source->bytes, 1));
    *m = (blur_model){memcpy(copy, source, source->bytes), .window = {1, 1}};
    for (size_t a = source->is_signal; a < 2; a++) {
        m->reach[a] = source->reach[a] + (t ? 0 : 0.5); /* a table has the pixel's width in it */
        const double side = ceil(2 * m->reach[a]);
        REQUIRE(side <= (source->is_signal ? MOST_TABLE_SAMPLES : WIDEST_WINDOW),
                "The blur is %g pixels wide, which is too wide to draw.", side);
        m->window[a] = (size_t)side;
    }
    TRY(measure_resolution(m));
    const cpgd_local_ops ops = {sizeof ops, destroy, fill_window, CPGD_CONCURRENT};
    const local_extras extras = {window_room(m), t != NULL, m->resolution,
                                 t && cpgd__table_scans(t) ? scan : NULL};
    TRY(cpgd__model_local(&ops, extras, m, coordinates_of(copy), 2, shape, m->window, NULL, out));
    hand_over(&m);
    (*out)->blur = hand_over(&copy);
    return CPGD_OK;
}

cpgd_status cpgd_model_tabulated(const size_t *shape, size_t slices, const size_t *blur_shape,
                                 size_t oversampling, const double *table, cpgd_model **out)
{
    REQUIRE_OUT(out);
    REQUIRE_POINTER(blur_shape);
    const blur_samples samples = {slices, {blur_shape[0], blur_shape[1]}, oversampling, 1, table};
    OWNED_ARRAY blur *made = NULL;
    TRY(cpgd__blur_of_table(&samples, &made));
    return cpgd__blur_model(made, shape, out);
}

cpgd_status cpgd_model_bead(const size_t *shape, size_t slices, const size_t *blur_shape,
                            const double *stack, cpgd_model **out)
{
    REQUIRE_OUT(out);
    REQUIRE_POINTER(blur_shape);
    OWNED_ARRAY blur *made = NULL;
    TRY(cpgd__blur_of_bead(slices, blur_shape, stack, &made));
    return cpgd__blur_model(made, shape, out);
}
