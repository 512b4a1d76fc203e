/* New atoms, by matching pursuit among the highest peaks of the residuals. */
#include "inference/selection/selection.h"

#include "linalg/blas.h"

#include <gsl/gsl_sort_double.h>

/* A peak's height understates what its atom gains once all is refitted, so it needs only this share
 * of the threshold. */
static const double hopeful_share = 0.85;

/* In prices. Atoms that carve up a band of noise gain less than this each, unless they are few. */
static const double ample_gain = 5;

/* A pursuit that explains nearly all misses up to the first share, which a joint fit will add. That
 * fit leaves at least the second share of what the pursuit does. */
static const double pursuit_rest = 0.25, least_rest = 0.01;
enum { MOST_HOPED = 256 }; /* atoms, beyond which a vain fit is too dear */

/* A peak is a side lobe if higher ones explain more than this share of it. One that is under the
 * second share of the highest may be what a misplaced atom leaves, and waits for the next round. */
static const double side_lobe_share = 0.5, least_share = 0.1;

enum { NEIGHBOURHOOD = 12 }; /* of atoms along the axis, that a new one might replace */

static const double move_ridge = 1e-6; /* for a coordinate on which phi hardly depends */

/* Plain births at most treble the atoms, beyond the first few. Bold ones leave some freedom. */
enum { SPARE_CANDIDATES = 16 }; /* beyond the bold births, since some are aliases of others */
enum { USUAL_CANDIDATES = 160, MOST_CANDIDATES = 1024 };
static const double least_bold_score = 1.5;   /* equal atoms that use half the freedom have 2.4 */
static const double most_bold_unknowns = 0.6; /* of the observations */

static size_t red_parts(const colour *of)
{
    return of->memories + cpgd__without_resonances(*of, INFINITY).oscillators;
}

/* Of its price, that an atom must gain. A steep band fits a comb of atoms so well that only the
 * whole comb beats it, and until then each gains little. */
static double needed_share(const selection *s, birth_rule rule, size_t earlier_atoms)
{
    const bool may_be_comb = is_steep(&s->best_colour) && earlier_atoms < MANY_ATOMS;
    return rule == BOLD || may_be_comb ? hopeful_share * hopeful_share : ample_gain;
}

/* How many of the atoms with these heights make the least cost, if the rule accepts that. */
static size_t bold_count(const selection *s, birth_rule rule, size_t count, const peak *chosen)
{
    if (rule == HIGHEST)
        return MIN(count, 1);
    const double cost_now = cpgd__cost(s);
    double squares = 2 * s->nu.objective, least = rule == BOLD ? s->best_cost : cost_now;
    double prices = cost_now - cpgd__noise_deviance(&s->noise, squares);
    const double start = squares;
    /* Peaks of decays overlap too much to add up, and what red noise leaves is no pursuit's fault.
     */
    const bool adds_up =
        !s->settings.has_transients && red_parts(&s->colour) >= red_parts(&s->best_colour);
    const double rest = adds_up ? pursuit_rest : 0;
    size_t best = 0;
    for (size_t i = 0; i < count; i++) {
        if ((double)((s->nu.count + i + 1) * s->unknowns) >
            most_bold_unknowns * s->noise.observations)
            break;
        squares = MAX(squares - chosen[i].height * chosen[i].height, 0);
        prices += needed_share(s, rule, s->nu.count + i) *
                  cpgd__price_at(s, s->nu.count + i, point_of(s, chosen + i));
        const double missed = i < MOST_HOPED ? rest * start * pow(1 - squares / start, 2) : 0;
        const double hoped = MAX(squares - missed, least_rest * squares);
        const double cost = cpgd__noise_deviance(&s->noise, hoped) + prices;
        best = cost < least || squares == 0 ? i + 1 : best;
        least = MIN(cost, least);
    }
    return best;
}

/* The heights that a plain birth needs in the usual part of the domain and beyond it. */
typedef struct bars {
    double usual, beyond;
} bars;

static bool passes(const selection *s, const bars *bar, const peak *own)
{
    return own->height > (is_usual(s, point_of(s, own)) ? bar->usual : bar->beyond) *
                             MAX(own->level, tested_level(&s->noise));
}

/* What a peak beyond the usual part of the domain loses of its squared height, so that of two
 * aliases the one within it comes first. */
static double handicap(const selection *s, const bars *bar, const peak *own)
{
    const double more = bar->beyond * bar->beyond - bar->usual * bar->usual;
    return is_usual(s, point_of(s, own)) || !(more > 0) ? 0
                                                        : more * pow(tested_level(&s->noise), 2);
}

static size_t list_candidates(const selection *s, const bars *bar, birth_rule rule, peak *out)
{
    const bool bold = rule != PLAIN;
    const double level = tested_level(&s->noise);
    size_t count = 0;
    for (const peak *own = s->peaks.items; own < s->peaks.items + s->peaks.count; own++)
        if (rule == HIGHEST ||
            (bold ? own->height > least_bold_score * level : passes(s, bar, own))) {
            out[count] = *own;
            out[count++].height = sqrt(MAX(own->height * own->height - handicap(s, bar, own), 0));
        }
    qsort(out, count, sizeof *out, cpgd__highest_first);
    count = MIN(count,
                bold ? MOST_CANDIDATES : MIN(USUAL_CANDIDATES + 2 * s->nu.count, MOST_CANDIDATES));
    while (count && out[count - 1].height < least_share * out[0].height)
        count--;
    const size_t wanted = bold ? bold_count(s, rule, count, out) : count;
    return wanted ? MIN(wanted + SPARE_CANDIDATES, count) : 0;
}

