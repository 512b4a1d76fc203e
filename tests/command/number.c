/* Which texts are numbers and dates, and how numbers are written. */
#include "support/check.h"

#include "base/number.h"

#include <time.h>

static void only_plain_numbers_parse(void **state)
{
    (void)state;
    const char *const others[] = {"",    "-",   ".",   "e5",    "1e",    "1e+", "1e 5", "0x10",
                                  "nan", "inf", "1,5", "1.2.3", "1 000", "--1", "5-"};
    double value;
    for (size_t i = 0; i < LENGTH(others); i++)
        assert_that(!number_parse(others[i], '.', &value), "'%s' was accepted", others[i]);
    assert_true(number_parse("\u22121,5e2", ',', &value) && value == -150);
    assert_true(number_parse("0,100000000000000000000000", ',', &value) && value == 0.1);
}

static void numbers_are_written_with_the_digits_that_they_need(void **state)
{
    (void)state;
    const char *const texts[] = {"0",
                                 "-0.1",
                                 "100",
                                 "1e+20",
                                 "0.7999999999999999",
                                 "0.30000000000000004",
                                 "-2.2250738585072014e-308"};
    for (size_t i = 0; i < LENGTH(texts); i++) {
        char text[NUMBER_SIZE];
        assert_int_equal(number_format(strtod(texts[i], NULL), text), strlen(texts[i]));
        assert_string_equal(text, texts[i]);
    }
}

static void dates_agree_with_gmtime(void **state)
{
    (void)state;
    uint64_t seed = 3;
    double days;
    for (int i = 0; i < 5000; i++) {
        const time_t time = (time_t)uniform(&seed, -2e9, 2e9);
        char text[64];
        strftime(text, sizeof text, "%Y-%m-%dT%H:%M:%SZ", gmtime(&time));
        assert_true(date_parse(text, &days));
        assert_near(86400 * days, (double)time, 1e-5);
    }
    assert_true(date_parse("1970-01-02 05:30:00.5+05:30", &days));
    assert_near(days, 1 + 0.5 / 86400, 1e-14);
    assert_true(date_parse("1970-02", &days) && days == 31);
    assert_true(compact_date_parse("197002", &days) && days == 31);
    assert_true(compact_date_parse("19700203", &days) && days == 33);
    assert_true(compact_date_parse("19700203180000", &days) && days == 33.75);
    assert_false(compact_date_parse("19700230", &days) || compact_date_parse("1970021", &days));
    const char *const others[] = {"2023-02-29", "1900-02-29", "2024-04-31",       "2024-00-10",
                                  "2024-13",    "01/02/2024", "2024-01-01T25:00", "2024-01-01x"};
    for (size_t i = 0; i < LENGTH(others); i++)
        assert_that(!date_parse(others[i], &days), "'%s' was accepted", others[i]);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(only_plain_numbers_parse),
        cmocka_unit_test(numbers_are_written_with_the_digits_that_they_need),
        cmocka_unit_test(dates_agree_with_gmtime)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
