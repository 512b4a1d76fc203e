#include "mixture/samples.h"

#include "base/memory.h"
#include "plot/plot.h"

#include <math.h>

enum { MOST_BINS = 80, MOST_SCALES = 48, TERMS = 400, NODES = 800 };
/* Bins for each cube root of the count, near Rice's rule; and the deviations, plus as many events,
 * beyond which a law adds nothing that shows. */
enum { BINS_BY_ROOT = 3, FEWEST_BINS = 8, LAW_REACH = 6 };
/* The width of a single proportion's bin, and the share of the range that keeps stems off the
 * frame. */
static const double lone_bin = 0.1, margin_share = 0.04;

/* Bins of equal width over the rows' estimates. */
typedef struct histogram {
    size_t bins;
    double start, width;
    double seen[MOST_BINS], expected[MOST_BINS];
} histogram;

/* The distance between possible estimates, or 0 unless it is the same for all rows. */
static double lattice_of(const samples *data)
{
    if (data->kind == GAUSSIAN || !data->scales)
        return data->kind == POISSON;
    for (size_t row = 0; row < data->rows; row++)
        if (data->scales[row] != data->scales[0])
            return 0;
    return 1 / data->scales[0];
}

/* Each bin holds the same number of possible values, or its heights would comb. */
static histogram bins_for(const samples *data, plot_range all)
{
    const double wanted = fmin(fmax(BINS_BY_ROOT * cbrt(data->total), FEWEST_BINS), MOST_BINS - 1);
    const double span = all.high - all.low, lattice = lattice_of(data);
    double width = span > 0                 ? span / floor(wanted)
                   : data->kind == GAUSSIAN ? *data->scales
                                            : lone_bin;
    if (lattice > 0)
        width = lattice * fmax(1, ceil(span / wanted / lattice));
    histogram self = {.start = all.low - (lattice > 0 ? lattice : width) / 2, .width = width};
    self.bins = (size_t)fmin((all.high - self.start) / width + 1, MOST_BINS);
    return self;
}

static void add_to_bin(const histogram *self, double *heights, double estimate, double weight)
{
    const double bin = floor((estimate - self->start) / self->width);
    if (bin >= 0 && bin < (double)self->bins)
        heights[(size_t)bin] += weight;
}

static void expect_gaussian(histogram *self, double location, double error, double weight)
{
    for (size_t bin = 0; bin < self->bins; bin++) {
        const double edge = self->start + (double)bin * self->width - location;
        self->expected[bin] +=
            weight * (erf((edge + self->width) / error / M_SQRT2) - erf(edge / error / M_SQRT2)) /
            2;
    }
}

/* x log y, which is 0 where x is. */
static double times_log(double x, double y)
{
    return x == 0 ? 0 : x * log(y);
}

/* `scale` is the exposure or the trials. A wide law is summed at every few values. */
static void expect_events(histogram *self, family kind, double location, double scale,
                          double weight)
{
    const double mean = location * scale, trials = kind == BINOMIAL ? scale : 0;
    const double reach = LAW_REACH * sqrt(mean * (trials > 0 ? 1 - location : 1)) + LAW_REACH;
    const double stride = ceil(2 * reach / TERMS), first = fmax(0, floor(mean - reach));
    for (size_t term = 0; term <= TERMS; term++) {
        const double k = first + (double)term * stride, rest = trials - k;
        if (k > mean + reach || (trials > 0 && rest < 0))
            break;
        const double logarithm =
            times_log(k, trials > 0 ? location : mean) - lgamma(k + 1) +
            (trials > 0 ? lgamma(trials + 1) - lgamma(rest + 1) + times_log(rest, 1 - location)
                        : -mean);
        add_to_bin(self, self->expected, k / scale, weight * stride * exp(logarithm));
    }
}

/* Rows that are spread evenly by count stand for the scales of all. */
static histogram histogram_of(const samples *data, const mixing *found, plot_range all)
{
    histogram self = bins_for(data, all);
    const double share = data->total / MOST_SCALES;
    double passed = share / 2;
    for (size_t row = 0; row < data->rows; row++) {
        add_to_bin(&self, self.seen, samples_estimate(data, row), samples_count(data, row));
        passed += samples_count(data, row);
        const double weight = share * floor(passed / share);
        passed -= weight;
        const double scale = data->scales ? data->scales[row] : 1;
        for (size_t i = 0; weight > 0 && i < found->count; i++)
            if (data->kind == GAUSSIAN)
                expect_gaussian(&self, found->locations[i], scale, weight * found->masses[i]);
            else
                expect_events(&self, data->kind, found->locations[i], scale,
                              weight * found->masses[i]);
    }
    return self;
}

/* J' spans many decades between the bulk and the tails, so its size is drawn on a logarithmic
 * axis, with what is within the tolerance of 0 on the floor. */
