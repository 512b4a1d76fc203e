#include "step/clusters.h"

static const double least_damping = 1e-14;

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

cpgd_status cpgd__find_clusters(arena *scratch, const quadratic *m, clusters *out)
{
    const block_matrix *k = m->matrix;
    const size_t q = k->width, count = m->at.count;
    out->atoms = count;
    TAKE(scratch, out->first, count);
    TAKE(scratch, out->of, count);
    for (size_t i = 0; i < count; i++)
        out->first[i] = i;
    for (size_t n = count; n < k->count && k->pairs[2 * n] < count; n++) {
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
        for (size_t a = 0; a < m->width; a++, e++) {
            const double fall = -m->step[e] * (m->gradient[e] + m->image[e] / 2);
            v->predicted += fall;
            s->predicted += fall;
            v->extent += m->step[e] * m->step[e] * m->own[e];
        }
    }
}

static double miss(const verdict *v)
{
    return v->predicted - v->achieved;
}

bool cpgd__falls_short(const clusters *s)
{
    double slight = 0;
    for (const verdict *v = s->of; v < s->of + s->atoms; v++)
        slight = MAX(slight, 1e-3 * fabs(v->predicted));
    for (const verdict *v = s->of; v < s->of + s->atoms; v++)
        if (miss(v) > 0.3 * fabs(v->predicted) + slight)
            return true;
    return false;
}

bool cpgd__choose_steps(clusters *s, bool corrected, double *fall)
{
    bool changed = false;
    *fall = 0;
    for (verdict *v = s->of; v < s->of + s->atoms; v++) {
        const bool plausible = v->uncorrected > 0 && v->uncorrected < 2 * v->predicted;
        if (corrected && plausible && v->achieved < MIN(v->uncorrected, 0.1 * v->predicted)) {
            v->choice = UNCORRECTED;
            v->achieved = v->uncorrected;
        }
        if (miss(v) > 2 * fabs(v->predicted))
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
        if (!idle && (accepted ? miss(v) : fabs(miss(v))) > 0.9 * scale)
            damping[i] = fmax(fmax(damping[i], 4 * v->damping), fmin(2 * scale / v->extent, 1));
        else if (accepted)
            damping[i] = MAX(damping[i] / (idle || miss(v) < 0.5 * scale ? 5 : 1.5), least_damping);
    }
}
