#include "evaluate/table.h"

#include "evaluate/total.h"
#include "simd/dense.h"

#include <gsl/gsl_interp.h>

enum { MOST_GROWTHS = 2, LINES_AT_ONCE = 96 };

/* A table grows by this factor, along the axes with this share of the worst error, while its error
 * is over the last share of u. It can then no longer tell the valleys that matter. */
static const double growth = 1.5, notable_share = 0.25, useless_share = 0.05;

/* The error over what the fastest modes hold. They have only an eighth of a defect at one node. */
static const double tail_factor = 2;

/* Tails vary with g and from place to place. Beyond this factor, phi is not what its lines showed.
 */
static const double surprise = 20;

void cpgd__table_free(table *self)
{
    if (!self)
        return;
    cpgd__drop_table_rows(self);
    free(self->values);
    free(self->g);
    free(self);
}

static cpgd_status lay_nodes(size_t dimension, table *self)
{
    size_t places = 0;
    cpgd__drop_table_rows(self);
    size_t nodes = 1;
    for (size_t a = 0; a < dimension; a++) {
        places += self->counts[a] = axis_nodes(&self->axes[a]);
        nodes = size_product(nodes, self->counts[a]);
    }
    TRY(RESIZE(self->values, size_product(nodes, 2) + places));
    self->nodes = nodes;
    self->tails = self->values + nodes;
    double *next = self->tails + nodes;
    for (size_t a = 0; a < dimension; a++) {
        self->places[a] = next;
        for (size_t k = 0; k < self->counts[a]; k++)
            *next++ = cpgd__axis_place(&self->axes[a], ((double)k + 0.5) / (double)self->counts[a]);
    }
    return CPGD_OK;
}

static void add_sizes(size_t rows, size_t length, const double *values, double *sums, size_t stride)
{
    for (size_t i = 0; i < rows; i++)
        for (size_t k = 0; k < length; k++)
            sums[i * stride + k] += fabs(values[i * length + k]);
}

/* Adds the fastest modes along axis `a` to the tails, and finds their largest value anywhere. */
static cpgd_status measure_tail(arena *scratch, const table *self, size_t a, size_t inner,
                                double *out)
{
    const size_t n = self->axes[a].order, t = tail_modes(n);
    SCRATCH(scratch, double, modes, n * n + n * t);
    SCRATCH(scratch, double, sizes, t * LINES_AT_ONCE);
    SCRATCH(scratch, double, tail, n * LINES_AT_ONCE);
    double *fastest = modes + (n - t) * n, *turned = modes + n * n;
    cpgd__axis_modes(&self->axes[a], modes);
    for (size_t e = 0; e < n * t; e++)
        turned[e] = fastest[e % t * n + e / t];
    *out = 0;
    const size_t lines = inner > 1 ? inner : self->nodes / n;
    for (size_t start = 0; start < self->nodes && t; start += n * lines)
        for (size_t first = 0; first < lines; first += LINES_AT_ONCE) {
            const size_t count = MIN(LINES_AT_ONCE, lines - first);
            if (inner > 1) {
                DENSE->multiply(t, count, n, fastest, n, self->values + start + first, inner, sizes,
                                count);
                DENSE->multiply(n, count, t, turned, t, sizes, count, tail, count);
                add_sizes(n, count, tail, self->tails + start + first, inner);
            } else {
                DENSE->multiply(count, t, n, self->values + first * n, n, turned, t, sizes, t);
                DENSE->multiply(count, n, t, sizes, t, fastest, n, tail, n);
                add_sizes(count, n, tail, self->tails + first * n, n);
            }
            *out = fmax(*out, DENSE->largest(n * count, tail));
        }
    return CPGD_OK;
}

/* `*grown` tells whether the axes have changed, so that the table must be loaded again. */
static cpgd_status load(worker *w, table *self, double scale, bool *grown)
{
    const size_t d = w->problem->dimension;
    const arena_mark mark = mark_of(w->scratch);
    double tails[MOST_CHART_AXES];
    TRY(self->nodes ? CPGD_OK : lay_nodes(d, self));
    TRY(cpgd__apply_table(w, self));
    ZERO(self->tails, self->nodes);
    for (size_t a = d, inner = 1; a-- > 0; inner *= self->counts[a])
        TRY(measure_tail(w->scratch, self, a, inner, &tails[a]));
    cpgd__release(w->scratch, mark);
    const double largest = DENSE->largest(self->nodes, self->tails),
                 of_tails = tail_factor * largest;
    self->peak = DENSE->largest(self->nodes, self->values);
    *grown = self->converges && self->growths < MOST_GROWTHS && of_tails > self->error &&
             of_tails > useless_share * MAX(self->peak, scale);
    self->smooth_tail = MAX(surprise * self->expected_tail * self->peak, self->error);
    self->smooth_error = self->error + tail_factor * MIN(largest, self->smooth_tail);
    self->error += of_tails;
    for (size_t a = 0; a < d && *grown; a++)
        if (tails[a] >= notable_share * DENSE->largest(d, tails))
            cpgd__grow_axis(&self->axes[a], growth);
    self->growths += *grown;
    self->nodes = *grown ? 0 : self->nodes;
    return CPGD_OK;
}

static cpgd_status make_table(worker *w, double least_nodes)
{
    table made = {0};
    TRY(cpgd__choose_axes(w, least_nodes, &made));
    TRY(ALLOCATE(w->space->table, 1));
    memcpy(w->space->table, &made, sizeof made);
    return CPGD_OK;
}

cpgd_status cpgd__load_table(worker *w, const double *g, double scale, double least_nodes)
{
    const size_t n = field_count(w->problem) * w->problem->features;
    TRY(w->space->table ? CPGD_OK : make_table(w, least_nodes));
    table *self = w->space->table;
    double changed = !self->is_loaded || memcmp(self->g, g, n * sizeof *g) != 0;
    TRY(TOTAL(w, CPGD_OK, {&changed, 1}));
    if (changed == 0)
        return CPGD_OK;
    self->is_loaded = false;
    TRY(self->g ? CPGD_OK : RESIZE(self->g, n));
    COPY(self->g, g, n);
    for (bool grown = true; grown;)
        TRY(load(w, self, scale, &grown));
    self->is_loaded = true;
    return CPGD_OK;
}

bool cpgd__table_is_smooth(const table *self, size_t dimension, const double *lower,
                           const double *width)
{
    size_t first[MOST_CHART_AXES], sizes[MOST_CHART_AXES], total = 1;
    if (self->smooth_error == self->error)
        return true;
    for (size_t a = 0; a < dimension; a++) {
        const size_t last = self->counts[a] - 1;
        first[a] = last ? gsl_interp_bsearch(self->places[a], lower[a], 0, last) : 0;
        total *= sizes[a] =
            last ? gsl_interp_bsearch(self->places[a], lower[a] + width[a], 0, last) + 2 - first[a]
                 : 1;
    }
    for (size_t e = 0; e < total; e++)
        if (self->tails[index_in_block(dimension, self->counts, first, sizes, e)] >
            self->smooth_tail)
            return false;
    return true;
}
