/* Two pairs of formulations that should give the same values, step for step. */
#include "problems.h"

enum { STEPS = 300, WIDTH = 20, CUTOFF = 7, WAVES = 2 * CUTOFF + 1 };

typedef struct pair {
    curve *first, *second;
    double largest; /* relative difference */
} pair;

static pair start_pair(study *s, const char *title, const char *first, const char *second)
{
    add_panel(s, (plot_axis){.label = "step"}, (plot_axis){"J", .log = true}, "%s", title);
    pair both = {.first = add_curve(s, PLOT_LINE, PLOT_BLUE, "%s", first)};
    both.second = add_curve(s, PLOT_RINGS, PLOT_RED, "%s", second);
    return both;
}

static void compare(pair *both, int step, double first, double second)
{
    add_point(both->first, step, first);
    if (step % 10 == 0)
        add_point(both->second, step, second);
    both->largest = fmax(both->largest, fabs(second / first - 1));
}

/* The doubled circle as points (x, copy), with phi multiplied by the copy, which is 1 or -1. No
 * gradient leads from one copy to the other. */
static int doubled(size_t count, const double *points, bool derivatives, double *out)
{
    for (size_t i = 0; i < count; i++, points += 2)
        for (int row = 0; row <= derivatives; row++)
            for (int k = -CUTOFF; k <= CUTOFF; k++) {
                const double c = cos(k * points[0]), s = sin(k * points[0]);
                *out++ = row ? 0 : points[1] * (derivatives ? k * (c - s) : c + s);
            }
    return 0;
}

static int doubled_phi(void *user, size_t count, const double *points, double *out)
{
    (void)user;
    return doubled(count, points, false, out);
}

static int doubled_grad_phi(void *user, size_t count, const double *points, double *out)
{
    (void)user;
    return doubled(count, points, true, out);
}

/* The same problem and measure as `p`, without signs. */
static setup double_up(const setup *p, const spikes *truth)
{
    const cpgd_model_ops ops = {
        .struct_size = sizeof ops, .phi = doubled_phi, .grad_phi = doubled_grad_phi};
    cpgd_manifold *circle, *copies, *both;
    cpgd_model *model = fourier_model(truth);
    double y[WAVES];
    must(cpgd_model_forward(model, truth->count, truth->points, truth->masses, y));
    cpgd_model_free(model);
    must(cpgd_manifold_torus(1, &circle));
    must(cpgd_manifold_box(1, (double[]){-1}, (double[]){1}, &copies));
    must(cpgd_manifold_product(circle, copies, &both));
    cpgd_manifold_free(circle);
    cpgd_manifold_free(copies);
    must(cpgd_model_custom(&ops, NULL, 2, WAVES, &model));
    const setup twice = setup_new(both, model, y, 1, cpgd_lambda(p->solver));
    cloud nu;
    get_cloud(p, &nu);
    for (size_t i = nu.count; i-- > 0;) {
        nu.points[2 * i + 1] = copysign(1, nu.masses[i]);
        nu.points[2 * i] = nu.points[i];
        nu.masses[i] = fabs(nu.masses[i]);
    }
    set_cloud(&twice, &nu);
    return twice;
}

static void signed_and_doubled(study *s)
{
    const spikes truth = {1, CUTOFF, 5, five_spikes.points, (double[]){1, -0.6, 1.2, 0.5, -0.8}};
    setup p = deconvolution(&truth, 1);
    must(cpgd_start_grid(p.solver, (size_t[]){WIDTH}, 0.1));
    setup twice = double_up(&p, &truth);
    pair both = start_pair(s, "Deconvolution", "signed", "doubled");
    for (int step = 0; step <= STEPS; step++) {
        compare(&both, step, objective(&p), objective(&twice));
        conic_steps(&p, 5e-4, 1e-4, 1);
        conic_steps(&twice, 5e-4, 1e-4, 1);
    }
    add_claim(s, both.largest, 0, 1e-12,
              "signed against doubled: largest relative difference in J");
    setup_free(&twice);
    setup_free(&p);
}

/* The network sum of sign |u| max(u . x, 0), with the penalty lambda |u|^2, without the library. */
typedef struct plain_network {
    double x[RELU_SAMPLES][2], y[RELU_SAMPLES], u[WIDTH][2], signs[WIDTH], lambda;
} plain_network;

/* Returns J before the step. */
static double euclidean_step(plain_network *net, double size)
{
    double residuals[RELU_SAMPLES], value = 0;
    for (size_t k = 0; k < RELU_SAMPLES; k++) {
        const double *x = net->x[k];
        residuals[k] = -net->y[k];
        for (size_t i = 0; i < WIDTH; i++) {
            const double *u = net->u[i];
            residuals[k] += net->signs[i] * hypot(u[0], u[1]) * fmax(u[0] * x[0] + u[1] * x[1], 0);
        }
        value += residuals[k] * residuals[k] / (2 * RELU_SAMPLES);
    }
    for (size_t i = 0; i < WIDTH; i++) {
        double *u = net->u[i], gradient[2] = {2 * net->lambda * u[0], 2 * net->lambda * u[1]};
        const double r = hypot(u[0], u[1]);
        for (size_t k = 0; k < RELU_SAMPLES; k++) {
            const double *x = net->x[k], z = u[0] * x[0] + u[1] * x[1];
            for (size_t a = 0; a < 2 && z > 0; a++)
                gradient[a] +=
                    net->signs[i] * residuals[k] * (z * u[a] / r + r * x[a]) / RELU_SAMPLES;
        }
        value += net->lambda * r * r;
        u[0] -= size * gradient[0];
        u[1] -= size * gradient[1];
    }
    return value;
}

static void cone_and_plane(study *s)
{
    plain_network net = {.lambda = 1e-3};
    cloud nu;
    setup p = relu_problem(net.lambda, &nu, net.x, net.y);
    must(cpgd_set_retraction(p.solver, CPGD_RETRACTION_INDUCED));
    must(cpgd_start_random(p.solver, WIDTH, 0.2));
    get_cloud(&p, &nu);
    for (size_t i = 0; i < WIDTH; i++) {
        net.signs[i] = copysign(1, nu.masses[i]);
        for (size_t a = 0; a < 2; a++)
            net.u[i][a] = sqrt(fabs(nu.masses[i])) * nu.points[2 * i + a];
    }
    pair both = start_pair(s, "ReLU network", "cone", "Euclidean");
    for (int step = 0; step <= STEPS; step++) {
        compare(&both, step, objective(&p), euclidean_step(&net, 0.02));
        conic_steps(&p, 0.02, 0.02, 1);
    }
    add_claim(s, both.largest, 0, 1e-12,
              "cone against Euclidean: largest relative difference in J");
    setup_free(&p);
}

void identities(study *s)
{
    s->figure = (plot_figure){"Equivalent formulations give the same values",
                              "Signs against two copies of the circle; the induced retraction "
                              "against gradient descent on u = rθ.",
                              2, 380, 260};
    signed_and_doubled(s);
    cone_and_plane(s);
}
