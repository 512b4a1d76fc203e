/* Seeded data for each family, and the library's problem for them. */
#include "speed.h"

#include <gsl/gsl_randist.h>
#include <string.h>

enum { MOST_INPUTS = 100 };
enum { BLUR_SIDE = 17, BLUR_SLICES = 9 }; /* about what is kept of a bead */

static const double LOWEST_TONE = 0.005, HIGHEST_TONE = 1, SKY = 20;

recipe standard(const char *name)
{
    static const recipe recipes[] = {
        {"torus-1d", DIRICHLET, 1, 512, 40, 128, 10, 25, SIGNED},
        {"torus-2d", DIRICHLET, 2, 32, 40, 10, 10, 25, 0},
        {"peaks-1d", GAUSSIAN, 1, 2000, 80, 4, 5, 5, 0},
        {"spots-100", GAUSSIAN, 2, 64, 100, 1.2, 5, 5, 0},
        {"spots-300", GAUSSIAN, 2, 64, 300, 1.2, 5, 5, 0},
        {"tones-30", TONES, 1, 3000, 30, 1000, 0.5, 82.16, 0},
        {"effects-20k", EFFECTS, 1, 20000, 0, 1.875, 0, 1, 0},
        {"claims", CLAIMS, 1, 5000, 0, 4, 0, 1, 0},
        {"spots-1600", GAUSSIAN, 2, 256, 1600, 1.2, 5, 5, 0},
        {"spots-6400", GAUSSIAN, 2, 512, 6400, 1.2, 5, 5, 0},
        {"tones-long", TONES, 1, 30000, 30, 1000, 0.5, 259.8, 0},
        {"effects-200k", EFFECTS, 1, 200000, 0, 1.875, 0, 1, 0},
    };
    size_t k = 0;
    while (strcmp(recipes[k].name, name) != 0)
        require(++k < COUNT_OF(recipes), name);
    return recipes[k];
}

static cpgd_manifold *new_manifold(const recipe *r)
{
    double lower[MOST_INPUTS], upper[MOST_INPUTS];
    for (size_t a = 0; a < r->dimension; a++) {
        lower[a] = r->family == SIGMOID ? -2 : 0;
        upper[a] = r->family == SIGMOID ? 2 : (double)r->size;
    }
    if (r->traits & ASTIGMATIC)
        upper[2] = (BLUR_SLICES - 1) / 2.0, lower[2] = -upper[2];
    cpgd_manifold *base = NULL, *doubled = NULL;
    if (r->family == DIRICHLET)
        must(cpgd_manifold_torus_periods(r->dimension, upper, &base));
    else if (r->family == TONES || r->family == COMPLEX_TONES)
        must(cpgd_manifold_sinusoid(LOWEST_TONE, HIGHEST_TONE, &base));
    else if (r->family == FIBRES)
        must(cpgd_manifold_axes(r->dimension - 1, &base));
    else if (r->family == RELU)
        must(cpgd_manifold_sphere(r->dimension - 1, &base));
    else
        must(cpgd_manifold_box(r->dimension + (r->traits & ASTIGMATIC ? 1 : 0), lower, upper,
                               &base));
    if (!(r->traits & SIGNED))
        return base;
    must(cpgd_manifold_signed(base, &doubled));
    cpgd_manifold_free(base);
    return doubled;
}

static double *filled(size_t count, double value)
{
    double *array = doubles(count);
    for (size_t k = 0; k < count; k++)
        array[k] = value;
    return array;
}

static double pixel_share(size_t index, double sigma)
{
    const double edge = (double)index - BLUR_SIDE / 2.0;
    return (erf((edge + 1) / sigma * M_SQRT1_2) - erf(edge / sigma * M_SQRT1_2)) / 2;
}

/* The foci along y and x lie at 0.4 of the greatest depth to either side. */
static cpgd_model *new_tabulated(const recipe *r, const size_t *shape)
{
    const size_t slices = r->traits & ASTIGMATIC ? BLUR_SLICES : 1;
    double blur[BLUR_SLICES][BLUR_SIDE][BLUR_SIDE];
    for (size_t k = 0; k < slices; k++) {
        const double depth = slices > 1 ? 2 * (double)k / (BLUR_SLICES - 1) - 1 : 0;
        for (size_t i = 0; i < BLUR_SIDE; i++)
            for (size_t j = 0; j < BLUR_SIDE; j++)
                blur[k][i][j] = pixel_share(i, r->width * hypot(1, (depth + 0.4) / 0.8)) *
                                pixel_share(j, r->width * hypot(1, (depth - 0.4) / 0.8));
    }
    cpgd_model *model;
    must(cpgd_model_tabulated(shape, slices, (size_t[]){BLUR_SIDE, BLUR_SIDE}, 1, **blur, &model));
    return model;
}

