#include "inference/pixels.h"

#include "inference/noise.h"
#include "simd/dense.h"
#include "simd/pixels.h"

#include <gsl/gsl_statistics_double.h>

/* A spike rises this many deviations above its neighbours, beyond what the blur explains. A blur
 * must lift the next pixel by a share, on a line of some length, for a spike to stand out of it.
 * Its reach ends at a fainter share. */
static const double spike_score = 4, least_lift = 0.05, faint_share = 0.02;
enum { SHORTEST_LINE = 8 };
enum { RUN_LENGTH = 1024 }; /* of pixels that a vector kernel passes over together */

/* Saturation is a converter's full scale, or a plateau this many deviations above the median. */
static const double least_full_scale = 255, plateau_score = 20;

enum { QUARTER = 4 };

cpgd_status cpgd__check_grid(size_t dimension, const size_t *shape, const cpgd_model *model,
                             size_t *area)
{
    REQUIRE_POINTER(shape);
    REQUIRE(dimension >= 1 && dimension <= MOST_AXES,
            "`dimension` is %zu; it must be from 1 to %d.", dimension, MOST_AXES);
    *area = 1;
    for (size_t a = 0; a < dimension; a++)
        *area = size_product(*area, shape[a]);
    REQUIRE(!model || *area == model->features,
            "The grid has %zu pixels but the model %zu features.", *area, model->features);
    const size_t pixels = *area;
    REQUIRE_COUNT(pixels);
    return CPGD_OK;
}

/* The lines of a grid along one axis. */
typedef struct lines {
    const double *pixels;
    size_t area, length, stride;
} lines;

/* NaN beyond the ends. */
static double beside(const lines *l, size_t k, size_t place, ptrdiff_t offset)
{
    const bool inside = (size_t)((ptrdiff_t)place + offset) < l->length;
    return inside ? l->pixels[(ptrdiff_t)k + offset * (ptrdiff_t)l->stride] : NAN;
}

/* A pixel less the mean of its neighbours, which has 1.5 times its variance. */
static double bump(const lines *l, size_t k, size_t place)
{
    return l->pixels[k] - (beside(l, k, place, -1) + beside(l, k, place, 1)) / 2;
}

static lines lines_along(raster grid, size_t along)
{
    size_t stride = 1;
    for (size_t a = along + 1; a < grid.dimension; a++)
        stride *= grid.shape[a];
    return (lines){grid.pixels, grid.area, grid.shape[along], stride};
}

static size_t longest_axis(raster grid)
{
    size_t longest = grid.dimension - 1;
    for (size_t a = longest; a-- > 0;)
        longest = grid.shape[a] > grid.shape[longest] ? a : longest;
    return longest;
}

/* The deviation of a bump, and at least one step if the pixels are whole numbers. */
static cpgd_status find_roughness(arena *scratch, raster grid, double *out)
{
    const lines l = lines_along(grid, longest_axis(grid));
    SCRATCH(scratch, double, squares, MOST_SAMPLES);
    size_t count = 0;
    bool whole = true;
    for (size_t n = 0; n < MIN(l.area, MOST_SAMPLES); n++) {
        const size_t k = sample_at(l.area, n);
        const double rise = bump(&l, k, k / l.stride % l.length);
        squares[count] = rise * rise;
        count += isfinite(squares[count]);
        whole &= !(l.pixels[k] > floor(l.pixels[k]));
    }
    *out = fmax(count ? sqrt(cpgd__clipped_variance(count, squares)) : INFINITY, whole);
    return CPGD_OK;
}

/* A blurred source that rises this far above its neighbours lifts them by its own profile's share.
 * The test allows twice that, for signed sources and a blur that is not known exactly. */
