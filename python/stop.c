/* Python runs its signal handlers only between its own instructions. So a solve must now and then
 * call into it, but seldom: each call waits for the interpreter's lock. */
#include "base/clock.h"

#include <cpgd.h>

static const double period = 0.05; /* in seconds */

CPGD_API int cpgd_python_stop(void *user);

typedef struct interruption {
    int (*is_pending)(void);
    _Atomic int has_come;
} interruption;

int cpgd_python_stop(void *user)
{
    static _Thread_local double due;
    interruption *self = user;
    if (!self->has_come && cpgd__now() >= due) {
        self->is_pending(); /* an exception leaves its result undefined, so it is asked twice */
        self->has_come |= self->is_pending() == 1;
        due = cpgd__now() + period;
    }
    return self->has_come;
}
