/* One hidden layer. Forward and adjoint are one matrix product each, on tiles of particles by
 * samples. When a selected range is a single tile, its activations pass from one to the other.
 * With few inputs it is quicker to compute them twice and never store them. */
#include "model/network/network.h"

#include "linalg/blas.h"
#include "model/model.h"
#include "simd/dense.h"

/* A row of a tile fits the first-level cache, and a whole tile takes at most 8 MB. */
enum { TILE_SAMPLES = 2048, TILE_DOUBLES = 1 << 20 };

/* Fewer particles than this do not repay the tables of a gated sum. */
enum { FEWEST_GATED = 32 };

enum { MOST_NARROW_INPUTS = 32 }; /* whose tile still fits the nearer caches */

/* With several fields the matrix products are thin, and never find their activations kept. */
enum { MOST_NARROW_WITH_FIELDS = 800 };

typedef struct network {
    const activation_kernels *kernels;
    size_t samples, inputs, stride;
    double *lengths; /* [inputs]: the resolution */
    double x[];      /* [samples][inputs], or for few inputs [inputs][stride] */
} network;

typedef struct network_work {
    const network *model;
    size_t first, length;
    double *activations; /* [particles][padded samples] of one tile */
    double *points;      /* those that the last forward had, */
    size_t held;         /* and their number, if the tile still holds all their activations */
    double *spare;       /* several fields on a narrow tile, or their blends on a wide one */
    size_t activations_capacity, points_capacity, spare_capacity;
    double row[TILE_SAMPLES]; /* f or g on the tile's samples, padded */
} network_work;

/* The particles from `particle` on, by the selected samples from `sample` on. */
typedef struct network_tile {
    size_t particle, particles, sample, samples, stride;
} network_tile;

/* Moves to the next tile, from one of all zeros; particles run fastest. */
static bool next_tile(const network_work *work, size_t count, network_tile *t)
{
    t->particle += t->particles;
    if (t->particle == count) {
        t->particle = 0;
        t->sample += t->samples;
    }
    if (!count || t->sample == work->length)
        return false;
    t->samples = MIN(work->length - t->sample, TILE_SAMPLES);
    t->stride = whole_vectors(t->samples);
    t->particles = MIN(count - t->particle, TILE_DOUBLES / t->stride);
    return true;
}

static const double *inputs_of(const network_work *work, const network_tile *t)
{
    return work->model->x + (work->first + t->sample) * work->model->inputs;
}

/* Fills the tile with activations, and adds their sum under `masses`, if any, to the row. */
static cpgd_status activate(network_work *work, const network_tile *t, const double *points,
                            const double *masses)
{
    const size_t d = work->model->inputs;
    TRY(RESERVE(work->activations, work->activations_capacity, t->particles * t->stride));
    cpgd__gemm(AS_IS, TRANSPOSED, t->particles, t->samples, d, points + t->particle * d, d,
               inputs_of(work, t), d, 0, work->activations, t->stride);
    for (size_t i = 0; i < t->particles; i++) {
        double *z = work->activations + i * t->stride;
        ZERO(z + t->samples, t->stride - t->samples);
        work->model->kernels->activate(t->stride, z, masses ? masses[t->particle + i] : 0,
                                       work->row);
    }
    return CPGD_OK;
}

static int forward(void *user, size_t count, const double *points, const double *masses, double *f)
{
    network_work *work = user;
    size_t tiles = 0;
    work->held = 0;
    ZERO(f, work->length);
    for (network_tile t = {0}; next_tile(work, count, &t); tiles++) {
        ZERO(work->row, t.stride);
        TRY(activate(work, &t, points, masses));
        DENSE->add_scaled(t.samples, 1, work->row, f + t.sample);
    }
    if (tiles == 1) {
        TRY(RESERVE(work->points, work->points_capacity, count * work->model->inputs));
        COPY(work->points, points, count * work->model->inputs);
        work->held = count;
    }
    return CPGD_OK;
}

