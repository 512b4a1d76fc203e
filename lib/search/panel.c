#include "search/panel.h"

#include "simd/dense.h"

#include <math.h>

/* Limits on the work in one panel, met only where the minimum is a curved surface. */
enum { MOST_COEFFICIENTS = 1 << 28, DEEPEST = 24 };
enum { HALVINGS_FOR_A_BEND = 3 }; /* of each axis, after which the bends are measured again */

/* Coefficients that fall by this factor in two orders are trusted to go on so. Slower decay, as at
 * a kink, leaves a tail of about ORDER of them. A spline's fall that fast only by chance. */
static const double fast_decay = 0.1;
enum { TAIL = 4 }; /* coefficients that show the decay */

static void transpose(axis_map *map)
{
    for (size_t i = 0; i < ORDER; i++)
        for (size_t k = 0; k < ORDER; k++)
            map->columns[k][i] = map->rows[i][k];
}

/* Multiplies out the Lagrange polynomial of node k, a linear factor at a time. */
static void lagrange_column(panel_basis *b, size_t k)
{
    double c[ORDER] = {1};
    for (size_t other = 0, degree = 0; other < ORDER; other++) {
        if (other == k)
            continue;
        const double apart = b->nodes[k] - b->nodes[other];
        const double at_0 = -b->nodes[other] / apart, at_1 = (1 - b->nodes[other]) / apart;
        degree++;
        for (size_t i = degree + 1; i-- > 0;)
            c[i] = ((double)(degree - i) * at_0 * c[i] + (i ? (double)i * at_1 * c[i - 1] : 0)) /
                   (double)degree;
    }
    for (size_t i = 0; i < ORDER; i++)
        b->to_bernstein.rows[i][k] = c[i];
}

void cpgd__panel_basis(size_t dimension, panel_basis *out)
{
    *out = (panel_basis){.dimension = dimension, .size = 1};
    for (size_t a = 0; a < dimension; a++)
        out->size *= ORDER;
    for (size_t k = 0; k < ORDER; k++)
        out->nodes[k] = (1 - cos(M_PI * ((double)k + 0.5) / ORDER)) / 2;
    double(*chebyshev)[ORDER] = out->to_chebyshev.rows;
    for (size_t i = 0; i < ORDER; i++) {
        lagrange_column(out, i);
        for (size_t k = 0; k < ORDER; k++) {
            const double x = 2 * out->nodes[k] - 1;
            chebyshev[i][k] =
                i > 1 ? 2 * x * chebyshev[i - 1][k] - chebyshev[i - 2][k] : (i ? x : 1) * 2 / ORDER;
            out->bends.rows[i][k] = i < 2 ? 0 : (k == i) - 2 * (k + 1 == i) + (k + 2 == i);
        }
    }
    transpose(&out->to_chebyshev);
    transpose(&out->to_bernstein);
    transpose(&out->bends);
}

static size_t stride_of(const panel_basis *b, size_t a)
{
    size_t stride = 1;
    while (++a < b->dimension)
        stride *= ORDER;
    return stride;
}

static void apply(const panel_basis *b, const axis_map *map, size_t a, const double *in,
                  double *out)
{
    const size_t stride = stride_of(b, a);
    if (stride == 1)
        DENSE->multiply(b->size / ORDER, ORDER, ORDER, in, ORDER, *map->columns, ORDER, out, ORDER);
    for (size_t start = 0; stride > 1 && start < b->size; start += ORDER * stride)
        DENSE->multiply(ORDER, stride, ORDER, *map->rows, ORDER, in + start, stride, out + start,
                        stride);
}

/* The largest of the last two Chebyshev coefficients along an axis, and of the two before them.
 * They come in pairs, since a symmetric function has every other one. */
