/* Common unpenalised terms, appended to a solver's. */
#include "inference/estimate.h"

enum { MOST_DEGREE = 8 };

static const char relative[] = "A trend or a background is laid out over one rank's samples. Give "
                               "the common terms with cpgd_set_terms.";

/* `count` new terms, of which each feature has `width`. */
typedef struct builder {
    size_t count, width;
    void (*row)(const void *context, size_t feature, size_t *indices, double *values);
    const void *context;
    bool is_relative; /* to the extent of the features */
    watch watch;
} builder;

static cpgd_status append(cpgd_solver *solver, builder added)
{
    LOCAL_ARENA(scratch);
    const problem *p = cpgd__problem_of(solver);
    const size_t entries = p->features * added.width + (p->terms ? p->terms->entries : 0);
    SCRATCH(&scratch, size_t, starts, p->features + 1);
    SCRATCH(&scratch, size_t, indices, entries);
    SCRATCH(&scratch, double, values, entries);
    starts[0] = 0;
    for (size_t k = 0, e = 0; k < p->features; starts[++k] = e) {
        TRY(pace_features(added.watch, k));
        e += p->terms ? terms_row(p->terms, k, indices + e, values + e) : 0;
        added.row(added.context, k, indices + e, values + e);
        for (size_t t = 0; t < added.width; t++)
            indices[e++] += term_count(p);
    }
    const char *inherited = p->terms ? p->terms->unshareable : NULL;
    return cpgd__set_terms(
        solver, &(term_rows){p->features, term_count(p) + added.count, starts, indices, values,
                             added.is_relative ? relative : inherited, added.watch});
}

typedef struct splines {
    size_t shape[MOST_AXES], intervals[MOST_AXES]; /* no intervals make an axis constant */
} splines;

/* The weights at one pixel of an axis, from spline number `*first` on. Returns how many. */
static size_t spline_weights(size_t pixel, size_t length, size_t intervals, size_t *first,
                             double *weights)
{
    const double x = ((double)pixel + 0.5) * (double)intervals / (double)length, t = x - floor(x);
    *first = (size_t)x;
    weights[0] = intervals ? (1 - t) * (1 - t) / 2 : 1;
    weights[1] = 0.5 + t * (1 - t);
    weights[2] = t * t / 2;
    return intervals ? 3 : 1;
}

static void spline_row(const void *context, size_t feature, size_t *indices, double *values)
{
    const splines *s = context;
    size_t filled = 1, stride = 1;
    indices[0] = 0;
    values[0] = 1;
    for (size_t a = MOST_AXES; a-- > 0; feature /= s->shape[a]) {
        double weights[3];
        size_t first;
        const size_t width =
            spline_weights(feature % s->shape[a], s->shape[a], s->intervals[a], &first, weights);
        for (size_t t = width; t-- > 0;)
            for (size_t e = 0; e < filled; e++) {
                indices[t * filled + e] = indices[e] + (first + t) * stride;
                values[t * filled + e] = values[e] * weights[t];
            }
        filled *= width;
        stride *= s->intervals[a] ? s->intervals[a] + 2 : 1;
    }
}

cpgd_status cpgd__check_splines(const cpgd_solver *solver, size_t dimension, const size_t *shape,
                                const double *spacing)
{
    REQUIRE_POINTER(solver);
    REQUIRE_POINTER(spacing);
    size_t area;
    TRY(cpgd__check_grid(dimension, shape, cpgd__problem_of(solver)->model, &area));
    for (size_t a = 0; a < dimension; a++)
        REQUIRE(spacing[a] >= LEAST_SPACING, "`spacing[%zu]` is %g; it must be at least 2.", a,
                spacing[a]);
    return CPGD_OK;
}

cpgd_status cpgd__add_background(cpgd_solver *solver, size_t dimension, const size_t *shape,
                                 const double *spacing, watch guard)
{
    TRY(cpgd__check_splines(solver, dimension, shape, spacing));
    splines s = {.shape = {1, 1, 1}};
    builder added = {1, 1, spline_row, &s, true, guard};
    for (size_t a = 0; a < dimension; a++) {
        s.shape[a] = shape[a];
        s.intervals[a] = shape[a] < 3 ? 0 : (size_t)round((double)shape[a] / spacing[a]);
        added.count *= s.intervals[a] ? s.intervals[a] + 2 : 1;
        added.width *= s.intervals[a] ? 3 : 1;
    }
    return append(solver, added);
}

cpgd_status cpgd_add_background(cpgd_solver *solver, size_t dimension, const size_t *shape,
                                const double *spacing)
{
    return cpgd__add_background(solver, dimension, shape, spacing, (watch){0});
}

static void offset_row(const void *context, size_t feature, size_t *indices, double *values)
{
    const size_t *groups = context;
    indices[0] = groups ? groups[feature] : 0;
    values[0] = 1;
}

cpgd_status cpgd_add_offsets(cpgd_solver *solver, size_t count, const size_t *groups)
{
    REQUIRE_POINTER(solver);
    const size_t features = cpgd__problem_of(solver)->features;
    REQUIRE(count >= 1 && count <= features, "`count` is %zu; it must be from 1 to %zu.", count,
            features);
    for (size_t k = 0; groups && k < features; k++)
        REQUIRE(groups[k] < count, "`groups[%zu]` is %zu, but there are %zu groups.", k, groups[k],
                count);
    return append(solver, (builder){count, 1, offset_row, groups, .is_relative = false});
}

typedef struct trend {
    size_t degree;
    const double *x;
    double low, high;
} trend;

static void trend_row(const void *context, size_t feature, size_t *indices, double *values)
{
    const trend *s = context;
    const double x = s->high > s->low ? 2 * (s->x[feature] - s->low) / (s->high - s->low) - 1 : 0;
    for (size_t t = 0; t < s->degree; t++) {
        indices[t] = t;
        values[t] = t ? x * values[t - 1] : x;
    }
}

cpgd_status cpgd_add_trend(cpgd_solver *solver, size_t degree, const double *x)
{
    REQUIRE_POINTER(solver);
    REQUIRE(degree >= 1 && degree <= MOST_DEGREE, "`degree` is %zu; it must be from 1 to %d.",
            degree, MOST_DEGREE);
    const size_t features = cpgd__problem_of(solver)->features;
    TRY(cpgd__require_finite(features, x, "x"));
    const axis range = range_of(features, 1, x);
    const trend s = {degree, x, range.lower, range.upper};
    return append(solver, (builder){degree, degree, trend_row, &s, .is_relative = true});
}
