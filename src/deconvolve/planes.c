#include "deconvolve/planes.h"

#include "base/memory.h"

#include <expat.h>
#include <math.h>
#include <string.h>

/* Plane n of an image has the index n / stride % size along this axis. */
typedef struct axis {
    size_t stride, size;
} axis;

/* Consecutive planes of the file, which are those of one image from its plane `start` on. */
struct plane_run {
    size_t first, count, start;
    size_t image; /* from 0: OME has one for each position */
    axis axes[LABELS];
};

static const char *const LABEL_NAMES[LABELS] = {"channel", "position"};

/* No TIFF has more planes, so sums and products of a few such numbers mean what they say. */
static size_t bounded(double number, double least)
{
    return (size_t)fmin(fmax(number, least), UINT32_MAX);
}

static const char *base_name(const char *path)
{
    return strrchr(path, '/') ? strrchr(path, '/') + 1 : path;
}

static void add_run(plane_map *map, plane_run run)
{
    map->runs = reserve(map->runs, &map->capacity, map->run_count + 1, sizeof run);
    map->runs[map->run_count++] = run;
}

/* The run of a whole image with these axes, the slowest first. */
static plane_run run_of(const char *file, size_t count, const char *letters, const double *sizes,
                        plane_choice *choice)
{
    plane_run run = {.count = 1, .axes = {{1, 1}, {1, 1}}};
    size_t others = 0;
    while (count-- > 0) {
        const size_t size = bounded(sizes[count], 1);
        if (strchr("CPRM", letters[count]))
            run.axes[letters[count] == 'C' ? CHANNEL : POSITION] = (axis){run.count, size};
        else
            others += size > 1;
        run.count = bounded((double)run.count * (double)size, 1);
    }
    /* tifffile, for one, calls a plain stack's only axis its channels. */
    if (run.count > 1 && run.axes[CHANNEL].size == run.count && choice->wanted[CHANNEL] == 0) {
        if (!choice->axes_are_told && !choice->is_fixed)
            complain(
                "%s calls its %zu planes channels; each is a frame, unless --channel N chooses one",
                file, run.count);
        choice->axes_are_told = true;
        run.axes[CHANNEL].size = 1;
    }
    if (others > 1 && !choice->axes_are_told)
        complain("%s has planes along %zu axes, such as depth and time; each plane is a frame, in "
                 "the file's order",
                 file, others);
    choice->axes_are_told |= others > 1;
    return run;
}

static double imagej_number(const char *description, const char *key)
{
    const char *line = strstr(description, key);
    return line ? strtod(line + strlen(key), NULL) : 1;
}

static void describe_imagej(plane_map *map, const char *text, plane_choice *choice)
{
    const double sizes[] = {imagej_number(text, "\nframes="), imagej_number(text, "\nslices="),
                            imagej_number(text, "\nchannels=")};
    map->from_imagej = true;
    map->declared = imagej_number(text, "\nimages=");
    add_run(map, run_of(map->file, LENGTH(sizes), "TZC", sizes, choice));
    map->runs->count = SIZE_MAX;
}

/* The shape ends with the axes of a plane, and may have an axis for a pixel's one sample. */
static void describe_tifffile(plane_map *map, const json_t *root, double area, plane_choice *choice)
{
    enum { MOST_AXES = 32 };
    const json_t *shape = json_object_get(root, "shape");
    const char *names = json_string_value(json_object_get(root, "axes"));
    size_t count = json_array_size(shape) <= MOST_AXES ? json_array_size(shape) : 0;
    char letters[MOST_AXES];
    double sizes[MOST_AXES];
    for (size_t i = 0; i < count; i++) {
        sizes[i] = json_number_value(json_array_get(shape, i));
        letters[i] = (char)(names && strlen(names) == count ? names[i] : 'Q');
    }
    while (count > 0 && area > 1)
        area /= sizes[--count];
    add_run(map, run_of(map->file, count, letters, sizes, choice));
    if (json_is_true(json_object_get(root, "truncated")))
        map->declared = (double)map->runs->count;
}

