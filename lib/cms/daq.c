#include "lib/cms/daq.h"

#include <isa-l/crc.h>

/* One byte of the CRC with polynomial 0x8005 = (x + 1)(x^15 + x + 1), which needs no table. */
static unsigned crc16_step(unsigned crc, unsigned byte) {
    unsigned top = (crc >> 8 ^ byte) & 0xFF;
    return (crc << 8 ^ top << 2 ^ top << 1 ^ (__builtin_parity(top) ? 0x8003 : 0)) & 0xFFFF;
}

uint16_t fed_crc16(const uint8_t *fragment, size_t bytes) {
    const uint64_t unprotected_trailer_bits = 0xFFFFC004;
    unsigned crc = 0xFFFF;
    for (size_t at = 0; at < bytes; at += FED_WORD_BYTES) {
        uint64_t word = read_u64(fragment + at);
        if (at + FED_WORD_BYTES == bytes)
            word &= ~unprotected_trailer_bits;
        for (int shift = 56; shift >= 0; shift -= 8)
            crc = crc16_step(crc, (unsigned)(word >> shift));
    }
    return (uint16_t)crc;
}

uint32_t frd_crc32c(const uint8_t *payload, size_t bytes) {
    return ~crc32_iscsi((unsigned char *)payload, (int)bytes, UINT32_MAX);
}
