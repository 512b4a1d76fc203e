/* A bump of phi that is narrower than a table's spacing shows, if at all, as a defect at a node or
 * two, perhaps smaller than the table's own error. But a defect is fast along all axes at once,
 * which a smooth phi hardly is, so high differences along each axis in turn make it stand out. From
 * there, the difference between phi and the table is followed up to the bump. */
#include "search/proof.h"

#include "evaluate/scan.h"
#include "simd/dense.h"

#include <float.h>
#include <gsl/gsl_sf_gamma.h>

/* In nodes to either side: of the differences, and of a survey. A bump midway between two nodes
 * has its largest differences two nodes further out. */
enum { REACH = 8, SURVEY_REACH = 3, SURVEY = 4 * SURVEY_REACH - 1 };

/* A climb's steps and the panels around its top both go down to 1/256 of the nodes' spacing. Few
 * bumps that are narrower touch a node at all. */
enum { CLIMB_STEPS = 32, NESTED_PANELS = 5, NESTING = 4 };
static const double finest_step = 0x1p-8;

/* Over the mean size. The largest of a million Gaussian numbers is 6 times that. */
static const double standing_out = 8;

/* As a share of u. The ends of a patch come near it by themselves. */
static const double faintest = 1e-4;

/* A defect over the tail that it leaves, which is least at the end of a patch. Larger differences
 * come from a phi that is fast, but still slower than the table. */
static const double defect_over_tail = 100;

static const double survey_share = 0.02; /* of the table's nodes, for all surveys but the first */

/* A patch's modes are even about its ends. */
static size_t node_beside(const spectral_axis *along, size_t node, size_t tap)
{
    const size_t n = along->order, period = along->is_ring ? n : 2 * n;
    const size_t k = (node % n + tap + REACH * (period - 1)) % period;
    return node - node % n + (k < n ? k : period - 1 - k);
}

/* Each is divided by the root of its own node's weight, so that a lone defect peaks in its own
 * place even near an end. The arrays are [outer][nodes][inner]. */
static void take_differences(const spectral_axis *along, size_t outer, size_t inner,
                             const double *in, double *out)
{
    const size_t n = axis_nodes(along);
    double weights[2 * REACH + 1];
    for (unsigned tap = 0; tap <= 2 * REACH; tap++)
        weights[tap] = ((tap + REACH) % 2 ? -1 : 1) * gsl_sf_choose(2 * REACH, tap);
    for (size_t node = 0; node < n; node++) {
        size_t from[2 * REACH + 1];
        double own = 0;
        for (size_t tap = 0; tap <= 2 * REACH; tap++) {
            from[tap] = node_beside(along, node, tap) * inner;
            own += from[tap] == node * inner ? weights[tap] : 0;
        }
        const double scale = 1 / sqrt(own * weights[REACH]);
        for (size_t o = 0; o < outer; o++)
            for (size_t i = 0, start = o * n * inner; i < inner; i++) {
                double sum = 0;
                for (size_t tap = 0; tap <= 2 * REACH; tap++)
                    sum += weights[tap] * in[start + from[tap] + i];
                out[start + node * inner + i] = scale * sum;
            }
    }
}

static cpgd_status measure_defects(worker *w, const table *from, double *sizes)
{
    const arena_mark mark = mark_of(w->scratch);
    SCRATCH(w->scratch, double, before, from->nodes);
    COPY(sizes, from->values, from->nodes);
    for (size_t a = w->problem->dimension, inner = 1; a-- > 0; inner *= from->counts[a]) {
        COPY(before, sizes, from->nodes);
        if (from->axes[a].order > 1)
            take_differences(&from->axes[a], from->nodes / from->counts[a] / inner, inner, before,
                             sizes);
    }
    for (size_t e = 0; e < from->nodes; e++)
        sizes[e] = MIN(fabs(sizes[e]), defect_over_tail * from->tails[e]);
    cpgd__release(w->scratch, mark);
    return CPGD_OK;
}

/* A place, counted in the table's nodes, and by how much phi's J' is below the table's there. */
typedef struct spot {
    double index[MOST_CHART_AXES], depth;
} spot;

static double place_at(const table *from, size_t a, double index)
{
    const double share = (index + 0.5) / (double)from->counts[a];
    return fmin(fmax(cpgd__axis_place(&from->axes[a], fmin(fmax(share, 0), 1)), 0),
                1 - DBL_EPSILON);
}

/* Moves `best` to the deepest of count^d points around it, if that is deeper. `*worst` is raised to
 * the table's largest error among them. */
