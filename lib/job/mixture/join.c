/* A mixture whose samples are spread over ranks. Each rank outlines its samples by a few others
 * that have the same extremes and reach at least as far. The mixture of all outlines is the same on
 * every rank, and lends its domain to each one's samples. */
#include "job/mixture/mixture.h"

#include "evaluate/ranks.h"
#include "job/job.h"

#include <float.h>

/* In resolutions. The ranks' own starts have nearly the same atoms, which need not all be kept. */
#define SAME_ATOM 0.3

/* Precise samples that an outline lists beyond those that its own warp needs, since a sample that
 * is ordinary on its rank may be exceptional among all. */
enum { SPARE_SAMPLES = 64 };

typedef struct joining {
    team team;
    arena scratch;
    const cpgd_mixture *part;
    double share;    /* of all counts, that the shard has */
    particles start; /* this rank's */
    cpgd_mixture *joined;
    cpgd_solver *solver;
} joining;

static size_t count_narrower(const cpgd_mixture *self, double width)
{
    size_t count = 0;
    for (size_t k = 0; k < self->problem.count; k++)
        count += cpgd__family_width(self->kind, self->problem.samples + k) < width;
    return count;
}

/* The outline lists every sample that is narrower than this. */
static double listed_width(const cpgd_mixture *self)
{
    const size_t most = self->along.count + SPARE_SAMPLES;
    double width = self->problem.count > most ? self->along.slope : INFINITY;
    while (isfinite(width) && count_narrower(self, 2 * width) <= most)
        width *= 2;
    return width;
}

/* Values and scales: of the first, the last and the most precise sample, of one as wide as each
 * stretch, and of those that are narrower than `listed`. */
static void outline(const cpgd_mixture *self, double listed, double *values, double *scales)
{
    const observation *samples = self->problem.samples, *end = samples + self->problem.count;
    const observation *marks[3] = {samples, end - 1, samples};
    const double reach = cpgd__family_reach(GAUSSIAN, &(observation){.scale = 1});
    ZERO(scales, 3 + self->stretch_count);
    size_t s = 0, next = 3 + self->stretch_count;
    for (const observation *sample = samples; sample < end; sample++) {
        if (cpgd__family_width(self->kind, sample) < cpgd__family_width(self->kind, marks[2]))
            marks[2] = sample;
        if (cpgd__family_width(self->kind, sample) < listed) {
            values[next] = sample->value;
            scales[next++] = sample->scale * self->unit;
        }
        if (!self->stretch_count)
            continue;
        s += s + 1 < self->stretch_count && sample->value >= self->stretches[s + 1].location;
        const double width = sample->scale + (sample->peak - self->stretches[s].point) / reach;
        values[3 + s] = self->stretches[s].location;
        scales[3 + s] = fmax(scales[3 + s], width * self->unit);
    }
    for (size_t k = 0; k < 3; k++) {
        values[k] = marks[k]->value;
        scales[k] = marks[k]->scale * self->unit;
    }
}

static cpgd_status lay_domain(joining *s)
{
    const double listed = listed_width(s->part);
    const size_t count = 3 + s->part->stretch_count + count_narrower(s->part, listed);
    SCRATCH(&s->scratch, double, own, 2 * count);
    outline(s->part, listed, own, own + count);
    slice values, scales, limits;
    double steepest = fmin(listed * s->part->unit, DBL_MAX);
    TRY(cpgd__gather(&s->team, &s->scratch, count, own, &values));
    TRY(cpgd__gather(&s->team, &s->scratch, count, own + count, &scales));
    TRY(cpgd__gather(&s->team, &s->scratch, 1, &steepest, &limits));
    for (size_t r = 0; r < limits.count; r++)
        steepest = fmin(steepest, limits.values[r]);
    return cpgd__mixture_new(s->part->kind, values.count, values.values, scales.values, NULL,
                             steepest, &s->joined);
}

/* Puts the shard's samples in the place of the outlines. */
static cpgd_status move_in(joining *s)
{
    const cpgd_mixture *from = s->part;
    cpgd_mixture *to = s->joined;
    double own = 0;
    for (size_t k = 0; k < from->problem.count; k++)
        own += from->problem.samples[k].count;
    double all = own;
    TRY(cpgd__exchange(&s->team, CPGD_OK, SLICES({&all, 1})));
    REQUIRE(isfinite(all), "The sum of all ranks' `counts` is infinite.");
    s->share = own / all;
    cpgd__mixture_problem_free(&to->problem);
    to->problem = (mixture_problem){.count = from->problem.count};
    to->problem.others = s->team.size > 1 ? fmax(all - own, DBL_MIN) : 0;
    TRY(RESIZE(to->given, from->given_count));
    COPY(to->given, from->given, from->given_count);
    to->given_count = from->given_count;
    TRY(ALLOCATE(to->problem.samples, to->problem.count));
    for (size_t k = 0; k < to->problem.count; k++) {
        observation *sample = to->problem.samples + k;
        *sample = from->problem.samples[k];
        if (to->kind != GAUSSIAN)
            continue;
        sample->scale = fmin(sample->scale * (from->unit / to->unit), 1e30);
        sample->peak = cpgd__mixture_peak(to, sample->value);
    }
    return cpgd__mixture_pose(to, &to->problem);
}

/* The start is all ranks' own starts together, so it leaves no sample unexplained. */
static cpgd_status gather_starts(joining *s)
{
    TRY(cpgd_mixture_solver(s->joined, &s->solver));
    TRY(cpgd__copy_particles(s->solver, NULL, &s->start));
    const particles *own = &s->start;
    for (size_t i = 0; i < own->count; i++)
        own->masses[i] *= s->share;
    slice points, masses;
    TRY(cpgd__gather(&s->team, &s->scratch, own->count, own->points, &points));
    TRY(cpgd__gather(&s->team, &s->scratch, own->count, own->masses, &masses));
    return cpgd_set_particles(s->solver, points.count, points.values, masses.values);
}

static cpgd_status prepare(joining *s)
{
    TRY(cpgd__require_made(s->part, "part"));
    s->team.subject = "the families of their mixtures";
    EXPECT(&s->team, s->part->kind);
    TRY(lay_domain(s));
    TRY(move_in(s));
    return gather_starts(s);
}

cpgd_status cpgd_mixture_join(const cpgd_mixture *part, size_t rank, size_t ranks, cpgd_sum sum,
                              void *user, cpgd_mixture **joined, cpgd_solver **solver)
{
    joining s = {.part = part};
    REQUIRE_OUT(joined);
    REQUIRE_OUT(solver);
    TRY(cpgd__team_start(&s.team, rank, ranks, sum, user));
    cpgd_status status = cpgd__team_finish(&s.team, prepare(&s));
    free(s.team.buffer);
    free(s.start.points);
    cpgd__arena_free(&s.scratch);
    if (status == CPGD_OK)
        status = cpgd_set_ranks(s.solver, rank, ranks, sum, user);
    if (status == CPGD_OK && ranks > 1)
        status = cpgd_merge(s.solver, SAME_ATOM);
    if (status != CPGD_OK) {
        cpgd_solver_free(s.solver);
        cpgd_mixture_free(s.joined);
        return status;
    }
    *joined = s.joined;
    *solver = s.solver;
    return CPGD_OK;
}
