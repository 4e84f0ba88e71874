/* From the particles' crossings to the VELO's fired pixels, and the true clusters of those. */
#pragma once

#include "lib/simulate/velo_detector.h"

#define NOISE SIZE_MAX /* as a pixel's particle */

/* A pixel that two particles fired is listed twice. */
typedef struct {
    int sensor, column, row;
    size_t particle;
    size_t cluster;
} VeloPixel;

typedef struct {
    int sensor, pixels;
    double column, row; /* the means */
} VeloCluster;

typedef struct {
    LIST_OF(VeloPixel) pixels;     /* by sensor, column and row */
    LIST_OF(VeloCluster) clusters; /* by sensor */
} VeloReadout;

MUST_USE Status read_out_velo(VeloReadout *readout, const VeloDetector *detector,
                              const SimulatedEvent *event, double noise_pixels, Random *random);

static inline bool is_same_pixel(const VeloPixel *a, const VeloPixel *b) {
    return a->sensor == b->sensor && a->column == b->column && a->row == b->row;
}
