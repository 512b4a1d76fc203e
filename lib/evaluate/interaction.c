/* K comes from the model if it offers it; otherwise from a product of the rows of A, if they fit;
 * otherwise column by column, through forward and adjoint. With a phi callback, or a loss with a
 * full Hessian, it always takes the rows, as many at a time as fit. */
#include "evaluate/interaction.h"

#include "evaluate/amplitudes.h"
#include "evaluate/coupling.h"
#include "evaluate/elimination.h"
#include "evaluate/operator.h"
#include "evaluate/rows.h"
#include "evaluate/terms.h"
#include "evaluate/total.h"
#include "linalg/blas.h"
#include "simd/dense.h"

enum { OWN_BATCH = 8 }; /* atoms whose dense K is formed for the sake of its diagonal */

enum { PRODUCT_BATCH = 64 }; /* rows that go to the loss's Hessian in one call */

static const double own_tolerance = 1e-6;

/* In resolutions. It balances rounding against the error of a second-order difference. */
static const double difference_step = 2e-5;

typedef struct assembly {
    const measure *nu;
    const local *at;
    const double *h; /* the diagonal of the Hessian of R */
    bool diagonal;   /* whether that is all of it */
    double tolerance;
    bool own_only; /* no blocks between atoms are wanted */
} assembly;

cpgd_status cpgd__reach(worker *w, double tolerance, double *radii)
{
    const size_t c = w->problem->coordinates;
    for (size_t k = 0; k < c; k++)
        radii[k] = INFINITY;
    if (!w->space->has_reach)
        return CPGD_OK;
    if (w->space->base) {
        const problem base = with_fields(base_problem(w->problem), 1);
        worker view = base_view(w, &base);
        return cpgd__reach(&view, tolerance, radii);
    }
    cpgd__mark_unwritten(c, radii);
    TRY(select_all(w));
    TRY(w->problem->model->runs ? cpgd__reach_of_runs(w, radii)
                                : CALL_MODEL(w, reach, tolerance, radii));
    for (size_t k = 0; k < c; k++)
        if (!(radii[k] > 0))
            return FAIL(CPGD_ERROR_NUMERIC,
                        "The model's reach is %g for coordinate %zu; it must be positive.",
                        radii[k], k);
    return cpgd__total_extremes(w, -1, c, radii);
}

/* Takes one of the model's blocks from coordinates to the frames of its two atoms. */
static void convert_block(const problem *p, const local *at, const size_t *pair, const double *raw,
                          double *half, double *block)
{
    const size_t wide = p->coordinates + 1, q = p->dimension + 1;
    cpgd__local_convert(p, at, pair[0], wide, raw, wide, half, wide);
    for (size_t a = 0; a < q; a++)
        cpgd__local_convert(p, at, pair[1], 1, half + a * wide, 1, block + a * q, 1);
}

/* A diagonal frame only scales each row and column. */
static cpgd_status flat_scales(worker *w, const local *at, double **scales)
{
    const size_t d = w->problem->dimension;
    TAKE(w->scratch, *scales, at->count * (d + 1));
    for (size_t i = 0; i < at->count; i++)
        for (size_t a = 0; a <= d; a++)
            (*scales)[i * (d + 1) + a] =
                sign_of(at->signs[i]) * (a ? at->frames[(i * d + a - 1) * d + a - 1] : 1);
    return CPGD_OK;
}

SIZED void scale_block(size_t q, const double *restrict rows, const double *restrict columns,
                       const double *restrict raw, double *restrict block)
{
    for (size_t a = 0; a < q; a++)
        for (size_t b = 0; b < q; b++)
            block[a * q + b] = raw[a * q + b] * rows[a] * columns[b];
}

/* `level` is the constant curvature that the model was not told of. */
static cpgd_status convert_blocks(worker *w, const local *at, double level, size_t count,
                                  const size_t *pairs, const double *raw, block_matrix *out)
{
    const problem *p = w->problem;
    const size_t wide = p->coordinates + 1, q = out->width;
    double *scales = NULL;
    SCRATCH(w->scratch, double, half, q * wide);
    if (at->is_diagonal)
        TRY(flat_scales(w, at, &scales));
    for (size_t n = 0; n < count; n++, pairs += 2, raw += wide * wide) {
        const size_t place = pairs[0] == pairs[1] ? pairs[0] : out->count++;
        double *block = out->blocks + place * q * q;
        out->pairs[2 * place] = pairs[0];
        out->pairs[2 * place + 1] = pairs[1];
        if (scales)
            WITH_WIDTH(scale_block, q, scales + pairs[0] * q, scales + pairs[1] * q, raw, block);
        else
            convert_block(p, at, pairs, raw, half, block);
    }
    for (size_t e = 0; level != 1 && e < count * q * q; e++)
        out->blocks[e] *= level;
    return CPGD_OK;
}

