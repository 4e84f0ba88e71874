/* One DCC fragment, and all that follows from it. Its frame and lengths are mended, since nearly
 * every change would otherwise stop there. */
#include "kernels/cms/ecal_layout.h"
#include "lib/cms/daq.h"
#include "tests/fuzz/harness.h"

enum { MOST_WORDS = 8192, LIST_WORDS = 3, LENGTH_BITS = 24 };

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    static uint32_t event[LIST_WORDS + 2 * MOST_WORDS];
    uint32_t words = (uint32_t)(size / FED_WORD_BYTES), bytes = words * FED_WORD_BYTES;
    if (words < 3 || words > MOST_WORDS)
        return -1;
    uint32_t *fragment = memcpy(event + LIST_WORDS, data, bytes);
    int source = fed_header_source(fragment[0]);
    uint32_t fed = ECAL_FED_OFFSET + 1 + (uint32_t)abs(source - ECAL_FED_OFFSET - 1) % DCCS;
    memcpy(event, (uint32_t[LIST_WORDS]){1, fed, bytes}, LIST_WORDS * sizeof *event);
    fragment[0] ^= ((uint32_t)source ^ fed) << 8;
    fragment[2] = fragment[2] >> LENGTH_BITS << LENGTH_BITS | words;
    fragment[2 * words - 2] = 0;
    fragment[2 * words - 1] = (uint32_t)FED_TRAILER_MARKER << 28 | words;
    FUZZ_CHAIN("unpack", "-kall", "-cconditions",
               fuzz_file((const uint8_t *)event, LIST_WORDS * sizeof *event + bytes), "then",
               "multifit", "--estimate-dead");
    return 0;
}
