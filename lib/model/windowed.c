/* A user's local phi: all that a model offers, from one window of the array for each point. */
#include "model/windowed.h"

#include "linalg/spectral.h"
#include "simd/dense.h"

enum { LAST = AXES - 1 };
enum { CROP_NODES = 3 }; /* along each side of a box: its ends, and the middle in case it is bent */

#define UNWRITTEN PTRDIFF_MIN

/* An array of fewer dimensions has leading axes of length 1. */
typedef struct windowed {
    cpgd_local_ops ops;
    local_extras extras;
    void *user;
    size_t coordinates, dimension, shape[AXES], window[AXES];
    bool periodic[AXES];
    ptrdiff_t corner[AXES]; /* of a cropped array, in the user's */
} windowed;

typedef struct window_work {
    const windowed *model;
    double *given, *inside; /* [coordinates + 1][entries]: the window, and its part in the array */
    double *peaks;          /* [coordinates + 1] */
    size_t *starts, *sources; /* of each run in the array, and of each line in the window */
    arena lists;              /* what patch and crop hand out */
    local_scan scanning;
} window_work;

/* `length` entries along one axis, from `in_window` on, that lie from `in_array` on. */
typedef struct piece {
    size_t in_array, in_window, length;
} piece;

/* The pieces of a window along one axis, in the array's order. */
typedef struct placement {
    size_t count;
    piece pieces[2];
} placement;

static size_t volume(const size_t *lengths)
{
    return size_product(size_product(lengths[0], lengths[1]), lengths[2]);
}

/* A line of the window that wraps round is two runs, each padded to the line's length. */
static size_t runs_in_a_line(const windowed *model)
{
    return model->periodic[LAST] ? 2 : 1;
}

static placement place(const windowed *model, size_t a, ptrdiff_t origin)
{
    const int64_t side = (int64_t)model->shape[a], width = (int64_t)model->window[a];
    if (model->periodic[a]) {
        const size_t first = (size_t)((origin % side + side) % side);
        const size_t straight = MIN(model->window[a], model->shape[a] - first);
        const piece before = {first, 0, straight};
        const piece beyond = {0, straight, model->window[a] - straight};
        return beyond.length ? (placement){2, {beyond, before}} : (placement){1, {before}};
    }
    if (origin <= model->corner[a] - width || origin >= model->corner[a] + side)
        return (placement){0};
    const int64_t start = origin - model->corner[a], first = MAX(start, 0);
    return (placement){
        1, {{(size_t)first, (size_t)(first - start), (size_t)(MIN(start + width, side) - first)}}};
}

/* Lists where each line of the window that is in the array starts, there and in the window. */
static size_t list_lines(const window_work *work, const placement *along)
{
    const size_t *shape = work->model->shape, *window = work->model->window;
    size_t *restrict starts = work->starts, *restrict sources = work->sources, count = 0;
    for (const piece *p = along[0].pieces; p < along[0].pieces + along[0].count; p++)
        for (size_t i = 0; i < p->length; i++)
            for (const piece *q = along[1].pieces; q < along[1].pieces + along[1].count; q++) {
                size_t start = ((p->in_array + i) * shape[1] + q->in_array) * shape[LAST];
                size_t source = ((p->in_window + i) * window[1] + q->in_window) * window[LAST];
                for (const size_t end = count + q->length; count < end; count++) {
                    starts[count] = start, start += shape[LAST];
                    sources[count] = source, source += window[LAST];
                }
            }
    return count;
}

/* Copies one piece of each line to every `step`-th run of the row, from `run` on. */
static void copy_piece(const window_work *work, piece p, size_t parts, size_t lines, size_t run,
                       size_t step, const row_runs *row)
{
    const windowed *model = work->model;
    const size_t start = MIN(p.in_array, model->shape[LAST] - row->length);
    double *to = work->inside + run * row->length + (p.in_array - start);
    for (size_t part = 0; part < parts; part++) {
        const double *from = work->given + part * volume(model->window) + p.in_window;
        for (size_t line = 0; line < lines; line++, to += step * row->length)
            memcpy(to, from + work->sources[line], p.length * sizeof *to);
    }
}

