#ifndef COMMAND_NETWORK_PICTURE_H
#define COMMAND_NETWORK_PICTURE_H

#include "network/examples.h"

/* The data against the fit, the path of lambda, the hidden units and the certificate. */
void draw_network(FILE *stream, cpgd_learner *learner, const cpgd_predictor *predictor,
                  const network_file *model, const examples *data);

#endif
