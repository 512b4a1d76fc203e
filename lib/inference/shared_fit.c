/* Variable projection: the atoms are polished for each trial of the parameters, whose Gauss-Newton
 * step sees only the change of the fit that the atoms and terms cannot make up for. */
#include "inference/shared.h"

#include "evaluate/terms.h"
#include "linalg/blas.h"
#include "simd/dense.h"

enum { MOST_STEPS = 20, MOST_HALVINGS = 8, MOST_RESCALINGS = 3 };

/* The share of the fit that a difference quotient changes, within a factor. That leaves eight
 * digits of a smooth phi, and three of one in single precision. */
static const double difference_share = 1e-4, difference_slack = 10;

static const double longest_step = 0.2; /* as a share of the atoms' fit: the linear model's reach */
static const double settled_step = 0.05; /* in standard errors */
static const double exact_share = 1e-9;  /* of the fit: a step that settles data without noise */
static const double undetermined = 1e-7; /* the share of its own curvature that a direction keeps */

static cpgd_status forward_at(const model_family *family, const joint_fit *fit, size_t j,
                              double value, double *f)
{
    double parameters[MOST_SHARED];
    COPY(parameters, fit->parameters, family->count);
    parameters[j] = value;
    OWNED(model) *model = NULL;
    TRY(cpgd__family_model(family, parameters, &model));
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
        const double excess =
            step * DENSE->largest(n, slope) / DENSE->largest(n, own) / difference_share;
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
    TRY(cpgd__member_system(m, nu, &s));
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
    /* The noise was measured with a misfit that these steps remove, and R shows how far. */
    const double noise =
        fmin(fit->noise, sqrt(2 * fabs(fit->nu.objective) / (double)m->problem.features));
    const bool matters = gain > settled_step * noise && gain > exact_share * sqrt(p.energy);
    *share = matters ? fmin(1, longest_step * sqrt(p.energy / change)) : 0;
    return CPGD_OK;
}

/* Polishes `fit`, and unless its R is then above `ceiling`, chooses its next step. */
static cpgd_status visit(model_family *family, joint_fit *fit, double ceiling, double *step,
                         double *share)
{
    SCOPED(cpgd__member_close) member m = {0};
    TRY(cpgd__member_open(family, fit->parameters, &m));
    TRY(cpgd__member_polish(&m, fit->lambda, &fit->nu));
    return fit->nu.objective < ceiling ? choose_step(family, &m, fit, step, share) : INFEASIBLE;
}

/* Takes the step, or a half of it and so on, and sets the next. */
static cpgd_status advance(model_family *family, joint_fit *fit, double *step, double *share)
{
    SCOPED(joint_fit_free) joint_fit trial = {.lambda = fit->lambda, fit->threshold, fit->noise};
    double next[MOST_SHARED] = {0};
    for (int halvings = 0; halvings < MOST_HALVINGS; halvings++) {
        for (size_t j = 0; j < family->count; j++)
            trial.parameters[j] = fmin(
                fmax(fit->parameters[j] + ldexp(*share, -halvings) * step[j], family->lower[j]),
                family->upper[j]);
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
    double step[MOST_SHARED] = {0}, share = 0;
    TRY(visit(family, fit, INFINITY, step, &share));
    for (int turn = 0; turn < MOST_STEPS && share > 0; turn++)
        TRY(advance(family, fit, step, &share));
    return CPGD_OK;
}
