/* Random constrained problems, each checked by its conditions of optimality or by Farkas's.
 *
 *     constraints_soak [FIRST COUNT]
 *
 * Without arguments it runs a few, all of which must be settled. With them, 99% must. */
#include "support/bases.h"

#include <stdio.h>

static uint64_t first = 0, count = 70;

typedef enum family {
    MOMENTS,     /* a linear loss under equalities and inequalities */
    IMPOSSIBLE,  /* the same, with a second moment that is too small */
    SIDE_BOUNDS, /* a squared loss, with bounds on other features */
    BAND,        /* the least mass whose fit stays near the data */
    MISFIT,
    MASS, /* a squared loss, and a fixed mass */
    FAMILIES
} family;

typedef struct setting {
    family family;
    basis phi, psi;
    bool is_linear, is_signed, has_psi, has_bounds;
    double end; /* of the interval about 0 */
    double lambda, mass, bound, unit;
    double data[LARGEST_BASIS], lower[LARGEST_BASIS], upper[LARGEST_BASIS];
} setting;

static size_t pick(uint64_t *seed, size_t low, size_t high)
{
    return (size_t)uniform(seed, (double)low, (double)high + 1);
}

static void integrate(const basis *b, const line_atoms *nu, double *out)
{
    double values[LARGEST_BASIS];
    memset(out, 0, b->count * sizeof *out);
    for (size_t i = 0; i < nu->count; i++) {
        basis_at(b, nu->points[i], values, NULL);
        for (size_t k = 0; k < b->count; k++)
            out[k] += nu->masses[i] * values[k];
    }
}

static double mass_of(const line_atoms *nu)
{
    double mass = 0;
    for (size_t i = 0; i < nu->count; i++)
        mass += fabs(nu->masses[i]);
    return mass;
}

/* Some become one-sided, and some ranges. The first stays an equality, which bounds the mass. */
static void bound_moments(uint64_t *seed, const line_atoms *truth, setting *s)
{
    integrate(&s->psi, truth, s->lower);
    memcpy(s->upper, s->lower, sizeof s->upper);
    const bool loosens = pick(seed, 0, 1);
    for (size_t k = 1; k < s->psi.count && loosens; k++) {
        const size_t kind = pick(seed, 0, 3);
        s->lower[k] -= kind == 1 ? INFINITY : kind == 2 ? s->unit * uniform(seed, 0, 0.1) : 0;
        s->upper[k] += kind == 3 ? INFINITY : kind == 2 ? s->unit * uniform(seed, 0, 0.1) : 0;
    }
    s->has_psi = s->has_bounds = true;
}

static void draw_moment_problem(uint64_t *seed, const line_atoms *truth, setting *s)
{
    s->phi = (basis){LEGENDRE, .count = 16};
    s->psi = (basis){pick(seed, 0, 1) ? LEGENDRE : MONOMIALS, .count = pick(seed, 3, 8)};
    for (size_t k = 0; k < s->phi.count; k++)
        s->data[k] = normal(seed) / (double)(k + 1);
    s->mass = pick(seed, 0, 2) ? 0 : mass_of(truth);
    s->lambda = pick(seed, 0, 3) ? 0 : 0.1;
    bound_moments(seed, truth, s);
    if (s->family != IMPOSSIBLE)
        return;
    s->psi.kind = MONOMIALS;
    integrate(&s->psi, truth, s->lower);
    s->lower[2] = s->lower[1] * s->lower[1] / s->lower[0] - s->unit * exp(uniform(seed, -7, 0));
    memcpy(s->upper, s->lower, sizeof s->upper);
}

