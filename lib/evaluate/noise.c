/* Phi's own noise: the rounding of single precision, or the small jumps of a profile that is cut
 * off. Along a short line a smooth phi is a polynomial to rounding. What is left over may also be a
 * kink or a steep place, but only noise stays as large when the line is shortened around it. */
#include "evaluate/probes.h"
#include "evaluate/total.h"
#include "linalg/spectral.h"
#include "simd/dense.h"

enum { NODES = 24, SMOOTH_MODES = 16, LINES = 4 }; /* each about an eighth of the last */
enum { TRIES = 3 }; /* a short line may lose the jump that a longer one crossed */

static const double line_length =
    1.5; /* in resolutions, over which a window's edge passes a pixel */
static const double kept_share = 0.15; /* that noise keeps, and a kink does not, two lines on */
/* Shares of phi. Less than the first is rounding, and more than the second is a true jump. */
static const double least_noise = 1e-11, most_noise = 0.03;
static const double notable_miss = 1e-7; /* less, once lost, is not worth another try */

static const double noise_reach = 3; /* the worst of many places, over the worst along one line */

/* The straight line from `start` along `heading` in the unit cube, between two parameters. */
typedef struct segment {
    const double *start, *heading;
    double from, to;
} segment;

static const spectral_axis chebyshev = {1, NODES, .is_ring = false};

static double parameter_of(const segment *s, double node)
{
    return s->from + (s->to - s->from) *
                         cpgd__axis_place(&chebyshev, fmin(fmax(node + 0.5, 0), NODES) / NODES);
}

static cpgd_status lay_points(worker *w, const segment *s, double *points)
{
    const size_t d = w->problem->dimension;
    SCRATCH(w->scratch, double, places, NODES * d);
    for (size_t e = 0; e < NODES * d; e++) {
        const size_t node = e / d;
        places[e] = s->start[e % d] + parameter_of(s, (double)node) * s->heading[e % d];
    }
    return on_manifold(w, CHART, NODES, places, points);
}

/* What a polynomial misses at the worst node, and the size of the values, each as a root mean
 * square over the probes. The segment is then narrowed to that node's neighbours. */
static cpgd_status measure_miss(worker *w, probes *probing, segment *s, double *miss, double *size)
{
    double values[PROBES][NODES], modes[NODES][NODES], squares[NODES] = {0};
    SCRATCH(w->scratch, double, points, NODES * w->problem->coordinates);
    TRY(lay_points(w, s, points));
    TRY(cpgd__apply_probes(w, probing, NODES, points, *values, NULL));
    *size = sqrt(DENSE->dot(PROBES * NODES, *values, *values) / (PROBES * NODES));
    cpgd__axis_modes(&chebyshev, *modes);
    size_t worst = 0;
    for (size_t k = 0; k < PROBES; k++) {
        for (size_t m = 0; m < SMOOTH_MODES; m++)
            DENSE->add_scaled(NODES, -DENSE->dot(NODES, modes[m], values[k]), modes[m], values[k]);
        for (size_t i = 0; i < NODES; i++) {
            squares[i] += values[k][i] * values[k][i] / PROBES;
            worst = squares[i] > squares[worst] ? i : worst;
        }
    }
    *miss =
        sqrt(squares[worst]) * NODES / (NODES - SMOOTH_MODES); /* the polynomial took the rest */
    *s = (segment){s->start, s->heading, parameter_of(s, (double)worst - 1),
                   parameter_of(s, (double)worst + 1)};
    return CPGD_OK;
}

/* A line near the middle of the domain, in no special direction. */
static cpgd_status choose_segment(worker *w, const double *lengths, uint64_t seed, segment *s)
{
    const size_t d = w->problem->dimension, c = w->problem->coordinates;
    const double *spans = lengths + c;
    SCRATCH(w->scratch, double, start, 2 * d);
    SCRATCH(w->scratch, double, points, NODES * c);
    generator random;
    cpgd__seed(&random, seed);
    for (size_t a = 0; a < d; a++) {
        start[a] = (1 + cpgd__uniform(&random)) / 4;
        start[d + a] =
            (1 + cpgd__uniform(&random)) / 4 / (isfinite(spans[a]) ? fmax(spans[a] / 4, 1) : 1);
    }
    *s = (segment){start, start + d, 0, 1};
    TRY(lay_points(w, s, points));
    TRY(on_manifold(w, DIFFERENCE, 1, points, points + (NODES - 1) * c));
    const geometry in = {w->problem->manifold, lengths, w->scratch};
    s->to = fmin(line_length / cpgd__scaled_norm(in, points + (NODES - 1) * c), 1);
    return CPGD_OK;
}

/* The first line may miss more than the noise, where phi is steep. */
static cpgd_status zoom_in(worker *w, probes *s, segment *line, bool *lost)
{
    double misses[LINES], sizes[LINES];
    *lost = false;
    for (int k = 0; k < LINES; k++) {
        TRY(measure_miss(w, s, line, &misses[k], &sizes[k]));
        if (!(misses[k] > least_noise * sizes[0])) {
            *lost = k && misses[k - 1] > notable_miss * sizes[0];
            break;
        }
        if (k >= 2 && misses[k] > kept_share * misses[k - 2] && misses[k] < most_noise * sizes[0]) {
            w->space->probe_noise = MAX(misses[k - 2], misses[k]);
            w->space->phi_noise = w->space->probe_noise / sizes[0];
            break;
        }
    }
    return CPGD_OK;
}

cpgd_status cpgd__measure_noise(worker *w, probes *s, const double *lengths)
{
    w->space->phi_noise = w->space->probe_noise = 0;
    bool lost = true;
    for (uint64_t turn = 0; turn < TRIES && lost; turn++) {
        segment line;
        TRY(choose_segment(w, lengths, turn, &line));
        TRY(zoom_in(w, s, &line, &lost));
    }
    return CPGD_OK;
}

/* A local phi meets only a part of g, so its large entries count for more than their share. */
cpgd_status cpgd__noise_in(worker *w, const double *g, double *noise)
{
    double sums[2] = {0, 0};
    *noise = 0;
    if (w->space->probe_noise == 0)
        return CPGD_OK;
    for (size_t k = 0; k < field_count(w->problem) * w->problem->features; k++) {
        sums[0] += g[k] * g[k];
        sums[1] += g[k] * g[k] * g[k] * g[k];
    }
    TRY(TOTAL(w, CPGD_OK, {sums, 2}));
    *noise = sums[0] > 0 ? noise_reach * w->space->probe_noise * sqrt(sums[1] / sums[0]) : 0;
    if (w->problem->takes_norm) /* that of a square, where it is near lambda */
        *noise *= 2 * sqrt(w->problem->lambda);
    return CPGD_OK;
}
