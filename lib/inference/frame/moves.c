/* Births, splits and deaths. Each is tried on a blend, and stands if it passes its bar. */
#include "inference/frame/bars.h"
#include "inference/frame/shape.h"

#include "linalg/blas.h"

/* Distances: of the sources that are fitted together, of two that may be one, and of those that a
 * change disturbs. */
static const double blend_radius = 3, split_radius = 2, disturbed_radius = 5;

/* Gains at which a fit ends: a trial's, a last one, and a last one in a crowd, whose neighbours
 * disturb it by more. */
static const double rough_gain = 0.3, fine_gain = 0.01, crowded_gain = 0.1;
/* Under this bar it is so crowded that a wide peak is a blend, and gets no width of its own. */
static const double crowded_bar = 8;
/* Gains that disturb the neighbours, and the background. */
static const double notable_gain = 1, large_gain = 4;

/* Linear estimates of a gain decide what is tried. They may be short by the first factor, and
 * exceed the truth by the second, or in a pair by the third. */
static const double least_promise = 0.6, most_overstated = 1.5, pair_overstated = 4.5;
static const double most_mass_cost = 2; /* that keeps a split from being tried */
static const double marginal = 3;       /* a source that gains under so many bars is tested again */

/* A change that matters sends the sources around it to be tested again. */
static cpgd_status adopt(const blend *b, const account *a, const source *centre, double gain)
{
    frame *f = b->frame;
    f->births += a->count > b->member_count;
    f->changes += gain > large_gain;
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

/* Returns the trial's cost. */
static double fit_trial(const blend *b, account *trial, double goal)
{
    cpgd__evaluate_account(b, trial);
    cpgd__fit_account(b, trial, rough_gain, goal);
    return trial->cost;
}

static bool may_be_one(const frame *f, const source *a, const source *b)
{
    return a->mass * b->mass > 0 &&
           square_apart(f, a->point, b->point) < split_radius * split_radius;
}

static source source_at(const frame *f, const peak *at)
{
    const size_t i = at->pixel / f->width, j = at->pixel % f->width;
    source s = {.point = {(double)i + 0.5, (double)j + 0.5, at->filter->form}};
    const double own = variance_in(f, at->pixel);
    s.mass = at->score * sqrt(own < UNSEEN ? own : variance_under(f, s.point)) / at->filter->norm;
    return s;
}

cpgd_status cpgd__try_birth(frame *self, const peak *at)
{
    const arena_mark mark = mark_of(&self->scratch);
    const source born = source_at(self, at);
    blend b;
    account a;
    TRY(cpgd__blend_open(self, &born, overlap_radius(self, blend_radius), 0, &b, &a));
    cpgd__fit_account(&b, &a, rough_gain, INFINITY);
    const double before = a.cost;
    const size_t last = a.count;
    append_source(&a, born);
    cpgd__evaluate_account(&b, &a);
    cpgd__fit_account(&b, &a, rough_gain, before - self->leniency * cpgd__bar_for(&b, &a, last, 0));
    size_t lightest = last; /* the new one may have taken another's place */
    for (size_t i = 0; i < last; i++)
        if (fabs(a.sources[i].mass) < fabs(a.sources[lightest].mass) &&
            may_be_one(self, a.sources + i, a.sources + last))
            lightest = i;
    const double gain = before - a.cost;
    if (gain > self->leniency * cpgd__bar_for(&b, &a, lightest, gain))
        TRY(adopt(&b, &a, &born, gain));
    cpgd__release(&self->scratch, mark);
    return CPGD_OK;
}

/* The gain of source 0 in the linear model, if its own point is known and all else may move. */
static double linear_gain(const account *a)
{
    const size_t n = unknowns_of(a), own = a->starts[1];
    double covariance[SOURCE_UNKNOWNS * MOST_UNKNOWNS];
    double block[SOURCE_UNKNOWNS * SOURCE_UNKNOWNS], unit[SOURCE_UNKNOWNS] = {1};
    if (!cpgd__account_covariance(a, covariance))
        return 0;
    for (size_t e = 0; e < own * own; e++)
        block[e] = covariance[e / own * n + e % own];
    if (!cpgd__cholesky(own, block))
        return 0;
    cpgd__cholesky_solve(own, block, 1, unit);
    return a->sources->mass * a->sources->mass * unit[0];
}

/* Whether `trial`, which lacks source 0, is better. Of two that may be one, the lighter is tested.
 * Under a few photons the linear model says nothing of the gain. */
static bool try_death(const blend *b, account *a, account *trial)
{
    const frame *f = b->frame;
    source *s = a->sources, *next = s + 1;
    const bool has_heir = a->count > 1 && may_be_one(f, s, next);
    s->is_marginal = false;
    if (has_heir && fabs(s->mass) > fabs(next->mass))
        return false;
    const double promise = linear_gain(a);
    const double bar = f->keeps_all ? notable_gain : cpgd__bar_for(b, a, 0, promise);
    double saved = cpgd__mass_cost(f, s->mass);
    if (has_heir)
        saved += cpgd__mass_cost(f, next->mass) - cpgd__mass_cost(f, s->mass + next->mass);
    s->is_marginal = promise < marginal * bar;
    if (promise > (has_heir ? pair_overstated : most_overstated) * (bar + MAX(saved, 0)) &&
        f->by.slope * f->by.slope <= variance_under(f, s->point))
        return false;
    trial->count = a->count - 1;
    COPY(trial->sources, next, trial->count);
    COPY(trial->indices, a->indices + 1, trial->count);
    if (has_heir)
        cpgd__inherit(trial->sources, s);
    return fit_trial(b, trial, a->cost + bar) < a->cost + bar;
}

/* A source with a width of its own goes back to the common one unless that costs too much. */
static bool try_common_width(const blend *b, const account *a, account *trial)
{
    if (a->sources->rule != OWN_WIDTH || b->frame->keeps_all)
        return false;
    const double goal = a->cost + cpgd__width_bar(b, a);
    copy_account(trial, a);
    trial->sources->rule = BY_SPREAD;
    trial->sources->point[ALONG_FORM] = 0;
    return fit_trial(b, trial, goal) < goal;
}

/* Each of the next two returns what its trial gains beyond its bar. */
static double try_split(const blend *b, const account *a, const promises *p, account *trial)
{
    const frame *f = b->frame;
    const double lengths[] = {(double)f->height, (double)f->width}, mass = a->sources->mass;
    const double least = f->leniency * cpgd__least_bar(b, a);
    const double cost = 2 * cpgd__mass_cost(f, mass / 2) - cpgd__mass_cost(f, mass);
    if (!(p->split > 0) || p->split < least_promise * (least + MIN(cost, most_mass_cost)))
        return 0;
    copy_account(trial, a);
    trial->sources->mass /= 2;
    append_source(trial, *trial->sources);
    source *one = trial->sources, *other = trial->sources + a->count;
    for (size_t c = 0; c < 2; c++) {
        one->point[c] = MIN(MAX(one->point[c] - p->half[c], 0), lengths[c]);
        other->point[c] = MIN(MAX(other->point[c] + p->half[c], 0), lengths[c]);
    }
    const double gain = a->cost - fit_trial(b, trial, a->cost - least);
    const size_t lighter = fabs(one->mass) < fabs(other->mass) ? 0 : a->count;
    return gain - f->leniency * cpgd__bar_for(b, trial, lighter, gain) -
           (one->rule == OWN_WIDTH ? cpgd__width_bar(b, a) : 0);
}

static double try_own_width(const blend *b, const account *a, const promises *p, account *trial)
{
    const frame *f = b->frame;
    if (f->settings.holds_width || a->sources->rule == OWN_WIDTH || f->crowd.bar < crowded_bar ||
        p->width < least_promise * lone_bar(f))
        return 0;
    const double goal = a->cost - f->leniency * cpgd__width_bar(b, a);
    copy_account(trial, a);
    trial->sources->rule = OWN_WIDTH;
    return goal - fit_trial(b, trial, goal);
}

/* Returns the one of trials[2] that should replace the latest account, or NULL. */
static const account *find_better(const blend *b, account *a, account *trials)
{
    const promises p = cpgd__shape_promises(b, a);
    if (try_death(b, a, trials) || try_common_width(b, a, trials))
        return trials;
    const double by_split = try_split(b, a, &p, trials);
    const double by_width = try_own_width(b, a, &p, trials + 1);
    return by_split > 0 || by_width > 0 ? trials + (by_width > by_split) : NULL;
}

cpgd_status cpgd__revisit(frame *self, size_t index)
{
    const arena_mark mark = mark_of(&self->scratch);
    const source centre = self->sources[index];
    const double radius = overlap_radius(self, blend_radius) * MAX(size_factor(self, &centre), 1);
    blend b;
    account a, trials[2];
    TRY(cpgd__blend_open(self, self->sources + index, radius, 0, &b, &a));
    const double before = a.cost;
    cpgd__finish_account(&b, &a, self->crowd.bar < crowded_bar ? crowded_gain : fine_gain);
    const account *better = find_better(&b, &a, trials);
    if (better)
        TRY(adopt(&b, better, &centre, MAX(fabs(before - better->cost), notable_gain)));
    else if (a.cost < before)
        TRY(adopt(&b, &a, &centre, before - a.cost));
    source *s = self->sources + index;
    s->is_settled = !better && before - a.cost < self->crowd.bar;
    s->is_marginal = a.sources->is_marginal;
    s->level = self->background[pixel_under(self, s->point)];
    cpgd__release(&self->scratch, mark);
    return CPGD_OK;
}
