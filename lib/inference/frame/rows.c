#include "inference/frame/rows.h"

#include "inference/frame/blend.h"
#include "inference/frame/tune.h"
#include "simd/dense.h"

static const double neighbour_radius = 4; /* in widths: those whose unknowns add to an error */
static const double clear_misfit = 4;     /* a normal score, which 3 rows in 100,000 pass by chance */

/* Errors come from a linear model. It fails where neighbours multiply a variance by more than this,
 * or where a position is uncertain by more than this share of a width. */
static const double most_inflation = 4, widest_error = 0.5;
/* An error in the blur is spread over about so many ways in which an image can change. */
static const double error_modes = 6;
/* Share of a lone source's variance that a rough background must add for ridges to be looked for. */
static const double rough_background = 0.2;

/* Chi-squared of the pixels on the core of source 0, and its mean and variance under noise. */
static void measure_misfit(const blend *b, const account *a, source_row *out)
{
    const frame *f = b->frame;
    const source *s = a->sources;
    const double factor = size_factor(f, s), *residuals = residuals_of(b, a);
    const double *core = f->bank.core, slope = f->by.slope;
    double sum = 0, count = 0, variance = 0;
    for (size_t i = 0, k = 0; i < b->where.height; i++) {
        const double y = ((double)b->where.top + (double)i + 0.5 - s->point[ALONG_Y]) / core[ALONG_Y];
        for (size_t j = 0; j < b->where.width; j++, k++) {
            const double x = ((double)b->where.left + (double)j + 0.5 - s->point[ALONG_X]) / core[ALONG_X];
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
    const size_t n = unknowns_of(a), first = first_coordinate(f);
    const double noise = (out->is_misfit ? out->misfit : 1) + added.blur / error_modes;
    double covariance[MOST_UNKNOWNS * MOST_UNKNOWNS];
    const bool is_known = cpgd__account_covariance(a, covariance);
    out->is_doubtful = out->is_misfit || !is_known;
    for (size_t e = 0; e < a->starts[1]; e++) {
        const double own = a->information[e * (n + 1)];
        const double variance = is_known && own > 1 / UNSEEN ? covariance[e * (n + 1)] : INFINITY;
        /* A background's slope is known about as well as its level, over a cell. */
        const double error = sqrt(variance * (noise + added.background / (e ? error_modes : 1)));
        *(e ? out->point_errors + first + e - 1 : &out->mass_error) = error;
        if (e && first + e - 1 != ALONG_FORM)
            out->is_doubtful |= (a->count > 1 && variance * own > most_inflation) ||
                                !(error < widest_error * size_factor(f, a->sources) * f->bank.extents[first + e - 1]);
    }
    const double form = out->point[ALONG_FORM], *forms = f->by.blur->forms;
    out->is_doubtful |= a->sources->is_odd || (forms[0] < forms[1] && (form == forms[0] || form == forms[1]));
}

static cpgd_status describe(frame *self, size_t index, source_row *out, bool *is_ridge)
{
    const arena_mark mark = mark_of(&self->scratch);
    const source *s = self->sources + index;
    blend b;
    account a;
    TRY(cpgd__blend_open(self, s, overlap_radius(self, neighbour_radius), NULL, &b, &a));
    const added_noise added = cpgd__added_noise(&b, &a, 0);
    *out = (source_row){.mass = s->mass, .background = self->background[pixel_under(self, s->point)]};
    COPY(out->point, s->point, BLUR_COORDINATES);
    measure_misfit(&b, &a, out);
    measure_errors(&b, &a, added, out);
    const double alone = self->bank.threshold * self->bank.threshold;
    *is_ridge = s->is_odd && s->point[ALONG_FORM] < -MAX(0.5, 4 * self->by.spread);
    if (!*is_ridge && isnan(self->settings.background) && P(ridge,1) &&
        (a.count > 1 || s->point[ALONG_X] < 1 || s->point[ALONG_X] > (double)self->width - 1 || s->point[ALONG_Y] < 0.5 || s->point[ALONG_Y] > (double)self->height - 0.5 || added.background > rough_background))
        TRY(cpgd__is_background(self, s, added.background > rough_background && s->mass * s->mass * precision_of(&a, 0) < P(sure,2) * alone * (1 + added.background) ? P(abovef,0.8) * alone : -INFINITY, is_ridge));
    cpgd__release(&self->scratch, mark);
    return CPGD_OK;
}

cpgd_status cpgd__describe_sources(frame *self, source_row *rows, size_t *count)
{
    cpgd__sweep_sources(self);
    SCRATCH(&self->scratch, bool, is_ridge, self->count + 1);
    for (size_t i = 0; i < self->count; i++)
        TRY(describe(self, i, rows + i, is_ridge + i));
    SCRATCH(&self->scratch, bool, follows, self->count + 1);
    ZERO(follows, self->count);
    for (size_t i = 0; i < self->count; i++) {
        vicinity near;
        cpgd__vicinity(self, self->sources + i, P(follow,5), &near);
        double votes = 0, voters = 0;
        for (size_t n = 0; n < near.count; n++) {
            const double ratio = fabs(self->sources[near.indices[n]].mass / self->sources[i].mass);
            votes += ratio > 0.5 && ratio < 3 && is_ridge[near.indices[n]];
            voters += ratio > 0.5 && ratio < 3;
        }
        follows[i] = votes >= P(vote,0.45) * voters;
    }
    *count = 0;
    for (size_t i = 0; i < self->count; i++) {
        is_ridge[i] = follows[i];
        rows[*count] = rows[i];
        *count += !is_ridge[i];
    }
    for (size_t i = 0; i < self->count; i++) {
        if (!is_ridge[i])
            continue;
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
    return sum;
}
