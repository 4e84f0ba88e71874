#include "lib/cms/daq.h"

#include <isa-l/crc.h>

/* The CRC-16's polynomial is (x + 1)(x^15 + x + 1). The remainder by the first factor is the
 * parity, and modulo the second x^64 = x^8 + x^4, so that a whole word is folded in with a few
 * shifts. */
enum { CRC16_FACTOR = 0x8003, CRC16_FACTOR_DEGREE = 15 };

static uint64_t times_x64(uint64_t rest) {
    uint64_t overflow = rest >> 56 ^ rest >> 60;
    return (rest ^ overflow) << 8 ^ (rest ^ overflow) << 4;
}

uint16_t fed_crc16(const uint8_t *fragment, size_t bytes) {
    const uint64_t unprotected_trailer_bits = 0xFFFFC004, initial_register = UINT64_C(0xFFFF) << 48;
    uint64_t rest = 0, all_words = 0, word = 0;
    for (size_t at = 0; at < bytes; at += FED_WORD_BYTES) {
        word = read_u64(fragment + at);
        rest = times_x64(rest) ^ word ^ (at == 0 ? initial_register : 0);
        all_words ^= word;
    }
    rest ^= word & unprotected_trailer_bits;
    all_words ^= word & unprotected_trailer_bits;
    /* Reduces the rest, then the rest times x^16 = x^2 + x, using x^15 = x + 1. */
    for (int pass = 0; pass < 2; pass++) {
        for (uint64_t high; (high = rest >> CRC16_FACTOR_DEGREE) != 0;)
            rest ^= high << CRC16_FACTOR_DEGREE ^ high << 1 ^ high;
        rest = pass == 0 ? rest << 2 ^ rest << 1 : rest;
    }
    return (uint16_t)(__builtin_parityll(rest ^ all_words) ? rest ^ CRC16_FACTOR : rest);
}

uint32_t frd_crc32c_continued(uint32_t crc, const uint8_t *payload, size_t bytes) {
    return ~crc32_iscsi((unsigned char *)payload, (int)bytes, ~crc);
}
