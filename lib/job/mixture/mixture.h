#ifndef CPGD_JOB_MIXTURE_MIXTURE_H
#define CPGD_JOB_MIXTURE_MIXTURE_H

#include "model/mixture/warp.h"

/* A run of Gaussian samples that no other's likelihood reaches. The runs are laid side by side, so
 * that the search never crosses the emptiness between them. */
typedef struct stretch {
    double location, point; /* of its first sample */
    double start;           /* the point at which it takes over from the one before */
} stretch;

/* Samples sorted by their peaks, and the model and loss that they give. */
typedef struct mixture_problem {
    size_t count;
    observation *samples;
    observation *features; /* the same, in the model's order; it may be `samples` itself */
    double others;         /* the total count of other ranks' samples */
    cpgd_model *model;
    cpgd_loss *loss;
} mixture_problem;

struct cpgd_mixture {
    atomic_size_t references;
    family kind;
    size_t given_count, stretch_count;
    observation *given;
    stretch *stretches;
    double lowest, highest; /* locations */
    double unit; /* of a Gaussian mixture's points: the least error, so that no power overflows */
    mixture_problem problem; /* the distinct samples that count, with peaks in that unit */
    warp along;              /* from there to the solver's points */
    cpgd_manifold *manifold;
};

/* `steepest` bounds the slope of its warp: in the values' units, for Gaussian samples. */
cpgd_status cpgd__mixture_new(family kind, size_t samples, const double *values,
                              const double *scales, const double *counts, double steepest,
                              cpgd_mixture **out);

/* The peak that a sample at this location would have: its point, but for the warp. */
double cpgd__mixture_peak(const cpgd_mixture *self, double location);

/* Sorts the samples, and merges equal ones. */
cpgd_status cpgd__mixture_sort(mixture_problem *problem);

/* Sets `features`: narrow likelihoods before wide ones, and similar ones by their peaks, since one
 * wide likelihood would widen the window of its whole block. */
cpgd_status cpgd__mixture_arrange(family kind, mixture_problem *problem);

/* Makes the model and the loss. */
cpgd_status cpgd__mixture_pose(const cpgd_mixture *mixture, mixture_problem *problem);

void cpgd__mixture_problem_free(mixture_problem *problem);

/* Gives a solver of the mixture's problem a good start, within its time limit and until its stop.
 */
cpgd_status cpgd__mixture_start(const cpgd_mixture *mixture, cpgd_solver *solver);

#endif
