/* The method of multipliers crawls along a combination of equalities that is nearly zero all over
 * the domain, as among monomials. So it is given combinations that are orthonormal on a sample. */
#include "evaluate/interaction.h"
#include "linalg/blas.h"
#include "simd/dense.h"
#include "solver/constraints.h"

/* Beyond so many features, all are taken to have one size, which a few samples show. */
enum { MOST_MIXED = 512, SAMPLES_FOR_A_FEATURE = 4, FEWEST_SAMPLES = 32, BATCH = 32 };

/* Shares of a feature's mean square that the earlier ones leave. With the first it needs no mixing.
 * Under the second it is not magnified further, or so would be the errors of its bound. */
static const double independent_share = 0.05, least_share = 1e-10;
static const double positive_share =
    0.01; /* of its largest value, that a positive sum always has */

typedef struct sample {
    size_t features;
    const double *upper; /* their bounds, or NULL */
    double *squares;     /* [features]: means */
    axis *ranges; /* [features + 1]: the last is of the sum of those that have an upper bound */
    double *gram; /* the lower triangle of the mean products, or NULL */
} sample;

static void widen(axis *range, double value)
{
    range->lower = MIN(range->lower, value);
    range->upper = MAX(range->upper, value);
}

static void add_row(const double *row, double share, sample *s)
{
    double sum = 0;
    for (size_t k = 0; k < s->features; k++) {
        widen(s->ranges + k, row[k]);
        s->squares[k] += share * row[k] * row[k];
        sum += s->upper && isfinite(s->upper[k]) ? row[k] : 0;
    }
    widen(s->ranges + s->features, sum);
}

static cpgd_status add_rows(worker *w, size_t count, sample *s)
{
    const size_t n = s->features, c = w->problem->coordinates;
    const double signs[BATCH] = {0};
    generator random;
    cpgd__seed(&random, 0);
    SCRATCH(w->scratch, double, points, count * c);
    TRY(cpgd__spread_points(w->problem->manifold, w->scratch, &random, count, points));
    const size_t batch = s->gram ? BATCH : 1;
    SCRATCH(w->scratch, double, rows, batch * n);
    for (const double *x = points; x < points + count * c; x += batch * c) {
        TRY(cpgd__atom_rows(w, &(local){batch, x, signs, .frames = points}, rows));
        TRY(cpgd__check_output(batch * n, rows, "the model's phi"));
        for (size_t i = 0; i < batch; i++)
            add_row(rows + i * n, 1 / (double)count, s);
        if (s->gram)
            cpgd__gemm(TRANSPOSED, AS_IS, n, n, batch, rows, n, rows, n, 1, s->gram, n);
    }
    for (size_t e = 0; s->gram && e < n * n; e++)
        s->gram[e] /= (double)count;
    return CPGD_OK;
}

static cpgd_status take_sample(arena *scratch, const problem *given, cpgd_model *model,
                               bool pairwise, sample *s)
{
    const size_t n = model->features;
    s->features = n;
    TAKE(scratch, s->squares, n);
    TAKE(scratch, s->ranges, n + 1);
    if (pairwise)
        TAKE(scratch, s->gram, n * n);
    ZERO(s->gram, pairwise ? n * n : 0);
    ZERO(s->squares, n);
    for (size_t k = 0; k <= n; k++)
        s->ranges[k] = (axis){CURVED, INFINITY, .upper = -INFINITY};
    problem p = problem_from(given->manifold, model, given->loss, 0);
    p.dimension = 0; /* no derivatives are wanted */
    const size_t count = MAX(pairwise ? SAMPLES_FOR_A_FEATURE * n : 0, FEWEST_SAMPLES);
    SCOPED(cpgd__workspace_end) workspace space;
    worker w;
    TRY(cpgd__workspace_start(&space, &p, &w));
    cpgd__workspace_set_cache_limit(&space, 0);
    return add_rows(&w, BATCH * divide_up(count, BATCH), s);
}

/* 1 for features that are all zero. */
static double common_size(const sample *s)
{
    const double mean = DENSE->sum(s->features, s->squares) / (double)s->features;
    return mean > 0 ? sqrt(mean) : 1;
}

static void describe_features(const sample *s, constraints *self)
{
    const lagrangian *of = &self->lagrangian;
    const double common = common_size(s);
    for (size_t k = 0; k < of->count; k++) {
        const double size = self->sizes[k] =
            s->gram && s->squares[k] > 0 ? sqrt(s->squares[k]) : common;
        const double ends[2] = {of->lower[k], of->upper[k]};
        for (size_t end = 0; end < 2; end++)
            if (isfinite(ends[end]))
                self->largest_bound = MAX(self->largest_bound, fabs(ends[end]) / size);
        self->bounded += isfinite(ends[0]) || isfinite(ends[1]);
    }
}

