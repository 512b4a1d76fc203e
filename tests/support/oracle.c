/* The independent side of a scene: phi, grad R, and the gap by brute force. */
#include "support/scene.h"

#include <gsl/gsl_cblas.h>

static double pixel_profile(const scene *s, size_t c, double x, size_t j)
{
    const double n = (double)s->side, offset = (double)j + 0.5 - x, sigma = s->width * n / 2;
    if (!s->domain.periodic[c])
        return (erf((offset + 0.5) / sigma / M_SQRT2) - erf((offset - 0.5) / sigma / M_SQRT2)) / 2;
    double sum = 1;
    for (size_t k = 1; k <= s->side / 3; k++)
        sum += 2 * cos(2 * M_PI * (double)k * offset / n);
    return sum / n;
}

static void pixels(const scene *s, const double *point, double *phi)
{
    double profile[MOST_FEATURES];
    for (size_t k = 0; k < s->features; k++)
        phi[k] = 1;
    for (size_t c = s->domain.coordinates, stride = 1; c-- > 0; stride *= s->side) {
        for (size_t j = 0; j < s->side; j++)
            profile[j] = pixel_profile(s, c, point[c], j);
        for (size_t k = 0; k < s->features; k++)
            phi[k] *= profile[k / stride % s->side];
    }
}

/* The exponent of a bump, or the angle of a wave, and its derivatives. */
static double argument(const scene *s, size_t k, const double *point, double *slopes)
{
    const domain *d = &s->domain;
    double sum = s->kernel == WAVES ? (double)k : 0;
    for (size_t c = 0; c < d->coordinates; c++) {
        const double centre = s->centres[k][c] / d->units[c], x = point[c] / d->units[c];
        if (s->kernel == WAVES) {
            slopes[c] =
                d->periodic[c] ? M_PI * round((centre - 1) / s->width / 2) : centre / s->width;
            sum += slopes[c] * x;
        } else {
            const double z = d->periodic[c] ? sin(M_PI_2 * (x - centre)) / M_PI_2 : x - centre;
            const double dz = d->periodic[c] ? cos(M_PI_2 * (x - centre)) : 1;
            slopes[c] = -z * dz / (s->width * s->width);
            sum -= z * z / (2 * s->width * s->width);
        }
        slopes[c] /= d->units[c];
    }
    return sum;
}

/* The profiles along one coordinate, and their slopes. A bump ends where rounding would hide it. */
static void lattice_profiles(const scene *s, size_t c, double x, double *values, double *slopes)
{
    const bool periodic = s->domain.periodic[c];
    const double unit = s->domain.units[c], rate = (periodic ? 1 : 0.8) * M_PI;
    const double turn[] = {cos(rate * x / unit), sin(rate * x / unit)};
    double wave[] = {1, 0};
    for (size_t j = 0, harmonic = 0; j < s->side && s->kernel == WAVES; j++) {
        if (j % 2) {
            const double cosine = wave[0] * turn[0] - wave[1] * turn[1];
            wave[1] = wave[1] * turn[0] + wave[0] * turn[1];
            wave[0] = cosine;
            harmonic++;
        }
        values[j] = wave[j % 2];
        slopes[j] = rate * (double)harmonic / unit * (j % 2 ? wave[0] : -wave[1]);
    }
    for (size_t j = 0; j < s->side && s->kernel != WAVES; j++) {
        double offset = x / unit + 1 - (double)(2 * j + 1) / (double)s->side;
        offset -= periodic && offset > 1 ? 2 : 0;
        values[j] = slopes[j] = 0;
        if (fabs(offset) > 9 * s->width * (periodic && s->width > 0.02 ? M_PI_2 : 1))
            continue;
        const double z = (periodic ? sin(M_PI_2 * offset) / M_PI_2 : offset) / s->width;
        values[j] = exp(-z * z / 2);
        slopes[j] = -values[j] * z * (periodic ? cos(M_PI_2 * offset) : 1) / s->width / unit;
    }
}

static void lattice(const scene *s, const double *point, double *phi, double *gradients)
{
    const size_t coordinates = s->domain.coordinates, n = s->side;
    double values[MOST_FEATURES], slopes[MOST_FEATURES];
    for (size_t c = coordinates, length = 1; c-- > 0; length *= n) {
        lattice_profiles(s, c, point[c], values, slopes);
        for (size_t r = 0; r <= (gradients ? coordinates : 0); r++) {
            double *row = r ? gradients + (r - 1) * s->features : phi;
            const double *factors = r == c + 1 ? slopes : values;
            if (length == 1)
                memcpy(row, factors, n * sizeof *row);
            for (size_t j = n; length > 1 && j-- > 0;)
                for (size_t k = 0; k < length; k++)
                    row[j * length + k] = factors[j] * row[k];
        }
    }
}

void scene_phi(const scene *s, const double *point, double *phi, double *gradients)
{
    if (s->kernel == PIXELS) {
        pixels(s, point, phi);
        return;
    }
    if (s->is_lattice) {
        lattice(s, point, phi, gradients);
        return;
    }
    for (size_t k = 0; k < s->features; k++) {
        double slopes[MOST_TEST_COORDINATES];
        const double a = argument(s, k, point, slopes);
        phi[k] = s->kernel == WAVES ? cos(a) : exp(a);
        for (size_t c = 0; gradients && c < s->domain.coordinates; c++)
            gradients[c * s->features + k] = slopes[c] * (s->kernel == WAVES ? -sin(a) : phi[k]);
    }
}

