/* Lambda by cross-validation. One solver serves all folds: a fold is a mask on the loss, and the
 * measure that it reached at the previous lambda. */
#include "job/network/learner.h"

#include "base/random.h"
#include "solver/solver.h"

enum {
    FOLDS = 5,
    /* The path ends once so many more units have raised the held-out loss, or over so many lambdas
     * have brought no real gain. Lambdas alone say nothing: a quick oscillation repays no unit
     * until lambda has fallen by decades. */
    IDLE_LAMBDAS = 2,
    IDLE_UNITS = 16
};

/* The path only has to rank its lambdas. */
static const double path_tolerance = 1e-2;

/* A real gain is this share of what is left to explain. */
static const double gain_of_rest = 0.01;

typedef struct effort {
    size_t held_out; /* rows, after which no more folds are fitted */
    bool one_round;  /* of the solver at each lambda, whose work the next lambda goes on with */
    double gain_of_whole; /* a real gain is also this share of what there was at first */
} effort;

/* Several outputs take many times the units, and their held-out loss is flat around its least. */
static const effort for_one_output = {2000, false, 1e-5}, for_several = {500, true, 5e-3};

typedef struct validation {
    cpgd_learner *learner;
    effort effort;
    size_t folds, fitted;
    unsigned char *fold_of; /* [samples] */
    cpgd_loss *masked[FOLDS];
    double *fit; /* [outputs][samples] */
    particles reached[FOLDS], best;
    double best_lambda;
} validation;

/* Rows are dealt at random, since files are often sorted. The rows that stay weigh as much as all
 * do, so that lambda means the same with and without a fold. */
static cpgd_status deal(validation *v, arena *scratch)
{
    const size_t n = v->learner->samples;
    TAKE(scratch, v->fold_of, n);
    TAKE(scratch, v->fit, v->learner->outputs * n);
    SCRATCH(scratch, double, weights, n);
    generator random;
    cpgd__seed(&random, cpgd__settings_of(v->learner->solver)->seed);
    for (size_t k = 0; k < n; k++) {
        const size_t other = (size_t)(cpgd__uniform(&random) * (double)(k + 1));
        v->fold_of[k] = other < k ? v->fold_of[other] : 0;
        v->fold_of[other] = (unsigned char)(k % v->folds);
    }
    for (size_t fold = 0; fold < v->fitted; fold++) {
        for (size_t k = 0; k < n; k++)
            weights[k] = v->fold_of[k] == fold ? 0 : (double)v->folds / (double)(v->folds - 1);
        TRY(cpgd__training_loss(&v->learner->targets, weights, &v->masked[fold]));
    }
    return CPGD_OK;
}

static cpgd_status pose(cpgd_solver *solver, cpgd_loss *loss, double lambda, const particles *start)
{
    TRY(cpgd_set_loss(solver, loss));
    TRY(cpgd_set_lambda(solver, lambda));
    return cpgd_set_amplitudes(solver, start->count, start->points, start->masses);
}

/* Fits each fold, and sets the mean loss on the rows that were held out. */
static cpgd_status try_lambda(validation *v, double lambda, double *loss, cpgd_outcome *outcome)
{
    const cpgd_learner *self = v->learner;
    cpgd_solver *solver = self->solver;
    double total = 0, rows = 0, value;
    for (size_t fold = 0; fold < v->fitted; fold++) {
        TRY(pose(solver, v->masked[fold], lambda, &v->reached[fold]));
        cpgd_outcome end;
        TRY(cpgd__solve_until(solver, NAN, v->effort.one_round, &end, &(double){0}));
        if (end == CPGD_CANCELLED || end == CPGD_BUDGET_SPENT) {
            *outcome = end;
            return CPGD_OK;
        }
        TRY(cpgd_get_fit(solver, self->outputs * self->samples, v->fit));
        TRY(cpgd__copy_units(self, &v->reached[fold]));
        for (size_t k = 0; k < self->samples; k++) {
            if (v->fold_of[k] != fold)
                continue;
            TRY(cpgd__held_out_loss(&self->targets, v->fit, k, &value));
            total += value;
            rows++;
        }
    }
    *loss = total / rows;
    return CPGD_OK;
}

/* The least lambda at which no hidden unit is wanted. */
static cpgd_status find_top(validation *v)
{
    cpgd_learner *self = v->learner;
    double gap;
    TRY(pose(self->solver, self->loss, self->least_lambda, &v->best));
    TRY(cpgd_gap(self->solver, &gap, NULL));
    v->best_lambda = self->least_lambda * (1 + gap);
    return CPGD_OK;
}