/* The most even of the features with an upper bound, and of their sum. */
static void find_positive(const sample *s, constraints *self)
{
    const size_t n = s->features;
    size_t best = SIZE_MAX;
    double share = positive_share;
    for (size_t k = 0; k <= n; k++)
        if ((k == n || isfinite(s->upper[k])) &&
            s->ranges[k].lower > share * fabs(s->ranges[k].upper)) {
            best = k;
            share = s->ranges[k].lower / s->ranges[k].upper;
            self->least_sum = s->ranges[k].lower;
            self->largest_sum = s->ranges[k].upper;
        }
    for (size_t k = 0; k < n; k++)
        self->positive[k] = k == best || (best == n && isfinite(s->upper[k]));
}

/* Replaces the products by the Cholesky factor of the equalities' correlations. Returns whether any
 * depends too much on the others. */
static bool factor_equalities(const constraints *self, double *gram)
{
    const lagrangian *of = &self->lagrangian;
    const size_t n = of->count;
    for (size_t i = 0; i < n; i++)
        for (size_t j = 0; j < n; j++) {
            const bool mixes =
                j < i && of->lower[i] == of->upper[i] && of->lower[j] == of->upper[j];
            gram[i * n + j] = mixes ? gram[i * n + j] / self->sizes[i] / self->sizes[j]
                                    : (i == j) * (1 + least_share);
        }
    if (!cpgd__cholesky(n, gram))
        return false;
    for (size_t k = 0; k < n; k++)
        if (gram[k * n + k] * gram[k * n + k] < independent_share)
            return true;
    return false;
}

/* The combinations get the size `unit`. */
static cpgd_status invert_factor(const double *factor, double unit, constraints *self)
{
    const size_t n = self->lagrangian.count;
    TRY(ALLOCATE(self->unmixing, n * n));
    TRY(ALLOCATE(self->stack.mixing, n * n));
    for (size_t i = 0; i < n; i++) {
        double *own = self->unmixing + i * n, *row = self->stack.mixing + i * n;
        DENSE->add_scaled(i + 1, self->sizes[i] / unit, factor + i * n, own);
        row[i] = 1 / own[i];
        for (size_t j = 0; j < i; j++)
            DENSE->add_scaled(j + 1, -own[j] / own[i], self->stack.mixing + j * n, row);
    }
    return CPGD_OK;
}

/* An inequality is only scaled, and no equality takes any of it. */
static cpgd_status mix_bounds(arena *scratch, constraints *self)
{
    lagrangian *of = &self->lagrangian;
    const size_t n = of->count;
    SCRATCH(scratch, double, targets, 2 * n);
    for (size_t k = 0; k < n; k++)
        targets[k] = of->lower[k] == of->upper[k] ? of->lower[k] : 0;
    cpgd__mix(&self->stack, false, 1, targets, targets + n, n);
    for (size_t k = 0; k < n; k++) {
        const double scale = self->stack.mixing[self->stack.is_dense ? k * n + k : k];
        const bool is_equality = of->lower[k] == of->upper[k];
        of->lower[k] = is_equality ? targets[n + k] : scale * of->lower[k];
        of->upper[k] = is_equality ? targets[n + k] : scale * of->upper[k];
    }
    return CPGD_OK;
}

/* They get the size of phi's own features, since the resolution and the table treat all alike. */
static cpgd_status stack_features(arena *scratch, const problem *given, const sample *s,
                                  constraints *self)
{
    lagrangian *of = &self->lagrangian;
    sample own = {0};
    if (self->stack.psi != given->model)
        TRY(take_sample(scratch, given, given->model, false, &own));
    const double unit = common_size(own.features ? &own : s);
    TRY(self->stack.is_dense ? invert_factor(s->gram, unit, self)
                             : ALLOCATE(self->stack.mixing, of->count));
    for (size_t k = 0; k < of->count; k++) {
        of->weights[k] = 1 / (unit * unit);
        if (!self->stack.is_dense)
            self->stack.mixing[k] = unit / self->sizes[k];
    }
    of->first = given->features;
    return mix_bounds(scratch, self);
}

static void set_bounds(const double *lower, const double *upper, lagrangian *of)
{
    for (size_t k = 0; k < of->count; k++) {
        of->lower[k] = lower ? lower[k] : -INFINITY;
        of->upper[k] = upper ? upper[k] : INFINITY;
    }
}

cpgd_status cpgd__scale_constraints(const problem *given, cpgd_model *psi, const double *lower,
                                    const double *upper, constraints *self)
{
    LOCAL_ARENA(scratch);
    lagrangian *of = &self->lagrangian;
    cpgd_model *model = psi ? psi : given->model;
    sample s = {.upper = of->upper};
    set_bounds(lower, upper, of);
    TRY(take_sample(&scratch, given, model, of->count <= MOST_MIXED && !model->amplitudes, &s));
    describe_features(&s, self);
    find_positive(&s, self);
    self->stack.is_dense = s.gram && (psi || !given->terms) && factor_equalities(self, s.gram);
    for (size_t k = 0; k < of->count; k++)
        of->weights[k] = 1 / (self->sizes[k] * self->sizes[k]);
    if (!psi && !self->stack.is_dense)
        return CPGD_OK;
    retain(&model->references);
    self->stack.psi = model;
    return stack_features(&scratch, given, &s, self);
}
