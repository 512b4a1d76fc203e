/* What more particles buy. */
#include "problems.h"

#include <stdlib.h>

/* The largest alpha and beta that are safely stable on the five spikes. */
static const double safe_alpha = 0.01, safe_beta = 0.002;

/* Descends from random points until J - J* is below `goal`, and returns that difference. */
static double descend(const setup *p, size_t m, double ratio, double best, double goal,
                      size_t steps)
{
    const double alpha = fmin(safe_alpha, safe_beta / ratio);
    must(cpgd_start_random(p->solver, m, 1));
    for (size_t step = 0; step < steps && objective(p) - best > goal; step++)
        must(cpgd_step_conic(p->solver, alpha, alpha * ratio));
    return fmax(objective(p) - best, goal);
}

void success_rate(study *s)
{
    s->figure = (plot_figure){
        "Spare particles make failure rare, whatever β/α",
        "Five spikes on the circle, λ = 2. Success is J within 0.1% of J*, from random points.", 1,
        560, 320};
    const double ratios[] = {0.001, 0.01, 0.1, 1, 10};
    const size_t counts[] = {5, 7, 10, 14, 20, 28, 40, 56, 80}, starts = s->small ? 8 : 50;
    setup p = deconvolution(&five_spikes, 2);
    const double best = minimise(&p, NULL), goal = 1e-3 * best;
    double narrow = 0, wide = 1;
    add_panel(s, (plot_axis){"particles m", .log = true},
              (plot_axis){"share of starts that succeed", -0.03, 1.03, false}, "%zu starts each",
              starts);
    for (unsigned k = s->small; k < COUNT_OF(ratios); k += s->small ? 2 : 1) {
        curve *c = add_curve(s, PLOT_LINE, k, "β/α = %g", ratios[k]);
        for (size_t j = 0; j < COUNT_OF(counts); j += s->small ? COUNT_OF(counts) - 1 : 1) {
            size_t good = 0;
            for (size_t start = 0; start < starts; start++)
                good +=
                    descend(&p, counts[j], ratios[k], best, goal, s->small ? 2000 : 10000) <= goal;
            add_point(c, (double)counts[j], (double)good / (double)starts);
        }
        narrow = fmax(narrow, c->y[0]);
        wide = fmin(wide, c->y[c->series->count - 1]);
    }
    add_claim(s, narrow, 0, 0.5, "m = 5: the best share of successes");
    add_claim(s, wide, 0.95, 1, "m = 80: the worst share");
    setup_free(&p);
}

/* Each run as a point, their medians as a line, and the line of the fixed grid. */
typedef struct comparison {
    curve *runs, *medians, *fixed;
} comparison;

static comparison start_panel(study *s, const char *title, plot_axis y, size_t teacher)
{
    add_panel(s, (plot_axis){"particles m", .log = true}, y, "%s", title);
    comparison c;
    c.runs = add_curve(s, PLOT_POINTS, PLOT_SKY, "runs");
    c.medians = add_curve(s, PLOT_LINE, PLOT_BLUE, "median");
    c.fixed = add_curve(s, PLOT_LINE, PLOT_RED, "fixed points");
    curve *size = add_curve(s, PLOT_DASHES, PLOT_BLACK, "teacher");
    add_point(size, (double)teacher, y.low);
    add_point(size, (double)teacher, y.high);
    return c;
}

