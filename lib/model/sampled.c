#include "model/sampled.h"

#include "simd/dense.h"

/* Rows that must come back from main memory are no cheaper than new ones. */
enum { CACHE_BYTES = 4 << 20 };

cpgd_status cpgd__sampler_new(const sampled *model, size_t size, void **workspace)
{
    sampler *work;
    TRY(cpgd__allocate(&work, 1, size));
    work->model = model;
    work->length = model->features;
    *workspace = work;
    return cpgd__sampler_announce(work, NULL);
}

void cpgd__sampler_free(void *workspace)
{
    sampler *work = workspace;
    free(work->points);
    free(work->rows);
    free(work);
}

int cpgd__sampler_announce(void *workspace, const double *g)
{
    (void)g;
    for (size_t order = 0; order <= MOST_ORDER; order++)
        ((sampler *)workspace)->moments[order] = -1;
    return CPGD_OK;
}

double cpgd__sampler_moment(sampler *work, const double *g, size_t order)
{
    if (work->moments[order] >= 0)
        return work->moments[order];
    const sampled *model = work->model;
    double total = 0, terms[BLOCK];
    for (size_t first = 0; first < model->features; first += BLOCK) {
        const size_t length = MIN(BLOCK, model->features - first);
        for (size_t k = 0; k < length; k++)
            terms[k] = fabs(g[first + k]);
        for (size_t power = 0; power < order; power++)
            for (size_t k = 0; k < length; k++)
                terms[k] *= fabs(model->rates[first + k]);
        total += DENSE->sum(length, terms);
    }
    return work->moments[order] = total;
}

static int select_range(void *workspace, size_t first, size_t length)
{
    sampler *work = workspace;
    work->first = first;
    work->length = length;
    return CPGD_OK;
}

/* One walk over the selected range, block by block and within a block point by point. */
typedef struct block_walk {
    sampler *work;
    kept_range *kept;
    size_t first, length; /* of the range's part of the present block */
    size_t offset;        /* of that part, in the range */
    size_t filled;
    double spare[MOST_ROWS * BLOCK];
} block_walk;

static cpgd_status set_points(sampler *work, size_t count, const double *points)
{
    const size_t numbers = count * work->model->coordinates;
    if (count == work->count &&
        (!count || memcmp(points, work->points, numbers * sizeof *points) == 0))
        return CPGD_OK;
    work->count = work->range_count = 0;
    TRY(RESERVE(work->points, work->points_capacity, numbers));
    COPY(work->points, points, numbers);
    work->count = count;
    return CPGD_OK;
}

/* Ranges are kept side by side if all of them fit, and otherwise only the latest is. */
static cpgd_status find_range(sampler *work, kept_range **out)
{
    for (*out = work->ranges; *out < work->ranges + work->range_count; ++*out)
        if ((*out)->first == work->first && (*out)->length == work->length)
            return CPGD_OK;
    const size_t size = work->model->rows * BLOCK, most = CACHE_BYTES / sizeof(double) / size;
    const size_t needed = work->count * (work->length / BLOCK + 2);
    const kept_range *last = work->range_count ? *out - 1 : NULL;
    size_t start = last ? last->start + last->held : 0;
    if (work->range_count == MOST_KEPT_RANGES || start + needed > most ||
        work->count * (work->model->features / BLOCK) > most)
        start = work->range_count = 0;
    TRY(RESERVE(work->rows, work->rows_capacity, MIN(start + needed, most) * size));
    *out = work->ranges + work->range_count++;
    **out = (kept_range){work->first, work->length, start, 0};
    return CPGD_OK;
}

static cpgd_status begin(block_walk *walk, sampler *work, size_t count, const double *points)
{
    TRY(set_points(work, count, points));
    TRY(find_range(work, &walk->kept));
    walk->work = work;
    walk->first = work->first;
    walk->length = walk->offset = walk->filled = 0;
    return CPGD_OK;
}

static bool next_block(block_walk *walk)
{
    walk->first += walk->length;
    walk->offset += walk->length;
    walk->length = MIN(BLOCK - walk->first % BLOCK, walk->work->length - walk->offset);
    return walk->length > 0;
}

/* NULL outside the block's window. Every pass asks for each point in turn, so the place in that
 * sequence is all the key that the cache needs. */
static const double *rows_of(block_walk *walk, size_t i)
{
    sampler *work = walk->work;
    const sampled *model = work->model;
    const double *point = work->points + i * model->coordinates;
    if (model->windows) {
        const double *window = model->windows + 2 * (walk->first / BLOCK);
        if (*point < window[0] || *point > window[1])
            return NULL;
    }
    const size_t turn = walk->filled++, place = walk->kept->start + turn,
                 size = model->rows * BLOCK;
    const bool fits = (place + 1) * size <= work->rows_capacity;
    double *rows = fits ? work->rows + place * size : walk->spare;
    if (turn >= walk->kept->held) {
        model->fill(model, point, walk->first, walk->length, rows);
        walk->kept->held += fits;
    }
    return rows;
}