/* Most windows lie whole within the array, and are used where they are. */
static void lay_runs(const window_work *work, const ptrdiff_t *origin, size_t parts, row_runs *row)
{
    const windowed *model = work->model;
    placement along[AXES];
    bool whole = true;
    for (size_t a = 0; a < AXES; a++) {
        along[a] = place(model, a, origin[a]);
        whole &= along[a].pieces->length == model->window[a];
    }
    const piece *pieces = along[LAST].pieces;
    const size_t lines = list_lines(work, along), split = along[LAST].count;
    *row = (row_runs){lines * split, pieces[0].length + pieces[1].length, work->starts,
                      whole ? work->given : work->inside, .peaks = work->peaks};
    row->slopes = parts > 1 ? row->values + row->count * row->length : NULL;
    if (split == 1)
        for (size_t line = 0; line < lines; line++)
            work->starts[line] += pieces->in_array;
    if (split == 2) {
        ZERO(work->inside, parts * row->count * row->length);
        for (size_t line = lines; line-- > 0;) {
            work->starts[2 * line + 1] = work->starts[line] + model->shape[LAST] - row->length;
            work->starts[2 * line] = work->starts[line];
        }
    }
    for (size_t run = 0; run < split && !whole; run++)
        copy_piece(work, pieces[run], parts, lines, run, split, row);
}

static cpgd_status find_peak(const double *point, const row_runs *row, size_t part, double *peak)
{
    const double *x = row_part(row, part);
    *peak = DENSE->largest(row->count * row->length, x);
    if (isfinite(*peak))
        return CPGD_OK;
    size_t e = 0;
    while (isfinite(x[e]))
        e++;
    return FAIL(CPGD_ERROR_NUMERIC,
                "The output of the model's window is not finite: at the point whose first "
                "coordinate is %g, %s of feature %zu is %s.",
                *point, part ? "a slope" : "the value",
                row->starts[e / row->length] + e % row->length,
                isnan(x[e]) ? "NaN or was not written" : "infinite");
}

static int runs(void *workspace, const double *point, bool with_slopes, row_runs *row)
{
    const window_work *work = workspace;
    const windowed *model = work->model;
    const size_t entries = volume(model->window), absent = AXES - model->dimension;
    const size_t parts = with_slopes ? model->coordinates + 1 : 1;
    ptrdiff_t origin[AXES];
    for (size_t a = 0; a < AXES; a++)
        origin[a] = a < absent ? 0 : UNWRITTEN;
    for (size_t part = 0; part < parts; part++)
        cpgd__mark_unwritten(entries, work->given + part * entries);
    TRY(cpgd__callback_status(model->ops.window(model->user, point, origin + absent, work->given,
                                                with_slopes ? work->given + entries : NULL),
                              "the model's window"));
    for (size_t a = absent; a < AXES; a++)
        if (origin[a] == UNWRITTEN)
            return FAIL(CPGD_ERROR_NUMERIC, "The model's window did not write `origin[%zu]`.",
                        a - absent);
    lay_runs(work, origin, parts, row);
    for (size_t part = 0; part < parts; part++)
        TRY(find_peak(point, row, part, &work->peaks[part]));
    return CPGD_OK;
}

/* out[count][parts][features], where the parts are the values or else all the slopes. */
static cpgd_status dense_rows(window_work *work, size_t count, const double *points, bool of_slopes,
                              double *out)
{
    const size_t c = work->model->coordinates, features = volume(work->model->shape);
    const size_t parts = of_slopes ? c : 1;
    ZERO(out, count * parts * features);
    for (size_t i = 0; i < count; i++) {
        row_runs row;
        TRY((cpgd_status)runs(work, points + i * c, of_slopes, &row));
        const double *from = of_slopes ? row.slopes : row.values;
        for (size_t part = 0; part < parts; part++, out += features)
            for (size_t r = 0; r < row.count; r++, from += row.length)
                DENSE->add_scaled(row.length, 1, from, out + row.starts[r]);
    }
    return CPGD_OK;
}

static int phi(void *workspace, size_t count, const double *points, double *out)
{
    return dense_rows(workspace, count, points, false, out);
}

static int grad_phi(void *workspace, size_t count, const double *points, double *out)
{
    return dense_rows(workspace, count, points, true, out);
}

static int patch(void *workspace, const double *point, double tolerance, size_t *length,
                 const size_t **indices, const double **values)
{
    window_work *work = workspace;
    row_runs row;
    TRY((cpgd_status)runs(work, point, true, &row));
    const size_t q = work->model->coordinates + 1, entries = row.count * row.length;
    cpgd__release(&work->lists, (arena_mark){0});
    SCRATCH(&work->lists, size_t, features, entries);
    SCRATCH(&work->lists, double, kept, entries * q);
    *length = 0;
    for (size_t r = 0, e = 0; r < row.count; r++)
        for (size_t k = 0; k < row.length; k++, e++) {
            bool matters = false;
            for (size_t part = 0; part < q; part++) {
                kept[*length * q + part] = row.values[part * entries + e];
                matters |= fabs(row.values[part * entries + e]) > tolerance * row.peaks[part];
            }
            features[*length] = row.starts[r] + k;
            *length += matters;
        }
    *indices = features;
    *values = kept;
    return CPGD_OK;
}

