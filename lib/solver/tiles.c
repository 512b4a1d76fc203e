/* With a local phi, a large domain starts from overlapping tiles. Each is a small problem that
 * stays in the cache, takes only the steps that it needs, and runs beside the others. The atoms of
 * their cores are only a start: the whole is then polished and certified as one, so no seam shows.
 */
#include "solver/automatic.h"

#include "evaluate/calls.h"
#include "evaluate/interaction.h"
#include "evaluate/ranks.h"
#include "solver/solver.h"

enum { CORE_CELLS = 6400, FEWEST_TILES = 4, SMALLEST_BATCH = 64, MOST_BATCHES = 16 };

/* Margins are as wide as atoms interact to this tolerance, and add at most this share of work. */
static const double margin_tolerance = 1e-5, margin_share = 0.5;

typedef struct plan {
    double tolerance;
    bool skips_proof;
    tiling grid;
    double margins[MOST_CHART_AXES];
    size_t first;   /* tile of the present batch */
    measure *cores; /* the atoms that each of its tiles keeps */
} plan;

typedef struct subproblem {
    double core_lower[MOST_CHART_AXES], core_upper[MOST_CHART_AXES];
    double lower[MOST_CHART_AXES], upper[MOST_CHART_AXES], origin[MOST_CHART_AXES];
    const size_t *features;
    cpgd_model *model;
    cpgd_loss *loss;
    cpgd_manifold *box, *both;
    cpgd_solver *solver;
} subproblem;

static cpgd_status make_plan(worker *w, plan *s)
{
    const problem *p = w->problem;
    const size_t d = p->dimension;
    s->grid.dimension = d;
    if (cpgd__team_of(w->space) || is_constrained(p) || !p->model->ops.crop ||
        !w->space->has_reach || !p->loss->ops.pointwise || d > MOST_CHART_AXES)
        return CPGD_OK;
    for (size_t k = 0; k < p->coordinates; k++)
        if (p->manifold->axes[k].kind != WALLED)
            return CPGD_OK;
    TRY(cpgd__reach(w, margin_tolerance, s->margins));
    for (size_t a = 0; a < d; a++) {
        const axis *along = &p->manifold->axes[a];
        const double core = fmax(pow(CORE_CELLS, 1 / (double)d) * w->space->lengths[a],
                                 2 * s->margins[a] / (pow(1 + margin_share, 1 / (double)d) - 1));
        const double count = round((along->upper - along->lower) / core);
        s->grid.cells[a] = (size_t)fmin(fmax(count, 1), (double)p->features);
    }
    cpgd__cut_tiles(&s->grid, 1);
    return CPGD_OK;
}

static cpgd_status crop_model(worker *w, const plan *s, size_t index, subproblem *t)
{
    const problem *p = w->problem;
    size_t place[MOST_CHART_AXES], counts[MOST_CHART_AXES];
    cpgd__tile(&s->grid, index, place, counts);
    for (size_t a = 0; a < p->dimension; a++) {
        const axis *along = &p->manifold->axes[a];
        const double width = (along->upper - along->lower) / (double)s->grid.cells[a];
        t->core_lower[a] = place[a] ? along->lower + (double)place[a] * width : -INFINITY;
        t->core_upper[a] = place[a] + 1 < s->grid.cells[a]
                               ? along->lower + (double)(place[a] + 1) * width
                               : INFINITY;
        t->lower[a] = fmax(t->core_lower[a] - s->margins[a], along->lower);
        t->upper[a] = fmin(t->core_upper[a] + s->margins[a], along->upper);
        t->origin[a] = NAN;
    }
    TRY(select_all(w));
    TRY(CALL_MODEL(w, crop, t->lower, t->upper, &t->model, t->origin, &t->features));
    TRY(cpgd__check_output(p->dimension, t->origin, "the model's crop"));
    bool valid = t->model && t->features && t->model->features <= p->features;
    for (size_t k = 0; valid && k < t->model->features; k++)
        valid = t->features[k] < p->features;
    return valid ? CPGD_OK : FAIL(CPGD_ERROR_NUMERIC, "The model's crop gave no valid features.");
}

/* The tile's rows of B, over only the terms that they hold. */
static cpgd_status crop_terms(worker *w, const subproblem *t)
{
    const terms *b = w->problem->terms;
    const size_t count = t->model->features;
    SCRATCH(w->scratch, size_t, starts, count + 1);
    SCRATCH(w->scratch, size_t, numbers, b->count + 1);
    size_t entries = 0;
    for (size_t k = 0; k < count; k++)
        entries += b->cells[b->cell_of[t->features[k]]].width;
    SCRATCH(w->scratch, size_t, indices, entries);
    SCRATCH(w->scratch, double, values, entries);
    starts[0] = 0;
    for (size_t k = 0; k < count; k++)
        starts[k + 1] =
            starts[k] + terms_row(b, t->features[k], indices + starts[k], values + starts[k]);
    ZERO(numbers, b->count + 1);
    for (size_t e = 0; e < entries; e++)
        numbers[indices[e] + 1] = 1;
    for (size_t term = 0; term < b->count; term++)
        numbers[term + 1] += numbers[term];
    for (size_t e = 0; e < entries; e++)
        indices[e] = numbers[indices[e]];
    return cpgd_set_terms(t->solver, numbers[b->count], starts, indices, values);
}

