#include "inference/frame/cells.h"

/* A cell is about as large as the area over which a source's score sums. */
static const double cell_extents = 3, least_cell = 4;
static const double distrust = 0.25; /* share of a source's light that may be wrongly modelled */
static const double rounding = 1e-9; /* of a spread that is a difference of sums */

cpgd_status cpgd__lay_cells(frame *self)
{
    const size_t lengths[] = {self->height, self->width};
    size_t counts[2];
    for (size_t a = 0; a < 2; a++) {
        const double side = MAX(cell_extents * self->bank.extents[a], least_cell);
        counts[a] = (size_t)MAX(round((double)lengths[a] / side), 1);
    }
    const size_t count = counts[0] * counts[1];
    SCRATCH(&self->planes, double, values, 4 * count);
    ZERO(values, 4 * count);
    self->levels = (surface){counts[0], counts[1], values};
    self->variances = (surface){counts[0], counts[1], values + count};
    self->level_variances = values + 2 * count;
    self->glares = values + 3 * count;
    return CPGD_OK;
}

/* What a straight line explains of the mean square, from sums of w, w r, w t, w t^2 and w t r. */
static double line_square(double w, double wr, double wt, double wtt, double wtr)
{
    const double spread = wtt * w - wt * wt, rise = wtr - wt * wr / w;
    return spread > rounding * wtt * w ? rise * rise / spread : 0;
}

/* From the sums of the columns from `first` up to `end`. */
static cell describe_cell(const frame *self, const double *sums, size_t first, size_t end)
{
    const size_t pitch = padded(self->width);
    double sum[PIXEL_SUMS] = {0}, wx = 0, wxx = 0, wxr = 0;
    for (size_t j = first; j < end; j++) {
        const double x = (double)(int)(j - first);
        for (size_t n = 0; n < PIXEL_SUMS; n++)
            sum[n] += sums[n * pitch + j];
        wx += x * sums[SUM_W * pitch + j];
        wxx += x * x * sums[SUM_W * pitch + j];
        wxr += x * sums[SUM_WR * pitch + j];
    }
    const double weight = sum[SUM_W], mean = sum[SUM_WR] / weight, scale = 1 / sum[SUM_WW];
    const double share = sum[SUM_WW] / (weight * weight); /* that one pixel has in the mean */
    const double kept = MAX(1 - share, 0.5), slope = self->by.slope;
    const double squares = sum[SUM_WWRR] - mean * (2 * sum[SUM_WWR] - mean * sum[SUM_WW]);
    const double expected = sum[SUM_WWV] * scale;
    const double sloping =
        line_square(weight, sum[SUM_WR], wx, wxx, wxr) +
        line_square(weight, sum[SUM_WR], sum[SUM_WY], sum[SUM_WYY], sum[SUM_WYR]);
    return (cell){mean,
                  weight,
                  self->correlation * squares * scale / kept,
                  expected,
                  (2 * scale + slope * slope * expected * share) / kept,
                  self->correlation * sloping};
}

cpgd_status cpgd__describe_cells(frame *self, cell *out)
{
    const arena_mark mark = mark_of(&self->scratch);
    const size_t width = self->width, rows = self->levels.rows, columns = self->levels.columns;
    SCRATCH(&self->scratch, double, sums, PIXEL_SUMS * padded(width));
    SCRATCH(&self->scratch, size_t, starts, columns + 1);
    *starts = 0;
    for (size_t j = 0; j < width; j++)
        starts[cell_of(j, width, columns) + 1] = j + 1;
    for (size_t row = 0, i = 0; row < rows; row++) {
        const size_t top = i;
        while (i < self->height && cell_of(i, self->height, rows) == row)
            i++;
        TRY(check_watch(self->guard));
        PIXELS->gather(i - top, width, run_from(self, top * width), distrust, sums);
        for (size_t j = 0; j < columns; j++)
            out[row * columns + j] = describe_cell(self, sums, starts[j], starts[j + 1]);
    }
    cpgd__release(&self->scratch, mark);
    return CPGD_OK;
}
