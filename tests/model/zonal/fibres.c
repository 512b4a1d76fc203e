/* The fibre example's own functions, on voxels with a known answer and on a real brain. */
#include "linalg/blas.h"
#include "support/data.h"

int example_main(int argc, char **argv);
#define main example_main
#include "../../../docs/examples/fibres.c" /* NOLINT(bugprone-suspicious-include) */
#undef main

static scheme all;
static fitter self;
static voxel found;

static void crossings_are_resolved_and_a_nan_stops_nothing(void **state)
{
    (void)state;
    simulate_scheme(&all);
    assert_false(prepare(&self, &all));
    for (size_t fibres = 0; fibres < 4; fibres++) {
        double measured[MOST] = {0};
        fit(&self, measured, &found);
        assert_string_equal(found.status, "no unweighted signal");
        measured[0] = 1;
        measured[9] = NAN;
        fit(&self, measured, &found);
        assert_true(found.count == 0 && strcmp(found.status, "optimal") != 0);
        simulate_voxel(&all, fibres, measured);
        fit(&self, measured, &found);
        assert_string_equal(found.status, "optimal");
        assert_int_equal(found.count, fibres); /* and not one more at the other end of an axis */
        for (size_t c = 0; c < fibres; c++) {
            double nearest = 0;
            for (size_t i = 0; i < fibres; i++)
                nearest = fmax(nearest, fabs(found.axes[i][c]));
            assert_true(nearest > cos(3 * M_PI / 180));
            /* The penalty takes most from three fibres, whose sum is nearly isotropic. */
            assert_near(found.fractions[c] * (double)fibres, 1, fibres < 3 ? 0.1 : 0.6);
        }
    }
    cpgd_solver_free(self.solver);
}

/* The fractional anisotropy and the main axis of the tensor that fits the logarithms. */
static double fit_tensor(const double *measured, double *axis)
{
    double normal_matrix[7][7] = {{0}}, d[7] = {0}, values[3];
    for (size_t k = 0; k < all.count; k++) {
        const double *u = all.b[k] > 0 ? all.directions[k] : (double[]){0, 0, 0},
                     b = -all.b[k] / 1e3;
        const double row[7] = {b * u[0] * u[0],
                               b * u[1] * u[1],
                               b * u[2] * u[2],
                               2 * b * u[0] * u[1],
                               2 * b * u[0] * u[2],
                               2 * b * u[1] * u[2],
                               1};
        for (size_t i = 0; i < 7; i++) {
            d[i] += row[i] * log(fmax(measured[k], 1));
            for (size_t j = 0; j < 7; j++)
                normal_matrix[i][j] += row[i] * row[j];
        }
    }
    assert_true(cpgd__cholesky(7, *normal_matrix));
    cpgd__cholesky_solve(7, *normal_matrix, 1, d);
    double tensor[] = {d[0], d[3], d[4], d[3], d[1], d[5], d[4], d[5], d[2]};
    arena scratch = {0};
    assert_ok(cpgd__eigen(&scratch, 3, tensor, values));
    cpgd__arena_free(&scratch);
    COPY(axis, tensor + 6, 3);
    return sqrt(1.5) * scatter(3, values) / hypot(values[0], hypot(values[1], values[2]));
}

/* The dipy developers' small_64D. */
static void the_main_fibre_follows_the_tensor(void **state)
{
    (void)state;
    FILE *file = open_data("brain_gradients.csv");
    all.count = 0;
    read_scheme(file, &all);
    fclose(file);
    file = open_data("brain_voxels.csv");
    assert_false(prepare(&self, &all));
    size_t voxels = 0, close = 0;
    for (double row[4 + MOST] = {0}, axis[3]; read_row(file, 4 + MOST, row);) {
        if (isnan(row[0]) || fit_tensor(row + 3, axis) <= 0.7)
            continue;
        fit(&self, row + 3, &found);
        assert_string_equal(found.status, "optimal");
        size_t largest = 0;
        for (size_t i = 0; i < found.count; i++)
            largest = found.fractions[i] > found.fractions[largest] ? i : largest;
        const double *x = found.axes[largest];
        voxels++;
        close += found.count &&
                 fabs(x[0] * axis[0] + x[1] * axis[1] + x[2] * axis[2]) > cos(10 * M_PI / 180);
    }
    fclose(file);
    cpgd_solver_free(self.solver);
    print_message("%zu of %zu voxels are within 10 degrees\n", close, voxels);
    assert_true(voxels > 50 && 2 * close > voxels);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(crossings_are_resolved_and_a_nan_stops_nothing),
        cmocka_unit_test(the_main_fibre_follows_the_tensor)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
