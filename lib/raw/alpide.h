/* Reads the stream of an ITS lane a byte at a time. It shares no code with unpack's kernel, so that
 * compare --truth can judge that. */
#pragma once

#include "kernels/alice/layout.h"

#include <stdbool.h>
#include <stdint.h>

typedef enum {
    ALPIDE_IS_PENDING, /* padding, or not the last byte of a word */
    ALPIDE_IS_CHIP,
    ALPIDE_IS_EMPTY_CHIP,
    ALPIDE_IS_REGION,
    ALPIDE_IS_PIXELS,
    ALPIDE_IS_TRAILER,
    ALPIDE_IS_BUSY,
    ALPIDE_IS_CODE,
    ALPIDE_IS_UNKNOWN,
} AlpideMeaning;

/* Zeroed, it stands before a lane's first byte. */
typedef struct {
    uint32_t position; /* of the next byte */
    uint8_t word[3], held;
    uint8_t chip_id, region;
    bool in_chip, in_region;
} AlpideReader;

/* Once this gives a meaning, `word` holds the bytes. */
AlpideMeaning alpide_read(AlpideReader *reader, uint8_t byte);

typedef struct {
    int count;
    struct {
        int row, column;
    } pixels[ALPIDE_MAP_BITS + 1];
} AlpidePixels;

/* After ALPIDE_IS_PIXELS. */
AlpidePixels alpide_pixels(const AlpideReader *reader);
