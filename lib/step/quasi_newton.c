/* A particle is a point of the cone, at the radius r = sqrt(|mass|). A vector holds one row for
 * each: a change of r, and then r times a move in resolutions. Masses need no constraint there, a
 * dying atom is a plain minimum at r = 0, and rows carry over from step to step as they are. */
#include "step/quasi_newton.h"

#include "evaluate/interaction.h"
#include "simd/dense.h"
#include "step/conic.h"
#include "step/preconditioner.h"

enum { MEMORY = 30, WINDOW = 10, MOST_TRIALS = 20, STEPS_TO_REGROUP = 30 };

/* The line search: Armijo's share of the promised fall, and the bounds on each shortening. */
static const double sufficient_fall = 1e-4, least_kept = 0.1, most_kept = 0.5;
static const double least_radius = 0.25; /* share that an atom keeps in one step, unless it dies */
static const double light_share = 0.1; /* of its J': an atom that adds less to it hardly matters */
static const double idle_violation = 0.9;  /* a window that leaves this share has not helped */
static const double quick_violation = 0.2; /* and one that leaves this has been quick */

/* Shares of lambda by which J' is taken to bend around an atom, and to restrain its mass. A guess
 * that is too soft costs less than one that is too stiff. */
static const double point_bending = 0.3, mass_bending = 0.005;

/* The vectors that are kept: the gradient, then pairs of a step and the change of gradient. */
enum { GRADIENT, PAIRS, VECTORS = PAIRS + 2 * (MEMORY + 1) };

typedef struct lbfgs {
    measure *nu, *trial;
    size_t width, stride; /* of a row, and from one vector to the next */
    double *vectors;      /* [VECTORS][stride] */
    size_t oldest, pairs; /* of the ring of pairs, which has one more place for the next */
    double curvatures[MEMORY + 1];
    double interaction;   /* a typical <phi, H phi>, with H the Hessian of R */
    double scale;         /* of the inverse of `guess` */
    double *bending;      /* [count][width]: what the bending of phi adds to the Hessian */
    size_t *groups;       /* [count]: labels */
    preconditioner guess; /* which is last in scratch memory, from this mark on: */
    arena_mark before_guess;
    double *normals; /* [count][coordinates]: what walls take from steepest descent */
    double *direction;
    bool masses_only, is_ungrouped;
} lbfgs;

static size_t length_of(const lbfgs *s)
{
    return s->nu->count * s->width;
}

static size_t place_of(const lbfgs *s, size_t pair)
{
    return (s->oldest + pair) % (MEMORY + 1);
}

static double *step_of(const lbfgs *s, size_t pair)
{
    return s->vectors + (PAIRS + 2 * place_of(s, pair)) * s->stride;
}

static double *change_of(const lbfgs *s, size_t pair)
{
    return step_of(s, pair) + s->stride;
}

/* With random signs, the interactions of different atoms cancel on average. */
static cpgd_status measure_interaction(worker *w, lbfgs *s)
{
    const measure *nu = s->nu;
    const arena_mark mark = mark_of(w->scratch);
    SCRATCH(w->scratch, double, image, w->problem->features);
    SCRATCH(w->scratch, double, masses, nu->count);
    generator random;
    cpgd__seed(&random, nu->count);
    for (size_t i = 0; i < nu->count; i++)
        masses[i] =
            copysign(sqrt(fabs(nu->masses[i]) / nu->total_mass), cpgd__uniform(&random) - 0.5);
    TRY(cpgd__curved_forward(w, nu, masses, image, &s->interaction));
    cpgd__release(w->scratch, mark);
    return CPGD_OK;
}

/* Takes from one atom's move the part along which a wall holds it. Axes with walls of their own
 * are held one by one, so that an edge of a box stays free. */
static void hold_at_wall(const problem *p, const double *normal, double *move)
{
    double along = 0, squares = 0;
    for (size_t k = 0; k < p->coordinates; k++) {
        if (p->manifold->axes[k].kind == CURVED) {
            along += normal[k] * move[k];
            squares += normal[k] * normal[k];
        } else if (normal[k] != 0) {
            move[k] = 0;
        }
    }
    for (size_t k = 0; k < p->coordinates && squares > 0; k++)
        if (p->manifold->axes[k].kind == CURVED)
            move[k] -= along / squares * normal[k];
}

