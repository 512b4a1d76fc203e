/* Amplitudes and constraints, on a user's own plane waves through phi and grad_phi. */
#include "speed.h"

#include <gsl/gsl_randist.h>

enum { ANTENNAS = 64, SAMPLES = 2 * ANTENNAS, ARRIVALS = 8 };

static const double noise = 0.3;

static int waves(size_t count, const double *angles, bool slopes, double *out)
{
    for (size_t i = 0; i < count; i++)
        for (size_t k = 0; k < ANTENNAS; k++) {
            const double real = cos((double)k * angles[i]), imaginary = sin((double)k * angles[i]);
            *out++ = slopes ? -(double)k * imaginary : real;
            *out++ = slopes ? (double)k * real : imaginary;
        }
    return 0;
}

static int phi(void *user, size_t count, const double *angles, double *out)
{
    (void)user;
    return waves(count, angles, false, out);
}

static int grad_phi(void *user, size_t count, const double *angles, double *out)
{
    (void)user;
    return waves(count, angles, true, out);
}

typedef enum constraint { PENALTY, FIXED_MASS, MOMENT, EXACT, BAND, MISFIT } constraint;

typedef struct array {
    size_t snapshots; /* 0 for one with real masses */
    double spacing;   /* of the arrivals, in beams */
    double *clean, *data, mass;
} array;

static size_t features_of(const array *a)
{
    return SAMPLES * (a->snapshots ? a->snapshots : 1);
}

static void receive(array *a)
{
    gsl_rng *random = gsl_rng_alloc(gsl_rng_taus113);
    gsl_rng_set(random, options.seed);
    a->clean = doubles(features_of(a));
    a->data = doubles(features_of(a));
    for (size_t i = 0; i < ARRIVALS; i++) {
        const double angle =
            2 * M_PI / ANTENNAS * a->spacing * ((double)i + gsl_ran_flat(random, 0.4, 0.6));
        double row[SAMPLES];
        waves(1, &angle, false, row);
        for (double *f = a->clean; f < a->clean + features_of(a); f += SAMPLES) {
            const double size = gsl_ran_flat(random, 0.5, 2);
            const double phase = a->snapshots ? gsl_ran_flat(random, 0, 2 * M_PI) : 0;
            a->mass += size;
            for (size_t e = 0; e < SAMPLES; e++)
                f[e] +=
                    size * (cos(phase) * row[e] + sin(phase) * (e % 2 ? row[e - 1] : -row[e + 1]));
        }
    }
    for (size_t e = 0; e < features_of(a); e++)
        a->data[e] = a->clean[e] + gsl_ran_gaussian(random, noise);
    gsl_rng_free(random);
}

static void constrain(cpgd_solver *solver, const array *a, constraint kind)
{
    double lower[SAMPLES], upper[SAMPLES];
    for (size_t e = 0; e < SAMPLES; e++) {
        const double centre = kind == BAND ? a->data[e] : a->clean[e];
        const double room = kind == BAND ? 3.5 * noise : kind == EXACT || e < 4 ? 0 : INFINITY;
        lower[e] = centre - room;
        upper[e] = centre + room;
    }
    if (kind == MOMENT || kind == EXACT || kind == BAND)
        must(cpgd_set_constraints(solver, NULL, lower, upper));
    must(cpgd_set_total_mass(solver, kind == FIXED_MASS ? a->mass : 0));
    must(cpgd_set_misfit_bound(solver, kind == MISFIT ? 0.7 * SAMPLES * noise * noise : INFINITY));
}

/* Lambda is a few deviations above what the noise gives. */
static cpgd_solver *pose_array(const array *a, constraint kind)
{
    const cpgd_model_ops ops = {sizeof ops, .phi = phi, .grad_phi = grad_phi};
    const double lambda = noise * sqrt(ANTENNAS) * (sqrt(2 * (double)a->snapshots) + 3.5);
    cpgd_manifold *circle;
    cpgd_model *model;
    cpgd_loss *loss;
    cpgd_solver *solver;
    must(cpgd_manifold_torus(1, &circle));
    must(cpgd_model_custom(&ops, NULL, 1, SAMPLES, &model));
    must(kind == EXACT || kind == BAND ? cpgd_loss_linear(SAMPLES, NULL, &loss)
                                       : cpgd_loss_squared(features_of(a), a->data, &loss));
    must(cpgd_solver_with_amplitudes(circle, model, 1, features_of(a) / SAMPLES,
                                     a->snapshots ? CPGD_COMPLEX : CPGD_REAL, loss, lambda,
                                     &solver));
    constrain(solver, a, kind);
    cpgd_manifold_free(circle);
    cpgd_model_free(model);
    cpgd_loss_free(loss);
    return solver;
}

static double solve_cells(array a, constraint kind)
{
    stopwatch watch = {.timer = THREAD_TIME};
    cpgd_outcome outcome = CPGD_RUNNING;
    size_t atoms = 0;
    receive(&a);
    while (again(&watch)) {
        start(&watch);
        cpgd_solver *solver = pose_array(&a, kind);
        must(cpgd_solve(solver, &outcome));
        stop(&watch);
        atoms = cpgd_particle_count(solver);
        cpgd_solver_free(solver);
    }
    cell("%zu", atoms);
    cell("%s", cpgd_outcome_name(outcome));
    time_cell(watch.best);
    free(a.clean);
    free(a.data);
    return watch.best;
}

static void amplitude_table(void)
{
    table("Amplitudes", "Eight arrivals at 64 antennas, 7 beams apart and 0.7 beams apart.",
          "Snapshots | Atoms | Outcome | Time | Atoms | Outcome | Time");
    for (size_t snapshots = 1; snapshots <= (options.smoke ? 1 : 256); snapshots *= 4) {
        char name[32];
        snprintf(name, sizeof name, "Arrivals, %zu", snapshots);
        if (!row(name))
            continue;
        solve_cells((array){snapshots, .spacing = 7}, PENALTY);
        solve_cells((array){snapshots, .spacing = 0.7}, PENALTY);
    }
}

static void constraint_table(void)
{
    static const char *const names[] = {"Spikes, penalised",       "Spikes, fixed mass",
                                        "Spikes, four equalities", "Spikes, exact recovery",
                                        "Spikes, within a band",   "Spikes, bounded misfit"};
    double penalised = NAN;
    table("Constraints", "Eight signed spikes, from 64 complex Fourier coefficients.",
          "Problem | Atoms | Outcome | Time | Over the first");
    for (size_t kind = 0; kind < COUNT_OF(names); kind++)
        if (row(names[kind])) {
            const double seconds = solve_cells((array){.spacing = 3}, (constraint)kind);
            penalised = kind == PENALTY ? seconds : penalised;
            cell("%.1f", seconds / penalised);
        }
}

void wave_tables(void)
{
    amplitude_table();
    constraint_table();
}
