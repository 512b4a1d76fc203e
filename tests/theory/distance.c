#include "support/check.h"

enum { MOST = 300, LATTICE = 40 };

typedef struct cloud {
    size_t count;
    double points[2 * MOST], masses[MOST];
} cloud;

static cpgd_manifold *torus(size_t dimension)
{
    cpgd_manifold *m;
    assert_ok(cpgd_manifold_torus(dimension, &m));
    return m;
}

static double wfr(cpgd_manifold *m, double alpha, double beta, const cloud *a, const cloud *b)
{
    double out;
    assert_ok(cpgd_wfr_distance(m, alpha, beta, a->count, a->points, a->masses, b->count, b->points,
                                b->masses, &out));
    return out;
}

static double lipschitz(cpgd_manifold *m, cpgd_lipschitz_norm norm, double length, const cloud *a,
                        const cloud *b)
{
    double out;
    assert_ok(cpgd_bounded_lipschitz_distance(m, norm, length, a->count, a->points, a->masses,
                                              b->count, b->points, b->masses, &out));
    return out;
}

static cloud scatter(uint64_t *seed, size_t count, double decades)
{
    cloud c = {.count = count};
    for (size_t e = 0; e < 2 * count; e++) {
        c.points[e] = uniform(seed, 0, 2 * M_PI);
        c.masses[e / 2] = pow(10, -uniform(seed, 0, decades));
    }
    return c;
}

static void two_atoms_match_closed_forms(void **state)
{
    (void)state;
    cpgd_manifold *m = torus(1);
    uint64_t seed = 1;
    for (int trial = 0; trial < 200; trial++) {
        const double d = uniform(&seed, 0, M_PI), alpha = exp(normal(&seed)),
                     beta = exp(normal(&seed));
        const double v = exp(normal(&seed)), w = exp(normal(&seed)), angle = d * sqrt(alpha / beta);
        const cloud a = {1, {6}, {v}}, b = {1, {6 + d}, {w}};
        double cone;
        assert_ok(cpgd_cone_distance(m, alpha, beta, 1, a.points, &v, b.points, &w, &cone));
        assert_near(alpha * cone * cone, v + w - 2 * sqrt(v * w) * cos(fmin(angle, M_PI)), 1e-12);
        assert_near(alpha * pow(wfr(m, alpha, beta, &a, &b), 2),
                    v + w - 2 * sqrt(v * w) * cos(fmin(angle, M_PI / 2)), 1e-12);
        const double surplus = fabs(v - w), shared = fmin(v, w), x = d / beta;
        assert_near(lipschitz(m, CPGD_LIPSCHITZ_MAX, beta, &a, &b), surplus + shared * fmin(x, 2),
                    1e-12);
        assert_near(lipschitz(m, CPGD_LIPSCHITZ_SUM, beta, &a, &b),
                    fmax(surplus, (v + w) * x / (2 + x)), 1e-12);
    }
    const cloud none = {0}, near = {1, {1}, {4}}, nearer = {1, {1 + 0x1p-30}, {4}};
    assert_near(wfr(m, 1, 1, &near, &nearer), 0x1p-29, 1e-17);
    assert_near(wfr(m, 4, 1, &near, &none), 1, 1e-15);
    assert_near(wfr(m, 1, 1, &none, &none), 0, 0);
    assert_near(lipschitz(m, CPGD_LIPSCHITZ_SUM, 1, &none, &near), 4, 1e-15);
    assert_near(lipschitz(m, CPGD_LIPSCHITZ_MAX, 1, &none, &none), 0, 0);
    cpgd_manifold_free(m);
}

