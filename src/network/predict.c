/* cpgd predict: one prediction for each row of a table, in its order. */
#include "base/memory.h"
#include "base/output.h"
#include "base/run.h"
#include "network/examples.h"
#include "subcommands.h"

#include <math.h>
#include <string.h>

/* For each input. By name where both sides have names. Otherwise the table is laid out as the one
 * that trained the model, or holds just the columns that it reads. One of no effect is not read. */
static size_t *find_columns(const network_file *model, const table *source)
{
    size_t *columns = allocate(model->inputs, sizeof *columns), read = 0;
    for (size_t c = 0; c < model->inputs; c += network_file_span(model, c))
        read++;
    const size_t skipped = model->names[0] ? 0 : source->has_index;
    const size_t width = source->columns - skipped;
    const bool by_name = source->names && model->names[0];
    for (size_t c = 0, place = 0, end; c < model->inputs; place++) {
        end = c + network_file_span(model, c);
        bool needed = false;
        for (size_t i = c; i < end; i++)
            needed |= model->scales[i] != 0;
        const size_t column = !needed ? NO_COLUMN
                              : by_name
                                  ? column_named(source, model->names[c])
                                  : skipped + (width == model->width ? model->columns[c] : place);
        if (needed && column == NO_COLUMN)
            refuse("%s has no column '%s', which the model needs", source->file, model->names[c]);
        if (needed && !by_name && width != model->width && width != read)
            refuse("%s has %zu column%s and cannot be matched by name; the model needs the %zu "
                   "that it reads, or the %zu that it was trained on",
                   source->file, width, plural(width), read, model->width);
        while (c < end)
            columns[c++] = column;
    }
    return columns;
}

static void write_predictions(const network_file *model, const table *source, const size_t *columns,
                              FILE *stream)
{
    cpgd_predictor *predictor;
    require(cpgd_predictor_new(model->activation, model->goal, model->inputs, model->centres,
                               model->scales, model->linear, model->units, model->weights,
                               model->masses, &predictor));
    double *x = encoding_apply(source, model, columns);
    double *predictions = allocate(source->rows, sizeof *predictions);
    require(cpgd_predict(predictor, source->rows, x, predictions));
    size_t unknown = 0, first_line = 0;
    fputs("prediction\n", stream);
    for (size_t row = 0; row < source->rows; row++) {
        if (!isnan(predictions[row])) {
            output_row(stream, 1, &predictions[row]);
            continue;
        }
        fputs("NaN\n", stream); /* readers would skip an empty line, and shift the rows below */
        first_line = unknown++ ? first_line : source->body[row].line;
    }
    if (unknown)
        note("%s: the prediction is NaN for %zu row%s with a missing or overflowing value, the "
             "first on line %zu",
             source->file, unknown, plural(unknown), first_line);
    free(predictions);
    free(x);
    cpgd_predictor_free(predictor);
}

int predict_main(int argc, const char **argv)
{
    const char *path = NULL;
    const option own[] = {
        {"model", OPTION_TEXT, &path, "FILE", "the model that cpgd network wrote"}};
    const options parsed =
        options_parse(argc, argv,
                      "--model FILE [OPTION...] TABLE\n"
                      "Prints the prediction of a trained network for each row of a table.",
                      LENGTH(own), own);
    if (!path)
        refuse("predict needs --model FILE, as written by cpgd network");
    if (parsed.plot)
        refuse("predict has nothing to plot; give --plot to cpgd network");
    if (strcmp(path, "-") == 0 && strcmp(parsed.input, "-") == 0)
        refuse("the model and the table cannot both come from standard input");
    output_protect(path);
    run self = run_start(parsed);
    network_file model = network_file_read(path);
    input in = input_open(parsed.input);
    table source = table_read(&in, &parsed.table);
    table_refuse_dashes(&source);
    size_t *columns = find_columns(&model, &source);
    note_columns(&source, NO_COLUMN, model.inputs, columns);
    write_predictions(&model, &source, columns, self.results);
    if (model.goal == CPGD_CLASSIFICATION)
        note("the prediction is the probability of '%s' rather than '%s'", model.classes[1],
             model.classes[0]);
    if (self.report_file) {
        report_count(&self, "rows", source.rows);
        report_number(&self, "seconds", run_seconds(&self));
        json_dumpf(self.report, self.report_file, JSON_INDENT(2));
    }
    output_commit();
    json_decref(self.report);
    cpgd_pool_free(self.pool);
    options_free(&self.options);
    free(columns);
    table_free(&source);
    network_file_free(&model);
    return EXIT_SOLVED;
}
