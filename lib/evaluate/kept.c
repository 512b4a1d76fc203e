#include "evaluate/kept.h"

#include "evaluate/calls.h"
#include "evaluate/rows.h"

static bool is_usable(const worker *w, const kept_rows *set, bool packed)
{
    return set->count && set->is_packed == packed && set->first == w->own->first &&
           set->length == w->own->length;
}

static kept_rows *used(worker *w, kept_rows *set)
{
    set->last_use = ++w->own->uses;
    return set;
}

kept_rows *cpgd__kept_set(worker *w, bool packed, size_t count, const double *points)
{
    for (kept_rows *set = w->own->kept; set < w->own->kept + KEPT_SETS; set++)
        if (is_usable(w, set, packed) && set->count == count &&
            memcmp(set->points, points, count * w->problem->coordinates * sizeof *points) == 0)
            return used(w, set);
    return NULL;
}

/* A miss costs a comparison for each atom, which is less than a row unless the model gives runs. */
const kept_rows *cpgd__kept_point(worker *w, bool packed, bool with_slopes, const double *point,
                                  size_t *index)
{
    const size_t c = w->problem->coordinates;
    for (kept_rows *set = w->own->kept; set < w->own->kept + KEPT_SETS; set++) {
        if (!is_usable(w, set, packed) || (with_slopes && !set->has_gradients) ||
            w->problem->model->runs)
            continue;
        for (size_t left = set->count, i = *index; left; left--, i++) {
            i = i < set->count ? i : 0;
            if (set->points[i * c] == *point &&
                memcmp(set->points + i * c, point, c * sizeof *point) == 0) {
                *index = i;
                return used(w, set);
            }
        }
    }
    return NULL;
}

bool cpgd__may_keep(const worker *w, size_t doubles)
{
    const workspace *space = w->space;
    return (double)doubles * sizeof(double) * (double)space->thread_count <=
           ATOMS_SHARE * (double)space->cache_limit;
}

cpgd_status cpgd__open_set(worker *w, bool packed, size_t count, const double *points,
                           size_t doubles, kept_rows **out)
{
    const size_t c = w->problem->coordinates;
    /* Dense rows are seldom of more than one cluster, so their trials are not mixed. */
    const size_t sets = w->keeps_gradients ? KEPT_SETS - !packed : 1;
    kept_rows *kept = w->own->kept;
    size_t least = KEPT_SETS;
    for (size_t k = 0; k < KEPT_SETS; k++) {
        if (!cpgd__may_keep(w, size_product(k ? (k + 1) * (packed ? 1 : c + 1) : 1, doubles)))
            cpgd__kept_rows_free(&kept[k]);
        else if (k < sets && (least == KEPT_SETS || kept[k].last_use < kept[least].last_use))
            least = k;
    }
    *out = NULL;
    if (least == KEPT_SETS) {
        w->space->is_cache_full = true;
        return CPGD_OK;
    }
    kept_rows *oldest = *out = used(w, &kept[least]);
    oldest->count = 0;
    oldest->is_packed = oldest->has_gradients = packed;
    oldest->first = w->own->first;
    oldest->length = w->own->length;

    TRY(RESERVE(oldest->points, oldest->point_capacity, count * c));
    COPY(oldest->points, points, count * c);
    return CPGD_OK;
}

void cpgd__kept_rows_free(kept_rows *self)
{
    free(self->points);
    free(self->phi);
    free(self->gradients);
    cpgd__packed_rows_free(&self->packed);
    *self = (kept_rows){0};
}
