#include "faults/problems.h"

enum { LINE = 24, LONG_LINE = MOST_DATA }; /* long enough to start from tiles */

static bool is_exposed;

#define MAKE(call)                                                                                 \
    do {                                                                                           \
        if (is_exposed)                                                                            \
            ATTEMPT(call);                                                                         \
        else                                                                                       \
            assert_ok(call);                                                                       \
    } while (0)

static void on_circle(flavour which, problem *p)
{
    double directions[2 * BUMPS];
    for (size_t k = 0; k < LENGTH(directions); k++)
        directions[k] = cos(M_PI * ((double)(k - k % 2) / 2 / BUMPS - (double)(k % 2) / 2));
    memcpy(p->points, (double[]){1, 0, -0.6, 0.8, -0.28, -0.96}, sizeof p->points);
    if (which == ZONAL) {
        void *user = ticket();
        MAKE(cpgd_manifold_axes(1, &p->manifold));
        MAKE(cpgd_model_zonal(&lobe, user, 2, BUMPS, directions, &p->model));
        return;
    }
    void *first = ticket(), *second = ticket();
    MAKE(cpgd_model_custom(which == PLAIN ? &plain_bumps : &sampled_bumps, first, 2, BUMPS,
                           &p->model));
    if (which == PLAIN) {
        MAKE(cpgd_manifold_custom(&plain_circle, second, 1, 2, &p->manifold));
        return;
    }
    MAKE(cpgd_manifold_custom(&full_circle, second, 1, 2, &p->base));
    MAKE(cpgd_manifold_signed(p->base, &p->manifold));
    p->masses[1] *= -1;
}

static void on_grid(flavour which, size_t dimension, const size_t *shape, problem *p)
{
    const double lower[] = {0, 0}, upper[] = {(double)shape[0], (double)shape[1]}, sigma[] = {1, 1};
    const double places[2][SOURCES] = {{0.2, 0.41, 0.8}, {0.3, 0.75, 0.35}};
    for (size_t e = 0; e < dimension * SOURCES; e++)
        p->points[e] = places[e % dimension][e / dimension] * upper[e % dimension];
    if (which == PROFILE || which == WAVES || which == WINDOWED)
        MAKE(cpgd_manifold_torus_periods(dimension, upper, &p->manifold));
    else
        MAKE(cpgd_manifold_box(dimension, lower, upper, &p->manifold));
    if (which == PROFILE) {
        void *user = ticket();
        MAKE(cpgd_model_separable(&bell, user, 1, shape, (double[]){9}, (int[]){1}, &p->model));
    } else if (which == WINDOWED) {
        void *user = ticket();
        MAKE(cpgd_model_local(&bell_window, user, 1, 1, shape, (size_t[]){BELL_WINDOW}, (int[]){1},
                              &p->model));
    } else if (which == WAVES) {
        MAKE(cpgd_model_dirichlet(dimension, shape, (size_t[]){2, 2}, &p->model));
    } else if (which == LOCAL || which == TILED) {
        void *user = ticket();
        MAKE(cpgd_model_gaussian(1, shape, sigma, &pixels));
        MAKE(cpgd_model_custom(&local_pixels, user, 1, shape[0], &p->model));
    } else {
        MAKE(cpgd_model_gaussian(dimension, shape, sigma, &p->model));
    }
}

static void make_loss(flavour which, problem *p)
{
    static const double weights[BUMPS] = {1, 2, 1, 1, 0.5, 1, 1, 1, 1, 3, 1, 1};
    uint64_t seed = 1;
    MAKE(cpgd_model_forward(p->model, SOURCES, p->points, p->masses, data));
    for (size_t k = 0; k < features; k++)
        data[k] += uniform(&seed, 0, 0.2);
    if (which == IMAGE) {
        MAKE(cpgd_loss_poisson(features, data, NULL, 1, &p->loss));
    } else if (which == WAVES || which == ZONAL || which == TILED_POOL) {
        MAKE(cpgd_loss_squared(features, data, &p->loss));
    } else {
        void *user = ticket();
        const cpgd_loss_ops *ops = which == PLAIN     ? &plain_squares
                                   : which == PROFILE ? &curved_squares
                                                      : &pointwise_squares;
        MAKE(cpgd_loss_custom(ops, user, features, which == SAMPLED ? &p->unweighted : &p->loss));
    }
    if (which == SAMPLED)
        MAKE(cpgd_loss_weighted(p->unweighted, weights, &p->loss));
}

problem problem_start(flavour which, bool exposed)
{
    static const size_t shapes[FLAVOURS][2] = {
        [LOCAL] = {LINE},      [PROFILE] = {40},           [IMAGE] = {9, 10}, [WAVES] = {5, 6},
        [TILED] = {LONG_LINE}, [TILED_POOL] = {LONG_LINE}, [WINDOWED] = {40}};
    const size_t *shape = shapes[which], dimension = shape[1] ? 2 : 1;
    problem p = {.lambda = 0.3, .masses = {20, 12, 16}};
    is_exposed = exposed;
    if (shape[0])
        on_grid(which, dimension, shape, &p);
    else
        on_circle(which, &p);
    features = cpgd_model_features(p.model);
    make_loss(which, &p);
    MAKE(cpgd_solver_new(p.manifold, p.model, p.loss, p.lambda, &watched));
    MAKE(cpgd_set_progress(watched, spy_progress, NULL));
    if (which == SAMPLED)
        MAKE(cpgd_add_offsets(watched, 1, NULL));
    if (which == LOCAL || which == IMAGE || which == TILED)
        MAKE(
            cpgd_add_background(watched, dimension, shape,
                                (double[]){(double)shape[0] / (which == IMAGE ? 1 : 3), INFINITY}));
    if (which == TILED_POOL) {
        MAKE(cpgd_pool_new(2, &p.pool));
        MAKE(cpgd_set_pool(watched, p.pool));
    }
    return p;
}

answer problem_end(problem *p, double result)
{
    cpgd_manifold_free(p->base);
    cpgd_manifold_free(p->manifold);
    cpgd_model_free(p->model);
    cpgd_loss_free(p->unweighted);
    cpgd_loss_free(p->loss);
    cpgd_pool_free(p->pool);
    if (watched && cpgd_lambda(watched) != p->lambda)
        assert_ok(cpgd_set_lambda(watched, p->lambda));
    const answer told = {finish(), result};
    cpgd_model_free(pixels);
    pixels = NULL;
    return told;
}
