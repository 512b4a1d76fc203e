/* The walk from one account of the data to a better one. Atoms and noise can each pass for the
 * other: many atoms look like white noise, a slow one like red noise, and a resonance of the noise
 * like atoms. Each such mistake is a fixed point of plain births and deaths. So when those gain
 * nothing more, a move tries the opposite view, and the cost decides. */
#include "inference/selection/selection.h"

enum { MOST_ROUNDS = 100, FEW_ROUNDS = 4 };

static const double same_residuals = 1e-3; /* a change in R that calls for no new colour */

static const double widest_spike = 8; /* in cells, of a resonance that may stand for an atom */

/* For which a venture goes on. Under red noise that is taken as white, every step gains amply. */
enum { FEW_ATOMS = 6, MOST_ATOMS = 1024 };

static cpgd_status refit_and_survey(selection *s)
{
    const bool was_white = is_white(&s->colour);
    TRY(cpgd__fit_all(s, ROUGH_FIT));
    if (!(fabs(s->nu.objective - s->coloured_loss) < same_residuals * s->coloured_loss)) {
        TRY(cpgd__recolour(s));
        TRY(cpgd__follow_colour(s, was_white));
    }
    return cpgd__survey_residuals(s);
}

static cpgd_status prune(selection *s)
{
    for (bool dropped = true; dropped && s->nu.count;) {
        const arena_mark mark = mark_of(s->worker.scratch);
        judgement verdict;
        TRY(cpgd__judge(s, &verdict));
        const bool may_win = s->may_resonate && cpgd__cost(s) < s->best_cost;
        if (!verdict.has_dropped && may_win && is_correlated(&s->colour))
            TRY(cpgd__judge_under_colour(s, &verdict));
        cpgd__release(s->worker.scratch, mark);
        dropped = verdict.has_dropped;
        TRY(dropped ? refit_and_survey(s) : CPGD_OK);
    }
    return CPGD_OK;
}

static cpgd_status settle(selection *s)
{
    TRY(refit_and_survey(s));
    return s->may_resonate || s->nu.count < MANY_ATOMS ? prune(s) : CPGD_OK;
}

static cpgd_status remember(selection *s)
{
    s->best_cost = cpgd__cost(s);
    s->best_colour = s->colour;
    s->best_is_fading = s->is_fading;
    TRY(cpgd__copy_peaks(&s->best_peaks, &s->peaks));
    TRY(cpgd__measure_copy(&s->problem, &s->best_valleys, &s->search.valleys));
    return cpgd__measure_copy(&s->problem, &s->best, &s->nu);
}

static cpgd_status return_to_best(selection *s)
{
    TRY(cpgd__measure_copy(&s->problem, &s->nu, &s->best));
    s->is_fading = s->best_is_fading;
    TRY(cpgd__set_colour(s, s->best_colour));
    s->coloured_loss = s->nu.objective;
    s->are_peaks_coloured = true;
    TRY(cpgd__copy_peaks(&s->peaks, &s->best_peaks));
    return cpgd__measure_copy(&s->problem, &s->search.valleys, &s->best_valleys);
}

static cpgd_status untie_and_survey(selection *s)
{
    bool is_untied = false;
    TRY(cpgd__fit_all(s, ROUGH_FIT));
    TRY(cpgd__spread_knots(s, &is_untied));
    TRY(is_untied ? cpgd__fit_all(s, ROUGH_FIT) : CPGD_OK);
    return cpgd__survey_residuals(s);
}

/* Goes on through accounts that are worse than the best, for as long as each step gains amply and
 * the atoms stay within the limit. Only one that comes near the best is worth settling. */
static cpgd_status venture(selection *s, size_t most_atoms, size_t *born)
{
    for (size_t more = 1, steps = 0; more && steps < MOST_ROUNDS; steps++) {
        const double before = cpgd__cost(s);
        TRY(cpgd__give_births(s, BOLD, SIZE_MAX, &more));
        *born += more;
        if (more)
            return CPGD_OK;
        if (s->nu.count >= most_atoms)
            break;
        TRY(cpgd__give_births(s, GAINFUL, most_atoms - s->nu.count, &more));
        /* Decays are so alike that a peak shows little of what its atom would gain. */
        if (!more && s->settings.has_transients && s->nu.count < MANY_ATOMS)
            TRY(cpgd__give_births(s, HIGHEST, 1, &more));
        *born += more;
        TRY(more ? untie_and_survey(s) : CPGD_OK);
        more = cpgd__cost(s) < before ? more : 0;
    }
    *born = cpgd__cost(s) < s->best_cost + HOPELESS_LOSS * cpgd__price_at(s, 0, NULL) ? *born : 0;
    return CPGD_OK;
}

/* A resonance would take the missing atoms of a run, and then the rest. */
static cpgd_status complete_runs(selection *s)
{
    for (size_t more = 1, steps = 0; more && steps < FEW_ROUNDS && s->nu.count < MANY_ATOMS;
         steps++) {
        TRY(cpgd__fit_all(s, ROUGH_FIT));
        TRY(cpgd__survey_residuals(s));
        TRY(cpgd__give_births(s, PLAIN, SIZE_MAX, &more));
    }
    return CPGD_OK;
}

