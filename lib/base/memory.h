/* All of the library's memory comes from here, with sizes checked for overflow. */
#ifndef CPGD_BASE_MEMORY_H
#define CPGD_BASE_MEMORY_H

#include "base/arithmetic.h"
#include "base/error.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

/* The largest count of features or particles, since BLAS takes 32-bit sizes. */
#define LARGEST_COUNT ((size_t)INT32_MAX)
#define REQUIRE_COUNT(count)                                                                       \
    REQUIRE((count) >= 1 && (count) <= LARGEST_COUNT, "`%s` is %zu; it must be from 1 to %zu.",    \
            #count, count, LARGEST_COUNT)

/* Saturates, so that an overflowing size fails when it is allocated. */
static inline size_t size_product(size_t a, size_t b)
{
    size_t product;
    return __builtin_mul_overflow(a, b, &product) ? SIZE_MAX : product;
}

/* memmove and memset that take NULL with a count of zero. */
static inline void copy_bytes(void *to, const void *from, size_t bytes)
{
    if (bytes)
        memmove(to, from, bytes);
}

static inline void zero_bytes(void *array, size_t bytes)
{
    if (bytes)
        memset(array, 0, bytes);
}

#define COPY(to, from, count) copy_bytes(to, from, (count) * sizeof *(to))
#define ZERO(array, count) zero_bytes(array, (count) * sizeof *(array))

/* Sets the pointer at `address` to `count` zeroed elements, which `free` releases. */
cpgd_status cpgd__allocate(void *address, size_t count, size_t size);
#define ALLOCATE(pointer, count) cpgd__allocate(&(pointer), count, sizeof *(pointer))

/* Changes the length of an array and keeps its contents, also on failure. */
cpgd_status cpgd__resize(void *address, size_t count, size_t size);
#define RESIZE(pointer, count) cpgd__resize(&(pointer), count, sizeof *(pointer))

/* Makes an array hold at least `count` elements, with room to grow. */
cpgd_status cpgd__reserve(void *address, size_t *capacity, size_t count, size_t size);
#define RESERVE(pointer, capacity, count)                                                          \
    cpgd__reserve(&(pointer), &(capacity), count, sizeof *(pointer))

/* Scratch memory in stack order. Chunks are kept, so a loop allocates only on its first turns.
 * A function takes a mark and releases to it; on an early return its caller's release does. */
typedef struct arena {
    struct chunk *first, *current;
    size_t used; /* of the current chunk */
} arena;

typedef struct arena_mark {
    struct chunk *chunk;
    size_t used;
} arena_mark;

/* `count` elements, not zeroed and aligned for vectors; NULL, with the error set, on failure. */
void *cpgd__take(arena *scratch, size_t count, size_t size);
void cpgd__release(arena *scratch, arena_mark mark);
void cpgd__arena_free(arena *scratch);

static inline arena_mark mark_of(const arena *scratch)
{
    return (arena_mark){scratch->current, scratch->used};
}

/* Declares an arena that ends with its block. */
#define LOCAL_ARENA(name) SCOPED(cpgd__arena_free) arena name = {0}

/* Points `pointer` at scratch elements, or returns from the calling function. */
#define TAKE(scratch, pointer, count)                                                              \
    do {                                                                                           \
        (pointer) = cpgd__take(scratch, count, sizeof *(pointer));                                 \
        if (!(pointer))                                                                            \
            return CPGD_ERROR_MEMORY;                                                              \
    } while (0)

/* The same, declaring the pointer. */
#define SCRATCH(scratch, type, name, count)                                                        \
    type *name; /* NOLINT(bugprone-macro-parentheses) */                                           \
    TAKE(scratch, name, count)

/* A local variable on whose address `release` is called at the end of its block, also when TRY or
 * REQUIRE returns. OWNED is for a public handle, and OWNED_ARRAY for what ALLOCATE gave. */
#define SCOPED(release) __attribute__((cleanup(release)))
#define OWNED(kind) SCOPED(drop_##kind) cpgd_##kind
#define OWNED_ARRAY SCOPED(drop_array)

/* Takes the pointer at `address` from its owner. */
static inline void *hand_over(void *address)
{
    void *pointer;
    memcpy(&pointer, address, sizeof pointer);
    memset(address, 0, sizeof pointer);
    return pointer;
}

static inline void drop_array(void *address)
{
    free(hand_over(address));
}

#define DEFINE_DROP(kind)                                                                          \
    static inline void drop_##kind(cpgd_##kind **handle)                                           \
    {                                                                                              \
        cpgd_##kind##_free(*handle);                                                               \
    }
DEFINE_DROP(manifold)
DEFINE_DROP(model)
DEFINE_DROP(loss)
DEFINE_DROP(solver)
DEFINE_DROP(spectrum)

static inline void retain(atomic_size_t *references)
{
    atomic_fetch_add_explicit(references, 1, memory_order_relaxed);
}

/* True when the last reference has gone. */
static inline bool let_go(atomic_size_t *references)
{
    return atomic_fetch_sub_explicit(references, 1, memory_order_acq_rel) == 1;
}

#endif
