/* The model file: a trained network, with the columns that it reads. */
#ifndef COMMAND_NETWORK_FILE_H
#define COMMAND_NETWORK_FILE_H

#include <cpgd.h>
#include <stdio.h>

/* In the order of cpgd_activation, up to a NULL. */
extern const char *const ACTIVATIONS[];

/* The arguments of cpgd_predictor_new, and the names that go with them. It owns all of them. */
typedef struct network_file {
    cpgd_activation activation;
    cpgd_goal goal;
    char *target;     /* NULL where the table had no header, as are the names */
    char *classes[2]; /* the prediction is the probability of the second; NULL in a regression */
    size_t width;     /* of the table that it was trained on */
    size_t inputs, units;
    char **names;    /* [inputs] */
    size_t *columns; /* [inputs]: in that table, from 0 */
    double *centres, *scales, *linear, *weights, *masses;
} network_file;

/* Allocates the five arrays of numbers, for its `inputs` and `units`. */
void network_file_reserve(network_file *self);

void network_file_write(const network_file *self, FILE *stream);

/* Refuses, with the cause, whatever is not a valid model of a known version. */
network_file network_file_read(const char *path);

void network_file_free(network_file *self);

#endif
