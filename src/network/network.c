/* cpgd network: trains a network with one hidden layer on a table, and writes its model file. */
#include "base/memory.h"
#include "base/run.h"
#include "network/examples.h"
#include "subcommands.h"

#include <math.h>

typedef struct training {
    run run;
    cpgd_learner *learner;
} training;

/* How long the path will be is not known, so the bar is half full after a usual length. */
static void draw_bar(void *learner, size_t step, double objective)
{
    const double usual = 8, tried = (double)cpgd_learner_path_length(learner);
    progress_show(tried / (tried + usual), "lambda %.3g, step %zu, J = %.6g",
                  cpgd_lambda(cpgd_learner_solver(learner)), step, objective);
}

static cpgd_status make_learner(const network_file *model, const examples *data, cpgd_learner **out)
{
    return network_outputs(model) == 1
               ? cpgd_learner_new(model->activation, network_goal(model), data->rows, model->inputs,
                                  data->x, data->y, out)
               : cpgd_learner_with_classes(model->activation, model->class_count, data->rows,
                                           model->inputs, data->x, data->y, out);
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
        {"classify", OPTION_FLAG, &classify, NULL, "the target holds classes, from 2 to 100"},
        {"lambda", OPTION_NOT_NEGATIVE, &lambda, "L", "the penalty (default: from held-out rows)"}};
    const options parsed = options_parse(
        argc, argv,
        "--target COLUMN [OPTION...] -o MODEL.json TABLE\n"
        "Trains a sparse network with one hidden layer on a table, and writes it as JSON.",
        LENGTH(own), own);
    if (!target)
        refuse("network needs --target COLUMN, the column to predict");
    network_file model = {
        .activation = (cpgd_activation)option_choice("activation", activation, ACTIVATIONS)};
    training self = {.run = run_start(parsed)};
    input in = input_open(parsed.input);
    table source = table_read(&in, &parsed.table);
    const examples data = examples_read(&source, target, ignored, classify, &model);
    require(make_learner(&model, &data, &self.learner));
    self.run.draw_bar = draw_bar;
    self.run.bar_user = self.learner;
    cpgd_job *job;
    verdict result;
    require(cpgd_learner_job(self.learner, &job));
    require(cpgd_job_set(job, CPGD_SETTING_LAMBDA, lambda));
    require(run_job(&self.run, job, &result));
    cpgd_job_free(job);
    report_path(&self, network_goal(&model));
    write_results(&self, &source, &data, &model);
    cpgd_learner_free(self.learner);
    network_file_free(&model);
    table_free(&source);
    free(data.x);
    free(data.y);
    return run_finish(&self.run, &result);
}
