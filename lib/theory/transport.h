/* Exact optimal transport between masses at `rows` sources and `columns` sinks. */
#ifndef CPGD_THEORY_TRANSPORT_H
#define CPGD_THEORY_TRANSPORT_H

#include "base/memory.h"

typedef struct transport {
    size_t rows, columns;
    const double *masses; /* [rows + columns]: positive, the sources first */
    const double *costs;  /* [rows][columns]: of a unit flow; not negative, and may be infinite */
    struct forest *plan;  /* NULL at first; a partial transport starts from its last plan */
} transport;

/* The least sum of the cost of a plan and the relative entropies of its two marginals with respect
 * to the masses. */
cpgd_status cpgd__entropy_transport(arena *scratch, const transport *t, double *value);

/* The plan of least cost that meets the masses. The last source and the last sink are reservoirs:
 * the masses of both are ignored, and their costs are finite. Gives the cost between the others,
 * and the mass that those exchange with the reservoirs. */
cpgd_status cpgd__partial_transport(arena *scratch, transport *t, double *cost, double *exchanged);

#endif
