#include "model/blur/gaussian.h"

#include "simd/pixels.h"

static const double reach_widths = 5.7; /* where it has fallen to 1e-7 */

static void draw(const blur *self, const double *point, box where, double *values, double *slopes,
                 size_t stride, double *work)
{
    const size_t height = where.height, width = where.width;
    const size_t y_row = padded(height + 1), x_row = padded(width + 1);
    const double factor = point[ALONG_FORM] == 0 ? 1 : exp(point[ALONG_FORM]);
    double *down = work, *across = work + 3 * y_row;
    PIXELS->gaussian(width, (double)where.left - point[ALONG_X], factor * self->widths[ALONG_X],
                     across);
    if (self->is_signal)
        for (size_t k = 0; k < 3 * y_row; k++)
            down[k] = k < y_row;
    else
        PIXELS->gaussian(height, (double)where.top - point[ALONG_Y], factor * self->widths[ALONG_Y],
                         down);
    PIXELS->outer(height, width, down, across, NULL, NULL, values);
    if (!slopes)
        return;
    PIXELS->outer(height, width, down + y_row, across, NULL, NULL, slopes + ALONG_Y * stride);
    PIXELS->outer(height, width, down, across + x_row, NULL, NULL, slopes + ALONG_X * stride);
    PIXELS->outer(height, width, down + 2 * y_row, across, down, across + 2 * x_row,
                  slopes + ALONG_FORM * stride);
}

blur cpgd__gaussian_blur(bool is_signal, const double *widths)
{
    blur self = {draw, sizeof self, is_signal, .forms = {NARROWEST_FORM, WIDEST_FORM}};
    for (size_t a = 0; a < 2; a++) {
        self.widths[a] = widths[a];
        self.reach[a] = reach_widths * widths[a] + 0.5;
    }
    return self;
}
