/* Ranks with shards of unequal size agree to the byte, and reach the optimum of the whole. */
#include "evaluate/ranks/part.h"

typedef struct job {
    scene scene;
    answer answers[MOST_RANKS];
    double fit[MOST_FEATURES], offset[MOST_RANKS], variation[MOST_RANKS];
} job;

static cpgd_status read_all(const part *p, size_t rank, job *j)
{
    TRY(solve_for(p->solver, j->answers + rank));
    TRY(cpgd_get_fit(p->solver, p->length, j->fit + p->first));
    TRY(cpgd_get_coefficients(p->solver, 1, j->offset + rank));
    return cpgd_first_variation(p->solver, 1, j->scene.centres[0], j->variation + rank, NULL);
}

static cpgd_status solve_part(member *self, void *context)
{
    job *j = context;
    part p = {.scene = &j->scene};
    cpgd_status status = part_start(&p, self);
    if (status == CPGD_OK)
        status = read_all(&p, self->rank, j);
    cpgd_solver_free(p.solver);
    return status;
}

/* What the ranks reported is what one solver says of their measure. */
static void check_reports(job *j, size_t size)
{
    const scene *s = &j->scene;
    const answer *a = j->answers;
    double objective, fit[MOST_FEATURES], offset = 0, variation;
    assert_ok(cpgd_set_particles(s->solver, a->count, a->points, a->masses));
    assert_ok(cpgd_objective(s->solver, &objective));
    assert_ok(cpgd_get_fit(s->solver, MOST_FEATURES, fit));
    assert_ok(cpgd_get_coefficients(s->solver, 1, &offset));
    assert_ok(cpgd_first_variation(s->solver, 1, s->centres[0], &variation, NULL));
    assert_near(a->objective, objective, 1e-10 * objective);
    for (size_t k = 0; k < s->features; k++)
        assert_near(j->fit[k], fit[k], 1e-8 * s->height);
    for (size_t r = 0; r < size; r++) {
        assert_memory_equal(a + r, a, sizeof *a);
        assert_near(j->offset[r], offset, 1e-8 * s->height);
        assert_near(j->variation[r], variation, 1e-5 * s->lambda);
    }
}

static void random_problems_are_certified(void **state)
{
    (void)state;
    static job j;
    const char *wanted = getenv("CPGD_SOAK");
    for (uint64_t seed = 0, left = wanted ? strtoul(wanted, NULL, 10) : 16; left; seed++) {
        j = (job){.scene = scene_at_random(seed)};
        scene *s = &j.scene;
        if (s->kernel == PIXELS || s->misfit == CORRELATED || s->domain.dimension > 2 ||
            s->features < 15)
            continue;
        const size_t size = 1 + left-- % MOST_RANKS;
        scene_start(s, seed);
        world_pass(size, solve_part, &j);
        assert_that(j.answers->outcome == CPGD_OPTIMAL, "seed %d: gap %g", (int)seed,
                    j.answers->gap);
        check_reports(&j, size);
        assert_near(scene_gap(s, 6), 0, 1.1e-6);
        scene_end(s);
    }
}

/* Every step whose result does not depend on draws that go with features. */
static cpgd_status take_steps(cpgd_solver *solver, answer *out)
{
    const double alpha = 0.005, beta = 1e-4;
    TRY(cpgd_start_grid(solver, (size_t[]){12}, 1));
    TRY(cpgd_step_conic(solver, alpha, beta));
    TRY(cpgd_step_mirror(solver, alpha));
    TRY(cpgd_step_additive(solver, alpha / 10, beta));
    TRY(cpgd_step_two_phase(solver, alpha, beta, 2, 2));
    TRY(cpgd_step_delayed(solver, alpha, beta, 3));
    TRY(cpgd_step_flow(solver, alpha, beta, 2));
    TRY(cpgd_birth_random(solver, 2, 0.01));
    TRY(cpgd_prune(solver, 0.006));
    TRY(cpgd_resample(solver, 16, 0));
    TRY(cpgd_step_frank_wolfe(solver));
    TRY(cpgd_birth(solver, 1));
    TRY(read_particles(solver, out));
    return cpgd_objective(solver, &out->objective);
}

/* These measure in a resolution that is estimated from such draws, so only their effect is known.
 */
static cpgd_status take_scaled_steps(cpgd_solver *solver, answer *out)
{
    double alpha, beta;
    cpgd_outcome outcome;
    TRY(cpgd_suggest_steps(solver, &alpha, &beta));
    TRY(cpgd_step_conic(solver, alpha, beta));
    TRY(cpgd_step_adaptive(solver, 20));
    TRY(cpgd_merge(solver, 0.3));
    for (int step = 0; step < 6; step++)
        TRY(cpgd_step_sliding(solver, 20));
    TRY(cpgd_fine_tune(solver, 50, &outcome));
    TRY(read_particles(solver, out));
    TRY(cpgd_largest_lambda(solver, &out->gap));
    return cpgd_objective(solver, &out->objective);
}

typedef struct course {
    scene scene;
    answer fixed[MOST_RANKS], scaled[MOST_RANKS];
} course;

static cpgd_status step_part(member *self, void *context)
{
    course *c = context;
    part p = {.scene = &c->scene};
    cpgd_status status = part_start(&p, self);
    if (status == CPGD_OK)
        status = take_steps(p.solver, c->fixed + self->rank);
    if (status == CPGD_OK)
        status = take_scaled_steps(p.solver, c->scaled + self->rank);
    cpgd_solver_free(p.solver);
    return status;
}

static void steps_follow_the_single_process(void **state)
{
    (void)state;
    static course c;
    static answer one;
    for (int has_offset = 0; has_offset < 2; has_offset++) {
        c.scene = scene_on(INTERVAL);
        c.scene.has_offset = has_offset;
        scene_start(&c.scene, 3);
        world_pass(3, step_part, &c);
        assert_memory_equal(c.fixed + 2, c.fixed, sizeof one);
        assert_memory_equal(c.scaled + 2, c.scaled, sizeof one);
        assert_ok(take_steps(c.scene.solver, &one));
        assert_int_equal(c.fixed->count, one.count);
        assert_near(c.fixed->objective, one.objective, 1e-6 * one.objective);
        for (size_t i = 0; i < one.count; i++)
            assert_near(c.fixed->masses[i], one.masses[i], 1e-5);
        double largest;
        assert_ok(cpgd_largest_lambda(c.scene.solver, &largest));
        assert_near(c.scaled->gap, largest, 1e-8 * largest);
        assert_ok(solve_for(c.scene.solver, &one));
        assert_near(c.scaled->objective, one.objective, 1e-4 * one.objective);
        scene_end(&c.scene);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(random_problems_are_certified),
                                       cmocka_unit_test(steps_follow_the_single_process)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
