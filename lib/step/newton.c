/* A step is judged cluster by cluster, by the gradients at its two ends; J has the last word. */
#include "step/newton.h"

#include "evaluate/interaction.h"
#include "evaluate/resolution.h"
#include "problem/terms.h"
#include "search/proof.h"
#include "search/valleys.h"
#include "simd/dense.h"
#include "step/clusters.h"
#include "step/focus.h"

enum { MOST_DENSE_UNKNOWNS = 4096, MOST_ATTEMPTS = 16, MOST_CORRECTIONS = 6 };

static const double first_damping = 1e-3;

typedef struct newton {
    measure *nu, *trial;
    quadratic model;
    clusters clusters;
    size_t *atoms;       /* the index in `nu` of each atom of the model */
    double *moves;       /* [atoms][coordinates] */
    double *uncorrected; /* the model's step, as it first was */
} newton;

bool cpgd__newton_fits(const problem *p, size_t atoms)
{
    /* Where nothing can be proved, Newton's accuracy is not worth a large factorisation. */
    const size_t most = cpgd__proof_kind(p) == CPGD_CERTIFICATE_NONE ? 128 : MOST_DENSE_UNKNOWNS;
    return is_second_order(p) && (is_local(p) || atoms * (p->dimension + 1) <= most);
}

static cpgd_status gather(worker *w, const newton *s, size_t width, const double *all, double **out)
{
    TAKE(&w->scratch, *out, s->model.at.count * width);
    for (size_t i = 0; i < s->model.at.count; i++)
        for (size_t k = 0; k < width; k++)
            (*out)[i * width + k] = all[s->atoms[i] * width + k];
    return CPGD_OK;
}

static cpgd_status build_model(worker *w, newton *s, const local *all, const newton_step *step)
{
    const measure *nu = s->nu;
    const size_t c = w->problem->coordinates, d = w->problem->dimension;
    local *at = &s->model.at;
    SCRATCH(&w->scratch, bool, active, nu->count);
    TAKE(&w->scratch, s->atoms, nu->count);
    TRY(cpgd__mark_unsettled(w, nu, all, step->target, 1e-2, 0.7, active));
    for (size_t i = 0; i < nu->count; i++)
        if (active[i])
            s->atoms[at->count++] = i;
    double *points, *masses, *variation;
    TRY(gather(w, s, c, nu->points, &points));
    TRY(gather(w, s, 1, nu->masses, &masses));
    TRY(gather(w, s, 1, nu->variation, &variation));
    TRY(gather(w, s, 1, nu->damping, &s->model.damping));
    TRY(gather(w, s, d * c, all->frames, &at->frames));
    TRY(gather(w, s, d, all->slopes, &at->slopes));
    at->points = points;
    at->signs = masses;
    for (size_t i = 0; i < at->count; i++)
        s->model.damping[i] = s->model.damping[i] > 0 ? s->model.damping[i] : first_damping;
    return cpgd__quadratic_build(w, nu, variation, step->accuracy, &s->model);
}

/* Sets and evaluates `trial`: the chosen step of every cluster. */
static cpgd_status take_step(worker *w, newton *s)
{
    const problem *p = w->problem;
    const quadratic *m = &s->model;
    const size_t c = p->coordinates, q = m->width;
    TRY(cpgd__measure_copy(p, s->trial, s->nu));
    SCRATCH(&w->scratch, double, points, m->at.count * c);
    for (size_t i = 0; i < m->at.count; i++) {
        const choice chosen = verdict_on(&s->clusters, i)->choice;
        const double *step = (chosen == UNCORRECTED ? s->uncorrected : m->step) + i * q;
        const double mass = m->at.signs[i];
        const bool stays = chosen == WITHDRAWN;
        const double new_mass = stays ? fabs(mass) : MAX(fabs(mass) + step[0], 0);
        double factor = stays ? 0 : move_per_unknown(mass, new_mass);
        const double length = factor * sqrt(DENSE->dot(q - 1, step + 1, step + 1));
        factor /= MAX(length / 0.7, 1);
        cpgd__local_vector(p, &m->at, i, step + 1, s->moves + i * c);
        for (size_t k = 0; k < c; k++)
            s->moves[i * c + k] *= factor;
        s->trial->masses[s->atoms[i]] = copysign(new_mass, mass);
    }
    if (!isfinite(DENSE->largest(m->length, m->step)))
        return INFEASIBLE;
    COPY(points, m->at.points, m->at.count * c);
    TRY(on_manifold(w, RETRACT, m->at.count, s->moves, points));
    for (size_t i = 0; i < m->at.count; i++)
        COPY(s->trial->points + s->atoms[i] * c, points + i * c, c);
    /* A wall may have cut a move short. A much longer one has only crossed an unknown seam. */
    TRY(on_manifold(w, DIFFERENCE, m->at.count, m->at.points, points));
    for (size_t e = 0; e < m->at.count * c; e += c)
        if (p->manifold->is_flat ||
            cpgd__scaled_norm(p, points + e) < 2 * cpgd__scaled_norm(p, s->moves + e))
            COPY(s->moves + e, points + e, c);
    DENSE->add_scaled(term_count(p), 1, m->step + m->at.count * q, s->trial->coefficients);
    return cpgd__evaluate(w, s->trial);
}

/* Each cluster's fall in J, by the trapezoid rule along the step. That rule is
 * exact for a quadratic, and still sees a change that is lost in the rounding of J. */
