/* Levenberg and Marquardt's method on a dense K. */
#include "inference/selection/selection.h"

#include "evaluate/coupling.h"
#include "evaluate/operator.h"
#include "evaluate/terms.h"
#include "linalg/blas.h"
#include "simd/dense.h"
#include "step/system.h"

enum { MOST_UNKNOWNS = 8192, MOST_STEPS = 60, MOST_ATTEMPTS = 10 };
enum { ATOMS_FOR_A_TOLERANCE = 4 };
enum { SIZE_MULTIPLE = 8, INVERSE_ROWS = 128 }; /* as cpgd__cholesky_inverse_rows wants them */

/* Under correlated noise K is a product of whitened rows. Past so many multiplications, for a step
 * and for errors, the model's own K serves with each atom scaled to its whitened norm: noise is
 * nearly white across one line. */
static const double most_step_work = 1.5e8, most_exact_work = 2e9;
static const double row_work = 100,
                    lag_work = 10; /* for an entry of a row, and for each lag of it */

static const double accuracy = 1e-8; /* of K */
static const double held = 1e280;    /* above any entry of K, whose data stay within 1e100 */
static const double first_damping = 1e-6, least_damping = 1e-12, relax = 8, tighten = 6;
static const double good_share = 0.75;     /* of the predicted gain, which needs no correction */
static const double fast_fall = 0.2;       /* of the gain from step to step */
static const double hopeless_share = 0.03; /* of the way to a goal, in one step */
static const double least_left = 0.1;      /* of a mass, by which a dying atom's move is divided */

cpgd_status cpgd__deviation_at(selection *s, const double *point, double *out)
{
    TRY(cpgd__check_time(&s->worker));
    TRY(cpgd__forward(&s->worker, 1, point, &(double){1}, s->data.work));
    *out = sqrt(cpgd__whiten(&s->filter, s->data.work));
    return CPGD_OK;
}

static cpgd_status atom_norm(selection *s, const double *point, bool is_rough, double *out)
{
    const peak *near = is_rough && s->are_peaks_coloured ? peak_near(s, point[s->axis]) : NULL;
    *out = near ? near->deviation : 0;
    return near ? CPGD_OK : cpgd__deviation_at(s, point, out);
}

static cpgd_status scale_to_colour(selection *s, worker *w, bool is_rough, normal_equations *e)
{
    const size_t q = e->width, atoms = e->at.count, used = atoms * q + term_count(w->problem);
    SCRATCH(w->scratch, double, scales, used);
    for (size_t row = 0; row < used; row++) {
        double norm;
        if (row < atoms * q && row % q) {
            scales[row] = scales[row - 1];
            continue;
        }
        if (row < atoms * q) {
            TRY(atom_norm(s, e->at.points + row / q * w->problem->coordinates, is_rough, &norm));
        } else {
            TRY(cpgd__term_column(w, row - atoms * q, s->data.work));
            norm = sqrt(cpgd__whiten(&s->filter, s->data.work));
        }
        scales[row] = normal_entry(e, row, row) > 0 ? norm / sqrt(normal_entry(e, row, row)) : 0;
    }
    for (size_t row = 0; row < used; row++)
        for (size_t column = 0; column <= row; column++)
            e->matrix[row * e->size + column] *= scales[row] * scales[column];
    return CPGD_OK;
}