/* What candidate i would gain alone, once it has moved to its best point. With few observations the
 * norm of phi varies from peak to peak by more than aliases differ in height, so only this can rank
 * them. `work` has room for [width + 1][width]. */
static double lone_gain(const normal_equations *e, size_t i, double *work)
{
    const size_t q = e->width;
    const double *gradient = e->gradient + i * q, norm = normal_entry(e, i * q, i * q);
    double *step = work + q * q;
    for (size_t a = 0; a < q * q; a++)
        work[a] = normal_entry(e, i * q + a / q, i * q + a % q) +
                  (a / q == a % q ? move_ridge * norm : 0);
    COPY(step, gradient, q);
    if (!cpgd__cholesky(q, work))
        return 0;
    cpgd__cholesky_solve(q, work, 1, step);
    return short_dot(q, gradient, step);
}

/* Keeps the candidates that better ones do not explain, with what is left of their heights. */
static cpgd_status pursue(selection *s, const bars *bar, bool bold, peak *candidates, size_t *count)
{
    const problem alone = with_terms(s->problem, NULL);
    worker w = view_of(&s->worker, &alone);
    measure *born = &s->part;
    TRY(cpgd__measure_copy(&alone, born, &(measure){0}));
    for (size_t i = 0; i < *count; i++)
        TRY(cpgd__measure_append(&alone, born, point_of(s, candidates + i),
                                 s->search.valleys.masses[candidates[i].valley]));
    TRY(cpgd__probe(&w, s->nu.g, born));
    measure seen = *born;
    seen.f = s->nu.f;
    seen.g = s->nu.g;
    normal_equations e;
    TRY(cpgd__normal_equations(s, &w, &seen, true, &e));
    const size_t q = e.width;
    SCRATCH(w.scratch, double, losses, *count + (q + 1) * q);
    SCRATCH(w.scratch, size_t, order, *count);
    SCRATCH(w.scratch, peak, listed, *count);
    COPY(listed, candidates, *count);
    for (size_t i = 0; i < *count; i++)
        losses[i] = handicap(s, bar, listed + i) - lone_gain(&e, i, losses + *count);
    gsl_sort_index(order, losses, 1, *count);
    size_t kept = 0;
    for (size_t turn = 0; turn < *count; turn++) {
        const size_t i = order[turn];
        double left = -born->variation[i];
        for (const size_t *j = order; j < order + turn; j++)
            left -= normal_entry(&e, i * q, *j * q) * fabs(born->masses[*j]);
        peak own = listed[i];
        own.deviation = sqrt(normal_entry(&e, i * q, i * q));
        own.height = own.deviation > 0 ? left / own.deviation : 0;
        if (!(own.height > 0) || left < -side_lobe_share * born->variation[i] ||
            (!bold && !passes(s, bar, &own)))
            continue;
        born->masses[i] = own.height / own.deviation;
        candidates[kept++] = own;
    }
    *count = kept;
    return CPGD_OK;
}

/* A measured score is dear, and holds until an atom is born that might replace its own. */
static void forget_scores(selection *s, size_t born)
{
    const size_t c = s->problem.coordinates, atoms = s->nu.count;
    const double *places = s->nu.points + s->axis;
    if (atoms < MANY_ATOMS || born * NEIGHBOURHOOD >= atoms) {
        ZERO(s->nu.damping, born ? atoms : 0);
        return;
    }
    for (size_t i = atoms - born; i < atoms; i++)
        for (size_t j = 0; j < atoms; j++) {
            size_t between = 0;
            for (size_t k = 0; k < atoms && s->nu.damping[j] != 0; k++)
                between += (places[k * c] < places[i * c]) != (places[k * c] < places[j * c]);
            s->nu.damping[j] = 2 * between <= NEIGHBOURHOOD ? 0 : s->nu.damping[j];
        }
}

cpgd_status cpgd__give_births(selection *s, birth_rule rule, size_t most, size_t *born)
{
    const bool bold = rule != PLAIN;
    const arena_mark mark = mark_of(s->worker.scratch);
    const noise_model next = cpgd__noise_of(s, s->nu.count + 1, s->nu.objective);
    const bars bar = {hopeful_share * cpgd__common_threshold(s, &next, true),
                      hopeful_share * cpgd__common_threshold(s, &next, false)};
    SCRATCH(s->worker.scratch, peak, candidates, s->peaks.count);
    *born = isfinite(bar.usual) ? list_candidates(s, &bar, rule, candidates) : 0;
    TRY(*born ? pursue(s, &bar, bold, candidates, born) : CPGD_OK);
    *born = MIN(*born, most);
    *born = bold ? bold_count(s, rule, *born, candidates) : *born;
    for (const peak *own = candidates; own < candidates + *born; own++)
        TRY(cpgd__measure_append(&s->problem, &s->nu, point_of(s, own), mass_of(s, own)));
    s->nu.evaluated &= *born == 0;
    forget_scores(s, *born);
    cpgd__release(s->worker.scratch, mark);
    return CPGD_OK;
}
