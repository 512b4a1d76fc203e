/* Births, splits and deaths. Each is tried on a blend, and stands if the deviance pays for it. */
#include "inference/frame/blend.h"

#include "linalg/blas.h"
#include "inference/frame/tune.h"

#define blend_radius P(blend,3)
#define beside P(besid,3)
#define split_radius 2.
#define disturbed_radius P(dist,5)
#define rough_gain P(rough,0.3)
#define fine_gain (self->crowded_bar < 8 ? P(fine,0.1) : 0.01)
#define notable_gain P(notable,1)
#define error_tail P(tail,9)
#define least_promise P(promise,0.6)
#define most_overstated P(over,4.5)
static const double marginal = 3; /* a source that gains less than so many bars is tested again */

enum { SPLIT_DIRECTIONS = 8 };
static const double least_half = 0.3, most_half = 1.3; /* of a split's first distance, in widths */

/* What source i must gain, if it does gain `gain`. The background's error counts only as far as the
 * neighbours could not make up for it. */
static double bar_for(const blend *b, const account *a, size_t i, double gain)
{
    const frame *f = b->frame;
    const source *s = a->sources + i;
    const added_noise added = cpgd__added_noise(b, a, i);
    bool is_beside = false;
    for (size_t j = 0; j < a->count; j++)
        is_beside |= j != i && square_apart(f, s->point, a->sources[j].point) < beside * beside;
    const double own_share = is_beside ? MIN(gain / (s->mass * s->mass * precision_of(a, i)), 1) : 1;
    const double alone = f->bank.threshold * f->bank.threshold;
    const double sharper = f->crowded_bar + (f->mass_spread > 0 ? 2 * log(MAX(f->mass_spread / 0.25, 1)) : 3) + log(MAX(s->mass * s->mass * precision_of(a, i) / P(s0,400), 1));
    return (is_beside ? MIN(sharper, alone) : alone - cpgd__mass_cost(f, s->mass)) * (1 + (is_beside ? MAX(own_share, P(minshare,0)) : P(dscale,0.3)) * added.background) +
           error_tail * added.blur;
}

/* What a source must gain by a width of its own. */
static double odd_bar(const blend *b, const account *a, size_t i)
{
    const double threshold = b->frame->bank.threshold;
    return threshold * threshold * (1 + cpgd__added_noise(b, a, i).background);
}

/* A change that matters sends the sources around it to be tested again. */
static cpgd_status adopt(const blend *b, account *a, const source *centre, double gain)
{
    frame *f = b->frame;
    f->change += gain > 4;
    TRY(cpgd__adopt_account(b, a));
    if (gain < notable_gain)
        return CPGD_OK;
    vicinity near;
    cpgd__vicinity(f, centre, overlap_radius(f, disturbed_radius), &near);
    for (size_t n = 0; n < near.count; n++)
        f->sources[near.indices[n]].is_settled = false;
    return CPGD_OK;
}

static void append_source(account *a, source s)
{
    a->sources[a->count] = s;
    a->indices[a->count++] = NEW_SOURCE;
}

