/* The tracker's view of the layers, and its passes over the hits. */
#pragma once

#include "kernels/alice/track.h"

typedef struct {
    float least_pt, inner_thickness, outer_thickness, least_score;
} TrackOptions;

enum { ITS_PASSES = 7, ITS_TRACK_PASSES = ITS_PASSES - SEED_SEARCHES };

static inline bool is_seed_search(const Pass *pass) {
    return pass->layers == INNER_LAYERS;
}

void describe_barrel(const Placement *chips, const ItsTrackSettings *settings,
                     const TrackOptions *options, Barrel *barrel);

void plan_passes(const ItsTrackSettings *settings, const TrackOptions *options,
                 Pass passes[ITS_PASSES]);
