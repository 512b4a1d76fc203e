#include "evaluate/elimination.h"

#include "evaluate/amplitudes.h"
#include "evaluate/interaction.h"
#include "evaluate/total.h"
#include "linalg/blas.h"
#include "simd/dense.h"

static const double steep_pull = 3; /* in lambdas over a resolution */

bool cpgd__can_eliminate(const worker *w, size_t atoms)
{
    const problem *p = w->problem;
    return p->model->amplitudes && p->loss->is_quadratic && p->lambda > 0 && !p->terms &&
           !p->offset && p->total_mass == 0 && !w->space->is_sparse &&
           cpgd__components_fit(w, atoms);
}

static cpgd_status read_loss(worker *w, const measure *nu, elimination *self)
{
    const problem *p = w->problem;
    const size_t n = p->model->amplitudes->samples;
    SCRATCH(w->scratch, double, zero, p->features);
    ZERO(zero, p->features);
    TRY(cpgd__loss_evaluate(p->loss, 0, p->features, zero, &(double){0}, self->g));
    TRY(cpgd__loss_curvature(p->loss, w->scratch, nu->f, nu->g, self->h, &(bool){0}));
    for (size_t s = 0; s < p->model->amplitudes->snapshots; s++)
        self->is_first[s] =
            !s || memcmp(self->h + s * n, self->h + (s - 1) * n, sizeof(double) * n) != 0;
    return CPGD_OK;
}

cpgd_status cpgd__eliminate(worker *w, const measure *nu, measure *atoms, measure *physical,
                            elimination *out)
{
    const problem *p = w->problem;
    const size_t snapshots = p->model->amplitudes->snapshots;
    *out = (elimination){with_lambda(base_problem(p), p->lambda / 2), .lifted = w, atoms};
    out->problem.takes_norm = true;
    out->problem.elimination = out;
    out->worker = base_view(w, &out->problem);
    TAKE(w->scratch, out->g, p->features);
    TAKE(w->scratch, out->h, p->features);
    TAKE(w->scratch, out->is_first, snapshots);
    TRY(TOTAL(w, read_loss(w, nu, out), {out->is_first, snapshots}));
    const size_t c = out->problem.coordinates;
    TRY(cpgd__measure_reserve(&out->problem, physical, nu->count));
    physical->count = nu->count;
    copy_columns(nu->count, c, nu->points, p->coordinates, physical->points, c);
    COPY(physical->masses, nu->masses, nu->count);
    COPY(physical->damping, nu->damping, nu->count);
    return cpgd__evaluate(&out->worker, physical);
}

/* A run of snapshots with one curvature H, and the component rows A of some atoms. */
typedef struct regression {
    const elimination *of;
    size_t first, snapshots;
    size_t count, rank, width, size; /* atoms, their components, the rows of each, and all rows */
    const double *rows, *masses;
    double *products; /* [size][size]: the lower triangle of A H A' */
    double *pulls;    /* [snapshots][size]: g A' */

    /* For the rows of phi itself. With D = diag(roots), the factor is that of D A H A' D + I, which
     * unlike A H A' + lambda / m exists also where an atom has no mass. */
    double *roots, *factor;
} regression;

static cpgd_status open_regression(const elimination *of, const local *at, size_t dimension,
                                   regression *r)
{
    worker *w = of->lifted;
    const lifting *shape = w->problem->model->amplitudes;
    const size_t unknowns = at->count * snapshot_rank(shape), size = unknowns * (dimension + 1);
    double *rows = NULL;
    TRY(AGREE(w, cpgd__component_rows(w, at, dimension, &rows)));
    *r = (regression){of,   .count = at->count, snapshot_rank(shape), dimension + 1, size,
                      rows, .masses = at->signs};
    TAKE(w->scratch, r->products, size * size);
    TAKE(w->scratch, r->pulls, size * shape->snapshots);
    TAKE(w->scratch, r->roots, unknowns);
    TAKE(w->scratch, r->factor, unknowns * unknowns);
    for (size_t e = 0; e < unknowns; e++)
        r->roots[e] = sqrt(r->masses[e / r->rank] / w->problem->lambda);
    return CPGD_OK;
}

/* Moves on to the next run, if there is one. */
static bool next_run(regression *r)
{
    const size_t all = r->of->lifted->problem->model->amplitudes->snapshots;
    r->first += r->snapshots;
    for (r->snapshots = 1; r->first + r->snapshots < all; r->snapshots++)
        if (r->of->is_first[r->first + r->snapshots] > 0)
            break;
    return r->first < all && r->count;
}

