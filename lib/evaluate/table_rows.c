/* A table's rows: sparse, in single precision, and kept in blocks while the cache limit allows. */
#include "evaluate/kept.h"
#include "evaluate/operator.h"
#include "evaluate/rows.h"
#include "evaluate/scan.h"
#include "evaluate/table_factors.h"
#include "evaluate/total.h"
#include "simd/dense.h"

enum { BLOCK_ENTRIES = 1 << 16, FEWEST_ROWS = 4, MOST_ROWS = 256 };

/* Of a row's peak. It is also above the rounding of the entries that stay. */
static const double dropped_share = 1e-6;

typedef struct table_block {
    double *peaks;    /* [rows], by which each was divided. This starts the one allocation */
    uint32_t *ends;   /* [rows] */
    uint32_t *starts; /* [chunks] */
    float *values;    /* [chunks][CHUNK] */
} table_block;

typedef struct application {
    table *table;
    const float *g;      /* divided by `unit`, and padded to a whole chunk */
    double unit, *peaks; /* the second has the largest of each block */
} application;

/* A block as it is being filled, with room for rows that are dense. */
typedef struct filling {
    table_block block;
    size_t chunks;
} filling;

static cpgd_status store_row(worker *w, void *context, size_t i, const row_runs *row)
{
    filling *s = context;
    packed_rows *packed = &w->own->spare_rows;
    TRY(cpgd__pack_alone(w, row, dropped_share, s->block.peaks + i));
    const double peak = s->block.peaks[i];
    COPY(s->block.starts + s->chunks, packed->starts, packed->chunks);
    ROWS->narrow(packed->chunks * CHUNK, isnormal(peak) ? 1 / peak : 0, packed->values,
                 s->block.values + s->chunks * CHUNK);
    s->block.ends[i] = (uint32_t)(s->chunks += packed->chunks);
    return CPGD_OK;
}

static size_t block_bytes(size_t rows, size_t chunks)
{
    return rows * (sizeof(double) + sizeof(uint32_t)) +
           chunks * (sizeof(uint32_t) + sizeof(float[CHUNK]));
}

static table_block block_at(void *memory, size_t rows, size_t chunks)
{
    uint32_t *ends = (uint32_t *)((double *)memory + rows);
    return (table_block){memory, ends, ends + rows, (float *)(ends + rows + chunks)};
}

/* Which blocks are kept may depend on the threads, but the values do not depend on that. */
static cpgd_status keep_block(worker *w, table *self, size_t rows, const filling *s,
                              table_block *out)
{
    const size_t bytes = block_bytes(rows, s->chunks);
    if (atomic_fetch_add(&self->bytes, bytes) + bytes > table_room(w)) {
        atomic_fetch_sub(&self->bytes, bytes);
        w->space->is_cache_full = true;
        return CPGD_OK;
    }
    unsigned char *memory = NULL;
    TRY(RESIZE(memory, bytes));
    *out = block_at(memory, rows, s->chunks);
    COPY(out->peaks, s->block.peaks, rows);
    COPY(out->ends, s->block.ends, rows);
    COPY(out->starts, s->block.starts, s->chunks);
    COPY(out->values, s->block.values, s->chunks * CHUNK);
    return CPGD_OK;
}

static cpgd_status apply_block(worker *w, void *context, size_t index)
{
    const application *a = context;
    table *self = a->table;
    const size_t first = index * self->block_size,
                 rows = MIN(self->block_size, self->nodes - first);
    table_block block = self->blocks[index];
    if (!block.peaks) {
        const cpgd_model *model = w->problem->model;
        const size_t most =
            rows * (model->runs ? model->most_entries : divide_up(model->features, CHUNK));
        double *points;
        SCRATCH(w->scratch, unsigned char, memory, block_bytes(rows, most));
        block = block_at(memory, rows, most);
        filling s = {block, 0};
        TRY(cpgd__grid_points(w, self->counts, self->places, first, rows, &points));
        TRY(cpgd__visit_rows(w, rows, points, false, store_row, &s));
        TRY(keep_block(w, self, rows, &s, &self->blocks[index]));
        w->own->counts[CPGD_COUNT_ADJOINT_POINTS] += rows;
    }
    for (size_t i = 0, n = 0; i < rows; n = block.ends[i++])
        self->values[first + i] = block.peaks[i] * a->unit *
                                  ROWS->gather_narrow(block.ends[i] - n, block.starts + n,
                                                      block.values + n * CHUNK, a->g);
    a->peaks[index] = DENSE->largest(rows, block.peaks);
    return CPGD_OK;
}

