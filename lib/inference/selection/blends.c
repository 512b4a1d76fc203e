/* A source that phi does not quite fit, such as a line whose amplitude or phase wanders, takes
 * several close atoms. The fit needs them all, yet the data do not say how they share the mass.
 * They stay in the fit, so that the misfit harms no other atom, and are reported as one. */
#include "inference/selection/selection.h"
#include "step/merge.h"

/* A mass is undetermined if it is under so many of its standard errors. It joins the atom that
 * imitates it best, and any undetermined one that overlaps it strongly. They must be within so many
 * resolutions on the longest axis; a more distant one is an alias. */
static const double determined = 3, strong_overlap = 0.4, nearby = 4;

static size_t leader_of(const size_t *leaders, size_t i)
{
    while (leaders[i] != i)
        i = leaders[i];
    return i;
}

static void unite(size_t *leaders, size_t i, size_t j)
{
    const size_t first = leader_of(leaders, i), second = leader_of(leaders, j);
    leaders[MAX(first, second)] = MIN(first, second);
}

static bool is_undetermined(const selection *s, const judgement *of, size_t i)
{
    const size_t q = of->equations.width;
    return fabs(s->nu.masses[i]) <
           determined * of->found.noises[i * q] * sqrt(of->found.inverse[i * q * q]);
}

static void link_undetermined(const selection *s, const judgement *of, size_t *leaders)
{
    const size_t c = s->problem.coordinates;
    const double *places = s->nu.points + s->axis, reach = nearby * s->source.lengths[s->axis];
    for (size_t i = 0; i < s->nu.count; i++) {
        size_t best = i;
        double most = OVERLAP;
        for (size_t j = 0; j < s->nu.count && is_undetermined(s, of, i); j++) {
            if (j == i || !(fabs(places[i * c] - places[j * c]) < reach))
                continue;
            const double overlap = cpgd__overlap(&of->equations, i, j);
            best = overlap > most ? j : best;
            most = MAX(overlap, most);
            if (overlap > strong_overlap && is_undetermined(s, of, j))
                unite(leaders, i, j);
        }
        unite(leaders, i, best);
    }
}

static cpgd_status link_within_radii(selection *s, size_t *leaders)
{
    const geometry in_radii = {s->problem.manifold, s->settings.radii, s->worker.scratch};
    neighbours near;
    TRY(cpgd__neighbours(in_radii, 1, s->nu.count, s->nu.points, &near));
    for (const size_t *pair = near.pairs; pair < near.pairs + 2 * near.count; pair += 2)
        if (cpgd__same_sign(&s->problem, &s->nu, pair))
            unite(leaders, pair[0], pair[1]);
    return CPGD_OK;
}

/* Sets `part` to the one atom that best replaces the members. */
static cpgd_status fit_one(selection *s, part_fit *fit)
{
    SCOPED(free_peaks) peak_list list = {0};
    SCRATCH(s->worker.scratch, double, g, s->problem.features);
    for (size_t k = 0; k < s->problem.features; k++)
        g[k] = fit->problem.offset[k] - s->nu.f[k];
    cpgd__precision_times(&s->filter, g);
    TRY(cpgd__find_peaks(s, g, &list));
    qsort(list.items, list.count, sizeof *list.items, cpgd__highest_first);
    s->part.count = 1;
    TRY(list.count ? cpgd__fit_from_peak(s, fit, list.items) : CPGD_OK);
    return cpgd__least_squares(s, &fit->worker, &s->part, FINE_FIT);
}

/* Puts that atom in the first member's place. What it misses counts as noise on its unknowns,
 * shared among those that the others had. */
static cpgd_status join(selection *s, size_t count, const size_t *members, appraisal *found,
                        double *masses)
{
    const size_t c = s->problem.coordinates, d = s->problem.dimension, q = d + 1, i = members[0];
    part_fit fit;
    normal_equations e;
    double *inverse;
    TRY(cpgd__part_open(s, count, members, &fit));
    TRY(fit_one(s, &fit));
    TRY(cpgd__normal_equations(s, &fit.worker, &s->part, false, &e));
    TRY(cpgd__normal_inverse(s, &e, &inverse));
    const double missed = 2 * MAX(s->part.objective - s->nu.objective, 0);
    const double size = fabs(s->part.masses[0]) * sqrt(normal_entry(&e, 0, 0));
    for (size_t m = 0; m < count; m++)
        masses[members[m]] = m ? 0 : s->part.masses[0];
    COPY(s->nu.points + i * c, s->part.points, c);
    COPY(found->frames + i * d * c, e.at.frames, d * c);
    COPY(found->inverse + i * q * q, inverse, q * q);
    found->scores[i] = size / found->noises[i * q];
    found->misfits[i] = sqrt(missed) / size;
    for (size_t k = 0; k < c; k++)
        found->rivals[i * c + k] = NAN;
    for (size_t a = 0; a < q; a++)
        found->noises[i * q + a] =
            hypot(found->noises[i * q + a], sqrt(missed / (double)(count * s->unknowns)));
    return CPGD_OK;
}

static void close_ranks(size_t atoms, const double *masses, size_t width, size_t more, double *rows)
{
    size_t kept = 0;
    for (size_t i = 0; i < atoms; i++) {
        COPY(rows + kept * width, rows + i * width, width);
        kept += masses[i] != 0;
    }
    COPY(rows + kept * width, rows + atoms * width, more * width);
}

cpgd_status cpgd__join_blends(selection *s, judgement *of)
{
    arena *scratch = s->worker.scratch;
    const size_t atoms = s->nu.count, c = s->problem.coordinates, q = of->equations.width;
    appraisal *found = &of->found;
    SCRATCH(scratch, size_t, leaders, 2 * atoms);
    SCRATCH(scratch, double, masses, atoms);
    TAKE(scratch, found->misfits, atoms);
    size_t *members = leaders + atoms;
    ZERO(found->misfits, atoms);
    COPY(masses, s->nu.masses, atoms);
    for (size_t i = 0; i < atoms; i++)
        leaders[i] = i;
    if (!s->settings.has_transients)
        link_undetermined(s, of, leaders);
    TRY(s->settings.radius_count ? link_within_radii(s, leaders) : CPGD_OK);
    for (size_t i = 0; i < atoms; i++) {
        const arena_mark mark = mark_of(scratch);
        size_t count = 0;
        for (size_t j = i; j < atoms; j++)
            if (leader_of(leaders, j) == i)
                members[count++] = j;
        TRY(count > 1 ? join(s, count, members, found, masses) : CPGD_OK);
        cpgd__release(scratch, mark);
    }
    close_ranks(atoms, masses, (q - 1) * c, 0, found->frames);
    close_ranks(atoms, masses, q * q, divide_up(term_count(&s->problem), q), found->inverse);
    close_ranks(atoms, masses, q, 0, found->noises);
    close_ranks(atoms, masses, 1, 0, found->scores);
    close_ranks(atoms, masses, c, 0, found->rivals);
    close_ranks(atoms, masses, 1, 0, found->misfits);
    COPY(s->nu.masses, masses, atoms);
    cpgd__measure_filter(&s->problem, &s->nu, NULL);
    return CPGD_OK;
}
