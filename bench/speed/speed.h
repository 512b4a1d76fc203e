/* The benchmark: seeded problems, a stopwatch, and tables in Markdown. It uses only the public
 * interface and the command. */
#ifndef SPEED_H
#define SPEED_H

#include <cpgd.h>
#include <math.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#define COUNT_OF(array) (sizeof(array) / sizeof *(array))

extern struct options {
    bool smoke; /* tiny problems, each run once */
    unsigned long seed;
    char *command;
} options;

/* These end the program on failure. */
static inline void require(bool holds, const char *what)
{
    if (!holds) {
        fprintf(stderr, "\nspeed: %s\n", what);
        exit(1);
    }
}

void must(cpgd_status status);
double *doubles(size_t count);

/* ---- Tables ---- */

void table(const char *title, const char *remark, const char *columns);

/* Begins a row, and before the first one its table. False if the filters leave it out. */
bool row(const char *name);
void cell(const char *format, ...) __attribute__((format(printf, 1, 2)));
void time_cell(double seconds);

/* ---- Timing: while (again(&w)) { prepare; start(&w); work; stop(&w); } ---- */

typedef enum timer { THREAD_TIME, WALL_TIME, CHILD_TIME } timer;

typedef struct stopwatch {
    timer timer;
    size_t runs;
    double started, total, best;
} stopwatch;

double now(timer t);
bool again(const stopwatch *w);
void start(stopwatch *w);
void stop(stopwatch *w);

/* ---- Problems ---- */

typedef enum family {
    GAUSSIAN,
    DIRICHLET,
    TONES,
    COMPLEX_TONES,
    FIBRES,
    RELU,
    SIGMOID,
    EFFECTS, /* from here on, mixtures */
    CLAIMS,
    TRIALS
} family;

enum trait {
    SIGNED = 1 << 0,
    OWN_PROFILE = 1 << 1, /* these three replace a built-in blur by callbacks */
    OWN_PHI = 1 << 2,
    OWN_OPERATOR = 1 << 3,
    OWN_LOSS = 1 << 4,
    WEIGHTED = 1 << 5,
    POISSON = 1 << 6,
    LOGISTIC = 1 << 7,
    BACKGROUND = 1 << 8,
    EVEN = 1 << 9,        /* times */
    TABULATED = 1 << 10,  /* an image's blur comes from a table */
    ASTIGMATIC = 1 << 11, /* which has slices in depth */
    CLASSES = 1 << 12     /* in place of a network's y, in a table for the command */
};

typedef struct recipe {
    const char *name;
    family family;
    size_t dimension; /* of an image, or a network's inputs */
    size_t size;      /* an image's side, or the samples */
    size_t sources;
    /* Sigma, the cutoff, the span of the times, the largest standard error over the least, the
     * scale of the rates, or the most trials. */
    double width;
    double noise, lambda;
    unsigned traits;
} recipe;

typedef struct problem {
    recipe recipe;
    size_t features;
    double *x; /* times, directions, inputs, standard errors or trials */
    double *y;
    double callback_seconds;
    size_t callback_points;
} problem;

/* The standard families, by name. */
recipe standard(const char *name);

problem *problem_new(recipe r);
void problem_free(problem *p);

/* All that a user does between having the data and solving. The problem outlives the solver. */
cpgd_solver *pose(problem *p);

/* The same for a method that brings no start: a mixture gets a grid, on which J is finite. */
cpgd_solver *pose_plainly(problem *p);

/* What a user would write for the recipe's blur, for the squared loss, and for a box. */
cpgd_model *own_model(problem *p);
cpgd_loss *own_loss(problem *p);
cpgd_manifold *own_cube(size_t *dimension); /* which it keeps */

/* ---- The tables ---- */

void race_tables(void);
void plain_table(void);
void feature_tables(void);
void wave_tables(void);
void command_tables(void);

/* The least time to pose and solve. The solver of the last run is the caller's to free. */
double time_solve(problem *p, timer t, cpgd_pool *pool, cpgd_solver **solver,
                  cpgd_outcome *outcome);

/* The least time for one conic step of that many particles. */
double time_step(problem *p, timer t, cpgd_pool *pool, size_t particles);

#endif
