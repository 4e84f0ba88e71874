/* A nominal CMS Phase-1 pixel detector: its modules' places, cables and gains. */
#pragma once

#include "lib/cms/pixel_files.h"
#include "lib/simulate/apparatus.h"

/* In cm. */
#define NOMINAL_PITCH_X 0.01
#define NOMINAL_PITCH_Y 0.015
#define NOMINAL_BARREL_THICKNESS 0.0285
#define NOMINAL_DISK_THICKNESS 0.029

/* A gain (calibration units per ADC count) or a pedestal (ADC counts) is its code times these. */
#define NOMINAL_GAIN_STEP 0.025f
#define NOMINAL_PEDESTAL_STEP 0.5f

enum {
    NOMINAL_FEDS = 108,
    GAIN_BLOCKS = MODULE_ROWS / CHIP_ROWS, /* in a column */
    GAIN_LEVELS = 253,
    NOISY_PEDESTAL_CODE = 254,
    DEAD_PEDESTAL_CODE = 255,
};

typedef struct {
    uint32_t detector_id;
    double thickness;
    /* How far the field sweeps charge back along x and y as it drifts through the whole
     * thickness, to the pixels on the face at negative local z. */
    double drift_width[2];
    int fed, first_link, chips_per_link;
} PixelModule;

typedef struct {
    Apparatus apparatus;
    Sensor sensors[PIXEL_MODULES];
    PixelModule modules[PIXEL_MODULES];
    GainCode gains[PIXEL_MODULES][MODULE_COLUMNS][GAIN_BLOCKS];
} PixelDetector;

/* `detector` starts zeroed; close its apparatus afterwards. The seed picks the dead modules. */
MUST_USE Status build_pixel_detector(PixelDetector *detector, double field, double dead_fraction,
                                     uint64_t seed);

/* Modules are dealt to the FEDs in turn, which evens out the load: the FED in `slot` reads modules
 * slot, slot + NOMINAL_FEDS and so on, on ascending links. This is its number. */
int fed_in_slot(int slot);

/* Where a module's chip, 0 to 15, is plugged in. Both count from 1. */
static inline int link_of_chip(const PixelModule *module, int chip) {
    return module->first_link + chip / module->chips_per_link;
}

static inline int place_on_link(const PixelModule *module, int chip) {
    return 1 + chip % module->chips_per_link;
}
