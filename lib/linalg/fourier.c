/* A Kaiser-Bessel window w, with transform W, turns a sinusoid into a sum over nodes: for
 * |v| <= 1/4, exp(2 pi i v x) W(v) = sum_n w(n - x) exp(2 pi i v n). Used once for the points that
 * come in and once for those that go out, it leaves only FFTs between them. */
#include "linalg/fourier.h"

#include "simd/dense.h"
#include "simd/elementary.h"

#include <float.h>
#include <gsl/gsl_fft_complex.h>

/* The widest main lobe that keeps clear of the first alias, at 3/4. */
#define BETA (0.75 * M_PI * TAPS)

/* A band is widened by this share of its ends, so that rounding cannot put one outside it. */
#define BAND_SLACK 1e-15

enum {
    BESSEL_TERMS = 60,     /* of the series of I0(BETA), after which they are lost in rounding */
    DERIVATIVES = 3,       /* of the window, from order 0 */
    MARGIN = TAPS,         /* nodes that continue a circle at each end: over half a window */
    NODES_PER_HARMONIC = 5 /* 4 keep |v| <= 1/4, but 1 / W would magnify rounding more there */
};

struct fourier_grid {
    size_t nodes;
    grid_window windows[DERIVATIVES];
    gsl_fft_complex_wavetable table; /* on our own memory, since GSL's allocation can abort */
    double *corrections;             /* 1 / W(n / nodes), for n up to nodes / 4 */
    gsl_complex twiddles[];
};

/* Node 0, in time and in frequency, is at the middle of its array. */
struct fourier {
    size_t samples, series;
    const double *times;
    double middle_time, middle_frequency, half_band;
    fourier_grid *grid;
    double *scratch, *arrays, *weights; /* in one allocation */
};

/* w(x) = I0(BETA sqrt(1 - (2 x / TAPS)^2)) = sum_j y^j / j!^2 with y a quadratic in s, so Horner's
 * rule on power series gives the Taylor terms of each tap. */
static void tabulate(grid_window window[DERIVATIVES])
{
    const double peak = BETA * BETA / 4, bend = peak * 4 / (TAPS * TAPS);
    for (int j = BESSEL_TERMS; j > 0; j--) {
        const double scale = 1.0 / (j * j);
        for (size_t p = TAP_TERMS; p-- > 0;)
            for (size_t tap = 0; tap < TAPS; tap++) {
                const double x = (double)tap - (TAPS - 1) / 2.0;
                const double product = (peak - bend * x * x) * window->terms[p][tap] +
                                       (p > 0 ? 2 * bend * x * window->terms[p - 1][tap] : 0) -
                                       (p > 1 ? bend * window->terms[p - 2][tap] : 0);
                window->terms[p][tap] = product * scale + (p == 0);
            }
    }
    for (size_t n = 1; n < DERIVATIVES; n++)
        for (size_t p = 1; p < TAP_TERMS; p++)
            for (size_t tap = 0; tap < TAPS; tap++)
                window[n].terms[p - 1][tap] = (double)p * window[n - 1].terms[p][tap];
}

/* Replaces up to BLOCK values of v by 1 / W(v) = r / (TAPS sinh r). */
static void invert_window(size_t count, double *v)
{
    double decay[BLOCK] = {0};
    for (size_t j = 0; j < count; j++)
        decay[j] = v[j] = -sqrt(BETA * BETA - M_PI * M_PI * TAPS * TAPS * v[j] * v[j]);
    ELEMENTARY->exp(count, decay, decay);
    for (size_t j = 0; j < count; j++)
        v[j] *= -2.0 / TAPS * decay[j];
}

/* The least size of 4^a, times 1, 2, 3, 5 or 6, for all of which GSL has short passes. */
static void choose_size(gsl_fft_complex_wavetable *table, double least)
{
    size_t power = 1, last = 2;
    for (; 6 * (double)power < least; power *= 4)
        table->factor[table->nf++] = 4;
    while ((double)(last * power) < least)
        last++;
    table->factor[table->nf++] = last;
    table->n = last * power;
}

/* A pass whose earlier factors multiply to `done` reads the powers j k done of exp(-2 pi i / n),
 * for j from 1 up to its factor and k from 1 to n / (done factor). */
static void fill_twiddles(gsl_fft_complex_wavetable *table)
{
    double steps[BLOCK] = {0}, cosines[BLOCK], sines[BLOCK];
    gsl_complex *next = table->trig;
    for (size_t i = 0, done = 1; i < table->nf; done *= table->factor[i++]) {
        const size_t left = table->n / done / table->factor[i];
        const size_t count = (table->factor[i] - 1) * left;
        table->twiddle[i] = next;
        for (size_t first = 0; first < count; first += BLOCK) {
            const size_t length = MIN(BLOCK, count - first);
            for (size_t e = 0; e < length; e++) {
                const size_t j = (first + e) / left + 1, k = (first + e) % left + 1;
                steps[e] = (double)(j * k * done);
            }
            WAVES->waves(length, steps, -1 / (double)table->n, NULL, 0, cosines, sines);
            for (size_t e = 0; e < length; e++, next++)
                GSL_SET_COMPLEX(next, cosines[e], sines[e]);
        }
    }
}

