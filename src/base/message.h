/* What the command says on standard error, and how it ends when it cannot go on. */
#ifndef COMMAND_MESSAGE_H
#define COMMAND_MESSAGE_H

#include <cpgd.h>
#include <stdbool.h>
#include <stdlib.h>

enum exit_status { EXIT_SOLVED = 0, EXIT_STOPPED_SHORT = 1, EXIT_REFUSED = 2 };

#define PRINTF_LIKE(index) __attribute__((format(printf, index, (index) + 1)))
#define LENGTH(array) (sizeof(array) / sizeof *(array))

/* Silences notes and the progress bar. */
void message_set_quiet(bool quiet);

/* Each prints one line. A note is part of the summary; a complaint is printed even when quiet. */
void message_print(bool always, const char *format, ...) PRINTF_LIKE(2);
#define note(...) message_print(false, __VA_ARGS__)
#define complain(...) message_print(true, __VA_ARGS__)

/* Complains and exits with EXIT_REFUSED, leaving old output files as they were. Not by exit: other
 * threads may still be inside the libraries that it would shut down. */
#define refuse(...) (complain(__VA_ARGS__), quick_exit(EXIT_REFUSED))

/* Refuses with the library's message unless its call succeeded. */
void require(cpgd_status status);

/* The same, where the library objects to the contents of this file. */
void require_of(const char *file, cpgd_status status);

/* The ending of a noun that is counted: "" or "s". */
const char *plural(size_t count);

/* Adds to the string in `text`, as far as its `size` allows. */
void append(char *text, size_t size, const char *format, ...) PRINTF_LIKE(3);

/* Draws a bar that is `done` full, if standard error is a terminal. Messages clear it. */
void progress_show(double done, const char *format, ...) PRINTF_LIKE(2);
void progress_clear(void);

#endif
