#include "support/check.h"

#include "base/error.h"

#include <float.h>
#include <pthread.h>
#include <stdio.h>

static void *fail_elsewhere(void *was_clean)
{
    *(bool *)was_clean = strstr(cpgd_last_error(), "No call has failed");
    cpgd__set_error("There.");
    return NULL;
}

static void each_thread_has_its_own_message(void **state)
{
    (void)state;
    cpgd__set_error("Here.");
    pthread_t thread;
    bool was_clean = false;
    assert_int_equal(pthread_create(&thread, NULL, fail_elsewhere, &was_clean), 0);
    pthread_join(thread, NULL);
    assert_true(was_clean);
    assert_string_equal(cpgd_last_error(), "Here.");
}

static void a_message_may_quote_the_last_and_is_cut_to_fit(void **state)
{
    (void)state;
    cpgd__set_error("inner");
    cpgd__set_error("outer: %s", cpgd_last_error());
    assert_string_equal(cpgd_last_error(), "outer: inner");
    cpgd__set_error("%*d", 2 * ERROR_LENGTH, 1);
    assert_int_equal(strlen(cpgd_last_error()), ERROR_LENGTH - 1);
}

static void callback_codes_become_statuses(void **state)
{
    (void)state;
    assert_ok(cpgd__callback_status(0, "phi"));
    assert_fails(cpgd__callback_status(-3, "phi"), CPGD_ERROR_CALLBACK, "returned -3");
    assert_fails(cpgd__callback_status(2, "phi"), REJECTED, "rejected by phi");
    assert_int_equal(cpgd__public(REJECTED), CPGD_ERROR_CALLBACK);
}

/* The search is vectorised, so every place in every length up to a few vectors is tried. */
static void any_entry_that_is_not_finite_is_named(void **state)
{
    (void)state;
    const double faults[] = {NAN, -NAN, INFINITY, -INFINITY};
    double values[40];
    for (size_t count = 1; count <= LENGTH(values); count++) {
        for (size_t i = 0; i < count; i++)
            values[i] = DBL_MAX;
        assert_ok(cpgd__require_finite(count, values, "x"));
        for (size_t i = 0; i < count * LENGTH(faults); i++) {
            char words[64];
            const size_t place = i % count;
            values[place] = faults[i / count];
            snprintf(words, sizeof words, "`x[%zu]` is %s", place, i < 2 * count ? "NaN" : "inf");
            assert_refused(cpgd__require_finite(count, values, "x"), words);
            values[place] = -DBL_MAX;
        }
        cpgd__mark_unwritten(count, values);
        assert_fails(cpgd__check_output(count, values, "phi"), CPGD_ERROR_NUMERIC, "not written");
    }
    assert_ok(cpgd__require_finite(0, NULL, "x"));
    assert_refused(cpgd__require_finite(1, NULL, "x"), "NULL");
}

static void a_table_needs_a_credible_size(void **state)
{
    (void)state;
    const size_t sizes[] = {0, 4 * sizeof(size_t) - 1, SIZE_MAX - 7};
    size_t copy[4];
    for (size_t i = 0; i < LENGTH(sizes); i++)
        assert_refused(cpgd__copy_table(&sizes[i], sizeof copy, copy, 0), "struct_size");
    assert_refused(cpgd__copy_table(NULL, sizeof copy, copy, 0), "NULL");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_thread_has_its_own_message),
        cmocka_unit_test(a_message_may_quote_the_last_and_is_cut_to_fit),
        cmocka_unit_test(callback_codes_become_statuses),
        cmocka_unit_test(any_entry_that_is_not_finite_is_named),
        cmocka_unit_test(a_table_needs_a_credible_size),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
