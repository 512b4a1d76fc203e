#include "model/conformance.h"

#include "model/model.h"

enum { COUNT = 13, MOST = MOST_TESTED_COORDINATES, PAIRS = COUNT * (COUNT + 1) / 2 };

typedef struct subject {
    model_case given;
    const cpgd_model_ops *ops;
    void *user;
    size_t d, n; /* coordinates and features */
    arena memory;
    double lengths[MOST]; /* over which phi changes */
    double points[COUNT * MOST], masses[COUNT], *g;
    double *rows;           /* [COUNT][d + 1][n]: phi and its derivatives at the points */
    double norms[MOST + 1]; /* the largest of each kind of row */
} subject;

static double *take(subject *s, size_t count)
{
    double *array = cpgd__take(&s->memory, count, sizeof *array);
    assert_that(array, "out of memory");
    for (size_t i = 0; i < count; i++)
        array[i] = NAN;
    return array;
}

static double *draw(subject *s, size_t count, double low, double high)
{
    double *array = take(s, count);
    for (size_t i = 0; i < count; i++)
        array[i] = uniform(&s->given.seed, low, high);
    return array;
}

static double *row(const subject *s, size_t point, size_t kind)
{
    return s->rows + (point * (s->d + 1) + kind) * s->n;
}

/* The size of a row's product with g. */
static double scale(const subject *s, size_t kind)
{
    return s->norms[kind] * sqrt(dot(s->n, s->g, s->g));
}

static void *open_workspace(const subject *s)
{
    void *user = s->given.model->user;
    if (s->ops->workspace_new)
        assert_ok(s->ops->workspace_new(s->given.model->user, &user));
    return user;
}

static void close_workspace(const subject *s, void *user)
{
    if (s->ops->workspace_free)
        s->ops->workspace_free(user);
}

/* u = <phi, g> at one point, and its gradient if that is not NULL. */
static double adjoint_at(subject *s, const double *point, double *gradient)
{
    double value = NAN;
    if (s->ops->adjoint) {
        assert_ok(s->ops->adjoint(s->user, 1, point, s->g, &value, gradient));
        return value;
    }
    const arena_mark mark = mark_of(&s->memory);
    double *rows = take(s, (s->d + 1) * s->n);
    assert_ok(s->ops->phi(s->user, 1, point, rows));
    assert_ok(s->ops->grad_phi(s->user, 1, point, rows + s->n));
    value = dot(s->n, rows, s->g);
    for (size_t c = 0; gradient && c < s->d; c++)
        gradient[c] = dot(s->n, rows + (c + 1) * s->n, s->g);
    cpgd__release(&s->memory, mark);
    return value;
}

/* From phi and grad_phi, or else from the adjoint of each unit vector. */
static void find_rows(subject *s)
{
    s->rows = take(s, COUNT * (s->d + 1) * s->n);
    for (size_t i = 0; s->ops->phi && i < COUNT; i++) {
        assert_ok(s->ops->phi(s->user, 1, s->points + i * s->d, row(s, i, 0)));
        assert_ok(s->ops->grad_phi(s->user, 1, s->points + i * s->d, row(s, i, 1)));
    }
    double *unit = draw(s, s->n, 0, 0), values[COUNT], gradients[COUNT * MOST];
    for (size_t k = 0; !s->ops->phi && k < s->n; k++) {
        unit[k] = 1;
        assert_ok(s->ops->adjoint(s->user, COUNT, s->points, unit, values, gradients));
        unit[k] = 0;
        for (size_t i = 0; i < COUNT; i++)
            for (size_t a = 0; a <= s->d; a++)
                row(s, i, a)[k] = a ? gradients[i * s->d + a - 1] : values[i];
    }
    for (size_t i = 0; i < COUNT; i++)
        for (size_t a = 0; a <= s->d; a++)
            s->norms[a] = fmax(s->norms[a], sqrt(dot(s->n, row(s, i, a), row(s, i, a))));
    assert_true(s->norms[0] > 0 && isfinite(s->norms[0]));
    for (size_t c = 0; c < s->d; c++) /* a coordinate may be flat at all the points */
        s->norms[c + 1] = fmax(s->norms[c + 1], 1e-2 * s->norms[0] / s->lengths[c]);
}

