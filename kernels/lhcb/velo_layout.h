/* The shape of the VELO. Modules 2k and 2k + 1 face each other across the beam and make layer k. */
#pragma once

enum {
    VELO_MODULES = 52,
    VELO_LAYERS = VELO_MODULES / 2,
    SENSORS_PER_MODULE = 4,
    SENSORS_PER_LAYER = 2 * SENSORS_PER_MODULE,
    VELO_SENSORS = VELO_MODULES * SENSORS_PER_MODULE,
    SENSOR_COLUMNS = 768,
    SENSOR_ROWS = 256,
};

#define VELO_PITCH_CM 0.0055f
/* No coordinate of a hit is larger. */
#define VELO_SIZE_CM 200.0f
