#include "evaluate/coupling.h"

#include "evaluate/calls.h"
#include "evaluate/terms.h"

enum { LONGEST_RUN = 256, PATCHES_FOR_A_CHECK = 64 };
enum { TERMS_FOR_A_PATCH = 4 }; /* a patch costs about as much as the adjoints of so many terms */

/* A smooth term hardly feels phi's tails, so a patch is this much rougher than K, up to a limit. */
static const double patch_roughness = 100, roughest_patch = 1e-3;

/* Adds row `term` of B' H A for atom i, from the coordinates in sums[coordinates + 1]. Terms come
 * in increasing order, so those of one node meet in the last block. */
static void append_entry(const problem *p, const local *at, size_t i, size_t term,
                         const double *sums, block_matrix *out)
{
    const size_t q = out->width, node = at->count + term / q;
    const size_t *last = out->pairs + 2 * (out->count - 1);
    if (last[0] != node || last[1] != i)
        cpgd__matrix_append(out, node, i);
    cpgd__local_convert(p, at, i, 1, sums, 1, out->blocks + ((out->count - 1) * q + term % q) * q,
                        1);
}

/* The sums of one atom's patch against each term, of which only `touched` ones are not zero. */
typedef struct overlap {
    double *sums;                /* [terms][coordinates + 1, padded to a multiple of four] */
    double weights[LONGEST_RUN]; /* of a run of features in one cell */
    uint32_t places[LONGEST_RUN], last_cell;
    bool *seen;
    uint32_t *touched;
    size_t count;
} overlap;

static void touch_terms(const cell *home, overlap *o)
{
    for (size_t t = 0; t < home->width; t++) {
        const uint32_t term = home->columns[t];
        if (o->seen[term])
            continue;
        o->seen[term] = true;
        size_t place = o->count++;
        for (; place && o->touched[place - 1] > term; place--)
            o->touched[place] = o->touched[place - 1];
        o->touched[place] = term;
    }
}

static cpgd_status overlap_patch(worker *w, const double *point, const double *h, double tolerance,
                                 overlap *o)
{
    const problem *p = w->problem;
    const terms *b = p->terms;
    const size_t wide = p->coordinates + 1;
    size_t length = SIZE_MAX;
    const size_t *features = NULL;
    const double *values = NULL;
    TRY(CALL_MODEL(w, patch, point, tolerance, &length, &features, &values));
    if (length > p->features || (length && (!features || !values)))
        return FAIL(CPGD_ERROR_NUMERIC, "The model's patch was not written or is too long.");
    TRY(cpgd__check_output(length * wide, values, "the model's patch"));
    for (size_t e = 0; e < length; e++)
        if (features[e] >= p->features)
            return FAIL(CPGD_ERROR_NUMERIC, "The model's patch names feature %zu.", features[e]);
    for (size_t e = 0; e < length;) {
        const uint32_t number = b->cell_of[features[e]];
        const cell *home = &b->cells[number];
        size_t count = 0;
        for (; e < length && count < LONGEST_RUN && b->cell_of[features[e]] == number;
             e++, count++) {
            o->places[count] = b->place_of[features[e]];
            o->weights[count] = h[features[e]];
        }
        if (number != o->last_cell)
            touch_terms(home, o);
        o->last_cell = number;
        BLOCKS->couple(wide, count, values + (e - count) * wide, o->weights, o->places, home->width,
                       home->values, home->size, home->columns, o->sums);
    }
    return CPGD_OK;
}

static cpgd_status by_patches(worker *w, const local *at, const double *h, double tolerance,
                              block_matrix *out)
{
    const problem *p = w->problem;
    const size_t wide = p->coordinates + 1, count = term_count(p);
    const size_t padded = 4 * divide_up(wide, 4);
    overlap o = {0};
    TAKE(w->scratch, o.sums, count * padded);
    TAKE(w->scratch, o.seen, count);
    TAKE(w->scratch, o.touched, count);
    ZERO(o.sums, count * padded);
    ZERO(o.seen, count);
    TRY(select_all(w));
    for (size_t i = 0; i < at->count; i++, o.count = 0) {
        o.last_cell = UINT32_MAX;
        TRY(i % PATCHES_FOR_A_CHECK ? CPGD_OK : cpgd__check_time(w));
        TRY(overlap_patch(w, at->points + i * p->coordinates, h, tolerance, &o));
        TRY(cpgd__matrix_reserve(out, o.count));
        for (const uint32_t *term = o.touched; term < o.touched + o.count; term++) {
            append_entry(p, at, i, *term, o.sums + *term * padded, out);
            ZERO(o.sums + *term * padded, padded);
            o.seen[*term] = false;
        }
    }
    return CPGD_OK;
}

cpgd_status cpgd__term_column(worker *w, size_t term, double *column)
{
    const problem *p = w->problem;
    ZERO(column, p->features);
    if (term >= term_count(p))
        return CPGD_OK;
    const arena_mark mark = mark_of(w->scratch);
    SCRATCH(w->scratch, double, unit, term_count(p));
    ZERO(unit, term_count(p));
    unit[term] = 1;
    TRY(cpgd__terms_add(w, unit, column));
    cpgd__release(w->scratch, mark);
    return CPGD_OK;
}

/* One adjoint for each term. */
static cpgd_status by_adjoints(worker *w, const local *at, const double *h, block_matrix *out)
{
    const problem *p = w->problem;
    const size_t q = out->width, atoms = at->count;
    SCRATCH(w->scratch, double, image, p->features);
    SCRATCH(w->scratch, double, row, atoms * q);
    for (size_t term = 0; term < term_count(p); term++) {
        TRY(cpgd__term_column(w, term, image));
        for (size_t k = 0; k < p->features; k++)
            image[k] *= h[k];
        TRY(cpgd__local_adjoint(w, at, atoms, image, row));
        TRY(cpgd__matrix_reserve(out, atoms));
        for (size_t j = 0; j < atoms && term % q == 0; j++)
            cpgd__matrix_append(out, atoms + term / q, j);
        for (size_t j = 0; j < atoms; j++)
            COPY(out->blocks + ((out->count - atoms + j) * q + term % q) * q, row + j * q, q);
    }
    return CPGD_OK;
}

cpgd_status cpgd__couple_terms(worker *w, const local *at, const double *h, double tolerance,
                               block_matrix *out)
{
    const problem *p = w->problem;
    if (p->model->ops.patch && term_count(p) > TERMS_FOR_A_PATCH)
        TRY(by_patches(w, at, h, MIN(patch_roughness * tolerance, roughest_patch), out));
    else
        TRY(by_adjoints(w, at, h, out));
    return cpgd__terms_hessian(w, h, at->count, out);
}
