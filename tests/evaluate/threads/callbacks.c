/* Which threads a user's callbacks run on, and what becomes of a failure on one. */
#include "support/check.h"
#include "support/view.h"

#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <time.h>

enum { FEATURES = 8192, PARTICLES = 8 };
enum { MANIFOLD = 1, MODEL = 2, LOSS = 4, ALL = 7 };

typedef struct watch {
    pthread_t caller;
    bool waits;      /* the caller's callbacks wait for one on another thread */
    int code;        /* what phi returns on other threads */
    bool writes_nan; /* likewise */
    atomic_size_t elsewhere;
} watch;

static bool is_elsewhere(watch *w)
{
    const bool elsewhere = !pthread_equal(pthread_self(), w->caller);
    w->elsewhere += elsewhere;
    return elsewhere;
}

static int workspace_new(void *user, void **workspace)
{
    return view_new(user, FEATURES, workspace);
}

static int waves(const view *r, size_t count, const double *points, double phase, double *out)
{
    watch *w = r->user;
    for (size_t e = 0; e < count * r->length; e++)
        out[e] = cos(points[e / r->length] + (double)(r->first + e % r->length) + phase);
    if (is_elsewhere(w)) {
        *out = w->writes_nan ? NAN : *out;
        return w->code;
    }
    for (const time_t start = time(NULL); w->waits && !w->elsewhere && time(NULL) < start + 30;)
        sched_yield();
    return 0;
}

static int phi(void *workspace, size_t count, const double *points, double *out)
{
    return waves(workspace, count, points, 0, out);
}

static int grad_phi(void *workspace, size_t count, const double *points, double *out)
{
    return waves(workspace, count, points, M_PI_2, out);
}

static int pointwise(void *user, size_t first, size_t length, const double *f, double *values,
                     double *slopes, double *curvatures)
{
    is_elsewhere(user);
    for (size_t k = 0; k < length; k++) {
        slopes[k] = f[k] - cos((double)(first + k) + 0.5);
        values[k] = slopes[k] * slopes[k] / 2;
        if (curvatures)
            curvatures[k] = 1;
    }
    return 0;
}

/* The unit interval. */
static int project(void *user, size_t count, const double *points, double *vectors)
{
    (void)count, (void)points, (void)vectors;
    is_elsewhere(user);
    return 0;
}

static int retract(void *user, size_t count, double *points, const double *vectors)
{
    is_elsewhere(user);
    for (size_t i = 0; i < count; i++)
        points[i] = fmin(fmax(points[i] + vectors[i], 0), 1);
    return 0;
}

static int sample(void *user, size_t count, const double *cube, double *points)
{
    is_elsewhere(user);
    memcpy(points, cube, count * sizeof *points);
    return 0;
}

/* A pooled solver whose `concurrent` parts say so. */
static cpgd_solver *watched_solver(watch *w, int concurrent)
{
    const cpgd_manifold_ops on = {sizeof on, .project = project, .retract = retract,
                                  .sample = sample,
                                  .flags = concurrent & MANIFOLD ? CPGD_CONCURRENT : 0};
    const cpgd_model_ops model_ops = {sizeof model_ops,
                                      .workspace_new = workspace_new,
                                      .workspace_free = free,
                                      .phi = phi,
                                      .grad_phi = grad_phi,
                                      .select = view_select,
                                      .flags = concurrent & MODEL ? CPGD_CONCURRENT : 0};
    const cpgd_loss_ops loss_ops = {sizeof loss_ops, .pointwise = pointwise,
                                    .flags = concurrent & LOSS ? CPGD_CONCURRENT : 0};
    cpgd_manifold *manifold;
    cpgd_model *model;
    cpgd_loss *loss;
    cpgd_pool *pool;
    w->caller = pthread_self();
    assert_ok(cpgd_manifold_custom(&on, w, 1, 1, &manifold));
    assert_ok(cpgd_model_custom(&model_ops, w, 1, FEATURES, &model));
    assert_ok(cpgd_loss_custom(&loss_ops, w, FEATURES, &loss));
    cpgd_solver *solver = solver_of(manifold, model, loss, 1);
    assert_ok(cpgd_pool_new(3, &pool));
    assert_ok(cpgd_set_pool(solver, pool));
    assert_ok(cpgd_start_random(solver, PARTICLES, 1));
    cpgd_pool_free(pool);
    return solver;
}

/* A host's loop that counts how often it is asked. */
static void count_loops(void *user, size_t count, void (*turn)(void *, size_t), void *context)
{
    ++*(size_t *)user;
    for (size_t i = 0; i < count; i++)
        turn(context, i);
}

static void threads_need_the_consent_of_every_part(void **state)
{
    (void)state;
    for (int concurrent = 0; concurrent <= ALL; concurrent++) {
        watch w = {.waits = concurrent == ALL};
        cpgd_solver *solver = watched_solver(&w, concurrent);
        assert_ok(cpgd_step_conic(solver, 1e-5, 1e-5));
        assert_int_equal(w.elsewhere > 0, concurrent == ALL);
        size_t loops = 0; /* which, unlike the above, does not depend on which thread wins */
        cpgd_pool *counting;
        assert_ok(cpgd_pool_custom(count_loops, &loops, 2, &counting));
        assert_ok(cpgd_set_pool(solver, counting));
        cpgd_pool_free(counting);
        assert_ok(cpgd_step_conic(solver, 1e-5, 1e-5));
        assert_int_equal(loops > 0, concurrent == ALL);
        cpgd_solver_free(solver);
    }
}

static void a_failure_on_a_worker_names_its_cause(void **state)
{
    (void)state;
    static const struct {
        int code;
        cpgd_status status;
        const char *words;
    } cases[] = {{-3, CPGD_ERROR_CALLBACK, "the model's phi callback, which returned -3"},
                 {2, CPGD_ERROR_CALLBACK, "rejected by the model's phi"},
                 {0, CPGD_ERROR_NUMERIC, "the model's phi is not finite"}};
    for (size_t k = 0; k < LENGTH(cases); k++) {
        watch w = {.waits = true, .code = cases[k].code, .writes_nan = !cases[k].code};
        cpgd_solver *solver = watched_solver(&w, ALL);
        double before[PARTICLES], after[PARTICLES];
        assert_ok(cpgd_get_particles(solver, PARTICLES, NULL, before));
        assert_fails(cpgd_step_conic(solver, 1e-5, 1e-5), cases[k].status, cases[k].words);
        assert_ok(cpgd_get_particles(solver, PARTICLES, NULL, after));
        assert_memory_equal(before, after, sizeof after);
        w.code = 0;
        w.writes_nan = false;
        assert_ok(cpgd_step_conic(solver, 1e-5, 1e-5));
        cpgd_solver_free(solver);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(threads_need_the_consent_of_every_part),
                                       cmocka_unit_test(a_failure_on_a_worker_names_its_cause)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
