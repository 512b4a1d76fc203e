/* A model is its table of callbacks, whether it is built in or a user's. */
#ifndef CPGD_MODEL_MODEL_H
#define CPGD_MODEL_MODEL_H

#include "base/memory.h"

enum { MOST_COORDINATES = 1 << 16 };

/* One row of phi as `count` runs of `length` neighbouring features, outside which it is zero. */
typedef struct row_runs {
    size_t count, length;
    const size_t *starts; /* [count]: the first feature of each */
    const double *values; /* [count][length] */
    const double *slopes; /* [coordinates][count][length], or NULL */
} row_runs;

struct cpgd_model {
    atomic_size_t references;
    cpgd_model_ops ops;
    void *user;
    size_t coordinates, features;
    bool built_in;
    /* For a model that knows where its rows are zero; it has `phi` too. A row has at most
     * `most_entries`, and lasts until the next call. */
    int (*runs)(void *workspace, const double *point, bool with_slopes, row_runs *out);
    size_t most_entries;
    /* A number that phi took from its own samples, and that ranks must share, with words for it. */
    double origin;
    const char *origin_name;
};

static inline bool has_reach(const cpgd_model *model)
{
    return model->ops.reach && (model->ops.interaction || model->runs);
}

/* As cpgd_model_custom, with two differences: the callbacks return a cpgd_status and set their
 * own message, and `destroy` is also called when construction fails. */
cpgd_status cpgd__model_built_in(const cpgd_model_ops *ops, void *user, size_t coordinates,
                                 size_t features, cpgd_model **out);

#endif
