/* The ITS's pages and lanes, and the clustering of what they hold. */
#include "tests/fuzz/harness.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    FUZZ_CHAIN("unpack", "-kdigis", "-cshort", fuzz_file(data, size), "then", "pixel-cluster");
    return 0;
}
