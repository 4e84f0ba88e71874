/* LHCb's vertex locator. A `module` in its tables is a sensor, 0 to 207: four make one of LHCb's.
 */
#pragma once

#include "kernels/lhcb/velo_layout.h"
#include "lib/driver/detector.h"

typedef enum {
    ERROR_MDF_LENGTH = 120,
    ERROR_MDF_CHECKSUM,
    ERROR_MDF_TYPE,
    ERROR_MDF_COMPRESSION,
    ERROR_LOST_BANKS,
    ERROR_NO_VELO_BANKS,
    ERROR_BANK_VERSION,
    ERROR_BANK_SENSOR,
    ERROR_BANK_REPEATED,
    ERROR_BANK_LENGTH,
    ERROR_SUPER_PIXEL,
    ERROR_TOO_MANY_PAIRS,
} VeloErrorKind;

extern const Detector lhcb_velo_detector;
extern const Step velo_unpack_step, velo_track_step, velo_vertex_step;

/* module, x, y and z: what a JSON event gives. */
extern const TableSchema velo_points_table;
extern const TableSchema velo_tracks_table;
