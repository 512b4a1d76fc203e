/* The Dirichlet kernel in closed form: sin(M h) / (N sin h), for M = 2 K + 1, h = omega t / 2. */
#include "model/separable/dirichlet.h"

#include "simd/elementary.h"

#include <float.h>

/* Where M |sin h| is less, the closed form's derivatives cancel, and the series takes over. */
#define PEAK_WIDTH 1.5

/* From this cutoff on, a signal costs less by fast transforms than by its coefficients. */
enum { GRIDDED_CUTOFF = 384 };

/* Points, and h then M h at each, so that the sines of a pair follow by angle addition. */
typedef struct phases {
    size_t count;
    double *x, *cosines, *sines;
} phases;

/* Of the points, followed by the centres of the first `pixels` pixels. */
static cpgd_status find_phases(const pixel_axis *line, arena *scratch, abscissae points,
                               size_t pixels, phases *out)
{
    const size_t count = points.count + pixels;
    SCRATCH(scratch, double, x, 5 * count);
    *out = (phases){count, x, x + count, x + 3 * count};
    for (size_t i = 0; i < count; i++) {
        x[i] = wrap(line, i < points.count ? points.x[i * points.step]
                                           : (double)(i - points.count) + 0.5);
        out->sines[i] = line->omega / 2 * x[i];
        out->sines[count + i] = (double)(2 * line->cutoff + 1) * out->sines[i];
    }
    ELEMENTARY->sincos(2 * count, out->sines, out->sines, out->cosines);
    return CPGD_OK;
}

/* The kernel and two derivatives at a small t, where its closed form cancels. */
static void near_peak(const pixel_axis *line, double t, double *out)
{
    const double rate = (double)line->cutoff * line->omega, z = rate * t, square = z * z;
    double value = 0, slope = 0, half_bend = 0; /* in `square` */
    for (size_t m = MOMENTS; m--;) {
        half_bend = half_bend * square + slope;
        slope = slope * square + value;
        value = value * square + line->series[m];
    }
    out[0] = value;
    out[1] = 2 * rate * z * slope;
    out[2] = rate * rate * (2 * slope + 8 * square * half_bend);
}

/* The kernel and two derivatives at x[i] - x[j]. */
static inline void kernel_between(const pixel_axis *line, phases p, size_t i, size_t j, double *out)
{
    const double m = (double)(2 * line->cutoff + 1), half = line->omega / 2;
    const double *c = p.cosines, *s = p.sines, sine = s[i] * c[j] - c[i] * s[j];
    if (m * fabs(sine) < PEAK_WIDTH) {
        near_peak(line, wrap(line, p.x[i] - p.x[j]), out);
        return;
    }
    const double inverse = 1 / sine, cosine = c[i] * c[j] + s[i] * s[j], scale = half * M_1_PI;
    c += p.count;
    s += p.count;
    const double value = scale * (s[i] * c[j] - c[i] * s[j]) * inverse;
    const double slope = (scale * m * (c[i] * c[j] + s[i] * s[j]) - value * cosine) * inverse;
    out[0] = value;
    out[1] = half * slope;
    out[2] = half * half * ((1 - m * m) * value - 2 * cosine * inverse * slope);
}

/* The kernel projects on its band, so two of its shifts overlap by the kernel itself. */
cpgd_status cpgd__dirichlet_overlap(const pixel_axis *line, arena *scratch, abscissae points,
                                    size_t pair_count, const size_t *pairs, double *out)
{
    phases p;
    TRY(find_phases(line, scratch, points, 0, &p));
    for (size_t pair = 0; pair < pair_count; pair++, out += PRODUCTS) {
        double kernel[ORDERS];
        kernel_between(line, p, pairs[2 * pair], pairs[2 * pair + 1], kernel);
        out[0] = kernel[0];
        out[1] = -kernel[1];
        out[2] = kernel[1];
        out[3] = -kernel[2];
    }
    return CPGD_OK;
}

cpgd_status cpgd__dirichlet_sample(const pixel_axis *line, arena *scratch, abscissae points,
                                   double *values, double *slopes)
{
    phases p;
    TRY(find_phases(line, scratch, points, line->pixels, &p));
    for (size_t i = 0; i < points.count; i++)
        for (size_t j = points.count; j < p.count; j++) {
            double kernel[ORDERS];
            kernel_between(line, p, i, j, kernel);
            *values++ = kernel[0];
            *slopes++ = kernel[1];
        }
    return CPGD_OK;
}

static void set_series(pixel_axis *out)
{
    for (size_t k = 0; k <= out->cutoff; k++) {
        const double ratio = k ? (double)k / (double)out->cutoff : 0;
        double power = (k ? 2 : 1) / (double)out->pixels;
        for (size_t m = 0; m < MOMENTS; m++) {
            out->series[m] += power;
            power *= -ratio * ratio;
        }
    }
    double factorial = 1;
    for (size_t m = 1; m < MOMENTS; m++) {
        factorial *= (double)(2 * m * (2 * m - 1));
        out->series[m] /= factorial;
    }
}

/* The kernel's sum over the pixels is at most sqrt(M) by Cauchy and Schwarz, and at most
 * 3 + log(N / 2) since it is under min(1, 1 / |2 t|). Bernstein's inequality gives the rest. */
static void set_bounds(pixel_axis *out)
{
    const double cutoff = (double)out->cutoff;
    out->sums[0] = fmin(sqrt(2 * cutoff + 1), 3 + log((double)out->pixels / 2));
    for (size_t n = 1; n <= HIGHEST_ORDER; n++)
        out->sums[n] = out->sums[n - 1] * cutoff * out->omega;
    out->tail = 0;
    out->error = 4 * DBL_EPSILON * (cutoff + 1) * out->sums[0]; /* the highest phase is rounded */
    out->resolution = cutoff ? sqrt(3 / (cutoff * (cutoff + 1))) / out->omega : (double)out->pixels;
}

static cpgd_status build(const void *parameters, size_t index, size_t dimension, pixel_axis *out)
{
    out->cutoff = ((const size_t *)parameters)[index];
    out->omega = TURN / (double)out->pixels;
    REQUIRE(out->cutoff <= (out->pixels - 1) / 2,
            "`cutoff[%zu]` is %zu; it must be under half of `shape[%zu]`, which is %zu.", index,
            out->cutoff, index, out->pixels);
    TRY(dimension == 1 && out->cutoff >= GRIDDED_CUTOFF
            ? cpgd__gridded_axis(out)
            : cpgd__fourier_axis(index, dimension, out));
    set_series(out);
    set_bounds(out);
    return CPGD_OK;
}

cpgd_status cpgd_model_dirichlet(size_t dimension, const size_t *shape, const size_t *cutoff,
                                 cpgd_model **out)
{
    REQUIRE_OUT(out);
    REQUIRE_POINTER(cutoff);
    cpgd_model_ops ops = cpgd__separable_ops;
    ops.reach = NULL;
    ops.patch = NULL;
    return cpgd__separable_new(&ops, dimension, shape, build, cutoff, out);
}
