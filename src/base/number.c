/* strtod and printf work in multiple precision, and on a small image would take longer than a
 * tenth of the solve. Everyday numbers need only one operation in long double. */
#include "base/number.h"

#include <float.h>
#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* A 64-bit significand holds 19 digits, and powers of ten up to the 27th, exactly. */
enum { WIDE_ENOUGH = LDBL_MANT_DIG >= 64, EXACT_DIGITS = 19, EXACT_POWER = 27 };
static const long double POWERS[EXACT_POWER + 1] = {
    1e0L,  1e1L,  1e2L,  1e3L,  1e4L,  1e5L,  1e6L,  1e7L,  1e8L,  1e9L,
    1e10L, 1e11L, 1e12L, 1e13L, 1e14L, 1e15L, 1e16L, 1e17L, 1e18L, 1e19L,
    1e20L, 1e21L, 1e22L, 1e23L, 1e24L, 1e25L, 1e26L, 1e27L};

/* digits 10^exponent, unless it is so near a tie that rounding twice could go wrong. */
static bool scale_exactly(uint64_t digits, long exponent, double *out)
{
    if (!WIDE_ENOUGH || labs(exponent) > EXACT_POWER)
        return false;
    const long double wide = exponent < 0 ? digits / POWERS[-exponent] : digits * POWERS[exponent];
    *out = (double)(wide * (1 + LDBL_EPSILON));
    return *out == (double)(wide * (1 - LDBL_EPSILON));
}

static bool is_digit(char c)
{
    return c >= '0' && c <= '9';
}

/* Moves past a run of digits, appending them to `*digits`, and returns their number. */
static long take_digits(const char **text, uint64_t *digits)
{
    const char *const start = *text, *c = start;
    uint64_t value = *digits;
    for (; is_digit(*c); c++)
        value = 10 * value + (uint64_t)(*c - '0');
    *digits = value;
    *text = c;
    return c - start;
}

static bool take(const char **text, char c)
{
    const bool found = **text == c;
    *text += found;
    return found;
}

static bool parse_slowly(const char *text, char mark, double *out)
{
    char *copy = strdup(text);
    if (!copy)
        return false;
    char *point = strchr(copy, mark);
    if (point)
        *point = '.';
    *out = strtod(copy, NULL);
    free(copy);
    return true;
}

bool number_parse(const char *text, char mark, double *out)
{
    static const char typeset_minus[] = "\u2212";
    bool negative = take(&text, '-');
    if (!negative && !take(&text, '+') && *text == *typeset_minus) {
        negative = strncmp(text, typeset_minus, strlen(typeset_minus)) == 0;
        text += negative ? strlen(typeset_minus) : 0;
    }
    const char *c = text;
    uint64_t digits = 0;
    const long whole = take_digits(&c, &digits);
    const long decimals = take(&c, mark) ? take_digits(&c, &digits) : 0;
    long exponent = 0;
    if (take(&c, 'e') || take(&c, 'E')) {
        if (!is_digit(c[*c == '-' || *c == '+']))
            return false;
        char *end;
        exponent = (long)fmax(-1e6, fmin(1e6, (double)strtol(c, &end, 10)));
        c = end;
    }
    if (*c || whole + decimals == 0)
        return false;
    const bool exact =
        whole + decimals <= EXACT_DIGITS && scale_exactly(digits, exponent - decimals, out);
    if (!exact && !parse_slowly(text, mark, out))
        return false;
    *out = negative ? -*out : *out;
    return true;
}

/* digits 10^-decimals in fixed notation, without trailing zeros. */
static size_t format_fixed(bool negative, uint64_t digits, long decimals, char *text)
{
    for (; decimals > 0 && digits % 10 == 0; decimals--)
        digits /= 10;
    char reversed[NUMBER_SIZE];
    size_t length = 0;
    for (long place = 0; digits > 0 || place <= decimals; place++, digits /= 10) {
        if (place == decimals && place > 0)
            reversed[length++] = '.';
        reversed[length++] = (char)('0' + digits % 10);
    }
    if (negative)
        reversed[length++] = '-';
    for (size_t i = 0; i < length; i++)
        text[i] = reversed[length - 1 - i];
    text[length] = '\0';
    return length;
}

/* 17 digits always read back; 15 are tried first so that 0.1 stays 0.1. */
size_t number_format(double value, char text[NUMBER_SIZE])
{
    const double size = fabs(value);
    if (!WIDE_ENOUGH || !(size >= 1e-4 && size < 1e15)) {
        const int length = snprintf(text, NUMBER_SIZE, "%.15g", value);
        return (size_t)(strtod(text, NULL) == value ? length
                                                    : snprintf(text, NUMBER_SIZE, "%.17g", value));
    }
    long decimals = 21;
    while (size * POWERS[decimals] >= POWERS[17])
        decimals--;
    const uint64_t digits = (uint64_t)llrintl(size * POWERS[decimals]), fewer = (digits + 50) / 100;
    double back;
    if (scale_exactly(fewer, 2 - decimals, &back) && back == size)
        return format_fixed(value < 0, fewer, decimals - 2, text);
    return format_fixed(value < 0, digits, decimals, text);
}

/* Moves past exactly `width` digits, whose value is at most `most`. */
static bool take_field(const char **text, int width, int most, int *out)
{
    for (*out = 0; width > 0 && is_digit(**text); width--)
        *out = 10 * *out + (*(*text)++ - '0');
    return width == 0 && *out <= most;
}

/* Years are counted from March, which puts the leap day last. */
static long day_number(long year, long month, long day)
{
    year += 400 - (month <= 2);
    return 365 * year + year / 4 - year / 100 + year / 400 + (153 * ((month + 9) % 12) + 2) / 5 +
           day;
}

static bool take_time(const char **text, double *seconds)
{
    int hour, minute, second = 0;
    if (!take_field(text, 2, 24, &hour) || !take(text, ':') || !take_field(text, 2, 59, &minute) ||
        (take(text, ':') && !take_field(text, 2, 60, &second)))
        return false;
    *seconds = 3600.0 * hour + 60.0 * minute + second;
    if (take(text, '.') || take(text, ',')) {
        uint64_t digits = 0;
        const long decimals = take_digits(text, &digits);
        if (decimals > EXACT_DIGITS)
            return false;
        *seconds += (double)(digits / POWERS[decimals]);
    }
    take(text, ' ');
    const bool west = take(text, '-');
    if (!west && !take(text, '+')) {
        *text += strcmp(*text, "UTC") == 0 ? 3 : **text == 'Z';
        return true;
    }
    minute = 0;
    if (!take_field(text, 2, 23, &hour) ||
        ((take(text, ':') || **text) && !take_field(text, 2, 59, &minute)))
        return false;
    *seconds += (west ? 60.0 : -60.0) * (60 * hour + minute);
    return true;
}

bool date_parse(const char *text, double *days)
{
    int year, month, day;
    if (!take_field(&text, 4, 9999, &year))
        return false;
    const char mark = *text == '/' ? '/' : '-';
    if (!take(&text, mark) || !take_field(&text, 2, 12, &month) || !take(&text, mark) ||
        !take_field(&text, 2, 31, &day))
        return false;
    const long number = day_number(year, month, day);
    if (month == 0 || day == 0 || number >= day_number(year + month / 12, month % 12 + 1, 1))
        return false;
    double seconds = 0;
    if ((take(&text, 'T') || take(&text, ' ')) && !take_time(&text, &seconds))
        return false;
    *days = (double)(number - day_number(1970, 1, 1)) + seconds / 86400;
    return *text == '\0';
}
