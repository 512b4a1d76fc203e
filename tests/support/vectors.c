#include "support/vectors.h"

static double *doubles(size_t count)
{
    double *array = calloc(count + 1, sizeof *array);
    assert_that(array, "out of memory");
    return array;
}

static size_t row_features(const vectors *v)
{
    return v->rows * v->samples;
}

/* Sensors lie on a spiral over the sphere of directions. Each has its own polarisation and phase.
 */
static void dipole_entry(const vectors *v, const double *x, size_t row, size_t k, double *value,
                         double *slopes)
{
    const double z = 1 - (2 * (double)k + 1) / (double)v->sensors, angle = 2.39996 * (double)k;
    const double ring = sqrt(1 - z * z), tilt = 1.7 * (double)k, wave = 10;
    const double ray[3] = {ring * cos(angle), ring * sin(angle), z};
    const double east[3] = {-sin(angle), cos(angle), 0};
    const double south[3] = {z * cos(angle), z * sin(angle), -ring};
    const double gain = cos(tilt) * east[row] + sin(tilt) * south[row];
    const double phase = wave * dot(3, ray, x) + (double)(k * k);
    for (size_t part = 0; part < 2; part++) {
        value[part] = gain * (part ? sin(phase) : cos(phase));
        for (size_t c = 0; c < 3; c++)
            slopes[3 * part + c] = gain * wave * ray[c] * (part ? cos(phase) : -sin(phase));
    }
}

/* value[numbers], and slopes[numbers][dimension]. */
static void entry(const vectors *v, const double *x, size_t row, size_t k, double *value,
                  double *slopes)
{
    const double place = (double)k, n = (double)v->sensors;
    if (v->kernel == DIPOLES) {
        dipole_entry(v, x, row, k, value, slopes);
        return;
    }
    double size = row ? cos((double)row * place / 9) : 1, growth = 0, turns = place;
    if (v->kernel == BLURS) {
        const double width = (2 + (double)row) / (1.5 * n), z = (*x - (place + 0.5) / n) / width;
        size = fabs(z) < 12 ? exp(-z * z / 2) : 0;
        growth = -z / width;
        turns = v->numbers == 2 ? n / 3 : 0;
        if (size == 0)
            return;
    }
    const double real = size * cos(turns * *x), imaginary = size * sin(turns * *x);
    value[0] = real;
    slopes[0] = growth * real - turns * imaginary;
    value[1] = imaginary;
    slopes[1] = growth * imaginary + turns * real;
}

/* Either output may be NULL. */
static void rows_at(const vectors *v, const double *x, double *values, double *gradients)
{
    const size_t n = row_features(v);
    for (size_t row = 0, e = 0; row < v->rows; row++)
        for (size_t k = 0; k < v->sensors; k++) {
            double value[2] = {0}, slopes[6] = {0};
            entry(v, x, row, k, value, slopes);
            for (size_t part = 0; part < v->numbers; part++, e++) {
                if (values)
                    values[e] = value[part];
                for (size_t c = 0; gradients && c < v->dimension; c++)
                    gradients[c * n + e] = slopes[part * v->dimension + c];
            }
        }
}

static int phi(void *user, size_t count, const double *points, double *out)
{
    const vectors *v = user;
    for (size_t i = 0; i < count; i++)
        rows_at(v, points + i * v->dimension, out + i * row_features(v), NULL);
    return 0;
}

static int grad_phi(void *user, size_t count, const double *points, double *out)
{
    const vectors *v = user;
    for (size_t i = 0; i < count; i++)
        rows_at(v, points + i * v->dimension, NULL, out + i * v->dimension * row_features(v));
    return 0;
}

