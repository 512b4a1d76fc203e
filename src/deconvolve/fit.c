#include "deconvolve/fit.h"

#include "base/memory.h"

#include <math.h>
#include <string.h>

void fit_check_options(fit_options *given)
{
    static const char *const losses[] = {"squared", "poisson", NULL};
    given->is_poisson = given->loss && option_choice("loss", given->loss, losses) == 1;
    if (isnan(given->sigma) == (given->cutoff == NOT_GIVEN))
        refuse("deconvolve needs exactly one of --sigma and --cutoff, to describe the blur");
    if (!given->is_poisson &&
        !(isnan(given->offset) && isnan(given->gain) && isnan(given->read_noise)))
        refuse("--offset, --gain and --read-noise describe the camera of --loss poisson");
    if (given->is_poisson && !isnan(given->noise))
        refuse("--noise is for the squared loss; --loss poisson takes --gain and --read-noise");
    if (!isnan(given->lambda) &&
        !(isnan(given->noise) && isnan(given->false_alarms) && isnan(given->merge)))
        refuse("with --lambda the rows are the minimiser itself, so --noise, --false-alarms and "
               "--merge would have no effect");
    if (!isnan(given->background) && !isnan(given->spacing))
        refuse("--background-spacing is for a fitted background, and cannot go with --background");
    if (given->spacing < 2)
        refuse("--background-spacing must be at least 2 pixels");
    if (given->false_alarms > 0.5 || given->false_alarms < 1e-100)
        refuse("--false-alarms is a probability, from 1e-100 to 0.5");
    if (given->is_poisson && given->background < given->offset)
        refuse("--background is in the image's units, so it cannot be below --offset");
}

static double given_or(double value, double otherwise)
{
    return isnan(value) ? otherwise : value;
}

problem problem_new(const fit_options *given, const frames *input_frames)
{
    problem self = {.options = *given, .frames = input_frames};
    const size_t dimension = input_frames->dimension, *shape = input_frames->shape;
    const double origin[] = {0, 0}, lengths[] = {(double)shape[0], (double)shape[1]};
    if (given->cutoff == NOT_GIVEN) {
        const double sigma[] = {given->sigma, given->sigma};
        require(cpgd_model_gaussian(dimension, shape, sigma, &self.model));
        require(cpgd_manifold_box(dimension, origin, lengths, &self.manifold));
    } else {
        const size_t cutoff[] = {given->cutoff, given->cutoff};
        const size_t shortest = dimension == 2 && shape[1] < shape[0] ? shape[1] : shape[0];
        if (given->cutoff > (shortest - 1) / 2)
            refuse("%s has an axis of %zu pixels, on which --cutoff can be at most %zu",
                   input_frames->name, shortest, (shortest - 1) / 2);
        require(cpgd_model_dirichlet(dimension, shape, cutoff, &self.model));
        require(cpgd_manifold_torus_periods(dimension, lengths, &self.manifold));
    }
    if (given->is_signed) {
        cpgd_manifold *base = self.manifold;
        require(cpgd_manifold_signed(base, &self.manifold));
        cpgd_manifold_free(base);
    }
    return self;
}

void problem_free(problem *self)
{
    cpgd_manifold_free(self->manifold);
    cpgd_model_free(self->model);
}

/* With a given lambda, defects are only counted: the rows are the minimiser for the file as it is.
 */
static cpgd_status mask_pixels(const problem *self, double *pixels, frame_fit *out)
{
    const fit_options *given = &self->options;
    const size_t area = frames_area(self->frames);
    for (size_t k = 0; k < area; k++) {
        pixels[k] = isfinite(pixels[k]) ? pixels[k] : NAN;
        out->masked += isnan(pixels[k]) != 0;
    }
    double *copy = NULL;
    if (!fit_masks_defects(given))
        pixels = memcpy(copy = allocate(area, sizeof *copy), pixels, area * sizeof *copy);
    const cpgd_status status =
        cpgd_camera_mask_defects(self->model, self->frames->dimension, self->frames->shape,
                                 given->saturation, pixels, &out->saturated, &out->hot);
    free(copy);
    return status;
}

