/* Sources can imitate any background that is too sharp for its surface. Each suspect is compared
 * with backgrounds of the pixels around it that know no source. */
#include "inference/frame/frame.h"

#include "linalg/blas.h"
#include "simd/dense.h"
#include "inference/frame/tune.h"

static const double window_extents = 4; /* the radius of the pixels that are compared */
static const double like_mass = 3;      /* a neighbour up to so many times as heavy is a suspect too */
static const double source_cost = 3;    /* in chi-squared: what its unknowns gain from noise */

enum { DIRECTIONS = 12, REFINEMENTS = 2 };
static const double strip_widths = 0.5, least_strip = 0.5; /* the latter in pixels */
enum { DEGREE = 4, MOST_TERMS = (DEGREE + 1) * (DEGREE + 2) / 2 }; /* of a hill's polynomial */

/* The pixels with the suspects' light put back, less their weighted mean. */
typedef struct window {
    box where;
    size_t area;
    double *values, *weights, *work;
    double *own, *others; /* the light of the source, and of the other suspects */
    double needed; /* the gain in chi-squared at which another account is as good as the present */
} window;

static cpgd_status restore_suspects(frame *f, const source *s, window *w, double *cost)
{
    const blur *b = f->by.blur;
    vicinity near;
    cpgd__vicinity(f, s, FARTHEST_NEAR, &near);
    SCRATCH(&f->scratch, double, drawn, w->area + drawing_room(w->where));
    SCRATCH(&f->scratch, double, light, 2 * w->area);
    ZERO(light, w->area);
    w->others = light;
    w->own = light + w->area;
    for (size_t n = 0; n < near.count; n++) {
        const source *other = f->sources + near.indices[n];
        if (fabs(other->mass) > like_mass * fabs(s->mass))
            continue;
        b->draw(b, other->point, w->where, drawn, NULL, 0, drawn + w->area);
        DENSE->add_scaled(w->area, other->mass, drawn, light);
        if (!n)
            COPY(w->own, light, w->area);
        *cost += P(scost,3) / source_cost * source_cost * DENSE->sum(w->area, drawn);
    }
    const double mean = DENSE->dot(w->area, w->weights, light) / DENSE->sum(w->area, w->weights);
    for (size_t k = 0; k < w->area; k++) {
        w->values[k] += light[k];
        *cost += (b->is_signal ? 0 : 0.1) * w->weights[k] * (light[k] - mean) * (light[k] - mean);
        light[k] -= w->own[k];
    }
    return CPGD_OK;
}

static cpgd_status open_window(frame *f, const source *s, window *w)
{
    const double factor = window_extents * MAX(size_factor(f, s), 1), *extents = f->bank.extents;
    w->where = cpgd__box_around(f, s->point, (double[]){factor * extents[0], factor * extents[1]});
    w->area = w->where.height * w->where.width;
    TAKE(&f->scratch, w->values, 2 * w->area);
    w->weights = w->values + w->area;
    double cost = 0, sum = 0;
    for (size_t i = 0, k = 0; i < w->where.height; i++)
        for (size_t j = 0; j < w->where.width; j++, k++) {
            const size_t p = ((size_t)w->where.top + i) * f->width + (size_t)w->where.left + j;
            const double residual = f->data[p] - f->background[p] - f->light[p];
            w->weights[k] = 1 / (f->states[p] == USABLE ? f->variance[p] + f->by.slope * MAX(f->light[p], 0) : UNSEEN);
            w->values[k] = f->data[p] - f->light[p];
            cost += w->weights[k] * residual * residual;
        }
    TRY(restore_suspects(f, s, w, &cost));
    const double mean = DENSE->dot(w->area, w->weights, w->values) / DENSE->sum(w->area, w->weights);
    for (size_t k = 0; k < w->area; k++) {
        w->values[k] -= mean;
        sum += w->weights[k] * w->values[k] * w->values[k];
    }
    w->needed = (1 - 1e-9) * sum - cost;
    return CPGD_OK;
}

/* What a level for each strip along one direction gains, less what it would gain from noise. */
static double ridge_gain(const frame *f, const window *w, double angle)
{
    const double down = sin(angle) / MAX(strip_widths * f->bank.widths[ALONG_Y], least_strip);
    const double across = cos(angle) / MAX(strip_widths * f->bank.widths[ALONG_X], least_strip);
    const double height = down * (double)w->where.height, width = across * (double)w->where.width;
    const size_t count = (size_t)(fabs(height) + fabs(width)) + 2;
    ZERO(w->work, 2 * count);
    for (size_t i = 0, k = 0; i < w->where.height; i++) {
        double place = down * (double)i - MIN(height, 0) - MIN(width, 0) + 0.5;
        for (size_t j = 0; j < w->where.width; j++, k++, place += across) {
            double *strip = w->work + 2 * (size_t)(int)place;
            strip[0] += w->weights[k];
            strip[1] += w->weights[k] * w->values[k];
        }
    }
    double gain = 0;
    for (const double *strip = w->work; strip < w->work + 2 * count; strip += 2)
        gain += strip[0] * sqrt(UNSEEN) > 1 ? strip[1] * strip[1] / strip[0] - 1 : 0;
    return gain;
}

