/* Threads and ranks, where atoms have amplitudes. */
#include "base/error.h"
#include "evaluate/ranks/world.h"
#include "support/vectors.h"

enum { MOST_ATOMS = 32, SNAPSHOTS = 3, SIZE = 2 * SNAPSHOTS, ANTENNAS = 21 };

typedef struct result {
    size_t count;
    double points[MOST_ATOMS], amplitudes[MOST_ATOMS * SIZE];
} result;

static cpgd_status solve_for(cpgd_solver *solver, result *out)
{
    cpgd_outcome outcome;
    TRY(cpgd_solve(solver, &outcome));
    REQUIRE(outcome == CPGD_OPTIMAL, "The outcome is %s.", cpgd_outcome_name(outcome));
    out->count = cpgd_particle_count(solver);
    TRY(cpgd_get_particles(solver, MOST_ATOMS, out->points, NULL));
    return cpgd_get_amplitudes(solver, MOST_ATOMS, out->amplitudes);
}

static void a_pool_changes_no_byte(void **state)
{
    (void)state;
    vectors v = {BLURS, 600, 1, SNAPSHOTS, CPGD_COMPLEX, 9, .noise = 0.05, .fraction = 0.1};
    vectors_start(&v, 1);
    static result results[2];
    cpgd_pool *pool;
    assert_ok(cpgd_pool_new(3, &pool));
    for (size_t k = 0; k < 2; k++) {
        cpgd_solver *solver = vectors_solver(&v);
        assert_ok(cpgd_set_pool(solver, k ? pool : NULL));
        assert_ok(solve_for(solver, results + k));
        cpgd_solver_free(solver);
    }
    assert_memory_equal(results, results + 1, sizeof *results);
    cpgd_pool_free(pool);
    vectors_end(&v);
}

typedef struct shard {
    size_t first, count; /* of its antennas */
} shard;

static void waves(const shard *s, size_t count, const double *points, bool slopes, double *out)
{
    for (size_t i = 0; i < count; i++)
        for (size_t k = s->first; k < s->first + s->count; k++) {
            const double angle = (double)k * points[i];
            *out++ = slopes ? -(double)k * sin(angle) : cos(angle);
            *out++ = slopes ? (double)k * cos(angle) : sin(angle);
        }
}

static int phi(void *user, size_t count, const double *points, double *out)
{
    waves(user, count, points, false, out);
    return 0;
}

static int grad_phi(void *user, size_t count, const double *points, double *out)
{
    waves(user, count, points, true, out);
    return 0;
}

typedef struct job {
    vectors whole;
    bool has_offset; /* which keeps the amplitudes from being eliminated */
    result results[MOST_RANKS];
} job;

static cpgd_status solve_shard(member *self, void *context)
{
    job *j = context;
    const size_t first = shard_start(ANTENNAS, self->rank, self->size);
    shard s = {first, shard_start(ANTENNAS, self->rank + 1, self->size) - first};
    const cpgd_model_ops ops = {sizeof ops, .phi = phi, .grad_phi = grad_phi};
    double data[SIZE * ANTENNAS];
    for (size_t snapshot = 0; snapshot < SNAPSHOTS; snapshot++)
        memcpy(data + 2 * snapshot * s.count, j->whole.data + 2 * (snapshot * ANTENNAS + first),
               2 * s.count * sizeof *data);
    cpgd_model *model = NULL;
    cpgd_loss *loss = NULL;
    cpgd_solver *solver = NULL;
    cpgd_model_custom(&ops, &s, 1, 2 * s.count, &model);
    cpgd_loss_squared(SIZE * s.count, data, &loss);
    cpgd_solver_with_amplitudes(j->whole.manifold, model, 1, SNAPSHOTS, CPGD_COMPLEX, loss,
                                j->whole.lambda, &solver);
    if (j->has_offset)
        cpgd_add_offsets(solver, 1, NULL);
    cpgd_status status = cpgd_set_ranks(solver, self->rank, self->size, world_sum, self);
    if (status == CPGD_OK)
        status = solve_for(solver, j->results + self->rank);
    cpgd_solver_free(solver);
    cpgd_model_free(model);
    cpgd_loss_free(loss);
    return status;
}

static void ranks_that_share_out_the_antennas_reach_the_minimum_of_all(void **state)
{
    (void)state;
    for (int has_offset = 0; has_offset < 2; has_offset++) {
        static job j;
        result whole;
        j = (job){
            {ARRIVALS, ANTENNAS, 1, SNAPSHOTS, CPGD_COMPLEX, 4, .noise = 0.2, .fraction = 0.1},
            .has_offset = has_offset};
        vectors_start(&j.whole, 2);
        world_pass(3, solve_shard, &j);
        assert_memory_equal(j.results, j.results + 2, sizeof *j.results);
        cpgd_solver *solver = vectors_solver(&j.whole);
        assert_ok(has_offset ? cpgd_add_offsets(solver, 1, NULL) : CPGD_OK);
        assert_ok(solve_for(solver, &whole));
        const double minimum = objective_of(solver);
        assert_ok(cpgd_set_amplitudes(solver, j.results->count, j.results->points,
                                      j.results->amplitudes));
        assert_near(objective_of(solver), minimum, 1e-10 * minimum);
        cpgd_solver_free(solver);
        vectors_end(&j.whole);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_pool_changes_no_byte),
        cmocka_unit_test(ranks_that_share_out_the_antennas_reach_the_minimum_of_all)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
