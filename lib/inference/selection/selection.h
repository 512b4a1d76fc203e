/* Atoms by stepwise selection, for a quadratic loss and a phi that spreads over the observations or
 * noise that does. There every atom couples to all others and to the noise's colour, so each
 * account of the data is fitted whole, without the penalty, and the one of least cost = deviance +
 * a price for each atom and for each parameter of the colour wins. An atom's price is what pure
 * noise gains with the probability of a false alarm. */
#ifndef CPGD_INFERENCE_SELECTION_SELECTION_H
#define CPGD_INFERENCE_SELECTION_SELECTION_H

#include "inference/answer.h"
#include "search/search.h"

/* A local maximum of |<phi, g>|. */
typedef struct peak {
    double place;     /* on the longest axis */
    double deviation; /* of <phi, g> under unit noise: the norm of the whitened phi */
    double height;    /* in those deviations */
    double level;     /* of the noise around it, which counts if it is above the common one */
    bool is_loud;     /* that level is clearly above it */
    size_t valley;    /* its number in the search */
} peak;

typedef struct peak_list {
    size_t count, capacity;
    peak *items; /* by place */
} peak_list;

/* How the peaks of white noise look under this phi and these weights. */
typedef struct quiet_peaks {
    bool is_known;
    double loudness; /* the root mean square of their clipped heights */
    double spread;   /* of its logarithm among neighbours, times the root of their number */
    size_t window;   /* the fewest neighbours that are of use; 0 if there are too few */
} quiet_peaks;

/* It starts as zeros but for its settings, and is not moved. */
typedef struct selection {
    estimate_settings settings;
    bool is_trial; /* it only prices a variant of a problem, and starts from the colour of that */
    arena memory;  /* for what lasts as long as it does */
    problem problem;
    worker worker;
    footprint source;
    field variation;
    size_t axis;       /* the coordinate with the most resolutions */
    bool is_narrow;    /* no other is much longer than the turn of a phase */
    size_t unknowns;   /* of an atom */
    double mass_scale; /* of one atom as large as all of the data */

    noise_model noise;
    sampling along;
    colour colour;
    double telling_share; /* of the observations, where jitter leaves the weight to some of them */
    bool may_resonate;
    double coloured_loss; /* R when the colour was last fitted */
    bool is_fading; /* the residuals die away, so they are taken as white noise and more atoms */
    whitener filter;
    correlated_data data;
    cpgd_loss correlated, independent;

    /* Their `damping` is an atom's score times the level where a refit has measured it, or 0. */
    measure nu, trial, part;
    double damping; /* with which the last fit of many atoms ended */
    block_matrix k;
    search search;
    peak_list peaks;         /* of the residuals of `nu` */
    bool are_peaks_coloured; /* their deviations are those of the present colour */
    quiet_peaks quiet;

    measure best; /* the account of least cost so far */
    colour best_colour;
    peak_list best_peaks;
    measure best_valleys; /* of their search */
    double best_cost;
    bool best_is_fading;
    bool has_ventured; /* far from it, and in vain */
} selection;

/* ---- selection.c ---- */

/* Whether R is a weighted sum of squares, and the domain can be searched. `nu` is evaluated. */
cpgd_status cpgd__can_select(worker *w, const measure *nu, bool *out);

cpgd_status cpgd__selection_open(selection *s, cpgd_solver *solver, double deadline,
                                 stop_request *stop);
void cpgd__selection_free(selection *s);

/* Changes the loss to that of this colour, and evaluates `nu` and the noise. */
cpgd_status cpgd__set_colour(selection *s, colour to);

/* The noise of a fit with so many atoms, whose loss is `objective`. */
noise_model cpgd__noise_of(const selection *s, size_t atoms, double objective);

/* The score that an atom needs at this point, or if that is NULL in the usual part of the domain;
 * and the same as a gain in deviance. */
double cpgd__threshold_at(const selection *s, const noise_model *noise, const double *point);
double cpgd__price_at(const selection *s, size_t earlier_atoms, const double *point);

/* The score that it needs in the usual part or beyond it. */
double cpgd__common_threshold(const selection *s, const noise_model *noise, bool usual);