cpgd_status cpgd__try_birth(frame *self, const peak *at)
{
    const arena_mark mark = mark_of(&self->scratch);
    const size_t k = at->pixel, row = k / self->width;
    const double variance = self->variance[k] < UNSEEN
                                ? self->variance[k] + self->by.slope * MAX(self->light[k], 0)
                                : self->variances.values[cell_under(self, (double[]){(double)row, (double)(k % self->width)})];
    const source born = {{(double)row + 0.5, (double)(k % self->width) + 0.5, at->filter->form},
                         .mass = at->score * sqrt(variance) / at->filter->norm};
    blend b;
    account a;
    TRY(cpgd__blend_open(self, &born, overlap_radius(self, blend_radius), NULL, &b, &a));
    cpgd__fit_account(&b, &a, rough_gain, INFINITY);
    const double before = a.cost;
    append_source(&a, born);
    cpgd__evaluate_account(&b, &a);
    cpgd__fit_account(&b, &a, rough_gain, before - self->leniency * bar_for(&b, &a, a.count - 1, 0));
    size_t lightest = a.count - 1;
    for (size_t i = 0; i < a.count; i++) /* the new one may have taken another's place */
        if (fabs(a.sources[i].mass) < fabs(a.sources[lightest].mass) &&
            square_apart(self, a.sources[i].point, a.sources[a.count - 1].point) < split_radius * split_radius)
            lightest = i;
    const double gain = before - a.cost;
    if (gain > self->leniency * bar_for(&b, &a, lightest, gain)) {
        self->births++;
        TRY(adopt(&b, &a, &born, gain));
    }
    cpgd__release(&self->scratch, mark);
    return CPGD_OK;
}

/* The gain of source 0 in the linear model, if its own point is known and all else may move. */
static double linear_gain(const account *a, const double *covariance)
{
    const size_t n = unknowns_of(a), own = a->starts[1];
    double block[SOURCE_UNKNOWNS * SOURCE_UNKNOWNS], unit[SOURCE_UNKNOWNS] = {1};
    for (size_t e = 0; e < own * own; e++)
        block[e] = covariance[e / own * n + e % own];
    if (!cpgd__cholesky(own, block))
        return 0;
    cpgd__cholesky_solve(own, block, 1, unit);
    return a->sources->mass * a->sources->mass * unit[0];
}

/* `out` is `a` without source 0. Source `heir` takes its mass, unless that is 0 itself. */
static void remove_first(const account *a, size_t heir, account *out)
{
    out->count = a->count - 1;
    COPY(out->sources, a->sources + 1, out->count);
    COPY(out->indices, a->indices + 1, out->count);
    if (!heir)
        return;
    source *s = out->sources + heir - 1;
    s->mass += a->sources->mass;
    for (size_t c = 0; c < BLUR_COORDINATES; c++)
        s->point[c] += a->sources->mass / s->mass * (a->sources->point[c] - s->point[c]);
    if (!s->is_odd && a->sources->is_odd)
        s->point[ALONG_FORM] = a->sources[heir].point[ALONG_FORM];
}

/* Of two that may be one, the lighter is tested. */
static bool try_death(const blend *b, account *a, account *trial)
{
    const source *s = a->sources, *next = s + 1;
    const bool has_heir = a->count > 1 && s->mass * next->mass > 0 &&
                          square_apart(b->frame, s->point, next->point) < split_radius * split_radius;
    double covariance[MOST_UNKNOWNS * MOST_UNKNOWNS];
    a->sources->is_marginal = false;
    if (has_heir && fabs(s->mass) > fabs(next->mass))
        return false;
    const double promise = cpgd__account_covariance(a, covariance) ? linear_gain(a, covariance) : 0;
    const double bar = b->frame->keeps_all ? 1 : bar_for(b, a, 0, promise);
    const frame *f = b->frame;
    const double doubt = bar + MAX(cpgd__mass_cost(f, s->mass) + (has_heir ? cpgd__mass_cost(f, next->mass) - cpgd__mass_cost(f, s->mass + next->mass) : 0), 0);
    const bool has_few_photons = b->frame->by.slope * b->frame->by.slope > b->frame->variances.values[cell_under(b->frame, s->point)];
    a->sources->is_marginal = promise < marginal * bar;
    if (promise > (has_heir ? most_overstated : marginal / 2) * doubt && !has_few_photons)
        return false;
    remove_first(a, has_heir, trial);
    cpgd__evaluate_account(b, trial);
    cpgd__fit_account(b, trial, rough_gain, a->cost + bar);
    return trial->cost < a->cost + bar;
}

