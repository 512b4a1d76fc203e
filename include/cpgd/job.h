/* One shape for the whole jobs: make one from its data, change its settings, run it, and read the
 * answer. With its defaults a job gives exactly the answer of the `cpgd` command. The constructors
 * are in image.h, spectrum.h, mixture.h, network.h and function.h. */
#ifndef CPGD_JOB_H
#define CPGD_JOB_H

#include "solver.h"

/* One thread at a time may use a job. While it runs, its callbacks cannot change, run or read it,
 * and if they free it, that takes effect when the run ends. */
typedef struct cpgd_job cpgd_job;

CPGD_API void cpgd_job_free(cpgd_job *job);

/* ---- Settings ---- */

/* Each means what the command's option of its name does, and messages call it by that name. */
typedef enum cpgd_setting {
    /* Images, spectra and networks. By default it is chosen from the data. If it is given, the
     * rows are the minimiser itself, with no standard errors, and the next three do not apply. */
    CPGD_SETTING_LAMBDA = 0,

    /* Images and spectra. */
    CPGD_SETTING_NOISE = 1,        /* as in statistics.h; by default from the residuals */
    CPGD_SETTING_FALSE_ALARMS = 2, /* the probability that pure noise gives any row */
    CPGD_SETTING_MERGE = 3,        /* in pixels or resolution cells; 0 by default */

    /* Images. */
    CPGD_SETTING_BACKGROUND = 4,         /* a constant; by default a smooth one is fitted */
    CPGD_SETTING_BACKGROUND_SPACING = 5, /* pixels between the knots of a fitted one */
    CPGD_SETTING_SATURATION = 6,         /* pixels from this value up are masked */
    CPGD_SETTING_LOSS = 7,               /* a cpgd_image_loss */
    CPGD_SETTING_OFFSET = 8,             /* photons = (pixel - offset) / gain */
    CPGD_SETTING_GAIN = 9,
    CPGD_SETTING_READ_NOISE = 10, /* in photons; by default from each frame */

    /* Spectra: the degree, from 0 to 8. By default from the data, or 0 if lambda is given. */
    CPGD_SETTING_TREND = 11,

    CPGD_SETTING_HOLD_SIGMA = 12 /* images: with 1, the blur is exactly the given one */
} cpgd_setting;

/* NAN restores the default. A setting that this kind of job lacks, or that contradicts another, is
 * refused. Success discards the answer. */
CPGD_API cpgd_status cpgd_job_set(cpgd_job *job, cpgd_setting setting, double value);

/* The job's solver, which the job owns; NULL for NULL. Set its tolerance, seed, limits, pool and
 * progress as you like, but not its problem. After a run it holds the minimiser, for
 * cpgd_first_variation, unless the answer has CPGD_ANSWER_SCORES. */
CPGD_API cpgd_solver *cpgd_job_solver(cpgd_job *job);

/* ---- The run ---- */

/* Images and spectra start afresh, and the others from the solver's measure. A run may solve
 * several times, each within the solver's limits. If it stops short, the answer comes from the
 * measure that was reached. If it fails, there is none. */
CPGD_API cpgd_status cpgd_job_run(cpgd_job *job, cpgd_outcome *outcome);

/* ---- The answer ---- */

/* The columns are known before a run. Later versions may add some, so find them by name. A count is
 * 0 for NULL, and a name is NULL past the last column; it lasts as long as the job. */
CPGD_API size_t cpgd_job_row_count(const cpgd_job *job);
CPGD_API size_t cpgd_job_column_count(const cpgd_job *job);
CPGD_API const char *cpgd_job_column_name(const cpgd_job *job, size_t column);

typedef enum cpgd_answer_part {
    CPGD_ANSWER_ROWS = 0, /* [rows][columns] */
    CPGD_ANSWER_FIT = 1,  /* at each pixel or sample, in the order in which they were given */
    CPGD_ANSWER_DATA = 2, /* an image in the units of its fit, and NaN where it is masked */
    CPGD_ANSWER_COEFFICIENTS = 3,       /* a spectrum's offsets, and then those of its trend */
    CPGD_ANSWER_COEFFICIENT_ERRORS = 4, /* unless lambda is given */
    CPGD_ANSWER_BACKGROUND = 5,         /* an image's fit without its sources */
    /* Of a further source at each pixel, in deviations of the pixels' noise. */
    CPGD_ANSWER_SCORES = 6,
    /* Of a spectrum, for equal parts of the band, [parts][3]: the middle frequency, the largest
     * amplitude in the values less offsets and trend, and the noise's standard error on that of a
     * line. The last is NaN if lambda is given. */
    CPGD_ANSWER_PERIODOGRAM = 7
} cpgd_answer_part;

/* The number of doubles in a part: 0 without an answer, or if the answer has no such part. */
CPGD_API size_t cpgd_job_size(const cpgd_job *job, cpgd_answer_part part);

/* Copies a part into out[capacity]. */
CPGD_API cpgd_status cpgd_job_get(cpgd_job *job, cpgd_answer_part part, size_t capacity,
                                  double *out);

typedef enum cpgd_summary {
    CPGD_SUMMARY_OBJECTIVE = 0, /* J at the minimiser; for a mixture, with all constants */
    CPGD_SUMMARY_LAMBDA = 1,
    CPGD_SUMMARY_NOISE = 2, /* this and the next as in cpgd_estimate_part */
    CPGD_SUMMARY_THRESHOLD = 3,
    CPGD_SUMMARY_READ_NOISE = 4,
    CPGD_SUMMARY_MISSING = 5, /* this and the next two count pixels */
    CPGD_SUMMARY_SATURATED = 6,
    CPGD_SUMMARY_HOT = 7,            /* or dead */
    CPGD_SUMMARY_BLANK = 8,          /* pixels in a border or mask of one value */
    CPGD_SUMMARY_LOG_LIKELIHOOD = 9, /* of a mixture */

    /* An image's blur: the width of the nearest Gaussian, its widths along x and y and their
     * correlation, and the share of the light that the profile has beyond it. */
    CPGD_SUMMARY_SIGMA = 10,
    CPGD_SUMMARY_SIGMA_X = 11,
    CPGD_SUMMARY_SIGMA_Y = 12,
    CPGD_SUMMARY_TILT = 13,
    CPGD_SUMMARY_WINGS = 14,
    CPGD_SUMMARY_SIGMA_SPREAD = 15, /* the standard deviation of the sources' log widths */
    CPGD_SUMMARY_BLUR_ERROR = 16,   /* by how much their images depart from it, over their norms */
    CPGD_SUMMARY_WITNESSES = 17,    /* the number of sources that all this was learnt from */
    CPGD_SUMMARY_SHOT_NOISE = 18,   /* the rise of a pixel's variance with its light */
    CPGD_SUMMARY_MISFITS = 19       /* the number of rows whose pixels the model does not fit */
} cpgd_summary;

/* NaN without an answer, or if the answer has no such number. */
CPGD_API double cpgd_job_summary(const cpgd_job *job, cpgd_summary key);

/* The answer's certificate, as cpgd_gap gives it. */
CPGD_API cpgd_status cpgd_job_gap(cpgd_job *job, double *gap, cpgd_certificate *kind);

#endif
