/* A user of the installed package, valid as C99 and as C++17. It fits one spike on the circle from
 * its first WAVES Fourier coefficients. As |phi|^2 = WAVES everywhere, the minimiser is that spike
 * with its mass less lambda / WAVES. */
#include <cpgd.h>

#include <math.h>
#include <stdio.h>
#include <string.h>

enum { WAVES = 3, FEATURES = 2 * WAVES };

static void waves(size_t count, const double *points, int order, double *out)
{
    for (size_t i = 0; i < count; i++)
        for (int k = 1; k <= WAVES; k++) {
            const double c = cos(k * points[i]), s = sin(k * points[i]);
            *out++ = order ? -k * s : c;
            *out++ = order ? k * c : s;
        }
}

static int phi(void *user, size_t count, const double *points, double *out)
{
    (void)user;
    waves(count, points, 0, out);
    return 0;
}

static int grad_phi(void *user, size_t count, const double *points, double *out)
{
    (void)user;
    waves(count, points, 1, out);
    return 0;
}

int main(void)
{
    const double place = 1, lambda = 0.3;
    double data[FEATURES], point = 0, mass = 0;
    waves(1, &place, 0, data);

    cpgd_model_ops ops;
    memset(&ops, 0, sizeof ops);
    ops.struct_size = sizeof ops;
    ops.phi = phi;
    ops.grad_phi = grad_phi;

    cpgd_manifold *circle = NULL;
    cpgd_model *model = NULL;
    cpgd_loss *loss = NULL;
    cpgd_pool *pool = NULL;
    cpgd_solver *solver = NULL;
    cpgd_outcome outcome = CPGD_RUNNING;
    if (cpgd_manifold_torus(1, &circle) || cpgd_model_custom(&ops, NULL, 1, FEATURES, &model) ||
        cpgd_loss_squared(FEATURES, data, &loss) || cpgd_pool_new(2, &pool) ||
        cpgd_solver_new(circle, model, loss, lambda, &solver) || cpgd_set_pool(solver, pool) ||
        cpgd_solve(solver, &outcome) || cpgd_get_particles(solver, 1, &point, &mass))
        puts(cpgd_last_error());
    cpgd_solver_free(solver);
    cpgd_pool_free(pool);
    cpgd_loss_free(loss);
    cpgd_model_free(model);
    cpgd_manifold_free(circle);

    printf("libcpgd %s: %s, mass %g at %g\n", cpgd_version(), cpgd_outcome_name(outcome), mass,
           point);
    return !(outcome == CPGD_OPTIMAL && fabs(point - place) < 1e-5 &&
             fabs(mass - (1 - lambda / WAVES)) < 1e-5);
}
