/* Numbers and dates as text. */
#ifndef COMMAND_NUMBER_H
#define COMMAND_NUMBER_H

#include <stdbool.h>
#include <stddef.h>

enum { NUMBER_SIZE = 32 };

/* Whether all of `text` is a decimal number with this decimal mark. The result is correctly
 * rounded, and infinite if it overflows. */
bool number_parse(const char *text, char mark, double *out);

/* Writes digits that read back as exactly `value`, and returns their length. */
size_t number_format(double value, char text[NUMBER_SIZE]);

/* Whether all of `text` is an ISO 8601 date, YYYY-MM[-DD[Thh:mm[:ss[.s]][Z|+hh[:mm]]]]. The result
 * is in days since 1970 began. Slashes may stand for the hyphens. A time without a zone is UTC. */
bool date_parse(const char *text, double *days);

/* The same for YYYYMM[DD[hh[mm[ss]]]], in the years from 1700 to 2199. */
bool compact_date_parse(const char *text, double *days);

#endif
