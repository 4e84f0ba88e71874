/* Closes the last round, and puts the tracks in order. */
#include "kernels/common/scan.h"
#include "kernels/lhcb/velo_track_claims.h"

/* The tracks take the order of their seeds. */
SMALL_GROUP_KERNEL(number_velo_tracks) {
    Event event = event_of(work, group.item);
    accept_candidates(event, work->settings.least_score);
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
