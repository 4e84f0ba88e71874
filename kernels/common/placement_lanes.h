/* From a sensor's frame to the global one. */
#pragma once

#include "kernels/common/placement.h"
#include "kernels/dialect/dialect.h"

DEFINE_RECORD_LANES(PlacementLanes, PLACEMENT_FIELDS);

/* One global coordinate; `axis` is x, y or z. */
#define GLOBAL_COORDINATE(placement, axis, local_x, local_y) \
    multiply_add(local_x, (placement).x_axis_##axis,         \
                 multiply_add(local_y, (placement).y_axis_##axis, (placement).origin_##axis))
