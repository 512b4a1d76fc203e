/* The score of a new source at the centre of each pixel, and its peaks. */
#include "inference/frame/frame.h"

#include "simd/dense.h"
#include "simd/pixels.h"

enum { QUIET_RUN = 32 }; /* scores that are passed over together */
enum { BAND_ROWS = 32 }; /* that are filtered together, while they are in the cache */

/* A neighbour's own fit hides part of a source's score. */
static const double hidden_share = 0.7;

/* Whitened rows with a border of zeros, and room to filter one. */
typedef struct band {
    size_t pitch;
    double *rows, *column_sums, *term, *sum;
    double *scales[2];    /* that give a filter unit norm where the frame's edge cuts it */
    unsigned char *which; /* [height][width]: the filter with the highest score; NULL for one */
} band;

static void scale_edges(const double *taps, size_t radius, size_t length, double *out)
{
    const double whole = DENSE->dot(2 * radius + 1, taps, taps);
    for (size_t k = 0; k < length; k++) {
        const size_t first = radius - MIN(k, radius), end = radius + MIN(length - k, radius + 1);
        const bool is_cut = end - first <= 2 * radius;
        const double seen = is_cut ? DENSE->dot(end - first, taps + first, taps + first) : whole;
        out[k] = is_cut && seen > 0 ? sqrt(whole / seen) : 1;
    }
}

static cpgd_status open_band(frame *self, band *out)
{
    const filter_bank *bank = &self->bank;
    const size_t lengths[] = {self->height, self->width};
    const size_t rows = MIN(BAND_ROWS, self->height) + 2 * bank->radii[ALONG_Y];
    *out = (band){.pitch = self->width + 2 * bank->radii[ALONG_X]};
    TAKE(&self->scratch, out->rows, (rows + 3) * out->pitch);
    ZERO(out->rows, rows * out->pitch);
    out->column_sums = out->rows + rows * out->pitch;
    out->term = out->column_sums + out->pitch;
    out->sum = out->term + out->pitch;
    for (size_t a = 0; a < 2; a++) {
        TAKE(&self->scratch, out->scales[a], lengths[a]);
        scale_edges(bank->filters[bank->count / 2].taps[a], bank->radii[a], lengths[a],
                    out->scales[a]);
    }
    if (bank->count > 1)
        TAKE(&self->scratch, out->which, self->height * self->width);
    return CPGD_OK;
}

/* Moves the band to the rows from `top` on, and keeps those that it shares with the last. */
static void fill_band(const frame *self, const band *b, size_t top)
{
    const size_t radius = self->bank.radii[ALONG_Y];
    const size_t end = MIN(BAND_ROWS, self->height) + 2 * radius;
    if (top)
        COPY(b->rows, b->rows + BAND_ROWS * b->pitch, 2 * radius * b->pitch);
    for (size_t n = top ? 2 * radius : radius; n < end; n++) {
        double *row = b->rows + n * b->pitch + self->bank.radii[ALONG_X];
        if (top + n - radius < self->height)
            PIXELS->whiten(self->width, run_from(self, (top + n - radius) * self->width), row);
        else
            ZERO(row, self->width);
    }
}

static void apply_filter(const frame *self, const band *b, const filter *f, const double *rows)
{
    const size_t down = 2 * self->bank.radii[ALONG_Y] + 1,
                 across = 2 * self->bank.radii[ALONG_X] + 1;
    for (size_t t = 0; t < f->terms; t++) {
        DENSE->multiply(1, b->pitch, down, f->taps[ALONG_Y] + t * down, down, rows, b->pitch,
                        b->column_sums, b->pitch);
        DENSE->multiply(1, self->width, across, f->taps[ALONG_X] + t * across, across,
                        b->column_sums, 1, t ? b->term : b->sum, b->pitch);
        if (t)
            DENSE->add_scaled(self->width, 1, b->term, b->sum);
    }
}

