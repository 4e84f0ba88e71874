/* From VELO hits to straight tracks.
 *
 * The search goes in rounds. Each seeds a triplet on every free hit, follows one triplet of each
 * chain through the layers, and lets the candidates compete for hits. The first round is narrow and
 * takes most hits; the few that are left can then be searched widely. */
#pragma once

#include "kernels/common/placement.h"
#include "kernels/common/track_state.h"
#include "kernels/lhcb/velo_layout.h"

enum {
    SEARCH_ROUNDS = 2,
    LAYER_MARGIN = 3, /* empty layers at both ends, so that a look past them needs no test */
    LAYER_SLOTS = VELO_LAYERS + 2 * LAYER_MARGIN,
    ROW_PLACES = (VELO_LAYERS + 3) / 4 * 4, /* for a candidate's hits */
    MOST_EVENT_HITS = 1 << 19,
    BUCKETS_PER_HIT = 3,    /* at most */
    HITS_PER_CANDIDATE = 2, /* at least; real events have 6 */
};

/* The key holds the layer's slot, then the azimuth about the beam. */
#define VELO_HIT_FIELDS(Real, Integer) \
    Real x, y, z;                      \
    Integer key;
DEFINE_RECORD(VeloHit, VELO_HIT_FIELDS);

/* A track in the making. Its hits are from place `first` to `last` in the candidates' rows. */
#define CANDIDATE_FIELDS(Real, Integer) Integer score, hits, first, last;
DEFINE_RECORD(Candidate, CANDIDATE_FIELDS);

/* Where each layer's hits are in a sorted list. */
typedef struct {
    int32_t first[LAYER_SLOTS], count[LAYER_SLOTS];
} LayerRanges;

typedef struct {
    LayerRanges all, free;
    float log_hits[LAYER_SLOTS];
    int32_t hits, free_hits;             /* none if the event is refused */
    int32_t first_candidate, candidates; /* this round's first, and the number in all rounds */
    int32_t azimuth_shift;               /* from a key to its bucket */
} VeloEvent;

typedef struct {
    int32_t tracks, track_hits, refused;
} VeloCounts;

typedef struct {
    float beam_x, beam_y, least_score;
    int32_t round;
    int32_t placed; /* the hits have x, y and z; otherwise local_x and local_y */
} VeloTrackSettings;

#define VELO_TRACK_ARRAYS(ARRAY)                                                  \
    ARRAY(const float, layer_z) /* by slot */                                     \
    ARRAY(const Placement, placements)                                            \
    ARRAY(const int32_t, hit_offsets)                                             \
    ARRAY(const uint16_t, hit_module)                                             \
    ARRAY(const float, hit_x)                                                     \
    ARRAY(const float, hit_y)                                                     \
    ARRAY(const float, hit_z)                                                     \
    ARRAY(VeloEvent, events)                                                      \
    ARRAY(VeloCounts, counts)                                                     \
    ARRAY(int32_t, bucket_start)                                                  \
    ARRAY(VeloHit, sorted)                                                        \
    ARRAY(VeloHit, free_hits)                                                     \
    ARRAY(VeloHit, windows) /* the free hits again, as a List */                  \
    ARRAY(int32_t, columns) /* each with an element for every hit */              \
    ARRAY(Candidate, candidates)                                                  \
    ARRAY(int32_t, candidate_seeds)                                               \
    ARRAY(int32_t, candidate_hits) /* a row for each, with a place for a layer */ \
    ARRAY(const int32_t, track_offsets)                                           \
    ARRAY(const int32_t, track_hit_offsets)                                       \
    ARRAY(int32_t, hit_list_start)                                                \
    ARRAY(int32_t, hit_list)                                                      \
    ARRAY(float, x)                                                               \
    ARRAY(float, y)                                                               \
    ARRAY(float, tx)                                                              \
    ARRAY(float, ty)                                                              \
    TRACK_COLUMNS(ARRAY)

enum { HIT_COLUMNS = 7 };

DEFINE_WORK(VeloTrackWork, VELO_TRACK_ARRAYS, VeloTrackSettings);

DECLARE_KERNEL(sort_velo_hits);
DECLARE_KERNEL(list_free_hits);
DECLARE_KERNEL(seed_narrowly);
DECLARE_KERNEL(seed_widely);
DECLARE_KERNEL(list_chain_tops);
DECLARE_KERNEL(follow_seeds);
DECLARE_KERNEL(number_velo_tracks);
DECLARE_KERNEL(fit_velo_tracks);
