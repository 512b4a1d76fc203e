/* What one frame's sources and residuals say of the blur and the noise. */
#include "inference/frame/learn.h"

#include "linalg/blas.h"
#include "simd/dense.h"
#include "inference/frame/tune.h"

/* Squares of the scores from which a source shows its shape, and its wings. */
static const double least_score = 30, least_wing_score = 200;
static const double neighbour_radius = 4; /* in widths */
static const double close_gain = 0.01;    /* at which a fit ends */

/* The gain of the modes from `first` up to `end`, whose coefficients go to `solved`. */
static double gain_of(size_t count, const double *scores, const double *information, size_t first,
                      size_t end, double *solved)
{
    const size_t n = end - first;
    double block[MOST_MODES * MOST_MODES];
    for (size_t e = 0; e < n * n; e++)
        block[e] = information[(first + e / n) * count + first + e % n];
    COPY(solved, scores + first, n);
    if (!cpgd__cholesky(n, block))
        return NAN;
    cpgd__cholesky_solve(n, block, 1, solved);
    return short_dot(n, solved, scores + first);
}

static bool read_shape(const blend *b, const account *a, witness *out)
{
    const bool is_signal = b->frame->by.blur->is_signal;
    const size_t count = is_signal ? 2 : SHAPE_MODES;
    const double mass = a->sources->mass;
    double scores[SHAPE_MODES], information[SHAPE_MODES * SHAPE_MODES], solved[SHAPE_MODES];
    cpgd__shape_modes(b, a, 0, count);
    if (!cpgd__score_modes(b, a, count, scores, information))
        return false;
    out->lopsided = gain_of(count, scores, information, is_signal ? 1 : LOPSIDED_MODES, count, solved);
    if (is_signal)
        return !isnan(out->lopsided);
    out->uneven = gain_of(count, scores, information, STRETCH_MODE, LOPSIDED_MODES, solved);
    out->stretch = (reading){solved[0] / mass, 1 / (mass * mass * information[STRETCH_MODE * (count + 1)])};
    out->shear = (reading){solved[1] / mass, 1 / (mass * mass * information[SHEAR_MODE * (count + 1)])};
    return !isnan(out->lopsided + out->uneven);
}

/* Fits source 0 with a width of its own, and leaves that account as the latest. */
static void free_width(const blend *b, account *a, bool is_held)
{
    a->sources->is_odd = !b->frame->by.blur->has_depth && !b->frame->settings.holds_width && !is_held;
    a->sources->is_held = is_held;
    if (is_held)
        a->sources->point[ALONG_FORM] = 0;
    cpgd__evaluate_account(b, a);
    if (!cpgd__fit_account(b, a, close_gain, INFINITY))
        cpgd__evaluate_account(b, a);
}

/* The background has taken up part of the wings, so a paraboloid stands in for it here. */
static double restore_background(const blend *b)
{
    const frame *f = b->frame;
    const size_t height = b->where.height, width = b->where.width;
    const double *corner = f->background + (size_t)b->where.top * f->width + b->where.left;
    const double *last = corner + (height - 1) * f->width;
    const double level = (corner[0] + corner[width - 1] + last[0] + last[width - 1]) / 4;
    double largest = 0;
    for (size_t i = 0; i < height; i++)
        for (size_t j = 0; j < width; j++) {
            b->target[i * width + j] += corner[i * f->width + j] - level;
            largest = MAX(largest, fabs(corner[i * f->width + j] - level));
        }
    return largest;
}

static size_t draw_wing_modes(const blend *b, const account *a, const radial_blur *profile, bool is_curved)
{
    const size_t length = b->length, terms = MOST_MODES - SPLINES - (b->where.height == 1);
    const double *point = a->sources->point;
    double *modes = modes_of(b, a), *plane = modes + SPLINES * length;
    cpgd__draw_splines(profile, a->sources->point, b->where, modes, length);
    for (size_t i = 0, k = 0; i < b->where.height; i++)
        for (size_t j = 0; j < b->where.width; j++, k++) {
            const double y = (double)b->where.top + (double)i + 0.5 - point[ALONG_Y];
            const double x = (double)b->where.left + (double)j + 0.5 - point[ALONG_X];
            plane[k] = 1;
            plane[length + k] = is_curved ? x * x + y * y : 0;
            plane[2 * length + k] = x;
            plane[3 * length + k] = y;
        }
    PIXELS->scale_rows(SPLINES + terms, length, b->roots, modes);
    return SPLINES + terms;
}

/* Makes mode `m` an unknown: takes it out of the others, and returns what it gains. */
static double eliminate(size_t count, size_t m, double *scores, double *information)
{
    const double pivot = information[m * (count + 1)], *row = information + m * count;
    for (size_t l = 0; l < m && pivot > 0; l++) {
        scores[l] -= row[l] / pivot * scores[m];
        DENSE->add_scaled(m, -row[l] / pivot, row, information + l * count);
    }
    return pivot > 0 ? scores[m] * scores[m] / pivot : 0;
}

