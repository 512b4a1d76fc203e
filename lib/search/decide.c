/* On a panel, J' is its interpolating polynomial give or take an error, which the model bounds or
 * the samples show, and the polynomial's minimum is bounded by bisection. A panel whose error is
 * too large to decide it is halved and scanned again. */
#include "search/proof.h"

#include "evaluate/scan.h"
#include "simd/dense.h"

#include <float.h>
#include <gsl/gsl_pow_int.h>

/* The Bernstein matrix has entries up to 2^(ORDER - 2), each with its rounding. */
static const double basis_rounding = (1 << (ORDER - 1)) * DBL_EPSILON;

/* Noise does not decay with the order, so its estimate of the error is this many times too large.
 */
static const double noise_overestimate = 6;

static const double narrowest = 1e-9; /* of a first panel; a jump is pursued no further */

cpgd_status cpgd__scan_panels(worker *w, const proof *s, source from, const region *first,
                              const size_t *counts, double *values)
{
    size_t node_counts[MOST_CHART_AXES];
    double *nodes[MOST_CHART_AXES];
    for (size_t a = 0; a < s->basis.dimension; a++) {
        node_counts[a] = counts[a] * ORDER;
        TAKE(w->scratch, nodes[a], node_counts[a]);
        for (size_t i = 0; i < counts[a]; i++)
            for (size_t k = 0; k < ORDER; k++)
                nodes[a][i * ORDER + k] =
                    MIN(first->lower[a] + ((double)i + s->basis.nodes[k]) * first->width[a],
                        1 - DBL_EPSILON);
    }
    return from == FROM_TABLE ? scan_table(w, node_counts, nodes, values)
                              : cpgd__scan(w, s->g, node_counts, nodes, values);
}

/* Copies one panel out of a scan of several, and moves `r` from the first panel to that one. */
static void extract(const panel_basis *b, const size_t *counts, size_t index, const double *scan,
                    region *r, double *values)
{
    size_t strides[MOST_CHART_AXES] = {0}, digits[MOST_CHART_AXES] = {0};
    for (size_t a = b->dimension, stride = 1; a-- > 0; index /= counts[a]) {
        strides[a] = stride;
        scan += index % counts[a] * ORDER * stride;
        r->lower[a] += (double)(index % counts[a]) * r->width[a];
        stride *= counts[a] * ORDER;
    }
    for (size_t start = 0; start < b->size; start += ORDER) {
        memcpy(values + start, scan, sizeof(double[ORDER]));
        for (size_t a = b->dimension - 1; a-- > 0; digits[a] = 0) {
            scan += strides[a];
            if (++digits[a] < ORDER)
                break;
            scan -= ORDER * strides[a];
        }
    }
}

/* In panels of the usual width. */
static cpgd_status decide_from_phi(worker *w, tile_proof *t, const region *r)
{
    size_t counts[MOST_CHART_AXES] = {1, 1, 1, 1, 1, 1};
    region first = *r;
    for (size_t a = 0; a < w->problem->dimension; a++) {
        counts[a] =
            (size_t)fmax(round(r->width[a] * w->space->spans[a] / usual_width(w->problem)), 1);
        first.width[a] /= (double)counts[a];
    }
    return cpgd__decide_panels(w, t, FROM_PHI, &first, counts);
}

cpgd_status cpgd__decide_panels(worker *w, tile_proof *t, source from, const region *first,
                                const size_t *counts)
{
    const proof *s = t->proof;
    const panel_basis *b = &s->basis;
    size_t panels = 1;
    for (size_t a = 0; a < b->dimension; a++)
        panels *= counts[a];
    const arena_mark mark = mark_of(w->scratch);
    SCRATCH(w->scratch, double, scan, panels * b->size);
    SCRATCH(w->scratch, double, values, 2 * b->size);
    TRY(cpgd__scan_panels(w, s, from, first, counts, scan));
    for (size_t index = 0; index < panels; index++) {
        region r = *first;
        extract(b, counts, index, scan, &r, values);
        if (from == FROM_TABLE && !cpgd__table_is_smooth(s->table, b->dimension, r.lower, r.width))
            TRY(decide_from_phi(w, t, &r));
        else
            TRY(cpgd__decide(w, t, from, &r, values, from == FROM_TABLE ? s->table_error : 0));
    }
    cpgd__release(w->scratch, mark);
    return CPGD_OK;
}

