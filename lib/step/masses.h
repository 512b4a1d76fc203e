/* The best masses for given points. J is convex and smooth in them, whatever phi is. */
#ifndef CPGD_STEP_MASSES_H
#define CPGD_STEP_MASSES_H

#include "evaluate/measure.h"

/* Moves the `valleys` to the refreshed `nu`, and lowers J over all masses until |J'| is within
 * `target` at each atom, or for a few steps. Points that end without mass are dropped. */
cpgd_status cpgd__fit_masses(worker *w, measure *nu, measure *trial, measure *valleys,
                             double target);

#endif
