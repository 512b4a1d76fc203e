/* A Dirichlet kernel with a long band, by non-uniform fast Fourier transforms. The working array is
 * their grid, on which the pixels are points at their centres. */
#include "linalg/fourier.h"
#include "model/separable/dirichlet.h"

enum { LARGEST_CUTOFF = 1 << 24 }; /* its grid and tables take gigabytes */

/* Up to BLOCK points from `first` on, in turns. Without `x` they are the pixels' centres. */
static size_t find_turns(const pixel_axis *line, abscissae points, size_t first, double *turns)
{
    const size_t length = MIN(BLOCK, points.count - first);
    for (size_t i = first; i < first + length; i++)
        *turns++ = wrap(line, points.x ? points.x[i * points.step] : (double)i + 0.5) /
                   (double)line->pixels;
    return length;
}

static void spread(const pixel_axis *line, abscissae points, const double *masses, double *array)
{
    double turns[BLOCK];
    for (size_t first = 0; first < points.count; first += BLOCK)
        cpgd__circle_spread(line->data, find_turns(line, points, first, turns), turns,
                            masses + first, array);
}

static cpgd_status sum(const pixel_axis *line, arena *scratch, abscissae points,
                       const double *array, size_t orders, double *const *out)
{
    (void)scratch;
    double turns[BLOCK];
    for (size_t first = 0; first < points.count; first += BLOCK) {
        const size_t length = find_turns(line, points, first, turns);
        for (size_t n = 0; n < orders; n++)
            if (out[n])
                cpgd__circle_gather(line->data, n, 1 / (double)line->pixels, length, turns, array,
                                    out[n] + first);
    }
    return CPGD_OK;
}

static cpgd_status map(const pixel_axis *line, arena *scratch, direction way, size_t outer,
                       size_t inner, const double *in, double *out)
{
    (void)outer, (void)inner; /* both 1: only a signal is gridded */
    const abscissae centres = {.count = line->pixels};
    SCRATCH(scratch, double, room, line->size);
    double *array = out;
    if (way == FROM_PIXELS) {
        ZERO(array, line->size);
        spread(line, centres, in, array);
    } else {
        TAKE(scratch, array, line->size);
        COPY(array, in, line->size);
    }
    cpgd__circle_filter(line->data, line->cutoff, 1 / (double)line->pixels, array, room);
    return way == TO_PIXELS ? sum(line, scratch, centres, array, 1, &out) : CPGD_OK;
}

static const pixel_axis_ops kind = {
    NULL, map, cpgd__dirichlet_overlap, cpgd__dirichlet_sample, sum, .spread = spread};

cpgd_status cpgd__gridded_axis(pixel_axis *out)
{
    REQUIRE(out->cutoff <= LARGEST_CUTOFF, "`cutoff[0]` is %zu, past the limit of 2^24.",
            out->cutoff);
    fourier_grid *grid;
    TRY(cpgd__circle_new(out->cutoff, &grid, &out->size));
    out->data = grid;
    out->kind = &kind;
    return CPGD_OK;
}
