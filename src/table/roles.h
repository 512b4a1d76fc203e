/* Which of a table's columns plays which part, and their values. */
#ifndef COMMAND_ROLES_H
#define COMMAND_ROLES_H

#include "table/table.h"

typedef enum role_kind {
    ROLE_NUMBERS,
    ROLE_ERRORS, /* standard errors, which are above 0 */
    ROLE_TIMES,  /* numbers, or ISO dates, which become days since 1970 began */
    ROLE_LABELS  /* any text; each value is an index into `labels` */
} role_kind;

#define NO_COLUMN SIZE_MAX
#define NO_ROLE "" /* as `chosen`, it leaves an optional role without a column */
#define ERROR_ALIASES "*err *err[!a-z]* *error* err_* e_* se *_se sd std stddev sigma* unc* dy"

typedef struct role {
    const char *name;    /* the column's usual name, and that of the option that chooses it */
    const char *aliases; /* other names, as shell patterns in lower case between spaces; or NULL */
    const char *chosen;  /* that option's value: a name or a number from 1, or "none"; or NULL */
    role_kind kind;
    bool optional;

    size_t column;  /* from roles_assign: NO_COLUMN for an optional role that has none */
    double *values; /* from roles_read: NULL if there is no column */
    bool dates;
    char **labels; /* in the order of their first rows */
    size_t label_count;
} role;

/* The column that has this name in any letter case, or NO_COLUMN. Refuses if two have it. */
size_t column_named(const table *source, const char *name);

/* The column whose number from 1 is `text`, or NO_COLUMN. */
size_t column_numbered(const table *source, const char *text);

/* Gives each role a column: the one chosen, else the one with its name, else with an alias (later
 * roles pick first), else the next numeric one that is left. With a header, that last step is for
 * required roles alone, and only if it leaves no choice. Notes which columns are used. */
void roles_assign(const table *source, size_t count, role *roles);

/* Reads the columns. Rows in which one of them is missing are noted and taken out of `source`,
 * so that values[i] belongs to row i. Returns how many were taken out. */
size_t roles_read(table *source, size_t count, role *roles);

void roles_free(size_t count, role *roles);

#endif
