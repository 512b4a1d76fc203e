/* Sums of exponentials as matrix products. The samples are laid out in a table, where each one's
 * time is that of its row plus that of its column, so its exponential is the product of theirs.
 * Samples off a lattice make tables of one row. */
#include "model/damped/damped.h"

#include "linalg/blas.h"
#include "simd/elementary.h"

enum { ATOM_BATCH = 128, MOST_ROWS = 128, COLUMN_MULTIPLE = 2 * LANES };

/* Under e^-80 nothing counts, and products of smaller numbers would be slow subnormals. */
static const double least_exponent = -80;

void cpgd__exponential_at(exponential z, size_t count, const double *times, double *real,
                          double *imaginary)
{
    WAVES->waves(count, times, z.frequency, NULL, z.turns, real, imaginary);
    for (size_t first = 0; first < count; first += BLOCK) {
        const size_t length = MIN(BLOCK, count - first);
        double sizes[BLOCK];
        for (size_t k = 0; k < length; k++) {
            sizes[k] = -z.decay * times[first + k];
            sizes[k] = sizes[k] < least_exponent ? -INFINITY : sizes[k];
        }
        ELEMENTARY->exp(length, sizes, sizes);
        for (size_t k = 0; k < length; k++) {
            real[first + k] *= sizes[k];
            imaginary[first + k] *= sizes[k];
        }
    }
}

typedef struct table {
    size_t first, end; /* its samples */
    size_t start;      /* the node, or the sample, in its corner */
    size_t rows, columns;
    double row_times[MOST_ROWS + PADDING], column_times[BLOCK + PADDING];
    double *across; /* [atoms][real, imaginary][columns] */
    double *down;   /* [atoms][real, imaginary][MOST_ROWS + PADDING] */
    double *factor; /* [series][rows][atoms][real, imaginary] */
    double *cells;  /* [series][rows][columns] */
} table;

enum { DOWN = MOST_ROWS + PADDING };

static size_t cell_of(const damped *self, const table *t, size_t k)
{
    return (self->nodes ? self->nodes[k] : k) - t->start;
}

static cpgd_status first_table(damped_work *work, size_t count, size_t series, table *t)
{
    const damped *self = work->model;
    const size_t n = self->series.samples, atoms = MIN(count, ATOM_BATCH);
    const size_t side = self->nodes ? (size_t)sqrt((double)self->nodes[n - 1]) : n;
    *t = (table){.columns = COLUMN_MULTIPLE};
    while (t->columns <= side && t->columns < BLOCK)
        t->columns += COLUMN_MULTIPLE;
    const size_t rows = self->nodes ? MIN(self->nodes[n - 1] / t->columns + 1, MOST_ROWS) : 1;
    TAKE(&work->scratch, t->across, 2 * atoms * t->columns);
    TAKE(&work->scratch, t->down, 2 * atoms * DOWN);
    TAKE(&work->scratch, t->factor, series * rows * 2 * atoms);
    TAKE(&work->scratch, t->cells, series * rows * t->columns);
    return CPGD_OK;
}

static bool next_table(const damped *self, table *t)
{
    const damped_series *s = &self->series;
    t->first = t->end;
    if (t->first == s->samples)
        return false;
    t->start = self->nodes ? self->nodes[t->first] : t->first;
    const size_t room = t->columns * (self->nodes ? MOST_ROWS : 1);
    while (t->end < s->samples && cell_of(self, t, t->end) < room)
        t->end++;
    t->rows = cell_of(self, t, t->end - 1) / t->columns + 1;
    for (size_t r = 0; r < t->rows && self->nodes; r++)
        t->row_times[r] = (double)(t->start + r * t->columns) * s->step;
    for (size_t j = 0; j < t->columns; j++)
        t->column_times[j] =
            self->nodes ? (double)j * s->step : s->times[MIN(t->first + j, t->end - 1)];
    return true;
}