typedef struct ome_reader {
    plane_map *map;
    plane_choice *choice;
    char *uuid;          /* of this file */
    char *metadata_file; /* which describes this one in its place; or NULL */
    size_t images;
    plane_run image;
    char order[4]; /* of Z, C and T, the slowest first */
    double sizes[3];
    plane_run run;  /* of the TiffData that is open, */
    char *file;     /* with the name of its file, or NULL, */
    char text[128]; /* and that file's UUID */
    bool inside_uuid;
} ome_reader;

static const char *attribute(const char **attributes, const char *name)
{
    while (*attributes && strcmp(*attributes, name) != 0)
        attributes += 2;
    return *attributes ? attributes[1] : NULL;
}

static double number_of(const char **attributes, const char *prefix, char letter, double absent)
{
    char name[16] = "";
    append(name, sizeof name, "%s%c", prefix, letter);
    const char *text = attribute(attributes, name);
    return text ? strtod(text, NULL) : absent;
}

/* Keeps the first of several. */
static void keep(char **copy, const char *text)
{
    if (text && !*copy)
        *copy = present(strdup(text));
}

static bool is_element(const char *name, const char *local)
{
    return strcmp(strchr(name, ':') ? strchr(name, ':') + 1 : name, local) == 0;
}

static void start_pixels(ome_reader *self, const char **attributes)
{
    const char *order = attribute(attributes, "DimensionOrder");
    order = order && strlen(order) == strlen("XYZCT") ? order : "XYZCT";
    for (size_t i = 0; i < 3; i++) {
        self->order[i] = order[4 - i];
        self->sizes[i] = number_of(attributes, "Size", self->order[i], 1);
    }
    self->image = run_of(self->map->file, 3, self->order, self->sizes, self->choice);
    self->image.image = self->images++;
}

static void start_tiff_data(ome_reader *self, const char **attributes)
{
    double start = 0;
    for (size_t i = 0; i < 3; i++)
        start = start * self->sizes[i] + number_of(attributes, "First", self->order[i], 0);
    const double usual = attribute(attributes, "IFD") ? 1 : (double)self->image.count;
    self->run = self->image;
    self->run.start = bounded(start, 0);
    self->run.first = bounded(number_of(attributes, "IFD", 0, 0), 0);
    self->run.count = bounded(number_of(attributes, "PlaneCount", 0, usual), 0);
    *self->text = '\0';
}

static void on_start(void *user, const char *name, const char **attributes)
{
    ome_reader *self = user;
    self->inside_uuid = is_element(name, "UUID");
    if (self->inside_uuid)
        keep(&self->file, attribute(attributes, "FileName"));
    else if (is_element(name, "OME"))
        keep(&self->uuid, attribute(attributes, "UUID"));
    else if (is_element(name, "BinaryOnly"))
        keep(&self->metadata_file, attribute(attributes, "MetadataFile"));
    else if (is_element(name, "Pixels"))
        start_pixels(self, attributes);
    else if (is_element(name, "TiffData"))
        start_tiff_data(self, attributes);
}

static void on_text(void *user, const char *text, int length)
{
    ome_reader *self = user;
    if (self->inside_uuid)
        append(self->text, sizeof self->text, "%.*s", length, text);
}

static void on_end(void *user, const char *name)
{
    ome_reader *self = user;
    self->inside_uuid = false;
    if (!is_element(name, "TiffData") || self->images == 0)
        return;
    if (!self->file || (self->uuid && strcmp(self->text, self->uuid) == 0) ||
        strcmp(base_name(self->file), base_name(self->map->file)) == 0)
        add_run(self->map, self->run);
    else
        json_object_set_new(self->choice->other_files, base_name(self->file), json_null());
    free(self->file);
    self->file = NULL;
}

