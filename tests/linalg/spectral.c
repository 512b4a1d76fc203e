/* Interpolation and modes on rings and patches, against closed forms. */
#include "linalg/spectral.h"
#include "support/check.h"

enum { MOST_NODES = 120, PLACES = 41 };

static const spectral_axis ring = {1, 15, .is_ring = true}, chebyshev = {1, 9, .is_ring = false},
                           patches = {3, 6, .is_ring = false}, mapped = {2, 60, false, 1.3},
                           single = {1, 1, .is_ring = false};

static double node(const spectral_axis *along, size_t k)
{
    return cpgd__axis_place(along, ((double)k + 0.5) / (double)axis_nodes(along));
}

/* The first three are the fastest that `ring`, `chebyshev` and `patches` hold exactly. */
static double harmonics(double x)
{
    return 0.3 + sin(14 * M_PI * x + 1) - cos(4 * M_PI * x);
}

static double octic(double x)
{
    return cos(8 * acos(2 * x - 1)) + x;
}

static double spline(double x)
{
    return pow(fabs(3 * x - 1), 5) / 32 + fabs(3 * x - 2);
}

/* With 3 nodes to a wavelength on `mapped`, where Chebyshev's own need over pi. */
static double wave(double x)
{
    return sin(80 * M_PI * x + 1);
}

static double constant(double x)
{
    (void)x;
    return 2;
}

typedef struct factor {
    const spectral_axis *along;
    double (*f)(double);
    double from, to; /* the places */
} factor;

static double worst_error(size_t dimension, const factor *factors)
{
    spectral_axis axes[3];
    double rows[3][PLACES], *places[3], worst = 0;
    size_t counts[3], nodes = 1, total = 1;
    for (size_t a = 0; a < dimension; a++) {
        axes[a] = *factors[a].along;
        nodes *= axis_nodes(&axes[a]);
        total *= counts[a] = PLACES - a;
        places[a] = rows[a];
        for (size_t i = 0; i < counts[a]; i++)
            rows[a][i] = factors[a].from +
                         (factors[a].to - factors[a].from) * (double)i / (double)(counts[a] - 1);
    }
    double *values = malloc((nodes + total) * sizeof *values);
    assert_that(values, "out of memory");
    for (size_t e = 0; e < nodes; e++) {
        values[e] = 1;
        for (size_t a = dimension, rest = e; a-- > 0; rest /= axis_nodes(&axes[a]))
            values[e] *= factors[a].f(node(&axes[a], rest % axis_nodes(&axes[a])));
    }
    arena scratch = {0};
    assert_ok(cpgd__interpolate(&scratch, dimension, axes, values, counts, places, values + nodes));
    for (size_t e = 0; e < total; e++) {
        double wanted = 1;
        for (size_t a = dimension, rest = e; a-- > 0; rest /= counts[a])
            wanted *= factors[a].f(rows[a][rest % counts[a]]);
        assert_true(isfinite(values[nodes + e]));
        worst = fmax(worst, fabs(values[nodes + e] - wanted));
    }
    cpgd__arena_free(&scratch);
    free(values);
    return worst;
}

static void interpolation_is_exact_up_to_its_order(void **state)
{
    (void)state;
    const factor all[] = {{&ring, harmonics, 0, 1},     {&patches, spline, 0, 1},
                          {&chebyshev, octic, 0, 1},    {&patches, spline, 0.4, 0.6},
                          {&single, constant, 0, 1},    {&patches, spline, 0.5, 0.9},
                          {&ring, harmonics, 0.5, 0.5}, {&chebyshev, octic, 0.5, 0.5}};
    for (size_t dimension = 1; dimension <= 3; dimension++)
        for (size_t first = 0; first + dimension <= LENGTH(all); first++)
            assert_near(worst_error(dimension, all + first), 0, 1e-12);
}

static void the_map_resolves_a_wave_that_chebyshev_nodes_do_not(void **state)
{
    (void)state;
    const spectral_axis plain = {mapped.patches, mapped.order, .is_ring = false};
    assert_near(worst_error(1, &(factor){&mapped, wave, 0.003, 0.99}), 0, 1e-3);
    assert_true(worst_error(1, &(factor){&plain, wave, 0.003, 0.99}) > 0.1);
}

static void nodes_and_phases_have_their_closed_forms(void **state)
{
    (void)state;
    for (size_t k = 0; k < 6; k++) {
        const double zero = -cos(M_PI * ((double)k + 0.5) / 6); /* of T_6 */
        assert_near(node(&patches, 6 + k), 0.5 + zero / 6, 1e-15);
        assert_near(node(&ring, k), ((double)k + 0.5) / 15, 1e-15);
    }
    const spectral_axis *axes[] = {&ring, &chebyshev, &patches, &mapped};
    for (size_t a = 0; a < LENGTH(axes); a++) {
        assert_near(cpgd__axis_place(axes[a], 0), 0, 1e-15);
        assert_near(cpgd__axis_place(axes[a], 1), 1, 1e-15);
        for (size_t k = 1; k < axes[a]->order; k++) /* half a turn from node to node */
            assert_near(cpgd__axis_phase(axes[a], node(axes[a], k - 1), node(axes[a], k)), M_PI,
                        1e-10);
    }
}

static void modes_are_the_cosine_and_fourier_bases(void **state)
{
    (void)state;
    static double modes[MOST_NODES * MOST_NODES];
    const spectral_axis *axes[] = {&ring, &chebyshev, &mapped, &single};
    for (size_t a = 0; a < LENGTH(axes); a++) {
        const size_t n = axes[a]->order;
        cpgd__axis_modes(axes[a], modes);
        for (size_t m = 0; m < n; m++)
            for (size_t k = 0; k < n; k++) {
                const size_t half_turns = axes[a]->is_ring ? m + m % 2 : m;
                const double angle = M_PI * (double)half_turns * ((double)k + 0.5) / (double)n;
                const double shape = axes[a]->is_ring && m && m % 2 == 0 ? sin(angle) : cos(angle);
                assert_near(modes[m * n + k], sqrt((m ? 2 : 1) / (double)n) * shape, 1e-12);
                assert_near(dot(n, modes + m * n, modes + k * n), m == k, 1e-12);
            }
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(interpolation_is_exact_up_to_its_order),
        cmocka_unit_test(the_map_resolves_a_wave_that_chebyshev_nodes_do_not),
        cmocka_unit_test(nodes_and_phases_have_their_closed_forms),
        cmocka_unit_test(modes_are_the_cosine_and_fourier_bases)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
