/* The problems that the experiments share. All have a squared loss and data without noise. */
#ifndef TALK_PROBLEMS_H
#define TALK_PROBLEMS_H

#include "study.h"

enum { MOST_PARTICLES = 2048, RELU_SAMPLES = 128 };

/* A measure with one or two coordinates. */
typedef struct cloud {
    size_t count;
    double points[2 * MOST_PARTICLES], masses[MOST_PARTICLES];
} cloud;

/* Spikes on the torus, seen through all frequencies up to `cutoff`: the inner product of phi at two
 * points is the Dirichlet kernel, the sum of cos(k . (x - y)). */
typedef struct spikes {
    size_t dimension, cutoff, count;
    const double *points, *masses;
} spikes;

extern const spikes three_spikes; /* the talk's, on the 2-torus */
extern const spikes five_spikes;  /* on the circle */

typedef struct setup {
    cpgd_manifold *manifold;
    cpgd_solver *solver;
} setup;

/* Takes over the manifold and the model. The loss is weight |f - y|^2 / 2. */
setup setup_new(cpgd_manifold *manifold, cpgd_model *model, const double *y, double weight,
                double lambda);
void setup_free(setup *p);

/* Takes over `base`. */
cpgd_manifold *signed_copy(cpgd_manifold *base);

/* The model keeps `truth`. */
cpgd_model *fourier_model(const spikes *truth);

/* It is signed if one of the spikes is negative. */
setup deconvolution(const spikes *truth, double lambda);

/* A network with five ReLU units in the plane, and inputs spread evenly on the circle, which
 * stand in for the population. Gives the teacher, and unless NULL the data. */
setup relu_problem(double lambda, cloud *teacher, double (*x)[2], double *y);

double objective(const setup *p);
void get_cloud(const setup *p, cloud *out);
void set_cloud(const setup *p, const cloud *nu);
double total_mass(const cloud *nu);

/* Solves afresh to a tight tolerance, and returns J*. `optimum` may be NULL. */
double minimise(const setup *p, cloud *optimum);

/* The flat metric from the present measure to `other`, as a share of the mass of `other`. */
double distance_to(const setup *p, const cloud *other);

void conic_steps(const setup *p, double alpha, double beta, size_t steps);

/* Seeded numbers, the same on every system that has POSIX. */
typedef struct dice {
    unsigned short state[3];
} dice;

double gaussian(dice *d);

#endif