/* Two corners, a repeated point, close neighbours at growing distances, and random points. */
static void choose_points(subject *s)
{
    const double *lower = s->given.lower, *upper = s->given.upper;
    for (size_t c = 0; c < s->d; c++)
        s->lengths[c] = (upper[c] - lower[c]) / 10;
    if (s->ops->resolution)
        assert_ok(s->ops->resolution(s->user, s->lengths));
    for (size_t c = 0; c < s->d; c++) {
        assert_true(s->lengths[c] > 0);
        double *x = s->points + c;
        x[0] = lower[c];
        x[s->d] = upper[c];
        for (size_t i = 2; i < COUNT; i++)
            x[i * s->d] = uniform(&s->given.seed, lower[c], upper[c]);
        const double steps[] = {0, 1e-6, 0.3, 1, 3};
        for (size_t i = 0; i < LENGTH(steps); i++)
            x[(3 + i) * s->d] = fmin(x[2 * s->d] + steps[i] * s->lengths[c], upper[c]);
    }
    COPY(s->masses, draw(s, COUNT, -1, 2), COUNT);
    s->g = draw(s, s->n, -1, 1);
}

/* Forward, adjoint and batched phi against the rows, on `length` features from `first` on. */
static void check_maps(subject *s, size_t first, size_t length)
{
    const double accuracy = s->given.accuracy;
    double *f = take(s, length), *values = take(s, COUNT), *gradients = take(s, COUNT * s->d);
    if (s->ops->forward) {
        assert_ok(s->ops->forward(s->user, 0, s->points, s->masses, f));
        assert_true(dot(length, f, f) == 0);
        assert_ok(s->ops->forward(s->user, COUNT, s->points, s->masses, f));
        for (size_t k = 0; k < length; k++) {
            double sum = 0;
            for (size_t i = 0; i < COUNT; i++)
                sum += s->masses[i] * row(s, i, 0)[first + k];
            assert_near(f[k], sum, COUNT * accuracy * s->norms[0]);
        }
        double *alone = take(s, COUNT);
        assert_ok(s->ops->adjoint(s->user, COUNT, s->points, s->g, alone, NULL));
        assert_ok(s->ops->adjoint(s->user, COUNT, s->points, s->g, values, gradients));
        for (size_t i = 0; i < COUNT; i++) {
            assert_near(alone[i], values[i], accuracy * scale(s, 0));
            for (size_t a = 0; a <= s->d; a++)
                assert_near(a ? gradients[i * s->d + a - 1] : values[i],
                            dot(length, row(s, i, a) + first, s->g), accuracy * scale(s, a));
        }
    }
    if (!s->ops->phi)
        return;
    double *phi = take(s, COUNT * length), *slopes = take(s, COUNT * s->d * length);
    assert_ok(s->ops->phi(s->user, COUNT, s->points, phi));
    assert_ok(s->ops->grad_phi(s->user, COUNT, s->points, slopes));
    for (size_t i = 0; i < COUNT; i++)
        for (size_t a = 0; a <= s->d; a++)
            for (size_t k = 0; k < length; k++)
                assert_near(a ? slopes[(i * s->d + a - 1) * length + k] : phi[i * length + k],
                            row(s, i, a)[first + k], accuracy * s->norms[a]);
}

/* Gradients and Hessians against central differences, away from the corners. */
static void check_derivatives(subject *s)
{
    const size_t d = s->d;
    double *hessians = take(s, COUNT * d * d);
    if (s->ops->hessian)
        assert_ok(s->ops->hessian(s->user, COUNT, s->points, s->g, hessians));
    for (size_t i = 2; i < COUNT; i++)
        for (size_t c = 0; c < d; c++) {
            const double h = (s->ops->flags & CPGD_NONSMOOTH ? 1e-7 : 1e-4) * s->lengths[c];
            double x[MOST] = {0}, above[MOST] = {0}, below[MOST] = {0};
            COPY(x, s->points + i * d, d);
            x[c] += h;
            const double high = adjoint_at(s, x, above);
            x[c] -= 2 * h;
            const double low = adjoint_at(s, x, below);
            assert_near(dot(s->n, row(s, i, c + 1), s->g), (high - low) / (2 * h),
                        1e-6 * fmax(scale(s, c + 1), scale(s, 0) / s->lengths[c]));
            for (size_t e = 0; s->ops->hessian && e < d; e++)
                assert_near(hessians[(i * d + c) * d + e], (above[e] - below[e]) / (2 * h),
                            1e-6 * scale(s, 0) / (s->lengths[c] * s->lengths[e]));
        }
}

static void check_select(subject *s)
{
    const size_t first = s->n / 3, length = MAX(s->n / 2, 1);
    assert_ok(s->ops->select(s->user, first, length));
    check_maps(s, first, length);
    assert_ok(s->ops->select(s->user, 0, s->n));
    check_maps(s, 0, s->n);
}

/* No point changes much faster than the resolution says, and a scan is not wastefully fine. */
static void check_resolution(subject *s)
{
    for (size_t c = 0; c < s->d; c++) {
        assert_true(s->norms[c + 1] * s->lengths[c] <= 2 * s->norms[0]);
        const double width = s->given.upper[c] - s->given.lower[c];
        assert_true(s->norms[c + 1] * s->lengths[c] >= s->norms[0] / 20 ||
                    s->lengths[c] > width / 2);
    }
}

