/* The families of a mixture, each in the coordinate in which its likelihood has an even width. */
#ifndef CPGD_MODEL_MIXTURE_FAMILY_H
#define CPGD_MODEL_MIXTURE_FAMILY_H

#include "model/sampled.h"
#include "simd/likelihoods.h"

/* A likelihood is taken as 0 where it is below exp(-CUTOFF) of its peak. */
enum { CUTOFF = 45 };

typedef struct observation {
    double peak; /* the point at which its likelihood is largest */
    double value;
    double scale; /* the standard error, the exposure, or the number of trials */
    double count;
} observation;

/* A location is a mean, a rate or a probability. */
double cpgd__family_point(family kind, double location);
double cpgd__family_location(family kind, double point);

/* The standard deviation of a likelihood as a function of the point. */
double cpgd__family_width(family kind, const observation *sample);
double cpgd__family_narrowest(family kind, size_t count, const observation *samples);

/* How far from its peak a likelihood falls under the cutoff. */
double cpgd__family_reach(family kind, const observation *sample);

/* The logarithm of the likelihood at its peak, with all constants. */
double cpgd__family_log_peak(family kind, const observation *sample);

/* Fills columns that have room for `count` + PADDING entries each. */
void cpgd__family_columns(size_t count, const observation *samples, const sample_columns *columns);

typedef struct warp warp;

/* phi[k] is the likelihood of sample k over its peak, along the coordinate `along`, which is
 * copied. Windows are tight if neighbours in the array have similar peaks and widths. */
cpgd_status cpgd__mixture_model(family kind, size_t count, const observation *samples,
                                const warp *along, cpgd_model **out);

#endif
