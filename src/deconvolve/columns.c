#include "deconvolve/columns.h"

#include "base/memory.h"

#include <float.h>
#include <string.h>

/* A row is first spread over these places. The job's columns follow them. */
enum { FRAME, SIGMA_GIVEN, UNCERTAINTY, FROM_JOB };
enum { MOST_COLUMNS = 64 }; /* several times what an image job has */

/* printf's "%g" has an exponent outside this range, and ThunderSTORM would drop it. */
static const double LEAST_PLAIN = 1e-4, MOST_PLAIN = 1e16;
/* ThunderSTORM's importer stops at a field that is not a finite number. */
static const double FOR_INFINITY = 1e9;

typedef struct column {
    const char *name;
    size_t place;
    double factor;
} column;

struct columns {
    const movie *movie;
    size_t width; /* of the job's rows */
    size_t x, y, z, x_error, y_error,
        z_error; /* places; past the row's for a column that it lacks */
    size_t count;
    column list[MOST_COLUMNS];
};

static size_t place_of(const cpgd_job *job, const char *name)
{
    return FROM_JOB + job_column_index(job, name);
}

static void add(columns *self, const char *name, size_t place, double factor)
{
    if (place < FROM_JOB + self->width && self->count < MOST_COLUMNS)
        self->list[self->count++] = (column){name, place, factor};
}

/* ThunderSTORM tells columns apart by their names without the units, so those that it has in nm
 * need other names here. NULL for one that would only be repeated. */
static const char *name_beside_nm(const char *name)
{
    static const char *const others[][2] = {
        {"x", "x_pixels"}, {"y", "y_pixels"}, {"z", NULL}, {"sigma", "sigma_pixels"}};
    for (size_t i = 0; i < LENGTH(others); i++)
        if (strcmp(name, others[i][0]) == 0)
            return others[i][1];
    return name;
}

static void add_for_importers(columns *self, const cpgd_job *job)
{
    const movie *source = self->movie;
    const double size = source->pixel_size;
    const bool has_photons = movie_has_photons(source);
    const size_t sigma =
        !movie_is_searched(source) && !isnan(source->sigma) ? SIGMA_GIVEN : place_of(job, "sigma");
    add(self, "x [nm]", self->x, size);
    add(self, "y [nm]", self->y, size);
    add(self, "z [nm]", self->z, 1);
    add(self, "sigma [nm]", sigma, size);
    if (source->slices > 1) { /* Picasso takes no z without these */
        add(self, "sigma1 [nm]", sigma, size);
        add(self, "sigma2 [nm]", sigma, size);
    }
    add(self, has_photons ? "intensity [photon]" : "intensity [ADU]", place_of(job, "mass"), 1);
    add(self, has_photons ? "offset [photon]" : "offset [ADU]", place_of(job, "background"), 1);
    if (!movie_has(source, CPGD_SETTING_LAMBDA)) {
        add(self, "uncertainty [nm]", UNCERTAINTY, size);
        add(self, "uncertainty_xy [nm]", UNCERTAINTY, size);
    }
    add(self, "uncertainty_z [nm]", self->z_error, 1);
}

columns *columns_new(const movie *source, const cpgd_job *job)
{
    columns *self = allocate(1, sizeof *self);
    *self = (columns){source,
                      cpgd_job_column_count(job),
                      .x = place_of(job, "x"),
                      .y = place_of(job, "y"),
                      .z = place_of(job, "z"),
                      .x_error = place_of(job, "x_error"),
                      .y_error = place_of(job, "y_error"),
                      .z_error = place_of(job, "z_error")};
    const bool in_nm = !isnan(source->pixel_size);
    if (source->frames.dimension == 2 || source->frames.range.last > 1)
        add(self, "frame", FRAME, 1);
    for (size_t c = 0; c < self->width; c++) {
        const char *own = cpgd_job_column_name(job, c), *name = in_nm ? name_beside_nm(own) : own;
        if (name)
            add(self, name, FROM_JOB + c, 1);
    }
    if (in_nm)
        add_for_importers(self, job);
    return self;
}

void columns_write_names(const columns *self, FILE *stream)
{
    for (size_t c = 0; c < self->count; c++)
        fprintf(stream, "%s%c", self->list[c].name, c + 1 < self->count ? ',' : '\n');
}

/* From the region's pixels and the blur's slices. `values` has a spare place after the row. */
static void convert(const columns *self, double *values)
{
    const frames *grid = &self->movie->frames;
    values[self->x] += frames_left(grid);
    values[self->y] += frames_top(grid);
    values[self->z] *= self->movie->psf_step;
    values[self->z_error] *= self->movie->psf_step;
    if (grid->coordinates)
        frames_to_coordinates(grid, values + self->x, values + self->x_error);
    const size_t other = grid->dimension == 2 ? self->y_error : self->x_error;
    values[UNCERTAINTY] = hypot(values[self->x_error], values[other]) / M_SQRT2;
}

/* All 17 digits, which read back exactly. Trying fewer first takes up to five calls. */
static void write_number(FILE *stream, double value, bool is_plain)
{
    value = is_plain && !isfinite(value) ? FOR_INFINITY : value;
    const double size = fabs(value);
    if (is_plain && size > 0 && (size < LEAST_PLAIN || size > MOST_PLAIN))
        fprintf(stream, "%.*f", (int)fmax(DBL_DECIMAL_DIG - floor(log10(size)), 0), value);
    else if (!isnan(value))
        fprintf(stream, "%.*g", DBL_DECIMAL_DIG, value);
}

char *columns_format(const columns *self, size_t frame, cpgd_job *job, size_t *length)
{
    char *text;
    FILE *stream = present(open_memstream(&text, length));
    double *rows = job_part(job, CPGD_ANSWER_ROWS);
    double *values = allocate(FROM_JOB + self->width + 1, sizeof *values);
    values[FRAME] = (double)frame;
    values[SIGMA_GIVEN] = self->movie->sigma;
    for (size_t i = 0, count = cpgd_job_row_count(job); i < count; i++) {
        memcpy(values + FROM_JOB, rows + i * self->width, self->width * sizeof *rows);
        convert(self, values);
        for (size_t c = 0; c < self->count; c++) {
            write_number(stream, self->list[c].factor * values[self->list[c].place],
                         !isnan(self->movie->pixel_size));
            fputc_unlocked(c + 1 < self->count ? ',' : '\n', stream);
        }
    }
    free(values);
    free(rows);
    const bool has_failed = ferror(stream);
    return present(fclose(stream) != 0 || has_failed ? NULL : text);
}
