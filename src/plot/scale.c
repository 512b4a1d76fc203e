#include "parts.h"

#include <math.h>

#define MARGIN 0.05     /* of the data's span, so that no mark touches the frame */
#define FLAT 1e-13      /* of their size: a smaller span is rounding, which no ticks could label */
#define FLAT_MARGIN 0.1 /* of their size, around such data */
#define TINY 1e-300     /* near underflow, where steps lose their digits */
#define FARTHEST_PIXEL 1e5 /* renderers give up on coordinates far outside the picture */
#define SLACK 1e-9         /* of a step, so that rounding loses no tick at an end */

/* Between these sizes, and these powers of ten on a logarithmic axis, plain decimals are short. */
#define LEAST_PLAIN 1e-4
#define MOST_PLAIN 1e7
enum { LEAST_PLAIN_POWER = -3, MOST_PLAIN_POWER = 5 };

/* Ticks at 2 and 5 need so many intervals in a decade, and clutter an axis of more decades. */
#define FINE_INTERVALS 2.5
#define FINE_DECADES 3

plot_range plot_range_of(size_t count, const double *values)
{
    plot_range all = {INFINITY, -INFINITY};
    for (size_t i = 0; i < count; i++)
        all = (plot_range){fmin(all.low, values[i]), fmax(all.high, values[i])};
    return all;
}

scale scale_of(const plot_axis *axis, double least, double most, double from, double to)
{
    const bool given = axis->low != axis->high;
    scale self = {given ? axis->low : least, given ? axis->high : most, from, to, axis->log};
    if (axis->log) {
        self.low = log10(self.low);
        self.high = log10(self.high);
    }
    if (!isfinite(self.high - self.low))
        return (scale){0, 1, from, to, axis->log};
    const double size = fabs(self.high), span = fabs(self.high - self.low);
    const bool flat = span <= FLAT * size + TINY;
    const double margin = flat ? (size > TINY ? FLAT_MARGIN * size : 1) : given ? 0 : MARGIN * span;
    self.low -= margin;
    self.high += margin;
    return self;
}

static double place(const scale *self, double position)
{
    return self->from + (position - self->low) / (self->high - self->low) * (self->to - self->from);
}

double scale_pixel(const scale *self, double value)
{
    const double pixel = place(self, self->log ? log10(value) : value);
    return isfinite(pixel) ? fmin(fmax(pixel, -FARTHEST_PIXEL), FARTHEST_PIXEL) : NAN;
}

/* The least of 1, 2 or 5 times a power of ten that is at least `least`. */
static double round_step(double least)
{
    const double power = pow(10, floor(log10(least))), ratio = least / power;
    return power * (ratio <= 1 ? 1 : ratio <= 2 ? 2 : ratio <= 5 ? 5 : 10);
}

static size_t even_ticks(const scale *self, double least, double most, double intervals,
                         tick *ticks)
{
    const double step = round_step((most - least) / intervals),
                 size = fmax(fabs(least), fabs(most));
    const int decimals = (int)-floor(log10(step) + SLACK);
    const double first = ceil(least / step - SLACK);
    size_t count = 0;
    for (; count < MOST_TICKS && first + (double)count <= most / step + SLACK; count++) {
        const double value = (first + (double)count) * step + 0.0; /* never -0 */
        tick *mark = &ticks[count];
        mark->pixel = scale_pixel(self, value);
        if (size < MOST_PLAIN && size > LEAST_PLAIN)
            snprintf(mark->label, sizeof mark->label, "%.*f", decimals > 0 ? decimals : 0, value);
        else
            snprintf(mark->label, sizeof mark->label, "%.*g",
                     (int)floor(log10(size)) + decimals + 1, value);
    }
    return count;
}

static void label_power(tick *mark, int exponent)
{
    static const char *const digits[] = {"⁰", "¹", "²", "³", "⁴", "⁵", "⁶", "⁷", "⁸", "⁹"};
    const int size = exponent < 0 ? -exponent : exponent;
    snprintf(mark->label, sizeof mark->label, "10%s%s%s%s", exponent < 0 ? "⁻" : "",
             size >= 100 ? digits[size / 100 % 10] : "", size >= 10 ? digits[size / 10 % 10] : "",
             digits[size % 10]);
}

/* Powers of ten, and over a few decades also twice and five times them. */
static size_t log_ticks(const scale *self, double least, double most, double intervals, tick *ticks)
{
    const bool fine = most - least < fmin(intervals / FINE_INTERVALS, FINE_DECADES);
    const int stride = (int)ceil((most - least) / intervals);
    static const double multiples[] = {1, 2, 5};
    size_t count = 0;
    for (int exponent = (int)floor(least); exponent <= most; exponent++)
        for (size_t i = 0; i < (fine ? 3 : 1) && count < MOST_TICKS; i++) {
            const double position = exponent + log10(multiples[i]);
            if (position < least - SLACK || position > most + SLACK || exponent % stride != 0)
                continue;
            tick *mark = &ticks[count++];
            mark->pixel = place(self, position);
            if (fine || (least > LEAST_PLAIN_POWER && most < MOST_PLAIN_POWER))
                snprintf(mark->label, sizeof mark->label, "%g", multiples[i] * pow(10, exponent));
            else
                label_power(mark, exponent);
        }
    return count;
}

size_t scale_ticks(const scale *self, double spacing, tick ticks[MOST_TICKS])
{
    const double least = fmin(self->low, self->high), most = fmax(self->low, self->high);
    const double intervals = fmin(fmax(fabs(self->to - self->from) / spacing, 2), MOST_TICKS - 2);
    if (!self->log)
        return even_ticks(self, least, most, intervals, ticks);
    return most - least < 1 ? even_ticks(self, pow(10, least), pow(10, most), intervals, ticks)
                            : log_ticks(self, least, most, intervals, ticks);
}
