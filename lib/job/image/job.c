/* From a frame of pixels to its point sources. */
#include "job/job.h"
#include "inference/estimate.h"

/* Widths of the blur between the knots of a background, which then cannot pass for a source. They
 * start twice as far apart if the data may bring them closer. */
#define KNOT_WIDTHS 12
/* The sigma of a Gaussian like the Dirichlet kernel's main lobe, over the way to its first zero. */
#define LOBE_SIGMA 0.4

typedef struct image {
    size_t dimension, shape[2], area;
    double widths[2]; /* of the blur, and at least a pixel */
    cpgd_model *model;
    double *pixels; /* as they were given */
    double level;   /* the constant that the loss adds to the solver's fit */
} image;

static bool is_poisson(const cpgd_job *job)
{
    return SETTING(job, LOSS) == CPGD_IMAGE_POISSON;
}

static double photons(const cpgd_job *job, double pixel)
{
    return (pixel - given_or(SETTING(job, OFFSET), 0)) / given_or(SETTING(job, GAIN), 1);
}

static size_t copy_finite(const image *self, double *data)
{
    size_t missing = 0;
    for (size_t k = 0; k < self->area; k++) {
        data[k] = isfinite(self->pixels[k]) ? self->pixels[k] : NAN;
        missing += !isfinite(self->pixels[k]);
    }
    return missing;
}

/* The pixels as the loss sees them. With a given lambda, defects are only counted: the rows are the
 * minimiser for the frame as it is. */
static cpgd_status mask_and_convert(cpgd_job *job, double *data)
{
    const image *self = job->subject;
    size_t saturated, hot;
    job->answer.summary[CPGD_SUMMARY_MISSING] = (double)copy_finite(self, data);
    TRY(cpgd_camera_mask_defects(self->model, self->dimension, self->shape,
                                 SETTING(job, SATURATION), data, &saturated, &hot));
    job->answer.summary[CPGD_SUMMARY_SATURATED] = (double)saturated;
    job->answer.summary[CPGD_SUMMARY_HOT] = (double)hot;
    if (IS_GIVEN(job, LAMBDA) && !IS_GIVEN(job, SATURATION))
        copy_finite(self, data);
    if (IS_GIVEN(job, OFFSET) || IS_GIVEN(job, GAIN))
        for (size_t k = 0; k < self->area; k++)
            data[k] = photons(job, data[k]);
    return CPGD_OK;
}

/* The weights and levels are touched only if they are needed. A fitted background starts from the
 * pixels' mean. */
static cpgd_status set_loss(cpgd_job *job)
{
    image *self = job->subject;
    const size_t area = self->area;
    OWNED_ARRAY double *data = NULL;
    OWNED(loss) *plain = NULL, *masked = NULL;
    TRY(ALLOCATE(data, 3 * area));
    double sum = 0, *weights = data + area, *levels = weights + area;
    size_t usable = 0;
    TRY(mask_and_convert(job, data));
    for (size_t k = 0; k < area; k++) {
        sum += given_or(data[k], 0);
        usable += !isnan(data[k]);
    }
    REQUIRE(usable, "Every pixel is missing or NaN%s.",
            job->answer.summary[CPGD_SUMMARY_MISSING] < (double)area ? ", or saturated" : "");
    self->level = given_or(photons(job, SETTING(job, BACKGROUND)), sum / (double)usable);
    const bool poisson = is_poisson(job);
    double variance = pow(SETTING(job, READ_NOISE), 2);
    if (poisson && isnan(variance))
        TRY(cpgd_camera_read_variance(self->dimension, self->shape, data, &variance));
    job->answer.summary[CPGD_SUMMARY_READ_NOISE] = sqrt(variance);
    for (size_t k = 0; k < area; k++) {
        if (usable < area)
            weights[k] = !isnan(data[k]);
        if (poisson)
            levels[k] = self->level;
        data[k] = given_or(data[k] - (poisson ? 0 : self->level), 0);
    }
    TRY(poisson ? cpgd_loss_poisson(area, data, levels, variance, &plain)
                : cpgd_loss_squared(area, data, &plain));
    TRY(usable < area ? cpgd_loss_weighted(plain, weights, &masked) : CPGD_OK);
    return cpgd_set_loss(job->solver, masked ? masked : plain);
}

