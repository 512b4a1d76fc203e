#include "base/sparse.h"

#include "base/linalg.h"
#include "base/ordering.h"

#define NONE UINT32_MAX

/* From this many unknowns on, LAPACK factors a full matrix faster than the block kernels. */
enum { LAPACK_UNKNOWNS = 600 };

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

void cpgd__matrix_times(const block_matrix *matrix, const double *x, double *y)
{
    const size_t q = matrix->width;
    const double *block = matrix->blocks;
    ZERO(y, matrix->nodes * q);
    for (size_t p = 0; p < matrix->count; p++) {
        const size_t i = matrix->pairs[2 * p] * q, j = matrix->pairs[2 * p + 1] * q;
        for (size_t a = 0; a < q; a++, block += q) {
            const double mirrored = i != j ? x[i + a] : 0;
            double sum = 0;
            for (size_t b = 0; b < q; b++) {
                sum += block[b] * x[j + b];
                y[j + b] += block[b] * mirrored;
            }
            y[i + a] += sum;
        }
    }
}

/* Sorts the matrix's blocks by the earlier, or else the later, turn of their two nodes. */
static void sort_entries(const cholesky *self, bool by_later, size_t *starts, size_t *entries)
{
    const block_matrix *matrix = self->matrix;
    ZERO(starts, matrix->nodes + 2);
    for (int filling = 0; filling < 2; filling++) {
        for (size_t p = 0; p < matrix->count; p++) {
            const size_t i = self->rank[matrix->pairs[2 * p]];
            const size_t j = self->rank[matrix->pairs[2 * p + 1]];
            const size_t key = by_later ? MAX(i, j) : MIN(i, j);
            if (filling)
                entries[starts[key + 1]++] = p;
            else
                starts[key + 2]++;
        }
        for (size_t k = 0; k < matrix->nodes && !filling; k++)
            starts[k + 2] += starts[k + 1];
    }
}

/* Row i of L is what the matrix's row reaches by climbing the elimination tree. Without
 * `l.rows` this only counts each column's blocks, into `lengths`. */
static void trace_rows(cholesky *self, uint32_t *parent, uint32_t *seen, uint32_t *lengths)
{
    block_factor *l = &self->l;
    size_t total = 0;
    for (uint32_t i = 0; i < l->nodes; i++) {
        parent[i] = NONE;
        seen[i] = i;
        lengths[i] = 1;
        if (l->rows)
            l->rows[l->starts[i]] = i;
        for (size_t e = self->entry_starts[i]; e < self->entry_starts[i + 1]; e++) {
            const size_t *pair = self->matrix->pairs + 2 * self->entries[e];
            uint32_t k = MIN(self->rank[pair[0]], self->rank[pair[1]]);
            for (; seen[k] != i; k = parent[k], total++) {
                seen[k] = i;
                parent[k] = MIN(parent[k], i);
                if (l->rows) {
                    l->rows[l->starts[k] + lengths[k]] = i;
                    l->columns[total] = k;
                    l->places[total] = lengths[k];
                }
                lengths[k]++;
            }
        }
        l->row_starts[i + 1] = total;
    }
}

static cpgd_status find_pattern(arena *scratch, cholesky *self)
{
    block_factor *l = &self->l;
    SCRATCH(scratch, uint32_t, marks, 3 * l->nodes);
    uint32_t *lengths = marks + 2 * l->nodes;
    TAKE(scratch, l->starts, l->nodes + 1);
    TAKE(scratch, l->row_starts, l->nodes + 1);
    TAKE(scratch, self->entry_starts, l->nodes + 2);
    TAKE(scratch, self->entries, self->matrix->count);
    l->starts[0] = l->row_starts[0] = 0;
    sort_entries(self, true, self->entry_starts, self->entries);
    trace_rows(self, marks, marks + l->nodes, lengths);
    for (size_t j = 0; j < l->nodes; j++)
        l->starts[j + 1] = l->starts[j] + lengths[j];
    const size_t blocks = l->starts[l->nodes];
    TAKE(scratch, l->rows, blocks);
    TAKE(scratch, l->columns, blocks);
    TAKE(scratch, l->places, blocks);
    TAKE(scratch, l->values, size_product(blocks, l->width * l->height));
    trace_rows(self, marks, marks + l->nodes, lengths);
    sort_entries(self, false, self->entry_starts, self->entries);
    return CPGD_OK;
}

