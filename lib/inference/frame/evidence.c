#include "inference/frame/evidence.h"

#include "inference/frame/bars.h"
#include "inference/frame/shape.h"
#include "linalg/blas.h"
#include "simd/dense.h"

/* Squares of the scores from which a source shows its shape, and its wings. */
static const double least_square = 30, least_wing_square = 200;
static const double neighbour_radius = 4; /* of those that are fitted with it */
/* A source is accompanied by one with this share of its mass, within this distance. */
static const double company_mass = 0.2, company_radius = 6;
static const double close_gain = 0.01; /* at which a fit ends */
/* Noisy pixels add to every mode's gain. The rest of the residuals show that, up to this factor. */
static const double most_extra_noise = 2;

void cpgd__clear_evidence(evidence *self)
{
    *self = (evidence){self->witnesses, .capacity = self->capacity,
                       .noise = {self->noise.slopes, .capacity = self->noise.capacity}};
}

void cpgd__free_evidence(evidence *self)
{
    free(self->witnesses);
    free(self->noise.slopes);
}

/* The gain of the modes from `first` up to `end`, whose coefficients go to `solved`. */
static double gain_of(size_t count, const double *scores, const double *information, size_t first,
                      size_t end, double *solved)
{
    const size_t n = end - first;
    double block[SHAPE_MODES * SHAPE_MODES];
    for (size_t e = 0; e < n * n; e++)
        block[e] = information[(first + e / n) * count + first + e % n];
    COPY(solved, scores + first, n);
    if (!cpgd__cholesky(n, block))
        return NAN;
    cpgd__cholesky_solve(n, block, 1, solved);
    return short_dot(n, solved, scores + first);
}

static bool read_modes(const blend *b, const account *a, witness *out)
{
    const bool is_signal = b->frame->by.blur->is_signal;
    const size_t count = is_signal ? 2 : SHAPE_MODES;
    const double mass = a->sources->mass, *residuals = residuals_of(b, a);
    double scores[SHAPE_MODES], information[SHAPE_MODES * SHAPE_MODES], solved[SHAPE_MODES];
    if (!cpgd__score_shape(b, a, count, scores, information))
        return false;
    out->lopsided =
        gain_of(count, scores, information, is_signal ? 1 : LOPSIDED_MODES, count, solved);
    if (!is_signal)
        out->uneven = gain_of(count, scores, information, STRETCH_MODE, LOPSIDED_MODES, solved);
    for (size_t m = STRETCH_MODE; m < LOPSIDED_MODES && !is_signal; m++)
        out->forms[m] = (reading){solved[m - STRETCH_MODE] / mass,
                                  1 / (mass * mass * information[m * (count + 1)])};
    if (b->frame->settings.holds_width && *information > 0)
        out->resized = *scores * *scores / *information;
    const double rest = DENSE->dot(b->area, residuals, residuals) - out->uneven - out->lopsided;
    const double freedom = MAX((double)b->area - (double)(unknowns_of(a) + count), 1);
    const double noise = MIN(MAX(rest / freedom, 1), most_extra_noise);
    out->resized /= noise;
    out->uneven /= noise;
    out->lopsided /= noise;
    return !isnan(rest);
}

void cpgd__refit_width(const blend *b, account *a, width_rule rule)
{
    if (!b->frame->settings.holds_width) {
        a->sources->rule = rule;
        a->sources->point[ALONG_FORM] *= rule != HELD_WIDTH;
    }
    cpgd__evaluate_account(b, a);
    cpgd__finish_account(b, a, close_gain);
}

static bool is_accompanied(const frame *f, const source *s)
{
    vicinity near;
    cpgd__vicinity(f, s, company_radius, &near);
    for (size_t n = 1; n < near.count; n++)
        if (fabs(f->sources[near.indices[n]].mass) >= company_mass * fabs(s->mass))
            return true;
    return false;
}

static cpgd_status examine_source(frame *f, const source *s, evidence *out)
{
    blend b;
    account a;
    double covariance[SOURCE_UNKNOWNS * MOST_UNKNOWNS];
    TRY(cpgd__blend_open(f, s, overlap_radius(f, neighbour_radius), 0, &b, &a));
    const double haze = cpgd__added_noise(&b, &a, 0).background;
    witness seen = {.square = s->mass * s->mass * precision_of(&a, 0),
                    .has_own_width = s->rule == OWN_WIDTH,
                    .is_lone = a.count == 1,
                    .is_saturated = b.uncensored};
    out->sources++;
    out->blended += !seen.is_lone;
    out->accompanied += is_accompanied(f, s);
    if (seen.square < least_square * (1 + haze))
        return CPGD_OK;
    cpgd__refit_width(&b, &a, OWN_WIDTH);
    if (!cpgd__account_covariance(&a, covariance) || !read_modes(&b, &a, &seen))
        return CPGD_OK;
    const double variance = covariance[(a.starts[1] - 1) * (unknowns_of(&a) + 1)];
    seen.forms[SIZE_MODE] = (reading){a.sources->point[ALONG_FORM], variance * (1 + haze / 2)};
    TRY(RESERVE(out->witnesses, out->capacity, out->count + 1));
    out->witnesses[out->count++] = seen;
    if (!out->wings.profile || !seen.is_lone || seen.square < least_wing_square * (1 + haze))
        return CPGD_OK;
    return cpgd__examine_wings(f, s, haze, &out->wings);
}

cpgd_status cpgd__examine_frame(frame *f, evidence *out)
{
    for (size_t i = 0; i < f->count; i++) {
        const arena_mark mark = mark_of(&f->scratch);
        TRY(check_watch(f->guard));
        TRY(examine_source(f, f->sources + i, out));
        cpgd__release(&f->scratch, mark);
    }
    return cpgd__examine_noise(f, &out->noise);
}