/* A source with a width of its own goes back to the common one unless that costs too much. */
static bool try_common_width(const blend *b, const account *a, account *trial)
{
    const double bar = odd_bar(b, a, 0);
    copy_account(trial, a);
    trial->sources->is_odd = false;
    trial->sources->point[ALONG_FORM] = 0;
    cpgd__evaluate_account(b, trial);
    cpgd__fit_account(b, trial, rough_gain, a->cost + bar);
    return trial->cost < a->cost + bar;
}

typedef struct promises {
    double width;           /* the linear gains of a width of its own for source 0, */
    double split, half[2];  /* and of its best split, into two that lie so far to each side */
} promises;

/* A split adds to the variance of the image along its direction. */
static promises read_shape(const blend *b, const account *a)
{
    const frame *f = b->frame;
    const size_t count = f->by.blur->is_signal ? 1 : LOPSIDED_MODES;
    const double mass = a->sources->mass, factor = size_factor(f, a->sources);
    double scores[LOPSIDED_MODES], information[LOPSIDED_MODES * LOPSIDED_MODES];
    promises out = {0};
    cpgd__shape_modes(b, a, 0, count);
    if (!cpgd__score_modes(b, a, count, scores, information))
        return out;
    out.width = *information > 0 ? *scores * *scores / *information : 0;
    static const double root = M_SQRT1_2;
    static const double turns[SPLIT_DIRECTIONS][2] = {{1, 0}, {root, root}, {0, 1}, {-root, root},
                                                      {-1, 0}, {-root, -root}, {0, -1}, {root, -root}};
    for (size_t n = 0; n < (count > 1 ? SPLIT_DIRECTIONS : 1); n++) {
        const double along[] = {count > 1 ? 0.5 : 1, turns[n][0] / 2, turns[n][1] / 2};
        double square = 0;
        for (size_t m = 0; m < count; m++)
            square += along[m] * short_dot(count, information + m * count, along);
        const double score = short_dot(count, along, scores), stretch = score / square / mass;
        if (!(square > 0 && stretch > 0 && score * score / square > out.split))
            continue;
        const double half = factor * MIN(MAX(sqrt(2 * stretch), least_half), most_half);
        const double angle = count > 1 ? M_PI * (double)n / SPLIT_DIRECTIONS : M_PI_2;
        out.split = score * score / square;
        out.half[ALONG_Y] = count > 1 ? half * f->bank.widths[ALONG_Y] * cos(angle) : 0;
        out.half[ALONG_X] = half * f->bank.widths[ALONG_X] * sin(angle);
    }
    return out;
}

/* Each of the two returns what its trial gains beyond its bar. */
static double try_split(const blend *b, const account *a, const promises *p, account *trial)
{
    const frame *f = b->frame;
    const double lengths[] = {(double)f->height, (double)f->width};
    copy_account(trial, a);
    trial->sources->mass /= 2;
    append_source(trial, *trial->sources);
    source *one = trial->sources, *other = trial->sources + a->count;
    for (size_t c = 0; c < 2; c++) {
        one->point[c] = MIN(MAX(one->point[c] - p->half[c], 0), lengths[c]);
        other->point[c] = MIN(MAX(other->point[c] + p->half[c], 0), lengths[c]);
    }
    const double least = f->leniency * f->crowded_bar + error_tail * cpgd__added_noise(b, a, 0).blur;
    const double prior = cpgd__mass_cost(f, a->sources->mass) - 2 * cpgd__mass_cost(f, one->mass);
    if (!(p->split > 0) || p->split < least_promise * (least - MAX(prior, P(minprior,-2))))
        return 0;
    cpgd__evaluate_account(b, trial);
    cpgd__fit_account(b, trial, rough_gain, a->cost - least);
    const double gain = a->cost - trial->cost;
    const size_t lighter = fabs(one->mass) < fabs(other->mass) ? 0 : a->count;
    return gain - MAX(f->leniency, 1) * bar_for(b, trial, lighter, gain) -
           (one->is_odd ? odd_bar(b, a, 0) : 0);
}

