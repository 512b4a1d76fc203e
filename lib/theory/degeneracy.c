/* The solver's matrices are in frames one resolution long, where they are well scaled. In the
 * user's units a least eigenvalue may lie far below the rounding of the largest, so it is found as
 * the reciprocal of the largest eigenvalue of the inverse. */
#include "theory/report.h"

#include "evaluate/interaction.h"
#include "linalg/blas.h"
#include "search/search.h"
#include "simd/dense.h"

enum { LANCZOS_STEPS = 160, MOST_UNKNOWNS = 4096, MOST_VALLEYS = 4096 };
enum { SETTLING_ROUNDS = 4, SETTLING_STEPS = 8 };

static const double exhausted = 1e-14; /* of the first: a Lanczos vector that is only rounding */
/* The factor drops an unknown that depends on others, which would hide it; this keeps it in. */
static const double faint_ridge = 1e-12;
/* In resolutions: from an atom to the starts around it, and between settled points that are one. */
static const double start_distance = 0.4, same_point = 0.02;

cpgd_status cpgd__frame_atoms(cpgd_solver *solver, local *at)
{
    const measure *nu = cpgd__measure_of(solver);
    TRY(cpgd__refresh_solver(solver));
    TRY(cpgd__resolve(cpgd__caller(solver)));
    *at = atoms_of(nu);
    return cpgd__local_frames(cpgd__caller(solver), at);
}

static cpgd_status gradient_norm(cpgd_solver *solver, double alpha, double beta, double *out)
{
    worker *w = cpgd__caller(solver);
    const measure *nu = cpgd__measure_of(solver);
    const size_t c = w->problem->coordinates;

    TRY(cpgd__refresh_solver(solver));
    TRY(w->problem->manifold->traits & HAS_CURVED_WALLS ? cpgd__resolve(w) : CPGD_OK);
    SCRATCH(w->scratch, double, moves, nu->count * c);
    for (size_t e = 0; e < nu->count * c; e++)
        moves[e] = -nu->gradients[e];
    TRY(on_manifold(w, PROJECT, nu->count, nu->points, moves));
    TRY(cpgd__stop_at_walls(in_resolutions(w), nu->count, nu->points, moves));
    /* Both factors are tangent, or a large normal part of the gradient would add its rounding. */
    SCRATCH(w->scratch, double, slopes, nu->count * c);
    COPY(slopes, nu->gradients, nu->count * c);
    TRY(on_manifold(w, FLATTEN, nu->count, nu->points, slopes));
    *out = 0;
    for (size_t i = 0; i < nu->count; i++) {
        const double steepness = -DENSE->dot(c, moves + i * c, slopes + i * c);
        *out += fabs(nu->masses[i]) *
                (4 * alpha * nu->variation[i] * nu->variation[i] + beta * MAX(steepness, 0));
    }
    return CPGD_OK;
}

cpgd_status cpgd_squared_gradient_norm(cpgd_solver *solver, double alpha, double beta, double *out)
{
    REQUIRE_POINTER(out);
    TRY(cpgd__require_size(alpha, "alpha"));
    TRY(cpgd__require_size(beta, "beta"));
    RUN(solver, ALONE, gradient_norm(solver, alpha, beta, out));
}

/* The directions of atom i that no wall blocks, and root[count][count], lower triangular, whose
 * square is their Gram matrix in the manifold's metric. */
typedef struct freedom {
    size_t count, *directions;
    double *root;
} freedom;

static cpgd_status find_freedom(worker *w, const local *at, size_t i, freedom *out)
{
    const size_t c = w->problem->coordinates, d = w->problem->dimension;
    TAKE(w->scratch, out->directions, d);
    TAKE(w->scratch, out->root, d * d);
    const arena_mark mark = mark_of(w->scratch);
    SCRATCH(w->scratch, double, vectors, 2 * d * c);
    size_t n = 0;
    for (size_t a = 0; a < d; a++)
        if (DENSE->largest(c, at->frames + (i * d + a) * c) > 0) {
            COPY(vectors + n * c, at->frames + (i * d + a) * c, c);
            out->directions[n++] = a;
        }
    out->count = n;
    double *images = vectors + n * c;
    COPY(images, vectors, n * c);
    TRY(cpgd__apply_metric(w->problem->manifold, w->scratch, at->points + i * c, n, images));
    for (size_t e = 0; e < n * n; e++)
        out->root[e] = e % n > e / n ? 0 : DENSE->dot(c, vectors + e / n * c, images + e % n * c);
    if (n && !cpgd__cholesky(n, out->root))
        return FAIL(CPGD_ERROR_NUMERIC, "The manifold's frame at atom %zu is not a basis.", i);
    cpgd__release(w->scratch, mark);
    return CPGD_OK;
}

/* Replaces a[n][n] by the transpose of root^-1 a. Twice over, that whitens a symmetric matrix. */
static void divide_by_root(size_t n, const double *root, double *a, double *spare)
{
    for (size_t j = 0; j < n; j++)
        for (size_t k = 0; k < n; k++)
            spare[j * n + k] =
                (a[k * n + j] - DENSE->dot(k, root + k * n, spare + j * n)) / root[k * n + k];
    COPY(a, spare, n * n);
}

