/* Near the optimum of the three spikes on the 2-torus. */
#include "problems.h"

static const double step_size = 0.01; /* both alpha and beta */
static const double resolved = 1e-11; /* J - J* is clear of rounding above this */

/* A particle near each spike and then more near the first, or for 100 an even grid. */
static void start(const setup *p, size_t m)
{
    if (m == 100) {
        must(cpgd_start_grid(p->solver, (size_t[]){10, 10}, 0.25));
        return;
    }
    cloud nu = {.count = m};
    for (size_t i = 0; i < m; i++) {
        nu.points[2 * i] = three_spikes.points[i % 3 * 2] + 0.4 * cos(1 + (double)i);
        nu.points[2 * i + 1] = three_spikes.points[i % 3 * 2 + 1] + 0.4 * sin(1 + (double)i);
        nu.masses[i] = 0.25 / (double)m;
    }
    set_cloud(p, &nu);
}

/* The fall of log(J - J*) in a step, over the last quarter of a curve or the one before. */
static double rate_of(const curve *c, size_t quarters_back)
{
    const size_t quarter = c->series->count / 4,
                 last = c->series->count - 1 - quarters_back * quarter;
    return log(c->y[last - quarter] / c->y[last]) / (c->x[last] - c->x[last - quarter]);
}

void local_rate(study *s)
{
    s->figure =
        (plot_figure){"The local rate is exponential, and with spare particles it grows with λ",
                      "Three spikes on the 2-torus; conic steps with α = β = 0.01.", 3, 270, 270};
    const double lambdas[] = {0, 1, 4};
    const size_t counts[] = {3, 4, 100}, steps = 3000;
    const curve *curves[3][3];
    double bend = 1;
    for (size_t l = 0; l < 3; l++) {
        setup p = deconvolution(&three_spikes, lambdas[l]);
        const double best = l ? minimise(&p, NULL) : 0;
        add_panel(s, (plot_axis){"step", 0, (double)steps, false},
                  (plot_axis){"J − J*", resolved, 100, true}, "λ = %g", lambdas[l]);
        for (unsigned k = 0; k < 3; k++) {
            curve *c = add_curve(s, PLOT_LINE, k, "m = %zu", counts[k]);
            start(&p, counts[k]);
            for (size_t step = 0; step <= steps && objective(&p) - best > resolved; step += 4) {
                add_point(c, (double)step, objective(&p) - best);
                conic_steps(&p, step_size, step_size, 4);
            }
            curves[l][k] = c;
            bend = l ? fmin(bend, rate_of(c, 0) / rate_of(c, 1)) : bend;
        }
        if (l == 1)
            add_claim(s, fabs(best / 2.76657880708189 - 1), 0, 1e-12,
                      "error of J* against SciPy's");
        setup_free(&p);
    }
    add_claim(s, bend, 0.95, 1, "λ > 0: least rate in the last quarter over that in the third");
    add_claim(s, rate_of(curves[0][2], 0) / rate_of(curves[0][2], 1), 0, 0.85,
              "the same for λ = 0, m = 100");
    add_claim(s, rate_of(curves[2][2], 0) / rate_of(curves[1][2], 0), 2, 6,
              "m = 100: rate at λ = 4 over λ = 1");
    add_claim(s, rate_of(curves[1][0], 0) / rate_of(curves[1][2], 0), 2, INFINITY,
              "λ = 1: rate of m = 3 over m = 100");
}

/* Up to four particles about `size` from each atom, and one with the mass size^2 anywhere. */
static void perturb(const cloud *optimum, double size, dice *d, cloud *nu)
{
    nu->count = 0;
    for (size_t i = 0; i < optimum->count; i++) {
        const size_t parts = 1 + (size_t)(fabs(gaussian(d)) * 100) % 4;
        for (size_t part = 0; part < parts; part++) {
            for (size_t k = 0; k < 2; k++)
                nu->points[2 * nu->count + k] = optimum->points[2 * i + k] + size * gaussian(d);
            nu->masses[nu->count++] = optimum->masses[i] / (double)parts * exp(size * gaussian(d));
        }
    }
    for (size_t k = 0; k < 2; k++)
        nu->points[2 * nu->count + k] = 10 * gaussian(d);
    nu->masses[nu->count++] = size * size;
}

/* The optimum in a solver of its own, and the measure under study in another. */
typedef struct vicinity {
    setup optimum, near;
    double best;
} vicinity;

typedef double gauge(const vicinity *v, double excess);

/* The extremes of a quantity, by how close the measure is. */
typedef struct extremes {
    double least, most_far, most_near;
} extremes;

