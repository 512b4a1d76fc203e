/* The layout of a figure: its text, axes, legends and colour bars. */
#include "parts.h"

#include <locale.h>
#include <math.h>
#include <string.h>
#include <wchar.h>

/* In pixels: the margins of a panel, and the parts of a legend. */
enum { LEFT = 76, RIGHT = 24, BAR = 60, TOP = 34, BOTTOM = 48, KEY = 22, KEY_GAP = 14, LINE = 17 };

/* In pixels: the least steps between ticks, and gap between their labels, that read easily. */
enum { VERTICAL_STEP = 32, HORIZONTAL_STEP = 56, LABEL_GAP = 16 };
enum { DEFAULT_WIDTH = 420, DEFAULT_HEIGHT = 280, RAMP_STEPS = 256 };

/* The mean width of a letter in the plain font, and the bold titles' widths relative to that. */
#define LETTER_WIDTH 6.7
#define PANEL_TITLE 1.25
#define FIGURE_TITLE 1.55

/* Bytes that are not UTF-8, and characters that XML forbids, become U+FFFD. */
static void write_escaped(FILE *stream, const char *text)
{
    const locale_t utf8 = newlocale(LC_CTYPE_MASK, "C.UTF-8", (locale_t)0);
    const locale_t before = uselocale(utf8);
    for (size_t length; *text; text += length) {
        wchar_t code;
        length = mbrtowc(&code, text, strlen(text), &(mbstate_t){0});
        if (length > 4 || code < ' ' || code == 0xFFFE || code == 0xFFFF || code > 0x10FFFF) {
            fputs("\uFFFD", stream);
            length = length > 4 ? 1 : length;
        } else if (code == '<' || code == '>' || code == '&') {
            fprintf(stream, "&#%d;", (int)code);
        } else {
            fwrite(text, 1, length, stream);
        }
    }
    uselocale(before);
    if (utf8)
        freelocale(utf8);
}

static void write_text(FILE *stream, double x, double y, const char *style, const char *text)
{
    if (!text)
        return;
    fprintf(stream, "<text x='%.1f' y='%.1f' %s>", x, y, style);
    write_escaped(stream, text);
    fputs("</text>\n", stream);
}

/* An estimate, in the 12-pixel font. */
static double text_width(const char *text)
{
    double width = 0;
    for (; text && *text; text++)
        width += (*text & 0xC0) == 0x80 ? 0 : LETTER_WIDTH;
    return width;
}

static scale panel_scale(const plot_panel *panel, bool vertical, double from, double to)
{
    const plot_axis *axis = vertical ? &panel->y : &panel->x;
    double least = INFINITY, most = -INFINITY;
    for (size_t s = 0; s < panel->count; s++) {
        const plot_series *series = &panel->series[s];
        const bool from_zero = vertical && series->mark == PLOT_STEMS;
        for (size_t i = 0; i < series->count + from_zero; i++) {
            const double value = i == series->count ? 0 : (vertical ? series->y : series->x)[i];
            if (isfinite(value) && (value > 0 || !axis->log)) {
                least = fmin(least, value);
                most = fmax(most, value);
            }
        }
    }
    return scale_of(axis, least, most, from, to);
}

static void write_box(FILE *stream, double left, double width, double height)
{
    fprintf(stream, "<rect x='%g' width='%g' height='%g' fill='none' stroke='#555'/>\n", left,
            width, height);
}

/* Ticks stand out from `edge` by `length`, whose sign gives their side. Grid lines span `grid`.
 * Returns the width of the widest label. */
static double write_ticks(FILE *stream, const scale *axis, bool vertical, double edge,
                          double length, double grid)
{
    tick ticks[MOST_TICKS];
    size_t count = scale_ticks(axis, vertical ? VERTICAL_STEP : HORIZONTAL_STEP, ticks);
    const double needed = count ? text_width(ticks[count - 1].label) + LABEL_GAP : 0;
    if (!vertical && needed > HORIZONTAL_STEP)
        count = scale_ticks(axis, needed, ticks);
    double widest = 0;
    for (const tick *mark = ticks; mark < ticks + count; mark++) {
        widest = fmax(widest, text_width(mark->label));
        const double x = vertical ? edge : mark->pixel, y = vertical ? mark->pixel : edge;
        const char way = vertical ? 'h' : 'v';
        if (grid != 0)
            fprintf(stream, "<path d='M%.1f %.1f%c%g' stroke='#e8e8e8'/>", x, y, way, grid);
        fprintf(stream, "<path d='M%.1f %.1f%c%g' stroke='#555'/>", x, y, way, length);
        if (vertical)
            write_text(stream, x + 1.75 * length, y + 4,
                       length < 0 ? "font-size='11' text-anchor='end'" : "font-size='11'",
                       mark->label);
        else
            write_text(stream, x, y + 17, "font-size='11' text-anchor='middle'", mark->label);
    }
    return widest;
}

static void write_map(FILE *stream, plot_map map, double width, double height)
{
    const plot_range ends = map.low != map.high ? (plot_range){map.low, map.high}
                                                : plot_range_of(map.rows * map.columns, map.values);
    const scale bar =
        scale_of(&(plot_axis){NULL, ends.low, ends.high, false}, ends.low, ends.high, height, 0);
    map.low = bar.low;
    map.high = bar.high;
    map_write(stream, &map, 0, 0, width, height);
    double ramp[RAMP_STEPS];
    for (size_t i = 0; i < RAMP_STEPS; i++)
        ramp[i] = (double)i;
    map_write(stream, &(plot_map){RAMP_STEPS, 1, ramp, map.palette, RAMP_STEPS - 1, 0, true},
              width + 10, 0, 12, height);
    write_box(stream, width + 10, 12, height);
    write_ticks(stream, &bar, true, width + 22, 4, 0);
}