cpgd_status cpgd__normal_equations(selection *s, worker *w, const measure *nu, bool for_step,
                                   normal_equations *out)
{
    const problem *p = w->problem;
    const size_t d = p->dimension, q = d + 1, unknowns = nu->count * q + term_count(p);
    if (unknowns > MOST_UNKNOWNS)
        return FAIL(CPGD_ERROR_STATE, "A refit of %zu coupled unknowns is past the limit of %d.",
                    unknowns, MOST_UNKNOWNS);
    TRY(cpgd__check_time(w));
    newton_system system = {atoms_of(nu), .matrix = &s->k};
    TRY((for_step ? cpgd__local_frames : cpgd__local_whole_frames)(w, &system.at));
    for (size_t e = 0; e < nu->count * d; e++)
        if (system.at.is_diagonal && w->space->spans[e % d] == 0) {
            ZERO(system.at.frames + e * p->coordinates, p->coordinates);
            system.at.slopes[e] = 0;
        }
    const double work = (double)p->features * (double)unknowns *
                        ((double)unknowns + row_work + lag_work * (double)s->colour.lags);
    const bool is_scaled =
        is_correlated(&s->colour) && work > (for_step ? most_step_work : most_exact_work);
    const problem seen = is_scaled ? with_loss(*p, &s->independent) : *p;
    worker view = view_of(w, &seen);
    TRY(cpgd__system_build(&view, nu, nu->variation, accuracy, &system));
    const size_t size = SIZE_MULTIPLE * divide_up(system.length, SIZE_MULTIPLE);
    *out = (normal_equations){system.at, .width = q, .size = size};
    TAKE(w->scratch, out->matrix, size * size);
    TAKE(w->scratch, out->gradient, size);
    ZERO(out->gradient, size);
    COPY(out->gradient, system.gradient, system.length);
    cpgd__matrix_expand(&s->k, size, out->matrix);
    return is_scaled ? scale_to_colour(s, w, for_step, out) : CPGD_OK;
}

/* A weak prior on the masses keeps atoms that nearly cancel from growing without end. It moves any
 * other by a tiny share of its error. */
static double prior_precision(const selection *s, double level)
{
    return s->mass_scale > 0 && isfinite(level) ? pow(level / s->mass_scale, 2) : 0;
}

/* Factors K with the prior and a relative `ridge`. An unknown that nothing depends on, or that
 * belongs to an atom without mass, is left out by a huge entry. */
static cpgd_status factorise(selection *s, const normal_equations *e, double prior, double ridge,
                             double *factor, bool *is_definite)
{
    const size_t q = e->width;
    for (size_t row = 0; row < e->size; row++) {
        double *entries = factor + row * e->size;
        COPY(entries, e->matrix + row * e->size, row + 1);
        const bool is_atom = row < e->at.count * q;
        const bool is_held = !(entries[row] > 0) || (is_atom && e->at.signs[row / q] == 0);
        if (is_atom)
            entries[row] +=
                row % q ? least_damping * normal_entry(e, row - row % q, row - row % q) : prior;
        entries[row] = is_held ? held : entries[row] * (1 + ridge);
    }
    return cpgd__cholesky_watched(e->size, factor, cpgd__watch(&s->worker), is_definite);
}

cpgd_status cpgd__normal_inverse(selection *s, const normal_equations *e, double **out)
{
    arena *scratch = s->worker.scratch;
    const size_t q = e->width, size = e->size, nodes = size / q;
    TAKE(scratch, *out, nodes * q * q);
    const arena_mark mark = mark_of(scratch);
    SCRATCH(scratch, double, factor, size * size);
    const size_t batch = q * SIZE_MULTIPLE * divide_up(INVERSE_ROWS, q * SIZE_MULTIPLE);
    SCRATCH(scratch, double, rows, batch * size);
    bool is_definite = false;
    for (int attempt = 0; attempt < MOST_ATTEMPTS && !is_definite; attempt++)
        TRY(factorise(s, e, 0, least_damping * pow(relax * tighten, attempt), factor,
                      &is_definite));
    if (!is_definite)
        return FAIL(CPGD_ERROR_NUMERIC, "The Fisher information of the atoms is not finite.");
    for (size_t first = 0; first < nodes * q; first += batch) {
        TRY(cpgd__check_time(&s->worker));
        const size_t count = MIN(batch, nodes * q - first);
        cpgd__cholesky_inverse_rows(size, factor, first, count, rows);
        for (size_t i = 0; i < count; i++)
            for (size_t b = 0, j = i - i % q; b < q; b++, j++) {
                const bool is_held = normal_entry(e, first + i, first + i) <= 0 ||
                                     normal_entry(e, first + j, first + j) <= 0;
                (*out)[(first + i) * q + b] =
                    is_held ? 0 : DENSE->dot(size, rows + i * size, rows + j * size);
            }
    }
    cpgd__release(scratch, mark);
    return CPGD_OK;
}

