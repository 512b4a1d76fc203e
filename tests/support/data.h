/* Other people's data, which lies beside the project or nowhere. */
#ifndef CPGD_TESTS_DATA_H
#define CPGD_TESTS_DATA_H

#include "support/check.h"

#include <stdio.h>

/* Skips the running test if the file is absent. */
static inline FILE *open_data(const char *name)
{
    char path[4096];
    const char *folder = getenv("CPGD_DATA");
    snprintf(path, sizeof path, "%s/%s", folder ? folder : "../shared/data", name);
    FILE *file = fopen(path, "r");
    if (!file) {
        skip();
        abort();
    }
    return file;
}

#endif
