#include "inference/frame/blend.h"

#include "linalg/blas.h"
#include "simd/dense.h"
#include "simd/pixels.h"

enum { MOST_STEPS = 30 };

static const double own_spread = 0.5; /* of the forms of sources that have widths of their own */
static const double unusual_density = 0.02; /* of a log mass, against that of the usual one */
static const double bright_contrast =
    1e4; /* a peak's square over the variance, from which light stands out past the core */

/* Levenberg and Marquardt's damping, as a share of the diagonal. */
static const double least_damping = 1e-9, first_damping = 1e-2, damping_rise = 8, damping_fall = 4;
/* Bounds on one step: a move in widths, a change of the log width, and the mass that is kept. */
static const double longest_move = 1, longest_stretch = 0.4, least_kept = 0.2;
/* A fit is given up if so many times the gain that a step promises would not reach its goal. */
static const double hope = 4;

/* The box of a source holds its core, and of a bright one all light that stands out of the noise.
 */
static box box_of(const frame *f, const source *s)
{
    const double factor = size_factor(f, s), norm = norm_of(f, factor);
    const double height = 2 * s->mass * norm * norm;
    const double contrast = height * height / variance_under(f, s->point);
    const double widths = contrast > bright_contrast ? sqrt(log(contrast)) : 0;
    double radii[2];
    for (size_t a = 0; a < 2; a++)
        radii[a] = MAX(f->bank.core[a], MIN(widths * f->bank.widths[a], f->by.blur->reach[a]));
    return cpgd__box_around(f, s->point, factor, radii);
}

static box hull(box a, box b)
{
    const ptrdiff_t top = MIN(a.top, b.top), left = MIN(a.left, b.left);
    const ptrdiff_t bottom = MAX(a.top + (ptrdiff_t)a.height, b.top + (ptrdiff_t)b.height);
    const ptrdiff_t right = MAX(a.left + (ptrdiff_t)a.width, b.left + (ptrdiff_t)b.width);
    return (box){top, left, (size_t)(bottom - top), (size_t)(right - left)};
}

/* The standard deviation of a source's form beforehand: 0 if it is held, INFINITY for a depth. */
static double form_spread(const frame *f, const source *s)
{
    if (f->by.blur->has_depth)
        return INFINITY;
    return s->rule == OWN_WIDTH ? own_spread : s->rule == HELD_WIDTH ? 0 : f->by.spread;
}

/* Sets the rows of the unknowns, before their weights and masses, and `light`. */
static void draw_account(const blend *self, account *a)
{
    const frame *f = self->frame;
    const blur *b = f->by.blur;
    const size_t length = self->length, first = first_coordinate(f);
    ZERO(self->light, length);
    a->starts[0] = 0;
    for (size_t i = 0; i < a->count; i++) {
        const source *s = a->sources + i;
        double *row = self->rows + a->starts[i] * length;
        b->draw(b, s->point, self->where, row, row + length, length, self->work);
        if (first)
            COPY(row + length, row + 2 * length, 2 * length);
        a->starts[i + 1] = a->starts[i] + SOURCE_UNKNOWNS - first - (form_spread(f, s) == 0);
        DENSE->add_scaled(self->area, s->mass, row, self->light);
    }
}

/* A saturated pixel says nothing once the fit has reached it. */
static void censor(const blend *self)
{
    const frame *f = self->frame;
    const pixel_state *states = f->states + pixel_in(f, self->where, 0, 0);
    for (size_t i = 0, k = 0; i < self->where.height; i++)
        for (size_t j = 0; j < self->where.width; j++, k++)
            if (states[i * f->width + j] == SATURATED)
                self->base[k] = self->light[k] > self->target[k] ? UNSEEN : self->uncensored[k];
}

/* The density of a log mass is normal, plus a floor for the sources that are unlike the rest. */
static double mass_density(const frame *f, double mass, double *score)
{
    *score = log(fabs(mass) / f->crowd.usual_mass) / f->crowd.mass_spread;
    return exp(-*score * *score / 2) + unusual_density;
}

double cpgd__mass_cost(const frame *f, double mass)
{
    return f->crowd.mass_spread > 0 ? -2 * log(mass_density(f, mass, &(double){0})) : 0;
}

static void add_priors(const frame *f, account *a)
{
    const size_t n = unknowns_of(a);
    for (size_t i = 0; i < a->count && f->crowd.mass_spread > 0; i++) {
        double score;
        const double mass = a->sources[i].mass, density = mass_density(f, mass, &score);
        const double usual = 1 - unusual_density / density,
                     rate = 1 / (f->crowd.mass_spread * mass);
        a->information[a->starts[i] * (n + 1)] += usual * rate * rate;
        a->descent[a->starts[i]] -= usual * rate * score;
        a->cost -= 2 * log(density);
    }
    for (size_t i = 0; i < a->count; i++) {
        const double spread = form_spread(f, a->sources + i),
                     form = a->sources[i].point[ALONG_FORM];
        if (spread == 0)
            continue;
        const size_t e = a->starts[i + 1] - 1;
        a->information[e * n + e] += 1 / (spread * spread);
        a->descent[e] -= form / (spread * spread);
        a->cost += form * form / (spread * spread);
    }
}

