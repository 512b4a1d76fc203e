#ifndef COMMAND_MIXTURE_PICTURE_H
#define COMMAND_MIXTURE_PICTURE_H

#include "mixture/samples.h"

#include <stdio.h>

/* A mixing distribution, by rising location. */
typedef struct mixing {
    size_t count;
    double *locations, *masses;
    double log_likelihood;
    double *means, *deviations; /* of each row's posterior; NULL unless they are needed */
} mixing;

/* Draws the data and their fit, the atoms, the posterior means and J'. */
void mixture_draw(FILE *stream, const samples *data, const mixing *found, cpgd_solver *solver,
                  double tolerance);

#endif
