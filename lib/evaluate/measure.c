#include "evaluate/measure.h"

#include "evaluate/elimination.h"
#include "evaluate/operator.h"
#include "evaluate/probes.h"
#include "evaluate/terms.h"
#include "evaluate/total.h"
#include "simd/dense.h"

#include <float.h>

static const double roundings = 16 * DBL_EPSILON; /* that add up in a value of J */

void cpgd__measure_free(measure *nu)
{
    free(nu->points);
    free(nu->masses);
    free(nu->damping);
    free(nu->coefficients);
    free(nu->variation);
    free(nu->gradients);
    free(nu->f);
    *nu = (measure){0};
}

cpgd_status cpgd__measure_reserve(const problem *p, measure *nu, size_t count)
{
    const size_t old = nu->coefficient_capacity;
    TRY(RESERVE(nu->coefficients, nu->coefficient_capacity, term_count(p)));
    for (size_t t = old; t < nu->coefficient_capacity; t++)
        nu->coefficients[t] = 0;
    if (count <= nu->capacity)
        return CPGD_OK;
    const size_t capacity = MAX(count, nu->capacity + nu->capacity / 2);
    TRY(RESIZE(nu->points, size_product(capacity, p->coordinates)));
    TRY(RESIZE(nu->gradients, capacity * p->coordinates));
    TRY(RESIZE(nu->masses, capacity));
    TRY(RESIZE(nu->damping, capacity));
    TRY(RESIZE(nu->variation, capacity));
    nu->capacity = capacity;
    return CPGD_OK;
}

cpgd_status cpgd__measure_copy(const problem *p, measure *to, const measure *from)
{
    TRY(cpgd__measure_reserve(p, to, from->count));
    to->count = from->count;
    to->evaluated = false;
    COPY(to->points, from->points, from->count * p->coordinates);
    COPY(to->masses, from->masses, from->count);
    COPY(to->damping, from->damping, from->count);
    COPY(to->coefficients, from->coefficients, term_count(p));
    return CPGD_OK;
}

cpgd_status cpgd__measure_append(const problem *p, measure *nu, const double *point, double mass)
{
    TRY(cpgd__measure_reserve(p, nu, nu->count + 1));
    COPY(nu->points + nu->count * p->coordinates, point, p->coordinates);
    nu->masses[nu->count] = mass;
    nu->damping[nu->count++] = 0;
    nu->evaluated = false;
    return CPGD_OK;
}

cpgd_status cpgd__measure_extend(const problem *p, measure *nu, const measure *more)
{
    const size_t c = p->coordinates, count = more->count;
    TRY(cpgd__measure_reserve(p, nu, nu->count + count));
    COPY(nu->points + nu->count * c, more->points, count * c);
    COPY(nu->gradients + nu->count * c, more->gradients, count * c);
    COPY(nu->variation + nu->count, more->variation, count);
    COPY(nu->masses + nu->count, more->masses, count);
    COPY(nu->damping + nu->count, more->damping, count);
    nu->count += count;
    nu->evaluated &= DENSE->largest(count, more->masses) == 0;
    return CPGD_OK;
}

void cpgd__measure_filter(const problem *p, measure *nu, const bool *keep)
{
    const size_t c = p->coordinates;
    size_t kept = 0;
    for (size_t i = 0; i < nu->count; i++) {
        if (keep ? !keep[i] : nu->masses[i] == 0) {
            nu->evaluated &= nu->masses[i] == 0;
            continue;
        }
        if (kept < i) {
            COPY(nu->points + kept * c, nu->points + i * c, c);
            COPY(nu->gradients + kept * c, nu->gradients + i * c, c);
            COPY(nu->variation + kept, nu->variation + i, 1);
            nu->masses[kept] = nu->masses[i];
            nu->damping[kept] = nu->damping[i];
        }
        kept++;
    }
    nu->count = kept;
}

double cpgd__total_mass(const measure *nu)
{
    double total = 0, lost = 0; /* compensated, as the loss is */
    for (size_t i = 0; i < nu->count; i++) {
        const double part = fabs(nu->masses[i]) - lost, next = total + part;
        lost = (next - total) - part;
        total = next;
    }
    return total;
}

void cpgd__amplitudes_of(const problem *p, const measure *nu, double *out)
{
    const size_t size = amplitude_size(p);
    for (size_t i = 0; i < nu->count; i++)
        for (size_t j = 0; j < size; j++)
            *out++ =
                nu->masses[i] * (size > 1 ? nu->points[(i + 1) * p->coordinates - size + j] : 1);
}

void cpgd__hold_mass(const problem *p, measure *nu)
{
    const double total = p->total_mass > 0 ? cpgd__total_mass(nu) : 0;
    if (total == 0 || fabs(total - p->total_mass) <= 2 * DBL_EPSILON * p->total_mass)
        return;
    for (size_t i = 0; i < nu->count; i++)
        nu->masses[i] = nu->masses[i] / total * p->total_mass;
    nu->evaluated = false;
}

void cpgd__find_level(const problem *p, measure *nu)
{
    double mean = 0;
    for (size_t i = 0; i < nu->count && p->total_mass > 0; i++)
        mean += fabs(nu->masses[i]) / p->total_mass * nu->variation[i];
    for (size_t i = 0; i < nu->count && p->total_mass > 0; i++)
        nu->variation[i] -= mean;
    nu->level = p->lambda - mean;
}