static double try_own_width(const blend *b, const account *a, const promises *p, account *trial)
{
    const frame *f = b->frame;
    if (f->settings.holds_width || f->by.blur->has_depth || a->sources->is_odd || f->crowded_bar < P(oddcrowd,8))
        return 0;
    const double bar = MAX(f->leniency, 1) * odd_bar(b, a, 0);
    if (p->width < least_promise * bar)
        return 0;
    copy_account(trial, a);
    trial->sources->is_odd = true;
    cpgd__evaluate_account(b, trial);
    cpgd__fit_account(b, trial, rough_gain, a->cost - bar);
    return a->cost - trial->cost - bar;
}

/* Returns the one of trials[2] that should replace the fitted account, or NULL. */
static account *find_better(const blend *b, account *a, bool is_latest, account *trials)
{
    if (!is_latest)
        cpgd__evaluate_account(b, a);
    const promises p = read_shape(b, a);
    if (try_death(b, a, trials) || (!b->frame->keeps_all && a->sources->is_odd && try_common_width(b, a, trials)))
        return trials;
    const double by_split = try_split(b, a, &p, trials), by_width = try_own_width(b, a, &p, trials + 1);
    return by_split > 0 || by_width > 0 ? trials + (by_width > by_split) : NULL;
}

cpgd_status cpgd__revisit(frame *self, size_t index)
{
    const arena_mark mark = mark_of(&self->scratch);
    const source centre = self->sources[index];
    blend b;
    account a, trials[2];
    TRY(cpgd__blend_open(self, self->sources + index, overlap_radius(self, blend_radius) * MAX(size_factor(self, &centre), 1), NULL, &b, &a));
    const double before = a.cost;
    const bool is_latest = cpgd__fit_account(&b, &a, fine_gain, INFINITY);
    account *better = find_better(&b, &a, is_latest, trials);
    if (better) {
        self->births += better->count > a.count;
        TRY(adopt(&b, better, &centre, MAX(fabs(before - better->cost), notable_gain)));
    } else if (a.cost < before) {
        TRY(adopt(&b, &a, &centre, before - a.cost));
    }
    source *s = self->sources + index;
    s->is_settled = !better && before - a.cost < self->crowded_bar;
    s->is_marginal = a.sources->is_marginal;
    s->level = self->background[pixel_under(self, s->point)];
    cpgd__release(&self->scratch, mark);
    return CPGD_OK;
}

/* The nearest neighbour of like sign within the user's distance, or 0. */
static size_t heir_within(const account *a, double distance)
{
    const source *s = a->sources;
    for (size_t i = 1; i < a->count; i++)
        if (s[i].mass * s->mass > 0 && hypot(s[i].point[ALONG_Y] - s->point[ALONG_Y],
                                             s[i].point[ALONG_X] - s->point[ALONG_X]) <= distance)
            return i;
    return 0;
}

cpgd_status cpgd__merge_close(frame *self)
{
    const double *widths = self->bank.widths, distance = self->settings.merge;
    const double radius = distance / (self->by.blur->is_signal ? widths[ALONG_X] : MIN(widths[0], widths[1]));
    for (bool has_merged = distance > 0; has_merged; cpgd__sweep_sources(self)) {
        has_merged = false;
        for (size_t i = 0; i < self->count; i++) {
            const arena_mark mark = mark_of(&self->scratch);
            blend b;
            account a, joined;
            TRY(check_watch(self->guard));
            if (self->sources[i].mass == 0)
                continue;
            TRY(cpgd__blend_open(self, self->sources + i, radius, NULL, &b, &a));
            const size_t heir = heir_within(&a, distance);
            if (heir) {
                remove_first(&a, heir, &joined);
                TRY(cpgd__adopt_account(&b, &joined));
            }
            has_merged |= heir;
            cpgd__release(&self->scratch, mark);
        }
    }
    return CPGD_OK;
}
