/* The model and its workspace, and the forward and adjoint maps. */
#include "model/separable/separable.h"

static const double one[LEAST_LANES] = {1}, zero[LEAST_LANES] = {0};
const band cpgd__absent_band = {1, 0, NULL, {(double *)one, (double *)zero, (double *)zero}};

cpgd_status cpgd__fill_band(const pixel_axis *line, arena *store, arena *scratch, abscissae *points,
                            size_t orders, band *out)
{
    orders = MAX(orders, line->kind->least_orders);
    if (points->filled >= orders)
        return CPGD_OK;
    out->width = line->width;
    out->stride = whole_vectors(line->width);
    if (!out->starts)
        TAKE(store, out->starts, points->count);
    for (size_t order = 0; order < orders; order++)
        if (!out->rows[order])
            TAKE(store, out->rows[order], size_product(points->count, out->stride));
    const arena_mark mark = mark_of(scratch);
    TRY(line->kind->fill(line, scratch, *points, orders, out));
    cpgd__release(scratch, mark);
    points->filled = orders;
    return CPGD_OK;
}

cpgd_status cpgd__keep_windows(separable_work *work, kept_windows *kept, size_t count,
                               const double *points, size_t orders)
{
    const size_t dimension = work->model->dimension, absent = AXES - dimension;
    if (!holds_points(kept, count, points)) {
        kept->points->count = 0;
        empty_arena(&kept->memory);
        SCRATCH(&kept->memory, double, copy, size_product(count, dimension));
        COPY(copy, points, count * dimension);
        for (size_t p = 0; p < AXES; p++)
            kept->bands[p] = p < absent ? cpgd__absent_band : (band){0};
        for (size_t c = 0; c < dimension; c++)
            kept->points[c] = (abscissae){count, dimension, 0, copy + c};
    }
    for (size_t c = 0; c < dimension && orders; c++)
        TRY(cpgd__fill_band(&work->model->axes[c], &kept->memory, &work->scratch, &kept->points[c],
                            orders, &kept->bands[absent + c]));
    return CPGD_OK;
}

static size_t batch_length(const separable *model)
{
    size_t entries = 0;
    for (size_t c = 0; c < model->dimension; c++)
        entries += whole_vectors(model->axes[c].width);
    return MAX(KEPT_ENTRIES / MAX(entries, 1), 1);
}

static size_t product_of(const size_t *lengths, size_t first, size_t end)
{
    size_t product = 1;
    for (size_t c = first; c < end; c++)
        product = size_product(product, lengths[c]);
    return product;
}

static pitches pitches_of(size_t dimension, const size_t *lengths)
{
    return (pitches){product_of(lengths, 1, dimension),
                     product_of(lengths, MAX(dimension, 1) - 1, dimension)};
}

/* Maps `*array` along each axis that needs it, and updates its `lengths`. */
static cpgd_status map_axes(const separable *model, arena *store, direction way, bool spectra,
                            size_t *lengths, const double **array)
{
    for (size_t c = 0; c < model->dimension; c++) {
        const pixel_axis *line = &model->axes[c];
        if (!line->kind->map || (line->kind->sample && !spectra))
            continue;
        lengths[c] = way == TO_PIXELS ? line->pixels : line->size;
        SCRATCH(store, double, mapped, product_of(lengths, 0, model->dimension));
        TRY(line->kind->map(line, store, way, product_of(lengths, 0, c),
                            product_of(lengths, c + 1, model->dimension), *array, mapped));
        *array = mapped;
    }
    return CPGD_OK;
}

cpgd_status cpgd__from_pixels(const separable *model, arena *store, bool spectra,
                              const double **array, pitches *pitch)
{
    size_t lengths[AXES] = {0};
    for (size_t c = 0; c < AXES; c++)
        lengths[c] = model->axes[c].pixels;
    TRY(map_axes(model, store, FROM_PIXELS, spectra, lengths, array));
    *pitch = pitches_of(model->dimension, lengths);
    return CPGD_OK;
}

cpgd_status cpgd__update_copy(const separable *model, const double *g, working_copy *copy)
{
    if (copy->pixels && !memcmp(g, copy->pixels, model->features * sizeof *g))
        return CPGD_OK;
    empty_arena(&copy->memory);
    copy->pixels = NULL;
    copy->array = g;
    TRY(cpgd__from_pixels(model, &copy->memory, true, &copy->array, &copy->pitch));
    if (!model->mapped)
        return CPGD_OK;
    SCRATCH(&copy->memory, double, pixels, model->features);
    COPY(pixels, g, model->features);
    copy->pixels = pixels;
    return CPGD_OK;
}

static cpgd_status spread_windows(separable_work *work, size_t count, const double *points,
                                  const double *masses, pitches pitch, double *array)
{
    const size_t batch = batch_length(work->model);
    for (size_t first = 0; first < count; first += batch) {
        const size_t length = MIN(batch, count - first);
        TRY(cpgd__keep_windows(work, &work->kept, length, points + first * work->model->dimension,
                               1));
        WINDOW->spread(work->kept.bands, length, masses + first, pitch, array);
    }
    return CPGD_OK;
}

