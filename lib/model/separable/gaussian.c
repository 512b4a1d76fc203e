/* A Gaussian integrated over each pixel. */
#include "model/separable/separable.h"
#include "simd/pixels.h"
#include "simd/profile.h"

#include <float.h>

#define LEAST_SIGMA 0.01  /* the table grows as 1 / sigma, and a narrower profile is a step */
#define LARGEST_SIGMA 1e9 /* about the longest axis */
#define NEGLIGIBLE 5e-15  /* of the peak, for the first pixel outside a window */
#define LEAST_RADIUS 7.5  /* in sigmas, within which no value is negligible */

/* From this sigma on a difference of two edges cancels, and a pixel's mean comes from a series of
 * SERIES terms at its centre. From the second on, SHORT_SERIES terms reach rounding. */
#define SERIES_SIGMA 2
#define SHORT_SERIES_SIGMA 100

/* Pieces of the table in one sigma, with which MOST_TERMS Taylor terms reach TABLE_ERROR. */
#define PIECES_PER_SIGMA 8.5
#define TABLE_ERROR 3e-16

/* The formula for the reach holds in the tail, and so for tolerances up to this. */
#define LOOSEST_TOLERANCE 0.1

/* The slope of a very narrow profile lies at the edges of its pixel, however far they are. That
 * adds up to EDGE_REACH pixels to its reach, and nothing from EDGE_SIGMA on. */
#define EDGE_REACH 1.5
#define EDGE_SIGMA 0.6

enum {
    MOST_DERIVATIVES = MOST_TERMS + ORDERS - 1,
    LENGTH_STEPS = 256, /* a window may be too long by one part in these, for a short search */
    SERIES = 10,
    SHORT_SERIES = 4,
    REACH_ITERATIONS = 4, /* each gains about a digit, and stopping early errs on the safe side */
    /* A window is tabulated unless that takes much memory, or the axis shows little of it. */
    LONGEST_TABLE = 1 << 17,
    SHORT_TABLE = 1024,
    TABLE_PER_PIXEL = 16
};

typedef struct gaussian {
    double sigma;
    taylor_table table; /* without derivatives if the profile is too wide to tabulate */
    double storage[];
} gaussian;

/* out[n] = d^n/dx^n of the density at t - x, at x = 0, by the recurrence of Hermite polynomials. */
static void density(double sigma, double t, size_t count, double *out)
{
    const double precision = 1 / (sigma * sigma);
    out[0] = exp(-0.5 * t * t * precision) / (sigma * sqrt(TURN));
    for (size_t n = 1; n < count; n++)
        out[n] = precision * (t * out[n - 1] - (n > 1 ? (double)(n - 1) * out[n - 2] : 0));
}

/* The same for the integral of the density over the pixel centred at t. */
static void pixel(double sigma, double t, size_t count, double *out)
{
    double left[MOST_DERIVATIVES + 2 * SERIES] = {0}, right[MOST_DERIVATIVES];
    if (sigma < SERIES_SIGMA) {
        const double scale = M_SQRT1_2 / sigma;
        density(sigma, t - 0.5, count, left);
        density(sigma, t + 0.5, count, right);
        out[0] = (erfc((fabs(t) - 0.5) * scale) - erfc((fabs(t) + 0.5) * scale)) / 2;
        for (size_t n = 1; n < count; n++)
            out[n] = left[n - 1] - right[n - 1];
        return;
    }
    const size_t series = sigma < SHORT_SERIES_SIGMA ? SERIES : SHORT_SERIES;
    density(sigma, t, count + 2 * series, left);
    for (size_t n = 0; n < count; n++) {
        double sum = 0;
        for (size_t m = series; m--;)
            sum = sum * (1 / (double)(8 * (m + 1) * (2 * m + 3))) + left[n + 2 * m];
        out[n] = sum;
    }
}

