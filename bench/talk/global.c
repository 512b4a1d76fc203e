/* From a start that covers the circle. */
#include "problems.h"

#include <stdlib.h>

static double slope_of_last_decade(const curve *c)
{
    const size_t last = c->series->count - 1;
    size_t first = last;
    while (c->x[first] > c->x[last] / 10)
        first--;
    return log(c->y[last] / c->y[first]) / log(c->x[last] / c->x[first]);
}

/* Each method's step is the reciprocal of its largest curvature: m for masses on a grid of m, and
 * 4 |phi|^2 times the mass for their logarithms. */
void mirror_descent(study *s)
{
    s->figure = (plot_figure){
        "Multiplicative steps find a spike faster than additive ones",
        "One spike on the circle, from an even grid. Each step is 1 / its largest curvature.", 1,
        560, 320};
    const spikes one = {1, 3, 1, (double[]){2}, (double[]){1}};
    const size_t m = s->small ? 384 : 1024, steps = s->small ? 2000 : 20000;
    setup p = deconvolution(&one, 1);
    const double best = minimise(&p, NULL), alpha = 1.0 / (4 * 7);
    const char *names[] = {"mirror descent (p = 2, β = 0)", "p = 1, β = 0",
                           "conic (p = 2, β = α / 2)"};
    curve *curves[3];
    add_panel(s, (plot_axis){"step t", 1, (double)steps, true},
              (plot_axis){"J − J*", 1e-5, 10, true}, "λ = 1, m = %zu", m);
    for (unsigned k = 0; k < 3; k++) {
        curves[k] = add_curve(s, PLOT_LINE, k, "%s", names[k]);
        must(cpgd_start_grid(p.solver, &m, 1));
        for (size_t step = 1, due = 1; step <= steps && objective(&p) - best > 1e-7; step++) {
            must(k == 0   ? cpgd_step_mirror(p.solver, alpha)
                 : k == 1 ? cpgd_step_additive(p.solver, 1 / (double)m, 0)
                          : cpgd_step_conic(p.solver, alpha, alpha / 2));
            if (step == due || step == steps) {
                add_point(curves[k], (double)step, objective(&p) - best);
                due += 1 + due / 8;
            }
        }
    }
    curve *bound = add_curve(s, PLOT_DASHES, PLOT_BLACK, "2 log(t) / t");
    const size_t last = curves[0]->series->count - 1;
    for (size_t k = 2; k <= last; k++)
        add_point(bound, curves[0]->x[k], 2 * log(curves[0]->x[k]) / curves[0]->x[k]);
    add_claim(s, slope_of_last_decade(curves[0]), -1.15, -0.85,
              "mirror descent: slope over the last decade");
    add_claim(s, slope_of_last_decade(curves[1]), -0.8, -0.5, "p = 1: the same");
    add_claim(s, curves[1]->y[last] / curves[0]->y[last], 2, INFINITY,
              "J − J* of p = 1 over that of mirror descent");
    setup_free(&p);
}

enum { TIMES = 40, COMPARED = 8 };

/* Follows the flow from the present measure. It keeps a few of the measures that it passes in
 * `limit`, or else returns the largest distance to those. */
static double follow(const setup *p, curve *values, cloud *limit, bool keep)
{
    double largest = 0;
    for (size_t k = 0; k <= TIMES; k++) {
        if (values)
            add_point(values, (double)k, objective(p));
        if (k % COMPARED == 0 && keep)
            get_cloud(p, &limit[k / COMPARED]);
        else if (k % COMPARED == 0)
            largest = fmax(largest, distance_to(p, &limit[k / COMPARED]));
        must(cpgd_step_flow(p->solver, 0.002, 0.0005, 1));
    }
    return largest;
}

void many_particles(study *s)
{
    s->figure =
        (plot_figure){"The flow of m particles converges as m grows",
                      "Five spikes on the circle, λ = 2, α = 0.002, β = 0.0005.", 2, 380, 280};
    const size_t most = s->small ? 320 : 1024, draws = s->small ? 2 : 30;
    setup p = deconvolution(&five_spikes, 2);
    cloud *limit = grow(NULL, TIMES / COMPARED + 1, sizeof *limit);
    must(cpgd_set_flow_tolerance(p.solver, 1e-6));
    add_panel(s, (plot_axis){.label = "time"}, (plot_axis){.label = "J"}, "From random points");
    curve *values[3];
    for (unsigned k = 0; k < 3; k++)
        values[k] = add_curve(s, PLOT_LINE, k, "m = %d", 8 << 2 * k);
    must(cpgd_start_grid(p.solver, &most, 0.5));
    follow(&p, add_curve(s, PLOT_DASHES, PLOT_BLACK, "m = %zu", most), limit, true);
    add_panel(s, (plot_axis){"m", .log = true},
              (plot_axis){"largest flat distance / mass", .log = true}, "To the flow of %zu", most);
    curve *grid = add_curve(s, PLOT_LINE, PLOT_BLUE, "grid");
    curve *random = add_curve(s, PLOT_LINE, PLOT_RED, "random");
    for (size_t k = 0, m = 8; m <= (s->small ? 128 : 256); k++, m *= 2) {
        must(cpgd_start_grid(p.solver, &m, 0.5));
        add_point(grid, (double)m, follow(&p, NULL, limit, false));
        double mean = 0;
        for (size_t draw = 0; draw < draws; draw++) {
            must(cpgd_start_random(p.solver, m, 0.5));
            mean += follow(&p, !draw && k % 2 == 0 && k < 6 ? values[k / 2] : NULL, limit, false) /
                    (double)draws;
        }
        add_point(random, (double)m, mean);
    }
    add_claim(s, slope_of_last_decade(grid), -1.2, -0.8,
              "slope of the distance against m, from a grid");
    add_claim(s, slope_of_last_decade(random), -0.8, -0.3, "the same from random points");
    free(limit);
    setup_free(&p);
}