/* Makes moves[count][coordinates] tangent, and free of the walls that the atoms lean on. */
static cpgd_status confine(worker *w, const lbfgs *s, double *moves)
{
    const problem *p = w->problem;
    TRY(on_manifold(w, FLATTEN, s->nu->count, s->nu->points, moves));
    for (size_t i = 0; i < s->nu->count && p->manifold->traits & HAS_WALLS; i++)
        hold_at_wall(p, s->normals + i * p->coordinates, moves + i * p->coordinates);
    return CPGD_OK;
}

static cpgd_status find_walls(worker *w, const lbfgs *s, double *allowed)
{
    const problem *p = w->problem;
    const measure *nu = s->nu;
    const size_t c = p->coordinates;
    COPY(s->normals, nu->gradients, nu->count * c);
    TRY(cpgd__steepest(in_resolutions(w), nu->count, nu->points, s->normals));
    for (double *move = s->normals; move < s->normals + nu->count * c; move += c) {
        const double length = scaled_norm(w, move);
        for (size_t k = 0; k < c && length > 0; k++)
            move[k] = move[k] / length * -TOUCH;
    }
    COPY(allowed, s->normals, nu->count * c);
    TRY(on_manifold(w, WALLS, nu->count, nu->points, allowed));
    DENSE->add_scaled(nu->count * c, -1, allowed, s->normals);
    return CPGD_OK;
}

/* Sets the gradient, the normals, the violation, and a new guess in place of the last. */
static cpgd_status read_gradient(worker *w, lbfgs *s, double *violation)
{
    cpgd__release(w->scratch, s->before_guess);
    const problem *p = w->problem;
    const measure *nu = s->nu;
    const size_t c = p->coordinates;
    SCRATCH(w->scratch, double, slopes, nu->count * c);
    if (p->manifold->traits & HAS_WALLS)
        TRY(find_walls(w, s, slopes));
    COPY(slopes, nu->gradients, nu->count * c);
    ZERO(slopes, s->masses_only ? nu->count * c : 0);
    TRY(confine(w, s, slopes));
    *violation = 0;
    for (size_t i = 0; i < nu->count; i++) {
        const double mass = fabs(nu->masses[i]), r = sqrt(mass), value = nu->variation[i];
        double *row = s->vectors + i * s->width;
        row[0] = 2 * r * value;
        for (size_t k = 0; k < c; k++)
            row[1 + k] = r * w->space->lengths[k] * slopes[i * c + k];
        const double slope = sqrt(DENSE->dot(c, row + 1, row + 1)) / r;
        double *bending = s->bending + i * s->width;
        bending[0] = 4 * (fabs(value) + slope + mass_bending * fabs(nu->level));
        for (size_t k = 0; k < c; k++) {
            const bool held = p->manifold->axes[k].kind == WALLED && s->normals[i * c + k] != 0;
            bending[1 + k] = held || s->masses_only
                                 ? INFINITY
                                 : fabs(value) + slope + point_bending * fabs(nu->level);
        }
        *violation = fmax(*violation, fmax(fabs(value), slope));
    }
    return cpgd__preconditioner_build(w, nu, s->groups, s->interaction, s->bending, &s->guess);
}

/* The two-loop recursion. */
static void find_direction(const lbfgs *s)
{
    const size_t n = length_of(s);
    double shares[MEMORY], *d = s->direction;
    ZERO(d, n);
    DENSE->add_scaled(n, -1, s->vectors, d);
    for (size_t j = s->pairs; j-- > 0;) {
        shares[j] = DENSE->dot(n, step_of(s, j), d) / s->curvatures[place_of(s, j)];
        DENSE->add_scaled(n, -shares[j], change_of(s, j), d);
    }
    cpgd__precondition(&s->guess, d);
    for (size_t e = 0; e < n; e++)
        d[e] *= s->scale;
    for (size_t j = 0; j < s->pairs; j++) {
        const double back = DENSE->dot(n, change_of(s, j), d) / s->curvatures[place_of(s, j)];
        DENSE->add_scaled(n, shares[j] - back, step_of(s, j), d);
    }
}

