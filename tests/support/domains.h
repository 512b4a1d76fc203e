/* Manifolds of every kind, each with a description that does not rely on the library. */
#ifndef CPGD_TESTS_DOMAINS_H
#define CPGD_TESTS_DOMAINS_H

#include "support/check.h"

enum { MOST_TEST_COORDINATES = 5 };

typedef enum shape {
    INTERVAL,
    LOOP, /* a torus of one dimension */
    SQUARE,
    TORUS,
    SPHERE,
    CYLINDER,   /* box x torus */
    TUBE,       /* sphere of one dimension x box */
    OWN_CIRCLE, /* custom, and so are the next four */
    OWN_LOOP,   /* with a seam that the library is not told of */
    OWN_SQUARE, /* with walls that it is not told of, and a metric of its own */
    OWN_DISC,   /* with a curved wall, and a chart that is singular at the centre */
    OWN_PAIR,   /* two separate intervals */
    CUBE,
    SHELL, /* sphere x torus */
    SHAPES
} shape;

typedef struct domain {
    shape shape;
    const char *name;
    size_t dimension, coordinates;
    bool periodic[MOST_TEST_COORDINATES]; /* with a period of two units */
    double units[MOST_TEST_COORDINATES];  /* each coordinate spans about two of these */
} domain;

/* `unit` scales the first coordinate, where that is not on a sphere or a circle. */
domain domain_of(shape which, double unit);

/* The manifold keeps a pointer to `d`. */
cpgd_manifold *domain_manifold(const domain *d, bool is_signed);

/* Maps the closed unit cube onto the domain. */
void domain_point(const domain *d, const double *u, double *x);

bool domain_holds(const domain *d, const double *x);

#endif
