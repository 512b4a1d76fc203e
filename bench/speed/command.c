/* The command, on files that are written here, and threads. */
#include "speed.h"

#include <fcntl.h>
#include <spawn.h>
#include <string.h>
#include <sys/wait.h>
#include <tiffio.h>
#include <unistd.h>

extern char **environ;

#define SPOTS "deconvolve --sigma 1.2 "
#define TRAIN "network --target value -o MODEL"

enum { MOST_WORDS = 24, PATH = 4096 };

static char folder[PATH], input[PATH + 16], model[PATH + 16];

static void clean_up(void)
{
    remove(input);
    remove(model);
    remove(folder);
}

/* Sixteen bits above a camera's offset. The frames are equal, which the command does not exploit.
 */
static void write_tiff(const problem *p, size_t frames)
{
    const uint32_t side = (uint32_t)p->recipe.size;
    TIFF *file = TIFFOpen(input, "w");
    uint16_t *line = calloc(side, sizeof *line);
    require(file && line, input);
    for (size_t frame = 0; frame < frames; frame++) {
        TIFFSetField(file, TIFFTAG_IMAGEWIDTH, side);
        TIFFSetField(file, TIFFTAG_IMAGELENGTH, side);
        TIFFSetField(file, TIFFTAG_BITSPERSAMPLE, 16);
        TIFFSetField(file, TIFFTAG_PHOTOMETRIC, PHOTOMETRIC_MINISBLACK);
        for (uint32_t j = 0; j < side; j++) {
            for (size_t k = 0; k < side; k++)
                line[k] = (uint16_t)lround(100 + p->y[(size_t)j * side + k]);
            require(TIFFWriteScanline(file, line, j, 0) == 1, input);
        }
        require(TIFFWriteDirectory(file), input);
    }
    TIFFClose(file);
    free(line);
}

/* Which of a sample's first inputs is largest in size. */
static double class_of(size_t inputs, const double *x)
{
    enum { CLASS_COUNT = 5 };
    size_t best = 0;
    for (size_t c = 1; c < CLASS_COUNT && c < inputs; c++)
        best = fabs(x[c]) > fabs(x[best]) ? c : best;
    return (double)best;
}

/* An image as it is; otherwise a row for each sample, with y last. */
static void write_table(const problem *p)
{
    const recipe *r = &p->recipe;
    const size_t inputs = r->family == GAUSSIAN ? 0 : r->dimension;
    FILE *file = fopen(input, "w");
    require(file, input);
    for (size_t a = 0; a < inputs; a++)
        fprintf(file, r->family == TONES ? "time," : r->family == EFFECTS ? "error," : "x%zu,", a);
    fputs(inputs ? "value\n" : "", file);
    for (size_t k = 0; k < p->features; k++) {
        for (size_t a = 0; a < inputs; a++)
            fprintf(file, "%.17g,", p->x[k * inputs + a]);
        fprintf(file, "%.17g%c",
                r->traits & CLASSES ? class_of(inputs, p->x + k * inputs) : p->y[k],
                inputs || (k + 1) % r->size == 0 ? '\n' : ',');
    }
    require(fclose(file) == 0, input);
}

/* Among the `arguments`, INPUT and MODEL stand for those files. */
static double time_command(const char *arguments, int threads, timer t)
{
    char text[PATH], *words[MOST_WORDS] = {options.command};
    snprintf(text, sizeof text, threads ? "%s --quiet --threads %d INPUT" : "%s", arguments,
             threads);
    size_t count = 1;
    for (char *word = strtok(text, " "); word; word = strtok(NULL, " "))
        words[count++] = !strcmp(word, "INPUT") ? input : !strcmp(word, "MODEL") ? model : word;
    posix_spawn_file_actions_t quiet;
    posix_spawn_file_actions_init(&quiet);
    posix_spawn_file_actions_addopen(&quiet, STDOUT_FILENO, "/dev/null", O_WRONLY, 0);
    stopwatch w = {.timer = t};
    while (again(&w)) {
        pid_t child;
        int status = -1;
        start(&w);
        if (posix_spawn(&child, words[0], &quiet, NULL, words, environ) == 0)
            waitpid(child, &status, 0);
        stop(&w);
        require(status == 0, "The command failed.");
    }
    posix_spawn_file_actions_destroy(&quiet);
    return w.best;
}

/* With no frames it is a table. */
static void write_input(recipe r, size_t frames)
{
    problem *p = problem_new(r);
    if (frames)
        write_tiff(p, options.smoke ? 2 : frames);
    else
        write_table(p);
    problem_free(p);
}

