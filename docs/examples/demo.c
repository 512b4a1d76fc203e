/* Finds point sources in a blurred, noisy image, and prints them against the true ones. The
 * noise and lambda come from the image. With an argument, it also saves the image there as CSV. */
#include <cpgd.h>

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum { SIDE = 48, PIXELS = SIDE * SIDE, SOURCES = 8, MOST_FOUND = 64 };

static const double width = 1.5, noise = 3;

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

/* Prints each true source beside the nearest one found, and returns the largest distance. */
static double compare(size_t count, const double *points, const double *masses)
{
    double worst = 0;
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
    }
    return worst;
}

static void save(const double *image, const char *path)
{
    FILE *file = fopen(path, "w");
    for (size_t k = 0; file && k < PIXELS; k++)
        fprintf(file, "%.4f%c", image[k], (k + 1) % SIDE ? ',' : '\n');
    if (!file || fclose(file) != 0) {
        perror(path);
        exit(EXIT_FAILURE);
    }
}

int main(int argc, char **argv)
{
    cpgd_manifold *box;
    cpgd_model *blur;
    must(cpgd_manifold_box(2, (double[]){0, 0}, (double[]){SIDE, SIDE}, &box));
    must(cpgd_model_gaussian(2, (size_t[]){SIDE, SIDE}, (double[]){width, width}, &blur));

    static double image[PIXELS];
    must(cpgd_model_forward(blur, SOURCES, (const double *)true_points, true_masses, image));
    add_noise(image);
    if (argc > 1)
        save(image, argv[1]);

    cpgd_loss *misfit;
    cpgd_solver *solver;
    cpgd_estimate *estimate;
    cpgd_outcome outcome;
    must(cpgd_loss_squared(PIXELS, image, &misfit));
    must(cpgd_solver_new(box, blur, misfit, 0, &solver));
    must(cpgd_estimate_new(&estimate));
    must(cpgd_estimate_solve(estimate, solver, &outcome));

    double points[2 * MOST_FOUND] = {0}, masses[MOST_FOUND] = {0}, gap;
    const size_t count = cpgd_estimate_size(estimate, CPGD_ESTIMATE_MASSES);
    must(cpgd_estimate_get(estimate, CPGD_ESTIMATE_POINTS, sizeof points / sizeof *points, points));
    must(cpgd_estimate_get(estimate, CPGD_ESTIMATE_MASSES, MOST_FOUND, masses));
    must(cpgd_gap(solver, &gap, NULL));
    printf("%d sources in %d x %d pixels, with a blur of %g pixels and noise of %g\n\n", SOURCES,
           SIDE, SIDE, width, noise);
    const double worst = compare(count, points, masses);
    printf("\nFound %zu sources: %s, with a gap of %.1e.\n", count, cpgd_outcome_name(outcome),
           gap);

    cpgd_estimate_free(estimate);
    cpgd_solver_free(solver);
    cpgd_loss_free(misfit);
    cpgd_model_free(blur);
    cpgd_manifold_free(box);
    return outcome == CPGD_OPTIMAL && count == SOURCES && worst < 0.3 ? EXIT_SUCCESS : EXIT_FAILURE;
}
