/* Problems with amplitudes, through plain callbacks, and their J and gap by direct sums. */
#ifndef CPGD_TESTS_VECTORS_H
#define CPGD_TESTS_VECTORS_H

#include "support/check.h"

typedef enum vector_kernel {
    ARRIVALS, /* plane waves at a line of antennas, on a circle. Row r has the gain cos(r k / 9) */
    DIPOLES,  /* far fields of dipoles in the box [-1/2, 1/2]^3, with a row for each axis */
    BLURS     /* local bumps on [0, 1], whose row r has the width (2 + r) / (1.5 sensors) */
} vector_kernel;

typedef struct vectors {
    /* Given. Plane waves are complex, unless `numbers` is 1: then they are their cosines. */
    vector_kernel kernel;
    size_t sensors, rows, snapshots, numbers, atoms;
    double noise;
    double separation; /* of neighbours along the first coordinate; 0 to spread them out */
    double fraction;   /* of the largest lambda */
    bool has_adjoint;  /* the model has forward and adjoint in place of phi and grad_phi */

    /* Made by vectors_start. */
    size_t dimension, samples, size, features;
    double *points, *amplitudes, *data, lambda;
    cpgd_manifold *manifold;
    cpgd_model *model;
    cpgd_loss *loss;
} vectors;

void vectors_start(vectors *v, uint64_t seed);
void vectors_end(vectors *v);
cpgd_solver *vectors_solver(const vectors *v);

/* The same problem with a sphere of directions among the user's own coordinates. */
cpgd_solver *vectors_by_hand(vectors *v);

/* f[features] for these atoms. */
void vectors_fit(const vectors *v, size_t count, const double *points, const double *amplitudes,
                 double *f);

/* J under the squared loss at the solver's atoms, and unless `gap` is NULL their gap, by a climb
 * from each peak of a grid. */
double vectors_objective(const vectors *v, const cpgd_solver *solver, double *gap);

/* The solver's atom nearest to `point`. Its amplitude goes to `amplitude`, unless that is NULL. */
double vectors_distance(const vectors *v, const cpgd_solver *solver, const double *point,
                        double *amplitude);

#endif
