/* The pixels that fire in one readout frame. */
#pragma once

#include "lib/simulate/its_detector.h"

#define ITS_NOISE SIZE_MAX

typedef struct {
    int chip, row, column;
    size_t particle; /* or ITS_NOISE */
} ItsPixel;

/* In the order in which the chips send them. A pixel is there once for each of its particles. */
typedef LIST_OF(ItsPixel) ItsPixels;

/* Its place in the snake down its double column. */
static inline int alpide_address(const ItsPixel *pixel) {
    return 2 * pixel->row + ((pixel->row ^ pixel->column) & 1);
}

static inline bool repeats_pixel(const ItsPixels *pixels, size_t i) {
    const ItsPixel *pixel = &pixels->items[i];
    return i > 0 && pixel[-1].chip == pixel->chip && pixel[-1].row == pixel->row &&
           pixel[-1].column == pixel->column;
}

MUST_USE Status read_out_its(ItsPixels *pixels, const ItsDetector *detector,
                             const SimulatedEvent *event, double noise_pixels, Random *random);