static bool is_spike(const lines *l, size_t k, double steepness, ptrdiff_t reach, double noise)
{
    const size_t place = k / l->stride % l->length;
    const double before = beside(l, k, place, -1), after = beside(l, k, place, 1);
    const double rise =
        fmax(l->pixels[k] - fmax(before, after), fmin(before, after) - l->pixels[k]);
    if (!(rise > spike_score * noise))
        return false;
    double low = NAN, high = NAN;
    for (ptrdiff_t offset = -reach; offset <= reach; offset++) {
        low = offset ? fmin(low, beside(l, k, place, offset)) : low;
        high = offset ? fmax(high, beside(l, k, place, offset)) : high;
    }
    const bool one_sided = isnan(before) || isnan(after); /* a source may then lie to the side */
    return rise > spike_score * noise +
                      2 * (one_sided ? pow(1 + steepness, 4) - 1 : steepness) * (high - low);
}

static void test_spike(raster grid, const lines *l, size_t k, sharpness blur, double noise)
{
    if (grid.states[k] <= SATURATED && is_spike(l, k, 1 / blur.lift - 1, blur.reach, noise))
        grid.states[k] = HOT;
}

/* Few pixels differ from both their neighbours by enough for the whole test. */
static void mark_along(raster grid, size_t along, sharpness blur, double noise)
{
    const lines l = lines_along(grid, along);
    const size_t stride = l.stride, block = stride * l.length;
    uint32_t found[RUN_LENGTH];
    for (size_t first = 0; first < l.area; first += block) {
        const size_t last = first + block - stride;
        for (size_t k = 0; k < stride; k++) {
            test_spike(grid, &l, first + k, blur, noise);
            test_spike(grid, &l, last + k, blur, noise);
        }
        for (size_t k = first + stride; k < last; k += RUN_LENGTH) {
            const size_t count = PIXELS->isolated(MIN(last - k, RUN_LENGTH), l.pixels + k, stride,
                                                  spike_score * noise, found);
            for (size_t n = 0; n < count; n++)
                test_spike(grid, &l, k + found[n], blur, noise);
        }
    }
}

cpgd_status cpgd__mark_spikes(arena *scratch, raster grid, const sharpness *along)
{
    double noise;
    TRY(find_roughness(scratch, grid, &noise));
    for (size_t a = 0; a < grid.dimension; a++)
        if (along[a].lift > least_lift && grid.shape[a] >= SHORTEST_LINE)
            mark_along(grid, a, along[a], noise);
    return CPGD_OK;
}

sharpness cpgd__gaussian_sharpness(double sigma)
{
    const double variance = sigma * sigma + PIXEL_VARIANCE,
                 reach = sqrt(-2 * variance * log(faint_share));
    return (sharpness){exp(-0.5 / variance), (ptrdiff_t)fmin(fmax(ceil(reach), 2), INT32_MAX)};
}

/* `blur` is the model at the centre of pixel `centre`. */
static sharpness measure_sharpness(lines profile, const double *blur, size_t centre)
{
    profile.pixels = blur;
    sharpness out = {beside(&profile, centre, profile.length / 2, -1) / blur[centre], 2};
    while (beside(&profile, centre, profile.length / 2, -out.reach) > faint_share * blur[centre])
        out.reach++;
    return out;
}

/* Noise and symmetry also give ties, but not many that lie far above most pixels. */
static cpgd_status find_saturation(arena *scratch, raster grid, double *out)
{
    size_t count = grid.area, ties = 0;
    double top = -INFINITY, noise, median, least;
    for (size_t first = 0; first < grid.area; first += RUN_LENGTH) {
        const size_t length = MIN(grid.area - first, RUN_LENGTH);
        if (DENSE->largest(length, grid.pixels + first) < top)
            continue;
        for (size_t k = first; k < first + length; k++) {
            count -= grid.states[k] != USABLE;
            if (grid.pixels[k] >= top && grid.states[k] == USABLE) {
                ties = grid.pixels[k] > top ? 1 : ties + 1;
                top = grid.pixels[k];
            }
        }
    }
    int bits;
    const bool full_scale = top >= least_full_scale && frexp(top + 1, &bits) == 0.5;
    *out = full_scale && 2 * ties < count ? top : INFINITY;
    if (full_scale || ties <= 2 || 2 * ties >= count)
        return CPGD_OK;
    TRY(find_roughness(scratch, grid, &noise));
    TRY(cpgd__find_levels(scratch, grid, &median, &least));
    *out = top - median > plateau_score * noise ? top : INFINITY;
    return CPGD_OK;
}

