#include "base/number.h"

#include <ctype.h>
#include <float.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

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

static const char DIGITS[] = "0123456789";

/* Leaves both `*text` and `*fields` alone if the text does not go on in this format. */
static bool take(const char **text, const char *format, struct tm *fields)
{
    struct tm found = *fields;
    const char *rest = strptime(*text, format, &found);
    if (rest) {
        *text = rest;
        *fields = found;
    }
    return rest != NULL;
}

bool date_parse(const char *text, double *days)
{
    struct tm day = {.tm_mday = 1}, clock = {0};
    double fraction = 0, unit = 1;
    if (strspn(text, DIGITS) != 4)
        return false;
    const bool has_day = take(&text, "%Y-%m-%d", &day) || take(&text, "%Y/%m/%d", &day);
    if (!has_day && !take(&text, "%Y-%m", &day) && !take(&text, "%Y/%m", &day))
        return false;
    if (has_day &&
        (take(&text, "T%H:%M", &clock) || (*text == ' ' && take(&text, " %H:%M", &clock)))) {
        if (take(&text, ":%S", &clock) && (*text == '.' || *text == ','))
            while (isdigit((unsigned char)*++text))
                fraction += (*text - '0') * (unit /= 10);
        if (!take(&text, " UTC", &clock))
            take(&text, " %z", &clock);
    }
    const int month = day.tm_mon; /* timegm carries 30 February into March */
    const long seconds = 3600L * clock.tm_hour + 60L * clock.tm_min + clock.tm_sec;
    *days = (double)timegm(&day) / 86400 + ((double)(seconds - clock.tm_gmtoff) + fraction) / 86400;
    return !*text && day.tm_mon == month;
}

bool compact_date_parse(const char *text, double *days)
{
    char spelt[] = "YYYY-MM-01 00:00:00";
    const size_t length = strspn(text, DIGITS);
    if (text[length] || length < 6 || length > 14 || length % 2 || strncmp(text, "17", 2) < 0 ||
        strncmp(text, "21", 2) > 0)
        return false;
    for (size_t i = 0; i < length; i++)
        spelt[i < 4 ? i : i + i / 2 - 1] = text[i];
    return date_parse(spelt, days);
}
