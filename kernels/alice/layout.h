/* How the ITS is put together: layers of staves of ALPIDE chips, read out in lanes. */
#pragma once

enum {
    ITS_LAYERS = 7,
    INNER_LAYERS = 3,
    ITS_CHIPS = 24120,
    INNER_CHIPS = 432,
    INNER_STAVE_CHIPS = 9,
    /* An inner chip has a lane to itself. An outer module has two rows of chips, each a lane. */
    OUTER_LANE_CHIPS = 7,
    SECOND_ROW_FIRST_ID = 8,
    ITS_LANES = INNER_CHIPS + (ITS_CHIPS - INNER_CHIPS) / OUTER_LANE_CHIPS,
    ALPIDE_ROWS = 512,
    ALPIDE_COLUMNS = 1024,
};

#define FIRST_CHIP_OF_LANE(lane) \
    ((lane) < INNER_CHIPS ? (lane) : INNER_CHIPS + ((lane)-INNER_CHIPS) * OUTER_LANE_CHIPS)

/* Rows count against a chip's local x, and columns along its local y. */
#define ALPIDE_FIRST_ROW_CM 0.744912
#define ALPIDE_FIRST_COLUMN_CM (-1.495626)
#define ALPIDE_ROW_PITCH_CM 0.002688
#define ALPIDE_COLUMN_PITCH_CM 0.002924

/* The first byte of each word that a chip sends. The low bits of the first four hold a number. */
enum {
    ALPIDE_CHIP_HEADER = 0xA0,
    ALPIDE_CHIP_TRAILER = 0xB0,
    ALPIDE_REGION = 0xC0,
    ALPIDE_EMPTY_CHIP = 0xE0,
    ALPIDE_BUSY_OFF = 0xF0,
    ALPIDE_BUSY_ON = 0xF1,
    ALPIDE_ONE_PIXEL = 0x40, /* lower bytes start a pixel and a map of the next seven */
    ALPIDE_PAST_PIXELS = 0x80,
};

enum { REGION_DOUBLE_COLUMNS = 16, ALPIDE_ADDRESS_BITS = 10, ALPIDE_MAP_BITS = 7 };
