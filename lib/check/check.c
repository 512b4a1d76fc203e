#include "check/check.h"

#include "solver/solver.h"

#include <stdio.h>

/* A fault needs this many shorter steps that agree to this share of it. Their noise must be under a
 * share of the values, or what rounding explains, and the fault this many times the noise. */
enum { FEWEST_WITNESSES = 3, QUOTED_COORDINATES = 4 };
static const double agreeing_share = 0.03, most_noise = 1e-5, clear_ratio = 100;
static const double visible_change = 1e3 * DBL_EPSILON; /* which no sum of doubles rounds away */

/* The one-sided quotient of second order, from two steps. */
static double quotient(const line_values *l, size_t k)
{
    const double far = l->steps[k], near = l->steps[k + 1];
    return ((l->values[k + 1] - l->start) / near * far - (l->values[k] - l->start) / far * near) /
           (far - near);
}

/* Whether the value stands still over a step that should show in double precision, both by the
 * claim and by the last step that did show. */
static bool ignores_a_step(const line_values *l, double claimed)
{
    const double visible = visible_change * (l->size + l->leverage);
    double slope = fabs(claimed);
    for (size_t k = 0; k < l->count; k++) {
        const double change = fabs(l->values[k] - l->start), step = fabs(l->steps[k]);
        if (change == 0 && slope * step > visible)
            return true;
        if (change > visible)
            slope = MIN(fabs(claimed), change / step);
    }
    return false;
}

/* The largest change of a value that rounding can hide over step k. */
static double hidden_change(const line_values *l, size_t k, bool is_single)
{
    const double size =
        l->size + l->leverage + l->argument * fabs((l->values[k] - l->start) / l->steps[k]);
    return ROUNDINGS * (is_single ? FLT_EPSILON * size + FLT_MIN : DBL_EPSILON * size);
}

/* Whether quotient k refutes the claim: no other step bears the claim out, and all shorter steps
 * agree with this one but for a noise that is far too small to explain the difference. That noise
 * does not show all rounding: over short steps a rounded term stands still, and the quotients
 * settle smoothly on the slope of the other terms. So the step must also outlast what rounding can
 * hide. */
static bool refutes(const line_values *l, const double *quotients, size_t k, const finding *claim)
{
    const double claimed = claim->claimed, found = quotients[k];
    const double miss = fabs(found - claimed), step = fabs(l->steps[k]);
    const double hidden = hidden_change(l, k, claim->is_single || found == 0);
    double noise = DBL_EPSILON * l->size;
    size_t witnesses = 0;
    if (!(miss > AGREEMENT * MAX(fabs(found), fabs(claimed))))
        return false;
    for (size_t j = 0; j + 1 < l->count; j++) {
        if (!isfinite(quotients[j]))
            continue;
        /* Steps too short to change the value at all say nothing, unless none changes it. */
        if (quotients[j] != 0 &&
            (found == 0 || fabs(quotients[j] - claimed) < agreeing_share * miss))
            return false;
        if (j > k)
            noise = MAX(noise,
                        (fabs(quotients[j] - found) - agreeing_share * miss) * fabs(l->steps[j]));
        witnesses += j > k && (quotients[j] != 0 || found == 0);
    }
    return witnesses >= FEWEST_WITNESSES && noise <= MAX(most_noise * l->size, hidden) &&
           miss * step > MAX(clear_ratio * noise, hidden);
}

finding cpgd__judge_derivative(const line_values *l, double claimed)
{
    double quotients[MOST_STEPS] = {0};
    for (size_t k = 0; k + 1 < l->count; k++)
        quotients[k] = quotient(l, k);
    finding v = {false, claimed, .found = claimed, .is_single = ignores_a_step(l, claimed),
                 .is_faint = true};
    double least_change = INFINITY; /* the steadiest quotient is the one to quote */
    for (size_t k = 0; k + 2 < l->count; k++) {
        const double change = fabs(quotients[k + 1] - quotients[k]);
        if (!refutes(l, quotients, k, &v))
            continue;
        v.is_faint &= fabs((quotients[k] - claimed) * l->steps[k]) < hidden_change(l, k, true);
        if (change < least_change) {
            least_change = change;
            v.wrong = true;
            v.found = quotients[k];
        }
    }
    return v;
}

finding cpgd__confirm_fault(line_values l, const double *claims, finding fault)
{
    bool too_long = false;
    for (size_t k = l.count - 1; k-- > 0;) {
        const double at_zero = (4 * claims[k + 1] - claims[k]) / 3;
        too_long |= fabs(at_zero - fault.claimed) > fabs(fault.found - fault.claimed) / 2;
        l.values[k] = too_long ? NAN : l.values[k];
    }
    const finding again = cpgd__judge_derivative(&l, fault.claimed);
    return again.wrong && again.found != fault.found ? cpgd__confirm_fault(l, claims, again)
                                                     : again;
}

cpgd_status cpgd__locate_fault(arena *scratch, weighted_test *test, void *context, size_t features,
                               const double *weights, finding *out)
{
    const arena_mark mark = mark_of(scratch);
    SCRATCH(scratch, double, masked, features);
    TRY(test(context, weights, out));
    const bool is_faint = out->is_faint;
    size_t first = 0, length = features;
    for (size_t half = 0; out->wrong && length > 1 && half < 2;) {
        const size_t from = first + half * (length / 2), count = (length + half) / 2;
        finding part;
        ZERO(masked, features);
        COPY(masked + from, weights + from, count);
        TRY(test(context, masked, &part));
        half = part.wrong ? 0 : half + 1;
        if (part.wrong) {
            *out = part;
            first = from;
            length = count;
        }
    }
    out->wrong &= length == 1 || !is_faint;
    if (length == 1) {
        out->claimed /= weights[first];
        out->found /= weights[first];
        snprintf(out->where.text, sizeof(words), "feature %zu", first);
    } else {
        snprintf(out->where.text, sizeof(words), "a sum over features %zu to %zu", first,
                 first + length - 1);
    }
    cpgd__release(scratch, mark);
    return CPGD_OK;
}

words cpgd__point_text(size_t coordinates, const double *point)
{
    words out;
    size_t used = 0;
    for (size_t k = 0; k < MIN(coordinates, QUOTED_COORDINATES); k++)
        used += (size_t)snprintf(out.text + used, sizeof out - used, "%s%.6g", k ? ", " : "(",
                                 point[k]);
    snprintf(out.text + used, sizeof out - used, coordinates > QUOTED_COORDINATES ? ", ...)" : ")");
    return out;
}

static cpgd_status check_problem(cpgd_solver *solver)
{
    const problem *p = cpgd__problem_of(solver);
    TRY(cpgd_check_manifold(physical_manifold(p)));
    TRY(cpgd_check_model(physical_manifold(p), physical_model(p)));
    const cpgd_status status = cpgd__refresh_solver(solver);
    if (is_refusal(status) && !cpgd__measure_of(solver)->count)
        return FAIL(CPGD_ERROR_STATE, "The manifold and the model are right, but the loss refuses "
                                      "the zero measure; set particles at which to check it.");
    TRY(status);
    return cpgd_check_loss(cpgd__given_loss(solver), cpgd__measure_of(solver)->f);
}

cpgd_status cpgd_check_problem(cpgd_solver *solver)
{
    RUN(solver, ALONE, check_problem(solver));
}