static inline bool is_usual(const selection *s, const double *point)
{
    return fabs(point[0]) <= s->settings.usual_reach;
}

double cpgd__cost(const selection *s);

static inline double tested_level(const noise_model *noise)
{
    return MAX(noise->level, noise->floor);
}

/* ---- least_squares.c ---- */

/* Gauss and Newton's equations, with the unknowns of step/system.h. */
typedef struct normal_equations {
    local at;
    size_t width, size; /* the last is padded with unknowns that nothing depends on */
    double *matrix;     /* [size][size]: the lower triangle of K */
    double *gradient;
} normal_equations;

static inline double normal_entry(const normal_equations *e, size_t row, size_t column)
{
    return e->matrix[MAX(row, column) * e->size + MIN(row, column)];
}

/* In scratch memory. Those `for_step` hold an atom on a wall that it is pushed against, and may be
 * rougher. */
cpgd_status cpgd__normal_equations(selection *s, worker *w, const measure *nu, bool for_step,
                                   normal_equations *out);

/* The diagonal blocks of the inverse, in scratch memory. */
cpgd_status cpgd__normal_inverse(selection *s, const normal_equations *e, double **out);

/* The norm of the whitened phi at a point. */
cpgd_status cpgd__deviation_at(selection *s, const double *point, double *out);

/* Minimises the worker's loss over the atoms that have mass and the terms, until a step gains less
 * than `tolerance` in chi-square for every few atoms. Atoms that die stay, without mass. */
cpgd_status cpgd__least_squares(selection *s, worker *w, measure *nu, double tolerance);

/* A rough one, that only has to tell whether the loss can fall to `goal`. */
cpgd_status cpgd__fit_towards(selection *s, worker *w, measure *nu, double goal);
#define ROUGH_FIT 0.3 /* well under the differences that decide a test */
#define FINE_FIT 0.01 /* a last step of a tenth of a standard error */

/* The same for the whole of `nu`, whose dead atoms then go. */
cpgd_status cpgd__fit_all(selection *s, double tolerance);

/* A few atoms of `nu`, with the others held. Its worker evaluates the selection's `part`. */
typedef struct part_fit {
    size_t count;
    const size_t *members;
    problem problem;
    worker worker;
} part_fit;

/* Copies the members to `part`. What it takes of the scratch memory is for the caller to release.
 */
cpgd_status cpgd__part_open(selection *s, size_t count, const size_t *members, part_fit *out);

/* Puts `part` in the members' place. Only f, g and the loss of `nu` are then up to date. */
void cpgd__part_keep(selection *s, const part_fit *fit);

/* ---- peaks.c, levels.c ---- */

/* Replaces the search's valleys and the list by those of <phi, g>. */
cpgd_status cpgd__find_peaks(selection *s, const double *g, peak_list *out);

/* Sets `peaks`, with their levels. */
cpgd_status cpgd__survey_residuals(selection *s);

cpgd_status cpgd__copy_peaks(peak_list *to, const peak_list *from);

static inline void free_peaks(peak_list *list)
{
    free(list->items);
}

/* NULL if there is none. */
const peak *cpgd__nearest_peak(const peak_list *list, double place);

static inline const peak *peak_near(const selection *s, double place)
{
    return cpgd__nearest_peak(&s->peaks, place);
}

/* The noise at a point, or if that is less the floor. */
double cpgd__level_at(const selection *s, const double *point);

/* The standard error of a mass, as the peaks on the louder side of a point measure it, whatever the
 * colour says; 0 if they are too few. `work` has room for the quiet window. */
double cpgd__flank_noise(const selection *s, const double *point, double *work);

static inline const double *point_of(const selection *s, const peak *of)
{
    return s->search.valleys.points + of->valley * s->problem.coordinates;
}

/* The mass that best fits a peak alone. */
static inline double mass_of(const selection *s, const peak *of)
{
    return copysign(of->height / of->deviation, s->search.valleys.masses[of->valley]);
}

/* For qsort. */
int cpgd__highest_first(const void *first, const void *second);