static double key_width(const plot_series *series)
{
    return series->label ? KEY + 4 + text_width(series->label) + KEY_GAP : 0;
}

/* The legend stands above the axes, where it hides nothing: beside the title if it fits, or else
 * on lines of its own under it. Returns their number, and only counts them without a stream. */
static size_t write_legend(FILE *stream, const plot_panel *panel, double width, double top)
{
    double total = -KEY_GAP;
    for (size_t s = 0; s < panel->count; s++)
        total += key_width(&panel->series[s]);
    const bool beside =
        total < 0 || total + PANEL_TITLE * text_width(panel->title) + KEY_GAP <= width;
    double left = beside ? width - total : 0;
    size_t lines = !beside;
    for (const plot_series *series = panel->series; series < panel->series + panel->count;
         series++) {
        if (!series->label)
            continue;
        if (!beside && left > 0 && left + key_width(series) - KEY_GAP > width) {
            left = 0;
            lines++;
        }
        const double y = top + LINE * (double)lines;
        const bool is_line = series->mark == PLOT_LINE || series->mark == PLOT_DASHES;
        const double xs[] = {is_line ? 0 : 0.7, 1}, ys[] = {0.5, 0.5};
        const plot_series key = {series->mark == PLOT_STEMS ? PLOT_POINTS : series->mark,
                                 1 + is_line,
                                 xs,
                                 ys,
                                 .colour = series->colour,
                                 .faint = series->faint};
        if (stream) {
            series_write(stream, &key, &(scale){0, 1, left, left + KEY, false},
                         &(scale){0, 1, y + 46, y - 54, false});
            write_text(stream, left + KEY + 4, y, "", series->label);
        }
        left += key_width(series);
    }
    return lines;
}

/* The origin is the top left corner of the axes. */
static void write_panel(FILE *stream, const plot_panel *panel, double width, double height)
{
    const scale x = panel_scale(panel, false, 0, width), y = panel_scale(panel, true, height, 0);
    const double top = -9 - LINE * (double)write_legend(NULL, panel, width, 0);
    write_text(stream, 0, top, "font-size='13' font-weight='bold'", panel->title);
    write_legend(stream, panel, width, top);
    if (panel->map)
        write_map(stream, *panel->map, width, height);
    write_ticks(stream, &x, false, height, 4, panel->map ? 0 : -height);
    const double labels = write_ticks(stream, &y, true, 0, -4, panel->map ? 0 : width);
    write_text(stream, width / 2, height + 35, "text-anchor='middle'", panel->x.label);
    write_text(stream, -height / 2, fmax(-fmax(labels, 28) - 18, 14 - LEFT),
               "text-anchor='middle' transform='rotate(-90)'", panel->y.label);
    fputs("<g clip-path='url(#axes)'>\n", stream);
    for (size_t s = 0; s < panel->count; s++)
        series_write(stream, &panel->series[s], &x, &y);
    fputs("</g>\n", stream);
    write_box(stream, 0, width, height);
}

void plot_write(FILE *stream, const plot_figure *figure, size_t count, const plot_panel *panels)
{
    const double width = figure->width > 0 ? round(figure->width) : DEFAULT_WIDTH;
    const double height = figure->height > 0 ? round(figure->height) : DEFAULT_HEIGHT;
    const size_t columns = figure->columns ? figure->columns : count + (count == 0);
    double top = TOP, right = RIGHT;
    for (size_t i = 0; i < count; i++) {
        top = fmax(top, TOP + LINE * (double)write_legend(NULL, &panels[i], width, 0));
        right = panels[i].map ? BAR + RIGHT / 2.0 : right;
    }
    const double heading = (figure->title ? 30 : 0) + (figure->subtitle ? 20 : 0);
    const double across = LEFT + width + right, down = top + height + BOTTOM;
    const double text =
        fmax(FIGURE_TITLE * text_width(figure->title), text_width(figure->subtitle));
    const double total_width = ceil(fmax(across * (double)columns, LEFT + text));
    const double total_height = heading + down * ceil((double)count / (double)columns);
    fprintf(stream,
            "<svg xmlns='http://www.w3.org/2000/svg' xmlns:xlink='http://www.w3.org/1999/xlink' "
            "width='%g' height='%g' viewBox='0 0 %g %g' font-family='sans-serif' font-size='12' "
            "fill='#222'>\n<rect width='100%%' height='100%%' fill='white'/>\n"
            "<clipPath id='axes'><rect width='%g' height='%g'/></clipPath>\n",
            total_width, total_height, total_width, total_height, width, height);
    write_text(stream, LEFT, 26, "font-size='16' font-weight='bold'", figure->title);
    write_text(stream, LEFT, heading - 4, "fill='#555'", figure->subtitle);
    for (size_t i = 0; i < count; i++) {
        const size_t row = i / columns, column = i % columns;
        fprintf(stream, "<g transform='translate(%g %g)'>\n", LEFT + across * (double)column + 0.5,
                heading + top + down * (double)row + 0.5);
        write_panel(stream, &panels[i], width, height);
        fputs("</g>\n", stream);
    }
    fputs("</svg>\n", stream);
}
