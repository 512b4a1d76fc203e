#include "model/blur/spline.h"

#include "linalg/blas.h"

enum { END_CONDITIONS = DEPTH_TAPS / 2 - 1 }; /* at each end */
enum { BAND = LATERAL_TAPS / 2 };             /* B-splines at a knot: its own and those to a side */

size_t cpgd__depth_taps(size_t samples, double place, double speed, taps *out)
{
    if (samples == 1) {
        *out = (taps){1, .weights = {1}};
        return 0;
    }
    const double inside = place > -0.5 ? MIN(place, (double)samples - 0.5) : -0.5;
    const size_t first = inside > 0 ? MIN((size_t)inside, samples - 2) : 0;
    spline_taps(DEPTH_TAPS, inside - (double)first, speed, out);
    return first;
}

/* A difference of DEPTH_TAPS coefficients is the jump at a knot. With too few samples for that,
 * lower ones leave the polynomial through them. */
static void set_difference(size_t order, double *row)
{
    row[0] = ldexp(1, -(int)order);
    for (size_t k = 1; k <= order; k++)
        row[k] = -row[k - 1] * (double)(order + 1 - k) / (double)k;
}

cpgd_status cpgd__depth_map(arena *scratch, size_t samples, double *map)
{
    const size_t planes = depth_planes(samples), order = MIN(samples, DEPTH_TAPS);
    const arena_mark mark = mark_of(scratch);
    SCRATCH(scratch, double, equations, planes * planes);
    SCRATCH(scratch, double, normal, planes * planes);
    ZERO(equations, planes * planes);
    for (size_t k = 0; k < samples; k++) {
        taps at;
        const size_t first = cpgd__depth_taps(samples, (double)k, 0, &at);
        COPY(equations + k * planes + first, at.weights, at.count);
    }
    for (size_t k = 0; k < END_CONDITIONS && samples > 1; k++) {
        double *pair = equations + (samples + 2 * k) * planes;
        set_difference(order, pair + k);
        set_difference(order, pair + 2 * planes - 1 - order - k);
    }
    cpgd__gemm(TRANSPOSED, AS_IS, planes, planes, planes, equations, planes, equations, planes, 0,
               normal, planes);
    if (!cpgd__cholesky(planes, normal))
        return FAIL(CPGD_ERROR_NUMERIC, "No spline passes through %zu slices.", samples);
    cpgd__cholesky_solve(planes, normal, samples, equations);
    for (size_t e = 0; e < planes * samples; e++)
        map[e] = equations[e % samples * planes + e / samples];
    cpgd__release(scratch, mark);
    return CPGD_OK;
}

/* The matrix of the B-splines at the knots is L D L'. factor[i][d] is L[i][i - d], or D[i] for 0.
 */
static void factor_band(size_t count, double (*factor)[BAND])
{
    taps at_knot;
    spline_taps(LATERAL_TAPS, 0, 0, &at_knot);
    for (size_t i = 0; i < count; i++)
        for (size_t reach = MIN(i + 1, BAND), d = reach; d-- > 0;) {
            double rest = at_knot.weights[BAND - 1 + d];
            for (size_t e = d + 1; e < reach; e++)
                rest -= factor[i][e] * factor[i - e][0] * factor[i - d][e - d];
            factor[i][d] = d ? rest / factor[i - d][0] : rest;
        }
}

static void solve_band(size_t count, size_t inner, double (*factor)[BAND], double *x)
{
    for (size_t i = 1; i < count; i++)
        for (size_t d = 1; d < MIN(i + 1, BAND); d++)
            for (size_t k = i * inner; k < (i + 1) * inner; k++)
                x[k] -= factor[i][d] * x[k - d * inner];
    for (size_t i = count; i-- > 0;)
        for (size_t k = i * inner; k < (i + 1) * inner; k++) {
            x[k] /= factor[i][0];
            for (size_t d = 1; d < MIN(count - i, BAND); d++)
                x[k] -= factor[i + d][d] * x[k + d * inner];
        }
}

cpgd_status cpgd__lateral_coefficients(arena *scratch, size_t outer, size_t count, size_t inner,
                                       double *array)
{
    double(*factor)[BAND];
    TAKE(scratch, factor, count);
    factor_band(count, factor);
    for (size_t o = 0; o < outer; o++)
        solve_band(count, inner, factor, array + o * count * inner);
    return CPGD_OK;
}