cpgd_status cpgd__cholesky_plan(arena *scratch, const block_matrix *matrix, size_t pinned,
                                cholesky *out)
{
    const size_t nodes = matrix->nodes, q = matrix->width, height = 4 * divide_up(q, 4);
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
    const bool full = matrix->count >= nodes * nodes / 3;
    if (!full)
        TRY(cpgd__minimum_degree(scratch, nodes - pinned, matrix->count, matrix->pairs,
                                 out->order));
    else if (nodes * q >= LAPACK_UNKNOWNS)
        TAKE(scratch, out->dense, size_product(nodes * q, nodes * q));
    for (uint32_t turn = 0; turn < nodes; turn++)
        out->rank[out->order[turn]] = turn;
    return find_pattern(scratch, out);
}

static void load_column(cholesky *self, size_t j)
{
    const block_matrix *matrix = self->matrix;
    const size_t q = matrix->width, h = self->l.height;
    for (size_t e = self->entry_starts[j]; e < self->entry_starts[j + 1]; e++) {
        const size_t *pair = matrix->pairs + 2 * self->entries[e];
        const double *block = matrix->blocks + self->entries[e] * q * q;
        const bool flipped = self->rank[pair[0]] == j;
        const size_t row_step = flipped ? 1 : q, column_step = flipped ? q : 1;
        double *target = self->work + self->rank[pair[flipped]] * q * h;
        for (size_t b = 0; b < q; b++)
            for (size_t a = 0; a < q; a++)
                target[b * h + a] += block[a * row_step + b * column_step];
    }
    for (size_t b = 0; b < q; b++)
        self->work[(j * q + b) * h + b] += self->diagonal[self->order[j] * q + b];
}

static void factor_blocks(cholesky *self)
{
    const block_factor *l = &self->l;
    for (size_t j = 0; j < l->nodes; j++) {
        if (!self->stale[j])
            continue;
        load_column(self, j);
        self->negative += BLOCKS->eliminate(l, j, self->work);
        self->stale[j] = false;
        if (l->starts[j] + 1 < l->starts[j + 1])
            self->stale[l->rows[l->starts[j] + 1]] = true;
    }
}

/* False for a singular matrix, which only the block kernels can take. */
static bool factor_dense(cholesky *self)
{
    const block_matrix *matrix = self->matrix;
    const size_t q = matrix->width, size = matrix->nodes * q;
    if (!memchr(self->stale, true, matrix->nodes))
        return true;
    ZERO(self->dense, size * size);
    for (size_t p = 0; p < matrix->count; p++) {
        double *corner = self->dense + (matrix->pairs[2 * p] * size + matrix->pairs[2 * p + 1]) * q;
        for (size_t a = 0; a < q; a++)
            for (size_t b = 0; b < q; b++)
                corner[a * size + b] += matrix->blocks[(p * q + a) * q + b];
    }
    for (size_t k = 0; k < size; k++)
        self->dense[k * size + k] += self->diagonal[k];
    const bool done = cpgd__cholesky(size, self->dense);
    memset(self->stale, !done, matrix->nodes);
    return done;
}

void cpgd__cholesky_apply(cholesky *self, double *x)
{
    const size_t nodes = self->l.nodes, q = self->l.width, h = self->l.height;
    if (self->dense && factor_dense(self)) {
        cpgd__cholesky_solve(nodes * q, self->dense, 1, x);
        return;
    }
    self->dense = NULL;
    factor_blocks(self);
    for (size_t v = 0; v < nodes; v++)
        for (size_t a = 0; a < q; a++)
            self->work[self->rank[v] * h + a] = x[v * q + a];
    BLOCKS->solve(&self->l, self->work);
    for (size_t v = 0; v < nodes; v++)
        for (size_t a = 0; a < q; a++)
            x[v * q + a] = self->work[self->rank[v] * h + a];
    ZERO(self->work, nodes * h);
}