/* A source counts for less the more of its residuals no profile can explain. */
static cpgd_status hear_wings(frame *f, const source *s, const radial_blur *profile, double haze, evidence *out)
{
    const double factor = RADIAL_WIDTHS * size_factor(f, s), *widths = f->bank.widths;
    double scores[MOST_MODES], information[MOST_MODES * MOST_MODES];
    blend b;
    account a;
    TRY(cpgd__blend_open(f, s, 0, (double[]){factor * widths[0], factor * widths[1]}, &b, &a));
    const double norm = norm_of(f, 1);
    const bool is_curved = restore_background(&b) > P(curved,0.01) * fabs(s->mass) * norm * norm;
    free_width(&b, &a, b.uncensored && !out->frees_saturated);
    const size_t count = draw_wing_modes(&b, &a, profile, is_curved);
    if (!cpgd__score_modes(&b, &a, count, scores, information))
        return CPGD_OK;
    double left = DENSE->dot(b.area, residuals_of(&b, &a), residuals_of(&b, &a));
    for (size_t m = count; m-- > SPLINES;)
        left -= eliminate(count, m, scores, information);
    double own_scores[SPLINES], own_information[SPLINES * SPLINES];
    COPY(own_scores, scores, SPLINES);
    for (size_t m = 0; m < SPLINES; m++) {
        COPY(own_information + m * SPLINES, information + m * count, SPLINES);
        own_information[m * (SPLINES + 1)] *= 1 + 1e-6;
    }
    for (size_t m = SPLINES; m-- > 0;)
        left -= eliminate(SPLINES, m, own_scores, own_information);
    const double freedom = MAX((double)b.area - (double)count, 1), mass = a.sources->mass;
    const double weight = 1 / (1 + P(winghaze,1) * haze + MAX(left - freedom, 0) / sqrt(freedom) / P(wingtol,4));
    for (size_t m = 0; m < SPLINES; m++) {
        out->wing_scores[m] += weight * mass * scores[m];
        DENSE->add_scaled(SPLINES, weight * mass * mass, information + m * count,
                          out->wing_information + m * SPLINES);
    }
    return CPGD_OK;
}

static cpgd_status hear_source(frame *f, const source *s, const radial_blur *profile, evidence *out)
{
    blend b;
    account a;
    double covariance[MOST_UNKNOWNS * MOST_UNKNOWNS];
    TRY(cpgd__blend_open(f, s, overlap_radius(f, neighbour_radius), NULL, &b, &a));
    const double added = cpgd__added_noise(&b, &a, 0).background;
    witness heard = {.score = s->mass * s->mass * precision_of(&a, 0), .is_odd = s->is_odd,
                     .is_lone = a.count == 1};
    out->sources++;
    out->blended += !heard.is_lone;
    vicinity near;
    cpgd__vicinity(f, s, P(crowdr,6), &near);
    size_t n = 1;
    while (n < near.count && fabs(f->sources[near.indices[n]].mass) < 0.2 * fabs(s->mass))
        n++;
    out->crowded += n < near.count;
    if (heard.score < least_score * (1 + added))
        return CPGD_OK;
    heard.is_saturated = b.uncensored;
    free_width(&b, &a, false);
    if (!cpgd__account_covariance(&a, covariance) || !read_shape(&b, &a, &heard))
        return CPGD_OK;
    const size_t e = a.starts[1] - 1;
    heard.size = (reading){a.sources->point[ALONG_FORM], covariance[e * (unknowns_of(&a) + 1)] * (1 + added / 2)};
    const double *residuals = residuals_of(&b, &a), freedom = (double)b.area - (double)(unknowns_of(&a) + SHAPE_MODES);
    const double rest = (DENSE->dot(b.area, residuals, residuals) - heard.uneven - heard.lopsided) / MAX(freedom, 1);
    const double noise = MIN(MAX(rest, 1), 2);
    heard.uneven /= noise;
    heard.lopsided /= noise;
    TRY(RESERVE(out->witnesses, out->capacity, out->count + 1));
    out->witnesses[out->count++] = heard;
    const bool shows_wings = profile && heard.is_lone && heard.score > least_wing_score * (1 + added);
    return shows_wings ? hear_wings(f, s, profile, added, out) : CPGD_OK;
}

cpgd_status cpgd__hear_frame(frame *f, const radial_blur *profile, evidence *out)
{
    for (size_t i = 0; i < f->count; i++) {
        const arena_mark mark = mark_of(&f->scratch);
        TRY(check_watch(f->guard));
        TRY(hear_source(f, f->sources + i, profile, out));
        cpgd__release(&f->scratch, mark);
    }
    return cpgd__hear_noise(f, &out->noise);
}
