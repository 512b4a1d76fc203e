#include "manifold/manifold.h"

#include <stdio.h>

cpgd_status cpgd__manifold_new(manifold_operation *const *operations, size_t dimension,
                               size_t coordinates, cpgd_manifold **out)
{
    REQUIRE_OUT(out);
    REQUIRE(dimension >= 1 && dimension <= LARGEST_DIMENSION,
            "`dimension` is %zu; it must be from 1 to %d.", dimension, LARGEST_DIMENSION);
    REQUIRE(coordinates >= dimension && coordinates <= LARGEST_DIMENSION,
            "There are %zu `coordinates`; there must be from the dimension, %zu, to %d.",
            coordinates, dimension, LARGEST_DIMENSION);
    cpgd_manifold *self;
    TRY(cpgd__allocate(&self, 1, sizeof *self + coordinates * (sizeof(axis) + sizeof(axis_kind))));
    atomic_init(&self->references, 1);
    self->operations = operations;
    self->dimension = dimension;
    self->coordinates = coordinates;

    self->chart = (axis_kind *)(self->axes + coordinates);
    for (size_t c = 0; c < coordinates; c++)
        self->axes[c].kind = self->chart[c] = CURVED;
    *out = self;
    return CPGD_OK;
}

cpgd_status cpgd__manifold_over(cpgd_manifold *base, manifold_operation *const *operations,
                                cpgd_manifold **out)
{
    TRY(cpgd__manifold_new(operations, base->dimension, base->coordinates, out));
    retain(&base->references);
    (*out)->parts[0] = base;
    (*out)->is_signed = base->is_signed;
    (*out)->traits = base->traits;
    COPY((*out)->axes, base->axes, base->coordinates);
    COPY((*out)->chart, base->chart, base->dimension);
    return CPGD_OK;
}

/* The copy on which a particle lies is the sign bit of its mass, so signing changes no geometry. */
cpgd_status cpgd_manifold_signed(cpgd_manifold *base, cpgd_manifold **out)
{
    static manifold_operation *const none[OPERATIONS] = {0};
    REQUIRE_OUT(out);
    REQUIRE_POINTER(base);
    REQUIRE(!base->is_signed, "The manifold is signed already.");
    TRY(cpgd__manifold_over(base, none, out));
    (*out)->is_signed = true;
    return CPGD_OK;
}

cpgd_status cpgd__on_manifold(const cpgd_manifold *self, operation which, arena *scratch,
                              size_t count, const double *in, double *out)
{
    while (!self->operations[which] && self->parts[0] && !self->parts[1])
        self = self->parts[0];
    if (!count || !self->operations[which])
        return CPGD_OK;
    const arena_mark mark = mark_of(scratch);
    const cpgd_status status =
        self->operations[which]((manifold_call){self, which, scratch, count}, in, out);
    cpgd__release(scratch, mark);
    return status;
}

cpgd_status cpgd__spread_points(const cpgd_manifold *self, arena *scratch, generator *random,
                                size_t count, double *points)
{
    const arena_mark mark = mark_of(scratch);
    SCRATCH(scratch, double, uniform, size_product(count, self->dimension));
    TRY(cpgd__low_discrepancy(random, scratch, count, self->dimension, uniform));
    TRY(cpgd__on_manifold(self, SAMPLE, scratch, count, uniform, points));
    cpgd__release(scratch, mark);
    return CPGD_OK;
}

cpgd_status cpgd__admit_points(const cpgd_manifold *self, arena *scratch, const char *prefix,
                               size_t count, const double **points)
{
    const size_t c = self->coordinates;
    char name[32];
    REQUIRE(count <= LARGEST_COUNT / c, "`%scount` is %zu; the limit is %zu points.", prefix, count,
            LARGEST_COUNT / c);
    snprintf(name, sizeof name, "%spoints", prefix);
    TRY(cpgd__require_finite(count * c, *points, name));
    SCRATCH(scratch, double, copy, count * c);
    COPY(copy, *points, count * c);
    *points = copy;
    return cpgd__on_manifold(self, ADMIT, scratch, count, NULL, copy);
}

cpgd_status cpgd__admit_measure(const cpgd_manifold *self, arena *scratch, const char *prefix,
                                given_measure *given)
{
    char name[32];
    TRY(cpgd__admit_points(self, scratch, prefix, given->count, &given->points));
    snprintf(name, sizeof name, "%smasses", prefix);
    TRY(cpgd__require_finite(given->count, given->masses, name));
    SCRATCH(scratch, double, masses, given->count);
    for (size_t i = 0; i < given->count; i++) {
        REQUIRE(given->masses[i] >= 0 || self->is_signed,
                "`%s[%zu]` is negative, and the manifold is not signed.", name, i);
        masses[i] = self->is_signed ? given->masses[i] : fabs(given->masses[i]);
    }
    given->masses = masses;
    return CPGD_OK;
}

void cpgd_manifold_free(cpgd_manifold *manifold)
{
    if (!manifold || !let_go(&manifold->references))
        return;
    if (manifold->ops.destroy)
        manifold->ops.destroy(manifold->user);
    cpgd_manifold_free(manifold->parts[0]);
    cpgd_manifold_free(manifold->parts[1]);
    free(manifold);
}

size_t cpgd_manifold_dimension(const cpgd_manifold *manifold)
{
    return manifold ? manifold->dimension : 0;
}

size_t cpgd_manifold_coordinates(const cpgd_manifold *manifold)
{
    return manifold ? manifold->coordinates : 0;
}