/* Makes the first atom of `part`, and no other, start from a peak of the latest search, and fits.
 */
cpgd_status cpgd__fit_from_peak(selection *s, part_fit *fit, const peak *start);

/* ---- births.c, deaths.c, thresholds.c ---- */

typedef enum birth_rule {
    PLAIN, /* those that would pass their own test */
    BOLD,  /* as many as might together cost less than the best account, though each is lost in the
              noise that the others make */
    GAINFUL, /* as many as gain several times their price, whatever the best account costs */
    HIGHEST  /* one, whatever it promises */
} birth_rule;

/* Adds at most so many atoms at the surveyed peaks. */
cpgd_status cpgd__give_births(selection *s, birth_rule rule, size_t most, size_t *born);

typedef struct judgement {
    normal_equations equations;
    appraisal found;
    bool has_dropped; /* then the rest no longer holds */
} judgement;

/* Scores the fitted atoms, in scratch memory, and drops some of those that fail. */
cpgd_status cpgd__judge(selection *s, judgement *out);

/* Drops some of the atoms whose scores are under needed[atoms]. */
cpgd_status cpgd__drop_failures(selection *s, const double *needed, judgement *of);

/* Follows a judgement that dropped none, with thresholds that allow for errors of the colour. */
cpgd_status cpgd__judge_under_colour(selection *s, judgement *of);

/* How much of atom i's phi the unknowns of atom j can imitate, roughly from 0 to 1. */
double cpgd__overlap(const normal_equations *e, size_t i, size_t j);

/* ---- recolour.c, shed.c, spread.c, rounds.c ---- */

enum { MANY_ATOMS = 100 }; /* whose tests and whitened norms are too dear for every step */

#define HOPELESS_LOSS 10 /* in prices: a loss for each atom that no further step will make good */

typedef enum move {
    PLAIN_BIRTHS,
    BOLD_BIRTHS,   /* as if the noise had no resonance */
    SPIKE_BIRTHS,  /* plain ones, as if it had no narrow one */
    WHITE_BIRTHS,  /* bold ones, as if the colour were due to them */
    SHED_DOUBTFUL, /* the colour is fitted without all atoms that it might explain */
    SHED_CROWDED,  /* or without those that may be carving up a band of it */
    SHED_WEAKEST,
    MOVES
} move;

/* Leaves `nu` evaluated, but not fitted, under the colour that suits its residuals. */
cpgd_status cpgd__recolour(selection *s);

/* The same for a colour without resonances. */
cpgd_status cpgd__recolour_smoothly(selection *s);

/* Then fits it, unless the noise was white and still is. */
cpgd_status cpgd__follow_colour(selection *s, bool was_white);

/* The atoms that are weak enough to be features of the noise. */
size_t cpgd__count_doubtful(const selection *s);

/* `*changed` tells whether there is a new account to settle, and `*spoilt` whether the best one
 * must be restored in any case. */
cpgd_status cpgd__shed(selection *s, move which, bool *changed, bool *spoilt);

/* Sets `*changed` if it finds a cheaper fit for a run of close atoms, with no more of them. */
cpgd_status cpgd__spread_knots(selection *s, bool *changed);

/* Leaves the best account that it finds as `nu`, fitted and surveyed. */
cpgd_status cpgd__run_rounds(selection *s);

/* ---- rivals.c, blends.c, wander.c ---- */

/* Sets the rivals. An atom whose rival fits better moves there, which spoils the judgement. */
cpgd_status cpgd__find_rivals(selection *s, judgement *of, bool may_move, bool *moved);

/* Joins atoms that only stand in for each other, or that the user's radii join, in `nu` and in the
 * appraisal. The fit stays as it is. */
cpgd_status cpgd__join_blends(selection *s, judgement *of);

/* These two take the residuals' peaks under the weights alone, which for the first are those of the
 * latest search. It adds the atoms that the colour has taken for resonances, and the second raises
 * the misfits of those with a skirt of noise. */
cpgd_status cpgd__rescue_wanderers(selection *s, const peak_list *plain, bool *has_more);
void cpgd__measure_wander(const selection *s, const peak_list *plain, appraisal *found);

#endif
