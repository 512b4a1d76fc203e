/* Prints a figure with every kind of mark and axis, and data that are awkward to scale. */
#include "plot/plot.h"

#include <math.h>

enum { COUNT = 100000 };

int main(void)
{
    static double x[COUNT], decay[COUNT], wave[COUNT];
    for (size_t i = 0; i < COUNT; i++) {
        x[i] = (double)i;
        decay[i] = exp(-x[i] / 4000);
        wave[i] = i == COUNT / 2 ? NAN : sin(x[i] * x[i] / 1e7) * decay[i / 20];
    }
    const double same[] = {3, 3, 3}, narrow[] = {52650.431, 52650.432, 52650.436},
                 tiny[] = {-2e-9, 1e-9, 7e-9};
    const plot_series rates[] = {
        {PLOT_LINE, COUNT, x, decay, .label = "a label that is long enough"},
        {PLOT_DASHES, COUNT, x, x, .label = "to need a line of its own", .colour = PLOT_RED},
        {PLOT_POINTS, 3, x, same, .label = "and another one", .colour = PLOT_GREEN}};
    const plot_series dense[] = {{PLOT_POINTS, COUNT / 10, x, wave, .colour = PLOT_GREY},
                                 {PLOT_LINE, COUNT, x, wave, .faint = true}};
    const plot_series flat = {PLOT_POINTS, 3, same, same, .label = "equal"};
    const plot_series stems = {PLOT_STEMS, 3, narrow, tiny, .label = "stems"};
    const plot_map map = {2, 3, (const double[]){0, 1, 2, 3, NAN, 5}, .palette = PLOT_SEQUENTIAL};
    const plot_panel panels[] = {{"Logarithmic",
                                  {.label = "step"},
                                  {.label = "error", .log = true},
                                  .count = 3,
                                  .series = rates},
                                 {"Dense", .count = 2, .series = dense},
                                 {"Flat", .x.log = true, .count = 1, .series = &flat},
                                 {"Narrow", .count = 1, .series = &stems},
                                 {"Empty", .count = 0},
                                 {"Map", {.high = 3}, {.low = 2}, .map = &map}};
    plot_write(stdout, &(plot_figure){"<b>R&D</b> \x01\xff é", "Subtitle", .columns = 3}, 6,
               panels);
    return ferror(stdout);
}
