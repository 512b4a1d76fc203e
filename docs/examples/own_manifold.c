/* A manifold of your own: sources may lie only in a round aperture of an image. One of them is
 * really outside, and ends on the rim. */
#include <cpgd.h>

#include <math.h>
#include <stdio.h>

enum { SIDE = 24, PIXELS = SIDE * SIDE, ROOM = 16 };

static const double centre = 12, radius = 8;

/* The disc is flat, so a gradient is Riemannian already. */
static int project(void *user, size_t count, const double *points, double *vectors)
{
    (void)user, (void)count, (void)points, (void)vectors;
    return 0;
}

static int retract(void *user, size_t count, double *points, const double *vectors)
{
    (void)user;
    for (size_t e = 0; e < 2 * count; e += 2) {
        const double y = points[e] + vectors[e] - centre,
                     x = points[e + 1] + vectors[e + 1] - centre;
        const double shrink = radius / fmax(hypot(y, x), radius);
        points[e] = centre + shrink * y;
        points[e + 1] = centre + shrink * x;
    }
    return 0;
}

static int sample(void *user, size_t count, const double *uniform, double *points)
{
    (void)user;
    for (size_t e = 0; e < 2 * count; e += 2) {
        points[e] = centre + radius * uniform[e] * sin(2 * M_PI * uniform[e + 1]);
        points[e + 1] = centre + radius * uniform[e] * cos(2 * M_PI * uniform[e + 1]);
    }
    return 0;
}

int main(void)
{
    const cpgd_manifold_ops ops = {
        .struct_size = sizeof ops, .project = project, .retract = retract, .sample = sample};
    const double truth[] = {9.5, 10.25, 12, 20.5}, wanted[] = {9.5, 10.25, 12, 20};
    double image[PIXELS], points[2 * ROOM], masses[ROOM];
    cpgd_manifold *disc = NULL;
    cpgd_model *blur = NULL;
    cpgd_loss *loss = NULL;
    cpgd_solver *solver = NULL;
    cpgd_outcome outcome = CPGD_RUNNING;
    const int failed =
        cpgd_manifold_custom(&ops, NULL, 2, 2, &disc) ||
        cpgd_model_gaussian(2, (size_t[]){SIDE, SIDE}, (double[]){1.5, 1.5}, &blur) ||
        cpgd_model_forward(blur, 2, truth, (double[]){100, 80}, image) ||
        cpgd_loss_squared(PIXELS, image, &loss) ||
        cpgd_solver_new(disc, blur, loss, 0.2, &solver) || cpgd_solve(solver, &outcome) ||
        cpgd_get_particles(solver, ROOM, points, masses);
    size_t right = 0;
    for (size_t i = 0; !failed && i < cpgd_particle_count(solver); i++) {
        const double y = points[2 * i], x = points[2 * i + 1];
        printf("y %6.3f, x %6.3f, mass %.1f\n", y, x, masses[i]);
        right +=
            fmin(hypot(y - wanted[0], x - wanted[1]), hypot(y - wanted[2], x - wanted[3])) < 0.01;
    }
    puts(failed ? cpgd_last_error() : cpgd_outcome_name(outcome));
    cpgd_solver_free(solver);
    cpgd_loss_free(loss);
    cpgd_model_free(blur);
    cpgd_manifold_free(disc);
    return outcome != CPGD_OPTIMAL || right != 2;
}
