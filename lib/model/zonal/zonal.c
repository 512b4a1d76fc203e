/* A voxel has tens of directions and a few atoms, so phi and grad_phi are all that it needs. */
#include "model/model.h"
#include "simd/dense.h"
#include "simd/elementary.h"

/* Of b (along - across). No scan comes near it, but units that do not match usually pass it. */
#define LARGEST_SHARPNESS 1e3

typedef struct zonal {
    cpgd_zonal_ops ops;
    void *user;
    size_t coordinates, features;
    double length;       /* the resolution, or 0 if it is unknown */
    double directions[]; /* [coordinates][features] */
} zonal;

typedef struct zonal_work {
    const zonal *model;
    double rows[]; /* cosines, their sizes, values, slopes */
} zonal_work;

static cpgd_status evaluate(zonal_work *work, const double *point)
{
    const zonal *self = work->model;
    const size_t n = self->features;
    double *cosines = work->rows, *sizes = cosines + n, *values = sizes + n, *slopes = values + n;
    DENSE->multiply(1, n, self->coordinates, point, 0, self->directions, n, cosines, n);
    for (size_t k = 0; k < n; k++)
        sizes[k] = MIN(fabs(cosines[k]), 1);
    cpgd__mark_unwritten(2 * n, values);
    TRY(cpgd__callback_status(self->ops.evaluate(self->user, n, sizes, values, slopes),
                              "the zonal profile"));
    return cpgd__check_output(2 * n, values, "the zonal profile");
}

static int phi(void *user, size_t count, const double *points, double *out)
{
    zonal_work *work = user;
    const size_t n = work->model->features;
    for (size_t i = 0; i < count; i++) {
        TRY(evaluate(work, points + i * work->model->coordinates));
        COPY(out + i * n, work->rows + 2 * n, n);
    }
    return CPGD_OK;
}

static int grad_phi(void *user, size_t count, const double *points, double *out)
{
    zonal_work *work = user;
    const zonal *self = work->model;
    const size_t n = self->features;
    double *slopes = work->rows + 3 * n;
    for (size_t i = 0; i < count; i++) {
        TRY(evaluate(work, points + i * self->coordinates));
        for (size_t k = 0; k < n; k++)
            slopes[k] *= copysign(1, work->rows[k]);
        for (size_t c = 0; c < self->coordinates; c++, out += n)
            for (size_t k = 0; k < n; k++)
                out[k] = slopes[k] * self->directions[c * n + k];
    }
    return CPGD_OK;
}

static int resolution(void *user, double *lengths)
{
    const zonal *self = ((zonal_work *)user)->model;
    for (size_t c = 0; c < self->coordinates; c++)
        lengths[c] = self->length;
    return CPGD_OK;
}

static int workspace_new(void *user, void **out)
{
    const zonal *self = user;
    zonal_work *work;
    TRY(cpgd__allocate(&work, 1, sizeof *work + 4 * self->features * sizeof *work->rows));
    work->model = self;
    *out = work;
    return CPGD_OK;
}

static void destroy(void *user)
{
    zonal *self = user;
    if (self->ops.destroy)
        self->ops.destroy(self->user);
    free(self);
}

/* A direction is left at zero where `needed` has a zero. */
static cpgd_status read_directions(zonal *self, const double *directions, const double *needed)
{
    const size_t c = self->coordinates;
    for (size_t k = 0; k < self->features; k++, directions += c) {
        if (needed && needed[k] == 0)
            continue;
        const double norm = sqrt(DENSE->dot(c, directions, directions));
        REQUIRE(norm > 0 && isfinite(norm), "Direction %zu has the length %g.", k, norm);
        for (size_t a = 0; a < c; a++)
            self->directions[a * self->features + k] = directions[a] / norm;
    }
    return CPGD_OK;
}