/* Turns the pixels into photons, if the loss counts those, and sets the level. A fitted background
 * starts from their mean. Returns how many are not masked. */
static size_t convert_pixels(const fit_options *given, size_t area, fitter *worker)
{
    const double offset = given_or(given->offset, 0), gain = given_or(given->gain, 1);
    double sum = 0;
    size_t count = 0;
    for (size_t k = 0; k < area; k++) {
        worker->pixels[k] = (worker->pixels[k] - offset) / gain;
        sum += given_or(worker->pixels[k], 0);
        count += !isnan(worker->pixels[k]);
    }
    worker->level = given_or((given->background - offset) / gain, sum / (double)count);
    return count;
}

static cpgd_status make_loss(const problem *self, const fitter *worker, bool has_mask,
                             frame_fit *fit, cpgd_loss **out)
{
    const size_t area = frames_area(self->frames);
    const bool poisson = self->options.is_poisson;
    double variance = pow(self->options.read_noise, 2);
    cpgd_status status = CPGD_OK;
    if (poisson && isnan(variance))
        status = cpgd_camera_read_variance(self->frames->dimension, self->frames->shape,
                                           worker->pixels, &variance);
    fit->read_noise = sqrt(variance);
    double *target = allocate(2 * area, sizeof *target), *other = target + area;
    for (size_t k = 0; k < area; k++) {
        target[k] = given_or(worker->pixels[k] - (poisson ? 0 : worker->level), 0);
        other[k] = worker->level;
    }
    if (status == CPGD_OK)
        status = poisson ? cpgd_loss_poisson(area, target, other, variance, out)
                         : cpgd_loss_squared(area, target, out);
    if (status == CPGD_OK && has_mask) {
        cpgd_loss *base = *out;
        for (size_t k = 0; k < area; k++)
            other[k] = !isnan(worker->pixels[k]);
        status = cpgd_loss_weighted(base, other, out);
        cpgd_loss_free(base);
    }
    free(target);
    return status;
}

static bool adapts_background(const fit_options *given)
{
    return isnan(given->lambda) && isnan(given->background) && isnan(given->spacing);
}

/* Knots lie 12 widths of the blur apart, or start twice as far if the data may bring them closer.
 */
static void choose_spacing(const problem *self, double *spacing)
{
    const fit_options *given = &self->options;
    for (size_t axis = 0; axis < 2; axis++) {
        const double lobe = (double)self->frames->shape[axis] / (2 * (double)given->cutoff + 1);
        const double width = fmax(given_or(given->sigma, 0.4 * lobe), 1);
        spacing[axis] = given_or(given->spacing, (adapts_background(given) ? 24 : 12) * width);
    }
}

static cpgd_estimate *estimate_for(const problem *self)
{
    const fit_options *given = &self->options;
    const double radii[] = {given->merge, given->merge};
    cpgd_estimate *estimate;
    require(cpgd_estimate_new(&estimate));
    require(cpgd_estimate_set_noise(estimate, given_or(given->noise, given->is_poisson),
                                    given_or(given->noise, INFINITY)));
    if (!isnan(given->false_alarms))
        require(cpgd_estimate_set_false_alarms(estimate, given->false_alarms));
    if (given->merge > 0)
        require(cpgd_estimate_set_merge_radii(estimate, self->frames->dimension, radii));
    return estimate;
}

/* Leaves the worker's solver at the zero measure, with this loss. */
static cpgd_status pose(const problem *self, fitter *worker, cpgd_loss *loss)
{
    const fit_options *given = &self->options;
    if (!worker->solver) {
        require(cpgd_solver_new(self->manifold, self->model, loss, given_or(given->lambda, 0),
                                &worker->solver));
        require(cpgd_set_pool(worker->solver, self->pool));
        double spacing[2];
        choose_spacing(self, spacing);
        if (isnan(given->background) && !adapts_background(given))
            require(cpgd_add_background(worker->solver, self->frames->dimension,
                                        self->frames->shape, spacing));
        worker->estimate = isnan(given->lambda) ? estimate_for(self) : NULL;
    }
    const cpgd_status status = cpgd_set_particles(worker->solver, 0, NULL, NULL);
    return status == CPGD_OK ? cpgd_set_loss(worker->solver, loss) : status;
}

