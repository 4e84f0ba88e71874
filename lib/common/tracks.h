/* The tracks table, which track writes and vertex reads. */
#pragma once

#include "kernels/common/track_state.h"
#include "lib/core/batch.h"

extern const TableSchema tracks_table;

/* Fails if a track names a hit that the event cannot have. */
MUST_USE Status check_track_hits(const Batch *batch, int event);
