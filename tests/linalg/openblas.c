/* A host with one of OpenBLAS's builds, named by the argument, that leaves it several threads. */
#include "evaluate/threads/subjects.h"

#include "linalg/blas.h"
#include "linalg/openblas.h"

#include <stdio.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

int openblas_get_parallel(void), openblas_get_num_threads(void);
void openblas_set_num_threads(int count);
int blas_thread_shutdown_(void) __attribute__((weak));
int omp_get_max_threads(void) __attribute__((weak));

enum { SKIPPED = 77, BLAS_THREADS = 3, LARGE = 150, SMALL = 6, PATIENCE_SECONDS = 100 };

static long status_of_process(const char *key)
{
    FILE *file = fopen("/proc/self/status", "r");
    assert_that(file, "there is no /proc");
    char line[256];
    long value = -1;
    while (fgets(line, sizeof line, file))
        if (strncmp(line, key, strlen(key)) == 0)
            value = strtol(line + strlen(key), NULL, 10);
    fclose(file);
    return value;
}

/* Goes through every routine, with a matrix that depends on the seed. */
static double use_every_routine(size_t size, uint64_t seed)
{
    arena scratch = {0};
    double *a = calloc(4 * size * size, sizeof *a), result = NAN;
    if (!a)
        return NAN;
    double *gram = a + size * size, *product = gram + size * size, *values = product + size * size;
    for (size_t e = 0; e < size * size; e++)
        a[e] = uniform(&seed, -1, 1) + (e % (size + 1) ? 0 : (double)size);
    cpgd__syrk(size, size, a, 0, gram);
    cpgd__gemm(AS_IS, TRANSPOSED, size, size, size, a, size, a, size, 0, product, size);
    if (cpgd__cholesky(size, gram) && cpgd__eigen(&scratch, size, product, values) == CPGD_OK) {
        cpgd__cholesky_solve(size, gram, size, a);
        cpgd__gemv(AS_IS, size, size, a, values, 0, product);
        result = dot(size, product, product);
    }
    cpgd__arena_free(&scratch);
    free(a);
    return result;
}

enum { KINDS = 16, TURNS = 50000 };

typedef struct crowd {
    double alone[KINDS];
    atomic_size_t wrong;
} crowd;

static void compare_with_alone(void *context, size_t index, size_t worker)
{
    crowd *c = context;
    (void)worker;
    c->wrong += use_every_routine(SMALL, index % KINDS) != c->alone[index % KINDS];
}

static bool workers_agree(size_t workers)
{
    crowd c = {0};
    for (size_t kind = 0; kind < KINDS; kind++)
        c.alone[kind] = use_every_routine(SMALL, kind);
    cpgd_pool *pool;
    const bool failed =
        cpgd_pool_new(workers, &pool) || cpgd_pool_run(pool, TURNS, compare_with_alone, &c);
    cpgd_pool_free(pool);
    return !failed && !c.wrong;
}

static void assert_holds_in_a_child(bool (*claim)(void))
{
    const pid_t child = fork();
    assert_true(child >= 0);
    if (!child) {
        alarm(PATIENCE_SECONDS);
        _exit(!claim());
    }
    int exit_status;
    assert_int_equal(waitpid(child, &exit_status, 0), child);
    assert_int_equal(exit_status, 0);
}

static bool leave_megabytes(rlim_t megabytes)
{
    struct rlimit limit;
    getrlimit(RLIMIT_AS, &limit);
    limit.rlim_cur = ((rlim_t)status_of_process("VmSize:") + (megabytes << 10)) << 10;
    return setrlimit(RLIMIT_AS, &limit) == 0;
}

/* No buffer fits at first. In the end the threads' stacks do, but no second buffer. */
static bool fails_and_then_works_within_limits(void)
{
    return leave_megabytes(100) && cpgd__require_blas() == CPGD_ERROR_MEMORY &&
           strstr(cpgd_last_error(), "ulimit") && leave_megabytes(150) &&
           cpgd__require_blas() == CPGD_OK && leave_megabytes(60) && workers_agree(4);
}

