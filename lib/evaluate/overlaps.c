/* K from sparse rows. Each atom is spread out densely in its turn, and meets the chunks of the
 * earlier atoms that share any feature with it. */
#include "evaluate/rows.h"
#include "simd/dense.h"

#define NONE UINT32_MAX

/* Appends atom i's columns of A times the root of the curvature, without the chunks that do not
 * matter. `room` holds a matrix from a row's parts to columns, and a peak for each chunk. */
static void convert(const problem *p, const local *at, size_t i, const packed_rows *rows,
                    const double *roots, double tolerance, double *room, packed_rows *a)
{
    const size_t first = i ? rows->ends[i - 1] : 0, count = rows->ends[i] - first;
    const size_t area = a->parts * CHUNK, c = p->coordinates, d = p->dimension;
    size_t kept = i ? a->ends[i - 1] : 0;
    double *own = a->values + kept * area, *matrix = room, *peaks = room + a->parts * rows->parts;
    ZERO(matrix, a->parts * rows->parts);
    matrix[0] = sign_of(at->signs[i]);
    for (size_t b = 0; b < d; b++)
        for (size_t k = 0; k < c; k++)
            matrix[(b + 1) * rows->parts + k + 1] = matrix[0] * at->frames[(i * d + b) * c + k];
    ROWS->combine(a->parts, rows->parts, matrix, count, rows->starts + first,
                  rows->values + first * rows->parts * CHUNK, roots, own, peaks);
    const double floor = tolerance * DENSE->largest(count, peaks);
    for (size_t n = 0; n < count; n++)
        if (!(peaks[n] <= floor)) {
            COPY(a->values + kept * area, own + n * area, area);
            a->starts[kept++] = rows->starts[first + n];
        }
    a->ends[i] = kept;
}

/* For each aligned stretch of CHUNK features, a list of the atoms so far that touch it. */
typedef struct visitors {
    uint32_t *heads, *next, *atoms, *seen_by, *found;
    size_t used;
} visitors;

/* Lists in `found` the earlier atoms that may overlap atom i, and enters it. Returns how many. */
static size_t meet(visitors *v, uint32_t i, size_t count, const uint32_t *starts)
{
    size_t found = 0;
    v->seen_by[i] = i;
    for (size_t e = 0; e < 2 * count; e++) {
        uint32_t *head = v->heads + (starts[e / 2] + e % 2 * (CHUNK - 1)) / CHUNK;
        if (*head != NONE && v->atoms[*head] == i)
            continue;
        for (uint32_t link = *head; link != NONE; link = v->next[link]) {
            const uint32_t j = v->atoms[link];
            v->found[found] = j;
            found += v->seen_by[j] != i;
            v->seen_by[j] = i;
        }
        v->atoms[v->used] = i;
        v->next[v->used] = *head;
        *head = (uint32_t)v->used++;
    }
    return found;
}

cpgd_status cpgd__packed_products(worker *w, const packed_rows *a, size_t features, bool own_only,
                                  block_matrix *out)
{
    const size_t n = features, atoms = a->count, q = a->parts, area = q * CHUNK;
    TRY(cpgd__matrix_reserve(out, atoms));
    for (size_t i = 0; i < atoms; i++)
        cpgd__matrix_append(out, i, i);
    visitors v = {0};
    TAKE(w->scratch, v.heads, divide_up(n, CHUNK));
    TAKE(w->scratch, v.next, 2 * a->ends[atoms - 1]);
    TAKE(w->scratch, v.atoms, 2 * a->ends[atoms - 1]);
    TAKE(w->scratch, v.seen_by, atoms);
    TAKE(w->scratch, v.found, atoms + 1);
    SCRATCH(w->scratch, double, dense, q * n);
    memset(v.heads, 0xFF, divide_up(n, CHUNK) * sizeof *v.heads);
    ZERO(dense, q * n);
    for (size_t i = 0, first = 0; i < atoms; first = a->ends[i++]) {
        const size_t count = a->ends[i] - first;
        const uint32_t *starts = a->starts + first;
        for (size_t b = 0; b < q; b++)
            ROWS->spread(count, starts, a->values + first * area + b * CHUNK, area, 1,
                         dense + b * n);
        ROWS->overlap(q, count, starts, a->values + first * area, dense, n,
                      out->blocks + i * q * q);
        const size_t found = own_only ? 0 : meet(&v, (uint32_t)i, count, starts);
        TRY(cpgd__matrix_reserve(out, found));
        for (const uint32_t *j = v.found; j < v.found + found; j++) {
            const size_t from = *j ? a->ends[*j - 1] : 0;
            ROWS->overlap(q, a->ends[*j] - from, a->starts + from, a->values + from * area, dense,
                          n, cpgd__matrix_append(out, i, *j));
        }
        for (size_t b = 0; b < q; b++)
            for (size_t e = 0; e < count; e++)
                memset(dense + b * n + starts[e], 0, sizeof(double[CHUNK]));
    }
    return CPGD_OK;
}

cpgd_status cpgd__sparse_interaction(worker *w, const local *at, const double *h, double tolerance,
                                     bool own_only, block_matrix *out)
{
    const problem *p = w->problem;
    const packed_rows *rows;
    TRY(cpgd__sparse_rows(w, at->count, at->points, &rows));
    packed_rows a = {at->count, .parts = out->width};
    TAKE(w->scratch, a.ends, at->count);
    TAKE(w->scratch, a.starts, rows->chunks);
    TAKE(w->scratch, a.values, rows->chunks * a.parts * CHUNK);
    SCRATCH(w->scratch, double, room, a.parts * rows->parts + rows->chunks);
    SCRATCH(w->scratch, double, roots, p->features);
    for (size_t k = 0; k < p->features; k++)
        roots[k] = sqrt(MAX(h[k], 0));
    for (size_t i = 0; i < at->count; i++)
        convert(p, at, i, rows, roots, tolerance, room, &a);
    return cpgd__packed_products(w, &a, p->features, own_only, out);
}
