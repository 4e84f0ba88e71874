/* Accepts the candidates that won enough of their hits, and puts the tracks in order. */
#include "kernels/common/scan.h"
#include "kernels/lhcb/velo_track_claims.h"

SPREAD_KERNEL(accept_candidates) {
    Event event = event_of(work, group.item);
    int first = event.summary->first_candidate, count = new_candidates(event);
    float least = work->settings.least_score +
                  (work->settings.round < SEARCH_ROUNDS - 1 ? EARLY_MARGIN : 0.0f);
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
}

/* The tracks take the order of their seeds. */
GROUP_KERNEL(number_velo_tracks) {
    Event event = event_of(work, group.item);
    Numbering numbering = numbering_of(event);
    int refused = event.summary->candidates > event.room, hits = refused ? 0 : event.summary->hits;
    GLOBAL int32_t *tracks_before = event.free_before;
    FOR_EACH_LANE (i, hits) {
        Mask live = lanes_below(i, hits);
        store_int(tracks_before + i, one_if(load_int(event.track + i, live) != 0), live);
    }
    scan_in_group(group, tracks_before, hits);
    list_chosen(tracks_before, hits, numbering.candidate);
    int tracks = tracks_before[hits];
    FOR_EACH (i, tracks) {
        int candidate = numbering.candidate[i] = event.track[numbering.candidate[i]] - 1;
        numbering.hits_before[i] = event.candidates[candidate].hits;
    }
    scan_in_group(group, numbering.hits_before, tracks);
    if (THREAD == 0) {
        event.counts->tracks = tracks;
        event.counts->track_hits = numbering.hits_before[tracks];
        event.counts->refused |= refused;
    }
}
