/* What a TIFF's description says of its planes: how many there are, and whose channel and position
 * each is. ImageJ, tifffile and OME each have their own way. */
#ifndef COMMAND_PLANES_H
#define COMMAND_PLANES_H

#include <jansson.h>
#include <stdbool.h>

enum { CHANNEL, POSITION, LABELS };
#define ALL_PLANES SIZE_MAX

/* What the files of one stack share. It starts zeroed, but for the first two. */
typedef struct plane_choice {
    size_t wanted[LABELS]; /* from 1, or ALL_PLANES, or 0 if there must be only one */
    bool is_fixed;         /* no option chooses among these planes */
    size_t seen[LABELS];   /* of the first plane that was taken; or 0 */
    char *ome;             /* the last full OME description, for files that refer to it */
    json_t *other_files;   /* the names of those that it speaks of, as an object's keys; or NULL */
    bool axes_are_told;
} plane_choice;

typedef struct plane_run plane_run;

typedef struct plane_map {
    const char *file;
    double declared; /* the number of planes, where one directory may stand for them all; or 1 */
    bool from_imagej;
    plane_run *runs;
    size_t run_count, capacity;
} plane_map;

/* `area` is a plane's number of pixels. The caller frees `runs`. */
plane_map planes_describe(const char *file, const char *description, double area,
                          plane_choice *choice);

/* Whether this plane, from 0, is a frame. Refuses to mix channels or positions unasked. */
bool planes_take(const plane_map *map, size_t plane, plane_choice *choice);

/* Names the files of the same recording that are not among the `count` given. */
void planes_name_others(plane_choice *choice, size_t count, const char *const *given);

void plane_choice_free(plane_choice *choice);

#endif
