/* The shape of the CMS Phase-1 pixel detector and of its data words, for host and kernels alike. */
#pragma once

enum {
    PIXEL_MODULES = 1856,
    PIXEL_LAYERS = 10, /* four in the barrel, three disks at z > 0, three at z < 0 */
    BARREL_LAYERS = 4,
    DISKS_PER_SIDE = 3,
    LAYER_1_MODULES = 96,

    CHIP_ROWS = 80,
    CHIP_COLUMNS = 52,
    CHIPS_PER_HALF = 8,
    MODULE_CHIPS = 2 * CHIPS_PER_HALF,
    MODULE_ROWS = 2 * CHIP_ROWS,
    MODULE_COLUMNS = CHIPS_PER_HALF * CHIP_COLUMNS,
    /* Pixels next to another chip, and each chip's outer columns, are two pitches wide. */
    CHIP_PITCHES_Y = CHIP_COLUMNS + 2,
    HALF_PITCHES_X = CHIP_ROWS + 1,
    HALF_PITCHES_Y = CHIPS_PER_HALF * CHIP_PITCHES_Y / 2,

    FIRST_PIXEL_FED = 1200,
    PIXEL_FEDS = 150,
    FED_LINKS = 48,
    LINK_CHIPS = 8,

    /* The lowest bit of each field of a data word; the ADC has bits 0 to 7. */
    WORD_LINK_SHIFT = 26,
    WORD_CHIP_SHIFT = 21,
    WORD_DOUBLE_COLUMN_SHIFT = 16,
    WORD_LAYER_1_COLUMN_SHIFT = 15,
    WORD_ADDRESS_SHIFT = 8, /* in layer 1, the row */
};
