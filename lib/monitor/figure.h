/* What is to be drawn, apart from how: panels with axes and series of points. */
#pragma once

#include "lib/core/pool.h"
#include "lib/core/status.h"

enum { MAX_SERIES = 6, MAX_PLOTS = 256, MAX_NOTES = 32 };

/* With the numbers in each point. A point whose first is NaN breaks a line. */
typedef enum {
    STYLE_AREA,      /* x, y: a filled outline */
    STYLE_ROWS,      /* y, length: level bars */
    STYLE_IMAGE,     /* x, y, z: every cell of an even grid, row by row */
    STYLE_CELLS,     /* x from, x to, y from, y to, z */
    STYLE_INTERVALS, /* x, y, x from, x to, y from, y to */
    STYLE_DOTS,      /* the rest: x, y */
    STYLE_POINTS,
    STYLE_DIAMONDS,
    STYLE_THIN_LINES,
    STYLE_LINES,
    STYLE_DASHES,
} Style;

typedef enum { INK_BLUE, INK_ORANGE, INK_GREEN, INK_GREY, INK_BLACK, INK_PALE_BLUE } Ink;

typedef struct {
    Style style;
    Ink ink;
    const char *title; /* NULL for none */
    double *numbers;
    size_t points;
    double transparency; /* from 0 to 1 */
} Series;

typedef struct {
    const char *label;
    bool log, whole;
    double low, high;         /* if equal, the data decides */
    const char *const *names; /* of the positions 0, 1, ... */
    int name_count;
} PlotAxis;

typedef struct {
    const char *title, *remark; /* the remark may be NULL */
    PlotAxis x, y, z;
    bool to_scale; /* a unit is as long in x as in y */
    Series series[MAX_SERIES];
    int series_count;
} Plot;

typedef struct {
    Pool *pool;
    const char *title;
    const char *notes[MAX_NOTES]; /* for the head of a report */
    int note_count;
    Plot *plots[MAX_PLOTS];
    int plot_count;
    bool large; /* its panels need more room than a histogram */
} Figure;

int numbers_in_point(Style style);

MUST_USE Status add_plot(Figure *figure, Plot plot, Plot **added);

/* `series.points` is the most that will be added. */
MUST_USE Status add_series(Figure *figure, Plot *plot, Series series, Series **added);

void add_numbers(Series *series, const double *numbers);
#define ADD_POINT(series, ...) add_numbers(series, (const double[6]){__VA_ARGS__})

/* Passes over notes beyond MAX_NOTES. */
void add_note(Figure *figure, const char *note);
