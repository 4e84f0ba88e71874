#include "lib/monitor/figure.h"

#include <string.h>

int numbers_in_point(Style style) {
    return style == STYLE_INTERVALS ? 6 : style == STYLE_CELLS ? 5 : style == STYLE_IMAGE ? 3 : 2;
}

Status add_plot(Figure *figure, Plot plot, Plot **added) {
    if (figure->plot_count == MAX_PLOTS)
        return fail(STATUS_BAD_INPUT, "there are more than %d plots", MAX_PLOTS);
    *added = pool_take(figure->pool, sizeof plot);
    if (!*added)
        return fail_out_of_memory();
    **added = plot;
    figure->plots[figure->plot_count++] = *added;
    return STATUS_OK;
}

Status add_series(Figure *figure, Plot *plot, Series series, Series **added) {
    size_t numbers = series.points * (size_t)numbers_in_point(series.style);
    series.numbers = pool_take(figure->pool, numbers * sizeof(double));
    series.points = 0;
    *added = &plot->series[plot->series_count++];
    **added = series;
    return series.numbers ? STATUS_OK : fail_out_of_memory();
}

void add_numbers(Series *series, const double *numbers) {
    size_t count = (size_t)numbers_in_point(series->style);
    memcpy(series->numbers + series->points++ * count, numbers, count * sizeof *numbers);
}

void add_note(Figure *figure, const char *note) {
    if (figure->note_count < MAX_NOTES)
        figure->notes[figure->note_count++] = note;
}
