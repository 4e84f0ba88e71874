/* Accepts the candidates that won enough of their hits, and puts the tracks in order. */
#include "kernels/common/scan.h"
#include "kernels/lhcb/velo_track_claims.h"

FUNCTION void judge_candidate(const Work *work, Event event, int candidate) {
    int bid = bid_of(event, candidate), hits = event.candidates[candidate].hits, won = 0;
    Row row = row_of(event, candidate);
    for (GLOBAL const int32_t *hit = row.first; hit < row.end; hit++)
        won += *hit != NO_HIT && event.claim[*hit] == bid;
    float score = (float)event.candidates[candidate].score * (1.0f / SCORE_STEPS);
    score += SCORE_OF_LOST_HIT * (float)(hits - won) + (hits == 3 ? SCORE_OF_THREE : 0.0f);
    float least = work->settings.least_score +
                  (work->settings.round < SEARCH_ROUNDS - 1 ? EARLY_MARGIN : 0.0f);
    if (won < 2 || (float)won < LEAST_WON_SHARE * (float)hits || score < least)
        return;
    event.track[event.candidate_seeds[candidate]] = candidate + 1;
    for (GLOBAL const int32_t *hit = row.first; hit < row.end; hit++)
        if (*hit != NO_HIT)
            shared_store(&event.is_free[*hit], 0);
}

SPREAD_KERNEL(accept_candidates) {
    Event event = event_of(work, group.item);
    FOR_EACH (i, new_candidates(event))
        judge_candidate(work, event, event.summary->first_candidate + i);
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