static cpgd_model *new_model(problem *p)
{
    const recipe *r = &p->recipe;
    const size_t shape[] = {r->size, r->size, r->size}, cutoff = (size_t)r->width;
    cpgd_model *model = NULL;
    if (r->traits & (OWN_PROFILE | OWN_PHI | OWN_OPERATOR)) {
        model = own_model(p);
    } else if (r->traits & TABULATED) {
        model = new_tabulated(r, shape);
    } else if (r->family == GAUSSIAN) {
        must(cpgd_model_gaussian(r->dimension, shape, (double[]){r->width, r->width, r->width},
                                 &model));
    } else if (r->family == DIRICHLET) {
        must(cpgd_model_dirichlet(r->dimension, shape, (size_t[]){cutoff, cutoff, cutoff}, &model));
    } else if (r->family == TONES) {
        must(cpgd_model_sinusoid(r->size, p->x, LOWEST_TONE, HIGHEST_TONE, &model));
    } else if (r->family == COMPLEX_TONES) {
        must(cpgd_model_complex_sinusoid(r->size, p->x, LOWEST_TONE, HIGHEST_TONE, &model));
    } else if (r->family == FIBRES) {
        double *b = filled(r->size, 3000);
        must(cpgd_model_fibre(r->size, b, p->x, 1.7e-3, 0.3e-3, &model));
        free(b);
    } else {
        must(cpgd_model_network(r->family == RELU ? CPGD_RELU : CPGD_SIGMOID, r->size, r->dimension,
                                p->x, &model));
    }
    return model;
}

static cpgd_loss *new_loss(problem *p)
{
    const unsigned traits = p->recipe.traits;
    cpgd_loss *loss = NULL;
    if (traits & OWN_LOSS) {
        loss = own_loss(p);
    } else if (traits & POISSON) {
        double *sky = filled(p->features, SKY);
        must(cpgd_loss_poisson(p->features, p->y, sky, 1, &loss));
        free(sky);
    } else if (traits & LOGISTIC) {
        must(cpgd_loss_logistic(p->features, p->y, &loss));
    } else {
        must(cpgd_loss_squared(p->features, p->y, &loss));
    }
    if (traits & WEIGHTED) {
        cpgd_loss *base = loss;
        double *weights = doubles(p->features);
        for (size_t k = 0; k < p->features; k++)
            weights[k] = k % 37 ? 0.5 + (double)(k % 11) / 10 : 0;
        must(cpgd_loss_weighted(base, weights, &loss));
        cpgd_loss_free(base);
        free(weights);
    }
    return loss;
}

static cpgd_mixture *new_mixture(const problem *p)
{
    cpgd_mixture *mixture = NULL;
    if (p->recipe.family == EFFECTS)
        must(cpgd_mixture_gaussian(p->features, p->y, p->x, NULL, &mixture));
    else if (p->recipe.family == CLAIMS)
        must(cpgd_mixture_poisson(p->features, p->y, NULL, &mixture));
    else
        must(cpgd_mixture_binomial(p->features, p->y, p->x, NULL, &mixture));
    return mixture;
}

/* Takes over the three parts. */
static cpgd_solver *join(cpgd_manifold *manifold, cpgd_model *model, cpgd_loss *loss, double lambda)
{
    cpgd_solver *solver;
    must(cpgd_solver_new(manifold, model, loss, lambda, &solver));
    cpgd_manifold_free(manifold);
    cpgd_model_free(model);
    cpgd_loss_free(loss);
    return solver;
}

cpgd_solver *pose(problem *p)
{
    const recipe *r = &p->recipe;
    cpgd_solver *solver;
    if (r->family >= EFFECTS) {
        cpgd_mixture *mixture = new_mixture(p);
        must(cpgd_mixture_solver(mixture, &solver));
        cpgd_mixture_free(mixture);
        return solver;
    }
    solver = join(new_manifold(r), new_model(p), new_loss(p), r->lambda);
    if (r->family == TONES)
        must(cpgd_add_offsets(solver, 1, NULL));
    if (r->traits & BACKGROUND)
        must(cpgd_add_background(solver, 2, (size_t[]){r->size, r->size}, (double[]){16, 16}));
    return solver;
}

cpgd_solver *pose_plainly(problem *p)
{
    if (p->recipe.family < EFFECTS)
        return pose(p);
    cpgd_mixture *mixture = new_mixture(p);
    cpgd_manifold *manifold;
    cpgd_model *model;
    cpgd_loss *loss;
    must(cpgd_mixture_parts(mixture, &manifold, &model, &loss));
    cpgd_mixture_free(mixture);
    cpgd_solver *solver = join(manifold, model, loss, 1);
    double objective = INFINITY;
    for (size_t side = 16; cpgd_objective(solver, &objective) || !isfinite(objective); side *= 2)
        must(cpgd_start_grid(solver, &side, 1));
    return solver;
}