static cpgd_status solve(cpgd_job *job, cpgd_outcome *outcome)
{
    const image *self = job->subject;
    const bool is_fitted = !IS_GIVEN(job, BACKGROUND),
               adapts = job->estimate && is_fitted && !IS_GIVEN(job, BACKGROUND_SPACING);
    double spacing[2], *is_sharp = job->answer.summary + CPGD_SUMMARY_SHARP_BACKGROUND;
    for (size_t a = 0; a < 2; a++)
        spacing[a] = given_or(SETTING(job, BACKGROUND_SPACING),
                              (adapts ? 2 : 1) * KNOT_WIDTHS * self->widths[a]);
    *is_sharp = 0;
    if (adapts) {
        const double first = *spacing;
        TRY(cpgd_estimate_with_background(job->estimate, job->solver, self->dimension, self->shape,
                                          spacing, outcome));
        *is_sharp = *spacing < first / 3; /* it was halved twice */
        return CPGD_OK;
    }
    if (!job->has_run) /* otherwise the last frame's terms serve */
        TRY(cpgd_set_terms(job->solver, 0, NULL, NULL, NULL));
    if (!job->has_run && is_fitted)
        TRY(cpgd_add_background(job->solver, self->dimension, self->shape, spacing));
    return job->estimate ? cpgd_estimate_solve(job->estimate, job->solver, outcome)
                         : cpgd_solve(job->solver, outcome);
}

/* Writes the columns from `first` on. A point is (y, x), and a row starts with x. */
static void write_columns(cpgd_job *job, size_t dimension, size_t first, const double *points,
                          const double *masses)
{
    for (size_t i = 0; i < job->found.count; i++) {
        double *row = job->rows + i * job->width + first;
        for (size_t a = 0; a < dimension; a++)
            row[dimension - 1 - a] = points[i * dimension + a];
        row[dimension] = masses[i];
    }
}

static int by_y_then_x(const void *first, const void *second)
{
    const double *a = first, *b = second;
    return a[1] != b[1] ? order_of(a[1], b[1]) : order_of(a[0], b[0]);
}

static cpgd_status run(cpgd_job *job, cpgd_outcome *outcome)
{
    const image *self = job->subject;
    const size_t d = self->dimension;
    const particles *found = &job->found;
    TRY(cpgd__job_restart(job, is_poisson(job), d,
                          (double[]){SETTING(job, MERGE), SETTING(job, MERGE)}));
    TRY(set_loss(job));
    TRY(solve(job, outcome));
    TRY(cpgd__job_collect(job));
    write_columns(job, d, 0, found->points, found->masses);
    if (job->estimate)
        write_columns(job, d, d + 1, part_of(job->estimate, CPGD_ESTIMATE_POINT_ERRORS),
                      part_of(job->estimate, CPGD_ESTIMATE_MASS_ERRORS));
    qsort(job->rows, found->count, job->width * sizeof *job->rows,
          d == 1 ? cpgd__by_first : by_y_then_x);
    job->answer.sizes[CPGD_ANSWER_FIT] = job->answer.sizes[CPGD_ANSWER_DATA] = self->area;
    return CPGD_OK;
}

static cpgd_status get(cpgd_job *job, cpgd_answer_part part, double *out)
{
    const image *self = job->subject;
    if (part == CPGD_ANSWER_DATA)
        return mask_and_convert(job, out);
    TRY(job->estimate ? cpgd_estimate_get(job->estimate, CPGD_ESTIMATE_FIT, self->area, out)
                      : cpgd_get_fit(job->solver, self->area, out));
    for (size_t k = 0; k < self->area; k++)
        out[k] += self->level;
    return CPGD_OK;
}

static void release(cpgd_job *job)
{
    image *self = job->subject;
    cpgd_model_free(self->model);
    free(self->pixels);
    free(self);
}