typedef struct descent {
    selection *owner;
    worker *w;
    measure *nu;
    normal_equations equations;
    double *factor, *step;
    double damping, prior;
} descent;

static double penalised(const descent *d, const measure *nu)
{
    return nu->objective + d->prior * DENSE->dot(nu->count, nu->masses, nu->masses) / 2;
}

/* Sets and evaluates the trial. No move changes a phi by more than its own size. */
static cpgd_status take_step(const descent *d, double *gain)
{
    const problem *p = d->w->problem;
    const normal_equations *e = &d->equations;
    const size_t q = e->width, c = p->coordinates;
    measure *trial = &d->owner->trial;
    TRY(cpgd__check_time(d->w));
    TRY(cpgd__measure_copy(p, trial, d->nu));
    for (size_t i = 0; i < trial->count; i++) {
        const double *step = d->step + i * q, mass = fabs(d->nu->masses[i]);
        double change = 0;
        for (size_t a = 1; a < q; a++)
            for (size_t b = 1; b < q; b++)
                change += step[a] * normal_entry(e, i * q + a, i * q + b) * step[b];
        const double end = mass > 0 ? MAX(mass + step[0], 0) : 0;
        const double divisor =
            fmax(MAX(end, least_left * mass), sqrt(change / normal_entry(e, i * q, i * q)));
        trial->masses[i] = copysign(end, d->nu->masses[i]);
        cpgd__local_vector(p, &e->at, i, step + 1, trial->gradients + i * c);
        for (size_t k = 0; k < c; k++)
            trial->gradients[i * c + k] = end > 0 ? trial->gradients[i * c + k] / divisor : 0;
    }
    DENSE->add_scaled(term_count(p), 1, d->step + trial->count * q, trial->coefficients);
    *gain = -INFINITY;
    cpgd_status status = isfinite(DENSE->largest(e->size, d->step)) ? CPGD_OK : INFEASIBLE;
    if (status == CPGD_OK)
        status = on_manifold(d->w, RETRACT, trial->count, trial->gradients, trial->points);
    if (status == CPGD_OK)
        status = cpgd__evaluate(d->w, trial);
    if (status == CPGD_OK)
        *gain = penalised(d, d->nu) - penalised(d, trial);
    return is_refusal(status) ? CPGD_OK : status;
}

/* Close atoms lie in a curved valley, which a straight step leaves. The same equations, solved for
 * the trial's residuals, lead back to its floor. */
static cpgd_status correct_step(const descent *d)
{
    const normal_equations *e = &d->equations;
    const measure *trial = &d->owner->trial;
    const size_t q = e->width, atoms = trial->count;
    SCRATCH(d->w->scratch, double, change, e->size);
    ZERO(change, e->size);
    TRY(cpgd__local_adjoint(d->w, &e->at, atoms, trial->g, change));
    if (d->w->problem->terms)
        TRY(cpgd__terms_transpose(d->w, trial->g, change + atoms * q));
    for (size_t i = 0; i < atoms; i++)
        change[i * q] += d->prior * fabs(trial->masses[i]);
    for (size_t row = 0; row < e->size; row++)
        change[row] += d->damping * normal_entry(e, row, row) * d->step[row];
    cpgd__cholesky_solve(e->size, d->factor, 1, change);
    DENSE->add_scaled(e->size, -1, change, d->step);
    return CPGD_OK;
}

/* Returns the gain that the linear model promises. */
static double solve_for_step(const descent *d)
{
    const normal_equations *e = &d->equations;
    for (size_t row = 0; row < e->size; row++)
        d->step[row] = -e->gradient[row];
    cpgd__cholesky_solve(e->size, d->factor, 1, d->step);
    return -DENSE->dot(e->size, e->gradient, d->step) / 2;
}

