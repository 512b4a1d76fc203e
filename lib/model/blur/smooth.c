/* Noise in a bead's stack. Most goes by fitting a spline in depth with as few knots as the data
 * allow. The principal images of that fit then lose their detail wherever it is no larger than
 * noise, scale by scale, which keeps their sums and so the light in faint wings. */
#include "model/blur/stack.h"

#include "linalg/blas.h"
#include "model/blur/spline.h"
#include "simd/dense.h"

enum { FEWEST_SMOOTHED = 8 }; /* slices: fewer cannot tell noise from change */
enum { MOST_KNOTS = 128 };    /* a blur changes less than that within any range that is of use */
static const double richest_share = 0.75; /* of the slices: the knots of a fit that leaves noise */
static const double knot_growth = 1.12;   /* from one trial to the next */

enum { NOISE_ORDER = 8 }; /* of differences along y and x, which leave 0.1% of a sigma of 1 */
enum { SCALES = 3 };      /* of detail: 1, 2 and 4 pixels */

/* Over the mean energy of noise, which a few pixels' own exceeds by chance. */
static const double noise_margin = 1.5;

/* Each pixel has the variance floor + gain * light. */
typedef struct camera_noise {
    double floor, gain;
} camera_noise;

/* One pass of (side, middle, side) with taps `step` apart along y and then x, mirrored at the rim
 * so that sums are kept. `spare` holds an image. */
static void filter_image(const bead_stack *s, double side, double middle, size_t step,
                         double *image, double *spare)
{
    const size_t lengths[2] = {s->height, s->width}, strides[2] = {s->width, 1};
    for (size_t a = 0; a < 2; a++) {
        const size_t n = lengths[a], across = strides[1 - a];
        if (n <= step)
            continue;
        COPY(spare, image, area_of(s));
        for (size_t k = 0; k < n; k++) {
            const size_t before = (k >= step ? k - step : step - 1 - k) * strides[a];
            const size_t after = (k + step < n ? k + step : 2 * n - 1 - k - step) * strides[a];
            for (size_t e = 0, own = k * strides[a]; e < lengths[1 - a] * across; e += across)
                image[own + e] =
                    middle * spare[own + e] + side * (spare[before + e] + spare[after + e]);
        }
    }
}

static void blur_image(const bead_stack *s, size_t step, double *image, double *spare)
{
    filter_image(s, 0.25, 0.5, step, image, spare);
}

/* The variance that unit white noise keeps under so many passes of (1, 2, 1) / 4, or of its
 * difference (-1, 2, -1) / 4, along one axis. */
static double binomial_variance(size_t passes)
{
    double variance = 1;
    for (size_t k = 1; k <= 2 * passes; k++)
        variance *= 1 - 0.5 / (double)k;
    return variance;
}

static double axes_of(const bead_stack *s)
{
    return s->height > 1 ? 2 : 1;
}

/* The gain, from the highest frequencies of the change between slices, weighted by the light. */
static cpgd_status measure_gain(const bead_stack *s, camera_noise *noise)
{
    const size_t area = area_of(s), pair = s->slices > 1 ? area : 0;
    const double kept = pow(binomial_variance(NOISE_ORDER / 2), axes_of(s)) * (pair ? 2 : 1);
    SCRATCH(s->scratch, double, rough, 3 * area);
    double *light = rough + area, *spare = light + area, excess = 0, total = 0;
    for (const double *slice = s->values; slice + pair < s->values + s->slices * area;
         slice += area) {
        for (size_t e = 0; e < area; e++) {
            rough[e] = slice[e] - (pair ? slice[e + pair] : 0);
            light[e] = (slice[e] + slice[e + pair]) / 2;
        }
        for (size_t pass = 0; pass < NOISE_ORDER / 2; pass++)
            filter_image(s, -0.25, 0.5, 1, rough, spare);
        blur_image(s, 1, light, spare);
        blur_image(s, 1, light, spare);
        for (size_t e = 0; e < area; e++) {
            const double weight = fmax(light[e], 0);
            excess += weight * (rough[e] * rough[e] / kept - noise->floor);
            total += weight * light[e];
        }
    }
    noise->gain = total > 0 ? fmax(excess / total, 0) : 0;
    return CPGD_OK;
}

/* The splines through so many knots. */
typedef struct depth_fit {
    size_t knots;
    double *basis;  /* [knots][slices]: orthonormal, at the slices */
    double *values; /* [knots][knots]: the same at the knots */
} depth_fit;

