#include "study.h"

#include <assert.h>
#include <stdarg.h>
#include <stdlib.h>

const experiment experiments[EXPERIMENTS] = {
    {"paths", particle_paths},      {"rate", local_rate},       {"sharpness", sharpness},
    {"expansion", local_expansion}, {"mirror", mirror_descent}, {"particles", many_particles},
    {"density", any_ratio},         {"success", success_rate},  {"excess", excess_loss},
    {"teacher", relu_teacher},      {"identities", identities}};

void must(cpgd_status status)
{
    if (status != CPGD_OK) {
        fprintf(stderr, "talk: %s\n", cpgd_last_error());
        exit(1);
    }
}

void *grow(void *array, size_t count, size_t size)
{
    void *grown = realloc(array, count * size + 1);
    if (!grown) {
        fputs("talk: out of memory\n", stderr);
        exit(1);
    }
    return grown;
}

study *study_new(bool small)
{
    study *s = grow(NULL, 1, sizeof *s);
    *s = (study){.small = small};
    return s;
}

void study_free(study *s)
{
    for (size_t p = 0; p < s->panel_count; p++)
        for (curve *c = s->curves[p]; c < s->curves[p] + MOST_CURVES; c++) {
            free(c->x);
            free(c->y);
        }
    free(s);
}

#define WRITE_TEXT(text, format)                                                                   \
    do {                                                                                           \
        va_list arguments;                                                                         \
        va_start(arguments, format);                                                               \
        vsnprintf(text, TEXT, format, arguments);                                                  \
        va_end(arguments);                                                                         \
    } while (0)

void add_panel(study *s, plot_axis x, plot_axis y, const char *title, ...)
{
    const size_t p = s->panel_count++;
    assert(p < MOST_PANELS);
    WRITE_TEXT(s->titles[p], title);
    s->panels[p] = (plot_panel){s->titles[p], x, y, .series = s->series[p]};
}

curve *add_curve(study *s, plot_mark mark, unsigned colour, const char *label, ...)
{
    const size_t p = s->panel_count - 1, k = s->panels[p].count++;
    assert(k < MOST_CURVES);
    curve *c = &s->curves[p][k];
    if (label)
        WRITE_TEXT(c->label, label);
    c->series = &s->series[p][k];
    *c->series = (plot_series){mark, .label = label ? c->label : NULL, .colour = colour};
    return c;
}

/* Arrays double whenever their count reaches a power of two. */
static const double *append(double **array, size_t count, double value)
{
    if ((count & (count - 1)) == 0)
        *array = grow(*array, 2 * count + 1, sizeof **array);
    (*array)[count] = value;
    return *array;
}

void add_point(curve *c, double x, double y)
{
    c->series->x = append(&c->x, c->series->count, x);
    c->series->y = append(&c->y, c->series->count++, y);
}

void add_claim(study *s, double value, double low, double high, const char *text, ...)
{
    assert(s->claim_count < MOST_CLAIMS);
    claim *c = &s->claims[s->claim_count++];
    *c = (claim){.value = value, .low = low, .high = high};
    WRITE_TEXT(c->text, text);
}