typedef struct certificate {
    size_t count;
    double *locations, *above, *below;
    bool is_violated;
} certificate;

static certificate certificate_of(const samples *data, const mixing *found, plot_range all,
                                  cpgd_solver *solver, double tolerance)
{
    certificate self = {.count = NODES + 1 + found->count};
    self.locations = allocate(3 * self.count, sizeof *self.locations);
    self.above = self.locations + self.count;
    self.below = self.above + self.count;
    for (size_t j = 0, node = 0, atom = 0; j < self.count; j++) {
        const double next = all.low + (all.high - all.low) * (double)node / NODES;
        const bool is_atom = atom < found->count && (node > NODES || found->locations[atom] < next);
        self.locations[j] = is_atom ? found->locations[atom++] : next;
        node += !is_atom;
    }
    require(cpgd_mixture_points(data->mixture, self.count, self.locations, self.below));
    require(cpgd_first_variation(solver, self.count, self.below, self.above, NULL));
    for (size_t j = 0; j < self.count; j++) {
        self.is_violated |= self.above[j] < -tolerance;
        self.below[j] = -self.above[j] > tolerance ? -self.above[j] : NAN;
        self.above[j] = fmax(self.above[j], tolerance);
    }
    return self;
}

void mixture_draw(FILE *stream, const samples *data, const mixing *found, cpgd_solver *solver,
                  double tolerance)
{
    static const char *const words[][3] = {{"Gaussian mixture", "value", "mean"},
                                           {"Poisson mixture", "events", "rate"},
                                           {"Binomial mixture", "proportion", "probability"}};
    const bool exposed = data->kind == POISSON && data->scales;
    const char *const observed = exposed ? "events / exposure" : words[data->kind][1],
                      *const hidden = words[data->kind][2];
    double *estimates = allocate(data->rows, sizeof *estimates);
    for (size_t row = 0; row < data->rows; row++)
        estimates[row] = samples_count(data, row) > 0 ? samples_estimate(data, row) : NAN;
    const plot_range all = plot_range_of(data->rows, estimates);
    const histogram bars = histogram_of(data, found, all);
    double corners[2][3 * MOST_BINS + 1] = {{bars.start}}, centres[MOST_BINS];
    for (size_t bin = 0; bin < bars.bins; bin++) {
        centres[bin] = bars.start + ((double)bin + 0.5) * bars.width;
        for (size_t corner = 1; corner <= 3; corner++) {
            corners[0][3 * bin + corner] = centres[bin] + (corner == 1 ? -0.5 : 0.5) * bars.width;
            corners[1][3 * bin + corner] = corner == 3 ? 0 : bars.seen[bin];
        }
    }
    const certificate proof = certificate_of(data, found, all, solver, tolerance);
    const double ends[] = {all.low, all.high};

    const plot_series fit[] = {
        {PLOT_LINE, 3 * bars.bins + 1, corners[0], corners[1], NULL, "data", PLOT_GREY, false},
        {PLOT_LINE, bars.bins, centres, bars.expected, NULL, "fit", PLOT_BLUE, false},
        {PLOT_POINTS, bars.bins, centres, bars.expected, .colour = PLOT_BLUE}};
    const plot_series atoms = {PLOT_STEMS, found->count, found->locations, found->masses,
                               .colour = PLOT_RED};
    const plot_series shrinkage[] = {
        {PLOT_DASHES, 2, ends, ends, NULL, "no shrinkage", PLOT_GREY, false},
        {PLOT_POINTS, data->rows, estimates, found->means, NULL, "rows", PLOT_BLUE, false}};
    const plot_series variation[] = {
        {PLOT_LINE, proof.count, proof.locations, proof.above, .colour = PLOT_GREEN},
        {PLOT_LINE, proof.count, proof.locations, proof.below, NULL,
         "\u2212J\u2032, where negative", PLOT_RED, false}};
    const double margin = margin_share * (all.high - all.low);
    const plot_axis along = {hidden, all.low - margin, all.high + margin, false};
    const plot_panel panels[] = {
        {"Data and fit", {.label = observed}, {.label = "observations"}, NULL, 3, fit},
        {"Mixing distribution", along, {.label = "mass"}, NULL, 1, &atoms},
        {"Posterior means", {.label = observed}, {.label = hidden}, NULL, 2, shrinkage},
        {"Certificate: optimal if J\u2032 is nowhere below 0",
         along,
         {.label = "J\u2032, down to the tolerance", .log = true},
         NULL,
         1 + proof.is_violated,
         variation}};
    char subtitle[128] = "";
    append(subtitle, sizeof subtitle, "%.10g observations, %zu atom%s, log-likelihood %.8g",
           data->total, found->count, plural(found->count), found->log_likelihood);
    plot_write(stream, &(plot_figure){words[data->kind][0], subtitle, .columns = 2}, LENGTH(panels),
               panels);
    free(estimates);
    free(proof.locations);
}
