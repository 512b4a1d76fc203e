/* The built-in models on shards, against the same problems in one piece. */
#include "evaluate/ranks/part.h"

#include "base/memory.h"

enum { EFFECTS = 3000, SIZE = 3 };

typedef enum data { EVEN, SORTED, SCATTERED, PRECISE, COUNTED, EXPOSED, TRIED, KINDS } data;

typedef struct study {
    data kind;
    double values[EFFECTS], scales[EFFECTS], counts[EFFECTS];
    answer answers[MOST_RANKS]; /* with locations as points */
    double likelihoods[MOST_RANKS];
} study;

/* Except for EVEN, shards differ in range and precision. SCATTERED also has wide empty stretches,
 * and clusters that lie on two ranks. PRECISE has a few tiny errors, on the first and last. */
static void draw_samples(study *s, uint64_t seed)
{
    for (size_t k = 0; k < EFFECTS; k++) {
        const double place = s->kind == EVEN ? uniform(&seed, 0, 1) : (double)k / EFFECTS;
        const double group = floor(place * (s->kind == SCATTERED ? 25 : 4));
        s->counts[k] = s->kind == SORTED ? floor(uniform(&seed, 0, 4)) : 1;
        s->scales[k] =
            s->kind == TRIED ? 10 + floor(30 * place) : 0.5 + place * uniform(&seed, 0, 1);
        s->values[k] = (s->kind == SCATTERED ? pow(2, group) : 3 * group) +
                       s->scales[k] * (s->kind == TRIED ? 0.1 : 1) * normal(&seed);
        if (s->kind == PRECISE && k % (EFFECTS - 2) < 2)
            s->scales[k] = 1e-8 * (double)(1 + k);
        if (s->kind >= COUNTED)
            s->values[k] =
                fmin(round(fabs(2 * s->values[k])), s->kind == TRIED ? s->scales[k] : 99);
    }
}

static cpgd_status make_mixture(const study *s, size_t first, size_t end, cpgd_mixture **out)
{
    if (s->kind == COUNTED)
        return cpgd_mixture_poisson(end - first, s->values + first, s->counts + first, out);
    return (s->kind == TRIED     ? cpgd_mixture_binomial
            : s->kind == EXPOSED ? cpgd_mixture_poisson_exposed
                                 : cpgd_mixture_gaussian)(
        end - first, s->values + first, s->scales + first, s->counts + first, out);
}

static cpgd_status fit_mixture(cpgd_mixture *mixture, cpgd_solver *solver, answer *a,
                               double *likelihood)
{
    TRY(solve_for(solver, a));
    TRY(cpgd_mixture_locations(mixture, a->count, a->points, a->points));
    TRY(cpgd_mixture_log_likelihood(mixture, a->count, a->points, a->masses, likelihood));
    cpgd_solver_free(solver);
    cpgd_mixture_free(mixture);
    return CPGD_OK;
}

static cpgd_mixture *own_mixture(const study *s, const member *self)
{
    cpgd_mixture *own;
    make_mixture(s, shard_start(EFFECTS, self->rank, self->size),
                 shard_start(EFFECTS, self->rank + 1, self->size), &own);
    return own;
}

static cpgd_status mixture_part(member *self, void *context)
{
    study *s = context;
    cpgd_mixture *own = own_mixture(s, self), *joined;
    cpgd_solver *solver;
    const cpgd_status status =
        cpgd_mixture_join(own, self->rank, self->size, world_sum, self, &joined, &solver);
    cpgd_mixture_free(own);
    TRY(status);
    return fit_mixture(joined, solver, s->answers + self->rank, s->likelihoods + self->rank);
}

static void mixtures_reach_the_same_likelihood(void **state)
{
    (void)state;
    static study s;
    static answer one;
    for (s.kind = EVEN; s.kind < KINDS; s.kind++) {
        draw_samples(&s, s.kind);
        cpgd_mixture *whole;
        cpgd_solver *solver;
        double best, likelihood = 0;
        assert_ok(make_mixture(&s, 0, EFFECTS, &whole));
        assert_ok(cpgd_mixture_solver(whole, &solver));
        assert_ok(fit_mixture(whole, solver, &one, &best));
        world_pass(SIZE, mixture_part, &s);
        for (size_t r = 0; r < SIZE; r++) {
            assert_memory_equal(s.answers + r, s.answers, sizeof one);
            likelihood += s.likelihoods[r];
        }
        assert_int_equal(s.answers->outcome, CPGD_OPTIMAL);
        assert_near(s.answers->objective, one.objective, 1e-6);
        assert_near(likelihood / EFFECTS, best / EFFECTS, 2e-6);
    }
}

