/* The triplet search for very many threads, each with little to do: first one for each middle hit,
 * then one for each outer doublet. Each half counts, scans and fills, and the count leaves a note
 * that spares the fill most of its work. */
#include "kernels/cms/track_doublets.h"
#include "kernels/common/scan.h"

#if WIDTH > 1 /* a processor with vectors never runs these */

UNUSED_KERNEL(count_doublets)
UNUSED_KERNEL(place_doublets)
UNUSED_KERNEL(fill_doublets)
UNUSED_KERNEL(work_out_doublets)
UNUSED_KERNEL(count_matches)
UNUSED_KERNEL(place_matches)
UNUSED_KERNEL(fill_matches)

#else

enum { MANY_MATCHES = 4 }; /* fewer, for each of 2^29 outer doublets, do not wrap */

/* A hit's partners on one layer, in ascending order although the window may wrap. */
typedef struct {
    int count, wrapped, layer_start, begin;
    float most_bend;
} Window;

FUNCTION int partners_of(const Work *work, Hits hits, int hit, int side) {
    return work->layers[hits.keys[hit] >> KEY_PHI_BITS].partner_count[side];
}

FUNCTION Window window_of(const Work *work, Hits hits, int hit, int side, int index) {
    Partner partner = work->layers[hits.keys[hit] >> KEY_PHI_BITS].partners[side][index];
    GLOBAL const int32_t *column = window_column(hits, side, index) + hit;
    Window window = {column[hits.count], 0, layer_start(hits, partner.layer), column[0],
                     partner.most_bend};
    window.wrapped =
        greater_int(window.begin + window.count - layer_start(hits, partner.layer + 1), 0);
    return window;
}

FUNCTION int hit_in(Window window, int place) {
    return place + (place < window.wrapped ? window.layer_start : window.begin - window.wrapped);
}

/* Counts at first, and after the scan each middle hit's first doublet. */
FUNCTION GLOBAL int32_t *doublet_starts(const Work *work, int event, int side) {
    return work->doublet_start + 2 * ((size_t)work->hit_offsets[event] + event) +
           side * (hits_of(work, event).count + 1);
}

FUNCTION GLOBAL Doublet *doublets_of(const Work *work, int event, int side) {
    return side == INWARD ? work->inner_doublets + work->inner_offsets[event]
                          : work->outer_doublets + work->outer_offsets[event];
}

/* Leaves a bit for each hit in the windows, and returns how many are set. */
FUNCTION int mark_partners(const Work *work, Hits hits, int hit, int side,
                           GLOBAL uint32_t **marks) {
    Middle middle = middle_at(work, hits, hit, 1);
    int found = 0;
    for (int index = 0; index < partners_of(work, hits, hit, side); index++) {
        Window window = window_of(work, hits, hit, side, index);
        for (int first = 0; first < window.count; first += MARKS_PER_WORD) {
            uint32_t word = 0;
            for (int place = lesser_int(first + MARKS_PER_WORD, window.count) - 1; place >= first;
                 place--) {
                DoubletLanes doublet;
                word = word << 1 | (uint32_t)~try_partners(hits, middle, side, window.most_bend,
                                                           hit_in(window, place), 1, &doublet) >>
                                       31;
            }
            *(*marks)++ = word;
            found += (int)count_bits(word);
        }
    }
    return found;
}

/* A hit's marks start at a place that it reserves, and notes in its triplet_start. */
FUNCTION void count_doublets_of(const Work *work, int event, Hits hits, int hit, bool searches) {
    int words = searches ? mark_words(hits)[hit] : 0, outers = 0, inners = 0;
    if (words > 0) {
        hits.triplet_start[hit] = shared_add(&work->counts[event].reserved_words, words);
        GLOBAL uint32_t *marks = work->marks + work->mark_offsets[event] + hits.triplet_start[hit];
        outers = mark_partners(work, hits, hit, OUTWARD, &marks);
        inners = outers > 0 ? mark_partners(work, hits, hit, INWARD, &marks) : 0;
    }
    doublet_starts(work, event, INWARD)[hit] = inners;
    doublet_starts(work, event, OUTWARD)[hit] = inners > 0 ? outers : 0;
}

/* Threads differ in how many they have, so they note only the two hits, and leave the arithmetic.
 */
FUNCTION void fill_side(const Work *work, int event, Hits hits, int hit, int side,
                        GLOBAL const uint32_t **marks) {
    GLOBAL Doublet *next = doublets_of(work, event, side) + doublet_starts(work, event, side)[hit];
    for (int index = 0; index < partners_of(work, hits, hit, side); index++) {
        Window window = window_of(work, hits, hit, side, index);
        for (int first = 0; first < window.count; first += MARKS_PER_WORD)
            for (uint32_t word = *(*marks)++; word; word &= word - 1) {
                Doublet noted = {from_bits(hit), 0.0f, 0.0f,
                                 hit_in(window, first + (int)count_bits(~word & (word - 1)))};
                *next++ = noted;
            }
    }
}

/* Returns the middle hit. */
FUNCTION int work_out_doublet(const Work *work, Hits hits, int side, GLOBAL Doublet *place) {
    Doublet noted = *place;
    DoubletLanes doublet;
    try_partners(hits, middle_at(work, hits, to_bits(noted.bend), 1), side, 0.0f, noted.hit, 1,
                 &doublet);
    finish_doublet(&doublet, 1);
    store_record(Doublet, place, doublet, 1);
    return to_bits(noted.bend);
}

