/* Simulated data with a solver and an estimate. */
#ifndef CPGD_TESTS_SCENE_H
#define CPGD_TESTS_SCENE_H

#include "support/check.h"

enum { MOST_FEATURES = 1024 };

typedef struct scene {
    size_t features, shape[2];
    double times[MOST_FEATURES], data[MOST_FEATURES];
    cpgd_model *model;
    cpgd_solver *solver;
    cpgd_estimate *estimate;
} scene;

/* Gaussian spots on a square of 1 or 2 dimensions, with all data zero. */
scene spots(size_t dimension, size_t side, double sigma, bool is_signed);

/* Sinusoids up to frequency `high`, with an offset, at random times from 0 to `span`. */
scene tones(size_t samples, double span, double high, uint64_t *seed);

/* Sets the data to these atoms, a constant and Gaussian noise, and calls use_data. */
void simulate(scene *s, size_t count, const double *points, const double *masses, double level,
              double noise, uint64_t *seed);

/* Gives the solver the squared loss of the data, and the zero measure. */
void use_data(scene *s);

/* Runs cpgd_estimate_solve, which must certify, and returns the number of atoms. */
size_t solve(scene *s);

/* One number of the answer. */
double answer(const scene *s, cpgd_estimate_part part, size_t index);

/* The atom whose first coordinate is closest to `x`. */
size_t nearest(const scene *s, double x);

void scene_free(scene *s);

#endif
