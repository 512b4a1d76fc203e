#include "faults/inject.h"

#include "base/memory.h"

#include <time.h>

typedef enum fault {
    NO_FAULT,
    NO_MEMORY,
    NO_SCRATCH,
    REJECT,
    ABORT,
    NOT_A_NUMBER,
    UNWRITTEN,
    REENTER,
    FREE_SOLVER,
    CANCEL,
    FAULTS
} fault;

#define BIT(kind) (1U << (kind))
enum {
    MEDDLING = BIT(REENTER) | BIT(FREE_SOLVER),
    ANY_CALLBACK = MEDDLING | BIT(REJECT) | BIT(ABORT),
    MOST_TURNS = 1 << 16,
    MOST_NUMBERS = 1 << 12
};

static const struct {
    const char *name;
    cpgd_status status; /* of the call that it strikes */
} faults[FAULTS] = {{"no fault", CPGD_OK},
                    {"no memory", CPGD_ERROR_MEMORY},
                    {"no scratch", CPGD_ERROR_MEMORY},
                    {"rejection", CPGD_ERROR_CALLBACK},
                    {"abort", CPGD_ERROR_CALLBACK},
                    {"NaN", CPGD_ERROR_NUMERIC},
                    {"no output", CPGD_ERROR_NUMERIC},
                    {"re-entry", CPGD_OK},
                    {"freeing", CPGD_ERROR_STATE},
                    {"cancellation", CPGD_OK}};

typedef struct snapshot {
    size_t count;
    double points[MOST_NUMBERS], masses[MOST_NUMBERS];
} snapshot;

/* One telling of a story. */
static struct telling {
    fault fault;
    size_t turn, choice, choices;
    atomic_size_t turns[FAULTS];
    const char *call, *culprit; /* the attempt, and what its message must name once it is struck */
    const char *aim;
    unsigned manner;
    bool armed, done, struck, freed, avoided;
} now;

static uintptr_t paths[FAULTS][MOST_TURNS];
static snapshot before, after;
static const char *aborted[64];
static size_t aborted_count;
static atomic_long blocks, tickets, complaints;
static _Thread_local fault due;        /* in the callback that is running */
static _Thread_local bool in_callback; /* whose own allocations are not the library's */

cpgd_solver *watched;
cpgd_outcome ending;

static void expect(bool condition, const char *trouble)
{
    if (!condition && complaints++ < 40)
        print_error("%s, after %s at turn %zu of %s (%s): %s\n", trouble, faults[now.fault].name,
                    now.turn, now.call, now.culprit ? now.culprit : "-", cpgd_last_error());
}

/* The return address and the depth of the stack tell one path from another. */
#define PATH                                                                                       \
    ((uintptr_t)__builtin_return_address(0) + 1000003 * (uintptr_t)__builtin_frame_address(0))

static fault strike(unsigned kinds, const char *culprit, uintptr_t path)
{
    if (!now.armed || in_callback || (now.aim && strcmp(now.aim, culprit) != 0))
        return NO_FAULT;
    for (fault kind = NO_MEMORY; kind < FAULTS; kind++) {
        if (!(kinds & BIT(kind)))
            continue;
        const size_t turn = now.turns[kind]++;
        if (now.fault == NO_FAULT && turn < MOST_TURNS)
            paths[kind][turn] = path;
        if (kind == now.fault && turn == now.turn) {
            now.struck = true;
            now.culprit = kind == FREE_SOLVER ? "freed" : culprit;
            return kind;
        }
    }
    return NO_FAULT;
}

void *__real_malloc(size_t size), *__wrap_malloc(size_t size);
void *__real_calloc(size_t count, size_t size), *__wrap_calloc(size_t count, size_t size);
void *__real_realloc(void *old, size_t size), *__wrap_realloc(void *old, size_t size);
void __real_free(void *memory), __wrap_free(void *memory);
void *__real_cpgd__take(arena *scratch, size_t count, size_t size);
void *__wrap_cpgd__take(arena *scratch, size_t count, size_t size);

static bool grant(uintptr_t path, bool is_new)
{
    const bool granted = !strike(BIT(NO_MEMORY), "Out of memory", path);
    blocks += granted && is_new;
    return granted;
}

void *__wrap_malloc(size_t size)
{
    return grant(PATH, true) ? __real_malloc(size) : NULL;
}

void *__wrap_calloc(size_t count, size_t size)
{
    return grant(PATH + size * count, true) ? __real_calloc(count, size) : NULL;
}

