#include "linalg/sparse.h"

#include "linalg/blas.h"
#include "linalg/ordering.h"

#include <float.h>

#define NONE UINT32_MAX

/* From this many unknowns on, LAPACK factors a full matrix faster than the block kernels. */
enum { LAPACK_UNKNOWNS = 600 };

/* So many products of blocks take some tens of milliseconds, and then the watch is checked. */
enum { WATCHED_PRODUCTS = 1 << 18 };

/* With nodes^2 blocks over this, two thirds of the triangle, no order keeps the factor sparse. */
enum { FULL_DIVISOR = 3 };

/* So few hubs are simply eliminated last, which spares the ordering their long lists. */
enum { FEW_HUBS = 16 };

void cpgd__matrix_reset(block_matrix *matrix, size_t nodes, size_t width)
{
    matrix->nodes = nodes;
    matrix->width = width;
    matrix->count = 0;
}

void cpgd__matrix_free(block_matrix *matrix)
{
    free(matrix->pairs);
    free(matrix->blocks);
}

cpgd_status cpgd__matrix_reserve(block_matrix *matrix, size_t more)
{
    const size_t count = matrix->count + more;
    TRY(RESERVE(matrix->pairs, matrix->pair_capacity, size_product(count, 2)));
    return RESERVE(matrix->blocks, matrix->block_capacity,
                   size_product(count, matrix->width * matrix->width));
}

double *cpgd__matrix_append(block_matrix *matrix, size_t row, size_t column)
{
    const size_t p = matrix->count++, area = matrix->width * matrix->width;
    matrix->pairs[2 * p] = row;
    matrix->pairs[2 * p + 1] = column;
    ZERO(matrix->blocks + p * area, area);
    return matrix->blocks + p * area;
}

SIZED void times(size_t q, const block_matrix *matrix, const double *restrict x, double *restrict y)
{
    const double *restrict block = matrix->blocks;
    for (size_t p = 0; p < matrix->count; p++, block += q * q) {
        const size_t i = matrix->pairs[2 * p] * q, j = matrix->pairs[2 * p + 1] * q;
        for (size_t a = 0; a < q; a++) {
            double row = 0, column = 0;
            for (size_t b = 0; b < q; b++) {
                row += block[a * q + b] * x[j + b];
                column += block[b * q + a] * x[i + b];
            }
            y[i + a] += row;
            y[j + a] += i != j ? column : 0;
        }
    }
}

void cpgd__matrix_times(const block_matrix *matrix, const double *x, double *y)
{
    ZERO(y, matrix->nodes * matrix->width);
    WITH_WIDTH(times, matrix->width, matrix, x, y);
}

void cpgd__matrix_expand(const block_matrix *matrix, size_t size, double *dense)
{
    const size_t q = matrix->width;
    ZERO(dense, size * size);
    for (size_t p = 0; p < matrix->count; p++) {
        double *corner = dense + (matrix->pairs[2 * p] * size + matrix->pairs[2 * p + 1]) * q;
        for (size_t a = 0; a < q; a++)
            for (size_t b = 0; b < q; b++)
                corner[a * size + b] += matrix->blocks[(p * q + a) * q + b];
    }
}

/* One of the matrix's blocks, at its place in the order of elimination. */
typedef struct entry {
    size_t block;
    uint32_t row : 31, flipped : 1, column;
} entry;

static entry entry_of(const cholesky *self, size_t p)
{
    const uint32_t i = self->rank[self->matrix->pairs[2 * p]];
    const uint32_t j = self->rank[self->matrix->pairs[2 * p + 1]];
    return (entry){p, MAX(i, j), i < j, MIN(i, j)};
}

/* Sorts the matrix's blocks by columns into `entries`, and their columns by rows into `columns`. */
static void sort_entries(const cholesky *self, size_t *row_starts, uint32_t *columns)
{
    const size_t nodes = self->l.nodes, count = self->matrix->count;
    size_t *restrict column_starts = self->entry_starts;
    ZERO(row_starts, nodes + 2);
    ZERO(column_starts, nodes + 2);
    for (size_t p = 0; p < count; p++) {
        const entry e = entry_of(self, p);
        row_starts[e.row + 2]++;
        column_starts[e.column + 2]++;
    }
    for (size_t k = 0; k < nodes; k++) {
        row_starts[k + 2] += row_starts[k + 1];
        column_starts[k + 2] += column_starts[k + 1];
    }
    for (size_t p = 0; p < count; p++) {
        const entry e = entry_of(self, p);
        columns[row_starts[e.row + 1]++] = e.column;
        self->entries[column_starts[e.column + 1]++] = e;
    }
}

