/* Models that the library does not have, as a user brings them: phi and grad_phi, and no more. */
#include "speed.h"

#include <gsl/gsl_randist.h>
#include <string.h>

enum { MOST_COORDINATES = 8, MOST_SIDE = 48 };

typedef struct plain plain;

/* Writes phi[features] at x if `slopes` is NULL, and else slopes[coordinates][features]. */
typedef void response(const plain *p, const double *x, double *phi, double *slopes);

typedef struct kind {
    const char *name;
    response *respond;
    size_t coordinates, features, sources, frames;
    double extent; /* of the box along each axis, or 0 for the sphere */
    double spread; /* of the sensors, which are frequencies or directions */
} kind;

struct plain {
    kind kind;
    double *sensors;  /* [features][coordinates] */
    size_t points[2]; /* of phi and of grad_phi */
};

/* A Gaussian spot on square pixels. A third coordinate, the depth, stretches it down or across. */
static void spot(const plain *p, const double *x, double *phi, double *slopes)
{
    const size_t n = p->kind.features, c = p->kind.coordinates, side = (size_t)sqrt((double)n);
    const double stretch = c == 3 ? 0.6 / p->kind.extent : 0, depth = x[c - 1] - p->kind.extent / 2;
    double profile[2][MOST_SIDE], rate[2][MOST_SIDE], deepening[2][MOST_SIDE];
    for (size_t a = 0; a < 2; a++) {
        const double growth = a ? stretch : -stretch, sigma = 1.3 * exp(growth * depth);
        for (size_t j = 0; j < side; j++) {
            const double z = ((double)j + 0.5 - x[a]) / sigma;
            profile[a][j] = fabs(z) < 8 ? exp(-z * z / 2) : 0;
            rate[a][j] = z / sigma;
            deepening[a][j] = z * z * growth;
        }
    }
    memset(slopes ? slopes : phi, 0, (slopes ? c : 1) * n * sizeof *phi);
    for (size_t i = 0; i < side; i++)
        for (size_t j = 0, k = i * side; j < side && profile[0][i] > 0; j++, k++) {
            const double value = profile[0][i] * profile[1][j];
            const double rates[] = {rate[0][i], rate[1][j], deepening[0][i] + deepening[1][j]};
            for (size_t a = 0; slopes && a < c && a < COUNT_OF(rates); a++)
                slopes[a * n + k] = value * rates[a];
            if (!slopes)
                phi[k] = value;
        }
}

static double along_sensor(const plain *p, size_t k, const double *x)
{
    double sum = 0;
    for (size_t a = 0; a < p->kind.coordinates; a++)
        sum += p->sensors[k * p->kind.coordinates + a] * x[a];
    return sum;
}

/* A cosine and a sine for each random frequency. */
static void fourier(const plain *p, const double *x, double *phi, double *slopes)
{
    const size_t n = p->kind.features, c = p->kind.coordinates;
    for (size_t k = 0; k < n; k += 2) {
        const double angle = along_sensor(p, k, x), cosine = cos(angle), sine = sin(angle);
        for (size_t a = 0; slopes && a < c; a++) {
            slopes[a * n + k] = -sine * p->sensors[k * c + a];
            slopes[a * n + k + 1] = cosine * p->sensors[k * c + a];
        }
        if (!slopes) {
            phi[k] = cosine;
            phi[k + 1] = sine;
        }
    }
}

/* Von Mises-Fisher beams, whose concentration is the length of their sensor. */
static void beams(const plain *p, const double *x, double *phi, double *slopes)
{
    const size_t n = p->kind.features;
    for (size_t k = 0; k < n; k++) {
        const double value = exp(along_sensor(p, k, x) - p->kind.spread);
        for (size_t a = 0; slopes && a < 3; a++)
            slopes[a * n + k] = value * p->sensors[3 * k + a];
        if (!slopes)
            phi[k] = value;
    }
}

static int phi(void *user, size_t count, const double *points, double *out)
{
    plain *p = user;
    p->points[0] += count;
    for (size_t i = 0; i < count; i++)
        p->kind.respond(p, points + i * p->kind.coordinates, out + i * p->kind.features, NULL);
    return 0;
}

static int grad_phi(void *user, size_t count, const double *points, double *out)
{
    plain *p = user;
    p->points[1] += count;
    for (size_t e = 0; e < count * p->kind.coordinates; e += p->kind.coordinates)
        p->kind.respond(p, points + e, NULL, out + e * p->kind.features);
    return 0;
}

static void draw_sensors(plain *p, gsl_rng *random)
{
    const size_t c = p->kind.coordinates;
    p->sensors = doubles(p->kind.features * c);
    for (double *s = p->sensors; s < p->sensors + p->kind.features * c; s += c) {
        gsl_ran_dir_nd(random, c, s);
        const double length = p->kind.extent ? sqrt(gsl_rng_uniform(random)) : 1;
        for (size_t a = 0; a < c; a++)
            s[a] *= p->kind.spread * length;
    }
}