static double entry(const subject *s, size_t i, size_t a, size_t j, size_t b, const double *weights)
{
    double sum = 0;
    for (size_t k = 0; k < s->n; k++)
        sum += row(s, i, a)[k] * (weights ? weights[k] : 1) * row(s, j, b)[k];
    return sum;
}

static void check_interaction(subject *s, const double *curvature, double tolerance)
{
    size_t pairs[2 * PAIRS], count = 0;
    for (size_t i = 0; i < COUNT; i++)
        for (size_t j = 0; j <= i; j++)
            if (i == j || (i + j) % 5) /* not every pair is asked for */
                pairs[2 * count] = i, pairs[2 * count++ + 1] = j;
    const size_t q = s->d + 1;
    double *blocks = take(s, count * q * q);
    assert_ok(
        s->ops->interaction(s->user, COUNT, s->points, curvature, tolerance, count, pairs, blocks));
    for (size_t p = 0; p < count; p++)
        for (size_t a = 0; a < q; a++)
            for (size_t b = 0; b < q; b++)
                assert_near(blocks[(p * q + a) * q + b],
                            entry(s, pairs[2 * p], a, pairs[2 * p + 1], b, curvature),
                            fmax(tolerance, s->given.accuracy) * s->norms[a] * s->norms[b]);
}

static void check_reach(subject *s, double tolerance)
{
    double radii[MOST];
    assert_ok(s->ops->reach(s->user, tolerance, radii));
    for (size_t i = 0; i < COUNT; i++)
        for (size_t j = 0; j < i; j++) {
            double distance = 0;
            for (size_t c = 0; c < s->d; c++) {
                double gap = s->points[i * s->d + c] - s->points[j * s->d + c];
                if (s->given.periodic)
                    gap = remainder(gap, s->given.upper[c] - s->given.lower[c]);
                distance += pow(gap / radii[c], 2);
            }
            for (size_t a = 0; !(distance <= 1) && a <= s->d; a++)
                for (size_t b = 0; b <= s->d; b++)
                    assert_near(entry(s, i, a, j, b, NULL), 0,
                                tolerance * s->norms[a] * s->norms[b]);
        }
}

static void check_patch(subject *s, size_t i, double tolerance)
{
    size_t length;
    const size_t *indices;
    const double *values;
    assert_ok(s->ops->patch(s->user, s->points + i * s->d, tolerance, &length, &indices, &values));
    size_t next = 0;
    for (size_t k = 0; k < s->n; k++) {
        const bool listed = next < length && indices[next] == k;
        for (size_t a = 0; a <= s->d; a++)
            assert_near(listed ? values[next * (s->d + 1) + a] : 0, row(s, i, a)[k],
                        (listed ? s->given.accuracy : tolerance) * s->norms[a]);
        next += listed;
    }
    assert_int_equal(next, length);
}

/* Uneven nodes over `share` of the box, whose first and last lie on its faces when that is 1. */
static void check_scan(subject *s, size_t nodes_wanted, double share)
{
    size_t counts[MOST], total = 1;
    const double *nodes[MOST];
    for (size_t c = 0; c < s->d; c++) {
        counts[c] = (size_t)pow((double)nodes_wanted, 1 / (double)s->d) + c;
        total *= counts[c];
        double *x = draw(s, counts[c], 0.01, 1);
        x[0] = 0;
        for (size_t i = 1; i < counts[c]; i++)
            x[i] += x[i - 1];
        const double start = uniform(&s->given.seed, 0, 1 - share),
                     last = fmax(x[counts[c] - 1], 0.01);
        for (size_t i = 0; i < counts[c]; i++)
            x[i] = s->given.lower[c] +
                   (s->given.upper[c] - s->given.lower[c]) * (start + share * x[i] / last);
        nodes[c] = x;
    }
    double *values = take(s, total), *again = take(s, total);
    assert_ok(s->ops->scan(s->user, s->g, counts, nodes, values));
    for (int turn = 0; turn < 2; turn++) { /* a model may come to keep the nodes */
        assert_ok(s->ops->scan(s->user, s->g, counts, nodes, again));
        assert_memory_equal(values, again, total * sizeof *values);
    }
    const double allowed = s->given.accuracy * scale(s, 0);
    for (size_t node = 0; node < total; node++) {
        double x[MOST];
        for (size_t c = s->d, rest = node; c--; rest /= counts[c])
            x[c] = nodes[c][rest % counts[c]];
        assert_near(values[node], adjoint_at(s, x, NULL), allowed);
    }
}