static int forward(void *user, size_t count, const double *points, const double *masses, double *f)
{
    const vectors *v = user;
    const size_t n = row_features(v);
    double *row = doubles(n);
    memset(f, 0, n * sizeof *f);
    for (size_t i = 0; i < count; i++) {
        phi(user, 1, points + i * v->dimension, row);
        for (size_t e = 0; e < n; e++)
            f[e] += masses[i] * row[e];
    }
    free(row);
    return 0;
}

static int adjoint(void *user, size_t count, const double *points, const double *g, double *values,
                   double *gradients)
{
    const vectors *v = user;
    const size_t n = row_features(v), d = v->dimension;
    double *rows = doubles(n * (d + 1));
    for (size_t i = 0; i < count; i++) {
        rows_at(v, points + i * d, rows, rows + n);
        values[i] = dot(n, rows, g);
        for (size_t c = 0; gradients && c < d; c++)
            gradients[i * d + c] = dot(n, rows + (c + 1) * n, g);
    }
    free(rows);
    return 0;
}

/* f += a rows, in complex arithmetic where that applies. */
static void add_atom(const vectors *v, const double *rows, const double *a, double *f)
{
    for (size_t s = 0; s < v->snapshots; s++, f += v->samples)
        for (const double *row = rows; row < rows + row_features(v); row += v->samples) {
            for (size_t e = 0; e < v->samples; e++)
                f[e] += a[0] * row[e];
            for (size_t e = 0; v->numbers == 2 && e < v->samples; e++)
                f[e] += a[1] * (e % 2 ? row[e - 1] : -row[e + 1]);
            a += v->numbers;
        }
}

void vectors_fit(const vectors *v, size_t count, const double *points, const double *amplitudes,
                 double *f)
{
    double *rows = doubles(row_features(v));
    memset(f, 0, v->features * sizeof *f);
    for (size_t i = 0; i < count; i++) {
        rows_at(v, points + i * v->dimension, rows, NULL);
        add_atom(v, rows, amplitudes + i * v->size, f);
    }
    free(rows);
}

/* The norm of the products of all rows with all snapshots of g. */
static double pull_at(const vectors *v, const double *x, const double *g, double *rows)
{
    double squares = 0;
    rows_at(v, x, rows, NULL);
    for (const double *snapshot = g; snapshot < g + v->features; snapshot += v->samples)
        for (const double *row = rows; row < rows + row_features(v); row += v->samples) {
            double imaginary = 0;
            for (size_t e = 0; v->numbers == 2 && e < v->samples; e += 2)
                imaginary += row[e] * snapshot[e + 1] - row[e + 1] * snapshot[e];
            squares += pow(dot(v->samples, row, snapshot), 2) + imaginary * imaginary;
        }
    return sqrt(squares);
}

static double lower_end(const vectors *v)
{
    return v->kernel == DIPOLES ? -0.5 : 0;
}

static double extent(const vectors *v)
{
    return v->kernel == ARRIVALS ? 2 * M_PI : 1;
}

/* A compass search, which stops at the walls. */
static double climb(const vectors *v, const double *g, double *rows, double step, double *x)
{
    double best = pull_at(v, x, g, rows);
    while (step > 1e-7 / (double)v->sensors) {
        const double before = best;
        for (size_t move = 0; move < 2 * v->dimension; move++) {
            double *own = x + move / 2;
            const double old = *own;
            *own += move % 2 ? step : -step;
            if (v->kernel != ARRIVALS)
                *own = fmin(fmax(*own, lower_end(v)), lower_end(v) + 1);
            const double value = pull_at(v, x, g, rows);
            *own = value > best ? *own : old;
            best = fmax(best, value);
        }
        step /= best > before ? 1 : 2;
    }
    return best;
}

static void grid_node(const vectors *v, size_t side, size_t node, double *x)
{
    for (size_t c = 0; c < v->dimension; c++, node /= side)
        x[c] = lower_end(v) + extent(v) * (double)(node % side) / (double)(side - 1);
}

