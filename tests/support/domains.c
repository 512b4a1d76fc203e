#include "support/domains.h"

domain domain_of(shape which, double unit)
{
    static const domain all[SHAPES] = {
        {INTERVAL, "interval", 1, 1, {0}, {0}}, {LOOP, "loop", 1, 1, {1}, {0}},
        {SQUARE, "square", 2, 2, {0}, {0}},     {TORUS, "torus", 2, 2, {1, 1}, {0}},
        {SPHERE, "sphere", 2, 3, {0}, {0}},     {CYLINDER, "cylinder", 2, 2, {0, 1}, {0}},
        {TUBE, "tube", 2, 3, {0}, {0}},         {OWN_CIRCLE, "own circle", 1, 2, {0}, {0}},
        {OWN_LOOP, "own loop", 1, 1, {1}, {0}}, {OWN_SQUARE, "own square", 2, 2, {0}, {0}},
        {OWN_DISC, "own disc", 2, 2, {0}, {0}}, {OWN_PAIR, "own pair", 1, 1, {0}, {0}},
        {CUBE, "cube", 3, 3, {0}, {0}},         {SHELL, "shell", 3, 4, {0, 0, 0, 1}, {0}}};
    domain d = all[which];
    const bool round = d.coordinates > d.dimension || which == OWN_DISC;
    for (size_t c = 0; c < d.coordinates; c++)
        d.units[c] = c == 0 && !round ? unit : 1;
    return d;
}

void domain_point(const domain *d, const double *u, double *x)
{
    for (size_t a = 0; a < d->dimension; a++) {
        const size_t c = a + d->coordinates - d->dimension;
        x[c] = d->units[c] * (d->periodic[c] ? 2 * (u[a] < 1 ? u[a] : 0) : 2 * u[a] - 1);
    }
    double radius = d->shape == OWN_DISC ? sqrt(u[1]) : 1;
    if (d->shape == SPHERE || d->shape == SHELL) {
        radius = sin(M_PI * u[1]);
        x[2] = cos(M_PI * u[1]);
    }
    if (d->coordinates > d->dimension || d->shape == OWN_DISC) {
        x[0] = radius * cos(2 * M_PI * u[0]);
        x[1] = radius * sin(2 * M_PI * u[0]);
    }
    if (d->shape == OWN_PAIR) /* [-1, -0.2] and [0.4, 1] */
        x[0] = d->units[0] * (u[0] < 0.4 ? 2 * u[0] - 1 : u[0]);
}

bool domain_holds(const domain *d, const double *x)
{
    const size_t round = d->shape == SPHERE || d->shape == SHELL ? 3 : 2;
    const double radius = d->coordinates < 2 ? 0 : hypot(hypot(x[0], x[1]), round == 3 ? x[2] : 0);
    for (size_t c = 0; c < d->coordinates; c++) {
        const double y = x[c] / d->units[c];
        if (!(d->periodic[c] ? y >= 0 && y <= 2 : fabs(y) <= 1 + 1e-14))
            return false;
    }
    if (d->shape == OWN_PAIR)
        return fabs(x[0] / d->units[0] - 0.1) >= 0.3 - 1e-14;
    if (d->shape == OWN_DISC)
        return radius <= 1 + 1e-14;
    return d->coordinates == d->dimension || fabs(radius - 1) <= 1e-14;
}

static int project(void *user, size_t count, const double *x, double *v)
{
    const domain *d = user;
    for (size_t i = 0; i < count; i++, x += d->coordinates, v += d->coordinates) {
        assert_that(domain_holds(d, x), "a point is off the %s", d->name);
        if (d->shape == OWN_SQUARE)
            v[1] *= 3;
        if (d->shape == OWN_CIRCLE) {
            const double radial = x[0] * v[0] + x[1] * v[1];
            v[0] -= radial * x[0];
            v[1] -= radial * x[1];
        }
    }
    return 0;
}

static void retract_one(const domain *d, double *x, const double *v)
{
    const double unit = d->units[0], start = x[0];
    for (size_t c = 0; c < d->coordinates; c++)
        x[c] += v[c];
    if (d->shape == OWN_CIRCLE || d->shape == OWN_DISC) {
        const double radius = fmax(hypot(x[0], x[1]), d->shape == OWN_DISC);
        x[0] /= radius;
        x[1] /= radius;
    } else if (d->shape == OWN_LOOP) {
        x[0] -= 2 * unit * floor(x[0] / (2 * unit));
    } else if (d->shape == OWN_PAIR) {
        x[0] =
            start < 0 ? fmin(fmax(x[0], -unit), -0.2 * unit) : fmin(fmax(x[0], 0.4 * unit), unit);
    } else {
        x[0] = fmin(fmax(x[0], -unit), unit);
        x[1] = fmin(fmax(x[1], -1), 1);
    }
}

static int retract(void *user, size_t count, double *x, const double *v)
{
    const domain *d = user;
    for (size_t e = 0; e < count * d->coordinates; e += d->coordinates)
        retract_one(d, x + e, v + e);
    return 0;
}

static int sample(void *user, size_t count, const double *u, double *x)
{
    const domain *d = user;
    for (size_t e = 0; e < count * d->dimension; e++)
        assert_that(u[e] >= 0 && u[e] < 1, "%g is outside [0, 1)", u[e]);
    for (size_t i = 0; i < count; i++)
        domain_point(d, u + i * d->dimension, x + i * d->coordinates);
    return 0;
}

static cpgd_manifold *flat(const domain *d, size_t first, size_t count)
{
    double lower[MOST_TEST_COORDINATES], periods[MOST_TEST_COORDINATES];
    for (size_t c = 0; c < count; c++) {
        lower[c] = -d->units[first + c];
        periods[c] = 2 * d->units[first + c];
    }
    cpgd_manifold *m;
    assert_ok(d->periodic[first] ? cpgd_manifold_torus_periods(count, periods, &m)
                                 : cpgd_manifold_box(count, lower, d->units + first, &m));
    return m;
}

static cpgd_manifold *first_factor(const domain *d)
{
    static const cpgd_manifold_ops ops = {sizeof ops, .project = project, .retract = retract,
                                          .sample = sample};
    cpgd_manifold *m;
    if (d->shape >= OWN_CIRCLE && d->shape <= OWN_PAIR)
        assert_ok(cpgd_manifold_custom(&ops, (void *)d, d->dimension, d->coordinates, &m));
    else if (d->coordinates > d->dimension)
        assert_ok(cpgd_manifold_sphere(d->shape == TUBE ? 1 : 2, &m));
    else
        m = flat(d, 0, d->shape == CYLINDER ? 1 : d->dimension);
    return m;
}

cpgd_manifold *domain_manifold(const domain *d, bool is_signed)
{
    cpgd_manifold *m = first_factor(d), *whole;
    if (is_signed) {
        assert_ok(cpgd_manifold_signed(m, &whole));
        cpgd_manifold_free(m);
        m = whole;
    }
    if (cpgd_manifold_dimension(m) == d->dimension)
        return m;
    cpgd_manifold *last = flat(d, d->coordinates - 1, 1);
    assert_ok(cpgd_manifold_product(m, last, &whole));
    cpgd_manifold_free(m);
    cpgd_manifold_free(last);
    return whole;
}