/* An emulator may ignore them, since they would also bind the emulator. */
static bool limits_take_effect(void)
{
    struct rlimit before, after;
    getrlimit(RLIMIT_AS, &before);
    leave_megabytes(100);
    getrlimit(RLIMIT_AS, &after);
    setrlimit(RLIMIT_AS, &before);
    return after.rlim_cur != before.rlim_cur;
}

/* This comes first, since the library looks at the limit once. */
static void a_limit_on_memory_gives_an_answer_or_an_error(void **state)
{
    (void)state;
    if (!limits_take_effect())
        skip();
    assert_holds_in_a_child(fails_and_then_works_within_limits);
}

static void threads_may_call_at_once(void **state)
{
    (void)state;
    assert_ok(cpgd__require_blas());
    assert_true(workers_agree(4));
}

static bool blas_answers(void)
{
    return isfinite(use_every_routine(SMALL, 0));
}

static void a_fork_during_a_call_leaves_blas_usable(void **state)
{
    (void)state;
    const blas_call call = cpgd__begin_blas();
    assert_holds_in_a_child(blas_answers);
    cpgd__end_blas(call);
}

static void use_large_routines(void *results, size_t index, size_t worker)
{
    (void)worker;
    ((double *)results)[index] = use_every_routine(LARGE, 0);
}

/* OpenBLAS starts its threads again as soon as a call would use them. */
static void blas_keeps_its_settings_and_starts_no_threads(void **state)
{
    (void)state;
    const int blas_threads = openblas_get_num_threads();
    const int openmp_threads = omp_get_max_threads ? omp_get_max_threads() : 0;
    if (blas_thread_shutdown_)
        blas_thread_shutdown_();
    cpgd_pool *pool;
    double results[8];
    assert_ok(cpgd_pool_new(2, &pool));
    const long threads = status_of_process("Threads:");
    const double alone = use_every_routine(LARGE, 0);
    assert_ok(cpgd_pool_run(pool, LENGTH(results), use_large_routines, results));
    assert_true(status_of_process("Threads:") <= threads);
    cpgd_pool_free(pool);
    for (size_t i = 0; i < LENGTH(results); i++)
        assert_true(results[i] == alone);
    assert_int_equal(openblas_get_num_threads(), blas_threads);
    assert_int_equal(omp_get_max_threads ? omp_get_max_threads() : 0, openmp_threads);
}

static void solves_give_the_same_bytes_on_any_pool(void **state)
{
    (void)state;
    static const built_in users_of_blas[] = {FIBRES, EFFECTS, NETWORK};
    enum { STEPS = 5 };
    for (size_t i = 0; i < LENGTH(users_of_blas); i++) {
        subject s = subject_new(users_of_blas[i]);
        const uint64_t serial = subject_run(&s, NULL, STEPS);
        assert_that(serial, "%s", cpgd_last_error());
        for (size_t workers = 2; workers <= 4; workers += 2) {
            cpgd_pool *pool;
            assert_ok(cpgd_pool_new(workers, &pool));
            assert_that(subject_run(&s, pool, STEPS) == serial, "problem %zu on %zu", i, workers);
            cpgd_pool_free(pool);
        }
        subject_free(&s);
    }
}

int main(int count, char **arguments)
{
    static const char *const builds[] = {"serial", "pthread", "openmp"};
    if (strcmp(builds[openblas_get_parallel()], arguments[count - 1]) != 0)
        return SKIPPED;
    openblas_set_num_threads(BLAS_THREADS);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_limit_on_memory_gives_an_answer_or_an_error),
        cmocka_unit_test(threads_may_call_at_once),
        cmocka_unit_test(a_fork_during_a_call_leaves_blas_usable),
        cmocka_unit_test(blas_keeps_its_settings_and_starts_no_threads),
        cmocka_unit_test(solves_give_the_same_bytes_on_any_pool)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
