/* Allocation that never returns NULL: without memory, the command refuses. */
#ifndef COMMAND_MEMORY_H
#define COMMAND_MEMORY_H

#include "base/message.h"

#include <stdint.h>
#include <stdlib.h>

static inline void *present(void *memory)
{
    if (!memory)
        refuse("there is not enough memory");
    return memory;
}

/* Zeroed. */
static inline void *allocate(size_t count, size_t size)
{
    return present(calloc(count ? count : 1, size));
}

static inline void *resize(void *array, size_t count, size_t size)
{
    return present(count > SIZE_MAX / size ? NULL : realloc(array, count * size));
}

/* Room for at least `count` items. `*capacity` at least doubles whenever the array moves. */
static inline void *reserve(void *array, size_t *capacity, size_t count, size_t size)
{
    if (count <= *capacity)
        return array;
    *capacity = count > 2 * *capacity ? count : 2 * *capacity;
    return resize(array, *capacity, size);
}

#endif
