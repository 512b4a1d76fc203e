/* Sizes for fixed steps. */
#ifndef CPGD_STEP_SUGGEST_H
#define CPGD_STEP_SUGGEST_H

#include "search/search.h"
#include "step/conic.h"

/* The answer depends on the measure alone, so the survey has its own search and random numbers. */
typedef struct survey {
    search sites;
    measure scout, trial;
} survey;

static inline void survey_free(survey *self)
{
    cpgd__search_free(&self->sites);
    cpgd__measure_free(&self->scout);
    cpgd__measure_free(&self->trial);
}

/* Sets sizes under which steps from the evaluated `nu` lower J, given the retraction. */
cpgd_status cpgd__suggest_steps(worker *w, survey *s, const measure *nu, fixed_step *step);

#endif
