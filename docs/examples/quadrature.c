/* Of all measures on [-1, 1] that integrate 1, x, ..., x^5 as dx does, the one with the least
 * integral of x^6 is Gauss's rule with three nodes. */
#include <cpgd.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum { NODES = 3, POWERS = 2 * NODES + 1 };

#define CHECK(call)                                                                                \
    if ((call) != CPGD_OK) {                                                                       \
        fprintf(stderr, "%s\n", cpgd_last_error());                                                \
        exit(1);                                                                                   \
    }

static int phi(void *user, size_t count, const double *points, double *out)
{
    (void)user;
    for (size_t i = 0; i < count; i++)
        for (int k = 0; k < POWERS; k++)
            *out++ = pow(points[i], k);
    return 0;
}

static int grad_phi(void *user, size_t count, const double *points, double *out)
{
    (void)user;
    for (size_t i = 0; i < count; i++)
        for (int k = 0; k < POWERS; k++)
            *out++ = k ? k * pow(points[i], k - 1) : 0;
    return 0;
}

int main(void)
{
    const double costs[POWERS] = {[POWERS - 1] = 1};
    const double lower[POWERS] = {2, 0, 2 / 3.0, 0, 2 / 5.0, 0, -INFINITY};
    const double upper[POWERS] = {2, 0, 2 / 3.0, 0, 2 / 5.0, 0, INFINITY};
    const cpgd_model_ops ops = {.struct_size = sizeof ops, .phi = phi, .grad_phi = grad_phi};
    cpgd_manifold *interval;
    cpgd_model *model;
    cpgd_loss *loss;
    cpgd_solver *solver;
    cpgd_outcome outcome;
    CHECK(cpgd_manifold_box(1, (double[]){-1}, (double[]){1}, &interval));
    CHECK(cpgd_model_custom(&ops, NULL, 1, POWERS, &model));
    CHECK(cpgd_loss_linear(POWERS, costs, &loss));
    CHECK(cpgd_solver_new(interval, model, loss, 0, &solver));
    CHECK(cpgd_set_constraints(solver, NULL, lower, upper));
    CHECK(cpgd_solve(solver, &outcome));

    double nodes[NODES], weights[NODES], error = 0;
    CHECK(cpgd_get_particles(solver, NODES, nodes, weights));
    for (size_t i = 0; i < cpgd_particle_count(solver); i++) {
        printf("node %+.10f, weight %.10f\n", nodes[i], weights[i]);
        error += fabs(5 * pow(nodes[i], 3) - 3 * nodes[i]);
    }

    cpgd_solver_free(solver);
    cpgd_loss_free(loss);
    cpgd_model_free(model);
    cpgd_manifold_free(interval);
    return !(outcome == CPGD_OPTIMAL && error < 1e-9);
}
