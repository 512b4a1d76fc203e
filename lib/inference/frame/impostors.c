/* Sources can imitate any background that is too sharp for its surface. A suspect is compared with
 * backgrounds of the pixels around it that know no source: a hill, and a ridge or step. */
#include "inference/frame/frame.h"

#include "linalg/blas.h"
#include "simd/dense.h"

static const double window_extents = 4; /* the radius of the pixels that are compared */
static const double like_mass = 3;   /* a neighbour up to so many times as heavy is a suspect too */
static const double source_cost = 3; /* in chi-squared: what its unknowns gain from noise */
/* The alternatives are coarse, so in an image they need only explain all but this share of what the
 * suspects do. The second share of the whole is left to rounding. */
static const double excused_share = 0.1, rounding = 1e-9;
static const double coherence = 3; /* what a misfit adds to a score's variance, over a pixel's */

enum { DIRECTIONS = 12, REFINEMENTS = 2 };
static const double strip_widths = 0.5, least_strip = 0.5; /* the latter in pixels */

/* Of a hill's polynomial. Along a line, a quartic would pass for a pair of sources. */
enum { DEGREE = 4, SIGNAL_DEGREE = 2, MOST_TERMS = (DEGREE + 1) * (DEGREE + 2) / 2 };

/* A source of this size is as wide as the hills that the background can follow. Those are measured
 * across so many cells to each side, and up to so many cells away. */
static const double hill_size = 2;
enum { HILL_CELLS = 3, RELIEF_CELLS = 6 };

typedef struct window {
    box where;
    size_t area;
    double *values; /* the pixels less the light of all but the suspects, and less their mean */
    double *weights;
    double *own, *others; /* the light of the source, and of the other suspects */
    double needed;        /* the gain at which another account is as good as the present */
} window;

static double weighted_mean(const window *w, const double *values)
{
    return DENSE->dot(w->area, w->weights, values) / DENSE->sum(w->area, w->weights);
}

/* Draws the suspects, and returns in `*count` how many the window holds. */
static cpgd_status draw_suspects(frame *f, const source *s, window *w, double *count)
{
    vicinity near;
    cpgd__vicinity(f, s, FARTHEST_NEAR, &near);
    SCRATCH(&f->scratch, double, drawn, w->area + drawing_room(w->where));
    ZERO(w->own, 2 * w->area);
    for (size_t n = 0; n < near.count; n++) {
        const source *other = f->sources + near.indices[n];
        if (fabs(other->mass) > like_mass * fabs(s->mass))
            continue;
        f->by.blur->draw(f->by.blur, other->point, w->where, drawn, NULL, 0, drawn + w->area);
        DENSE->add_scaled(w->area, other->mass, drawn, n ? w->others : w->own);
        *count += DENSE->sum(w->area, drawn);
    }
    return CPGD_OK;
}

/* An edge moves it inwards, since a hill could fit anything in what would be left. */
static box window_around(const frame *f, const source *s)
{
    const double factor = window_extents * MAX(size_factor(f, s), 1);
    const double lengths[] = {(double)f->height, (double)f->width};
    double centre[2];
    for (size_t a = 0; a < 2; a++) {
        const double radius = MIN(factor * f->bank.extents[a], lengths[a] / 2);
        centre[a] = MIN(MAX(s->point[a], radius), lengths[a] - radius);
    }
    return cpgd__box_around(f, centre, factor, f->bank.extents);
}

