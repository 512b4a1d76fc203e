/* A custom manifold has no equation to test points against. But `sample` traces it, so nearby
 * samples show its tangent space and how it bends, which `project` and `retract` must follow. */
#include "check/check.h"

#include "simd/dense.h"

/* Chords start at the square of this share of the chart, which is close enough for second order,
 * and shrink by it. Their normal part may be this share of their length, and a retraction may miss
 * it by this share of itself, or of the squared length where the manifold is straight. */
enum { SHRINKS = 3 };
static const double shrink_share = 0.05, most_slant = 0.01, most_miss = 0.2, least_bend = 1e-3;
/* In extents: a tangent over which little bends, and a move that is as good as none. */
static const double tangent_length = 0.1, negligible = 1e-6;
/* Of the tangent: a move that is straight, and one that reaches any wall. `walls` may miss the
 * first by a share, for bending, and a jump of many times its length is a seam. */
static const double short_move = 1e-6, long_push = 30, wall_miss = 0.05, seam_jump = 100;
/* Relative, after a few dozen operations in double precision or a few in single; and how many times
 * that a move must be, to be measured to a percent. */
static const double point_rounding = 1e-14, single_rounding = 2 * FLT_EPSILON, clear_move = 100;

typedef struct manifold_check {
    const cpgd_manifold *m;
    arena *scratch;
    generator random;
    size_t c, d;
    double *extents;         /* [c]: of the samples, as the unit of each coordinate */
    double *uniform, *point; /* where it is being checked */
    double *tangent;         /* there */
    words at;
    bool
        is_single; /* `sample` or `retract` ignored a move that double precision would have shown */
} manifold_check;

static cpgd_status apply(manifold_check *s, operation which, size_t count, const double *in,
                         double *out)
{
    return cpgd__on_manifold(s->m, which, s->scratch, count, in, out);
}

/* The length of a - b, or of `a` alone, in extents. */
static double apart(const manifold_check *s, const double *a, const double *b)
{
    double length = 0;
    for (size_t k = 0; k < s->c; k++)
        length = hypot(length, (a[k] - (b ? b[k] : 0)) / s->extents[k]);
    return length;
}

/* What rounding may do to such a length, near the point. */
static double rounding(const manifold_check *s)
{
    return (s->is_single ? single_rounding : point_rounding) * (1 + apart(s, s->point, NULL));
}

/* Sets `is_single` if `which` gives one point for `in` and for a slightly different input. Both
 * sides are tried, since a float may end on one. */
static cpgd_status find_precision(manifold_check *s, operation which, size_t width,
                                  const double *in, const double *change)
{
    SCRATCH(s->scratch, double, inputs, 3 * width);
    SCRATCH(s->scratch, double, points, 3 * s->c);
    repeat_row(3, width, in, inputs);
    repeat_row(3, s->c, s->point, points);
    DENSE->add_scaled(width, clear_move * rounding(s), change, inputs + width);
    DENSE->add_scaled(width, -clear_move * rounding(s), change, inputs + 2 * width);
    TRY(apply(s, which, 3, inputs, points));
    s->is_single |=
        apart(s, points, points + s->c) == 0 || apart(s, points, points + 2 * s->c) == 0;
    return CPGD_OK;
}

static cpgd_status check_frame(manifold_check *s)
{
    const size_t c = s->c, d = s->d;
    SCRATCH(s->scratch, double, frame, d * c);
    TRY(apply(s, FRAME, 1, s->point, frame));
    for (size_t e = 0; e < d * d; e++) {
        const double product = DENSE->dot(c, frame + e / d * c, frame + e % d * c);
        if (judge_value(product, e / d == e % d, 1).wrong)
            return FAULT("The manifold's %s at %s: vectors %zu and %zu of the frame have the "
                         "product %.6g.",
                         s->m->ops.frame ? "frame is not orthonormal" : "project loses a dimension",
                         s->at.text, e / d, e % d, product);
    }
    return CPGD_OK;
}

/* `project` is linear, symmetric and positive, and gives tangent vectors. Sets `tangent`. */
static cpgd_status check_project(manifold_check *s)
{
    const size_t c = s->c;
    SCRATCH(s->scratch, double, given, 9 * c);
    double *images = given + 3 * c, *spare = images + 3 * c;
    for (size_t k = 0; k < 2 * c; k++)
        given[k] = cpgd__normal(&s->random) / s->extents[k % c];
    for (size_t k = 0; k < c; k++)
        given[2 * c + k] = 2 * given[k] - 3 * given[c + k];
    COPY(images, given, 3 * c);
    repeat_row(3, c, s->point, spare);
    TRY(apply(s, PROJECT, 3, spare, images));
    for (size_t k = 0; k < c; k++)
        spare[k] = 2 * images[k] - 3 * images[c + k];
    const double size = apart(s, images, NULL) + apart(s, images + c, NULL);
    if (apart(s, spare, images + 2 * c) > AGREEMENT * size)
        return FAULT("The manifold's project is not linear in the vector, at %s.", s->at.text);
    const double across = size * sqrt((double)c);
    if (DENSE->dot(c, given, images) < -AGREEMENT * across)
        return FAULT("The manifold's project turns a gradient downhill, at %s.", s->at.text);
    if (judge_value(DENSE->dot(c, given, images + c), DENSE->dot(c, given + c, images), across)
            .wrong)
        return FAULT("The manifold's project is not symmetric, at %s.", s->at.text);
    COPY(spare, images, c);
    TRY(apply(s, FLATTEN, 1, s->point, spare));
    if (apart(s, spare, images) > AGREEMENT * size)
        return FAULT("The manifold's project gives vectors outside %s, at %s.",
                     s->m->ops.frame ? "the span of its frame" : "any space of its dimension",
                     s->at.text);
    for (size_t k = 0; k < c; k++)
        s->tangent[k] = tangent_length * s->extents[k] * cpgd__normal(&s->random) / sqrt((double)c);
    return apply(s, FLATTEN, 1, s->point, s->tangent);
}

