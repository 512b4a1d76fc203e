/* The table reader, through to the values of a series with every kind of column. */
#include "fuzz.h"

#include "base/message.h"
#include "table/roles.h"

#include <math.h>

/* The file's size picks the options, so that an input is a plain table that the command takes. */
void fuzz_file(const char *path, size_t size)
{
    static const char *const separators[11] = {"space", ";"}, *const marks[13] = {"comma", "point"};
    const table_options given = {separators[size % LENGTH(separators)], marks[size % LENGTH(marks)],
                                 size % 16 < 3 ? size % 16 : NOT_GIVEN};
    role roles[] = {{"time", "t date", size % 7 ? NULL : "2", .kind = ROLE_TIMES},
                    {"value", "y mag*", .kind = ROLE_NUMBERS},
                    {"error", ERROR_ALIASES, .kind = ROLE_ERRORS, .optional = true},
                    {"group", "band", size % 5 ? NULL : "1", ROLE_LABELS, .optional = true}};
    const size_t first = size % 3 == 0, count = LENGTH(roles) - first;
    input in = input_open(path);
    table source = table_read(&in, &given);
    INSIST(source.rows >= 1 && source.columns >= 1);
    roles_assign(&source, count, roles + first);
    roles_read(&source, count, roles + first);
    for (const role *part = roles + first; part < roles + LENGTH(roles); part++)
        for (size_t row = 0; part->values && row < source.rows; row++)
            INSIST(isfinite(part->values[row]));
    roles_free(count, roles + first);
    table_free(&source);
}
