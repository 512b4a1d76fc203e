#include "network/file.h"

#include "base/input.h"
#include "base/memory.h"

#include <jansson.h>
#include <math.h>
#include <string.h>

/* A model is written in the earliest version that holds it, which more readers know. */
enum { ONE_OUTPUT_VERSION = 2, VERSION = 3, LARGEST_FILE = 1 << 28 };
static const char FORMAT[] = "cpgd-network";

const char *const ACTIVATIONS[] = {"relu", "sigmoid", NULL};
static const char *const KINDS[] = {"number", "category", "missing"};

void network_file_reserve(network_file *self)
{
    self->centres = allocate(self->inputs, sizeof(double));
    self->scales = allocate(self->inputs, sizeof(double));
    self->linear = allocate(self->inputs + 1, network_outputs(self) * sizeof(double));
    self->weights = allocate(self->units, (self->inputs + 1) * sizeof(double));
    self->masses = allocate(self->units, network_outputs(self) * sizeof(double));
}

void network_file_free(network_file *self)
{
    for (size_t c = 0; c < self->inputs; c++) {
        free(self->names[c]);
        free(self->encodings[c].category);
    }
    for (size_t i = 0; i < self->class_count; i++)
        free(self->classes[i]);
    void *const parts[] = {self->target, self->names,   self->columns, self->centres,  self->scales,
                           self->linear, self->weights, self->masses,  self->encodings};
    for (size_t i = 0; i < LENGTH(parts); i++)
        free(parts[i]);
}

size_t network_file_span(const network_file *self, size_t c)
{
    size_t end = c + 1;
    while (end < self->inputs && self->columns[end] == self->columns[c])
        end++;
    return end - c;
}

static void push(json_t *array, json_t *item)
{
    if (json_array_append_new(array, item) != 0)
        present(NULL);
}

static json_t *pack_numbers(size_t count, const double *values, size_t stride)
{
    json_t *list = json_array();
    for (size_t i = 0; i < count; i++)
        push(list, json_real(values[i * stride]));
    return list;
}

/* A number, or a list of one for each output. */
static json_t *pack_outputs(const network_file *self, const double *values, size_t stride)
{
    const size_t outputs = network_outputs(self);
    return outputs == 1 ? json_real(*values) : pack_numbers(outputs, values, stride);
}

static json_t *pack_input(const network_file *self, size_t c)
{
    const encoding *how = &self->encodings[c];
    return json_pack("{ss? sI ss ss* so? sf sf so}", "name", self->names[c], "column",
                     (json_int_t)self->columns[c] + 1, "kind", KINDS[how->kind], "category",
                     how->category, "fill", json_real(how->fill), "centre", self->centres[c],
                     "scale", self->scales[c], "linear",
                     pack_outputs(self, self->linear + c, self->inputs + 1));
}

static json_t *pack_unit(const network_file *self, size_t i)
{
    const double *row = self->weights + i * (self->inputs + 1);
    return json_pack("{so sf so}", "mass",
                     pack_outputs(self, self->masses + i * network_outputs(self), 1), "bias",
                     row[self->inputs], "weights", pack_numbers(self->inputs, row, 1));
}

void network_file_write(const network_file *self, FILE *stream)
{
    json_t *inputs = json_array(), *units = json_array();
    for (size_t c = 0; c < self->inputs; c++)
        push(inputs, pack_input(self, c));
    for (size_t i = 0; i < self->units; i++)
        push(units, pack_unit(self, i));
    json_t *classes = self->class_count ? json_array() : json_null();
    for (size_t i = 0; i < self->class_count; i++)
        push(classes, json_string(self->classes[i]));
    const int version = network_outputs(self) == 1 ? ONE_OUTPUT_VERSION : VERSION;
    json_t *intercept = pack_outputs(self, self->linear + self->inputs, self->inputs + 1);
    json_t *root = present(json_pack(
        "{ss si ss ss? so sI so so so}", "format", FORMAT, "version", version, "activation",
        ACTIVATIONS[self->activation], "target", self->target, "classes", classes, "columns",
        (json_int_t)self->width, "inputs", inputs, "intercept", intercept, "units", units));
    json_dumpf(root, stream, JSON_INDENT(1) | JSON_REAL_PRECISION(17));
    fputc('\n', stream);
    json_decref(root);
}

/* Where in the file the reader is, for messages. */
typedef struct place {
    const char *file;
    char part[32];
} place;

static _Noreturn void refuse_at(const place *at, const char *trouble)
{
    refuse("%s is not a valid model: %s%s", at->file, at->part, trouble);
}

