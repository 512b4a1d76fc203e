/* Gaussian samples in bins of nearly the same value and error. A bin can stand in for its members:
 * to rounding in a scan, through its Hermite series, and roughly in a start. */
#ifndef CPGD_MODEL_MIXTURE_BINS_H
#define CPGD_MODEL_MIXTURE_BINS_H

#include "model/mixture/family.h"

typedef struct bin {
    double centre, width; /* of its own Gaussian */
    size_t first, count;  /* of its members, which are padded to a whole vector */
} bin;

typedef struct binning {
    size_t count; /* 0 if the bins would not be far fewer than the samples */
    bin *bins;
    uint32_t *members;
    /* For each member, in its bin's widths: its value less the centre, and its variance less 1. */
    double *offsets, *excesses;
    double error; /* of a scan, over sum |g| */
} binning;

/* For samples in long runs of increasing peaks. `out` starts zeroed, and is to be freed also on
 * failure. */
cpgd_status cpgd__bin(size_t count, const observation *samples, binning *out);

/* The same with bins `fineness` / 2 widths long. Above 1 they are good only for a start. */
cpgd_status cpgd__bin_by(size_t count, const observation *samples, double fineness, binning *out);
void cpgd__binning_free(binning *self);

/* series[bins][HERMITE_TERMS] for u = <phi, g>. */
void cpgd__bin_series(const binning *self, const double *g, double *series);

/* The bins of a model from cpgd__mixture_model, which last as long as it does. */
const binning *cpgd__mixture_bins(const cpgd_model *model);

#endif
