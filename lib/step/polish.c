/* A run of Newton steps. */
#include "evaluate/elimination.h"
#include "step/focus.h"
#include "step/merge.h"
#include "step/newton.h"

enum { MOST_IDLE_STEPS = 3 };

typedef struct polishing {
    newton *method;
    measure *nu, *trial;
    newton_run *run;
    int idle;     /* steps in a row that lowered neither J nor the violation */
    double least; /* violation so far */
} polishing;

static bool goes_on(const polishing *s)
{
    return s->run->steps > 0 && s->run->moved && s->idle < MOST_IDLE_STEPS;
}

static cpgd_status take_step(worker *w, polishing *s)
{
    measure *nu = s->nu;
    const double before = nu->objective;
    TRY(cpgd__check_time(w));
    TRY(cpgd__newton_step(w, s->method, nu, s->trial, s->run));
    cpgd__measure_filter(w->problem, nu, NULL);
    if (s->run->moved)
        TRY(cpgd__merge_met(w, nu, s->trial));
    const bool lower = nu->objective < before - nu->rounding;
    s->idle = lower || s->run->violation < s->least / 2 ? 0 : s->idle + 1;
    s->least = MIN(s->least, s->run->violation);
    s->run->steps--;
    return CPGD_OK;
}

/* The atoms that are set aside are a fixed part of another problem's fit. */
static cpgd_status polish_part(worker *w, const double *offset, polishing *s)
{
    const problem part = with_offset(*w->problem, offset);
    worker view = view_of(w, &part);
    TRY(cpgd__evaluate(&view, s->nu));
    do
        TRY(take_step(&view, s));
    while (goes_on(s));
    /* The others may have been disturbed. */
    s->run->moved |= s->run->violation <= s->run->target;
    return CPGD_OK;
}

/* The best amplitudes for the last masses have a J under F, and that is under the first J. */
static cpgd_status polish_physical(worker *w, newton *self, measure *nu, measure *trial,
                                   newton_run *run)
{
    elimination without;
    TRY(cpgd__eliminate(w, nu, trial, &self->physical, &without));
    TRY(cpgd__polish(&without.worker, self, &self->physical, &self->physical_trial, run));
    TRY(cpgd__evaluate(&without.worker, &self->physical));
    measure_swap(nu, trial);
    cpgd__measure_filter(w->problem, nu, NULL);
    return CPGD_OK;
}

cpgd_status cpgd__polish(worker *w, newton *self, measure *nu, measure *trial, newton_run *run)
{
    if (cpgd__can_eliminate(w, nu->count)) {
        const arena_mark mark = mark_of(w->scratch);
        const cpgd_status status = polish_physical(w, self, nu, trial, run);
        cpgd__release(w->scratch, mark);
        run->moved &= status == CPGD_OK;
        return status == INFEASIBLE ? CPGD_OK : status;
    }
    polishing s = {self, nu, trial, run, .least = INFINITY};
    for (run->moved = true; goes_on(&s);) {
        const arena_mark mark = mark_of(w->scratch);
        const double *offset = NULL;
        cpgd_status status =
            run->steps > 1 ? cpgd__focus(w, nu, run->target, &self->aside, &offset) : CPGD_OK;
        if (status == CPGD_OK)
            status = offset ? polish_part(w, offset, &s) : take_step(w, &s);
        cpgd__unfocus(w->problem, nu, &self->aside);
        cpgd__release(w->scratch, mark);
        TRY(status);
        TRY(offset ? cpgd__evaluate(w, nu) : CPGD_OK);
    }
    return CPGD_OK;
}