static cpgd_status open_window(frame *f, const source *s, window *w)
{
    w->where = window_around(f, s);
    w->area = w->where.height * w->where.width;
    TAKE(&f->scratch, w->values, 4 * w->area);
    w->weights = w->values + w->area;
    w->own = w->weights + w->area;
    w->others = w->own + w->area;
    double suspects = 0, cost = 0, whole = 0, explained = 0;
    TRY(draw_suspects(f, s, w, &suspects));
    for (size_t i = 0, k = 0; i < w->where.height; i++)
        for (size_t j = 0; j < w->where.width; j++, k++) {
            const size_t p = pixel_in(f, w->where, i, j);
            const double residual = f->data[p] - f->background[p] - f->light[p];
            w->weights[k] = 1 / (f->states[p] == USABLE ? variance_in(f, p) : UNSEEN);
            w->values[k] = f->data[p] - f->light[p] + w->own[k] + w->others[k];
            cost += w->weights[k] * residual * residual;
        }
    const double mean = weighted_mean(w, w->values);
    const double mean_light = weighted_mean(w, w->own) + weighted_mean(w, w->others);
    for (size_t k = 0; k < w->area; k++) {
        const double light = w->own[k] + w->others[k] - mean_light;
        w->values[k] -= mean;
        whole += w->weights[k] * w->values[k] * w->values[k];
        explained += w->weights[k] * light * light;
    }
    w->needed = (1 - rounding) * whole - cost - source_cost * suspects -
                (f->by.blur->is_signal ? 0 : excused_share * explained);
    return CPGD_OK;
}

/* What a level for each strip along one direction gains, less what it would gain from noise. */
static double ridge_gain(const frame *f, const window *w, double angle, double *sums)
{
    const double down = sin(angle) / MAX(strip_widths * f->bank.widths[ALONG_Y], least_strip);
    const double across = cos(angle) / MAX(strip_widths * f->bank.widths[ALONG_X], least_strip);
    const double height = down * (double)w->where.height, width = across * (double)w->where.width;
    const size_t count = (size_t)(fabs(height) + fabs(width)) + 2;
    ZERO(sums, 2 * count);
    for (size_t i = 0, k = 0; i < w->where.height; i++) {
        double place = down * (double)i - MIN(height, 0) - MIN(width, 0) + 0.5;
        for (size_t j = 0; j < w->where.width; j++, k++) {
            double *strip = sums + 2 * (size_t)(int)place;
            strip[0] += w->weights[k];
            strip[1] += w->weights[k] * w->values[k];
            place += across;
        }
    }
    double gain = 0;
    for (const double *strip = sums; strip < sums + 2 * count; strip += 2)
        gain += strip[0] * sqrt(UNSEEN) > 1 ? strip[1] * strip[1] / strip[0] - 1 : 0;
    return gain;
}

static cpgd_status find_ridge(frame *f, const window *w, double *best)
{
    const size_t most = (size_t)((double)(w->where.height + w->where.width) / least_strip) + 2;
    SCRATCH(&f->scratch, double, sums, 2 * most);
    double best_angle = 0, step = M_PI / DIRECTIONS;
    *best = -INFINITY;
    for (int n = -DIRECTIONS; n < 2 * REFINEMENTS; n++) {
        step /= n >= 0 && n % 2 == 0 ? 2 : 1;
        const double angle = n < 0 ? n * step : best_angle + (n % 2 ? -step : step);
        const double gain = ridge_gain(f, w, angle, sums);
        best_angle = gain > *best ? angle : best_angle;
        *best = MAX(*best, gain);
    }
    return CPGD_OK;
}

/* Sets rows to the polynomial's terms times the roots of the weights, and returns their number.
 * `work` holds two more rows. */
static size_t draw_terms(const window *w, double *rows, double *work)
{
    const size_t height = w->where.height, width = w->where.width, length = padded(w->area);
    const size_t degree = height > 1 ? DEGREE : SIGNAL_DEGREE;
    double *x = work, *y = work + length;
    for (size_t i = 0, k = 0; i < height; i++)
        for (size_t j = 0; j < width; j++, k++) {
            rows[k] = sqrt(w->weights[k]);
            y[k] = (double)(2 * i + 1) / (double)height - 1;
            x[k] = (double)(2 * j + 1) / (double)width - 1;
        }
    size_t terms = 1;
    for (size_t down = 0, first = 0; down <= MIN(degree, height - 1); down++)
        for (size_t across = !down; down + across <= degree && across < width; across++, terms++) {
            COPY(rows + terms * length, rows + (across ? terms - 1 : first) * length, length);
            PIXELS->scale_rows(1, length, across ? x : y, rows + terms * length);
            first = across ? first : terms;
        }
    return terms;
}

/* The rows that follow the terms: the values, the source, and the values less the other suspects.
 */
enum { ALL, OWN, ALONE, TARGETS, ROWS = MOST_TERMS + TARGETS };