static cpgd_status make_basis(const bead_stack *s, size_t knots, depth_fit *fit)
{
    const size_t n = s->slices;
    *fit = (depth_fit){.knots = knots};
    TAKE(s->scratch, fit->basis, knots * n);
    TAKE(s->scratch, fit->values, knots * knots);
    SCRATCH(s->scratch, double, map, depth_planes(knots) * knots);
    TRY(cpgd__depth_map(s->scratch, knots, map));
    ZERO(fit->basis, knots * n);
    ZERO(fit->values, knots * knots);
    for (size_t k = 0; k < n; k++) {
        taps at;
        const double place = (double)(k * (knots - 1)) / (double)MAX(n - 1, 1);
        const size_t first = cpgd__depth_taps(knots, place, 0, &at);
        for (size_t e = 0; e < at.count * knots; e++)
            fit->basis[e % knots * n + k] += at.weights[e / knots] * map[first * knots + e];
    }
    for (size_t i = 0; i < knots; i++) { /* Gram and Schmidt */
        double *row = fit->basis + i * n, *own = fit->values + i * knots;
        own[i] = 1;
        for (size_t j = 0; j < i; j++) {
            const double overlap = DENSE->dot(n, row, fit->basis + j * n);
            DENSE->add_scaled(n, -overlap, fit->basis + j * n, row);
            DENSE->add_scaled(knots, -overlap, fit->values + j * knots, own);
        }
        const double shrinking = 1 / sqrt(DENSE->dot(n, row, row)) - 1;
        DENSE->add_scaled(n, shrinking, row, row);
        DENSE->add_scaled(knots, shrinking, own, own);
    }
    return CPGD_OK;
}

/* The sum of squares that a fit leaves, from the products of all pairs of slices. */
static cpgd_status find_misfit(const bead_stack *s, const double *gram, size_t knots, double *out)
{
    const size_t n = s->slices;
    const arena_mark mark = mark_of(s->scratch);
    depth_fit fit;
    TRY(make_basis(s, knots, &fit));
    SCRATCH(s->scratch, double, product, knots * n);
    cpgd__gemm(AS_IS, AS_IS, knots, n, n, fit.basis, n, gram, n, 0, product, n);
    *out = -DENSE->dot(knots * n, product, fit.basis);
    for (size_t k = 0; k < n; k++)
        *out += gram[k * n + k];
    cpgd__release(s->scratch, mark);
    return CPGD_OK;
}

/* By Mallows's estimate of the error. The noise is what the richest fit leaves, so it includes a
 * flickering lamp and a shaking stage. `*variance` is its sum over one slice. */
static cpgd_status choose_knots(const bead_stack *s, size_t *best, double *variance)
{
    const size_t n = s->slices, area = area_of(s);
    const size_t richest = MIN((size_t)(richest_share * (double)n), MOST_KNOTS);
    *best = n, *variance = 0;
    if (n < FEWEST_SMOOTHED)
        return CPGD_OK;
    SCRATCH(s->scratch, double, gram, n * n);
    cpgd__gemm(AS_IS, TRANSPOSED, n, n, area, s->values, area, s->values, area, 0, gram, n);
    double misfit, least = INFINITY;
    TRY(find_misfit(s, gram, richest, &misfit));
    *variance = fmax(misfit, 0) / (double)(n - richest);
    for (size_t knots = richest; knots >= 2; knots = (size_t)((double)knots / knot_growth)) {
        TRY(find_misfit(s, gram, knots, &misfit));
        const double risk = misfit + 2 * *variance * (double)knots;
        if (risk <= least)
            least = risk, *best = knots;
    }
    /* If every knot was needed, what they leave is no noise but change that is too fast. */
    if (*best == richest && richest < MOST_KNOTS)
        *best = n, *variance = 0;
    return CPGD_OK;
}

/* Wiener's shrinking of the detail at each scale, by its energy nearby. Returns about the variance
 * that is left in all. `work` holds four images, and `variances` is spoilt. */
