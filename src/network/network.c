/* cpgd network: trains a network with one hidden layer on a table, and writes its model file. */
#include "base/memory.h"
#include "base/run.h"
#include "network/picture.h"
#include "subcommands.h"

#include <math.h>

typedef struct training {
    run run;
    cpgd_learner *learner;
    bool choosing; /* lambda */
} training;

static int on_step(void *user, size_t step, double objective, double gap)
{
    (void)gap;
    training *self = user;
    const double tried = (double)cpgd_learner_path_length(self->learner);
    if (run_progress_due(&self->run)) /* how long the path will be is not known */
        progress_show(self->choosing ? tried / (tried + 8) : 0.97,
                      "%s lambda %.3g, step %zu, J = %.6g", self->choosing ? "trying" : "fitting",
                      cpgd_lambda(cpgd_learner_solver(self->learner)), step, objective);
    return run_interruption(&self->run) != CPGD_RUNNING;
}

/* A step on many rows is long, and only the solver's own limit can end it early. */
static void limit_time(const run *self, cpgd_solver *solver)
{
    require(cpgd_set_time_limit(solver, fmax(self->options.time_limit - run_seconds(self), 1e-9)));
}

static void report_path(training *self, cpgd_goal goal)
{
    const size_t length = cpgd_learner_path_length(self->learner);
    double *lambdas = allocate(2 * length, sizeof *lambdas), *losses = lambdas + length;
    require(cpgd_learner_path(self->learner, length, lambdas, losses));
    const double chosen = cpgd_lambda(cpgd_learner_solver(self->learner));
    json_t *path = present(json_array());
    for (size_t j = 0; j < length; j++) {
        json_array_append_new(path, json_pack("{sf sf}", "lambda", lambdas[j], "loss", losses[j]));
        if (lambdas[j] != chosen)
            continue;
        report_number(&self->run, "held_out_loss", losses[j]);
        const bool squared = goal == CPGD_REGRESSION;
        note("lambda %.6g is the best of %zu on held-out rows: %s %.4g, against %.4g with no "
             "hidden unit",
             chosen, length, squared ? "RMS error" : "log loss",
             squared ? sqrt(2 * losses[j]) : losses[j], squared ? sqrt(2 * losses[0]) : losses[0]);
    }
    json_object_set_new(self->run.report, "path", path);
    free(lambdas);
}

static cpgd_status train(void *user, cpgd_solver *solver, cpgd_outcome *outcome)
{
    training *self = user;
    *outcome = CPGD_STATIONARY;
    require(cpgd_set_pool(solver, self->run.pool));
    require(cpgd_set_progress(solver, on_step, self));
    limit_time(&self->run, solver);
    if (self->choosing)
        require(cpgd_learner_choose_lambda(self->learner, outcome));
    self->choosing = false;
    limit_time(&self->run, solver);
    const cpgd_status status = outcome_is_solved(*outcome) ? cpgd_solve(solver, outcome) : CPGD_OK;
    /* As after Ctrl-C, there is no time left to search for the gap. */
    if (*outcome == CPGD_BUDGET_SPENT && run_interruption(&self->run) != CPGD_RUNNING)
        *outcome = CPGD_CANCELLED;
    return status;
}

static void write_results(training *self, const table *source, const examples *data,
                          network_file *model)
{
    cpgd_predictor *predictor;
    require(cpgd_learner_predictor(self->learner, &predictor));
    model->units = cpgd_predictor_units(predictor);
    network_file_reserve(model);
    require(cpgd_predictor_get(predictor, model->units, model->centres, model->scales,
                               model->linear, model->weights, model->masses));
    network_file_write(model, self->run.results);
    char constant[400] = "";
    for (size_t c = 0; c < model->inputs; c++)
        if (model->scales[c] == 0)
            append(constant, sizeof constant, "%s%s", *constant ? ", " : "",
                   table_title(source, model->columns[c]).text);
    if (*constant)
        note("%s: constant, and so of no effect: %s", source->file, constant);
    if (self->run.plot)
        draw_network(self->run.plot, self->learner, predictor, model, data);
    report_count(&self->run, "rows", data->rows);
    report_count(&self->run, "skipped_rows", data->skipped);
    cpgd_predictor_free(predictor);
}

int network_main(int argc, const char **argv)
{
    const char *target = NULL, *ignored = NULL, *activation = ACTIVATIONS[CPGD_RELU];
    bool classify = false;
    double lambda = NAN;
    const option own[] = {
        {"target", OPTION_TEXT, &target, "COLUMN", "the column to predict, by name or number"},
        {"ignore", OPTION_TEXT, &ignored, "COLUMN,...", "columns that are not inputs"},
        {"activation", OPTION_TEXT, &activation, "NAME", "'relu' (the default) or 'sigmoid'"},
        {"classify", OPTION_FLAG, &classify, NULL, "the target holds two classes"},
        {"lambda", OPTION_NOT_NEGATIVE, &lambda, "L", "the penalty (default: from held-out rows)"}};
    const options parsed = options_parse(
        argc, argv,
        "--target COLUMN [OPTION...] -o MODEL.json TABLE\n"
        "Trains a sparse network with one hidden layer on a table, and writes it as JSON.",
        LENGTH(own), own);
    if (!target)
        refuse("network needs --target COLUMN, the column to predict");
    network_file model = {(cpgd_activation)option_choice("activation", activation, ACTIVATIONS),
                          .goal = classify ? CPGD_CLASSIFICATION : CPGD_REGRESSION};
    training self = {run_start(parsed), .choosing = isnan(lambda)};
    input in = input_open(parsed.input);
    table source = table_read(&in, &parsed.table);
    const examples data = examples_read(&source, target, ignored, &model);
    require(cpgd_learner_new(model.activation, model.goal, data.rows, model.inputs, data.x, data.y,
                             &self.learner));
    cpgd_solver *solver = cpgd_learner_solver(self.learner);
    if (!self.choosing)
        require(cpgd_set_lambda(solver, lambda));
    verdict result;
    require(run_solve_by(&self.run, train, &self, solver, &result));
    result.lambda = cpgd_lambda(solver);
    report_path(&self, model.goal);
    write_results(&self, &source, &data, &model);
    cpgd_learner_free(self.learner);
    network_file_free(&model);
    table_free(&source);
    free(data.x);
    free(data.y);
    return run_finish(&self.run, &result);
}
