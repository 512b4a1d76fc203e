/* Where the particles go. */
#include "problems.h"

#include <stdlib.h>

enum { FRAMES = 48 };

/* Position against r, the square root of the mass; the torus itself; or the plane of r times point.
 */
typedef enum view { PROFILE, TORUS, PLANE } view;

typedef struct descent {
    view view;
    double alpha, beta;
    size_t steps;
} descent;

static void place(view how, const cloud *nu, size_t i, double *xy)
{
    const double r = sqrt(fabs(nu->masses[i]));
    for (size_t k = 0; k < 2; k++)
        xy[k] = how == PROFILE ? (k ? r : nu->points[i])
                               : nu->points[2 * i + k] * (how == PLANE ? r : 1);
}

static void draw_ends(study *s, view how, const cloud *nu)
{
    curve *dead = add_curve(s, PLOT_POINTS, PLOT_GREY, how == TORUS ? "no mass" : NULL);
    curve *positive = add_curve(s, PLOT_POINTS, PLOT_BLUE, how == PLANE ? "positive" : "end");
    curve *negative = add_curve(s, PLOT_POINTS, PLOT_RED, how == PLANE ? "negative" : NULL);
    for (size_t i = 0; i < nu->count; i++) {
        double xy[2];
        place(how, nu, i, xy);
        add_point(fabs(nu->masses[i]) < 1e-12 ? dead
                  : nu->masses[i] > 0         ? positive
                                              : negative,
                  xy[0], xy[1]);
    }
}

/* Descends from the present measure, and draws the paths on the latest panel. Frames crowd at the
 * start, where the particles are fast. */
static void draw_descent(study *s, const setup *p, descent d, const cloud *goal,
                         const char *goal_name)
{
    cloud nu;
    const size_t count = cpgd_particle_count(p->solver);
    double(*trace)[FRAMES][2] = grow(NULL, count, sizeof *trace);
    for (size_t frame = 0, done = 0; frame < FRAMES; frame++) {
        const size_t due = frame + (size_t)pow((double)d.steps, (double)frame / (FRAMES - 1)) - 1;
        conic_steps(p, d.alpha, d.beta, due - done);
        done = due;
        get_cloud(p, &nu);
        for (size_t i = 0; i < count; i++)
            place(d.view, &nu, i, trace[i][frame]);
    }
    curve *paths[] = {add_curve(s, PLOT_LINE, PLOT_BLUE, NULL),
                      add_curve(s, PLOT_LINE, PLOT_RED, NULL)};
    paths[0]->series->faint = paths[1]->series->faint = true;
    for (size_t i = 0; i < count; i++) {
        curve *path = paths[nu.masses[i] < 0];
        for (size_t frame = 0; frame < FRAMES; frame++) {
            const double *xy = trace[i][frame], *before = trace[i][frame - (frame > 0)];
            if (!frame || hypot(xy[0] - before[0], xy[1] - before[1]) > M_PI) /* the seam */
                add_point(path, NAN, NAN);
            add_point(path, xy[0], xy[1]);
        }
    }
    free(trace);
    curve *marks =
        add_curve(s, d.view == TORUS ? PLOT_RINGS : PLOT_DASHES, PLOT_BLACK, "%s", goal_name);
    for (size_t i = 0; i < goal->count; i++) { /* particles that share an atom lie along its ray */
        double xy[2];
        place(d.view, goal, i, xy);
        add_point(marks, NAN, NAN);
        if (d.view != TORUS)
            add_point(marks, d.view == PROFILE ? xy[0] : 0, 0);
        add_point(marks, xy[0], xy[1]);
    }
    draw_ends(s, d.view, &nu);
}

static const plot_axis around = {"θ", 0, 2 * M_PI, false}, radius = {"r = √mass", 0, 1.15, false};

static void deconvolution_paths(study *s, const spikes *truth, descent d, size_t side)
{
    setup p = deconvolution(truth, truth->dimension == 1 ? 2 : 1);
    cloud optimum;
    minimise(&p, &optimum);
    must(cpgd_start_grid(p.solver, (size_t[]){side, side}, 0.25));
    add_panel(s, d.view == TORUS ? (plot_axis){"θ₁", 0, 2 * M_PI, false} : around,
              d.view == TORUS ? (plot_axis){"θ₂", 0, 2 * M_PI, false} : radius,
              "Deconvolution, d = %zu", truth->dimension);
    draw_descent(s, &p, d, &optimum, "minimiser");
    add_claim(s, distance_to(&p, &optimum), 0, 1e-3, "distance to the minimiser, d = %zu",
              truth->dimension);
    setup_free(&p);
}

