/* Which atoms a fit of shared parameters has. One too many lets phi be too narrow, and one too few
 * makes it too wide. */
#include "inference/shared.h"

#include "inference/estimate.h"
#include "linalg/blas.h"
#include "linalg/inverse.h"

/* In resolutions. Atoms that imitate one source lie within the first of each other. Those that
 * imitate its wings lie within the second, and have less than this share of its mass. */
static const double core_radius = 2, wing_radius = 6, wing_share = 0.15;

static const double split_distance = 0.25; /* in resolutions, to either side */
static const double split_share = 0.5; /* of the strongest call for a split, for others to follow */

cpgd_status cpgd__take_atoms(const problem *p, const cpgd_estimate *estimate, measure *nu)
{
    const size_t atoms = cpgd_estimate_size(estimate, CPGD_ESTIMATE_MASSES);
    TRY(cpgd__measure_reserve(p, nu, atoms));
    nu->count = atoms, nu->evaluated = false;
    ZERO(nu->damping, atoms);
    TRY(cpgd_estimate_get(estimate, CPGD_ESTIMATE_MASSES, atoms, nu->masses));
    return cpgd_estimate_get(estimate, CPGD_ESTIMATE_POINTS, atoms * p->coordinates, nu->points);
}

/* The errors of the masses under unit noise, with everything else unknown. */
static cpgd_status find_mass_errors(member *m, const measure *nu, double **errors)
{
    newton_system s;
    TRY(cpgd__member_system(m, nu, &s));
    TAKE(m->worker.scratch, *errors, s.length * s.width);
    TRY(cpgd__inverse_diagonal(m->worker.scratch, &s.factor, *errors));
    for (size_t i = 0; i < nu->count; i++) {
        const double variance = (*errors)[i * s.width * s.width];
        (*errors)[i] = variance > 0 ? sqrt(variance) : INFINITY;
    }
    return CPGD_OK;
}

/* In the units of the noise. */
static cpgd_status find_largest_residual(member *m, const measure *nu, double *largest)
{
    SCRATCH(m->worker.scratch, double, h, m->problem.features);
    TRY(cpgd__loss_curvature(m->problem.loss, m->worker.scratch, nu->f, nu->g, h, &(bool){false}));
    *largest = 0;
    for (size_t k = 0; k < m->problem.features; k++)
        *largest = h[k] > 0 ? fmax(*largest, fabs(nu->g[k]) / sqrt(h[k])) : *largest;
    return CPGD_OK;
}

/* Whatever the estimate's model of the noise, it shows in the errors of the masses. Each atom
 * counts by what it tells of a shape, which is its squared score. */
static cpgd_status find_noise(member *m, const cpgd_estimate *estimate, measure *nu, double *noise)
{
    TRY(cpgd_estimate_get(estimate, CPGD_ESTIMATE_NOISE, 1, noise));
    TRY(cpgd__take_atoms(&m->problem, estimate, nu));
    if (!nu->count)
        return CPGD_OK;
    double *units, sum = 0, total = 0;
    TRY(cpgd__refresh(&m->worker, nu));
    TRY(find_mass_errors(m, nu, &units));
    SCRATCH(m->worker.scratch, double, errors, nu->count);
    TRY(cpgd_estimate_get(estimate, CPGD_ESTIMATE_MASS_ERRORS, nu->count, errors));
    for (size_t i = 0; i < nu->count; i++)
        if (isfinite(errors[i])) {
            const double weight = pow(nu->masses[i] / units[i], 2);
            sum += weight * pow(errors[i] / units[i], 2), total += weight;
        }
    *noise = total > 0 ? sqrt(sum / total) : *noise;
    return CPGD_OK;
}

/* A refit of nearly dependent atoms can lose their fit, and then finds more noise than any residual
 * here shows. */
cpgd_status cpgd__joint_weigh(model_family *family, cpgd_estimate *estimate, joint_fit *fit)
{
    SCOPED(cpgd__member_close) member m = {0};
    SCOPED(cpgd__measure_free) measure nu = {0};
    double largest;
    TRY(cpgd__member_open(family, fit->parameters, &m));
    TRY(cpgd_set_lambda(m.solver, fit->lambda));
    TRY(cpgd_set_particles(m.solver, fit->nu.count, fit->nu.points, fit->nu.masses));
    TRY(cpgd_estimate_refit(estimate, m.solver));
    TRY(cpgd__measure_copy(&m.problem, &nu, &fit->nu));
    TRY(find_noise(&m, estimate, &nu, &fit->noise));
    TRY(find_largest_residual(&m, &fit->nu, &largest));
    fit->noise = fmin(fit->noise, fmax(largest, estimate->settings.least_noise));
    return CPGD_OK;
}

/* The atom that has the least mass among those that are in doubt and not lighter than `least`. */
static size_t next_in_doubt(const joint_fit *fit, const double *units, double least)
{
    const measure *nu = &fit->nu;
    size_t next = SIZE_MAX;
    for (size_t i = 0; i < nu->count; i++) {
        const double mass = fabs(nu->masses[i]);
        if (mass > least && !(mass > fit->threshold * fit->noise * units[i]) &&
            (next == SIZE_MAX || mass < fabs(nu->masses[next])))
            next = i;
    }
    return next;
}