static double greatest_pull(const vectors *v, const double *g)
{
    const size_t side = v->kernel == DIPOLES ? 13 : 8 * v->sensors;
    const size_t nodes = v->kernel == DIPOLES ? side * side * side : side;
    double *rows = doubles(row_features(v)), *values = doubles(nodes);
    double x[3] = {0}, top = 0, best = 0;
    for (size_t node = 0; node < nodes; node++) {
        grid_node(v, side, node, x);
        values[node] = pull_at(v, x, g, rows);
        top = fmax(top, values[node]);
    }
    for (size_t node = 0; node < nodes; node++) {
        bool is_peak = values[node] > 0.8 * top;
        for (size_t stride = 1; stride < nodes; stride *= side) {
            const size_t index = node / stride % side;
            is_peak &= (index == 0 || values[node - stride] <= values[node]) &&
                       (index == side - 1 || values[node + stride] <= values[node]);
        }
        grid_node(v, side, node, x);
        best = is_peak ? fmax(best, climb(v, g, rows, extent(v) / (double)side, x)) : best;
    }
    free(rows);
    free(values);
    return best;
}

static void draw_data(vectors *v, uint64_t seed)
{
    const double spacing = v->separation > 0 ? v->separation : 0.8 * extent(v) / (double)v->atoms;
    for (size_t i = 0; i < v->atoms; i++)
        for (size_t c = 0; c < v->dimension; c++)
            v->points[i * v->dimension + c] =
                lower_end(v) +
                (c ? uniform(&seed, 0.2, 0.8)
                   : 0.1 * extent(v) + spacing * ((double)i + uniform(&seed, 0.3, 0.7)));
    for (size_t e = 0; e < v->atoms * v->size; e++) {
        const double z = normal(&seed);
        v->amplitudes[e] = z + copysign(0.5, z);
    }
    vectors_fit(v, v->atoms, v->points, v->amplitudes, v->data);
    for (size_t e = 0; e < v->features; e++)
        v->data[e] += v->noise * normal(&seed);
}

void vectors_start(vectors *v, uint64_t seed)
{
    v->dimension = v->kernel == DIPOLES ? 3 : 1;
    v->samples = v->sensors * v->numbers;
    v->size = v->snapshots * v->rows * v->numbers;
    v->features = v->snapshots * v->samples;
    v->points = doubles(v->atoms * v->dimension);
    v->amplitudes = doubles(v->atoms * v->size);
    v->data = doubles(v->features);
    draw_data(v, seed * 7919 + 1);
    v->lambda = v->fraction * greatest_pull(v, v->data);
    const double low = lower_end(v), high = low + 1;
    assert_ok(v->kernel == ARRIVALS
                  ? cpgd_manifold_torus(1, &v->manifold)
                  : cpgd_manifold_box(v->dimension, (double[]){low, low, low},
                                      (double[]){high, high, high}, &v->manifold));
    cpgd_model_ops ops = {sizeof ops, .flags = CPGD_CONCURRENT};
    if (v->has_adjoint)
        ops.forward = forward, ops.adjoint = adjoint;
    else
        ops.phi = phi, ops.grad_phi = grad_phi;
    assert_ok(cpgd_model_custom(&ops, v, v->dimension, row_features(v), &v->model));
    assert_ok(cpgd_loss_squared(v->features, v->data, &v->loss));
}

void vectors_end(vectors *v)
{
    cpgd_manifold_free(v->manifold);
    cpgd_model_free(v->model);
    cpgd_loss_free(v->loss);
    free(v->points);
    free(v->amplitudes);
    free(v->data);
}

cpgd_solver *vectors_solver(const vectors *v)
{
    cpgd_solver *solver;
    assert_ok(cpgd_solver_with_amplitudes(v->manifold, v->model, v->rows, v->snapshots,
                                          (cpgd_numbers)v->numbers, v->loss, v->lambda, &solver));
    return solver;
}