/* The radius after the mass has changed to first order in `change`, so that what close atoms hand
 * to each other adds up. An atom on which J' is positive dies when the step takes it most of the
 * way to 0, or in a `bold` step when it is too light to matter to J'. */
static double next_radius(const lbfgs *s, size_t i, double change, bool bold)
{
    const double mass = fabs(s->nu->masses[i]), r = sqrt(mass), value = s->nu->variation[i];
    const double next = sqrt(fmax(mass + 2 * r * change, 0));
    const bool light = bold && s->interaction * mass < light_share * value;
    return value > 0 && (light || next < least_radius * r) ? 0 : fmax(next, least_radius * r);
}

/* Sets the trial measure `t` along the direction, and the next pair's step to the move made. The
 * move is straight in the cone, and takes no atom further than one resolution. */
static cpgd_status move(worker *w, const lbfgs *s, double t, bool bold)
{
    const problem *p = w->problem;
    const measure *nu = s->nu;
    const size_t c = p->coordinates;
    TRY(cpgd__measure_copy(p, s->trial, nu));
    double *moves = s->trial->gradients, *step = step_of(s, s->pairs);
    for (size_t i = 0; i < nu->count; i++) {
        const double *row = s->direction + i * s->width, r = sqrt(fabs(nu->masses[i]));
        const double straight = next_radius(s, i, t * row[0], bold);
        const double length = sqrt(DENSE->dot(c, row + 1, row + 1));
        const double share = straight > 0 ? t / fmax(straight * straight / r, t * length) : 0;
        const double next = straight * sqrt(hypot(1, share * length));
        s->trial->masses[i] = copysign(next * next, nu->masses[i]);
        step[i * s->width] = next - r;
        for (size_t k = 0; k < c; k++)
            moves[i * c + k] = share * w->space->lengths[k] * row[1 + k];
    }
    TRY(confine(w, s, moves));
    TRY(on_manifold(w, RETRACT, nu->count, moves, s->trial->points));
    for (size_t i = 0; i < nu->count; i++) {
        const double r = sqrt(fabs(nu->masses[i]));
        for (size_t k = 0; k < c; k++) {
            const size_t e = i * c + k;
            if (p->manifold->axes[k].kind == WALLED)
                moves[e] = s->trial->points[e] - nu->points[e];
            step[i * s->width + 1 + k] = r * moves[e] / w->space->lengths[k];
        }
    }
    return CPGD_OK;
}

/* Backtracks until J falls as the slope promises. Where rounding hides that, any step that does
 * not visibly raise J will do, and the caller watches the violation. */
static cpgd_status search_line(worker *w, const lbfgs *s, bool *found)
{
    const double before = s->nu->objective, rounding = s->nu->rounding;
    double t = 1;
    *found = false;
    for (int trial = 0; trial < MOST_TRIALS && !*found; trial++) {
        TRY(cpgd__check_time(w));
        const arena_mark mark = mark_of(w->scratch);
        cpgd_status status = move(w, s, t, trial == 0);
        const double slope = DENSE->dot(length_of(s), s->vectors, step_of(s, s->pairs));
        if (status == CPGD_OK)
            status = slope < 0 ? cpgd__evaluate_step(w, s->trial) : REJECTED;
        cpgd__release(w->scratch, mark);
        if (!is_refusal(status))
            TRY(status);
        const double rise = status == CPGD_OK ? s->trial->objective - before : INFINITY;
        *found = rise <= sufficient_fall * slope + rounding;
        t *= fmin(fmax(-slope / (2 * (rise - slope)), least_kept), most_kept);
    }
    return CPGD_OK;
}