static place item_of(const place *at, const char *list, size_t index)
{
    place inner = {at->file, ""};
    append(inner.part, sizeof inner.part, "%s %zu: ", list, index + 1);
    return inner;
}

static void unpack(const place *at, json_t *value, const char *pattern, ...)
{
    json_error_t error;
    va_list arguments;
    va_start(arguments, pattern);
    const int failed = json_vunpack_ex(value, &error, 0, pattern, arguments);
    va_end(arguments);
    if (failed)
        refuse_at(at, error.text);
}

static char *unpack_name(const place *at, json_t *name)
{
    const char *text = NULL;
    if (!json_is_null(name))
        unpack(at, name, "s", &text);
    return text ? present(strdup(text)) : NULL;
}

/* Every number is read as a real, since other programs write 1.0 as 1, and 1e20 in full. */
static size_t whole(const place *at, double value, double most, const char *trouble)
{
    if (!(value >= 1 && value <= most) || value != (double)(size_t)value)
        refuse_at(at, trouble);
    return (size_t)value;
}

static void unpack_numbers(const place *at, json_t *list, double *values, size_t stride)
{
    for (size_t i = 0; i < json_array_size(list); i++)
        unpack(at, json_array_get(list, i), "F", &values[i * stride]);
}

static void require_outputs(const place *at, json_t *item, const char *member,
                            const network_file *self)
{
    const size_t outputs = network_outputs(self);
    if (outputs > 1 && json_array_size(json_object_get(item, member)) != outputs)
        refuse("%s is not a valid model: %s'%s' must list one number for each class", at->file,
               at->part, member);
}

/* A number, or a list whose length is known to be right. */
static void unpack_outputs(const place *at, json_t *value, const network_file *self, double *values,
                           size_t stride)
{
    if (network_outputs(self) == 1)
        unpack(at, value, "F", values);
    else
        unpack_numbers(at, value, values, stride);
}

static encoding unpack_encoding(const place *at, json_t *item)
{
    const char *kind, *category = NULL;
    json_t *fill;
    encoding how = {.fill = NAN};
    unpack(at, item, "{ss so}", "kind", &kind, "fill", &fill);
    while (strcmp(kind, KINDS[how.kind]) != 0)
        if (++how.kind == LENGTH(KINDS))
            refuse_at(at, "'kind' is not \"number\", \"category\" or \"missing\"");
    if (!json_is_null(fill))
        unpack(at, fill, "F", &how.fill);
    if (how.kind == INPUT_CATEGORY)
        unpack(at, item, "{ss}", "category", &category);
    how.category = category ? present(strdup(category)) : NULL;
    return how;
}

/* In version 1 every input is a number with no fill. */
static void unpack_input(const place *at, json_t *item, size_t version, size_t c,
                         network_file *self)
{
    json_t *name, *linear;
    double column;
    unpack(at, item, "{so sF sF sF so}", "name", &name, "column", &column, "centre",
           &self->centres[c], "scale", &self->scales[c], "linear", &linear);
    unpack_outputs(at, linear, self, self->linear + c, self->inputs + 1);
    self->names[c] = unpack_name(at, name);
    self->columns[c] =
        whole(at, column, (double)self->width, "'column' is not one of the 'columns'") - 1;
    self->encodings[c] = version == 1 ? (encoding){.fill = NAN} : unpack_encoding(at, item);
    const input_kind kind = self->encodings[c].kind;
    const bool follows = c > 0 && self->columns[c] == self->columns[c - 1];
    if ((c > 0 && self->columns[c] < self->columns[c - 1]) || (follows && kind == INPUT_NUMBER))
        refuse_at(at, "'column' is not after that of the input before it");
    if (kind == INPUT_MISSING && !follows)
        refuse_at(at, "one of the kind \"missing\" must follow another of its 'column'");
    if (!self->names[c] != !self->names[0])
        refuse_at(at, "either all inputs have a name or none has");
    if (self->scales[c] < 0)
        refuse_at(at, "'scale' is negative");
}

static void unpack_unit(const place *at, json_t *item, size_t i, network_file *self)
{
    double *row = self->weights + i * (self->inputs + 1);
    json_t *mass, *weights;
    unpack(at, item, "{so sF so}", "mass", &mass, "bias", &row[self->inputs], "weights", &weights);
    unpack_outputs(at, mass, self, self->masses + i * network_outputs(self), 1);
    unpack_numbers(at, weights, row, 1);
}

