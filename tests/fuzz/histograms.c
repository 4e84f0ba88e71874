/* Text as monitor reads it: histograms to fill, histograms to merge, and curves to draw. */
#include "lib/monitor/bars.h"
#include "lib/monitor/drawings.h"
#include "lib/monitor/gnuplot_script.h"
#include "lib/monitor/histogram_json.h"
#include "lib/monitor/watch.h"
#include "tests/fuzz/harness.h"

/* Larger maps only take longer. */
enum { MOST_CELLS_SHOWN = 20000 };

static Status show(const Histograms *histograms, Figure *figure) {
    for (int i = 0; i < histograms->count; i++)
        if (histogram_cells(&histograms->items[i]) > MOST_CELLS_SHOWN)
            return STATUS_OK;
    print_histograms(histograms, stdout, figure->pool);
    TRY(write_histograms(histograms, stdout, figure->pool));
    TRY(draw_histograms(figure, histograms));
    print_gnuplot_script(figure, FORMAT_SVG, stdout);
    return STATUS_OK;
}

static Status take_json(json_t *value, Histograms *histograms, Figure *figure) {
    if (json_object_get(value, "curves"))
        return draw_curves(figure, value);
    TRY(merge_histograms(histograms, value, figure->pool));
    return merge_histograms(histograms, value, figure->pool);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    static Histograms histograms;
    Pool pool = pool_on(heap_memory);
    Figure figure = {.pool = &pool};
    Arguments arguments = {
        {{"histograms", fuzz_file(data, size)}}, 1, (char *[]){"all.arrows"}, 1, false};
    json_t *value = json_loadb((const char *)data, size, 0, NULL);
    Status status = value ? take_json(value, &histograms, &figure)
                          : watch_stream(&arguments, &histograms, &figure);
    if (status == STATUS_OK)
        status = show(&histograms, &figure);
    if (status != STATUS_OK && status != STATUS_BAD_INPUT)
        abort();
    json_decref(value);
    histograms_close(&histograms);
    pool_close(&pool);
    return 0;
}
