/* A model's optional callbacks, against its forward and adjoint. */
#include "check/check.h"

#include "evaluate/interaction.h"
#include "evaluate/operator.h"
#include "evaluate/scan.h"
#include "simd/dense.h"

enum { HIGHEST_ORDER = 16, SCAN_NODES = 3, CLUSTER = 8, PROBES = 8, MOST_BLOCK_DIMENSIONS = 16 };

static const double fine = 1e-12;          /* the tolerance that callbacks are given */
static const double resolution_margin = 5; /* a stated one is only rough */

/* In resolutions: the step of the differences that test a bound, and the unit of the cluster. */
static const double bound_step = 0.4, cluster_step = 0.3;
static const double value_noise = 1e-7, point_rounding = 1e-14; /* relative, in those differences */

static cpgd_status check_select(model_check *s)
{
    worker *w = s->w;
    const size_t n = s->model.features, first = n / 3, length = n - first - n / 4;
    double masses[CHECKED_POINTS], part[CHECKED_POINTS], whole[CHECKED_POINTS];
    SCRATCH(w->scratch, double, f, 3 * n);
    double *range = f + n, *masked = range + n;
    for (size_t i = 0; i < CHECKED_POINTS; i++)
        masses[i] = 1;
    ZERO(masked, n);
    COPY(masked + first, s->g + first, length);
    TRY(cpgd__call_forward(w, CHECKED_POINTS, s->points, masses, f));
    TRY(cpgd__call_adjoint(w, CHECKED_POINTS, s->points, masked, whole, NULL));
    TRY(cpgd__select(w, first, length));
    TRY(cpgd__call_forward(w, CHECKED_POINTS, s->points, masses, range));
    TRY(cpgd__call_adjoint(w, CHECKED_POINTS, s->points, s->g + first, part, NULL));
    const double size = DENSE->largest(n, f);
    finding v = {0};
    for (size_t k = 0; k < length && !v.wrong; k++)
        v = judge_value(range[k], f[first + k], size);
    const char *name = v.wrong ? "forward" : "adjoint";
    for (size_t i = 0; i < CHECKED_POINTS && !v.wrong; i++)
        v = judge_value(part[i], whole[i], value_scale(s));
    if (v.wrong)
        return FAULT("The model's select is wrong: with features %zu to %zu selected, the %s gives "
                     "%.6g where the whole model gives %.6g.",
                     first, first + length - 1, name, v.claimed, v.found);
    return select_all(w);
}

/* The least ratio is asked for, so one far above the mean ratio is wrong. */
static cpgd_status check_resolution(model_check *s)
{
    worker *w = s->w;
    const size_t c = s->model.coordinates;
    double values[CHECKED_POINTS], energy = 0;
    SCRATCH(w->scratch, double, g, s->model.features);
    SCRATCH(w->scratch, double, gradients, CHECKED_POINTS * c);
    SCRATCH(w->scratch, double, squares, c);
    ZERO(squares, c);
    for (int probe = 0; probe < PROBES; probe++) {
        for (size_t k = 0; k < s->model.features; k++)
            g[k] = cpgd__normal(&s->random) / s->size;
        TRY(cpgd__call_adjoint(w, CHECKED_POINTS, s->points, g, values, gradients));
        TRY(on_manifold(w, FLATTEN, CHECKED_POINTS, s->points, gradients));
        energy += DENSE->dot(CHECKED_POINTS, values, values);
        for (size_t e = 0; e < CHECKED_POINTS * c; e++)
            squares[e % c] += gradients[e] * gradients[e];
    }
    for (size_t k = 0; k < c; k++)
        if (s->extents[k] > 0 &&
            w->space->lengths[k] > resolution_margin * sqrt(energy / squares[k]))
            return FAULT("The model's resolution is too long for coordinate %zu: phi changes over "
                         "%.3g, so the search would step over its valleys.",
                         k, sqrt(energy / squares[k]));
    return CPGD_OK;
}