static void fill_directly(const gaussian *g, abscissae points, size_t orders, const band *out)
{
    for (size_t i = 0; i < points.count; i++) {
        const double x = points.x[i * points.step];
        const double start = fmin(fmax(floor(x - g->table.lead), 0), (double)g->table.last_start);
        out->starts[i] = (size_t)start;
        for (size_t k = 0; k < out->stride; k++) {
            const double t = start + (double)k + 0.5 - x;
            double derivatives[ORDERS] = {0};
            if (fabs(t) < (double)g->table.length)
                pixel(g->sigma, t, orders, derivatives);
            for (size_t n = points.filled; n < orders; n++)
                out->rows[n][i * out->stride + k] = derivatives[n];
        }
    }
}

static cpgd_status fill(const pixel_axis *line, arena *scratch, abscissae points, size_t orders,
                        const band *out)
{
    (void)scratch;
    const gaussian *g = line->data;
    if (!g->table.derivatives)
        fill_directly(g, points, orders, out);
    for (size_t order = points.filled; g->table.derivatives && order < orders; order++)
        PROFILE->taylor(&g->table, order, points.count, points.x, points.step, out);
    return CPGD_OK;
}

/* A pixel adds 1/12 to the variance. At z deviations of the profiles' correlation, two slopes
 * interact by at most z^2 exp(-z^2 / 2); walls that cut the diagonal entries cost the factor 3. */
static double reach(const pixel_axis *line, double tolerance)
{
    const gaussian *g = line->data;
    const double level = 2 * log(3 / fmin(fmax(tolerance, DBL_MIN), LOOSEST_TOLERANCE));
    double square = 2 * level; /* the iteration falls to the root from above */
    for (int turn = 0; turn < REACH_ITERATIONS; turn++)
        square = level + 2 * log(square);
    return sqrt(2 * square * (g->sigma * g->sigma + PIXEL_VARIANCE)) +
           EDGE_REACH * fmax(0, 1 - g->sigma / EDGE_SIGMA);
}

static const pixel_axis_ops kind = {.fill = fill, .reach = reach, .least_orders = 1};

/* The fewest pixels that hold all but NEGLIGIBLE values; the first left out is half that away. */
static size_t window_length(double sigma)
{
    size_t length = (size_t)(2 * LEAST_RADIUS * sigma) + 2;
    double peak, value;
    pixel(sigma, 0, 1, &peak);
    for (;; length += 1 + length / LENGTH_STEPS) {
        pixel(sigma, (double)length / 2, 1, &value);
        if (value <= NEGLIGIBLE * peak)
            return length;
    }
}

static void tabulate(gaussian *g)
{
    const taylor_table *table = &g->table;
    const size_t rows = table->terms + ORDERS - 1;
    for (size_t piece = 0; piece < table->pieces; piece++) {
        const double x = table->lead + ((double)piece + 0.5) / (double)table->pieces;
        for (size_t k = 0; k < table->length; k++) {
            double derivatives[MOST_DERIVATIVES];
            pixel(g->sigma, (double)k + 0.5 - x, rows, derivatives);
            for (size_t n = 0; n < rows; n++)
                table->derivatives[(piece * rows + n) * table->pitch + k] = derivatives[n];
        }
    }
}

/* Within h of its centre, a Taylor series of n terms errs by about (h / sigma)^n / sqrt(n!). */
static void choose_pieces(double sigma, taylor_table *table)
{
    table->pieces = (size_t)ceil(PIECES_PER_SIGMA / sigma);
    const double ratio = 0.5 / ((double)table->pieces * sigma);
    double error = 1;
    for (table->terms = 0; error > TABLE_ERROR && table->terms < MOST_TERMS;)
        error *= ratio / sqrt((double)++table->terms);
}

/* The integral of |d^n density| is at most sqrt(n!) / sigma^n, by Cauchy and Schwarz, who also
 * bound its tail. On a short axis Cramer's inequality, 0.44 sqrt(n!) / sigma^(n + 1) for each
 * pixel, is tighter. */
