#include "base/output.h"

#include "base/memory.h"
#include "base/number.h"

#include <errno.h>
#include <limits.h>
#include <math.h>
#include <signal.h>
#include <stdatomic.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* No subcommand has as many files, and Linux follows as many links. */
enum { MOST_FILES = 8, MOST_LINKS = 40 };

typedef struct output {
    const char *name;
    FILE *stream;
    char *target, *temporary; /* NULL for a stream that is written directly */
} output;

static output files[MOST_FILES];
static atomic_size_t file_count;
static struct stat *protected_files;
static size_t protected_count, protected_capacity;

/* A reader such as `head` has seen enough: end silently by SIGPIPE, as other filters do. The
 * pool's threads block it. */
static void end_by_closed_pipe(void)
{
    output_abandon();
    sigset_t pipe_only;
    sigemptyset(&pipe_only);
    sigaddset(&pipe_only, SIGPIPE);
    signal(SIGPIPE, SIG_DFL);
    pthread_sigmask(SIG_UNBLOCK, &pipe_only, NULL);
    raise(SIGPIPE);
}

static _Noreturn void cannot_write(const char *name)
{
    if (errno == EPIPE)
        end_by_closed_pipe();
    refuse("cannot write %s: %s", name, strerror(errno));
}

static bool same_file(const struct stat *a, const struct stat *b)
{
    return a->st_dev == b->st_dev && a->st_ino == b->st_ino;
}

void output_protect(const char *path)
{
    protected_files =
        reserve(protected_files, &protected_capacity, protected_count + 1, sizeof *protected_files);
    struct stat *status = &protected_files[protected_count];
    const int code = strcmp(path, "-") == 0 ? fstat(STDIN_FILENO, status) : stat(path, status);
    protected_count += code == 0 && S_ISREG(status->st_mode);
}

/* The absolute path at the end of any links, which need not exist yet. NULL if the way leads
 * through /proc, as /dev/fd/3 does: that names an open file, which a new one would not replace. */
static char *resolve(const char *name)
{
    char path[2 * PATH_MAX], folder[PATH_MAX], link[PATH_MAX];
    snprintf(path, sizeof path, "%s%s", name[0] == '/' ? "/." : "./", name);
    for (int links = 0; links < MOST_LINKS; links++) {
        char *slash = strrchr(path, '/'), *target;
        *slash = '\0';
        if (!realpath(path, folder) || asprintf(&target, "%s/%s", folder, slash + 1) < 0)
            cannot_write(name);
        const ssize_t length = readlink(target, link, sizeof link - 1);
        if (length < 0)
            return target;
        free(target);
        if (strncmp(folder, "/proc/", strlen("/proc/")) == 0)
            return NULL;
        link[length] = '\0';
        snprintf(path, sizeof path, "%s/%s", link[0] == '/' ? "" : folder, link);
    }
    errno = ELOOP;
    cannot_write(name);
}

static FILE *open_temporary(output *file, const struct stat *old)
{
    for (const output *other = files; other < file; other++)
        if (other->target && strcmp(other->target, file->target) == 0)
            refuse("two different outputs would both be written to %s", file->name);
    if (old && access(file->target, W_OK) != 0)
        return NULL;
    const mode_t mask = umask(0);
    umask(mask);
    const int folder_length = (int)(strrchr(file->target, '/') - file->target);
    char *temporary;
    if (asprintf(&temporary, "%.*s/.cpgd-XXXXXX", folder_length, file->target) < 0)
        return NULL;
    file->temporary = temporary;
    const int descriptor = mkstemp(temporary);
    if (descriptor < 0)
        return NULL;
    fchmod(descriptor, old ? old->st_mode & 0777 : 0666 & ~mask); /* some disks have no modes */
    return fdopen(descriptor, "w");
}

static FILE *open_named(output *file)
{
    struct stat old, standard;
    const bool exists = stat(file->name, &old) == 0;
    for (size_t i = 0; exists && i < protected_count; i++)
        if (same_file(&old, &protected_files[i]))
            refuse("%s is the input, and will not be written over", file->name);
    FILE *const streams[] = {stdout, stderr};
    for (size_t i = 0; exists && i < 2; i++)
        if (fstat(fileno(streams[i]), &standard) == 0 && same_file(&old, &standard))
            return streams[i];
    if (!exists || S_ISREG(old.st_mode))
        file->target = resolve(file->name);
    return file->target ? open_temporary(file, exists ? &old : NULL) : fopen(file->name, "a");
}

FILE *output_open(const char *path)
{
    if (file_count == MOST_FILES || !*path)
        refuse(*path ? "there are too many output files" : "an output file's name is empty");
    if (file_count == 0)
        at_quick_exit(output_abandon);
    const bool standard = strcmp(path, "-") == 0;
    output *file = &files[file_count++];
    file->name = standard ? "standard output" : path;
    file->stream = standard ? stdout : open_named(file);
    if (!file->stream)
        cannot_write(path);
    return file->stream;
}

void output_check(void)
{
    for (size_t i = 0; i < file_count; i++)
        if (ferror(files[i].stream))
            cannot_write(files[i].name);
}

void output_abandon(void)
{
    for (size_t i = 0; i < file_count; i++)
        if (files[i].temporary)
            unlink(files[i].temporary);
}

void output_commit(void)
{
    for (output *file = files; file < files + file_count; file++)
        if (fflush(file->stream) != 0 || ferror(file->stream) ||
            (file->temporary && fsync(fileno(file->stream)) != 0))
            cannot_write(file->name);
    while (file_count > 0) {
        const output file = files[file_count - 1];
        const bool wanted = file.temporary && ftello(file.stream) > 0;
        if ((file.stream != stdout && file.stream != stderr && fclose(file.stream) != 0) ||
            (wanted && rename(file.temporary, file.target) != 0))
            cannot_write(file.name);
        if (file.temporary && !wanted)
            unlink(file.temporary);
        files[--file_count] = (output){0};
        free(file.target);
        free(file.temporary);
    }
}

void output_row(FILE *stream, size_t count, const double *values)
{
    for (size_t i = 0; i < count; i++) {
        char text[NUMBER_SIZE];
        size_t length = isnan(values[i]) ? 0 : number_format(values[i], text);
        /* Readers would skip a row whose only field is empty, taking it for a blank line. */
        if (length == 0 && count == 1)
            fputs("\"\"", stream);
        text[length++] = i + 1 < count ? ',' : '\n';
        fwrite(text, 1, length, stream);
    }
}