/* The tile holds the slopes. */
static void add_gradients(const network_work *work, const network_tile *t, double *gradients)
{
    const size_t d = work->model->inputs;
    cpgd__gemm(AS_IS, AS_IS, t->particles, d, t->samples, work->activations, t->stride,
               inputs_of(work, t), d, 1, gradients + t->particle * d, d);
}

static void add_adjoint(network_work *work, const network_tile *t, const double *g, double *values,
                        double *gradients)
{
    COPY(work->row, g + t->sample, t->samples);
    ZERO(work->row + t->samples, t->stride - t->samples);
    for (size_t i = 0; i < t->particles; i++)
        values[t->particle + i] += work->model->kernels->differentiate(
            t->stride, work->activations + i * t->stride, work->row);
    if (gradients)
        add_gradients(work, t, gradients);
}

static int adjoint(void *user, size_t count, const double *points, const double *g, double *values,
                   double *gradients)
{
    network_work *work = user;
    const activation_kernels *kernels = work->model->kernels;
    const size_t d = work->model->inputs;
    const bool known = count && work->held == count &&
                       memcmp(work->points, points, count * d * sizeof *points) == 0;
    const bool gated = gradients && kernels->add_gated && d >= GATED_WIDTH && count >= FEWEST_GATED;
    work->held = 0;
    ZERO(values, count);
    ZERO(gradients, gradients ? count * d : 0);
    for (network_tile t = {0}; next_tile(work, count, &t);) {
        if (!known)
            TRY(activate(work, &t, points, NULL));
        if (gated)
            kernels->add_gated(t.particles, t.samples, d, work->activations, t.stride, g + t.sample,
                               inputs_of(work, &t), gradients + t.particle * d);
        else
            add_adjoint(work, &t, g, values, gradients);
    }
    for (size_t i = 0; gated && i < count; i++) /* Euler's identity, as a ReLU is homogeneous */
        values[i] = DENSE->dot(d, points + i * d, gradients + i * d);
    return CPGD_OK;
}

static cpgd_status forward_fields(void *user, size_t fields, size_t count, const double *points,
                                  const double *masses, double *f)
{
    network_work *work = user;
    const size_t n = work->model->samples;
    work->held = 0;
    for (size_t j = 0; j < fields; j++)
        ZERO(f + j * n, work->length);
    for (network_tile t = {0}; next_tile(work, count, &t);) {
        TRY(activate(work, &t, points, NULL));
        cpgd__gemm(AS_IS, AS_IS, fields, t.samples, t.particles, masses + t.particle, count,
                   work->activations, t.stride, 1, f + t.sample, n);
    }
    return CPGD_OK;
}

static cpgd_status add_blended_gradients(network_work *work, const network_tile *t,
                                         const field_adjoint *task)
{
    TRY(RESERVE(work->spare, work->spare_capacity, t->particles * t->stride));
    cpgd__gemm(AS_IS, AS_IS, t->particles, t->samples, task->fields,
               task->blend + t->particle * task->fields, task->fields, task->g + t->sample,
               work->model->samples, 0, work->spare, t->stride);
    for (size_t e = 0; e < t->particles * t->stride; e += t->stride) {
        ZERO(work->spare + e + t->samples, t->stride - t->samples);
        work->model->kernels->differentiate(t->stride, work->activations + e, work->spare + e);
    }
    add_gradients(work, t, task->gradients);
    return CPGD_OK;
}

static cpgd_status adjoint_fields(void *user, const field_adjoint *task)
{
    network_work *work = user;
    work->held = 0;
    for (network_tile t = {0}; next_tile(work, task->count, &t);) {
        TRY(activate(work, &t, task->points, NULL));
        if (task->values)
            cpgd__gemm(AS_IS, TRANSPOSED, t.particles, task->fields, t.samples, work->activations,
                       t.stride, task->g + t.sample, work->model->samples, 1,
                       task->values + t.particle * task->fields, task->fields);
        if (task->gradients)
            TRY(add_blended_gradients(work, &t, task));
    }
    return CPGD_OK;
}

