/* The command's fast conversions against the C library's. */
#include "support/check.h"

#include "base/number.h"

#include <stdio.h>
#include <time.h>

static void assert_parses_as_strtod(const char *text)
{
    double value = NAN;
    assert_that(number_parse(text, '.', &value) && value == strtod(text, NULL), "%s gives %.17g",
                text, value);
}

static double any_size(uint64_t *seed)
{
    return normal(seed) * pow(10, uniform(seed, -25, 25));
}

static void parsing_rounds_correctly(void **state)
{
    (void)state;
    uint64_t seed = 1;
    char text[64];
    for (int i = 0; i < 40000; i++) {
        const double value = any_size(&seed);
        snprintf(text, sizeof text, "%.*g", 1 + i % 22, value);
        assert_parses_as_strtod(text);
        /* Next to a tie between two doubles, where rounding twice goes wrong. */
        snprintf(text, sizeof text, "%.19Lg", ((long double)value + nextafter(value, 0)) / 2);
        assert_parses_as_strtod(text);
    }
    const char *const edges[] = {"9007199254740993",        "1e23", "5e-324", "1e999",
                                 "1e-99999999999999999999", "+.5",  "5.",     "-0",
                                 "18446744073709551616"};
    for (size_t i = 0; i < LENGTH(edges); i++)
        assert_parses_as_strtod(edges[i]);
}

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

static void formatting_reads_back(void **state)
{
    (void)state;
    uint64_t seed = 2;
    char text[NUMBER_SIZE];
    for (int i = 0; i < 60000; i++) {
        const double power = pow(10, i / 3 % 24 - 6);
        const double value = i >= 72 ? any_size(&seed) : nextafter(power, i % 3 * power);
        const size_t length = number_format(value, text);
        assert_that(length == strlen(text) && strtod(text, NULL) == value, "%.17g gives %s", value,
                    text);
    }
    const char *const short_ones[] = {"0", "1", "-0.1", "100", "0.00025", "123456.789", "1e+20"};
    for (size_t i = 0; i < LENGTH(short_ones); i++) {
        number_format(strtod(short_ones[i], NULL), text);
        assert_string_equal(text, short_ones[i]);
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
    const char *const others[] = {"2023-02-29", "1900-02-29", "2024-04-31",       "2024-00-10",
                                  "2024-1-1",   "01/02/2024", "2024-01-01T25:00", "2024-01-01x"};
    for (size_t i = 0; i < LENGTH(others); i++)
        assert_that(!date_parse(others[i], &days), "'%s' was accepted", others[i]);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(parsing_rounds_correctly), cmocka_unit_test(only_plain_numbers_parse),
        cmocka_unit_test(formatting_reads_back), cmocka_unit_test(dates_agree_with_gmtime)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
