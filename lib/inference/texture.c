#include "inference/pixels.h"

#include "inference/noise.h"
#include "simd/pixels.h"

#include <gsl/gsl_statistics_double.h>

static const double clipped_deviations = 4; /* for a skewness that a few sources cannot set */

/* A normal field's differences have a kurtosis of 3, and those of separate sources one of tens. */
static const double packed_kurtosis = 9;
/* Doubling a lag multiplies a second difference's variance by 16 far within the blur, and by 1 far
 * outside it. Between these factors it shows the width. */
static const double most_growth = 8, least_growth = 1.2;
enum { BISECTIONS = 30, LAGS_IN_A_ROW = 8 };

cpgd_status cpgd__find_levels(arena *scratch, raster grid, double *median, double *least)
{
    SCRATCH(scratch, double, values, MOST_SAMPLES);
    size_t count = 0;
    for (size_t n = 0; n < MIN(grid.area, MOST_SAMPLES); n++) {
        const size_t k = sample_at(grid.area, n);
        values[count] = grid.pixels[k];
        count += grid.states[k] == USABLE;
    }
    *least = count ? gsl_stats_min(values, 1, count) : NAN;
    *median = count ? gsl_stats_median(values, 1, count) : NAN;
    return CPGD_OK;
}

double cpgd__fine_square(raster grid, size_t first)
{
    const size_t width = grid.shape[grid.dimension - 1], down = fine_step(grid);
    double rows[3];
    pixel_state flaws = down > 1 && first % width + 2 >= width;
    for (size_t i = 0, k = first; i < 3; i++, k += down) {
        rows[i] = grid.pixels[k] - 2 * grid.pixels[k + 1] + grid.pixels[k + 2];
        flaws |= grid.states[k] | grid.states[k + 1] | grid.states[k + 2];
    }
    const double difference = rows[0] - 2 * rows[1] + rows[2];
    const double energy = down > 1 ? 36 : 70; /* the sum of the squares of its weights */
    return flaws ? NAN : difference * difference / energy;
}

cpgd_status cpgd__fine_variance(arena *scratch, raster grid, double *out)
{
    const size_t span = 2 * fine_step(grid) + 2;
    SCRATCH(scratch, double, squares, MOST_SAMPLES);
    size_t count = 0;
    for (size_t n = 0; n + span < grid.area && n < MOST_SAMPLES; n++) {
        squares[count] = cpgd__fine_square(grid, sample_at(grid.area - span, n));
        count += !isnan(squares[count]);
    }
    *out = count ? cpgd__clipped_variance(count, squares) : NAN;
    return CPGD_OK;
}

cpgd_status cpgd__peak_skewness(arena *scratch, raster grid, size_t lag, double *out)
{
    const size_t down = lag * fine_step(grid);
    SCRATCH(scratch, double, rises, 2 * MOST_SAMPLES);
    double *squares = rises + MOST_SAMPLES, second = 0, third = 0;
    size_t count = 0;
    for (size_t n = 0; n + 2 * down < grid.area && n < MOST_SAMPLES; n++) {
        const size_t k = down + sample_at(grid.area - 2 * down, n);
        const double *p = grid.pixels;
        const pixel_state *s = grid.states;
        rises[count] = 4 * p[k] - p[k - lag] - p[k + lag] - p[k - down] - p[k + down];
        squares[count] = rises[count] * rises[count];
        count += !(s[k] | s[k - lag] | s[k + lag] | s[k - down] | s[k + down]);
    }
    const double bound =
        count ? clipped_deviations * sqrt(gsl_stats_median(squares, 1, count) / MEDIAN_SQUARE) : 0;
    for (size_t n = 0; n < count; n++) {
        const double rise = MIN(MAX(rises[n], -bound), bound);
        second += rise * rise;
        third += rise * rise * rise;
    }
    *out = third / second / sqrt(second / (double)count);
    return CPGD_OK;
}

cpgd_status cpgd__guess_slope(arena *scratch, raster grid, double *out)
{
    double variance, median, least, squares = 0, sum = 0;
    TRY(cpgd__fine_variance(scratch, grid, &variance));
    TRY(cpgd__find_levels(scratch, grid, &median, &least));
    if (median > least) {
        *out = isnan(variance) ? 0 : variance / (median - least);
        return CPGD_OK;
    }
    /* Most pixels are dark, so one that lies alone above them holds a photon or two. */
    for (size_t k = 1; k + 1 < grid.area; k++) {
        const double rise = grid.pixels[k] - least;
        if (grid.states[k] == USABLE && grid.pixels[k - 1] == least &&
            grid.pixels[k + 1] == least) {
            squares += rise * rise;
            sum += rise;
        }
    }
    *out = sum > 0 ? squares / sum : 0;
    return CPGD_OK;
}

/* The mean square of the second difference along the rows, and its kurtosis. */
static double bend_square(raster grid, size_t lag, double *kurtosis)
{
    const size_t width = grid.shape[grid.dimension - 1];
    double count = 0, second = 0, fourth = 0;
    for (size_t n = 0; n < MIN(grid.area, MOST_SAMPLES); n++) {
        const size_t k = sample_at(grid.area, n);
        if (k % width + 2 * lag >= width ||
            grid.states[k] | grid.states[k + lag] | grid.states[k + 2 * lag])
            continue;
        const double bend = grid.pixels[k] - 2 * grid.pixels[k + lag] + grid.pixels[k + 2 * lag];
        count++;
        second += bend * bend;
        fourth += bend * bend * bend * bend;
    }
    *kurtosis = count * fourth / (second * second);
    return second / count;
}

/* That mean square for a correlation of exp(-u) at the lag, under a Gaussian blur. */
static double gaussian_bend(double u)
{
    return 6 - 8 * exp(-u) + 2 * exp(-4 * u);
}

cpgd_status cpgd__packed_width(arena *scratch, raster grid, double *out)
{
    double noise, kurtosis = INFINITY, growth = INFINITY;
    size_t lag = 1;
    TRY(cpgd__fine_variance(scratch, grid, &noise));
    for (; LAGS_IN_A_ROW * lag <= grid.shape[grid.dimension - 1]; lag *= 2) {
        const double near = bend_square(grid, lag, &kurtosis) - 6 * noise;
        growth = (bend_square(grid, 2 * lag, &kurtosis) - 6 * noise) / near;
        if (near > 6 * noise && growth < most_growth)
            break;
        growth = INFINITY;
    }
    *out = NAN;
    if (!(growth < most_growth && growth > least_growth && kurtosis < packed_kurtosis))
        return CPGD_OK;
    double low = 0, high = 2; /* where the growth is under the least */
    for (int step = 0; step < BISECTIONS; step++) {
        const double u = (low + high) / 2;
        *(gaussian_bend(4 * u) > growth * gaussian_bend(u) ? &low : &high) = u;
    }
    *out = sqrt((double)(lag * lag) / (4 * high) - PIXEL_VARIANCE);
    return CPGD_OK;
}
