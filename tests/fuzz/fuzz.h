/* Runs one of the command's readers on bytes, and comes back when the reader refuses them. */
#ifndef CPGD_TESTS_FUZZ_H
#define CPGD_TESTS_FUZZ_H

#include <stdlib.h>

/* Each target defines this. It must free what it reads, unless it is refused. */
void fuzz_file(const char *path, size_t size);

#define INSIST(condition) ((condition) ? (void)0 : abort())

#endif
