/* Linked into the fuzzing build in place of the libraries' functions. With constant checksums,
 * changed bytes reach the code behind them. */
#include "lib/stream/checksum.h"

#include <isa-l/crc.h>

XXH64_hash_t XXH3_64bits(const void *bytes, size_t size) {
    return 0;
}

XXH64_hash_t XXH3_64bits_digest(const XXH3_state_t *state) {
    return 0;
}

unsigned crc32_iscsi(unsigned char *buffer, int len, unsigned init_crc) {
    return 0;
}
