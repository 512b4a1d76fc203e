/* How code that knows no solver learns that its work is no longer wanted. */
#ifndef CPGD_BASE_WATCH_H
#define CPGD_BASE_WATCH_H

#include "base/error.h"

/* Asked now and then during long work, which ends with any status but CPGD_OK. */
typedef struct watch {
    cpgd_status (*check)(const void *context); /* may be NULL */
    const void *context;
} watch;

static inline cpgd_status check_watch(watch w)
{
    return w.check ? w.check(w.context) : CPGD_OK;
}

/* A built-in model is called through the public table, which has no place for a watch. So this
 * thread holds one for the length of a call that may be long. */
extern _Thread_local watch cpgd__model_watch;

#endif
