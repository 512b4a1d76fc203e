/* Each feature's cross approximation: its terms, from the nodes where the lines meet, and their
 * factors, from the lines. */
#include "evaluate/calls.h"
#include "evaluate/rows.h"
#include "evaluate/scan.h"
#include "evaluate/table_factors.h"
#include "simd/dense.h"

/* A rank is believed if so many more lines show nothing new. */
enum { SPARE_LINES = 2 };

/* Elimination ends at this share of a feature's size, or at this many times phi's noise. */
static const double least_pivot = 1e-5, noise_margin = 16;

/* Rows of phi at a list of nodes, of which `rows` holds the latest `count`. */
typedef struct gathering {
    size_t count;
    double *rows;
    void (*full)(const struct gathering *self, size_t turn); /* or NULL */
    void *context;
} gathering;

static cpgd_status gather_row(worker *w, void *context, size_t i, const row_runs *row)
{
    const gathering *s = context;
    const size_t n = w->problem->features;
    TRY(cpgd__check_output(n, row->values, "the model's phi"));
    COPY(s->rows + i % s->count * n, row->values, n);
    if (s->full && (i + 1) % s->count == 0)
        s->full(s, i / s->count);
    return CPGD_OK;
}

/* Gathers the rows on all lines, at `count` nodes, of which the second side's follow the first's.
 */
static cpgd_status gather(worker *w, const table *from, const cross *self, size_t count,
                          const size_t *nodes, gathering *s)
{
    const size_t c = w->problem->coordinates, total = count * self->lines;
    SCRATCH(w->scratch, double, points, total * c);
    for (size_t e = 0; e < total; e++) {
        const size_t node = nodes[e / self->lines], line = e % self->lines;
        const size_t index = node < self->nodes[0]
                                 ? node * self->nodes[1] + self->fixed[0][line]
                                 : self->fixed[1][line] * self->nodes[1] + node - self->nodes[0];
        double *point;
        TRY(cpgd__grid_points(w, from->counts, from->places, index, 1, &point));
        COPY(points + e * c, point, c);
    }
    w->own->counts[CPGD_COUNT_ADJOINT_POINTS] += total;
    return cpgd__visit_rows(w, total, points, false, gather_row, s);
}

/* factors[step][side][line]: each step's factors where they cross the other side's lines. */
typedef double core_factors[MOST_LINES][2][MOST_LINES];

static cpgd_status add_term(cross *self, cross_term term, core_factors factors, double pivot)
{
    const size_t length = term.step + 1U;
    term.weights = self->weight_count;
    TRY(RESERVE(self->terms, self->term_capacity, self->term_count + 1));
    TRY(RESERVE(self->weights, self->weight_capacity, self->weight_count + 2 * length));
    for (size_t side = 0; side < 2; side++) {
        /* The two factors share the pivot, which gives them about the same size. */
        const double scale = 1 / (side ? copysign(sqrt(fabs(pivot)), pivot) : sqrt(fabs(pivot)));
        for (size_t s = 0; s < term.step; s++)
            self->weights[self->weight_count++] = -scale * factors[s][!side][term.line[side]];
        self->weights[self->weight_count++] = scale;
    }
    self->terms[self->term_count++] = term;
    return CPGD_OK;
}

/* Elimination with complete pivoting on one feature's core[lines][lines]. */
static cpgd_status eliminate(cross *self, size_t feature, double share, double *core, bool *is_low)
{
    const size_t r = self->lines;
    const double floor = share * DENSE->largest(r * r, core);
    core_factors factors;
    for (size_t step = 0;; step++) {
        size_t best = 0;
        for (size_t e = 1; e < r * r; e++)
            best = fabs(core[e]) > fabs(core[best]) ? e : best;
        const size_t row = best / r, column = best % r;
        const double pivot = core[best], root = sqrt(fabs(pivot));
        *is_low = fabs(pivot) <= floor;
        if (*is_low || step + SPARE_LINES == r)
            return CPGD_OK;
        const cross_term term = {feature, 0, (uint8_t)step, {(uint8_t)column, (uint8_t)row}};
        TRY(add_term(self, term, factors, pivot));
        for (size_t i = 0; i < r; i++) {
            factors[step][0][i] = core[i * r + column] / root;
            factors[step][1][i] = core[row * r + i] / copysign(root, pivot);
        }
        for (size_t i = 0; i < r; i++)
            DENSE->add_scaled(r, -factors[step][0][i], factors[step][1], core + i * r);
    }
}

