/* One suite over every loss: what the solver assumes of R, whoever wrote it. */
#include "loss/pointwise.h"
#include "support/check.h"

enum { N = 700 }; /* more than one piece of a pointwise sum */

typedef struct subject {
    const char *name;
    cpgd_loss *loss;
    double low, high; /* of f */
    bool coupled;
} subject;

static double data[N], labels[N], weights[N];

/* The user's losses are sum cosh(f - data), plus coupling (sum f)^2 / 2. */
static int cosh_value(void *user, const double *f, double *out)
{
    double sum = 0;
    *out = 0;
    for (size_t k = 0; k < N; k++) {
        *out += cosh(f[k] - labels[k]);
        sum += f[k];
    }
    *out += *(const double *)user * sum * sum / 2;
    return 0;
}

static int cosh_gradient(void *user, const double *f, double *out)
{
    double sum = 0;
    for (size_t k = 0; k < N; k++)
        sum += f[k];
    for (size_t k = 0; k < N; k++)
        out[k] = sinh(f[k] - labels[k]) + *(const double *)user * sum;
    return 0;
}

static int cosh_curvature(void *user, const double *f, double *out)
{
    (void)user;
    for (size_t k = 0; k < N; k++)
        out[k] = cosh(f[k] - labels[k]);
    return 0;
}

static int cosh_pointwise(void *user, size_t first, size_t length, const double *f, double *values,
                          double *slopes, double *curvatures)
{
    (void)user;
    for (size_t k = 0; k < length; k++) {
        values[k] = cosh(f[k] - labels[first + k]);
        slopes[k] = sinh(f[k] - labels[first + k]);
        if (curvatures)
            curvatures[k] = values[k];
    }
    return 0;
}

static subject subjects[] = {
    {"squared", NULL, -9, 9, false},
    {"poisson", NULL, 0.5, 30, false},
    {"poisson with read noise", NULL, -12, 30, false},
    {"logistic", NULL, -8, 8, false},
    {"log-likelihood", NULL, 0.1, 2, false},
    {"log-likelihood with a knee", NULL, -1, 2, false},
    {"weighted", NULL, -8, 8, false},
    {"custom", NULL, -2, 2, false},
    {"custom with curvature", NULL, -2, 2, false},
    {"custom pointwise", NULL, -2, 2, false},
    {"custom coupled", NULL, -2, 2, true},
    {"softmax", NULL, -8, 8, true},
};

static int make_subjects(void **state)
{
    (void)state;
    uint64_t seed = 5;
    for (size_t k = 0; k < N; k++) {
        data[k] = round(uniform(&seed, -8, 25));
        labels[k] = k % 3 ? (double)(k % 2) : uniform(&seed, 0, 1);
        weights[k] = k % 7 ? uniform(&seed, 0.5, 3) : 0;
    }
    static double apart = 0, coupled = 0.5;
    cpgd_loss_ops ops = {.struct_size = sizeof ops, .value = cosh_value, .gradient = cosh_gradient};
    assert_ok(cpgd_loss_squared(N, data, &subjects[0].loss));
    assert_ok(cpgd_loss_poisson(N, data, NULL, 0, &subjects[1].loss));
    assert_ok(cpgd_loss_poisson(N, data, weights, 4, &subjects[2].loss));
    assert_ok(cpgd_loss_logistic(N, labels, &subjects[3].loss));
    assert_ok(cpgd_loss_log_likelihood(N, weights, &subjects[4].loss));
    assert_ok(cpgd__loss_log_likelihood(N, weights, 0, N / 2.0, &subjects[5].loss));
    assert_ok(cpgd_loss_weighted(subjects[3].loss, weights, &subjects[6].loss));
    assert_ok(cpgd_loss_custom(&ops, &apart, N, &subjects[7].loss));
    assert_ok(cpgd_loss_custom(&ops, &coupled, N, &subjects[10].loss));
    ops.curvature = cosh_curvature;
    assert_ok(cpgd_loss_custom(&ops, &apart, N, &subjects[8].loss));
    ops = (cpgd_loss_ops){.struct_size = sizeof ops, .pointwise = cosh_pointwise};
    assert_ok(cpgd_loss_custom(&ops, NULL, N, &subjects[9].loss));
    assert_ok(cpgd_loss_softmax(4, N / 4, weights, &subjects[11].loss));
    return 0;
}

static int free_subjects(void **state)
{
    (void)state;
    for (size_t s = 0; s < LENGTH(subjects); s++)
        cpgd_loss_free(subjects[s].loss);
    return 0;
}

typedef struct evaluation {
    double f[N], g[N], value;
} evaluation;

static void evaluate_somewhere(const subject *s, uint64_t seed, evaluation *at)
{
    for (size_t k = 0; k < N; k++)
        at->f[k] = uniform(&seed, s->low, s->high);
    assert_ok(cpgd__loss_evaluate(s->loss, 0, N, at->f, &at->value, at->g));
}

