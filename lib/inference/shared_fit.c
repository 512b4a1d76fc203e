/* Variable projection: the atoms are polished for each trial of the parameters, whose Gauss-Newton
 * step sees only the change of the fit that the atoms and terms cannot make up for. */
#include "inference/shared.h"

#include "evaluate/terms.h"
#include "linalg/blas.h"
#include "linalg/inverse.h"
#include "simd/dense.h"
#include "step/newton.h"
#include "step/system.h"

enum { MOST_STEPS = 20, MOST_HALVINGS = 8, POLISH_STEPS = 12, MOST_RESCALINGS = 3 };

static const double polished_share = 1e-3; /* of lambda, which is about three deviations of J' */
static const double accuracy = 1e-9; /* of K and of its ridge, since a difference is taken from it */

/* The share of the fit that a difference quotient changes, within a factor. That leaves eight digits
 * of a smooth phi, and three of one in single precision. */
static const double difference_share = 1e-4, difference_slack = 10;

static const double longest_step = 0.2;  /* as a share of the atoms' fit: the linear model's reach */
static const double settled_step = 0.05; /* in standard errors */
static const double exact_share = 1e-9;  /* of the fit: a step that settles data without noise */
static const double undetermined = 1e-7; /* the share of its own curvature that a direction keeps */

/* In resolutions. Atoms that imitate one source lie within the first of each other. Those that
 * imitate its wings lie within the second, and have less than this share of its mass. */
static const double core_radius = 2, wing_radius = 6, wing_share = 0.15;

static cpgd_status make_model(const model_family *family, const double *parameters,
                              cpgd_model **out)
{
    const problem *p = cpgd__problem_of(family->pattern);
    cpgd_model *made = NULL;
    TRY(cpgd__callback_status(family->make(family->user, parameters, &made), "the model's maker"));
    *out = made;
    if (!made)
        return FAIL(CPGD_ERROR_NUMERIC, "The model's maker did not write its output.");
    REQUIRE(made->coordinates == p->coordinates && made->features == p->features,
            "The model's maker gave %zu coordinates and %zu features, for a solver with %zu and %zu.",
            made->coordinates, made->features, p->coordinates, p->features);
    return CPGD_OK;
}

cpgd_status cpgd__family_solver(const model_family *family, const double *parameters,
                                cpgd_solver **out)
{
    OWNED(model) *model = NULL;
    TRY(make_model(family, parameters, &model));
    return cpgd__solver_like(family->pattern, model, out);
}

/* One member's problem without the penalty. It is not moved once it is open. */
typedef struct member {
    cpgd_solver *solver; /* if it is this one's own */
    problem problem;
    worker worker;
    newton newton;
    measure trial;
} member;

static void close_member(member *m)
{
    newton_free(&m->newton);
    cpgd__measure_free(&m->trial);
    cpgd_solver_free(m->solver);
}

static cpgd_status view_member(model_family *family, cpgd_solver *solver, member *m)
{
    m->problem = with_lambda(*cpgd__problem_of(solver), 0);
    m->worker = view_of(cpgd__caller(solver), &m->problem);
    m->worker.deadline = family->deadline;
    m->worker.stop = &family->stop;
    TRY(cpgd__check_time(&m->worker));
    return cpgd__resolve(&m->worker);
}

static cpgd_status open_member(model_family *family, const double *parameters, member *m)
{
    TRY(cpgd__family_solver(family, parameters, &m->solver));
    return view_member(family, m->solver, m);
}

/* Newton's equations of the atoms and terms, all free. */
static cpgd_status build_system(member *m, const measure *nu, bool walled, newton_system *s)
{
    worker *w = &m->worker;
    *s = (newton_system){atoms_of(nu), .matrix = &m->newton.matrix};
    TRY(walled ? cpgd__local_frames(w, &s->at) : cpgd__local_whole_frames(w, &s->at));
    TRY(cpgd__system_build(w, nu, nu->variation, accuracy, s));
    TRY(cpgd__system_plan(w, s));
    for (size_t e = 0; e < nu->count * s->width; e++) {
        s->held[e] = NAN;
        s->ridge[e] = accuracy * system_block(s, e / s->width)[e % s->width * (s->width + 1)];
        s->factor.diagonal[e] = s->ridge[e];
    }
    return CPGD_OK;
}

