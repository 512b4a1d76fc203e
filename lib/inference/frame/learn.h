/* Learns what the frames of a recording share, from the sources in a sample of them. */
#ifndef CPGD_INFERENCE_FRAME_LEARN_H
#define CPGD_INFERENCE_FRAME_LEARN_H

#include "inference/frame/frame.h"
#include "model/blur/radial.h"

typedef struct calibration {
    outline shape;               /* unless the blur is measured */
    double spread, error, slope; /* as in an instrument */
    size_t witnesses;            /* the sources that it rests on */
} calibration;

/* `load` opens a frame on piece `index` of the sample and sets its pixels and settings, or says
 * that there is no such piece. It masks pixels that are sharper than a Gaussian of `width`. */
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

/* The blur of an outline, which is `&room->base`. */
void cpgd__blur_of_outline(bool is_signal, const outline *shape, radial_blur *room);

instrument cpgd__instrument_of(const calibration *learnt, const blur *b);

#endif
