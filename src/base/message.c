#include "base/message.h"

#include <math.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

/* A message holds two long paths. The bar and its caption must not wrap on a narrow terminal. */
enum { MESSAGE_SIZE = 8192, TERMINAL_WIDTH = 80, BAR_WIDTH = 24 };

static bool is_quiet;
static atomic_bool bar_is_shown;

void message_set_quiet(bool quiet)
{
    is_quiet = quiet;
}

void message_print(bool always, const char *format, ...)
{
    if (is_quiet && !always)
        return;
    char line[MESSAGE_SIZE];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(line, sizeof line, format, arguments);
    va_end(arguments);
    /* Messages quote the user's files, whose control codes must not reach the terminal. */
    for (char *c = line; *c; c++)
        if ((unsigned char)*c < ' ')
            *c = ' ';
    progress_clear();
    fprintf(stderr, "cpgd: %s\n", line);
}

void require(cpgd_status status)
{
    if (status != CPGD_OK)
        refuse("%s", cpgd_last_error());
}

void require_of(const char *file, cpgd_status status)
{
    if (status != CPGD_OK)
        refuse("%s: %s", file, cpgd_last_error());
}

const char *plural(size_t count)
{
    return count == 1 ? "" : "s";
}

void append(char *text, size_t size, const char *format, ...)
{
    const size_t used = strlen(text);
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text + used, size - used, format, arguments);
    va_end(arguments);
}

void progress_show(double done, const char *format, ...)
{
    if (is_quiet || !isatty(STDERR_FILENO))
        return;
    char bar[BAR_WIDTH + 1] = "", caption[TERMINAL_WIDTH - BAR_WIDTH - 4];
    memset(bar, '#', (size_t)(BAR_WIDTH * fmin(fmax(done, 0), 1)));
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(caption, sizeof caption, format, arguments);
    va_end(arguments);
    fprintf(stderr, "\r[%-*s] %s\033[K", BAR_WIDTH, bar, caption);
    bar_is_shown = true;
}

void progress_clear(void)
{
    if (atomic_exchange(&bar_is_shown, false))
        fputs("\r\033[K", stderr);
}