static void the_cone_over_a_sphere_is_euclidean(void **state)
{
    (void)state;
    cpgd_manifold *sphere, *m;
    assert_ok(cpgd_manifold_sphere(1, &sphere));
    assert_ok(cpgd_manifold_signed(sphere, &m));
    const cloud a = {1, {0.6, 0.8}, {4}}, b = {1, {-1, 0}, {9}}, opposite = {1, {0.6, 0.8}, {-9}};
    double cone;
    assert_ok(cpgd_cone_distance(m, 1, 1, 1, a.points, a.masses, b.points, b.masses, &cone));
    assert_near(cone, hypot(1.2 + 3, 1.6), 1e-14);
    assert_ok(cpgd_cone_distance(m, 1, 1, 1, a.points, a.masses, a.points, opposite.masses, &cone));
    assert_near(cone, 5, 1e-14);
    assert_near(wfr(m, 1, 1, &a, &opposite), sqrt(13), 1e-14);
    const cloud cancelling = {2, {0.6, 0.8, 0.6, 0.8}, {5, -1}};
    assert_near(lipschitz(m, CPGD_LIPSCHITZ_MAX, 1, &a, &cancelling), 0, 1e-14);
    cpgd_manifold_free(m);
    cpgd_manifold_free(sphere);
}

/* The definition itself: each atom splits into parts, and parts are paired on the cone. */
static double by_splitting(const cloud *a, const cloud *b)
{
    double roots[2][8][8], overlap = 0, total = 0;
    const cloud *sides[2] = {a, b};
    for (size_t e = 0; e < 64; e++)
        roots[1][e / 8][e % 8] = 1;
    for (int turn = 0; turn < 4000; turn++) {
        const cloud *own = sides[turn % 2], *other = sides[1 - turn % 2];
        overlap = 0;
        for (size_t i = 0; i < own->count; i++) {
            double *row = roots[turn % 2][i], squares = 0;
            for (size_t j = 0; j < other->count; j++) {
                const double d = remainder(own->points[i] - other->points[j], 2 * M_PI);
                row[j] = roots[1 - turn % 2][j][i] * fmax(cos(d), 0);
                squares += row[j] * row[j];
            }
            for (size_t j = 0; j < other->count && squares > 0; j++)
                row[j] = fmax(row[j] * sqrt(own->masses[i] / squares), 1e-30);
            overlap += sqrt(own->masses[i] * squares);
            total += turn < 2 ? own->masses[i] : 0;
        }
    }
    return total - 2 * overlap;
}

static void wfr_meets_its_definition(void **state)
{
    (void)state;
    cpgd_manifold *m = torus(1);
    uint64_t seed = 2;
    for (size_t trial = 0; trial < 30; trial++) {
        const cloud a = scatter(&seed, 2 + trial % 7, 2), b = scatter(&seed, 2 + trial % 5, 2);
        assert_near(pow(wfr(m, 1, 1, &a, &b), 2), by_splitting(&a, &b), 1e-6);
    }
    cpgd_manifold_free(m);
}

/* On a line of unit spacing, a best function takes whole values up to a whole `height`. */
static double best_function(const double *difference, int height)
{
    double best[2][64] = {{0}}, most = 0;
    for (int x = 0; x < LATTICE; x++)
        for (int level = 0; level <= 2 * height; level++) {
            const double *before = best[1 - x % 2] + level;
            best[x % 2][level] =
                difference[x] * (level - height) +
                fmax(*before, fmax(before[-(level > 0)], before[level < 2 * height]));
            most = x == LATTICE - 1 ? fmax(most, best[x % 2][level]) : 0;
        }
    return most;
}

static void lipschitz_meets_its_definition(void **state)
{
    (void)state;
    cpgd_manifold *m;
    assert_ok(cpgd_manifold_box(1, (double[]){0}, (double[]){2 * LATTICE}, &m));
    uint64_t seed = 3;
    for (int trial = 0; trial < 60; trial++) {
        cloud sides[2] = {scatter(&seed, 12, trial % 3), scatter(&seed, 12, trial % 3)};
        double difference[LATTICE] = {0};
        for (size_t e = 0; e < 24; e++) { /* even points, so that half of any distance is whole */
            const int x = 2 * (int)uniform(&seed, 0, LATTICE / 2.0);
            sides[e % 2].points[e / 2] = x;
            difference[x] += (e % 2 ? -1 : 1) * sides[e % 2].masses[e / 2];
        }
        double sum = 0, net = 0;
        for (int height = 1; height <= LATTICE / 2; height++) {
            const double wanted = best_function(difference, height);
            assert_near(lipschitz(m, CPGD_LIPSCHITZ_MAX, height, sides, sides + 1), wanted / height,
                        1e-12);
            sum = fmax(sum, wanted / (height + 3));
            net += difference[2 * height - 2];
        }
        assert_near(lipschitz(m, CPGD_LIPSCHITZ_SUM, 3, sides, sides + 1), fmax(sum, fabs(net)),
                    1e-11);
    }
    cpgd_manifold_free(m);
}

