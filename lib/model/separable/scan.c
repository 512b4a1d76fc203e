/* The adjoint on a tensor grid, one axis at a time, and bounds on its derivatives over a box. */
#include "model/separable/separable.h"
#include "simd/dense.h"

enum {
    GROUP = 12, /* nodes that share one small matrix product: the columns of its tile */
    LEADING_GROUP =
        4, /* the same along a leading axis: the tile's rows, which keep the band narrow */
    LINE_BATCH = 1 << 11 /* entries of the windows that a line takes at once, to stay in cache */
};

int cpgd__separable_scan_start(void *user, const double *g)
{
    separable_work *work = begin(user);
    work->largest = DENSE->largest(work->model->features, g);
    return cpgd__update_copy(work->model, g, &work->announced);
}

/* Nodes are kept once they come twice running, so that a grid used once does not push out the one
 * that every search uses. */
static bool are_worth_keeping(separable_work *work, size_t count, const double *nodes)
{
    const double fingerprint = nodes[count / 2] + (double)count;
    const bool repeated =
        fingerprint == work->last_fingerprint && count * work->model->axes->width <= KEPT_ENTRIES;
    work->last_fingerprint = fingerprint;
    return repeated || holds_points(&work->rescanned, count, nodes);
}

/* In one dimension a scan uses no window twice, so there is no product to form. */
static cpgd_status scan_line(separable_work *work, const double *array, size_t count,
                             const double *nodes, double *values)
{
    const pixel_axis *line = work->model->axes;
    if (line->kind->sum)
        return line->kind->sum(line, &work->scratch, (abscissae){count, 1, 0, nodes}, array, 1,
                               &values);
    const bool kept = are_worth_keeping(work, count, nodes);
    TRY(kept ? cpgd__keep_windows(work, &work->rescanned, count, nodes, 1) : CPGD_OK);
    band bands[AXES] = {cpgd__absent_band, cpgd__absent_band,
                        kept ? work->rescanned.bands[2] : (band){0}};
    const size_t batch = kept ? count : divide_up(LINE_BATCH, line->width);
    for (size_t first = 0; first < count; first += batch) {
        abscissae points = {MIN(batch, count - first), 1, 0, nodes + first};
        if (!kept)
            TRY(cpgd__fill_band(line, &work->scratch, &work->scratch, &points, 1, &bands[2]));
        WINDOW->gather(bands, 1, 1, points.count, (pitches){0}, array,
                       (double *[ORDERS]){values + first});
    }
    return CPGD_OK;
}

/* The windows of a grid's nodes along one axis. Together they cover `span` entries from `first`. */
typedef struct scan_axis {
    band windows;
    size_t count, first, span;
} scan_axis;

/* Nodes whose windows nearly coincide, as a dense matrix over `span` entries from `first`. */
typedef struct node_group {
    size_t count, first, span;
    double *matrix;
} node_group;

static size_t widest_group(const band *windows)
{
    return 2 * windows->width + GROUP;
}

/* Takes up to `most` nodes from `node` on. The matrix is [count][span], or transposed
 * [span][GROUP]. */
static void form_group(const scan_axis *along, size_t node, size_t most, bool transposed,
                       node_group *out)
{
    const band *w = &along->windows;
    const size_t *starts = w->starts + node;
    size_t count = 1;
    while (count < MIN(most, along->count - node) && starts[count] >= starts[count - 1] &&
           starts[count] - starts[0] + w->width <= widest_group(w))
        count++;
    *out = (node_group){count, starts[0], starts[count - 1] - starts[0] + w->width, out->matrix};
    ZERO(out->matrix, out->span * (transposed ? GROUP : count));
    for (size_t i = 0; i < count; i++) {
        const double *row = w->rows[0] + (node + i) * w->stride;
        const size_t skip = starts[i] - starts[0];
        if (transposed)
            for (size_t k = 0; k < w->width; k++)
                out->matrix[(skip + k) * GROUP + i] = row[k];
        else
            COPY(out->matrix + i * out->span + skip, row, w->width);
    }
}

/* out[planes][rows][nodes] from the box of the working array that the nodes cover. */
static void contract_last(const scan_axis *along, const double *array, pitches pitch, node_group *g,
                          double *out)
{
    const size_t rows = along[1].span, columns = along[2].count;
    array += along[0].first * pitch.plane + along[1].first * pitch.row;
    for (size_t node = 0; node < columns; node += g->count) {
        form_group(&along[2], node, GROUP, true, g);
        for (size_t z = 0; z < along[0].span; z++)
            DENSE->multiply(rows, g->count, g->span, array + z * pitch.plane + g->first, pitch.row,
                            g->matrix, GROUP, out + z * rows * columns + node, columns);
    }
}

