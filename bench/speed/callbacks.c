/* Plug-ins in plain C, as a host would write them. The models count their points and their time. */
#include "speed.h"

#include <string.h>

enum { LONGEST_SIDE = 2048, REACH = 8 /* sigmas */ };

static void gaussian_at(double sigma, double offset, double *value, double *slope)
{
    const double scale = M_SQRT1_2 / sigma, a = (offset - 0.5) * scale, b = a + scale;
    const bool near = fabs(offset) <= REACH * sigma + 1;
    *value = near ? (erf(b) - erf(a)) / 2 : 0;
    *slope = near ? (exp(-b * b) - exp(-a * a)) * scale * M_2_SQRTPI / 2 : 0;
}

static void dirichlet_at(double period, double cutoff, double offset, double *value, double *slope)
{
    const double m = 2 * cutoff + 1, a = M_PI * remainder(offset / period, 1);
    const bool centre = fabs(m * a) < 1e-4; /* where the closed form cancels */
    const double ratio = centre ? m * (1 - (m * m - 1) * a * a / 6) : sin(m * a) / sin(a);
    *value = ratio / period;
    *slope = (centre ? -m * (m * m - 1) * a / 3 : (m * cos(m * a) - ratio * cos(a)) / sin(a)) *
             M_PI / (period * period);
}

static int profile(void *user, size_t axis, size_t count, const double *offsets, double *values,
                   double *slopes)
{
    (void)axis;
    const recipe *r = &((const problem *)user)->recipe;
    for (size_t j = 0; j < count; j++)
        if (r->family == GAUSSIAN)
            gaussian_at(r->width, offsets[j], values + j, slopes + j);
        else
            dirichlet_at((double)r->size, r->width, offsets[j], values + j, slopes + j);
    return 0;
}

/* The factors of phi down and across, and their derivatives in the offset. A signal is one row. */
typedef struct factors {
    size_t rows, columns;
    double down[2][LONGEST_SIDE], across[2][LONGEST_SIDE];
} factors;

static void fill_axis(problem *p, size_t side, double x, double (*out)[LONGEST_SIDE])
{
    for (size_t j = 0; j < side; j++)
        profile(p, 0, 1, &(double){(double)j + 0.5 - x}, out[0] + j, out[1] + j);
}

static void factorise(problem *p, const double *points, size_t i, factors *f)
{
    const size_t dimension = p->recipe.dimension, side = p->recipe.size;
    f->rows = dimension == 2 ? side : 1;
    f->columns = side;
    f->down[0][0] = 1;
    f->down[1][0] = 0;
    if (dimension == 2)
        fill_axis(p, side, points[2 * i], f->down);
    fill_axis(p, side, points[(i + 1) * dimension - 1], f->across);
}

static void add_outer(const factors *f, double scale, int down, int across, double *restrict out)
{
    for (size_t j = 0; j < f->rows; j++) {
        const double weight = scale * f->down[down][j];
        if (weight != 0)
            for (size_t k = 0; k < f->columns; k++)
                out[j * f->columns + k] += weight * f->across[across][k];
    }
}

static int charge(problem *p, size_t count, double since)
{
    p->callback_points += count;
    p->callback_seconds += now(THREAD_TIME) - since;
    return 0;
}

static int write_rows(problem *p, size_t count, const double *points, bool gradient, double *out)
{
    const double since = now(THREAD_TIME);
    const size_t each = gradient ? p->recipe.dimension : 1;
    factors f;
    for (size_t i = 0; i < count; i++) {
        factorise(p, points, i, &f);
        for (size_t a = 0; a < each; a++, out += p->features) {
            memset(out, 0, p->features * sizeof *out);
            add_outer(&f, gradient ? -1 : 1, a + 1 < each, gradient && a + 1 == each, out);
        }
    }
    return charge(p, count, since);
}

static int phi(void *user, size_t count, const double *points, double *out)
{
    return write_rows(user, count, points, false, out);
}

static int grad_phi(void *user, size_t count, const double *points, double *out)
{
    return write_rows(user, count, points, true, out);
}

