/* The settings of jobs: their ranges, and which go together. */
#include "job/job.h"

#include <float.h>

static const struct {
    const char *name, *range;
    double low, high;
    bool is_whole;
} RULES[] = {{"lambda", "finite and not negative", 0, DBL_MAX, false},
             {"noise", "finite and positive", DBL_TRUE_MIN, DBL_MAX, false},
             {"false_alarms", "a probability from 1e-100 to 0.5", 1e-100, 0.5, false},
             {"merge", "finite and not negative", 0, DBL_MAX, false},
             {"background", "finite", -DBL_MAX, DBL_MAX, false},
             {"background_spacing", "at least 2 pixels", 2, INFINITY, false},
             {"saturation", "a number", -INFINITY, INFINITY, false},
             {"loss", "a cpgd_image_loss", CPGD_IMAGE_SQUARED, CPGD_IMAGE_POISSON, true},
             {"offset", "finite", -DBL_MAX, DBL_MAX, false},
             {"gain", "finite and positive", DBL_TRUE_MIN, DBL_MAX, false},
             {"read_noise", "finite and not negative", 0, DBL_MAX, false},
             {"trend", "a degree from 0 to 8", 0, 8, true},
             {"hold_sigma", "0 or 1", 0, 1, true}};

static cpgd_status check_together(const cpgd_job *job)
{
    const bool is_poisson = SETTING(job, LOSS) == CPGD_IMAGE_POISSON;
    REQUIRE(!(IS_GIVEN(job, NOISE) && IS_GIVEN(job, READ_NOISE)),
            "`noise` is all of a pixel's noise, so `read_noise` cannot go with it.");
    REQUIRE(!(is_poisson && IS_GIVEN(job, NOISE)),
            "`noise` is for the squared loss; `loss` poisson takes `gain` and `read_noise`.");
    REQUIRE(!IS_GIVEN(job, LAMBDA) ||
                !(IS_GIVEN(job, NOISE) || IS_GIVEN(job, FALSE_ALARMS) || IS_GIVEN(job, MERGE)),
            "With `lambda` the rows are the minimiser itself, so `noise`, `false_alarms` and "
            "`merge` do not apply.");
    REQUIRE(!(IS_GIVEN(job, BACKGROUND) && IS_GIVEN(job, BACKGROUND_SPACING)),
            "`background_spacing` is for a fitted background, and cannot go with `background`.");
    REQUIRE(!(SETTING(job, BACKGROUND) < SETTING(job, OFFSET)),
            "`background` is in the image's units, so it cannot be below `offset`.");
    return CPGD_OK;
}

cpgd_status cpgd_job_set(cpgd_job *job, cpgd_setting setting, double value)
{
    TRY(cpgd__job_require_idle(job));
    REQUIRE((unsigned)setting < sizeof RULES / sizeof *RULES, "There is no setting %d.",
            (int)setting);
    const char *name = RULES[setting].name;
    REQUIRE(job->kind->settings >> setting & 1, "`%s` does not apply to %s.", name,
            job->kind->name);
    REQUIRE(isnan(value) || (value >= RULES[setting].low && value <= RULES[setting].high &&
                             (!RULES[setting].is_whole || value == floor(value))),
            "`%s` must be %s, not %g.", name, RULES[setting].range, value);
    cpgd_job changed = *job;
    changed.settings[setting] = value;
    changed.has_run = changed.has_learnt = changed.answer.exists = false;
    TRY(check_together(&changed));
    *job = changed;
    return CPGD_OK;
}
