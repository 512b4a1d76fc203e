/* The input file, or standard input, whose first bytes can be seen before it is read. */
#ifndef COMMAND_INPUT_H
#define COMMAND_INPUT_H

#include <stdbool.h>
#include <stddef.h>

typedef struct input {
    const char *name; /* for messages */
    int descriptor;
    bool can_reopen; /* it is a file with a name, not a pipe */
    char head[4];    /* its first bytes, padded with zeros */
    size_t head_length;
} input;

/* "-" is standard input. One of the two calls below must follow, and takes the file over. */
input input_open(const char *path);

/* All its bytes, for the caller to free, with room for two more. Refuses more than `limit`. */
char *input_read_all(input *in, size_t limit, size_t *length);

/* A descriptor of all its bytes, at their start, for the caller to close. A pipe is first copied
 * to a temporary file. */
int input_seekable(input *in);

#endif
