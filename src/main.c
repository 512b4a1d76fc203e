#include "base/message.h"
#include "base/options.h"
#include "base/output.h"
#include "subcommands.h"

#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

#ifdef __GLIBC__
#include <malloc.h>
#include <sys/auxv.h>
#endif

static const struct {
    const char *name;
    int (*main)(int argc, const char **argv);
    const char *purpose;
} SUBCOMMANDS[] = {
    {"deconvolve", deconvolve_main, "point sources in a signal, an image or a stack"},
    {"spectrum", spectrum_main, "sinusoids in a series, sampled evenly or not"},
    {"mixture", mixture_main,
     "the maximum-likelihood distribution of means, rates or probabilities"},
    {"network", network_main, "a sparse network with one hidden layer, trained on a table"},
    {"predict", predict_main, "the predictions of such a network for the rows of a table"},
};

/* Weak, so that the command also links with another BLAS. */
extern void openblas_set_num_threads(int count) __attribute__((weak));
extern int blas_thread_shutdown_(void) __attribute__((weak));
extern int openblas_get_parallel(void) __attribute__((weak));

enum { OPENBLAS_WITH_OPENMP = 2, OPENBLAS_MEGABYTES = 129 };

static bool memory_is_limited(void)
{
    struct rlimit space, data;
    return (getrlimit(RLIMIT_AS, &space) == 0 && space.rlim_cur != RLIM_INFINITY) ||
           (getrlimit(RLIMIT_DATA, &data) == 0 && data.rlim_cur != RLIM_INFINITY);
}

#ifdef __GLIBC__
/* Returns whether it had another value before. */
static bool set_to_one(const char *variable)
{
    const char *value = getenv(variable);
    return (!value || strcmp(value, "1") != 0) && setenv(variable, "1", 1) == 0;
}

/* As it loads, OpenBLAS maps a buffer for each core, and retries for ever if it cannot. Only the
 * environment can stop that. The C library starts after this function and goes back to the
 * environment that the process began with, so the command has to begin again. */
static void before_blas_loads(int argc, char **argv, char **environment)
{
    (void)argc;
    if (!openblas_get_parallel || !memory_is_limited())
        return;
    environ = environment;
    const bool changed = set_to_one("OPENBLAS_NUM_THREADS");
    if (set_to_one("OMP_NUM_THREADS") || changed)
        execv((const char *)getauxval(AT_EXECFN), argv); /* NOLINT(performance-no-int-to-ptr) */
    if (openblas_get_parallel() != OPENBLAS_WITH_OPENMP) /* the others now map none */
        return;
    void *volatile room = malloc((size_t)OPENBLAS_MEGABYTES << 20);
    if (!room)
        refuse("OpenBLAS cannot load within the limit on this process's memory (ulimit -v or -d)");
    free(room);
}

static void (*const preinit)(int, char **, char **)
    __attribute__((section(".preinit_array"), used)) = before_blas_loads;
#endif

/* OpenBLAS's threads would compete with ours and make the last bits depend on the machine. Those
 * that it starts on loading spin for a tenth of a second unless they are ended. */
static void keep_blas_serial(void)
{
    if (openblas_set_num_threads)
        openblas_set_num_threads(1);
    if (blas_thread_shutdown_)
        blas_thread_shutdown_();
}

/* A solve frees and takes arrays of the data's size many times. Handing each back to the system,
 * only to fault its pages in again, would cost a tenth of a short run. */
static void keep_freed_memory(void)
{
#ifdef M_MMAP_THRESHOLD
    mallopt(M_MMAP_THRESHOLD, 16 << 20);
    mallopt(M_TRIM_THRESHOLD, 32 << 20);
#endif
}

/* Each thread's own heap would reserve 64 MB, and leave no room for the data. */
static void share_one_heap(void)
{
#ifdef M_ARENA_MAX
    mallopt(M_ARENA_MAX, 1);
#endif
}

static void print_help(FILE *stream)
{
    fputs("Usage: cpgd SUBCOMMAND [OPTION...] INPUT\n"
          "Finds the few atoms that explain a file of data, with no grid.\n\n",
          stream);
    for (size_t i = 0; i < LENGTH(SUBCOMMANDS); i++)
        fprintf(stream, "  %-12s%s\n", SUBCOMMANDS[i].name, SUBCOMMANDS[i].purpose);
    fputs("\n'cpgd SUBCOMMAND --help' lists the options; 'cpgd --version' prints the version.\n",
          stream);
}

int main(int argc, const char **argv)
{
    keep_blas_serial();
    keep_freed_memory();
    if (memory_is_limited())
        share_one_heap();
    if (argc < 2) {
        print_help(stderr);
        return EXIT_REFUSED;
    }
    for (size_t i = 0; i < LENGTH(SUBCOMMANDS); i++)
        if (strcmp(argv[1], SUBCOMMANDS[i].name) == 0)
            return SUBCOMMANDS[i].main(argc - 1, argv + 1);
    if (strcmp(argv[1], "--version") == 0)
        print_version();
    else if (strcmp(argv[1], "--help") == 0 || strcmp(argv[1], "-h") == 0)
        print_help(output_open("-"));
    else
        refuse("'%s' is not a subcommand; see cpgd --help", argv[1]);
    output_commit();
    return EXIT_SOLVED;
}