static bool kills(const descent *d)
{
    bool any = false;
    for (size_t i = 0; i < d->nu->count; i++)
        any |= d->owner->trial.masses[i] == 0 && d->nu->masses[i] != 0;
    return any;
}

/* `*gain` is positive if the trial is better. `*predicted` is what the linear model promised. */
static cpgd_status attempt(descent *d, double *gain, double *predicted)
{
    const normal_equations *e = &d->equations;
    bool is_definite;
    *gain = -INFINITY;
    *predicted = INFINITY;
    TRY(factorise(d->owner, e, d->prior, d->damping, d->factor, &is_definite));
    if (!is_definite)
        return CPGD_OK;
    *predicted = solve_for_step(d);
    TRY(take_step(d, gain));
    if (isinf(*gain) || *gain >= good_share * *predicted)
        return CPGD_OK;
    const double uncorrected = *gain;
    SCRATCH(d->w->scratch, double, straight, e->size);
    COPY(straight, d->step, e->size);
    TRY(correct_step(d));
    TRY(take_step(d, gain));
    if (*gain >= uncorrected || uncorrected <= 0)
        return CPGD_OK;
    d->step = straight;
    return take_step(d, gain);
}

/* Near the minimum the equations hardly change, so their factor serves further steps while each is
 * much smaller than the last. `*gain` ends as what the latest made or promised. */
static cpgd_status reuse_factor(descent *d, double enough, double *gain)
{
    normal_equations *e = &d->equations;
    const size_t q = e->width, atoms = d->nu->count;
    for (bool is_fast = true; is_fast && *gain > enough;) {
        const local before = e->at;
        e->at = atoms_of(d->nu);
        e->at.frames = before.frames;
        for (size_t i = 0; i < atoms; i++) {
            const size_t c = d->w->problem->coordinates;
            d->step[i * q] = d->nu->variation[i] + d->prior * fabs(d->nu->masses[i]);
            for (size_t a = 1; a < q; a++)
                d->step[i * q + a] = short_dot(c, e->at.frames + (i * (q - 1) + a - 1) * c,
                                               d->nu->gradients + i * c);
        }
        if (d->w->problem->terms)
            TRY(cpgd__terms_transpose(d->w, d->nu->g, d->step + atoms * q));
        COPY(e->gradient, d->step, e->size);
        const double predicted = solve_for_step(d), last = *gain;
        if (predicted <= enough || predicted > fast_fall * last) {
            *gain = predicted <= enough ? predicted : last;
            break;
        }
        TRY(take_step(d, gain));
        is_fast = *gain >= good_share * predicted && !kills(d);
        if (*gain > 0)
            measure_swap(d->nu, &d->owner->trial);
        *gain = is_fast ? *gain : last;
    }
    return CPGD_OK;
}

/* One step, with as much damping as it needs. `*gain` is 0 if there is nothing to gain. */
static cpgd_status descend(descent *d, double enough, double *gain)
{
    normal_equations *e = &d->equations;
    TRY(cpgd__normal_equations(d->owner, d->w, d->nu, true, e));
    TAKE(d->w->scratch, d->factor, e->size * e->size);
    TAKE(d->w->scratch, d->step, e->size);
    for (size_t i = 0; i < d->nu->count; i++)
        e->gradient[i * e->width] += d->prior * fabs(d->nu->masses[i]);
    double predicted = INFINITY;
    *gain = 0;
    for (int attempts = 0; attempts < MOST_ATTEMPTS && *gain <= 0 && predicted > enough;
         attempts++) {
        TRY(attempt(d, gain, &predicted));
        if (*gain <= 0)
            d->damping = MAX(d->damping, least_damping) * pow(tighten, attempts + 1);
    }
    if (*gain <= 0)
        return CPGD_OK;
    const bool is_good = *gain >= good_share * predicted;
    const bool is_flat = !(d->w->problem->manifold->traits & HAS_CURVED_AXES);
    const bool reuses = is_good && is_flat && !kills(d) && d->damping <= first_damping;
    if (is_good)
        d->damping = MAX(d->damping / relax, least_damping);
    else if (*gain < (1 - good_share) * predicted)
        d->damping *= 2;
    measure_swap(d->nu, &d->owner->trial);
    return reuses ? reuse_factor(d, enough, gain) : CPGD_OK;
}

