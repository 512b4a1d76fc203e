#include "step/clusters.h"

static const double strong_correlation = 0.4; /* between unknowns, which joins their clusters */

/* Shares of a cluster's predicted fall. A step that misses it by the first is corrected, by the
 * second eases the damping only slowly, by the third is damped more, and by the last withdrawn. */
static const double notable_miss = 0.3, large_miss = 0.5, misleading_miss = 0.9, harmful_miss = 2;
static const double notable_excess = 0.1; /* by which a step may beat its prediction */
static const double spoilt_share = 0.1;   /* a correction that leaves less is undone */
/* Of the largest prediction: a miss that does not matter. */
static const double slight_share = 1e-3;

static const double least_damping = 1e-14, tighten = 4, ease = 5, ease_slowly = 1.5;

static size_t root_of(size_t *cluster, size_t i)
{
    while (cluster[i] != i)
        i = cluster[i] = cluster[cluster[i]];
    return i;
}

/* Whether any correlation in a block is strong, given the diagonals of its row and its column. */
SIZED bool is_strong(size_t q, const double *block, const double *rows, const double *columns)
{
    double excess = 0;
    for (size_t a = 0; a < q; a++)
        for (size_t b = 0; b < q; b++)
            excess =
                MAX(excess, block[a * q + b] * block[a * q + b] -
                                strong_correlation * strong_correlation * rows[a] * columns[b]);
    return excess > 0;
}

cpgd_status cpgd__find_clusters(arena *scratch, const quadratic *m, bool as_one, clusters *out)
{
    const block_matrix *k = m->system.matrix;
    const size_t q = k->width, count = m->system.at.count;
    out->atoms = count;
    TAKE(scratch, out->first, count);
    TAKE(scratch, out->of, count);
    for (size_t i = 0; i < count; i++)
        out->first[i] = as_one ? 0 : i;
    for (size_t n = count; n < m->system.pair_end && !as_one; n++) {
        const size_t i = k->pairs[2 * n], j = k->pairs[2 * n + 1];
        if (WITH_WIDTH(is_strong, q, k->blocks + n * q * q, m->own + i * q, m->own + j * q)) {
            const size_t one = root_of(out->first, i), other = root_of(out->first, j);
            out->first[MAX(one, other)] = MIN(one, other);
        }
    }
    for (size_t i = 0; i < count; i++)
        out->first[i] = root_of(out->first, i);
    return CPGD_OK;
}

void cpgd__predict(const quadratic *m, clusters *s)
{
    for (size_t i = 0; i < s->atoms; i++)
        s->of[i] = (verdict){.damping = INFINITY};
    s->predicted = 0;
    for (size_t i = 0, e = 0; i < s->atoms; i++) {
        verdict *v = verdict_on(s, i);
        v->damping = MIN(v->damping, m->damping[i]);
        for (size_t a = 0; a < m->system.width; a++, e++) {
            const double fall = -m->system.step[e] * (m->system.gradient[e] + m->image[e] / 2);
            v->predicted += fall;
            s->predicted += fall;
            v->extent += m->system.step[e] * m->system.step[e] * m->own[e];
        }
    }
}

static double miss(const verdict *v)
{
    return v->predicted - v->achieved;
}

bool cpgd__misses(const clusters *s, bool either_way)
{
    double slight = 0;
    for (const verdict *v = s->of; v < s->of + s->atoms; v++)
        slight = MAX(slight, slight_share * fabs(v->predicted));
    for (const verdict *v = s->of; v < s->of + s->atoms; v++)
        if (miss(v) > notable_miss * fabs(v->predicted) + slight ||
            (either_way && -miss(v) > notable_excess * fabs(v->predicted) + slight))
            return true;
    return false;
}

bool cpgd__choose_steps(clusters *s, bool corrected, double *fall)
{
    bool changed = false;
    *fall = 0;
    for (verdict *v = s->of; v < s->of + s->atoms; v++) {
        const bool plausible = v->uncorrected > 0 && v->uncorrected < harmful_miss * v->predicted;
        if (corrected && plausible &&
            v->achieved < MIN(v->uncorrected, spoilt_share * v->predicted)) {
            v->choice = UNCORRECTED;
            v->achieved = v->uncorrected;
        }
        if (miss(v) > harmful_miss * fabs(v->predicted))
            v->choice = WITHDRAWN;
        changed |= v->choice != LATEST;
        *fall += v->choice == WITHDRAWN ? 0 : v->achieved;
    }
    return changed && *fall > 0;
}

/* A cluster that the model misled gets about enough damping to halve its step; atoms that have more
 * already were not at fault. After a step that failed as a whole, the same goes for a cluster that
 * did much better than predicted, since the trapezoid rule erred there. */
void cpgd__adapt_damping(const clusters *s, bool accepted, double rounding, double *damping)
{
    for (size_t i = 0; i < s->atoms; i++) {
        const verdict *v = verdict_on(s, i);
        const double scale = fabs(v->predicted);
        const bool idle = v->achieved == 0 && scale < rounding; /* the step was lost in rounding */
        if (!idle && (accepted ? miss(v) : fabs(miss(v))) > misleading_miss * scale)
            damping[i] =
                fmax(fmax(damping[i], tighten * v->damping), fmin(2 * scale / v->extent, 1));
        else if (accepted)
            damping[i] =
                MAX(damping[i] / (idle || miss(v) < large_miss * scale ? ease : ease_slowly),
                    least_damping);
    }
}
