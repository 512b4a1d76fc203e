#include "evaluate/ranks/part.h"

/* What a callback returns, once it has written `out`. */
static int finish(part *p, double *out)
{
    if (p->fault == NO_FAULT || ++p->calls != p->failing_call)
        return 0;
    *out = p->fault == WRITES_NAN ? NAN : *out;
    return p->fault == ABORTS ? -7 : p->fault == REJECTS;
}

static int copy_rows(part *p, size_t count, const double *points, bool derivatives, double *out)
{
    const size_t c = p->scene->domain.coordinates, n = p->scene->features;
    double rows[(MOST_TEST_COORDINATES + 1) * MOST_FEATURES], *next = out;
    for (size_t i = 0; i < count; i++) {
        scene_phi(p->scene, points + i * c, rows, derivatives ? rows + n : NULL);
        for (size_t r = derivatives; r <= (derivatives ? c : 0); r++, next += p->length)
            memcpy(next, rows + r * n + p->first, p->length * sizeof *next);
    }
    return finish(p, out);
}

static int phi(void *user, size_t count, const double *points, double *out)
{
    return copy_rows(user, count, points, false, out);
}

static int grad_phi(void *user, size_t count, const double *points, double *out)
{
    return copy_rows(user, count, points, true, out);
}

static int value(void *user, const double *f, double *out)
{
    const part *p = user;
    const scene *s = p->scene;
    *out = 0;
    for (size_t k = p->first; k < p->first + p->length; k++, f++) {
        const double r = *f - s->data[k];
        if (s->misfit == COUNTS && *f <= 0)
            return 1;
        if (s->misfit == COUNTS)
            *out += r - s->data[k] * log(*f / s->data[k]);
        else
            *out +=
                r * r *
                (s->misfit == SOFT ? 1 / (hypot(1, 10 * r / s->height) + 1) : s->weights[k] / 2);
    }
    return finish(user, out);
}

static int gradient(void *user, const double *f, double *out)
{
    const part *p = user;
    double whole[MOST_FEATURES], g[MOST_FEATURES];
    memcpy(whole, p->scene->data, sizeof whole);
    memcpy(whole + p->first, f, p->length * sizeof *f);
    scene_gradient(p->scene, whole, g);
    memcpy(out, g + p->first, p->length * sizeof *out);
    return finish(user, out);
}

cpgd_status part_start(part *p, member *self)
{
    static const cpgd_model_ops model_ops = {sizeof model_ops, .phi = phi, .grad_phi = grad_phi};
    static const cpgd_loss_ops loss_ops = {sizeof loss_ops, .value = value, .gradient = gradient};
    const scene *s = p->scene;
    p->first = shard_start(s->features, self->rank, self->size);
    p->length = shard_start(s->features, self->rank + 1, self->size) - p->first;
    double ones[MOST_FEATURES];
    for (size_t k = 0; k < p->length; k++)
        ones[k] = 1;
    cpgd_model *model = NULL;
    cpgd_loss *loss = NULL;
    p->solver = NULL;
    const bool made = !cpgd_model_custom(&model_ops, p, s->domain.coordinates, p->length, &model) &&
                      !cpgd_loss_custom(&loss_ops, p, p->length, &loss) &&
                      !cpgd_solver_new(s->manifold, model, loss, s->lambda, &p->solver) &&
                      !cpgd_set_terms(p->solver, s->has_offset, NULL, NULL, ones);
    cpgd_model_free(model);
    cpgd_loss_free(loss);
    return cpgd_set_ranks(made ? p->solver : NULL, self->rank, self->size, world_sum, self);
}

cpgd_status read_particles(const cpgd_solver *solver, answer *out)
{
    *out = (answer){.count = cpgd_particle_count(solver)};
    return cpgd_get_particles(solver, MOST_ATOMS, out->points, out->masses);
}

cpgd_status solve_for(cpgd_solver *solver, answer *out)
{
    cpgd_outcome outcome;
    TRY(cpgd_solve(solver, &outcome));
    TRY(read_particles(solver, out));
    out->outcome = outcome;
    TRY(cpgd_gap(solver, &out->gap, NULL));
    return cpgd_objective(solver, &out->objective);
}
