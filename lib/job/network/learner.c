/* From a table of inputs and targets to a problem over measures, and back to a predictor. */
#include "job/network/learner.h"

#include "job/job.h"
#include "job/network/predictor.h"
#include "model/model.h"
#include "model/network/network.h"
#include "simd/dense.h"

#include <float.h>

enum { ROWS_PER_COEFFICIENT = 4 }; /* with fewer, a linear term without penalty overfits */

/* The rounding in the sum that is J', against the sum of the targets' sizes. */
static const double rounding = 1e-12;

/* The norm of the weights of the steepest sigmoid, over standardised inputs. */
static const double steepness = 6;

/* The mean and the standard deviation of each input, free of overflow. An input that varies by
 * rounding alone counts as constant. */
static void measure_inputs(cpgd_learner *self, const double *x)
{
    const size_t n = self->samples, d = self->inputs;
    for (size_t c = 0; c < d; c++) {
        double unit = DBL_MIN, mean = 0, squares = 0;
        for (size_t k = 0; k < n; k++)
            unit = fmax(unit, fabs(x[k * d + c]));
        for (size_t k = 0; k < n; k++) { /* Welford's recurrence */
            const double value = x[k * d + c] / unit, surprise = value - mean;
            mean += surprise / (double)(k + 1);
            squares += surprise * (value - mean);
        }
        const double deviation = sqrt(squares / (double)n);
        self->centres[c] = unit * mean;
        self->scales[c] = deviation > 4 * DBL_EPSILON ? unit * deviation : 0;
    }
}

/* In the box a sigmoid can rise within a standard deviation, and anywhere among the rows. Opposite
 * ReLUs differ by a linear function, so with a `linear` term they are one unit. */
static cpgd_status make_manifold(const cpgd_learner *self, arena *scratch, bool linear,
                                 cpgd_manifold **out)
{
    const size_t d = self->inputs;
    SCRATCH(scratch, double, lower, d + 1);
    SCRATCH(scratch, double, upper, d + 1);
    for (size_t c = 0; c <= d; c++) {
        upper[c] = c < d ? steepness / sqrt((double)d) : 2 * steepness;
        lower[c] = -upper[c];
    }
    if (self->activation == CPGD_SIGMOID)
        return cpgd_manifold_box(d + 1, lower, upper, out);
    return linear ? cpgd_manifold_axes(d, out) : cpgd_manifold_sphere(d, out);
}

static cpgd_status set_intercepts(cpgd_learner *self)
{
    const size_t features = self->outputs * self->samples;
    LOCAL_ARENA(scratch);
    SCRATCH(&scratch, size_t, groups, features);
    for (size_t e = 0; e < features; e++)
        groups[e] = e / self->samples;
    return cpgd_add_offsets(self->solver, self->outputs, groups);
}

/* Makes the solver anew, with intercepts or with the linear term z, and finds J at zero. */
static cpgd_status make_solver(cpgd_learner *self, arena *scratch, cpgd_model *model,
                               const double *z, double *objective)
{
    OWNED(manifold) *manifold = NULL;
    TRY(make_manifold(self, scratch, z != NULL, &manifold));
    cpgd_solver_free(self->solver);
    TRY(cpgd_solver_with_amplitudes(manifold, model, 1, self->outputs, CPGD_REAL, self->loss, 1,
                                    &self->solver));
    TRY(z ? cpgd_set_terms(self->solver, self->inputs + 1, NULL, NULL, z) : set_intercepts(self));
    return cpgd_objective(self->solver, objective);
}

/* A linear term is free of penalty if there are rows enough and it lowers Akaike's criterion.
 * Otherwise hidden units carry any trend, and lambda restrains it. So they do for several
 * outputs, whose linear terms would cost several times the rest, and seldom help. */
static cpgd_status choose_terms(cpgd_learner *self, arena *scratch, cpgd_model *model,
                                const double *z)
{
    const double rows = cpgd__informative_rows(&self->targets);
    double slopes = 0, flat, linear;
    for (size_t c = 0; c < self->inputs; c++)
        slopes += self->scales[c] > 0;
    TRY(make_solver(self, scratch, model, NULL, &flat));
    if (self->outputs > 1 || rows < ROWS_PER_COEFFICIENT * slopes)
        return CPGD_OK;
    TRY(make_solver(self, scratch, model, z, &linear));
    const bool better = self->targets.goal == CPGD_REGRESSION
                            ? linear < flat * exp(-2 * slopes / (rows - slopes))
                            : linear < flat - slopes;
    return better ? CPGD_OK : make_solver(self, scratch, model, NULL, &flat);
}

