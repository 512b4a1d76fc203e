/* Checks of your own manifold, model and loss. Each tries the callbacks, the optional ones too,
 * against finite differences and against each other. A fault is CPGD_ERROR_CALLBACK, or
 * CPGD_ERROR_NUMERIC if an output is not finite, and cpgd_last_error says which callback is wrong,
 * where, and by how much. */
#ifndef CPGD_CHECKS_H
#define CPGD_CHECKS_H

#include "core.h"

CPGD_API cpgd_status cpgd_check_manifold(cpgd_manifold *manifold);

/* At points spread over a manifold that is known to be right. */
CPGD_API cpgd_status cpgd_check_model(cpgd_manifold *manifold, cpgd_model *model);

/* At and around f[features], which must be in the loss's domain. */
CPGD_API cpgd_status cpgd_check_loss(cpgd_loss *loss, const double *f);

/* All three in that order, with the loss at the present fit. */
CPGD_API cpgd_status cpgd_check_problem(cpgd_solver *solver);

#endif
