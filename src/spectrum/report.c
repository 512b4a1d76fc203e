#include "base/memory.h"
#include "spectrum/series.h"

#include <math.h>

enum { MOST_REMARKS = 5 };
/* A value matters if it misses by so many times the noise, and by this share of all squares. */
static const double OUTLIER = 8, OUTLIER_SHARE = 0.1;
/* In resolution cells: so near Nyquist a line blends with its alias, and so near an end it is held.
 */
static const double NEAR_NYQUIST = 0.25, AT_AN_END = 1e-6;

static void report_terms(run *invocation, const series *data, const findings *found)
{
    const size_t count = data->group_count + found->degree, parts = data->parts;
    const bool has_errors = cpgd_job_size(data->job, CPGD_ANSWER_COEFFICIENT_ERRORS) > 0;
    double *errors = job_part(data->job, CPGD_ANSWER_COEFFICIENT_ERRORS);
    json_t *offsets = present(json_array()), *trend = present(json_array());
    for (size_t i = 0; i < count; i++) {
        const bool is_offset = i < data->group_count;
        json_t *term = present(json_pack(
            "{ss* so so}", "group", is_offset && data->groups ? data->roles[GROUP].labels[i] : NULL,
            "value", number_or_null(found->coefficients[i]), "error",
            number_or_null(has_errors ? errors[i * parts] : NAN)));
        if (parts == 2) {
            json_object_set_new(term, "imaginary", number_or_null(found->coefficients[count + i]));
            json_object_set_new(term, "imaginary_error",
                                number_or_null(has_errors ? errors[2 * i + 1] : NAN));
        }
        json_array_append_new(is_offset ? offsets : trend, term);
    }
    json_object_set_new(invocation->report, "offsets", offsets);
    json_object_set_new(invocation->report, "trend", trend);
    free(errors);
}

/* Why a line's row should not be taken at face value; or NULL. */
static const char *doubt_about(const series *data, const findings *found, size_t i)
{
    const cpgd_spectrum *spectrum = data->spectrum;
    const double frequency = found->frequencies[i];
    const double span = cpgd_spectrum_property(spectrum, CPGD_SPECTRUM_SPAN),
                 low = cpgd_spectrum_property(spectrum, CPGD_SPECTRUM_LOW),
                 high = cpgd_spectrum_property(spectrum, CPGD_SPECTRUM_HIGH),
                 nyquist = cpgd_spectrum_property(spectrum, CPGD_SPECTRUM_NYQUIST);
    if (!isnan(found->aliases[i]))
        return "may be an alias: its alias_frequency fits nearly as well";
    if (found->wanders[i] > 0)
        return "wanders in amplitude or phase, or is a blend of lines that are not told apart";
    if (found->decays[i] >=
        (1 - AT_AN_END) * cpgd_spectrum_property(spectrum, CPGD_SPECTRUM_MOST_DECAY))
        return "has the fastest decay that was searched, and may stand for a faster one";
    if (fabs(frequency) * span < 1 && !(found->decays[i] * span > 1) && low < high)
        return "makes less than one cycle in the time span, so it is hard to tell from a trend";
    if (data->parts == 1 && frequency * span >= 1 &&
        fabs(remainder(frequency, nyquist)) * span < NEAR_NYQUIST)
        return "is at a multiple of the Nyquist frequency, where the samples show only amplitude "
               "times cos(phase)";
    if (low < high && frequency != 0 && fmin(frequency - low, high - frequency) * span < AT_AN_END)
        return "is at an end of the range, and may stand for something beyond it";
    return NULL;
}

static void remark_on_lines(run *invocation, const series *data, const findings *found)
{
    json_t *remarks = present(json_array());
    for (size_t i = 0; i < found->count; i++) {
        const double frequency = found->frequencies[i];
        const char *doubt = doubt_about(data, found, i);
        if (doubt && json_array_size(remarks) < MOST_REMARKS)
            note("the line at frequency %.7g %s", frequency, doubt);
        if (doubt)
            json_array_append_new(remarks,
                                  json_pack("{sf ss}", "frequency", frequency, "remark", doubt));
    }
    json_object_set_new(invocation->report, "remarks", remarks);
}

/* Least squares spreads one wild value over the whole spectrum, where it hides lines. */
static void remark_on_outlier(const series *data, const findings *found, double noise)
{
    const double *values = data->roles[VALUE].values, *errors = data->roles[ERROR].values;
    size_t worst = 0;
    double largest = 0, squares = 0;
    for (size_t row = 0; row < data->count; row++) {
        const double miss = fabs(values[row] - found->fit[row]) / (errors ? errors[row] : 1);
        squares += miss * miss;
        worst = miss > largest ? row : worst;
        largest = fmax(miss, largest);
    }
    if (largest > OUTLIER * noise && largest * largest > OUTLIER_SHARE * squares)
        note("line %u is %.3g times the noise from the fit, and may hide lines; empty its value if "
             "it is a fault",
             data->lines[worst], largest / noise);
}

static bool is_constant(const series *data, const findings *found)
{
    for (size_t row = 0; row < data->count; row++)
        if (data->roles[VALUE].values[row] != found->coefficients[series_group(data, row)])
            return false;
    return true;
}

void spectrum_report(run *invocation, const series *data, const findings *found)
{
    static const char *const properties[] = {"min_frequency", "max_frequency", "nyquist",
                                             "start",         "span",          "max_decay"};
    for (size_t i = 0; i < LENGTH(properties); i++)
        report_number(invocation, properties[i],
                      cpgd_spectrum_property(data->spectrum, (cpgd_spectrum_key)i));
    const double noise = cpgd_job_summary(data->job, CPGD_SUMMARY_NOISE),
                 threshold = cpgd_job_summary(data->job, CPGD_SUMMARY_THRESHOLD);
    report_count(invocation, "samples", data->count);
    report_count(invocation, "skipped", data->skipped);
    report_count(invocation, "lines", found->count);
    report_number(invocation, "noise", noise);
    report_number(invocation, "threshold", threshold);
    report_terms(invocation, data, found);
    remark_on_lines(invocation, data, found);
    remark_on_outlier(data, found, noise);
    if (found->degree > 0)
        note("a drift, or part of a cycle, was fitted as a trend of degree %zu; --trend 0 leaves "
             "it to the lines",
             found->degree);
    if (!found->count && is_constant(data, found))
        note("the values%s are all equal, so there are no lines",
             data->groups ? " of each group" : "");
    else if (!isnan(threshold))
        note("%zu line%s with a score of %.3g or more; the noise is %.4g%s", found->count,
             plural(found->count), threshold, noise,
             data->roles[ERROR].values ? " times the error bars" : "");
}
