#include "theory/report.h"
#include "theory/transport.h"

#include "evaluate/measure.h"
#include "linalg/blas.h"

#define LIGHTEST 1e-100    /* of the largest mass: far below the rounding of any sum */
#define CUT_ACCURACY 1e-12 /* relative, of the best height's value: near a plan's own rounding */

enum {
    MOST_PARTICLES = 1 << 14, /* a pivot takes time in proportion to them */
    MOST_PAIRS = 1 << 22,     /* their costs take 32 MB */
    MOST_CUTS = 100, /* a safeguard: each one finds a new plan, and the lines close in fast */
    PRICE_GROWTH = 4 /* few rounds span all distances, and each starts near its last plan */
};

/* Two measures to compare. */
typedef struct comparison {
    const cpgd_manifold *manifold;
    given_measure sides[2];
    arena *scratch;
    double unit; /* the largest mass, by which all are divided */
} comparison;

static cpgd_status require_positive(double value, const char *name)
{
    REQUIRE(value > 0 && isfinite(value), "`%s` is %g; it must be finite and positive.", name,
            value);
    return CPGD_OK;
}

static cpgd_status admit(comparison *s, const double *out)
{
    REQUIRE(s->manifold, "`manifold` is NULL.");
    REQUIRE_POINTER(out);
    REQUIRE(!(s->manifold->traits & HAS_ODD_AXES),
            "On signed axes a mass has no sign of its own, so these distances are not defined.");
    TRY(cpgd__require_blas());
    TRY(cpgd__admit_measure(s->manifold, s->scratch, "", &s->sides[0]));
    return cpgd__admit_measure(s->manifold, s->scratch, "other_", &s->sides[1]);
}

cpgd_status cpgd_cone_distance(cpgd_manifold *manifold, double alpha, double beta, size_t count,
                               const double *points, const double *masses,
                               const double *other_points, const double *other_masses, double *out)
{
    LOCAL_ARENA(scratch);
    comparison s = {manifold, .scratch = &scratch,
                    .sides = {{count, points, masses}, {count, other_points, other_masses}}};
    TRY(require_positive(alpha, "alpha"));
    TRY(require_positive(beta, "beta"));
    TRY(admit(&s, out));
    const given_measure *a = &s.sides[0], *b = &s.sides[1];
    const size_t c = manifold->coordinates;
    for (size_t i = 0; i < count; i++) {
        double apart = INFINITY;
        if (sign_of(a->masses[i]) == sign_of(b->masses[i]))
            TRY(cpgd__distances(manifold, &scratch, a->points + i * c, 1, b->points + i * c,
                                &apart));
        const double angle = fmin(apart * sqrt(alpha) / sqrt(beta), M_PI);
        const double r = sqrt(fabs(a->masses[i])), q = sqrt(fabs(b->masses[i]));
        out[i] = hypot(r - q, 2 * sqrt(r * q) * sin(angle / 2)) / sqrt(alpha);
    }
    return CPGD_OK;
}

static cpgd_status admit_measures(comparison *s, const double *out)
{
    const size_t count = s->sides[0].count, other = s->sides[1].count;
    REQUIRE(count <= MOST_PARTICLES && other <= MOST_PARTICLES - count &&
                count * other <= MOST_PAIRS,
            "The measures have %zu and %zu particles; the limits are %d in all and %d pairs.",
            count, other, MOST_PARTICLES, MOST_PAIRS);
    TRY(admit(s, out));
    for (const given_measure *side = s->sides; side < s->sides + 2; side++)
        for (size_t i = 0; i < side->count; i++)
            s->unit = MAX(s->unit, fabs(side->masses[i]));
    return CPGD_OK;
}

/* A transport problem whose costs are distances. The particles of measure k that have the sign
 * signs[side][k] are its sources (side 0) or sinks (side 1); `spare` more of each follow. */
static cpgd_status lay_out(comparison *s, const double signs[2][2], size_t spare, transport *t,
                           double **costs)
{
    const size_t c = s->manifold->coordinates;
    const size_t most = s->sides[0].count + s->sides[1].count + 2 * spare;
    size_t counts[2], total = 0;
    SCRATCH(s->scratch, double, points, most * c);
    SCRATCH(s->scratch, double, masses, most);
    for (size_t side = 0; side < 2; side++) {
        for (size_t k = 0; k < 2; k++)
            for (size_t i = 0; i < s->sides[k].count; i++) {
                const double mass = signs[side][k] * s->sides[k].masses[i] / s->unit;
                if (mass > LIGHTEST) {
                    COPY(points + total * c, s->sides[k].points + i * c, c);
                    masses[total++] = mass;
                }
            }
        counts[side] = total += spare;
    }
    *t = (transport){counts[0], counts[1] - counts[0], masses, NULL, NULL};
    REQUIRE((t->rows - spare) * (t->columns - spare) <= MOST_PAIRS,
            "The difference has %zu positive and %zu negative particles; the limit is %d pairs.",
            t->rows - spare, t->columns - spare, MOST_PAIRS);
    TAKE(s->scratch, *costs, t->rows * t->columns);
    t->costs = *costs;
    for (size_t i = 0; i + spare < t->rows; i++)
        TRY(cpgd__distances(s->manifold, s->scratch, points + i * c, t->columns - spare,
                            points + t->rows * c, *costs + i * t->columns));
    return CPGD_OK;
}

