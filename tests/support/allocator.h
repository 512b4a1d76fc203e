/* Counts and fails the library's allocations. One file of a program includes this, and the program
 * is linked with `wrap_allocator`. */
#ifndef CPGD_TESTS_ALLOCATOR_H
#define CPGD_TESTS_ALLOCATOR_H

#include <stddef.h>

/* The allocation that takes `countdown` to zero fails. */
static _Thread_local size_t allocations, countdown;

/* NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp) */
#define WRAP(name, parameters, arguments)                                                          \
    void *__real_##name parameters;                                                                \
    void *__wrap_##name parameters;                                                                \
    void *__wrap_##name parameters                                                                 \
    {                                                                                              \
        allocations++;                                                                             \
        return countdown && !--countdown ? NULL : __real_##name arguments;                         \
    }
WRAP(malloc, (size_t size), (size))
WRAP(calloc, (size_t count, size_t size), (count, size))
WRAP(realloc, (void *old, size_t size), (old, size))
/* NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp) */

#endif
