/* The files of a CMS pixel conditions folder, as they lie on disk: see hitpipe-conditions(5). */
#pragma once

#include "kernels/cms/pixel_layout.h"

#include <stdbool.h>
#include <stdint.h>

#define FED_LIST_FILE "fedIds.bin"
#define CABLING_FILE "cablingMap.bin"
#define GAIN_FILE "gain.bin"
#define GEOMETRY_FILE "cpefast.bin"
#define BEAM_SPOT_FILE "beamspot.bin"

enum {
    CABLING_ENTRIES = PIXEL_FEDS * FED_LINKS * LINK_CHIPS,
    UNUSED_DETECTOR_ID = 9999, /* or 0 */
    GAIN_RANGES = 2000,
    GEOMETRY_TAIL_BYTES =
        3720, /* ladder averages and layer starts, which follow from the modules */
};

/* Links and chips count from 1. */
static inline int cabling_index(int fed, int link, int chip) {
    return ((fed - FIRST_PIXEL_FED) * FED_LINKS + link - 1) * LINK_CHIPS + chip;
}

typedef struct {
    uint32_t fed[CABLING_ENTRIES], link[CABLING_ENTRIES], chip[CABLING_ENTRIES];
    uint32_t detector_id[CABLING_ENTRIES], chip_in_module[CABLING_ENTRIES], module[CABLING_ENTRIES];
    uint8_t bad[CABLING_ENTRIES];
    uint32_t used_entries;
    uint8_t padding[124];
    uint32_t entries;
    uint8_t do_not_unpack[CABLING_ENTRIES];
} CablingFile;

/* Whether a module's chip, 0 to 15, reads rows 80 to 159. */
static inline bool chip_is_upper(int module, uint32_t detector_id, int chip_in_module) {
    bool barrel = (detector_id >> 25 & 7) == 1;
    bool flipped = module < LAYER_1_MODULES || (barrel && (detector_id >> 2 & 0x3FF) >= 5);
    return (chip_in_module < CHIPS_PER_HALF) == flipped;
}

/* Followed by `code_bytes` of GainCode. */
typedef struct {
    uint8_t unused[8];
    struct {
        uint32_t begin, end; /* bytes */
        int32_t columns;
    } ranges[GAIN_RANGES];
    float least_pedestal, most_pedestal, least_gain, most_gain, pedestal_step, gain_step;
    uint32_t rows_per_block, levels, dead_code, noisy_code, code_bytes;
} GainFileHeader;

typedef struct {
    uint8_t gain, pedestal;
} GainCode;

/* Pairs are along the module's x (rows) and y (columns). Lengths are in cm. */
typedef struct {
    uint8_t barrel, positive_z;
    uint16_t layer, index, padding;
    uint32_t detector_id;
    float shift[2], drift_width[2];
    float origin[3];   /* the detector's centre in the module's frame */
    float sigma[2][3]; /* for several pixels, one, and one of double width */
    float position[3], rotation[3][3];
} ModuleRecord;

/* Followed by GEOMETRY_TAIL_BYTES. */
typedef struct {
    float barrel_thickness, disk_thickness, pitch[2];
    uint32_t module_count;
    ModuleRecord modules[PIXEL_MODULES];
} GeometryFile;

typedef struct {
    float x, y, z, sigma_z, width_x, width_y, dx_dz, dy_dz, emittance_x, emittance_y, beta_star;
} BeamSpotFile;

/* Modules are numbered layer by layer. */
static inline int first_module_of_layer(int layer) {
    static const int first[] = {0, 96, 320, 672, 1184, 1296, 1408, 1520, 1632, 1744, PIXEL_MODULES};
    return first[layer];
}
