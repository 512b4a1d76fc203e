/* The blur's profile beyond its Gaussian, from lone bright sources. */
#include "inference/frame/evidence.h"

#include "linalg/blas.h"
#include "simd/dense.h"

/* A background that varies by this share of a source's peak may be curved of itself. Less may be
 * the source's own wings, which it has taken up. */
static const double curved_share = 0.01;
static const double misfit_deviations = 4; /* of chi-squared, at which a source counts for half */
static const double wing_size = 0.2;       /* beforehand, over 1 + radius^2 */
static const double clear_wings = 50;      /* in chi-squared, which noise passes once in 10,000 */
/* Against the largest information: what keeps dependent splines apart, and what holds a moment. */
static const double ridge = 1e-6, stiffness = 1e4;

/* Puts back what the background has above the box's corners, and returns the largest of that. */
static double restore_background(const blend *b)
{
    const frame *f = b->frame;
    const size_t height = b->where.height, width = b->where.width;
    const double *first = f->background + pixel_in(f, b->where, 0, 0);
    const double *last = f->background + pixel_in(f, b->where, height - 1, 0);
    const double level = (first[0] + first[width - 1] + last[0] + last[width - 1]) / 4;
    double largest = 0;
    for (size_t i = 0; i < height; i++)
        for (size_t j = 0; j < width; j++) {
            b->target[i * width + j] += first[i * f->width + j] - level;
            largest = MAX(largest, fabs(first[i * f->width + j] - level));
        }
    return largest;
}

/* The splines, and then a plane or a paraboloid that stands in for the background. */
static void draw_modes(const blend *b, const account *a, const radial_blur *profile, bool is_curved)
{
    const size_t length = b->length;
    const double *point = a->sources->point;
    double *modes = modes_of(b, a), *terms = modes + SPLINES * length;
    cpgd__draw_splines(profile, point, b->where, modes, length);
    for (size_t i = 0, k = 0; i < b->where.height; i++)
        for (size_t j = 0; j < b->where.width; j++, k++) {
            const double y = (double)b->where.top + (double)i + 0.5 - point[ALONG_Y];
            const double x = (double)b->where.left + (double)j + 0.5 - point[ALONG_X];
            terms[k] = 1;
            terms[length + k] = is_curved ? x * x + y * y : 0;
            terms[2 * length + k] = x;
            terms[3 * length + k] = b->where.height > 1 ? y : 0;
        }
    PIXELS->scale_rows(MOST_MODES, length, b->roots, modes);
}

/* Makes the modes from `first` up to `end` unknowns: takes them out of those before, and returns
 * what they gain. */
static double eliminate(size_t first, size_t end, double *scores, double *information)
{
    double gain = 0;
    for (size_t m = end; m-- > first;) {
        const double *row = information + m * MOST_MODES, pivot = row[m];
        for (size_t l = 0; l < m && pivot > 0; l++) {
            scores[l] -= row[l] / pivot * scores[m];
            DENSE->add_scaled(m, -row[l] / pivot, row, information + l * MOST_MODES);
        }
        gain += pivot > 0 ? scores[m] * scores[m] / pivot : 0;
    }
    return gain;
}

/* What a profile of its own would gain for one source. */
static double own_gain(const double *scores, const double *information)
{
    double own_scores[SPLINES], own_information[SPLINES * MOST_MODES];
    COPY(own_scores, scores, SPLINES);
    COPY(own_information, information, (size_t)SPLINES * MOST_MODES);
    for (size_t m = 0; m < SPLINES; m++)
        own_information[m * (MOST_MODES + 1)] *= 1 + ridge;
    return eliminate(0, SPLINES, own_scores, own_information);
}

/* A source counts for less the more of its residuals no profile can explain. */
cpgd_status cpgd__examine_wings(frame *f, const source *s, double haze, wing_evidence *out)
{
    double scores[MOST_MODES], information[MOST_MODES * MOST_MODES];
    blend b;
    account a;
    TRY(cpgd__blend_open(f, s, 0, RADIAL_WIDTHS * size_factor(f, s), &b, &a));
    const double height = fabs(s->mass) * norm_of(f, 1) * norm_of(f, 1);
    const bool is_curved = restore_background(&b) > curved_share * height;
    cpgd__refit_width(&b, &a, b.uncensored && !out->frees_saturated ? HELD_WIDTH : OWN_WIDTH);
    draw_modes(&b, &a, out->profile, is_curved);
    if (!cpgd__score_modes(&b, &a, MOST_MODES, scores, information))
        return CPGD_OK;
    double left = DENSE->dot(b.area, residuals_of(&b, &a), residuals_of(&b, &a));
    left -= eliminate(SPLINES, MOST_MODES, scores, information);
    left -= own_gain(scores, information);
    const double freedom = MAX((double)b.area - MOST_MODES, 1), mass = a.sources->mass;
    const double weight =
        1 / (1 + haze + MAX(left - freedom, 0) / sqrt(freedom) / misfit_deviations);
    for (size_t m = 0; m < SPLINES; m++) {
        out->scores[m] += weight * mass * scores[m];
        DENSE->add_scaled(SPLINES, weight * mass * mass, information + m * MOST_MODES,
                          out->information + m * SPLINES);
    }
    return CPGD_OK;
}

/* The masses and widths would follow a change in the first two moments, and drift off with it. */
bool cpgd__correct_wings(wing_evidence *seen, bool is_signal, double *wings)
{
    double step[SPLINES], moments[2 * SPLINES], *information = seen->information;
    for (size_t m = 0; m < SPLINES; m++) {
        const double radius = (double)m / KNOTS_IN_A_WIDTH,
                     size = wing_size / (1 + radius * radius);
        information[m * (SPLINES + 1)] =
            (1 + ridge * ridge * stiffness) * information[m * (SPLINES + 1)] + 1 / (size * size);
        step[m] = seen->scores[m] -= wings[m] / (size * size);
    }
    const double hold = stiffness * DENSE->largest((size_t)SPLINES * SPLINES, information);
    cpgd__spline_moments(is_signal, moments);
    for (size_t e = 0; e < (size_t)2 * SPLINES; e++)
        DENSE->add_scaled(SPLINES, hold * moments[e], moments + e / SPLINES * SPLINES,
                          information + e % SPLINES * SPLINES);
    if (!cpgd__cholesky(SPLINES, information))
        return false;
    cpgd__cholesky_solve(SPLINES, information, 1, step);
    if (!(short_dot(SPLINES, step, seen->scores) > clear_wings))
        return false;
    DENSE->add_scaled(SPLINES, 1, step, wings);
    return true;
}