static narrow_tile narrow_from(const network_work *work, size_t count, const double *points,
                               size_t sample, size_t *length)
{
    const network *self = work->model;
    *length = MIN(work->length - sample, NARROW_SAMPLES);
    return (narrow_tile){count,        self->inputs, NARROW_RUN * divide_up(*length, NARROW_RUN),
                         self->stride, points,       self->x + work->first + sample};
}

static int narrow_forward(void *user, size_t count, const double *points, const double *masses,
                          double *f)
{
    network_work *work = user;
    for (size_t sample = 0, length; sample < work->length; sample += length) {
        const narrow_tile t = narrow_from(work, count, points, sample, &length);
        ZERO(work->row, t.samples);
        work->model->kernels->narrow_forward(&t, masses, work->row);
        COPY(f + sample, work->row, length);
    }
    return CPGD_OK;
}

static int narrow_adjoint(void *user, size_t count, const double *points, const double *g,
                          double *values, double *gradients)
{
    network_work *work = user;
    ZERO(values, count);
    ZERO(gradients, gradients ? count * work->model->inputs : 0);
    for (size_t sample = 0, length; sample < work->length; sample += length) {
        const narrow_tile t = narrow_from(work, count, points, sample, &length);
        COPY(work->row, g + sample, length);
        ZERO(work->row + length, t.samples - length);
        work->model->kernels->narrow_adjoint(&t, work->row, values, gradients);
    }
    return CPGD_OK;
}

static cpgd_status narrow_forward_fields(void *user, size_t fields, size_t count,
                                         const double *points, const double *masses, double *f)
{
    network_work *work = user;
    TRY(RESERVE(work->spare, work->spare_capacity, fields * FIELD_STRIDE));
    double *rows = work->spare;
    for (size_t sample = 0, length; sample < work->length; sample += length) {
        const narrow_tile t = narrow_from(work, count, points, sample, &length);
        ZERO(rows, fields * FIELD_STRIDE);
        work->model->kernels->forward_fields(&t, fields, masses, rows);
        for (size_t j = 0; j < fields; j++)
            COPY(f + j * work->model->samples + sample, rows + j * FIELD_STRIDE, length);
    }
    return CPGD_OK;
}

static cpgd_status narrow_adjoint_fields(void *user, const field_adjoint *task)
{
    network_work *work = user;
    TRY(RESERVE(work->spare, work->spare_capacity, task->fields * FIELD_STRIDE));
    double *rows = work->spare;
    for (size_t sample = 0, length; sample < work->length; sample += length) {
        const narrow_tile t = narrow_from(work, task->count, task->points, sample, &length);
        const narrow_tile g = {t.units, task->fields, t.samples, FIELD_STRIDE, task->blend, rows};
        for (size_t j = 0; j < task->fields; j++) {
            double *row = rows + j * FIELD_STRIDE;
            COPY(row, task->g + j * work->model->samples + sample, length);
            ZERO(row + length, t.samples - length);
        }
        work->model->kernels->adjoint_fields(&t, &g, task->values, task->gradients);
    }
    return CPGD_OK;
}

static int select_samples(void *user, size_t first, size_t length)
{
    network_work *work = user;
    work->first = first;
    work->length = length;
    work->held = 0;
    return CPGD_OK;
}

static int resolution(void *user, double *lengths)
{
    const network *self = ((network_work *)user)->model;
    COPY(lengths, self->lengths, self->inputs);
    return CPGD_OK;
}

static int workspace_new(void *user, void **out)
{
    network_work *work;
    TRY(ALLOCATE(work, 1));
    work->model = user;
    work->length = work->model->samples;
    *out = work;
    return CPGD_OK;
}

