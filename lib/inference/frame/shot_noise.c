/* The noise is read from the finest differences of the residuals, which neither a fit nor its
 * errors reach. Without sources the background's skewness shows the slope: under shot noise the
 * third cumulant is the slope times the second. */
#include "inference/frame/shot_noise.h"

#include <gsl/gsl_statistics_double.h>

static const double dark_share = 0.01; /* of a pixel's variance, for the square of its light */
static const double clear = 3;         /* in standard errors */
static const double most_score = 6;    /* that one source can add to the evidence */
static const double sixth_moment = 15; /* of a normal law */
/* Neighbouring differences share pixels, which multiplies the variance of a sum of their squares.
 */
static const double overlap = 3.8;
static const double least_error = 0.5; /* of one source's slope, as a share of the usual one */

/* Sets the residuals, or NaN, and adds the dark ones to the sums. */
static void take_residuals(const frame *f, double *residuals, noise_evidence *out)
{
    double squares = 0, cubes = 0, variances = 0;
    for (size_t k = 0, area = f->height * f->width; k < area; k++) {
        const double variance = f->variance[k], r = f->data[k] - f->background[k] - f->light[k];
        residuals[k] = f->states[k] == USABLE ? r : NAN;
        if (f->states[k] != USABLE || f->light[k] * f->light[k] > dark_share * variance)
            continue;
        squares += r * r;
        cubes += r * r * r;
        variances += variance * variance * variance;
    }
    out->squares += squares;
    out->cubes += cubes;
    out->cube_variance += sixth_moment * variances;
}

/* Regresses the squares of the differences around a source on its light. `dark` is what they are
 * without any. `*score` is how clearly they pass what the least slope gives. */
static reading read_slope(const frame *f, const source *s, raster residuals, double dark,
                          double *score)
{
    const box where = cpgd__box_around(f, s->point, size_factor(f, s), f->bank.core);
    const size_t down = fine_step(residuals), span = 2 * down + 2;
    double rise = 0, spread = 0, information = 0, excess = 0, chance = 0;
    for (size_t i = 0; i < where.height; i++)
        for (size_t j = 0; j < where.width; j++) {
            const size_t k = pixel_in(f, where, i, j);
            if (k < span / 2 || k + span / 2 >= residuals.area)
                continue;
            const double square = cpgd__fine_square(residuals, k - span / 2);
            const double *at = f->light + k;
            const double light =
                MAX((2 * *at + at[-1] + at[1] + at[-(ptrdiff_t)down] + at[down]) / 6, 0);
            const double share = light / (f->variance[k] + f->by.slope * light);
            const double weight = share / (f->variance[k] + f->by.slope * light);
            if (isnan(square))
                continue;
            rise += weight * (square - dark);
            spread += weight * light;
            information += share * share;
            const double least = dark + f->settings.least_slope * light;
            excess += weight * (square - least);
            chance += 2 * overlap * pow(weight * MAX(least, f->least_variance), 2);
        }
    *score = excess / sqrt(chance);
    return (reading){rise / spread, 2 * overlap / information};
}

cpgd_status cpgd__examine_noise(frame *f, noise_evidence *out)
{
    raster residuals = pixels_of(f);
    const size_t cells = cells_of(f->variances);
    SCRATCH(&f->scratch, double, values, residuals.area);
    COPY(values, f->variances.values, cells);
    const double whole = gsl_stats_median(values, 1, cells);
    double fine;
    residuals.pixels = values;
    take_residuals(f, values, out);
    TRY(cpgd__fine_variance(&f->scratch, residuals, &fine));
    const double factor = f->is_smoothed && fine > 0 ? whole / fine : 1; /* which they miss */
    TRY(RESERVE(out->slopes, out->capacity, out->count + f->count + 1));
    for (const source *s = f->sources; s < f->sources + f->count; s++) {
        double score;
        const reading r =
            read_slope(f, s, residuals, f->read_variance ? fine : fmin(fine, whole), &score);
        if (!(isfinite(r.value) && r.variance > 0))
            continue;
        out->slopes[out->count++] = (reading){factor * r.value, factor * factor * r.variance};
        out->scores += fmin(fmax(score, -most_score), most_score);
    }
    return CPGD_OK;
}

/* The readings' variances rest on the slope that the search assumed, and so are only weights. */
static reading usual_slope(noise_evidence *seen)
{
    const size_t stride = sizeof(reading) / sizeof(double);
    if (!seen->count)
        return (reading){0, INFINITY};
    cpgd__sort_readings(seen->count, seen->slopes);
    const double median =
        gsl_stats_median_from_sorted_data(&seen->slopes->value, stride, seen->count);
    return cpgd__consensus(seen->count, seen->slopes, pow(least_error * median, 2));
}

/* Too little would split bright sources, so it errs upwards. */
double cpgd__slope_of(noise_evidence *seen)
{
    const reading lit = usual_slope(seen);
    const double error = sqrt(lit.variance);
    if (seen->scores > clear * sqrt((double)seen->count))
        return MAX(lit.value + error, 0);
    if (!(seen->cubes > clear * sqrt(seen->cube_variance)))
        return 0;
    return MAX(MIN(seen->cubes / seen->squares, lit.value + clear * error), 0);
}