static void draw_fitting_problem(uint64_t *seed, const line_atoms *truth, setting *s)
{
    const double noise = s->unit * exp(uniform(seed, -5, -1));
    double squares = 0;
    s->phi = (basis){FOURIER, .count = 2 * pick(seed, 4, 20) + 1};
    integrate(&s->phi, truth, s->data);
    for (size_t k = 0; k < s->phi.count; k++) {
        const double error = noise * uniform(seed, -1, 1);
        squares += error * error;
        s->data[k] += error;
        s->lower[k] = s->data[k] - 1.2 * noise;
        s->upper[k] = s->data[k] + 1.2 * noise;
    }
    s->lambda = s->family == BAND ? 1 : noise * uniform(seed, 2, 8);
    s->bound = s->family == MISFIT ? squares * uniform(seed, 0.55, 2) : INFINITY;
    s->mass = s->family == MASS ? mass_of(truth) * uniform(seed, 0.3, s->is_signed ? 0.9 : 1.5) : 0;
    s->has_bounds = s->family == BAND;
    s->psi = s->family == BAND ? s->phi : (basis){MONOMIALS, .count = pick(seed, 1, 4)};
    if (s->family == SIDE_BOUNDS)
        bound_moments(seed, truth, s);
    if (s->family == BAND)
        memset(s->data, 0, sizeof s->data);
}

static setting at_random(uint64_t number)
{
    uint64_t seed = number * 2654435761U + 1;
    uniform(&seed, 0, 1);
    setting s = {number % FAMILIES, .bound = INFINITY, .unit = exp(uniform(&seed, -6, 6))};
    const bool has_moments = s.family == MOMENTS || s.family == IMPOSSIBLE;
    s.is_linear = has_moments || s.family == BAND;
    s.is_signed = !has_moments && pick(&seed, 0, 1);
    s.end = has_moments ? 1 : 2.5;
    line_atoms truth = {.count = has_moments ? 12 : pick(&seed, 1, 6)};
    for (size_t i = 0; i < truth.count; i++) {
        truth.points[i] = uniform(&seed, -s.end, s.end);
        truth.masses[i] = s.unit * uniform(&seed, 0.2, 1) * (s.is_signed && i % 2 ? -1 : 1);
    }
    (has_moments ? draw_moment_problem : draw_fitting_problem)(&seed, &truth, &s);
    return s;
}

static cpgd_solver *solver_for(const setting *s)
{
    cpgd_manifold *line = interval(-s->end, s->end), *both = NULL;
    cpgd_loss *loss;
    assert_ok(s->is_linear ? cpgd_loss_linear(s->phi.count, s->data, &loss)
                           : cpgd_loss_squared(s->phi.count, s->data, &loss));
    assert_ok(s->is_signed ? cpgd_manifold_signed(line, &both) : CPGD_OK);
    cpgd_manifold_free(both ? line : NULL);
    cpgd_solver *solver = solver_of(both ? both : line, basis_model(&s->phi), loss, s->lambda);
    assert_ok(cpgd_set_total_mass(solver, s->mass));
    assert_ok(cpgd_set_misfit_bound(solver, s->bound));
    if (s->has_psi)
        constrain(solver, &s->psi, s->lower, s->upper);
    else if (s->has_bounds)
        assert_ok(cpgd_set_constraints(solver, NULL, s->lower, s->upper));
    return solver;
}

/* Of <phi, g> + <psi, y> on either copy. Each dip of a grid is refined by a finer one. */
static double least_of(const setting *s, const double *g, const double *y)
{
    enum { NODES = 1000 };
    double least = INFINITY, values[NODES + 1];
    for (int sign = s->is_signed ? -1 : 1; sign <= 1; sign += 2) {
        for (int k = 0; k <= NODES; k++) {
            const double x = s->end * (2.0 * k / NODES - 1);
            values[k] = sign * (basis_sum(&s->phi, g, x) + basis_sum(&s->psi, y, x));
        }
        for (int k = 0; k <= NODES; k++)
            for (int j = -100; j <= 100 && (!k || values[k] <= values[k - 1]) &&
                               (k == NODES || values[k] <= values[k + 1]);
                 j++) {
                const double x = s->end * fmin(fmax(2 * (k + j / 100.0) / NODES - 1, -1), 1);
                least = fmin(least, sign * (basis_sum(&s->phi, g, x) + basis_sum(&s->psi, y, x)));
            }
    }
    return least;
}

