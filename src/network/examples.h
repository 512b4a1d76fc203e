/* From a table to the inputs and targets of a network. */
#ifndef COMMAND_NETWORK_EXAMPLES_H
#define COMMAND_NETWORK_EXAMPLES_H

#include "network/encoding.h"

typedef struct examples {
    size_t rows, skipped;
    double *x, *y; /* [rows][inputs] and [rows] */
} examples;

/* Every column gives inputs, except the target, row numbers and those in `ignored`, a list with
 * commas or NULL. Rows without a target are skipped. Gives `model` its
 * columns, names, encodings and classes. */
examples examples_read(table *source, const char *target, const char *ignored, bool classify,
                       network_file *model);

/* Says what becomes of each column. */
void note_columns(const table *source, size_t target, size_t count, const size_t *columns);

/* The data against the fit, the path of lambda, the hidden units and the certificate. */
void draw_network(FILE *stream, cpgd_learner *learner, const cpgd_predictor *predictor,
                  const network_file *model, const examples *data);

#endif