cpgd_status cpgd__halve(worker *w, tile_proof *t, source from, const region *r, size_t a)
{
    const size_t nodes = 2 * t->proof->basis.size;
    size_t counts[MOST_CHART_AXES] = {1, 1, 1, 1, 1, 1};
    region first = *r;
    first.width[a] /= 2;
    counts[a] = 2;
    t->complete &= t->budget >= nodes;
    t->budget -= t->complete ? nodes : 0;
    return t->complete ? cpgd__decide_panels(w, t, from, &first, counts) : CPGD_OK;
}

/* The error of interpolation on a panel, and the axis that adds most to it. */
static double panel_error(const tile_proof *t, const region *r, const double *values, double *spare,
                          size_t *worst)
{
    const proof *s = t->proof;
    double errors[MOST_CHART_AXES], total = 0;
    if (!s->bounded)
        cpgd__panel_errors(&s->basis, values, spare, errors);
    *worst = 0;
    for (size_t a = 0; a < s->basis.dimension; a++) {
        if (s->bounded)
            errors[a] = t->derivatives[a] * gsl_pow_uint(r->width[a], ORDER);
        total += errors[a];
        *worst = errors[a] > errors[*worst] ? a : *worst;
    }
    return total <= noise_overestimate * s->noise && !s->bounded ? MIN(total, s->noise) : total;
}

/* Bounds J' on one copy, from the coefficients of J' on that copy. */
static cpgd_status bound_copy(worker *w, tile_proof *t, const region *r, const double *coefficients,
                              double sign, double error)
{
    const proof *s = t->proof;
    panel_minimum m = {s->known, (1 - ERROR_SHARE) * s->slack, .share = PROOF_SHARE};
    m.slack = MAX(m.slack, error);
    TRY(cpgd__panel_minimise(w->scratch, &s->basis, coefficients, &m));
    t->complete &= !m.exhausted;
    t->bound = MIN(t->bound, m.exhausted ? m.best : m.bound - error);
    if (m.best >= s->known - s->slack / 2)
        return CPGD_OK;
    finding found = {.sign = sign, .value = m.best};
    for (size_t a = 0; a < s->basis.dimension; a++) { /* the chart may jump at a panel's edge */
        const double inside = fmin(fmax(m.place[a], narrowest), 1 - narrowest);
        found.place[a] = MIN(r->lower[a] + inside * r->width[a], 1 - DBL_EPSILON);
    }
    return cpgd__add_finding(t->witnesses, &found);
}

cpgd_status cpgd__decide(worker *w, tile_proof *t, source from, const region *r, double *values,
                         double off)
{
    const problem *p = w->problem;
    const proof *s = t->proof;
    const size_t size = s->basis.size;
    double *spare = values + size;
    size_t worst;
    const double error = panel_error(t, r, values, spare, &worst);
    const double peak = DENSE->largest(size, values), sampled = DENSE->least(size, values);
    const double lasting = basis_rounding * peak + t->truncation + off; /* whatever the width */
    cpgd__panel_transform(&s->basis, &values, &spare);
    const double reach =
        p->manifold->is_signed ? DENSE->largest(size, values) : -DENSE->least(size, values);
    const double lowest = p->lambda - reach - error - lasting;
    if (lowest >= s->known - s->slack) {
        t->bound = MIN(t->bound, lowest);
        return CPGD_OK;
    }
    const double depth = -MIN(s->known, p->lambda + (p->manifold->is_signed ? -peak : sampled));
    const double allowed = ERROR_SHARE * MAX(s->slack, PROOF_SHARE * depth);
    if (error > MAX(allowed, MAX(lasting, s->noise))) {
        if (r->width[worst] * (double)s->grid.cells[worst] > narrowest)
            return cpgd__halve(w, t, from, r, worst);
        /* Only a jump gets here. The panels on either side of it speak for it. */
        t->bound = MIN(t->bound, -depth);
        t->complete &= !s->bounded;
        return CPGD_OK;
    }
    for (int sign = 1; sign >= (p->manifold->is_signed ? -1 : 1); sign -= 2) {
        for (size_t k = 0; k < size; k++)
            spare[k] = p->lambda + sign * values[k];
        TRY(from == FROM_TABLE ? cpgd__settle_doubts(w, t, r, spare, error + lasting)
                               : bound_copy(w, t, r, spare, sign, error + lasting));
    }
    return CPGD_OK;
}
