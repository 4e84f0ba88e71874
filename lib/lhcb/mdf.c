#include "lib/lhcb/mdf.h"

#include <isa-l/igzip_lib.h>
#include <string.h>

uint32_t mdf_record_bytes(const MdfHeader *header) {
    const uint32_t *copies = header->bytes;
    if (copies[0] == copies[1] || copies[0] == copies[2])
        return copies[0];
    return copies[1] == copies[2] ? copies[1] : 0;
}

/* Jenkins's one-at-a-time hash, over signed bytes. */
uint32_t mdf_checksum(const uint8_t *record, size_t bytes) {
    uint32_t hash = 0;
    for (size_t i = MDF_CHECKED_FROM; i < bytes; i++) {
        hash += (uint32_t)(int8_t)record[i];
        hash += hash << 10;
        hash ^= hash >> 6;
    }
    hash += hash << 3;
    hash ^= hash >> 11;
    return hash + (hash << 15);
}

static uint32_t read_u24(const uint8_t bytes[3]) {
    return bytes[0] | (uint32_t)bytes[1] << 8 | (uint32_t)bytes[2] << 16;
}

bool mdf_plain_bytes(const uint8_t *body, size_t bytes, size_t *plain_bytes) {
    size_t at = 0;
    for (*plain_bytes = 0; at + sizeof(MdfBlockHeader) <= bytes;) {
        const MdfBlockHeader *block = (const MdfBlockHeader *)(body + at);
        if (memcmp(block->magic, MDF_BLOCK_MAGIC, sizeof block->magic) != 0)
            return false;
        at += sizeof *block + read_u24(block->packed_bytes);
        *plain_bytes += read_u24(block->plain_bytes);
    }
    return at == bytes && *plain_bytes <= (size_t)LARGEST_RAW_EVENT_MIB << 20;
}

bool mdf_inflate(const uint8_t *body, size_t bytes, uint8_t *plain) {
    struct inflate_state state;
    for (const uint8_t *end = body + bytes; body < end;) {
        const MdfBlockHeader *block = (const MdfBlockHeader *)body;
        isal_inflate_init(&state);
        state.crc_flag = ISAL_ZLIB;
        state.next_in = (uint8_t *)(block + 1);
        state.avail_in = read_u24(block->packed_bytes);
        state.next_out = plain;
        state.avail_out = read_u24(block->plain_bytes);
        body = state.next_in + state.avail_in;
        plain += state.avail_out;
        if (isal_inflate_stateless(&state) != ISAL_DECOMP_OK || state.avail_out != 0)
            return false;
    }
    return true;
}