/* Row i of L is what the matrix's row reaches by climbing the elimination tree. Sets the pattern
 * by rows, and each column's length in `starts`. */
static cpgd_status trace_rows(arena *scratch, const size_t *starts, const uint32_t *columns,
                              block_factor *l)
{
    SCRATCH(scratch, uint32_t, parent, l->nodes);
    SCRATCH(scratch, uint32_t, seen, l->nodes);
    size_t total = 0, capacity = 0;
    for (uint32_t i = 0; i < l->nodes; i++) {
        if (total + i >= capacity) { /* scratch memory cannot grow in place */
            const uint32_t *old = l->columns;
            capacity = 2 * capacity + 2 * starts[l->nodes] + l->nodes;
            TAKE(scratch, l->columns, capacity);
            COPY(l->columns, old, total);
        }
        parent[i] = NONE;
        seen[i] = i;
        l->starts[i + 1] = 1;
        for (size_t e = starts[i]; e < starts[i + 1]; e++)
            for (uint32_t k = columns[e]; seen[k] != i; k = parent[k]) {
                seen[k] = i;
                parent[k] = MIN(parent[k], i);
                l->columns[total++] = k;
                l->starts[k + 1]++;
            }
        l->row_starts[i + 1] = total;
    }
    return CPGD_OK;
}

static cpgd_status find_pattern(arena *scratch, cholesky *self)
{
    block_factor *l = &self->l;
    SCRATCH(scratch, size_t, row_starts, l->nodes + 2);
    SCRATCH(scratch, uint32_t, columns, self->matrix->count);
    SCRATCH(scratch, uint32_t, filled, l->nodes);
    TAKE(scratch, l->starts, l->nodes + 1);
    TAKE(scratch, l->row_starts, l->nodes + 1);
    TAKE(scratch, self->entry_starts, l->nodes + 2);
    TAKE(scratch, self->entries, self->matrix->count);
    l->starts[0] = l->row_starts[0] = 0;
    sort_entries(self, row_starts, columns);
    TRY(trace_rows(scratch, row_starts, columns, l));
    for (size_t j = 0; j < l->nodes; j++)
        l->starts[j + 1] += l->starts[j];
    const size_t blocks = l->starts[l->nodes];
    TAKE(scratch, l->rows, blocks);
    TAKE(scratch, l->places, blocks);
    TAKE(scratch, l->values, size_product(blocks, l->width * l->height));
    for (uint32_t i = 0; i < l->nodes; i++) {
        l->rows[l->starts[i]] = i;
        filled[i] = 1;
        for (size_t e = l->row_starts[i]; e < l->row_starts[i + 1]; e++) {
            l->places[e] = filled[l->columns[e]]++;
            l->rows[l->starts[l->columns[e]] + l->places[e]] = i;
        }
    }
    return CPGD_OK;
}

cpgd_status cpgd__cholesky_plan(arena *scratch, const block_matrix *matrix, size_t hubs,
                                cholesky *out)
{
    const size_t nodes = matrix->nodes, q = matrix->width, height = whole_vectors(q);
    *out = (cholesky){.matrix = matrix, .l = {.nodes = nodes, .width = q, .height = height}};
    TAKE(scratch, out->diagonal, nodes * q);
    TAKE(scratch, out->order, nodes);
    TAKE(scratch, out->rank, nodes);
    TAKE(scratch, out->stale, nodes);
    TAKE(scratch, out->work, nodes * q * height);
    ZERO(out->diagonal, nodes * q);
    ZERO(out->work, nodes * q * height);
    for (uint32_t v = 0; v < nodes; v++) {
        out->order[v] = v;
        out->stale[v] = true;
    }
    const bool full = matrix->count >= nodes * nodes / FULL_DIVISOR;
    if (!full)
        TRY(cpgd__minimum_degree(scratch, hubs > FEW_HUBS ? nodes : nodes - hubs, matrix->count,
                                 matrix->pairs, out->order));
    else if (nodes * q >= LAPACK_UNKNOWNS)
        TAKE(scratch, out->dense, size_product(nodes * q, nodes * q));
    for (uint32_t turn = 0; turn < nodes; turn++)
        out->rank[out->order[turn]] = turn;
    return find_pattern(scratch, out);
}

