/* Unpenalised terms: f gains B c, for a sparse B. */
#ifndef CPGD_PROBLEM_TERMS_H
#define CPGD_PROBLEM_TERMS_H

#include "base/memory.h"
#include "base/watch.h"

/* The features whose rows of B have the same pattern, which make a small dense matrix. */
typedef struct cell {
    size_t size, width;
    uint32_t *features; /* [size] */
    uint32_t *columns;  /* [width], increasing */
    double *values;     /* [width][size] */
    double *gram; /* [width][width]: values times their transpose; NULL unless that is small */
} cell;

typedef struct terms {
    size_t count, entries, cell_count, largest_cell;
    cell *cells;
    uint32_t *cell_of, *place_of; /* [features] */
    uint32_t *features, *columns; /* the storage of all cells */
    double *values, *grams;
    const char *unshareable; /* NULL, or why these cannot be one rank's rows of a larger B */
} terms;

/* B as cpgd_set_terms takes it. */
typedef struct term_rows {
    size_t features, count;
    const size_t *starts, *indices; /* NULL for a dense matrix */
    const double *values;
    const char *unshareable;
    watch watch;
} term_rows;

/* Checks a watch now and then, in a pass over the features. */
static inline cpgd_status pace_features(watch guard, size_t feature)
{
    enum { PERIOD = 1 << 14 };
    return feature % PERIOD ? CPGD_OK : check_watch(guard);
}

cpgd_status cpgd__terms_new(arena *scratch, const term_rows *b, terms **out);
void cpgd__terms_free(terms *self);

/* A copy for so many `features`, of which only the first `kept` have entries. */
cpgd_status cpgd__terms_copy(arena *scratch, const terms *from, size_t kept, size_t features,
                             terms **out);

/* Copies out one feature's row of B, and returns its length. */
static inline size_t terms_row(const terms *b, size_t feature, size_t *indices, double *values)
{
    const cell *home = &b->cells[b->cell_of[feature]];
    for (size_t t = 0; t < home->width; t++) {
        indices[t] = home->columns[t];
        values[t] = home->values[t * home->size + b->place_of[feature]];
    }
    return home->width;
}

#endif