static int by_position(const void *first, const void *second)
{
    const source *a = first, *b = second;
    return a->y != b->y ? (a->y > b->y) - (a->y < b->y) : (a->x > b->x) - (a->x < b->x);
}

static void collect_sources(const fitter *worker, size_t dimension, frame_fit *out)
{
    const cpgd_estimate *estimate = worker->estimate;
    const size_t count = estimate ? cpgd_estimate_size(estimate, CPGD_ESTIMATE_MASSES)
                                  : cpgd_particle_count(worker->solver);
    const size_t half = count * (1 + dimension);
    double *masses = allocate(2 * half, sizeof *masses), *points = masses + count;
    if (estimate) {
        require(cpgd_estimate_get(estimate, CPGD_ESTIMATE_MASSES, count, masses));
        require(cpgd_estimate_get(estimate, CPGD_ESTIMATE_POINTS, half - count, points));
        require(cpgd_estimate_get(estimate, CPGD_ESTIMATE_MASS_ERRORS, count, masses + half));
        require(
            cpgd_estimate_get(estimate, CPGD_ESTIMATE_POINT_ERRORS, half - count, points + half));
        require(cpgd_estimate_get(estimate, CPGD_ESTIMATE_NOISE, 1, &out->noise));
    } else {
        require(cpgd_get_particles(worker->solver, count, points, masses));
    }
    out->verdict.atoms = count;
    out->sources = allocate(count, sizeof *out->sources);
    for (size_t i = 0; i < count; i++) {
        const double *y = points + i * dimension, *x = y + dimension - 1;
        out->sources[i] = (source){*x, *y, masses[i], x[half], y[half], masses[half + i]};
    }
    qsort(out->sources, count, sizeof *out->sources, by_position);
    free(masses);
}

typedef struct task {
    const problem *problem;
    cpgd_estimate *estimate;
    frame_fit *out;
} task;

static cpgd_status solve(void *user, cpgd_solver *solver, cpgd_outcome *outcome)
{
    const task *self = user;
    const frames *grid = self->problem->frames;
    if (!self->estimate)
        return cpgd_solve(solver, outcome);
    if (!adapts_background(&self->problem->options))
        return cpgd_estimate_solve(self->estimate, solver, outcome);
    double spacing[2];
    choose_spacing(self->problem, spacing);
    const double first = spacing[0];
    const cpgd_status status = cpgd_estimate_with_background(
        self->estimate, solver, grid->dimension, grid->shape, spacing, outcome);
    self->out->has_sharp_background = spacing[0] < first / 3;
    return status;
}

void fit_frame(run *invocation, const problem *self, fitter *worker, frame_fit *out)
{
    const size_t area = frames_area(self->frames);
    out->noise = NAN;
    cpgd_status status = mask_pixels(self, worker->pixels, out);
    const size_t usable = convert_pixels(&self->options, area, worker);
    if (!usable) {
        append(out->failure, sizeof out->failure, "every pixel is missing or NaN%s",
               out->masked < area ? ", or saturated" : "");
        return;
    }
    cpgd_loss *loss = NULL;
    if (status == CPGD_OK)
        status = make_loss(self, worker, usable < area, out, &loss);
    if (status == CPGD_OK)
        status = pose(self, worker, loss);
    cpgd_loss_free(loss);
    if (status == CPGD_OK)
        status = run_solve_by(invocation, solve, &(task){self, worker->estimate, out},
                              worker->solver, &out->verdict);
    if (status == CPGD_OK)
        collect_sources(worker, self->frames->dimension, out);
    else
        append(out->failure, sizeof out->failure, "%s", cpgd_last_error());
}

void fitter_get_fit(const fitter *worker, size_t area, double *values)
{
    require(worker->estimate ? cpgd_estimate_get(worker->estimate, CPGD_ESTIMATE_FIT, area, values)
                             : cpgd_get_fit(worker->solver, area, values));
    for (size_t k = 0; k < area; k++)
        values[k] += worker->level;
}

void fitter_free(fitter *worker)
{
    free(worker->pixels);
    cpgd_solver_free(worker->solver);
    cpgd_estimate_free(worker->estimate);
}