/* Against the uniform probability. Particles on a circle keep their order. Where they have
 * drawn far apart this errs upwards, which only makes the claim harder to meet. */
static double least_density(const cloud *nu)
{
    double least = INFINITY;
    for (size_t i = 0; i < nu->count; i++) {
        const size_t next = (i + 1) % nu->count;
        const double apart = fabs(remainder(nu->points[next] - nu->points[i], 2 * M_PI));
        least = fmin(least, M_PI * (nu->masses[i] + nu->masses[next]) / apart);
    }
    return least;
}

/* With E = J - J*, M the mass of the measure plus that of the minimiser, and n frequencies,
 * E <= M max |J'| <= M sqrt(n) |J'|, in the norm of L2. The flow lowers E at a rate of at least
 * 4 eta |J'|^2, so E <= n M^2 / (4 eta t). Its geometric mean with E(0) is C / sqrt(eta t). */
static void density_runs(study *s, const spikes *truth, double lambda, const char *name)
{
    enum { RATIOS = 4, SAMPLES = 40 };
    const double ratios[RATIOS] = {0, 0.1, 1, 10}, end = s->small ? 1 : 10;
    const size_t m = s->small ? 128 : 512;
    setup p = deconvolution(truth, lambda);
    cloud nu;
    const double best = lambda > 0 ? minimise(&p, NULL) : 0;
    double densities[RATIOS][SAMPLES], eta[SAMPLES], mass = 0, truth_mass = 0, initial = 0,
                                                     worst = 0;
    for (size_t i = 0; i < truth->count; i++) /* no less than the minimiser's */
        truth_mass += truth->masses[i];
    const plot_axis time = {"αt", 1e-3, end, true};
    curve *excess[RATIOS];
    add_panel(s, time, (plot_axis){"J − J*", 1e-6, 1e4, true}, "%s", name);
    for (unsigned k = 0; k < RATIOS; k++) {
        excess[k] = add_curve(s, PLOT_LINE, k, "β/α = %g", ratios[k]);
        must(cpgd_start_grid(p.solver, &m, 1));
        initial = objective(&p) - best;
        for (size_t j = 0; j < SAMPLES; j++) {
            const double t = 1e-3 * pow(1e3 * end, (double)j / (SAMPLES - 1));
            must(cpgd_step_flow(p.solver, 1, ratios[k], t - (j ? excess[k]->x[j - 1] : 0)));
            add_point(excess[k], t, objective(&p) - best);
            get_cloud(&p, &nu);
            mass = fmax(mass, total_mass(&nu));
            densities[k][j] = fmin(least_density(&nu), j ? densities[k][j - 1] : 1);
            eta[j] = k ? fmin(eta[j], densities[k][j]) : densities[k][j];
        }
    }
    const double constant =
        (mass + truth_mass) * sqrt(initial * (double)(2 * truth->cutoff + 1) / 4);
    curve *bound = add_curve(s, PLOT_DASHES, PLOT_BLACK, "C / √(ηt)");
    add_panel(s, time, (plot_axis){"η", 1e-4, 2, true}, "The least density so far");
    for (unsigned k = 0; k < RATIOS; k++) {
        curve *c = add_curve(s, PLOT_LINE, k, NULL);
        for (size_t j = 0; j < SAMPLES; j++) {
            const double t = excess[k]->x[j];
            add_point(c, t, densities[k][j]);
            worst = fmax(worst, excess[k]->y[j] * sqrt(densities[k][j] * t) / constant);
            if (!k)
                add_point(bound, t, constant / sqrt(eta[j] * t));
        }
    }
    add_claim(s, worst, 0, 1, "%s: largest (J − J*) √(ηt) / C", name);
    if (lambda == 0)
        add_claim(s, eta[SAMPLES - 1], 0.01, 1, "%s: least density", name);
    setup_free(&p);
}

void any_ratio(study *s)
{
    s->figure =
        (plot_figure){"For any β/α, J − J* stays under C / √(ηt) while the density is above η",
                      "The flow on the circle. C is derived, not fitted; the dashed line takes the "
                      "least η of the four runs.",
                      2, 380, 230};
    double points[10] = {1.5, 4}, masses[10] = {0.6, 0.4};
    for (size_t i = 2; i < 10; i++) { /* to the kernel, these eight are a uniform density */
        points[i] = M_PI / 4 * (double)i;
        masses[i] = 1.0 / 8;
    }
    density_runs(s, &(spikes){1, 3, 10, points, masses}, 0, "Two spikes on a background, λ = 0");
    density_runs(s, &(spikes){1, 3, 2, points, masses}, 0.5, "Two spikes alone, λ = 0.5");
}