static double product_at(const double *lower, size_t size, size_t i, size_t j)
{
    return lower[MAX(i, j) * size + MIN(i, j)];
}

static cpgd_status factor_run(regression *r, const double *g)
{
    worker *w = r->of->lifted;
    const size_t n = w->problem->model->amplitudes->samples, unknowns = r->count * r->rank;
    cpgd__gemm(AS_IS, TRANSPOSED, r->snapshots, r->size, n, g + r->first * n, n, r->rows, n, 0,
               r->pulls, r->size);
    TRY(TOTAL(w,
              cpgd__snapshot_products(w, r->size, r->rows, r->of->h + r->first * n, 0, r->products),
              {r->products, r->size * r->size}, {r->pulls, r->snapshots * r->size}));
    for (size_t i = 0; i < unknowns; i++)
        for (size_t j = 0; j <= i; j++)
            r->factor[i * unknowns + j] =
                r->roots[i] * r->products[(i * r->size + j) * r->width] * r->roots[j] + (i == j);
    return cpgd__cholesky(unknowns, r->factor)
               ? CPGD_OK
               : FAIL(INFEASIBLE, "Rounding leaves the amplitudes undetermined.");
}

/* Writes the amplitudes in place of the directions of the lifted atoms. */
static cpgd_status regress(const elimination *of, const measure *nu)
{
    const problem *p = of->lifted->problem;
    const size_t c = of->problem.coordinates;
    regression r;
    TRY(open_regression(of, &(local){nu->count, nu->points, .signs = nu->masses}, 0, &r));
    while (next_run(&r)) {
        TRY(factor_run(&r, of->g));
        for (size_t s = 0; s < r.snapshots; s++)
            for (size_t e = 0; e < r.size; e++)
                r.pulls[s * r.size + e] *= r.roots[e];
        cpgd__cholesky_solve(r.size, r.factor, r.snapshots, r.pulls);
        for (size_t i = 0; i < r.count; i++) {
            double *amplitude = of->atoms->points + i * p->coordinates + c + r.first * r.rank;
            for (size_t s = 0; s < r.snapshots; s++)
                for (size_t e = i * r.rank; e < (i + 1) * r.rank; e++)
                    *amplitude++ = -r.roots[e] * r.pulls[s * r.size + e];
        }
    }
    return CPGD_OK;
}

static cpgd_status find_atoms(const elimination *of, const measure *nu)
{
    worker *w = of->lifted;
    const size_t wide = w->problem->coordinates, c = of->problem.coordinates;
    measure *atoms = of->atoms;
    TRY(cpgd__measure_reserve(w->problem, atoms, nu->count));
    atoms->count = nu->count;
    copy_columns(nu->count, c, nu->points, c, atoms->points, wide);
    COPY(atoms->damping, nu->damping, nu->count);
    TRY(regress(of, nu));
    for (size_t i = 0; i < nu->count; i++)
        atoms->masses[i] = cpgd__normalise(wide - c, atoms->points + i * wide + c);
    return cpgd__evaluate(w, atoms);
}

cpgd_status cpgd__eliminated_evaluate(worker *w, measure *nu)
{
    const elimination *of = w->problem->elimination;
    const problem *lifted = of->lifted->problem;
    const measure *atoms = of->atoms;
    const arena_mark mark = mark_of(w->scratch);
    nu->evaluated = false;
    TRY(nu->f ? CPGD_OK
              : RESIZE(nu->f, lifted->features + w->problem->fields * w->problem->features));
    nu->g = nu->f + lifted->features;
    TRY(find_atoms(of, nu));
    cpgd__release(w->scratch, mark);
    COPY(nu->f, atoms->g, lifted->features);
    cpgd__component_fields(lifted->model->amplitudes, 1 / sqrt(2 * lifted->lambda), atoms->g,
                           nu->g);
    TRY(cpgd__probe(w, nu->g, nu));
    nu->objective = atoms->objective;
    for (size_t i = 0; i < nu->count; i++) {
        const double m = nu->masses[i], excess = atoms->masses[i] - m;
        nu->objective += m > 0 ? lifted->lambda / 2 * (excess / m) * excess : 0;
    }
    nu->total_mass = cpgd__total_mass(nu);
    nu->level = w->problem->lambda;
    nu->rounding = atoms->rounding;
    nu->noise = atoms->noise;
    nu->evaluated = nu->fitted = true;
    return CPGD_OK;
}

