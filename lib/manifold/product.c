/* A product hands each factor its own columns of every array. */
#include "manifold/manifold.h"

static void copy_columns(size_t rows, size_t width, const double *from, size_t from_stride,
                         double *to, size_t to_stride)
{
    for (size_t i = 0; i < rows; i++)
        COPY(to + i * to_stride, from + i * from_stride, width);
}

static cpgd_status on_factor(const cpgd_manifold *self, size_t index, operation which,
                             arena *scratch, size_t count, const double *in, double *out)
{
    const cpgd_manifold *part = self->parts[index];
    const size_t c = part->coordinates, d = part->dimension;
    const size_t column = index ? self->coordinates - c : 0, row = index ? self->dimension - d : 0;
    const bool from_cube = which == SAMPLE || which == CHART;
    SCRATCH(scratch, double, part_in, count * c);
    SCRATCH(scratch, double, part_out, size_product(count * c, which == FRAME ? d : 1));
    if (from_cube)
        copy_columns(count, d, in + row, self->dimension, part_in, d);
    else if (which != ADMIT)
        copy_columns(count, c, in + column, self->coordinates, part_in, c);
    if (!from_cube && which != FRAME)
        copy_columns(count, c, out + column, self->coordinates, part_out, c);
    TRY(cpgd__on_manifold(part, which, scratch, count, part_in, part_out));
    if (which != FRAME)
        copy_columns(count, c, part_out, c, out + column, self->coordinates);
    for (size_t i = 0; i < count && which == FRAME; i++)
        copy_columns(d, c, part_out + i * d * c, c,
                     out + (i * self->dimension + row) * self->coordinates + column,
                     self->coordinates);
    return CPGD_OK;
}

static cpgd_status on_factors(const cpgd_manifold *self, operation which, arena *scratch,
                              size_t count, const double *in, double *out)
{
    if (which == FRAME)
        ZERO(out, count * self->dimension * self->coordinates);
    TRY(on_factor(self, 0, which, scratch, count, in, out));
    return on_factor(self, 1, which, scratch, count, in, out);
}

#define BY_FACTORS(name, which)                                                                    \
    static cpgd_status name(const cpgd_manifold *self, arena *scratch, size_t count,               \
                            const double *in, double *out)                                         \
    {                                                                                              \
        return on_factors(self, which, scratch, count, in, out);                                   \
    }

BY_FACTORS(project, PROJECT)
BY_FACTORS(flatten, FLATTEN)
BY_FACTORS(retract, RETRACT)
BY_FACTORS(displace, DISPLACE)
BY_FACTORS(difference, DIFFERENCE)
BY_FACTORS(walls, WALLS)
BY_FACTORS(frame, FRAME)
BY_FACTORS(sample, SAMPLE)
BY_FACTORS(chart, CHART)
BY_FACTORS(admit, ADMIT)

cpgd_status cpgd_manifold_product(cpgd_manifold *first, cpgd_manifold *second, cpgd_manifold **out)
{
    static manifold_operation *const by_factors[OPERATIONS] = {
        project, flatten, retract, displace, difference, walls, frame, sample, chart, admit};
    REQUIRE_OUT(out);
    REQUIRE_POINTER(first);
    REQUIRE_POINTER(second);
    REQUIRE(!first->is_signed || !second->is_signed, "Only one factor may be signed.");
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