/* Takes away the part of the colour that a move doubts, and tells whether there is one. */
static cpgd_status make_plainer(selection *s, move which, bool *is_plainer)
{
    const colour *present = &s->colour;
    const double least_rate =
        which == SPIKE_BIRTHS ? M_PI * widest_spike / s->along.span : INFINITY;
    colour plainer = cpgd__without_resonances(*present, least_rate);
    *is_plainer = present->lags || plainer.oscillators < present->oscillators;
    if (which == BOLD_BIRTHS)
        return *is_plainer ? cpgd__recolour_smoothly(s) : CPGD_OK;
    if (which == SPIKE_BIRTHS) { /* without a broad resonance, the bold births have tried it */
        *is_plainer &=
            plainer.oscillators > cpgd__without_resonances(plainer, INFINITY).oscillators;
    } else {
        *is_plainer = present->memories || present->oscillators;
        plainer.memories = plainer.oscillators = 0;
    }
    return *is_plainer ? cpgd__set_colour(s, plainer) : CPGD_OK;
}

/* With the results of cpgd__shed. */
static cpgd_status make_move(selection *s, move which, bool *changed, bool *spoilt)
{
    size_t born = 0;
    *changed = *spoilt = false;
    if (which >= SHED_DOUBTFUL)
        return s->along.times && !s->is_fading ? cpgd__shed(s, which, changed, spoilt) : CPGD_OK;
    const double before = s->nu.objective;
    TRY(which == PLAIN_BIRTHS ? CPGD_OK : make_plainer(s, which, spoilt));
    if (which > BOLD_BIRTHS && !*spoilt)
        return CPGD_OK;
    TRY(*spoilt ? cpgd__fit_all(s, ROUGH_FIT) : CPGD_OK);
    TRY(*spoilt ? cpgd__survey_residuals(s) : CPGD_OK);
    const size_t room = which == WHITE_BIRTHS ? FEW_ATOMS : s->has_ventured ? 0 : MOST_ATOMS;
    const bool is_plain = which == PLAIN_BIRTHS || which == SPIKE_BIRTHS;
    TRY(is_plain ? cpgd__give_births(s, PLAIN, SIZE_MAX, &born)
                 : venture(s, s->nu.count + room, &born));
    TRY(born && *spoilt && which == BOLD_BIRTHS ? complete_runs(s) : CPGD_OK);
    *spoilt |= s->nu.objective != before;
    *changed = born > 0;
    return CPGD_OK;
}

static cpgd_status play(selection *s, move which, bool *won)
{
    bool changed, spoilt;
    TRY(make_move(s, which, &changed, &spoilt));
    s->coloured_loss = which < SHED_DOUBTFUL && spoilt ? 0 : s->coloured_loss;
    TRY(changed ? settle(s) : CPGD_OK);
    bool is_untied = false;
    TRY(changed && which < SHED_DOUBTFUL ? cpgd__spread_knots(s, &is_untied) : CPGD_OK);
    TRY(is_untied ? settle(s) : CPGD_OK);
    const double gain = changed ? s->best_cost - cpgd__cost(s) : 0;
    /* With the same atoms, a small gain is only that of a longer fit. So it is among many. */
    const double prices =
        s->nu.count >= MANY_ATOMS ? (double)s->nu.count / MANY_ATOMS : s->nu.count == s->best.count;
    *won = gain > ROUGH_FIT + prices * cpgd__price_at(s, 0, NULL);
    s->has_ventured |= which == BOLD_BIRTHS && s->nu.count > s->best.count + FEW_ATOMS && !*won;
    if (gain > 0)
        return remember(s);
    return changed || spoilt ? return_to_best(s) : CPGD_OK;
}

/* Lines that are yet to be found would pass for resonances, so those wait for the plain births. */
static cpgd_status allow_resonances(selection *s)
{
    TRY(s->nu.count >= MANY_ATOMS && cpgd__count_doubtful(s) ? prune(s) : CPGD_OK);
    s->may_resonate = true;
    s->best_cost = INFINITY;
    const bool was_white = is_white(&s->colour);
    TRY(cpgd__recolour(s));
    TRY(was_white && is_white(&s->colour) ? CPGD_OK : settle(s));
    return remember(s);
}

cpgd_status cpgd__run_rounds(selection *s)
{
    TRY(settle(s));
    TRY(remember(s));
    move next = PLAIN_BIRTHS, lost = MOVES; /* out of its turn, and so not to be repeated */
    for (int rounds = 0; rounds < MOST_ROUNDS && next < MOVES;) {
        bool won = false;
        TRY(next == lost ? CPGD_OK : play(s, next, &won));
        rounds += won;
        next = won ? PLAIN_BIRTHS : next + 1;
        lost = won ? MOVES : lost;
        if (next == BOLD_BIRTHS && !s->may_resonate) {
            TRY(allow_resonances(s));
            TRY(play(s, BOLD_BIRTHS, &won)); /* before any atom is placed to suit a resonance */
            next = won || !is_white(&s->colour) ? PLAIN_BIRTHS : WHITE_BIRTHS;
            lost = won ? MOVES : BOLD_BIRTHS;
        }
    }
    return CPGD_OK;
}
