/* The separable model's kernels, at every width of tile and of tail. */
#include "simd/builds.h"
#include "simd/profile.h"

enum { WIDEST = 53, DEPTH = 2, HEIGHT = 3, ROOM = 56 };

/* Two points whose boxes are one entry apart along each axis, in an array that just holds both. */
typedef struct scene {
    band bands[AXES];
    size_t starts[2], entries;
    pitches pitch;
    double *array;
} scene;

static void set_scene(uint64_t *seed, size_t width, scene *s)
{
    const size_t widths[AXES] = {DEPTH, HEIGHT, width}, plane = (HEIGHT + 1) * (width + 1);
    *s = (scene){.starts = {0, 1}, .entries = (DEPTH + 1) * plane, .pitch = {plane, width + 1}};
    s->array = random_array(seed, s->entries);
    for (size_t p = 0; p < AXES; p++) {
        s->bands[p] = (band){widths[p], whole_vectors(widths[p]), .starts = s->starts};
        for (size_t n = 0; n < ORDERS; n++)
            s->bands[p].rows[n] = random_array(seed, 2 * s->bands[p].stride);
    }
}

static void clear_scene(scene *s)
{
    for (size_t p = 0; p < AXES; p++)
        for (size_t n = 0; n < ORDERS; n++)
            free(s->bands[p].rows[n]);
    free(s->array);
}

static double along(const band *b, size_t point, size_t order, size_t k)
{
    return k >= point && k < point + b->width ? b->rows[order][point * b->stride + k - point] : 0;
}

/* A point's function at one entry, differentiated along the axes `c` and `e`; AXES is for none. */
static double at(const scene *s, size_t point, size_t c, size_t e, size_t entry)
{
    const size_t k[AXES] = {entry / s->pitch.plane, entry % s->pitch.plane / s->pitch.row,
                            entry % s->pitch.row};
    double product = 1;
    for (size_t p = 0; p < AXES; p++)
        product *= along(s->bands + p, point, (size_t)(p == c) + (p == e), k[p]);
    return product;
}

static double contracted(const scene *s, size_t point, size_t c, size_t e)
{
    double sum = 0;
    for (size_t entry = 0; entry < s->entries; entry++)
        sum += s->array[entry] * at(s, point, c, e, entry);
    return sum;
}

static void check_gather(const window_kernels *kernels, const scene *s, size_t orders)
{
    double values[2], gradients[2][AXES], hessians[2][AXES][AXES];
    kernels->gather(s->bands, AXES, orders, 2, s->pitch, s->array,
                    (double *[]){values, (double *)gradients, (double *)hessians});
    for (size_t i = 0; i < 2; i++) {
        assert_near(values[i], contracted(s, i, AXES, AXES), 1e-13);
        for (size_t c = 0; orders > 1 && c < AXES; c++) {
            assert_near(gradients[i][c], contracted(s, i, c, AXES), 1e-13);
            for (size_t e = 0; orders > 2 && e < AXES; e++)
                assert_near(hessians[i][c][e], contracted(s, i, c, e), 1e-13);
        }
    }
}

static void check_line(const window_kernels *kernels, const scene *s)
{
    const band *b = &s->bands[2], absent = {1, 0, NULL, {b->rows[0], b->rows[0], b->rows[0]}};
    double out[ORDERS][2];
    kernels->gather((band[]){absent, absent, *b}, 1, ORDERS, 2, s->pitch, s->array,
                    (double *[]){out[0], out[1], out[2]});
    for (size_t n = 0; n < ORDERS; n++) {
        for (size_t k = 0; k <= b->width; k++)
            out[n][1] -= s->array[k] * along(b, 1, n, k);
        assert_near(out[n][1], 0, 1e-14);
    }
}