static cpgd_status prepare(const problem *p, measure *nu)
{
    nu->evaluated = false;
    if (p->total_mass > 0 && cpgd__total_mass(nu) == 0)
        return FAIL(INFEASIBLE, "The total mass is fixed, and the measure has none.");
    cpgd__hold_mass(p, nu);
    if (!nu->f) {
        TRY(RESIZE(nu->f, 2 * p->features));
        nu->g = nu->f + p->features;
    }
    return CPGD_OK;
}

void cpgd__take_copies(const problem *p, measure *nu)
{
    const size_t c = p->coordinates;
    for (size_t i = 0; i < nu->count; i++) {
        const double sign = sign_of(nu->masses[i]);
        nu->variation[i] = p->lambda + sign * nu->variation[i];
        for (size_t k = 0; k < c && sign < 0; k++)
            nu->gradients[i * c + k] *= -1;
    }
}

cpgd_status cpgd__probe(worker *w, const double *g, measure *at)
{
    TRY(cpgd__adjoint(w, at->count, at->points, g, at->variation, at->gradients));
    cpgd__take_copies(w->problem, at);
    return CPGD_OK;
}

/* This rank's part of R and of the adjoint, or only of the adjoint if f and g are known. */
static cpgd_status sum_features(worker *w, measure *nu, const double *offset, bool known,
                                double *squares)
{
    TRY(known ? cpgd__adjoint(w, nu->count, nu->points, nu->g, nu->variation, nu->gradients)
              : cpgd__sweep(w, nu->count, nu->points, nu->masses, offset, nu->f, &nu->objective,
                            nu->g, nu->variation, nu->gradients));
    squares[0] = DENSE->dot(w->problem->features, nu->f, nu->f);
    squares[1] = DENSE->dot(w->problem->features, nu->g, nu->g);
    return CPGD_OK;
}

static cpgd_status complete(worker *w, measure *nu, const double *offset, bool known)
{
    const problem *p = w->problem;
    double squares[2] = {0}; /* of f and of g */
    TRY(TOTAL(w, sum_features(w, nu, offset, known, squares), {&nu->objective, !known},
              {squares, 2}, {nu->variation, nu->count},
              {nu->gradients, nu->count * p->coordinates}));
    cpgd__take_copies(p, nu);
    cpgd__find_level(p, nu);
    nu->total_mass = cpgd__total_mass(nu);
    nu->objective += p->lambda * nu->total_mass;
    /* Each f carries a rounding, which g turns into one of J. */
    const double through_f = sqrt(squares[0]) * sqrt(squares[1] / (double)w->space->all_features);
    nu->rounding = roundings * (fabs(nu->objective) + fabs(nu->level) * nu->total_mass + through_f);
    TRY(cpgd__noise_in(w, nu->g, &nu->noise));
    nu->rounding += nu->noise * sqrt(DENSE->dot(nu->count, nu->masses, nu->masses));
    nu->evaluated = isfinite(nu->objective);
    return nu->evaluated ? CPGD_OK : FAIL(INFEASIBLE, "The objective is not finite.");
}

cpgd_status cpgd__add_unpenalised(worker *w, const double *coefficients, double *f)
{
    const problem *p = w->problem;
    if (p->offset)
        DENSE->add_scaled(p->features, 1, p->offset, f);
    return p->terms ? cpgd__terms_add(w, coefficients, f) : CPGD_OK;
}

cpgd_status cpgd__evaluate(worker *w, measure *nu)
{
    const problem *p = w->problem;
    if (p->elimination)
        return cpgd__eliminated_evaluate(w, nu);
    const arena_mark mark = mark_of(w->scratch);
    TRY(prepare(p, nu));
    double *offset = NULL;
    if (p->terms) {
        TAKE(w->scratch, offset, p->features);
        ZERO(offset, p->features);
        TRY(cpgd__add_unpenalised(w, nu->coefficients, offset));
    }
    nu->fitted = !p->terms;
    nu->unfitted = 0;
    const cpgd_status status = complete(w, nu, offset ? offset : p->offset, false);
    cpgd__release(w->scratch, mark);
    return status;
}

cpgd_status cpgd__refresh(worker *w, measure *nu)
{
    const problem *p = w->problem;
    TRY(cpgd__require_collective(w));
    if (nu->evaluated && nu->fitted)
        return CPGD_OK;
    if (!p->terms)
        return cpgd__evaluate(w, nu);
    const bool has_fit = nu->evaluated;
    TRY(prepare(p, nu));
    if (!has_fit) {
        TRY(cpgd__forward(w, nu->count, nu->points, nu->masses, nu->f));
        TRY(cpgd__add_unpenalised(w, nu->coefficients, nu->f));
    }
    TRY(cpgd__terms_fit(w, nu->coefficients, nu->f, &nu->objective, nu->g, &nu->unfitted));
    nu->fitted = true;
    return complete(w, nu, NULL, true);
}

cpgd_status cpgd__refresh_zero(worker *w, const measure *near, measure *zero)
{
    TRY(cpgd__measure_copy(w->problem, zero, &(measure){.coefficients = near->coefficients}));
    return cpgd__refresh(w, zero);
}