static cpgd_status unjoined_part(member *self, void *context)
{
    cpgd_mixture *own = own_mixture(context, self);
    cpgd_solver *solver;
    TRY(cpgd_mixture_solver(own, &solver));
    const cpgd_status status = cpgd_set_ranks(solver, self->rank, self->size, world_sum, self);
    cpgd_solver_free(solver);
    cpgd_mixture_free(own);
    return status;
}

static void all_say(rank_part *action, study *s, cpgd_status status, const char *words)
{
    member members[SIZE];
    world_run(SIZE, members, action, s);
    for (size_t r = 0; r < SIZE; r++) {
        assert_int_equal(members[r].status, status);
        assert_that(strstr(members[r].message, words), "the message is: %s", members[r].message);
    }
}

static void mixtures_refuse_together(void **state)
{
    (void)state;
    static study s;
    draw_samples(&s, 0);
    all_say(unjoined_part, &s, CPGD_ERROR_ARGUMENT, "cpgd_mixture_join");
    s.scales[EFFECTS - 1] = -1;
    all_say(mixture_part, &s, CPGD_ERROR_ARGUMENT,
            "On rank 2: `part` is NULL. Last error: `errors[1499]` is -1");
}

enum { ROWS = 1200, INPUTS = 3, GROUPS = 6, UNITS = 16, BATCHES = 100 };

typedef struct lesson {
    size_t workers;
    double x[ROWS][INPUTS], y[ROWS];
    size_t groups[ROWS]; /* sorted, so each rank has terms that the others lack */
    answer full[MOST_RANKS], noisy[MOST_RANKS], solved[MOST_RANKS];
    uint64_t sums, bytes; /* of one conic step */
} lesson;

static cpgd_status make_network(const lesson *l, size_t first, size_t length, cpgd_solver **out)
{
    cpgd_manifold *base, *manifold;
    cpgd_model *model;
    cpgd_loss *loss;
    TRY(cpgd_manifold_sphere(INPUTS - 1, &base));
    TRY(cpgd_manifold_signed(base, &manifold));
    TRY(cpgd_model_network(CPGD_RELU, length, INPUTS, l->x[first], &model));
    TRY(cpgd_loss_squared(length, l->y + first, &loss));
    TRY(cpgd_solver_new(manifold, model, loss, 10, out));
    cpgd_manifold_free(base);
    cpgd_manifold_free(manifold);
    cpgd_model_free(model);
    cpgd_loss_free(loss);
    return cpgd_start_random(*out, UNITS, 1);
}

static cpgd_status train(lesson *l, cpgd_solver *solver, size_t rank, size_t first)
{
    const double alpha = 1e-4, beta = 1e-4;
    uint64_t before[2], after[2];
    TRY(cpgd_step_stochastic(solver, alpha, beta, ROWS));
    TRY(cpgd_objective(solver, &l->full[rank].objective));
    TRY(cpgd_get_traffic(solver, before, before + 1));
    TRY(cpgd_step_conic(solver, alpha, beta));
    TRY(cpgd_get_traffic(solver, after, after + 1));
    if (rank == 0) {
        l->sums = after[0] - before[0];
        l->bytes = after[1] - before[1];
    }
    TRY(read_particles(solver, l->full + rank));
    for (int step = 0; step < BATCHES; step++)
        TRY(cpgd_step_stochastic(solver, alpha, beta, 100));
    TRY(read_particles(solver, l->noisy + rank));
    TRY(cpgd_objective(solver, &l->noisy[rank].objective));
    TRY(cpgd_add_offsets(solver, GROUPS, l->groups + first));
    TRY(solve_for(solver, l->solved + rank));
    cpgd_solver_free(solver);
    return CPGD_OK;
}

static cpgd_status network_part(member *self, void *context)
{
    lesson *l = context;
    const size_t first = shard_start(ROWS, self->rank, self->size);
    cpgd_solver *solver;
    cpgd_pool *pool;
    TRY(make_network(l, first, shard_start(ROWS, self->rank + 1, self->size) - first, &solver));
    TRY(cpgd_pool_new(self->rank % 2 ? 1 : l->workers, &pool));
    TRY(cpgd_set_pool(solver, pool));
    cpgd_pool_free(pool);
    TRY(cpgd_set_ranks(solver, self->rank, self->size, world_sum, self));
    return train(l, solver, self->rank, first);
}