static void workspace_free(void *user)
{
    network_work *work = user;
    free(work->activations);
    free(work->points);
    free(work->spare);
    free(work);
}

/* d phi / d point_c is the activation's slope times input c. A sigmoid changes when its argument
 * does by about 1; a ReLU has no scale, so there the change is held against a typical argument. */
static void find_resolution(network *self, cpgd_activation activation, const double *x)
{
    const size_t n = self->samples, d = self->inputs;
    const double largest = DENSE->largest(n * d, x), unit = largest > 0 ? largest : 1;
    double *squares = self->lengths;
    for (size_t k = 0; k < n; k++)
        for (size_t c = 0; c < d; c++)
            squares[c] += pow(x[k * d + c] / unit, 2) / (double)n;
    const double change =
        activation == CPGD_RELU ? sqrt(DENSE->sum(d, squares) / (double)d) : 1 / unit;
    for (size_t c = 0; c < d; c++)
        self->lengths[c] = squares[c] > 0 ? change / sqrt(squares[c]) : INFINITY;
}

cpgd_status cpgd__activation_kernels(cpgd_activation activation, const activation_kernels **out)
{
    REQUIRE(activation == CPGD_RELU || activation == CPGD_SIGMOID,
            "`activation` is %d, which is neither CPGD_RELU nor CPGD_SIGMOID.", (int)activation);
    *out = activation == CPGD_RELU ? &ACTIVATIONS->relu : &ACTIVATIONS->sigmoid;
    return CPGD_OK;
}

cpgd_status cpgd__network_model(cpgd_activation activation, size_t samples, size_t inputs,
                                const double *x, bool has_fields, cpgd_model **out)
{
    REQUIRE_OUT(out);
    const activation_kernels *kernels;
    TRY(cpgd__activation_kernels(activation, &kernels));
    REQUIRE_COUNT(samples);
    REQUIRE(inputs >= 1 && inputs <= MOST_COORDINATES, "`inputs` is %zu; it must be from 1 to %d.",
            inputs, MOST_COORDINATES);
    TRY(cpgd__require_finite(samples * inputs, x, "x"));
    network *self;
    const bool narrow = inputs <= (has_fields ? MOST_NARROW_WITH_FIELDS : MOST_NARROW_INPUTS);
    /* A run may start at any sample. An odd number of cache lines keeps the inputs from evicting
     * each other. */
    const size_t stride =
        narrow ? NARROW_RUN * divide_up(samples, NARROW_RUN) + 3 * NARROW_RUN / 2 : samples;
    TRY(cpgd__allocate(&self, 1, sizeof *self + (stride + 1) * inputs * sizeof *x));
    *self = (network){kernels, samples, inputs, stride, self->x + stride * inputs};
    for (size_t e = 0; e < samples * inputs; e++)
        self->x[narrow ? e % inputs * stride + e / inputs : e] = x[e];
    find_resolution(self, activation, x);
    const cpgd_model_ops ops = {.struct_size = sizeof ops,
                                .destroy = free,
                                .workspace_new = workspace_new,
                                .workspace_free = workspace_free,
                                .forward = narrow ? narrow_forward : forward,
                                .adjoint = narrow ? narrow_adjoint : adjoint,
                                .select = select_samples,
                                .resolution = resolution,
                                .flags = CPGD_CONCURRENT |
                                         (activation == CPGD_RELU ? CPGD_NONSMOOTH : 0)};
    TRY(cpgd__model_built_in(&ops, self, inputs, samples, out));
    (*out)->forward_fields = narrow ? narrow_forward_fields : forward_fields;
    (*out)->adjoint_fields = narrow ? narrow_adjoint_fields : adjoint_fields;
    return CPGD_OK;
}

cpgd_status cpgd_model_network(cpgd_activation activation, size_t samples, size_t inputs,
                               const double *x, cpgd_model **out)
{
    return cpgd__network_model(activation, samples, inputs, x, false, out);
}