static cpgd_status look_around(worker *w, const proof *s, double sign, size_t count, double spacing,
                               spot *best, double *worst)
{
    const size_t d = w->problem->dimension;
    const arena_mark mark = mark_of(w->scratch);
    size_t counts[MOST_CHART_AXES], total = 1;
    double *places[MOST_CHART_AXES], first[MOST_CHART_AXES];
    for (size_t a = 0; a < d; a++) {
        total *= counts[a] = s->table->counts[a] > 1 ? count : 1;
        first[a] = best->index[a] - spacing * (double)(counts[a] - 1) / 2;
        TAKE(w->scratch, places[a], counts[a]);
        for (size_t k = 0; k < counts[a]; k++)
            places[a][k] = place_at(s->table, a, first[a] + spacing * (double)k);
    }
    SCRATCH(w->scratch, double, values, 2 * total);
    TRY(cpgd__scan(w, s->g, counts, places, values));
    TRY(scan_table(w, counts, places, values + total));
    for (size_t e = 0; e < total; e++) {
        const double depth = sign * (values[total + e] - values[e]);
        *worst = MAX(*worst, fabs(depth));
        if (depth <= best->depth)
            continue;
        best->depth = depth;
        for (size_t a = d, rest = e; a-- > 0; rest /= counts[a])
            best->index[a] = first[a] + spacing * (double)(rest % counts[a]);
    }
    cpgd__release(w->scratch, mark);
    return CPGD_OK;
}

/* Climbs to the top of a bump. If the table is wrong on the way, panels of all sizes around the top
 * are decided from phi, since the bump's width is not known. */
static cpgd_status climb(worker *w, tile_proof *t, double sign, spot top)
{
    const proof *s = t->proof;
    double spacing = 1, worst = 0;
    for (int step = 0; step < CLIMB_STEPS && spacing > finest_step; step++) {
        const double before = top.depth;
        TRY(look_around(w, s, sign, 2, spacing, &top, &worst));
        spacing /= top.depth > before ? 1 : 2;
    }
    for (int k = 0; k < NESTED_PANELS && worst > s->table_error; k++) {
        const double reach = pow(NESTING, -k);
        region r = {{0}, {0}};
        for (size_t a = 0; a < w->problem->dimension; a++) {
            const double index = fmin(fmax(top.index[a], -0.5), (double)s->table->counts[a] - 0.5);
            r.lower[a] = place_at(s->table, a, index - reach);
            r.width[a] = place_at(s->table, a, index + reach) - r.lower[a];
        }
        TRY(cpgd__decide_panels(w, t, FROM_PHI, &r, ONE_PANEL));
    }
    return CPGD_OK;
}

/* A bump that no point of the survey touches must be very near the node. */
static cpgd_status pursue(worker *w, tile_proof *t, const spot *node)
{
    for (int sign = 1; sign >= (w->problem->manifold->is_signed ? -1 : 1); sign -= 2) {
        spot best = *node;
        TRY(look_around(w, t->proof, sign, SURVEY, 0.5, &best, &(double){0}));
        TRY(best.depth > node->depth ? climb(w, t, sign, best) : CPGD_OK);
        TRY(climb(w, t, sign, *node));
    }
    return CPGD_OK;
}

/* Takes out the largest defect, with the ripples that the differences have spread around it. */
static void take_largest(size_t d, const table *from, double *sizes, spot *out)
{
    size_t node = 0, first[MOST_CHART_AXES], lengths[MOST_CHART_AXES], total = 1;
    for (size_t e = 1; e < from->nodes; e++)
        node = sizes[e] > sizes[node] ? e : node;
    for (size_t a = d; a-- > 0; node /= from->counts[a]) {
        const size_t index = node % from->counts[a];
        out->index[a] = (double)index;
        first[a] = index - MIN(index, REACH);
        total *= lengths[a] = MIN(index + REACH + 1, from->counts[a]) - first[a];
    }
    for (size_t e = 0; e < total; e++)
        sizes[index_in_block(d, from->counts, first, lengths, e)] = 0;
}

cpgd_status cpgd__pursue_defects(worker *w, tile_proof *t)
{
    const table *from = t->proof->table;
    const size_t d = w->problem->dimension, n = from->nodes;
    const size_t surveys = 1 + (size_t)(survey_share * (double)n / pow(SURVEY, (double)d));
    const arena_mark mark = mark_of(w->scratch);
    SCRATCH(w->scratch, double, sizes, n);
    TRY(measure_defects(w, from, sizes));
    for (size_t k = 0; k < surveys; k++) {
        spot node = {.depth = t->proof->table_error};
        const double largest = DENSE->largest(n, sizes);
        take_largest(d, from, sizes, &node);
        if (largest <= MAX(standing_out * DENSE->sum(n, sizes) / (double)n, faintest * from->peak))
            break;
        TRY(pursue(w, t, &node));
    }
    cpgd__release(w->scratch, mark);
    return CPGD_OK;
}
