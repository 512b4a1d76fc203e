/* The workspace of a test model that has `select`. Its `workspace_free` is free. */
#ifndef CPGD_TESTS_VIEW_H
#define CPGD_TESTS_VIEW_H

#include <stdlib.h>

typedef struct view {
    void *user;
    size_t first, length;
} view;

static inline int view_new(void *user, size_t features, void **workspace)
{
    view *v = *workspace = malloc(sizeof *v);
    if (v)
        *v = (view){user, 0, features};
    return v ? 0 : -1;
}

static inline int view_select(void *workspace, size_t first, size_t length)
{
    view *v = workspace;
    v->first = first;
    v->length = length;
    return 0;
}

#endif