static int is_late(void *w)
{
    return cpgd__is_late(w);
}

static cpgd_status make_solver(worker *w, const plan *s, subproblem *t)
{
    const problem *p = w->problem;
    for (size_t a = 0; a < p->dimension; a++) {
        t->lower[a] -= t->origin[a];
        t->upper[a] -= t->origin[a];
    }
    TRY(cpgd_manifold_box(p->dimension, t->lower, t->upper, &t->box));
    if (p->manifold->is_signed)
        TRY(cpgd_manifold_signed(t->box, &t->both));
    TRY(cpgd__loss_part(p->loss, t->model->features, t->features, &t->loss));
    TRY(cpgd_solver_new(t->both ? t->both : t->box, t->model, t->loss, p->lambda, &t->solver));
    if (p->terms)
        TRY(crop_terms(w, t));
    TRY(cpgd_set_stop(t->solver, is_late, w));
    TRY(cpgd_set_proof(t->solver, !s->skips_proof));
    TRY(cpgd_set_cache_limit(t->solver, w->space->cache_limit / w->space->thread_count));
    TRY(cpgd_set_batch_size(t->solver, w->space->batch));
    return cpgd_set_tolerance(t->solver, s->tolerance);
}

static cpgd_status keep_core(worker *w, const subproblem *t, measure *core)
{
    const problem *p = w->problem;
    const measure *nu = cpgd__measure_of(t->solver);
    for (size_t i = 0; i < nu->count; i++) {
        double point[MOST_CHART_AXES];
        bool inside = true;
        for (size_t a = 0; a < p->dimension; a++) {
            const axis *along = &p->manifold->axes[a];
            point[a] = nu->points[i * p->dimension + a] + t->origin[a];
            point[a] = fmin(fmax(point[a], along->lower), along->upper);
            inside &= point[a] >= t->core_lower[a] && point[a] < t->core_upper[a];
        }
        if (inside) {
            TRY(cpgd__measure_append(p, core, point, nu->masses[i]));
            core->damping[core->count - 1] = nu->damping[i];
        }
    }
    for (int counter = CPGD_COUNT_CONIC_STEPS; counter < COUNTERS; counter++)
        w->own->counts[counter] += cpgd_count(t->solver, (cpgd_counter)counter);
    return CPGD_OK;
}

static cpgd_status use_tile(worker *w, const plan *s, size_t index, subproblem *t)
{
    cpgd_outcome outcome;
    double violation;
    TRY(cpgd__check_time(w));
    TRY(crop_model(w, s, s->first + index, t));
    TRY(make_solver(w, s, t));
    /* Its own proof finds the hidden valleys here, in parallel, and not in serial rounds later. */
    TRY(cpgd__solve_until(t->solver, INFINITY, false, &outcome, &violation));
    return keep_core(w, t, &s->cores[index]);
}

static cpgd_status solve_tile(worker *w, void *context, size_t index)
{
    subproblem t = {0};
    const cpgd_status status = use_tile(w, context, index, &t);
    cpgd_solver_free(t.solver);
    cpgd_loss_free(t.loss);
    cpgd_model_free(t.model);
    cpgd_manifold_free(t.both);
    cpgd_manifold_free(t.box);
    return status;
}

cpgd_status cpgd__solve_tiles(const automatic *a, bool *tiled)
{
    worker *w = a->w;
    plan s = {a->tolerance, a->skips_proof, .first = a->state->tiles};
    TRY(make_plan(w, &s));
    *tiled = s.grid.count >= FEWEST_TILES && s.grid.count <= w->problem->features;
    if (!*tiled)
        return CPGD_OK;
    const size_t batch = MAX(SMALLEST_BATCH, s.grid.count / MOST_BATCHES);
    const size_t count = MIN(batch, s.grid.count - s.first);
    TAKE(w->scratch, s.cores, count);
    ZERO(s.cores, count);
    cpgd_status status = cpgd__parallel(w, count, solve_tile, &s);
    const bool done = status == CPGD_OK;
    for (size_t t = 0; t < count; t++) {
        if (status == CPGD_OK || status == EXPIRED) {
            const cpgd_status appended = cpgd__measure_extend(w->problem, a->nu, &s.cores[t]);
            status = appended == CPGD_OK ? status : appended;
        }
        cpgd__measure_free(&s.cores[t]);
    }
    a->state->tiles += count;
    if (!done || a->state->tiles == s.grid.count)
        a->state->phase = POLISHING;
    return status;
}