enum { SETTINGS = 2 * TAKES(READ_NOISE) - 1 }; /* all up to that one */
static const char *const SIGNAL_COLUMNS[] = {"x", "mass", "x_error", "mass_error", NULL};
static const char *const COLUMNS[] = {"x", "y", "mass", "x_error", "y_error", "mass_error", NULL};
static const job_kind KINDS[] = {{"a signal", SETTINGS, NULL, SIGNAL_COLUMNS, 2, run, get, release},
                                 {"an image", SETTINGS, NULL, COLUMNS, 3, run, get, release}};

static cpgd_status make_blur(image *self, double sigma, double cutoff, cpgd_manifold **domain)
{
    const size_t d = self->dimension;
    const double lengths[] = {(double)self->shape[0], (double)self->shape[1]};
    for (size_t a = 0; a < 2; a++)
        self->widths[a] = fmax(given_or(sigma, LOBE_SIGMA * (lengths[a] / (2 * cutoff + 1))), 1);
    if (isnan(cutoff)) {
        TRY(cpgd_model_gaussian(d, self->shape, (double[]){sigma, sigma}, &self->model));
        return cpgd_manifold_box(d, (double[]){0, 0}, lengths, domain);
    }
    const size_t shortest = MIN(self->shape[0], self->shape[1]), most = (shortest - 1) / 2;
    REQUIRE(cutoff >= 0 && cutoff <= (double)most && cutoff == floor(cutoff),
            "On an axis of %zu pixels, `cutoff` is a whole number of at most %zu.", shortest, most);
    TRY(cpgd_model_dirichlet(d, self->shape, (size_t[]){(size_t)cutoff, (size_t)cutoff},
                             &self->model));
    return cpgd_manifold_torus_periods(d, lengths, domain);
}

/* The solver has a loss on zeros until the first run. */
static cpgd_status assemble(cpgd_job *job, image given, const double *pixels, double sigma,
                            double cutoff, bool is_signed)
{
    OWNED(manifold) *domain = NULL, *doubled = NULL;
    OWNED(loss) *loss = NULL;
    image *self;
    TRY(ALLOCATE(self, 1));
    *self = given;
    job->subject = self;
    TRY(make_blur(self, sigma, cutoff, &domain));
    self->area = cpgd_model_features(self->model);
    TRY(ALLOCATE(self->pixels, self->area));
    TRY(cpgd_loss_squared(self->area, self->pixels, &loss));
    for (size_t k = 0; k < self->area; k++)
        self->pixels[k] = pixels ? pixels[k] : NAN;
    TRY(is_signed ? cpgd_manifold_signed(domain, &doubled) : CPGD_OK);
    return cpgd_solver_new(is_signed ? doubled : domain, self->model, loss, 0, &job->solver);
}

cpgd_status cpgd_image_job(size_t dimension, const size_t *shape, const double *pixels,
                           double sigma, double cutoff, int is_signed, cpgd_job **out)
{
    REQUIRE_OUT(out);
    REQUIRE(dimension == 1 || dimension == 2, "`dimension` is %zu; it must be 1 or 2.", dimension);
    REQUIRE_POINTER(shape);
    REQUIRE(!isnan(sigma) != !isnan(cutoff),
            "Exactly one of `sigma` and `cutoff` must describe the blur.");
    TRY(cpgd__job_new(KINDS + dimension - 1, 0, out));
    const image given = {dimension, .shape = {shape[0], shape[dimension - 1]}};
    return cpgd__job_keep(assemble(*out, given, pixels, sigma, cutoff, is_signed), out);
}

cpgd_status cpgd_image_set_pixels(cpgd_job *job, const double *pixels)
{
    TRY(cpgd__job_require_idle(job));
    REQUIRE_POINTER(pixels);
    REQUIRE(job->kind->run == run, "The job is for %s, which has no pixels.", job->kind->name);
    image *self = job->subject;
    COPY(self->pixels, pixels, self->area);
    job->answer.exists = false;
    return CPGD_OK;
}
