/* K for atoms with amplitudes. Snapshots do not interact, and each sees the same rows of phi, so
 * all of K follows from the blocks of one snapshot's components. */
#include "evaluate/amplitudes.h"
#include "evaluate/interaction.h"
#include "evaluate/rows.h"
#include "linalg/blas.h"
#include "simd/dense.h"

bool cpgd__components_fit(const worker *w, size_t atoms)
{
    const lifting *of = w->problem->model->amplitudes;
    const size_t rows = atoms * snapshot_rank(of) * (of->manifold->dimension + 1);
    return size_product(rows, MAX(w->space->all_features / of->snapshots, rows)) <= LARGEST_PRODUCT;
}

cpgd_status cpgd__component_rows(worker *w, const local *at, size_t dimension, double **rows)
{
    const lifting *of = w->problem->model->amplitudes;
    problem base = with_fields(base_problem(w->problem), 1);
    base.dimension = dimension;
    worker view = base_view(w, &base);
    const size_t n = of->samples, q = dimension + 1, width = snapshot_rank(of) * q;
    TAKE(w->scratch, *rows, at->count * width * n);
    const arena_mark mark = mark_of(w->scratch);
    SCRATCH(w->scratch, double, base_rows, at->count * q * base.features);
    TRY(cpgd__atom_rows(&view, at, base_rows));
    ZERO(*rows, at->count * width * n);
    for (size_t row = 0; row < at->count * width; row++)
        cpgd__add_component(of, row % width / q,
                            base_rows + (row / width * q + row % q) * base.features,
                            *rows + row * n);
    cpgd__release(w->scratch, mark);
    return CPGD_OK;
}

cpgd_status cpgd__snapshot_products(worker *w, size_t count, const double *rows, const double *h,
                                    double tolerance, double *out)
{
    const size_t n = w->problem->model->amplitudes->samples;
    const arena_mark mark = mark_of(w->scratch);
    SCRATCH(w->scratch, double, root, n);
    SCRATCH(w->scratch, double, scaled, count * n);
    for (size_t e = 0; e < n; e++)
        root[e] = sqrt(MAX(h[e], 0));
    for (size_t row = 0; row < count; row++)
        for (size_t e = 0; e < n; e++)
            scaled[row * n + e] = root[e] * rows[row * n + e];
    ZERO(out, count * count);
    TRY(cpgd__add_gram(w->scratch, count, n, scaled, tolerance, out));
    cpgd__release(w->scratch, mark);
    return CPGD_OK;
}

/* Sparse rows as they are turned into those of components, which lie in aligned chunks. */
typedef struct repacking {
    const lifting *of;
    const double *h;
    size_t *places; /* [chunks of a snapshot]: of each in `packed`, if an atom has touched it */
    double *column; /* [dimension + 1] */
    packed_rows packed;
} repacking;

/* Adds the `column` of one feature of the base model to the atom whose chunks start at `first`. */
static void repack_feature(repacking *s, size_t feature, size_t first)
{
    packed_rows *to = &s->packed;
    const size_t sample = feature % s->of->samples, q = s->of->manifold->dimension + 1;
    size_t *place = s->places + sample / CHUNK;
    if (*place < first || *place >= to->chunks) {
        *place = to->chunks++;
        to->starts[*place] = (uint32_t)(sample - sample % CHUNK);
        ZERO(to->values + *place * to->parts * CHUNK, to->parts * CHUNK);
    }
    for (size_t turned = 0; turned < s->of->numbers; turned++) {
        const size_t target = sample ^ turned,
                     j = feature / s->of->samples * s->of->numbers + turned;
        const double scale = (turned & sample ? -1 : 1) * sqrt(MAX(s->h[target], 0));
        for (size_t a = 0; a < q; a++)
            to->values[(*place * to->parts + j * q + a) * CHUNK + target % CHUNK] +=
                scale * s->column[a];
    }
}

/* The worker sees the base problem. */
static cpgd_status sparse_blocks(worker *w, repacking *s, const local *at, bool own_only,
                                 block_matrix *out)
{
    enum { MOST_TOUCHED = 4 }; /* by a chunk that runs from one basis row into the next */
    const size_t chunks = divide_up(s->of->samples, CHUNK);
    const packed_rows *rows;
    TRY(cpgd__sparse_rows(w, at->count, at->points, &rows));
    s->packed = (packed_rows){at->count, .parts = out->width};
    TAKE(w->scratch, s->packed.ends, at->count);
    TAKE(w->scratch, s->packed.starts, MOST_TOUCHED * rows->chunks);
    TAKE(w->scratch, s->packed.values, MOST_TOUCHED * rows->chunks * out->width * CHUNK);
    TAKE(w->scratch, s->places, chunks);
    TAKE(w->scratch, s->column, w->problem->dimension + 1);
    memset(s->places, 0xFF, chunks * sizeof *s->places);
    for (size_t i = 0, m = 0; i < at->count; s->packed.ends[i++] = s->packed.chunks)
        for (const size_t first = s->packed.chunks; m < rows->ends[i]; m++)
            for (size_t e = 0; e < CHUNK; e++) {
                cpgd__local_convert(w->problem, at, i, 1,
                                    rows->values + m * rows->parts * CHUNK + e, CHUNK, s->column,
                                    1);
                repack_feature(s, rows->starts[m] + e, first);
            }
    return cpgd__packed_products(w, &s->packed, chunks * CHUNK, own_only, out);
}

bool cpgd__has_lifted_blocks(const worker *w, size_t atoms)
{
    const lifting *of = w->problem->model->amplitudes;
    return of && (snapshot_rank(of) == 1 || w->space->base->has_sparse_rows ||
                  cpgd__components_fit(w, atoms));
}

