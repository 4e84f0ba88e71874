/* DCC fragments, and all that follows from them. */
#include "tests/fuzz/harness.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    FUZZ_CHAIN("unpack", "-kall", "-cconditions", fuzz_file(data, size), "then", "multifit",
               "--estimate-dead");
    return 0;
}