static void draw_mixture(problem *p, gsl_rng *rng)
{
    const recipe *r = &p->recipe;
    for (size_t k = 0; k < p->features; k++) {
        const double u = gsl_rng_uniform(rng);
        if (r->family == EFFECTS) { /* errors of many sizes are even in their logarithm */
            const double effect = k % 2 ? 2 * gsl_ran_tdist(rng, 5) : 0;
            p->x[k] = r->width < 2 ? 0.8 * (1 + (r->width - 1) * u) : pow(r->width, u - 0.5);
            p->y[k] = effect + gsl_ran_gaussian(rng, p->x[k]);
        } else if (r->family == CLAIMS) {
            p->y[k] = gsl_ran_poisson(rng, gsl_ran_gamma(rng, 1.5, r->width));
        } else {
            p->x[k] = 1 + floor(r->width * u);
            p->y[k] = gsl_ran_binomial(rng, gsl_ran_beta(rng, 2, 5), (unsigned)p->x[k]);
        }
    }
}

/* Sorted times, or Gaussian vectors. */
static void draw_design(problem *p, gsl_rng *rng)
{
    const recipe *r = &p->recipe;
    const bool timed = r->family == TONES || r->family == COMPLEX_TONES;
    const double interval = r->width / (double)r->size;
    double time = 0;
    for (size_t k = 0; k < r->size * r->dimension; k++) {
        time += r->traits & EVEN ? interval : gsl_ran_exponential(rng, interval);
        p->x[k] = timed ? time : gsl_ran_ugaussian(rng);
    }
}

static void draw_sources(problem *p, gsl_rng *rng)
{
    const recipe *r = &p->recipe;
    cpgd_model *model = new_model(p);
    p->features = cpgd_model_features(model);
    p->y = doubles(p->features);
    double *points = doubles(r->sources * cpgd_model_coordinates(model));
    double *masses = doubles(r->sources);
    cpgd_solver *truth = join(new_manifold(r), new_model(p), new_loss(p), 1);
    must(cpgd_set_seed(truth, gsl_rng_get(rng)));
    must(cpgd_start_random(truth, r->sources, (double)r->sources));
    must(cpgd_get_particles(truth, r->sources, points, masses));
    for (size_t i = 0; i < r->sources; i++)
        masses[i] *=
            r->family <= DIRICHLET ? gsl_ran_flat(rng, 500, 2000) : gsl_ran_flat(rng, 0.2, 2);
    must(cpgd_model_forward(model, r->sources, points, masses, p->y));
    for (size_t k = 0; k < p->features; k++) {
        const double f =
            p->y[k] + (r->family == TONES ? 3 : 0) + (r->traits & (POISSON | BACKGROUND) ? SKY : 0);
        p->y[k] = r->traits & POISSON    ? gsl_ran_poisson(rng, f)
                  : r->traits & LOGISTIC ? gsl_ran_bernoulli(rng, 1 / (1 + exp(-f)))
                                         : f + gsl_ran_gaussian(rng, r->noise);
    }
    cpgd_solver_free(truth);
    cpgd_model_free(model);
    free(points);
    free(masses);
}

static void shrink(recipe *r)
{
    const bool image = r->family <= DIRICHLET;
    r->size = !image ? 60 : r->dimension == 1 ? 32 : r->dimension == 2 ? 12 : 6;
    r->dimension = r->dimension < 3 ? r->dimension : 3;
    r->sources = 2;
    r->width = fmin(r->width, image ? 2 : 20);
    r->lambda = image ? r->lambda : fmin(r->lambda, 5);
}

problem *problem_new(recipe r)
{
    if (options.smoke)
        shrink(&r);
    problem *p = malloc(sizeof *p);
    gsl_rng *rng = gsl_rng_alloc(gsl_rng_mt19937);
    require(p && rng, "Out of memory.");
    gsl_rng_set(rng, options.seed + 1);
    *p = (problem){r, r.size, .x = doubles(r.size * r.dimension)};
    if (r.family >= EFFECTS) {
        p->y = doubles(r.size);
        draw_mixture(p, rng);
    } else {
        draw_design(p, rng);
        draw_sources(p, rng);
    }
    gsl_rng_free(rng);
    return p;
}

void problem_free(problem *p)
{
    if (p) {
        free(p->x);
        free(p->y);
    }
    free(p);
}