static int forward(void *user, size_t count, const double *points, const double *masses, double *f)
{
    separable_work *work = begin(user);
    const separable *model = work->model;
    const size_t dimension = model->dimension;
    size_t lengths[AXES] = {0};
    for (size_t c = 0; c < AXES; c++)
        lengths[c] = model->axes[c].size;
    double *array = f;
    if (model->mapped)
        TAKE(&work->scratch, array, product_of(lengths, 0, dimension));
    ZERO(array, product_of(lengths, 0, dimension));
    if (model->axes->kind->spread)
        model->axes->kind->spread(model->axes, (abscissae){count, 1, 0, points}, masses, array);
    else
        TRY(spread_windows(work, count, points, masses, pitches_of(dimension, lengths), array));
    const double *pixels = array;
    TRY(map_axes(model, &work->scratch, TO_PIXELS, true, lengths, &pixels));
    if (model->mapped)
        COPY(f, pixels, product_of(lengths, 0, dimension));
    return CPGD_OK;
}

/* out[n] is the derivative of order n of <phi, g> at each point, or NULL. */
static cpgd_status gather(separable_work *work, size_t count, const double *points, const double *g,
                          size_t orders, double **out)
{
    const size_t dimension = work->model->dimension, batch = batch_length(work->model);
    const pixel_axis *line = work->model->axes;
    TRY(cpgd__update_copy(work->model, g, &work->latest));
    const double *array = work->latest.array;
    if (dimension == 1 && line->kind->sum)
        return line->kind->sum(line, &work->scratch, (abscissae){count, 1, 0, points}, array,
                               orders, out);
    for (size_t first = 0; first < count; first += batch) {
        const size_t length = MIN(batch, count - first);
        TRY(cpgd__keep_windows(work, &work->kept, length, points + first * dimension, orders));
        WINDOW->gather(work->kept.bands, dimension, orders, length, work->latest.pitch, array, out);
        for (size_t n = 0, entries = length; n < orders; n++, entries *= dimension)
            if (out[n])
                out[n] += entries;
    }
    return CPGD_OK;
}

static int adjoint(void *user, size_t count, const double *points, const double *g, double *values,
                   double *gradients)
{
    return gather(begin(user), count, points, g, gradients ? 2 : 1,
                  (double *[ORDERS]){values, gradients});
}

static int hessian(void *user, size_t count, const double *points, const double *g, double *out)
{
    return gather(begin(user), count, points, g, ORDERS, (double *[ORDERS]){NULL, NULL, out});
}

static int resolution(void *user, double *lengths)
{
    const separable *model = begin(user)->model;
    for (size_t c = 0; c < model->dimension; c++)
        lengths[c] = model->axes[c].resolution;
    return CPGD_OK;
}

static int reach(void *user, double tolerance, double *radii)
{
    const separable *model = begin(user)->model;
    for (size_t c = 0; c < model->dimension; c++)
        radii[c] = model->axes[c].kind->reach(&model->axes[c], tolerance);
    return CPGD_OK;
}

static int workspace_new(void *user, void **out)
{
    separable_work *work;
    TRY(ALLOCATE(work, 1));
    work->model = user;
    *out = work;
    return CPGD_OK;
}

static void workspace_free(void *user)
{
    separable_work *work = user;
    cpgd__arena_free(&work->scratch);
    cpgd__arena_free(&work->kept.memory);
    cpgd__arena_free(&work->latest.memory);
    cpgd__arena_free(&work->announced.memory);
    cpgd__arena_free(&work->rescanned.memory);
    free(work);
}

static void destroy(void *user)
{
    separable *model = user;
    if (model->destroy)
        model->destroy(model->user);
    for (size_t c = 0; c < model->dimension; c++)
        free(model->axes[c].data);
    free(model);
}

const cpgd_model_ops cpgd__separable_ops = {
    .struct_size = sizeof(cpgd_model_ops),
    .destroy = destroy,
    .workspace_new = workspace_new,
    .workspace_free = workspace_free,
    .forward = forward,
    .adjoint = adjoint,
    .hessian = hessian,
    .resolution = resolution,
    .reach = reach,
    .interaction = cpgd__separable_interaction,
    .patch = cpgd__separable_patch,
    .scan_start = cpgd__separable_scan_start,
    .scan = cpgd__separable_scan,
    .bound = cpgd__separable_bound,
    .flags = CPGD_CONCURRENT,
};

cpgd_status cpgd__separable_new(const cpgd_model_ops *ops, size_t dimension, const size_t *shape,
                                axis_builder *build, const void *parameters, cpgd_model **out)
{
    REQUIRE(dimension >= 1 && dimension <= AXES, "`dimension` is %zu; it must be 1, 2 or 3.",
            dimension);
    REQUIRE_POINTER(shape);
    for (size_t c = 0; c < dimension; c++)
        REQUIRE(shape[c], "`shape[%zu]` is 0.", c);
    const size_t features = product_of(shape, 0, dimension);
    REQUIRE(features <= LARGEST_COUNT, "`shape` has more than %zu pixels.", LARGEST_COUNT);
    separable *model;
    TRY(ALLOCATE(model, 1));
    model->dimension = dimension;
    model->features = features;
    for (size_t c = 0; c < dimension; c++) {
        model->axes[c].pixels = model->axes[c].size = shape[c];
        const cpgd_status status = build(parameters, c, dimension, &model->axes[c]);
        if (status != CPGD_OK) {
            destroy(model);
            return cpgd__public(status);
        }
        model->mapped |= model->axes[c].kind->map != NULL;
    }
    return cpgd__model_built_in(ops, model, dimension, features, out);
}
