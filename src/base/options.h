/* The command line of a subcommand: its own options, those that all share, and its inputs. */
#ifndef COMMAND_OPTIONS_H
#define COMMAND_OPTIONS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef enum option_kind {
    OPTION_FLAG,         /* bool */
    OPTION_TEXT,         /* const char * */
    OPTION_NUMBER,       /* double, finite */
    OPTION_POSITIVE,     /* double, above 0 */
    OPTION_NOT_NEGATIVE, /* double */
    OPTION_WHOLE         /* uint64_t */
} option_kind;

/* An option that is not given leaves its target alone. */
typedef struct option {
    const char *name;
    option_kind kind;
    void *target;
    const char *placeholder, *help; /* a flag has no placeholder */
} option;

#define NOT_GIVEN UINT64_MAX

/* What the user says about a table, in place of what the reader would find. */
typedef struct table_options {
    const char *separator, *decimal; /* or NULL */
    uint64_t header;                 /* its line, 0 for none, or NOT_GIVEN */
} table_options;

typedef struct options {
    const char *input, *output, *report, *plot; /* the last two may be NULL */
    const char *const *inputs;                  /* all of them, from `input` on */
    size_t input_count;
    double tolerance, time_limit;
    uint64_t threads, seed; /* 0 threads are all cores */
    table_options table;
    char **texts; /* the strings that all text options point to, up to a NULL */
} options;

/* argv[0] is the subcommand. `usage` follows its name on the first line of --help. Exits after
 * --help and --version. */
options options_parse(int argc, const char **argv, const char *usage, size_t count,
                      const option *own);

/* The same for a subcommand that takes several inputs. */
options options_parse_inputs(int argc, const char **argv, const char *usage, size_t count,
                             const option *own);
void options_free(options *parsed);

/* The index of `text` among `words`, which end with NULL; refuses any other text. */
size_t option_choice(const char *name, const char *text, const char *const *words);

/* Whether `text` starts with a whole number. `*end` is what follows it. */
bool option_whole(const char *text, const char **end, uint64_t *out);

void print_version(void);

#endif