static cpgd_status list_pairs(worker *w, const assembly *k, size_t *count, size_t **pairs)
{
    SCRATCH(w->scratch, double, radii, w->problem->coordinates);
    TRY(cpgd__reach(w, k->tolerance, radii));
    neighbours near = {0};
    if (!k->own_only)
        TRY(cpgd__neighbours((geometry){w->problem->manifold, radii, w->scratch}, 1, k->at->count,
                             k->at->points, &near));
    *count = near.count + k->at->count;
    TAKE(w->scratch, *pairs, 2 * *count);
    size_t *next = *pairs;
    for (size_t i = 0, n = 0; i < k->at->count; i++) {
        for (; n < near.count && near.pairs[2 * n] == i; n++) {
            *next++ = i;
            *next++ = near.pairs[2 * n + 1];
        }
        *next++ = i;
        *next++ = i;
    }
    return CPGD_OK;
}

static cpgd_status from_model(worker *w, const assembly *k, block_matrix *out)
{
    const problem *p = w->problem;
    size_t count, *pairs;
    TRY(list_pairs(w, k, &count, &pairs));
    TRY(cpgd__check_time(w));
    const size_t length = size_product(count, (p->coordinates + 1) * (p->coordinates + 1));
    const bool constant = memcmp(k->h, k->h + 1, (p->features - 1) * sizeof *k->h) == 0;
    SCRATCH(w->scratch, double, raw, length);
    TRY(select_all(w));
    cpgd__mark_unwritten(length, raw);
    cpgd__model_watch = p->model->built_in ? cpgd__watch(w) : (watch){0};
    const cpgd_status status = CALL_MODEL(w, interaction, k->at->count, k->at->points,
                                          constant ? NULL : k->h, k->tolerance, count, pairs, raw);
    cpgd__model_watch = (watch){0};
    TRY(status);
    TRY(cpgd__check_output(length, raw, "the model's interaction"));
    TRY(cpgd__matrix_reserve(out, count));
    out->count = k->at->count;
    return convert_blocks(w, k->at, constant ? k->h[0] : 1, count, pairs, raw, out);
}

/* The atoms' rows of A on the selected features, times `scales` unless that is NULL. */
static cpgd_status rows_from_phi(worker *w, const local *at, const double *scales, double *rows)
{
    const size_t c = w->problem->coordinates, d = w->problem->dimension, n = w->own->length;
    const double *phi, *gradients = NULL;
    TRY(cpgd__check_time(w));
    TRY(cpgd__call_phi(w, at->count, at->points, &phi, d ? &gradients : NULL));
    for (size_t i = 0; i < at->count; i++) {
        double *own = rows + i * (d + 1) * n;
        const double sign = sign_of(at->signs[i]);
        COPY(own, phi + i * n, n);
        if (d)
            DENSE->multiply(d, n, c, at->frames + i * d * c, c, gradients + i * c * n, n, own + n,
                            n);
        for (size_t a = 0; a <= d; a++)
            for (size_t e = 0; e < n; e++)
                own[a * n + e] *= scales ? sign * scales[e] : sign;
    }
    return CPGD_OK;
}

/* Adds the selected features' part of A' H A. */
static cpgd_status product_range(worker *w, void *context, double *dense)
{
    const assembly *k = context;
    const size_t n = w->own->length, size = k->at->count * (w->problem->dimension + 1);
    SCRATCH(w->scratch, double, root, n);
    SCRATCH(w->scratch, double, rows, size * n);
    for (size_t e = 0; e < n; e++)
        root[e] = sqrt(MAX(k->h[w->own->first + e], 0));
    TRY(rows_from_phi(w, k->at, root, rows));
    return cpgd__add_gram(w->scratch, size, n, rows, k->tolerance, dense);
}