int cpgd__sampled_forward(void *workspace, size_t count, const double *points, const double *masses,
                          double *f)
{
    block_walk walk;
    TRY(begin(&walk, workspace, count, points));
    const dense_kernels *dense = DENSE;
    ZERO(f, walk.work->length);
    while (next_block(&walk))
        for (size_t i = 0; i < count; i++) {
            const double *rows = rows_of(&walk, i);
            if (rows)
                dense->add_scaled(walk.length, masses[i], rows, f + walk.offset);
        }
    return CPGD_OK;
}

/* out[count][width]: the products with g of the `width` terms from `first_term` on. */
static cpgd_status contract(sampler *work, size_t count, const double *points, const double *g,
                            size_t first_term, size_t width, double *out)
{
    block_walk walk;
    TRY(begin(&walk, work, count, points));
    const dense_kernels *dense = DENSE;
    const row_term *terms = work->model->terms + first_term;
    size_t highest = 0;
    for (size_t t = 0; t < width; t++)
        highest = MAX(highest, terms[t].power);
    ZERO(out, count * width);
    while (next_block(&walk)) {
        double scaled[2][BLOCK];
        const double *weights[] = {g + walk.offset, scaled[0], scaled[1]};
        for (size_t power = 0; power < MIN(highest, 2); power++)
            for (size_t k = 0; k < walk.length; k++)
                scaled[power][k] = weights[power][k] * work->model->rates[walk.first + k];
        for (size_t i = 0; i < count; i++) {
            const double *rows = rows_of(&walk, i);
            for (size_t t = 0; rows && t < width; t++)
                out[i * width + t] +=
                    terms[t].sign *
                    dense->dot(walk.length, rows + terms[t].row * BLOCK, weights[terms[t].power]);
        }
    }
    return CPGD_OK;
}

int cpgd__sampled_adjoint(void *workspace, size_t count, const double *points, const double *g,
                          double *values, double *gradients)
{
    const size_t coordinates = ((sampler *)workspace)->model->coordinates;
    TRY(contract(workspace, count, points, g, 0, 1, values));
    if (gradients)
        TRY(contract(workspace, count, points, g, 1, coordinates, gradients));
    return CPGD_OK;
}

int cpgd__sampled_hessian(void *workspace, size_t count, const double *points, const double *g,
                          double *out)
{
    const size_t coordinates = ((sampler *)workspace)->model->coordinates;
    return contract(workspace, count, points, g, 1 + coordinates, coordinates * coordinates, out);
}

static void write_term(const block_walk *walk, const row_term *term, const double *rows,
                       double *out)
{
    if (!rows) {
        ZERO(out, walk->length);
        return;
    }
    for (size_t k = 0; k < walk->length; k++)
        out[k] = term->sign * rows[term->row * BLOCK + k];
    for (size_t power = 0; power < term->power; power++)
        for (size_t k = 0; k < walk->length; k++)
            out[k] *= walk->work->model->rates[walk->first + k];
}

/* out[count][width][length]: the `width` terms from `first_term` on. */
static cpgd_status expand(sampler *work, size_t count, const double *points, size_t first_term,
                          size_t width, double *out)
{
    block_walk walk;
    TRY(begin(&walk, work, count, points));
    while (next_block(&walk))
        for (size_t i = 0; i < count; i++) {
            const double *rows = rows_of(&walk, i);
            for (size_t t = 0; t < width; t++)
                write_term(&walk, work->model->terms + first_term + t, rows,
                           out + (i * width + t) * work->length + walk.offset);
        }
    return CPGD_OK;
}

static int phi(void *workspace, size_t count, const double *points, double *out)
{
    return expand(workspace, count, points, 0, 1, out);
}

static int grad_phi(void *workspace, size_t count, const double *points, double *out)
{
    return expand(workspace, count, points, 1, ((sampler *)workspace)->model->coordinates, out);
}

cpgd_status cpgd__sampled_model(cpgd_model_ops ops, sampled *model, cpgd_model **out)
{
    ops.struct_size = sizeof ops;
    ops.phi = phi;
    ops.grad_phi = grad_phi;
    ops.forward = ops.forward ? ops.forward : cpgd__sampled_forward;
    ops.adjoint = ops.adjoint ? ops.adjoint : cpgd__sampled_adjoint;
    ops.hessian = ops.hessian ? ops.hessian : cpgd__sampled_hessian;
    ops.select = select_range;
    ops.flags = CPGD_CONCURRENT;
    return cpgd__model_built_in(&ops, model, model->coordinates, model->features, out);
}
