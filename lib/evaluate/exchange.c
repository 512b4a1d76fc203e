#include "evaluate/exchange.h"

#include <math.h>

enum { MOST_RANKS = 1 << 20, LONGEST_SUM = 1 << 24 };

/* The places in the opening sum. Those up to LATE count ranks; the first three are in order of
 * gravity. A short payload needs no second sum. */
enum { FAILED, OUT_OF_TIME, REFUSED, PRESENT, LATE, DIGEST, PAYLOAD = DIGEST + 4, OPENING = 64 };
enum { ROOM = OPENING - PAYLOAD };

cpgd_status cpgd__team_start(team *t, size_t rank, size_t size, cpgd_sum sum, void *user)
{
    *t = (team){rank, size, sum, user, .subject = "their problems"};
    REQUIRE_POINTER(sum);
    REQUIRE(size >= 1 && size <= MOST_RANKS, "`ranks` is %zu; it must be from 1 to %d.", size,
            MOST_RANKS);
    REQUIRE(rank < size, "`rank` is %zu; it must be below `ranks`, which is %zu.", rank, size);
    return CPGD_OK;
}

void cpgd__team_expect(team *t, size_t count, const double *values)
{
    for (size_t k = 0; k < count; k++) {
        uint64_t bits;
        memcpy(&bits, values + k, sizeof bits);
        t->digest = (t->digest + bits + 1) * 0x9E3779B97F4A7C15U;
        t->digest ^= t->digest >> 29;
    }
}

static cpgd_status add_up(team *t, size_t count, double *values)
{
    for (size_t first = 0; first < count; first += LONGEST_SUM) {
        const size_t length = MIN(count - first, LONGEST_SUM);
        t->sums++;
        t->bytes += length * sizeof *values;
        const int code = t->sum(t->user, length, values + first);
        if (code)
            return FAIL(CPGD_ERROR_CALLBACK, "The sum callback returned %d.", code);
    }
    return CPGD_OK;
}

static size_t gravity(cpgd_status status)
{
    return status == EXPIRED ? OUT_OF_TIME : is_refusal(status) ? REFUSED : FAILED;
}

/* Finds the first rank whose `status` is not CPGD_OK by bisection, which needs no memory, and
 * spreads its status and message. */
static cpgd_status spread(team *t, cpgd_status status, bool everywhere)
{
    size_t low = 0;
    for (size_t high = everywhere ? 1 : t->size; high - low > 1;) {
        const size_t middle = (low + high) / 2;
        double below = status != CPGD_OK && t->rank < middle;
        TRY(add_up(t, 1, &below));
        *(below > 0 ? &high : &low) = middle;
    }
    double codes[ERROR_LENGTH] = {t->rank == low ? status : 0};
    const char *own = cpgd_last_error();
    for (size_t k = 1; t->rank == low && k < ERROR_LENGTH && own[k - 1]; k++)
        codes[k] = (unsigned char)own[k - 1];
    TRY(add_up(t, ERROR_LENGTH, codes));
    unsigned char message[ERROR_LENGTH] = {0};
    for (size_t k = 1; k < ERROR_LENGTH; k++)
        message[k - 1] = (unsigned char)fmin(fmax(codes[k], 0), UINT8_MAX);
    if (!(codes[0] >= CPGD_ERROR_ARGUMENT && codes[0] <= INFEASIBLE))
        return FAIL(CPGD_ERROR_CALLBACK, "The sum callback does not add up over the ranks.");
    status = (cpgd_status)codes[0];
    return everywhere ? FAIL(status, "%s", message) : FAIL(status, "On rank %zu: %s", low, message);
}

/* Two parts of the digest and their squares. If the sums of these are what one rank expects, their
 * variance is zero. They are small enough to add up exactly. */
static void write_digest(const team *t, double times, double *out)
{
    for (size_t k = 0; k < 2; k++) {
        const double part = (double)(t->digest >> (32 + 16 * k) & UINT16_MAX);
        out[2 * k] = times * part;
        out[2 * k + 1] = times * part * part;
    }
}

