/* cpgd predict: one prediction for each row of a table, in its order. */
#include "base/memory.h"
#include "base/number.h"
#include "base/output.h"
#include "base/run.h"
#include "network/examples.h"
#include "subcommands.h"

#include <csv.h>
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

static cpgd_status make_predictor(const network_file *model, cpgd_predictor **out)
{
    if (network_outputs(model) == 1)
        return cpgd_predictor_new(model->activation, network_goal(model), model->inputs,
                                  model->centres, model->scales, model->linear, model->units,
                                  model->weights, model->masses, out);
    return cpgd_predictor_with_classes(model->activation, model->class_count, model->inputs,
                                       model->centres, model->scales, model->linear, model->units,
                                       model->weights, model->masses, out);
}

/* Always in quotes, so that a label reads back as it is, whatever it holds. */
static void write_text(FILE *stream, const char *prefix, const char *label)
{
    char *text;
    if (asprintf(&text, "%s%s", prefix, label) < 0)
        present(NULL);
    csv_fwrite(stream, text, strlen(text));
    free(text);
}

/* A spreadsheet would run it, quoted or not, unless an apostrophe comes first. */
static bool is_formula(const char *label)
{
    return *label && strchr("=+-@\t\r", *label) && label[1] &&
           !number_parse(label, '.', &(double){0});
}

static void write_header(const network_file *model, FILE *stream)
{
    fputs("prediction", stream);
    for (size_t c = 0; network_outputs(model) > 1 && c < model->class_count; c++) {
        fputc(',', stream);
        write_text(stream, "probability_", model->classes[c]);
        if (is_formula(model->classes[c]))
            note("an apostrophe comes before the class '%.80s', which looks like a formula",
                 model->classes[c]);
    }
    fputc('\n', stream);
}

/* The first, in a tie. */
static size_t likeliest(size_t count, const double *probabilities)
{
    size_t best = 0;
    for (size_t c = 1; c < count; c++)
        best = probabilities[c] > probabilities[best] ? c : best;
    return best;
}

static void write_row(const network_file *model, const double *values, FILE *stream)
{
    const size_t outputs = network_outputs(model);
    if (isnan(*values)) { /* readers would skip an empty line, and shift the rows below */
        for (size_t c = 0; outputs > 1 && c < outputs; c++)
            fputs("NaN,", stream);
        fputs("NaN\n", stream);
        return;
    }
    if (outputs > 1) {
        const char *label = model->classes[likeliest(outputs, values)];
        write_text(stream, is_formula(label) ? "'" : "", label);
        fputc(',', stream);
    }
    output_row(stream, outputs, values);
}

static void write_predictions(const network_file *model, const table *source, const size_t *columns,
                              FILE *stream)
{
    const size_t outputs = network_outputs(model);
    cpgd_predictor *predictor;
    require(make_predictor(model, &predictor));
    double *x = encoding_apply(source, model, columns);
    double *predictions = allocate(source->rows, outputs * sizeof *predictions);
    require(cpgd_predict(predictor, source->rows, x, predictions));
    size_t unknown = 0, first_line = 0;
    write_header(model, stream);
    for (size_t row = 0; row < source->rows; row++) {
        write_row(model, predictions + row * outputs, stream);
        if (isnan(predictions[row * outputs]) && unknown++ == 0)
            first_line = source->body[row].line;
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
    if (model.class_count == 2)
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
