/* What an experiment produces: the curves of one figure, and numbers with the bounds within which
 * they bear out its claim. Experiments use only the public interface. */
#ifndef TALK_STUDY_H
#define TALK_STUDY_H

#include "plot/plot.h"

#include <cpgd.h>
#include <math.h>

#define COUNT_OF(array) (sizeof(array) / sizeof *(array))

enum { MOST_PANELS = 4, MOST_CURVES = 8, MOST_CLAIMS = 12, TEXT = 120, EXPERIMENTS = 11 };

typedef struct curve {
    plot_series *series;
    double *x, *y;
    char label[TEXT];
} curve;

typedef struct claim {
    char text[TEXT];
    double value, low, high;
} claim;

typedef struct study {
    bool small; /* an instance that takes a fraction of a second */
    plot_figure figure;
    size_t panel_count, claim_count;
    plot_panel panels[MOST_PANELS];
    char titles[MOST_PANELS][TEXT];
    plot_series series[MOST_PANELS][MOST_CURVES];
    curve curves[MOST_PANELS][MOST_CURVES];
    claim claims[MOST_CLAIMS];
} study;

study *study_new(bool small);
void study_free(study *s);

#define FORMAT(index) __attribute__((format(printf, index, (index) + 1)))

void add_panel(study *s, plot_axis x, plot_axis y, const char *title, ...) FORMAT(4);

/* On the latest panel. A NULL label leaves it out of the legend. */
curve *add_curve(study *s, plot_mark mark, unsigned colour, const char *label, ...) FORMAT(4);
void add_point(curve *c, double x, double y);

void add_claim(study *s, double value, double low, double high, const char *text, ...) FORMAT(5);

static inline bool claim_holds(const claim *c)
{
    return c->value >= c->low && c->value <= c->high;
}

/* Both end the program on failure. `grow` is realloc for `count` elements. */
void must(cpgd_status status);
void *grow(void *array, size_t count, size_t size);

typedef struct experiment {
    const char *name;
    void (*run)(study *s);
} experiment;

extern const experiment experiments[EXPERIMENTS];

void particle_paths(study *s);
void relu_teacher(study *s);
void local_rate(study *s);
void sharpness(study *s);
void local_expansion(study *s);
void mirror_descent(study *s);
void many_particles(study *s);
void any_ratio(study *s);
void success_rate(study *s);
void excess_loss(study *s);
void identities(study *s);

#endif
