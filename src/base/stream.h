/* A long sequence of independent items, worked on by all threads and written in order, in memory
 * that does not grow with its length. */
#ifndef COMMAND_STREAM_H
#define COMMAND_STREAM_H

#include <cpgd.h>
#include <stdbool.h>

/* Calls to `read` and `write` come in the order of the items, and one at a time. `result` is
 * zeroed memory of `result_size` bytes that belongs to the item until it is written. */
typedef struct stream {
    void *user;
    size_t count, result_size;
    bool (*read)(void *user, size_t item, size_t worker, void *result); /* false ends the stream */
    void (*work)(void *user, size_t worker, void *result);
    void (*write)(void *user, void *result); /* for every item that was read */
} stream;

/* How many work at once. Each call's `worker` is below this. */
size_t stream_workers(size_t count, const cpgd_pool *pool);

void stream_run(const stream *self, cpgd_pool *pool);

#endif