static void set_bounds(double sigma, size_t length, pixel_axis *out)
{
    const double share = fmin(1, 0.44 * (double)out->size / sigma);
    const double outside = erfc(((double)length - 1) / 2 * M_SQRT1_2 / sigma);
    out->sums[0] = share;
    for (size_t n = 1; n <= HIGHEST_ORDER; n++)
        out->sums[n] = out->sums[n - 1] * sqrt((double)n) / sigma;
    out->tail = sqrt(outside) / share;
    out->error = outside + 4 * DBL_EPSILON * share;
}

static cpgd_status build(const void *parameters, size_t index, size_t dimension, pixel_axis *out)
{
    const double sigma = ((const double *)parameters)[index];
    REQUIRE(sigma >= LEAST_SIGMA && sigma <= LARGEST_SIGMA,
            "`sigma[%zu]` is %g; it must be from %g to %g pixels.", index, sigma, LEAST_SIGMA,
            LARGEST_SIGMA);
    size_t length = window_length(sigma);
    if (index + 1 == dimension) /* the kernels run along the last axis */
        length = whole_vectors(length);
    out->kind = &kind;
    out->width = MIN(length, out->size);
    out->resolution = M_SQRT2 * sigma;
    set_bounds(sigma, length, out);

    const size_t margin = whole_vectors(out->width);
    taylor_table table = {.length = length,
                          .pitch = whole_vectors(length) + margin,
                          .last_start = out->size - out->width,
                          .lead = ((double)length - 1) / 2};
    choose_pieces(sigma, &table);
    const bool tabulated = length <= MIN(TABLE_PER_PIXEL * out->size + SHORT_TABLE, LONGEST_TABLE);
    const size_t entries = margin + table.pieces * (table.terms + ORDERS - 1) * table.pitch;
    TRY(cpgd__allocate(&out->data, 1,
                       sizeof(gaussian) + CACHE_LINE + (tabulated ? entries : 0) * sizeof(double)));
    gaussian *g = out->data;
    g->sigma = sigma;
    g->table = table;
    if (tabulated) {
        g->table.derivatives = on_cache_line(g->storage) + margin;
        tabulate(g);
    }
    return CPGD_OK;
}

static int crop(void *user, const double *lower, const double *upper, cpgd_model **out,
                double *origin, const size_t **features)
{
    separable_work *work = begin(user);
    const separable *model = work->model;
    size_t shape[AXES], count = 1;
    double sigma[AXES];
    for (size_t c = 0; c < model->dimension; c++) {
        const double pixels = (double)model->axes[c].pixels;
        origin[c] = fmin(fmax(floor(lower[c]), 0), pixels - 1);
        shape[c] = (size_t)fmax(fmin(ceil(upper[c]), pixels) - origin[c], 1);
        sigma[c] = ((const gaussian *)model->axes[c].data)->sigma;
        count *= shape[c];
    }
    SCRATCH(&work->scratch, size_t, indices, count);
    indices[0] = 0;
    for (size_t c = 0, filled = 1; c < model->dimension; filled *= shape[c++])
        for (size_t row = filled; row-- > 0;)
            for (size_t j = shape[c]; j-- > 0;)
                indices[row * shape[c] + j] =
                    indices[row] * model->axes[c].pixels + (size_t)origin[c] + j;
    *features = indices;
    return cpgd_model_gaussian(model->dimension, shape, sigma, out);
}

cpgd_status cpgd_model_gaussian(size_t dimension, const size_t *shape, const double *sigma,
                                cpgd_model **out)
{
    REQUIRE_OUT(out);
    REQUIRE_POINTER(sigma);
    cpgd_model_ops ops = cpgd__separable_ops;
    ops.crop = crop;
    return cpgd__separable_new(&ops, dimension, shape, build, sigma, out);
}