static void score_row(frame *self, const band *b, size_t i)
{
    const size_t width = self->width;
    const double *sum = b->sum, *scales = b->scales[ALONG_X], scale = b->scales[ALONG_Y][i];
    float *scores = self->scores + i * width;
    apply_filter(self, b, self->bank.filters, b->rows + i % BAND_ROWS * b->pitch);
    for (size_t j = 0; j < width; j++)
        scores[j] = (float)(scale * scales[j] * sum[j]);
    if (b->which)
        ZERO(b->which + i * width, width);
    for (size_t n = 1; b->which && n < self->bank.count; n++) {
        apply_filter(self, b, self->bank.filters + n, b->rows + i % BAND_ROWS * b->pitch);
        for (size_t j = 0; j < width; j++) {
            const float score = (float)(scale * scales[j] * sum[j]);
            if (self->settings.is_signed ? fabsf(score) > fabsf(scores[j]) : score > scores[j]) {
                scores[j] = score;
                b->which[i * width + j] = (unsigned char)n;
            }
        }
    }
}

/* Of equal neighbours, the first counts. */
static bool is_peak(const frame *self, size_t pixel)
{
    const size_t i = pixel / self->width, j = pixel % self->width;
    const float height = fabsf(self->scores[pixel]), sign = copysignf(1, self->scores[pixel]);
    for (size_t y = i - (i > 0); y <= MIN(i + 1, self->height - 1); y++)
        for (size_t x = j - (j > 0); x <= MIN(j + 1, self->width - 1); x++) {
            const size_t k = y * self->width + x;
            if (k < pixel ? sign * self->scores[k] >= height : sign * self->scores[k] > height)
                return false;
        }
    return true;
}

static int by_falling_height(const void *first, const void *second)
{
    const peak *a = first, *b = second;
    const int order = order_of(fabs(b->score), fabs(a->score));
    return order ? order : order_of((double)a->pixel, (double)b->pixel);
}

static bool is_quiet(const float *scores, float low, float high)
{
    int loud = 0;
    for (size_t k = 0; k < QUIET_RUN; k++)
        loud |= (scores[k] > high) | (scores[k] < low);
    return !loud;
}

static cpgd_status list_peaks(frame *self, const band *b, size_t *count)
{
    const filter_bank *bank = &self->bank;
    const float alone = (float)(bank->margin * bank->threshold);
    const float beside = (float)(bank->margin * hidden_share * sqrt(self->crowd.bar));
    const float least = self->count ? MIN(beside, alone) : alone;
    const float lowest = self->settings.is_signed ? -least : -INFINITY;
    const float *scores = self->scores;
    for (size_t k = 0, area = self->height * self->width; k < area; k++) {
        if (k % QUIET_RUN == 0 && k + QUIET_RUN <= area && is_quiet(scores + k, lowest, least)) {
            k += QUIET_RUN - 1;
            continue;
        }
        if (!(scores[k] > least || scores[k] < lowest))
            continue;
        const bool is_lit = self->light[k] * self->light[k] > self->variance[k];
        if ((!is_lit && fabsf(scores[k]) <= alone) || !is_peak(self, k))
            continue;
        TRY(RESERVE(self->peaks, self->peak_capacity, *count + 1));
        self->peaks[(*count)++] =
            (peak){scores[k], k, bank->filters + (b->which ? b->which[k] : 0)};
    }
    if (*count)
        qsort(self->peaks, *count, sizeof *self->peaks, by_falling_height);
    return CPGD_OK;
}

cpgd_status cpgd__find_score_peaks(frame *self, size_t *count)
{
    const arena_mark mark = mark_of(&self->scratch);
    band b;
    TRY(open_band(self, &b));
    for (size_t i = 0; i < self->height; i++) {
        if (i % BAND_ROWS == 0) {
            TRY(check_watch(self->guard));
            fill_band(self, &b, i);
        }
        score_row(self, &b, i);
    }
    self->is_scored = true;
    *count = 0;
    TRY(list_peaks(self, &b, count));
    cpgd__release(&self->scratch, mark);
    return CPGD_OK;
}
