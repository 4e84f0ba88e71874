/* pick's lists of events. */
#include "lib/pick/selection.h"
#include "tests/fuzz/harness.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    Arguments arguments = {{{"list", fuzz_file(data, size)}}, .given_count = 1};
    Selection selection = {0};
    Status status = selection_open(&selection, &arguments);
    if (status != STATUS_OK && status != STATUS_BAD_INPUT)
        abort();
    selection_warn(&selection, "pick", 0);
    selection_close(&selection);
    return 0;
}