static void evaluate_along(const subject *s, const evaluation *from, const double *v, double step,
                           evaluation *at)
{
    for (size_t k = 0; k < N; k++)
        at->f[k] = from->f[k] + step * v[k];
    assert_ok(cpgd__loss_evaluate(s->loss, 0, N, at->f, &at->value, at->g));
}

static void derivatives_match_differences(const subject *s)
{
    evaluation at, ahead, behind;
    double v[N], h[N], product[N], slope = 0, size = 0, largest = 0;
    const double step = 1e-5;
    uint64_t seed = 3;
    evaluate_somewhere(s, 1, &at);
    for (size_t k = 0; k < N; k++) {
        v[k] = uniform(&seed, -1, 1);
        slope += at.g[k] * v[k];
        size += fabs(at.g[k]);
    }
    evaluate_along(s, &at, v, step, &ahead);
    evaluate_along(s, &at, v, -step, &behind);
    assert_near((ahead.value - behind.value) / (2 * step), slope, 1e-8 * size);
    arena scratch = {0};
    bool diagonal;
    assert_ok(cpgd__loss_curvature(s->loss, &scratch, at.f, at.g, h, &diagonal));
    assert_ok(cpgd__loss_hessian_times(s->loss, &scratch, at.f, at.g, v, product));
    assert_true(diagonal == !s->coupled);
    for (size_t k = 0; k < N; k++)
        largest = fmax(largest, fabs(product[k]));
    for (size_t k = 0; k < N; k++) {
        const double wanted = (ahead.g[k] - behind.g[k]) / (2 * step);
        assert_near(product[k], wanted, 1e-4 * largest);
        assert_true(diagonal ? h[k] >= 0 : h[k] > 0 && h[k] == h[0]);
        if (diagonal)
            assert_near(h[k] * v[k], wanted, 1e-5 * (fabs(wanted) + 1e-3 * largest));
    }
    cpgd__arena_free(&scratch);
}

static void blocks_make_up_the_hessian(const subject *s)
{
    const size_t blocks = s->loss->blocks;
    if (!blocks)
        return;
    evaluation at;
    double h[N], q[N], product[N];
    evaluate_somewhere(s, 1, &at);
    s->loss->block_curvature(s->loss->user, at.g, h, q);
    assert_ok(cpgd__loss_hessian_times(s->loss, NULL, at.f, at.g, data, product));
    for (size_t k = 0; k < N; k++) {
        for (size_t other = k % blocks; other < N; other += blocks)
            product[k] += q[k] * q[other] * data[other];
        assert_near(product[k], h[k] * data[k], 1e-12);
    }
}

static void lies_above_its_tangents(const subject *s)
{
    evaluation at, other;
    for (uint64_t seed = 0; seed < 10; seed++) {
        evaluate_somewhere(s, seed, &at);
        evaluate_somewhere(s, seed + 100, &other);
        double tangent = at.value;
        for (size_t k = 0; k < N; k++) {
            tangent += at.g[k] * (other.f[k] - at.f[k]);
            assert_true(s->coupled || (other.g[k] - at.g[k]) * (other.f[k] - at.f[k]) >= 0);
        }
        assert_true(other.value >= tangent);
    }
}

static void ranges_add_up(const subject *s)
{
    evaluation at;
    evaluate_somewhere(s, 2, &at);
    double g[N], total = 0, part;
    for (size_t first = 0, length = 1; s->loss->ops.pointwise && first < N; length *= 3) {
        length = MIN(length, N - first);
        assert_ok(cpgd__loss_evaluate(s->loss, first, length, at.f + first, &part, g + first));
        total += part;
        first += length;
    }
    if (s->loss->ops.pointwise) {
        assert_near(total, at.value, 1e-13 * (1 + fabs(total)));
        assert_memory_equal(g, at.g, sizeof g);
    }
}

static void nan_is_never_a_value(const subject *s)
{
    evaluation at;
    evaluate_somewhere(s, 2, &at);
    at.f[N - 2] = NAN;
    assert_int_not_equal(cpgd__loss_evaluate(s->loss, 0, N, at.f, &at.value, at.g), CPGD_OK);
}

static void conforms(void **state)
{
    derivatives_match_differences(*state);
    blocks_make_up_the_hessian(*state);
    lies_above_its_tangents(*state);
    ranges_add_up(*state);
    nan_is_never_a_value(*state);
}

int main(void)
{
    struct CMUnitTest tests[LENGTH(subjects)];
    for (size_t s = 0; s < LENGTH(subjects); s++)
        tests[s] = (struct CMUnitTest){subjects[s].name, conforms, NULL, NULL, &subjects[s]};
    return cmocka_run_group_tests(tests, make_subjects, free_subjects);
}
