/* Each cluster of strongly coupled atoms has its own damping and is judged on its own, by the
 * gradients at both ends of the step. One hard cluster then holds back no other, and the number of
 * steps hardly grows with the number of atoms. J itself has the last word. */
#include "step/newton.h"

#include "problem/interaction.h"
#include "problem/neighbours.h"
#include "problem/resolution.h"
#include "problem/terms.h"
#include "search/proof.h"
#include "search/valleys.h"
#include "simd/dense.h"
#include "step/quadratic.h"

enum { MOST_DENSE_UNKNOWNS = 4096, MOST_ATTEMPTS = 16, MOST_CORRECTIONS = 6 };

static const double first_damping = 1e-3;

typedef struct newton {
    measure *nu, *trial;
    quadratic model;
    size_t *atoms;                /* the index in `nu` of each atom of the model */
    size_t *cluster;              /* the first atom of each atom's cluster */
    double *moves;                /* [atoms][coordinates] */
    double *predicted, *achieved; /* falls in J, summed at the first atom of each cluster */
    double *extent;               /* likewise: the squared length of the step */
    bool *withdrawn;              /* likewise: the cluster stays where it was */
} newton;

bool cpgd__newton_fits(const problem *p, size_t atoms)
{
    /* Where nothing can be proved, Newton's accuracy is not worth a large factorisation. */
    const size_t most = cpgd__proof_kind(p) == CPGD_CERTIFICATE_NONE ? 128 : MOST_DENSE_UNKNOWNS;
    return is_second_order(p) && (is_local(p) || atoms * (p->dimension + 1) <= most);
}

static double violation_of(const measure *nu, const local *all, size_t d, size_t i)
{
    double worst = fabs(nu->variation[i]);
    for (size_t a = 0; a < d; a++)
        worst = MAX(worst, fabs(all->slopes[i * d + a]));
    return worst;
}

