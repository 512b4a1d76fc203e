/* What the sources and residuals of some frames show of the blur and the noise. */
#ifndef CPGD_INFERENCE_FRAME_EVIDENCE_H
#define CPGD_INFERENCE_FRAME_EVIDENCE_H

#include "inference/frame/blend.h"
#include "inference/frame/shot_noise.h"

/* A source that is bright enough to show its shape. */
typedef struct witness {
    reading forms[3];        /* its size, stretch and shear against the blur, as logarithms */
    double square;           /* of its score */
    double uneven, lopsided; /* the gains of the stretch with the shear, and of the other modes */
    double resized;          /* that of the size, if it is held */
    bool has_own_width, is_lone, is_saturated;
} witness;

/* The normal equations of a change in the wings. */
typedef struct wing_evidence {
    const radial_blur *profile; /* the present blur; NULL if they are not wanted */
    bool frees_saturated; /* whose widths would otherwise be held, since their cores are unseen */
    double scores[SPLINES], information[SPLINES * SPLINES];
} wing_evidence;

/* It starts as zeros. */
typedef struct evidence {
    witness *witnesses;
    size_t count, capacity;
    size_t sources, accompanied,
        blended; /* in all, with one of their like near, and with any beside */
    wing_evidence wings;
    noise_evidence noise;
} evidence;

/* Forgets all frames, and keeps its memory. */
void cpgd__clear_evidence(evidence *self);
void cpgd__free_evidence(evidence *self);

/* Adds a frame that has been searched. */
cpgd_status cpgd__examine_frame(frame *f, evidence *out);

/* Fits source 0 under this rule for its width, and leaves that account as the latest. */
void cpgd__refit_width(const blend *b, account *a, width_rule rule);

/* ---- wings.c ---- */

/* Adds a lone source, to whose variance the background adds the share `haze`. */
cpgd_status cpgd__examine_wings(frame *f, const source *s, double haze, wing_evidence *out);

/* Makes one Gauss-Newton step if the sources clearly ask for it, and says so. It uses them up. */
bool cpgd__correct_wings(wing_evidence *seen, bool is_signal, double *wings);

#endif