static void command_table(void)
{
    const recipe spots = standard("spots-100"), frame = standard("spots-6400");
    const recipe sparse = {"", GAUSSIAN, 2, 256, 50, 1.3, 5, 5, 0};
    const recipe large_sparse = {"", GAUSSIAN, 2, 1024, 800, 1.3, 5, 5, 0};
    const recipe units = {"", RELU, 8, 256, 4, 0, 0.1, 1, SIGNED};
    const recipe more_units = {"", RELU, 8, 2048, 4, 0, 0.1, 1, SIGNED};
    const recipe kinds = {"", RELU, 8, 256, 4, 0, 0.1, 1, SIGNED | CLASSES};
    const recipe more_kinds = {"", RELU, 8, 2048, 4, 0, 0.1, 1, SIGNED | CLASSES};
    const recipe tones = standard("tones-30"), long_tones = standard("tones-long");
    const recipe effects = standard("effects-20k"), more_effects = standard("effects-200k");
    const struct {
        const char *name, *arguments;
        recipe sizes[2];
        size_t frames;
    } runs[] = {
        {"Read a table", SPOTS "--background 0 --lambda 1e30", {spots, frame}, 0},
        {"Read a TIFF of 8 frames", SPOTS "--background 0 --lambda 1e30", {spots, frame}, 8},
        {"deconvolve, λ given", SPOTS "--background 100 --lambda 5", {spots, frame}, 1},
        {"deconvolve, λ given, with a plot",
         SPOTS "--background 100 --lambda 5 --plot MODEL",
         {spots, frame},
         1},
        {"deconvolve", "deconvolve", {spots, frame}, 1},
        {"deconvolve, 8 sparse frames", "deconvolve", {sparse, large_sparse}, 8},
        {"spectrum, λ given", "spectrum --max-frequency 1 --lambda 260", {tones, long_tones}, 0},
        {"spectrum", "spectrum --max-frequency 1", {tones, long_tones}, 0},
        {"spectrum, damped", "spectrum --max-frequency 1 --damped", {tones, long_tones}, 0},
        {"mixture", "mixture --family gaussian", {effects, more_effects}, 0},
        {"network", TRAIN, {units, more_units}, 0},
        {"network, 5 classes", TRAIN " --classify", {kinds, more_kinds}, 0},
        {"predict", "predict --model MODEL", {units, more_units}, 0},
    };
    table("The command",
          "The whole process, on one thread: spots-100 and spots-6400, tones-30 and tones-long,\n"
          "effects-20k and effects-200k, and 256 and 2,048 rows of 8 inputs. Reading includes the "
          "proof\nthat a huge λ leaves no atom. Sparse frames have 50 spots on 256 x 256, and 800 "
          "on 1024 x 1024.",
          "Run | Small | Large");
    if (row("Start-up")) {
        time_cell(time_command("--version", 0, CHILD_TIME));
        cell("%s", "");
    }
    for (size_t k = 0; k < COUNT_OF(runs); k++)
        for (int s = row(runs[k].name) ? options.smoke : 2; s < 2; s++) {
            if (strcmp(runs[k].name, "predict") == 0) {
                write_input(units, 0);
                time_command(TRAIN, 1, CHILD_TIME);
            }
            write_input(runs[k].sizes[s], runs[k].frames);
            time_cell(time_command(runs[k].arguments, 1, CHILD_TIME));
        }
}

static void speed_up_cells(const double seconds[2])
{
    time_cell(seconds[0]);
    time_cell(seconds[1]);
    cell("%.2f", seconds[0] / seconds[1]);
}

static void thread_table(void)
{
    cpgd_pool *pools[2] = {NULL};
    double seconds[2];
    must(cpgd_pool_new(2, &pools[1]));
    table("Threads", "Wall time.", "Work | One thread | Two | Ratio");
    if (row("A stack of 64 frames of spots-100, by the command")) {
        write_input(standard("spots-100"), 64);
        for (int t = 0; t < 2; t++)
            seconds[t] = time_command(SPOTS "--background 100 --lambda 5", t + 1, WALL_TIME);
        speed_up_cells(seconds);
    }
    if (row("One frame, spots-6400")) {
        problem *p = problem_new(standard("spots-6400"));
        for (int t = 0; t < 2; t++) {
            cpgd_solver *solver;
            cpgd_outcome outcome;
            seconds[t] = time_solve(p, WALL_TIME, pools[t], &solver, &outcome);
            cpgd_solver_free(solver);
        }
        speed_up_cells(seconds);
        problem_free(p);
    }
    if (row("A network's step, 8,192 × 100 × 512")) {
        problem *p = problem_new((recipe){"", RELU, 100, 8192, 8, 0, 1, 1, SIGNED});
        for (int t = 0; t < 2; t++)
            seconds[t] = time_step(p, WALL_TIME, pools[t], 512);
        speed_up_cells(seconds);
        problem_free(p);
    }
    cpgd_pool_free(pools[1]);
}

void command_tables(void)
{
    const char *place = getenv("TMPDIR");
    snprintf(folder, sizeof folder, "%s/cpgd-speed-XXXXXX", place ? place : "/tmp");
    require(mkdtemp(folder), "Cannot make a temporary folder.");
    snprintf(input, sizeof input, "%s/input", folder);
    snprintf(model, sizeof model, "%s/output.svg", folder);
    atexit(clean_up);
    command_table();
    thread_table();
}