/* Each frame has new sources. Lambda is a twentieth of what a unit source would just balance. */
static double *draw_frames(const plain *p, gsl_rng *random, double *lambda)
{
    const kind *k = &p->kind;
    double *y = doubles((k->frames + 1) * k->features), *row = y + k->frames * k->features;
    double x[MOST_COORDINATES] = {0}, energy = 0;
    for (size_t i = 0; i < k->frames * k->sources; i++) {
        gsl_ran_dir_nd(random, k->coordinates, x);
        for (size_t a = 0; k->extent && a < k->coordinates; a++)
            x[a] = gsl_ran_flat(random, 0, k->extent);
        k->respond(p, x, row, NULL);
        const double mass = gsl_ran_flat(random, 0.5, 2);
        for (size_t j = 0; j < k->features; j++) {
            y[i % k->frames * k->features + j] += mass * row[j];
            energy += row[j] * row[j] / (double)(k->frames * k->sources);
        }
    }
    *lambda = energy / 20;
    for (size_t j = 0; j < k->frames * k->features; j++)
        y[j] += gsl_ran_gaussian(random, *lambda / sqrt(energy) / 4);
    return y;
}

static cpgd_solver *pose_frame(plain *p, cpgd_loss *loss, double lambda)
{
    const cpgd_model_ops ops = {sizeof ops, .phi = phi, .grad_phi = grad_phi};
    const size_t c = p->kind.coordinates;
    double lower[MOST_COORDINATES] = {0}, upper[MOST_COORDINATES];
    for (size_t a = 0; a < MOST_COORDINATES; a++)
        upper[a] = p->kind.extent;
    cpgd_manifold *manifold;
    cpgd_model *model;
    cpgd_solver *solver;
    must(p->kind.extent ? cpgd_manifold_box(c, lower, upper, &manifold)
                        : cpgd_manifold_sphere(c - 1, &manifold));
    must(cpgd_model_custom(&ops, p, c, p->kind.features, &model));
    must(cpgd_solver_new(manifold, model, loss, lambda, &solver));
    cpgd_manifold_free(manifold);
    cpgd_model_free(model);
    return solver;
}

/* Returns the worst outcome of any frame. */
static cpgd_outcome solve_frames(plain *p, const double *y, double lambda, size_t *atoms)
{
    cpgd_solver *solver = NULL;
    cpgd_outcome outcome, worst = CPGD_OPTIMAL;
    p->points[0] = p->points[1] = *atoms = 0;
    for (size_t frame = 0; frame < p->kind.frames; frame++) {
        cpgd_loss *loss;
        must(cpgd_loss_squared(p->kind.features, y + frame * p->kind.features, &loss));
        solver = solver ? solver : pose_frame(p, loss, lambda);
        must(cpgd_set_loss(solver, loss));
        must(cpgd_set_particles(solver, 0, NULL, NULL));
        must(cpgd_solve(solver, &outcome));
        worst = outcome > worst ? outcome : worst;
        *atoms += cpgd_particle_count(solver);
        cpgd_loss_free(loss);
    }
    cpgd_solver_free(solver);
    return worst;
}

static void time_kind(kind k)
{
    plain p = {.kind = k};
    gsl_rng *random = gsl_rng_alloc(gsl_rng_mt19937);
    require(random, "Out of memory.");
    gsl_rng_set(random, options.seed + 1);
    draw_sensors(&p, random);
    double lambda, *y = draw_frames(&p, random, &lambda);
    size_t atoms = 0;
    cpgd_outcome outcome = CPGD_RUNNING;
    stopwatch w = {.timer = THREAD_TIME};
    while (again(&w)) {
        start(&w);
        outcome = solve_frames(&p, y, lambda, &atoms);
        stop(&w);
    }
    time_cell(w.best);
    cell("%zu", p.points[0]);
    cell("%zu", p.points[1]);
    cell("%zu", atoms);
    cell("%s", cpgd_outcome_name(outcome));
    free(y);
    free(p.sensors);
    gsl_rng_free(random);
}

void plain_table(void)
{
    static const kind kinds[] = {
        {"Spots on 48 × 48 pixels", spot, 2, 2304, 50, 1, 48, 0},
        {"20 frames of 32 × 32 pixels", spot, 2, 1024, 10, 20, 32, 0},
        {"Astigmatic spots in 3-D, 24 × 24 pixels", spot, 3, 576, 10, 1, 24, 0},
        {"1,000 visibilities, 32 beams wide", fourier, 2, 2000, 30, 1, 32, M_PI},
        {"800 beams on the sphere", beams, 3, 800, 20, 1, 0, 60},
        {"300 random frequencies in 8-D", fourier, 8, 600, 8, 1, 4, 2.5},
    };
    table("Your own phi", "Through `phi` and `grad_phi` alone. All counts are for the whole run.",
          "Problem | Time | Points of phi | Points of grad_phi | Atoms | Outcome");
    for (size_t i = 0; i < COUNT_OF(kinds); i++) {
        kind k = kinds[i];
        if (options.smoke)
            k = (kind){
                k.name, k.respond, k.coordinates, 16, 1, k.frames > 1 ? 2 : 1, fmin(k.extent, 4),
                1};
        if (row(k.name))
            time_kind(k);
    }
}
