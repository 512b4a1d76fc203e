#include "job/mixture/mixture.h"

#include <math.h>

enum {
    FEW_SAMPLES = 24,    /* are sorted sooner by insertion */
    MOST_BUCKETS = 1024, /* so that the ends of all stay in the cache */
    MOST_DEPTH = 4       /* samples that still share a bucket are too uneven for buckets */
};

static int by_peak(const void *first, const void *second)
{
    const observation *a = first, *b = second;
    if (a->peak != b->peak)
        return a->peak < b->peak ? -1 : 1;
    return (a->scale > b->scale) - (a->scale < b->scale);
}

static void insertion_sort(size_t count, observation *samples)
{
    for (size_t k = 1; k < count; k++) {
        const observation moving = samples[k];
        size_t place = k;
        for (; place > 0 && by_peak(samples + place - 1, &moving) > 0; place--)
            samples[place] = samples[place - 1];
        samples[place] = moving;
    }
}

/* Deals the samples into buckets by value, and those again up to `depth` times. qsort alone would
 * take a quarter of a whole solve. */
static cpgd_status bucket_sort(arena *scratch, size_t count, observation *samples, int depth)
{
    if (count <= FEW_SAMPLES) {
        insertion_sort(count, samples);
        return CPGD_OK;
    }
    double lowest = samples->peak, highest = lowest;
    bool sorted = true;
    for (size_t k = 1; k < count; k++) {
        lowest = MIN(lowest, samples[k].peak);
        highest = MAX(highest, samples[k].peak);
        sorted = sorted && by_peak(samples + k - 1, samples + k) <= 0;
    }
    const size_t buckets = MIN(count, MOST_BUCKETS);
    const double rate = (double)(buckets - 1) / (highest - lowest);
    if (sorted || !depth || !isfinite(rate)) {
        qsort(samples, sorted ? 0 : count, sizeof *samples, by_peak);
        return CPGD_OK;
    }
    const arena_mark mark = mark_of(scratch);
    SCRATCH(scratch, size_t, ends, buckets + 1);
    const arena_mark dealing = mark_of(scratch);
    SCRATCH(scratch, observation, copy, count);
    ZERO(ends, buckets + 1);
    COPY(copy, samples, count);
    for (size_t k = 0; k < count; k++)
        ends[(size_t)((copy[k].peak - lowest) * rate) + 1]++;
    for (size_t b = 1; b < buckets; b++)
        ends[b] += ends[b - 1];
    for (size_t k = 0; k < count; k++)
        samples[ends[(size_t)((copy[k].peak - lowest) * rate)]++] = copy[k];
    cpgd__release(scratch, dealing);
    for (size_t b = 0, first = 0; b < buckets; first = ends[b++])
        TRY(bucket_sort(scratch, ends[b] - first, samples + first, depth - 1));
    cpgd__release(scratch, mark);
    return CPGD_OK;
}

cpgd_status cpgd__mixture_sort(mixture_problem *problem)
{
    observation *samples = problem->samples;
    arena scratch = {0};
    const cpgd_status status = bucket_sort(&scratch, problem->count, samples, MOST_DEPTH);
    cpgd__arena_free(&scratch);
    TRY(status);
    size_t kept = 1;
    for (size_t k = 1; k < problem->count; k++)
        if (by_peak(samples + kept - 1, samples + k) == 0)
            samples[kept - 1].count += samples[k].count;
        else
            samples[kept++] = samples[k];
    problem->count = kept;
    return CPGD_OK;
}

enum { CLASSES = 32 }; /* of widths, each two octaves wide */

static size_t class_of(family kind, const observation *sample, double narrowest)
{
    const size_t octave = (size_t)ilogb(cpgd__family_width(kind, sample) / narrowest);
    return MIN(octave / 2, CLASSES - 1);
}

cpgd_status cpgd__mixture_arrange(family kind, mixture_problem *problem)
{
    const observation *samples = problem->samples;
    const double narrowest = cpgd__family_narrowest(kind, problem->count, samples);
    size_t starts[CLASSES + 1] = {0};
    for (size_t k = 0; k < problem->count; k++)
        starts[class_of(kind, samples + k, narrowest) + 1]++;
    if (starts[1] == problem->count) {
        problem->features = problem->samples;
        return CPGD_OK;
    }
    TRY(ALLOCATE(problem->features, problem->count));
    for (size_t c = 1; c < CLASSES; c++)
        starts[c] += starts[c - 1];
    for (size_t k = 0; k < problem->count; k++)
        problem->features[starts[class_of(kind, samples + k, narrowest)]++] = samples[k];
    return CPGD_OK;
}
