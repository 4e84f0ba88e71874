/* The pixel detector as the tracking sees it, from the beam line. */
#pragma once

#include "kernels/cms/track.h"
#include "lib/cms/pixel_files.h"

/* The least pt, in GeV, of tracks between neighbouring layers and across a missed one. */
typedef struct {
    float neighbouring, skipping;
} LeastPt;

/* Each layer's bounds, and the layers in which to look for a hit's partners. */
void describe_layers(const GeometryFile *geometry, const TrackSettings *settings, LeastPt least_pt,
                     Layer layers[PIXEL_LAYERS]);

/* Sets the bits of a zeroed map, MAP_WORDS for each layer, that masked chips touch. */
void map_dead_chips(const GeometryFile *geometry, const TrackSettings *settings,
                    const int32_t *cabling, const Layer layers[PIXEL_LAYERS], uint32_t *map);
