#include "base/error.h"

#include "simd/dense.h"

#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#define TEXT(x) #x
#define VERSION(major, minor, patch) TEXT(major) "." TEXT(minor) "." TEXT(patch)

/* Far more than any table will grow to: a larger `struct_size` was never initialised. */
enum { LONGEST_TABLE = 4096 };

static _Thread_local char last_error[ERROR_LENGTH];

const char *cpgd_last_error(void)
{
    return last_error[0] ? last_error : "No call has failed on this thread.";
}

const char *cpgd_version(void)
{
    return VERSION(CPGD_VERSION_MAJOR, CPGD_VERSION_MINOR, CPGD_VERSION_PATCH);
}

void cpgd__set_error(const char *format, ...)
{
    char message[ERROR_LENGTH]; /* the arguments may quote the previous error */
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    memcpy(last_error, message, strlen(message) + 1);
}

cpgd_status cpgd__callback_status(int code, const char *name)
{
    if (code < 0)
        return FAIL(CPGD_ERROR_CALLBACK, "Stopped by %s callback, which returned %d.", name, code);
    if (code > 0)
        return FAIL(REJECTED, "A point was rejected by %s callback, which returned %d.", name,
                    code);
    return CPGD_OK;
}

static size_t first_not_finite(size_t count, const double *values)
{
    if (isfinite(DENSE->largest(count, values)))
        return count;
    size_t i = 0;
    while (isfinite(values[i]))
        i++;
    return i;
}

cpgd_status cpgd__require_length(size_t count, const char *name)
{
    REQUIRE(count <= LARGEST_ARRAY / sizeof(double),
            "`%s` would hold %zu numbers; the limit is %zu.", name, count,
            LARGEST_ARRAY / sizeof(double));
    return CPGD_OK;
}

cpgd_status cpgd__require_finite(size_t count, const double *values, const char *name)
{
    TRY(cpgd__require_length(count, name));
    REQUIRE(values || !count, "`%s` is NULL.", name);
    const size_t i = first_not_finite(count, values);
    REQUIRE(i == count, "`%s[%zu]` is %s.", name, i, isnan(values[i]) ? "NaN" : "infinite");
    return CPGD_OK;
}

cpgd_status cpgd__require_size(double value, const char *name)
{
    REQUIRE(!isnan(value), "`%s` is NaN.", name);
    REQUIRE(value >= 0, "`%s` is negative: %g.", name, value);
    REQUIRE(isfinite(value), "`%s` is infinite.", name);
    return CPGD_OK;
}

void cpgd__mark_unwritten(size_t count, double *values)
{
    if (count)
        values[0] = values[count - 1] = NAN;
}

cpgd_status cpgd__check_output(size_t count, const double *values, const char *name)
{
    const size_t i = first_not_finite(count, values);
    if (i == count)
        return CPGD_OK;
    return FAIL(CPGD_ERROR_NUMERIC, "The output of %s is not finite: entry %zu is %s.", name, i,
                isnan(values[i]) ? "NaN or was not written" : "infinite");
}

cpgd_status cpgd__copy_table(const void *table, size_t size, void *copy, size_t flags_at)
{
    REQUIRE(table, "`ops` is NULL.");
    size_t given;
    memcpy(&given, table, sizeof given);
    REQUIRE(given >= sizeof given && given <= LONGEST_TABLE && given % sizeof(void *) == 0,
            "`struct_size` is %zu; set it to the size of the table.", given);
    for (size_t i = size; i < given; i++)
        REQUIRE(((const unsigned char *)table)[i] == 0,
                "The table sets a member beyond the %zu bytes that this version knows.", size);
    memset(copy, 0, size);
    memcpy(copy, table, given < size ? given : size);
    uint64_t flags;
    memcpy(&flags, (const char *)copy + flags_at, sizeof flags);
    const unsigned long long unknown = flags & ~(uint64_t)(CPGD_CONCURRENT | CPGD_NONSMOOTH);
    REQUIRE(!unknown, "The table's `flags` has the bits 0x%llx, which this version does not know.",
            unknown);
    return CPGD_OK;
}