static void fill_table(size_t count, const exponential *z, table *t)
{
    for (size_t i = 0; i < count; i++) {
        double *across = t->across + 2 * i * t->columns, *down = t->down + 2 * i * DOWN;
        cpgd__exponential_at((exponential){z[i].frequency, z[i].decay, 0}, t->columns,
                             t->column_times, across, across + t->columns);
        cpgd__exponential_at(z[i], t->rows, t->row_times, down, down + DOWN);
    }
}

static void add_batch(size_t count, const double *scales, size_t parts, table *t)
{
    const size_t width = 2 * count;
    for (size_t r = 0; r < t->rows; r++)
        for (size_t i = 0; i < count; i++) {
            const double real = scales[i] * t->down[2 * i * DOWN + r];
            const double imaginary = scales[i] * t->down[(2 * i + 1) * DOWN + r];
            COPY(t->factor + r * width + 2 * i, ((double[]){real, -imaginary}), 2);
            if (parts == 2)
                COPY(t->factor + (t->rows + r) * width + 2 * i, ((double[]){imaginary, real}), 2);
        }
    cpgd__gemm(AS_IS, AS_IS, parts * t->rows, t->columns, width, t->factor, width, t->across,
               t->columns, 1, t->cells, t->columns);
}

cpgd_status cpgd__damped_sum(damped_work *work, size_t count, const exponential *z,
                             const double *scales, double *f)
{
    const damped *self = work->model;
    const size_t parts = self->series.parts;
    table t;
    TRY(first_table(work, count, parts, &t));
    while (next_table(self, &t)) {
        const size_t area = t.rows * t.columns;
        ZERO(t.cells, parts * area);
        for (size_t i = 0; i < count; i += ATOM_BATCH) {
            fill_table(MIN(ATOM_BATCH, count - i), z + i, &t);
            add_batch(MIN(ATOM_BATCH, count - i), scales + i, parts, &t);
        }
        for (size_t part = 0; part < parts; part++)
            for (size_t k = t.first; k < t.end; k++)
                f[k * parts + part] = t.cells[part * area + cell_of(self, &t, k)];
    }
    return CPGD_OK;
}

static void add_moments(size_t count, size_t parts, size_t powers, table *t, double complex *out)
{
    const size_t width = 2 * count;
    cpgd__gemm(AS_IS, TRANSPOSED, powers * parts * t->rows, width, t->columns, t->cells, t->columns,
               t->across, t->columns, 0, t->factor, width);
    for (size_t series = 0; series < powers * parts; series++)
        for (size_t i = 0; i < count; i++) {
            const double *down = t->down + 2 * i * DOWN;
            const double *sums = t->factor + series * t->rows * width + 2 * i;
            double real = 0, imaginary = 0;
            for (size_t r = 0; r < t->rows; r++, sums += width) {
                real += down[r] * sums[0] - down[DOWN + r] * sums[1];
                imaginary += down[r] * sums[1] + down[DOWN + r] * sums[0];
            }
            out[i * powers + series / parts] +=
                series % parts ? CMPLX(imaginary, -real) : CMPLX(real, imaginary);
        }
}

cpgd_status cpgd__damped_moments(damped_work *work, size_t count, const exponential *z,
                                 size_t parts, const double *c, size_t powers, double complex *out)
{
    const damped *self = work->model;
    table t;
    TRY(first_table(work, count, powers * parts, &t));
    ZERO(out, count * powers);
    while (next_table(self, &t)) {
        const size_t area = t.rows * t.columns;
        ZERO(t.cells, powers * parts * area);
        for (size_t part = 0; part < parts; part++)
            for (size_t k = t.first; k < t.end; k++) {
                double term = c[k * parts + part],
                       *cell = t.cells + part * area + cell_of(self, &t, k);
                for (size_t power = 0; power < powers; power++) {
                    cell[power * parts * area] += term;
                    term *= self->series.times[k];
                }
            }
        for (size_t i = 0; i < count; i += ATOM_BATCH) {
            TRY(check_watch(cpgd__model_watch));
            fill_table(MIN(ATOM_BATCH, count - i), z + i, &t);
            add_moments(MIN(ATOM_BATCH, count - i), parts, powers, &t, out + i * powers);
        }
    }
    return CPGD_OK;
}
