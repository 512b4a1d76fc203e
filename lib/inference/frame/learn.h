/* Learns what the frames of a recording share, from the sources in a sample of them. */
#ifndef CPGD_INFERENCE_FRAME_LEARN_H
#define CPGD_INFERENCE_FRAME_LEARN_H

#include "inference/frame/blend.h"
#include "inference/frame/shot_noise.h"

typedef struct calibration {
    outline shape; /* unless the blur is measured */
    double spread, error, slope; /* as in an instrument */
    size_t witnesses;            /* the sources that it rests on */
} calibration;

/* `load` opens a frame on piece `index` of the sample and sets its pixels, or says that there is no
 * such piece. Pixels that are sharper than a Gaussian of `width` allows are masked. */
typedef struct sample {
    cpgd_status (*load)(void *context, size_t index, double width, frame *into, bool *exists);
    void *context;
} sample;

/* What is known beforehand. If the blur is measured or held, only the noise and the blur's error
 * are learnt. */
typedef struct prior_blur {
    bool is_signal, is_held;
    const blur *measured; /* or NULL */
    double width;         /* or NaN */
} prior_blur;

/* `f` has its guard, and is used up. */
cpgd_status cpgd__learn(frame *f, sample from, prior_blur known, calibration *out);

instrument cpgd__instrument_of(const calibration *learnt, const blur *b);

/* The blur of an outline, which is `&room->base`. */
void cpgd__blur_of_outline(bool is_signal, const outline *shape, radial_blur *room);

/* ---- What the sources of a sample show ---- */

typedef struct witness {
    reading size, stretch, shear; /* as logarithms, against the present blur */
    double score;                  /* the square of its own */
    double uneven, lopsided;       /* the gains of the stretch with the shear, and of the rest */
    bool is_odd, is_lone, is_saturated;
} witness;

/* It starts as zeros. */
typedef struct evidence {
    witness *witnesses;
    size_t count, capacity;
    size_t sources, crowded, blended;                             /* in all, and those with a neighbour */
    double wing_scores[SPLINES], wing_information[SPLINES * SPLINES];
    bool frees_saturated;
    noise_evidence noise;
} evidence;

/* Adds a frame that has been searched. Unless `profile` is NULL, it adds to the wings' sums. */
cpgd_status cpgd__hear_frame(frame *f, const radial_blur *profile, evidence *out);

#endif
