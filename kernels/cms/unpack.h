/* From the pixel FEDs' words to digis. */
#pragma once

#include "kernels/cms/pixel_layout.h"
#include "kernels/dialect/interface.h"

/* A cabling entry says where one chip of one link lies. */
enum {
    CABLE_POSITION_MASK = 7, /* along its half of the module */
    CABLE_UPPER = 1 << 3,
    CABLE_LAYER_1 = 1 << 4,
    CABLE_MASKED = 1 << 5, /* its words are dropped in silence */
    CABLE_NO_CHIP = 1 << 6,
    CABLE_NO_LINK = 1 << 7,
    CABLE_MODULE_SHIFT = 16,
    CABLES_PER_FED = FED_LINKS * LINK_CHIPS,
};

typedef struct {
    int32_t first_word, words; /* of the body, in the raw data */
    int32_t first_decoded;
    int32_t first_cable;
} Fragment;

/* What a fragment holds, and then where its share of the output starts. */
typedef struct {
    int32_t digis, runs, errors;
    int32_t digis_in_event; /* before this fragment's */
} FragmentYield;

typedef struct {
    int32_t fragments;
    int32_t plain; /* write a module for each digi rather than runs */
} UnpackSettings;

#define UNPACK_ARRAYS(ARRAY)                                \
    ARRAY(const int32_t, cabling)                           \
    ARRAY(const int32_t, words)                             \
    ARRAY(const Fragment, fragments)                        \
    /* Each fragment's good words, packed. */               \
    ARRAY(int32_t, decoded_modules)                         \
    ARRAY(int32_t, decoded_pixels)                          \
    ARRAY(FragmentYield, yields)                            \
    ARRAY(const FragmentYield, starts)                      \
    ARRAY(int32_t, bad_word) /* its position in the body */ \
    ARRAY(int32_t, bad_kind)                                \
    ARRAY(uint16_t, module)                                 \
    ARRAY(uint8_t, row)                                     \
    ARRAY(uint16_t, column)                                 \
    ARRAY(uint8_t, adc)                                     \
    ARRAY(uint16_t, run_module)                             \
    ARRAY(int32_t, run_first)

DEFINE_WORK(UnpackWork, UNPACK_ARRAYS, UnpackSettings);

DECLARE_KERNEL(decode_words);
DECLARE_KERNEL(write_digis);
