/* A model of your own: which decay rates make up a signal? The point is the logarithm of a rate,
 * in which phi is about equally wide everywhere. */
#include <cpgd.h>

#include <math.h>
#include <stdio.h>

enum { TIMES = 60, ROOM = 16 };

static double decay(double log_rate, size_t k)
{
    return exp(log_rate) * 1e-3 * pow(1.18, (double)k);
}

static int phi(void *user, size_t count, const double *points, double *out)
{
    (void)user;
    for (size_t i = 0; i < count; i++)
        for (size_t k = 0; k < TIMES; k++)
            out[i * TIMES + k] = exp(-decay(points[i], k));
    return 0;
}

static int grad_phi(void *user, size_t count, const double *points, double *out)
{
    phi(user, count, points, out);
    for (size_t i = 0; i < count; i++)
        for (size_t k = 0; k < TIMES; k++)
            out[i * TIMES + k] *= -decay(points[i], k);
    return 0;
}

int main(void)
{
    const cpgd_model_ops ops = {.struct_size = sizeof ops, .phi = phi, .grad_phi = grad_phi};
    const double lower = log(0.1), upper = log(200), truth[] = {log(0.8), log(25)};
    double signal[TIMES], points[ROOM], masses[ROOM];
    cpgd_manifold *box = NULL;
    cpgd_model *model = NULL;
    cpgd_loss *loss = NULL;
    cpgd_solver *solver = NULL;
    cpgd_outcome outcome = CPGD_RUNNING;
    const int failed = cpgd_manifold_box(1, &lower, &upper, &box) ||
                       cpgd_model_custom(&ops, NULL, 1, TIMES, &model) ||
                       cpgd_model_forward(model, 2, truth, (double[]){1, 2}, signal) ||
                       cpgd_loss_squared(TIMES, signal, &loss) ||
                       cpgd_solver_new(box, model, loss, 1e-3, &solver) ||
                       cpgd_solve(solver, &outcome) ||
                       cpgd_get_particles(solver, ROOM, points, masses);
    double found = 0;
    for (size_t i = 0; !failed && i < cpgd_particle_count(solver); i++) {
        printf("rate %7.3f, amplitude %.3f\n", exp(points[i]), masses[i]);
        found +=
            fmin(fabs(points[i] - truth[0]), fabs(points[i] - truth[1])) < 0.01 ? masses[i] : 0;
    }
    puts(failed ? cpgd_last_error() : cpgd_outcome_name(outcome));
    cpgd_solver_free(solver);
    cpgd_loss_free(loss);
    cpgd_model_free(model);
    cpgd_manifold_free(box);
    return outcome != CPGD_OPTIMAL || fabs(found - 3) > 0.01;
}
