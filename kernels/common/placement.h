/* Where a flat sensor lies: its local origin and axes in the global frame, in cm. */
#pragma once

#include "kernels/dialect/interface.h"

#define PLACEMENT_FIELDS(Real, Integer)                               \
    Real origin_x, origin_y, origin_z;                                \
    Real x_axis_x, x_axis_y, x_axis_z;                                \
    Real y_axis_x, y_axis_y, y_axis_z;                                \
    Real variance_x, variance_y; /* of a hit, along the local axes */ \
    Integer layer;
DEFINE_RECORD(Placement, PLACEMENT_FIELDS);