static double best_ridge(const frame *f, const window *w)
{
    double best = -INFINITY, best_angle = 0, step = M_PI / DIRECTIONS;
    for (int n = 0; n < DIRECTIONS + 2 * REFINEMENTS; n++) {
        const int refinement = n - DIRECTIONS;
        step /= refinement >= 0 && refinement % 2 == 0 ? 2 : 1;
        const double angle = refinement < 0 ? n * step : best_angle + (refinement % 2 ? -step : step);
        const double gain = ridge_gain(f, w, angle);
        best_angle = gain > best ? angle : best_angle;
        best = MAX(best, gain);
    }
    return best;
}

/* The same for a polynomial. */
static cpgd_status hill_gain(frame *f, const window *w, double *out, double *above)
{
    const size_t height = w->where.height, width = w->where.width, length = padded(w->area);
    enum { ROWS = MOST_TERMS + 3 };
    double products[ROWS * ROWS], matrix[MOST_TERMS * MOST_TERMS], solved[3 * MOST_TERMS];
    SCRATCH(&f->scratch, double, rows, (ROWS + 2) * length);
    double *x = rows + ROWS * length, *y = x + length;
    ZERO(rows, (ROWS + 2) * length);
    for (size_t i = 0, k = 0; i < height; i++)
        for (size_t j = 0; j < width; j++, k++) {
            rows[k] = sqrt(w->weights[k]);
            y[k] = (double)(2 * i + 1) / (double)height - 1;
            x[k] = (double)(2 * j + 1) / (double)width - 1;
        }
    size_t terms = 1;
    for (size_t down = 0, first = 0; down <= MIN(DEGREE, height - 1); down++)
        for (size_t across = !down; down + across <= (height > 1 ? DEGREE : 2) && across < width; across++, terms++) {
            COPY(rows + terms * length, rows + (across ? terms - 1 : first) * length, length);
            PIXELS->scale_rows(1, length, across ? x : y, rows + terms * length);
            first = across ? first : terms;
        }
    for (size_t k = 0; k < w->area; k++) {
        rows[terms * length + k] = rows[k] * w->values[k];
        rows[(terms + 1) * length + k] = rows[k] * w->own[k];
        rows[(terms + 2) * length + k] = rows[k] * (w->values[k] - w->others[k]);
    }
    const size_t pitch = terms + 3;
    PIXELS->products(0, pitch, length, rows, pitch, products);
    for (size_t e = 0; e < terms; e++)
        COPY(matrix + e * terms, products + e * pitch, e + 1);
    const double *all = products + terms * pitch, *own = all + pitch, *alone = own + pitch;
    for (size_t n = 0; n < 3; n++)
        COPY(solved + n * terms, all + n * pitch, terms);
    *out = -INFINITY;
    *above = INFINITY;
    if (!cpgd__cholesky(terms, matrix))
        return CPGD_OK;
    cpgd__cholesky_solve(terms, matrix, 3, solved);
    *out = short_dot(terms, solved, all) - (double)(terms - 1);
    const double score = alone[terms + 1] - short_dot(terms, solved + terms, alone);
    const double gain = score * fabs(score) / (own[terms + 1] - short_dot(terms, solved + terms, own));
    const double left = alone[terms + 2] - short_dot(terms, solved + 2 * terms, alone) - fabs(gain);
    *above = gain / MAX(1 + P(leftk,3) * (left / MAX((double)w->area - (double)terms, 1) - 1), 1);
    return CPGD_OK;
}

cpgd_status cpgd__is_background(frame *self, const source *s, double bar, bool *out)
{
    window w;
    double gain, above;
    TRY(open_window(self, s, &w));
    TRY(hill_gain(self, &w, &gain, &above));
    gain = above < bar ? INFINITY : gain;
    if (gain < w.needed && !self->by.blur->is_signal) {
        TAKE(&self->scratch, w.work, 2 * ((size_t)((double)(w.where.height + w.where.width) / least_strip) + 2));
        gain = best_ridge(self, &w);
    }
    *out = gain >= w.needed;
    return CPGD_OK;
}
