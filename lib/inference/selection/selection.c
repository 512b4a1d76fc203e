/* The life of a selection, its noise and its prices. */
#include "inference/selection/selection.h"

#include "simd/dense.h"

/* Of the false alarms, where the domain has a usual part. */
static const double usual_alarms = 0.8;

/* That a few precise observations are given, since the others still say something of the noise. */
static const double least_freedom = 20;

/* In deviance. A few strong atoms are likelier than a colour that imitates them. */
static const double free_digits = 130;

static const double short_axis = 7; /* in resolutions, of which a phase has 2 pi */

/* Differences of the gradient give the curvature to about this share. */
static const double curvature_slack = 1e-5;

/* Under a sum of squares, the gradient changes by the curvature times any move. */
cpgd_status cpgd__can_select(worker *w, const measure *nu, bool *out)
{
    const problem *p = w->problem;
    const size_t n = p->features;
    SCRATCH(w->scratch, double, h, 3 * n);
    double *f = h + n, *g = f + n;
    TRY(cpgd__loss_curvature(p->loss, w->scratch, nu->f, nu->g, h, out));
    *out &= cpgd__has_grid(w) && !p->has_kinks && DENSE->largest(n, h) > 0;
    if (!*out)
        return CPGD_OK;
    const double size = DENSE->largest(n, nu->f) + DENSE->largest(n, nu->g) / DENSE->largest(n, h);
    const double shift = size > 0 ? size : 1;
    for (size_t k = 0; k < n; k++)
        f[k] = nu->f[k] + (k % 2 ? shift : -shift);
    const cpgd_status status = cpgd__loss_evaluate(p->loss, 0, n, f, &(double){0}, g);
    TRY(is_refusal(status) ? CPGD_OK : status);
    *out = status == CPGD_OK;
    for (size_t k = 0; k < n && *out; k++)
        *out = fabs(g[k] - nu->g[k] - h[k] * (f[k] - nu->f[k])) <=
               curvature_slack * (h[k] * shift + (h[k] > 0 ? fabs(nu->g[k]) : 0));
    return CPGD_OK;
}

/* Reads the weights and the target off the loss, and poses it anew with a covariance. */
static cpgd_status pose_losses(selection *s)
{
    const problem *p = &s->problem;
    const size_t n = p->features;
    SCRATCH(&s->memory, double, weights, 3 * n);
    double *target = weights + n;
    TRY(cpgd__loss_curvature(p->loss, s->worker.scratch, s->nu.f, s->nu.g, weights, &(bool){0}));
    for (size_t k = 0; k < n; k++)
        target[k] = s->nu.f[k] - (weights[k] > 0 ? s->nu.g[k] / weights[k] : 0);
    s->along = (sampling){.features = n, .channels = 1, .weights = weights};
    if (s->settings.samples && isinf(s->settings.most_noise)) {
        s->along.channels = n / s->settings.samples;
        s->along.times = s->settings.times;
        s->along.groups = s->settings.groups;
    }
    TRY(cpgd__sampling_start(&s->memory, &s->along));
    TRY(cpgd__whitener_start(&s->memory, &s->along, &s->filter));
    s->data = (correlated_data){&s->filter, target, target + n};
    s->correlated = cpgd__correlated_loss(&s->data);
    s->independent = cpgd__independent_loss(&s->data);
    return CPGD_OK;
}

static void measure_domain(selection *s)
{
    const problem *p = &s->problem;
    const workspace *space = s->worker.space;
    double most = 0;
    for (size_t k = 0; k < p->coordinates; k++) {
        const axis *along = p->manifold->axes + k;
        const double length = (along->upper - along->lower) / space->lengths[k];
        s->axis = length > most ? k : s->axis;
        most = MAX(length, most);
    }
    size_t long_axes = 0;
    s->unknowns = 1;
    for (size_t a = 0; a < p->dimension; a++) {
        s->unknowns += space->spans[a] > 0;
        long_axes += space->spans[a] > short_axis;
    }
    s->is_narrow = long_axes == 1 && !(p->manifold->traits & HAS_CURVED_AXES);
}

cpgd_status cpgd__selection_open(selection *s, cpgd_solver *solver, double deadline,
                                 stop_request *stop)
{
    worker *w = &s->worker;
    s->problem = with_lambda(*cpgd__problem_of(solver), 0);
    *w = view_of(cpgd__caller(solver), &s->problem);
    w->deadline = deadline;
    w->stop = stop;
    s->noise = (noise_model){&s->source, s->settings.least_noise, .most = s->settings.most_noise};
    TRY(cpgd__refresh_solver(solver));
    TRY(cpgd__check_time(w));
    TRY(cpgd__footprint(w, &s->source));
    TRY(cpgd__refresh_zero(w, cpgd__measure_of(solver), &s->nu));
    TRY(cpgd__noise_start(w, &s->nu, &s->noise));
    TRY(cpgd__check_time(w));
    TRY(cpgd__field(w, &s->nu, &s->variation));
    s->mass_scale = s->noise.norm / s->variation.largest;
    measure_domain(s);
    TRY(cpgd__check_time(w));
    TRY(pose_losses(s));
    TRY(cpgd__measure_copy(&s->problem, &s->nu, cpgd__measure_of(solver)));
    cpgd__measure_filter(&s->problem, &s->nu, NULL);
    ZERO(s->nu.damping, s->nu.count);
    return cpgd__set_colour(s, (colour){0});
}