/* Marks the atoms that violate the target, and those that their moves would disturb. */
static cpgd_status mark_active(worker *w, const measure *nu, const local *all, double target,
                               bool *active)
{
    const problem *p = w->problem;
    SCRATCH(&w->scratch, bool, violates, nu->count);
    SCRATCH(&w->scratch, double, radii, p->coordinates);
    size_t count = 0;
    for (size_t i = 0; i < nu->count; i++) {
        active[i] = violates[i] = violation_of(nu, all, p->dimension, i) > 0.3 * target;
        count += active[i];
    }
    if (!is_local(p) || 10 * count > 7 * nu->count) {
        memset(active, true, nu->count);
        return CPGD_OK;
    }
    neighbours near;
    TRY(cpgd__reach(w, 1e-2, radii));
    TRY(cpgd__neighbours(w, nu->count, nu->points, radii, &near));
    for (size_t e = 0; e < 2 * near.count; e++)
        active[near.pairs[e]] |= violates[near.pairs[e ^ 1]];
    return CPGD_OK;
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
    TRY(mark_active(w, nu, all, step->target, active));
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

static size_t root_of(size_t *cluster, size_t i)
{
    while (cluster[i] != i)
        i = cluster[i] = cluster[cluster[i]];
    return i;
}

/* Whether any correlation in a block passes 0.4, given the diagonals of its row and its column. */
SIZED bool is_strong(size_t q, const double *block, const double *rows, const double *columns)
{
    double excess = 0;
    for (size_t a = 0; a < q; a++)
        for (size_t b = 0; b < q; b++)
            excess = MAX(excess, block[a * q + b] * block[a * q + b] - 0.16 * rows[a] * columns[b]);
    return excess > 0;
}

static cpgd_status find_clusters(worker *w, newton *s)
{
    const block_matrix *k = s->model.matrix;
    const size_t q = k->width, count = s->model.at.count;
    const double *own = s->model.own;
    TAKE(&w->scratch, s->cluster, count);
    for (size_t i = 0; i < count; i++)
        s->cluster[i] = i;
    for (size_t n = count; n < k->count && k->pairs[2 * n] < count; n++) {
        const size_t i = k->pairs[2 * n], j = k->pairs[2 * n + 1];
        if (WITH_WIDTH(is_strong, q, k->blocks + n * q * q, own + i * q, own + j * q)) {
            const size_t first = root_of(s->cluster, i), second = root_of(s->cluster, j);
            s->cluster[MAX(first, second)] = MIN(first, second);
        }
    }
    for (size_t i = 0; i < count; i++)
        s->cluster[i] = root_of(s->cluster, i);
    return CPGD_OK;
}

/* Sets and evaluates `trial`: the step of every cluster that is not withdrawn. */
static cpgd_status take_step(worker *w, newton *s)
{
    const problem *p = w->problem;
    const quadratic *m = &s->model;
    const size_t c = p->coordinates, q = m->width;
    TRY(cpgd__measure_copy(p, s->trial, s->nu));
    SCRATCH(&w->scratch, double, points, m->at.count *c);
    for (size_t i = 0; i < m->at.count; i++) {
        const double mass = m->at.signs[i], *step = m->step + i * q;
        const bool stays = s->withdrawn[s->cluster[i]];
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

/* Each cluster's fall in J: by the model, and by the trapezoid rule along the step. That rule is
 * exact for a quadratic, and still sees a change that is lost in the rounding of J. */
static cpgd_status assess(worker *w, newton *s)
{
    const quadratic *m = &s->model;
    const size_t c = w->problem->coordinates, count = m->at.count;
    double *points, *gradients;
    TRY(gather(w, s, c, s->trial->points, &points));
    TRY(gather(w, s, c, s->trial->gradients, &gradients));
    TRY(on_manifold(w, FLATTEN, count, points, gradients));
    ZERO(s->achieved, count);
    for (size_t i = 0; i < count; i++) {
        const size_t j = s->atoms[i];
        const double before = fabs(s->nu->masses[j]), after = fabs(s->trial->masses[j]);
        double rise = (s->nu->variation[j] + s->trial->variation[j]) * (after - before);
        for (size_t k = 0; k < c; k++)
            rise += (before * s->nu->gradients[j * c + k] + after * gradients[i * c + k]) *
                    s->moves[i * c + k];
        s->achieved[s->cluster[i]] -= rise / 2;
    }
    return CPGD_OK;
}

static void predict(newton *s)
{
    const quadratic *m = &s->model;
    ZERO(s->predicted, m->at.count);
    ZERO(s->extent, m->at.count);
    for (size_t i = 0, e = 0; i < m->at.count; i++)
        for (size_t a = 0; a < m->width; a++, e++) {
            s->predicted[s->cluster[i]] -= m->step[e] * (m->gradient[e] + m->image[e] / 2);
            s->extent[s->cluster[i]] += m->step[e] * m->step[e] * m->own[e];
        }
}

/* Whether a cluster that matters fell by much less than predicted. */
static bool falls_short(const newton *s)
{
    const double slight = 1e-3 * DENSE->largest(s->model.at.count, s->predicted);
    for (size_t i = 0; i < s->model.at.count; i++)
        if (s->predicted[i] - s->achieved[i] > 0.3 * fabs(s->predicted[i]) + slight)
            return true;
    return false;
}

/* Withdraws the clusters that raised J, if the others lower it; `kept` is their fall. */
static bool withdraw(newton *s, double *kept)
{
    bool any = false;
    *kept = 0;
    for (size_t i = 0; i < s->model.at.count; i++) {
        s->withdrawn[i] = s->predicted[i] - s->achieved[i] > 2 * fabs(s->predicted[i]);
        any |= s->withdrawn[i];
        *kept += s->withdrawn[i] ? 0 : s->achieved[i];
    }
    return any && *kept > 0;
}

/* A cluster that the model misled gets about enough damping to halve its step. After a step that
 * failed as a whole, so does one that did much better than predicted: the rule erred there. */
static void adapt_damping(newton *s, bool accepted)
{
    for (size_t i = 0; i < s->model.at.count; i++) {
        const size_t first = s->cluster[i];
        const double scale = fabs(s->predicted[first]);
        const double miss = s->predicted[first] - s->achieved[first];
        double *damping = &s->model.damping[i];
        if ((accepted ? miss : fabs(miss)) > 0.9 * scale)
            *damping = fmax(4 * *damping, fmin(2 * scale / s->extent[first], 1));
        else if (accepted)
            *damping = MAX(*damping / (miss < 0.5 * scale ? 5 : 1.5), 1e-14);
    }
}

static cpgd_status attempt(worker *w, newton *s, bool *accepted)
{
    const size_t count = s->model.at.count;
    const double rounding = cpgd__rounding(w->problem, s->nu);
    ZERO(s->withdrawn, count);
    cpgd__quadratic_solve(&s->model);
    predict(s);
    TRY(take_step(w, s));
    TRY(assess(w, s));
    double rise = INFINITY;
    for (int corrections = 0; corrections < MOST_CORRECTIONS; corrections++) {
        /* After the first, corrections go on only while they are bringing a rise in J down. */
        const double before = rise;
        rise = s->trial->objective - s->nu->objective;
        if (corrections ? rise <= rounding || rise > before / 2 : !falls_short(s))
            break;
        TRY(cpgd__quadratic_correct(w, s->trial->g, &s->model));
        TRY(take_step(w, s));
        TRY(assess(w, s));
    }
    double kept;
    if (withdraw(s, &kept))
        TRY(take_step(w, s));
    const double fall = s->nu->objective - s->trial->objective;
    *accepted = fall > rounding || (fall >= -rounding && kept > 0);
    adapt_damping(s, *accepted);
    return CPGD_OK;
}

static cpgd_status find_step(worker *w, newton *s, bool *accepted)
{
    const size_t count = s->model.at.count;
    TAKE(&w->scratch, s->moves, count * w->problem->coordinates);
    TAKE(&w->scratch, s->predicted, count);
    TAKE(&w->scratch, s->achieved, count);
    TAKE(&w->scratch, s->extent, count);
    TAKE(&w->scratch, s->withdrawn, count);
    cpgd_status status = CPGD_OK;
    for (int attempts = 0; attempts < MOST_ATTEMPTS && !*accepted; attempts++) {
        const arena_mark mark = mark_of(&w->scratch);
        status = attempt(w, s, accepted);
        cpgd__release(&w->scratch, mark);
        if (!is_refusal(status))
            TRY(status);
        for (size_t i = 0; i < count && !*accepted && (attempts || is_refusal(status)); i++)
            s->model.damping[i] = MAX(s->model.damping[i] * 4, 1e-12 * pow(30, attempts));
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
        step->violation = fmax(step->violation, violation_of(nu, &all, w->problem->dimension, i));
    if (step->violation > step->target) {
        newton s = {.nu = nu, .trial = trial};
        TRY(build_model(w, &s, &all, step));
        TRY(find_clusters(w, &s));
        TRY(find_step(w, &s, &step->moved));
        if (s.model.factor.negative)
            step->accuracy = MAX(step->accuracy / 100, 1e-15);
        for (size_t i = 0; i < s.model.at.count && step->moved; i++)
            trial->damping[s.atoms[i]] = MIN(s.model.damping[i], 1e3);
        if (step->moved)
            measure_swap(nu, trial);
        w->counts[CPGD_COUNT_NEWTON_STEPS]++;
    }
    cpgd__release(&w->scratch, mark);
    return CPGD_OK;
}
