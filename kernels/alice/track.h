/* From the ITS's hits to tracks. Lengths are in cm, and x and y count from the nominal beam. */
#pragma once

#include "kernels/alice/layout.h"
#include "kernels/common/placement.h"
#include "kernels/common/track_state.h"

enum {
    HIT_BITS = 20,
    HIT_MASK = (1 << HIT_BITS) - 1,
    MOST_FRAME_HITS = 700000, /* about 12 central collisions */
    MOST_HIT_SEED_PAIRS = 1 << 26,
    MOST_CANDIDATES = 1 << 26,  /* pairs of hits to test, between two layers in one pass */
    MOST_TRACKLETS = 1 << 22,   /* of those that point at a seed */
    MOST_HIT_CHAINS = 256,      /* that reach one hit from one seed */
    MOST_LINE_TRIALS = 1 << 17, /* for one hit of the middle inner layer */

    LINKING_LAYERS = ITS_LAYERS - 1, /* those that a tracklet can end on */
    LONGEST_STEP = 2,                /* in layers */
    FEWEST_TRACK_HITS = 4,
    ELECTION_ROUNDS = 3,
    NO_HIT = -1,
    NO_CHAIN = -1,
    ROAD_LAYERS = INNER_LAYERS, /* those on which a road can end */

    SEED_BINS = 6144,
    SEED_SPACING = 8, /* bins, at least, between the seeds of one search */
    SEED_SEARCHES = 2,
    SEEDS_IN_FRAME = SEED_SEARCHES * (SEED_BINS / SEED_SPACING),
    BEAM_FIT_ROUNDS = 10,
    BEAM_FIT_SUMS = 5,
};

#define SPOT_FIELDS(Real, Integer) \
    Real x, y, z;                  \
    Integer layer;
DEFINE_RECORD(Spot, SPOT_FIELDS);

/* A hit as seen from the frame's beam. */
#define POLAR_FIELDS(Real, Integer) \
    Integer phi;                    \
    Real r, z;                      \
    Integer hit; /* its row in the frame */
DEFINE_RECORD(Polar, POLAR_FIELDS);

/* A straight line through the inner layers, at its closest to the frame's beam. */
#define LINE_FIELDS(Real, Integer) \
    Integer phi;                   \
    Real tip, z, cot;
DEFINE_RECORD(Line, LINE_FIELDS);

/* A collision that tracks are sought from. */
#define SEED_FIELDS(Real, Integer) Real z, variance_z, unused[2];
DEFINE_RECORD(Seed, SEED_FIELDS);

/* A tracklet's state in the automaton: the best chain of cells that reaches it from outside. The
 * curvature is positive anticlockwise, and the direction is at the tracklet's inner hit. */
#define CHAIN_FIELDS(Real, Integer)                                     \
    Integer direction;                                                  \
    Real length, cot, curvature;                                        \
    Real curvature_variance, score;                                     \
    Integer rival; /* another chain of its seed that ends on its hit */ \
    Integer level; /* its hits, with LEVEL_SKIPS if the tracklet skips a layer */
DEFINE_RECORD(Chain, CHAIN_FIELDS);
enum { LEVEL_HITS = 7, LEVEL_SKIPS = 8 };

/* A chain's hits as rows, from the inside out and then NO_HIT. An end is a sorted hit, with a seed
 * above HIT_BITS. */
#define PATH_FIELDS(Real, Integer) Integer hits[ITS_LAYERS], end;
DEFINE_RECORD(Path, PATH_FIELDS);

/* Sums of thickness times radius^0, ^1 and ^2 over the beam pipe and the layers before one. Element
 * ITS_LAYERS has them all, and element BEAM_SURFACE none. */
enum { MOMENTS = 3, BEAM_SURFACE = SMALL_TABLE_SIZE - 1 };

typedef struct {
    float radius[SMALL_TABLE_SIZE], least_radius[SMALL_TABLE_SIZE], most_radius[SMALL_TABLE_SIZE];
    float half_length[SMALL_TABLE_SIZE];
    float thickness[SMALL_TABLE_SIZE]; /* in radiation lengths */
    float area[SMALL_TABLE_SIZE];      /* over which hits spread as they do at eta = 0 */
    float inside[MOMENTS][SMALL_TABLE_SIZE];
} Barrel;

/* One search through the hits that are still free: for seeds, or for tracks. */
typedef struct {
    int32_t layers; /* that take part, from the innermost */
    int32_t finds_beam;
    int32_t middle_hits_per_line; /* a seed costs a search of all hits, so it needs enough lines */
    int32_t fewest_hits, longest_step;
    int32_t new_seeds_only;
    float most_curvature, sigmas, least_chain_score, least_score;
    float line_windows[2];               /* in azimuth, on the layers either side of the middle */
    float sector_bits[SMALL_TABLE_SIZE]; /* a layer has at most 2^this sectors */
} Pass;

/* What the kernels find out about a frame. */
typedef struct {
    float beam_x, beam_y, beam_variance;
    float centre_z; /* of its busiest collision */
    int32_t seeds, old_seeds, busiest_seed;
    int32_t layer_start[ITS_LAYERS + 1]; /* among the sorted hits */
    float log_density[SMALL_TABLE_SIZE]; /* of free hits, per square cm at eta = 0 */
    int32_t candidates[LINKING_LAYERS][LONGEST_STEP], tracklets[LINKING_LAYERS][LONGEST_STEP];
    int32_t chains[ITS_LAYERS]; /* these three go by the inner layer */
    int32_t roads, tracks, track_hits;
    int32_t refused;
} FrameState;

