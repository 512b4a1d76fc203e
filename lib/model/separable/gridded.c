/* A Dirichlet kernel with a long band, as a non-uniform fast Fourier transform. Points have
 * Gaussian windows w on a finer periodic grid, where D(x - y) = w(x)' C w(y) to rounding for a
 * filter C that keeps the band and undoes both windows. */
#include "model/separable/dirichlet.h"

#include <gsl/gsl_fft_halfcomplex.h>
#include <gsl/gsl_fft_real.h>

enum {
    MARGIN = 20, /* entries that continue the grid at each end: over half of any window */
    BATCH = 256  /* pixels whose windows are held at once */
};

static size_t grid_length(const axis *line)
{
    return line->size - 2 * MARGIN;
}

/* The width at which the alias of the highest frequency w, exp(-2 pi sigma^2 (pi - w)) times
 * smaller than w itself, is lost in rounding. */
static double window_sigma(const axis *line)
{
    const double highest = 2 * M_PI * (double)line->cutoff / (double)grid_length(line);
    return sqrt(36 / (2 * M_PI * (M_PI - highest)));
}

static cpgd_status fill(const axis *line, arena *scratch, abscissae points, size_t orders,
                        const band *out)
{
    const double ratio = (double)grid_length(line) / (double)line->pixels;
    SCRATCH(scratch, double, on_grid, points.count);
    for (size_t i = 0; i < points.count; i++)
        on_grid[i] = ratio * wrap(line, points.x[i * points.step]) + (double)line->size / 2;
    TRY(cpgd__gaussian_kind.fill(
        line, scratch, (abscissae){points.count, 1, points.filled, on_grid}, orders, out));
    for (size_t n = MAX(points.filled, 1); n < orders; n++) {
        const double factor = pow(ratio, (double)n);
        for (size_t k = 0; k < points.count * out->stride; k++)
            out->rows[n][k] *= factor;
    }
    return CPGD_OK;
}

/* Applies C in place. The length is a power of two, so GSL neither allocates nor fails. */
static void filter(const axis *line, double *array)
{
    const size_t length = grid_length(line);
    const double sigma = window_sigma(line);
    double *grid = array + MARGIN;
    for (size_t k = 0; k < MARGIN; k++) {
        grid[k] += grid[length + k];
        array[length + k] += array[k];
    }
    gsl_fft_real_radix2_transform(grid, 1, length);
    grid[0] /= (double)line->pixels;
    for (size_t k = 1; k <= line->cutoff; k++) { /* real parts lead; imaginary ones are mirrored */
        const double half = M_PI * (double)k / (double)length, box = sin(half) / half;
        const double gain =
            exp(4 * half * half * sigma * sigma) / (box * box * (double)line->pixels);
        grid[k] *= gain;
        grid[length - k] *= gain;
    }
    ZERO(grid + line->cutoff + 1, length - 2 * line->cutoff - 1);
    gsl_fft_halfcomplex_radix2_backward(grid, 1, length);
    COPY(grid + length, grid, MARGIN);
    COPY(array, array + length, MARGIN);
}

/* Spreads the pixels on the grid, or gathers them from it, as points at their centres. */
static cpgd_status exchange(const axis *line, arena *scratch, direction way, const double *in,
                            double *out)
{
    band bands[AXES] = {cpgd__absent_band, cpgd__absent_band};
    for (size_t first = 0; first < line->pixels; first += BATCH) {
        double centres[BATCH];
        abscissae points = {MIN(BATCH, line->pixels - first), 1, 0, centres};
        for (size_t i = 0; i < points.count; i++)
            centres[i] = (double)(first + i) + 0.5;
        TRY(cpgd__fill_band(line, scratch, scratch, &points, 1, &bands[2]));
        if (way == FROM_PIXELS)
            WINDOW->spread(bands, points.count, in + first, (pitches){0}, out);
        else
            WINDOW->gather(bands, 1, 1, points.count, (pitches){0}, in,
                           (double *[ORDERS]){out + first});
    }
    return CPGD_OK;
}

static cpgd_status map(const axis *line, arena *scratch, direction way, size_t outer, size_t inner,
                       const double *in, double *out)
{
    (void)outer, (void)inner; /* both 1: only a signal is gridded */
    if (way == FROM_PIXELS) {
        ZERO(out, line->size);
        TRY(exchange(line, scratch, way, in, out));
        filter(line, out);
        return CPGD_OK;
    }
    SCRATCH(scratch, double, filtered, line->size);
    COPY(filtered, in, line->size);
    filter(line, filtered);
    return exchange(line, scratch, way, filtered, out);
}

static const axis_kind kind = {fill, map, cpgd__dirichlet_overlap, cpgd__dirichlet_sample,
                               .least_orders = 1};

cpgd_status cpgd__gridded_axis(axis *out)
{
    REQUIRE(out->cutoff <= 1 << 24, "`cutoff[0]` is %zu, past the limit of 2^24.", out->cutoff);
    size_t length = 1;
    while (length < 5 * out->cutoff) /* on a coarser grid the filter would magnify rounding */
        length *= 2;
    out->size = length + 2 * MARGIN;
    TRY(cpgd__gaussian_axis(window_sigma(out), true, out));
    out->kind = &kind;
    return CPGD_OK;
}