/* Drops the atoms without mass, and their rows of every vector. */
static void drop_dead(const problem *p, lbfgs *s)
{
    const size_t count = s->nu->count;
    for (size_t i = 0, kept = 0; i < count; i++) {
        if (s->nu->masses[i] == 0)
            continue;
        for (double *v = s->vectors; kept < i && v < s->vectors + VECTORS * s->stride;
             v += s->stride)
            COPY(v + kept * s->width, v + i * s->width, s->width);
        s->groups[kept++] = s->groups[i];
    }
    cpgd__measure_filter(p, s->nu, NULL);
}

/* Takes the trial measure, and keeps the pair if it shows positive curvature. Where it shows none,
 * the next steps may be longer. */
static cpgd_status advance(worker *w, lbfgs *s, double *violation)
{
    measure_swap(s->nu, s->trial);
    drop_dead(w->problem, s);
    const size_t n = length_of(s);
    double *change = change_of(s, s->pairs);
    ZERO(change, n);
    DENSE->add_scaled(n, -1, s->vectors, change);
    TRY(read_gradient(w, s, violation));
    DENSE->add_scaled(n, 1, s->vectors, change);
    COPY(s->direction, change, n);
    cpgd__precondition(&s->guess, s->direction);
    const double curvature = DENSE->dot(n, step_of(s, s->pairs), change);
    const double scale = curvature / DENSE->dot(n, change, s->direction);
    if (!(scale > 0 && isfinite(scale))) {
        s->scale *= 2;
        return CPGD_OK;
    }
    s->scale = scale;
    s->curvatures[place_of(s, s->pairs)] = curvature;
    if (s->pairs < MEMORY)
        s->pairs++;
    else
        s->oldest = place_of(s, 1);
    return CPGD_OK;
}

static cpgd_status regroup(worker *w, lbfgs *s)
{
    for (size_t i = 0; i < s->nu->count; i++)
        s->groups[i] = i;
    return s->is_ungrouped ? CPGD_OK : cpgd__group_atoms(w, s->nu, s->groups);
}

static cpgd_status start(worker *w, lbfgs *s, double *violation)
{
    TAKE(w->scratch, s->vectors, size_product(VECTORS, s->stride));
    TAKE(w->scratch, s->direction, s->stride);
    TAKE(w->scratch, s->normals, s->stride);
    TAKE(w->scratch, s->bending, s->stride);
    TAKE(w->scratch, s->groups, s->nu->count);
    TRY(regroup(w, s));
    s->before_guess = mark_of(w->scratch);
    TRY(measure_interaction(w, s));
    return read_gradient(w, s, violation);
}

cpgd_status cpgd__quasi_newton(worker *w, measure *nu, measure *trial, quasi_newton *run)
{
    const problem *p = w->problem;
    cpgd__measure_filter(p, nu, NULL);
    TRY(cpgd__resolve(w));
    TRY(cpgd__refresh(w, nu));
    const arena_mark outer = mark_of(w->scratch);
    lbfgs s = {nu,
               trial,
               p->coordinates + 1,
               nu->count * (p->coordinates + 1),
               .scale = 1,
               .masses_only = run->masses_only,
               .is_ungrouped = run->is_ungrouped};
    TRY(start(w, &s, &run->violation));
    double objective = nu->objective, violation = run->violation; /* when the window opened */
    run->settled = run->violation <= run->target;
    for (int step = 1; step <= run->steps && !run->settled; step++) {
        bool found;
        find_direction(&s);
        TRY(search_line(w, &s, &found));
        if (found)
            TRY(advance(w, &s, &run->violation));
        run->settled = found ? run->violation <= run->target : !s.pairs;
        s.pairs = found ? s.pairs : 0;
        if (step % STEPS_TO_REGROUP == 0)
            TRY(regroup(w, &s));
        if (step % WINDOW == 0) {
            const double gain = objective - nu->objective;
            run->settled |= gain < run->least_gain ||
                            (gain <= nu->rounding && run->violation > idle_violation * violation);
            run->settled |=
                run->violation <= run->enough && run->violation > quick_violation * violation;
            objective = nu->objective;
            violation = run->violation;
        }
        w->own->counts[CPGD_COUNT_CONIC_STEPS]++;
    }
    cpgd__release(w->scratch, outer);
    return CPGD_OK;
}
