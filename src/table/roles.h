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
    bool yields; /* its column to the first role, if none other is left for that */

    size_t column;    /* from roles_assign: NO_COLUMN for an optional role that has none */
    bool by_position; /* likewise: nothing but its place spoke for the column */
    double *values;   /* from roles_read: NULL if there is no column */
    bool dates;
    char **labels; /* in the order of their first rows */
    size_t label_count;
} role;

/* The column that has this name in any letter case, or NO_COLUMN. Refuses if two have it. */
size_t column_named(const table *source, const char *name);

/* The column whose name, or number from 1, the option `flag` gives as `text`. Refuses if none. */
size_t column_chosen(const table *source, const char *flag, const char *text);

/* Whether the column holds numbers, and is neither the rows' index nor named as an identifier. */
bool column_is_measured(const table *source, size_t column);

/* Adds a column's title to a list for a message, which ends in dots once it is long. */
enum { LIST_SIZE = 600 };
void column_list_add(char list[LIST_SIZE], const table *source, size_t column);

/* Gives each role a column: the one chosen, else the one with its name, else with an alias (later
 * roles pick first), else the next numeric one that is left. With a header, that last step is for
 * required roles alone, and only if it leaves no choice. Notes which columns are used. */
void roles_assign(const table *source, size_t count, role *roles);

/* Reads the columns. Rows in which one of them is missing are noted and taken out of `source`,
 * so that values[i] belongs to row i. Returns how many were taken out. */
size_t roles_read(table *source, size_t count, role *roles);

void roles_free(size_t count, role *roles);

#endif
