/* An image's answer from the solver: the minimiser for a given lambda, or under a periodic blur,
 * which no search of neighbours can fit, the estimate that is made from it. */
#include "job/image/image.h"

/* Widths of the blur between the knots of a background, which then cannot pass for a source. They
 * start twice as far apart if the data may bring them closer. */
#define KNOT_WIDTHS 12
/* The sigma of a Gaussian like the Dirichlet kernel's main lobe, over the way to its first zero. */
#define LOBE_SIGMA 0.4

static double width_along(const image *self, size_t a)
{
    if (self->measured)
        return self->measured->widths[a];
    return given_or(self->sigma, LOBE_SIGMA * (double)self->shape[a] / (2 * self->cutoff + 1));
}

/* Sets `data` to the photons as the loss sees them. With a given lambda, defects are only counted:
 * the rows are the minimiser for the frame as it is. */
static cpgd_status mask_and_convert(cpgd_job *job, double *data)
{
    const image *self = job->subject;
    SCOPED(cpgd__frame_free) frame f = {0};
    const double width = fmin(width_along(self, self->dimension == 1), width_along(self, ALONG_X));
    TRY(cpgd__load_photons(job, self->pixels, (box){0, 0, self->shape[0], self->shape[1]}, width,
                           &f));
    TRY(cpgd__count_flaws(job, &f));
    const bool masks = !IS_GIVEN(job, LAMBDA) || IS_GIVEN(job, SATURATION);
    for (size_t k = 0; k < self->area; k++)
        data[k] = f.states[k] == MISSING || (masks && f.states[k] != USABLE) ? NAN : f.data[k];
    return CPGD_OK;
}

/* A read variance counts as that many more photons in the data and in the fit. */
static cpgd_status poisson_loss(cpgd_job *job, double *data, double *levels, cpgd_loss **out)
{
    const image *self = job->subject;
    const double *map = self->maps[READ_NOISES];
    double variance = map ? 0 : pow(SETTING(job, READ_NOISE), 2);
    if (isnan(variance))
        TRY(cpgd_camera_read_variance(self->dimension, grid_of(self), data, &variance));
    job->answer.summary[CPGD_SUMMARY_READ_NOISE] = map ? NAN : sqrt(variance);
    for (size_t k = 0; k < self->area; k++) {
        const double own = map && !isnan(data[k]) ? map[k] * map[k] : 0;
        levels[k] = self->level + own;
        data[k] = given_or(data[k] + own, 0);
    }
    return cpgd_loss_poisson(self->area, data, levels, variance, out);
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
    double sum = 0, *weights = data + area;
    size_t usable = 0;
    TRY(mask_and_convert(job, data));
    for (size_t k = 0; k < area; k++) {
        sum += given_or(data[k], 0);
        usable += !isnan(data[k]);
    }
    self->level = given_or(cpgd__background_photons(job), sum / (double)usable);
    for (size_t k = 0; k < area && usable < area; k++)
        weights[k] = !isnan(data[k]);
    for (size_t k = 0; k < area && !is_poisson(job); k++)
        data[k] = given_or(data[k] - self->level, 0);
    TRY(is_poisson(job) ? poisson_loss(job, data, weights + area, &plain)
                        : cpgd_loss_squared(area, data, &plain));
    TRY(usable < area ? cpgd_loss_weighted(plain, weights, &masked) : CPGD_OK);
    return cpgd_set_loss(job->solver, masked ? masked : plain);
}

static cpgd_status solve(cpgd_job *job, cpgd_outcome *outcome)
{
    const image *self = job->subject;
    const size_t d = self->dimension;
    const bool is_fitted = !IS_GIVEN(job, BACKGROUND),
               adapts = job->estimate && is_fitted && !IS_GIVEN(job, BACKGROUND_SPACING);
    double spacing[2];
    for (size_t a = 0; a < d; a++)
        spacing[a] =
            given_or(SETTING(job, BACKGROUND_SPACING),
                     (adapts ? 2 : 1) * KNOT_WIDTHS * fmax(width_along(self, 2 - d + a), 1));
    if (adapts)
        return cpgd_estimate_with_background(job->estimate, job->solver, d, grid_of(self), spacing,
                                             outcome);
    if (!job->has_run) /* otherwise the last frame's terms serve */
        TRY(cpgd_set_terms(job->solver, 0, NULL, NULL, NULL));
    if (!job->has_run && is_fitted)
        TRY(cpgd_add_background(job->solver, d, grid_of(self), spacing));
    return job->estimate ? cpgd_estimate_solve(job->estimate, job->solver, outcome)
                         : cpgd_solve(job->solver, outcome);
}

cpgd_status cpgd__minimise_image(cpgd_job *job, cpgd_outcome *outcome)
{
    const image *self = job->subject;
    const size_t c = coordinates_in(self);
    const particles *found = &job->found;
    REQUIRE(self->measured || !isnan(self->sigma) || !isnan(self->cutoff),
            "With `lambda` the blur is not learnt, so it must be given.");
    TRY(cpgd__job_restart(job, is_poisson(job), self->dimension,
                          (double[]){SETTING(job, MERGE), SETTING(job, MERGE)}));
    TRY(set_loss(job));
    TRY(solve(job, outcome));
    TRY(cpgd__job_collect(job));
    for (size_t i = 0; i < found->count; i++) {
        double *rest = cpgd__write_place(self, found->points + i * c, found->masses[i],
                                         job->rows + i * job->width);
        if (job->estimate)
            cpgd__write_place(self, part_of(job->estimate, CPGD_ESTIMATE_POINT_ERRORS) + i * c,
                              part_of(job->estimate, CPGD_ESTIMATE_MASS_ERRORS)[i], rest);
    }
    job->answer.summary[CPGD_SUMMARY_SIGMA] = self->sigma;
    return CPGD_OK;
}

cpgd_status cpgd__get_minimised(cpgd_job *job, cpgd_answer_part part, double *out)
{
    const image *self = job->subject;
    OWNED_ARRAY double *light = NULL;
    if (part == CPGD_ANSWER_DATA)
        return mask_and_convert(job, out);
    TRY(ALLOCATE(light, self->area));
    if (part == CPGD_ANSWER_BACKGROUND)
        TRY(cpgd_model_forward(self->model, job->found.count, job->found.points, job->found.masses,
                               light));
    TRY(job->estimate ? cpgd_estimate_get(job->estimate, CPGD_ESTIMATE_FIT, self->area, out)
                      : cpgd_get_fit(job->solver, self->area, out));
    for (size_t k = 0; k < self->area; k++)
        out[k] += self->level - light[k];
    return CPGD_OK;
}
