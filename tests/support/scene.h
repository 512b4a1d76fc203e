/* Seeded problems on any test domain, and a check of optimality that uses none of the library's
 * arithmetic: its own phi, its own grad R, and a search much finer than the solver's. */
#ifndef CPGD_TESTS_SCENE_H
#define CPGD_TESTS_SCENE_H

#include "support/domains.h"

enum { MOST_FEATURES = 1024 };

typedef enum kernel {
    BUMPS,    /* Gaussians around scattered centres, through phi and grad_phi */
    WAVES,    /* sinusoids, likewise */
    OPERATOR, /* the bumps, through forward and adjoint */
    SAMPLES,  /* the bumps, with a workspace and `select` */
    PIXELS,   /* built in: Gaussian on a box, Dirichlet on a torus; only on those */
    KERNELS
} kernel;

typedef enum misfit {
    SQUARED,    /* built in */
    WEIGHTED,   /* built in, with some masks */
    SOFT,       /* custom, and so are the rest: pseudo-Huber */
    CORRELATED, /* a quadratic whose Hessian is not diagonal */
    COUNTS,     /* a Poisson likelihood, which rejects f <= 0; for positive kernels only */
    MISFITS
} misfit;

typedef struct scene {
    /* Set by the test. */
    domain domain;
    kernel kernel;
    misfit misfit;
    bool is_signed, has_offset; /* the offset is one unpenalised constant */
    bool is_lattice; /* bumps or waves are products of `side` profiles along each coordinate */
    size_t features, sources;
    double width;    /* of phi, in units of the domain */
    double height;   /* the scale of the data */
    double noise;    /* as a share of that */
    double fraction; /* lambda, as a share of the largest useful one */

    /* Set by scene_start. */
    double centres[MOST_FEATURES][MOST_TEST_COORDINATES], data[MOST_FEATURES];
    double weights[MOST_FEATURES], lambda;
    size_t side;           /* pixels or profiles along each axis */
    _Atomic size_t points; /* that the callbacks have been given */
    cpgd_manifold *manifold;
    cpgd_model *model;
    cpgd_loss *loss;
    cpgd_solver *solver;
} scene;

/* A plain problem on the domain, to adjust before it is started. */
scene scene_on(shape which);

/* Draws every setting, and then mends the combinations that make no sense. */
scene scene_at_random(uint64_t seed);

/* The same through callbacks, with so many features and resolutions that the search uses a table.
 */
scene scene_for_a_table(uint64_t seed);

/* Makes it a lattice. Its bumps have a width of `sigma` cells. */
void scene_set_lattice(scene *s, size_t side, double sigma);

/* The scene must not move afterwards. */
void scene_start(scene *s, uint64_t seed);
void scene_end(scene *s);

/* The gap of the solver's measure. `fineness` is the search's nodes for each width of phi. */
double scene_gap(const scene *s, double fineness);

/* For scene.c and oracle.c. */
void scene_phi(const scene *s, const double *point, double *phi, double *gradients);
void scene_gradient(const scene *s, const double *f, double *g);
double scene_lowest(const scene *s, const double *g, double fineness); /* min of +-<phi, g> */

#endif