/* `goal` may be NaN. */
static cpgd_status minimise(selection *s, worker *w, measure *nu, double tolerance, double goal)
{
    /* Among many atoms some always need damping, and finding how much costs a factor each try. */
    const bool is_large = nu->count >= MANY_ATOMS;
    descent d = {s, w, nu, .damping = MAX(first_damping, is_large ? s->damping / relax : 0)};
    TRY(nu->evaluated ? CPGD_OK : cpgd__evaluate(w, nu));
    for (int steps = 0; steps < MOST_STEPS && nu->count + term_count(w->problem) > 0; steps++) {
        const arena_mark mark = mark_of(w->scratch);
        const double level = sqrt(2 * nu->objective / s->noise.observations);
        const double least = MAX(MIN(level, s->noise.most), FLOOR_SHARE * s->noise.floor);
        const double enough =
            tolerance * MAX((double)nu->count / ATOMS_FOR_A_TOLERANCE, 1) * least * least / 2;
        const double before = d.damping;
        double gain;
        d.prior = prior_precision(s, MIN(level, s->noise.most));
        TRY(descend(&d, enough, &gain));
        cpgd__release(w->scratch, mark);
        s->damping = is_large ? d.damping : s->damping;
        if (!(gain > enough) || nu->objective < goal ||
            (d.damping >= before && gain < hopeless_share * (nu->objective - goal)))
            break;
    }
    return CPGD_OK;
}

cpgd_status cpgd__least_squares(selection *s, worker *w, measure *nu, double tolerance)
{
    return minimise(s, w, nu, tolerance, NAN);
}

cpgd_status cpgd__fit_towards(selection *s, worker *w, measure *nu, double goal)
{
    return minimise(s, w, nu, ROUGH_FIT, goal);
}

cpgd_status cpgd__fit_all(selection *s, double tolerance)
{
    cpgd__measure_filter(&s->problem, &s->nu, NULL);
    TRY(cpgd__least_squares(s, &s->worker, &s->nu, tolerance));
    cpgd__measure_filter(&s->problem, &s->nu, NULL);
    s->noise = cpgd__noise_of(s, s->nu.count, s->nu.objective);
    return CPGD_OK;
}

cpgd_status cpgd__part_open(selection *s, size_t count, const size_t *members, part_fit *out)
{
    const problem *p = &s->problem;
    SCRATCH(s->worker.scratch, double, offset, p->features);
    *out = (part_fit){count, members, .problem = with_offset(*p, offset)};
    out->worker = view_of(&s->worker, &out->problem);
    TRY(cpgd__measure_reserve(p, &s->part, count));
    s->part.count = 0;
    s->part.evaluated = false;
    ZERO(s->part.coefficients, term_count(p));
    for (size_t m = 0; m < count; m++)
        TRY(cpgd__measure_append(p, &s->part, s->nu.points + members[m] * p->coordinates,
                                 s->nu.masses[members[m]]));
    TRY(cpgd__forward(&s->worker, count, s->part.points, s->part.masses, offset));
    for (size_t k = 0; k < p->features; k++)
        offset[k] = s->nu.f[k] - offset[k];
    return CPGD_OK;
}

void cpgd__part_keep(selection *s, const part_fit *fit)
{
    const problem *p = &s->problem;
    const size_t c = p->coordinates;
    for (size_t m = 0; m < fit->count; m++) {
        COPY(s->nu.points + fit->members[m] * c, s->part.points + m * c, c);
        s->nu.masses[fit->members[m]] = s->part.masses[m];
    }
    DENSE->add_scaled(term_count(p), 1, s->part.coefficients, s->nu.coefficients);
    COPY(s->nu.f, s->part.f, p->features);
    COPY(s->nu.g, s->part.g, p->features);
    s->nu.objective = s->part.objective;
    s->nu.evaluated = false;
}
