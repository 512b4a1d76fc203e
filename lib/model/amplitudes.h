/* An atom at x with the amplitude a is a mass |a| at the point (x, a / |a|) of a product with a
 * sphere. There phi(x, u) = sum_j u_j L_j phi(x), where L_j takes one row of the base model, turns
 * it by a right angle for an imaginary part, and puts it in one snapshot. */
#ifndef CPGD_MODEL_AMPLITUDES_H
#define CPGD_MODEL_AMPLITUDES_H

#include "manifold/manifold.h"
#include "model/model.h"

typedef struct lifting {
    cpgd_manifold *manifold; /* these two are the base */
    cpgd_model *model;
    size_t rows, snapshots, numbers;
    size_t size, samples; /* the doubles in an amplitude, and in a snapshot */
} lifting;

/* The components that one snapshot has. */
static inline size_t snapshot_rank(const lifting *of)
{
    return of->rows * of->numbers;
}

/* The manifold and the model of the masses. The model has no callbacks: see evaluate/amplitudes.h.
 * One real component needs no sphere and no other model. The caller frees both, also on failure. */
cpgd_status cpgd__lift(lifting base, cpgd_manifold **manifold, cpgd_model **model);

/* snapshot[samples] += L_j row, for a `row` with the base model's features. */
void cpgd__add_component(const lifting *of, size_t j, const double *row, double *snapshot);

/* fields[size][base features] = scale L_j' g, so that <phi(x, u), g> = sum_j u_j <phi, field_j>. */
void cpgd__component_fields(const lifting *of, double scale, const double *g, double *fields);

#endif