/* Shapes are checked before anything is allocated, so that memory follows the file's size. */
static void unpack_shapes(const place *at, json_t *inputs, json_t *units, network_file *self)
{
    self->inputs = json_array_size(inputs);
    self->units = json_array_size(units);
    if (!self->inputs || !json_is_array(units))
        refuse_at(at, "'inputs' and 'units' must be lists, with at least one input");
    for (size_t i = 0; i < self->units; i++) {
        const place inner = item_of(at, "unit", i);
        if (json_array_size(json_object_get(json_array_get(units, i), "weights")) != self->inputs)
            refuse_at(&inner, "'weights' must list one number for each input");
        require_outputs(&inner, json_array_get(units, i), "mass", self);
    }
    for (size_t c = 0; c < self->inputs; c++) {
        const place inner = item_of(at, "input", c);
        require_outputs(&inner, json_array_get(inputs, c), "linear", self);
    }
}

static void unpack_lists(const place *at, json_t *inputs, json_t *units, size_t version,
                         network_file *self)
{
    unpack_shapes(at, inputs, units, self);
    self->names = allocate(self->inputs, sizeof *self->names);
    self->columns = allocate(self->inputs, sizeof *self->columns);
    self->encodings = allocate(self->inputs, sizeof *self->encodings);
    network_file_reserve(self);
    for (size_t c = 0; c < self->inputs; c++) {
        const place inner = item_of(at, "input", c);
        unpack_input(&inner, json_array_get(inputs, c), version, c, self);
    }
    for (size_t i = 0; i < self->units; i++) {
        const place inner = item_of(at, "unit", i);
        unpack_unit(&inner, json_array_get(units, i), i, self);
    }
}

static size_t version_of(const place *at, json_t *root)
{
    const char *format;
    double version;
    unpack(at, root, "{ss sF}", "format", &format, "version", &version);
    if (strcmp(format, FORMAT) != 0)
        refuse_at(at, "its 'format' is not \"cpgd-network\"");
    if (version != 1 && version != ONE_OUTPUT_VERSION && version != VERSION)
        refuse("%s has version %g of the model format, and this cpgd reads 1 to %d", at->file,
               version, VERSION);
    return (size_t)version;
}

static void unpack_classes(const place *at, json_t *classes, size_t version, network_file *self)
{
    const size_t count = json_array_size(classes),
                 most = version == VERSION ? CPGD_MOST_CLASSES : 2;
    if (!json_is_null(classes) && (count < 2 || count > most))
        refuse("%s is not a valid model: in version %zu, 'classes' is null or lists at least 2 and "
               "at most %zu",
               at->file, version, most);
    for (; self->class_count < count; self->class_count++) {
        const char *label;
        unpack(&(place){at->file, "'classes': "}, json_array_get(classes, self->class_count), "s",
               &label);
        self->classes[self->class_count] = present(strdup(label));
    }
}

static network_file unpack_model(const place *at, json_t *root)
{
    network_file self = {0};
    const char *activation;
    json_t *target, *classes, *inputs, *intercept, *units;
    double width;
    const size_t version = version_of(at, root);
    unpack(at, root, "{ss so so sF so so so}", "activation", &activation, "target", &target,
           "classes", &classes, "columns", &width, "inputs", &inputs, "intercept", &intercept,
           "units", &units);
    self.activation = strcmp(activation, ACTIVATIONS[CPGD_RELU]) == 0 ? CPGD_RELU : CPGD_SIGMOID;
    if (strcmp(activation, ACTIVATIONS[self.activation]) != 0)
        refuse_at(at, "'activation' is neither \"relu\" nor \"sigmoid\"");
    self.target = unpack_name(at, target);
    unpack_classes(at, classes, version, &self);
    self.width = whole(at, width, UINT32_MAX, "'columns' is not a positive whole number");
    unpack_lists(at, inputs, units, version, &self);
    require_outputs(at, root, "intercept", &self);
    unpack_outputs(at, intercept, &self, self.linear + self.inputs, self.inputs + 1);
    return self;
}

network_file network_file_read(const char *path)
{
    input in = input_open(path);
    size_t length;
    char *bytes = input_read_all(&in, LARGEST_FILE, &length);
    const size_t mark = length >= 3 && memcmp(bytes, "\xEF\xBB\xBF", 3) == 0 ? 3 : 0;
    json_error_t error;
    json_t *root = json_loadb(bytes + mark, length - mark,
                              JSON_REJECT_DUPLICATES | JSON_DECODE_INT_AS_REAL, &error);
    free(bytes);
    if (!root)
        refuse("%s, line %d: this is not a model in JSON: %s", in.name, error.line, error.text);
    const network_file self = unpack_model(&(place){in.name, ""}, root);
    json_decref(root);
    return self;
}
