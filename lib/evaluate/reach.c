/* The reach of a model that only says where its rows are zero, from walks away from a few points.
 * It steers tiles and which atoms rest. K does not depend on it, so it need not be a bound. */
#include "evaluate/rows.h"
#include "simd/dense.h"

enum { WALKS = 6, MOST_STRIDES = 48 };

/* In resolutions. The last stride ends about 1,400 of them away. */
static const double first_distance = 2, distance_growth = 1.15;
static const double faint_overlap = 1e-6; /* of a row with itself */

typedef struct walk {
    double *home;       /* [features]: the size of phi where it starts, and zero otherwise */
    double overlap;     /* of that with the size of the latest row */
    double *move, *end; /* [coordinates] */
} walk;

static cpgd_status meet_home(worker *w, void *context, size_t index, const row_runs *row)
{
    walk *s = context;
    (void)w, (void)index;
    s->overlap = 0;
    for (size_t r = 0; r < row->count; r++)
        for (size_t k = 0; k < row->length; k++)
            s->overlap += fabs(row->values[r * row->length + k] * s->home[row->starts[r] + k]);
    return CPGD_OK;
}

static cpgd_status set_home(worker *w, void *context, size_t index, const row_runs *row)
{
    const walk *s = context;
    ZERO(s->home, w->problem->features);
    for (size_t r = 0; r < row->count; r++)
        DENSE->add_scaled(row->length, 1, row->values + r * row->length, s->home + row->starts[r]);
    return meet_home(w, context, index, row);
}

/* Sets `end` to the first move along `heading`, or failing that against it, that leaves an overlap
 * of at most `floor`. Without one, it is infinite in the coordinates of the heading. */
static cpgd_status walk_away(worker *w, walk *s, const double *start, const double *heading,
                             double floor)
{
    const size_t c = w->problem->coordinates;
    for (int stride = 0; stride < 2 * MOST_STRIDES; stride++) {
        const double distance = first_distance * pow(distance_growth, stride % MOST_STRIDES);
        for (size_t k = 0; k < c; k++)
            s->move[k] = (stride < MOST_STRIDES ? distance : -distance) * heading[k];
        COPY(s->end, start, c);
        TRY(on_manifold(w, RETRACT, 1, s->move, s->end));
        TRY(cpgd__visit_rows(w, 1, s->end, false, meet_home, s));
        if (s->overlap <= floor)
            return on_manifold(w, DIFFERENCE, 1, start, s->end);
    }
    for (size_t k = 0; k < c; k++)
        s->end[k] = heading[k] != 0 ? INFINITY : 0;
    return CPGD_OK;
}

static cpgd_status measure_reach(worker *w, double *radii)
{
    const size_t c = w->problem->coordinates, d = w->problem->dimension;
    local at;
    walk s;
    TRY(cpgd__local_samples(w, WALKS, &at));
    TAKE(w->scratch, s.home, w->problem->features);
    TAKE(w->scratch, s.move, c);
    TAKE(w->scratch, s.end, c);
    ZERO(radii, c);
    for (size_t i = 0; i < WALKS; i++) {
        TRY(cpgd__visit_rows(w, 1, at.points + i * c, false, set_home, &s));
        const double floor = faint_overlap * s.overlap;
        for (size_t a = 0; a < d && floor > 0; a++) {
            TRY(walk_away(w, &s, at.points + i * c, at.frames + (i * d + a) * c, floor));
            for (size_t k = 0; k < c; k++)
                radii[k] = MAX(radii[k], fabs(s.end[k]));
        }
    }
    for (size_t k = 0; k < c; k++)
        radii[k] = radii[k] > 0 ? radii[k] : INFINITY;
    return CPGD_OK;
}

cpgd_status cpgd__reach_of_runs(worker *w, double *radii)
{
    const size_t c = w->problem->coordinates;
    if (!w->space->radii) {
        const arena_mark mark = mark_of(w->scratch);
        TRY(measure_reach(w, radii));
        cpgd__release(w->scratch, mark);
        TRY(ALLOCATE(w->space->radii, c));
        COPY(w->space->radii, radii, c);
    }
    COPY(radii, w->space->radii, c);
    return CPGD_OK;
}
