#ifndef COMMAND_LAYOUT_H
#define COMMAND_LAYOUT_H

#include "table/table.h"

/* Finds the header and the data among the table's cells: sets all from `rows` to `has_index`. */
void layout_find(table *source, char separator, const table_options *given);

#endif