void scene_gradient(const scene *s, const double *f, double *g)
{
    const size_t n = s->features;
    for (size_t k = 0; k < n; k++) {
        const double r = f[k] - s->data[k];
        const size_t before = (k + n - 1) % n, after = (k + 1) % n;
        if (s->misfit == SOFT)
            g[k] = r / hypot(1, r / (0.1 * s->height));
        else if (s->misfit == CORRELATED)
            g[k] = r + 0.3 * (f[before] - s->data[before] + f[after] - s->data[after]);
        else
            g[k] = s->misfit == COUNTS ? r / f[k] : s->weights[k] * r;
    }
}

static double correlation(const scene *s, const double *g, const double *point)
{
    double phi[MOST_FEATURES];
    scene_phi(s, point, phi, NULL);
    return cblas_ddot((int)s->features, phi, 1, g, 1);
}

static double height_at(const scene *s, const double *g, const double *u)
{
    double point[MOST_TEST_COORDINATES];
    domain_point(&s->domain, u, point);
    for (size_t c = 0; s->kernel == PIXELS && c < s->domain.coordinates; c++)
        point[c] = u[c] * (double)s->side;
    const double sum = correlation(s, g, point);
    return s->is_signed ? -fabs(sum) : sum;
}

/* Moves along each axis, and then on in the direction that those moves took together. */
static double pattern_search(const scene *s, const double *g, double *u, double value, double step)
{
    const size_t d = s->domain.dimension;
    double drift[3] = {0};
    for (int round = 0; round < 200 && step > 1e-7; round++) {
        double start[3], trial[3];
        const double before = value;
        memcpy(start, u, sizeof start);
        for (size_t move = 0; move <= 2 * d; move++) {
            for (size_t a = 0; a < d; a++) {
                const double change =
                    move ? (a == (move - 1) / 2) * (move % 2 ? step : -step) : drift[a];
                trial[a] = fmin(fmax(u[a] + change, 0), 1);
            }
            const double there = height_at(s, g, trial);
            if (there < value)
                memcpy(u, trial, d * sizeof *u);
            value = fmin(value, there);
        }
        for (size_t a = 0; a < d; a++)
            drift[a] = 1.5 * (u[a] - start[a]);
        step /= value < before ? 1 : 3;
    }
    return value;
}

static void grid_place(size_t d, size_t side, size_t node, double *u)
{
    for (size_t a = 0; a < d; a++, node /= side)
        u[a] = (double)(node % side) / (double)(side - 1);
}

double scene_lowest(const scene *s, const double *g, double fineness)
{
    const size_t d = s->domain.dimension;
    const double extent = s->domain.coordinates > d || s->domain.shape == OWN_DISC ? 5 : 2;
    const size_t side = (size_t)(fineness * extent / s->width *
                                 (d == 1   ? 4
                                  : d == 2 ? 1
                                           : 0.4)) +
                        2;
    const size_t nodes = side * (d > 1 ? side : 1) * (d > 2 ? side : 1);
    double *values = malloc(nodes * sizeof *values), u[3] = {0}, floor = INFINITY,
           lowest = INFINITY;
    assert_that(values, "out of memory");
    for (size_t node = 0; node < nodes; node++) {
        grid_place(d, side, node, u);
        values[node] = height_at(s, g, u);
        floor = fmin(floor, values[node]);
    }
    for (size_t node = 0; node < nodes; node++) {
        bool low = values[node] <= floor + 0.3 * fabs(floor);
        for (size_t stride = 1; stride < nodes && low; stride *= side)
            low = (node / stride % side == 0 || values[node] < values[node - stride]) &&
                  (node / stride % side == side - 1 || values[node] <= values[node + stride]);
        grid_place(d, side, node, u);
        if (low)
            lowest = fmin(lowest, pattern_search(s, g, u, values[node], 0.5 / (double)side));
    }
    free(values);
    return fmin(lowest, floor);
}

double scene_gap(const scene *s, double fineness)
{
    const size_t count = cpgd_particle_count(s->solver), c = s->domain.coordinates;
    double *points = malloc((count * (c + 1) + 1) * sizeof *points);
    assert_that(points, "out of memory");
    double *masses = points + count * c, offset = 0;
    assert_ok(cpgd_get_particles(s->solver, count, points, masses));
    assert_ok(cpgd_get_coefficients(s->solver, 1, &offset));
    double f[MOST_FEATURES], g[MOST_FEATURES], phi[MOST_FEATURES], total = 0, integral = 0;
    for (size_t k = 0; k < s->features; k++)
        f[k] = offset;
    for (size_t i = 0; i < count; i++) {
        assert_true(s->is_signed || masses[i] > 0);
        assert_true(s->kernel == PIXELS || domain_holds(&s->domain, points + i * c));
        scene_phi(s, points + i * c, phi, NULL);
        for (size_t k = 0; k < s->features; k++)
            f[k] += masses[i] * phi[k];
    }
    scene_gradient(s, f, g);
    double drift = 0;
    for (size_t k = 0; s->has_offset && k < s->features; k++)
        drift += g[k] / (double)s->features;
    for (size_t i = 0; i < count; i++) {
        total += fabs(masses[i]);
        integral += masses[i] * correlation(s, g, points + i * c) + s->lambda * fabs(masses[i]);
    }
    free(points);
    return (fmax(-s->lambda - scene_lowest(s, g, fineness), 0) + fabs(drift) +
            (total > 0 ? fmax(integral, 0) / total : 0)) /
           s->lambda;
}