/* Takes the tangent part out of `vector`, which it leaves in `tangent`. */
static cpgd_status split(manifold_check *s, double *vector, double *tangent)
{
    COPY(tangent, vector, s->c);
    TRY(apply(s, FLATTEN, 1, s->point, tangent));
    DENSE->add_scaled(s->c, -1, tangent, vector);
    return CPGD_OK;
}

/* Towards a nearby sample, a chord has a normal part of second order, and a retraction along its
 * tangent part has the same one. A fault must show at every scale, which a seam does not. */
static cpgd_status check_bending(manifold_check *s, bool *slanted, bool *strays)
{
    const size_t c = s->c, d = s->d;
    SCRATCH(s->scratch, double, chord, 3 * c + 2 * d);
    double *tangent = chord + c, *moved = tangent + c, *heading = moved + c, *uniform = heading + d;
    for (size_t a = 0; a < d; a++)
        heading[a] = (0.5 - s->uniform[a]) * cpgd__uniform(&s->random);
    *slanted = *strays = true;
    for (int shrink = 0; shrink < SHRINKS; shrink++) {
        COPY(uniform, s->uniform, d);
        DENSE->add_scaled(d, pow(shrink_share, shrink + 2), heading, uniform);
        TRY(apply(s, SAMPLE, 1, uniform, chord));
        DENSE->add_scaled(c, -1, s->point, chord);
        TRY(split(s, chord, tangent));
        const double bend = apart(s, chord, NULL), length = apart(s, tangent, NULL);
        COPY(moved, s->point, c);
        TRY(apply(s, RETRACT, 1, tangent, moved));
        DENSE->add_scaled(c, -1, s->point, moved);
        TRY(split(s, moved, tangent));
        *slanted &= bend > most_slant * length + rounding(s);
        *strays &=
            apart(s, moved, chord) > most_miss * bend + least_bend * length * length + rounding(s);
    }
    return CPGD_OK;
}

/* To first order, a retraction moves by its vector and `difference` gives that vector back. */
static cpgd_status check_moves(manifold_check *s, operation which)
{
    const size_t c = s->c;
    SCRATCH(s->scratch, double, moved, 2 * c * (STEPS + 1));
    double *moves = moved + c * (STEPS + 1);
    line_values l = {STEPS, .start = 0};
    repeat_row(STEPS + 1, c, s->point, moved);
    ZERO(moves, c * (STEPS + 1));
    for (size_t r = 0; r < STEPS; r++) {
        l.steps[r] = ldexp(1, -2 * (int)r);
        DENSE->add_scaled(c, l.steps[r], s->tangent, moves + r * c);
    }
    TRY(apply(s, RETRACT, STEPS + 1, moves, moved));
    repeat_row(STEPS + 1, c, s->point, moves);
    if (which == DIFFERENCE)
        TRY(apply(s, DIFFERENCE, STEPS + 1, moves, moved));
    else
        DENSE->add_scaled(c * (STEPS + 1), -1, moves, moved);
    const char *name = which == RETRACT ? "retract" : "difference";
    if (apart(s, moved + STEPS * c, NULL) > negligible + rounding(s))
        return FAULT("The manifold's %s is wrong at %s, for a move of zero.", name, s->at.text);
    for (size_t k = 0; k < c; k++) {
        l.size = s->extents[k];
        l.leverage = fabs(s->point[k]);
        l.start = moved[STEPS * c + k];
        for (size_t r = 0; r < STEPS; r++)
            l.values[r] = moved[r * c + k];
        const finding v = cpgd__judge_derivative(&l, s->tangent[k]);
        if (v.wrong && fabs(v.found - v.claimed) > negligible * s->extents[k])
            return FAULT("The manifold's %s is wrong at %s, in coordinate %zu: a short move by t "
                         "times %.6g gives t times %.6g.",
                         name, s->at.text, k, v.claimed, v.found);
    }
    return CPGD_OK;
}

