#include "lib/monitor/drawings.h"
#include "lib/monitor/words.h"

#include <ctype.h>
#include <math.h>

static Status fail_foreign(const char *cause) {
    return fail(STATUS_BAD_INPUT, "not a report of compare --truth --format json: %s", cause);
}

/* NaN for null. */
static double list_number(json_t *list, size_t position) {
    json_t *number = json_array_get(list, position);
    return json_is_number(number) ? json_number_value(number) : NAN;
}

static Status read_axis(json_t *curve, const char *key, PlotAxis *axis, const char **name,
                        Pool *pool) {
    json_error_t error;
    const char *unit;
    int log = 0;
    if (json_unpack_ex(curve, &error, 0, "{s:{s:s,s:s,s?b}}", key, "label", name, "unit", &unit,
                       "log", &log) != 0)
        return fail_foreign(error.text);
    *axis = (PlotAxis){.label = phrase(pool, "%s", with_unit(pool, *name, unit)), .log = log};
    return STATUS_OK;
}

static Status add_bins(Series *points, json_t *curve, bool log) {
    json_t *edges = json_object_get(curve, "edges"), *values = json_object_get(curve, "values");
    for (size_t bin = 0; bin < json_array_size(values); bin++) {
        double left = list_number(edges, bin), right = list_number(edges, bin + 1);
        double value = list_number(values, bin);
        if (!(left < right) || (log && left <= 0))
            return fail_foreign("the edges of a curve must rise, and match its values");
        if (!isnan(value))
            ADD_POINT(points, log ? sqrt(left * right) : (left + right) / 2, value, left, right,
                      fmin(value, list_number(json_object_get(curve, "low"), bin)),
                      fmax(value, list_number(json_object_get(curve, "high"), bin)));
    }
    return STATUS_OK;
}

static Status draw_curve(Figure *figure, json_t *curve) {
    Plot *plot;
    Series *points;
    const char *x, *y;
    size_t bins = json_array_size(json_object_get(curve, "values"));
    TRY(add_plot(figure, (Plot){0}, &plot));
    TRY(read_axis(curve, "x", &plot->x, &x, figure->pool));
    TRY(read_axis(curve, "y", &plot->y, &y, figure->pool));
    bool capitalised = *x && islower((unsigned char)x[1]);
    plot->title =
        capitalised ? phrase(figure->pool, "%s against %c%s", y, tolower((unsigned char)*x), x + 1)
                    : phrase(figure->pool, "%s against %s", y, x);
    if (bins == 0)
        return fail_foreign("a curve has no values");
    plot->x.low = list_number(json_object_get(curve, "edges"), 0);
    plot->x.high = list_number(json_object_get(curve, "edges"), bins);
    TRY(add_series(figure, plot, (Series){.style = STYLE_INTERVALS, .points = bins}, &points));
    return add_bins(points, curve, plot->x.log);
}

Status draw_curves(Figure *figure, json_t *report) {
    json_error_t error;
    const char *detector;
    json_int_t events;
    json_t *curves, *curve;
    size_t position;
    if (json_unpack_ex(report, &error, 0, "{s:s,s:I,s:o}", "detector", &detector, "events", &events,
                       "curves", &curves) != 0)
        return fail_foreign(error.text);
    if (json_array_size(curves) == 0)
        return fail_foreign("it has no curves");
    figure->title = phrase(figure->pool, "%s against the truth, %lld events", detector, events);
    json_array_foreach (curves, position, curve)
        TRY(draw_curve(figure, curve));
    return STATUS_OK;
}