/* Widens the range of indices from `first` up to `end` to the features on both sides of the middle
 * of a row's energy. A row of zeros has none. */
static void cover_middle(const windowed *model, const row_runs *row, double *first, double *end)
{
    const double peak = row->peaks[0];
    double moments[AXES] = {0}, energy = 0;
    for (size_t e = 0; e < row->count * row->length && peak > 0; e++) {
        const double weight = pow(row->values[e] / peak, 2);
        size_t index = row->starts[e / row->length] + e % row->length;
        energy += weight;
        for (size_t a = AXES; a-- > 0; index /= model->shape[a])
            moments[a] += weight * (double)(index % model->shape[a]);
    }
    for (size_t a = 0; a < AXES && peak > 0; a++) {
        first[a] = fmin(first[a], floor(moments[a] / energy));
        end[a] = fmax(end[a], ceil(moments[a] / energy) + 1);
    }
}

/* The model of the block of the array over which the points of a box have their middles. Axes that
 * are periodic, or along which the windows move less than their own length, stay whole. */
static cpgd_status find_block(window_work *work, const double *lower, const double *upper,
                              windowed *block)
{
    const windowed *model = work->model;
    double first[AXES] = {INFINITY, INFINITY, INFINITY}, end[AXES] = {0};
    SCRATCH(&work->lists, double, point, model->coordinates);
    const size_t nodes = (size_t)pow(CROP_NODES, (double)model->coordinates);
    for (size_t node = 0; node < nodes; node++) {
        for (size_t c = 0, rest = node; c < model->coordinates; c++, rest /= CROP_NODES) {
            const double share = (double)(rest % CROP_NODES) / (CROP_NODES - 1);
            point[c] = fmin(lower[c] + share * (upper[c] - lower[c]), upper[c]);
        }
        row_runs row;
        TRY((cpgd_status)runs(work, point, false, &row));
        cover_middle(model, &row, first, end);
    }
    *block = *model;
    block->ops.destroy = NULL;
    for (size_t a = 0; a < AXES; a++)
        if (!model->periodic[a] && end[a] - first[a] > (double)model->window[a]) {
            block->corner[a] += (ptrdiff_t)first[a];
            block->shape[a] = MIN((size_t)end[a], model->shape[a]) - (size_t)first[a];
        }
    return CPGD_OK;
}

static cpgd_status make_model(const windowed *description, cpgd_model **out);

static int crop(void *workspace, const double *lower, const double *upper, cpgd_model **out,
                double *origin, const size_t **features)
{
    window_work *work = workspace;
    const windowed *model = work->model;
    windowed block;
    cpgd__release(&work->lists, (arena_mark){0});
    TRY(find_block(work, lower, upper, &block));
    size_t first[AXES];
    for (size_t a = 0; a < AXES; a++)
        first[a] = (size_t)(block.corner[a] - model->corner[a]);
    SCRATCH(&work->lists, size_t, indices, volume(block.shape));
    for (size_t k = 0; k < volume(block.shape); k++)
        indices[k] = index_in_block(AXES, model->shape, first, block.shape, k);
    *features = indices;
    ZERO(origin, model->coordinates);
    return make_model(&block, out);
}

static int resolution(void *workspace, double *lengths)
{
    const windowed *model = ((window_work *)workspace)->model;
    COPY(lengths, model->extras.resolution, model->coordinates);
    return CPGD_OK;
}

static int scan_start(void *workspace, const double *g)
{
    (void)g;
    ((window_work *)workspace)->scanning.kept = NULL;
    return CPGD_OK;
}

static int scan(void *workspace, const double *g, const size_t *counts, const double *const *nodes,
                double *values)
{
    window_work *work = workspace;
    const windowed *model = work->model;
    cpgd__release(&work->scanning.scratch, (arena_mark){0});
    work->scanning.g = g;
    work->scanning.shape = model->shape;
    work->scanning.corner = model->corner;
    return model->extras.scan(model->user, &work->scanning, counts, nodes, values);
}

