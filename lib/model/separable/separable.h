/* The separable model. Along each axis a point has a window of `width` entries in a working array
 * of `size` entries. That array is the pixels themselves, the pixels continued round a seam,
 * Fourier coefficients or the grid of a fast transform; a linear map takes it to the pixels. All
 * contractions are written once, for three axes, of which the leading ones may be absent. */
#ifndef CPGD_MODEL_SEPARABLE_SEPARABLE_H
#define CPGD_MODEL_SEPARABLE_SEPARABLE_H

#include "model/model.h"
#include "simd/window.h"

enum {
    HIGHEST_ORDER = 16,     /* of the derivatives that `bound` covers */
    KEPT_ENTRIES = 1 << 20, /* in the kept windows of one order; more points come in batches */
    MOMENTS = 12            /* terms of the Dirichlet kernel's series, enough within its peak */
};

typedef enum direction { FROM_PIXELS, TO_PIXELS } direction;

/* The coordinates x[i * step] of some points, and how many orders of their windows are filled. */
typedef struct abscissae {
    size_t count, step, filled;
    const double *x;
} abscissae;

typedef struct pixel_axis pixel_axis;

typedef struct pixel_axis_ops {
    /* Fills the starts, and the rows from order `points.filled` up to `orders`. */
    cpgd_status (*fill)(const pixel_axis *line, arena *scratch, abscissae points, size_t orders,
                        const band *out);
    /* Maps the middle index of in[outer][][inner] to the pixels, or by the transpose from them.
     * NULL if the working array is the pixels. */
    cpgd_status (*map)(const pixel_axis *line, arena *scratch, direction way, size_t outer,
                       size_t inner, const double *in, double *out);
    /* Optional: window_kernels.overlap in closed form. */
    cpgd_status (*overlap)(const pixel_axis *line, arena *scratch, abscissae points,
                           size_t pair_count, const size_t *pairs, double *out);
    /* Set if the windows are not samples of the profile: values and slopes [count][pixels]. */
    cpgd_status (*sample)(const pixel_axis *line, arena *scratch, abscissae points, double *values,
                          double *slopes);
    /* Optional: window_kernels.gather on a line, without forming the windows. */
    cpgd_status (*sum)(const pixel_axis *line, arena *scratch, abscissae points,
                       const double *array, size_t orders, double *const *out);
    /* Optional, with `sum` in place of `fill`: the same for window_kernels.spread. */
    void (*spread)(const pixel_axis *line, abscissae points, const double *masses, double *array);
    double (*reach)(const pixel_axis *line, double tolerance);
    size_t least_orders; /* that `fill` yields together */
} pixel_axis_ops;

struct pixel_axis {
    const pixel_axis_ops *kind;
    size_t pixels, size, width;
    size_t period; /* of the starts, if windows run past the last pixel and wrap; or 0 */
    double resolution;
    /* Over all points, the sum over the pixels of |derivative of order n| is at most sums[n]. The
     * part outside the window is at most `tail` times that, and windows err by `error` in all. */
    double sums[HIGHEST_ORDER + 1], tail, error;
    void *data; /* the kind's own, in one allocation */
    /* Of a Dirichlet kernel: K, 2 pi / N, and its series in powers of (K omega t)^2. */
    size_t cutoff;
    double omega, series[MOMENTS];
};

typedef struct separable {
    size_t dimension, features;
    bool mapped;           /* some axis has a map */
    pixel_axis axes[AXES]; /* by coordinate */
    void (*destroy)(void *user);
    void *user;
} separable;

/* An array of pixels as a working array. Where the two differ, `memory` holds a copy of each. */
typedef struct working_copy {
    arena memory;
    const double *pixels, *array;
    pitches pitch;
} working_copy;

/* Some points and their windows, in `memory`. The bands have the absent axes first. */
typedef struct kept_windows {
    arena memory;
    abscissae points[AXES];
    band bands[AXES];
} kept_windows;

typedef struct separable_work {
    const separable *model;
    arena scratch;                  /* emptied by each callback */
    kept_windows kept, rescanned;   /* of the last points, and of a line scanned twice running */
    working_copy latest, announced; /* the last adjoint's g, and scan_start's */
    double largest;                 /* max |g| of the latter */
    double last_fingerprint;        /* of the last scan's nodes */
} separable_work;

/* Sets up coordinate `index` of a model. Its `pixels` are set already. */
typedef cpgd_status axis_builder(const void *parameters, size_t index, size_t dimension,
                                 pixel_axis *out);

/* The callbacks that every separable model may have. */
extern const cpgd_model_ops cpgd__separable_ops;

cpgd_status cpgd__separable_new(const cpgd_model_ops *ops, size_t dimension, const size_t *shape,
                                axis_builder *build, const void *parameters, cpgd_model **out);

/* An axis of one entry, on which every point's window is 1. */
extern const band cpgd__absent_band;

/* Raises the filled orders of `out` to `orders`, with new rows from `store`. A zeroed band starts
 * afresh. */
cpgd_status cpgd__fill_band(const pixel_axis *line, arena *store, arena *scratch, abscissae *points,
                            size_t orders, band *out);

/* The part of point i's window where its value or its slope exceeds `tolerance` of its peak. */
cut cpgd__cut_window(const band *windows, size_t i, double tolerance);

static inline bool holds_points(const kept_windows *kept, size_t count, const double *points)
{
    return count && count == kept->points->count &&
           !memcmp(points, kept->points->x, count * kept->points->step * sizeof *points);
}

/* Makes these the kept points, with windows of at least `orders`, which may be 0. */
cpgd_status cpgd__keep_windows(separable_work *work, kept_windows *kept, size_t count,
                               const double *points, size_t orders);

/* Replaces `*array`, given on the pixels, by a working array in `store`, if they differ. Axes
 * that have `sample` stay as pixels unless `spectra` is set. */
cpgd_status cpgd__from_pixels(const separable *model, arena *store, bool spectra,
                              const double **array, pitches *pitch);

/* Brings a copy up to date. One solver's calls often share their g, whose map can be costly. */
cpgd_status cpgd__update_copy(const separable *model, const double *g, working_copy *copy);

/* Contracts an array along each of its axes with the windows of that axis's nodes, of which there
 * is at least one. That gives values[counts[0]][counts[1]]... */
cpgd_status cpgd__scan_bands(arena *scratch, size_t dimension, const band *bands,
                             const size_t *counts, const double *array, pitches pitch,
                             double *values);

int cpgd__separable_interaction(void *user, size_t count, const double *points,
                                const double *curvature, double tolerance, size_t pair_count,
                                const size_t *pairs, double *blocks);
int cpgd__separable_patch(void *user, const double *point, double tolerance, size_t *length,
                          const size_t **indices, const double **values);
int cpgd__separable_scan_start(void *user, const double *g);
int cpgd__separable_scan(void *user, const double *g, const size_t *counts,
                         const double *const *nodes, double *values);
int cpgd__separable_bound(void *user, const double *g, size_t order, const double *lower,
                          const double *upper, double *derivatives, double *error);

static inline void empty_arena(arena *memory)
{
    cpgd__release(memory, (arena_mark){0});
}

/* An axis's `data` has this many spare bytes, so that its tables can start on a cache line. */
enum { CACHE_LINE = 64 };

static inline double *on_cache_line(double *storage)
{
    return storage + -(uintptr_t)storage % CACHE_LINE / sizeof *storage;
}

/* A callback's first line. */
static inline separable_work *begin(void *user)
{
    separable_work *work = user;
    empty_arena(&work->scratch);
    return work;
}

#endif