static double shrink_detail(const bead_stack *s, double *image, double *variances, double *work)
{
    const size_t area = area_of(s);
    double *coarse = work, *detail = work + area, *energy = detail + area, *spare = energy + area;
    /* Of white noise along one axis: the variance at each scale, and its covariance with the next.
     */
    static const double own[SCALES + 1] = {1, 3 / 8.0, 11 / 64.0, 43 / 512.0};
    static const double shared[SCALES] = {1 / 2.0, 7 / 32.0, 27 / 256.0};
    double left = DENSE->sum(area, variances) * pow(own[SCALES], axes_of(s));
    COPY(coarse, image, area);
    for (size_t scale = 0, step = 1; scale < SCALES; scale++, step *= 2) {
        const double fine = pow(own[scale], axes_of(s)), next = pow(own[scale + 1], axes_of(s));
        const double share = fine + next - 2 * pow(shared[scale], axes_of(s));
        COPY(detail, coarse, area);
        blur_image(s, step, coarse, spare);
        for (size_t e = 0; e < area; e++) {
            detail[e] -= coarse[e];
            energy[e] = detail[e] * detail[e];
        }
        for (size_t spread = 1; spread <= 2 * step; spread *= 2)
            blur_image(s, spread, energy, spare);
        blur_image(s, step, variances, spare);
        for (size_t e = 0; e < area; e++) {
            const double noise = noise_margin * share * variances[e];
            const double lost = energy[e] > noise ? noise / energy[e] : 1;
            image[e] -= lost * detail[e];
            left += (1 - lost) * (fine - next) * variances[e];
        }
    }
    return left;
}

/* Turns the basis so that its images, which go to images[knots][area], are uncorrelated. */
static cpgd_status find_principal(const bead_stack *s, depth_fit *fit, double *images)
{
    const size_t n = s->slices, area = area_of(s), m = fit->knots;
    SCRATCH(s->scratch, double, turn, m * m);
    SCRATCH(s->scratch, double, energies, m);
    SCRATCH(s->scratch, double, basis, m * n);
    SCRATCH(s->scratch, double, values, m * m);
    cpgd__gemm(AS_IS, AS_IS, m, area, n, fit->basis, n, s->values, area, 0, images, area);
    cpgd__gemm(AS_IS, TRANSPOSED, m, m, area, images, area, images, area, 0, turn, m);
    TRY(cpgd__eigen(s->scratch, m, turn, energies));
    cpgd__gemm(AS_IS, AS_IS, m, n, m, turn, m, fit->basis, n, 0, basis, n);
    cpgd__gemm(AS_IS, AS_IS, m, m, m, turn, m, fit->values, m, 0, values, m);
    *fit = (depth_fit){m, basis, values};
    cpgd__gemm(AS_IS, AS_IS, m, area, n, fit->basis, n, s->values, area, 0, images, area);
    return CPGD_OK;
}

/* Of the image that a unit row of `weights` makes from the slices. */
static void find_variances(const bead_stack *s, camera_noise noise, const double *weights,
                           double *variances)
{
    const size_t area = area_of(s);
    ZERO(variances, area);
    for (size_t k = 0; k < s->slices; k++)
        DENSE->add_scaled(area, weights[k] * weights[k], s->values + k * area, variances);
    for (size_t e = 0; e < area; e++)
        variances[e] = noise.floor + noise.gain * fmax(variances[e], 0);
}

cpgd_status cpgd__smooth_stack(bead_stack *s, double deviation, double *error)
{
    const size_t area = area_of(s);
    const arena_mark mark = mark_of(s->scratch);
    camera_noise noise = {deviation * deviation, 0};
    size_t knots;
    double seen, expected = 0, left = 0;
    depth_fit fit;
    TRY(measure_gain(s, &noise));
    TRY(choose_knots(s, &knots, &seen));
    TRY(make_basis(s, knots, &fit));
    SCRATCH(s->scratch, double, images, knots * area);
    SCRATCH(s->scratch, double, variances, 5 * area);
    TRY(find_principal(s, &fit, images));
    for (size_t k = 0; k < knots; k++) {
        find_variances(s, noise, fit.basis + k * s->slices, variances);
        expected += DENSE->sum(area, variances);
        left += shrink_detail(s, images + k * area, variances, variances + area);
    }
    left += fmax(seen * (double)knots - expected, 0); /* noise that is not the camera's */
    *error = sqrt(left / DENSE->dot(knots * area, images, images));
    s->slices = knots;
    cpgd__gemm(TRANSPOSED, AS_IS, knots, area, knots, fit.values, knots, images, area, 0, s->values,
               area);
    cpgd__release(s->scratch, mark);
    return CPGD_OK;
}
