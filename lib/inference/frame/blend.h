/* A few neighbouring sources, fitted together to the pixels around them while all else is held. */
#ifndef CPGD_INFERENCE_FRAME_BLEND_H
#define CPGD_INFERENCE_FRAME_BLEND_H

#include "inference/frame/frame.h"
#include "model/blur/radial.h"

enum { MOST_BLENDED = 6, SOURCE_UNKNOWNS = 1 + BLUR_COORDINATES };
enum { MOST_UNKNOWNS = MOST_BLENDED * SOURCE_UNKNOWNS };
enum { MOST_MODES = SPLINES + 4 }; /* those of the wings, and of a paraboloid */
enum { BLEND_ROWS = MOST_UNKNOWNS + 1 + MOST_MODES };

/* One account of the pixels, with its linear model. A source's unknowns are its mass and then its
 * free coordinates. */
typedef struct account {
    size_t count;
    source sources[MOST_BLENDED];
    size_t indices[MOST_BLENDED]; /* in the frame, or NEW_SOURCE */
    double cost;                  /* the deviance, and what the forms and masses cost beforehand */

    size_t starts[MOST_BLENDED + 1]; /* of each source's unknowns */
    double descent[MOST_UNKNOWNS];
    double information[MOST_UNKNOWNS * MOST_UNKNOWNS]; /* its lower triangle */
} account;

typedef struct blend {
    frame *frame;
    box where;
    size_t area, length; /* of the box, and of a padded row */
    size_t members[MOST_BLENDED], member_count;
    double *target, *base; /* the data less all else, and the variance without the members */
    double *uncensored;    /* the same variance, if some pixel is saturated; otherwise NULL */
    double *light, *roots; /* of the latest account that was evaluated, and 1 / its deviations */
    double *rows;          /* its unknowns, its residuals and any modes, times `roots` */
    double *work;
} blend;

/* Opens a blend, in the frame's scratch memory, of `centre` and the sources within `radius` widths
 * of it, as far as there is room. `*present` gets those that the frame has, evaluated and nearest
 * first. Around `centre` the box has at least the radius `least`. */
cpgd_status cpgd__blend_open(frame *f, const source *centre, double radius, double least,
                             blend *self, account *present);

/* Sets an account's cost and linear model. */
void cpgd__evaluate_account(const blend *self, account *a);

/* Improves an evaluated account until a step would gain less than `enough`, or until its cost
 * clearly cannot come under `goal`. Returns whether it is the latest that was evaluated. */
bool cpgd__fit_account(const blend *self, account *a, double enough, double goal);

/* The same without a goal, which leaves it as the latest. */
void cpgd__finish_account(const blend *self, account *a, double enough);

/* Puts an account in the place of the members. */
cpgd_status cpgd__adopt_account(const blend *self, const account *a);

/* Sets the rows of the inverse of the information for the unknowns of source 0. False if it has
 * none. */
bool cpgd__account_covariance(const account *a, double *out);

/* What the residuals say of further modes, with all of the account's unknowns free. The account
 * must be the latest that was evaluated, and the modes are written to modes_of first, times
 * `roots`. They gain scores' information^-1 scores. */
bool cpgd__score_modes(const blend *self, const account *a, size_t count, double *scores,
                       double *information);

/* What a mass costs beforehand, in a crowded frame. */
double cpgd__mass_cost(const frame *f, double mass);

static inline size_t unknowns_of(const account *a)
{
    return a->starts[a->count];
}

/* Copies only what is in use. */
static inline void copy_account(account *to, const account *from)
{
    const size_t n = unknowns_of(from);
    memcpy(to, from, offsetof(account, information) + n * n * sizeof *from->information);
}

static inline double *residuals_of(const blend *self, const account *a)
{
    return self->rows + unknowns_of(a) * self->length;
}

static inline double *modes_of(const blend *self, const account *a)
{
    return residuals_of(self, a) + self->length;
}

/* Of source i's mass, if all else were known. */
static inline double precision_of(const account *a, size_t i)
{
    return a->information[a->starts[i] * (unknowns_of(a) + 1)];
}

/* The coordinate of a source's first unknown after its mass. */
static inline size_t first_coordinate(const frame *f)
{
    return f->by.blur->is_signal ? ALONG_X : ALONG_Y;
}

#endif
