/* A frame's memory, and its list of sources. */
#include "inference/frame/frame.h"

#include "simd/dense.h"

#include <float.h>

/* Planes whose size is a power of two would otherwise share the same few lines of the cache. */
enum { STAGGER = 72 };

cpgd_status cpgd__frame_open(frame *self, size_t height, size_t width)
{
    const size_t area = height * width;
    arena *planes = &self->planes;
    cpgd__release(planes, (arena_mark){0});
    cpgd__release(&self->scratch, (arena_mark){0});
    self->height = height;
    self->width = width;
    self->count = self->flawed_count = 0;
    self->read_variance = NULL;
    self->is_scored = false;
    const size_t pitch = padded(area) + STAGGER;
    SCRATCH(planes, double, all, size_product(4, pitch) + area * (sizeof(float) + 1) / sizeof(double) + 1);
    self->data = all;
    self->background = all + pitch;
    self->light = all + 2 * pitch;
    self->variance = all + 3 * pitch;
    self->scores = (float *)(all + 4 * pitch);
    self->states = (pixel_state *)(self->scores + area);
    return CPGD_OK;
}

void cpgd__frame_free(frame *self)
{
    cpgd__arena_free(&self->planes);
    cpgd__arena_free(&self->scratch);
    free(self->peaks);
    free(self->sources);
}

box cpgd__box_around(const frame *self, const double *point, double factor, const double *radii)
{
    const double lengths[] = {(double)self->height, (double)self->width};
    size_t first[2], end[2];
    for (size_t a = 0; a < 2; a++) {
        first[a] = (size_t)MIN(MAX(point[a] - factor * radii[a] + 0.5, 0), lengths[a] - 1);
        end[a] = MAX((size_t)MIN(point[a] + factor * radii[a] + 0.5, lengths[a]), first[a] + 1);
    }
    return (box){(ptrdiff_t)first[0], (ptrdiff_t)first[1], end[0] - first[0], end[1] - first[1]};
}

cpgd_status cpgd__shine(frame *self, const source *s, double sign, double *plane)
{
    const blur *b = self->by.blur;
    const double factor = size_factor(self, s), mass = sign * s->mass;
    const box lit = cpgd__box_around(self, s->point, factor, b->reach);
    const arena_mark mark = mark_of(&self->scratch);
    const size_t area = lit.height * lit.width;
    SCRATCH(&self->scratch, double, values, area + drawing_room(lit));
    b->draw(b, s->point, lit, values, NULL, 0, values + area);
    double *row = plane + pixel_in(self, lit, 0, 0);
    for (size_t i = 0; i < lit.height; i++)
        DENSE->add_scaled(lit.width, mass, values + i * lit.width, row + i * self->width);
    cpgd__release(&self->scratch, mark);
    return CPGD_OK;
}

static size_t bucket_along(const frame *self, size_t a, double place)
{
    const double count = (double)self->bucket_counts[a];
    return (size_t)MIN(MAX(place * count / (double)(a ? self->width : self->height), 0), count - 1);
}

static size_t *bucket_of(frame *self, const source *s)
{
    return self->buckets +
           bucket_along(self, ALONG_Y, s->point[ALONG_Y]) * self->bucket_counts[ALONG_X] +
           bucket_along(self, ALONG_X, s->point[ALONG_X]);
}

static void file_source(frame *self, size_t index)
{
    size_t *first = bucket_of(self, self->sources + index);
    self->sources[index].next = *first;
    *first = index + 1;
}

cpgd_status cpgd__put_source(frame *self, size_t index, const source *s)
{
    TRY(RESERVE(self->sources, self->capacity, self->count + 1));
    TRY(cpgd__shine(self, s, 1, self->light));
    index = index == NEW_SOURCE ? self->count++ : index;
    self->sources[index] = *s;
    file_source(self, index);
    return CPGD_OK;
}

cpgd_status cpgd__remove_source(frame *self, size_t index)
{
    source *s = self->sources + index;
    TRY(cpgd__shine(self, s, -1, self->light));
    size_t *link = bucket_of(self, s);
    while (*link != index + 1)
        link = &self->sources[*link - 1].next;
    *link = s->next;
    s->mass = 0;
    return CPGD_OK;
}

void cpgd__sweep_sources(frame *self)
{
    size_t kept = 0;
    ZERO(self->buckets, self->bucket_counts[0] * self->bucket_counts[1]);
    for (size_t i = 0; i < self->count; i++)
        if (self->sources[i].mass != 0) {
            self->sources[kept] = self->sources[i];
            file_source(self, kept++);
        }
    self->count = kept;
}

void cpgd__inherit(source *heir, const source *from)
{
    const size_t coordinates = heir->rule == from->rule ? BLUR_COORDINATES : ALONG_FORM;
    heir->mass += from->mass;
    for (size_t c = 0; c < coordinates; c++)
        heir->point[c] += from->mass / heir->mass * (from->point[c] - heir->point[c]);
}

static void insert_near(vicinity *near, size_t index, double square)
{
    if (near->count == MOST_NEAR && square >= near->squares[MOST_NEAR - 1])
        return;
    size_t place = near->count < MOST_NEAR ? near->count++ : MOST_NEAR - 1;
    for (; place && near->squares[place - 1] > square; place--) {
        near->squares[place] = near->squares[place - 1];
        near->indices[place] = near->indices[place - 1];
    }
    near->squares[place] = square;
    near->indices[place] = index;
}

void cpgd__vicinity(const frame *self, const source *centre, double radius, vicinity *out)
{
    size_t first[2], last[2];
    for (size_t a = 0; a < 2; a++) {
        const double reach = radius * self->bank.widths[a];
        first[a] = bucket_along(self, a, centre->point[a] - reach);
        last[a] = bucket_along(self, a, centre->point[a] + reach);
    }
    out->count = 0;
    for (size_t i = first[0]; i <= last[0]; i++)
        for (size_t j = first[1]; j <= last[1]; j++)
            for (size_t n = self->buckets[i * self->bucket_counts[1] + j]; n;
                 n = self->sources[n - 1].next) {
                const source *s = self->sources + n - 1;
                const double square = square_apart(self, s->point, centre->point);
                if (square <= radius * radius)
                    insert_near(out, n - 1, s == centre ? -DBL_MIN : square);
            }
}
