/* Small problems on each kind of manifold, with callbacks that can be made to fail. */
#ifndef CPGD_TESTS_DYNAMICS_PROBLEMS_H
#define CPGD_TESTS_DYNAMICS_PROBLEMS_H

#include "support/check.h"

enum { MOST_FEATURES = 200, MOST_COORDINATES = 4, MOST_PARTICLES = 512, SOURCES = 3 };

typedef enum domain {
    TORUS,
    BOX,
    SPHERE,
    SIGNED_BOX,
    SIGNED_SPHERE,
    SPHERE_BY_BOX,
    OWN_SPHERE, /* the last two are custom, with only the three callbacks that are required */
    OWN_BOX,
    DOMAINS
} domain;

typedef enum fit { SQUARED, LOGISTIC, POISSON, COUPLED, FITS } fit;

/* Zero is a default for every member. */
typedef struct recipe {
    domain domain;
    fit fit;
    uint64_t seed;
    size_t features;  /* 40 */
    double lambda;    /* 0.3 */
    double amplitude; /* of phi, and of lambda with it: 1 */
    double unit;      /* of a box's coordinates: 1 */
    bool terms;       /* an unpenalised offset and trend, which the data then hold too */
} recipe;

/* phi_k(x) = amplitude (level + cos(<waves[k], x> + phases[k])), with data from three sources. */
typedef struct example {
    recipe recipe;
    size_t coordinates, first, length;
    double waves[MOST_FEATURES][MOST_COORDINATES], phases[MOST_FEATURES], level;
    double data[MOST_FEATURES];
    size_t entries; /* of phi that have been computed */
    long fuse;      /* if positive, the call to phi that brings it to zero aborts */
    cpgd_solver *solver;
} example;

example *example_new(recipe wanted);
void example_free(example *self);

/* The talk's deconvolution on the torus, with 100 particles on a grid. */
cpgd_solver *talk_solver(void);
#define TALK_OPTIMUM 2.76657880708189

typedef struct cloud {
    size_t count;
    double points[MOST_PARTICLES * MOST_COORDINATES], masses[MOST_PARTICLES];
} cloud;

cloud cloud_of(const cpgd_solver *solver);
void set_cloud(cpgd_solver *solver, const cloud *particles);
double total_mass(const cloud *particles);

/* The largest difference of a coordinate or of a mass. */
double cloud_distance(const cloud *a, const cloud *b);

/* J at the automatic solver's certified answer. The measure is put back afterwards. */
double optimum_of(cpgd_solver *solver);

#endif