/* The noise under the atoms, whatever the estimate's model of it: the errors of the masses over
 * those for unit noise. Each counts by what it tells of a shape, which is its squared score. */
static cpgd_status measure_noise(member *m, const double *errors, joint_fit *fit)
{
    newton_system s;
    TRY(build_system(m, &fit->nu, false, &s));
    SCRATCH(m->worker.scratch, double, inverse, s.length * s.width);
    TRY(cpgd__inverse_diagonal(m->worker.scratch, &s.factor, inverse));
    double sum = 0, total = 0;
    for (size_t i = 0; i < fit->nu.count; i++) {
        const double unit = sqrt(inverse[i * s.width * s.width]);
        if (unit > 0 && isfinite(errors[i])) {
            const double weight = pow(fit->nu.masses[i] / unit, 2);
            sum += weight * pow(errors[i] / unit, 2), total += weight;
        }
    }
    fit->noise = total > 0 ? sqrt(sum / total) : fit->noise;
    return CPGD_OK;
}

cpgd_status cpgd__joint_start(model_family *family, cpgd_solver *solver,
                              const cpgd_estimate *estimate, joint_fit *fit)
{
    SCOPED(close_member) member m = {0};
    TRY(view_member(family, solver, &m));
    const size_t atoms = cpgd_estimate_size(estimate, CPGD_ESTIMATE_MASSES);
    const size_t c = m.problem.coordinates;
    SCRATCH(m.worker.scratch, double, masses, atoms * (c + 2));
    double *errors = masses + atoms, *points = errors + atoms;
    TRY(cpgd_estimate_get(estimate, CPGD_ESTIMATE_MASSES, atoms, masses));
    TRY(cpgd_estimate_get(estimate, CPGD_ESTIMATE_MASS_ERRORS, atoms, errors));
    TRY(cpgd_estimate_get(estimate, CPGD_ESTIMATE_POINTS, atoms * c, points));
    TRY(cpgd_estimate_get(estimate, CPGD_ESTIMATE_NOISE, 1, &fit->noise));
    fit->lambda = cpgd_lambda(solver);
    TRY(cpgd__measure_copy(&m.problem, &fit->nu, cpgd__measure_of(solver)));
    fit->nu.count = 0;
    for (size_t i = 0; i < atoms; i++)
        TRY(cpgd__measure_append(&m.problem, &fit->nu, points + i * c, masses[i]));
    TRY(cpgd__refresh(&m.worker, &fit->nu));
    return atoms ? measure_noise(&m, errors, fit) : CPGD_OK;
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
    SCOPED(close_member) member m = {0};
    TRY(open_member(family, fit->parameters, &m));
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

static cpgd_status polish(member *m, joint_fit *fit)
{
    newton_run run = {polished_share * fit->lambda, .steps = POLISH_STEPS};
    fit->nu.evaluated = false;
    TRY(cpgd__refresh(&m->worker, &fit->nu));
    TRY(fit->nu.count ? cpgd__polish(&m->worker, &m->newton, &fit->nu, &m->trial, &run) : CPGD_OK);
    return cpgd__refresh(&m->worker, &fit->nu);
}

static cpgd_status forward_at(const model_family *family, const joint_fit *fit, size_t j,
                              double value, double *f)
{
    double parameters[MOST_SHARED];
    COPY(parameters, fit->parameters, family->count);
    parameters[j] = value;
    OWNED(model) *model = NULL;
    TRY(make_model(family, parameters, &model));
    return cpgd_model_forward(model, fit->nu.count, fit->nu.points, fit->nu.masses, f);
}

/* The derivative of the atoms' part of the fit, `own`, by parameter j. The step starts from the
 * parameter's size, and is scaled to what it does to the fit. */
static cpgd_status differentiate(const model_family *family, member *m, const joint_fit *fit,
                                 size_t j, const double *own, double *slope)
{
    const size_t n = m->problem.features;
    const double value = fit->parameters[j], range = family->upper[j] - family->lower[j];
    const double size = value != 0 ? fmin(fabs(value), range) : isfinite(range) ? range : 1;
    double step = difference_share * size;
    ZERO(slope, n);
    SCRATCH(m->worker.scratch, double, below, n);
    for (int turn = 0; turn < MOST_RESCALINGS && range > 0; turn++) {
        const double low = fmax(value - step, family->lower[j]);
        const double high = fmin(value + step, family->upper[j]);
        TRY(forward_at(family, fit, j, high, slope));
        TRY(forward_at(family, fit, j, low, below));
        for (size_t k = 0; k < n; k++)
            slope[k] = high > low ? (slope[k] - below[k]) / (high - low) : 0;
        const double excess = step * DENSE->largest(n, slope) / DENSE->largest(n, own) / difference_share;
        if (!(excess > 0) || (excess < difference_slack && excess > 1 / difference_slack))
            break;
        step /= fmax(excess, difference_share);
    }
    return CPGD_OK;
}

/* R as a function of the parameters alone, to second order. */
typedef struct profile {
    size_t count;
    double gradient[MOST_SHARED];
    double hessian[MOST_SHARED][MOST_SHARED];
    double plain[MOST_SHARED][MOST_SHARED]; /* the same if the atoms were known */
    double energy;                          /* of the atoms' fit, in the same metric */
} profile;

/* Sets row j and column j up to the diagonal. `couplings` are those of each slope to the atoms. */
static cpgd_status add_parameter(member *m, const measure *nu, newton_system *s, size_t j,
                                 const double *slopes, double *couplings, profile *out)
{
    worker *w = &m->worker;
    const size_t n = m->problem.features;
    SCRATCH(w->scratch, double, image, n);
    TRY(cpgd__loss_hessian_times(m->problem.loss, w->scratch, nu->f, nu->g, slopes + j * n, image));
    newton_system own = *s;
    own.gradient = couplings + j * s->length;
    ZERO(own.gradient, s->length);
    TRY(cpgd__local_adjoint(w, &s->at, nu->count, image, own.gradient));
    TRY(m->problem.terms ? cpgd__terms_transpose(w, image, own.gradient + nu->count * s->width)
                         : CPGD_OK);
    TRY(cpgd__system_solve(&own));
    s->factor = own.factor;
    out->gradient[j] =
        DENSE->dot(n, slopes + j * n, nu->g) + DENSE->dot(s->length, own.step, s->gradient);
    for (size_t i = 0; i <= j; i++) {
        out->plain[i][j] = out->plain[j][i] = DENSE->dot(n, slopes + i * n, image);
        out->hessian[i][j] = out->hessian[j][i] =
            out->plain[i][j] + DENSE->dot(s->length, own.step, couplings + i * s->length);
    }
    return CPGD_OK;
}

static cpgd_status find_profile(const model_family *family, member *m, const joint_fit *fit,
                                profile *out)
{
    worker *w = &m->worker;
    const measure *nu = &fit->nu;
    const size_t n = m->problem.features;
    *out = (profile){.count = family->count};
    if (!nu->count)
        return CPGD_OK;
    newton_system s;
    TRY(build_system(m, nu, true, &s));
    SCRATCH(w->scratch, double, own, 2 * n);
    SCRATCH(w->scratch, double, slopes, family->count * n);
    SCRATCH(w->scratch, double, couplings, family->count * s.length);
    TRY(cpgd_model_forward(m->problem.model, nu->count, nu->points, nu->masses, own));
    TRY(cpgd__loss_hessian_times(m->problem.loss, w->scratch, nu->f, nu->g, own, own + n));
    out->energy = DENSE->dot(n, own, own + n);
    for (size_t j = 0; j < family->count; j++) {
        TRY(cpgd__check_time(w));
        TRY(differentiate(family, m, fit, j, own, slopes + j * n));
        TRY(add_parameter(m, nu, &s, j, slopes, couplings, out));
    }
    return CPGD_OK;
}

/* Newton's step in the parameters that are not `held`, and their errors. It leaves out the
 * directions that the atoms can imitate, whose parameters get infinite errors. */
static cpgd_status solve_profile(arena *scratch, const profile *p, const bool *held, double *step,
                                 double *errors)
{
    const size_t n = p->count;
    double scales[MOST_SHARED], vectors[MOST_SHARED * MOST_SHARED], values[MOST_SHARED];
    for (size_t j = 0; j < n; j++)
        scales[j] = p->plain[j][j] > 0 && !held[j] ? 1 / sqrt(p->plain[j][j]) : 0;
    for (size_t e = 0; e < n * n; e++)
        vectors[e] = scales[e / n] * p->hessian[e / n][e % n] * scales[e % n];
    TRY(cpgd__eigen(scratch, n, vectors, values));
    ZERO(step, n);
    ZERO(errors, n);
    for (size_t k = 0; k < n; k++) {
        const double *v = vectors + k * n;
        double slope = 0;
        for (size_t j = 0; j < n; j++)
            slope += v[j] * scales[j] * p->gradient[j];
        for (size_t j = 0; j < n; j++)
            if (values[k] > undetermined) {
                step[j] -= scales[j] * v[j] * slope / values[k];
                errors[j] = hypot(errors[j], scales[j] * v[j] / sqrt(values[k]));
            } else if (v[j] * v[j] > undetermined) {
                errors[j] = INFINITY;
            }
    }
    return CPGD_OK;
}

/* Sets the fit's errors, and a step that pushes through no bound. `*share` is how much of it to
 * try, which is 0 once it is too short to matter. */
static cpgd_status choose_step(const model_family *family, member *m, joint_fit *fit, double *step,
                               double *share)
{
    profile p;
    bool held[MOST_SHARED] = {0};
    double unused[MOST_SHARED], change = 0;
    TRY(find_profile(family, m, fit, &p));
    TRY(solve_profile(m->worker.scratch, &p, held, step, fit->errors));
    for (size_t turn = 0; turn < p.count; turn++)
        for (size_t j = 0; j < p.count; j++)
            if (step[j] != 0 &&
                fit->parameters[j] == (step[j] < 0 ? family->lower : family->upper)[j]) {
                held[j] = true;
                TRY(solve_profile(m->worker.scratch, &p, held, step, unused));
            }
    for (size_t j = 0; j < p.count; j++) {
        change += step[j] * short_dot(p.count, p.plain[j], step);
        fit->errors[j] = family->lower[j] < family->upper[j] ? fit->errors[j] : 0;
    }
    const double gain = sqrt(fmax(-short_dot(p.count, step, p.gradient), 0));
    const bool matters = gain > settled_step * fit->noise && gain > exact_share * sqrt(p.energy);
    *share = matters ? fmin(1, longest_step * sqrt(p.energy / change)) : 0;
    return CPGD_OK;
}

static void free_fit(joint_fit *fit)
{
    cpgd__measure_free(&fit->nu);
}

/* Polishes `fit`, and unless its R is then above `ceiling`, chooses its next step. */
static cpgd_status visit(model_family *family, joint_fit *fit, double ceiling, double *step,
                         double *share)
{
    SCOPED(close_member) member m = {0};
    TRY(open_member(family, fit->parameters, &m));
    TRY(polish(&m, fit));
    return fit->nu.objective < ceiling ? choose_step(family, &m, fit, step, share) : INFEASIBLE;
}

/* Takes the step, or a half of it and so on, and sets the next. */
static cpgd_status advance(model_family *family, joint_fit *fit, double *step, double *share)
{
    SCOPED(free_fit) joint_fit trial = {.lambda = fit->lambda, fit->noise};
    double next[MOST_SHARED];
    for (int halvings = 0; halvings < MOST_HALVINGS; halvings++) {
        for (size_t j = 0; j < family->count; j++)
            trial.parameters[j] = fmin(fmax(fit->parameters[j] + ldexp(*share, -halvings) * step[j],
                                            family->lower[j]), family->upper[j]);
        TRY(cpgd__measure_copy(cpgd__problem_of(family->pattern), &trial.nu, &fit->nu));
        const cpgd_status status = visit(family, &trial, fit->nu.objective, next, share);
        if (is_refusal(status))
            continue;
        TRY(status);
        const joint_fit before = *fit;
        *fit = trial, trial = before;
        COPY(step, next, family->count);
        return CPGD_OK;
    }
    *share = 0;
    return CPGD_OK;
}

cpgd_status cpgd__joint_minimise(model_family *family, joint_fit *fit)
{
    double step[MOST_SHARED], share;
    TRY(visit(family, fit, INFINITY, step, &share));
    for (int turn = 0; turn < MOST_STEPS && share > 0; turn++)
        TRY(advance(family, fit, step, &share));
    return CPGD_OK;
}
