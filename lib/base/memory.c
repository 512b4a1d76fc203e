#include "base/memory.h"

/* Under AddressSanitizer the arena marks its free bytes, so overruns inside a chunk are seen. */
#ifndef __has_feature
#define __has_feature(feature) 0 /* which is how clang tells */
#endif
#if defined __SANITIZE_ADDRESS__ || __has_feature(address_sanitizer)
#include <sanitizer/asan_interface.h>
#define FORBID(start, bytes) ASAN_POISON_MEMORY_REGION(start, bytes)
#define ALLOW(start, bytes) ASAN_UNPOISON_MEMORY_REGION(start, bytes)
#else
#define FORBID(start, bytes) ((void)(start), (void)(bytes))
#define ALLOW(start, bytes) ((void)(start), (void)(bytes))
#endif

enum { ALIGNMENT = 64, SMALLEST_CHUNK = 1 << 18 };

struct chunk {
    struct chunk *next;
    size_t size;
    unsigned char *bytes;
};

static cpgd_status out_of_memory(size_t count, size_t size)
{
    return FAIL(CPGD_ERROR_MEMORY, "Out of memory for %zu elements of %zu bytes.", count, size);
}

static cpgd_status store(void *address, void *memory, size_t count, size_t size)
{
    if (!memory)
        return out_of_memory(count, size);
    memcpy(address, &memory, sizeof memory);
    return CPGD_OK;
}

cpgd_status cpgd__allocate(void *address, size_t count, size_t size)
{
    const size_t bytes = size_product(count, size);
    return store(address, bytes > LARGEST_ARRAY ? NULL : calloc(MAX(bytes, 1), 1), count, size);
}

cpgd_status cpgd__resize(void *address, size_t count, size_t size)
{
    const size_t bytes = size_product(count, size);
    void *old;
    memcpy(&old, address, sizeof old);
    return store(address, bytes > LARGEST_ARRAY ? NULL : realloc(old, MAX(bytes, 1)), count, size);
}

cpgd_status cpgd__reserve(void *address, size_t *capacity, size_t count, size_t size)
{
    if (count <= *capacity)
        return CPGD_OK;
    const size_t grown = MAX(count, *capacity + *capacity / 2);
    TRY(cpgd__resize(address, grown, size));
    *capacity = grown;
    return CPGD_OK;
}

/* Moves on to a chunk with room for `bytes`. A spare one that is too small is replaced. */
static bool advance(arena *scratch, size_t bytes)
{
    struct chunk **link = scratch->current ? &scratch->current->next : &scratch->first;
    if (!*link || (*link)->size < bytes) {
        const size_t size = MAX(bytes + bytes / 4, SMALLEST_CHUNK);
        struct chunk *chunk = malloc(sizeof *chunk + size + ALIGNMENT);
        if (!chunk)
            return false;
        unsigned char *start = (unsigned char *)(chunk + 1);
        *chunk = (struct chunk){*link ? (*link)->next : NULL, size,
                                start + (ALIGNMENT - (uintptr_t)start % ALIGNMENT)};
        FORBID(chunk->bytes, size);
        free(*link);
        *link = chunk;
    }
    scratch->current = *link;
    scratch->used = 0;
    return true;
}

void *cpgd__take(arena *scratch, size_t count, size_t size)
{
    const size_t bytes = size_product(count, size);
    const size_t padded = (bytes / ALIGNMENT + 1) * ALIGNMENT;
    const bool fits = scratch->current && padded <= scratch->current->size - scratch->used;
    if (bytes > LARGEST_ARRAY || (!fits && !advance(scratch, padded))) {
        out_of_memory(count, size);
        return NULL;
    }
    void *memory = scratch->current->bytes + scratch->used;
    scratch->used += padded;
    ALLOW(memory, bytes);
    return memory;
}

void cpgd__release(arena *scratch, arena_mark mark)
{
    struct chunk *chunk = mark.chunk ? mark.chunk : scratch->first;
    for (size_t from = mark.used; scratch->current; chunk = chunk->next, from = 0) {
        const bool last = chunk == scratch->current;
        FORBID(chunk->bytes + from, (last ? scratch->used : chunk->size) - from);
        if (last)
            break;
    }
    scratch->current = mark.chunk;
    scratch->used = mark.used;
}

void cpgd__arena_free(arena *scratch)
{
    for (struct chunk *chunk = scratch->first, *next; chunk; chunk = next) {
        next = chunk->next;
        free(chunk);
    }
    *scratch = (arena){0};
}
