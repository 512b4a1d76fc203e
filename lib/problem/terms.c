/* Reads a user's matrix of unpenalised terms into cells. */
#include "problem/terms.h"

#include "simd/dense.h"

enum { MOST_TERMS = 1 << 20, MOST_IN_A_ROW = 4096, WIDEST_GRAM = 32 };

static size_t row_start(const term_rows *b, size_t k)
{
    return b->starts ? b->starts[k] : k * b->count;
}

static size_t row_width(const term_rows *b, size_t k)
{
    return row_start(b, k + 1) - row_start(b, k);
}

static cpgd_status check(const term_rows *b)
{
    REQUIRE(b->count <= MOST_TERMS, "There are %zu terms; the limit is %d.", b->count, MOST_TERMS);
    REQUIRE(!b->starts == !b->indices, "Give both `starts` and `indices`, or neither.");
    REQUIRE(row_start(b, 0) == 0, "`starts[0]` is not 0.");
    for (size_t k = 0; k < b->features; k++) {
        TRY(pace_features(b->watch, k));
        REQUIRE(row_start(b, k) <= row_start(b, k + 1), "`starts` falls after feature %zu.", k);
        REQUIRE(row_width(b, k) <= MOST_IN_A_ROW, "Feature %zu has %zu terms; the limit is %d.", k,
                row_width(b, k), MOST_IN_A_ROW);
        for (size_t e = row_start(b, k); b->indices && e < b->starts[k + 1]; e++)
            REQUIRE(b->indices[e] < b->count &&
                        (e == b->starts[k] || b->indices[e - 1] < b->indices[e]),
                    "The `indices` of feature %zu must increase and stay below %zu.", k, b->count);
    }
    return cpgd__require_finite(row_start(b, b->features), b->values, "values");
}

static bool same_pattern(const term_rows *b, size_t k, size_t other)
{
    return !b->indices || (row_width(b, k) == row_width(b, other) &&
                           memcmp(b->indices + b->starts[k], b->indices + b->starts[other],
                                  row_width(b, k) * sizeof *b->indices) == 0);
}

/* Numbers the patterns through a hash table that holds each one's first feature, plus one. */
static cpgd_status find_cells(arena *scratch, const term_rows *b, terms *self)
{
    const size_t slots = 2 * b->features + 1;
    SCRATCH(scratch, uint32_t, table, slots);
    ZERO(table, slots);
    for (size_t k = 0; k < b->features; k++) {
        TRY(pace_features(b->watch, k));
        uint64_t hash = 0;
        for (size_t e = row_start(b, k); b->indices && e < b->starts[k + 1]; e++)
            hash = (hash + b->indices[e] + 1) * 0x9E3779B97F4A7C15U;
        size_t slot = (hash >> 16) % slots;
        while (table[slot] && !same_pattern(b, k, table[slot] - 1))
            slot = (slot + 1) % slots;
        if (table[slot]) {
            self->cell_of[k] = self->cell_of[table[slot] - 1];
        } else {
            table[slot] = (uint32_t)k + 1;
            self->cell_of[k] = (uint32_t)self->cell_count++;
        }
    }
    return CPGD_OK;
}

static cpgd_status lay_out(const term_rows *b, terms *self)
{
    TRY(ALLOCATE(self->cells, self->cell_count));
    size_t all_columns = 0;
    for (size_t k = 0; k < b->features; k++) {
        cell *home = &self->cells[self->cell_of[k]];
        home->width = row_width(b, k);
        all_columns += home->size ? 0 : home->width;
        self->place_of[k] = (uint32_t)home->size++;
        self->largest_cell = MAX(self->largest_cell, home->size);
    }
    TRY(ALLOCATE(self->columns, all_columns));
    cell next = {0, 0, self->features, self->columns, self->values, NULL};
    for (cell *at = self->cells; at < self->cells + self->cell_count; at++) {
        *at = (cell){at->size, at->width, next.features, next.columns, next.values, NULL};
        next.features += at->size;
        next.columns += at->width;
        next.values += at->size * at->width;
    }
    return CPGD_OK;
}

static size_t gram_length(const cell *at)
{
    return at->width <= MIN(at->size, WIDEST_GRAM) ? at->width * at->width : 0;
}

/* Under a squared loss, every Newton step would compute these again. */
static cpgd_status keep_grams(watch guard, terms *self)
{
    size_t length = 0;
    for (const cell *at = self->cells; at < self->cells + self->cell_count; at++)
        length += gram_length(at);
    TRY(ALLOCATE(self->grams, length));
    double *next = self->grams;
    for (cell *at = self->cells; at < self->cells + self->cell_count; at++) {
        TRY(check_watch(guard));
        at->gram = gram_length(at) ? next : NULL;
        for (size_t t = 0; at->gram && t < at->width; t++)
            for (size_t s = 0; s < at->width; s++)
                *next++ =
                    DENSE->dot(at->size, at->values + t * at->size, at->values + s * at->size);
    }
    return CPGD_OK;
}

static cpgd_status fill(arena *scratch, const term_rows *b, terms *self)
{
    *self = (terms){b->count, row_start(b, b->features), .unshareable = b->unshareable};
    TRY(ALLOCATE(self->cell_of, b->features));
    TRY(ALLOCATE(self->place_of, b->features));
    TRY(ALLOCATE(self->features, b->features));
    TRY(ALLOCATE(self->values, self->entries));
    TRY(find_cells(scratch, b, self));
    TRY(lay_out(b, self));
    for (size_t k = 0; k < b->features; k++) {
        TRY(pace_features(b->watch, k));
        const cell *home = &self->cells[self->cell_of[k]];
        home->features[self->place_of[k]] = (uint32_t)k;
        for (size_t t = 0; t < home->width; t++) {
            home->columns[t] = (uint32_t)(b->indices ? b->indices[row_start(b, k) + t] : t);
            home->values[t * home->size + self->place_of[k]] = b->values[row_start(b, k) + t];
        }
    }
    return keep_grams(b->watch, self);
}

cpgd_status cpgd__terms_new(arena *scratch, const term_rows *b, terms **out)
{
    TRY(check(b));
    TRY(ALLOCATE(*out, 1));
    const cpgd_status status = fill(scratch, b, *out);
    if (status != CPGD_OK) {
        cpgd__terms_free(*out);
        *out = NULL;
    }
    return status;
}

void cpgd__terms_free(terms *self)
{
    if (!self)
        return;
    free(self->cells);
    free(self->cell_of);
    free(self->place_of);
    free(self->features);
    free(self->columns);
    free(self->values);
    free(self->grams);
    free(self);
}

cpgd_status cpgd__terms_copy(arena *scratch, const terms *from, size_t kept, size_t features,
                             terms **out)
{
    SCRATCH(scratch, size_t, starts, features + 1);
    SCRATCH(scratch, size_t, indices, from->entries);
    SCRATCH(scratch, double, values, from->entries);
    starts[0] = 0;
    for (size_t k = 0, e = 0; k < features; starts[++k] = e)
        e += k < kept ? terms_row(from, k, indices + e, values + e) : 0;
    return cpgd__terms_new(scratch,
                           &(term_rows){features, from->count, starts, indices, values,
                                        .unshareable = from->unshareable},
                           out);
}
