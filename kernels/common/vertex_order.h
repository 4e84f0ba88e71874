/* The order in which an event's vertices are written. */
#pragma once

#include "kernels/common/vertex.h"
#include "kernels/dialect/dialect.h"

enum { NO_VERTEX = -1 };
#define HIGHEST_PT_GEV 50.0f /* beyond this, pixels alone hardly measure pt */

/* The largest sum of pt squared comes first, as the likeliest hard scatter. */
FUNCTION int place_among(GLOBAL const Vertex *vertices, int count, int i, int least_tracks) {
    if (vertices[i].tracks < least_tracks)
        return NO_VERTEX;
    int place = 0;
    for (int other = 0; other < count; other++) {
        float lead = vertices[other].sum_pt2 - vertices[i].sum_pt2;
        place += (vertices[other].tracks >= least_tracks) &
                 ((lead > 0.0f) | ((lead == 0.0f) & (other < i)));
    }
    return place;
}
