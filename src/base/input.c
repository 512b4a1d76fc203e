#include "base/input.h"

#include "base/memory.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { CHUNK = 1 << 16 };

/* Falls short of `size` only at the end of the file. */
static size_t read_fully(const input *in, char *buffer, size_t size)
{
    size_t done = 0;
    while (done < size) {
        const ssize_t count = read(in->descriptor, buffer + done, size - done);
        if (count < 0)
            refuse("cannot read %s: %s", in->name, strerror(errno));
        if (count == 0)
            break;
        done += (size_t)count;
    }
    return done;
}

input input_open(const char *path)
{
    const bool standard = strcmp(path, "-") == 0;
    input in = {.name = standard ? "standard input" : path,
                .descriptor = standard ? dup(STDIN_FILENO) : open(path, O_RDONLY)};
    if (in.descriptor < 0)
        refuse("cannot read %s: %s", in.name, strerror(errno));
    in.can_reopen = !standard && lseek(in.descriptor, 0, SEEK_CUR) >= 0;
    in.head_length = read_fully(&in, in.head, sizeof in.head);
    return in;
}

char *input_read_all(input *in, size_t limit, size_t *length)
{
    struct stat status;
    const size_t expected = fstat(in->descriptor, &status) == 0 ? (size_t)status.st_size : 0;
    char *bytes = NULL;
    size_t capacity = 0;
    *length = in->head_length;
    do {
        if (expected > limit || *length > limit)
            refuse("%s is larger than the limit of %zu MiB", in->name, limit >> 20);
        bytes = reserve(bytes, &capacity, (*length > expected ? *length : expected) + CHUNK, 1);
        *length += read_fully(in, bytes + *length, capacity - 2 - *length);
    } while (*length == capacity - 2);
    memcpy(bytes, in->head, in->head_length);
    close(in->descriptor);
    return bytes;
}

int input_seekable(input *in)
{
    if (lseek(in->descriptor, -(off_t)in->head_length, SEEK_CUR) == 0)
        return in->descriptor;
    lseek(in->descriptor, (off_t)in->head_length, SEEK_CUR); /* in case it did move */
    /* Not tmpfile, which ignores TMPDIR: a stack can be larger than /tmp. */
    const char *folder = getenv("TMPDIR");
    char path[PATH_MAX], buffer[CHUNK];
    snprintf(path, sizeof path, "%s/cpgd-XXXXXX", folder && *folder ? folder : "/tmp");
    const int copy = mkstemp(path);
    bool copied = copy >= 0 && unlink(path) == 0;
    memcpy(buffer, in->head, in->head_length);
    for (size_t size = in->head_length; copied && size > 0; size = read_fully(in, buffer, CHUNK)) {
        errno = ENOSPC; /* what a short write means */
        copied = write(copy, buffer, size) == (ssize_t)size;
    }
    if (!copied || lseek(copy, 0, SEEK_SET) != 0)
        refuse("cannot copy %s to %s: %s", in->name, path, strerror(errno));
    close(in->descriptor);
    return copy;
}
