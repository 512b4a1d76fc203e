#ifndef COMMAND_LAYOUT_H
#define COMMAND_LAYOUT_H

#include "table/table.h"

/* Finds the header and the data among the table's cells: sets `names`, `body` and their sizes. */
void layout_find(table *self, char separator, const table_options *given);

/* A copy of text from the table, which is refused unless it is UTF-8. */
char *layout_copy_text(const table *self, size_t line, const char *text);

#endif
