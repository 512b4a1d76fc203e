/* Which searches a problem can afford. Limits count nodes, and where each costs a row of phi, also
 * the entries of those rows. */
#include "evaluate/probes.h"
#include "evaluate/scan.h"
#include "evaluate/table.h"
#include "search/findings.h"
#include "search/physical.h"
#include "simd/bernstein.h"

/* With so few features, a narrow well may show in nothing but a sample that falls into it. */
enum { FEW_FEATURES = 8 };

static const double scanned_grid = 0x1p33, scanned_proof = 0x1p36; /* through the model's scan */
static const double kinked_grid = 0x1p12; /* no proof will repay a larger one */
/* For a grid that no proof follows. Beyond two dimensions, or without rows that a table could keep,
 * descent from random points finds the valleys for much less. */
static const double plain_grid = 0x1p22, plane_entries = 0x1p34, space_entries = 0x1p27;
/* For a proof: its nodes in up to three dimensions and in more, and the entries of a grid. */
static const double plain_proof = 0x1p28, deep_proof = 0x1p25, proof_entries = 0x1p37;

/* Nodes in a resolution. On a line, a table that sees as much as a dense proof costs little. */
static const double line_density = 4.5;

static double grid_nodes(const worker *w)
{
    double nodes = 1;
    for (size_t a = 0; a < w->problem->dimension; a++)
        nodes *= ceil(GRID_DENSITY * w->space->spans[a]) + 1;
    return nodes;
}

static double row_entries(const worker *w)
{
    const cpgd_model *model = w->problem->model;
    return (double)(model->runs && w->space->all_features == model->features
                        ? model->most_entries
                        : w->space->all_features);
}

double cpgd__dense_nodes(const worker *w)
{
    double nodes = 1;
    for (size_t a = 0; a < w->problem->dimension; a++)
        nodes *= ORDER * MAX(ceil(w->space->spans[a] / usual_width(w->problem)), 1);
    return nodes;
}

bool cpgd__is_cheap(const worker *w)
{
    return w->space->all_features <= FEW_FEATURES ||
           cpgd__dense_nodes(w) * (double)w->space->all_features <= CHEAP_ENTRIES;
}

bool cpgd__uses_table(const worker *w)
{
    const problem *p = w->problem;
    return !OFFERS(p, scan) && !finds_own_peaks(p) &&
           (p->model->ops.phi || !(cpgd__is_cheap(w) || p->has_kinks));
}

cpgd_certificate cpgd__proof_kind(const worker *w)
{
    const problem *p = w->problem;
    if (w->space->base)
        return cpgd__proof_kind(&norm_view(w, &(physical_view){0})->worker);
    if (finds_own_peaks(p) && p->model->proves)
        return CPGD_CERTIFICATE_BOUNDED;
    const double nodes = cpgd__dense_nodes(w);
    const bool is_dense = cpgd__is_cheap(w) || OFFERS(p, bound) || p->dimension > 3;
    /* Only a grid finds every narrow valley of a wide domain, so a table is worth its time. Its
     * cost may also be far below its entries. */
    const double entries = is_dense            ? nodes * row_entries(w)
                           : p->model->ops.phi ? 0
                                               : grid_nodes(w) * row_entries(w);
    const bool affordable =
        OFFERS_FOR_A_FIELD(p, scan)
            ? nodes <= scanned_proof
            : nodes <= (is_dense ? deep_proof : plain_proof) && entries <= proof_entries;
    if (p->dimension > MOST_CHART_AXES || !affordable || p->has_kinks)
        return CPGD_CERTIFICATE_NONE;
    return OFFERS(p, bound) ? CPGD_CERTIFICATE_BOUNDED : CPGD_CERTIFICATE_SAMPLED;
}

bool cpgd__has_grid(const worker *w)
{
    const problem *p = w->problem;
    if (w->space->base)
        return cpgd__has_grid(&norm_view(w, &(physical_view){0})->worker);
    const double nodes = grid_nodes(w);
    if (p->dimension > MOST_CHART_AXES || finds_own_peaks(p))
        return finds_own_peaks(p);
    if (OFFERS_FOR_A_FIELD(p, scan) || p->has_kinks)
        return nodes <= (OFFERS_FOR_A_FIELD(p, scan) ? scanned_grid : kinked_grid);
    if (cpgd__proof_kind(w) != CPGD_CERTIFICATE_NONE &&
        (p->dimension <= 2 || (p->dimension == 3 && p->model->ops.phi)))
        return true;
    return nodes <= plain_grid &&
           nodes * row_entries(w) <= (p->dimension <= 2 ? plane_entries : space_entries);
}

/* Where samples are cheap a table has more than it needs, since only they can reveal a defect. */
cpgd_status cpgd__start_search(worker *w, const search *s, const double *g)
{
    const double on_a_line = w->problem->dimension == 1 ? line_density * w->space->spans[0] : 0;
    const double least_nodes =
        cpgd__is_cheap(w) ? 0 : fmax(CHEAP_ENTRIES / (double)w->space->all_features, on_a_line);
    start_scans(w);
    return cpgd__uses_table(w) ? cpgd__load_table(w, g, s->scale, least_nodes) : CPGD_OK;
}