static void check_spread(const window_kernels *kernels, const scene *s)
{
    double sums[(DEPTH + 1) * (HEIGHT + 1) * (WIDEST + 1)];
    memcpy(sums, s->array, s->entries * sizeof *sums);
    kernels->spread(s->bands, 2, (double[]){2, -3}, s->pitch, sums);
    for (size_t k = 0; k < s->entries; k++)
        assert_near(sums[k],
                    s->array[k] + 2 * at(s, 0, AXES, AXES, k) - 3 * at(s, 1, AXES, AXES, k), 1e-14);
}

static void check_overlap(const window_kernels *kernels, const band *b)
{
    const size_t pairs[] = {1, 0, 0, 1, 1, 1};
    double out[3][PRODUCTS];
    kernels->overlap(b, b, 0, 3, pairs, (double *)out);
    for (size_t p = 0; p < 3; p++)
        for (size_t c = 0; c < PRODUCTS; c++) {
            double sum = 0;
            for (size_t k = 0; k <= b->width; k++)
                sum += along(b, pairs[2 * p], c / 2, k) * along(b, pairs[2 * p + 1], c % 2, k);
            assert_near(out[p][c], sum, 1e-14);
        }
}

static void check_weigh(const window_kernels *kernels, const scene *s)
{
    cut a[AXES], b[AXES];
    for (size_t p = 0; p < AXES; p++) {
        const band *w = s->bands + p;
        a[p] = (cut){1, w->width, w->rows[0] + 1, w->rows[1] + 1};
        b[p] = (cut){1, w->width, w->rows[0] + w->stride, w->rows[1] + w->stride};
    }
    double scratch[AXES * PRODUCTS * ROOM];
    contraction out;
    kernels->weigh(a, b, AXES, s->pitch, s->array, scratch, out);
    for (size_t c = 0; c <= AXES; c++)
        for (size_t e = 0; e <= AXES; e++) {
            double sum = 0;
            for (size_t k = 0; k < s->entries; k++)
                sum += s->array[k] * at(s, 0, c, AXES, k) * at(s, 1, e, AXES, k);
            assert_near(
                out[2 * (c == 0) + (e == 0)][2 * (c == 1) + (e == 1)][2 * (c == 2) + (e == 2)], sum,
                1e-13);
        }
}

static void contractions_match_plain_loops(void **state)
{
    uint64_t seed = 1;
    for (size_t width = 2; width <= WIDEST; width += width < 9 ? 1 : 3) {
        scene s;
        set_scene(&seed, width, &s);
        for (size_t orders = 1; orders <= ORDERS; orders++)
            check_gather(*state, &s, orders);
        check_line(*state, &s);
        check_spread(*state, &s);
        check_overlap(*state, &s.bands[2]);
        check_weigh(*state, &s);
        clear_scene(&s);
    }
}

/* Entry k of the window of x is exp((x - k) / 2), whose derivative is half of itself. */
static void check_taylor(const profile_kernels *kernels, size_t width)
{
    enum { PIECES = 3, ROWS = MOST_TERMS + ORDERS - 1, COUNT = 40 };
    double storage[ROOM + PIECES * ROWS * 2 * ROOM] = {0}, x[COUNT], rows[COUNT * ROOM];
    const taylor_table table = {PIECES, MOST_TERMS, width, 2 * width, 9, 1.5, storage + ROOM};
    for (size_t row = 0; row < PIECES * ROWS; row++) {
        const size_t piece = row / ROWS;
        for (size_t k = 0; k < width; k++)
            table.derivatives[row * table.pitch + k] = ldexp(
                exp((1.5 + ((double)piece + 0.5) / PIECES - (double)k) / 2), -(int)(row % ROWS));
    }
    uint64_t seed = width;
    for (size_t i = 0; i < COUNT; i++)
        x[i] = uniform(&seed, -8, 20);
    size_t starts[COUNT];
    for (size_t order = 0; order < ORDERS; order++) {
        kernels->taylor(&table, order, COUNT, x, 1,
                        &(band){width, width, starts, {rows, rows, rows}});
        for (size_t i = 0; i < COUNT; i++) {
            const double first = floor(x[i] - table.lead);
            assert_int_equal(starts[i], (size_t)fmin(fmax(first, 0), 9));
            for (size_t k = 0; k < width; k++) {
                const double pixel = (double)(starts[i] + k);
                const bool inside = pixel >= first && pixel < first + (double)width;
                assert_near(rows[i * width + k],
                            inside ? ldexp(exp((x[i] - pixel) / 2), -(int)order) : 0, 1e-14);
            }
        }
    }
}

