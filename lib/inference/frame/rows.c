#include "inference/frame/rows.h"

#include "inference/frame/bars.h"
#include "simd/dense.h"

static const double neighbour_radius = 4; /* of those whose unknowns add to an error */
static const double clear_misfit =
    4; /* a normal score, which at most 3 rows in 10,000 pass by chance */

/* Errors come from a linear model. It fails where neighbours multiply a variance by more than this,
 * or where a position is uncertain by more than this share of the blur's extent. */
static const double most_inflation = 4, widest_error = 0.5;
/* An error in the blur is spread over about so many ways in which an image can change, and one in
 * the background moves a position by so many times less than a mass. */
static const double error_modes = 6;

/* Share of a source's variance from which the background counts as rough. On it, a source under so
 * many bars must gain this share of one on top of a free hill. */
static const double rough_background = 0.2, sure_bars = 2, hill_bars = 0.8;
/* A source so much narrower than the blur, as a logarithm and in spreads, never passed through it.
 */
static const double narrowest_form = 0.5, narrowest_spreads = 4;

/* A ridge is long, so the sources of like mass and size within this distance vote on it. */
static const double voting_radius = 5, lightest_voter = 0.5, heaviest_voter = 3, least_votes = 0.45;
static const double like_size = 1.6;

/* Chi-squared of the pixels on the core of source 0, against its mean and variance under noise. */
static void measure_misfit(const blend *b, const account *a, source_row *out)
{
    const frame *f = b->frame;
    const double *point = a->sources->point, *core = f->bank.core, *residuals = residuals_of(b, a);
    const double factor = size_factor(f, a->sources), slope = f->by.slope;
    double sum = 0, count = 0, variance = 0;
    for (size_t i = 0, k = 0; i < b->where.height; i++) {
        const double y = ((double)b->where.top + (double)i + 0.5 - point[ALONG_Y]) / core[ALONG_Y];
        for (size_t j = 0; j < b->where.width; j++, k++) {
            const double x =
                ((double)b->where.left + (double)j + 0.5 - point[ALONG_X]) / core[ALONG_X];
            if (x * x + y * y > factor * factor || b->base[k] >= UNSEEN)
                continue;
            sum += residuals[k] * residuals[k];
            variance += 2 + slope * slope * b->roots[k] * b->roots[k];
            count++;
        }
    }
    const double freedom = count - (double)a->starts[1];
    out->misfit = freedom > 0 ? sum / freedom : NAN;
    /* The cube root of such a ratio is nearly normal (Wilson and Hilferty). */
    const double spread = variance / count / (9 * freedom);
    out->is_misfit = cbrt(out->misfit) > 1 - spread + clear_misfit * sqrt(spread);
}

static void measure_errors(const blend *b, const account *a, added_noise added, source_row *out)
{
    const frame *f = b->frame;
    const source *s = a->sources;
    const size_t n = unknowns_of(a);
    const double noise = (out->is_misfit ? out->misfit : 1) + added.blur / error_modes;
    const double form = s->point[ALONG_FORM], *forms = f->by.blur->forms;
    double covariance[SOURCE_UNKNOWNS * MOST_UNKNOWNS];
    const bool is_known = cpgd__account_covariance(a, covariance);
    out->mass_error = is_known ? sqrt(*covariance * (noise + added.background)) : INFINITY;
    out->is_doubtful = out->is_misfit || s->rule == OWN_WIDTH ||
                       (forms[0] < forms[1] && (form == forms[0] || form == forms[1]));
    for (size_t e = 1, c = first_coordinate(f); e < a->starts[1]; e++, c++) {
        const double own = a->information[e * (n + 1)];
        const double variance = is_known && own > 1 / UNSEEN ? covariance[e * (n + 1)] : INFINITY;
        out->point_errors[c] = sqrt(variance * (noise + added.background / error_modes));
        if (c != ALONG_FORM)
            out->is_doubtful |=
                (a->count > 1 && variance * own > most_inflation) ||
                !(out->point_errors[c] < widest_error * size_factor(f, s) * f->bank.extents[c]);
    }
}

