/* Memory in proportion to the data: a matrix of samples by particles would be several times the
 * limits here. The argument, if any, is the number of samples. */
#include "support/check.h"

#include <stdio.h>
#include <sys/resource.h>

enum { INPUTS = 10, UNITS = 256 };

static size_t samples = 150000;

/* Of the whole process, which is why the smaller problem comes first. Linux counts in KiB. */
static double peak_bytes(void)
{
    struct rusage usage;
    getrusage(RUSAGE_SELF, &usage);
    return 1024 * (double)usage.ru_maxrss;
}

static void check_peak(const char *name, double before, double limit)
{
    const double each = (peak_bytes() - before) / (double)samples;
    printf("%s: %.0f bytes a sample\n", name, each);
    assert_that(each < limit, "the limit is %g", limit);
}

static void step_network(const double *numbers)
{
    cpgd_manifold *sphere;
    cpgd_model *model;
    cpgd_loss *loss;
    assert_ok(cpgd_manifold_sphere(INPUTS - 1, &sphere));
    assert_ok(cpgd_model_network(CPGD_RELU, samples, INPUTS, numbers, &model));
    assert_ok(cpgd_loss_squared(samples, numbers, &loss));
    cpgd_solver *solver = solver_of(sphere, model, loss, 1);
    assert_ok(cpgd_start_random(solver, UNITS, 1));
    assert_ok(cpgd_step_conic(solver, 1e-9, 1e-9));
    cpgd_solver_free(solver);
}

static void solve_mixture(const double *values, const double *errors)
{
    cpgd_mixture *mixture;
    cpgd_solver *solver;
    cpgd_outcome outcome;
    assert_ok(cpgd_mixture_gaussian(samples, values, errors, NULL, &mixture));
    assert_ok(cpgd_mixture_solver(mixture, &solver));
    assert_ok(cpgd_solve(solver, &outcome));
    assert_int_equal(outcome, CPGD_OPTIMAL);
    cpgd_solver_free(solver);
    cpgd_mixture_free(mixture);
}

static void memory_follows_the_data(void **state)
{
    (void)state;
    uint64_t seed = 1;
    double *numbers = malloc(samples * INPUTS * sizeof *numbers);
    assert_that(numbers, "no memory");
    for (size_t k = 0; k < samples * INPUTS; k++)
        numbers[k] = k < samples ? 3 * normal(&seed) : uniform(&seed, 0.5, 1.5);
    const double before = peak_bytes();
    step_network(numbers);
    check_peak("network", before, 8 * INPUTS + 160);
    solve_mixture(numbers, numbers + samples);
    check_peak("mixture", before, 300);
    free(numbers);
}

int main(int argc, char **argv)
{
    samples = argc > 1 ? strtoul(argv[1], NULL, 10) : samples;
    const struct CMUnitTest tests[] = {cmocka_unit_test(memory_follows_the_data)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