cpgd_status cpgd__fft_new(double least, fourier_grid **out, size_t *size)
{
    gsl_fft_complex_wavetable table = {0};
    choose_size(&table, least);
    const size_t nodes = *size = table.n, kept = nodes / 4 + 1;
    TRY(cpgd__allocate(out, 1, sizeof **out + (2 * nodes + kept) * sizeof(double)));
    fourier_grid *self = *out;
    self->nodes = nodes;
    self->table = table;
    self->table.trig = self->twiddles;
    self->corrections = (double *)(self->twiddles + nodes);
    fill_twiddles(&self->table);
    return CPGD_OK;
}

static cpgd_status grid_new(double least_nodes, fourier_grid **out)
{
    size_t nodes;
    TRY(cpgd__fft_new(least_nodes, out, &nodes));
    fourier_grid *self = *out;
    const size_t kept = nodes / 4 + 1;
    tabulate(self->windows);
    for (size_t n = 0; n < kept; n++)
        self->corrections[n] = (double)n / (double)nodes;
    for (size_t n = 0; n < kept; n += BLOCK)
        invert_window(MIN(BLOCK, kept - n), self->corrections + n);
    return CPGD_OK;
}

/* GSL calls its error handler only for a length that is 0 or differs from those of the table and
 * the scratch. */
static void fft(const fourier_grid *grid, gsl_fft_direction sign, double *array, double *scratch)
{
    gsl_fft_complex_workspace room = {grid->nodes, scratch};
    gsl_fft_complex_transform(array, 1, grid->nodes, &grid->table, &room, sign);
}

void cpgd__fft(const fourier_grid *grid, double *array, double *scratch)
{
    fft(grid, gsl_fft_backward, array, scratch);
}

static void scale_node(double *array, size_t node, double factor)
{
    array[2 * node] *= factor;
    array[2 * node + 1] *= factor;
}

static cpgd_status prepare(fourier *self)
{
    const double span = cpgd__time_span(self->samples, self->times, &self->middle_time);
    /* The samples and their windows fill the middle half of the grid. */
    TRY(grid_new(2 * (4 * self->half_band * span + TAPS + LEAST_LANES), &self->grid));
    const size_t weights = self->series * self->samples, size = 2 * self->grid->nodes;
    TRY(ALLOCATE(self->scratch, weights + (self->series + 1) * size));
    self->arrays = self->scratch + size;
    self->weights = self->arrays + self->series * size;
    return CPGD_OK;
}

double cpgd__time_span(size_t samples, const double *times, double *middle)
{
    double earliest = times[0], latest = times[0];
    for (size_t k = 1; k < samples; k++) {
        earliest = MIN(earliest, times[k]);
        latest = MAX(latest, times[k]);
    }
    *middle = earliest / 2 + latest / 2;
    return latest - earliest;
}

cpgd_status cpgd__fourier_new(size_t samples, const double *times, double low, double high,
                              size_t series, fourier **out)
{
    fourier *self;
    TRY(ALLOCATE(self, 1));
    const double slack = BAND_SLACK * (fabs(low) + fabs(high)) + DBL_MIN;
    *self = (fourier){samples, series, times, .middle_frequency = low / 2 + high / 2,
                      .half_band = (high - low) / 2 + slack};
    const cpgd_status status = prepare(self);
    if (status == CPGD_OK)
        *out = self;
    else
        cpgd__fourier_free(self);
    return status;
}

void cpgd__fourier_free(fourier *self)
{
    if (!self)
        return;
    free(self->grid);
    free(self->scratch);
    free(self);
}

double *cpgd__fourier_weights(fourier *self)
{
    return self->weights;
}

/* Moves the middle of the band to frequency 0, and the samples onto the grid. */
static void spread(const fourier *self, const double *weights, double *array)
{
    const size_t nodes = self->grid->nodes;
    ZERO(array, 2 * nodes);
    for (size_t first = 0; first < self->samples; first += BLOCK) {
        const size_t length = MIN(BLOCK, self->samples - first);
        const double *times = self->times + first;
        double positions[BLOCK], real[BLOCK], imaginary[BLOCK];
        WAVES->waves(length, times, self->middle_frequency, NULL, 0, real, imaginary);
        for (size_t k = 0; k < length; k++) {
            positions[k] = (times[k] - self->middle_time) * 4 * self->half_band + (double)nodes / 2;
            real[k] *= weights[first + k];
            imaginary[k] *= weights[first + k];
        }
        WAVES->spread(self->grid->windows, length, positions, real, imaginary, array);
    }
}