/* Where the host has put a frame's part of each array. */
typedef struct {
    int32_t first_hit, hits; /* no hits once the frame is skipped */
    int32_t first_bin, bin_bits;
    int32_t sample_mask; /* the beam is found from middle hits whose rows lack these bits */
    int32_t first_head;
    int32_t first_tracklet[LONGEST_STEP], first_chain[ITS_LAYERS];
    int32_t first_road, first_track, first_track_hit;
} FramePlan;

typedef struct {
    float beam_x, beam_y;     /* nominal, in the global frame */
    float curvature_times_pt; /* of a negative particle */
    float hit_variance, displacement_variance;
    int32_t pass, layer, round;
    int32_t tracklet_room, road_room;
} ItsTrackSettings;

/* Arrays by hit have EVENT_SPARE more elements for each frame. */
#define ITS_TRACK_ARRAYS(ARRAY)                                                        \
    ARRAY(const Placement, chips)                                                      \
    ARRAY(const Barrel, barrel)                                                        \
    ARRAY(const Pass, passes)                                                          \
    ARRAY(const FramePlan, plans)                                                      \
    ARRAY(FrameState, states)                                                          \
    ARRAY(const uint16_t, module)                                                      \
    ARRAY(const float, local_x)                                                        \
    ARRAY(const float, local_y)                                                        \
    ARRAY(Spot, spots)                                                                 \
    ARRAY(int32_t, bin_start)                                                          \
    ARRAY(int32_t, bin_of_hit)  /* in the end, the tracks before the hit's */          \
    ARRAY(int32_t, rank_in_bin) /* in the end, their hits */                           \
    ARRAY(Polar, unsorted)                                                             \
    ARRAY(Polar, sorted)                                                               \
    ARRAY(Line, lines)                                                                 \
    ARRAY(int32_t, seed_sums) /* the histogram in z, and the sums of the beam's fit */ \
    ARRAY(Seed, seeds)                                                                 \
    ARRAY(int32_t, heads) /* by seed and sorted hit: a chain that ends there */        \
    ARRAY(int32_t, tracklet_columns)                                                   \
    ARRAY(Chain, chains) /* of the layer in hand, with gaps for those that died */     \
    ARRAY(Path, paths)                                                                 \
    ARRAY(int32_t, survivors)                                                          \
    ARRAY(Chain, near_chains) /* of the next layer out */                              \
    ARRAY(Path, near_paths)                                                            \
    ARRAY(int32_t, near_survivors)                                                     \
    ARRAY(Chain, far_chains) /* and the one beyond */                                  \
    ARRAY(Path, far_paths)                                                             \
    ARRAY(int32_t, far_survivors)                                                      \
    ARRAY(int32_t, road_columns)                                                       \
    ARRAY(int32_t, best_bid)                                                           \
    ARRAY(int32_t, owners) /* how many tracks took the hit */                          \
    ARRAY(int32_t, next_hit)                                                           \
    ARRAY(float, first_hit_curvature) /* these two hold only where a track starts */   \
    ARRAY(float, first_hit_score)                                                      \
    ARRAY(int32_t, hit_list)                                                           \
    ARRAY(int32_t, hit_list_start)                                                     \
    ARRAY(int8_t, charge)                                                              \
    ARRAY(float, pt)                                                                   \
    TRACK_COLUMNS(ARRAY)

DEFINE_WORK(ItsTrackWork, ITS_TRACK_ARRAYS, ItsTrackSettings);

enum { SEED_SUMS = SEED_BINS + 1 + BEAM_FIT_ROUNDS * BEAM_FIT_SUMS };
enum { TRACKLET_OUTER_END, TRACKLET_INNER, TRACKLET_PARENT, TRACKLET_COLUMNS };
enum { ROAD_BID = ITS_LAYERS, ROAD_CURVATURE, ROAD_SCORE, ROAD_COLUMNS }; /* the hits come first */

DECLARE_KERNEL(its_locate_hits);
DECLARE_KERNEL(its_clear_bins);
DECLARE_KERNEL(its_bin_hits);
DECLARE_KERNEL(its_scan_bins);
DECLARE_KERNEL(its_sort_hits);
DECLARE_KERNEL(its_find_lines);
DECLARE_KERNEL(its_find_beam);
DECLARE_KERNEL(its_find_seeds);
DECLARE_KERNEL(its_clear_heads);
DECLARE_KERNEL(its_count_candidates);
DECLARE_KERNEL(its_find_tracklets);
DECLARE_KERNEL(its_evolve_layer);
DECLARE_KERNEL(its_score_roads);
DECLARE_KERNEL(its_bid_for_hits);
DECLARE_KERNEL(its_claim_hits);
DECLARE_KERNEL(its_measure_tracks);
DECLARE_KERNEL(its_number_tracks);
DECLARE_KERNEL(its_list_tracks);
DECLARE_KERNEL(its_fit_tracks);
