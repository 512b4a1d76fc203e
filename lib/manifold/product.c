/* A product hands each factor its own columns of every array. */
#include "manifold/manifold.h"

static cpgd_status on_factor(manifold_call call, size_t index, const double *in, double *out)
{
    const cpgd_manifold *self = call.manifold, *part = self->parts[index];
    const operation which = call.which;
    const size_t count = call.count, c = part->coordinates, d = part->dimension;
    const size_t column = index ? self->coordinates - c : 0, row = index ? self->dimension - d : 0;
    const bool from_cube = which == SAMPLE || which == CHART;
    SCRATCH(call.scratch, double, part_in, count * c);
    SCRATCH(call.scratch, double, part_out, size_product(count * c, which == FRAME ? d : 1));
    if (from_cube)
        copy_columns(count, d, in + row, self->dimension, part_in, d);
    else if (which != ADMIT)
        copy_columns(count, c, in + column, self->coordinates, part_in, c);
    if (!from_cube && which != FRAME)
        copy_columns(count, c, out + column, self->coordinates, part_out, c);
    TRY(cpgd__on_manifold(part, which, call.scratch, count, part_in, part_out));
    if (which != FRAME)
        copy_columns(count, c, part_out, c, out + column, self->coordinates);
    for (size_t i = 0; i < count && which == FRAME; i++)
        copy_columns(d, c, part_out + i * d * c, c,
                     out + (i * self->dimension + row) * self->coordinates + column,
                     self->coordinates);
    return CPGD_OK;
}

static cpgd_status on_factors(manifold_call call, const double *in, double *out)
{
    if (call.which == FRAME)
        ZERO(out, call.count * call.manifold->dimension * call.manifold->coordinates);
    TRY(on_factor(call, 0, in, out));
    return on_factor(call, 1, in, out);
}

cpgd_status cpgd_manifold_product(cpgd_manifold *first, cpgd_manifold *second, cpgd_manifold **out)
{
    static manifold_operation *const by_factors[OPERATIONS] = {
        on_factors, on_factors, on_factors, on_factors, on_factors,
        on_factors, on_factors, on_factors, on_factors, on_factors};
    REQUIRE_OUT(out);
    REQUIRE_POINTER(first);
    REQUIRE_POINTER(second);
    REQUIRE(!first->is_signed || !second->is_signed ||
                (first->traits | second->traits) & HAS_ODD_AXES,
            "Only one factor may be signed.");
    const unsigned traits = (first->traits | second->traits) & ~(unsigned)IS_SPHERE;
    TRY(cpgd__manifold_new(traits & HAS_CURVED_AXES ? by_factors : cpgd__flat_operations,
                           first->dimension + second->dimension,
                           first->coordinates + second->coordinates, out));
    cpgd_manifold *self = *out;
    retain(&first->references);
    retain(&second->references);
    self->parts[0] = first;
    self->parts[1] = second;
    self->traits = traits;
    self->is_signed = first->is_signed || second->is_signed;
    COPY(self->chart, first->chart, first->dimension);
    COPY(self->chart + first->dimension, second->chart, second->dimension);
    COPY(self->axes, first->axes, first->coordinates);
    COPY(self->axes + first->coordinates, second->axes, second->coordinates);
    return CPGD_OK;
}
