/* With all factors of each side as a matrix, u = A diag(g) B' at every node. The factors are kept
 * in 16 bits. If they pass the cache limit even so, each product takes several passes over the
 * lines, each for as many terms as fit. */
#include "evaluate/table_factors.h"

#include "evaluate/operator.h"
#include "evaluate/probes.h"
#include "evaluate/scan.h"
#include "simd/dense.h"
#include "simd/factors.h"
#include "simd/rows.h"

enum { FEWEST_LINES = 4 }; /* which show the rank of a plane wave */
enum { TILE_SIDE = 256 };  /* nodes: a tile of u and its factors stay in the second-level cache */

/* Factors must take this many times fewer points than rows, which need no matrix product. */
static const double least_gain = 4;

/* The lines miss whatever lies between them, so phi is also asked at other nodes: first at a few,
 * where most failures show. Then at all, if their entries take no more than half a minute,
 * and otherwise at a sample that takes a few. */
enum { FIRST_CHECKS = 64, CHECKS_AT_ONCE = 64 };
static const double whole_entries = 0x1p32, sample_entries = 0x1p28;

/* A larger error, as a share of u or as a multiple of phi's noise, is not that of rounding. */
static const double accuracy = 1e-3, noise_margin = 100;

typedef struct table_factors {
    cross cross;
    size_t pass_terms, held; /* the second is the first term in `groups`, or SIZE_MAX */
    factor_group *groups;    /* [groups of a pass][nodes of both sides] */
    double row_error;        /* in the Euclidean norm */
} table_factors;

void cpgd__factors_free(table_factors *self)
{
    if (!self)
        return;
    free(self->cross.terms);
    free(self->cross.weights);
    free(self->groups);
    free(self);
}

static size_t side_nodes(const cross *of)
{
    return of->nodes[0] + of->nodes[1];
}

typedef struct product_pass {
    const table_factors *of;
    size_t first, end; /* of its terms */
    const float *g;    /* divided by `unit` */
    double unit, *values;
    tiling tiles;
} product_pass;

static void store_factors(void *context, size_t node, const double *factors)
{
    const product_pass *s = context;
    factor_group *groups = s->of->groups;
    for (size_t t = 0; t < s->end - s->first; t += GROUP_TERMS, groups += side_nodes(&s->of->cross))
        FACTORS->round(MIN(GROUP_TERMS, s->end - s->first - t), factors + t, groups + node);
}

static cpgd_status multiply_tile(worker *w, void *context, size_t index)
{
    const product_pass *s = context;
    const cross *of = &s->of->cross;
    size_t first[MOST_CHART_AXES], counts[MOST_CHART_AXES];
    cpgd__tile(&s->tiles, index, first, counts);
    SCRATCH(w->scratch, float, spare, counts[0] * GROUP_TERMS);
    const factor_group *groups = s->of->groups;
    for (size_t t = s->first; t < s->end; t += GROUP_TERMS, groups += side_nodes(of)) {
        float weights[GROUP_TERMS];
        for (size_t k = 0; k < GROUP_TERMS; k++)
            weights[k] = t + k < s->end ? s->g[of->terms[t + k].feature] : 0;
        FACTORS->multiply(counts[0], counts[1], groups + first[0], groups + of->nodes[0] + first[1],
                          weights, s->unit, spare, s->values + first[0] * of->nodes[1] + first[1],
                          of->nodes[1]);
    }
    return cpgd__check_time(w);
}

cpgd_status cpgd__apply_factors(worker *w, table *self, const double *g)
{
    table_factors *f = self->factors;
    const cross *of = &f->cross;
    const size_t n = w->problem->features;
    SCRATCH(w->scratch, float, narrow, n);
    product_pass s = {f,
                      .g = narrow,
                      DENSE->largest(n, g),
                      self->values,
                      {2, .cells = {of->nodes[0], of->nodes[1]}}};
    ROWS->narrow(n, isnormal(s.unit) ? 1 / s.unit : 0, g, narrow);
    cpgd__cut_tiles(&s.tiles, (size_t)TILE_SIDE * TILE_SIDE);
    ZERO(self->values, self->nodes);
    w->space->is_cache_full |= f->pass_terms < of->term_count;
    for (; s.first < of->term_count; s.first = s.end) {
        s.end = MIN(s.first + f->pass_terms, of->term_count);
        if (f->held != s.first) {
            f->held = SIZE_MAX;
            TRY(cpgd__visit_factors(w, self, of, s.first, s.end, store_factors, &s));
            f->held = s.first;
        }
        TRY(cpgd__parallel(w, s.tiles.count, multiply_tile, &s));
    }
    self->error = f->row_error * sqrt(DENSE->dot(n, g, g));
    return CPGD_OK;
}

typedef struct comparison {
    const table *table; /* with its values for `g` */
    const double *g;
    size_t count, batch;
    double *errors; /* the largest of each batch */
} comparison;