/* On each copy, the squared distance is an entropy-transport problem with the cost -log cos^2 of
 * the angle (Liero, Mielke and Savare). */
cpgd_status cpgd_wfr_distance(cpgd_manifold *manifold, double alpha, double beta, size_t count,
                              const double *points, const double *masses, size_t other_count,
                              const double *other_points, const double *other_masses, double *out)
{
    LOCAL_ARENA(scratch);
    comparison s = {manifold, .scratch = &scratch,
                    .sides = {{count, points, masses}, {other_count, other_points, other_masses}}};
    TRY(require_positive(alpha, "alpha"));
    TRY(require_positive(beta, "beta"));
    TRY(admit_measures(&s, out));
    const double per_length = sqrt(alpha) / sqrt(beta);
    double squared = 0;
    for (int sign = -1; sign <= 1; sign += 2) {
        transport t;
        double *costs, part;
        TRY(lay_out(&s, (const double[2][2]){{sign, 0}, {0, sign}}, 0, &t, &costs));
        for (size_t e = 0; e < t.rows * t.columns; e++) {
            const double angle = costs[e] * per_length;
            costs[e] = angle < M_PI / 2 ? log1p(pow(tan(angle), 2)) : INFINITY;
        }
        TRY(cpgd__entropy_transport(&scratch, &t, &part));
        squared += part;
    }
    *out = sqrt(squared) * sqrt(s.unit) / sqrt(alpha);
    return CPGD_OK;
}

/* A plan's cost where |f| <= height and Lip(f) <= slope is slope moved + height exchanged. */
typedef struct plan_cost {
    double moved, exchanged;
} plan_cost;

/* `price` is the cost of making or destroying a unit of mass. */
static cpgd_status best_plan(comparison *s, transport *t, double *costs, double price,
                             plan_cost *out)
{
    for (size_t i = 0; i < t->rows; i++)
        costs[(i + 1) * t->columns - 1] = price;
    for (size_t j = 0; j < t->columns; j++)
        costs[(t->rows - 1) * t->columns + j] = j + 1 < t->columns ? price : 0;
    return cpgd__partial_transport(s->scratch, t, &out->moved, &out->exchanged);
}

/* With the height h and the slope 1 - h, the distance is a concave, piecewise linear function of h,
 * which each plan bounds by a line. The lines from both sides close in on its maximum. */
static cpgd_status best_height(comparison *s, transport *t, double *costs, double *value)
{
    double net = 0;
    for (size_t k = 0; k + 1 < t->rows + t->columns; k++)
        net += k + 1 == t->rows ? 0 : k < t->rows ? t->masses[k] : -t->masses[k];
    plan_cost rising, falling = {0, 0}, found;
    TRY(best_plan(s, t, costs, 0, &rising));
    double farthest = 1;
    for (size_t e = 0; e < t->rows * t->columns; e++)
        farthest = MAX(farthest, costs[e]);
    /* At a price of `farthest` as much is moved as can be. That plan takes by far the most pivots,
     * and one from a lower price usually falls already. */
    for (int round = 0; pow(PRICE_GROWTH, round - 1) < farthest; round++) {
        TRY(best_plan(s, t, costs, fmin(pow(PRICE_GROWTH, round), farthest), &falling));
        if (falling.moved > falling.exchanged)
            break;
        rising = falling;
    }
    *value = fabs(net);
    for (int cuts = 0; cuts < MOST_CUTS && falling.moved > falling.exchanged; cuts++) {
        const double price =
            (falling.moved - rising.moved) / (rising.exchanged - falling.exchanged);
        const double above = (rising.moved + price * rising.exchanged) / (1 + price);
        TRY(best_plan(s, t, costs, price, &found));
        *value = MAX(*value, (found.moved + price * found.exchanged) / (1 + price));
        if (!(*value < above * (1 - CUT_ACCURACY)))
            break;
        *(found.exchanged > found.moved ? &rising : &falling) = found;
    }
    return CPGD_OK;
}

/* By duality, mass is moved from the positive part of the difference to the negative part at the
 * cost of the slope for each unit of length, or made or destroyed at the cost of the height. */
cpgd_status cpgd_bounded_lipschitz_distance(cpgd_manifold *manifold, cpgd_lipschitz_norm norm,
                                            double length, size_t count, const double *points,
                                            const double *masses, size_t other_count,
                                            const double *other_points, const double *other_masses,
                                            double *out)
{
    LOCAL_ARENA(scratch);
    comparison s = {manifold, .scratch = &scratch,
                    .sides = {{count, points, masses}, {other_count, other_points, other_masses}}};
    REQUIRE(norm == CPGD_LIPSCHITZ_SUM || norm == CPGD_LIPSCHITZ_MAX, "`norm` is unknown: %d.",
            (int)norm);
    TRY(require_positive(length, "length"));
    TRY(admit_measures(&s, out));
    transport t;
    plan_cost flat = {0, 0};
    double *costs;
    TRY(lay_out(&s, (const double[2][2]){{1, -1}, {-1, 1}}, 1, &t, &costs));
    for (size_t i = 0; i + 1 < t.rows; i++)
        for (size_t j = 0; j + 1 < t.columns; j++)
            costs[i * t.columns + j] /= length;
    TRY(norm == CPGD_LIPSCHITZ_MAX ? best_plan(&s, &t, costs, 1, &flat)
                                   : best_height(&s, &t, costs, &flat.moved));
    *out = s.unit * (flat.moved + flat.exchanged);
    return CPGD_OK;
}