void cpgd__selection_free(selection *s)
{
    free(s->source.lengths);
    free_peaks(&s->peaks);
    cpgd__measure_free(&s->nu);
    cpgd__measure_free(&s->trial);
    cpgd__measure_free(&s->part);
    cpgd__measure_free(&s->best);
    cpgd__measure_free(&s->best_valleys);
    free_peaks(&s->best_peaks);
    cpgd__matrix_free(&s->k);
    cpgd__search_free(&s->search);
    cpgd__arena_free(&s->memory);
}

/* Kish's effective number of observations, over their count. */
static double telling_share(const whitener *filter)
{
    const size_t n = filter->along->features;
    const double top = DENSE->largest(n, filter->scales);
    double sum = 0, squares = 0;
    for (size_t k = 0; k < n; k++) {
        const double weight = pow(filter->scales[k] / top, 2);
        sum += weight;
        squares += weight * weight;
    }
    return sum * sum / squares / (double)filter->along->observations;
}

cpgd_status cpgd__set_colour(selection *s, colour to)
{
    s->colour = to;
    s->are_peaks_coloured = false;
    cpgd__whitener_set(&s->filter, &to);
    s->telling_share = to.has_jitter && !to.lags ? telling_share(&s->filter) : 1;
    s->problem = with_loss(s->problem, is_correlated(&to) ? &s->correlated : &s->independent);
    TRY(cpgd__evaluate(&s->worker, &s->nu));
    s->noise = cpgd__noise_of(s, s->nu.count, s->nu.objective);
    return CPGD_OK;
}

noise_model cpgd__noise_of(const selection *s, size_t atoms, double objective)
{
    noise_model out = s->noise;
    cpgd__noise_from_squares(&out, 2 * objective,
                             (double)(atoms * s->unknowns + term_count(&s->problem)));
    return out;
}

/* A part of the domain gives false alarms in proportion to its size. */
double cpgd__common_threshold(const selection *s, const noise_model *noise, bool usual)
{
    const estimate_settings *given = &s->settings;
    const double share = given->usual_share == 0 ? 1
                         : usual                 ? usual_alarms / given->usual_share
                                                 : 1 - usual_alarms;
    noise_model known = *noise;
    known.freedom = MAX(noise->freedom * s->telling_share, MIN(noise->freedom, least_freedom));
    return cpgd__noise_threshold(&known, &s->variation, share * given->false_alarms);
}

double cpgd__threshold_at(const selection *s, const noise_model *noise, const double *point)
{
    return cpgd__common_threshold(s, noise, !point || is_usual(s, point));
}

double cpgd__price_at(const selection *s, size_t earlier_atoms, const double *point)
{
    const noise_model noise = cpgd__noise_of(s, earlier_atoms + 1, s->nu.objective);
    const double t = cpgd__threshold_at(s, &noise, point);
    return noise.level == noise.most || isinf(t)
               ? t * t
               : noise.observations * log1p(t * t / noise.freedom);
}

/* By what factor the colour makes the noise at a peak louder or quieter than white noise. */
static double contrast_at(const selection *s, const peak *own)
{
    const double quieter = own->deviation / s->variation.largest;
    const double louder = s->variation.typical / own->deviation;
    return is_correlated(&s->colour) ? fmax(fmax(quieter, louder), 1) : 1;
}

/* Occam's factor, for the digits that strong atoms need, without which enough of them beat any band
 * of noise. Half of it restores the balance there. Atoms also let a colour be quieter around them,
 * whatever made the data, and so pay all of it as far as the colour's contrast reaches. */
static double digits_price(const selection *s)
{
    if (!s->along.times || s->settings.has_transients || !s->peaks.count)
        return 0;
    const double bar = tested_level(&s->noise) * cpgd__threshold_at(s, &s->noise, NULL);
    double all = 0, coloured = 0;
    for (size_t i = 0; i < s->nu.count; i++) {
        const peak *near = peak_near(s, s->nu.points[i * s->problem.coordinates + s->axis]);
        const double excess = fmax(fabs(s->nu.masses[i]) * near->deviation / bar, 1);
        all += (double)s->unknowns * log(excess);
        coloured += 2 * (double)s->unknowns * log(MIN(excess, contrast_at(s, near)));
    }
    return MAX(all - free_digits, 0) + coloured;
}

double cpgd__cost(const selection *s)
{
    double cost = cpgd__noise_deviance(&s->noise, 2 * s->nu.objective) +
                  cpgd__colour_price(&s->along, &s->colour);
    for (size_t i = 0; i < s->nu.count; i++)
        cost += cpgd__price_at(s, i, s->nu.points + i * s->problem.coordinates);
    return cost + digits_price(s);
}