/* Column `a` of atom i: phi, or its derivative by a one-sided difference of second order. */
static cpgd_status column_of(worker *w, const local *at, size_t i, size_t a, double *column)
{
    const problem *p = w->problem;
    const size_t c = p->coordinates;
    const double sign = sign_of(at->signs[i]);
    const local one = {1, at->points + i * c, .frames = at->frames + i * p->dimension * c};
    double masses[3] = {sign, 0, 0}, step = 0;
    TRY(cpgd__check_time(w));
    SCRATCH(w->scratch, double, points, 3 * c);
    COPY(points, one.points, c);
    /* Against a wall the difference would be pure rounding, and look like a free direction. */
    if (a && DENSE->largest(c, one.frames + (a - 1) * c) == 0)
        return cpgd__forward(w, 0, points, masses, column);
    if (a) {
        TRY(cpgd__local_nudge(w, &one, a - 1, MAX(difference_step, cbrt(w->space->phi_noise)),
                              points + 2 * c, &step));
        TRY(cpgd__local_nudge(w, &one, a - 1, step / 2, points + c, &step));
        masses[0] = -1.5 * sign / step;
        masses[1] = 2 * sign / step;
        masses[2] = -0.5 * sign / step;
    }
    return cpgd__forward(w, a ? 3 : 1, points, masses, column);
}

/* The same product for a model that has only forward, from which the rows of A are made. */
static cpgd_status product_of_columns(worker *w, const assembly *k, double *dense)
{
    const size_t n = w->problem->features, q = w->problem->dimension + 1, size = k->at->count * q;
    SCRATCH(w->scratch, double, root, n);
    SCRATCH(w->scratch, double, rows, size * n);
    for (size_t e = 0; e < n; e++)
        root[e] = sqrt(MAX(k->h[e], 0));
    for (size_t row = 0; row < size; row++) {
        TRY(column_of(w, k->at, row / q, row % q, rows + row * n));
        for (size_t e = 0; e < n; e++)
            rows[row * n + e] *= root[e];
    }
    ZERO(dense, size * size);
    return cpgd__add_gram(w->scratch, size, n, rows, k->tolerance, dense);
}

static cpgd_status by_columns(worker *w, const assembly *k, double *dense)
{
    const problem *p = w->problem;
    const size_t q = p->dimension + 1, size = k->at->count * q;
    SCRATCH(w->scratch, double, column, p->features);
    for (size_t row = 0; row < size; row++) {
        const arena_mark mark = mark_of(w->scratch);
        TRY(column_of(w, k->at, row / q, row % q, column));
        for (size_t e = 0; e < p->features; e++)
            column[e] *= k->h[e];
        TRY(cpgd__local_adjoint(w, k->at, row / q + 1, column, dense + row * size));
        cpgd__release(w->scratch, mark);
    }
    return CPGD_OK;
}

static local atoms_from(const problem *p, const local *all, size_t first, size_t count)
{
    return (local){count, all->points + first * p->coordinates, all->signs + first,
                   .frames = all->frames + first * p->dimension * p->coordinates,
                   .is_diagonal = all->is_diagonal};
}

/* The rows of A for the nodes from `first` up to `end`, which are atoms and then terms. */
static cpgd_status rows_of_nodes(worker *w, const local *at, size_t first, size_t end, double *rows)
{
    const problem *p = w->problem;
    const size_t n = p->features, q = p->dimension + 1;
    const size_t atoms = MIN(end, at->count) - MIN(first, at->count);
    const arena_mark mark = mark_of(w->scratch);
    if (atoms && p->model->ops.phi) {
        const local some = atoms_from(p, at, first, atoms);
        TRY(select_all(w));
        TRY(rows_from_phi(w, &some, NULL, rows));
    }
    for (size_t row = 0; row < atoms * q && !p->model->ops.phi; row++)
        TRY(column_of(w, at, first + row / q, row % q, rows + row * n));
    for (size_t row = atoms * q; row < (end - first) * q; row++)
        TRY(cpgd__term_column(w, first * q + row - at->count * q, rows + row * n));
    cpgd__release(w->scratch, mark);
    return CPGD_OK;
}

cpgd_status cpgd__atom_rows(worker *w, const local *at, double *rows)
{
    return rows_of_nodes(w, at, 0, at->count, rows);
}

