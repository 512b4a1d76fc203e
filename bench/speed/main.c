#include "speed.h"

#include <getopt.h>
#include <stdarg.h>
#include <string.h>
#include <sys/resource.h>

struct options options;

static char **filters;
static struct {
    const char *title, *remark, *columns;
    bool begun;
} current;
static size_t rows;

void must(cpgd_status status)
{
    require(status == CPGD_OK, cpgd_last_error());
}

double *doubles(size_t count)
{
    double *array = calloc(count + 1, sizeof *array);
    require(array, "Out of memory.");
    return array;
}

void table(const char *title, const char *remark, const char *columns)
{
    current.title = title;
    current.remark = remark;
    current.columns = columns;
    current.begun = false;
}

bool row(const char *name)
{
    bool wanted = !*filters;
    for (char **filter = filters; *filter; filter++)
        wanted = wanted || strstr(name, *filter) || strstr(current.title, *filter);
    if (!wanted)
        return false;
    if (!current.begun) {
        printf("\n\n### %s\n\n%s\n\n| %s |\n|---|", current.title, current.remark, current.columns);
        for (const char *c = current.columns; (c = strchr(c, '|')); c++)
            printf("--:|");
    }
    current.begun = true;
    rows++;
    printf("\n| %s |", name);
    return true;
}

void cell(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    putchar(' ');
    vprintf(format, arguments);
    va_end(arguments);
    printf(" |");
    fflush(stdout);
}

void time_cell(double seconds)
{
    const double ms = 1e3 * seconds;
    cell("%.*f", ms < 0.1 ? 4 : ms < 1 ? 3 : ms < 10 ? 2 : ms < 100, ms);
}

double now(timer t)
{
    if (t == CHILD_TIME) {
        struct rusage used;
        getrusage(RUSAGE_CHILDREN, &used);
        return (double)(used.ru_utime.tv_sec + used.ru_stime.tv_sec) +
               1e-6 * (double)(used.ru_utime.tv_usec + used.ru_stime.tv_usec);
    }
    struct timespec time;
    clock_gettime(t == WALL_TIME ? CLOCK_MONOTONIC : CLOCK_THREAD_CPUTIME_ID, &time);
    return (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
}

/* Wall time is the noisiest, so it gets the most runs. */
bool again(const stopwatch *w)
{
    const double patience = w->timer == WALL_TIME ? 1.5 : 0.2;
    return !w->runs || (!options.smoke && w->runs < 10 && w->total < patience);
}

void start(stopwatch *w)
{
    w->started = now(w->timer);
}

void stop(stopwatch *w)
{
    const double seconds = now(w->timer) - w->started;
    w->best = w->runs++ ? fmin(w->best, seconds) : seconds;
    w->total += seconds;
}

int main(int argc, char **argv)
{
    static const char usage[] =
        "Usage: speed --command CPGD [--seed N] [--smoke] [TEXT...]\n"
        "Runs the rows whose name, or whose table's title, holds one of the texts; by default all.";
    static const struct option known[] = {{"command", required_argument, NULL, 'c'},
                                          {"seed", required_argument, NULL, 's'},
                                          {"smoke", no_argument, NULL, 'k'},
                                          {NULL, 0, NULL, 0}};
    for (int option; (option = getopt_long(argc, argv, "", known, NULL)) != -1;) {
        char *rest = "";
        if (option == 'c')
            options.command = optarg;
        if (option == 's')
            options.seed = strtoul(optarg, &rest, 10);
        options.smoke |= option == 'k';
        require(option != '?' && !*rest, usage);
    }
    require(options.command, usage);
    filters = argv + optind;
    printf("libcpgd %s, seed %lu. Times are in milliseconds, and the least of up to ten runs. "
           "Unless a table\nsays otherwise they are the processor time of one thread.",
           cpgd_version(), options.seed);
    race_tables();
    plain_table();
    feature_tables();
    wave_tables();
    command_tables();
    putchar('\n');
    require(rows, "No row or table has such a name.");
    return 0;
}