void *__wrap_realloc(void *old, size_t size)
{
    return grant(PATH + size, !old) ? __real_realloc(old, size) : NULL;
}

void __wrap_free(void *memory)
{
    blocks -= memory != NULL;
    __real_free(memory);
}

void *__wrap_cpgd__take(arena *scratch, size_t count, size_t size)
{
    const bool refused = strike(BIT(NO_SCRATCH), "Out of memory", PATH);
    return __real_cpgd__take(scratch, refused ? SIZE_MAX : count, size);
}

static void reenter(bool may_read)
{
    double number;
    cpgd_outcome outcome;
    const cpgd_status answers[] = {cpgd_solve(watched, &outcome),
                                   cpgd_step_conic(watched, 1, 1),
                                   cpgd_objective(watched, &number),
                                   cpgd_gap(watched, &number, NULL),
                                   cpgd_set_lambda(watched, 7),
                                   cpgd_set_particles(watched, 0, NULL, NULL),
                                   cpgd_set_terms(watched, 0, NULL, NULL, NULL),
                                   cpgd_add_offsets(watched, 1, NULL),
                                   cpgd_set_pool(watched, NULL),
                                   cpgd_set_cache_limit(watched, 0),
                                   cpgd_start_random(watched, 3, 1),
                                   cpgd_prune(watched, 0.9),
                                   cpgd_largest_lambda(watched, &number),
                                   cpgd_solve_path(watched, 2, 0.5, NULL, NULL, &outcome),
                                   cpgd_check_problem(watched)};
    for (size_t i = 0; i < LENGTH(answers); i++)
        expect(answers[i] == CPGD_ERROR_STATE, "A callback got into the solver");
    expect(cpgd_get_particles(watched, MOST_NUMBERS, NULL, after.masses) ==
               (may_read ? CPGD_OK : CPGD_ERROR_STATE),
           "The wrong callbacks read the particles");
}

bool callback_begin(const char *name, output kind)
{
    static const unsigned kinds[] = {[NOTHING] = ANY_CALLBACK,
                                     [HANDLE] = ANY_CALLBACK | BIT(UNWRITTEN),
                                     [IN_PLACE] = ANY_CALLBACK | BIT(NOT_A_NUMBER),
                                     [NUMBERS] = ANY_CALLBACK | BIT(NOT_A_NUMBER) | BIT(UNWRITTEN),
                                     [VERDICT] = MEDDLING | BIT(CANCEL)};
    due = strike(kinds[kind] & (watched ? ~0U : ~(unsigned)MEDDLING), name, PATH);
    in_callback = true;
    if (due == ABORT && !has_aborted(name))
        aborted[aborted_count++] = name;
    if (due == REENTER)
        reenter(kind == VERDICT);
    if (due == FREE_SOLVER)
        cpgd_solver_free(watched);
    return due != REJECT && due != ABORT && due != UNWRITTEN;
}

int callback_end(int code, double *out, size_t length)
{
    in_callback = false;
    if (due == NOT_A_NUMBER)
        out[now.turn % length] = NAN;
    return due == ABORT ? -3 : due == REJECT || due == CANCEL ? 2 : code;
}

void aim_at(const char *callback)
{
    now.aim = callback;
}

bool has_aborted(const char *callback)
{
    for (size_t i = 0; i < aborted_count; i++)
        if (strcmp(aborted[i], callback) == 0)
            return true;
    return false;
}

void *ticket(void)
{
    tickets++;
    return &tickets;
}

void hand_in(void *user)
{
    assert_ptr_equal(user, &tickets);
    tickets--;
}

bool tickets_are_in(void)
{
    return atomic_exchange(&tickets, 0) == 0;
}

static void photograph(snapshot *shot)
{
    memset(shot->points, 0, MIN(3 * cpgd_particle_count(watched), MOST_NUMBERS) * sizeof(double));
    shot->count = cpgd_particle_count(watched);
    if (watched)
        assert_ok(cpgd_get_particles(watched, MOST_NUMBERS / 3, shot->points, shot->masses));
}

static bool is_unchanged(void)
{
    photograph(&after);
    return after.count == before.count &&
           memcmp(after.points, before.points, 3 * after.count * sizeof(double)) == 0 &&
           memcmp(after.masses, before.masses, after.count * sizeof(double)) == 0;
}

bool attempt_begin(unsigned manner, const char *text)
{
    const bool again = now.struck, done = now.done;
    now.done = now.struck = false;
    if (done || (!again && (manner & CHOSEN) && now.choices++ != now.choice) || now.freed)
        return false;
    photograph(&before);
    now.call = text;
    now.manner = manner;
    now.armed = true;
    return true;
}

