/* A step is judged cluster by cluster, by the gradients at its two ends; J has the last word. */
#include "step/newton.h"

#include "evaluate/elimination.h"
#include "evaluate/span.h"
#include "search/search.h"
#include "simd/dense.h"
#include "step/clusters.h"
#include "step/focus.h"

enum { MOST_DENSE_UNKNOWNS = 4096, MOST_ATTEMPTS = 16, MOST_CORRECTIONS = 6 };

/* Where nothing can be proved, Newton's accuracy is not worth a larger factorisation. */
enum { MOST_UNPROVED_UNKNOWNS = 128 };

static const double first_damping = 1e-3, most_damping = 1e6;
/* Where blaming clusters does not help, all are damped: by this factor, and at least by a floor
 * that rises steeply with the attempts. */
static const double tighten = 4, first_floor = 1e-12, floor_growth = 30;
static const double first_accuracy = 1e-5, best_accuracy = 1e-15, accuracy_gain = 100; /* of K */

/* A step takes the unsettled atoms and those that interact this much with them, or if the first are
 * more than this share, all. */
static const double active_tolerance = 1e-2, active_share = 0.7;
static const double longest_move = 0.7; /* in resolutions, beyond which phi is far from linear */
static const double least_left = 0.1;   /* of a mass, by which a dying atom's move is divided */
/* If the cluster that matters has failed, another attempt is cheaper than another step. So early
 * attempts must gain this share of what was predicted. */
static const double wanted_share = 0.01;

/* Clusters trade the fall in J among them, so a verdict on each may blame the innocent. A few atoms
 * are judged as one where K is dense, and more from a stiffness at which trade exceeds the gain. */
enum { DENSE_JOINT_ATOMS = 96, STIFF_JOINT_ATOMS = 256 };
static const double joint_stiffness = 300;

enum { WALL_HALVINGS = 30 };
/* A step is cut where an inequality turns the slope at its end to this many times the first, less
 * one. The share of it that counts as short must still change J by more than rounding. */
static const double overshoot = 1.5, short_share = 0x1p-12, visible_fall = 1e3;

typedef struct step_search {
    measure *nu, *trial;
    quadratic model;
    clusters clusters;
    size_t *atoms;       /* the index in `nu` of each atom of the model */
    double *moves;       /* [atoms][coordinates] */
    double *uncorrected; /* the model's step, as it first was */
    double stiffness;
} step_search;

bool cpgd__newton_fits(const worker *w, size_t atoms)
{
    const bool provable = cpgd__proof_kind(w) != CPGD_CERTIFICATE_NONE;
    const problem p = cpgd__can_eliminate(w, atoms) ? base_problem(w->problem) : *w->problem;
    return is_second_order(&p) &&
           (w->space->is_sparse ||
            atoms * (p.dimension + 1) <= (provable ? MOST_DENSE_UNKNOWNS : MOST_UNPROVED_UNKNOWNS));
}

static cpgd_status gather(worker *w, const step_search *s, size_t width, const double *all,
                          double **out)
{
    TAKE(w->scratch, *out, s->model.system.at.count * width);
    for (size_t i = 0; i < s->model.system.at.count; i++)
        for (size_t k = 0; k < width; k++)
            (*out)[i * width + k] = all[s->atoms[i] * width + k];
    return CPGD_OK;
}

static cpgd_status build_model(worker *w, step_search *s, const local *all, const newton_run *run)
{
    const measure *nu = s->nu;
    const size_t c = w->problem->coordinates, d = w->problem->dimension;
    local *at = &s->model.system.at;
    SCRATCH(w->scratch, bool, active, nu->count);
    TAKE(w->scratch, s->atoms, nu->count);
    TRY(cpgd__mark_unsettled(w, nu, all, run->target, active_tolerance, active_share, active));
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
    at->is_diagonal = all->is_diagonal;
    for (size_t i = 0; i < at->count; i++)
        s->model.damping[i] = s->model.damping[i] > 0 ? s->model.damping[i] : first_damping;
    return cpgd__quadratic_build(w, nu, variation, run->accuracy, &s->model);
}

