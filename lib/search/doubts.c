/* Where the table cannot show that J' is high enough, phi is sampled in a small box. What the table
 * misses there is small and about as smooth as its fastest mode, so a few samples correct it. */
#include "search/proof.h"

#include "evaluate/scan.h"
#include "simd/dense.h"

static const double missing_speed = 1.3; /* of the modes that a table lacks, over its fastest */
static const double finest_phase = 0.25; /* a box in which they turn less is not worth halving */

/* Of u. A table that is wrong by more has missed a bump in that one place. */
static const double bump_share = 0.01;

static double phase_across(const table *from, const region *r, size_t a)
{
    return missing_speed * cpgd__axis_phase(&from->axes[a], r->lower[a], r->lower[a] + r->width[a]);
}

/* The least order at which interpolation leaves at most a `share` of a wave, or ORDER. */
static size_t order_for(double phase, double share)
{
    size_t order = 1;
    for (double left = phase / 2; order < ORDER && (order < 2 || left > share);)
        left *= phase / 4 / (double)++order;
    return order;
}

/* Adds to a panel's `values` the interpolant of phi's difference from the table on these axes. */
static cpgd_status correct(worker *w, const proof *s, const region *box, const spectral_axis *axes,
                           double *values, double *largest)
{
    const size_t d = s->basis.dimension;
    size_t counts[MOST_CHART_AXES], orders[MOST_CHART_AXES], total = 1;
    double *places[MOST_CHART_AXES], *nodes[MOST_CHART_AXES];
    for (size_t a = 0; a < d; a++) {
        total *= counts[a] = axes[a].order;
        orders[a] = ORDER;
        nodes[a] = (double *)s->basis.nodes;
        TAKE(w->scratch, places[a], counts[a]);
        for (size_t k = 0; k < counts[a]; k++)
            places[a][k] =
                box->lower[a] +
                box->width[a] * cpgd__axis_place(&axes[a], ((double)k + 0.5) / (double)counts[a]);
    }
    SCRATCH(w->scratch, double, difference, 2 * total);
    TRY(cpgd__scan(w, s->g, counts, places, difference));
    TRY(scan_table(w, counts, places, difference + total));
    DENSE->add_scaled(total, -1, difference + total, difference);
    *largest = DENSE->largest(total, difference);
    TRY(cpgd__interpolate(w->scratch, d, axes, difference, orders, nodes, values + s->basis.size));
    DENSE->add_scaled(s->basis.size, 1, values + s->basis.size, values);
    return CPGD_OK;
}

/* Whether a valley is about as deep in phi itself. Where the chart is singular, what the table
 * misses is not smooth, and a correction can invent one. */
static cpgd_status confirm(worker *w, const proof *s, finding *valley, bool *holds)
{
    double *places[MOST_CHART_AXES], u;
    for (size_t a = 0; a < s->basis.dimension; a++)
        places[a] = &valley->place[a];
    TRY(cpgd__scan(w, s->g, ONE_PANEL, places, &u));
    *holds = w->problem->lambda + valley->sign * u <= (valley->value + s->known) / 2;
    return CPGD_OK;
}

static cpgd_status settle_box(worker *w, tile_proof *t, const region *box, double level)
{
    const proof *s = t->proof;
    const size_t d = s->basis.dimension;
    const double allowed = MAX(ERROR_SHARE * MAX(s->slack, -PROOF_SHARE * level), s->noise / 2);
    spectral_axis axes[MOST_CHART_AXES];
    for (size_t a = 0; a < d; a++) {
        axes[a] =
            (spectral_axis){1, order_for(phase_across(s->table, box, a), allowed / s->table_error),
                            .is_ring = false};
        if (axes[a].order == ORDER)
            return cpgd__halve(w, t, FROM_TABLE, box, a);
    }
    const arena_mark mark = mark_of(w->scratch);
    SCRATCH(w->scratch, double, values, 2 * s->basis.size);
    TRY(cpgd__scan_panels(w, s, FROM_TABLE, box, ONE_PANEL, values));
    double difference;
    TRY(correct(w, s, box, axes, values, &difference));
    const double bound = t->bound;
    const size_t witnesses = t->witnesses->count;
    bool holds = difference <= MAX(s->table_error, bump_share * s->table->peak);
    if (holds) {
        t->seen_error = MAX(t->seen_error, difference);
        TRY(cpgd__decide(w, t, FROM_PHI, box, values, allowed));
    }
    cpgd__release(w->scratch, mark);
    for (size_t i = witnesses; i < t->witnesses->count && holds; i++)
        TRY(confirm(w, s, &t->witnesses->items[i], &holds));
    if (holds)
        return CPGD_OK;
    t->bound = bound;
    t->witnesses->count = witnesses;
    return cpgd__decide_panels(w, t, FROM_PHI, box, ONE_PANEL);
}

cpgd_status cpgd__settle_doubts(worker *w, tile_proof *t, const region *r,
                                const double *coefficients, double error)
{
    const proof *s = t->proof;
    panel_doubts doubts = {s->known - s->slack, error, .count = 0};
    for (size_t a = 0; a < s->basis.dimension; a++)
        doubts.finest[a] = finest_phase / phase_across(s->table, r, a);
    TRY(cpgd__panel_doubts(w->scratch, &s->basis, coefficients, &doubts));
    const size_t witnesses = t->witnesses->count;
    for (region *box = doubts.boxes; box < doubts.boxes + doubts.count; box++) {
        for (size_t a = 0; a < s->basis.dimension; a++) {
            box->lower[a] = r->lower[a] + box->lower[a] * r->width[a];
            box->width[a] *= r->width[a];
        }
        TRY(settle_box(w, t, box, doubts.level));
    }
    /* The table showed a valley that phi does not have, so its bound is of no use here. */
    if (doubts.level < s->known - s->slack && t->witnesses->count == witnesses)
        return cpgd__decide_panels(w, t, FROM_PHI, r, ONE_PANEL);
    t->bound = MIN(t->bound, doubts.bound);
    return CPGD_OK;
}
