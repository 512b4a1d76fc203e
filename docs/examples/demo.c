/* Finds point sources in a blurred, noisy image, and prints them against the true ones. */
#include <cpgd.h>

#include <math.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>

enum { SIDE = 48, PIXELS = SIDE * SIDE, SOURCES = 8, MOST_FOUND = 64 };

static const double width = 1.5, noise = 1;

/* (y, x) in pixels. The last two are closer than the full width of the blur at half its height. */
static const double true_points[SOURCES][2] = {{6.3, 9.8},   {10.6, 36.2}, {19.4, 21.7},
                                               {27.9, 41.5}, {33.2, 7.1},  {42.7, 18.4},
                                               {37.4, 30.6}, {39.1, 33.3}};
static const double true_masses[SOURCES] = {900, 650, 1200, 400, 750, 500, 1000, 850};

static void must(cpgd_status status)
{
    if (status != CPGD_OK) {
        fprintf(stderr, "%s\n", cpgd_last_error());
        exit(EXIT_FAILURE);
    }
}

/* A sum of twelve uniform numbers is close to a normal one. */
static void add_noise(double *image)
{
    for (size_t k = 0; k < PIXELS; k++)
        for (int draw = 0; draw < 12; draw++)
            image[k] += noise * (drand48() - 0.5);
}

/* Prints each true source beside the nearest one found, then the others found, and returns the
 * largest distance. */
static double compare(size_t count, const double *points, const double *masses)
{
    double worst = 0;
    bool matched[MOST_FOUND] = {false};
    printf("%22s %24s\n", "true", "found");
    printf("%7s %7s %6s   %7s %7s %6s %10s\n", "y", "x", "mass", "y", "x", "mass", "distance");
    for (size_t i = 0; i < SOURCES; i++) {
        const double *truth = true_points[i];
        size_t nearest = 0;
        double least = INFINITY;
        for (size_t j = 0; j < count; j++) {
            const double distance = hypot(points[2 * j] - truth[0], points[2 * j + 1] - truth[1]);
            if (distance < least) {
                least = distance;
                nearest = j;
            }
        }
        printf("%7.3f %7.3f %6.0f   %7.3f %7.3f %6.0f %10.3f\n", truth[0], truth[1], true_masses[i],
               points[2 * nearest], points[2 * nearest + 1], masses[nearest], least);
        worst = fmax(worst, least);
        matched[nearest] = true;
    }
    for (size_t j = 0; j < count; j++)
        if (!matched[j])
            printf("%22s   %7.3f %7.3f %6.0f\n", "none", points[2 * j], points[2 * j + 1],
                   masses[j]);
    return worst;
}

int main(void)
{
    cpgd_manifold *box;
    cpgd_model *blur;
    must(cpgd_manifold_box(2, (double[]){0, 0}, (double[]){SIDE, SIDE}, &box));
    must(cpgd_model_gaussian(2, (size_t[]){SIDE, SIDE}, (double[]){width, width}, &blur));

    static double image[PIXELS];
    must(cpgd_model_forward(blur, SOURCES, (const double *)true_points, true_masses, image));
    add_noise(image);

    /* Noise moves <phi, image> by noise |phi|; five times that keeps false sources out. */
    const double lambda = 5 * noise / (2 * sqrt(M_PI) * width);
    cpgd_loss *misfit;
    cpgd_solver *solver;
    cpgd_outcome outcome;
    must(cpgd_loss_squared(PIXELS, image, &misfit));
    must(cpgd_solver_new(box, blur, misfit, lambda, &solver));
    must(cpgd_solve(solver, &outcome));

    double points[2 * MOST_FOUND] = {0}, masses[MOST_FOUND] = {0}, gap;
    const size_t count = cpgd_particle_count(solver);
    must(cpgd_get_particles(solver, MOST_FOUND, points, masses));
    must(cpgd_gap(solver, &gap, NULL));
    printf("%d sources in %d x %d pixels, with a blur of %g pixels and noise of %g\n\n", SOURCES,
           SIDE, SIDE, width, noise);
    const double worst = compare(count, points, masses);
    printf("\nFound %zu sources: %s, with a gap of %.1e.\n", count, cpgd_outcome_name(outcome),
           gap);
    puts(
        "The penalty takes a little from each mass, and may leave a faint source in a close pair.");

    cpgd_solver_free(solver);
    cpgd_loss_free(misfit);
    cpgd_model_free(blur);
    cpgd_manifold_free(box);
    return outcome == CPGD_OPTIMAL && worst < 0.2 ? EXIT_SUCCESS : EXIT_FAILURE;
}