static cpgd_status judge(team *t, cpgd_status status, const double *opening)
{
    const double size = (double)t->size;
    if (opening[PRESENT] != size)
        return FAIL(CPGD_ERROR_CALLBACK, "The sum callback adds up %g ranks, not %zu.",
                    opening[PRESENT], t->size);
    t->late = opening[LATE] > 0;
    double expected[PAYLOAD - DIGEST];
    write_digest(t, size, expected);
    for (size_t k = 0; k < PAYLOAD - DIGEST && opening[FAILED] == 0; k++)
        if (opening[DIGEST + k] != expected[k])
            return FAIL(CPGD_ERROR_STATE, "The ranks differ in %s.", t->subject);
    for (size_t level = FAILED; level <= REFUSED; level++)
        if (opening[level] > 0)
            return spread(t, gravity(status) == level ? status : CPGD_OK, opening[level] == size);
    return CPGD_OK;
}

static cpgd_status exchange_buffer(team *t, cpgd_status status, size_t length)
{
    double opening[OPENING] = {[PRESENT] = 1, [LATE] = t->late};
    opening[gravity(status)] = status != CPGD_OK;
    EXPECT(t, (double)length);
    write_digest(t, 1, opening + DIGEST);
    const size_t carried = status == CPGD_OK && length <= ROOM ? length : 0;
    COPY(opening + PAYLOAD, t->buffer, carried);
    TRY(add_up(t, OPENING, opening));
    TRY(judge(t, status, opening));
    COPY(t->buffer, opening + PAYLOAD, carried);
    return add_up(t, length - carried, t->buffer);
}

cpgd_status cpgd__exchange(team *t, cpgd_status status, size_t count, const slice *slices)
{
    TRY(t->failure);
    size_t length = 0;
    for (size_t s = 0; s < count; s++)
        length += slices[s].count;
    if (status == CPGD_OK)
        status = RESERVE(t->buffer, t->capacity, MAX(length, ROOM));
    for (size_t s = 0, at = 0; s < count && status == CPGD_OK; at += slices[s++].count)
        COPY(t->buffer + at, slices[s].values, slices[s].count);
    status = exchange_buffer(t, status, length);
    for (size_t s = 0, at = 0; s < count && status == CPGD_OK; at += slices[s++].count)
        COPY(slices[s].values, t->buffer + at, slices[s].count);
    t->failure = gravity(status) == FAILED ? status : CPGD_OK;
    return status;
}

cpgd_status cpgd__team_finish(team *t, cpgd_status status)
{
    EXPECT(t, -1); /* which is no exchange's length */
    return cpgd__exchange(t, cpgd__public(status), 0, NULL);
}

cpgd_status cpgd__gather(team *t, arena *scratch, size_t count, const double *own, slice *all)
{
    SCRATCH(scratch, double, counts, t->size);
    ZERO(counts, t->size);
    counts[t->rank] = (double)count;
    TRY(cpgd__exchange(t, CPGD_OK, SLICES({counts, t->size})));
    size_t first = 0;
    all->count = 0;
    for (size_t r = 0; r < t->size; r++) {
        first = r == t->rank ? all->count : first;
        all->count += (size_t)counts[r];
    }
    TAKE(scratch, all->values, all->count);
    ZERO(all->values, all->count);
    COPY(all->values + first, own, count);
    return cpgd__exchange(t, CPGD_OK, 1, all);
}

cpgd_status cpgd__extremes(team *t, arena *scratch, double sign, size_t count, double *values)
{
    const arena_mark mark = mark_of(scratch);
    SCRATCH(scratch, double, all, size_product(t->size, count));
    ZERO(all, t->size * count);
    COPY(all + t->rank * count, values, count);
    TRY(cpgd__exchange(t, CPGD_OK, SLICES({all, t->size * count})));
    for (size_t e = 0; e < t->size * count; e++)
        values[e % count] = sign * fmin(sign * values[e % count], sign * all[e]);
    cpgd__release(scratch, mark);
    return CPGD_OK;
}
