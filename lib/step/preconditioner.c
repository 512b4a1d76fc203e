/* Close atoms can move against each other almost without changing the fit. J is far softer along
 * such moves than along any one atom's, and a diagonal guess leaves them to crawl. Which moves
 * cancel is a matter of geometry alone, so a Gaussian kernel in resolutions can stand in for K. */
#include "step/preconditioner.h"

#include "linalg/blas.h"
#include "simd/dense.h"

#include <gsl/gsl_sort_double.h>

enum { GROUP_UNKNOWNS = 160 }; /* whose factor still costs less than their evaluation */

static const double group_radius = 1.3; /* in resolutions, where the kernel has fallen to 0.4 */
/* Shares of a diagonal entry: what keeps coincident atoms apart, and what holds an unknown. */
static const double ridge = 1e-10, hold = 1e24;

static size_t leader_of(const size_t *leaders, size_t i)
{
    while (leaders[i] != i)
        i = leaders[i];
    return i;
}

/* Joins the closest pairs first, while their groups stay small. */
cpgd_status cpgd__group_atoms(worker *w, const measure *nu, size_t *labels)
{
    const arena_mark mark = mark_of(w->scratch);
    neighbours near = {0};
    if (!w->problem->has_kinks) /* which no smooth kernel resembles */
        TRY(cpgd__neighbours(in_resolutions(w), group_radius, nu->count, nu->points, &near));
    SCRATCH(w->scratch, size_t, order, near.count);
    SCRATCH(w->scratch, size_t, sizes, nu->count);
    for (size_t i = 0; i < nu->count; i++) {
        labels[i] = i;
        sizes[i] = w->problem->coordinates + 1;
    }
    gsl_sort_index(order, near.distances, 1, near.count);
    for (size_t k = 0; k < near.count; k++) {
        const size_t *pair = near.pairs + 2 * order[k];
        const size_t a = leader_of(labels, pair[0]), b = leader_of(labels, pair[1]);
        if (a != b && sizes[a] + sizes[b] <= GROUP_UNKNOWNS) {
            labels[b] = a;
            sizes[a] += sizes[b];
        }
    }
    for (size_t i = 0; i < nu->count; i++)
        labels[i] = leader_of(labels, i);
    cpgd__release(w->scratch, mark);
    return CPGD_OK;
}

static int by_label(const void *first, const void *second)
{
    const size_t *a = first, *b = second;
    return a[0] != b[0] ? (a[0] > b[0]) - (a[0] < b[0]) : (a[1] > b[1]) - (a[1] < b[1]);
}

static cpgd_status list_groups(arena *scratch, size_t count, const size_t *labels,
                               preconditioner *out)
{
    TAKE(scratch, out->atoms, 2 * count);
    TAKE(scratch, out->starts, count + 1);
    size_t *pairs = out->atoms;
    for (size_t i = 0; i < count; i++)
        COPY(pairs + 2 * i, ((size_t[]){labels[i], i}), 2);
    qsort(pairs, count, 2 * sizeof *pairs, by_label);
    for (size_t k = 0; k < count; k++) {
        out->atoms[k] = pairs[2 * k + 1];
        if (!k || labels[out->atoms[k]] != labels[out->atoms[k - 1]])
            out->starts[out->groups++] = k;
    }
    out->starts[out->groups] = count;
    return CPGD_OK;
}

/* The kernel and its derivatives between two atoms whose points differ by `apart`. A change of r
 * counts twice, since the mass is its square. */
static void fill_block(size_t c, double product, const double *apart, size_t stride, double *block)
{
    const double kernel = product * exp(-DENSE->dot(c, apart, apart) / 2);
    block[0] = 4 * kernel;
    for (size_t a = 0; a < c; a++) {
        double *row = block + (1 + a) * stride;
        block[1 + a] = 2 * kernel * apart[a];
        row[0] = -block[1 + a];
        for (size_t b = 0; b < c; b++)
            row[1 + b] = -kernel * apart[a] * apart[b];
        row[1 + a] += kernel;
    }
}

static double signed_root(double mass)
{
    return copysign(sqrt(fabs(mass)), mass);
}

static cpgd_status factor_group(worker *w, const measure *nu, double interaction, size_t group,
                                preconditioner *out)
{
    const size_t q = out->width, c = q - 1, *atoms = out->atoms + out->starts[group];
    const size_t count = out->starts[group + 1] - out->starts[group], size = count * q;
    SCRATCH(w->scratch, double, factor, size * size);
    double *apart = out->gathered;
    for (size_t i = 0; i < count; i++)
        for (size_t j = 0; j <= i; j++) {
            const double *from = nu->points + atoms[j] * c, *to = nu->points + atoms[i] * c;
            for (size_t k = 0; k < c; k++)
                apart[k] = axis_difference(w->problem->manifold->axes + k, from[k], to[k]) /
                           w->space->lengths[k];
            fill_block(c,
                       interaction * signed_root(nu->masses[atoms[i]]) *
                           signed_root(nu->masses[atoms[j]]),
                       apart, size, factor + (i * size + j) * q);
        }
    for (size_t e = 0; e < size; e++) {
        const double whole = out->diagonal[atoms[e / q] * q + e % q];
        factor[e * size + e] = isinf(whole) ? hold * factor[e * size + e] : (1 + ridge) * whole;
    }
    out->factors[group] = cpgd__cholesky(size, factor) ? factor : NULL;
    return CPGD_OK;
}

cpgd_status cpgd__preconditioner_build(worker *w, const measure *nu, const size_t *labels,
                                       double interaction, const double *bending,
                                       preconditioner *out)
{
    const size_t q = w->problem->coordinates + 1;
    *out = (preconditioner){.width = q};
    TRY(list_groups(w->scratch, nu->count, labels, out));
    TAKE(w->scratch, out->diagonal, nu->count * q);
    TAKE(w->scratch, out->factors, out->groups);
    TAKE(w->scratch, out->gathered, GROUP_UNKNOWNS);
    for (size_t i = 0; i < nu->count; i++)
        for (size_t k = 0; k < q; k++)
            out->diagonal[i * q + k] =
                (k ? 1 : 4) * interaction * fabs(nu->masses[i]) + bending[i * q + k];
    for (size_t group = 0; group < out->groups; group++) {
        out->factors[group] = NULL;
        if (out->starts[group + 1] - out->starts[group] > 1)
            TRY(factor_group(w, nu, interaction, group, out));
    }
    return CPGD_OK;
}

void cpgd__precondition(const preconditioner *self, double *vector)
{
    const size_t q = self->width;
    for (size_t group = 0; group < self->groups; group++) {
        const size_t *atoms = self->atoms + self->starts[group];
        const size_t count = self->starts[group + 1] - self->starts[group];
        if (!self->factors[group]) {
            for (size_t i = 0; i < count; i++)
                for (size_t e = atoms[i] * q; e < (atoms[i] + 1) * q; e++)
                    vector[e] = self->diagonal[e] > 0 ? vector[e] / self->diagonal[e] : 0;
            continue;
        }
        for (size_t i = 0; i < count; i++)
            COPY(self->gathered + i * q, vector + atoms[i] * q, q);
        cpgd__cholesky_solve(count * q, self->factors[group], 1, self->gathered);
        for (size_t i = 0; i < count; i++)
            COPY(vector + atoms[i] * q, self->gathered + i * q, q);
    }
}
