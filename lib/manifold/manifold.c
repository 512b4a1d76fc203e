#include "manifold/manifold.h"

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
    TRY(cpgd__allocate(&self, 1, sizeof *self + coordinates * sizeof(axis)));
    atomic_init(&self->references, 1);
    self->operations = operations;
    self->dimension = dimension;
    self->coordinates = coordinates;
    self->is_concurrent = true;
    for (size_t c = 0; c < coordinates; c++)
        self->axes[c].kind = CURVED;
    *out = self;
    return CPGD_OK;
}

cpgd_status cpgd__on_manifold(const cpgd_manifold *self, operation which, arena *scratch,
                              size_t count, const double *in, double *out)
{
    while (!self->operations) /* a signed manifold has the geometry of its base */
        self = self->parts[0];
    if (!count || !self->operations[which])
        return CPGD_OK;
    const arena_mark mark = mark_of(scratch);
    const cpgd_status status = self->operations[which](self, scratch, count, in, out);
    cpgd__release(scratch, mark);
    return status;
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
