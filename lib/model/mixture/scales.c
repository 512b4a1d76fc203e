/* The nodes are halved again and again. A likelihood that is wider than a part is a polynomial on
 * it, to within rounding, and is taken there at Chebyshev's points only. The polynomial is handed
 * down to the halves, with the samples that are narrower. */
#include "model/mixture/scales.h"

#include "simd/dense.h"

#include <math.h>

enum { TERMS = 16, FEWEST_NODES = 32 };

/* A Chebyshev series. One with no `scale` is 0. */
typedef struct polynomial {
    double centre, scale;
    double terms[TERMS];
} polynomial;

static void evaluate(const polynomial *p, size_t count, const double *points, double *values)
{
    ZERO(values, count);
    for (size_t first = 0; p->scale > 0 && first < count; first += TERMS) {
        const size_t length = MIN(TERMS, count - first);
        double x[TERMS] = {0}, last[TERMS] = {0}, before[TERMS] = {0};
        for (size_t j = 0; j < length; j++)
            x[j] = (points[first + j] - p->centre) * p->scale;
        for (size_t n = TERMS - 1; n > 0; n--)
            for (size_t j = 0; j < TERMS; j++) {
                const double next = p->terms[n] + 2 * x[j] * last[j] - before[j];
                before[j] = last[j];
                last[j] = next;
            }
        for (size_t j = 0; j < length; j++)
            values[first + j] = p->terms[0] + x[j] * last[j] - before[j];
    }
}

static void add_samples(const likelihood_sum *sum, size_t length, const uint32_t *list,
                        size_t count, const double *points, double *values)
{
    const sample_columns *all = sum->columns;
    for (size_t first = 0; first < length; first += BLOCK) {
        const size_t size = MIN(BLOCK, length - first);
        double arrays[3][BLOCK], g[BLOCK], row[BLOCK];
        const sample_columns some = {all->kind, arrays[0], arrays[1], arrays[2], all->origin};
        for (size_t e = 0; e < size || e % PADDING; e++) {
            const size_t k = list[first + MIN(e, size - 1)];
            some.rates[e] = all->rates[k];
            some.values[e] = all->values[k];
            some.failures[e] = all->kind == BINOMIAL ? all->failures[k] : 0;
            g[e] = sum->g[k];
        }
        for (size_t j = 0; j < count; j++) {
            LIKELIHOOD_KERNELS->fill(&some, 0, size, points[j], LIKELIHOODS, 0, row);
            values[j] += DENSE->dot(size, row, g);
        }
    }
}

/* `outer` plus the listed samples, from `low` to `high`. */
static polynomial interpolate(const likelihood_sum *sum, size_t length, const uint32_t *list,
                              const polynomial *outer, double low, double high)
{
    polynomial p = {.centre = low / 2 + high / 2, .scale = 2 / (high - low)};
    double x[TERMS], points[TERMS], values[TERMS];
    for (size_t j = 0; j < TERMS; j++) {
        x[j] = cos(M_PI * ((double)j + 0.5) / TERMS);
        points[j] = p.centre + x[j] / p.scale;
    }
    evaluate(outer, TERMS, points, values);
    add_samples(sum, length, list, TERMS, points, values);
    for (size_t j = 0; j < TERMS; j++) {
        double term = 2 * values[j] / TERMS, before = term * x[j];
        for (size_t n = 0; n < TERMS; n++) {
            p.terms[n] += n ? term : term / 2;
            const double next = 2 * x[j] * term - before;
            before = term;
            term = next;
        }
    }
    return p;
}

/* Moves to the front the samples that reach from `low` to `high` with a rate above `least`, and
 * returns their number. */
static size_t pick(const likelihood_sum *sum, size_t length, uint32_t *list, double low,
                   double high, double least)
{
    const double origin = sum->columns->origin;
    size_t picked = 0;
    for (size_t e = 0; e < length; e++) {
        const size_t k = list[e];
        if (sum->extents[2 * k] - origin > high || sum->extents[2 * k + 1] - origin < low ||
            sum->columns->rates[k] <= least)
            continue;
        list[e] = list[picked];
        list[picked++] = (uint32_t)k;
    }
    return picked;
}

/* By the bound on derivatives in mixture.c, the polynomial misses a likelihood by at most
 * 1234 (rate (high - low) / 16)^16. The depth is the logarithm of the count. */
/* NOLINTNEXTLINE(misc-no-recursion) */
static void scan_part(const likelihood_sum *sum, size_t length, uint32_t *list,
                      const polynomial *outer, size_t count, const double *nodes, double *values)
{
    const double low = nodes[0], high = nodes[count - 1];
    const size_t near = pick(sum, length, list, low, high, 0);
    if (near == 0 || count <= FEWEST_NODES || !(high - low > 1e-300)) {
        evaluate(outer, count, nodes, values);
        add_samples(sum, near, list, count, nodes, values);
        return;
    }
    const size_t narrow = pick(sum, near, list, low, high, 1 / (high - low)), half = count / 2;
    const polynomial inner =
        narrow < near ? interpolate(sum, near - narrow, list + narrow, outer, low, high) : *outer;
    scan_part(sum, narrow, list, &inner, half, nodes, values);
    scan_part(sum, narrow, list, &inner, count - half, nodes + half, values + half);
}

void cpgd__scan_scales(const likelihood_sum *sum, size_t length, uint32_t *list, size_t count,
                       const double *nodes, double *values)
{
    scan_part(sum, length, list, &(polynomial){0}, count, nodes, values);
}