static int phi_by_hand(void *user, size_t count, const double *points, double *out)
{
    const vectors *v = user;
    for (size_t i = 0; i < count; i++, points += v->dimension + v->size)
        vectors_fit(v, 1, points, points + v->dimension, out + i * v->features);
    return 0;
}

static int grad_phi_by_hand(void *user, size_t count, const double *points, double *out)
{
    const vectors *v = user;
    const size_t n = row_features(v), d = v->dimension;
    double *rows = doubles((d + 1) * n), *unit = doubles(v->size);
    memset(out, 0, count * (d + v->size) * v->features * sizeof *out);
    for (size_t i = 0; i < count; i++, points += d + v->size) {
        rows_at(v, points, rows, rows + n);
        for (size_t c = 0; c < d; c++, out += v->features)
            add_atom(v, rows + (c + 1) * n, points + d, out);
        for (size_t j = 0; j < v->size; j++, out += v->features) {
            unit[j] = 1;
            add_atom(v, rows, unit, out);
            unit[j] = 0;
        }
    }
    free(rows);
    free(unit);
    return 0;
}

cpgd_solver *vectors_by_hand(vectors *v)
{
    const cpgd_model_ops ops = {sizeof ops, .phi = phi_by_hand, .grad_phi = grad_phi_by_hand};
    cpgd_manifold *sphere, *product;
    cpgd_model *model;
    cpgd_loss *loss;
    assert_ok(cpgd_manifold_sphere(v->size - 1, &sphere));
    assert_ok(cpgd_manifold_product(v->manifold, sphere, &product));
    cpgd_manifold_free(sphere);
    assert_ok(cpgd_model_custom(&ops, v, v->dimension + v->size, v->features, &model));
    assert_ok(cpgd_loss_squared(v->features, v->data, &loss));
    return solver_of(product, model, loss, v->lambda);
}

/* The points, and after them the amplitudes. */
static double *read_atoms(const vectors *v, const cpgd_solver *solver)
{
    const size_t count = cpgd_particle_count(solver);
    double *atoms = doubles(count * (v->dimension + v->size));
    assert_ok(cpgd_get_particles(solver, count, atoms, NULL));
    assert_ok(cpgd_get_amplitudes(solver, count, atoms + count * v->dimension));
    return atoms;
}

double vectors_objective(const vectors *v, const cpgd_solver *solver, double *gap)
{
    const size_t count = cpgd_particle_count(solver);
    double *atoms = read_atoms(v, solver), *f = doubles(2 * v->features), *g = f + v->features;
    const double *amplitudes = atoms + count * v->dimension, lambda = cpgd_lambda(solver);
    double mass = 0;
    vectors_fit(v, count, atoms, amplitudes, f);
    for (size_t e = 0; e < v->features; e++)
        g[e] = f[e] - v->data[e];
    for (const double *a = amplitudes; a < amplitudes + count * v->size; a += v->size)
        mass += sqrt(dot(v->size, a, a));
    if (gap)
        *gap = fmax(greatest_pull(v, g) / lambda - 1, 0) +
               (count ? fmax(dot(v->features, f, g) / (lambda * mass) + 1, 0) : 0);
    const double objective = dot(v->features, g, g) / 2 + lambda * mass;
    free(atoms);
    free(f);
    return objective;
}

double vectors_distance(const vectors *v, const cpgd_solver *solver, const double *point,
                        double *amplitude)
{
    const size_t count = cpgd_particle_count(solver), d = v->dimension;
    double *atoms = read_atoms(v, solver), least = INFINITY;
    for (size_t i = 0; i < count; i++) {
        double distance = 0;
        for (size_t c = 0; c < d; c++)
            distance = hypot(distance, atoms[i * d + c] - point[c]);
        if (distance < least && amplitude)
            memcpy(amplitude, atoms + count * d + i * v->size, v->size * sizeof *amplitude);
        least = fmin(least, distance);
    }
    free(atoms);
    return least;
}
