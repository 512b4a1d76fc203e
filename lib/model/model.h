/* A model is its table of callbacks, whether it is built in or a user's. */
#ifndef CPGD_MODEL_MODEL_H
#define CPGD_MODEL_MODEL_H

#include "base/memory.h"
#include "base/watch.h"
#include "simd/runs.h"

enum { MOST_COORDINATES = 1 << 16 };

/* A search for the points at which |u| = |<phi, g>| is locally greatest, and above `level`. On a
 * manifold that is not signed, u is negative there. */
typedef struct peak_query {
    double level;
    /* A proof sets `bound` >= max(level, |u|), too high by at most `slack` or a hundredth of its
     * excess. A search that is none also reports peaks that only might pass the level. */
    bool proves;
    double slack, bound;
    cpgd_status (*report)(void *context, const double *point, double u);
    void *context;
    watch watch;
} peak_query;

/* An adjoint for g[fields][features], which adds to its outputs. Either of those may be NULL. */
typedef struct field_adjoint {
    size_t fields, count;
    const double *points, *g;
    const double *blend; /* [count][fields] */
    double *values;      /* [count][fields]: <phi, g_j> */
    double *gradients;   /* [count][coordinates]: of sum_j blend_j <phi, g_j> */
} field_adjoint;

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
    bool has_knots;          /* phi is a spline, whose high derivatives jump */
    const struct blur *blur; /* that it draws at each point, or NULL */
    /* For a model that comes with its own manifold. It replaces the search of a grid, and if it
     * `proves` also the proof. */
    cpgd_status (*peaks)(void *workspace, const double *g, peak_query *query);
    bool proves;
    /* Both or neither, for a model whose forward and adjoint can share work between the fields of
     * problem.h. They take masses[fields][count], and f and g from the first selected feature. */
    cpgd_status (*forward_fields)(void *workspace, size_t fields, size_t count,
                                  const double *points, const double *masses, double *f);
    cpgd_status (*adjoint_fields)(void *workspace, const field_adjoint *task);
    /* A number that phi took from its own samples, and that ranks must share, with words for it. */
    double origin;
    const char *origin_name;
    const struct lifting *amplitudes; /* of which this is the lifted model, or NULL */
};

static inline bool has_reach(const cpgd_model *model)
{
    return model->runs || (model->ops.reach && model->ops.interaction);
}

/* As cpgd_model_custom, with two differences: the callbacks return a cpgd_status and set their
 * own message, and `destroy` is also called when construction fails. */
cpgd_status cpgd__model_built_in(const cpgd_model_ops *ops, void *user, size_t coordinates,
                                 size_t features, cpgd_model **out);

#endif
