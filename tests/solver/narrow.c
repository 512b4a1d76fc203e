/* A sampled certificate is as good as the narrowest feature that it finds. These are wells in a
 * function, and bumps in a phi that is otherwise smooth enough for a table. */
#include "evaluate/table.h"
#include "solver/solver.h"
#include "support/scene.h"

typedef struct bump {
    size_t coordinates;
    double centre[3], width;
    const scene *around; /* whose phi gets the bump as one more feature */
} bump;

static double bump_at(const bump *b, const double *x, double *slopes)
{
    double square = 0;
    for (size_t c = 0; c < b->coordinates; c++)
        square += pow((x[c] - b->centre[c]) / b->width, 2);
    const double height = square < 200 ? exp(-square / 2) : 0;
    for (size_t c = 0; c < b->coordinates; c++)
        slopes[c] = -height * (x[c] - b->centre[c]) / (b->width * b->width);
    return height;
}

/* A bowl between 0 and 1, and a well that goes below -1. */
static int bowl(void *user, size_t count, const double *x, double *values, double *gradients)
{
    const bump *b = user;
    for (size_t i = 0; i < count; i++, x += b->coordinates) {
        double slopes[3];
        values[i] = -2 * bump_at(b, x, slopes);
        for (size_t c = 0; c < b->coordinates; c++) {
            values[i] += (x[c] - 0.3) * (x[c] - 0.3) / 6;
            if (gradients)
                gradients[i * b->coordinates + c] = (x[c] - 0.3) / 3 - 2 * slopes[c];
        }
    }
    return 0;
}

static void place_at_random(const domain *d, uint64_t *seed, bump *b)
{
    double u[3];
    for (size_t a = 0; a < d->dimension; a++)
        u[a] = uniform(seed, 0, 1);
    domain_point(d, u, b->centre);
}

static void narrow_wells_are_found(void **state)
{
    (void)state;
    static const struct {
        shape shape;
        double width;
    } wells[] = {{INTERVAL, 1e-4}, {SQUARE, 0.012}, {CUBE, 0.04}, {SPHERE, 0.02}};
    uint64_t seed = 1;
    for (size_t e = 0; e < 5 * LENGTH(wells); e++) {
        const domain d = domain_of(wells[e % LENGTH(wells)].shape, 1);
        const cpgd_function_ops ops = {sizeof ops, .evaluate = bowl};
        bump b = {d.coordinates, .width = wells[e % LENGTH(wells)].width};
        place_at_random(&d, &seed, &b);
        cpgd_manifold *manifold = domain_manifold(&d, false);
        cpgd_solver *solver;
        cpgd_outcome outcome;
        double point[3], value;
        assert_ok(cpgd_function_solver(&ops, &b, manifold, &solver));
        assert_ok(cpgd_solve(solver, &outcome));
        assert_ok(cpgd_function_minimum(solver, point, &value));
        assert_that(value < -1, "well %zu on the %s was missed", e, d.name);
        cpgd_solver_free(solver);
        cpgd_manifold_free(manifold);
    }
}

static int rows(const bump *b, size_t count, const double *x, bool derivatives, double *out)
{
    const size_t n = b->around->features, c = b->coordinates;
    double smooth[4 * MOST_FEATURES], own[4];
    for (size_t i = 0; i < count; i++, x += c) {
        scene_phi(b->around, x, smooth, derivatives ? smooth + n : NULL);
        own[0] = bump_at(b, x, own + 1);
        for (size_t r = derivatives; r <= (derivatives ? c : 0); r++, out += n + 1) {
            memcpy(out, smooth + r * n, n * sizeof *out);
            out[n] = own[r];
        }
    }
    return 0;
}

static int phi(void *user, size_t count, const double *points, double *out)
{
    return rows(user, count, points, false, out);
}

static int grad_phi(void *user, size_t count, const double *points, double *out)
{
    return rows(user, count, points, true, out);
}