/* The rest of an evaluation, once the account is drawn. */
static void weigh_account(const blend *self, account *a)
{
    const size_t n = unknowns_of(a), length = self->length;
    double products[(MOST_UNKNOWNS + 1) * (MOST_UNKNOWNS + 1)], factors[MOST_UNKNOWNS];
    if (self->uncensored)
        censor(self);
    a->cost = PIXELS->deviance(length, self->target, self->base, self->light, self->frame->by.slope,
                               self->roots, residuals_of(self, a));
    PIXELS->scale_rows(n, length, self->roots, self->rows);
    PIXELS->products(0, n + 1, length, self->rows, n + 1, products);
    for (size_t e = 0, i = 0; e < n; e++) {
        i += e == a->starts[i + 1];
        factors[e] = e == a->starts[i] ? 1 : a->sources[i].mass;
        a->descent[e] = factors[e] * products[n * (n + 1) + e];
        for (size_t d = 0; d <= e; d++)
            a->information[e * n + d] = factors[e] * factors[d] * products[e * (n + 1) + d];
    }
    add_priors(self->frame, a);
}

void cpgd__evaluate_account(const blend *self, account *a)
{
    draw_account(self, a);
    weigh_account(self, a);
}

static cpgd_status take_room(blend *self)
{
    self->area = self->where.height * self->where.width;
    self->length = padded(self->area);
    const size_t length = self->length, rows = 5 + BLEND_ROWS;
    TAKE(&self->frame->scratch, self->target,
         size_product(rows, length) + drawing_room(self->where));
    self->base = self->target + length;
    self->light = self->base + length;
    self->roots = self->light + length;
    self->rows = self->roots + 2 * length;
    self->work = self->target + rows * length;
    for (size_t row = 0; row < rows; row++)
        for (size_t k = self->area; k < length; k++)
            self->target[row * length + k] = row == 1 ? UNSEEN : 0;
    return CPGD_OK;
}

/* Takes the box's pixels from the frame, without the members' `light`. */
static void cut_out(blend *self)
{
    const frame *f = self->frame;
    const size_t width = self->where.width;
    bool is_saturated = false;
    for (size_t i = 0; i < self->where.height; i++) {
        const size_t first = pixel_in(f, self->where, i, 0);
        const double *own = self->light + i * width, slope = f->by.slope;
        double *restrict target = self->target + i * width, *restrict base = self->base + i * width;
        for (size_t j = 0; j < width; j++) {
            const double others = f->light[first + j] - own[j];
            target[j] = f->data[first + j] - f->background[first + j] - others;
            base[j] = f->variance[first + j] + slope * MAX(others, 0);
        }
        is_saturated |= f->flawed_count && memchr(f->states + first, SATURATED, width);
    }
    self->uncensored = is_saturated ? self->roots + self->length : NULL;
    if (is_saturated)
        COPY(self->uncensored, self->base, self->area);
}

cpgd_status cpgd__blend_open(frame *f, const source *centre, double radius, double least,
                             blend *self, account *present)
{
    vicinity near;
    cpgd__vicinity(f, centre, radius, &near);
    *self = (blend){f, box_of(f, centre), .member_count = MIN(near.count, MOST_BLENDED - 1)};
    self->where = hull(self->where, cpgd__box_around(f, centre->point, least, f->bank.widths));
    present->count = self->member_count;
    for (size_t i = 0; i < present->count; i++) {
        self->members[i] = present->indices[i] = near.indices[i];
        present->sources[i] = f->sources[near.indices[i]];
        self->where = hull(self->where, box_of(f, present->sources + i));
    }
    TRY(take_room(self));
    draw_account(self, present);
    cut_out(self);
    weigh_account(self, present);
    return CPGD_OK;
}

/* The Cholesky factor of the damped information. An unknown that nothing sees is held. */
static bool factor_damped(const account *a, double damping, const bool *held, double *out)
{
    const size_t n = unknowns_of(a);
    COPY(out, a->information, n * n);
    for (size_t e = 0; e < n; e++) {
        const double seen = a->information[e * n + e];
        out[e * n + e] = seen > 1 / UNSEEN && !(held && held[e]) ? seen * (1 + damping) : UNSEEN;
    }
    return cpgd__cholesky(n, out);
}

static void bounds_of(const frame *f, size_t coordinate, double *low, double *high)
{
    *low = coordinate == ALONG_FORM ? f->by.blur->forms[0] : 0;
    *high = coordinate == ALONG_FORM ? f->by.blur->forms[1]
                                     : (double)(coordinate == ALONG_Y ? f->height : f->width);
}