static cpgd_status least_curvature(worker *w, const local *at, size_t i, double *out)
{
    const size_t d = w->problem->dimension;
    freedom open;
    TRY(find_freedom(w, at, i, &open));
    const size_t n = open.count;
    *out = INFINITY;
    if (!n)
        return CPGD_OK;
    SCRATCH(w->scratch, double, h, 3 * n * n + n);
    double *factor = h + n * n, *spare = factor + n * n, *values = spare + n * n;
    for (size_t e = 0; e < n * n; e++)
        h[e] = factor[e] =
            at->hessians[(i * d + open.directions[e / n]) * d + open.directions[e % n]];
    const bool positive = cpgd__cholesky(n, factor);
    if (positive) {
        for (size_t e = 0; e < n * n; e++)
            spare[e] = open.root[e % n * n + e / n];
        cpgd__cholesky_solve(n, factor, n, spare);
        cpgd__gemm(AS_IS, AS_IS, n, n, n, spare, n, open.root, n, 0, h, n);
    }
    for (int turn = 0; turn < 2 && !positive; turn++)
        divide_by_root(n, open.root, h, spare);
    TRY(cpgd__eigen(w->scratch, n, h, values));
    *out = positive ? 1 / values[n - 1] : MIN(values[0], 0);
    return CPGD_OK;
}

static cpgd_status least_curvatures(cpgd_solver *solver, size_t capacity, double *curvatures)
{
    worker *w = cpgd__caller(solver);
    const size_t count = cpgd__measure_of(solver)->count;
    REQUIRE_CAPACITY(capacity, count, "particles");
    REQUIRE(curvatures || !count, "`curvatures` is NULL.");
    local at;
    TRY(cpgd__frame_atoms(solver, &at));
    TRY(cpgd__local_hessians(w, cpgd__measure_of(solver)->g, &at));
    for (size_t i = 0; i < count; i++) {
        const arena_mark mark = mark_of(w->scratch);
        TRY(least_curvature(w, &at, i, &curvatures[i]));
        cpgd__release(w->scratch, mark);
    }
    return CPGD_OK;
}

cpgd_status cpgd_least_curvatures(cpgd_solver *solver, size_t capacity, double *curvatures)
{
    RUN(solver, ALONE, least_curvatures(solver, capacity, curvatures));
}

/* The largest eigenvalue of S' K^-1 S by Lanczos's method, where S has a block for each atom and
 * nothing for the unpenalised terms. */
static cpgd_status largest_of_inverse(arena *scratch, cholesky *k, size_t atoms, const double *s,
                                      double *out)
{
    const size_t q = k->matrix->width, n = atoms * q, most = MIN(n, LANCZOS_STEPS);
    SCRATCH(scratch, double, basis, (most + 1) * n);
    SCRATCH(scratch, double, x, k->matrix->nodes * q);
    SCRATCH(scratch, double, projected, most * most + most);
    double *values = projected + most * most;
    ZERO(projected, most * most);
    generator random;
    cpgd__seed(&random, 0);
    for (size_t e = 0; e < n; e++)
        basis[e] = cpgd__normal(&random);
    for (size_t j = 0; j < most; j++) {
        double *v = basis + j * n, *next = v + n;
        const double norm = sqrt(DENSE->dot(n, v, v));
        if (j && !(norm > exhausted * projected[0]))
            break;
        for (size_t e = 0; e < n; e++)
            v[e] /= norm;
        ZERO(x, k->matrix->nodes * q);
        for (size_t e = 0; e < n; e++)
            x[e] = DENSE->dot(q, s + e * q, v + e / q * q);
        cpgd__cholesky_apply(k, x);
        for (size_t i = 0; i < atoms; i++)
            DENSE->multiply(1, q, q, x + i * q, q, s + i * q * q, q, next + i * q, q);
        for (size_t turn = 0; turn <= 2 * j + 1; turn++) { /* twice, to stay orthogonal */
            const size_t l = turn % (j + 1);
            const double overlap = DENSE->dot(n, basis + l * n, next);
            DENSE->add_scaled(n, -overlap, basis + l * n, next);
            projected[l * most + j] = projected[j * most + l] += overlap;
        }
    }
    TRY(cpgd__eigen(scratch, most, projected, values));
    *out = values[most - 1];
    return CPGD_OK;
}

/* Sets atom i's block of S for the user's units, and for a unit diagonal. `*inert` is set if one of
 * its columns of A is zero. */
static cpgd_status scale_atom(worker *w, const local *at, size_t i, cholesky *k, double *in_units,
                              double *relative, bool *inert)
{
    const size_t q = k->matrix->width;
    const double *own = k->matrix->blocks + i * q * q, mass = fabs(at->signs[i]);
    freedom open;
    TRY(find_freedom(w, at, i, &open));
    *inert |= !(mass > 0);
    in_units[0] = 1;
    for (size_t a = 0; a <= open.count && !*inert; a++) {
        const size_t row = a ? open.directions[a - 1] + 1 : 0;
        for (size_t b = 0; b < a; b++)
            in_units[row * q + b + 1] = open.root[(a - 1) * open.count + b] / mass;
        *inert |= !(own[row * q + row] > 0);
        relative[row * q + row] = sqrt(own[row * q + row]);
        k->diagonal[i * q + row] = faint_ridge * own[row * q + row];
    }
    return CPGD_OK;
}

