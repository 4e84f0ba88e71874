/* Candidates bid for their hits, and each hit goes to the highest score. */
#pragma once

#include "kernels/lhcb/velo_track_event.h"

enum { SEED_BITS = 19, BID_STEPS = 4, BID_OFFSET = 16, HIGHEST_BID = (1 << (31 - SEED_BITS)) - 2 };

#define row_place(candidate, slot) ((candidate)*VELO_LAYERS - LAYER_MARGIN + (slot))

/* A candidate's hits from low z to high, with NO_HIT for a layer that it missed. */
typedef struct {
    GLOBAL int32_t *first, *end;
} Row;

FUNCTION Row row_of(Event event, int candidate) {
    int slot = event.sorted[event.candidate_seeds[candidate]].key >> AZIMUTH_BITS;
    GLOBAL int32_t *seed = event.candidate_hits + row_place(candidate, slot);
    Row row = {seed - event.candidates[candidate].below,
               seed + event.candidates[candidate].above + 1};
    return row;
}

/* The seed breaks ties, since the candidates' numbers depend on the order of the threads. */
FUNCTION int bid_of(Event event, int candidate) {
    int bid =
        (event.candidates[candidate].score + BID_OFFSET * SCORE_STEPS) / (SCORE_STEPS / BID_STEPS);
    bid = bid < 1 ? 1 : bid > HIGHEST_BID ? HIGHEST_BID : bid;
    return bid << SEED_BITS | event.candidate_seeds[candidate];
}

FUNCTION void bid_for_hits(Event event, int candidate) {
    int bid = bid_of(event, candidate);
    Row row = row_of(event, candidate);
    for (GLOBAL const int32_t *hit = row.first; hit < row.end; hit++)
        if (*hit != NO_HIT)
            shared_max(&event.claim[*hit], bid);
}

/* For each track, once the search is over. */
typedef struct {
    GLOBAL int32_t *candidate, *hits_before;
} Numbering;

FUNCTION Numbering numbering_of(Event event) {
    Numbering numbering = {event.lower, event.upper};
    return numbering;
}