cpgd_status cpgd__mark_saturated(arena *scratch, raster grid, double level)
{
    const double *restrict pixels = grid.pixels;
    pixel_state *restrict states = grid.states;
    const bool has_gaps = !isfinite(DENSE->largest(grid.area, pixels));
    ZERO(states, grid.area);
    for (size_t k = 0; k < grid.area && has_gaps; k++)
        states[k] = isfinite(pixels[k]) ? USABLE : MISSING;
    TRY(isnan(level) ? find_saturation(scratch, grid, &level) : CPGD_OK);
    for (size_t k = 0; k < grid.area && level < INFINITY; k++)
        states[k] = states[k] == USABLE && pixels[k] >= level ? SATURATED : states[k];
    return CPGD_OK;
}

cpgd_status cpgd_camera_mask_defects(cpgd_model *model, size_t dimension, const size_t *shape,
                                     double saturation, double *pixels, size_t *saturated,
                                     size_t *hot)
{
    REQUIRE_POINTER(model);
    REQUIRE_POINTER(pixels);
    REQUIRE_POINTER(saturated);
    REQUIRE_POINTER(hot);
    raster grid = {dimension, .pixels = pixels};
    TRY(cpgd__check_grid(dimension, shape, model, &grid.area));
    REQUIRE(model->coordinates == dimension, "The model has %zu coordinates but the grid %zu axes.",
            model->coordinates, dimension);
    COPY(grid.shape, shape, dimension);
    LOCAL_ARENA(scratch);
    SCRATCH(&scratch, double, blur, grid.area);
    TAKE(&scratch, grid.states, grid.area);
    double point[MOST_AXES];
    sharpness along[MOST_AXES];
    size_t centre = 0;
    for (size_t a = 0; a < dimension; a++) {
        point[a] = floor((double)shape[a] / 2) + 0.5;
        centre = centre * shape[a] + shape[a] / 2;
    }
    TRY(cpgd_model_forward(model, 1, point, &(double){1}, blur));
    for (size_t a = 0; a < dimension; a++)
        along[a] = measure_sharpness(lines_along(grid, a), blur, centre);
    TRY(cpgd__mark_saturated(&scratch, grid, saturation));
    TRY(cpgd__mark_spikes(&scratch, grid, along));
    *saturated = *hot = 0;
    for (size_t k = 0; k < grid.area; k++)
        if (grid.states[k] == SATURATED || grid.states[k] == HOT) {
            ++*(grid.states[k] == HOT ? hot : saturated);
            pixels[k] = NAN;
        }
    return CPGD_OK;
}

/* How bright it is around a pixel, from others than those whose noise is to be measured. */
static double surroundings(const lines *l, size_t k)
{
    const size_t place = k % l->length;
    const double sum = beside(l, k, place, -2) + beside(l, k, place, 2);
    return isfinite(bump(l, k, place)) ? sum : NAN;
}

cpgd_status cpgd_camera_read_variance(size_t dimension, const size_t *shape, const double *counts,
                                      double *out)
{
    REQUIRE_POINTER(counts);
    REQUIRE_POINTER(out);
    lines l = {.pixels = counts, .stride = 1};
    TRY(cpgd__check_grid(dimension, shape, NULL, &l.area));
    l.length = shape[dimension - 1];
    OWNED_ARRAY double *work = NULL;
    double mean = 0;
    TRY(ALLOCATE(work, l.area));
    size_t count = 0;
    for (size_t k = 0; k < l.area; k++) {
        work[count] = surroundings(&l, k);
        count += isfinite(work[count]);
    }
    const double dark = count ? gsl_stats_select(work, 1, count, count / QUARTER) : NAN;
    count = 0;
    for (size_t k = 0; k < l.area; k++)
        if (surroundings(&l, k) <= dark) {
            work[count++] = pow(bump(&l, k, k % l.length), 2) / 1.5;
            mean += (counts[k] - mean) / (double)count;
        }
    *out = fmax(count ? cpgd__clipped_variance(count, work) - mean : 0, LEAST_READ_VARIANCE);
    return CPGD_OK;
}