static void find_tails(const panel_basis *b, size_t a, const double *values, double *spare,
                       double *last, double *before)
{
    const size_t stride = stride_of(b, a), lines = b->size / ORDER;
    const axis_map *map = &b->to_chebyshev;
    if (stride == 1) {
        DENSE->multiply(lines, TAIL, ORDER, values, ORDER, *map->columns + ORDER - TAIL, ORDER,
                        spare + TAIL * lines, TAIL);
        for (size_t line = 0; line < lines; line++)
            for (size_t k = 0; k < TAIL; k++)
                spare[k * lines + line] = spare[TAIL * (lines + line) + k];
    }
    for (size_t line = 0; stride > 1 && line < lines; line += stride)
        DENSE->multiply(TAIL, stride, ORDER, map->rows[ORDER - TAIL], ORDER, values + line * ORDER,
                        stride, spare + line, lines);
    *before = DENSE->largest(2 * lines, spare);
    *last = DENSE->largest(2 * lines, spare + 2 * lines);
}

void cpgd__panel_errors(const panel_basis *b, const double *values, double *spare, double *errors)
{
    for (size_t a = 0; a < b->dimension; a++) {
        double last, before;
        find_tails(b, a, values, spare, &last, &before);
        const double decay = last < before ? last / before : 1;
        errors[a] = b->has_knots ? ORDER * fmax(last, fast_decay * before)
                                 : last * (decay < fast_decay ? decay / fast_decay : ORDER);
    }
}

void cpgd__panel_transform(const panel_basis *b, double **values, double **spare)
{
    for (size_t a = 0; a < b->dimension; a++) {
        double *from = *values;
        apply(b, &b->to_bernstein, a, from, *spare);
        *values = *spare;
        *spare = from;
    }
}

typedef struct box {
    double lower[MOST_CHART_AXES], width[MOST_CHART_AXES];
    double bend[MOST_CHART_AXES]; /* the size of the second differences along each axis */
    size_t depth;
} box;

typedef struct bisection {
    arena *scratch;
    const panel_basis *basis;
    panel_minimum *minimum;
    size_t budget;
} bisection;

/* A corner's coefficient is the polynomial's value there. Bit a of `corner` is its end of axis a.
 */
static double corner_value(const panel_basis *b, const double *coefficients, size_t corner)
{
    size_t index = 0;
    for (size_t a = 0; a < b->dimension; a++)
        index = index * ORDER + (corner >> a & 1) * (ORDER - 1);
    return coefficients[index];
}

static void visit_corners(const bisection *s, const box *part, const double *coefficients)
{
    const size_t d = s->basis->dimension;
    for (size_t corner = 0; corner < (size_t)1 << d; corner++) {
        const double value = corner_value(s->basis, coefficients, corner);
        if (value >= s->minimum->best)
            continue;
        s->minimum->best = value;
        for (size_t a = 0; a < d; a++)
            s->minimum->place[a] = part->lower[a] + (double)(corner >> a & 1) * part->width[a];
    }
}

/* The axis to halve. A halving quarters the bend along it, but near the pole of a chart it lowers
 * the others too, so they are measured again every few levels. */
static size_t most_bent(const panel_basis *b, const double *coefficients, double *spare, box *part)
{
    size_t most = 0;
    for (size_t a = 0; a < b->dimension; a++) {
        if (b->dimension > 1 && part->depth % (HALVINGS_FOR_A_BEND * b->dimension) == 0) {
            apply(b, &b->bends, a, coefficients, spare);
            part->bend[a] = DENSE->largest(b->size, spare);
        }
        most = part->bend[a] > part->bend[most] ? a : most;
    }
    return most;
}

static cpgd_status bisect(bisection *s, const box *part, const double *coefficients, double least)
{
    const panel_basis *b = s->basis;
    panel_minimum *m = s->minimum;
    if (least < m->best)
        visit_corners(s, part, coefficients);
    if (least >= m->best - MAX(m->slack, m->share * fabs(m->best)) || s->budget < b->size ||
        part->depth >= DEEPEST * b->dimension) {
        m->bound = MIN(m->bound, least);
        return CPGD_OK;
    }
    s->budget -= b->size;
    const arena_mark mark = mark_of(s->scratch);
    SCRATCH(s->scratch, double, halves, 2 * b->size);
    box half = *part;
    const size_t a = most_bent(b, coefficients, halves, &half);
    double lowest[2];
    BERNSTEIN->halve(b->size, stride_of(b, a), coefficients, halves, lowest);
    half.width[a] /= 2;
    half.bend[a] /= 4;
    half.depth++;
    for (size_t turn = 0, side = lowest[1] < lowest[0]; turn < 2; turn++, side ^= 1) {
        half.lower[a] = part->lower[a] + (double)side * half.width[a];
        TRY(bisect(s, &half, halves + side * b->size, lowest[side]));
    }
    cpgd__release(s->scratch, mark);
    return CPGD_OK;
}