static cpgd_status check_patch(model_check *s, size_t i)
{
    const size_t c = s->model.coordinates;
    const size_t *indices = NULL;
    const double *values = NULL;
    size_t length = 0;
    const words at = cpgd__point_text(c, s->points + i * c);
    TRY(CALL_MODEL(s->w, patch, s->points + i * c, fine, &length, &indices, &values));
    if (length && !(indices && values))
        return FAULT("The model's patch at %s has no indices or no values.", at.text);
    for (size_t e = 0; e < length; e++)
        if (indices[e] >= s->model.features || (e && indices[e] <= indices[e - 1]))
            return FAULT("The model's patch at %s has index %zu out of range or order.", at.text,
                         indices[e]);
    for (size_t a = 0; a <= c; a++) {
        double sum = 0;
        for (size_t e = 0; e < length; e++)
            sum += values[e * (c + 1) + a] * s->g[indices[e]];
        const finding v = a ? judge_value(sum, s->gradients[i * c + a - 1],
                                          value_scale(s) / s->w->space->lengths[a - 1])
                            : judge_value(sum, s->values[i], value_scale(s));
        if (v.wrong)
            return FAULT("The model's patch is wrong at %s, in column %zu: its product with g is "
                         "%.6g, but the adjoint gives %.6g.",
                         at.text, a, v.claimed, v.found);
    }
    return CPGD_OK;
}

/* A small grid with sides of different lengths, through the search's own door. */
static cpgd_status check_scan(model_check *s)
{
    worker *w = s->w;
    const size_t d = w->problem->dimension;
    size_t counts[MOST_CHART_AXES], total = 1;
    double places[MOST_CHART_AXES][SCAN_NODES], *nodes[MOST_CHART_AXES];
    for (size_t a = 0; a < d; a++) {
        total *= counts[a] = SCAN_NODES - a % 2;
        nodes[a] = places[a];
        for (size_t k = 0; k < counts[a]; k++)
            places[a][k] = ((double)k + cpgd__uniform(&s->random)) / (double)counts[a];
    }
    SCRATCH(w->scratch, double, values, 2 * total);
    const cpgd_model_ops given = s->model.ops;
    TRY(cpgd__scan(w, s->g, counts, nodes, values));
    s->model.ops.scan = NULL;
    TRY(cpgd__scan(w, s->g, counts, nodes, values + total));
    s->model.ops = given;
    for (size_t e = 0; e < total; e++)
        if (judge_value(values[e], values[total + e], value_scale(s)).wrong)
            return FAULT("The model's scan is wrong at node %zu of %zu: it gives %.6g, but the "
                         "adjoint gives %.6g.",
                         e, total, values[e], values[total + e]);
    return CPGD_OK;
}

/* By the mean value theorem, a difference of order n is step^n times the derivative somewhere. */
static cpgd_status check_bound(model_check *s, size_t i, size_t a)
{
    worker *w = s->w;
    const size_t c = s->model.coordinates;
    const axis *along = &w->problem->manifold->axes[a];
    const double step =
        MIN(bound_step * w->space->lengths[a], (along->upper - along->lower) / (HIGHEST_ORDER + 1));
    double u[HIGHEST_ORDER + 1], error = 0;
    SCRATCH(w->scratch, double, row, (HIGHEST_ORDER + 2) * c);
    double *last = row + HIGHEST_ORDER * c, *bounds = last + c;
    repeat_row(HIGHEST_ORDER + 1, c, s->points + i * c, row);
    const double start = MIN(row[a], along->upper - (HIGHEST_ORDER + 0.5) * step);
    for (size_t k = 0; k <= HIGHEST_ORDER; k++)
        row[k * c + a] = start + (double)k * step;
    TRY(select_all(w));
    TRY(cpgd__call_adjoint(w, HIGHEST_ORDER + 1, row, s->g, u, NULL));
    TRY(cpgd__announce(w, s->g));
    const double noise = s->size * (value_noise + point_rounding * fabs(start) / step) +
                         (s->is_single ? FLT_EPSILON * (s->size + s->leverage) : 0);
    for (int order = 1; order <= HIGHEST_ORDER && step > 0; order++) {
        const size_t left = (size_t)(HIGHEST_ORDER + 1 - order);
        for (size_t k = 0; k < left; k++)
            u[k] = u[k + 1] - u[k];
        cpgd__mark_unwritten(c, bounds);
        TRY(CALL_MODEL(w, bound, s->g, (size_t)order, row, last, bounds, &error));
        TRY(cpgd__check_output(c, bounds, "the model's bound"));
        const double least =
            (DENSE->largest(left, u) - ldexp(noise + error, order)) / pow(step, order);
        if (bounds[a] < least * (1 - AGREEMENT))
            return FAULT("The model's bound is too low near %s, for order %d in coordinate %zu: it "
                         "gives %.6g, but differences reach %.6g.",
                         cpgd__point_text(c, row).text, order, a, bounds[a], least);
    }
    return CPGD_OK;
}