static cpgd_status curve_rows(worker *w, const assembly *k, size_t count, const double *rows,
                              double *images)
{
    const problem *p = w->problem;
    const size_t n = p->features;
    TRY(cpgd__check_time(w));
    if (!k->diagonal)
        return cpgd__loss_hessian_products(p->loss, w->scratch, k->nu->f, k->nu->g, count, rows,
                                           images);
    for (size_t row = 0; row < count; row++)
        for (size_t e = 0; e < n; e++)
            images[row * n + e] = k->h[e] * rows[row * n + e];
    return CPGD_OK;
}

/* The lower triangle of A' H A for any H. If the rows do not all fit, each group of nodes meets
 * every earlier one, whose rows are made again. */
static cpgd_status by_groups(worker *w, const assembly *k, size_t nodes, double *dense)
{
    const problem *p = w->problem;
    const size_t n = p->features, q = p->dimension + 1, size = nodes * q;
    const size_t group = MIN(MAX(LARGEST_PRODUCT / 2 / q / n, 1), nodes);
    SCRATCH(w->scratch, double, rows, size_product(group * q, n));
    SCRATCH(w->scratch, double, images, group * q * n);
    for (size_t i = 0; i < nodes; i += group) {
        const size_t height = MIN(group, nodes - i) * q;
        TRY(rows_of_nodes(w, k->at, i, i + height / q, rows));
        for (size_t row = 0; row < height; row += PRODUCT_BATCH)
            TRY(curve_rows(w, k, MIN(PRODUCT_BATCH, height - row), rows + row * n,
                           images + row * n));
        cpgd__gemm(AS_IS, TRANSPOSED, height, height, n, images, n, rows, n, 0,
                   dense + i * q * (size + 1), size);
        for (size_t j = 0; j < i; j += group) {
            TRY(rows_of_nodes(w, k->at, j, j + group, rows));
            cpgd__gemm(AS_IS, TRANSPOSED, height, group * q, n, images, n, rows, n, 0,
                       dense + (i * size + j) * q, size);
        }
    }
    return CPGD_OK;
}

static void split_block(const double *dense, size_t size, size_t i, size_t j, block_matrix *out)
{
    const size_t q = out->width;
    double *block = cpgd__matrix_append(out, i, j);
    for (size_t a = 0; a < q; a++)
        for (size_t b = 0; b < q; b++)
            block[a * q + b] = dense[MAX(i * q + a, j * q + b) * size + MIN(i * q + a, j * q + b)];
    out->count -= i != j && DENSE->largest(q * q, block) == 0;
}

cpgd_status cpgd__split_dense(const double *dense, size_t nodes, size_t atoms, block_matrix *out)
{
    const size_t size = nodes * out->width;
    TRY(cpgd__matrix_reserve(out, nodes * (nodes + 1) / 2));
    for (size_t i = 0; i < atoms; i++)
        split_block(dense, size, i, i, out);
    for (size_t i = 0; i < nodes; i++)
        for (size_t j = 0; j < i + (i >= atoms); j++)
            split_block(dense, size, i, j, out);
    return cpgd__check_output(atoms * out->width * out->width, out->blocks,
                              "the model's phi or grad_phi");
}

static cpgd_status from_dense(worker *w, assembly *k, block_matrix *out)
{
    const problem *p = w->problem;
    const size_t count = k->diagonal ? k->at->count : out->nodes, size = count * out->width;
    const bool fits = size_product(size, p->features) <= LARGEST_PRODUCT;
    SCRATCH(w->scratch, double, dense, size_product(size, size));
    if (k->diagonal && p->model->ops.phi && (fits || p->model->ops.select))
        TRY(cpgd__sum_over_ranges(w, count, product_range, k, size * size, dense));
    else if (!k->diagonal || p->model->ops.phi)
        TRY(by_groups(w, k, count, dense));
    else if (fits)
        TRY(product_of_columns(w, k, dense));
    else
        TRY(by_columns(w, k, dense));
    return cpgd__split_dense(dense, count, k->at->count, out);
}

static cpgd_status atom_blocks(worker *w, assembly *k, block_matrix *out)
{
    if (k->diagonal && cpgd__has_lifted_blocks(w, k->at->count))
        return cpgd__lifted_blocks(w, k->at, k->h, k->tolerance, k->own_only, out);
    if (k->diagonal && w->problem->model->ops.interaction)
        return from_model(w, k, out);
    if (k->diagonal && w->space->has_sparse_rows)
        return cpgd__sparse_interaction(w, k->at, k->h, k->tolerance, k->own_only, out);
    return from_dense(w, k, out);
}

