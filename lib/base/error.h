/* Failure is a returned status and a thread's own message; nothing is ever printed. */
#ifndef CPGD_BASE_ERROR_H
#define CPGD_BASE_ERROR_H

#include <cpgd.h>
#include <stdbool.h>

enum { ERROR_LENGTH = 256 };

/* Statuses that never leave the library: see cpgd__public. They lie far above the public ones,
 * which later releases may add to. */
#define EXPIRED ((cpgd_status)125)    /* time is up, or the host has asked for a stop */
#define REJECTED ((cpgd_status)126)   /* a callback refused a trial point */
#define INFEASIBLE ((cpgd_status)127) /* J is not finite at a trial point */

void cpgd__set_error(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* Records a sentence for cpgd_last_error, and has the value `status`. */
#define FAIL(status, ...) (cpgd__set_error(__VA_ARGS__), (status))

#define TRY(call)                                                                                  \
    do {                                                                                           \
        const cpgd_status tried_ = (call);                                                         \
        if (tried_ != CPGD_OK)                                                                     \
            return tried_;                                                                         \
    } while (0)

#define REQUIRE(condition, ...)                                                                    \
    do {                                                                                           \
        if (!(condition))                                                                          \
            return FAIL(CPGD_ERROR_ARGUMENT, __VA_ARGS__);                                         \
    } while (0)

#define REQUIRE_POINTER(pointer) REQUIRE((pointer) != NULL, "`%s` is NULL.", #pointer)

#define REQUIRE_CAPACITY(capacity, count, things)                                                  \
    REQUIRE((capacity) >= (count), "`capacity` is %zu, but there are %zu " things ".", capacity,   \
            count)

/* A constructor's first line: `*out` stays NULL unless it succeeds. */
#define REQUIRE_OUT(out)                                                                           \
    do {                                                                                           \
        REQUIRE_POINTER(out);                                                                      \
        *(out) = NULL;                                                                             \
    } while (0)

/* Whether the caller may go on with another trial point. */
static inline bool is_refusal(cpgd_status status)
{
    return status == REJECTED || status == INFEASIBLE;
}

/* A refusal that nobody could act on is a failure. */
static inline cpgd_status cpgd__public(cpgd_status status)
{
    if (status == REJECTED)
        return CPGD_ERROR_CALLBACK;
    return status == INFEASIBLE ? CPGD_ERROR_NUMERIC : status;
}

/* The status for the code that a user's callback returned; `name` is like "the model's phi". */
cpgd_status cpgd__callback_status(int code, const char *name);

/* No machine has a terabyte for one array, and asking can stop a sanitised host. */
#define LARGEST_ARRAY ((size_t)(SIZE_MAX > UINT32_MAX ? (uint64_t)1 << 39 : SIZE_MAX / 4))

/* An argument error if no array can hold `count` numbers, as when a size has wrapped round. */
cpgd_status cpgd__require_length(size_t count, const char *name);

/* The same, or one that names the first entry of `name` that is NaN or infinite. */
cpgd_status cpgd__require_finite(size_t count, const double *values, const char *name);

/* An argument error unless `value` is finite and not negative. */
cpgd_status cpgd__require_size(double value, const char *name);

/* Callbacks get their output marked and then checked, which also catches one that wrote nothing. */
void cpgd__mark_unwritten(size_t count, double *values);
cpgd_status cpgd__check_output(size_t count, const double *values, const char *name);

/* Copies a callback table of any version into one of `size` bytes, whose `flags` it checks. */
cpgd_status cpgd__copy_table(const void *table, size_t size, void *copy, size_t flags_at);
#define COPY_TABLE(table, copy)                                                                    \
    cpgd__copy_table(table, sizeof(copy), &(copy), offsetof(__typeof__(copy), flags))

#endif
