/* The nominal ITS, and its conditions files. */
#pragma once

#include "kernels/alice/layout.h"
#include "lib/simulate/apparatus.h"

#include <stdint.h>
#include <stdio.h>

/* A sensor's centre is that of its pixels, and its y axis runs along the columns. */
typedef struct {
    Sensor sensors[ITS_CHIPS];
    Apparatus apparatus;
} ItsDetector;

MUST_USE Status build_its(ItsDetector *detector, double field, double dead_fraction, uint64_t seed);

void print_its_chips(FILE *file, const ItsDetector *detector);

/* The part of the chip table that goes with the truth. */
void print_its_planes(FILE *file, const ItsDetector *detector);
