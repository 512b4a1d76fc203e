#include "base/number.h"

#include <ctype.h>
#include <float.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { LONGEST_NUMBER = 511 }; /* "%f" writes the largest double in 317 characters */

/* strtod gets a copy with a point for the mark, and none of the letters of "nan" or "0x1p3". */
bool number_parse(const char *text, char mark, double *out)
{
    static const char typeset_minus[] = "\u2212";
    char plain[LONGEST_NUMBER + 1], *end;
    size_t length = 0;
    if (strncmp(text, typeset_minus, strlen(typeset_minus)) == 0) {
        plain[length++] = '-';
        text += strlen(typeset_minus);
    }
    for (; *text; text++) {
        if (length == LONGEST_NUMBER ||
            !(isdigit((unsigned char)*text) || *text == mark || strchr("+-eE", *text)))
            return false;
        plain[length++] = (char)(*text == mark ? '.' : *text);
    }
    plain[length] = '\0';
    *out = strtod(plain, &end);
    return length > 0 && !*end;
}

/* 17 digits always read back; fewer are tried first so that 0.1 stays 0.1. */
size_t number_format(double value, char text[NUMBER_SIZE])
{
    for (int digits = DBL_DIG;; digits++) {
        const int length = snprintf(text, NUMBER_SIZE, "%.*g", digits, value);
        if (digits == DBL_DECIMAL_DIG || strtod(text, NULL) == value)
            return (size_t)length;
    }
}

static bool take(const char **text, char c)
{
    const bool found = **text == c;
    *text += found;
    return found;
}

/* Moves past exactly `width` digits, whose value is at most `most`. */
static bool take_field(const char **text, int width, int most, int *out)
{
    for (*out = 0; width > 0 && isdigit((unsigned char)**text); width--)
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
        double unit = 1;
        for (int digit; take_field(text, 1, 9, &digit);)
            *seconds += digit * (unit /= 10);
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
