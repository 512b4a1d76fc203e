/* Prints the series that the table reader finds, so that it can be tested without a solve. */
#include "base/message.h"
#include "base/output.h"
#include "table/roles.h"

int main(int argc, const char **argv)
{
    role roles[] = {{.name = "time", .aliases = "t t_* time* date*", .kind = ROLE_TIMES},
                    {.name = "value"},
                    {.name = "error", .aliases = "*err*", .optional = true},
                    {.name = "group", .kind = ROLE_LABELS, .optional = true}};
    option own[LENGTH(roles)];
    for (size_t i = 0; i < LENGTH(roles); i++)
        own[i] = (option){roles[i].name, OPTION_TEXT, &roles[i].chosen, "COLUMN", ""};
    options common = options_parse(argc, argv, "TABLE", LENGTH(own), own);
    input in = input_open(common.input);
    table source = table_read(&in, &common.table);
    roles_assign(&source, LENGTH(roles), roles);
    roles_read(&source, LENGTH(roles), roles);
    for (size_t row = 0; row < source.rows; row++) {
        double values[LENGTH(roles)];
        size_t count = 0;
        for (size_t i = 0; i < LENGTH(roles); i++)
            if (roles[i].values)
                values[count++] = roles[i].values[row];
        output_row(stdout, count, values);
    }
    roles_free(LENGTH(roles), roles);
    table_free(&source);
    options_free(&common);
    return EXIT_SOLVED;
}
