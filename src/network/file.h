/* The model file: a trained network, with the columns that it reads. */
#ifndef COMMAND_NETWORK_FILE_H
#define COMMAND_NETWORK_FILE_H

#include <cpgd.h>
#include <stdio.h>

/* In the order of cpgd_activation, up to a NULL. */
extern const char *const ACTIVATIONS[];

typedef enum input_kind {
    INPUT_NUMBER,   /* the cell's, with true and false as 1 and 0 */
    INPUT_CATEGORY, /* 1 if the cell is that text, and else 0 */
    INPUT_MISSING   /* 0, so that only its fill shows */
} input_kind;

typedef struct encoding {
    input_kind kind;
    char *category; /* or NULL */
    double fill;    /* for a cell that is missing or of none of its column's categories; or NaN */
} encoding;

/* The arguments of a predictor's constructor, and the names that go with them. It owns all of them.
 */
typedef struct network_file {
    cpgd_activation activation;
    char *target;       /* NULL where the table had no header, as are the names */
    size_t class_count; /* 0 in a regression */
    char *classes[CPGD_MOST_CLASSES];
    size_t width; /* of the table that it was trained on */
    size_t inputs, units;
    char **names;        /* [inputs] */
    size_t *columns;     /* [inputs]: in that table, from 0, never falling */
    encoding *encodings; /* [inputs] */
    double *centres, *scales, *linear, *weights, *masses;
} network_file;

/* Of two classes, only the second has its probability predicted. */
static inline size_t network_outputs(const network_file *self)
{
    return self->class_count > 2 ? self->class_count : 1;
}

static inline cpgd_goal network_goal(const network_file *self)
{
    return self->class_count ? CPGD_CLASSIFICATION : CPGD_REGRESSION;
}

/* Allocates the five arrays of numbers, for its `inputs`, `units` and classes. */
void network_file_reserve(network_file *self);

/* How many inputs, from input `c` on, read the same column. */
size_t network_file_span(const network_file *self, size_t c);

void network_file_write(const network_file *self, FILE *stream);

/* Refuses, with the cause, whatever is not a valid model of a known version. */
network_file network_file_read(const char *path);

void network_file_free(network_file *self);

#endif