FUNCTION void fill_doublets_of(const Work *work, int event, Hits hits, int hit) {
    GLOBAL const int32_t *starts = doublet_starts(work, event, OUTWARD);
    if (starts[hit + 1] == starts[hit])
        return;
    GLOBAL const uint32_t *marks =
        work->marks + work->mark_offsets[event] + hits.triplet_start[hit];
    fill_side(work, event, hits, hit, OUTWARD, &marks);
    fill_side(work, event, hits, hit, INWARD, &marks);
}

/* An outer doublet, and the inner ones to try it with. */
typedef struct {
    int middle, begin, end;
    DoubletLanes doublet;
    ToleranceLanes tolerance;
    GLOBAL const Doublet *inners;
    GLOBAL int32_t *first_match, *match_start;
} Outer;

FUNCTION Outer outer_at(const Work *work, int event, Hits hits, int index) {
    Outer outer;
    size_t row = (size_t)work->outer_offsets[event] + index;
    outer.middle = work->middle_of_outer[row];
    outer.begin = doublet_starts(work, event, INWARD)[outer.middle];
    outer.end = doublet_starts(work, event, INWARD)[outer.middle + 1];
    gather_record(Doublet, outer.doublet, doublets_of(work, event, OUTWARD), index);
    outer.tolerance = tolerance_of(work, outer.doublet, middle_at(work, hits, outer.middle, 1).r,
                                   outer.middle < layer_start(hits, BARREL_LAYERS));
    outer.inners = doublets_of(work, event, INWARD);
    outer.first_match = work->first_match + row;
    outer.match_start = work->match_start + row + event;
    return outer;
}

FUNCTION bool matches(Outer outer, int i) {
    DoubletLanes inner;
    gather_record(Doublet, inner, outer.inners, i);
    return mismatch(inner, outer.doublet, outer.tolerance) < 0;
}

FUNCTION int count_matches_of(const Work *work, int event, Hits hits, int index) {
    Outer outer = outer_at(work, event, hits, index);
    int count = 0, first = 0;
    for (int i = outer.end - 1; i >= outer.begin; i--) {
        bool match = matches(outer, i);
        count += match;
        first = match ? i : first;
    }
    *outer.first_match = first;
    return *outer.match_start = count;
}

FUNCTION void fill_matches_of(const Work *work, int event, Hits hits, int index) {
    Outer outer = outer_at(work, event, hits, index);
    Triplets triplets = triplets_of(work, event);
    for (int i = *outer.first_match, next = outer.match_start[0]; next < outer.match_start[1]; i++)
        if (matches(outer, i)) {
            triplets.inner[next] = outer.inners[i].hit;
            triplets.middle[next] = outer.middle;
            triplets.outer[next++] = outer.doublet.hit;
        }
}

#define SIZE_OF_EVENT(offsets) (work->offsets[group.item + 1] - work->offsets[group.item])

SPREAD_KERNEL(count_doublets) {
    Hits hits = hits_of(work, group.item);
    FOR_EACH (hit, hits.count)
        count_doublets_of(work, group.item, hits, hit, SIZE_OF_EVENT(mark_offsets) > 0);
}

/* An item is one side of an event. */
GROUP_KERNEL(place_doublets) {
    int event = group.item / 2, side = group.item % 2, hits = hits_of(work, event).count;
    scan_in_group(group, doublet_starts(work, event, side), hits);
    if (THREAD == 0)
        work->counts[event].doublets[side] = doublet_starts(work, event, side)[hits];
}

SPREAD_KERNEL(fill_doublets) {
    Hits hits = hits_of(work, group.item);
    FOR_EACH (hit, hits.count)
        fill_doublets_of(work, group.item, hits, hit);
}

SPREAD_KERNEL(work_out_doublets) {
    Hits hits = hits_of(work, group.item);
    FOR_EACH (i, SIZE_OF_EVENT(inner_offsets))
        work_out_doublet(work, hits, INWARD, doublets_of(work, group.item, INWARD) + i);
    FOR_EACH (i, SIZE_OF_EVENT(outer_offsets))
        work->middle_of_outer[work->outer_offsets[group.item] + i] =
            work_out_doublet(work, hits, OUTWARD, doublets_of(work, group.item, OUTWARD) + i);
}

/* Sums wrap, so the large counts are also added up roughly, to tell when there are too many. */
SPREAD_KERNEL(count_matches) {
    Hits hits = hits_of(work, group.item);
    GLOBAL TrackCounts *counts = &work->counts[group.item];
    FOR_EACH (i, SIZE_OF_EVENT(outer_offsets)) {
        int many = count_matches_of(work, group.item, hits, i) / MANY_MATCHES;
        if (many > 0 && shared_add(&counts->triplets, many) > MOST_CANDIDATES / MANY_MATCHES)
            shared_store(&counts->refused, 1);
    }
}

GROUP_KERNEL(place_matches) {
    GLOBAL int32_t *starts = work->match_start + work->outer_offsets[group.item] + group.item;
    scan_in_group(group, starts, SIZE_OF_EVENT(outer_offsets));
    if (THREAD == 0)
        work->counts[group.item].triplets = starts[SIZE_OF_EVENT(outer_offsets)];
}

SPREAD_KERNEL(fill_matches) {
    Hits hits = hits_of(work, group.item);
    GLOBAL const int32_t *starts = work->match_start + work->outer_offsets[group.item] + group.item;
    if (SIZE_OF_EVENT(triplet_offsets) == 0)
        return;
    FOR_EACH (i, SIZE_OF_EVENT(outer_offsets))
        if (starts[i + 1] > starts[i])
            fill_matches_of(work, group.item, hits, i);
    FOR_EACH (hit, hits.count + 1)
        hits.triplet_start[hit] = starts[doublet_starts(work, group.item, OUTWARD)[hit]];
}

#endif
