#include "inference/frame/shape.h"

enum { SPLIT_DIRECTIONS = 8 };
static const double least_half = 0.3, most_half = 1.3; /* of a split's first distance */

static void draw_modes(const blend *b, const account *a, size_t count)
{
    const frame *f = b->frame;
    const bool is_signal = f->by.blur->is_signal;
    const size_t length = b->length, width = b->where.width;
    const double *phi = b->rows, *by_y = phi + length, *by_x = is_signal ? by_y : by_y + length;
    const double aspect = f->bank.widths[ALONG_X] / f->bank.widths[ALONG_Y];
    const double left = (double)b->where.left + 0.5 - a->sources->point[ALONG_X];
    double *restrict modes = modes_of(b, a);
    for (size_t i = 0; i < b->where.height; i++) {
        const double y = (double)b->where.top + (double)i + 0.5 - a->sources->point[ALONG_Y];
        for (size_t k = i * width, j = 0; j < width; j++, k++) {
            const double x = left + (double)(int)j;
            const double down = y * by_y[k] - phi[k], across = x * by_x[k] - phi[k];
            if (is_signal) {
                modes[k] = across;
                modes[length + k] = x * across;
                continue;
            }
            modes[SIZE_MODE * length + k] = down + across;
            modes[STRETCH_MODE * length + k] = down - across;
            modes[SHEAR_MODE * length + k] = y * by_x[k] * aspect + x * by_y[k] / aspect;
            for (size_t m = 0; LOPSIDED_MODES + m < count; m++)
                modes[(LOPSIDED_MODES + m) * length + k] =
                    (m % 2 ? x : y) * (m / 2 ? across : down);
        }
    }
}

bool cpgd__score_shape(const blend *b, const account *a, size_t count, double *scores,
                       double *information)
{
    draw_modes(b, a, count);
    return cpgd__score_modes(b, a, count, scores, information);
}

/* A split adds to the variance of the image along its direction. */
promises cpgd__shape_promises(const blend *b, const account *a)
{
    static const double cosines[SPLIT_DIRECTIONS] = {1,  M_SQRT1_2,  0, -M_SQRT1_2,
                                                     -1, -M_SQRT1_2, 0, M_SQRT1_2};
    const frame *f = b->frame;
    const bool is_signal = f->by.blur->is_signal;
    const size_t count = is_signal ? 1 : LOPSIDED_MODES;
    double scores[LOPSIDED_MODES], information[LOPSIDED_MODES * LOPSIDED_MODES];
    promises out = {0};
    if (!cpgd__score_shape(b, a, count, scores, information))
        return out;
    out.width = *information > 0 ? *scores * *scores / *information : 0;
    for (size_t n = 0; n < (is_signal ? 1 : SPLIT_DIRECTIONS); n++) {
        const double sine = cosines[(n + SPLIT_DIRECTIONS * 3 / 4) % SPLIT_DIRECTIONS];
        const double along[] = {is_signal ? 1 : 0.5, cosines[n] / 2, sine / 2};
        double square = 0;
        for (size_t m = 0; m < count; m++)
            square += along[m] * short_dot(count, information + m * count, along);
        const double score = short_dot(count, along, scores);
        const double stretch = score / square / a->sources->mass;
        if (!(square > 0 && stretch > 0 && score * score / square > out.split))
            continue;
        const double half =
            MIN(MAX(sqrt(2 * stretch), least_half), most_half) * size_factor(f, a->sources);
        const double angle = M_PI * (double)n / SPLIT_DIRECTIONS;
        out.split = score * score / square;
        out.half[ALONG_Y] = is_signal ? 0 : half * f->bank.widths[ALONG_Y] * cos(angle);
        out.half[ALONG_X] = half * f->bank.widths[ALONG_X] * (is_signal ? 1 : sin(angle));
    }
    return out;
}