/* Five wells. The deepest is at 4, where both terms are least. */
static int wells(void *user, size_t count, const double *points, double *values, double *gradients)
{
    (void)user;
    for (size_t i = 0; i < count; i++) {
        const double x = points[i] - 4;
        values[i] = -cos(5 * x) - 0.6 * cos(x);
        if (gradients)
            gradients[i] = 5 * sin(5 * x) + 0.6 * sin(x);
    }
    return 0;
}

static void minimisation_paths(study *s)
{
    const cpgd_function_ops ops = {.struct_size = sizeof ops, .evaluate = wells};
    setup p;
    cloud optimum;
    must(cpgd_manifold_torus(1, &p.manifold));
    must(cpgd_function_solver(&ops, NULL, p.manifold, &p.solver));
    minimise(&p, &optimum);
    must(cpgd_start_grid(p.solver, (size_t[]){30}, 0.5));
    add_panel(s, around, radius, "Minimising a function");
    curve *shape = add_curve(s, PLOT_LINE, PLOT_GREY, "h, rescaled");
    for (int k = 0; k <= 200; k++) {
        double x = M_PI * k / 100, h;
        wells(NULL, 1, &x, &h, NULL);
        add_point(shape, x, 0.92 + h / 8);
    }
    draw_descent(s, &p, (descent){PROFILE, 0.1, 0.01, 1000}, &optimum, "minimiser");
    optimum.points[0] = 4;
    add_claim(s, distance_to(&p, &optimum), 0, 1e-3, "distance to an atom at the least value of h");
    setup_free(&p);
}

/* Returns the distance from the end to the teacher. */
static double train_student(study *s, size_t width, uint64_t seed, bool drawn)
{
    const descent d = {PLANE, 0.25, 0.25, s->small ? 8000 : 20000};
    cloud teacher;
    setup p = relu_problem(2e-4, &teacher, NULL, NULL);
    must(cpgd_set_seed(p.solver, seed));
    must(cpgd_start_random(p.solver, width, 0.2));
    if (drawn)
        draw_descent(s, &p, d, &teacher, "teacher");
    else
        conic_steps(&p, d.alpha, d.beta, d.steps);
    const double distance = distance_to(&p, &teacher);
    setup_free(&p);
    return distance;
}

static void add_plane(study *s, double reach)
{
    add_panel(s, (plot_axis){"r θ₁", -reach, reach, false},
              (plot_axis){"r θ₂", -reach, reach, false}, "ReLU network");
}

static const double recovered = 0.06;

void particle_paths(study *s)
{
    s->figure = (plot_figure){"Particles end on the minimiser",
                              "Fixed conic steps. Particles that meet share an atom's mass, so "
                              "they end below its height.",
                              2, 340, 320};
    deconvolution_paths(s, &five_spikes, (descent){PROFILE, 0.005, 0.001, 4000}, 40);
    deconvolution_paths(s, &three_spikes, (descent){TORUS, 0.01, 0.01, 4000}, 10);
    add_plane(s, 0.75);
    add_claim(s, train_student(s, 40, 0, true), 0, recovered, "distance to the teacher");
    minimisation_paths(s);
}

void relu_teacher(study *s)
{
    s->figure = (plot_figure){
        "A wide student recovers a ReLU teacher with 5 units",
        "How many random starts end on the teacher, and the paths of the worst one.", 3, 270, 270};
    const size_t widths[] = {5, 10, 100}, starts = s->small ? 4 : 20;
    const double reaches[] = {1.6, 1.6, 0.5};
    for (size_t k = 0; k < COUNT_OF(widths); k++) {
        size_t good = 0, worst = 0;
        double farthest = 0;
        for (size_t seed = 0; seed < starts; seed++) {
            const double distance = train_student(s, widths[k], seed, false);
            good += distance < recovered;
            worst = distance > farthest ? seed : worst;
            farthest = fmax(farthest, distance);
        }
        add_plane(s, reaches[k]);
        snprintf(s->titles[k], TEXT, "%zu units: %zu of %zu starts", widths[k], good, starts);
        train_student(s, widths[k], worst, true);
        if (k == 0)
            add_claim(s, farthest, 2 * recovered, INFINITY,
                      "5 units: the worst distance to the teacher");
        if (k == 2)
            add_claim(s, farthest, 0, recovered, "100 units: the same");
    }
}
