/* What a camera's pixels tell before any fit: which are defective, and the read noise. */
#include "inference/estimate.h"

#include "inference/noise.h"

#include <gsl/gsl_statistics_double.h>

/* A spike rises this many deviations above its neighbours, beyond what the blur explains. A blur
 * must lift the next pixel by a share, on a line of some length, for a spike to stand out of it.
 * Its reach ends at a fainter share. */
static const double spike_score = 4, least_lift = 0.05, faint_share = 0.02;
enum { SHORTEST_LINE = 8 };

/* Saturation is a converter's full scale, or a plateau this many deviations above the median. */
static const double least_full_scale = 255, plateau_score = 20;

static const double least_read_variance = 0.25; /* keeps the weight of a dark pixel finite */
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

/* The deviation of a bump, and at least one step if the pixels are whole numbers. */
static double roughness(const lines *l, double *work)
{
    size_t count = 0;
    bool whole = true;
    for (size_t k = 0; k < l->area; k++) {
        work[count] = pow(bump(l, k, k / l->stride % l->length), 2);
        count += isfinite(work[count]);
        whole &= !(l->pixels[k] > floor(l->pixels[k]));
    }
    return fmax(count ? sqrt(cpgd__clipped_variance(count, work)) : INFINITY, whole);
}

/* A blurred source that rises this far above its neighbours lifts them by its own profile's share.
 * The test allows twice that, for signed sources and a blur that is not known exactly. */
static bool is_spike(const lines *l, size_t k, double sharpness, ptrdiff_t reach, double noise)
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
                      2 * (one_sided ? pow(1 + sharpness, 4) - 1 : sharpness) * (high - low);
}

/* `blur` is the model at the centre of pixel `centre`. */
static void mark_spikes(const lines *l, const double *blur, size_t centre, double noise,
                        bool *marks)
{
    const lines profile = {blur, l->area, l->length, l->stride};
    const double next = beside(&profile, centre, l->length / 2, -1) / blur[centre];
    ptrdiff_t reach = 2;
    while (beside(&profile, centre, l->length / 2, -reach) > faint_share * blur[centre])
        reach++;
    for (size_t k = 0; k < l->area && next > least_lift && l->length >= SHORTEST_LINE; k++)
        marks[k] |= is_spike(l, k, 1 / next - 1, reach, noise);
}

/* Noise and symmetry also give ties, but not many that lie far above most pixels. */
static double find_saturation(const lines *l, double noise, double *work)
{
    size_t count = 0, ties = 0;
    double top = -INFINITY;
    for (size_t k = 0; k < l->area; k++) {
        if (!isfinite(l->pixels[k]))
            continue;
        work[count++] = l->pixels[k];
        ties = l->pixels[k] > top ? 1 : ties + (l->pixels[k] == top);
        top = MAX(top, l->pixels[k]);
    }
    int bits;
    const bool full_scale = top >= least_full_scale && frexp(top + 1, &bits) == 0.5;
    if (!(full_scale || ties > 2) || 2 * ties >= count)
        return INFINITY;
    return full_scale || top - gsl_stats_median(work, 1, count) > plateau_score * noise ? top
                                                                                        : INFINITY;
}

cpgd_status cpgd_camera_mask_defects(cpgd_model *model, size_t dimension, const size_t *shape,
                                     double saturation, double *pixels, size_t *saturated,
                                     size_t *hot)
{
    REQUIRE_POINTER(model);
    REQUIRE_POINTER(pixels);
    REQUIRE_POINTER(saturated);
    REQUIRE_POINTER(hot);
    size_t area;
    TRY(cpgd__check_grid(dimension, shape, model, &area));
    REQUIRE(model->coordinates == dimension, "The model has %zu coordinates but the grid %zu axes.",
            model->coordinates, dimension);
    LOCAL_ARENA(scratch);
    SCRATCH(&scratch, double, work, area);
    SCRATCH(&scratch, bool, marks, area);
    double point[MOST_AXES], unit = 1;
    lines along[MOST_AXES];
    size_t centre = 0, longest = dimension - 1;
    for (size_t a = dimension, stride = 1; a-- > 0; stride *= shape[a]) {
        along[a] = (lines){pixels, area, shape[a], stride};
        point[a] = floor((double)shape[a] / 2) + 0.5;
        centre += shape[a] / 2 * stride;
        longest = shape[a] > shape[longest] ? a : longest;
    }
    const double noise = roughness(&along[longest], work);
    saturation = isnan(saturation) ? find_saturation(along, noise, work) : saturation;
    TRY(cpgd_model_forward(model, 1, point, &unit, work));
    ZERO(marks, area);
    for (size_t a = 0; a < dimension; a++)
        mark_spikes(&along[a], work, centre, noise, marks);
    *saturated = *hot = 0;
    for (size_t k = 0; k < area; k++)
        if (isfinite(pixels[k]) && (marks[k] || pixels[k] >= saturation)) {
            ++*(marks[k] ? hot : saturated);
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
    *out = fmax(count ? cpgd__clipped_variance(count, work) - mean : 0, least_read_variance);
    return CPGD_OK;
}
