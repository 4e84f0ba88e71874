/* What the kernels know of each module. Lengths are in cm; x runs along the rows, y along the
 * columns. */
#pragma once

#include "kernels/cms/pixel_layout.h"
#include "kernels/dialect/interface.h"

/* For placing a cluster on its sensor. `shift` and `drift` come from the Lorentz angle; `origin`
 * is the point nearest the detector's centre, and `slope` the cotangent gained per cm from it. */
#define SENSOR_FIELDS(Real, Integer)         \
    Real shift_x, shift_y, drift_x, drift_y; \
    Real origin_x, origin_y, slope, thickness;
DEFINE_RECORD(Sensor, SENSOR_FIELDS);

/* For placing a hit in space. The variances are for clusters of several pixels, of one, and of one
 * of double width. */
#define MODULE_FIELDS(Real, Integer)             \
    Real centre[3];                              \
    Integer layer;                               \
    Real x_axis[3], shift_x;                     \
    Real y_axis[3], shift_y;                     \
    Real several_x, single_x, double_x, pitch_x; \
    Real several_y, single_y, double_y, pitch_y;
DEFINE_RECORD(Module, MODULE_FIELDS);

enum { SIZE_STEPS = 8, LARGEST_SIZE = 1023 }; /* a cluster's size counts eighths of a pixel */

/* The compact columns of hits, for every kernel that reads them. */
#define HIT_COLUMNS(ARRAY)            \
    ARRAY(const Module, modules)      \
    ARRAY(const int32_t, hit_offsets) \
    ARRAY(const uint16_t, hit_module) \
    ARRAY(const float, local_x)       \
    ARRAY(const float, local_y)       \
    ARRAY(const int16_t, size_x)      \
    ARRAY(const int16_t, size_y)
