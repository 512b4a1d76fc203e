/* A refusal ends the command, and leaves its memory to the system. Here it jumps back instead, and
 * what the reader held is freed. A reader that succeeds must hold nothing. */
#include "fuzz.h"

#include <cpgd.h>
#include <jansson.h>
#include <setjmp.h>
#include <stdbool.h>
#include <stdint.h>
#include <sys/mman.h>
#include <time.h>
#include <unistd.h>

enum { MOST_HELD = 1 << 16 };

static jmp_buf refusal;
static _Thread_local bool reading;
static const volatile void *held[MOST_HELD];
static size_t held_count;
static int file;

static void on_allocation(const volatile void *memory, size_t size)
{
    (void)size;
    INSIST(!reading || held_count < MOST_HELD);
    if (reading)
        held[held_count++] = memory;
}

static void on_free(const volatile void *memory)
{
    for (size_t i = reading ? held_count : 0; i-- > 0;)
        if (held[i] == memory) {
            held[i] = held[--held_count];
            return;
        }
}

/* The readers never call the library, but their neighbours name these two. */
const char *cpgd_last_error(void)
{
    abort();
}

const char *cpgd_version(void)
{
    abort();
}

int __sanitizer_install_malloc_and_free_hooks(void (*)(const volatile void *, size_t),
                                              void (*)(const volatile void *));
_Noreturn void __wrap_quick_exit(int status);
int LLVMFuzzerInitialize(int *argc, char ***argv);
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

void __wrap_quick_exit(int status)
{
    longjmp(refusal, status);
}

int LLVMFuzzerInitialize(int *argc, char ***argv)
{
    (void)argc;
    (void)argv;
    file = memfd_create("input", 0);
    json_object_seed(1);
    tzset(); /* which the first date would call, and which keeps what it allocates */
    return !__sanitizer_install_malloc_and_free_hooks(on_allocation, on_free);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    char path[32];
    snprintf(path, sizeof path, "/proc/self/fd/%d", file);
    INSIST(ftruncate(file, 0) == 0 && pwrite(file, data, size, 0) == (ssize_t)size);
    reading = true;
    if (setjmp(refusal) == 0) {
        fuzz_file(path, size);
        INSIST(held_count == 0);
    }
    reading = false;
    while (held_count > 0)
        free((void *)held[--held_count]);
    return 0;
}