static void workspace_free(void *workspace)
{
    window_work *work = workspace;
    free(work->given);
    free(work->peaks);
    free(work->starts);
    cpgd__arena_free(&work->lists);
    cpgd__arena_free(&work->scanning.scratch);
    cpgd__arena_free(&work->scanning.memory);
    free(work);
}

static int workspace_new(void *user, void **out)
{
    const windowed *model = user;
    const size_t doubles =
        MAX(size_product(volume(model->window), model->coordinates + 1), model->extras.room);
    const size_t most_runs = model->window[0] * model->window[1] * runs_in_a_line(model);
    window_work *work;
    TRY(ALLOCATE(work, 1));
    work->model = model;
    cpgd_status status = ALLOCATE(work->given, size_product(doubles, 1 + runs_in_a_line(model)));
    status = status == CPGD_OK ? ALLOCATE(work->peaks, model->coordinates + 1) : status;
    status = status == CPGD_OK ? ALLOCATE(work->starts, 2 * most_runs) : status;
    if (status != CPGD_OK) {
        workspace_free(work);
        return status;
    }
    work->inside = work->given + doubles;
    work->sources = work->starts + most_runs;
    *out = work;
    return CPGD_OK;
}

static void destroy(void *user)
{
    windowed *model = user;
    if (model->ops.destroy)
        model->ops.destroy(model->user);
    free(model);
}

static cpgd_status make_model(const windowed *description, cpgd_model **out)
{
    const cpgd_model_ops ops = {.struct_size = sizeof ops,
                                .destroy = destroy,
                                .workspace_new = workspace_new,
                                .workspace_free = workspace_free,
                                .phi = phi,
                                .grad_phi = grad_phi,
                                .resolution = description->extras.resolution ? resolution : NULL,
                                .patch = patch,
                                .scan_start = description->extras.scan ? scan_start : NULL,
                                .scan = description->extras.scan ? scan : NULL,
                                .crop = crop,
                                .flags = description->ops.flags};
    windowed *model;
    TRY(ALLOCATE(model, 1)); /* zeroed, so that a failure leaves the user's pointer alone */
    TRY(cpgd__model_built_in(&ops, model, description->coordinates, volume(description->shape),
                             out));
    *model = *description;
    (*out)->runs = runs;
    (*out)->has_knots = model->extras.has_knots;
    (*out)->most_entries = runs_in_a_line(model);
    for (size_t a = 0; a < AXES; a++)
        (*out)->most_entries *= MIN(model->window[a], model->shape[a]);
    return CPGD_OK;
}

cpgd_status cpgd__model_local(const cpgd_local_ops *ops, local_extras extras, void *user,
                              size_t coordinates, size_t dimension, const size_t *shape,
                              const size_t *window, const int *periodic, cpgd_model **out)
{
    REQUIRE_OUT(out);
    windowed model = {.extras = extras, user, coordinates, dimension, {1, 1, 1}, {1, 1, 1}};
    TRY(COPY_TABLE(ops, model.ops));
    REQUIRE(model.ops.window, "A local model needs the callback `window`.");
    REQUIRE(dimension >= 1 && dimension <= AXES, "`dimension` is %zu; it must be 1, 2 or 3.",
            dimension);
    REQUIRE_POINTER(shape);
    REQUIRE_POINTER(window);
    for (size_t a = 0, to = AXES - dimension; a < dimension; a++, to++) {
        REQUIRE(shape[a] && window[a], "`%s[%zu]` is 0.", shape[a] ? "window" : "shape", a);
        model.shape[to] = shape[a];
        model.window[to] = window[a];
        model.periodic[to] = periodic && periodic[a];
        REQUIRE(!model.periodic[to] || window[a] <= shape[a],
                "`window[%zu]` is %zu, but that axis has the period %zu.", a, window[a], shape[a]);
    }
    REQUIRE(volume(model.shape) <= LARGEST_COUNT, "`shape` has more than %zu entries.",
            LARGEST_COUNT);
    REQUIRE(volume(model.window) <= LARGEST_COUNT, "`window` has more than %zu entries.",
            LARGEST_COUNT);
    return make_model(&model, out);
}

cpgd_status cpgd_model_local(const cpgd_local_ops *ops, void *user, size_t coordinates,
                             size_t dimension, const size_t *shape, const size_t *window,
                             const int *periodic, cpgd_model **out)
{
    return cpgd__model_local(ops, (local_extras){0}, user, coordinates, dimension, shape, window,
                             periodic, out);
}