static cpgd_status check_sizes(size_t coordinates, size_t features, const double *directions)
{
    REQUIRE(coordinates >= 2 && coordinates <= MOST_COORDINATES,
            "`coordinates` is %zu; it must be from 2 to %d.", coordinates, MOST_COORDINATES);
    REQUIRE_COUNT(features);
    REQUIRE_POINTER(directions);
    return CPGD_OK;
}

static cpgd_status zonal_new(const zonal *head, const double *directions, const double *needed,
                             cpgd_model **out)
{
    OWNED_ARRAY zonal *self = NULL;
    TRY(cpgd__allocate(&self, 1,
                       sizeof *self + head->coordinates * head->features * sizeof *directions));
    *self = *head;
    self->ops.destroy = NULL; /* the user's object stays the user's until nothing can fail */
    const cpgd_model_ops ops = {.struct_size = sizeof ops,
                                .destroy = destroy,
                                .workspace_new = workspace_new,
                                .workspace_free = free,
                                .phi = phi,
                                .grad_phi = grad_phi,
                                .resolution = head->length > 0 ? resolution : NULL,
                                .flags = head->ops.flags};
    TRY(read_directions(self, directions, needed));
    TRY(cpgd__model_built_in(&ops, hand_over(&self), head->coordinates, head->features, out));
    ((zonal *)(*out)->user)->ops.destroy = head->ops.destroy;
    return CPGD_OK;
}

cpgd_status cpgd_model_zonal(const cpgd_zonal_ops *ops, void *user, size_t coordinates,
                             size_t features, const double *directions, cpgd_model **out)
{
    REQUIRE_OUT(out);
    zonal head = {.user = user, .coordinates = coordinates, .features = features};
    TRY(COPY_TABLE(ops, head.ops));
    REQUIRE(head.ops.evaluate, "A zonal model needs `evaluate`.");
    TRY(check_sizes(coordinates, features, directions));
    return zonal_new(&head, directions, NULL, out);
}

/* `user` holds -b across for each direction, and then -b (along - across). */
static int fibre_profile(void *user, size_t count, const double *restrict cosines,
                         double *restrict values, double *restrict slopes)
{
    const double *base = user, *steepness = base + count;
    for (size_t k = 0; k < count; k++)
        values[k] = base[k] + steepness[k] * cosines[k] * cosines[k];
    ELEMENTARY->exp(count, values, values);
    for (size_t k = 0; k < count; k++)
        slopes[k] = 2 * steepness[k] * cosines[k] * values[k];
    return 0;
}

cpgd_status cpgd_model_fibre(size_t features, const double *b, const double *directions,
                             double along, double across, cpgd_model **out)
{
    REQUIRE_OUT(out);
    TRY(check_sizes(3, features, directions));
    TRY(cpgd__require_finite(features, b, "b"));
    REQUIRE(across >= 0 && along > across && isfinite(along),
            "The diffusivities are %g along and %g across; they must have along > across >= 0.",
            along, across);
    for (size_t k = 0; k < features; k++)
        REQUIRE(b[k] >= 0, "`b[%zu]` is negative.", k);
    const double sharpness = DENSE->largest(features, b) * (along - across);
    REQUIRE(sharpness > 0 && sharpness <= LARGEST_SHARPNESS,
            "The largest b (along - across) is %g; it must be above 0 and at most %g. Are the "
            "units of b and of the diffusivities inverse to each other?",
            sharpness, LARGEST_SHARPNESS);
    double *exponents;
    TRY(ALLOCATE(exponents, 2 * features));
    for (size_t k = 0; k < features; k++) {
        exponents[k] = -b[k] * across;
        exponents[features + k] = -b[k] * (along - across);
    }
    /* A sharp response is a Gaussian ridge of variance 1 / (2 sharpness); a blunt one is the second
     * harmonic. */
    const zonal head = {{sizeof head.ops, free, fibre_profile, CPGD_CONCURRENT},
                        exponents,
                        3,
                        features,
                        1 / sqrt(3 + sharpness / 2)};
    const cpgd_status status = zonal_new(&head, directions, b, out);
    if (status != CPGD_OK)
        free(exponents);
    return status;
}
