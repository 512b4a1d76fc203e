/* A Kaiser-Bessel window w, with transform W, turns a sinusoid into a sum over nodes: for
 * |v| <= 1/4, exp(2 pi i v x) W(v) = sum_n w(n - x) exp(2 pi i v n). Used once in time and once in
 * frequency, it leaves an FFT between them. Node 0 of both grids is at the middle of the array. */
#include "linalg/fourier.h"

#include "simd/dense.h"
#include "simd/elementary.h"
#include "simd/waves.h"

#include <gsl/gsl_fft_complex.h>
#include <math.h>

/* The widest main lobe that keeps clear of the first alias, at 3/4. */
#define BETA (0.75 * M_PI * TAPS)

struct fourier {
    size_t samples, series, nodes;
    const double *times;
    double middle_time, middle_frequency, half_band;
    grid_window window;
    gsl_fft_complex_wavetable table; /* on our own memory, since GSL's allocation can abort */
    double *weights, *grids, *scratch;
    double *corrections; /* (-1)^n / W(n / nodes), for n up to nodes / 4 */
};

/* w(x) = I0(BETA sqrt(1 - (2 x / TAPS)^2)) = sum_j y^j / j!^2 with y a quadratic in s, so Horner's
 * rule on power series gives the Taylor terms of each tap. */
static void tabulate(grid_window *window)
{
    const double peak = BETA * BETA / 4, bend = peak * 4 / (TAPS * TAPS);
    for (int j = 60; j > 0; j--) {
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

static cpgd_status prepare(fourier *self)
{
    const size_t nodes = self->nodes, kept = nodes / 4 + 1;
    TRY(ALLOCATE(self->table.trig, nodes));
    TRY(ALLOCATE(self->weights, self->series * self->samples));
    TRY(ALLOCATE(self->grids, self->series * 2 * nodes));
    TRY(ALLOCATE(self->scratch, 2 * nodes));
    TRY(ALLOCATE(self->corrections, kept));
    tabulate(&self->window);
    fill_twiddles(&self->table);
    for (size_t n = 0; n < kept; n++)
        self->corrections[n] = (double)n / (double)nodes;
    for (size_t n = 0; n < kept; n += BLOCK)
        invert_window(MIN(BLOCK, kept - n), self->corrections + n);
    for (size_t n = 1; n < kept; n += 2)
        self->corrections[n] *= -1;
    return CPGD_OK;
}

cpgd_status cpgd__fourier_new(size_t samples, const double *times, double low, double high,
                              size_t series, fourier **out)
{
    double earliest = times[0], latest = times[0];
    for (size_t k = 1; k < samples; k++) {
        earliest = MIN(earliest, times[k]);
        latest = MAX(latest, times[k]);
    }
    fourier *self;
    TRY(ALLOCATE(self, 1));
    self->samples = samples;
    self->series = series;
    self->times = times;
    self->middle_time = earliest / 2 + latest / 2;
    self->middle_frequency = low / 2 + high / 2;
    /* A little wider, so that rounding cannot put an end of the band outside it. */
    self->half_band = (high - low) / 2 + 1e-15 * (fabs(low) + fabs(high)) + 1e-300;
    choose_size(&self->table, 8 * self->half_band * (latest - earliest) + 2 * TAPS + 8);
    self->nodes = self->table.n;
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
    free(self->table.trig);
    free(self->weights);
    free(self->grids);
    free(self->scratch);
    free(self->corrections);
    free(self);
}

double *cpgd__fourier_weights(fourier *self)
{
    return self->weights;
}

/* Moves the middle of the band to frequency 0, and the samples onto the grid. */
static void spread(const fourier *self, const double *weights, double *grid)
{
    ZERO(grid, 2 * self->nodes);
    for (size_t first = 0; first < self->samples; first += BLOCK) {
        const size_t length = MIN(BLOCK, self->samples - first);
        const double *times = self->times + first;
        double positions[BLOCK], real[BLOCK], imaginary[BLOCK];
        WAVES->waves(length, times, self->middle_frequency, NULL, 0, real, imaginary);
        for (size_t k = 0; k < length; k++) {
            positions[k] =
                (times[k] - self->middle_time) * 4 * self->half_band + (double)self->nodes / 2;
            real[k] *= weights[first + k];
            imaginary[k] *= weights[first + k];
        }
        WAVES->spread(&self->window, length, positions, real, imaginary, grid);
    }
}

/* Alternating signs on both sides of the FFT put node 0 in the middle. GSL calls its error handler
 * only for a length that is 0 or differs from those of the table and the scratch. */
void cpgd__fourier_transform(fourier *self)
{
    const size_t nodes = self->nodes;
    gsl_fft_complex_workspace scratch = {nodes, self->scratch};
    for (size_t s = 0; s < self->series; s++) {
        double *grid = self->grids + s * 2 * nodes;
        spread(self, self->weights + s * self->samples, grid);
        for (size_t n = nodes / 4; n <= 3 * nodes / 4; n++) {
            const double correction =
                self->corrections[n < nodes / 2 ? nodes / 2 - n : n - nodes / 2];
            grid[2 * n] *= correction;
            grid[2 * n + 1] *= correction;
        }
        gsl_fft_complex_backward(grid, 1, nodes, &self->table, &scratch);
        for (size_t n = 1; n < nodes; n += 2) {
            grid[2 * n] *= -1;
            grid[2 * n + 1] *= -1;
        }
    }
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
    const double per_band = 0.25 / self->half_band, nodes = (double)self->nodes;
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
    WAVES->gather(&self->window, count, positions, self->series, 2 * self->nodes, self->grids, out);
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