cpgd_status cpgd__atom_blocks(worker *w, const local *at, const double *h, double tolerance,
                              bool own_only, block_matrix *out)
{
    return atom_blocks(w, &(assembly){NULL, at, h, true, tolerance, own_only}, out);
}

static cpgd_status assemble(worker *w, const measure *nu, const local *at, double tolerance,
                            block_matrix *out)
{
    const problem *p = w->problem;
    const size_t q = p->dimension + 1;
    const arena_mark mark = mark_of(w->scratch);
    SCRATCH(w->scratch, double, h, p->features);
    assembly k = {nu, at, h, true, tolerance, false};
    TRY(cpgd__loss_curvature(p->loss, w->scratch, nu->f, nu->g, h, &k.diagonal));
    cpgd__matrix_reset(out, at->count + divide_up(term_count(p), q), q);
    if (k.diagonal ? at->count : out->nodes)
        TRY(atom_blocks(w, &k, out));
    if (p->terms && k.diagonal)
        TRY(cpgd__couple_terms(w, at, h, tolerance, out));
    cpgd__release(w->scratch, mark);
    return CPGD_OK;
}

cpgd_status cpgd__interaction(worker *w, const measure *nu, const local *at, double tolerance,
                              block_matrix *out)
{
    if (w->problem->elimination)
        return cpgd__eliminated_interaction(w, nu, at, out);
    TRY(AGREE(w, assemble(w, nu, at, tolerance, out)));
    return cpgd__total_matrix(w, at->count, out);
}

static cpgd_status own_blocks(worker *w, assembly k, block_matrix *part, double *out)
{
    const problem *p = w->problem;
    const local all = *k.at;
    const size_t d = p->dimension, area = (d + 1) * (d + 1);
    if (!k.h) {
        SCRATCH(w->scratch, double, h, p->features);
        TRY(cpgd__loss_curvature(p->loss, w->scratch, k.nu->f, k.nu->g, h, &k.diagonal));
        k.h = h;
    }
    const bool at_once = (p->model->ops.interaction || w->space->has_sparse_rows) && k.diagonal;
    const arena_mark mark = mark_of(w->scratch);
    for (size_t i = 0, count; i < all.count; i += count) {
        count = at_once ? all.count : MIN(OWN_BATCH, all.count - i);
        const local some = atoms_from(p, &all, i, count);
        k.at = &some;
        cpgd__matrix_reset(part, count, d + 1);
        TRY(atom_blocks(w, &k, part));
        COPY(out + i * area, part->blocks, count * area);
        cpgd__release(w->scratch, mark);
    }
    return CPGD_OK;
}

cpgd_status cpgd__own_blocks(worker *w, const measure *nu, const local *at, const double *h,
                             double *out)
{
    block_matrix part = {0};
    const cpgd_status status =
        own_blocks(w, (assembly){nu, at, h, true, own_tolerance, true}, &part, out);
    cpgd__matrix_free(&part);
    return status;
}

static cpgd_status own_curved_forward(worker *w, const measure *nu, const double *masses,
                                      double *image, double *energy)
{
    const problem *p = w->problem;
    const arena_mark mark = mark_of(w->scratch);
    SCRATCH(w->scratch, double, f, p->features);
    bool diagonal;
    TRY(cpgd__forward(w, nu->count, nu->points, masses, f));
    if (p->loss->blocks) {
        TRY(cpgd__loss_hessian_times(p->loss, w->scratch, nu->f, nu->g, f, image));
    } else {
        TRY(cpgd__loss_curvature(p->loss, w->scratch, nu->f, nu->g, image, &diagonal));
        for (size_t k = 0; k < p->features; k++)
            image[k] *= f[k];
    }
    *energy = DENSE->dot(p->features, image, f);
    cpgd__release(w->scratch, mark);
    return CPGD_OK;
}

cpgd_status cpgd__curved_forward(worker *w, const measure *nu, const double *masses, double *image,
                                 double *energy)
{
    return TOTAL(w, own_curved_forward(w, nu, masses, image, energy), {energy, 1});
}
