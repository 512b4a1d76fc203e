/* The program of tutorial.md: overlapping peaks of a shape that the library does not know. */
#include <cpgd.h>

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum { SAMPLES = 400, ROOM = 100 };
static const double width = 2; /* of a peak, in samples */

static int phi(void *user, size_t count, const double *points, double *out)
{
    (void)user;
    for (size_t i = 0; i < count; i++)
        for (size_t k = 0; k < SAMPLES; k++)
            out[i * SAMPLES + k] = pow(cosh(((double)k - points[i]) / width), -2);
    return 0;
}

static int grad_phi(void *user, size_t count, const double *points, double *out)
{
    phi(user, count, points, out);
    for (size_t i = 0; i < count; i++)
        for (size_t k = 0; k < SAMPLES; k++)
            out[i * SAMPLES + k] *= 2 * tanh(((double)k - points[i]) / width) / width;
    return 0;
}

static void must(cpgd_status status)
{
    if (status != CPGD_OK) {
        puts(cpgd_last_error());
        exit(EXIT_FAILURE);
    }
}

static cpgd_loss *simulate(cpgd_model *model)
{
    const double points[] = {100.3, 104.1, 290.6}, masses[] = {5, 3, 1};
    double data[SAMPLES];
    must(cpgd_model_forward(model, 3, points, masses, data));
    for (size_t k = 0; k < SAMPLES; k++)
        data[k] += 0.05 * sin((double)(k * k)); /* stands in for noise */
    cpgd_loss *loss = NULL;
    must(cpgd_loss_squared(SAMPLES, data, &loss));
    return loss;
}

static cpgd_solver *pose(cpgd_model *model)
{
    const double lower = 0, upper = SAMPLES - 1, lambda = 0.3;
    cpgd_manifold *line = NULL;
    cpgd_solver *solver = NULL;
    cpgd_loss *loss = simulate(model);
    must(cpgd_manifold_box(1, &lower, &upper, &line));
    must(cpgd_solver_new(line, model, loss, lambda, &solver));
    cpgd_manifold_free(line); /* the solver holds its own references */
    cpgd_loss_free(loss);
    must(cpgd_check_problem(solver));
    return solver;
}

static void solve(cpgd_solver *solver)
{
    cpgd_outcome outcome = CPGD_RUNNING;
    double points[ROOM], masses[ROOM];
    must(cpgd_solve(solver, &outcome));
    must(cpgd_get_particles(solver, ROOM, points, masses));
    printf("%s:\n", cpgd_outcome_name(outcome));
    for (size_t i = 0; i < cpgd_particle_count(solver); i++)
        printf("  height %.2f at %.2f\n", masses[i], points[i]);
}

static void estimate(cpgd_solver *solver)
{
    cpgd_estimate *answer = NULL;
    cpgd_outcome outcome = CPGD_RUNNING;
    double points[ROOM], errors[ROOM], masses[ROOM];
    must(cpgd_estimate_new(&answer));
    must(cpgd_estimate_solve(answer, solver, &outcome));
    must(cpgd_estimate_get(answer, CPGD_ESTIMATE_POINTS, ROOM, points));
    must(cpgd_estimate_get(answer, CPGD_ESTIMATE_POINT_ERRORS, ROOM, errors));
    must(cpgd_estimate_get(answer, CPGD_ESTIMATE_MASSES, ROOM, masses));
    printf("estimate, %s:\n", cpgd_outcome_name(outcome));
    for (size_t i = 0; i < cpgd_estimate_size(answer, CPGD_ESTIMATE_MASSES); i++)
        printf("  height %.2f at %.2f +- %.2f\n", masses[i], points[i], errors[i]);
    cpgd_estimate_free(answer);
}

static void loop(cpgd_solver *solver)
{
    cpgd_outcome outcome = CPGD_RUNNING;
    double objective = 0;
    must(cpgd_set_lambda(solver, 3));
    while (outcome == CPGD_RUNNING) {
        must(cpgd_step(solver, &outcome));
        must(cpgd_objective(solver, &objective)); /* draw it, log it, or leave the loop */
    }
    printf("%s with %zu peaks, J = %.2f\n", cpgd_outcome_name(outcome), cpgd_particle_count(solver),
           objective);
}

enum { WINDOW = 48 }; /* at its rim, a peak has fallen to 1e-9 */

static int window(void *user, const double *point, ptrdiff_t *origin, double *values,
                  double *slopes)
{
    (void)user;
    *origin = (ptrdiff_t)*point - WINDOW / 2;
    for (ptrdiff_t j = 0; j < WINDOW; j++) {
        const double t = tanh(((double)(*origin + j) - *point) / width);
        values[j] = 1 - t * t;
        if (slopes)
            slopes[j] = 2 * t * values[j] / width;
    }
    return 0;
}

static void solve_faster(void)
{
    const cpgd_local_ops ops = {
        .struct_size = sizeof ops, .window = window, .flags = CPGD_CONCURRENT};
    cpgd_model *model = NULL;
    cpgd_pool *pool = NULL;
    must(cpgd_model_local(&ops, NULL, 1, 1, (size_t[]){SAMPLES}, (size_t[]){WINDOW}, NULL, &model));
    cpgd_solver *solver = pose(model);
    must(cpgd_pool_new(2, &pool));
    must(cpgd_set_pool(solver, pool));
    solve(solver);
    cpgd_solver_free(solver);
    cpgd_pool_free(pool);
    cpgd_model_free(model);
}

int main(void)
{
    const cpgd_model_ops ops = {.struct_size = sizeof ops, .phi = phi, .grad_phi = grad_phi};
    cpgd_model *model = NULL;
    must(cpgd_model_custom(&ops, NULL, 1, SAMPLES, &model)); /* 1 coordinate, SAMPLES features */
    cpgd_solver *solver = pose(model);
    solve(solver);
    estimate(solver);
    loop(solver);
    cpgd_solver_free(solver);
    cpgd_model_free(model);
    solve_faster();
}
