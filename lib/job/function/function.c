/* Global minimisation as a problem over measures. With one feature, J' = phi (f + 1) + lambda is an
 * increasing function of h, so the mass gathers where h is least and the gap certifies it. */
#include "job/job.h"
#include "simd/dense.h"
#include "solver/solver.h"

enum { SAMPLES = 256 };           /* for the range of h, which only sets the scale of the gap */
static const double lambda = 0.5; /* under |phi| at the least sample, 1, so that mass goes there */

typedef struct function {
    cpgd_function_ops ops;
    void *user;
    size_t coordinates;
    double low, range; /* phi = (h - low) / range - 1 */
} function;

static cpgd_status evaluate(const function *self, size_t count, const double *points,
                            double *values, double *gradients)
{
    const size_t entries = gradients ? count * self->coordinates : 0;
    cpgd__mark_unwritten(count, values);
    cpgd__mark_unwritten(entries, gradients);
    TRY(cpgd__callback_status(self->ops.evaluate(self->user, count, points, values, gradients),
                              "the function"));
    TRY(cpgd__check_output(count, values, "the function"));
    return cpgd__check_output(entries, gradients, "the function");
}

static int adjoint(void *user, size_t count, const double *points, const double *g, double *values,
                   double *gradients)
{
    const function *self = user;
    TRY(evaluate(self, count, points, values, gradients));
    for (size_t i = 0; i < count; i++)
        values[i] = *g * ((values[i] - self->low) / self->range - 1);
    for (size_t e = 0; gradients && e < count * self->coordinates; e++)
        gradients[e] = *g * (gradients[e] / self->range);
    return CPGD_OK;
}

static int forward(void *user, size_t count, const double *points, const double *masses, double *f)
{
    const size_t c = ((const function *)user)->coordinates;
    const double one = 1;
    double values[SAMPLES];
    *f = 0;
    for (size_t i = 0; i < count; i += SAMPLES) {
        const size_t batch = MIN(count - i, SAMPLES);
        TRY(adjoint(user, batch, points + i * c, &one, values, NULL));
        *f += DENSE->dot(batch, masses + i, values);
    }
    return CPGD_OK;
}

static void destroy(void *user)
{
    function *self = user;
    if (self->ops.destroy)
        self->ops.destroy(self->user);
    free(self);
}

static cpgd_status find_range(const cpgd_manifold *manifold, function *self)
{
    LOCAL_ARENA(scratch);
    SCRATCH(&scratch, double, points, SAMPLES * manifold->coordinates);
    double values[SAMPLES];
    generator random;
    cpgd__seed(&random, 0);
    TRY(cpgd__spread_points(manifold, &scratch, &random, SAMPLES, points));
    TRY(evaluate(self, SAMPLES, points, values, NULL));
    self->low = DENSE->least(SAMPLES, values);
    for (size_t i = 0; i < SAMPLES; i++)
        self->range = MAX(self->range, values[i] - self->low);
    if (self->range == 0)
        self->range = self->low != 0 ? fabs(self->low) : 1;
    return CPGD_OK;
}

static cpgd_status assemble(cpgd_manifold *manifold, function *self, cpgd_solver **out)
{
    const cpgd_model_ops ops = {.struct_size = sizeof ops,
                                .destroy = destroy,
                                .forward = forward,
                                .adjoint = adjoint,
                                .flags = self->ops.flags};
    const double target = -1;
    OWNED(model) *model = NULL;
    OWNED(loss) *loss = NULL;
    TRY(cpgd__model_built_in(&ops, self, self->coordinates, 1, &model));
    TRY(cpgd_loss_squared(1, &target, &loss));
    return cpgd_solver_new(manifold, model, loss, lambda, out);
}

cpgd_status cpgd_function_solver(const cpgd_function_ops *ops, void *user, cpgd_manifold *manifold,
                                 cpgd_solver **out)
{
    REQUIRE_OUT(out);
    REQUIRE_POINTER(manifold);
    REQUIRE(!manifold->is_signed, "A function is minimised on a manifold that is not signed.");
    function given = {.user = user, .coordinates = manifold->coordinates}, *self;
    TRY(COPY_TABLE(ops, given.ops));
    REQUIRE(given.ops.evaluate, "A function needs `evaluate`.");
    TRY(cpgd__public(find_range(manifold, &given)));
    TRY(ALLOCATE(self, 1));
    *self = given;
    self->ops.destroy = NULL; /* until nothing can fail */
    TRY(assemble(manifold, self, out));
    self->ops.destroy = given.ops.destroy;
    return CPGD_OK;
}

static cpgd_status find_least(cpgd_solver *solver, double *point, double *value)
{
    const cpgd_model *model = cpgd__problem_of(solver)->model;
    const measure *nu = cpgd__measure_of(solver);
    REQUIRE(model->ops.adjoint == adjoint, "This solver does not come from cpgd_function_solver.");
    if (!nu->count)
        return FAIL(CPGD_ERROR_STATE, "The solver has no particles yet; solve first.");
    SCRATCH(cpgd__caller(solver)->scratch, double, values, nu->count);
    TRY(evaluate(model->user, nu->count, nu->points, values, NULL));
    size_t best = 0;
    for (size_t i = 1; i < nu->count; i++)
        best = values[i] < values[best] ? i : best;
    COPY(point, nu->points + best * model->coordinates, model->coordinates);
    *value = values[best];
    return CPGD_OK;
}

cpgd_status cpgd_function_minimum(cpgd_solver *solver, double *point, double *value)
{
    REQUIRE_POINTER(point);
    REQUIRE_POINTER(value);
    RUN(solver, ALONE, find_least(solver, point, value));
}

static cpgd_status run(cpgd_job *job, cpgd_outcome *outcome)
{
    TRY(cpgd_solve(job->solver, outcome));
    TRY(cpgd__job_collect(job));
    job->answer.row_count = MIN(job->found.count, 1);
    return job->found.count
               ? cpgd_function_minimum(job->solver, job->rows, job->rows + job->numbered)
               : CPGD_OK;
}

cpgd_status cpgd_function_job(const cpgd_function_ops *ops, void *user, cpgd_manifold *manifold,
                              cpgd_job **out)
{
    static const char *const columns[] = {"value", NULL};
    static const job_kind kind = {"a function", 0, "x", columns, .run = run};
    REQUIRE_OUT(out);
    TRY(cpgd__job_new(&kind, cpgd_manifold_coordinates(manifold), out));
    return cpgd__job_keep(cpgd_function_solver(ops, user, manifold, &(*out)->solver), out);
}
