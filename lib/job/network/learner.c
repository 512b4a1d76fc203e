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
    cpgd_manifold *base;
    if (self->activation == CPGD_SIGMOID)
        TRY(cpgd_manifold_box(d + 1, lower, upper, &base));
    else
        TRY(linear ? cpgd_manifold_axes(d, &base) : cpgd_manifold_sphere(d, &base));
    const cpgd_status status = cpgd_manifold_signed(base, out);
    cpgd_manifold_free(base);
    return status;
}

/* Sets the loss, and counts the rows that inform a coefficient. Labels move inwards by Laplace's
 * rule of succession, so that classes which a plane separates still have a finite minimiser. */
static cpgd_status make_loss(cpgd_learner *self, arena *scratch, const double *y, double *rows)
{
    const size_t n = self->samples;
    *rows = (double)n;
    if (self->goal == CPGD_REGRESSION)
        return cpgd_loss_squared(n, y, &self->loss);
    SCRATCH(scratch, double, labels, n);
    const double ones = DENSE->sum(n, y), zeros = (double)n - ones;
    for (size_t k = 0; k < n; k++) {
        REQUIRE(y[k] == 0 || y[k] == 1, "`y[%zu]` is %g; a class is 0 or 1.", k, y[k]);
        labels[k] = y[k] == 1 ? (ones + 1) / (ones + 2) : 1 / (zeros + 2);
    }
    *rows = fmin(ones, zeros);
    TRY(cpgd_loss_logistic(n, y, &self->score));
    return cpgd_loss_logistic(n, labels, &self->loss);
}

/* Makes the solver anew, with an intercept and perhaps the linear term z, and finds J at zero. */
static cpgd_status make_solver(cpgd_learner *self, arena *scratch, cpgd_model *model,
                               const double *z, double *objective)
{
    SCRATCH(scratch, double, ones, self->samples);
    for (size_t k = 0; k < self->samples; k++)
        ones[k] = 1;
    cpgd_manifold *manifold;
    TRY(make_manifold(self, scratch, z != NULL, &manifold));
    cpgd_solver_free(self->solver);
    const cpgd_status status = cpgd_solver_new(manifold, model, self->loss, 1, &self->solver);
    cpgd_manifold_free(manifold);
    TRY(status);
    TRY(cpgd_set_terms(self->solver, z ? self->inputs + 1 : 1, NULL, NULL, z ? z : ones));
    return cpgd_objective(self->solver, objective);
}

/* A linear term is free of penalty if there are rows enough and it lowers Akaike's criterion.
 * Otherwise hidden units carry any trend, and lambda restrains it. */
static cpgd_status choose_terms(cpgd_learner *self, arena *scratch, cpgd_model *model,
                                const double *z, double rows)
{
    double slopes = 0, flat, linear;
    for (size_t c = 0; c < self->inputs; c++)
        slopes += self->scales[c] > 0;
    TRY(make_solver(self, scratch, model, NULL, &flat));
    if (rows < ROWS_PER_COEFFICIENT * slopes)
        return CPGD_OK;
    TRY(make_solver(self, scratch, model, z, &linear));
    const bool better = self->goal == CPGD_REGRESSION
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
    double rows;
    TRY(make_loss(self, scratch, y, &rows));
    cpgd_model *model;
    TRY(cpgd_model_network(self->activation, n, d + 1, z, &model));
    /* Sigmoids too are left to first derivatives: with three to five inputs a certificate is
     * possible but takes minutes, and held-out rows are the judge here. */
    model->ops.flags |= CPGD_NONSMOOTH;
    const cpgd_status status = choose_terms(self, scratch, model, z, rows);
    cpgd_model_free(model);
    return status;
}

cpgd_status cpgd_learner_new(cpgd_activation activation, cpgd_goal goal, size_t samples,
                             size_t inputs, const double *x, const double *y, cpgd_learner **out)
{
    REQUIRE_OUT(out);
    TRY(cpgd__require_network_shape(goal, inputs));
    REQUIRE_COUNT(samples);
    TRY(cpgd__require_finite(samples * inputs, x, "x"));
    TRY(cpgd__require_finite(samples, y, "y"));
    cpgd_learner *self;
    TRY(ALLOCATE(self, 1));
    *self = (cpgd_learner){activation, goal, samples, .inputs = inputs, .references = 1};
    arena scratch = {0};
    const cpgd_status status = assemble(self, &scratch, x, y);
    cpgd__arena_free(&scratch);
    if (status == CPGD_OK)
        *out = self;
    else
        cpgd_learner_free(self);
    return status;
}

void cpgd_learner_free(cpgd_learner *learner)
{
    if (!learner || !let_go(&learner->references))
        return;
    cpgd_solver_free(learner->solver);
    cpgd_loss_free(learner->loss);
    cpgd_loss_free(learner->score);
    free(learner->centres);
    free(learner);
}

cpgd_solver *cpgd_learner_solver(cpgd_learner *learner)
{
    return learner ? learner->solver : NULL;
}

/* `linear` is zeroed, and the intercept is its last entry. */
static cpgd_status make_predictor(const cpgd_learner *self, double *linear, particles *units,
                                  cpgd_predictor **out)
{
    const size_t width = self->inputs + 1, count = cpgd_term_count(self->solver);
    REQUIRE(count == 1 || count == width, "The learner's solver was given other terms.");
    TRY(cpgd_get_coefficients(self->solver, count, linear + width - count));
    TRY(cpgd__copy_particles(self->solver, NULL, units));
    return cpgd_predictor_new(self->activation, self->goal, self->inputs, self->centres,
                              self->scales, linear, units->count, units->points, units->masses,
                              out);
}

cpgd_status cpgd_learner_predictor(cpgd_learner *learner, cpgd_predictor **out)
{
    REQUIRE_OUT(out);
    REQUIRE_POINTER(learner);
    particles units = {0};
    double *linear;
    TRY(ALLOCATE(linear, learner->inputs + 1));
    const cpgd_status status = make_predictor(learner, linear, &units, out);
    free(units.points);
    free(linear);
    return status;
}
