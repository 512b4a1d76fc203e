/* One suite for every manifold: each operation against the others and against plain geometry. */
#include "manifold/manifold.h"
#include "support/domains.h"

enum { C = MOST_TEST_COORDINATES, TRIALS = 40 };

typedef struct subject {
    domain domain;
    cpgd_manifold *manifold;
    size_t c, d;
    arena scratch;
    uint64_t seed;
} subject;

static void apply(subject *s, operation which, const double *in, double *out)
{
    assert_ok(cpgd__on_manifold(s->manifold, which, &s->scratch, 1, in, out));
}

/* A point away from walls and seams, and a random vector. */
static void draw(subject *s, double *point, double *vector)
{
    double u[C];
    for (size_t a = 0; a < s->d; a++)
        u[a] = uniform(&s->seed, 0.45, 0.9);
    domain_point(&s->domain, u, point);
    for (size_t k = 0; k < s->c; k++)
        vector[k] = normal(&s->seed);
}

static void moved(subject *s, operation which, const double *from, double step, const double *v,
                  double *to)
{
    double scaled[C];
    for (size_t k = 0; k < s->c; k++) {
        scaled[k] = step * v[k];
        to[k] = from[k];
    }
    apply(s, which, scaled, to);
}

static void samples_lie_on_it(subject *s)
{
    double u[C], x[C], kept[C];
    for (size_t a = 0; a < s->d; a++)
        u[a] = uniform(&s->seed, 0, 1) < 0.2 ? 0 : uniform(&s->seed, 0, 1);
    for (operation which = SAMPLE; which <= CHART; which++) {
        apply(s, which, u, x);
        assert_true(domain_holds(&s->domain, x));
        memcpy(kept, x, s->c * sizeof *x);
        apply(s, ADMIT, NULL, kept);
        assert_memory_equal(kept, x, s->c * sizeof *x);
    }
}

static void frame_spans_the_projections(subject *s)
{
    double x[C], v[C], flat[C], frame[C * C];
    draw(s, x, v);
    memcpy(flat, v, sizeof v);
    apply(s, FLATTEN, x, flat);
    apply(s, FRAME, x, frame);
    double squares = 0;
    for (size_t a = 0; a < s->d; a++) {
        for (size_t b = 0; b < s->d; b++)
            assert_near(dot(s->c, frame + a * s->c, frame + b * s->c), a == b, 1e-13);
        assert_near(dot(s->c, frame + a * s->c, flat), dot(s->c, frame + a * s->c, v), 1e-13);
        squares += pow(dot(s->c, frame + a * s->c, flat), 2);
    }
    assert_near(squares, dot(s->c, flat, flat), 1e-12);
    apply(s, PROJECT, x, v);
    assert_true(dot(s->c, v, flat) > 0);
    memcpy(flat, v, sizeof v);
    apply(s, FLATTEN, x, flat);
    for (size_t k = 0; k < s->c; k++)
        assert_near(flat[k], v[k], 1e-13);
}

static void retraction_has_the_right_derivative(subject *s)
{
    const double step = 1e-5;
    double x[C], v[C], ahead[C], behind[C];
    draw(s, x, v);
    apply(s, FLATTEN, x, v);
    moved(s, RETRACT, x, step, v, ahead);
    moved(s, RETRACT, x, -step, v, behind);
    for (size_t k = 0; k < s->c; k++)
        assert_near((ahead[k] - behind[k]) / (2 * step), v[k], 1e-7);
    apply(s, DIFFERENCE, x, ahead);
    for (size_t k = 0; k < s->c; k++)
        assert_near(ahead[k] / step, v[k], 1e-3);
    moved(s, RETRACT, x, 50, v, ahead);
    assert_true(domain_holds(&s->domain, ahead));
}

static void displacement_finds_the_nearest_point(subject *s)
{
    double x[C] = {0}, v[C] = {0}, y[C] = {0}, rest[C];
    draw(s, x, v);
    moved(s, DISPLACE, x, 1e-3, v, y);
    assert_true(domain_holds(&s->domain, y));
    for (size_t k = 0; k < s->c; k++)
        rest[k] = x[k] + 1e-3 * v[k] - y[k];
    apply(s, FLATTEN, y, rest);
    assert_near(sqrt(dot(s->c, rest, rest)), 0, 1e-11);
}

/* After a long move the point is on a wall if there is one, and `walls` must foretell the next. */
static void walls_agree_with_the_retraction(subject *s)
{
    double x[C], v[C], edge[C], next[C];
    draw(s, x, v);
    apply(s, FLATTEN, x, v);
    moved(s, RETRACT, x, 30, v, edge);
    draw(s, x, v);
    apply(s, FLATTEN, edge, v);
    moved(s, RETRACT, edge, 1e-8, v, next);
    apply(s, DIFFERENCE, edge, next);
    for (size_t k = 0; k < s->c; k++)
        v[k] *= 1e-8;
    apply(s, WALLS, edge, v);
    for (size_t k = 0; k < s->c; k++)
        assert_near(v[k], next[k], 1e-10);
}