/* A mass is in doubt if it is under the threshold in its own errors. Those are large for true
 * neighbours too, so only the fit without it decides. */
cpgd_status cpgd__joint_eliminate(model_family *family, joint_fit *fit)
{
    SCOPED(cpgd__member_close) member m = {0};
    SCOPED(cpgd__measure_free) measure without = {0};
    measure *nu = &fit->nu;
    TRY(cpgd__member_open(family, fit->parameters, &m));
    const arena_mark mark = mark_of(m.worker.scratch);
    double *units = NULL, least = 0;
    while (nu->count) {
        TRY(units ? CPGD_OK : find_mass_errors(&m, nu, &units));
        const size_t i = next_in_doubt(fit, units, least);
        if (i == SIZE_MAX)
            break;
        least = fabs(nu->masses[i]);
        TRY(cpgd__measure_copy(&m.problem, &without, nu));
        without.masses[i] = 0;
        cpgd__measure_filter(&m.problem, &without, NULL);
        const cpgd_status status = cpgd__member_polish(&m, fit->lambda, &without);
        TRY(is_refusal(status) ? CPGD_OK : status);
        if (status == CPGD_OK &&
            without.objective < nu->objective + price_of_an_atom(fit->threshold, fit->noise)) {
            measure_swap(nu, &without);
            cpgd__release(m.worker.scratch, mark);
            units = NULL;
        }
    }
    return CPGD_OK;
}

/* An atom that has gone drops no other, so pairs are met in the order of their stronger atoms. */
typedef struct rivalry {
    double strength;
    size_t stronger, weaker;
} rivalry;

static int by_falling_strength(const void *a, const void *b)
{
    const rivalry *one = a, *other = b;
    const int order = order_of(other->strength, one->strength);
    return order ? order : order_of((double)one->stronger, (double)other->stronger);
}

cpgd_status cpgd__joint_thin(model_family *family, joint_fit *fit)
{
    SCOPED(cpgd__member_close) member m = {0};
    TRY(cpgd__member_open(family, fit->parameters, &m));
    measure *nu = &fit->nu;
    neighbours near;
    TRY(cpgd__neighbours(in_resolutions(&m.worker), wing_radius, nu->count, nu->points, &near));
    SCRATCH(m.worker.scratch, rivalry, rivals, near.count);
    size_t count = 0;
    for (size_t n = 0; n < near.count; n++) {
        const size_t *pair = near.pairs + 2 * n;
        const bool second = fabs(nu->masses[pair[1]]) >= fabs(nu->masses[pair[0]]);
        rivals[count] = (rivalry){fabs(nu->masses[pair[second]]), pair[second], pair[!second]};
        count += wing_radius * sqrt(near.distances[n]) < core_radius ||
                 fabs(nu->masses[pair[!second]]) < wing_share * rivals[count].strength;
    }
    qsort(rivals, count, sizeof *rivals, by_falling_strength);
    for (const rivalry *r = rivals; r < rivals + count; r++)
        if (nu->masses[r->stronger] != 0)
            nu->masses[r->weaker] = 0;
    cpgd__measure_filter(&m.problem, nu, NULL);
    return CPGD_OK;
}

/* Two halves that part along a direction change R as J' bends along it. */
cpgd_status cpgd__joint_split(model_family *family, joint_fit *fit)
{
    SCOPED(cpgd__member_close) member m = {0};
    TRY(cpgd__member_open(family, fit->parameters, &m));
    worker *w = &m.worker;
    measure *nu = &fit->nu;
    const size_t c = m.problem.coordinates, d = m.problem.dimension, atoms = nu->count;
    TRY(cpgd__measure_reserve(&m.problem, nu, 2 * atoms));
    TRY(cpgd__refresh(w, nu));
    local at = atoms_of(nu);
    TRY(cpgd__local_whole_frames(w, &at));
    TRY(cpgd__local_hessians(w, nu->g, &at));
    SCRATCH(w->scratch, double, bends, atoms * d);
    SCRATCH(w->scratch, double, moves, 4 * c);
    double least = 0, *points = moves + 2 * c;
    for (size_t i = 0; i < atoms; i++) {
        TRY(cpgd__eigen(w->scratch, d, at.hessians + i * d * d, bends + i * d));
        least = fmin(least, bends[i * d]);
    }
    for (size_t i = 0; i < atoms; i++) {
        if (!(bends[i * d] < split_share * least))
            continue;
        cpgd__local_vector(&m.problem, &at, i, at.hessians + i * d * d, moves);
        for (size_t k = 0; k < c; k++) {
            moves[k] *= split_distance, moves[c + k] = -moves[k];
            points[k] = points[c + k] = nu->points[i * c + k];
        }
        TRY(on_manifold(w, RETRACT, 2, moves, points));
        COPY(nu->points + i * c, points, c);
        nu->masses[i] /= 2;
        TRY(cpgd__measure_append(&m.problem, nu, points + c, nu->masses[i]));
    }
    return CPGD_OK;
}
