#include "deconvolve/evidence.h"

#include "base/memory.h"

/* J' is drawn at this many points for each width of the blur, within these bounds for an axis. */
enum { NODES_FOR_EACH_WIDTH = 6, LEAST_NODES = 256, MOST_IMAGE_NODES = 768, MOST_NODES = 1 << 18 };
enum { LEAST_SIGNAL_NODES = 2048, WIDTHS_IN_A_WAVE = 4 }; /* the latter of the cutoff frequency */
/* With depth each node stands for this many points, so an image's axis has fewer. */
enum { DEPTHS = 17, DEEP_IMAGE_NODES = 160 };
enum { POINTS_AT_ONCE = 768 }; /* so that the model's workspace stays small */

/* A measured blur is taken to be a pixel wide, as a microscope's about is. */
static size_t node_count(const movie *self, size_t axis)
{
    const double length = (double)self->frames.shape[axis];
    const double widths = self->blur            ? length
                          : isnan(self->cutoff) ? length / self->sigma
                                                : WIDTHS_IN_A_WAVE * self->cutoff;
    const bool image = self->frames.dimension == 2;
    if (image && self->slices > 1)
        return DEEP_IMAGE_NODES;
    return (size_t)fmin(
        fmax(NODES_FOR_EACH_WIDTH * widths, image ? LEAST_NODES : LEAST_SIGNAL_NODES),
        image ? MOST_IMAGE_NODES : MOST_NODES);
}

/* J' at `count` nodes from `first` on, at one depth if the blur has any. */
static void sample_nodes(const evidence *self, const movie *source, cpgd_solver *solver,
                         size_t first, size_t count, double depth, double *out)
{
    const frames *grid = &source->frames;
    double points[3 * POINTS_AT_ONCE], *next = points;
    for (size_t i = first; i < first + count; i++) {
        const size_t node[] = {i / self->nodes[1], i % self->nodes[1]};
        for (size_t axis = 0; axis < (grid->dimension == 2 ? 2 : 1); axis++)
            *next++ =
                ((double)node[axis] + 0.5) * (double)grid->shape[axis] / (double)self->nodes[axis];
        if (source->slices > 1)
            *next++ = depth;
    }
    require(cpgd_first_variation(solver, count, points, out, NULL));
}

/* Of all depths, each node shows the one that comes closest to a bound. */
static void sample_variation(evidence *self, const movie *source, cpgd_solver *solver)
{
    const size_t total = self->nodes[0] * self->nodes[1], depths = source->slices > 1 ? DEPTHS : 1;
    const double lambda = cpgd_lambda(solver);
    double own[POINTS_AT_ONCE];
    for (size_t first = 0; first < total; first += POINTS_AT_ONCE)
        for (size_t d = 0; d < depths; d++) {
            const size_t count = total - first < POINTS_AT_ONCE ? total - first : POINTS_AT_ONCE;
            const double depth = ((double)d / (DEPTHS - 1) - 0.5) * ((double)source->slices - 1);
            double *kept = self->values + first;
            sample_nodes(self, source, solver, first, count, depth, own);
            for (size_t i = 0; i < count; i++)
                if (d == 0 || (source->is_signed ? fabs(own[i] - lambda) > fabs(kept[i] - lambda)
                                                 : own[i] < kept[i]))
                    kept[i] = own[i];
        }
    for (size_t i = 0; lambda > 0 && i < total; i++)
        self->values[i] /= lambda;
}

evidence evidence_of(const movie *source, cpgd_job *job)
{
    const frames *grid = &source->frames;
    const double threshold = cpgd_job_summary(job, CPGD_SUMMARY_THRESHOLD);
    if (cpgd_job_size(job, CPGD_ANSWER_SCORES) > 0)
        return (evidence){true,
                          {grid->shape[0], grid->shape[1]},
                          job_part(job, CPGD_ANSWER_SCORES),
                          "score",
                          -threshold,
                          threshold};
    cpgd_solver *solver = cpgd_job_solver(job);
    const bool is_scaled = cpgd_lambda(solver) > 0;
    evidence self = {
        .nodes = {node_count(source, 0), grid->dimension == 2 ? node_count(source, 1) : 1},
        .name = is_scaled ? "J′ / λ" : "J′",
        .high = is_scaled ? 2 : 0};
    self.values = allocate(self.nodes[0] * self.nodes[1], sizeof *self.values);
    sample_variation(&self, source, solver);
    return self;
}