static void parse_ome(ome_reader *self, const char *text)
{
    XML_Parser parser = present(XML_ParserCreate(NULL));
    XML_SetUserData(parser, self);
    XML_SetElementHandler(parser, on_start, on_end);
    XML_SetCharacterDataHandler(parser, on_text);
    if (XML_Parse(parser, text, (int)strlen(text), true) != XML_STATUS_OK)
        complain("%s: its OME description is damaged (%s), so channels or positions may be mixed",
                 self->map->file, XML_ErrorString(XML_GetErrorCode(parser)));
    XML_ParserFree(parser);
}

static int by_first_plane(const void *first, const void *second)
{
    const plane_run *a = first, *b = second;
    return (a->first > b->first) - (a->first < b->first);
}

static void describe_ome(plane_map *map, const char *text, plane_choice *choice)
{
    ome_reader self = {.map = map, .choice = choice};
    if (!choice->other_files)
        choice->other_files = present(json_object());
    parse_ome(&self, text);
    if (!self.metadata_file) {
        free(choice->ome);
        choice->ome = present(strdup(text));
    } else if (choice->ome) {
        parse_ome(&self, choice->ome);
    } else {
        complain("%s is described only in %s, so channels or positions may be mixed", map->file,
                 self.metadata_file);
    }
    if (map->runs)
        qsort(map->runs, map->run_count, sizeof *map->runs, by_first_plane);
    free(self.uuid);
    free(self.metadata_file);
    free(self.file);
}

plane_map planes_describe(const char *file, const char *description, double area,
                          plane_choice *choice)
{
    plane_map map = {.file = file, .declared = 1};
    json_t *root = json_loads(description, 0, NULL);
    if (root)
        describe_tifffile(&map, root, area, choice);
    else if (strncmp(description, "ImageJ=", strlen("ImageJ=")) == 0)
        describe_imagej(&map, description, choice);
    else if (strstr(description, "openmicroscopy.org"))
        describe_ome(&map, description, choice);
    json_decref(root);
    return map;
}

static int by_plane(const void *key, const void *item)
{
    const size_t plane = *(const size_t *)key;
    const plane_run *run = item;
    return plane < run->first ? -1 : plane - run->first >= run->count;
}

bool planes_take(const plane_map *map, size_t plane, plane_choice *choice)
{
    const plane_run *run =
        map->runs ? bsearch(&plane, map->runs, map->run_count, sizeof *run, by_plane) : NULL;
    size_t labels[LABELS] = {1, run ? run->image + 1 : 1};
    for (size_t i = 0; i < LABELS; i++) {
        if (run)
            labels[i] +=
                (run->start + plane - run->first) / run->axes[i].stride % run->axes[i].size;
        if (choice->wanted[i] != 0 && choice->wanted[i] != ALL_PLANES &&
            choice->wanted[i] != labels[i])
            return false;
    }
    for (size_t i = 0; i < LABELS; i++) {
        const bool is_mixed =
            choice->wanted[i] == 0 && choice->seen[i] != 0 && choice->seen[i] != labels[i];
        if (is_mixed && choice->is_fixed)
            refuse("%s has several %ss; save one of them alone", map->file, LABEL_NAMES[i]);
        if (is_mixed)
            refuse("%s: the stack has several %ss; choose one with --%s N, or give --%s all to "
                   "take the planes of all as frames",
                   map->file, LABEL_NAMES[i], LABEL_NAMES[i], LABEL_NAMES[i]);
        choice->seen[i] = labels[i];
    }
    return true;
}

void planes_name_others(plane_choice *choice, size_t count, const char *const *given)
{
    char list[400] = "";
    for (size_t i = 0; i < count; i++)
        json_object_del(choice->other_files, base_name(given[i]));
    for (void *at = json_object_iter(choice->other_files); at;
         at = json_object_iter_next(choice->other_files, at))
        append(list, sizeof list, "%s%s", *list ? ", " : "", json_object_iter_key(at));
    const size_t others = json_object_size(choice->other_files);
    if (others > 0)
        complain("%s is part of a recording; to read its %zu other file%s, give all in order: %s",
                 given[0], others, plural(others), list);
}

void plane_choice_free(plane_choice *choice)
{
    free(choice->ome);
    json_decref(choice->other_files);
}
