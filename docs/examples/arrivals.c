/* Two plane waves reach a line of antennas from within one beam of each other. Their complex
 * strengths change from snapshot to snapshot, and their angles do not. */
#include <complex.h>
#include <cpgd.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum { ANTENNAS = 16, SNAPSHOTS = 10, SAMPLES = ANTENNAS * SNAPSHOTS, MOST_WAVES = 8 };

#define CHECK(call)                                                                                \
    if ((call) != CPGD_OK) {                                                                       \
        fprintf(stderr, "%s\n", cpgd_last_error());                                                \
        exit(1);                                                                                   \
    }

/* A point is the step in phase from one antenna to the next. */
static int phi(void *user, size_t count, const double *points, double *out)
{
    (void)user;
    for (size_t i = 0; i < count; i++)
        for (int k = 0; k < ANTENNAS; k++)
            ((double complex *)out)[i * ANTENNAS + k] = cexp(I * k * points[i]);
    return 0;
}

static int grad_phi(void *user, size_t count, const double *points, double *out)
{
    phi(user, count, points, out);
    for (size_t e = 0; e < count * ANTENNAS; e++)
        ((double complex *)out)[e] *= I * (double)(e % ANTENNAS);
    return 0;
}

int main(void)
{
    double complex data[SNAPSHOTS][ANTENNAS], strengths[MOST_WAVES][SNAPSHOTS];
    for (int s = 0; s < SNAPSHOTS; s++)
        for (int k = 0; k < ANTENNAS; k++) {
            const double complex noise = 0.05 * cexp(I * pow(s * ANTENNAS + k, 2.5));
            data[s][k] = cexp(I * (1.0 * k + s)) + 2 * cexp(I * (1.2 * k - s * s)) + noise;
        }

    const cpgd_model_ops ops = {.struct_size = sizeof ops, .phi = phi, .grad_phi = grad_phi};
    cpgd_manifold *circle;
    cpgd_model *model;
    cpgd_loss *loss;
    cpgd_solver *solver;
    cpgd_estimate *estimate;
    cpgd_outcome outcome;
    CHECK(cpgd_manifold_torus(1, &circle));
    CHECK(cpgd_model_custom(&ops, NULL, 1, 2 * (size_t)ANTENNAS, &model));
    CHECK(cpgd_loss_squared(2 * (size_t)SAMPLES, (double *)data, &loss));
    CHECK(cpgd_solver_with_amplitudes(circle, model, 1, SNAPSHOTS, CPGD_COMPLEX, loss, 0, &solver));
    CHECK(cpgd_estimate_new(&estimate));
    CHECK(cpgd_estimate_solve(estimate, solver, &outcome)); /* which chooses lambda */

    double steps[MOST_WAVES], errors[MOST_WAVES];
    const size_t count = cpgd_estimate_size(estimate, CPGD_ESTIMATE_POINTS);
    CHECK(cpgd_estimate_get(estimate, CPGD_ESTIMATE_POINTS, MOST_WAVES, steps));
    CHECK(cpgd_estimate_get(estimate, CPGD_ESTIMATE_POINT_ERRORS, MOST_WAVES, errors));
    CHECK(cpgd_estimate_get(estimate, CPGD_ESTIMATE_AMPLITUDES, sizeof strengths / sizeof(double),
                            (double *)strengths));
    for (size_t i = 0; i < count; i++)
        printf("step %.4f +- %.4f, first strength %.2f%+.2fi\n", steps[i], errors[i],
               creal(strengths[i][0]), cimag(strengths[i][0]));

    cpgd_estimate_free(estimate);
    cpgd_solver_free(solver);
    cpgd_loss_free(loss);
    cpgd_model_free(model);
    cpgd_manifold_free(circle);
    return !(outcome == CPGD_OPTIMAL && count == 2 && fabs(fabs(steps[0] - steps[1]) - 0.2) < 0.01);
}
