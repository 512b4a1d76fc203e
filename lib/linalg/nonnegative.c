/* Lawson and Hanson's active set method, from any start. The Cholesky factor of the free unknowns
 * is updated as each joins or leaves. Every pivot descends, however ill-conditioned the Hessian. */
#include "linalg/nonnegative.h"

#include "simd/dense.h"

enum { PIVOTS_PER_UNKNOWN = 4 }; /* more would be a cycle that rounding has made */

typedef enum role { HELD, FREE, DEPENDENT } role;

typedef struct active_set {
    size_t size, count;
    const double *hessian;
    double *gradient, *x;
    role *roles;    /* [size] */
    size_t *free;   /* [count] */
    double *factor; /* [count][size]: lower triangular */
    double *step;   /* [count] */
} active_set;

static void solve_lower(const active_set *s, double *v)
{
    for (size_t i = 0; i < s->count; i++)
        v[i] = (v[i] - DENSE->dot(i, s->factor + i * s->size, v)) / s->factor[i * s->size + i];
}

static void set_free(active_set *s, size_t unknown)
{
    double *row = s->factor + s->count * s->size;
    for (size_t i = 0; i < s->count; i++)
        row[i] = s->hessian[unknown * s->size + s->free[i]];
    solve_lower(s, row);
    const double left = s->hessian[unknown * s->size + unknown] - DENSE->dot(s->count, row, row);
    s->roles[unknown] = left > 0 ? FREE : DEPENDENT;
    if (left > 0) {
        row[s->count] = sqrt(left);
        s->free[s->count++] = unknown;
    }
}

/* Takes out a row of the factor, and makes the rest triangular again by rotations. */
static void hold(active_set *s, size_t place)
{
    const size_t n = s->size;
    s->x[s->free[place]] = 0;
    s->roles[s->free[place]] = HELD;
    s->count--;
    for (size_t i = place; i < s->count; i++) {
        s->free[i] = s->free[i + 1];
        COPY(s->factor + i * n, s->factor + (i + 1) * n, i + 2);
    }
    for (size_t j = place; j < s->count; j++) {
        double *pair = s->factor + j * n + j;
        const double norm = hypot(pair[0], pair[1]), cosine = pair[0] / norm, sine = pair[1] / norm;
        for (size_t i = j; i < s->count; i++, pair += n) {
            const double first = pair[0];
            pair[0] = cosine * first + sine * pair[1];
            pair[1] = cosine * pair[1] - sine * first;
        }
    }
}

/* Goes towards the minimum over the free unknowns. Returns the place of the one that reaches zero
 * on the way, or their count. */
static size_t advance(const active_set *s)
{
    for (size_t i = 0; i < s->count; i++)
        s->step[i] = -s->gradient[s->free[i]];
    solve_lower(s, s->step);
    size_t blocking = s->count;
    double share = 1;
    for (size_t i = s->count; i-- > 0;) {
        s->step[i] /= s->factor[i * s->size + i];
        DENSE->add_scaled(i, -s->step[i], s->factor + i * s->size, s->step);
        if (s->x[s->free[i]] + share * s->step[i] < 0) {
            share = -s->x[s->free[i]] / s->step[i];
            blocking = i;
        }
    }
    for (size_t i = 0; i < s->count; i++) {
        s->x[s->free[i]] = fmax(s->x[s->free[i]] + share * s->step[i], 0);
        DENSE->add_scaled(s->size, share * s->step[i], s->hessian + s->free[i] * s->size,
                          s->gradient);
    }
    return blocking;
}

/* The held unknown of steepest slope, or `size` for none. */
static size_t steepest_held(const active_set *s, double least_slope)
{
    size_t steepest = s->size;
    for (size_t i = 0; i < s->size; i++)
        if (s->roles[i] == HELD && -s->gradient[i] > least_slope &&
            (steepest == s->size || s->gradient[i] < s->gradient[steepest]))
            steepest = i;
    return steepest;
}

cpgd_status cpgd__minimise_nonnegative(arena *scratch, size_t size, const double *hessian,
                                       double least_slope, double *gradient, double *x)
{
    const arena_mark mark = mark_of(scratch);
    active_set s = {size, 0, hessian, gradient, .x = x};
    TAKE(scratch, s.roles, size);
    TAKE(scratch, s.free, size);
    TAKE(scratch, s.factor, size * size);
    TAKE(scratch, s.step, size);
    for (size_t i = 0; i < size; i++) {
        s.roles[i] = HELD;
        if (x[i] > 0)
            set_free(&s, i);
    }
    for (size_t pivots = 0; pivots <= PIVOTS_PER_UNKNOWN * size; pivots++) {
        const size_t blocking = advance(&s);
        if (blocking < s.count) {
            hold(&s, blocking);
            continue;
        }
        const size_t next = steepest_held(&s, least_slope);
        if (next == size)
            break;
        set_free(&s, next);
    }
    cpgd__release(scratch, mark);
    return CPGD_OK;
}
