#include "support/check.h"

#include "base/memory.h"

static void overflowing_sizes_fail_and_change_nothing(void **state)
{
    (void)state;
    double *array = NULL;
    size_t capacity = 3;
    assert_ok(ALLOCATE(array, 3));
    assert_near(array[2], 0, 0);
    array[2] = 7;
    arena scratch = {0};
    const size_t counts[] = {SIZE_MAX, SIZE_MAX / sizeof *array + 2, SIZE_MAX / 16};
    for (size_t i = 0; i < LENGTH(counts); i++) {
        assert_fails(ALLOCATE(array, counts[i]), CPGD_ERROR_MEMORY, "Out of memory");
        assert_fails(RESIZE(array, counts[i]), CPGD_ERROR_MEMORY, "Out of memory");
        assert_fails(RESERVE(array, capacity, counts[i]), CPGD_ERROR_MEMORY, "Out of memory");
        assert_null(cpgd__take(&scratch, counts[i], sizeof *array));
    }
    assert_int_equal(capacity, 3);
    assert_near(array[2], 7, 0);
    free(array);
}

static void reserving_grows_geometrically(void **state)
{
    (void)state;
    size_t *array = NULL, capacity = 0, growths = 0;
    assert_ok(ALLOCATE(array, 0));
    for (size_t i = 0; i < 10000; i++) {
        growths += i == capacity;
        assert_ok(RESERVE(array, capacity, i + 1));
        array[i] = i;
    }
    assert_in_range(growths, 1, 30);
    for (size_t i = 0; i < 10000; i++)
        assert_int_equal(array[i], i);
    free(array);
}

typedef struct block {
    arena_mark before;
    unsigned char *bytes;
    size_t size;
} block;

/* Blocks from nothing to a few chunks long come and go, each filled with its depth. */
static void live_blocks_never_overlap(void **state)
{
    (void)state;
    arena scratch = {0};
    block stack[12];
    size_t depth = 0;
    uint64_t seed = 1;
    for (int move = 0; move < 600; move++) {
        if (depth < LENGTH(stack) && uniform(&seed, 0, 1) < 0.75) {
            const size_t size = (size_t)exp2(uniform(&seed, -1, 22));
            const arena_mark before = mark_of(&scratch);
            unsigned char *bytes = cpgd__take(&scratch, size, 1);
            assert_that(bytes && (uintptr_t)bytes % 64 == 0, "a block is at %p", (void *)bytes);
            memset(bytes, (int)depth, size);
            stack[depth++] = (block){before, bytes, size};
        } else if (depth) {
            depth = (size_t)uniform(&seed, 0, (double)depth);
            cpgd__release(&scratch, stack[depth].before);
        }
        for (size_t i = 0; i < depth; i++)
            if (stack[i].size)
                assert_true(stack[i].bytes[0] == i && stack[i].bytes[stack[i].size - 1] == i);
    }
    cpgd__arena_free(&scratch);
}

static void a_repeated_pattern_reuses_its_memory(void **state)
{
    (void)state;
    const size_t sizes[] = {10, 3000000, 100, 900000, 5000000};
    void *places[2][LENGTH(sizes)];
    arena scratch = {0};
    for (size_t turn = 0; turn < 2; turn++) {
        const arena_mark mark = mark_of(&scratch);
        for (size_t i = 0; i < LENGTH(sizes); i++)
            places[turn][i] = cpgd__take(&scratch, sizes[i], 1);
        cpgd__release(&scratch, mark);
    }
    assert_memory_equal(places[0], places[1], sizeof places[0]);
    cpgd__arena_free(&scratch);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(overflowing_sizes_fail_and_change_nothing),
        cmocka_unit_test(reserving_grows_geometrically),
        cmocka_unit_test(live_blocks_never_overlap),
        cmocka_unit_test(a_repeated_pattern_reuses_its_memory),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
