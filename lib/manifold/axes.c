/* The domain of an even or an odd kernel: the sphere, with another difference and half the chart.
 */
#include "manifold/manifold.h"
#include "simd/dense.h"

static cpgd_status difference(manifold_call call, const double *points, double *targets)
{
    const size_t c = call.manifold->coordinates;
    for (size_t e = 0; e < call.count * c; e += c)
        if (DENSE->dot(c, points + e, targets + e) < 0) /* the nearer end */
            DENSE->add_scaled(c, -2, targets + e, targets + e);
    return cpgd__on_manifold(call.manifold->parts[0], DIFFERENCE, call.scratch, call.count, points,
                             targets);
}

/* Half of the first angle's range covers a hemisphere. */
static cpgd_status chart(manifold_call call, const double *uniform, double *points)
{
    const size_t d = call.manifold->dimension;
    SCRATCH(call.scratch, double, halved, call.count * d);
    for (size_t e = 0; e < call.count * d; e++)
        halved[e] = e % d ? uniform[e] : uniform[e] / 2;
    return cpgd__on_manifold(call.manifold->parts[0], CHART, call.scratch, call.count, halved,
                             points);
}

cpgd_status cpgd_manifold_axes(size_t dimension, cpgd_manifold **out)
{
    static manifold_operation *const own[OPERATIONS] = {[DIFFERENCE] = difference, [CHART] = chart};
    REQUIRE_OUT(out);
    OWNED(manifold) *sphere = NULL;
    TRY(cpgd_manifold_sphere(dimension, &sphere));
    TRY(cpgd__manifold_over(sphere, own, out));
    (*out)->traits |= HAS_HIDDEN_SEAMS;
    return CPGD_OK;
}

cpgd_status cpgd_manifold_signed_axes(size_t dimension, cpgd_manifold **out)
{
    TRY(cpgd_manifold_axes(dimension, out));
    (*out)->is_signed = true;
    (*out)->traits |= HAS_ODD_AXES;
    return CPGD_OK;
}

double cpgd__parity(const cpgd_manifold *self, const double *x, const double *y)
{
    if (!(self->traits & HAS_ODD_AXES))
        return 1;
    if (!self->parts[1])
        return DENSE->dot(self->coordinates, x, y) < 0 ? -1 : 1;
    const size_t c = self->parts[0]->coordinates;
    return cpgd__parity(self->parts[0], x, y) * cpgd__parity(self->parts[1], x + c, y + c);
}
