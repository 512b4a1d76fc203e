/* Blurs in closed form, as the light in a pixel whose middle lies (v, u) from the source. The depth
 * z runs from -1 to 1. */
#ifndef CPGD_TESTS_MODEL_BLUR_OPTICS_H
#define CPGD_TESTS_MODEL_BLUR_OPTICS_H

#include "model/blur/bead.h"
#include "support/check.h"

typedef double optics(double v, double u, double z);

static inline double pixel_share(double offset, double sigma)
{
    return (erf((offset + 0.5) / sigma * M_SQRT1_2) - erf((offset - 0.5) / sigma * M_SQRT1_2)) / 2;
}

static inline double defocused(double z)
{
    return 1.1 * hypot(1, z / 0.8);
}

static inline double astigmatic(double v, double u, double z)
{
    return pixel_share(v, defocused(z + 0.4)) * pixel_share(u, defocused(z - 0.4));
}

static inline double helix(double v, double u, double z)
{
    const double sigma = 1.3 * hypot(1, z / 2), down = 3 * sin(1.4 * z), across = 3 * cos(1.4 * z);
    return (pixel_share(v - down, sigma) * pixel_share(u - across, sigma) +
            pixel_share(v + down, sigma) * pixel_share(u + across, sigma)) /
           2;
}

/* A signal, which is not symmetric. */
static inline double skewed(double v, double u, double z)
{
    (void)v;
    return 0.7 * pixel_share(u, defocused(z - 1)) + 0.3 * pixel_share(u - 2, 1.6);
}

static inline double middle_of(size_t count)
{
    return (double)(count - 1) / 2;
}

/* Fills in `values`, for the caller to free. */
static inline double *sample(optics *light, blur_samples *s)
{
    const size_t area = s->shape[0] * s->shape[1];
    double *values = malloc(s->slices * area * sizeof *values);
    assert_that(values, "out of memory");
    for (size_t e = 0; e < s->slices * area; e++) {
        const size_t k = e / area, i = e % area / s->shape[1], j = e % s->shape[1];
        values[e] = light(((double)i - middle_of(s->shape[0])) / (double)s->oversampling,
                          ((double)j - middle_of(s->shape[1])) / (double)s->oversampling,
                          s->slices > 1 ? (double)k / middle_of(s->slices) - 1 : 0);
    }
    s->values = values;
    return values;
}

static inline blur *table_of(optics *light, blur_samples s)
{
    blur *made;
    double *values = sample(light, &s);
    assert_ok(cpgd__blur_of_table(&s, &made));
    free(values);
    return made;
}

/* The root mean square, over random sources, of a blur's distance from the truth over its norm. */
static inline double distance_from(const blur *b, optics *light)
{
    enum { SIDE = 29, SOURCES = 8 };
    const box where = {-14, -14, b->is_signal ? 1 : SIDE, SIDE};
    double drawn[SIDE * SIDE], work[8 * (2 * SIDE + 8)], total = 0;
    uint64_t seed = 1;
    for (int source = 0; source < SOURCES; source++) {
        const double y = uniform(&seed, 0, 1), x = uniform(&seed, 0, 1);
        const double z = b->has_depth ? uniform(&seed, -1, 1) : 0;
        b->draw(b, (double[]){y, x, z * b->forms[1]}, where, drawn, NULL, 0, work);
        double misses = 0, norm = 0;
        for (size_t i = 0, e = 0; i < where.height; i++)
            for (size_t j = 0; j < SIDE; j++, e++) {
                const double truth = light((double)i - 13.5 - y, (double)j - 13.5 - x, z);
                misses += pow(drawn[e] - truth, 2), norm += truth * truth;
            }
        total += misses / norm / SOURCES;
    }
    return sqrt(total);
}

#endif