static bool is_at_edge(const frame *f, const double *point)
{
    return point[ALONG_X] < 1 || point[ALONG_X] > (double)f->width - 1 ||
           (f->height > 1 && (point[ALONG_Y] < 1 || point[ALONG_Y] > (double)f->height - 1));
}

/* A source that is alone on a calm background needs no test, and after a stop none gets one. */
static cpgd_status test_source(frame *f, const source *s, const account *a, double roughness,
                               bool *is_suspect)
{
    const double narrowest = -MAX(narrowest_form, narrowest_spreads * f->by.spread);
    const bool is_rough = roughness > rough_background;
    *is_suspect = s->rule == OWN_WIDTH && s->point[ALONG_FORM] < narrowest;
    if (*is_suspect || !isnan(f->settings.background) || check_watch(f->guard) != CPGD_OK ||
        !(a->count > 1 || is_rough || is_at_edge(f, s->point)))
        return CPGD_OK;
    const double square = s->mass * s->mass * precision_of(a, 0);
    const bool is_unsure = is_rough && square < sure_bars * lone_bar(f) * (1 + roughness);
    return cpgd__is_background(f, s, is_unsure ? hill_bars * lone_bar(f) : -INFINITY, is_suspect);
}

static cpgd_status describe(frame *self, const source *s, source_row *out, bool *is_suspect)
{
    const arena_mark mark = mark_of(&self->scratch);
    blend b;
    account a;
    TRY(cpgd__blend_open(self, s, overlap_radius(self, neighbour_radius), 0, &b, &a));
    const added_noise added = cpgd__added_noise(&b, &a, 0);
    *out =
        (source_row){.mass = s->mass, .background = self->background[pixel_under(self, s->point)]};
    COPY(out->point, s->point, BLUR_COORDINATES);
    measure_misfit(&b, &a, out);
    measure_errors(&b, &a, added, out);
    TRY(test_source(self, s, &a, added.background, is_suspect));
    cpgd__release(&self->scratch, mark);
    return CPGD_OK;
}

static bool is_voted_out(const frame *self, const source *s, const bool *is_suspect)
{
    vicinity near;
    double votes = 0, voters = 0;
    cpgd__vicinity(self, s, voting_radius, &near);
    for (size_t n = 0; n < near.count; n++) {
        const source *other = self->sources + near.indices[n];
        const double ratio = fabs(other->mass / s->mass);
        const double stretch = size_factor(self, other) / size_factor(self, s);
        const bool is_voter = ratio > lightest_voter && ratio < heaviest_voter &&
                              MAX(stretch, 1 / stretch) < like_size;
        voters += is_voter;
        votes += is_voter && is_suspect[near.indices[n]];
    }
    return votes >= least_votes * voters;
}

cpgd_status cpgd__describe_sources(frame *self, source_row *rows, size_t *count)
{
    cpgd__sweep_sources(self);
    SCRATCH(&self->scratch, bool, is_suspect, 2 * self->count + 1);
    bool *is_out = is_suspect + self->count;
    for (size_t i = 0; i < self->count; i++)
        TRY(describe(self, self->sources + i, rows + i, is_suspect + i));
    for (size_t i = 0; i < self->count; i++)
        is_out[i] = is_voted_out(self, self->sources + i, is_suspect);
    *count = 0;
    for (size_t i = 0; i < self->count; i++) {
        if (!is_out[i]) {
            rows[(*count)++] = rows[i];
            continue;
        }
        TRY(cpgd__shine(self, self->sources + i, 1, self->background));
        TRY(cpgd__remove_source(self, i));
    }
    return CPGD_OK;
}

double cpgd__chi_squared(const frame *self)
{
    enum { RUN = 256 };
    double whitened[RUN], sum = 0;
    for (size_t k = 0, area = self->height * self->width; k < area; k += RUN) {
        const size_t count = MIN(area - k, RUN);
        PIXELS->whiten(count, run_from(self, k), whitened);
        sum += DENSE->dot(count, whitened, whitened);
    }
    for (const size_t *k = self->flawed; k < self->flawed + self->flawed_count; k++) {
        PIXELS->whiten(1, run_from(self, *k), whitened);
        sum -= *whitened * *whitened;
    }
    return MAX(sum, 0);
}
