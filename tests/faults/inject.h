/* Tells a story once without faults, and then again with one fault at a time. A call that fails
 * must name the cause, leave the measure's bytes alone, and succeed when it is made again. The
 * story must then reach the same answer, and hold no memory at its end.
 *
 * A fault strikes once on each path by which the library comes to an allocation or a callback.
 * CPGD_EVERY_FAULT=N in the environment lifts the limit on their number, and unless N is 0 also
 * strikes at every Nth turn. */
#ifndef CPGD_TESTS_FAULTS_INJECT_H
#define CPGD_TESTS_FAULTS_INJECT_H

#include "support/check.h"

typedef struct answer {
    double objective; /* at the optimum */
    double result;    /* whatever else the story found */
} answer;

typedef answer story(const void *setting);

/* Fails the test unless every fault is survived. At most `most` turns are tried for each kind of
 * fault and each choice: ALL is one on each path, and EACH is every single turn. */
enum { ALL = 100000, EACH };
void survive(story *tell, const void *setting, size_t most);

/* The story's solver. A callback may free it, which makes this NULL and skips later attempts. */
extern cpgd_solver *watched;
extern cpgd_outcome ending; /* for the story's calls to write to */

/* Faults strike only inside these. A loop over cpgd_step keeps the steps that it has finished.
 * Each telling of a story takes one of its choices. A check may call a bad output the
 * callback's fault, and a probe of the loss may take NaN for the edge of its domain. */
#define ATTEMPT(call) CALL_AS(0, call)
#define ATTEMPT_LOOP(call) CALL_AS(LOOP, call)
#define CHOICE(call) CALL_AS(CHOSEN, call)
#define CHOICE_LOOP(call) CALL_AS(CHOSEN | LOOP, call)
#define CHOICE_CHECK(call) CALL_AS(CHOSEN | CHECK, call)
#define CHOICE_PROBE(call) CALL_AS(CHOSEN | CHECK | PROBE, call)

enum { CHOSEN = 1, LOOP = 2, CHECK = 4, PROBE = 8 };
#define CALL_AS(manner, call)                                                                      \
    while (attempt_begin(manner, #call))                                                           \
    attempt_end(call)
bool attempt_begin(unsigned manner, const char *text);
void attempt_end(cpgd_status status);

/* For the rest of this telling, faults strike only the callback of this name. */
void aim_at(const char *callback);

/* Whether a callback of this name has aborted in any story so far. */
bool has_aborted(const char *callback);

/* Solves `watched` and frees it. Returns the optimal objective. */
double finish(void);

/* The body of a callback that does `work` and leaves out[length]. */
typedef enum output { NOTHING, HANDLE, IN_PLACE, NUMBERS, VERDICT } output;
#define SPY(name, kind, out, length, work)                                                         \
    const int code = callback_begin(name, kind) ? (work) : 0;                                      \
    return callback_end(code, out, length)
bool callback_begin(const char *name, output kind);
int callback_end(int code, double *out, size_t length);

/* The `user` of every table is a ticket, and `destroy` must hand each in once. */
void *ticket(void);
void hand_in(void *user);
bool tickets_are_in(void); /* and none too often; it starts the count afresh */

#endif
