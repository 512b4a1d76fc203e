/* cpgd predict: one prediction for each row of a table, in its order. */
#include "base/memory.h"
#include "base/output.h"
#include "base/run.h"
#include "network/examples.h"
#include "subcommands.h"

#include <math.h>
#include <string.h>

/* By name where both sides have names. Otherwise the table is laid out as the one that trained the
 * model, or holds just the inputs. An input that is not read needs no column. */
static size_t find_column(const network_file *model, const table *source, size_t c)
{
    if (model->scales[c] == 0)
        return NO_COLUMN;
    if (source->names && model->names[c]) {
        const size_t column = column_named(source, model->names[c]);
        if (column == NO_COLUMN)
            refuse("%s has no column '%s', which the model needs", source->file, model->names[c]);
        return column;
    }
    const size_t skipped = model->names[c] ? 0 : table_has_index(source);
    const size_t width = source->columns - skipped;
    if (width != model->width && width != model->inputs)
        refuse("%s has %zu column%s and cannot be matched by name; the model needs its %zu "
               "input%s, or the %zu columns that it was trained on",
               source->file, width, plural(width), model->inputs, plural(model->inputs),
               model->width);
    return skipped + (width == model->width ? model->columns[c] : c);
}

static void write_predictions(const network_file *model, const table *source, const size_t *columns,
                              FILE *stream)
{
    cpgd_predictor *predictor;
    require(cpgd_predictor_new(model->activation, model->goal, model->inputs, model->centres,
                               model->scales, model->linear, model->units, model->weights,
                               model->masses, &predictor));
    double *x = read_inputs(source, model->inputs, columns);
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
    size_t *columns = allocate(model.inputs, sizeof *columns);
    for (size_t c = 0; c < model.inputs; c++)
        columns[c] = find_column(&model, &source, c);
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
