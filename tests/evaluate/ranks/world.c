#include "evaluate/ranks/world.h"

#include <pthread.h>
#include <stdio.h>

typedef struct world {
    pthread_mutex_t lock;
    pthread_cond_t changed;
    size_t waiting, ended, turn, count;
    double *arrays[MOST_RANKS];
    bool broken;
    rank_part *part;
    void *context;
} world;

static void add_arrays(world *w, size_t size)
{
    for (size_t k = 0; k < w->count; k++) {
        double sum = 0;
        for (size_t r = 0; r < size; r++)
            sum += w->arrays[r][k];
        for (size_t r = 0; r < size; r++)
            w->arrays[r][k] = sum;
    }
    w->waiting = 0;
    w->turn++;
}

int world_sum(void *user, size_t count, double *values)
{
    const member *self = user;
    world *w = self->world;
    pthread_mutex_lock(&w->lock);
    const size_t turn = w->turn;
    w->broken |= w->waiting && w->count != count;
    w->count = count;
    w->arrays[self->rank] = values;
    if (++w->waiting == self->size && !w->broken)
        add_arrays(w, self->size);
    if (w->turn != turn || w->broken)
        pthread_cond_broadcast(&w->changed);
    while (w->turn == turn && !w->broken && !w->ended)
        pthread_cond_wait(&w->changed, &w->lock);
    const bool failed = w->turn == turn;
    w->broken |= failed;
    pthread_mutex_unlock(&w->lock);
    return failed;
}

static void *run_member(void *user)
{
    member *self = user;
    world *w = self->world;
    self->status = w->part(self, w->context);
    snprintf(self->message, sizeof self->message, "%s", cpgd_last_error());
    pthread_mutex_lock(&w->lock);
    w->ended++;
    pthread_cond_broadcast(&w->changed);
    pthread_mutex_unlock(&w->lock);
    return NULL;
}

void world_run(size_t size, member *members, rank_part *part, void *context)
{
    world w = {PTHREAD_MUTEX_INITIALIZER, PTHREAD_COND_INITIALIZER, .part = part,
               .context = context};
    pthread_t threads[MOST_RANKS];
    for (size_t r = 0; r < size; r++) {
        members[r] = (member){&w, r, .size = size};
        assert_int_equal(pthread_create(threads + r, NULL, run_member, members + r), 0);
    }
    for (size_t r = 0; r < size; r++)
        pthread_join(threads[r], NULL);
    assert_that(!w.broken, "the ranks fell out of step at sum %zu", w.turn);
}

void world_pass(size_t size, rank_part *part, void *context)
{
    member members[MOST_RANKS];
    world_run(size, members, part, context);
    for (size_t r = 0; r < size; r++)
        assert_that(members[r].status == CPGD_OK, "rank %zu: %s", r, members[r].message);
}
