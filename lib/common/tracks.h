/* The tracks table, which track writes and vertex reads. */
#pragma once

#include "kernels/common/track_state.h"
#include "lib/core/schema.h"

extern const TableSchema tracks_table;
