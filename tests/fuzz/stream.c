/* Streams, through the reader and into each stage that would take them. */
#include "tests/fuzz/harness.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    char *path = fuzz_file(data, size);
    FUZZ_CHAIN("-cconditions", "pixel-cluster", path);
    FUZZ_CHAIN("-cconditions", "track", path);
    FUZZ_CHAIN("-cconditions", "vertex", path);
    return 0;
}
