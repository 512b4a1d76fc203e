/* K for atoms with amplitudes. Snapshots do not interact, and each sees the same rows of phi, so
 * all of K follows from the blocks of one snapshot's components. */
#include "evaluate/amplitudes.h"
#include "evaluate/interaction.h"
#include "linalg/blas.h"
#include "simd/dense.h"

bool cpgd__has_component_blocks(const worker *w, size_t atoms)
{
    const lifting *of = w->problem->model->amplitudes;
    const size_t rank = snapshot_rank(of), rows = atoms * rank * (of->manifold->dimension + 1);
    return rank == 1 ||
           size_product(rows, MAX(w->space->all_features / of->snapshots, rows)) <= LARGEST_PRODUCT;
}

/* The worker sees the base problem. */
static cpgd_status multiply_components(worker *w, const lifting *of, const local *at,
                                       const double *h, double tolerance, block_matrix *out)
{
    const size_t n = of->samples, features = w->problem->features, q = w->problem->dimension + 1;
    const size_t size = at->count * out->width;
    SCRATCH(w->scratch, double, root, n);
    SCRATCH(w->scratch, double, base_rows, at->count * q * features);
    SCRATCH(w->scratch, double, rows, size * n);
    SCRATCH(w->scratch, double, dense, size * size);
    TRY(cpgd__atom_rows(w, at, base_rows));
    ZERO(rows, size * n);
    ZERO(dense, size * size);
    for (size_t e = 0; e < n; e++)
        root[e] = sqrt(MAX(h[e], 0));
    for (size_t row = 0; row < size; row++) {
        const double *from = base_rows + (row / out->width * q + row % q) * features;
        cpgd__add_component(of, row % out->width / q, from, rows + row * n);
        for (size_t e = 0; e < n; e++)
            rows[row * n + e] *= root[e];
    }
    TRY(cpgd__add_gram(w->scratch, size, n, rows, tolerance, dense));
    return cpgd__split_dense(dense, at->count, at->count, out);
}

cpgd_status cpgd__component_blocks(worker *w, const local *at, const double *h, double tolerance,
                                   bool own_only, block_matrix *out)
{
    const lifting *of = w->problem->model->amplitudes;
    const problem base = with_fields(base_problem(w->problem), 1);
    worker view = base_view(w, &base);
    const arena_mark mark = mark_of(w->scratch);
    cpgd__matrix_reset(out, at->count, snapshot_rank(of) * (base.dimension + 1));
    TRY(snapshot_rank(of) == 1 ? cpgd__atom_blocks(&view, at, h, tolerance, own_only, out)
                               : multiply_components(&view, of, at, h, tolerance, out));
    cpgd__release(w->scratch, mark);
    return CPGD_OK;
}

/* Each column of an atom is a combination of its components, or of their derivatives along one
 * vector of the physical frame. */
typedef struct lifted_columns {
    const lifting *of;
    const local *at;
    double *half; /* [width][the width of a component block] */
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
    ZERO(s->half, width * wide);
    for (size_t a = 0; a < width; a++) {
        const double *weights = weights_of(s, pair[0], a) + snapshot * rank;
        for (size_t j = 0; j < rank; j++)
            for (size_t e = 0; e < wide; e++)
                s->half[e * width + a] +=
                    weights[j] * from[(j * q + derivative_in(s, a)) * wide + e];
    }
    for (size_t b = 0; b < width; b++) {
        const double *weights = weights_of(s, pair[1], b) + snapshot * rank;
        for (size_t j = 0; j < rank; j++) {
            const double *column = s->half + (j * q + derivative_in(s, b)) * width;
            for (size_t a = 0; a < width; a++)
                block[a * width + b] += weights[j] * column[a];
        }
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
    for (size_t snapshot = 0; snapshot < s.of->snapshots; snapshot++, h += n) {
        TRY(cpgd__check_time(w));
        if (!snapshot || memcmp(h, h - n, n * sizeof *h) != 0)
            TRY(cpgd__component_blocks(w, &physical, h, tolerance, own_only, &part));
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