/* K for one snapshot, as if each of its components were an atom by itself. So a block has a run of
 * dimension + 1 rows for each. */
static cpgd_status component_blocks(worker *w, const local *at, const double *h, double tolerance,
                                    bool own_only, block_matrix *out)
{
    const lifting *of = w->problem->model->amplitudes;
    const problem base = with_fields(base_problem(w->problem), 1);
    worker view = base_view(w, &base);
    const size_t width = snapshot_rank(of) * (base.dimension + 1), size = at->count * width;
    cpgd__matrix_reset(out, at->count, width);
    if (snapshot_rank(of) == 1)
        return cpgd__atom_blocks(&view, at, h, tolerance, own_only, out);
    if (view.space->has_sparse_rows)
        return sparse_blocks(&view, &(repacking){of, .h = h}, at, own_only, out);
    double *rows;
    TRY(cpgd__component_rows(w, at, base.dimension, &rows));
    SCRATCH(w->scratch, double, dense, size * size);
    TRY(cpgd__snapshot_products(w, size, rows, h, tolerance, dense));
    TRY(cpgd__split_dense(dense, at->count, at->count, out));
    out->count = own_only ? at->count : out->count;
    return CPGD_OK;
}

/* Each column of an atom is a combination of its components, or of their derivatives along one
 * vector of the physical frame. */
typedef struct lifted_columns {
    const lifting *of;
    const local *at;
    double *half; /* [the width of a block of components][width] */
} lifted_columns;

static size_t derivative_in(const lifted_columns *s, size_t column)
{
    return column <= s->of->manifold->dimension ? column : 0;
}

static const double *weights_of(const lifted_columns *s, size_t i, size_t column)
{
    const cpgd_manifold *base = s->of->manifold;
    const size_t c = base->coordinates + s->of->size, d = base->dimension + s->of->size - 1;
    return base->coordinates + (column <= base->dimension
                                    ? s->at->points + i * c
                                    : s->at->frames + (i * d + column - 1) * c);
}

static void add_snapshot(const lifted_columns *s, size_t snapshot, const size_t *pair,
                         const double *from, size_t width, double *block)
{
    const size_t rank = snapshot_rank(s->of), q = s->of->manifold->dimension + 1, wide = rank * q;
    ZERO(s->half, wide * width);
    for (size_t b = 0; b < width; b++) {
        const double *weights = weights_of(s, pair[1], b) + snapshot * rank;
        for (size_t e = 0; e < wide; e++)
            for (size_t j = 0; j < rank; j++)
                s->half[e * width + b] += from[e * wide + j * q + derivative_in(s, b)] * weights[j];
    }
    for (size_t a = 0; a < width; a++) {
        const double *weights = weights_of(s, pair[0], a) + snapshot * rank;
        for (size_t j = 0; j < rank; j++)
            DENSE->add_scaled(width, weights[j], s->half + (j * q + derivative_in(s, a)) * width,
                              block + a * width);
    }
}

/* Snapshots nearly always share a pattern, so the search goes on from the last `*place`. */
static cpgd_status find_block(block_matrix *out, const size_t *pair, size_t *place)
{
    for (size_t left = out->count; left; left--, ++*place) {
        *place %= out->count;
        if (out->pairs[2 * *place] == pair[0] && out->pairs[2 * *place + 1] == pair[1])
            return CPGD_OK;
    }
    *place = out->count;
    TRY(cpgd__matrix_reserve(out, 1));
    cpgd__matrix_append(out, pair[0], pair[1]);
    return CPGD_OK;
}

static cpgd_status physical_atoms(worker *w, const local *at, local *out)
{
    const problem *p = w->problem;
    const size_t c = physical_manifold(p)->coordinates, d = physical_manifold(p)->dimension;
    double *points;
    TRY(cpgd__physical_points(w, at->count, at->points, &points));
    *out = (local){at->count, points, .signs = at->signs};
    TAKE(w->scratch, out->frames, at->count * d * c);
    for (size_t i = 0; i < at->count; i++)
        copy_columns(d, c, at->frames + i * p->dimension * p->coordinates, p->coordinates,
                     out->frames + i * d * c, c);
    return CPGD_OK;
}

cpgd_status cpgd__lifted_blocks(worker *w, const local *at, const double *h, double tolerance,
                                bool own_only, block_matrix *out)
{
    lifted_columns s = {w->problem->model->amplitudes, .at = at};
    const size_t n = s.of->samples, width = out->width;
    SCOPED(cpgd__matrix_free) block_matrix part = {0};
    local physical;
    TRY(physical_atoms(w, at, &physical));
    TAKE(w->scratch, s.half, width * snapshot_rank(s.of) * (s.of->manifold->dimension + 1));
    const arena_mark mark = mark_of(w->scratch);
    for (size_t snapshot = 0; snapshot < s.of->snapshots; snapshot++, h += n) {
        TRY(cpgd__check_time(w));
        if (!snapshot || memcmp(h, h - n, n * sizeof *h) != 0)
            TRY(component_blocks(w, &physical, h, tolerance, own_only, &part));
        cpgd__release(w->scratch, mark);
        TRY(snapshot ? CPGD_OK : cpgd__matrix_reserve(out, part.count));
        for (size_t b = 0; b < part.count && !snapshot; b++)
            cpgd__matrix_append(out, part.pairs[2 * b], part.pairs[2 * b + 1]);
        for (size_t b = 0, place = 0; b < part.count; b++) {
            TRY(find_block(out, part.pairs + 2 * b, &place));
            add_snapshot(&s, snapshot, part.pairs + 2 * b,
                         part.blocks + b * part.width * part.width, width,
                         out->blocks + place * width * width);
        }
    }
    return CPGD_OK;
}