cpgd_status cpgd__panel_minimise(arena *scratch, const panel_basis *b, const double *coefficients,
                                 panel_minimum *m)
{
    const box whole = {.width = {1, 1, 1, 1, 1, 1}};
    bisection s = {scratch, b, m, MOST_COEFFICIENTS};
    m->bound = INFINITY;
    TRY(bisect(&s, &whole, coefficients, DENSE->least(b->size, coefficients)));
    m->exhausted = s.budget < b->size;
    return CPGD_OK;
}

/* The least box around both. Returns whether they touch, and sets `*inside` if `one` adds nothing.
 */
static bool unite(size_t dimension, const region *one, const region *other, region *both,
                  bool *inside)
{
    bool touch = true;
    *inside = true;
    for (size_t a = 0; a < dimension; a++) {
        const double lower = MIN(one->lower[a], other->lower[a]);
        const double width =
            MAX(one->lower[a] + one->width[a], other->lower[a] + other->width[a]) - lower;
        touch &= width <= one->width[a] + other->width[a];
        *inside &= width == other->width[a];
        both->lower[a] = lower;
        both->width[a] = width;
    }
    return touch;
}

static void add_doubt(size_t dimension, region part, panel_doubts *d)
{
    for (size_t i = 0; i < d->count;) {
        region both;
        bool inside;
        if (!unite(dimension, &part, &d->boxes[i], &both, &inside) && i + 1 < MOST_DOUBTS) {
            i++;
            continue;
        }
        part = both;
        d->boxes[i] = d->boxes[--d->count];
        i = 0;
    }
    d->boxes[d->count++] = part;
}

static cpgd_status narrow_doubts(arena *scratch, const panel_basis *b, const region *part,
                                 const double *coefficients, double least, panel_doubts *d)
{
    if (least - d->error >= d->level) {
        d->bound = MIN(d->bound, least - d->error);
        return CPGD_OK;
    }
    bool inside = false, all_low = true;
    for (size_t i = 0; i < d->count && !inside; i++)
        unite(b->dimension, part, &d->boxes[i], &(region){{0}, {0}}, &inside);
    if (inside)
        return CPGD_OK;
    for (size_t corner = 0; corner < (size_t)1 << b->dimension; corner++) {
        const double value = corner_value(b, coefficients, corner);
        d->level = MIN(d->level, value + d->error);
        all_low &= value - d->error < d->level;
    }
    size_t a = 0;
    for (size_t other = 1; other < b->dimension; other++)
        a = part->width[other] / d->finest[other] > part->width[a] / d->finest[a] ? other : a;
    if (all_low || part->width[a] <= d->finest[a]) {
        add_doubt(b->dimension, *part, d);
        return CPGD_OK;
    }
    const arena_mark mark = mark_of(scratch);
    SCRATCH(scratch, double, halves, 2 * b->size);
    double lowest[2];
    BERNSTEIN->halve(b->size, stride_of(b, a), coefficients, halves, lowest);
    region half = *part;
    half.width[a] /= 2;
    for (size_t turn = 0, side = lowest[1] < lowest[0]; turn < 2; turn++, side ^= 1) {
        half.lower[a] = part->lower[a] + (double)side * half.width[a];
        TRY(narrow_doubts(scratch, b, &half, halves + side * b->size, lowest[side], d));
    }
    cpgd__release(scratch, mark);
    return CPGD_OK;
}

cpgd_status cpgd__panel_doubts(arena *scratch, const panel_basis *b, const double *coefficients,
                               panel_doubts *d)
{
    const region whole = {.width = {1, 1, 1, 1, 1, 1}};
    d->bound = INFINITY;
    d->count = 0;
    return narrow_doubts(scratch, b, &whole, coefficients, DENSE->least(b->size, coefficients), d);
}