static cpgd_status apply_rows(worker *w, table *self, const double *field)
{
    const size_t n = w->problem->features;
    if (!self->blocks) {
        self->block_size =
            MAX(MIN(MAX(BLOCK_ENTRIES / MAX(w->space->row_length, 1), FEWEST_ROWS), MOST_ROWS),
                w->space->batch);
        TRY(ALLOCATE(self->blocks, divide_up(self->nodes, self->block_size)));
        self->block_count = divide_up(self->nodes, self->block_size);
    }
    SCRATCH(w->scratch, float, g, n + CHUNK);
    application a = {self, g, .unit = DENSE->largest(n, field)};
    TAKE(w->scratch, a.peaks, self->block_count);
    ROWS->narrow(n, isnormal(a.unit) ? 1 / a.unit : 0, field, g);
    ZERO(g + n, CHUNK);
    TRY(cpgd__parallel(w, self->block_count, apply_block, &a));
    double squares = 0;
    for (size_t k = 0; k < n; k++)
        squares += g[k] * g[k];
    self->error =
        dropped_share * DENSE->largest(self->block_count, a.peaks) * a.unit * sqrt(squares);
    return CPGD_OK;
}

/* Rows are the first choice, since they see phi at every node. */
static cpgd_status apply_own_part(worker *w, table *self, const double *g)
{
    const bool is_dense = !w->space->has_sparse_rows && !w->problem->model->runs;
    const bool fits =
        size_product(self->nodes, w->problem->features) <= table_room(w) / sizeof(float);
    if (is_dense && !fits && !self->blocks && !self->factors)
        TRY(cpgd__factor_table(w, self));
    return self->factors ? cpgd__apply_factors(w, self, g) : apply_rows(w, self, g);
}

static cpgd_status apply_field(worker *w, table *self, const double *g)
{
    self->error = 0;
    if (!w->problem->model->ops.phi || OFFERS(w->problem, scan))
        return cpgd__scan(w, g, self->counts, self->places, self->values);
    return TOTAL(w, apply_own_part(w, self, g), {self->values, self->nodes}, {&self->error, 1});
}

/* An error in the vector of fields changes its square by at most twice that times its norm. */
static cpgd_status apply_norm(worker *w, table *self)
{
    const problem one = with_fields(*w->problem, 1);
    worker view = view_of(w, &one);
    SCRATCH(w->scratch, double, sums, self->nodes);
    const arena_mark mark = mark_of(w->scratch);
    double error = 0;
    ZERO(sums, self->nodes);
    for (size_t j = 0; j < w->problem->fields; j++) {
        start_scans(w);
        TRY(apply_field(&view, self, self->g + j * one.features));
        cpgd__release(w->scratch, mark);
        for (size_t e = 0; e < self->nodes; e++)
            sums[e] -= self->values[e] * self->values[e];
        error = hypot(error, self->error);
    }
    COPY(self->values, sums, self->nodes);
    self->error = error * (error + 2 * sqrt(DENSE->largest(self->nodes, sums)));
    return CPGD_OK;
}

cpgd_status cpgd__apply_table(worker *w, table *self)
{
    return w->problem->takes_norm ? apply_norm(w, self) : apply_field(w, self, self->g);
}

void cpgd__drop_table_rows(table *self)
{
    for (size_t b = 0; b < self->block_count; b++)
        free(self->blocks[b].peaks);
    free(self->blocks);
    cpgd__factors_free(hand_over(&self->factors));
    self->blocks = NULL;
    self->block_count = 0;
    atomic_store(&self->bytes, 0);
}
