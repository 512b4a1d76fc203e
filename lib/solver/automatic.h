/* The automatic solver. Each call of a phase is one public step. */
#ifndef CPGD_SOLVER_AUTOMATIC_H
#define CPGD_SOLVER_AUTOMATIC_H

#include "search/search.h"
#include "simd/dense.h"
#include "step/newton.h"

typedef enum phase { STARTING, DESCENDING, POLISHING, FINISHED } phase;

/* How far it has come. All zeros is its start. */
typedef struct automatic_state {
    phase phase;
    cpgd_outcome outcome; /* once FINISHED */
    size_t steps;         /* spent of the present budget */
    double seconds;       /* likewise */
    size_t tiles;         /* solved so far, of a large problem's start */
    int rounds;
    double violation; /* the largest that the latest search found; 0 before the first */
    double least_violation, least_objective;
    int idle_rounds;   /* in a row, that lowered neither */
    int kinked_rounds; /* that ended with an atom on a kink of phi */
    bool found_kinks;  /* so many that phi counts as nonsmooth, though the model declares none */
    bool polished;     /* Newton's method has nothing left to do */
    bool certified;    /* the search's gap is that of the present measure */
    size_t descended_atoms; /* at the last round that was too costly for Newton's method */
    double stride;          /* of the self-scaled conic steps */
    double accuracy;        /* of the interaction matrix */

    bool is_rough;       /* the caller wants one round at this very lambda */
    double stiffness;    /* the depth of J' that the first round found, over lambda */
    int stages;          /* that have ended */
    double stage_lambda; /* of the present stage on the way down to the true one; 0 for none */
    int stage_rounds;    /* spent on it */

    /* Under constraints, for the present measure. */
    double unmet;         /* what they add to the gap */
    bool is_tightening;   /* their multipliers have further to go, */
    double looseness;     /* once J' is nowhere off by more than this share of its scale, */
    bool is_loose_enough; /* which the latest round found */
} automatic_state;

/* What a phase works with. */
typedef struct automatic {
    worker *w;
    measure *nu, *trial;
    search *search;
    newton *newton;
    automatic_state *state;
    double tolerance;
    bool skips_proof;
} automatic;

enum { ROUGH_STEPS = 3, FINE_STEPS = 12 }; /* of Newton's method in a round */

#define SETTLED_SHARE 0.1 /* of the tolerance, whose rest is left to the proof */

/* The J' that an atom may keep. Nothing finer than phi's own noise can be seen. */
static inline double settled_violation(const automatic *a)
{
    return MAX(SETTLED_SHARE * a->tolerance * a->search->scale, a->nu->noise);
}

static inline double deepest(const measure *valleys)
{
    return -MIN(DENSE->least(valleys->count, valleys->variation), 0);
}

static inline double resolution_cells(const worker *w)
{
    double cells = 1;
    for (size_t a = 0; a < w->problem->dimension; a++)
        cells *= MAX(w->space->spans[a], 1);
    return cells;
}

/* Spreads particles over the domain, unless there is a warm start. */
cpgd_status cpgd__start(const automatic *a);

/* If the problem is large and local enough to start from tiles, adds the atoms of the next few, and
 * after the last goes on to polishing. */
cpgd_status cpgd__solve_tiles(const automatic *a, bool *tiled);

/* Takes self-scaled conic steps, and clusters what survives into atoms. */
cpgd_status cpgd__descend(const automatic *a);

/* Searches J', and either finishes or gives birth in its valleys and polishes. */
cpgd_status cpgd__round(const automatic *a);

/* Gives birth in the search's valleys, and descends. With `finely`, it does so to the end. */
cpgd_status cpgd__improve(const automatic *a, bool finely);

/* After a search: whether to go on from a larger lambda, and come down in stages. */
bool cpgd__plan_stages(const automatic *a);

/* A round at the present stage's lambda. It leaves the measure unevaluated. */
cpgd_status cpgd__stage_round(const automatic *a);

/* Finds the valleys that deserve an atom, and proves nothing. */
cpgd_status cpgd__quick_search(const automatic *a);

/* Keeps those of the search's valleys that deserve an atom. */
cpgd_status cpgd__choose_births(const automatic *a);

/* The second half of a round where Newton's method is too costly: birth in the search's valleys,
 * and descent by first derivatives alone. Sets `polished`. */
cpgd_status cpgd__improve_by_descent(const automatic *a);

/* Whether any atom rests on a kink of phi. It looks along one line through each: that of the slope
 * which descent could not remove. */
cpgd_status cpgd__kink_along_slopes(worker *w, const double *g, const measure *nu, bool *found);

/* The work of cpgd_step_adaptive and cpgd_fine_tune. */
cpgd_status cpgd__adaptive_steps(const automatic *a, size_t steps, double *stride);
cpgd_status cpgd__fine_tune(const automatic *a, size_t steps, double *stride,
                            cpgd_outcome *outcome);

#endif
