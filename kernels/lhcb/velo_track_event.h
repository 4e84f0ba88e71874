/* One event's share of the tracker's arrays, and the way to the hits near a point. */
#pragma once

#include "kernels/common/maths.h"
#include "kernels/dialect/list_windows.h"
#include "kernels/lhcb/velo_track.h"
#include "kernels/lhcb/velo_track_model.h"

typedef VeloTrackWork Work;
#define WORK_ARRAYS VELO_TRACK_ARRAYS

DEFINE_RECORD_LANES(VeloHitLanes, VELO_HIT_FIELDS);
DEFINE_RECORD_LANES(CandidateLanes, CANDIDATE_FIELDS);

enum {
    AZIMUTH_BITS = 20,
    NO_HIT = -1,
    SCORE_STEPS = 16, /* to a unit: scores are summed as integers */
    UNCLAIMED = 0,
    TAKEN = INT32_MAX,
};

typedef struct {
    GLOBAL VeloEvent *summary;
    GLOBAL VeloCounts *counts;
    int room; /* for candidates */
    GLOBAL int32_t *bucket_start;
    GLOBAL VeloHit *sorted, *free_hits;
    List windows;
    /* For each sorted hit. */
    GLOBAL int32_t *origin;      /* its row in the event */
    GLOBAL int32_t *claim;       /* the best bid for it in this round */
    GLOBAL int32_t *free_before; /* its place among the free hits */
    GLOBAL int32_t *track; /* of the candidate that it seeded: the hits lost, while bids are made;
                              then its number plus 1 if accepted, else 0 */
    /* For each free hit. */
    GLOBAL int32_t *sorted_place;
    GLOBAL int32_t *lower, *upper; /* the free hits that make its triplet */
    GLOBAL Candidate *candidates;
    GLOBAL int32_t *candidate_seeds; /* a free hit until it is followed, then a sorted one */
    GLOBAL int32_t *candidate_hits;
} Event;

FUNCTION Event event_of(const Work *work, int item) {
    size_t first = (size_t)work->hit_offsets[item] + (size_t)item * EVENT_SPARE;
    size_t first_candidate = first / HITS_PER_CANDIDATE;
    int length = work->hit_offsets[item + 1] - work->hit_offsets[item] + EVENT_SPARE;
    GLOBAL int32_t *column = work->columns + first * HIT_COLUMNS;
    Event event = {work->events + item,
                   work->counts + item,
                   length / HITS_PER_CANDIDATE - LIST_OVERHANG,
                   work->bucket_start + first * BUCKETS_PER_HIT,
                   work->sorted + first,
                   work->free_hits + first,
                   list_at((GLOBAL int32_t *)(work->windows + first), length),
                   column,
                   column + length,
                   column + 2 * length,
                   column + 3 * length,
                   column + 4 * length,
                   column + 5 * length,
                   column + 6 * length,
                   work->candidates + first_candidate,
                   work->candidate_seeds + first_candidate,
                   work->candidate_hits + first_candidate * ROW_PLACES};
    return event;
}

#if WIDTH == 1
#define of_slot(table, slot) ((table)[slot])
#define int_of_slot of_slot
#else
#define int_of_slot(table, slot) to_bits(of_slot((const float *)(table), slot))

FUNCTION Floats of_slot(const float *table, Ints slot) {
    Ints place = slot & (SMALL_TABLE_SIZE - 1);
    return choose(slot < SMALL_TABLE_SIZE, look_up(table, place),
                  look_up(table + SMALL_TABLE_SIZE, place));
}
#endif

FUNCTION Ints slot_of(Ints key) {
    return key >> AZIMUTH_BITS;
}

/* Hits are kept relative to the beam. */
FUNCTION Ints key_of(Ints slot, Floats x, Floats y) {
    return slot << AZIMUTH_BITS | (Ints)((Uints)azimuth(x, y) >> (32 - AZIMUTH_BITS));
}

/* The sorted hit that a key would come before, to within a bucket. */
FUNCTION Ints place_of_key(Event event, Ints key, Mask live) {
    int shift = event.summary->azimuth_shift;
    Ints bucket = (key - (LAYER_MARGIN << AZIMUTH_BITS) + (1 << shift >> 1)) >> shift;
    return gather_int(event.bucket_start, bucket, live);
}

/* A layer's hits as a ring. An empty one yields some other layer's hit. */
typedef struct {
    Ints first, end;
    Mask filled;
} Ring;

FUNCTION Ring ring_of(GLOBAL const LayerRanges *ranges, Ints slot) {
    Ints count = int_of_slot(ranges->count, slot), first = int_of_slot(ranges->first, slot);
    Ring ring = {first, first + greater_int(count, 1), count > 0};
    return ring;
}

/* The first of `count` hits around a place. */
FUNCTION Ints start_around(Ring ring, Ints place, int count) {
    Ints start = place - count / 2;
    start = choose_int(start < ring.first, start + (ring.end - ring.first), start);
    return greater_int(lesser_int(start, ring.end - 1), ring.first);
}

FUNCTION Ints next_in_ring(Ring ring, Ints place) {
    return choose_int(place + 1 == ring.end, ring.first, place + 1);
}

FUNCTION VeloHitLanes hit_at(GLOBAL const VeloHit *hits, Ints place) {
    VeloHitLanes hit;
    gather_record(VeloHit, hit, hits, place);
    return hit;
}

/* How many candidates this round made; none once they have outgrown their room. */
FUNCTION int new_candidates(Event event) {
    int total = event.summary->candidates;
    return total <= event.room ? total - event.summary->first_candidate : 0;
}

/* A GPU reads an array faster in order than at random, so it does that first. */
FUNCTION void fetch_words(GLOBAL const int32_t *words, int count) {
    enum { LINE_WORDS = 16 };
    FOR_EACH (line, ON_CPU ? 0 : (count + LINE_WORDS - 1) / LINE_WORDS)
        fetch_to_cache(words + line * LINE_WORDS);
}
