/* A nominal VELO. */
#pragma once

#include "lib/lhcb/velo_conditions.h"
#include "lib/simulate/apparatus.h"

#define VELO_SENSOR_THICKNESS 0.02 /* cm */

typedef struct {
    Sensor sensors[VELO_SENSORS];
    double column_edges[SENSOR_COLUMNS + 1]; /* from a sensor's corner */
    Apparatus apparatus;
} VeloDetector;

/* A dead module's four sensors send no banks. Close the apparatus when done. */
MUST_USE Status build_velo(VeloDetector *detector, double dead_fraction, uint64_t seed);

/* A place on a sensor given in columns and rows, which are whole at a pixel's middle. */
Vector velo_point(const VeloDetector *detector, int number, double column, double row);

void write_velo_geometry(FILE *file, const VeloDetector *detector);