static cpgd_status least_interaction(cpgd_solver *solver, double *least, double *relative)
{
    worker *w = cpgd__caller(solver);
    const problem *p = w->problem;
    const size_t q = p->dimension + 1, atoms = cpgd__measure_of(solver)->count;
    REQUIRE(least || relative, "`least` and `relative` are both NULL.");
    REQUIRE(w->space->is_sparse || atoms * q <= MOST_UNKNOWNS,
            "K would be dense with %zu rows; the limit is %d.", atoms * q, MOST_UNKNOWNS);
    local at;
    SCOPED(cpgd__matrix_free) block_matrix matrix = {0};
    cholesky k;
    bool inert = false;
    double largest[2] = {0, 0};
    TRY(cpgd__frame_atoms(solver, &at));
    TRY(cpgd__interaction(w, cpgd__measure_of(solver), &at, REPORT_ACCURACY, &matrix));
    TRY(cpgd__cholesky_plan(w->scratch, &matrix, matrix.nodes - atoms, &k));
    SCRATCH(w->scratch, double, s, 2 * atoms * q * q);
    ZERO(s, 2 * atoms * q * q);
    for (size_t i = 0; i < atoms; i++)
        TRY(scale_atom(w, &at, i, &k, s + i * q * q, s + (atoms + i) * q * q, &inert));
    for (size_t which = 0; which < 2 && atoms && !inert; which++)
        TRY(largest_of_inverse(w->scratch, &k, atoms, s + which * atoms * q * q, &largest[which]));
    const bool singular = inert || k.negative;
    if (least)
        *least = singular ? 0 : 1 / largest[0];
    if (relative)
        *relative = singular ? 0 : 1 / largest[1];
    return CPGD_OK;
}

cpgd_status cpgd_least_interaction(cpgd_solver *solver, double *least, double *relative)
{
    RUN(solver, ALONE, least_interaction(solver, least, relative));
}

/* Starts around each atom, since a shallow valley can hide within a cell of the grid. */
static cpgd_status add_starts(worker *w, const local *at, measure *valleys)
{
    const size_t c = w->problem->coordinates;
    SCRATCH(w->scratch, double, moved, at->count * c);
    SCRATCH(w->scratch, double, steps, at->count);
    for (size_t k = 0; k < 4 * MIN(w->problem->dimension, MOST_CHART_AXES); k++) {
        const double step = (k & 1 ? start_distance : -start_distance) * (k & 2 ? 2 : 1);
        TRY(cpgd__local_nudge(w, at, k / 4, step, moved, steps));
        for (size_t i = 0; i < at->count; i++)
            TRY(cpgd__measure_append(w->problem, valleys, moved + i * c,
                                     copysign(0, at->signs[i])));
    }
    return CPGD_OK;
}

static cpgd_status slackness(cpgd_solver *solver, double *slack, double *point)
{
    worker *w = cpgd__caller(solver);
    const problem *p = w->problem;
    const measure *nu = cpgd__measure_of(solver);
    SCOPED(cpgd__search_free) search own = {0};
    measure *valleys = &own.valleys;
    local at;
    TRY(cpgd__frame_atoms(solver, &at));
    /* The search keeps only negative valleys; without the penalty, those are all below lambda.  */
    const problem unpenalised = with_lambda(*p, 0);
    worker view = view_of(w, &unpenalised);
    cpgd__seed(&own.random, cpgd__settings_of(solver)->seed);
    TRY(cpgd__find_valleys(&view, &own, nu));
    TRY(cpgd__keep_deepest(w, MOST_VALLEYS, INFINITY, valleys));
    TRY(add_starts(w, &at, valleys));
    for (int round = 0; round < SETTLING_ROUNDS; round++) {
        TRY(cpgd__descend_valleys(w, nu->g, SETTLING_STEPS, valleys));
        TRY(cpgd__thin_valleys(w, nu, same_point, same_point, valleys));
    }
    *slack = p->lambda;
    for (size_t k = 0; k < p->coordinates && point; k++)
        point[k] = NAN;
    for (size_t i = 0; i < valleys->count; i++)
        if (valleys->variation[i] < *slack) {
            *slack = valleys->variation[i];
            COPY(point, valleys->points + i * p->coordinates, point ? p->coordinates : 0);
        }
    return CPGD_OK;
}

cpgd_status cpgd_slackness(cpgd_solver *solver, double *slack, double *point)
{
    REQUIRE_POINTER(slack);
    TRY(cpgd__require_masses(solver, __func__));
    TRY(cpgd__require_unconstrained(solver, __func__));
    RUN(solver, ALONE, slackness(solver, slack, point));
}
