/* How a table's cells, which may be words or missing, become a network's inputs. */
#ifndef COMMAND_NETWORK_ENCODING_H
#define COMMAND_NETWORK_ENCODING_H

#include "network/file.h"
#include "table/roles.h"

/* Gives the model the inputs that the column yields, which may be none. */
void encoding_learn(const table *source, size_t column, network_file *model);

/* x[rows][inputs], for the caller to free. Each input is read from its entry of `columns`, or is
 * its fill for NO_COLUMN. Notes which rows had cells that are missing or of no known category. */
double *encoding_apply(const table *source, const network_file *model, const size_t *columns);

#endif
