#include "deconvolve/fit.h"

#include "base/memory.h"

#include <math.h>

void fit_check_options(const fit_options *given)
{
    if (isnan(given->sigma) == (given->cutoff == NOT_GIVEN))
        refuse("deconvolve needs exactly one of --sigma and --cutoff, to describe the blur");
    if (isnan(given->lambda) || isnan(given->background))
        refuse("deconvolve needs --lambda and --background");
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

/* Returns the number of masked pixels. */
static size_t subtract_background(size_t area, double background, double *pixels)
{
    size_t masked = 0;
    for (size_t k = 0; k < area; k++) {
        pixels[k] = isfinite(pixels[k]) ? pixels[k] - background : NAN;
        masked += isnan(pixels[k]) != 0;
    }
    return masked;
}

static cpgd_status masked_loss(size_t area, const double *pixels, cpgd_loss **out)
{
    double *target = allocate(2 * area, sizeof *target), *weights = target + area;
    for (size_t k = 0; k < area; k++) {
        weights[k] = !isnan(pixels[k]);
        target[k] = isnan(pixels[k]) ? 0 : pixels[k];
    }
    cpgd_loss *squared;
    cpgd_status status = cpgd_loss_squared(area, target, &squared);
    if (status == CPGD_OK)
        status = cpgd_loss_weighted(squared, weights, out);
    cpgd_loss_free(squared);
    free(target);
    return status;
}

/* Leaves the worker's solver at the zero measure, with this loss. */
static cpgd_status pose(const problem *self, fitter *worker, cpgd_loss *loss)
{
    cpgd_status status = worker->solver ? cpgd_set_particles(worker->solver, 0, NULL, NULL)
                                        : cpgd_solver_new(self->manifold, self->model, loss,
                                                          self->options.lambda, &worker->solver);
    if (status == CPGD_OK)
        status = cpgd_set_loss(worker->solver, loss);
    return status == CPGD_OK ? cpgd_set_pool(worker->solver, self->pool) : status;
}

static int by_position(const void *first, const void *second)
{
    const source *a = first, *b = second;
    return a->y != b->y ? (a->y > b->y) - (a->y < b->y) : (a->x > b->x) - (a->x < b->x);
}

static source *sources_of(const cpgd_solver *solver, size_t dimension)
{
    const size_t count = cpgd_particle_count(solver);
    double *masses = allocate(count * (1 + dimension), sizeof *masses), *points = masses + count;
    require(cpgd_get_particles(solver, count, points, masses));
    source *sources = allocate(count, sizeof *sources);
    for (size_t i = 0; i < count; i++)
        sources[i] = (source){.x = points[(i + 1) * dimension - 1],
                              .y = dimension == 2 ? points[2 * i] : 0,
                              .mass = masses[i]};
    qsort(sources, count, sizeof *sources, by_position);
    free(masses);
    return sources;
}

void fit_frame(run *session, const problem *self, fitter *worker, frame_fit *out)
{
    const size_t area = frames_area(self->frames);
    out->masked = subtract_background(area, self->options.background, worker->pixels);
    if (out->masked == area) {
        append(out->failure, sizeof out->failure, "every pixel is missing or NaN");
        return;
    }
    cpgd_loss *loss = NULL;
    cpgd_status status = out->masked ? masked_loss(area, worker->pixels, &loss)
                                     : cpgd_loss_squared(area, worker->pixels, &loss);
    if (status == CPGD_OK)
        status = pose(self, worker, loss);
    cpgd_loss_free(loss);
    if (status == CPGD_OK)
        status = run_solve(session, worker->solver, &out->verdict);
    if (status == CPGD_OK)
        out->sources = sources_of(worker->solver, self->frames->dimension);
    else
        append(out->failure, sizeof out->failure, "%s", cpgd_last_error());
}

void fitter_free(fitter *worker)
{
    free(worker->pixels);
    cpgd_solver_free(worker->solver);
}