void attempt_end(cpgd_status status)
{
    now.armed = false;
    now.done = status == CPGD_OK || !now.struck;
    const cpgd_status wanted = now.struck ? faults[now.fault].status : CPGD_OK;
    const bool refusal =
        now.fault == REJECT || (wanted == CPGD_ERROR_NUMERIC && (now.manner & PROBE));
    const bool blamed =
        wanted == CPGD_ERROR_NUMERIC && (now.manner & CHECK) && status == CPGD_ERROR_CALLBACK;
    expect(status == wanted || blamed || (refusal && status == CPGD_OK),
           status == CPGD_OK ? "The fault went unnoticed" : "The status is wrong");
    now.avoided |= now.struck && refusal && status == CPGD_OK && (now.manner & LOOP);
    if (now.struck && now.fault == FREE_SOLVER) {
        watched = NULL;
        now.freed = true;
    }
    if (now.struck && now.fault == CANCEL) {
        expect(ending == CPGD_CANCELLED || ending == CPGD_OPTIMAL || ending == CPGD_INFEASIBLE,
               "It was not cancelled");
        now.done = false;
    }
    if (status == CPGD_OK || !now.struck)
        return;
    expect(strstr(cpgd_last_error(), now.culprit), "The message does not name the cause");
    expect(now.freed || (now.manner & LOOP) || is_unchanged(), "The measure changed");
}

double finish(void)
{
    double objective = NAN;
    if (watched)
        expect(cpgd_solve(watched, &ending) == CPGD_OK && ending == CPGD_OPTIMAL &&
                   cpgd_objective(watched, &objective) == CPGD_OK,
               "It did not go on to an optimum");
    cpgd_solver_free(watched);
    watched = NULL;
    return objective;
}

static answer tell_with(story *tell, const void *setting, size_t choice, fault kind, size_t turn)
{
    const long held = blocks;
    now = (struct telling){.fault = kind, .turn = turn, .choice = choice};
    watched = NULL;
    const answer told = tell(setting);
    expect(blocks == held, "Memory leaked");
    expect(tickets_are_in(), "`destroy` was not called exactly once");
    return told;
}

static bool is_near(double value, double wanted, double tolerance)
{
    return value == wanted || fabs(value - wanted) <= tolerance * fabs(wanted);
}

/* Moves the turns to try to the front of `path`, and returns their number. */
static size_t choose_turns(size_t count, uintptr_t *path, size_t every)
{
    static uintptr_t seen[MOST_TURNS];
    size_t chosen = 0;
    for (size_t turn = 0; turn < MIN(count, MOST_TURNS); turn++) {
        size_t k = 0;
        while (k < chosen && seen[k] != path[turn])
            k++;
        if (k == chosen || (every && turn % every == 0)) {
            seen[chosen] = path[turn];
            path[chosen++] = turn;
        }
    }
    return chosen;
}

void survive(story *tell, const void *setting, size_t most)
{
    const char *wish = getenv("CPGD_EVERY_FAULT");
    const size_t every = wish ? strtoul(wish, NULL, 10) : most == EACH;
    size_t tried = 0, choice = 0;
    const clock_t start = clock();
    complaints = 0;
    do {
        const answer right = tell_with(tell, setting, choice, NO_FAULT, 0);
        size_t counts[FAULTS];
        for (fault kind = NO_MEMORY; kind < FAULTS; kind++)
            counts[kind] = choose_turns(now.turns[kind], paths[kind], kind == CANCEL ? 1 : every);
        for (fault kind = NO_MEMORY; kind < FAULTS; kind++) {
            const size_t stride = wish ? 1 : MAX(divide_up(counts[kind], most), 1);
            for (size_t k = (choice + kind) * stride / 3 % stride; k < counts[kind];
                 k += stride, tried++) {
                const answer told = tell_with(tell, setting, choice, kind, paths[kind][k]);
                expect(now.freed || is_near(told.objective, right.objective, 1e-5),
                       "The optimum is wrong");
                /* A point that is rejected may be gone round, and an estimate then differs. */
                expect(now.freed || now.avoided || is_near(told.result, right.result, 1e-2),
                       "The result is wrong");
            }
        }
    } while (++choice < now.choices);
    print_message("%zu faults in %.2f s\n", tried, (double)(clock() - start) / CLOCKS_PER_SEC);
    assert_true(tried > 0);
    assert_int_equal(complaints, 0);
}