static int by_value(const void *a, const void *b)
{
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

static void add_median(const comparison *c, size_t m, size_t runs)
{
    double *latest = c->runs->y + c->runs->series->count - runs;
    qsort(latest, runs, sizeof *latest, by_value);
    add_point(c->medians, (double)m, latest[runs / 2]);
}

/* The least m at which a curve is below `level`. */
static double first_below(const curve *c, double level)
{
    for (size_t k = 0; k < c->series->count; k++)
        if (c->y[k] < level)
            return c->x[k];
    return INFINITY;
}

static void judge(study *s, const comparison *c, const char *name, double level, size_t teacher)
{
    const double needed = first_below(c->medians, level);
    add_claim(s, needed / (double)teacher, 1, 4, "%s: m over the teacher's size, to get below %g",
              name, level);
    add_claim(s, first_below(c->fixed, level) / needed, 4, INFINITY,
              "%s: m of fixed points, over that m", name);
}

static void deconvolution_excess(study *s)
{
    const size_t counts[] = {2, 3, 4, 5, 6, 8, 10, 14, 20, 30, 50, 80, 130, 200};
    const size_t runs = s->small ? 3 : 15, steps = s->small ? 1000 : 20000;
    setup p = deconvolution(&five_spikes, 2);
    const double best = minimise(&p, NULL);
    const comparison c = start_panel(s, "Deconvolution, d = 1",
                                     (plot_axis){"J − J*, down to 10⁻⁶", 3e-7, 100, true}, 5);
    for (const size_t *m = counts; m < counts + COUNT_OF(counts); m++) {
        for (size_t run = 0; run < runs; run++)
            add_point(c.runs, (double)*m,
                      descend(&p, *m, safe_beta / safe_alpha, best, 1e-6, steps));
        add_median(&c, *m, runs);
        must(cpgd_start_grid(p.solver, m, 1));
        conic_steps(&p, safe_alpha, 0, steps);
        add_point(c.fixed, (double)*m, objective(&p) - best);
    }
    judge(s, &c, "deconvolution", 1e-3, 5);
    setup_free(&p);
}

/* Gaussian inputs, in a set to learn from and a fresh one to judge by. */
typedef struct lesson {
    size_t inputs, samples;
    cpgd_model *models[2];
    double *y[2], *f;
    dice random;
} lesson;

/* Units whose weights have about the given norm. */
static double *random_units(lesson *l, size_t count, double norm)
{
    double *points = grow(NULL, count * l->inputs, sizeof *points);
    for (size_t e = 0; e < count * l->inputs; e++)
        points[e] = norm * gaussian(&l->random) / sqrt((double)l->inputs);
    return points;
}

static const double teacher_norm = 3;

static void prepare(lesson *l, size_t teacher)
{
    double *units = random_units(l, teacher, teacher_norm), masses[MOST_PARTICLES];
    for (size_t i = 0; i < teacher; i++)
        masses[i] = i % 2 ? -1 : 1;
    l->f = grow(NULL, l->samples, sizeof *l->f);
    for (size_t set = 0; set < 2; set++) {
        double *x = random_units(l, l->samples, sqrt((double)l->inputs));
        l->y[set] = grow(NULL, l->samples, sizeof *l->f);
        must(cpgd_model_network(CPGD_SIGMOID, l->samples, l->inputs, x, &l->models[set]));
        must(cpgd_model_forward(l->models[set], teacher, units, masses, l->y[set]));
        free(x);
    }
    free(units);
}

/* The squared error on fresh data, as a share of that of the zero network. Frees `points`. */
static double fresh_error(lesson *l, size_t m, double *points, const double *masses)
{
    double error = 0, energy = 0;
    must(cpgd_model_forward(l->models[1], m, points, masses, l->f));
    for (size_t k = 0; k < l->samples; k++) {
        error += pow(l->f[k] - l->y[1][k], 2);
        energy += pow(l->y[1][k], 2);
    }
    free(points);
    return error / energy;
}

static double train(lesson *l, const setup *p, size_t m, size_t steps)
{
    double *points = random_units(l, m, 1), masses[MOST_PARTICLES];
    for (size_t i = 0; i < m; i++)
        masses[i] = (i % 2 ? -1 : 1) / (double)m;
    must(cpgd_set_particles(p->solver, m, points, masses));
    for (size_t step = 0; step < steps; step++)
        must(cpgd_step_stochastic(p->solver, 0.03, 4, 256));
    must(cpgd_get_particles(p->solver, m, points, masses));
    return fresh_error(l, m, points, masses);
}

/* Units drawn like the teacher's, with the best output weights: as unpenalised terms, the solver
 * fits those exactly. */
static double fit_fixed(lesson *l, const setup *p, size_t m)
{
    double *points = random_units(l, m, teacher_norm), masses[MOST_PARTICLES];
    double *basis = grow(NULL, l->samples * m, sizeof *basis);
    for (size_t i = 0; i < m; i++) {
        must(cpgd_model_forward(l->models[0], 1, points + i * l->inputs, (double[]){1}, l->f));
        for (size_t k = 0; k < l->samples; k++)
            basis[k * m + i] = l->f[k];
    }
    must(cpgd_set_particles(p->solver, 0, NULL, NULL));
    must(cpgd_set_terms(p->solver, m, NULL, NULL, basis));
    must(cpgd_get_coefficients(p->solver, m, masses));
    must(cpgd_set_terms(p->solver, 0, NULL, NULL, NULL));
    free(basis);
    return fresh_error(l, m, points, masses);
}

static void network_excess(study *s)
{
    enum { MOST_INPUTS = 100 };
    const size_t counts[] = {2, 4, 6, 8, 12, 16, 32, 64, 128, 256};
    const size_t teacher = s->small ? 4 : 8, runs = s->small ? 1 : 5;
    lesson l = {s->small ? 20 : MOST_INPUTS, s->small ? 2000 : 20000, .random = {{4, 5, 6}}};
    double lower[MOST_INPUTS], upper[MOST_INPUTS];
    for (size_t k = 0; k < l.inputs; k++)
        lower[k] = -(upper[k] = 6 * teacher_norm / sqrt((double)l.inputs));
    cpgd_manifold *box;
    must(cpgd_manifold_box(l.inputs, lower, upper, &box));
    prepare(&l, teacher);
    setup p = setup_new(signed_copy(box), l.models[0], l.y[0], 1 / (double)l.samples, 1e-5);
    char title[TEXT];
    snprintf(title, sizeof title, "Sigmoid network, d = %zu", l.inputs);
    const comparison c = start_panel(
        s, title, (plot_axis){"relative squared error on fresh data", 1e-7, 10, true}, teacher);
    for (const size_t *m = counts; m < counts + COUNT_OF(counts) && *m <= 32 * teacher; m++) {
        add_point(c.fixed, (double)*m, fit_fixed(&l, &p, *m));
        if (*m > 4 * teacher)
            continue;
        for (size_t run = 0; run < runs; run++)
            add_point(c.runs, (double)*m, train(&l, &p, *m, s->small ? 2000 : 8000));
        add_median(&c, *m, runs);
    }
    judge(s, &c, "network", 1e-3, teacher);
    setup_free(&p); /* which held the last reference to the first model */
    cpgd_model_free(l.models[1]);
    free(l.y[0]);
    free(l.y[1]);
    free(l.f);
}

void excess_loss(study *s)
{
    s->figure = (plot_figure){
        "The loss falls soon after m passes the teacher's size",
        "Particles that move, from random starts, against the best masses on m fixed points.", 2,
        380, 280};
    deconvolution_excess(s);
    network_excess(s);
}
