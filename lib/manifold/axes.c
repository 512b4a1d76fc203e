/* The domain of an even kernel: the sphere, with another difference and half the chart. */
#include "manifold/manifold.h"
#include "simd/dense.h"

typedef struct axes {
    size_t coordinates;
    manifold_operation *const *sphere;
    manifold_operation *operations[OPERATIONS];
} axes;

static int take_nearer_ends(void *user, size_t count, const double *points, double *targets)
{
    const size_t c = ((const axes *)user)->coordinates;
    for (size_t e = 0; e < count * c; e += c)
        if (DENSE->dot(c, points + e, targets + e) < 0)
            DENSE->add_scaled(c, -2, targets + e, targets + e);
    return 0;
}

static cpgd_status difference(const cpgd_manifold *self, arena *scratch, size_t count,
                              const double *points, double *targets)
{
    take_nearer_ends(self->user, count, points, targets);
    return ((const axes *)self->user)->sphere[DIFFERENCE](self, scratch, count, points, targets);
}

/* Half of the first angle's range covers a hemisphere. */
static cpgd_status chart(const cpgd_manifold *self, arena *scratch, size_t count,
                         const double *uniform, double *points)
{
    SCRATCH(scratch, double, halved, count * self->dimension);
    for (size_t e = 0; e < count * self->dimension; e++)
        halved[e] = e % self->dimension ? uniform[e] : uniform[e] / 2;
    return ((const axes *)self->user)->sphere[CHART](self, scratch, count, halved, points);
}

cpgd_status cpgd_manifold_axes(size_t dimension, cpgd_manifold **out)
{
    REQUIRE_OUT(out);
    axes *self;
    TRY(ALLOCATE(self, 1));
    const cpgd_status status = cpgd_manifold_sphere(dimension, out);
    if (status != CPGD_OK) {
        free(self);
        return status;
    }
    cpgd_manifold *manifold = *out;
    *self = (axes){manifold->coordinates, manifold->operations, {0}};
    COPY(self->operations, manifold->operations, OPERATIONS);
    self->operations[DIFFERENCE] = difference;
    self->operations[CHART] = chart;
    manifold->operations = self->operations;
    manifold->user = self;
    /* A `difference` here tells the search for neighbours that distant coordinates may be close. */
    manifold->ops = (cpgd_manifold_ops){.destroy = free, .difference = take_nearer_ends};
    return CPGD_OK;
}
