#include "evaluate/gram.h"

#include "evaluate/operator.h"
#include "evaluate/total.h"
#include "linalg/blas.h"
#include "simd/dense.h"

enum { FEW_TERMS = 128, PRODUCT_BATCH = 64 };

/* A term of which the earlier ones leave less than this share is one of their combinations. */
static const double dependent_share = 1e-10;

typedef struct product {
    const measure *nu;
    size_t terms;
    double *root; /* [features]: of the curvature */
} product;

/* On the selected features. The terms' rows come first. */
static cpgd_status fill_rows(worker *w, const product *s, double *rows)
{
    const problem *p = w->problem;
    const size_t n = w->own->length, first = w->own->first;
    TRY(cpgd__check_time(w));
    ZERO(rows, s->terms * n);
    for (size_t k = 0; k < n && s->terms; k++) {
        const cell *at = p->terms->cells + p->terms->cell_of[first + k];
        for (size_t t = 0; t < at->width; t++)
            rows[at->columns[t] * n + k] = at->values[t * at->size + p->terms->place_of[first + k]];
    }
    for (size_t i = 0; i < s->nu->count; i++)
        TRY(cpgd__call_forward(w, 1, s->nu->points + i * p->coordinates,
                               &(double){sign_of(s->nu->masses[i])}, rows + (s->terms + i) * n));
    return CPGD_OK;
}

static cpgd_status add_range(worker *w, void *context, double *sums)
{
    const product *s = context;
    const size_t n = w->own->length, first = w->own->first, size = s->terms + s->nu->count;
    SCRATCH(w->scratch, double, rows, size_product(size, n));
    TRY(fill_rows(w, s, rows));
    for (size_t i = 0; i < size; i++)
        for (size_t k = 0; k < n; k++)
            rows[i * n + k] *= s->root[first + k];
    cpgd__syrk(size, n, rows, 1, sums);
    return CPGD_OK;
}

/* A full Hessian takes whole rows. */
static cpgd_status full_product(worker *w, const product *s, size_t size, double *sums)
{
    const problem *p = w->problem;
    const size_t n = p->features;
    SCRATCH(w->scratch, double, rows, size_product(size, n));
    SCRATCH(w->scratch, double, images, MIN(PRODUCT_BATCH, size) * n);
    TRY(select_all(w));
    TRY(fill_rows(w, s, rows));
    for (size_t i = 0, count; i < size; i += count) {
        count = MIN(PRODUCT_BATCH, size - i);
        TRY(cpgd__loss_hessian_products(p->loss, w->scratch, s->nu->f, s->nu->g, count,
                                        rows + i * n, images));
        cpgd__gemm(AS_IS, TRANSPOSED, count, i + count, n, images, n, rows, n, 0, sums + i * size,
                   size);
    }
    return CPGD_OK;
}

static cpgd_status own_product(worker *w, product *s, size_t size, double *sums)
{
    const problem *p = w->problem;
    bool diagonal;
    TAKE(w->scratch, s->root, p->features);
    TRY(cpgd__loss_curvature(p->loss, w->scratch, s->nu->f, s->nu->g, s->root, &diagonal));
    if (p->loss->blocks && !p->model->ops.select)
        return full_product(w, s, size, sums);
    for (size_t k = 0; k < p->features; k++)
        s->root[k] = sqrt(MAX(s->root[k], 0));
    return cpgd__sum_over_ranges(w, size, add_range, s, size * size, sums);
}

/* Leaves the Schur complement of the first `count` unknowns in the lower triangle. */
static cpgd_status eliminate(arena *scratch, size_t count, size_t size, double *a)
{
    SCRATCH(scratch, double, column, size);
    SCRATCH(scratch, double, own, count);
    for (size_t t = 0; t < count; t++)
        own[t] = a[t * size + t];
    for (size_t t = 0; t < count; t++) {
        const double pivot = a[t * size + t];
        for (size_t i = t + 1; i < size && pivot > dependent_share * own[t]; i++) {
            column[i] = a[i * size + t];
            DENSE->add_scaled(i - t, -column[i] / pivot, column + t + 1, a + i * size + t + 1);
        }
    }
    return CPGD_OK;
}

cpgd_status cpgd__gram(worker *w, const measure *nu, double *out)
{
    const arena_mark mark = mark_of(w->scratch);
    product s = {nu, .terms = term_count(w->problem) <= FEW_TERMS ? term_count(w->problem) : 0};
    const size_t count = nu->count, size = s.terms + count;
    SCRATCH(w->scratch, double, sums, size * size);
    TRY(TOTAL(w, own_product(w, &s, size, sums), {sums, size * size}));
    TRY(eliminate(w->scratch, s.terms, size, sums));
    for (size_t i = 0; i < count; i++)
        for (size_t j = 0; j <= i; j++)
            out[i * count + j] = out[j * count + i] = sums[(s.terms + i) * size + s.terms + j];
    cpgd__release(w->scratch, mark);
    return CPGD_OK;
}
