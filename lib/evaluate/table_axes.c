/* How many nodes a table needs along each axis, from the decay of phi's modes on a few lines. */
#include "evaluate/probes.h"
#include "evaluate/table.h"
#include "simd/dense.h"

enum { LINES = 3, LONGEST_PATCH = 256 };

/* Where each line crosses the other axes: phi is often steepest near an end, or in the middle. */
static const double crossings[LINES] = {0.46, 0.04, 0.97};

static const double accuracy = 1e-4;  /* of the fastest modes, as a share of phi */
static const double noise_margin = 1; /* nor can they fall far below phi's own noise */

/* In resolutions. Longer patches would save few nodes, and make each interpolation dearer. */
static const double patch_span = 64;

/* Nodes in a resolution: that a Gaussian needs, which is the first guess; that a search needs if
 * phi is not smooth; and beyond which it counts as not smooth. All come with some to spare. */
static const double usual_density = 2.2, rough_density = 3, greatest_density = 20, spare_nodes = 12;

/* The map of the nodes limits the accuracy to exp(-this), before the size of what it spoils. */
static const double map_digits = 9;

static const double mapped_accuracy = 1e-5; /* which is about so much */

static void set_order(spectral_axis *along, double order)
{
    along->order = (size_t)ceil(order) | along->is_ring;
    along->evenness = along->is_ring ? 0 : asin(1 / cosh(map_digits / order));
}

void cpgd__grow_axis(spectral_axis *along, double factor)
{
    const double nodes = factor * (double)axis_nodes(along);
    if (nodes > (double)(along->patches * LONGEST_PATCH)) {
        along->is_ring = false;
        along->patches = (size_t)ceil(2 * nodes / LONGEST_PATCH);
    }
    set_order(along, nodes / (double)along->patches);
}

/* Raises tails[m] to the energy of the modes from m on along one line, in a patch of its own. */
static cpgd_status sample_line(worker *w, probes *s, const spectral_axis *along, size_t a,
                               size_t line, const double *modes, double *tails)
{
    const size_t n = along->order, d = w->problem->dimension;
    const size_t patch = (size_t)(crossings[line] * (double)along->patches);
    SCRATCH(w->scratch, double, places, n * d);
    SCRATCH(w->scratch, double, points, n * w->problem->coordinates);
    SCRATCH(w->scratch, double, values, PROBES * n);
    for (size_t k = 0; k < n; k++) {
        for (size_t b = 0; b < d; b++)
            places[k * d + b] = crossings[(line + (b > a ? b - 1 : b)) % LINES];
        places[k * d + a] =
            cpgd__axis_place(along, ((double)(patch * n + k) + 0.5) / (double)axis_nodes(along));
    }
    TRY(on_manifold(w, CHART, n, places, points));
    const problem one = with_fields(*w->problem, 1);
    worker view = view_of(w, &one);
    TRY(cpgd__apply_probes(&view, s, n, points, values, NULL));
    for (size_t e = 0; e < PROBES * n && w->problem->takes_norm; e++)
        values[e] *= values[e];
    double tail = 0;
    for (size_t m = n; m-- > 0;) {
        for (size_t k = 0; k < PROBES; k++)
            tail += pow(DENSE->dot(n, modes + m * n, values + k * n), 2);
        tails[m] = MAX(tails[m], tail);
    }
    return CPGD_OK;
}

/* Cuts the order down to the least that is accurate enough, if the present one is. */
static cpgd_status try_axis(worker *w, probes *s, size_t a, spectral_axis *along, bool *enough)
{
    const size_t n = along->order;
    const size_t lines = w->problem->dimension > 1 ? LINES : MIN(along->patches, LINES);
    const arena_mark mark = mark_of(w->scratch);
    SCRATCH(w->scratch, double, modes, n * n);
    SCRATCH(w->scratch, double, tails, n);
    ZERO(tails, n);
    cpgd__axis_modes(along, modes);
    for (size_t line = 0; line < lines; line++)
        TRY(sample_line(w, s, along, a, line, modes, tails));
    const double allowed = pow(MAX(accuracy, noise_margin * w->space->phi_noise), 2) * tails[0];
    size_t order = 3;
    while (order <= n && tails[order - tail_modes(order)] > allowed)
        order += 1 + along->is_ring;
    *enough = order <= n;
    along->order = MIN(order, n);
    cpgd__release(w->scratch, mark);
    return CPGD_OK;
}

static spectral_axis axis_with(double span, double density, bool is_ring)
{
    spectral_axis along = {(size_t)ceil(span / patch_span), .is_ring = is_ring};
    along.is_ring &= density * span + spare_nodes <= LONGEST_PATCH;
    along.patches = along.is_ring ? 1 : along.patches;
    set_order(&along, density * span / (double)along.patches + spare_nodes);
    return along;
}

static cpgd_status choose_axis(worker *w, probes *s, size_t a, table *self)
{
    const double span = w->space->spans[a];
    spectral_axis *along = &self->axes[a];
    /* A user may state a resolution for the sake of a narrow feature that no line crosses. */
    const cpgd_model *model = w->problem->model;
    const double stated = model->ops.resolution && !model->built_in ? rough_density * span : 0;
    bool enough = false;
    *along = axis_with(span, usual_density, w->problem->manifold->chart[a] == PERIODIC);
    while (!w->problem->has_kinks &&
           (double)axis_nodes(along) <= greatest_density * (span + spare_nodes)) {
        TRY(try_axis(w, s, a, along, &enough));
        if (enough) {
            if ((double)axis_nodes(along) < stated)
                cpgd__grow_axis(along, stated / (double)axis_nodes(along));
            return CPGD_OK;
        }
        cpgd__grow_axis(along, 2);
    }
    *along = axis_with(span, rough_density, false);
    self->converges = false;
    return CPGD_OK;
}

cpgd_status cpgd__choose_axes(worker *w, double least_nodes, table *self)
{
    const size_t d = w->problem->dimension;
    const arena_mark mark = mark_of(w->scratch);
    probes s;
    TRY(cpgd__draw_probes(w, &s));
    double nodes = 1, free_axes = 0;
    self->converges = true;
    for (size_t a = 0; a < d; a++) {
        self->axes[a] = (spectral_axis){1, 1, .is_ring = false};
        TRY(w->space->spans[a] > 0 ? choose_axis(w, &s, a, self) : CPGD_OK);
        nodes *= (double)axis_nodes(&self->axes[a]);
        free_axes += w->space->spans[a] > 0;
    }
    const double factor = pow(fmax(least_nodes / nodes, 1), 1 / free_axes);
    for (size_t a = 0; a < d && factor > 1; a++)
        if (w->space->spans[a] > 0)
            cpgd__grow_axis(&self->axes[a], factor);
    self->oversampling = factor;
    self->expected_tail = MAX(MAX(pow(accuracy, factor), mapped_accuracy), w->space->phi_noise);
    cpgd__release(w->scratch, mark);
    return CPGD_OK;
}