/* Entry k of (cos, sin)(0), (cos, sin)(angle), (cos, sin)(2 angle), ... */
static double wave(size_t k, double angle)
{
    const double phase = floor((double)k / 2) * angle;
    return k % 2 ? sin(phase) : cos(phase);
}

static void check_harmonics(const profile_kernels *kernels, size_t stride)
{
    enum { COUNT = 19 };
    double angles[COUNT], cosines[COUNT], sines[COUNT], rows[COUNT][ROOM], sums[COUNT];
    uint64_t seed = stride;
    double *c = random_array(&seed, stride);
    for (size_t i = 0; i < COUNT; i++) {
        angles[i] = uniform(&seed, -M_PI, M_PI);
        cosines[i] = cos(angles[i]);
        sines[i] = sin(angles[i]);
        kernels->harmonics(1, cosines + i, sines + i, 3, stride, rows[i]);
    }
    kernels->series(stride / 2, c, COUNT, cosines, sines, sums);
    for (size_t i = 0; i < COUNT; i++) {
        double swapped[ROOM], sum = 0;
        kernels->differentiate(1, stride, c, rows[i], swapped);
        for (size_t k = 0; k < stride; k++) {
            assert_near(rows[i][k], 3 * wave(k, angles[i]), 1e-13);
            assert_true(swapped[k] == c[k] * rows[i][k ^ 1]);
            sum += c[k] * wave(k, angles[i]);
        }
        assert_near(sums[i], sum, 1e-13);
    }
    free(c);
}

/* One block of pixels whose centre is at 5, with the frequencies 0, 0.1, 0.2, ... */
static void check_fourier_sums(const profile_kernels *kernels, size_t stride)
{
    uint64_t seed = stride;
    double *pixels = random_array(&seed, PIXEL_BLOCK), *spectrum = random_array(&seed, stride);
    double basis[HALF_BLOCK * ROOM], turns[ROOM], analysed[ROOM] = {0}, synthesised[PIXEL_BLOCK];
    for (size_t k = 0; k < stride; k++) {
        turns[k] = wave(k, 0.5);
        for (size_t q = 0; q < HALF_BLOCK; q++)
            basis[(k / 4 * HALF_BLOCK + q) * 4 + k % 4] = wave(k, 0.1 * ((double)q + 0.5));
    }
    kernels->analyse(stride, basis, turns, pixels, analysed);
    kernels->synthesise(stride, basis, turns, spectrum, synthesised);
    for (size_t q = 0; q < PIXEL_BLOCK; q++)
        for (size_t k = 0; k < stride; k++) {
            const double entry = wave(k, 0.1 * (5.5 + (double)q - HALF_BLOCK));
            analysed[k] -= entry * pixels[q];
            synthesised[q] -= entry * spectrum[k];
        }
    for (size_t k = 0; k < stride; k++)
        assert_near(analysed[k], 0, 1e-12);
    for (size_t q = 0; q < PIXEL_BLOCK; q++)
        assert_near(synthesised[q], 0, 1e-12);
    free(pixels);
    free(spectrum);
}

static void profiles_match_their_formulas(void **state)
{
    for (size_t width = LEAST_LANES; width <= ROOM; width += LEAST_LANES) {
        check_taylor(*state, width);
        check_harmonics(*state, width);
        check_fourier_sums(*state, width);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {FOR_EACH_BUILD(contractions_match_plain_loops, window),
                                       FOR_EACH_BUILD(profiles_match_their_formulas, profile)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