/* out[outer][nodes][inner] from in[outer][span][inner]. */
static void contract_leading(const scan_axis *along, size_t outer, size_t inner, const double *in,
                             node_group *g, double *out)
{
    for (size_t node = 0; node < along->count; node += g->count) {
        form_group(along, node, LEADING_GROUP, false, g);
        for (size_t i = 0; i < outer; i++)
            DENSE->multiply(g->count, inner, g->span, g->matrix, g->span,
                            in + (i * along->span + g->first - along->first) * inner, inner,
                            out + (i * along->count + node) * inner, inner);
    }
}

static scan_axis cover(const band *windows, size_t count)
{
    scan_axis out = {*windows, count, .first = SIZE_MAX};
    size_t last = 0;
    for (size_t i = 0; i < count; i++) {
        out.first = MIN(out.first, windows->starts[i]);
        last = MAX(last, windows->starts[i]);
    }
    out.span = last - out.first + windows->width;
    return out;
}

cpgd_status cpgd__scan_bands(arena *scratch, size_t dimension, const band *bands,
                             const size_t *counts, const double *array, pitches pitch,
                             double *values)
{
    scan_axis along[AXES] = {{.count = 1, .span = 1}, {.count = 1, .span = 1}};
    size_t room = 0;
    for (size_t c = 0, p = AXES - dimension; c < dimension; c++, p++) {
        along[p] = cover(&bands[c], counts[c]);
        room = MAX(room, GROUP * widest_group(&bands[c]));
    }
    node_group nearby = {0};
    TAKE(scratch, nearby.matrix, room);
    const size_t depth = along[0].span, columns = along[2].count, plane = along[1].count * columns;
    double *lines = values, *planes = values;
    if (dimension > 1)
        TAKE(scratch, lines, size_product(depth * along[1].span, columns));
    if (dimension == AXES)
        TAKE(scratch, planes, size_product(depth, plane));
    contract_last(along, array, pitch, &nearby, lines);
    if (dimension > 1)
        contract_leading(&along[1], depth, columns, lines, &nearby, planes);
    if (dimension == AXES)
        contract_leading(&along[0], 1, plane, planes, &nearby, values);
    return CPGD_OK;
}

int cpgd__separable_scan(void *user, const double *g, const size_t *counts,
                         const double *const *nodes, double *values)
{
    separable_work *work = begin(user);
    const size_t dimension = work->model->dimension;
    const double *array = work->model->mapped ? work->announced.array : g;
    for (size_t c = 0; c < dimension; c++)
        if (!counts[c])
            return CPGD_OK;
    if (dimension == 1)
        return scan_line(work, array, counts[0], nodes[0], values);
    band bands[AXES] = {{0}};
    for (size_t c = 0; c < dimension; c++)
        TRY(cpgd__fill_band(&work->model->axes[c], &work->scratch, &work->scratch,
                            &(abscissae){counts[c], 1, 0, nodes[c]}, 1, &bands[c]));
    return cpgd__scan_bands(&work->scratch, dimension, bands, counts, array, work->announced.pitch,
                            values);
}

/* max |g| over the pixels that the windows of points in a box can cover. */
static double largest_near(const separable *model, const double *g, const double *lower,
                           const double *upper)
{
    size_t first[AXES] = {0}, end[AXES] = {1, 1, 1}, pixels[AXES] = {1, 1, 1};
    for (size_t c = 0, p = AXES - model->dimension; c < model->dimension; c++, p++) {
        const pixel_axis *line = &model->axes[c];
        const double length = (double)line->pixels, radius = (double)line->width / 2 + 1;
        const double from = lower[c] - radius, to = ceil(upper[c] + radius);
        const bool all = line->kind->sample || line->width == line->pixels ||
                         (line->period && (from < 0 || to > length));
        pixels[p] = line->pixels;
        first[p] = all ? 0 : (size_t)fmin(fmax(from, 0), length);
        end[p] = all ? line->pixels : (size_t)fmin(fmax(to, (double)first[p]), length);
    }
    double largest = 0;
    for (size_t z = first[0]; z < end[0]; z++)
        for (size_t y = first[1]; y < end[1]; y++) {
            const double *row = g + (z * pixels[1] + y) * pixels[2] + first[2];
            largest = fmax(largest, DENSE->largest(end[2] - first[2], row));
        }
    return largest;
}

int cpgd__separable_bound(void *user, const double *g, size_t order, const double *lower,
                          const double *upper, double *derivatives, double *error)
{
    const separable_work *work = begin(user);
    const separable *model = work->model;
    REQUIRE(order <= HIGHEST_ORDER, "No bound is known for derivatives of order %zu.", order);
    double size = largest_near(model, g, lower, upper);
    for (size_t c = 0; c < model->dimension; c++)
        size += work->largest * model->axes[c].tail;
    *error = 0;
    for (size_t c = 0; c < model->dimension; c++) {
        double others = 1;
        for (size_t e = 0; e < model->dimension; e++)
            others *= e == c ? 1 : model->axes[e].sums[0];
        derivatives[c] = size * others * model->axes[c].sums[order];
        *error += work->largest * others * model->axes[c].error;
    }
    return CPGD_OK;
}