/* INFINITY if a multiplier has the sign of a bound that is not there. */
static double bounds_times(const setting *s, const double *y)
{
    double sum = 0;
    for (size_t k = 0; k < s->psi.count; k++)
        sum += y[k] == 0 ? 0 : y[k] * (y[k] > 0 ? s->upper[k] : s->lower[k]);
    return sum;
}

/* The distance of J from the dual's bound, and of the features from theirs, each as a share. */
static double gap_of(const setting *s, cpgd_solver *solver, const double *y, double mu)
{
    const line_atoms nu = atoms_in_order(solver);
    const double lambda = cpgd_lambda(solver), mass = mass_of(&nu);
    double f[LARGEST_BASIS], g[LARGEST_BASIS], c[LARGEST_BASIS], size = 0, violation = 0;
    integrate(&s->phi, &nu, f);
    integrate(&s->psi, &nu, c);
    for (size_t k = 0; k < s->phi.count; k++) {
        g[k] = s->is_linear ? s->data[k] : f[k] - s->data[k];
        size += fabs(s->data[k]);
    }
    for (size_t k = 0; k < s->psi.count && s->has_bounds; k++)
        violation = fmax(violation, fmax(s->lower[k] - c[k], c[k] - s->upper[k]) / mass /
                                        pow(s->end, s->has_psi ? (double)k : 0));
    const double work = dot(s->phi.count, f, g), misfit = dot(s->phi.count, g, g) / 2;
    const double scale = lambda > 0 && !s->has_bounds && s->mass == 0
                             ? lambda
                             : fmax(fmax(lambda, fabs(work) / mass), 1e-3 * size);
    const double excess = (work + (lambda + mu) * mass + bounds_times(s, y)) / mass;
    violation += s->mass > 0 ? fabs(mass / s->mass - 1) : 0;
    violation += s->bound < INFINITY ? fabs(misfit - s->bound) / (lambda * mass) : 0;
    return (fmax(excess, 0) - fmin(lambda + mu + least_of(s, g, y), 0)) / scale + violation;
}

static bool is_settled(uint64_t seed)
{
    const setting s = at_random(seed);
    cpgd_solver *solver = solver_for(&s);
    const cpgd_outcome outcome = outcome_of(solver);
    const double none[LARGEST_BASIS] = {0};
    double y[LARGEST_BASIS] = {0}, mu, gap = NAN;
    assert_ok(cpgd_get_multipliers(solver, LARGEST_BASIS, y, &mu));
    const bool is_right = outcome == (s.family == IMPOSSIBLE ? CPGD_INFEASIBLE : CPGD_OPTIMAL);
    if (outcome == CPGD_INFEASIBLE)
        assert_that(is_right && least_of(&s, none, y) + mu >= 0 &&
                        bounds_times(&s, y) + mu * s.mass < 0,
                    "seed %d", (int)seed);
    else if (cpgd_particle_count(solver))
        gap = gap_of(&s, solver, y, mu);
    if (!is_right)
        printf("seed %llu: family %d: %s, gap %.2g\n", (unsigned long long)seed, s.family,
               cpgd_outcome_name(outcome), gap);
    assert_that(outcome != CPGD_OPTIMAL || (is_right && !(gap > 1.5e-6)), "seed %d: gap %g",
                (int)seed, gap);
    cpgd_solver_free(solver);
    return is_right;
}

static void random_problems_are_settled_truly(void **state)
{
    (void)state;
    size_t missed = 0;
    for (uint64_t seed = first; seed < first + count; seed++)
        missed += !is_settled(seed);
    printf("%zu of %llu not settled\n", missed, (unsigned long long)count);
    assert_true(missed <= count / 100);
}

int main(int argc, char **argv)
{
    if (argc == 3) {
        first = strtoull(argv[1], NULL, 10);
        count = strtoull(argv[2], NULL, 10);
    }
    const struct CMUnitTest tests[] = {cmocka_unit_test(random_problems_are_settled_truly)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
