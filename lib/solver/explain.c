/* Why there is no certificate, and which limits changed the method, in words. */
#include "solver/handle.h"

#include <stdarg.h>
#include <stdio.h>

/* Adds a sentence. */
__attribute__((format(printf, 2, 3))) static void say(char *text, const char *format, ...)
{
    size_t length = strlen(text);
    if (length && length + 1 < EXPLANATION_LENGTH)
        text[length++] = ' ';
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text + length, EXPLANATION_LENGTH - length, format, arguments);
    va_end(arguments);
}

static void explain_certificate(const cpgd_solver *solver, const worker *w, char *text)
{
    const problem *p = w->problem;
    const automatic_state *state = &solver->automatic;
    const size_t dimension = physical_manifold(p)->dimension;
    if (p->lambda == 0 && !is_constrained(p))
        say(text, "Nothing can be proved, since lambda is 0.");
    else if (solver->problem.has_kinks)
        say(text, "Nothing can be proved, since the model declares that phi has kinks.");
    else if (p->has_kinks)
        say(text, "Nothing can be proved, since atoms kept catching on kinks of phi.");
    else if (dimension > MOST_CHART_AXES)
        say(text, "Nothing can be proved in %zu dimensions; the limit is %d.", dimension,
            MOST_CHART_AXES);
    else if (cpgd__proof_kind(w) == CPGD_CERTIFICATE_NONE)
        say(text,
            "A proof would cost too much: the domain has %.3g resolution cells, and phi has %zu "
            "features.",
            resolution_cells(w), w->space->all_features);
    else if (state->certified)
        say(text, "The proof met a part of the domain where it could not resolve phi.");
    else if (solver->settings.skips_proof)
        say(text, "The proof is switched off.");
    else
        say(text, "The solve has not reached its proof.");
}

static void explain_noise(const cpgd_solver *solver, char *text)
{
    if (solver->space.phi_noise > 0 && solver->automatic.certified &&
        solver->search.gap > solver->settings.tolerance)
        say(text,
            "Phi is smooth only to %.1e of its size, as from single precision or a cut-off, which "
            "alone leaves a gap of about %.1e.",
            solver->space.phi_noise, NOISE_IN_A_GAP * solver->current.noise / solver->search.scale);
}

static void explain_method(const cpgd_solver *solver, const worker *w, char *text)
{
    const size_t atoms = solver->automatic.descended_atoms;
    if (!cpgd__has_grid(w))
        say(text, "No grid could cover the domain, so the search started from random points.");
    if (atoms && !is_second_order(w->problem))
        say(text,
            "Quasi-Newton steps replaced Newton's method, which needs a smooth phi and at most %d "
            "dimensions.",
            MOST_SECOND_ORDER_DIMENSIONS);
    else if (atoms)
        say(text,
            "Quasi-Newton steps replaced Newton's method, for which %zu coupled atoms were too "
            "many.",
            atoms);
    if ((w->space->base ? w->space->base : w->space)->is_cache_full)
        say(text,
            "The cache limit of %zu bytes was reached, so some values of phi are computed again.",
            w->space->cache_limit);
}

const char *cpgd_explanation(cpgd_solver *solver)
{
    if (!solver)
        return "There is no solver.";
    if (solver->busy)
        return "The solver is at work.";
    const automatic_state *state = &solver->automatic;
    if (state->outcome == CPGD_INFEASIBLE)
        return solver->constraints && solver->constraints->is_proof_exact
                   ? "The multipliers prove that no measure meets the constraints."
                   : "A measure that met the constraints would need more than their own mass over "
                     "the tolerance.";
    if (!solver->space.lengths || !(state->rounds || state->certified))
        return "This measure has not been searched.";
    const problem seen = problem_as_found(solver);
    const worker w = view_of(&solver->caller, &seen);
    char *text = solver->explanation;
    *text = 0;
    if (!state->certified || solver->search.certificate == CPGD_CERTIFICATE_NONE)
        explain_certificate(solver, &w, text);
    if (state->phase == FINISHED && state->unmet > solver->settings.tolerance)
        say(text, "The constraints are met only to %.1e, and could not be proved infeasible.",
            state->unmet);
    explain_noise(solver, text);
    explain_method(solver, &w, text);
    return *text ? text : "There is a certificate, and no limit changed the method.";
}
