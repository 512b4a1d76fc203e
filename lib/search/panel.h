/* A function on a box, as the tensor polynomial through its values at Chebyshev nodes. In the
 * Bernstein basis that polynomial lies above its least coefficient, and halving the box closes the
 * distance between the two fourfold. Boxes are [0, 1]^dimension here. */
#ifndef CPGD_SEARCH_PANEL_H
#define CPGD_SEARCH_PANEL_H

#include "evaluate/workspace.h"
#include "simd/bernstein.h"

/* The largest factor by which interpolation along one axis magnifies an error. */
#define LEBESGUE 2.6

/* A linear map of the ORDER numbers along one axis, also transposed for the last axis. */
typedef struct axis_map {
    double rows[ORDER][ORDER], columns[ORDER][ORDER];
} axis_map;

typedef struct panel_basis {
    size_t dimension, size; /* ORDER^dimension */
    bool has_knots;         /* the function is a spline; false unless the caller sets it */
    double nodes[ORDER];
    axis_map to_chebyshev, to_bernstein, bends;
} panel_basis;

void cpgd__panel_basis(size_t dimension, panel_basis *out);

/* errors[dimension]: an estimate of the interpolation error along each axis, from the decay of the
 * Chebyshev coefficients. `spare` holds a panel. */
void cpgd__panel_errors(const panel_basis *b, const double *values, double *spare, double *errors);

/* Turns values into Bernstein coefficients, swapping the two buffers as it goes. */
void cpgd__panel_transform(const panel_basis *b, double **values, double **spare);

typedef struct panel_minimum {
    double best;  /* in: a value that need not be undercut.  out: the lowest seen */
    double slack; /* in: how far below `best` the bound may be, unless `share` of |best| is more */
    double share;
    double place[MOST_CHART_AXES]; /* of `best`, if that fell */
    double bound;                  /* out: the polynomial is nowhere lower */
    bool exhausted;                /* out: the work ran out, and `bound` is looser than was asked */
} panel_minimum;

/* Branch and bound on Bernstein coefficients. */
cpgd_status cpgd__panel_minimise(arena *scratch, const panel_basis *b, const double *coefficients,
                                 panel_minimum *m);

typedef struct region {
    double lower[MOST_CHART_AXES], width[MOST_CHART_AXES];
} region;

enum { MOST_DOUBTS = 16 };

/* The parts of a panel in which a polynomial that is only known to an `error` may be too low. */
typedef struct panel_doubts {
    double level,
        error; /* in: it should stay above the first, which falls to any value surely below it */
    double finest[MOST_CHART_AXES]; /* in: widths that are not worth halving */
    double bound;                   /* out: less the error, it is nowhere lower outside the boxes */
    size_t count;
    region boxes[MOST_DOUBTS];
} panel_doubts;

cpgd_status cpgd__panel_doubts(arena *scratch, const panel_basis *b, const double *coefficients,
                               panel_doubts *d);

#endif