SIZED void load_column(size_t q, const cholesky *self, size_t j)
{
    const size_t h = whole_vectors(q);
    for (size_t n = self->entry_starts[j]; n < self->entry_starts[j + 1]; n++) {
        const entry e = self->entries[n];
        const double *restrict block = self->matrix->blocks + e.block * q * q;
        const size_t row_step = e.flipped ? 1 : q, column_step = e.flipped ? q : 1;
        double *restrict target = self->work + e.row * q * h;
        for (size_t b = 0; b < q; b++)
            for (size_t a = 0; a < q; a++)
                target[b * h + a] += block[a * row_step + b * column_step];
    }
    for (size_t b = 0; b < q; b++)
        self->work[(j * q + b) * h + b] += self->diagonal[self->order[j] * q + b];
}

cpgd_status cpgd__cholesky_pace(cholesky *self, size_t j)
{
    const block_factor *l = &self->l;
    const size_t below = l->starts[j + 1] - l->starts[j];
    self->unwatched += below * (below + l->row_starts[j + 1] - l->row_starts[j]);
    if (self->unwatched < WATCHED_PRODUCTS)
        return CPGD_OK;
    self->unwatched = 0;
    return check_watch(self->watch);
}

static cpgd_status factor_blocks(cholesky *self)
{
    const block_factor *l = &self->l;
    for (size_t j = 0; j < l->nodes; j++) {
        if (!self->stale[j])
            continue;
        TRY(cpgd__cholesky_pace(self, j));
        WITH_WIDTH(load_column, l->width, self, j);
        self->negative += BLOCKS->eliminate(l, j, self->work);
        self->stale[j] = false;
        if (l->starts[j] + 1 < l->starts[j + 1])
            self->stale[l->rows[l->starts[j] + 1]] = true;
    }
    return CPGD_OK;
}

/* Gives up `dense` for a singular matrix, which only the block kernels can take. */
static cpgd_status factor_dense(cholesky *self)
{
    const block_matrix *matrix = self->matrix;
    const size_t size = matrix->nodes * matrix->width;
    if (!memchr(self->stale, true, matrix->nodes))
        return CPGD_OK;
    cpgd__matrix_expand(matrix, size, self->dense);
    for (size_t k = 0; k < size; k++) {
        double *pivot = self->dense + k * size + k;
        *pivot += self->diagonal[k];
        *pivot = *pivot == 0 ? DBL_MAX : *pivot; /* as pads the last node of the terms */
    }
    bool is_definite;
    TRY(cpgd__cholesky_watched(size, self->dense, self->watch, &is_definite));
    memset(self->stale, !is_definite, matrix->nodes);
    self->dense = is_definite ? self->dense : NULL;
    return CPGD_OK;
}

cpgd_status cpgd__cholesky_apply(cholesky *self, double *x)
{
    const size_t nodes = self->l.nodes, q = self->l.width, h = self->l.height;
    TRY(self->dense ? factor_dense(self) : CPGD_OK);
    if (self->dense) {
        cpgd__cholesky_solve(nodes * q, self->dense, 1, x);
        return CPGD_OK;
    }
    TRY(factor_blocks(self));
    for (size_t v = 0; v < nodes; v++)
        for (size_t a = 0; a < q; a++)
            self->work[self->rank[v] * h + a] = x[v * q + a];
    BLOCKS->solve(&self->l, self->work);
    for (size_t v = 0; v < nodes; v++)
        for (size_t a = 0; a < q; a++)
            x[v * q + a] = self->work[self->rank[v] * h + a];
    ZERO(self->work, nodes * h);
    return CPGD_OK;
}
