/* A lower bound on J' over the whole manifold. */
#ifndef CPGD_SEARCH_PROOF_H
#define CPGD_SEARCH_PROOF_H

#include "search/scan.h"

/* What a proof can give on this domain: none if it is too large to cover, or phi has kinks. */
cpgd_certificate cpgd__proof_kind(const problem *p);

/* Sets `*bound` <= min J', short of min(`known`, min J') by at most `slack` or a hundredth. Points
 * where J' is below `known` by half the slack, one at most from each panel, go to `witnesses`.
 * `*complete` is false if some panel could not be resolved, and then the bound leaves it out. */
cpgd_status cpgd__prove(worker *w, const double *g, double known, double slack, double *bound,
                        bool *complete, measure *witnesses);

#endif