/* Returns what the step promises to gain. Coordinates that lean on a bound are held. */
static double find_step(const frame *f, const account *a, double damping, double *step)
{
    const size_t n = unknowns_of(a);
    double factor[MOST_UNKNOWNS * MOST_UNKNOWNS], low, high;
    bool held[MOST_UNKNOWNS] = {false};
    for (size_t i = 0; i < a->count; i++)
        for (size_t e = a->starts[i] + 1, c = first_coordinate(f); e < a->starts[i + 1]; e++, c++) {
            bounds_of(f, c, &low, &high);
            held[e] = a->sources[i].point[c] == (a->descent[e] > 0 ? high : low);
        }
    if (!factor_damped(a, damping, held, factor))
        return NAN;
    COPY(step, a->descent, n);
    cpgd__cholesky_solve(n, factor, 1, step);
    return short_dot(n, step, a->descent);
}

/* Mass times the move is what the fit is nearly linear in, so a source that grows moves less. */
static void move_source(const frame *f, const double *step, size_t unknowns, source *s)
{
    const double growth = MAX(1 + step[0] / s->mass, least_kept);
    const double scale = size_factor(f, s);
    s->mass *= growth;
    for (size_t e = 1, c = first_coordinate(f); e < unknowns; e++, c++) {
        double low, high;
        bounds_of(f, c, &low, &high);
        const double depth_step = (high - low) / (double)f->bank.count;
        const double longest = c != ALONG_FORM         ? longest_move * scale * f->bank.widths[c]
                               : f->by.blur->has_depth ? depth_step
                                                       : longest_stretch;
        const double move = MIN(MAX(step[e] / MAX(growth, 1), -longest), longest);
        s->point[c] = MIN(MAX(s->point[c] + move, low), high);
    }
}

bool cpgd__fit_account(const blend *self, account *a, double enough, double goal)
{
    double step[MOST_UNKNOWNS], damping = least_damping;
    bool is_latest = true;
    account trial;
    trial.count = a->count;
    COPY(trial.indices, a->indices, a->count);
    for (int steps = 0; steps < MOST_STEPS && a->count; steps++) {
        const double promise = find_step(self->frame, a, damping, step);
        if (promise < enough || a->cost - hope * promise > goal)
            break;
        for (size_t i = 0; i < a->count; i++) {
            trial.sources[i] = a->sources[i];
            if (!isnan(promise))
                move_source(self->frame, step + a->starts[i], a->starts[i + 1] - a->starts[i],
                            trial.sources + i);
        }
        cpgd__evaluate_account(self, &trial);
        is_latest = trial.cost < a->cost;
        if (!is_latest) {
            damping = MAX(damping * damping_rise, first_damping);
            continue;
        }
        const bool is_slow = a->cost - trial.cost < promise / damping_fall;
        damping = is_slow ? MAX(2 * damping, first_damping) : damping / damping_fall;
        copy_account(a, &trial);
    }
    return is_latest;
}

void cpgd__finish_account(const blend *self, account *a, double enough)
{
    if (!cpgd__fit_account(self, a, enough, INFINITY))
        cpgd__evaluate_account(self, a);
}

cpgd_status cpgd__adopt_account(const blend *self, const account *a)
{
    for (size_t i = 0; i < self->member_count; i++)
        TRY(cpgd__remove_source(self->frame, self->members[i]));
    for (size_t i = 0; i < a->count; i++)
        TRY(cpgd__put_source(self->frame, a->indices[i], a->sources + i));
    return CPGD_OK;
}

bool cpgd__account_covariance(const account *a, double *out)
{
    const size_t n = unknowns_of(a);
    double factor[MOST_UNKNOWNS * MOST_UNKNOWNS];
    if (!factor_damped(a, least_damping, NULL, factor))
        return false;
    ZERO(out, a->starts[1] * n);
    for (size_t e = 0; e < a->starts[1]; e++)
        out[e * (n + 1)] = 1;
    cpgd__cholesky_solve(n, factor, a->starts[1], out);
    return true;
}

bool cpgd__score_modes(const blend *self, const account *a, size_t count, double *scores,
                       double *information)
{
    const size_t n = unknowns_of(a), pitch = n + 1 + count;
    double factor[MOST_UNKNOWNS * MOST_UNKNOWNS], products[BLEND_ROWS * BLEND_ROWS];
    double solved[MOST_MODES * MOST_UNKNOWNS];
    if (!factor_damped(a, least_damping, NULL, factor))
        return false;
    PIXELS->products(n + 1, pitch, self->length, self->rows, pitch, products);
    double *first = products + (n + 1) * pitch;
    for (size_t m = 0; m < count; m++) {
        for (size_t i = 0; i < a->count; i++)
            for (size_t e = a->starts[i] + 1; e < a->starts[i + 1]; e++)
                first[m * pitch + e] *= a->sources[i].mass;
        COPY(solved + m * n, first + m * pitch, n);
    }
    cpgd__cholesky_solve(n, factor, count, solved);
    for (size_t m = 0; m < count; m++) {
        const double *row = first + m * pitch;
        scores[m] = row[n] - short_dot(n, solved + m * n, a->descent);
        for (size_t l = 0; l <= m; l++)
            information[m * count + l] = information[l * count + m] =
                row[n + 1 + l] - short_dot(n, solved + l * n, row);
    }
    return true;
}
