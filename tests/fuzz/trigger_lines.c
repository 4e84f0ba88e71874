/* Files of trigger lines, parsed and run on a stream with every table. */
#include "tests/fuzz/harness.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    FUZZ_CHAIN("trigger", "--mask", "--rates=/dev/zero", "-l", fuzz_file(data, size), "all.arrows");
    return 0;
}