/* A difference of order n is h^n times the derivative somewhere between its ends. */
static void check_bound(subject *s, size_t i, size_t order)
{
    double lower[MOST], upper[MOST], bounds[MOST], error = NAN;
    for (size_t c = 0; c < s->d; c++) {
        const double half = (double)order * s->lengths[c] / 6;
        lower[c] = fmax(s->points[i * s->d + c] - half, s->given.lower[c]);
        upper[c] = fmin(s->points[i * s->d + c] + half, s->given.upper[c]);
    }
    assert_ok(s->ops->bound(s->user, s->g, order, lower, upper, bounds, &error));
    assert_true(error >= 0 && error <= 1e3 * s->given.accuracy * scale(s, 0));
    for (size_t c = 0; c < s->d; c++) {
        const double h = (upper[c] - lower[c]) / (double)order;
        double x[MOST], difference = 0, binomial = 1;
        COPY(x, s->points + i * s->d, s->d);
        for (size_t k = 0; k <= order; k++) {
            x[c] = lower[c] + (double)k * h;
            difference += binomial * adjoint_at(s, x, NULL);
            binomial *= -(double)(order - k) / (double)(k + 1);
        }
        assert_true(isfinite(bounds[c]));
        assert_near(difference, 0,
                    bounds[c] * pow(h, (double)order) +
                        ldexp(s->given.accuracy * scale(s, 0), (int)order));
    }
}

/* The hardest g of its size for one point: the signs of one of its rows. */
static void check_bounds(subject *s)
{
    const size_t orders[] = {1, 2, 5, 12, 16};
    for (size_t i = 0; i < COUNT; i += 2) {
        for (size_t k = 0; k < s->n; k++)
            s->g[k] = (row(s, i, 1)[k] > 0) - (row(s, i, 1)[k] < 0);
        s->g[0] += s->g[0] == 0;
        if (s->ops->scan_start)
            assert_ok(s->ops->scan_start(s->user, s->g));
        for (size_t k = 0; k < LENGTH(orders); k++)
            check_bound(s, i, orders[k]);
    }
}

/* A used workspace, whose array of points has changed in place, gives a new one's bytes. */
static void check_cache(subject *s)
{
    const size_t length = s->n + COUNT * (1 + s->d);
    double *results[2] = {take(s, length), take(s, length)}, *points = take(s, COUNT * s->d);
    COPY(points, s->points, COUNT * s->d);
    assert_ok(s->ops->adjoint(s->user, COUNT, points, s->g, results[0], results[1]));
    COPY(points + (COUNT - 1) * s->d, points, s->d);
    void *fresh = open_workspace(s);
    for (size_t turn = 0; turn < 2; turn++) {
        double *f = results[turn], *values = f + s->n;
        void *user = turn ? fresh : s->user;
        if (!turn)
            assert_ok(s->ops->forward(user, COUNT, points, s->masses, f));
        assert_ok(s->ops->adjoint(user, COUNT, points, s->g, values, values + COUNT));
        if (turn)
            assert_ok(s->ops->forward(user, COUNT, points, s->masses, f));
    }
    close_workspace(s, fresh);
    assert_memory_equal(results[0], results[1], length * sizeof(double));
}

static void check_offers(subject *s)
{
    const double tolerances[] = {1e-2, 1e-5, 1e-12}, *curvature = draw(s, s->n, 0, 1);
    for (size_t t = 0; t < LENGTH(tolerances); t++) {
        if (s->ops->interaction) {
            check_interaction(s, NULL, tolerances[t]);
            check_interaction(s, curvature, tolerances[t]);
        }
        if (s->ops->reach)
            check_reach(s, tolerances[t]);
        for (size_t i = 0; s->ops->patch && i < COUNT; i++)
            check_patch(s, i, tolerances[t]);
    }
    if (s->ops->scan_start)
        assert_ok(s->ops->scan_start(s->user, s->g));
    if (s->ops->scan) {
        check_scan(s, 700, 1);
        check_scan(s, 150, 0.05);
        check_scan(s, 150, 0.05);
        check_scan(s, 1, 0.5);
    }
    if (s->ops->bound)
        check_bounds(s);
}

void check_model(model_case given)
{
    assert_that(given.model && given.model->coordinates <= MOST, "no model, or too large a one");
    if (!given.accuracy)
        given.accuracy = 1e-12;
    subject s = {given, &given.model->ops, .d = given.model->coordinates,
                 .n = given.model->features};
    s.user = open_workspace(&s);
    choose_points(&s);
    find_rows(&s);
    check_maps(&s, 0, s.n);
    check_derivatives(&s);
    if (s.ops->forward)
        check_cache(&s);
    if (s.ops->select)
        check_select(&s);
    if (s.ops->resolution)
        check_resolution(&s);
    check_offers(&s);
    close_workspace(&s, s.user);
    cpgd__arena_free(&s.memory);
    cpgd_model_free(given.model);
}
