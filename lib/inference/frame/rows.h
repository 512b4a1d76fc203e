/* What is reported of each source in a frame. */
#ifndef CPGD_INFERENCE_FRAME_ROWS_H
#define CPGD_INFERENCE_FRAME_ROWS_H

#include "inference/frame/frame.h"

typedef struct source_row {
    double point[BLUR_COORDINATES], mass;
    double point_errors[BLUR_COORDINATES], mass_error;
    double background;
    double misfit;    /* chi-squared over its degrees of freedom, on the source's core */
    bool is_misfit;   /* that is more than noise explains */
    bool is_doubtful; /* its errors cannot be trusted */
} source_row;

/* After the search: writes at most `count` of the frame's rows. Sources that a step or a ridge
 * explains as well get none, and their light becomes background. */
cpgd_status cpgd__describe_sources(frame *self, source_row *rows, size_t *count);

/* The sum over the pixels of the residual's square over its variance. */
double cpgd__chi_squared(const frame *self);

#endif