/* Atoms in a row towards the middle of the domain, with no two pairs equally far apart. */
static cpgd_status lay_cluster(model_check *s, measure *nu, local *at)
{
    static const double places[CLUSTER] = {0, 1, 4, 9, 15, 22, 32, 34};
    worker *w = s->w;
    const size_t c = s->model.coordinates;
    SCRATCH(w->scratch, double, moves, CLUSTER * c);
    for (size_t i = 0; i < CLUSTER; i++) {
        TRY(cpgd__measure_append(w->problem, nu, s->points, 1));
        for (size_t k = 0; k < c; k++) {
            const axis *along = &w->problem->manifold->axes[k];
            moves[i * c + k] =
                copysign(cluster_step * places[i] * w->space->lengths[k] / sqrt((double)c),
                         along->lower + along->upper - 2 * s->points[k]);
        }
    }
    TRY(on_manifold(w, FLATTEN, CLUSTER, nu->points, moves));
    TRY(on_manifold(w, RETRACT, CLUSTER, moves, nu->points));
    TRY(cpgd__evaluate(w, nu));
    *at = (local){CLUSTER, nu->points, nu->masses, .gradients = nu->gradients};
    return cpgd__local_frames(w, at);
}

static cpgd_status check_interaction(model_check *s)
{
    worker *w = s->w;
    SCOPED(cpgd__measure_free) measure cluster = {0};
    SCOPED(cpgd__matrix_free) block_matrix given = {0}, plain = {0};
    local at;
    TRY(lay_cluster(s, &cluster, &at));
    TRY(cpgd__interaction(w, &cluster, &at, fine, &given));
    s->model.ops.interaction = NULL;
    TRY(cpgd__interaction(w, &cluster, &at, fine, &plain));
    const size_t q = given.width;
    double size = 0; /* frames are one resolution long, so all entries have the same units */
    for (size_t i = 0; i < CLUSTER; i++)
        size = MAX(size, DENSE->largest(q * q, plain.blocks + i * q * q));
    for (size_t n = 0; n < plain.count; n++) {
        const size_t *pair = plain.pairs + 2 * n;
        size_t m = 0;
        while (m < given.count && memcmp(given.pairs + 2 * m, pair, 2 * sizeof *pair) != 0)
            m++;
        for (size_t e = 0; e < q * q; e++) {
            const double found = plain.blocks[n * q * q + e];
            const double claimed = m < given.count ? given.blocks[m * q * q + e] : 0;
            if (!judge_value(claimed, found, size).wrong)
                continue;
            if (m == given.count)
                return FAULT("The model's reach is too short: two points beyond it interact by "
                             "%.3g of the diagonal.",
                             fabs(found) / size);
            return FAULT("The model's interaction is wrong in row %zu and column %zu of a block %s "
                         "the diagonal: it gives %.6g times what forward and adjoint do.",
                         e / q, e % q, n < CLUSTER ? "on" : "off", claimed / found);
        }
    }
    return CPGD_OK;
}

cpgd_status cpgd__check_options(model_check *s)
{
    const problem *p = s->w->problem;
    const cpgd_model_ops ops = s->model.ops;
    const bool searched = p->dimension <= MOST_CHART_AXES;
    TRY(ops.select ? check_select(s) : CPGD_OK);
    TRY(cpgd__resolve(s->w));
    TRY(select_all(s->w));
    TRY(ops.resolution && s->size > 0 ? check_resolution(s) : CPGD_OK);
    for (size_t i = 0; i < CHECKED_POINTS && ops.patch; i++)
        TRY(check_patch(s, i));
    start_scans(s->w);
    TRY(OFFERS(p, scan) && searched ? check_scan(s) : CPGD_OK);
    for (size_t i = 0; i < CHECKED_POINTS && OFFERS(p, bound) && searched; i++)
        TRY(check_bound(s, i, i % p->dimension));
    /* Across a kink, differences of the forward are no reference. */
    const bool comparable = ops.phi || !p->has_kinks;
    if (ops.interaction && comparable && p->dimension <= MOST_BLOCK_DIMENSIONS)
        return check_interaction(s);
    return CPGD_OK;
}
