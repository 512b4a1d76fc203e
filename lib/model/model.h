/* A model is its table of callbacks, whether it is built in or a user's. */
#ifndef CPGD_MODEL_MODEL_H
#define CPGD_MODEL_MODEL_H

#include "base/memory.h"

enum { MOST_COORDINATES = 1 << 16 };

struct cpgd_model {
    atomic_size_t references;
    cpgd_model_ops ops;
    void *user;
    size_t coordinates, features;
    bool built_in;
    double epoch; /* an origin that phi takes from its samples, and that ranks must share */
};

/* As cpgd_model_custom, with two differences: the callbacks return a cpgd_status and set their
 * own message, and `destroy` is also called when construction fails. */
cpgd_status cpgd__model_built_in(const cpgd_model_ops *ops, void *user, size_t coordinates,
                                 size_t features, cpgd_model **out);

#endif