/* Sets the gain of a hill as of a ridge, and that of the source on top of one. */
static cpgd_status find_hill(frame *f, const window *w, double *gain, double *above)
{
    const size_t length = padded(w->area);
    double products[ROWS * ROWS], matrix[MOST_TERMS * MOST_TERMS], solved[TARGETS * MOST_TERMS];
    SCRATCH(&f->scratch, double, rows, (ROWS + 2) * length);
    ZERO(rows, (ROWS + 2) * length);
    const size_t terms = draw_terms(w, rows, rows + ROWS * length), pitch = terms + TARGETS;
    for (size_t k = 0; k < w->area; k++) {
        rows[(terms + ALL) * length + k] = rows[k] * w->values[k];
        rows[(terms + OWN) * length + k] = rows[k] * w->own[k];
        rows[(terms + ALONE) * length + k] = rows[k] * (w->values[k] - w->others[k]);
    }
    PIXELS->products(0, pitch, length, rows, pitch, products);
    for (size_t e = 0; e < pitch; e++)
        COPY(e < terms ? matrix + e * terms : solved + (e - terms) * terms, products + e * pitch,
             MIN(e + 1, terms));
    if (!cpgd__cholesky(terms, matrix))
        return CPGD_OK;
    cpgd__cholesky_solve(terms, matrix, TARGETS, solved);
    const double *all = products + terms * pitch, *own = all + pitch, *alone = own + pitch;
    const double score = alone[terms + OWN] - short_dot(terms, solved + OWN * terms, alone);
    const double precision = own[terms + OWN] - short_dot(terms, solved + OWN * terms, own);
    const double left = alone[terms + ALONE] - short_dot(terms, solved + ALONE * terms, alone) -
                        score * score / precision;
    const double misfit = left / MAX((double)w->area - (double)terms, 1) - 1;
    *gain = short_dot(terms, solved, all) - (double)(terms - 1);
    *above = score * fabs(score) / precision / (1 + coherence * MAX(misfit, 0));
    return CPGD_OK;
}

/* The mean square by which the levels around a point depart from straight lines. */
static double relief_around(const frame *f, const double *point)
{
    const size_t rows = f->levels.rows, columns = f->levels.columns, own = cell_under(f, point);
    const size_t row = own / columns, column = own % columns;
    double sum = 0, count = 0;
    for (size_t i = row - MIN(row, RELIEF_CELLS); i < MIN(row + RELIEF_CELLS + 1, rows); i++)
        for (size_t j = column - MIN(column, RELIEF_CELLS);
             j < MIN(column + RELIEF_CELLS + 1, columns); j++) {
            const double *level = f->levels.values + i * columns + j;
            const bool fits[] = {i >= HILL_CELLS && i + HILL_CELLS < rows,
                                 j >= HILL_CELLS && j + HILL_CELLS < columns};
            for (size_t a = 0; a < 2; a++) {
                const size_t lag = a == ALONG_Y ? HILL_CELLS * columns : HILL_CELLS;
                sum += fits[a] ? pow(*level - (*(level - lag) + level[lag]) / 2, 2) : 0;
                count += fits[a];
            }
        }
    return sum / MAX(count, 1);
}

/* Shape cannot tell a wide source from a hill of haze, so it must be higher than those around. */
static bool is_one_of_the_hills(const frame *f, const source *s)
{
    const double size = size_factor(f, s), height = s->mass * pow(norm_of(f, size), 2);
    const double top = (f->by.blur->is_signal ? M_SQRT2 : 2) * height;
    return s->rule == OWN_WIDTH && size > hill_size &&
           top * top < lone_bar(f) * relief_around(f, s->point);
}

cpgd_status cpgd__is_background(frame *self, const source *s, double bar, bool *out)
{
    window w;
    double gain = -INFINITY, above = INFINITY;
    *out = is_one_of_the_hills(self, s);
    if (*out)
        return CPGD_OK;
    TRY(open_window(self, s, &w));
    TRY(find_hill(self, &w, &gain, &above));
    if (gain < w.needed && above >= bar && !self->by.blur->is_signal)
        TRY(find_ridge(self, &w, &gain));
    *out = gain >= w.needed || above < bar;
    return CPGD_OK;
}