static int forward(void *user, size_t count, const double *points, const double *masses,
                   double *out)
{
    const double since = now(THREAD_TIME);
    problem *p = user;
    factors f;
    memset(out, 0, p->features * sizeof *out);
    for (size_t i = 0; i < count; i++) {
        factorise(p, points, i, &f);
        add_outer(&f, masses[i], 0, 0, out);
    }
    return charge(p, count, since);
}

static int adjoint(void *user, size_t count, const double *points, const double *g, double *values,
                   double *gradients)
{
    const double since = now(THREAD_TIME);
    problem *p = user;
    const size_t dimension = p->recipe.dimension;
    factors f;
    for (size_t i = 0; i < count; i++) {
        factorise(p, points, i, &f);
        double value = 0, gradient[2] = {0, 0};
        for (size_t j = 0; j < f.rows; j++) {
            double sums[2] = {0, 0};
            for (size_t k = 0; k < f.columns && (f.down[0][j] != 0 || f.down[1][j] != 0); k++)
                for (int order = 0; order < 2; order++)
                    sums[order] += f.across[order][k] * g[j * f.columns + k];
            value += f.down[0][j] * sums[0];
            gradient[0] -= f.down[1][j] * sums[0];
            gradient[1] -= f.down[0][j] * sums[1];
        }
        values[i] = value;
        if (gradients)
            memcpy(gradients + i * dimension, gradient + 2 - dimension, dimension * sizeof *g);
    }
    return charge(p, count, since);
}

cpgd_model *own_model(problem *p)
{
    const recipe *r = &p->recipe;
    const double radius = REACH * r->width + 1;
    const cpgd_profile_ops separable = {sizeof separable, .evaluate = profile};
    const cpgd_model_ops rows = {sizeof rows, .phi = phi, .grad_phi = grad_phi};
    const cpgd_model_ops products = {sizeof products, .forward = forward, .adjoint = adjoint};
    cpgd_model *model = NULL;
    if (r->traits & OWN_PROFILE)
        must(cpgd_model_separable(&separable, p, r->dimension, (size_t[]){r->size, r->size},
                                  (double[]){radius, radius}, NULL, &model));
    else
        must(cpgd_model_custom(r->traits & OWN_PHI ? &rows : &products, p, r->dimension,
                               r->dimension == 1 ? r->size : r->size * r->size, &model));
    return model;
}

static int squared_gradient(void *user, const double *f, double *out)
{
    const problem *p = user;
    for (size_t k = 0; k < p->features; k++)
        out[k] = f[k] - p->y[k];
    return 0;
}

static int squared_value(void *user, const double *f, double *out)
{
    const problem *p = user;
    double sum = 0;
    for (size_t k = 0; k < p->features; k++)
        sum += (f[k] - p->y[k]) * (f[k] - p->y[k]);
    *out = sum / 2;
    return 0;
}

cpgd_loss *own_loss(problem *p)
{
    const cpgd_loss_ops ops = {sizeof ops, .value = squared_value, .gradient = squared_gradient};
    cpgd_loss *loss;
    must(cpgd_loss_custom(&ops, p, p->features, &loss));
    return loss;
}

/* The cube [0, 1]^dimension, with only the three callbacks that are required. */

static int project(void *user, size_t count, const double *points, double *vectors)
{
    (void)user, (void)count, (void)points, (void)vectors;
    return 0;
}

static int retract(void *user, size_t count, double *points, const double *vectors)
{
    for (size_t k = 0; k < count * *(const size_t *)user; k++)
        points[k] = fmin(fmax(points[k] + vectors[k], 0), 1);
    return 0;
}

static int sample(void *user, size_t count, const double *uniform, double *points)
{
    memcpy(points, uniform, count * *(const size_t *)user * sizeof *points);
    return 0;
}

cpgd_manifold *own_cube(size_t *dimension)
{
    const cpgd_manifold_ops ops = {sizeof ops, .project = project, .retract = retract,
                                   .sample = sample};
    cpgd_manifold *cube;
    must(cpgd_manifold_custom(&ops, dimension, *dimension, *dimension, &cube));
    return cube;
}
