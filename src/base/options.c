#include "base/options.h"

#include "base/memory.h"
#include "base/number.h"
#include "base/output.h"

#include <ctype.h>
#include <errno.h>
#include <math.h>
#include <popt.h>
#include <string.h>
#include <strings.h>

#define DEFAULT_TOLERANCE 1e-6 /* the library's own, which --help states */

void print_version(void)
{
    fprintf(output_open("-"), "cpgd %s\n", cpgd_version());
}

bool option_whole(const char *text, const char **end, uint64_t *out)
{
    char *rest;
    errno = 0;
    *out = strtoull(text, &rest, 10);
    *end = rest;
    return isdigit((unsigned char)*text) && errno == 0;
}

size_t option_choice(const char *name, const char *text, const char *const *words)
{
    char list[256] = "";
    for (size_t i = 0; words[i]; i++) {
        if (strcasecmp(text, words[i]) == 0)
            return i;
        append(list, sizeof list, "%s%s", i == 0 ? "" : words[i + 1] ? ", " : " or ", words[i]);
    }
    refuse("--%s must be %s, not '%s'", name, list, text);
}

static double number_of(const option *spec, const char *text)
{
    double value;
    if (!number_parse(text, '.', &value) || !isfinite(value))
        refuse("--%s needs a number such as 1.5, not '%s'", spec->name, text);
    if (spec->kind == OPTION_POSITIVE && value <= 0)
        refuse("--%s must be above 0, not %s", spec->name, text);
    if (spec->kind == OPTION_NOT_NEGATIVE && value < 0)
        refuse("--%s must be 0 or more, not %s", spec->name, text);
    return value;
}

static void store(const option *spec, const char *text)
{
    const char *end;
    if (spec->kind == OPTION_FLAG)
        *(bool *)spec->target = true;
    else if (spec->kind == OPTION_TEXT)
        *(const char **)spec->target = text;
    else if (spec->kind != OPTION_WHOLE)
        *(double *)spec->target = number_of(spec, text);
    else if (!option_whole(text, &end, spec->target) || *end)
        refuse("--%s needs a whole number, 0 or more, not '%s'", spec->name, text);
}

static char letter_of(const char *name)
{
    return (char)(strcmp(name, "output") == 0 || strcmp(name, "help") == 0 ? *name : '\0');
}

/* popt hands back each option's `val`: here its index in `specs`, plus one. */
static struct poptOption *popt_table(size_t count, const option *specs)
{
    struct poptOption *table = allocate(count + 1, sizeof *table);
    for (size_t i = 0; i < count; i++)
        table[i] = (struct poptOption){.longName = specs[i].name,
                                       .shortName = letter_of(specs[i].name),
                                       .argInfo = specs[i].kind == OPTION_FLAG ? POPT_ARG_NONE
                                                                               : POPT_ARG_STRING,
                                       .val = (int)i + 1,
                                       .descrip = specs[i].help,
                                       .argDescrip = specs[i].placeholder};
    return table;
}

/* Stores every option and the inputs. `texts` has room for one string for each argument. */
static void read_arguments(poptContext context, const char *subcommand, const option *specs,
                           options *parsed)
{
    char **texts = parsed->texts;
    int code;
    while ((code = poptGetNextOpt(context)) > 0) {
        const option *spec = &specs[code - 1];
        store(spec, spec->kind == OPTION_FLAG ? "" : (*texts++ = present(poptGetOptArg(context))));
    }
    if (code != -1)
        refuse("%s: %s; see cpgd %s --help", poptBadOption(context, 0), poptStrerror(code),
               subcommand);
    for (const char *path; (path = poptGetArg(context));)
        texts[parsed->input_count++] = present(strdup(path));
    parsed->inputs = (const char *const *)texts;
    parsed->input = *texts;
}

options options_parse_inputs(int argc, const char **argv, const char *usage, size_t count,
                             const option *own)
{
    options parsed = {.output = "-",
                      .tolerance = DEFAULT_TOLERANCE,
                      .time_limit = INFINITY,
                      .table.header = NOT_GIVEN,
                      .texts = allocate((size_t)argc, sizeof *parsed.texts)};
    bool quiet = false, help = false, version = false;
    const option shared[] = {
        {"output", OPTION_TEXT, &parsed.output, "FILE", "write the results here"},
        {"report", OPTION_TEXT, &parsed.report, "FILE", "write a summary as JSON"},
        {"plot", OPTION_TEXT, &parsed.plot, "FILE.svg", "draw the data, fit, atoms and J'"},
        {"tolerance", OPTION_POSITIVE, &parsed.tolerance, "GAP",
         "the gap to reach (default: 1e-6)"},
        {"time-limit", OPTION_POSITIVE, &parsed.time_limit, "SECONDS", "for the whole run"},
        {"threads", OPTION_WHOLE, &parsed.threads, "N", "how many to use (default: all cores)"},
        {"seed", OPTION_WHOLE, &parsed.seed, "N", "for the solver's random choices (default: 0)"},
        {"separator", OPTION_TEXT, &parsed.table.separator, "C",
         "between a table's fields: a character, 'tab' or 'space'"},
        {"decimal", OPTION_TEXT, &parsed.table.decimal, "MARK", "'point' or 'comma'"},
        {"header", OPTION_WHOLE, &parsed.table.header, "LINE",
         "the line that names a table's columns, or 0 for none"},
        {"quiet", OPTION_FLAG, &quiet, NULL, "print no summary and no progress"},
        {"help", OPTION_FLAG, &help, NULL, "print this help"},
        {"version", OPTION_FLAG, &version, NULL, "print the version"}};
    option *specs = allocate(count + LENGTH(shared), sizeof *specs);
    memcpy(specs, own, count * sizeof *own);
    memcpy(specs + count, shared, sizeof shared);
    struct poptOption *table = popt_table(count + LENGTH(shared), specs);
    poptContext context =
        present(poptGetContext("cpgd", argc - 1, argv + 1, table, POPT_CONTEXT_KEEP_FIRST));
    read_arguments(context, argv[0], specs, &parsed);
    if (help) {
        char first_line[1024] = "";
        append(first_line, sizeof first_line, "cpgd %s %s\n", argv[0], usage);
        poptSetOtherOptionHelp(context, first_line);
        poptPrintHelp(context, output_open("-"), 0);
    } else if (version) {
        print_version();
    } else if (!parsed.input) {
        refuse("%s needs an input file, or - for standard input; see cpgd %s --help", argv[0],
               argv[0]);
    }
    poptFreeContext(context);
    free(table);
    free(specs);
    if (help || version) {
        output_commit();
        quick_exit(EXIT_SOLVED);
    }
    message_set_quiet(quiet);
    return parsed;
}

options options_parse(int argc, const char **argv, const char *usage, size_t count,
                      const option *own)
{
    const options parsed = options_parse_inputs(argc, argv, usage, count, own);
    if (parsed.input_count > 1)
        refuse("%s takes one input, but was given '%s' and '%s'", argv[0], parsed.input,
               parsed.inputs[1]);
    return parsed;
}

void options_free(options *parsed)
{
    for (char **text = parsed->texts; *text; text++)
        free(*text);
    free(parsed->texts);
}
