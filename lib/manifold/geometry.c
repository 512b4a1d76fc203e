#include "manifold/geometry.h"

#include <gsl/gsl_sort_double.h>

/* The chart's speed is sampled by differences. The fastest samples are left out: a chart may have
 * jumps and singular edges, which the search refines by itself. */
enum { SAMPLES = 512, FASTEST = SAMPLES / 64 };
static const double chart_step = 1e-7;

static const double least_speed = 1e-200; /* below which TOUCH / speed could overflow */

double cpgd__scaled_norm(geometry in, const double *vector)
{
    double squares = 0;
    for (size_t k = 0; k < in.manifold->coordinates; k++)
        squares += vector[k] / in.lengths[k] * (vector[k] / in.lengths[k]);
    return sqrt(squares);
}

cpgd_status cpgd__steepest(geometry in, size_t count, const double *points, double *gradients)
{
    const size_t c = in.manifold->coordinates;
    TRY(cpgd__on_manifold(in.manifold, FLATTEN, in.scratch, count, points, gradients));
    for (size_t i = 0; i < count; i++)
        for (size_t k = 0; k < c; k++)
            gradients[i * c + k] *= in.lengths[k] * in.lengths[k];
    return cpgd__on_manifold(in.manifold, FLATTEN, in.scratch, count, points, gradients);
}

cpgd_status cpgd__stop_at_walls(geometry in, size_t count, const double *points, double *velocities)
{
    const size_t c = in.manifold->coordinates;
    const size_t scaled = in.manifold->traits & HAS_CURVED_WALLS ? count : 0;
    SCRATCH(in.scratch, double, scales, scaled);
    for (size_t i = 0; i < scaled; i++) {
        const double speed = cpgd__scaled_norm(in, velocities + i * c);
        scales[i] = speed > least_speed ? exp2(logb(TOUCH / speed)) : 1; /* undone exactly */
        for (size_t k = 0; k < c; k++)
            velocities[i * c + k] *= scales[i];
    }
    TRY(cpgd__on_manifold(in.manifold, WALLS, in.scratch, count, points, velocities));
    for (size_t e = 0; e < scaled * c; e++)
        velocities[e] /= scales[e / c];
    return CPGD_OK;
}

/* `from` holds the chart's points at `uniform`. */
static cpgd_status measure_span(geometry in, const double *uniform, const double *from, size_t a,
                                double *span)
{
    const size_t c = in.manifold->coordinates, d = in.manifold->dimension;
    double speeds[SAMPLES];
    SCRATCH(in.scratch, double, shifted, SAMPLES * d);
    SCRATCH(in.scratch, double, to, SAMPLES * c);
    COPY(shifted, uniform, SAMPLES * d);
    for (size_t i = 0; i < SAMPLES; i++)
        shifted[i * d + a] += shifted[i * d + a] < 0.5 ? chart_step : -chart_step;
    TRY(cpgd__on_manifold(in.manifold, CHART, in.scratch, SAMPLES, shifted, to));
    TRY(cpgd__on_manifold(in.manifold, DIFFERENCE, in.scratch, SAMPLES, from, to));
    for (size_t i = 0; i < SAMPLES; i++)
        speeds[i] = cpgd__scaled_norm(in, to + i * c) / chart_step;
    gsl_sort(speeds, 1, SAMPLES);
    *span = speeds[SAMPLES - FASTEST];
    return CPGD_OK;
}

cpgd_status cpgd__measure_chart(const cpgd_manifold *manifold, arena *scratch, double *lengths,
                                double *spans)
{
    const size_t c = manifold->coordinates, d = manifold->dimension;
    const size_t samples = manifold->traits & HAS_CURVED_AXES ? SAMPLES : 0;
    SCRATCH(scratch, double, uniform, samples * d);
    SCRATCH(scratch, double, points, samples * c);
    generator random;
    cpgd__seed(&random, 0);
    TRY(samples ? cpgd__low_discrepancy(&random, scratch, samples, d, uniform) : CPGD_OK);
    TRY(cpgd__on_manifold(manifold, SAMPLE, scratch, samples, uniform, points));
    for (size_t k = 0; k < c; k++) {
        const axis *along = &manifold->axes[k];
        /* In many dimensions no sample comes near the ends of a sphere's coordinate. */
        const bool stated =
            along->kind != CURVED || (d > MOST_CHART_AXES && along->lower < along->upper);
        const axis range = stated ? *along : range_of(samples, c, points + k);
        const double extent = range.upper - range.lower;
        lengths[k] = extent > 0 ? MIN(lengths[k], extent / 2) : 1;
        if (k < d)
            spans[k] = samples ? INFINITY : extent / lengths[k];
    }
    if (!samples || d > MOST_CHART_AXES)
        return CPGD_OK;
    TRY(cpgd__on_manifold(manifold, CHART, scratch, samples, uniform, points));
    for (size_t a = 0; a < d; a++)
        TRY(measure_span((geometry){manifold, lengths, scratch}, uniform, points, a, &spans[a]));
    return CPGD_OK;
}