static cpgd_status assemble(cpgd_learner *self, arena *scratch, const double *x, const double *y)
{
    const size_t n = self->samples, d = self->inputs;
    TRY(ALLOCATE(self->centres, 2 * d));
    self->scales = self->centres + d;
    measure_inputs(self, x);
    SCRATCH(scratch, double, z, n * (d + 1));
    for (size_t k = 0; k < n; k++)
        cpgd__standardise(d, self->centres, self->scales, x + k * d, z + k * (d + 1));
    const double size = DENSE->largest(n, y);
    REQUIRE(size == 0 || (size > 1e-100 && size < 1e100),
            "The largest target is %g in size; it must be between 1e-100 and 1e100.", size);
    self->least_lambda = rounding * (double)n * (size > 0 ? size : 1);
    TRY(cpgd__targets_read(&self->targets, y));
    TRY(cpgd__training_loss(&self->targets, NULL, &self->loss));
    cpgd_model *model;
    TRY(cpgd__network_model(self->activation, n, d + 1, z, self->outputs > 1, &model));
    /* Sigmoids too are left to first derivatives: with three to five inputs a certificate is
     * possible but takes minutes, and held-out rows are the judge here. */
    model->ops.flags |= CPGD_NONSMOOTH;
    const cpgd_status status = choose_terms(self, scratch, model, z);
    cpgd_model_free(model);
    return status;
}

static cpgd_status make_learner(network_shape shape, size_t samples, const double *x,
                                const double *y, cpgd_learner **out)
{
    TRY(cpgd__require_network_shape(shape.goal, shape.inputs));
    REQUIRE_COUNT(samples);
    REQUIRE(samples <= LARGEST_COUNT / shape.outputs, "%zu samples are too many for %zu classes.",
            samples, shape.outputs);
    TRY(cpgd__require_finite(samples * shape.inputs, x, "x"));
    TRY(cpgd__require_finite(samples, y, "y"));
    cpgd_learner *self;
    TRY(ALLOCATE(self, 1));
    *self = (cpgd_learner){shape.activation,
                           samples,
                           shape.inputs,
                           shape.outputs,
                           {shape.goal, samples, .outputs = shape.outputs},
                           .references = 1};
    arena scratch = {0};
    const cpgd_status status = assemble(self, &scratch, x, y);
    cpgd__arena_free(&scratch);
    if (status == CPGD_OK)
        *out = self;
    else
        cpgd_learner_free(self);
    return status;
}

cpgd_status cpgd_learner_new(cpgd_activation activation, cpgd_goal goal, size_t samples,
                             size_t inputs, const double *x, const double *y, cpgd_learner **out)
{
    REQUIRE_OUT(out);
    return make_learner((network_shape){activation, goal, inputs, 1}, samples, x, y, out);
}

cpgd_status cpgd_learner_with_classes(cpgd_activation activation, size_t classes, size_t samples,
                                      size_t inputs, const double *x, const double *y,
                                      cpgd_learner **out)
{
    REQUIRE_OUT(out);
    TRY(cpgd__require_classes(classes));
    return make_learner((network_shape){activation, CPGD_CLASSIFICATION, inputs, classes}, samples,
                        x, y, out);
}

void cpgd_learner_free(cpgd_learner *learner)
{
    if (!learner || !let_go(&learner->references))
        return;
    cpgd_solver_free(learner->solver);
    cpgd_loss_free(learner->loss);
    cpgd__targets_free(&learner->targets);
    free(learner->centres);
    free(learner);
}

cpgd_solver *cpgd_learner_solver(cpgd_learner *learner)
{
    return learner ? learner->solver : NULL;
}

cpgd_status cpgd__copy_units(const cpgd_learner *self, particles *out)
{
    const size_t count = cpgd_particle_count(self->solver), entries = count * (self->inputs + 1);
    TRY(RESERVE(out->points, out->capacity, entries + count * self->outputs + 1));
    out->count = count;
    out->masses = out->points + entries;
    TRY(cpgd_get_particles(self->solver, count, out->points, NULL));
    return cpgd_get_amplitudes(self->solver, count, out->masses);
}

/* linear[outputs][inputs + 1] is zeroed, and each row ends with its intercept. */
static cpgd_status get_linear(const cpgd_learner *self, double *linear)
{
    const size_t width = self->inputs + 1, count = cpgd_term_count(self->solver);
    if (self->outputs == 1 && count == width)
        return cpgd_get_coefficients(self->solver, count, linear);
    REQUIRE(count == self->outputs, "The learner's solver was given other terms.");
    double intercepts[CPGD_MOST_CLASSES];
    TRY(cpgd_get_coefficients(self->solver, count, intercepts));
    for (size_t c = 0; c < count; c++)
        linear[c * width + self->inputs] = intercepts[c];
    return CPGD_OK;
}

cpgd_status cpgd_learner_predictor(cpgd_learner *learner, cpgd_predictor **out)
{
    REQUIRE_OUT(out);
    REQUIRE_POINTER(learner);
    const network_shape shape = {learner->activation, learner->targets.goal, learner->inputs,
                                 learner->outputs};
    SCOPED(free_particles) particles units = {0};
    OWNED_ARRAY double *linear = NULL;
    TRY(ALLOCATE(linear, shape.outputs * (shape.inputs + 1)));
    TRY(get_linear(learner, linear));
    TRY(cpgd__copy_units(learner, &units));
    return cpgd__predictor_new(
        shape, units.count,
        (const double *[]){learner->centres, learner->scales, linear, units.points, units.masses},
        out);
}
