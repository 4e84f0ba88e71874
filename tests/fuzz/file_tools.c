/* Raw files of every kind and streams, through inspect, pick and compare. */
#include "lib/compare/comparison.h"
#include "lib/inspect/summary.h"
#include "lib/inspect/table.h"
#include "lib/inspect/words.h"
#include "lib/pick/pick.h"
#include "lib/truth/truth.h"
#include "tests/fuzz/harness.h"

static Status summarise(Tour *tour, const Output *output) {
    return print_summary(tour, false, output->file);
}

static Status print_tracks(Tour *tour, const Output *output) {
    return print_table(tour, tour->raw ? "errors" : "tracks", AS_ALIGNED_TEXT, output);
}

static void check(Status status) {
    if (status == STATUS_SYSTEM)
        abort();
}

static void run(Status (*tool)(Tour *, const Output *), char *path, GivenOption option,
                const Output *output) {
    char *words[] = {"tool", path};
    Arguments arguments = {{{"quiet", ""}, option}, 2, words + 1, 1, false};
    Tour *tour;
    Status status = tour_open(&tour, "tool", &arguments, tool != write_picked);
    check(tour_close(tour, status == STATUS_OK ? tool(tour, output) : status));
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    char *path = fuzz_file(data, size);
    Output output;
    check(output_open(&output, "/dev/null", OUTPUT_BINARY, NULL, 0));
    run(summarise, path, (GivenOption){"entry", "0,2-"}, &output);
    run(print_tracks, path, (GivenOption){"errors", ""}, &output);
    run(print_words, path, (GivenOption){"entry", "0-1"}, &output);
    run(write_picked, path, (GivenOption){"entry", "1-"}, &output);
    run(write_picked, path, (GivenOption){"source", "0-3,610,1200-1210"}, &output);
    run(write_picked, path, (GivenOption){"format", size % 16 ? "frd" : "raw-bin"}, &output);
    check(compare_streams((char *[]){path, "all.arrows"}, &(CompareSettings){.most_cases = 2},
                          output.file));
    check(compare_with_truth(".", &path, 1, false, output.file));
    check(output_close(&output, STATUS_OK));
    return 0;
}
