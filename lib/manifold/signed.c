/* The copy on which a particle lies is the sign bit of its mass, so signing changes no geometry. */
#include "manifold/manifold.h"

cpgd_status cpgd_manifold_signed(cpgd_manifold *base, cpgd_manifold **out)
{
    REQUIRE_OUT(out);
    REQUIRE_POINTER(base);
    REQUIRE(!base->is_signed, "The manifold is signed already.");
    TRY(cpgd__manifold_new(NULL, base->dimension, base->coordinates, out));
    cpgd_manifold *self = *out;
    retain(&base->references);
    self->parts[0] = base;
    self->is_signed = true;
    self->is_flat = base->is_flat;
    self->is_concurrent = base->is_concurrent;
    self->has_walls = base->has_walls;
    COPY(self->axes, base->axes, base->coordinates);
    return CPGD_OK;
}
