#include "base/stream.h"

#include "base/memory.h"

#include <pthread.h>
#include <string.h>

/* How far the others may run ahead of one slow item. */
enum { SLOTS_FOR_EACH_WORKER = 16 };

typedef struct queue {
    const stream *stream;
    pthread_mutex_t lock;
    pthread_cond_t has_room;
    size_t read, written, end, slots;
    char *results;
    bool *finished;
} queue;

static void *result_of(const queue *self, size_t item)
{
    return self->results + item % self->slots * self->stream->result_size;
}

static void write_finished(queue *self)
{
    for (; self->finished[self->written % self->slots]; self->written++) {
        self->stream->write(self->stream->user, result_of(self, self->written));
        self->finished[self->written % self->slots] = false;
        pthread_cond_broadcast(&self->has_room);
    }
}

/* The lock is held except during `work`. */
static void serve(void *context, size_t worker, size_t thread)
{
    (void)thread;
    queue *self = context;
    const stream *items = self->stream;
    pthread_mutex_lock(&self->lock);
    while (self->read < self->end) {
        if (self->read - self->written == self->slots) {
            pthread_cond_wait(&self->has_room, &self->lock);
            continue;
        }
        const size_t item = self->read;
        void *result = memset(result_of(self, item), 0, items->result_size);
        if (!items->read(items->user, item, worker, result)) {
            self->end = item;
            break;
        }
        self->read++;
        pthread_mutex_unlock(&self->lock);
        items->work(items->user, worker, result);
        pthread_mutex_lock(&self->lock);
        self->finished[item % self->slots] = true;
        write_finished(self);
    }
    pthread_mutex_unlock(&self->lock);
}

size_t stream_workers(size_t count, const cpgd_pool *pool)
{
    return count > 0 && count < cpgd_pool_workers(pool) ? count : cpgd_pool_workers(pool);
}

void stream_run(const stream *self, cpgd_pool *pool)
{
    const size_t workers = stream_workers(self->count, pool),
                 slots = SLOTS_FOR_EACH_WORKER * workers;
    queue shared = {.stream = self,
                    .lock = PTHREAD_MUTEX_INITIALIZER,
                    .has_room = PTHREAD_COND_INITIALIZER,
                    .end = self->count,
                    .slots = slots,
                    .results = allocate(slots, self->result_size),
                    .finished = allocate(slots, sizeof(bool))};
    require(cpgd_pool_run(pool, workers, serve, &shared));
    free(shared.results);
    free(shared.finished);
}