static void every_manifold_conforms(void **state)
{
    (void)state;
    for (int which = 0; which < 2 * SHAPES; which++) {
        subject s = {domain_of((shape)(which / 2), 1), .seed = (uint64_t)which};
        s.manifold = domain_manifold(&s.domain, which % 2);
        s.c = cpgd_manifold_coordinates(s.manifold);
        s.d = cpgd_manifold_dimension(s.manifold);
        assert_int_equal(s.c, s.domain.coordinates);
        assert_int_equal(s.manifold->is_signed, which % 2);
        for (int trial = 0; trial < TRIALS; trial++) {
            samples_lie_on_it(&s);
            frame_spans_the_projections(&s);
            retraction_has_the_right_derivative(&s);
            displacement_finds_the_nearest_point(&s);
            walls_agree_with_the_retraction(&s);
        }
        cpgd_manifold_free(s.manifold);
        cpgd__arena_free(&s.scratch);
    }
}

/* On the even measure, each coordinate of a sphere has mean 0 and mean square 1 / coordinates. */
static void spheres_are_sampled_evenly(void **state)
{
    (void)state;
    enum { COUNT = 4000, WIDEST = 51 };
    const size_t dimensions[] = {1, 2, 3, 6, WIDEST - 1};
    for (size_t n = 0; n < LENGTH(dimensions); n++) {
        subject s = {.d = dimensions[n], .c = dimensions[n] + 1, .seed = n};
        assert_ok(cpgd_manifold_sphere(s.d, &s.manifold));
        double u[WIDEST], x[WIDEST], means[WIDEST] = {0}, squares[WIDEST] = {0};
        for (size_t i = 0; i < COUNT; i++) {
            for (size_t a = 0; a < s.d; a++)
                u[a] = uniform(&s.seed, 0, 1);
            apply(&s, SAMPLE, u, x);
            for (size_t k = 0; k < s.c; k++) {
                means[k] += x[k] * sqrt((double)s.c) / COUNT;
                squares[k] += x[k] * x[k] * (double)s.c / COUNT;
            }
        }
        for (size_t k = 0; k < s.c; k++) {
            assert_near(means[k], 0, 0.07);
            assert_near(squares[k], 1, 0.1);
        }
        cpgd_manifold_free(s.manifold);
        cpgd__arena_free(&s.scratch);
    }
}

static void the_sphere_s_difference_is_an_arc(void **state)
{
    (void)state;
    subject s = {0};
    assert_ok(cpgd_manifold_sphere(2, &s.manifold));
    const double from[] = {0, 0, 1}, angles[] = {0, 1e-9, 1, 3, M_PI};
    for (size_t n = 0; n < LENGTH(angles); n++) {
        double to[] = {sin(angles[n]), 0, cos(angles[n])};
        apply(&s, DIFFERENCE, from, to);
        assert_near(sqrt(dot(3, to, to)), angles[n], 1e-14);
    }
    cpgd_manifold_free(s.manifold);
    cpgd__arena_free(&s.scratch);
}

static void bad_manifolds_are_refused(void **state)
{
    (void)state;
    const double zero = 0, one = 1, bad = NAN, huge = 1.7e308, minus_huge = -huge;
    cpgd_manifold *m, *torus, *both;
    assert_refused(cpgd_manifold_torus(1, NULL), "`out`");
    assert_refused(cpgd_manifold_torus(0, &m), "`dimension`");
    assert_refused(cpgd_manifold_sphere(SIZE_MAX, &m), "`dimension`");
    assert_refused(cpgd_manifold_box(SIZE_MAX / 8, &zero, &one, &m), "`dimension`");
    assert_refused(cpgd_manifold_box(1, NULL, &one, &m), "`lower`");
    assert_refused(cpgd_manifold_box(1, &one, &zero, &m), "in order");
    assert_refused(cpgd_manifold_box(1, &zero, &bad, &m), "finite");
    assert_refused(cpgd_manifold_box(1, &minus_huge, &huge, &m), "finite");
    assert_refused(cpgd_manifold_torus_periods(1, &zero, &m), "`periods[0]`");
    assert_refused(
        cpgd_manifold_custom(&(cpgd_manifold_ops){.struct_size = sizeof(cpgd_manifold_ops)}, NULL,
                             1, 1, &m),
        "`project`");
    assert_ok(cpgd_manifold_torus(1, &torus));
    assert_ok(cpgd_manifold_signed(torus, &both));
    assert_refused(cpgd_manifold_signed(both, &m), "signed already");
    assert_refused(cpgd_manifold_product(both, both, &m), "one factor");
    assert_refused(cpgd_manifold_product(torus, NULL, &m), "`second`");
    assert_null(m);
    cpgd_manifold_free(torus);
    cpgd_manifold_free(both);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(every_manifold_conforms),
                                       cmocka_unit_test(spheres_are_sampled_evenly),
                                       cmocka_unit_test(the_sphere_s_difference_is_an_arc),
                                       cmocka_unit_test(bad_manifolds_are_refused)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