static void networks_learn_the_same(void **state)
{
    (void)state;
    static lesson l;
    static answer serial;
    uint64_t seed = 1;
    for (size_t k = 0; k < ROWS; k++) {
        for (size_t c = 0; c < INPUTS; c++)
            l.x[k][c] = c ? normal(&seed) : 1;
        l.groups[k] = k * GROUPS / ROWS;
        l.y[k] = fmax(l.x[k][1] - 0.3, 0) - fmax(l.x[k][2], 0) + 0.1 * (double)l.groups[k];
    }
    cpgd_solver *solver;
    assert_ok(make_network(&l, 0, ROWS, &solver));
    assert_ok(train(&l, solver, SIZE, 0));
    l.workers = 1;
    world_pass(SIZE, network_part, &l);
    for (size_t i = 0; i < UNITS; i++)
        assert_near(l.full->masses[i], l.full[SIZE].masses[i], 1e-12);
    assert_near(l.noisy->objective, l.noisy[SIZE].objective, 0.05 * l.noisy[SIZE].objective);
    assert_near(l.solved->objective, l.solved[SIZE].objective, 1e-3 * l.solved[SIZE].objective);
    assert_memory_equal(l.noisy + 2, l.noisy, sizeof serial);
    assert_int_equal(l.sums, 3); /* as docs/scale.md says */
    assert_int_equal(l.bytes, 2 * 512 + 8 * (UNITS * (INPUTS + 1) + 3));
    serial = l.solved[1];
    l.workers = 3;
    world_pass(SIZE, network_part, &l);
    assert_memory_equal(l.solved, &serial, sizeof serial);
}

static cpgd_status tones_part(member *self, void *context)
{
    const double *times = ((const study *)context)->values + 10 * self->rank;
    cpgd_manifold *band;
    cpgd_model *model;
    cpgd_loss *loss;
    cpgd_solver *solver;
    TRY(cpgd_manifold_sinusoid(1, 2, &band));
    TRY(cpgd_model_sinusoid(10, times, 1, 2, &model));
    TRY(cpgd_loss_squared(10, times, &loss));
    TRY(cpgd_solver_new(band, model, loss, 1, &solver));
    const cpgd_status status = cpgd_set_ranks(solver, self->rank, self->size, world_sum, self);
    cpgd_solver_free(solver);
    cpgd_loss_free(loss);
    cpgd_model_free(model);
    cpgd_manifold_free(band);
    return status;
}

/* A phase would mean something else on each rank. */
static void sinusoids_need_one_epoch(void **state)
{
    (void)state;
    static study s;
    draw_samples(&s, 0);
    all_say(tones_part, &s, CPGD_ERROR_STATE, "differ in the epochs");
}

enum { LINE = 900, WINDOW = 18 };

static int bell(void *first, const double *x, ptrdiff_t *origin, double *values, double *slopes)
{
    const double start = round(*x - WINDOW / 2.0);
    *origin = (ptrdiff_t)start - *(const ptrdiff_t *)first;
    for (size_t k = 0; k < WINDOW; k++) {
        const double t = start + (double)k + 0.5 - *x;
        values[k] = exp(-t * t / 2);
        if (slopes)
            slopes[k] = t * values[k];
    }
    return 0;
}

static cpgd_status windows_part(member *self, void *context)
{
    study *s = context;
    const cpgd_local_ops ops = {.struct_size = sizeof ops, .window = bell};
    ptrdiff_t first = (ptrdiff_t)shard_start(LINE, self->rank, self->size);
    const size_t length = shard_start(LINE, self->rank + 1, self->size) - (size_t)first;
    OWNED(manifold) *line = NULL;
    OWNED(model) *model = NULL;
    OWNED(loss) *loss = NULL;
    OWNED(solver) *solver = NULL;
    TRY(cpgd_manifold_box(1, (double[]){0}, (double[]){LINE}, &line));
    TRY(cpgd_model_local(&ops, &first, 1, 1, &length, (size_t[]){WINDOW}, NULL, &model));
    TRY(cpgd_loss_squared(length, s->values + first, &loss));
    TRY(cpgd_solver_new(line, model, loss, 2, &solver));
    TRY(cpgd_set_ranks(solver, self->rank, self->size, world_sum, self));
    return solve_for(solver, s->answers + self->rank);
}

/* Most windows miss a rank's part of the line, and some are shared between two. */
static void windows_are_clipped_to_each_shard(void **state)
{
    (void)state;
    static study s;
    uint64_t seed = 1;
    for (size_t k = 0; k < LINE; k++)
        s.values[k] = normal(&seed) + (k % 150 == 0 ? 5 : 0);
    world_pass(1, windows_part, &s);
    const double whole = s.answers->objective;
    world_pass(SIZE, windows_part, &s);
    assert_int_equal(s.answers->outcome, CPGD_OPTIMAL);
    assert_near(s.answers->objective, whole, 1e-7 * whole);
    assert_memory_equal(s.answers + SIZE - 1, s.answers, sizeof *s.answers);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(mixtures_reach_the_same_likelihood),
                                       cmocka_unit_test(mixtures_refuse_together),
                                       cmocka_unit_test(networks_learn_the_same),
                                       cmocka_unit_test(sinusoids_need_one_epoch),
                                       cmocka_unit_test(windows_are_clipped_to_each_shard)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
