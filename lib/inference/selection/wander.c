/* A line whose phase wanders at random is, to the likelihood, only a narrow resonance of the noise.
 * The two are told apart by width: what is about as narrow as phi is an atom, and the skirt that it
 * leaves in the residuals is its misfit. */
#include "inference/selection/selection.h"

/* In resolutions: the core around a place, and the ring around that. The ring is four times as
 * long.
 */
static const double core = 5, ring = 25;

/* An atom has this share of the power in its core, which has so many times that of its ring. */
static const double atom_share = 0.4, atom_contrast = 6;
static const double skirt_contrast = 3; /* in power for each peak, over the ring's and over all */

static const double rescue_margin =
    1.1; /* of a score over its threshold, which a refit may raise */

enum { LEAST_RING = 6, MOST_RESCUES = 16 };

typedef struct surroundings {
    double core, core_count, ring, ring_count; /* sums of squared heights, and of peaks */
    double top;
} surroundings;

static surroundings around(const selection *s, const peak_list *plain, double place)
{
    const double length = s->source.lengths[s->axis];
    const peak *own = cpgd__nearest_peak(plain, place - ring * length);
    surroundings out = {0};
    for (; own && own < plain->items + plain->count && own->place < place + ring * length; own++) {
        const bool is_core = fabs(own->place - place) < core * length;
        *(is_core ? &out.core : &out.ring) += own->height * own->height;
        *(is_core ? &out.core_count : &out.ring_count) += 1;
        out.top = MAX(out.top, own->height);
    }
    return out;
}

/* It lies where the colour is loud, which shrinks the whitened phi. Red noise is as narrow around
 * 0, but has no phase to keep. */
static bool is_wanderer(const selection *s, const peak_list *plain, const peak *own, double *score)
{
    const peak *whitened = peak_near(s, own->place);
    if (fabs(own->place) < ring * s->source.lengths[s->axis] || !whitened ||
        whitened->deviation >= s->variation.typical)
        return false;
    const surroundings near = around(s, plain, own->place);
    *score = own->height / sqrt(near.ring / near.ring_count / 2);
    return own->height == near.top && near.ring_count >= LEAST_RING &&
           own->height * own->height > atom_share * near.core &&
           near.core > atom_contrast * near.ring && *score > cpgd__threshold_at(s, &s->noise, NULL);
}

cpgd_status cpgd__rescue_wanderers(selection *s, const peak_list *plain, bool *has_more)
{
    const size_t first = s->nu.count, c = s->problem.coordinates;
    double scores[MOST_RESCUES];
    const bool resonates = s->colour.lags || s->colour.oscillators;
    for (const peak *own = plain->items;
         resonates && own < plain->items + plain->count && s->nu.count < first + MOST_RESCUES;
         own++)
        if (is_wanderer(s, plain, own, scores + (s->nu.count - first)))
            TRY(cpgd__measure_append(&s->problem, &s->nu, point_of(s, own), mass_of(s, own)));
    const size_t count = s->nu.count - first;
    *has_more = count > 0;
    if (!count)
        return CPGD_OK;
    /* They are placed without the colour, which is then fitted to their skirts. */
    const colour found = s->colour;
    size_t members[MOST_RESCUES];
    for (size_t m = 0; m < count; m++)
        members[m] = first + m;
    part_fit fit;
    TRY(cpgd__set_colour(s, (colour){0}));
    TRY(cpgd__part_open(s, count, members, &fit));
    TRY(cpgd__least_squares(s, &fit.worker, &s->part, FINE_FIT));
    cpgd__part_keep(s, &fit);
    TRY(cpgd__set_colour(s, found));
    TRY(cpgd__recolour(s));
    TRY(cpgd__survey_residuals(s));
    for (size_t m = 0; m < count; m++) {
        const double *point = s->nu.points + members[m] * c;
        s->nu.damping[members[m]] =
            fmax(scores[m], rescue_margin * cpgd__threshold_at(s, &s->noise, point)) *
            cpgd__level_at(s, point);
    }
    return CPGD_OK;
}

void cpgd__measure_wander(const selection *s, const peak_list *plain, appraisal *found)
{
    double mean = 0;
    for (const peak *own = plain->items; own < plain->items + plain->count; own++)
        mean += own->height * own->height / (double)plain->count;
    for (size_t i = 0; i < s->nu.count && !s->settings.has_transients; i++) {
        const double place = s->nu.points[i * s->problem.coordinates + s->axis];
        const surroundings near = around(s, plain, place);
        if (near.ring_count < LEAST_RING || fabs(place) < ring * s->source.lengths[s->axis] ||
            near.core < pow(found->threshold, 2) * MAX(mean / 2, pow(s->noise.floor, 2)) ||
            !(near.core >
              skirt_contrast * near.core_count * MAX(near.ring / near.ring_count, mean)))
            continue;
        const double size = fabs(s->nu.masses[i]) * cpgd__nearest_peak(plain, place)->deviation;
        found->misfits[i] = hypot(found->misfits[i], sqrt(near.core) / size);
    }
}