/* Alternating signs on both sides of the FFT put node 0 in the middle. */
cpgd_status cpgd__fourier_watched(fourier *self, watch guard)
{
    const size_t nodes = self->grid->nodes;
    for (size_t s = 0; s < self->series; s++) {
        double *array = self->arrays + s * 2 * nodes;
        TRY(check_watch(guard));
        spread(self, self->weights + s * self->samples, array);
        for (size_t n = nodes / 4; n <= 3 * nodes / 4; n++) {
            const size_t k = n < nodes / 2 ? nodes / 2 - n : n - nodes / 2;
            scale_node(array, n, (k % 2 ? -1 : 1) * self->grid->corrections[k]);
        }
        fft(self->grid, gsl_fft_backward, array, self->scratch);
        for (size_t n = 1; n < nodes; n += 2)
            scale_node(array, n, -1);
    }
    return CPGD_OK;
}

void cpgd__fourier_transform(fourier *self)
{
    cpgd__fourier_watched(self, (watch){0});
}

static void sum_directly(const fourier *self, double frequency, double shift, double *out)
{
    ZERO(out, 2 * self->series);
    for (size_t first = 0; first < self->samples; first += BLOCK) {
        const size_t length = MIN(BLOCK, self->samples - first);
        double parts[2][BLOCK];
        WAVES->waves(length, self->times + first, frequency, NULL, shift, parts[0], parts[1]);
        for (size_t e = 0; e < 2 * self->series; e++)
            out[e] +=
                DENSE->dot(length, parts[e % 2], self->weights + e / 2 * self->samples + first);
    }
}

void cpgd__fourier_evaluate(const fourier *self, size_t count, const double *frequencies,
                            const double *shifts, double *out)
{
    double offsets[BLOCK], turns[BLOCK], scales[BLOCK], positions[BLOCK], cosines[BLOCK],
        sines[BLOCK];
    const double per_band = 0.25 / self->half_band, nodes = (double)self->grid->nodes;
    for (size_t j = 0; j < count; j++) {
        offsets[j] = frequencies[j] - self->middle_frequency;
        turns[j] = shifts ? shifts[j] : 0;
        scales[j] = MAX(-0.25, MIN(offsets[j] * per_band, 0.25));
        positions[j] = scales[j] * nodes + nodes / 2;
    }
    for (size_t j = count; j % PADDING; j++)
        offsets[j] = turns[j] = 0;
    invert_window(count, scales);
    WAVES->waves(count, offsets, self->middle_time, turns, 0, cosines, sines);
    WAVES->gather(self->grid->windows, count, positions, self->series, 2 * self->grid->nodes,
                  self->arrays, out);
    for (size_t j = 0; j < count; j++, out += 2 * self->series) {
        for (size_t e = 0; e < 2 * self->series; e += 2) {
            const double real = out[e] * scales[j], imaginary = out[e + 1] * scales[j];
            out[e] = real * cosines[j] - imaginary * sines[j];
            out[e + 1] = real * sines[j] + imaginary * cosines[j];
        }
        if (fabs(offsets[j]) > self->half_band)
            sum_directly(self, frequencies[j], turns[j], out);
    }
}

cpgd_status cpgd__circle_new(size_t cutoff, fourier_grid **out, size_t *size)
{
    TRY(grid_new((double)MAX(NODES_PER_HARMONIC * cutoff, 2 * MARGIN), out));
    *size = 2 * ((*out)->nodes + 2 * MARGIN);
    return CPGD_OK;
}

/* Even a point that is not finite stays on the array. */
static void place(const fourier_grid *grid, size_t count, const double *turns, double *positions)
{
    const double nodes = (double)grid->nodes;
    for (size_t k = 0; k < count; k++)
        positions[k] = MAX(-0.5, MIN(turns[k], 0.5)) * nodes + (nodes / 2 + MARGIN);
}

void cpgd__circle_spread(const fourier_grid *grid, size_t count, const double *turns,
                         const double *weights, double *array)
{
    static const double zeros[BLOCK];
    double positions[BLOCK] = {0};
    place(grid, count, turns, positions);
    WAVES->spread(grid->windows, count, positions, weights, zeros, array);
}

void cpgd__circle_filter(const fourier_grid *grid, size_t cutoff, double gain, double *array,
                         double *scratch)
{
    const size_t nodes = grid->nodes, size = 2 * nodes, margin = 2 * MARGIN;
    double *circle = array + margin;
    DENSE->add_scaled(margin, 1, circle + size, circle);
    DENSE->add_scaled(margin, 1, array, array + size);
    fft(grid, gsl_fft_forward, circle, scratch);
    for (size_t n = 0; n < nodes; n++) {
        const size_t k = MIN(n, nodes - n);
        scale_node(circle, n, k <= cutoff ? gain * pow(grid->corrections[k], 2) : 0);
    }
    fft(grid, gsl_fft_backward, circle, scratch);
    COPY(circle + size, circle, margin);
    COPY(array, array + size, margin);
}

void cpgd__circle_gather(const fourier_grid *grid, size_t order, double speed, size_t count,
                         const double *turns, const double *array, double *out)
{
    const double scale = pow(speed * (double)grid->nodes, (double)order);
    double positions[BLOCK] = {0}, sums[2 * BLOCK];
    place(grid, count, turns, positions);
    WAVES->gather(grid->windows + order, count, positions, 1, 0, array, sums);
    for (size_t k = 0; k < count; k++)
        out[k] = scale * sums[2 * k];
}
