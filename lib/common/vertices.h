/* The vertex step for detectors around a narrow beam. A detector supplies only the beam spot. */
#pragma once

#include "kernels/common/vertex.h"
#include "lib/driver/detector.h"

/* Lengths are in cm; the beam passes (x, y) at `z`. */
typedef struct {
    float x, y, z, dx_dz, dy_dz, width_x, width_y;
} BeamLine;

enum { VERTEX_PARAMETERS = 4 };

/* The step's state is a VertexWork. */
extern const Parameter vertex_parameters[VERTEX_PARAMETERS];

MUST_USE Status open_vertex_finder(VertexWork *work, Setup *setup, BeamLine beam);
MUST_USE Status check_vertex_input(const void *state, const Batch *batch, int event);
MUST_USE Status find_vertices(const void *state, Job *job);
