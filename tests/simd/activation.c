#include "simd/activation.h"

#include "simd/builds.h"

enum { RELU, SIGMOID };
enum { SAMPLES = 36 }; /* whole vectors of four, but not of eight */

static const activation_kernels *kernels_of(void **state, int kind)
{
    const activations *both = *state;
    return kind == RELU ? &both->relu : &both->sigmoid;
}

static double value_at(int kind, double z)
{
    return kind == RELU ? fmax(z, 0) : 1 / (1 + exp(-z));
}

static double slope_at(int kind, double z)
{
    return kind == RELU ? z > 0 : value_at(kind, z) * value_at(kind, -z);
}

static void activations_match_their_formulas(void **state)
{
    for (int kind = RELU; kind <= SIGMOID; kind++) {
        uint64_t seed = 1;
        double *z = random_array(&seed, SAMPLES), *g = random_array(&seed, SAMPLES);
        double a[SAMPLES], f[SAMPLES] = {0}, sum = 0;
        memcpy(z, (double[]){-1e4, -30, -1, 0, 1e-9, 2, 40, 1e4}, sizeof(double[8]));
        memcpy(a, z, sizeof a);
        kernels_of(state, kind)->activate(SAMPLES, a, 0.5, f);
        const double found = kernels_of(state, kind)->differentiate(SAMPLES, a, g);
        for (size_t k = 0; k < SAMPLES; k++) {
            assert_near(f[k], value_at(kind, z[k]) / 2, 1e-14 * f[k] + 1e-100);
            assert_near(a[k], slope_at(kind, z[k]) * g[k], 1e-14);
            sum += value_at(kind, z[k]) * g[k];
        }
        assert_near(found, sum, 1e-14 * fabs(sum));
        free(z);
        free(g);
    }
}

static void gated_sums_match_plain_loops(void **state)
{
    enum { COUNT = 3, WIDTH = 21 };
    uint64_t seed = 2;
    double *a = random_array(&seed, COUNT * SAMPLES), *g = random_array(&seed, SAMPLES);
    double *x = random_array(&seed, SAMPLES * WIDTH), sums[COUNT * WIDTH] = {0};
    kernels_of(state, RELU)->add_gated(COUNT, SAMPLES, WIDTH, a, SAMPLES, g, x, sums);
    for (size_t e = 0; e < LENGTH(sums); e++) {
        double sum = 0;
        for (size_t k = 0; k < SAMPLES; k++)
            sum += a[e / WIDTH * SAMPLES + k] > 0 ? g[k] * x[k * WIDTH + e % WIDTH] : 0;
        assert_near(sums[e], sum, 1e-13);
    }
    free(a);
    free(g);
    free(x);
}

static void narrow_tiles_match_plain_loops(void **state)
{
    enum { UNITS = 7, INPUTS = 5, RUN = 3 * NARROW_RUN, OUTPUTS = RUN + UNITS * (1 + INPUTS) };
    uint64_t seed = 3;
    double *x = random_array(&seed, INPUTS * RUN), *g = random_array(&seed, RUN);
    double *weights = random_array(&seed, UNITS * INPUTS), *masses = random_array(&seed, UNITS);
    const narrow_tile t = {UNITS, INPUTS, RUN, RUN, weights, x};
    for (int kind = RELU; kind <= SIGMOID; kind++) {
        double out[OUTPUTS] = {0}, plain[OUTPUTS] = {0};
        kernels_of(state, kind)->narrow_forward(&t, masses, out);
        kernels_of(state, kind)->narrow_adjoint(&t, g, out + RUN, out + RUN + UNITS);
        for (size_t e = 0; e < UNITS * RUN; e++) {
            const size_t u = e / RUN, k = e % RUN;
            double z = 0;
            for (size_t c = 0; c < INPUTS; c++)
                z += weights[u * INPUTS + c] * x[c * RUN + k];
            plain[k] += masses[u] * value_at(kind, z);
            plain[RUN + u] += g[k] * value_at(kind, z);
            for (size_t c = 0; c < INPUTS; c++)
                plain[RUN + UNITS + u * INPUTS + c] += g[k] * slope_at(kind, z) * x[c * RUN + k];
        }
        for (size_t e = 0; e < OUTPUTS; e++)
            assert_near(out[e], plain[e], 1e-13);
    }
    free(x);
    free(g);
    free(weights);
    free(masses);
}

/* The kernels for one field are tested above. */
static void fields_match_single_ones(void **state)
{
    enum { UNITS = 7, INPUTS = 5, FIELDS = 6, RUN = 3 * NARROW_RUN };
    uint64_t seed = 4;
    double *x = random_array(&seed, INPUTS * RUN), *g = random_array(&seed, FIELDS * RUN);
    double *weights = random_array(&seed, UNITS * INPUTS);
    double *blend = random_array(&seed, UNITS * FIELDS); /* and the masses */
    const narrow_tile t = {UNITS, INPUTS, RUN, RUN, weights, x};
    for (int kind = RELU; kind <= SIGMOID; kind++) {
        const activation_kernels *kernels = kernels_of(state, kind);
        double f[FIELDS][FIELD_STRIDE] = {{0}}, values[UNITS * FIELDS] = {0};
        double gradients[UNITS * INPUTS] = {0};
        kernels->forward_fields(&t, FIELDS, blend, (double *)f);
        kernels->adjoint_fields(&t, &(narrow_tile){UNITS, FIELDS, RUN, RUN, blend, g}, values,
                                gradients);
        for (size_t j = 0; j < FIELDS; j++) {
            double own_f[RUN] = {0}, own_values[UNITS] = {0}, own_gradients[UNITS * INPUTS] = {0};
            kernels->narrow_forward(&t, blend + j * UNITS, own_f);
            kernels->narrow_adjoint(&t, g + j * RUN, own_values, own_gradients);
            for (size_t k = 0; k < RUN; k++)
                assert_near(f[j][k], own_f[k], 1e-13);
            for (size_t u = 0; u < UNITS; u++)
                assert_near(values[u * FIELDS + j], own_values[u], 1e-13);
            for (size_t e = 0; e < LENGTH(gradients); e++)
                gradients[e] -= blend[e / INPUTS * FIELDS + j] * own_gradients[e];
        }
        for (size_t e = 0; e < LENGTH(gradients); e++)
            assert_near(gradients[e], 0, 1e-13);
    }
    free(x);
    free(g);
    free(weights);
    free(blend);
}

int main(void)
{
    const struct CMUnitTest tests[] = {FOR_EACH_BUILD(activations_match_their_formulas, activation),
                                       FOR_EACH_BUILD(gated_sums_match_plain_loops, activation),
                                       FOR_EACH_BUILD(narrow_tiles_match_plain_loops, activation),
                                       FOR_EACH_BUILD(fields_match_single_ones, activation)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
