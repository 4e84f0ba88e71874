/* Counts the layers in which a track should have left a hit and did not. A particle seldom does
 * that, and a chance alignment of hits usually does. Dead chips and a layer's rim are no holes. */
#pragma once

#include "kernels/cms/track_model.h"

typedef struct {
    Floats inner, outer; /* before and after the last hit */
} Holes;

typedef struct {
    Floats arc;
    Floats along; /* z in the barrel, r on a disk */
} Crossing;

FUNCTION Crossing cross_layer(Reference helix, GLOBAL const Layer *layer, bool in_barrel) {
    const float farthest_arc_cm = 30.0f;
    Crossing crossing;
    if (in_barrel) {
        crossing.arc = arc_to_radius(helix.bend, floats(layer->surface));
        crossing.along = helix.z + helix.cot * crossing.arc;
    } else {
        crossing.arc = clamp_to((layer->surface - helix.z) / helix.cot, 0.0f, farthest_arc_cm);
        crossing.along = crossing.arc * sine_ratio(square(helix.bend * crossing.arc));
    }
    return crossing;
}

/* `layers_hit` has a bit for each layer. */
FUNCTION Holes count_holes(const Work *work, Reference helix, Ints layers_hit, Floats last_arc) {
    Holes holes = {floats(0.0f), floats(0.0f)};
    for (int index = 0; index < PIXEL_LAYERS; index++) {
        GLOBAL const Layer *layer = &work->layers[index];
        Crossing crossing = cross_layer(helix, layer, index < BARREL_LAYERS);
        Floats cell = (crossing.along - layer->map_start) * layer->cells_per_cm;
        Mask missed = (cell > 0.0f) & (cell < (float)MAP_CELLS) & ((layers_hit >> index & 1) == 0);
        Angle phi = angle_sum(helix.phi, angle_of(helix.bend * crossing.arc));
        Ints place =
            to_ints(choose(missed, cell, 0.0f)) * MAP_CELLS + (Ints)((Uints)phi >> (32 - MAP_BITS));
        missed &=
            (gather_int(work->dead_map + index * MAP_WORDS, place >> 5, missed) >> (place & 31) &
             1) == 0;
        holes.inner += choose(missed & (crossing.arc < last_arc), 1.0f, 0.0f);
        holes.outer += choose(missed & (crossing.arc >= last_arc), 1.0f, 0.0f);
    }
    return holes;
}
