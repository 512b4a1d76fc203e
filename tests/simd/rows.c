/* The kernels of a phi that is given by rows: packed in chunks, or held as factors. */
#include "simd/rows.h"

#include "simd/builds.h"
#include "simd/factors.h"

enum { RUNS = 3, LONGEST = 43, PITCH = 47, FEATURES = RUNS * PITCH, MOST_PARTS = 5 };
enum { MOST_CHUNKS = RUNS * (LONGEST / CHUNK + 1) };

typedef struct packed {
    size_t parts, count;
    uint32_t starts[MOST_CHUNKS];
    double chunks[MOST_CHUNKS * MOST_PARTS * CHUNK], dense[MOST_PARTS][FEATURES];
} packed;

static void check_products(const row_kernels *kernels, const packed *p, const double *g)
{
    const size_t q = p->parts;
    double matrix[MOST_PARTS * MOST_PARTS] = {0}, sums[LENGTH(matrix)];
    double combined[LENGTH(p->chunks)], peaks[MOST_CHUNKS];
    for (size_t a = 0; a < q; a++) /* which reverses the parts */
        matrix[a * q + q - 1 - a] = 2;
    kernels->combine(q, q, matrix, p->count, p->starts, p->chunks, g, combined, peaks);
    kernels->overlap(q, p->count, p->starts, combined, *p->dense, FEATURES, sums);
    for (size_t e = 0; e < q * q; e++) {
        double sum = 0;
        for (size_t k = 0; k < FEATURES; k++)
            sum += p->dense[e / q][k] * 2 * g[k] * p->dense[q - 1 - e % q][k];
        assert_near(sums[e], sum, 1e-13);
    }
    for (size_t n = 0; n < p->count; n++) {
        double peak = 0;
        for (size_t e = 0; e < q * CHUNK; e++)
            peak = fmax(peak, fabs(combined[n * q * CHUNK + e]));
        assert_true(peaks[n] == peak);
    }
}

static void check_row(const row_kernels *kernels, size_t parts, size_t length)
{
    uint64_t seed = parts * LONGEST + length;
    const size_t starts[RUNS] = {1, PITCH, FEATURES - length}, entries = RUNS * length;
    double *values = random_array(&seed, parts * entries), *g = random_array(&seed, FEATURES);
    const row_runs row = {RUNS, length, starts, values, values + entries, NULL};
    packed p = {.parts = parts};
    p.count = kernels->pack(&row, parts, (double[MOST_PARTS]){0}, FEATURES, p.starts, p.chunks);
    for (size_t part = 0; part < parts; part++) {
        double spread[FEATURES] = {0};
        for (size_t e = 0; e < entries; e++)
            p.dense[part][starts[e / length] + e % length] = values[part * entries + e];
        const double *own = p.chunks + part * CHUNK, sum = dot(FEATURES, p.dense[part], g);
        kernels->spread(p.count, p.starts, own, parts * CHUNK, 2, spread);
        for (size_t k = 0; k < FEATURES; k++)
            assert_true(spread[k] == 2 * p.dense[part][k]);
        assert_near(kernels->gather(p.count, p.starts, own, parts * CHUNK, g), sum, 1e-13);
        assert_near(kernels->dot(&row, row_part(&row, part), g), sum, 1e-13);
    }
    check_products(kernels, &p, g);
    if (parts == 1) {
        float chunks[MOST_CHUNKS * CHUNK], y[FEATURES];
        kernels->narrow(p.count * CHUNK, 1, p.chunks, chunks);
        kernels->narrow(FEATURES, 0.5, g, y);
        assert_near(2 * kernels->gather_narrow(p.count, p.starts, chunks, y),
                    dot(FEATURES, p.dense[0], g), 1e-5);
    }
    free(values);
    free(g);
}

static void chunks_match_dense_rows(void **state)
{
    for (size_t parts = 1; parts <= MOST_PARTS; parts++)
        for (size_t length = 1; length <= LONGEST; length++)
            check_row(*state, parts, length);
}

static void factors_multiply_to_their_precision(void **state)
{
    enum { HEIGHT = 7, WIDTH = 35, TERMS = 100 };
    const factor_kernels *kernels = *state;
    uint64_t seed = 1;
    double *x = random_array(&seed, (HEIGHT + WIDTH) * TERMS), c[HEIGHT * WIDTH] = {0};
    factor_group groups[HEIGHT + WIDTH];
    float weights[GROUP_TERMS], spare[HEIGHT * GROUP_TERMS];
    for (size_t i = 0; i < LENGTH(groups); i++)
        kernels->round(TERMS, x + i * TERMS, &groups[i]);
    for (size_t k = 0; k < GROUP_TERMS; k++)
        weights[k] = 0.25F;
    kernels->multiply(HEIGHT, WIDTH, groups, groups + HEIGHT, weights, 4, spare, c, WIDTH);
    for (size_t e = 0; e < LENGTH(c); e++)
        assert_near(c[e], dot(TERMS, x + e / WIDTH * TERMS, x + (HEIGHT + e % WIDTH) * TERMS),
                    5e-4);
    free(x);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        FOR_EACH_BUILD(chunks_match_dense_rows, rows),
        FOR_EACH_BUILD(factors_multiply_to_their_precision, factors)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
