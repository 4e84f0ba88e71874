/* The CMS Phase-1 pixel detector. */
#pragma once

#include "lib/driver/detector.h"

extern const Detector cms_pixel_detector;
extern const Step pixel_unpack_step, pixel_cluster_step, pixel_track_step;

/* Compact digis and their runs; plain digis have a module column instead. */
extern const TableSchema digis_table, plain_digis_table;
