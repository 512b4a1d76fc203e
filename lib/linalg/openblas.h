/* What OpenBLAS needs from its callers, met without changing its global settings. Which of its
 * builds is loaded is known only at run time. Another BLAS needs none of this. */
#ifndef CPGD_LINALG_OPENBLAS_H
#define CPGD_LINALG_OPENBLAS_H

#include "base/error.h"

#include <sys/types.h>

/* Has OpenBLAS map its work space now, when a lack of memory can still be an error. Until this has
 * succeeded, threads call BLAS one at a time. */
cpgd_status cpgd__openblas_prepare(void);

/* Whether OpenBLAS would hand a large product to threads of its own, and we cannot forbid it. */
bool cpgd__openblas_has_threads(void);

/* Whether it is the build that takes one caller at a time. */
bool cpgd__openblas_is_serial(void);

typedef struct blas_call {
    _Atomic pid_t *lock; /* or NULL */
    int openmp_threads;  /* the calling thread's own setting, or 1 if it was left alone */
} blas_call;

/* Every call of BLAS or LAPACK goes between these two. They do not nest. */
blas_call cpgd__begin_blas(void);
void cpgd__end_blas(blas_call call);

#endif