cpgd_status cpgd__find_cross(worker *w, const table *from, cross *self, bool *is_low)
{
    const size_t r = self->lines, n = w->problem->features;
    const double share = MAX(least_pivot, noise_margin * w->space->phi_noise);
    generator random; /* evenly spaced lines could all meet a wave at the same phase */
    cpgd__seed(&random, r);
    for (size_t side = 0; side < 2; side++)
        for (size_t line = 0; line < r; line++)
            self->fixed[side][line] = (size_t)(((double)line + cpgd__uniform(&random)) / (double)r *
                                               (double)self->nodes[!side]);
    OWNED_ARRAY double *rows = NULL; /* too large to stay with the scratch memory */
    TRY(RESIZE(rows, size_product(r * r, n)));
    SCRATCH(w->scratch, double, core, r * r);
    TRY(gather(w, from, self, r, self->fixed[1], &(gathering){.count = r * r, rows}));
    *is_low = true;
    for (size_t k = 0; k < n && *is_low; k++) {
        for (size_t e = 0; e < r * r; e++)
            core[e] = rows[e * n + k];
        TRY(eliminate(self, k, share, core, is_low));
    }
    return CPGD_OK;
}

typedef struct factoring {
    const table *from;
    const cross *cross;
    size_t first, end, features, batch; /* the last counts the nodes of a task */
    factor_visitor *visit;
    void *context;
    size_t *nodes; /* these two are a task's own */
    double *factors;
} factoring;

/* The first term may need earlier ones of its feature. */
static void factors_at(const gathering *lines, size_t turn)
{
    const factoring *s = lines->context;
    const cross *self = s->cross;
    const size_t side = s->nodes[turn] >= self->nodes[0], earlier = self->terms[s->first].step;
    double *out = s->factors;
    for (const cross_term *t = self->terms + s->first - earlier; t < self->terms + s->end; t++) {
        const double *weights = self->weights + t->weights + side * (t->step + 1U);
        double sum = weights[t->step] * lines->rows[t->line[side] * s->features + t->feature];
        for (size_t k = 0; k < t->step; k++)
            sum += weights[k] * (out - t->step)[k];
        *out++ = sum;
    }
    s->visit(s->context, s->nodes[turn], s->factors + earlier);
}

static cpgd_status visit_batch(worker *w, void *context, size_t index)
{
    factoring s = *(const factoring *)context;
    const cross *self = s.cross;
    const size_t count = MIN(s.batch, self->nodes[0] + self->nodes[1] - index * s.batch);
    TAKE(w->scratch, s.nodes, count);
    TAKE(w->scratch, s.factors, s.end - s.first + MOST_LINES);
    SCRATCH(w->scratch, double, rows, self->lines * s.features);
    for (size_t i = 0; i < count; i++)
        s.nodes[i] = index * s.batch + i;
    return gather(w, s.from, self, count, s.nodes, &(gathering){self->lines, rows, factors_at, &s});
}

cpgd_status cpgd__visit_factors(worker *w, const table *from, const cross *self, size_t first,
                                size_t end, factor_visitor *visit, void *context)
{
    const size_t batch = divide_up(MAX(w->space->batch, 1), self->lines);
    factoring s = {from, self, first, end, w->problem->features, batch, visit, .context = context};
    return cpgd__parallel(w, divide_up(self->nodes[0] + self->nodes[1], batch), visit_batch, &s);
}
