/* A blur of any profile whose contours are ellipses. The radius is in widths of the nearest
 * Gaussian, and the profile is that Gaussian plus a cubic spline. */
#ifndef CPGD_MODEL_BLUR_RADIAL_H
#define CPGD_MODEL_BLUR_RADIAL_H

#include "model/blur/blur.h"

/* Knots are close enough for the rings of an Airy pattern, which are 2.4 widths apart. */
enum { KNOTS_IN_A_WIDTH = 2, RADIAL_WIDTHS = 9, SPLINES = RADIAL_WIDTHS * KNOTS_IN_A_WIDTH - 1 };
enum { NODES_IN_A_WIDTH = 64, RADIAL_NODES = RADIAL_WIDTHS * NODES_IN_A_WIDTH + 2 };

typedef struct outline {
    double widths[2];      /* along y and x, before the pixels add theirs */
    double tilt;           /* the correlation of y and x */
    double wings[SPLINES]; /* coefficients, against a Gaussian's peak of 1 */
} outline;

typedef struct radial_blur {
    blur base;
    double metric[3];              /* radius^2 = metric . (y^2, 2 x y, x^2) */
    double peak;                   /* of the Gaussian, such that the whole has unit mass */
    double share;                  /* of the mass that the splines add */
    double nodes[RADIAL_NODES][2]; /* the profile, and minus its slope over the radius */
} radial_blur;

void cpgd__radial_blur(bool is_signal, const outline *shape, radial_blur *out);

/* out[2][SPLINES]: the products of each spline with the Gaussian, and with it times radius^2. The
 * Gaussian is the nearest one while the wings are orthogonal to both. */
void cpgd__spline_moments(bool is_signal, double *out);

/* Sets rows[SPLINES][stride] to the derivatives of the drawing by `wings`, but for a multiple of
 * the drawing itself. */
void cpgd__draw_splines(const radial_blur *self, const double *point, box where, double *rows,
                        size_t stride);

#endif