/* The data ask for mass on the bump: without any, J' is about -2 lambda there. */
static cpgd_solver *solve_with(bump *b, bool is_signed)
{
    const scene *s = b->around;
    const cpgd_model_ops ops = {sizeof ops, .phi = phi, .grad_phi = grad_phi};
    double data[MOST_FEATURES + 1];
    memcpy(data, s->data, sizeof s->data);
    data[s->features] = (is_signed ? -3 : 3) * s->lambda;
    cpgd_model *model;
    cpgd_loss *loss;
    cpgd_outcome outcome;
    assert_ok(cpgd_model_custom(&ops, b, b->coordinates, s->features + 1, &model));
    assert_ok(cpgd_loss_squared(s->features + 1, data, &loss));
    cpgd_solver *solver = solver_of(domain_manifold(&s->domain, is_signed), model, loss, s->lambda);
    assert_ok(cpgd_solve(solver, &outcome));
    /* The solver may fail to settle around the very narrowest, and then it says so. */
    assert_true(outcome == CPGD_OPTIMAL || outcome == CPGD_STALLED);
    return solver;
}

/* Unless `nodes` is 0, a bump may be missed if it has changed the table's count of them. */
static void assert_found(bump *b, bool is_signed, size_t nodes)
{
    cpgd_solver *solver = solve_with(b, is_signed);
    double variation;
    assert_ok(cpgd_first_variation(solver, 1, b->centre, &variation, NULL));
    const bool moved = nodes && nodes != cpgd__caller(solver)->space->table->nodes;
    assert_that(moved || fabs(variation / b->around->lambda - 1) <= 1.01,
                "a bump of width %g at %g, ... on the %s was missed", b->width, b->centre[0],
                b->around->domain.name);
    cpgd_solver_free(solver);
}

static void start_lattice(scene *s, shape which, size_t side)
{
    *s = scene_on(which);
    s->fraction = 0.2;
    scene_set_lattice(s, side, 1.3);
    scene_start(s, which);
}

static void bumps_are_found_wherever_they_lie(void **state)
{
    (void)state;
    static const struct {
        shape shape;
        size_t side;
        double width; /* as a share of the smooth features' */
    } kinds[] = {{INTERVAL, 600, 0.05}, {SQUARE, 24, 0.14}, {SPHERE, 8, 0.14}, {CUBE, 7, 0.2}};
    static scene s;
    uint64_t seed = 1;
    for (size_t k = 0; k < LENGTH(kinds); k++) {
        start_lattice(&s, kinds[k].shape, kinds[k].side);
        bump b = {s.domain.coordinates, .width = kinds[k].width * s.width, &s};
        for (int trial = 0; trial < 4; trial++) {
            place_at_random(&s.domain, &seed, &b);
            assert_found(&b, trial % 2, 0);
        }
        scene_end(&s);
    }
}

/* These are far too narrow for any other sample to feel. */
static void a_bump_is_found_from_a_thousandth_of_it_at_one_node(void **state)
{
    (void)state;
    static const shape shapes[] = {INTERVAL, SQUARE, CUBE};
    static const size_t sides[] = {600, 24, 7};
    static scene s;
    uint64_t seed = 1;
    for (size_t d = 1; d <= 3; d++) {
        start_lattice(&s, shapes[d - 1], sides[d - 1]);
        bump b = {d, {9}, 0.01 * s.width, &s};
        cpgd_solver *smooth = solve_with(&b, false);
        const table *nodes = cpgd__caller(smooth)->space->table;
        for (int trial = 0; trial < 4; trial++) {
            double u[3], heading[3];
            for (size_t a = 0; a < d; a++) {
                u[a] = nodes->places[a][(size_t)uniform(&seed, 1, (double)nodes->counts[a] - 1)];
                heading[a] = normal(&seed);
            }
            domain_point(&s.domain, u, b.centre);
            for (size_t a = 0; a < d; a++)
                b.centre[a] += b.width * heading[a] * sqrt(2 * log(1e3) / dot(d, heading, heading));
            assert_found(&b, trial % 2, nodes->nodes);
        }
        cpgd_solver_free(smooth);
        scene_end(&s);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(narrow_wells_are_found),
        cmocka_unit_test(bumps_are_found_wherever_they_lie),
        cmocka_unit_test(a_bump_is_found_from_a_thousandth_of_it_at_one_node)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