static bool record(const vicinity *v, gauge *measure, curve *c, extremes *seen)
{
    const double excess = objective(&v->near) - v->best;
    if (excess < 100 * resolved)
        return false;
    const double value = measure(v, excess);
    add_point(c, excess, value);
    seen->least = excess < 1e-2 ? fmin(seen->least, value) : seen->least;
    seen->most_far = excess > 1e-3 && excess < 1e-1 ? fmax(seen->most_far, value) : seen->most_far;
    seen->most_near = excess < 1e-7 ? fmax(seen->most_near, value) : seen->most_near;
    return true;
}

/* Plots a quantity against J - J*, for random measures and along two descents. */
static extremes survey(study *s, vicinity *v, gauge *measure, plot_axis y)
{
    cloud optimum, nu;
    extremes seen = {INFINITY, NAN, NAN};
    dice d = {{1, 2, 3}};
    *v = (vicinity){deconvolution(&three_spikes, 1), deconvolution(&three_spikes, 1), 0};
    v->best = minimise(&v->optimum, &optimum);
    add_panel(s, (plot_axis){"J − J*", 100 * resolved, 1, true}, y, "Three spikes, λ = 1");
    curve *c = add_curve(s, PLOT_POINTS, PLOT_GREY, "random measures");
    for (int k = 0; k < 300; k++) {
        perturb(&optimum, pow(10, -1 - k / 70.0), &d, &nu);
        set_cloud(&v->near, &nu);
        record(v, measure, c, &seen);
    }
    for (unsigned k = 1; k < 3; k++) {
        const size_t m = k == 1 ? 4 : 100;
        c = add_curve(s, PLOT_LINE, k, "descent, m = %zu", m);
        start(&v->near, m);
        for (size_t turn = 0; turn < 200 && record(v, measure, c, &seen); turn++)
            conic_steps(&v->near, step_size, step_size, 1 + turn);
    }
    return seen;
}

static double sharpness_ratio(const vicinity *v, double excess)
{
    double norm;
    must(cpgd_squared_gradient_norm(v->near.solver, 1, 1, &norm));
    return norm / excess;
}

/* Particles spread about an atom give the ratio 2 H, and a stray one in another valley 4 J'. */
void sharpness(study *s)
{
    s->figure = (plot_figure){
        "The objective is sharp near its optimum",
        "The squared gradient norm (α = β = 1) stays above a constant times J − J*.", 1, 560, 320};
    vicinity v;
    const extremes seen =
        survey(s, &v, sharpness_ratio, (plot_axis){"‖gradient‖² / (J − J*)", 0.1, 1000, true});
    double curvatures[3], slack, interaction;
    must(cpgd_least_curvatures(v.optimum.solver, 3, curvatures));
    must(cpgd_slackness(v.optimum.solver, &slack, NULL));
    must(cpgd_least_interaction(v.optimum.solver, &interaction, NULL));
    const double curvature = fmin(fmin(curvatures[0], curvatures[1]), curvatures[2]);
    const double floor = fmin(2 * curvature, 4 * slack);
    curve *line = add_curve(s, PLOT_DASHES, PLOT_BLACK, "predicted limit");
    add_point(line, resolved, floor);
    add_point(line, 1, floor);
    add_claim(s, curvature, 0.01, INFINITY, "least eigenvalue of any H");
    add_claim(s, interaction, 0.01, INFINITY, "least eigenvalue of K");
    add_claim(s, slack, 0.01, INFINITY, "slack");
    add_claim(s, seen.least, floor / 2, 2 * floor, "least ratio below J − J* = 0.01");
    setup_free(&v.optimum);
    setup_free(&v.near);
}

static double expansion_error(const vicinity *v, double excess)
{
    cloud nu;
    double parts[3];
    get_cloud(&v->near, &nu);
    must(cpgd_local_expansion(v->optimum.solver, 0.3, nu.count, nu.points, nu.masses, parts));
    return fabs((parts[0] + parts[1] + parts[2]) / excess - 1);
}

void local_expansion(study *s)
{
    s->figure = (plot_figure){
        "The local expansion becomes exact at the optimum",
        "Biases, covariances and the mass outside, with groups of radius 0.3.", 1, 560, 320};
    vicinity v;
    const extremes seen =
        survey(s, &v, expansion_error, (plot_axis){"relative error", 1e-7, 1000, true});
    curve *line = add_curve(s, PLOT_DASHES, PLOT_BLACK, "√(J − J*)");
    add_point(line, resolved, sqrt(resolved));
    add_point(line, 1, 1);
    add_claim(s, seen.most_near, 0, 1e-2, "largest relative error below J − J* = 1e-7");
    add_claim(s, seen.most_far / seen.most_near, 30, INFINITY, "that from 0.001 to 0.1, over it");
    setup_free(&v.optimum);
    setup_free(&v.near);
}
