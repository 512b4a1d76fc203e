/* A coordinate t for samples of which a few are far more precise than the rest. A family's
 * coordinate x rises with t at a constant slope, but halts on a plateau at the peak of each sample
 * that is narrower than that slope. The corners are smoothed by a logistic kernel, so that the
 * slope at every sample's peak is at most its width, and changes slowly in between. */
#ifndef CPGD_MODEL_MIXTURE_WARP_H
#define CPGD_MODEL_MIXTURE_WARP_H

#include "model/mixture/family.h"

typedef struct plateau {
    double x, start, end; /* its height, and its extent in t */
} plateau;

/* With no plateau, t is x. */
struct warp {
    double slope;
    size_t count;
    plateau *plateaus;
};

/* x(t) and its first two derivatives. x is `origin` + `offset`, which keeps the digits that a
 * precise sample at `origin` needs. */
typedef struct warped {
    double origin, offset, slope, bend;
} warped;

/* For samples by rising peak. The slope is the one, up to `steepest`, that makes their range
 * shortest; if that gains little, it is the narrowest width and there is no plateau. The caller
 * frees `plateaus`. */
cpgd_status cpgd__warp_new(family kind, size_t count, const observation *samples, double steepest,
                           warp *out);

warped cpgd__warp_at(const warp *self, double t);
double cpgd__warp_point(const warp *self, double x);

/* A length in t that no length `distance` in x exceeds. */
double cpgd__warp_distance(const warp *self, double distance);

/* A bound on that derivative along t, of each likelihood over its peak, if there are plateaus. */
double cpgd__warp_derivative_bound(size_t order);

#endif
