#include "lib/raw/alpide.h"

enum { LOW_HALF = 0x0F, HIGH_HALF = 0xF0 };

static AlpideMeaning meaning_of(const AlpideReader *reader, int first) {
    if (first >= ALPIDE_BUSY_OFF)
        return first <= ALPIDE_BUSY_ON ? ALPIDE_IS_BUSY : ALPIDE_IS_CODE;
    if (reader->in_region && first < ALPIDE_PAST_PIXELS)
        return ALPIDE_IS_PIXELS;
    if (first == 0)
        return ALPIDE_IS_PENDING;
    if (!reader->in_chip)
        return (first & HIGH_HALF) == ALPIDE_CHIP_HEADER  ? ALPIDE_IS_CHIP
               : (first & HIGH_HALF) == ALPIDE_EMPTY_CHIP ? ALPIDE_IS_EMPTY_CHIP
                                                          : ALPIDE_IS_UNKNOWN;
    return first >= ALPIDE_REGION && first < ALPIDE_EMPTY_CHIP ? ALPIDE_IS_REGION
           : (first & HIGH_HALF) == ALPIDE_CHIP_TRAILER        ? ALPIDE_IS_TRAILER
                                                               : ALPIDE_IS_UNKNOWN;
}

static int length_of(AlpideMeaning meaning, int first) {
    if (meaning == ALPIDE_IS_PIXELS)
        return first < ALPIDE_ONE_PIXEL ? 3 : 2;
    return meaning == ALPIDE_IS_CHIP || meaning == ALPIDE_IS_EMPTY_CHIP ? 2 : 1;
}

AlpideMeaning alpide_read(AlpideReader *reader, uint8_t byte) {
    reader->position++;
    reader->word[reader->held++] = byte;
    int first = reader->word[0];
    AlpideMeaning meaning = meaning_of(reader, first);
    if (reader->held < length_of(meaning, first))
        return ALPIDE_IS_PENDING;
    reader->held = 0;
    if (meaning == ALPIDE_IS_CHIP || meaning == ALPIDE_IS_EMPTY_CHIP) {
        reader->chip_id = first & LOW_HALF;
        reader->in_chip = meaning == ALPIDE_IS_CHIP;
    } else if (meaning == ALPIDE_IS_REGION) {
        reader->region = (uint8_t)(first - ALPIDE_REGION);
        reader->in_region = true;
    } else if (meaning == ALPIDE_IS_TRAILER) {
        reader->in_chip = reader->in_region = false;
    }
    return meaning;
}

/* Addresses snake through the two columns of a double column. */
AlpidePixels alpide_pixels(const AlpideReader *reader) {
    int place = (reader->word[0] % ALPIDE_ONE_PIXEL) << 8 | reader->word[1];
    int fired = reader->word[0] < ALPIDE_ONE_PIXEL ? reader->word[2] << 1 | 1 : 1;
    int double_column = reader->region * REGION_DOUBLE_COLUMNS + (place >> ALPIDE_ADDRESS_BITS);
    AlpidePixels found = {0};
    for (int step = 0; step <= ALPIDE_MAP_BITS; step++) {
        int address = place % (1 << ALPIDE_ADDRESS_BITS) + step;
        if (fired >> step & 1) {
            found.pixels[found.count].row = address / 2;
            found.pixels[found.count++].column = 2 * double_column + (address ^ address >> 1) % 2;
        }
    }
    return found;
}
