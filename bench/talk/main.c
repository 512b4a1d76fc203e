/* talk FOLDER [NAME...]: runs the named experiments or all, and writes FOLDER/NAME.svg. */
#include "study.h"

#include <errno.h>
#include <string.h>
#include <time.h>

static bool write_figure(const char *folder, const char *name, const study *s)
{
    char path[4096];
    snprintf(path, sizeof path, "%s/%s.svg", folder, name);
    FILE *stream = fopen(path, "w");
    if (stream) {
        plot_write(stream, &s->figure, s->panel_count, s->panels);
        const bool failed = ferror(stream);
        if (fclose(stream) == 0 && !failed)
            return true;
    }
    fprintf(stderr, "talk: cannot write %s: %s\n", path, strerror(errno));
    return false;
}

static bool run(const char *folder, const experiment *which)
{
    study *s = study_new(false);
    const clock_t start = clock();
    which->run(s);
    printf("%s (%.1f s)\n", which->name, (double)(clock() - start) / CLOCKS_PER_SEC);
    bool good = write_figure(folder, which->name, s);
    for (const claim *c = s->claims; c < s->claims + s->claim_count; c++) {
        printf("  %-4s %10.3g  in [%g, %g]  %s\n", claim_holds(c) ? "ok" : "MISS", c->value, c->low,
               c->high, c->text);
        good &= claim_holds(c);
    }
    fflush(stdout);
    study_free(s);
    return good;
}

int main(int argc, char **argv)
{
    bool wanted[EXPERIMENTS] = {0}, usable = argc > 1, good = true;
    for (int a = 2; a < argc && usable; a++) {
        usable = false;
        for (size_t k = 0; k < EXPERIMENTS; k++)
            if (strcmp(argv[a], experiments[k].name) == 0)
                wanted[k] = usable = true;
    }
    if (!usable) {
        fputs("usage: talk FOLDER [NAME...]\nThe experiments are:", stderr);
        for (size_t k = 0; k < EXPERIMENTS; k++)
            fprintf(stderr, " %s", experiments[k].name);
        fputs("\n", stderr);
        return 2;
    }
    for (size_t k = 0; k < EXPERIMENTS; k++)
        if (argc == 2 || wanted[k])
            good &= run(argv[1], &experiments[k]);
    return !good;
}
