/* A target of classes. */
#ifndef COMMAND_NETWORK_CLASSES_H
#define COMMAND_NETWORK_CLASSES_H

#include "network/file.h"
#include "table/roles.h"

/* Gives the model its classes, in the order of their numbers or of their words' bytes, and replaces
 * each of the target's values by its place in that order. */
void classes_find(const table *source, const role *target, network_file *model);

#endif
