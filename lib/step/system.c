#include "step/system.h"

#include "evaluate/interaction.h"
#include "evaluate/terms.h"
#include "simd/dense.h"

/* An unknown is held by a diagonal entry so much larger than its own that nothing else counts. The
 * factor's pattern then stays as it is. */
static const double hold = 1e24;

cpgd_status cpgd__system_build(worker *w, const measure *nu, const double *variation,
                               double accuracy, newton_system *s)
{
    const size_t d = w->problem->dimension, q = d + 1, atoms = s->at.count;
    const block_matrix *k = s->matrix;
    TRY(cpgd__interaction(w, nu, &s->at, accuracy, s->matrix));
    s->width = q;
    s->length = k->nodes * q;
    for (s->pair_end = atoms; s->pair_end < k->count && k->pairs[2 * s->pair_end] < atoms;)
        s->pair_end++;
    TAKE(w->scratch, s->gradient, s->length);
    TAKE(w->scratch, s->step, s->length);
    ZERO(s->gradient, s->length);
    for (size_t i = 0; i < atoms; i++) {
        s->gradient[i * q] = variation[i];
        COPY(s->gradient + i * q + 1, s->at.slopes + i * d, d);
    }
    return w->problem->terms ? cpgd__terms_transpose(w, nu->g, s->gradient + atoms * q) : CPGD_OK;
}

cpgd_status cpgd__plan_factor(worker *w, const block_matrix *matrix, size_t hubs, cholesky *out)
{
    TRY(cpgd__check_time(w));
    TRY(cpgd__cholesky_plan(w->scratch, matrix, hubs, out));
    out->watch = cpgd__watch(w);
    return cpgd__check_time(w);
}

cpgd_status cpgd__system_plan(worker *w, newton_system *s)
{
    TAKE(w->scratch, s->held, s->at.count * s->width);
    TAKE(w->scratch, s->ridge, s->at.count * s->width);
    if (w->problem->total_mass > 0)
        TAKE(w->scratch, s->response, s->length);
    return cpgd__plan_factor(w, s->matrix, s->matrix->nodes - s->at.count, &s->factor);
}

double cpgd__system_balance(const newton_system *s, double *x)
{
    double change = 0, give = 0;
    for (size_t e = 0; s->response && e < s->at.count * s->width; e += s->width) {
        change += x[e];
        give += s->response[e];
    }
    if (!(give > 0))
        return 0;
    DENSE->add_scaled(s->length, -change / give, s->response, x);
    return change / give;
}

static cpgd_status find_response(newton_system *s)
{
    const size_t unknowns = s->at.count * s->width;
    for (size_t e = 0; e < s->length; e++)
        s->response[e] = e < unknowns && e % s->width == 0 && isnan(s->held[e]);
    TRY(cpgd__cholesky_apply(&s->factor, s->response));
    for (size_t e = 0; e < unknowns; e++)
        s->response[e] = isnan(s->held[e]) ? s->response[e] : 0;
    return CPGD_OK;
}

cpgd_status cpgd__system_solve(newton_system *s)
{
    const size_t q = s->width;
    for (size_t e = 0; e < s->length; e++)
        s->step[e] = -s->gradient[e];
    for (size_t i = 0, e = 0; i < s->at.count; i++)
        for (size_t a = 0; a < q; a++, e++) {
            const bool is_free = isnan(s->held[e]);
            const double added = is_free ? s->ridge[e] : hold * system_block(s, i)[a * q + a];
            if (s->factor.diagonal[e] != added)
                cholesky_touch(&s->factor, i);
            s->factor.diagonal[e] = added;
            s->step[e] = is_free ? s->step[e] : s->held[e] * added;
        }
    TRY(cpgd__cholesky_apply(&s->factor, s->step));
    for (size_t e = 0; e < s->at.count * q; e++)
        s->step[e] = isnan(s->held[e]) ? s->step[e] : s->held[e];
    TRY(s->response ? find_response(s) : CPGD_OK);
    s->multiplier = cpgd__system_balance(s, s->step);
    return CPGD_OK;
}

void cpgd__system_move(const problem *p, const newton_system *s, size_t i, const double *step,
                       double mass, double longest, double *move)
{
    const double divisor = MAX(mass, short_norm(p->dimension, step + 1) / longest);
    cpgd__local_vector(p, &s->at, i, step + 1, move);
    for (size_t k = 0; k < p->coordinates; k++)
        move[k] = divisor > 0 ? move[k] / divisor : 0;
}
