/* An atom takes the noise's power at its place out of the residuals, and so looks better than it
 * is. These moves give the colour its chance. */
#include "inference/selection/selection.h"

/* An atom with so many times the score that it needs is no feature of the noise. */
static const double sure_score = 3;

/* Atoms may be carving up noise if a crowd of them is within so many resolutions of one, or where
 * the noise is this much louder than in the middle of its range. */
static const double crowded_distance = 12, loud_ratio = 2;
enum { CROWD = 3 };

static double lone_score(const selection *s, size_t i)
{
    const double *point = s->nu.points + i * s->problem.coordinates;
    const peak *near = peak_near(s, point[s->axis]);
    return near ? fabs(s->nu.masses[i]) * near->deviation / cpgd__level_at(s, point) : 0;
}

static bool is_crowded(const selection *s, size_t i)
{
    const size_t c = s->problem.coordinates;
    const double *places = s->nu.points + s->axis;
    const peak *near = peak_near(s, places[i * c]);
    size_t close = 0;
    for (size_t j = 0; j < s->nu.count; j++)
        close +=
            fabs(places[i * c] - places[j * c]) < crowded_distance * s->source.lengths[s->axis];
    return close >= CROWD ||
           (near && (near->is_loud || loud_ratio * near->deviation < s->variation.typical));
}

static bool is_doubtful(const selection *s, size_t i)
{
    return lone_score(s, i) < sure_score * cpgd__threshold_at(s, &s->noise, NULL);
}

size_t cpgd__count_doubtful(const selection *s)
{
    size_t count = 0;
    for (size_t i = 0; i < s->nu.count; i++)
        count += is_doubtful(s, i);
    return count;
}

/* Takes the mass from the atoms that a move sheds, unless an earlier move has tried just those. */
static size_t choose_shed(selection *s, move which)
{
    const size_t doubtful = cpgd__count_doubtful(s);
    size_t crowded = 0, weakest = 0;
    for (size_t i = 0; i < s->nu.count; i++) {
        crowded += which == SHED_CROWDED && !is_doubtful(s, i) && is_crowded(s, i);
        weakest = lone_score(s, i) < lone_score(s, weakest) ? i : weakest;
    }
    if (which == SHED_WEAKEST && doubtful > 1 && s->nu.count < MANY_ATOMS &&
        is_correlated(&s->colour)) {
        s->nu.masses[weakest] = 0;
        return 1;
    }
    /* Among many atoms in white noise, a few doubtful ones do not repay a whole new fit. */
    const bool are_few =
        s->nu.count >= MANY_ATOMS && is_white(&s->colour) && doubtful + crowded < MANY_ATOMS / 2;
    if ((which != SHED_DOUBTFUL && !crowded) || are_few)
        return 0;
    for (size_t i = 0; i < s->nu.count; i++)
        if (is_doubtful(s, i) || (crowded && is_crowded(s, i)))
            s->nu.masses[i] = 0;
    return doubtful + crowded;
}

cpgd_status cpgd__shed(selection *s, move which, bool *changed, bool *spoilt)
{
    const size_t count = choose_shed(s, which);
    *spoilt = count > 0;
    if (!count)
        return CPGD_OK;
    cpgd__measure_filter(&s->problem, &s->nu, NULL);
    TRY(cpgd__set_colour(s, s->colour));
    TRY(cpgd__recolour(s));
    const double loss = cpgd__cost(s) - s->best_cost;
    const double hope = is_white(&s->colour) ? 0 : HOPELESS_LOSS * (double)count;
    *changed = loss < hope * cpgd__price_at(s, 0, NULL);
    if (!*changed || which == SHED_WEAKEST)
        return CPGD_OK;
    TRY(cpgd__follow_colour(s, false));
    TRY(cpgd__survey_residuals(s));
    return cpgd__give_births(s, PLAIN, SIZE_MAX, &(size_t){0});
}