/* Sets and evaluates `trial`: the chosen step of every cluster. */
static cpgd_status take_step(worker *w, step_search *s)
{
    const problem *p = w->problem;
    const newton_system *m = &s->model.system;
    const size_t c = p->coordinates, q = m->width;
    TRY(cpgd__check_time(w));
    TRY(cpgd__measure_copy(p, s->trial, s->nu));
    SCRATCH(w->scratch, double, points, m->at.count * c);
    for (size_t i = 0; i < m->at.count; i++) {
        const choice chosen = verdict_on(&s->clusters, i)->choice;
        const double *step = (chosen == UNCORRECTED ? s->uncorrected : m->step) + i * q;
        const double mass = m->at.signs[i];
        const bool stays = chosen == WITHDRAWN;
        const double new_mass = stays ? fabs(mass) : MAX(fabs(mass) + step[0], 0);
        const double divisor =
            stays || new_mass == 0 ? INFINITY : MAX(least_left * fabs(mass), new_mass);
        cpgd__system_move(p, m, i, step, divisor, longest_move, s->moves + i * c);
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
        if (scaled_norm(w, points + e) < 2 * scaled_norm(w, s->moves + e))
            COPY(s->moves + e, points + e, c);
    DENSE->add_scaled(term_count(p), 1, m->step + m->at.count * q, s->trial->coefficients);
    return cpgd__evaluate(w, s->trial);
}

/* Each cluster's fall in J, by the trapezoid rule along the step. That rule is
 * exact for a quadratic, and still sees a change that is lost in the rounding of J. */
static cpgd_status assess(worker *w, step_search *s)
{
    const newton_system *m = &s->model.system;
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
static cpgd_status correct(worker *w, step_search *s, double rounding)
{
    double rise = s->trial->objective - s->nu->objective;
    COPY(s->uncorrected, s->model.system.step, s->model.system.length);
    for (size_t i = 0; i < s->clusters.atoms; i++)
        s->clusters.of[i].uncorrected = rise > 0 ? 0 : s->clusters.of[i].achieved;
    for (int corrections = 0; corrections < MOST_CORRECTIONS; corrections++) {
        const double before = rise;
        TRY(cpgd__quadratic_correct(w, s->trial->g, s->trial->level, &s->model));
        TRY(take_step(w, s));
        TRY(assess(w, s));
        rise = s->trial->objective - s->nu->objective;
        if (rise <= rounding || rise > before / 2)
            break;
    }
    return CPGD_OK;
}

static void scale_step(quadratic *m, double factor)
{
    for (size_t e = 0; e < m->system.length; e++) {
        m->system.step[e] *= factor;
        m->image[e] *= factor;
    }
}

/* The model knows nothing of an inequality that the step brings into force. So the step is cut to
 * the minimum along it of the true loss at the fit's linear change, which a very short step shows.
 * Damping would cure that too, but would also slow the steps to come. */
static cpgd_status stop_at_walls(worker *w, step_search *s, bool *is_cut)
{
    quadratic *m = &s->model;
    const size_t n = w->problem->features, length = m->system.length;
    const double fall = -DENSE->dot(length, m->system.step, m->system.gradient);
    double bend = DENSE->dot(length, m->system.step, m->image), of_loss, first_slope, slope;
    scale_step(m, short_share);
    TRY(take_step(w, s));
    scale_step(m, 1 / short_share);
    SCRATCH(w->scratch, double, change, n);
    for (size_t k = 0; k < n; k++)
        change[k] = (s->trial->f[k] - s->nu->f[k]) / short_share;
    span line = {1, s->nu->f, .directions = {change}};
    TRY(cpgd__span_open(w, &line));
    TRY(cpgd__span_loss(w, &line, &(double){0}, &(double){0}, &first_slope));
    TRY(cpgd__span_bends(w, &line, &of_loss));
    bend = MAX(bend - of_loss, 0);
    double low = 0, high = 1;
    for (int halvings = 0; halvings < WALL_HALVINGS && low < 1; halvings++) {
        const double t = halvings ? (low + high) / 2 : 1;
        TRY(cpgd__span_loss(w, &line, &t, &(double){0}, &slope));
        *(slope - first_slope + t * bend <= (halvings ? 1 : overshoot) * fall ? &low : &high) = t;
    }
    *is_cut = low < 1;
    scale_step(m, high);
    return CPGD_OK;
}

static cpgd_status attempt(worker *w, step_search *s, bool choosy, bool *accepted)
{
    const double rounding = s->nu->rounding;
    TRY(cpgd__quadratic_solve(&s->model));
    cpgd__predict(&s->model, &s->clusters);
    bool is_cut = false;
    TRY(w->problem->loss->has_walls && s->clusters.predicted > visible_fall * rounding
            ? stop_at_walls(w, s, &is_cut)
            : CPGD_OK);
    if (is_cut) {
        TRY(take_step(w, s));
        *accepted = s->trial->objective < s->nu->objective;
        if (*accepted)
            return CPGD_OK;
        cpgd__predict(&s->model, &s->clusters);
    }
    TRY(take_step(w, s));
    TRY(assess(w, s));
    const bool corrected = !is_cut && cpgd__misses(&s->clusters, s->stiffness > GREAT_STIFFNESS);
    if (corrected)
        TRY(correct(w, s, rounding));
    double by_gradients;
    const bool changed = cpgd__choose_steps(&s->clusters, corrected, &by_gradients);
    const double wanted = choosy ? wanted_share * s->clusters.predicted : 0;
    if (changed && by_gradients > wanted)
        TRY(take_step(w, s));
    const double fall = s->nu->objective - s->trial->objective;
    *accepted =
        fall > MAX(rounding, wanted) || (fall >= -rounding && by_gradients > MAX(wanted, 0));
    cpgd__adapt_damping(&s->clusters, *accepted, rounding, s->model.damping);
    return CPGD_OK;
}

static bool is_one_cluster(const worker *w, const step_search *s)
{
    const size_t count = s->model.system.at.count;
    if (w->problem->total_mass > 0) /* what one gains, another must give */
        return true;
    if (s->stiffness > joint_stiffness)
        return count <= STIFF_JOINT_ATOMS;
    return s->stiffness > 0 && !w->space->is_sparse && count <= DENSE_JOINT_ATOMS;
}

static cpgd_status find_step(worker *w, step_search *s, bool *accepted)
{
    const size_t count = s->model.system.at.count;
    double *damping = s->model.damping;
    TRY(cpgd__find_clusters(w->scratch, &s->model, is_one_cluster(w, s), &s->clusters));
    TAKE(w->scratch, s->moves, count * w->problem->coordinates);
    TAKE(w->scratch, s->uncorrected, s->model.system.length);
    for (int attempts = 0; attempts < MOST_ATTEMPTS && !*accepted; attempts++) {
        const arena_mark mark = mark_of(w->scratch);
        const cpgd_status status = attempt(w, s, attempts < MOST_ATTEMPTS / 2, accepted);
        cpgd__release(w->scratch, mark);
        if (!is_refusal(status))
            TRY(status);
        for (size_t i = 0; i < count && !*accepted && (attempts || is_refusal(status)); i++)
            damping[i] = fmax(fmax(damping[i], fmin(tighten * damping[i], 1)),
                              first_floor * pow(floor_growth, attempts));
    }
    return CPGD_OK;
}

cpgd_status cpgd__newton_step(worker *w, newton *self, measure *nu, measure *trial, newton_run *run)
{
    const arena_mark mark = mark_of(w->scratch);
    local all = atoms_of(nu);
    TRY(cpgd__local_frames(w, &all));
    if (run->masses_only) {
        ZERO(all.frames, nu->count * w->problem->dimension * w->problem->coordinates);
        ZERO(all.slopes, nu->count * w->problem->dimension);
    }
    run->moved = false;
    run->violation = 0;
    for (size_t i = 0; i < nu->count; i++)
        run->violation = fmax(run->violation, cpgd__violation(w->problem, nu, &all, i));
    if (run->violation > run->target) {
        step_search s = {nu, trial, .model.system.matrix = &self->matrix,
                         .stiffness = run->stiffness};
        run->accuracy = run->accuracy > 0 ? run->accuracy : first_accuracy;
        TRY(build_model(w, &s, &all, run));
        TRY(find_step(w, &s, &run->moved));
        if (s.model.system.factor.negative)
            run->accuracy = MAX(run->accuracy / accuracy_gain, best_accuracy);
        for (size_t i = 0; i < s.model.system.at.count && run->moved; i++)
            trial->damping[s.atoms[i]] = MIN(s.model.damping[i], most_damping);
        if (run->moved)
            measure_swap(nu, trial);
        w->own->counts[CPGD_COUNT_NEWTON_STEPS]++;
    }
    cpgd__release(w->scratch, mark);
    return CPGD_OK;
}
