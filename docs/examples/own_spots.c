/* A local model of your own: tilted spots in an image, from one callback that fills a window. */
#include <cpgd.h>

#include <math.h>
#include <stdio.h>

enum { SIDE = 48, WIDTH = 20, AREA = WIDTH * WIDTH, SPOTS = 3 };

static int window(void *user, const double *point, ptrdiff_t *origin, double *values,
                  double *slopes)
{
    (void)user;
    origin[0] = lround(point[0]) - WIDTH / 2;
    origin[1] = lround(point[1]) - WIDTH / 2;
    for (ptrdiff_t i = 0, e = 0; i < WIDTH; i++)
        for (ptrdiff_t j = 0; j < WIDTH; j++, e++) {
            const double y = (double)(origin[0] + i) + 0.5 - point[0];
            const double x = (double)(origin[1] + j) + 0.5 - point[1];
            values[e] = exp(-0.4 * y * y - 0.2 * x * y - 0.3 * x * x);
            if (slopes) {
                slopes[e] = values[e] * (0.8 * y + 0.2 * x);
                slopes[AREA + e] = values[e] * (0.6 * x + 0.2 * y);
            }
        }
    return 0;
}

int main(void)
{
    const cpgd_local_ops ops = {.struct_size = sizeof ops, .window = window};
    const size_t shape[] = {SIDE, SIDE}, widths[] = {WIDTH, WIDTH};
    const double truth[] = {1.3, 40.2, 20.5, 21.7, 24.1, 23.9};
    double image[SIDE * SIDE], points[2 * SPOTS], masses[SPOTS];
    cpgd_manifold *box = NULL;
    cpgd_model *model = NULL;
    cpgd_loss *loss = NULL;
    cpgd_solver *solver = NULL;
    cpgd_outcome outcome = CPGD_RUNNING;
    const int failed = cpgd_manifold_box(2, (double[]){0, 0}, (double[]){SIDE, SIDE}, &box) ||
                       cpgd_model_local(&ops, NULL, 2, 2, shape, widths, NULL, &model) ||
                       cpgd_check_model(box, model) ||
                       cpgd_model_forward(model, SPOTS, truth, (double[]){1, 2, 3}, image) ||
                       cpgd_loss_squared(cpgd_model_features(model), image, &loss) ||
                       cpgd_solver_new(box, model, loss, 0.01, &solver) ||
                       cpgd_solve(solver, &outcome) ||
                       cpgd_get_particles(solver, SPOTS, points, masses);
    double found = 0;
    for (size_t i = 0; !failed && i < cpgd_particle_count(solver); i++) {
        printf("row %5.2f, column %5.2f, mass %.2f\n", points[2 * i], points[2 * i + 1], masses[i]);
        found += masses[i];
    }
    puts(failed ? cpgd_last_error() : cpgd_outcome_name(outcome));
    cpgd_solver_free(solver);
    cpgd_loss_free(loss);
    cpgd_model_free(model);
    cpgd_manifold_free(box);
    return outcome != CPGD_OPTIMAL || fabs(found - 6) > 0.02;
}
