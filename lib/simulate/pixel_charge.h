/* The charge that particles leave in a CMS pixel sensor, and the pixels that collect it. */
#pragma once

#include "lib/simulate/pixel_detector.h"

typedef struct {
    uint16_t row, column;
} PixelAddress;

/* One module's pixels. All zeros is an empty one. */
typedef struct {
    float electrons[MODULE_ROWS][MODULE_COLUMNS];
    PixelAddress charged[MODULE_ROWS * MODULE_COLUMNS]; /* those that hold any */
    int charged_count;
} PixelCharges;

void add_pixel_charge(PixelCharges *charges, int row, int column, double electrons);

void collect_crossing(PixelCharges *charges, const PixelModule *module, const Crossing *crossing,
                      Random *random);