/* Makes a short move from `point`, and tells whether `walls` leaves of it what `retract` does. */
static cpgd_status try_move(manifold_check *s, double *point, bool *agrees)
{
    const size_t c = s->c;
    SCRATCH(s->scratch, double, move, 3 * c);
    double *moved = move + c, *allowed = moved + c;
    ZERO(move, c);
    DENSE->add_scaled(c, MIN(MAX(short_move, clear_move * rounding(s) / tangent_length), wall_miss),
                      s->tangent, move);
    TRY(apply(s, FLATTEN, 1, point, move));
    COPY(moved, point, c);
    COPY(allowed, move, c);
    TRY(apply(s, WALLS, 1, point, allowed));
    TRY(apply(s, RETRACT, 1, move, point));
    for (size_t k = 0; k < c; k++)
        moved[k] = point[k] - moved[k];
    const double length = apart(s, move, NULL);
    *agrees = apart(s, moved, NULL) > seam_jump * length ||
              apart(s, moved, allowed) <= wall_miss * length + rounding(s);
    return CPGD_OK;
}

/* Inside, or after a long push. A first move may meet a wall on its way, but then a second cannot.
 */
static cpgd_status check_walls(manifold_check *s, double push)
{
    const size_t c = s->c;
    SCRATCH(s->scratch, double, point, 2 * c);
    double *move = point + c;
    bool agrees = false;
    COPY(point, s->point, c);
    ZERO(move, c);
    DENSE->add_scaled(c, push, s->tangent, move);
    TRY(apply(s, RETRACT, 1, move, point));
    for (int tries = 0; tries < 2 && !agrees; tries++)
        TRY(try_move(s, point, &agrees));
    if (!agrees)
        return FAULT("The manifold's walls and retract disagree at %s on how much of a short move "
                     "is possible.",
                     cpgd__point_text(c, point).text);
    return CPGD_OK;
}

static cpgd_status check_point(manifold_check *s, size_t *straying)
{
    bool slanted, strays;
    s->at = cpgd__point_text(s->c, s->point);
    TRY(s->is_single ? CPGD_OK : find_precision(s, SAMPLE, s->d, s->uniform, s->uniform));
    TRY(check_frame(s));
    TRY(check_project(s));
    SCRATCH(s->scratch, double, rest, s->c);
    ZERO(rest, s->c);
    TRY(s->is_single ? CPGD_OK : find_precision(s, RETRACT, s->c, rest, s->tangent));
    TRY(check_bending(s, &slanted, &strays));
    if (slanted)
        return FAULT("The manifold's %s and sample disagree at %s: nearby samples do not lie along "
                     "the tangent space.",
                     s->m->ops.frame ? "frame" : "project", s->at.text);
    TRY(check_moves(s, RETRACT));
    *straying += strays; /* one direction may happen to bend too little to judge */
    if (*straying > CHECKED_POINTS / 4)
        return FAULT("The manifold's retract leaves the manifold that sample traces, at %s.",
                     s->at.text);
    TRY(s->m->ops.difference ? check_moves(s, DIFFERENCE) : CPGD_OK);
    TRY(s->m->ops.walls ? check_walls(s, 0) : CPGD_OK);
    return s->m->ops.walls ? check_walls(s, long_push) : CPGD_OK;
}

static cpgd_status check_manifold(manifold_check *s)
{
    const size_t c = s->c, d = s->d;
    SCRATCH(s->scratch, double, uniform, CHECKED_POINTS * d);
    SCRATCH(s->scratch, double, points, CHECKED_POINTS * c);
    TAKE(s->scratch, s->extents, c);
    TAKE(s->scratch, s->tangent, c);
    cpgd__seed(&s->random, 0);
    TRY(cpgd__low_discrepancy(&s->random, s->scratch, CHECKED_POINTS, d, uniform));
    TRY(apply(s, SAMPLE, CHECKED_POINTS, uniform, points));
    sample_extents(c, points, s->extents);
    const double widest = DENSE->largest(c, s->extents);
    if (widest == 0)
        return FAULT("The manifold's sample gives the same point for all numbers.");
    for (size_t k = 0; k < c; k++)
        s->extents[k] = s->extents[k] > point_rounding * widest ? s->extents[k] : widest;
    size_t straying = 0;
    for (size_t i = 0; i < CHECKED_POINTS; i++) {
        const arena_mark mark = mark_of(s->scratch);
        s->uniform = uniform + i * d;
        s->point = points + i * c;
        TRY(check_point(s, &straying));
        cpgd__release(s->scratch, mark);
    }
    return CPGD_OK;
}

cpgd_status cpgd_check_manifold(cpgd_manifold *manifold)
{
    REQUIRE_POINTER(manifold);
    for (size_t k = 0; k < 2 && manifold->parts[k]; k++)
        TRY(cpgd_check_manifold(manifold->parts[k]));
    if (!manifold->ops.project)
        return CPGD_OK;
    LOCAL_ARENA(scratch);
    manifold_check s = {manifold, &scratch, .c = manifold->coordinates, .d = manifold->dimension};
    return cpgd__public(check_manifold(&s));
}
