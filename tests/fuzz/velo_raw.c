/* MDF files, bank files and JSON events, and all that follows from them. */
#include "tests/fuzz/harness.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    char *path = fuzz_file(data, size);
    FUZZ_CHAIN("unpack", "-cconditions", path, "then", "pixel-cluster", "then", "track", "then",
               "vertex", "--secondary");
    FUZZ_CHAIN("unpack", "-cconditions", path, "then", "track", "then", "vertex", "--secondary");
    return 0;
}