/* One node from each of `count` equal runs of them, so all nodes if it is their number. */
static cpgd_status compare_batch(worker *w, void *context, size_t index)
{
    const comparison *s = context;
    const table *self = s->table;
    const size_t c = w->problem->coordinates, first = index * s->batch;
    const size_t count = MIN(s->batch, s->count - first);
    SCRATCH(w->scratch, double, points, count * c);
    SCRATCH(w->scratch, double, values, 2 * count);
    generator random;
    cpgd__seed(&random, index);
    for (size_t i = 0; i < count; i++) {
        const size_t offset = (size_t)(cpgd__uniform(&random) * (double)self->nodes);
        const size_t node = ((first + i) * self->nodes + offset) / s->count;
        double *point;
        TRY(cpgd__grid_points(w, self->counts, self->places, node, 1, &point));
        COPY(points + i * c, point, c);
        values[count + i] = self->values[node];
    }
    TRY(cpgd__adjoint(w, count, points, s->g, values, NULL));
    DENSE->add_scaled(count, -1, values + count, values);
    s->errors[index] = DENSE->largest(count, values);
    return CPGD_OK;
}

/* For a g of unit variance, an error in u is about the norm of the error in that node's row. */
static cpgd_status check_factors(worker *w, table *self, bool *agrees)
{
    const size_t n = w->problem->features;
    probes random;
    TRY(cpgd__draw_probes(w, &random));
    TRY(cpgd__apply_factors(w, self, random.g));
    const double size =
        sqrt(DENSE->dot(self->nodes, self->values, self->values) / (double)self->nodes);
    const double allowed = MAX(accuracy, noise_margin * w->space->phi_noise) * size;
    const bool is_whole = (double)self->nodes * (double)n <= whole_entries;
    const size_t counts[] = {
        FIRST_CHECKS, is_whole ? self->nodes : MAX((size_t)sample_entries / n, FIRST_CHECKS)};
    *agrees = true;
    for (size_t k = 0; k < 2 && *agrees; k++) {
        comparison s = {self, random.g, MIN(counts[k], self->nodes),
                        .batch = MAX(CHECKS_AT_ONCE, w->space->batch)};
        const size_t batches = divide_up(s.count, s.batch);
        TAKE(w->scratch, s.errors, batches);
        TRY(cpgd__parallel(w, batches, compare_batch, &s));
        self->factors->row_error = DENSE->largest(batches, s.errors);
        *agrees = self->factors->row_error <= allowed;
    }
    return CPGD_OK;
}

/* The split with the fewest nodes on its two sides. */
static cross choose_sides(size_t dimension, const table *self)
{
    cross best = {.nodes = {1, self->nodes}};
    for (size_t a = 0, before = 1; a < dimension; a++) {
        before *= self->counts[a];
        if (before + self->nodes / before < side_nodes(&best))
            best = (cross){.nodes = {before, self->nodes / before}};
    }
    return best;
}

static bool repays(const table *self, const cross *of, size_t passes)
{
    return least_gain * (double)passes * (double)(of->lines * side_nodes(of)) <=
           (double)self->nodes;
}

static cpgd_status try_cross(worker *w, table *self, const cross *sides, bool *agrees)
{
    TRY(ALLOCATE(self->factors, 1));
    table_factors *f = self->factors;
    *f = (table_factors){*sides, .held = SIZE_MAX};
    bool is_low;
    TRY(cpgd__find_cross(w, self, &f->cross, &is_low));
    const size_t needed = divide_up(f->cross.term_count, GROUP_TERMS);
    const size_t groups = MIN(needed, table_room(w) / sizeof(factor_group) / side_nodes(sides));
    if (!is_low || !groups || !repays(self, sides, divide_up(needed, groups)))
        return CPGD_OK;
    f->pass_terms = groups * GROUP_TERMS;
    TRY(RESIZE(f->groups, groups * side_nodes(sides)));
    return check_factors(w, self, agrees);
}

cpgd_status cpgd__factor_table(worker *w, table *self)
{
    const size_t most_rows = table_room(w) / sizeof(double) / w->problem->features;
    const arena_mark mark = mark_of(w->scratch);
    cross sides = choose_sides(w->problem->dimension, self);
    for (sides.lines = FEWEST_LINES;
         !self->factors && sides.lines <= MOST_LINES && sides.lines * sides.lines <= most_rows &&
         repays(self, &sides, 1);
         sides.lines += sides.lines / 2) {
        bool agrees = false;
        const cpgd_status status = try_cross(w, self, &sides, &agrees);
        if (status != CPGD_OK || !agrees)
            cpgd__factors_free(hand_over(&self->factors));
        TRY(status);
        cpgd__release(w->scratch, mark);
    }
    return CPGD_OK;
}