static void large_and_uneven_measures_obey_the_axioms(void **state)
{
    (void)state;
    cpgd_manifold *m = torus(2);
    uint64_t seed = 4;
    for (size_t trial = 0; trial < 24; trial++) {
        const size_t count = trial ? 5 + 2 * trial : MOST;
        const double decades = (double[]){2, 0, 20, 250}[trial % 4],
                     beta = pow(10, (double)(trial % 5) - 1);
        const cloud a = scatter(&seed, count, decades), b = scatter(&seed, count - 3, decades);
        cloud grown = a;
        double total = 0;
        for (size_t i = 0; i < count; i++) {
            grown.masses[i] *= 4;
            total += a.masses[i];
        }
        const double apart = wfr(m, 1, beta, &a, &b), size = sqrt(total);
        assert_near(wfr(m, 1, beta, &b, &a), apart, 1e-10 * apart);
        assert_near(wfr(m, 1, beta, &a, &a), 0, 1e-7 * size);
        assert_near(wfr(m, 1, beta, &a, &grown), size, 1e-10 * size);
        assert_true(fabs(wfr(m, 1, beta, &grown, &b) - apart) <=
                    size * (1 + 1e-10) + 1e-12 * apart);
        const double sum = lipschitz(m, CPGD_LIPSCHITZ_SUM, beta, &a, &b);
        const double flat = lipschitz(m, CPGD_LIPSCHITZ_MAX, beta, &b, &a);
        assert_true(sum <= flat * (1 + 1e-12) && flat <= 2 * sum * (1 + 1e-12));
    }
    cpgd_manifold_free(m);
}

static void bad_input_is_named(void **state)
{
    (void)state;
    cpgd_manifold *m = torus(1);
    const double x = 1, bad = NAN, minus = -1;
    double out;
    assert_refused(cpgd_wfr_distance(NULL, 1, 1, 1, &x, &x, 1, &x, &x, &out), "manifold");
    assert_refused(cpgd_wfr_distance(m, 1, 0, 1, &x, &x, 1, &x, &x, &out), "beta");
    assert_refused(cpgd_wfr_distance(m, 1, 1, 1, &x, &x, 1, &bad, &x, &out), "other_points[0]");
    assert_refused(cpgd_wfr_distance(m, 1, 1, 3000, &x, &x, 3000, &x, &x, &out), "limits");
    assert_refused(cpgd_wfr_distance(m, 1, 1, 1, &x, &x, SIZE_MAX, &x, &x, &out), "limits");
    assert_refused(cpgd_cone_distance(m, 1, 1, 1, &x, &minus, &x, &x, &out), "not signed");
    assert_refused(cpgd_cone_distance(m, 1, 1, 1, &x, &x, &x, &x, NULL), "out");
    assert_refused(
        cpgd_bounded_lipschitz_distance(m, (cpgd_lipschitz_norm)7, 1, 1, &x, &x, 1, &x, &x, &out),
        "norm");
    cpgd_manifold_free(m);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(two_atoms_match_closed_forms),
                                       cmocka_unit_test(the_cone_over_a_sphere_is_euclidean),
                                       cmocka_unit_test(wfr_meets_its_definition),
                                       cmocka_unit_test(lipschitz_meets_its_definition),
                                       cmocka_unit_test(large_and_uneven_measures_obey_the_axioms),
                                       cmocka_unit_test(bad_input_is_named)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
