/* Versions, errors, and the rules that all objects and callbacks share. */
#ifndef CPGD_CORE_H
#define CPGD_CORE_H

#include <stddef.h>
#include <stdint.h>

#define CPGD_VERSION_MAJOR 1
#define CPGD_VERSION_MINOR 1
#define CPGD_VERSION_PATCH 0

#ifdef __cplusplus
#define CPGD_LINKAGE extern "C"
#else
#define CPGD_LINKAGE extern
#endif

#ifdef __GNUC__
#define CPGD_API CPGD_LINKAGE __attribute__((visibility("default")))
#else
#define CPGD_API CPGD_LINKAGE
#endif

/* A call that fails changes no measure, except that one that loops over cpgd_step keeps the steps
 * that it had finished. A constructor that fails sets `*out` to NULL. */
typedef enum cpgd_status {
    CPGD_OK = 0,
    CPGD_ERROR_ARGUMENT = 1, /* an argument is invalid or past a stated limit */
    CPGD_ERROR_MEMORY = 2,
    CPGD_ERROR_CALLBACK = 3, /* a callback aborted, or rejected a point that has no alternative */
    CPGD_ERROR_NUMERIC = 4,  /* a callback's output or a step's result is not finite */
    CPGD_ERROR_STATE = 5     /* the call does not fit the object's state */
} cpgd_status;

/* What the calling thread's last failed call objected to, as a sentence. Never NULL. */
CPGD_API const char *cpgd_last_error(void);

/* The version of the library that is loaded, as "major.minor.patch". */
CPGD_API const char *cpgd_version(void);

/* All four are opaque. The first three are immutable, shareable between solvers and threads, and
 * reference-counted, so they may be freed in any order. Freeing NULL does nothing. Constructors
 * copy the arrays that they are given. */
typedef struct cpgd_manifold cpgd_manifold;
typedef struct cpgd_model cpgd_model;
typedef struct cpgd_loss cpgd_loss;
typedef struct cpgd_solver cpgd_solver;

/* Callbacks take whole batches and run on the caller's thread unless it asks for threads. They
 * see only points on the manifold. They return 0 for success, a positive value to reject a trial
 * point (an error where there is no other trial), or a negative one to abort.
 *
 * A table of callbacks is copied. Members beyond `struct_size` count as NULL; a longer table than
 * the library knows is accepted only if its tail is zero. The optional `destroy` is called on
 * `user` when the last reference goes, and never when construction fails. */

/* Bits for a table's `flags`. A table with any other bit is refused. */
typedef enum cpgd_flag {
    CPGD_CONCURRENT = 1, /* several threads of one solver may run these callbacks at once */
    CPGD_NONSMOOTH = 2   /* phi has kinks, so second derivatives say nothing about it */
} cpgd_flag;

#endif
