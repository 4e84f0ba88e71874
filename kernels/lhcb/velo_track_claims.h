/* Candidates bid for their hits, and each hit goes to the highest score. */
#pragma once

#include "kernels/lhcb/velo_track_event.h"

enum {
    SEED_BITS = 19,
    SEED_MASK = (1 << SEED_BITS) - 1,
    BID_STEPS = 4,
    BID_OFFSET = 16,
    HIGHEST_BID = (1 << (31 - SEED_BITS)) - 2
};

#define row_place(candidate, slot) ((candidate)*VELO_LAYERS - LAYER_MARGIN + (slot))

/* The seed breaks ties, since the candidates' numbers depend on the order of the threads. */
FUNCTION int bid_of(Event event, int candidate) {
    int bid =
        (event.candidates[candidate].score + BID_OFFSET * SCORE_STEPS) / (SCORE_STEPS / BID_STEPS);
    bid = bid < 1 ? 1 : bid > HIGHEST_BID ? HIGHEST_BID : bid;
    return bid << SEED_BITS | event.candidate_seeds[candidate];
}

/* Of two bids that meet on a hit the lower loses it, in whichever order they came. */
FUNCTION void bid_for_hits(Event event, int candidate) {
    int bid = bid_of(event, candidate), last = event.candidates[candidate].last;
    for (int i = event.candidates[candidate].first; i <= last; i++) {
        int hit = event.candidate_hits[i];
        int earlier = hit == NO_HIT ? UNCLAIMED : shared_max(&event.claim[hit], bid);
        if (earlier != UNCLAIMED)
            shared_add(&event.track[(earlier < bid ? earlier : bid) & SEED_MASK], 1);
    }
}

/* For each track, once the search is over. */
typedef struct {
    GLOBAL int32_t *candidate, *hits_before;
} Numbering;

FUNCTION Numbering numbering_of(Event event) {
    Numbering numbering = {event.lower, event.upper};
    return numbering;
}
