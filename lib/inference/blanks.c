/* Borders and masks: regions of one value. A dark frame or one without noise has such regions too,
 * but its light rises from them by single photons, or gradually. */
#include "inference/pixels.h"

enum { SHORTEST_RUN = 8, PROBE = SHORTEST_RUN / 2, DEPTH = 3 };
static const double one_step = 1.5; /* in least steps between pixels: a jump up to this is gentle */
static const double abrupt_share =
    0.5; /* of the rise within DEPTH pixels, that the first one takes */
static const double most_blank = 0.95; /* share of a frame */

/* Marks the run of equal pixels through line[probe * stride], if it is long and no earlier probe
 * lies in it. Returns how many it marked. */
static size_t mark_run(raster grid, size_t first, size_t stride, size_t length, size_t probe)
{
    const double *line = grid.pixels + first, value = line[probe * stride];
    size_t start = probe, end = probe, marked = 0;
    while (start && probe - start < PROBE && line[(start - 1) * stride] == value)
        start--;
    while (end < length && probe - start < PROBE && line[end * stride] == value)
        end++;
    for (size_t n = start; n < end && end - start >= SHORTEST_RUN; n++) {
        pixel_state *state = grid.states + first + n * stride;
        marked += *state == USABLE;
        *state = *state == USABLE ? BLANK : *state;
    }
    return marked;
}

/* The first multiple of PROBE in a long run has an equal pixel PROBE further on. */
static size_t mark_runs(raster grid, size_t height, size_t width)
{
    size_t marked = 0;
    for (size_t i = 0; i < height; i++) {
        const double *row = grid.pixels + i * width;
        for (size_t j = 0; j + PROBE < width; j += PROBE)
            if ((row[j] == row[j + PROBE]) & (row[j] == row[j + 1]))
                marked += mark_run(grid, i * width, 1, width, j);
        for (size_t j = 0; j < width && i % PROBE == 0 && i + PROBE < height; j++)
            if ((row[j] == row[j + PROBE * width]) & (row[j] == row[j + width]))
                marked += mark_run(grid, j, width, height, i);
    }
    return marked;
}

typedef struct shore {
    double least_step; /* between the pixels beside the regions; found by a first walk */
    size_t abrupt, gentle;
} shore;

/* Looks from a blank pixel at the DEPTH usable ones that follow it by `step`. */
static void look_ashore(const double *from, const pixel_state *state, ptrdiff_t step, shore *s)
{
    double rise = 0;
    for (ptrdiff_t n = 1; n <= DEPTH; n++) {
        const double change = fabs(from[n * step] - from[(n - 1) * step]);
        if (n == 1 && state[step] != USABLE)
            return;
        s->least_step = change > 0 && change < s->least_step ? change : s->least_step;
        rise = fmax(rise, fabs(from[n * step] - *from));
    }
    const double jump = fabs(from[step] - *from);
    ++*(jump > one_step * s->least_step && jump > abrupt_share * rise ? &s->abrupt : &s->gentle);
}

static void walk_shores(raster grid, size_t height, size_t width, shore *s)
{
    s->abrupt = s->gentle = 0;
    for (size_t i = 0, k = 0; i < height; i++)
        for (size_t j = 0; j < width; j++, k++) {
            const bool has_room[] = {j >= DEPTH, j + DEPTH < width, i >= DEPTH, i + DEPTH < height};
            const ptrdiff_t steps[] = {-1, 1, -(ptrdiff_t)width, (ptrdiff_t)width};
            for (size_t way = 0; way < 4 && grid.states[k] == BLANK; way++)
                if (has_room[way] && grid.states[(ptrdiff_t)k + steps[way]] == USABLE)
                    look_ashore(grid.pixels + k, grid.states + k, steps[way], s);
        }
}

void cpgd__mark_blanks(raster grid)
{
    const size_t width = grid.shape[grid.dimension - 1], height = grid.area / width;
    const size_t marked = mark_runs(grid, height, width);
    if (!marked)
        return;
    shore s = {INFINITY, 0, 0};
    for (int walk = 0; walk < 2 && (double)marked < most_blank * (double)grid.area; walk++)
        walk_shores(grid, height, width, &s);
    for (size_t k = 0; k < grid.area && s.abrupt <= s.gentle; k++)
        grid.states[k] = grid.states[k] == BLANK ? USABLE : grid.states[k];
}