/* The first fold's measure is the start for the lambda. */
static cpgd_status keep_best(validation *v, double lambda)
{
    const particles *first = v->reached;
    const size_t entries = first->count * (v->learner->inputs + 1);
    const size_t length = entries + first->count * v->learner->outputs;
    v->best_lambda = lambda;
    TRY(RESERVE(v->best.points, v->best.capacity, length + 1));
    COPY(v->best.points, first->points, length);
    v->best.count = first->count;
    v->best.masses = v->best.points + entries;
    return CPGD_OK;
}

static cpgd_status walk(validation *v, arena *scratch, cpgd_outcome *outcome)
{
    cpgd_learner *self = v->learner;
    stop_request stop = stop_request_of(self->solver, 0);
    const cpgd_status status = find_top(v);
    if (status == CPGD_ERROR_CALLBACK && is_asked(&stop)) {
        v->best_lambda = self->least_lambda;
        *outcome = CPGD_CANCELLED;
        return CPGD_OK;
    }
    TRY(status);
    if (v->folds < 2)
        return CPGD_OK;
    TRY(deal(v, scratch));
    const double top = v->best_lambda *= M_SQRT2;
    double least = INFINITY, loss = INFINITY;
    for (size_t j = 0, gained = 0, units = 0; j < LONGEST_PATH; j++) { /* at the last real gain */
        const double lambda = top * exp2(-0.5 * (double)j);
        if (lambda < self->least_lambda)
            break;
        TRY(try_lambda(v, lambda, &loss, outcome));
        if (*outcome != CPGD_STATIONARY)
            break;
        self->lambdas[j] = lambda;
        self->losses[j] = loss;
        self->path_length++;
        if (loss < least) {
            least = loss;
            TRY(keep_best(v, lambda));
        }
        if (self->losses[gained] - loss >
            fmax(gain_of_rest * loss, v->effort.gain_of_whole * *self->losses)) {
            gained = j;
            units = v->reached->count;
        }
        if (v->reached->count >= v->best.count + IDLE_UNITS ||
            (j >= gained + IDLE_LAMBDAS && v->reached->count >= units + IDLE_UNITS))
            break;
    }
    return CPGD_OK;
}

cpgd_status cpgd_learner_choose_lambda(cpgd_learner *learner, cpgd_outcome *outcome)
{
    REQUIRE_POINTER(learner);
    REQUIRE_POINTER(outcome);
    cpgd_solver *solver = learner->solver;
    const double tolerance = cpgd__settings_of(solver)->tolerance, lambda = cpgd_lambda(solver);
    particles before = {0};
    cpgd_status status = cpgd__copy_units(learner, &before);
    if (status == CPGD_OK)
        status = cpgd_set_tolerance(solver, fmax(tolerance, path_tolerance));
    validation v = {learner, learner->outputs > 1 ? for_several : for_one_output,
                    .folds = MIN(FOLDS, learner->samples)};
    v.fitted = MIN(v.folds, divide_up(v.effort.held_out * v.folds, learner->samples));
    arena scratch = {0};
    if (status == CPGD_OK) {
        learner->path_length = 0;
        *outcome = CPGD_STATIONARY;
        status = cpgd__public(walk(&v, &scratch, outcome));
        cpgd_set_tolerance(solver, tolerance);
        const bool chosen = status == CPGD_OK;
        const cpgd_status posed = pose(solver, learner->loss, chosen ? v.best_lambda : lambda,
                                       chosen ? &v.best : &before);
        status = chosen ? posed : status;
    }
    for (size_t fold = 0; fold < FOLDS; fold++) {
        cpgd_loss_free(v.masked[fold]);
        free(v.reached[fold].points);
    }
    free(v.best.points);
    free(before.points);
    cpgd__arena_free(&scratch);
    return status;
}

size_t cpgd_learner_path_length(const cpgd_learner *learner)
{
    return learner ? learner->path_length : 0;
}

cpgd_status cpgd_learner_path(const cpgd_learner *learner, size_t capacity, double *lambdas,
                              double *losses)
{
    REQUIRE_POINTER(learner);
    REQUIRE_CAPACITY(capacity, learner->path_length, "lambdas");
    COPY(lambdas, learner->lambdas, lambdas ? learner->path_length : 0);
    COPY(losses, learner->losses, losses ? learner->path_length : 0);
    return CPGD_OK;
}