/* Takes from the products what the regression can make up for, by Woodbury's identity. */
static cpgd_status discount_regression(arena *scratch, const regression *r)
{
    const size_t unknowns = r->count * r->rank, size = r->size;
    SCRATCH(scratch, double, cross, size * unknowns);
    SCRATCH(scratch, double, solved, size * unknowns);
    for (size_t i = 0; i < size; i++)
        for (size_t j = 0; j < unknowns; j++) {
            cross[i * unknowns + j] = product_at(r->products, size, i, j * r->width) * r->roots[j];
            solved[i * unknowns + j] = -cross[i * unknowns + j];
        }
    cpgd__cholesky_solve(unknowns, r->factor, size, solved);
    cpgd__gemm(AS_IS, TRANSPOSED, size, size, unknowns, cross, unknowns, solved, unknowns, 1,
               r->products, size);
    return CPGD_OK;
}

/* The pull of a derivative adds its square to K and takes about as much from the Hessian of J'.
 * Where it is far above lambda, making that Hessian convex would add the square twice, and freeze
 * the atom. So there it is left out of both, as in Kaufman's variable projection. */
static void drop_steep_pulls(const regression *r, size_t i)
{
    const size_t q = r->width, d = q - 1;
    double *own = r->pulls + i * r->rank * q, *bends = r->of->bends + i * d * d, squares = 0;
    for (size_t s = 0; s < r->snapshots; s++)
        for (size_t j = 0; j < r->rank; j++)
            squares += short_dot(d, own + s * r->size + j * q + 1, own + s * r->size + j * q + 1);
    for (size_t s = 0; s < r->snapshots && squares > steep_pull * steep_pull * (double)d; s++)
        for (size_t j = 0; j < r->rank; j++) {
            double *pulls = own + s * r->size + j * q + 1;
            for (size_t e = 0; e < d * d; e++)
                bends[e] += r->of->lifted->problem->lambda * pulls[e / d] * pulls[e % d];
            ZERO(pulls, d);
        }
}

/* A mass changes the fit by a row of phi times its own pull. A move has two such terms: the
 * derivative of the row with that pull, and the row with the derivative's pull. `moments` holds the
 * products of the pulls, and `i` and `j` are the first rows of two components. */
static void add_components(const regression *r, const double *moments, size_t i, size_t j,
                           size_t stride, double *block)
{
    for (size_t a = 0; a < r->width; a++)
        for (size_t b = 0; b < r->width; b++) {
            const size_t left[2] = {i + a, i}, right[2] = {j + b, j};
            for (size_t s = 0; s <= (a > 0); s++)
                for (size_t t = 0; t <= (b > 0); t++)
                    block[a * stride + b] += product_at(r->products, r->size, left[s], right[t]) *
                                             moments[left[!s] * r->size + right[!t]];
        }
}

cpgd_status cpgd__eliminated_interaction(worker *w, const measure *nu, const local *at,
                                         block_matrix *out)
{
    elimination *of = w->problem->elimination;
    const size_t q = w->problem->dimension + 1, size = at->count * q;
    TAKE(w->scratch, of->bends, at->count * (q - 1) * (q - 1));
    ZERO(of->bends, at->count * (q - 1) * (q - 1));
    const arena_mark outer = mark_of(w->scratch);
    regression r;
    TRY(open_regression(of, at, q - 1, &r));
    SCRATCH(w->scratch, double, dense, size * size);
    SCRATCH(w->scratch, double, moments, r.size * r.size);
    const arena_mark mark = mark_of(w->scratch);
    ZERO(dense, size * size);
    while (next_run(&r)) {
        TRY(cpgd__check_time(w));
        TRY(factor_run(&r, nu->f));
        TRY(discount_regression(w->scratch, &r));
        cpgd__release(w->scratch, mark);
        for (size_t e = 0; e < r.snapshots * r.size; e++)
            r.pulls[e] /= of->lifted->problem->lambda;
        for (size_t i = 0; i < r.count; i++)
            drop_steep_pulls(&r, i);
        cpgd__gemm(TRANSPOSED, AS_IS, r.size, r.size, r.snapshots, r.pulls, r.size, r.pulls, r.size,
                   0, moments, r.size);
        for (size_t i = 0; i < r.count * r.rank; i++)
            for (size_t j = 0; j < (i / r.rank + 1) * r.rank; j++)
                add_components(&r, moments, i * q, j * q, size,
                               dense + (i / r.rank * size + j / r.rank) * q);
    }
    cpgd__matrix_reset(out, at->count, q);
    TRY(cpgd__split_dense(dense, at->count, at->count, out));
    cpgd__release(w->scratch, outer);
    return CPGD_OK;
}
