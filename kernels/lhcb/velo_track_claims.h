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

enum { BIDS_AT_ONCE = ON_CPU ? 1 : 8 }; /* a GPU waits long for each answer */

#define row_place(candidate, slot) ((candidate)*ROW_PLACES - LAYER_MARGIN + (slot))

/* Whole rows are written, so that a GPU need not fetch the parts that are not. */
FUNCTION void clear_rows(Event event, int first, int candidates) {
    const Candidate nothing = {NO_HIT, NO_HIT, NO_HIT, NO_HIT};
    GLOBAL Candidate *quads = (GLOBAL Candidate *)(event.candidate_hits + first * ROW_PLACES);
    for (int i = 0; i < candidates * (ROW_PLACES / FIELDS_OF(Candidate)); i++)
        quads[i] = nothing;
}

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
    for (int first = event.candidates[candidate].first; first <= last; first += BIDS_AT_ONCE) {
        int hits[BIDS_AT_ONCE], earlier[BIDS_AT_ONCE];
        UNROLL
        for (int i = 0; i < BIDS_AT_ONCE; i++)
            hits[i] = first + i <= last ? event.candidate_hits[first + i] : NO_HIT;
        UNROLL
        for (int i = 0; i < BIDS_AT_ONCE; i++)
            earlier[i] = hits[i] == NO_HIT ? UNCLAIMED : shared_max(&event.claim[hits[i]], bid);
        UNROLL
        for (int i = 0; i < BIDS_AT_ONCE; i++)
            if (earlier[i] != UNCLAIMED)
                shared_add(&event.track[(earlier[i] < bid ? earlier[i] : bid) & SEED_MASK], 1);
    }
}

/* Accepts this round's candidates if they won enough of their hits. Ends with a barrier. */
FUNCTION void accept_candidates(Event event, float least) {
    int first = event.summary->first_candidate, count = new_candidates(event);
    FOR_EACH_LANE (i, count) {
        Mask live = lanes_below(i, count);
        Ints number = first + lesser_int(lane_index(i), count - 1),
             seed = load_int(event.candidate_seeds + first + i, live);
        CandidateLanes candidate;
        gather_record(Candidate, candidate, event.candidates, number);
        Ints lost = gather_int(event.track, seed, live), won = candidate.hits - lost;
        Floats score = to_floats(candidate.score) * (1.0f / SCORE_STEPS) +
                       SCORE_OF_LOST_HIT * to_floats(lost) +
                       choose(candidate.hits == 3, SCORE_OF_THREE, 0.0f);
        Mask accepted = (won >= 2) &
                        (to_floats(won) >= LEAST_WON_SHARE * to_floats(candidate.hits)) &
                        (score >= least);
        scatter_int(event.track, seed, choose_int(accepted, number + 1, 0), live);
    }
    barrier_in_group();
}

/* For each track, once the search is over. */
typedef struct {
    GLOBAL int32_t *candidate, *hits_before;
} Numbering;

FUNCTION Numbering numbering_of(Event event) {
    Numbering numbering = {event.lower, event.upper};
    return numbering;
}