static cpgd_status assess(worker *w, newton *s)
{
    const quadratic *m = &s->model;
    const size_t c = w->problem->coordinates, count = m->at.count;
    double *points, *gradients;
    TRY(gather(w, s, c, s->trial->points, &points));
    TRY(gather(w, s, c, s->trial->gradients, &gradients));
    TRY(on_manifold(w, FLATTEN, count, points, gradients));
    for (size_t i = 0; i < count; i++)
        s->clusters.of[i].achieved = 0;
    for (size_t i = 0; i < count; i++) {
        const size_t j = s->atoms[i];
        const double before = fabs(s->nu->masses[j]), after = fabs(s->trial->masses[j]);
        double rise = (s->nu->variation[j] + s->trial->variation[j]) * (after - before);
        for (size_t k = 0; k < c; k++)
            rise += (before * s->nu->gradients[j * c + k] + after * gradients[i * c + k]) *
                    s->moves[i * c + k];
        verdict_on(&s->clusters, i)->achieved -= rise / 2;
    }
    return CPGD_OK;
}

/* The first correction is for any cluster that falls short. More follow only while they are
 * bringing a rise in J down. */
static cpgd_status correct(worker *w, newton *s, double rounding)
{
    double rise = s->trial->objective - s->nu->objective;
    COPY(s->uncorrected, s->model.step, s->model.length);
    for (size_t i = 0; i < s->clusters.atoms; i++)
        s->clusters.of[i].uncorrected = rise > 0 ? 0 : s->clusters.of[i].achieved;
    for (int corrections = 0; corrections < MOST_CORRECTIONS; corrections++) {
        const double before = rise;
        TRY(cpgd__quadratic_correct(w, s->trial->g, &s->model));
        TRY(take_step(w, s));
        TRY(assess(w, s));
        rise = s->trial->objective - s->nu->objective;
        if (rise <= rounding || rise > before / 2)
            break;
    }
    return CPGD_OK;
}

static cpgd_status attempt(worker *w, newton *s, bool choosy, bool *accepted)
{
    const double rounding = cpgd__rounding(w->problem, s->nu);
    cpgd__quadratic_solve(&s->model);
    cpgd__predict(&s->model, &s->clusters);
    TRY(take_step(w, s));
    TRY(assess(w, s));
    const bool corrected = cpgd__falls_short(&s->clusters);
    if (corrected)
        TRY(correct(w, s, rounding));
    double by_gradients;
    const bool changed = cpgd__choose_steps(&s->clusters, corrected, &by_gradients);
    /* If the cluster that matters has failed, another attempt is cheaper than another step. */
    const double wanted = choosy ? 0.01 * s->clusters.predicted : 0;
    if (changed && by_gradients > wanted)
        TRY(take_step(w, s));
    const double fall = s->nu->objective - s->trial->objective;
    *accepted =
        fall > MAX(rounding, wanted) || (fall >= -rounding && by_gradients > MAX(wanted, 0));
    cpgd__adapt_damping(&s->clusters, *accepted, rounding, s->model.damping);
    return CPGD_OK;
}

static cpgd_status find_step(worker *w, newton *s, bool *accepted)
{
    const size_t count = s->model.at.count;
    double *damping = s->model.damping;
    TRY(cpgd__find_clusters(&w->scratch, &s->model, &s->clusters));
    TAKE(&w->scratch, s->moves, count * w->problem->coordinates);
    TAKE(&w->scratch, s->uncorrected, s->model.length);
    for (int attempts = 0; attempts < MOST_ATTEMPTS && !*accepted; attempts++) {
        const arena_mark mark = mark_of(&w->scratch);
        const cpgd_status status = attempt(w, s, attempts < MOST_ATTEMPTS / 2, accepted);
        cpgd__release(&w->scratch, mark);
        if (!is_refusal(status))
            TRY(status);
        /* If blaming clusters did not help, all are damped, ever more steeply. */
        for (size_t i = 0; i < count && !*accepted && (attempts || is_refusal(status)); i++)
            damping[i] = fmax(fmax(damping[i], fmin(4 * damping[i], 1)), 1e-12 * pow(30, attempts));
    }
    return CPGD_OK;
}

cpgd_status cpgd__newton(worker *w, measure *nu, measure *trial, newton_step *step)
{
    const arena_mark mark = mark_of(&w->scratch);
    local all = {nu->count, nu->points, nu->masses, .gradients = nu->gradients};
    TRY(cpgd__local_frames(w, &all));
    if (step->masses_only) {
        ZERO(all.frames, nu->count * w->problem->dimension * w->problem->coordinates);
        ZERO(all.slopes, nu->count * w->problem->dimension);
    }
    step->moved = false;
    step->violation = 0;
    for (size_t i = 0; i < nu->count; i++)
        step->violation = fmax(step->violation, cpgd__violation(w->problem, nu, &all, i));
    if (step->violation > step->target) {
        newton s = {.nu = nu, .trial = trial};
        TRY(build_model(w, &s, &all, step));
        TRY(find_step(w, &s, &step->moved));
        if (s.model.factor.negative)
            step->accuracy = MAX(step->accuracy / 100, 1e-15);
        for (size_t i = 0; i < s.model.at.count && step->moved; i++)
            trial->damping[s.atoms[i]] = MIN(s.model.damping[i], 1e6);
        if (step->moved)
            measure_swap(nu, trial);
        w->counts[CPGD_COUNT_NEWTON_STEPS]++;
    }
    cpgd__release(&w->scratch, mark);
    return CPGD_OK;
}
