/* The noise is read from the finest differences of the residuals, which neither a fit nor its
 * errors reach. Without sources the background's skewness shows the slope: under shot noise the
 * third cumulant is the slope times the second. */
#include "inference/frame/shot_noise.h"
#include "inference/frame/tune.h"

static const double dark_share = 0.01; /* of a pixel's variance, for the square of its light */
static const double clear = 3;         /* in standard errors */
/* Neighbouring differences share pixels. That multiplies the variance of a sum of their squares by
 * about 3.8, and a normal square's variance is two thirds of its second moment. */
static const double variance_factor = 2.5;
static const double sixth_moment = 15; /* of a normal law */

/* Second differences along `step`, in place, and the mean of `lights` under their squares. */
static void difference(size_t count, size_t step, double *residuals, double *lights)
{
    for (size_t k = 0; k + 2 * step < count; k++) {
        residuals[k] += residuals[k + 2 * step] - 2 * residuals[k + step];
        lights[k] = (lights[k] + 4 * lights[k + step] + lights[k + 2 * step]) * (1.0 / 6);
    }
}

static void regress(const frame *f, size_t down, const double *differences, const double *lights,
                    noise_evidence *out)
{
    const double energy = down > 1 ? 36 : 70; /* the sum of the squares of a difference's weights */
    double total = 0, x = 0, y = 0, xx = 0, xy = 0, variance = 0;
    for (size_t first = 0; first + 2 * (down > 1 ? down : 0) < f->height * f->width; first += f->width)
        for (size_t k = first; k + (down > 1 ? 2 : 4) < first + f->width; k++) {
            if (isnan(differences[k]))
                continue;
            const double expected = f->variance[k + down + 1] + f->by.slope * lights[k];
            const double weight = 1 / (expected * expected), square = differences[k] * differences[k] / energy;
            total += weight;
            x += weight * lights[k];
            y += weight * square;
            xx += weight * lights[k] * lights[k];
            xy += weight * lights[k] * square;
            variance += weight * lights[k] * square * (weight * lights[k] * square);
        }
    if (!(total > 0))
        return;
    out->rise += xy - x * y / total;
    out->spread += xx - x * x / total;
    out->rise_variance += variance_factor * variance;
}

cpgd_status cpgd__hear_noise(frame *f, noise_evidence *out)
{
    const size_t area = f->height * f->width, down = f->height > 2 ? f->width : 1;
    SCRATCH(&f->scratch, double, residuals, 2 * area);
    double *lights = residuals + area;
    noise_evidence sums = *out;
    for (size_t k = 0; k < area; k++) {
        const double variance = f->variance[k], r = f->data[k] - f->background[k] - f->light[k];
        residuals[k] = f->states[k] == USABLE ? r : NAN;
        lights[k] = MAX(f->light[k], 0);
        if (f->states[k] != USABLE || f->light[k] * f->light[k] > dark_share * variance)
            continue;
        sums.squares += r * r;
        sums.cubes += r * r * r;
        sums.cube_variance += sixth_moment * variance * variance * variance;
    }
    difference(area, 1, residuals, lights);
    difference(area, down, residuals, lights);
    regress(f, down, residuals, lights, &sums);
    *out = sums;
    return CPGD_OK;
}

double cpgd__slope_of(const noise_evidence *heard)
{
    const bool is_lit = heard->spread > 0;
    const double lit = is_lit ? heard->rise / heard->spread : 0;
    const double error = is_lit ? sqrt(heard->rise_variance) / heard->spread : INFINITY;
    DBG("   slope %.4g(%.2g) dark %.4g(%.2g)\n", lit, error, heard->cubes / heard->squares, sqrt(heard->cube_variance) / heard->squares);
    if (lit > clear * error)
        return lit;
    if (!(heard->cubes > clear * sqrt(heard->cube_variance)))
        return 0;
    return MAX(MIN(heard->cubes / heard->squares, lit + 2 * error), 0);
}
