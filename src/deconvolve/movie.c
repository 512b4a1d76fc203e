#include "deconvolve/movie.h"

#include "base/message.h"
#include "base/output.h"

/* The limits of cpgd_model_bead, so that a movie given by mistake is refused before it is read. */
enum { MOST_SLICES = 1024, MOST_SAMPLES = 400 * 256 * 256 };

static void check_blur(const movie *self)
{
    const int blurs = !isnan(self->sigma) + !isnan(self->cutoff) + (self->psf != NULL);
    if (blurs > 1)
        refuse("only one of --sigma, --cutoff and --psf can describe the blur");
    if (blurs == 0 && movie_has(self, CPGD_SETTING_LAMBDA))
        refuse("with --lambda the blur is not learnt; give --sigma, --cutoff or --psf");
    if (isnan(self->sigma) && movie_has(self, CPGD_SETTING_HOLD_SIGMA))
        refuse("--hold-sigma needs the --sigma to hold");
    if (!self->psf && !isnan(self->psf_step))
        refuse("--psf-step is the distance between the slices of --psf, which is not given");
}

void movie_check(movie *self)
{
    check_blur(self);
    camera_parse(&self->camera, &self->given);
    if (self->psf)
        output_protect(self->psf);
    movie pixel = *self; /* on which the library can judge the settings */
    pixel.frames = (frames){.dimension = 1, .shape = {1, 1}};
    pixel.cutoff = isnan(self->cutoff) ? NAN : 0;
    cpgd_job_free(movie_job(&pixel));
}

/* The height and the width, where a signal is one row. */
static void shape_of(const frames *grid, size_t shape[2])
{
    shape[0] = grid->shape[grid->dimension == 1];
    shape[1] = grid->shape[grid->dimension == 2];
}

static void read_psf(movie *self)
{
    frames bead = frames_open_calibration(self->psf, &self->frames);
    self->slices = bead.total;
    if (bead.total > MOST_SLICES || bead.total * frames_area(&bead) > MOST_SAMPLES)
        refuse("%s has %zu slices of %zu pixels; --psf takes up to %d slices and %d pixels in all",
               bead.name, bead.total, frames_area(&bead), MOST_SLICES, MOST_SAMPLES);
    if (bead.total > 1 && isnan(self->psf_step))
        refuse("%s has %zu slices; give the nm between them with --psf-step", bead.name,
               bead.total);
    if (bead.dimension != self->frames.dimension)
        refuse("%s and %s must both be images, or both signals", bead.name, self->frames.name);
    size_t shape[2], bead_shape[2];
    shape_of(&self->frames, shape);
    shape_of(&bead, bead_shape);
    double *stack = frames_read_all(&bead);
    if (cpgd_model_bead(shape, bead.total, bead_shape, stack, &self->blur))
        refuse("%s: %s", bead.name, job_error().text);
    free(stack);
    frames_close(&bead);
}

void movie_open(movie *self, const options *common, frame_options reading)
{
    reading.wants_all = movie_is_searched(self);
    self->frames = frames_open(common, &reading);
    if (self->frames.coordinates && !isnan(self->pixel_size))
        refuse("--pixel-size and --x both give the positions a unit; choose one");
    camera_read_maps(&self->camera, &self->frames);
    if (self->psf)
        read_psf(self);
}

cpgd_job *movie_job(const movie *self)
{
    const frames *grid = &self->frames;
    cpgd_job *job;
    if (self->blur ? cpgd_image_job_with_blur(grid->dimension, grid->shape, NULL, self->blur,
                                              self->is_signed, &job)
                   : cpgd_image_job(grid->dimension, grid->shape, NULL, self->sigma, self->cutoff,
                                    self->is_signed, &job))
        refuse("%s", job_error().text);
    job_configure(job, &self->given);
    camera_give_maps(&self->camera, job);
    return job;
}

void movie_close(movie *self)
{
    camera_free_maps(&self->camera);
    cpgd_model_free(self->blur);
    frames_close(&self->frames);
}
