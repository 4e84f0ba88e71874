/* Tracklets: pairs of hits on neighbouring layers, or with one between, that point at a seed.
 *
 * Where a chain may begin, they are sought from every hit and for every curvature. Elsewhere only
 * those can matter that continue a chain, which says what curvature to look for. */
#include "kernels/alice/track_pairs.h"

FUNCTION Region partners_of(const Frame *frame, const LayerPair *pair, const End *end,
                            const Bend *bend, Mask live) {
    Floats least_r = floats(frame->barrel->least_radius[pair->inner] - frame->beam_offset),
           most_r = floats(frame->barrel->most_radius[pair->inner] + frame->beam_offset);
    Floats per_least = 1.0f / least_r, share2 = square(1.0f - least_r * end->per_r);
    Floats most_lever = turn_per_curvature(end, bend, least_r),
           least_lever = turn_per_curvature(end, bend, most_r);
    Floats across =
        square(frame->pass->sigmas * per_least) * variance_across(pair, share2, bend->scatter);
    Target target;
    target.phi =
        angle_difference(end->hit.phi, angle_of(0.5f * bend->middle * (most_lever + least_lever)));
    target.half_width = square_root(across + square(bend->spread * most_lever)) +
                        absolute(0.5f * bend->middle * (most_lever - least_lever));

    Floats stiffest = height_at(end, square(greater(absolute(bend->middle) - bend->spread, 0.0f)),
                                least_r),
           softest = height_at(end, bend->most2, least_r);
    Floats cot = 0.5f * (stiffest + softest) * per_least,
           above_centre = end->seed_z - frame->centre_z;
    target.slope_inside = multiply_add(above_centre, per_least, cot);
    target.slope_outside = multiply_add(above_centre, 1.0f / most_r, cot);
    target.half_slope =
        per_least *
        (0.5f * absolute(stiffest - softest) +
         frame->pass->sigmas * square_root(variance_along(pair, end, share2, bend->scatter)));
    return region_of(frame, pair->inner, target, live);
}

/* Ends, each with the chain that reached it or NO_CHAIN. */
typedef struct {
    Ints packed, parent;
    End end;
    Bend bend;
    Mask live;
} Search;

FUNCTION void list_tracklets(const Work *work, const Frame *frame, const LayerPair *pair,
                             const Search *search, Window window) {
    for (int place = 0; any_lane(place < window.count); place++) {
        Ints inner = hit_in_window(window, place);
        Mask kept = place < window.count;
        kept &= points_at_seed(work, frame, pair, &search->end, &search->bend,
                               sorted_hit(frame, inner, kept));
        int row = append_lanes(&frame->state->tracklets[pair->inner][pair->step - 1], kept);
        store_packed_lanes(tracklet_column(work, frame, pair, TRACKLET_OUTER_END) + row,
                           search->packed, kept);
        store_packed_lanes(tracklet_column(work, frame, pair, TRACKLET_INNER) + row, inner, kept);
        store_packed_lanes(tracklet_column(work, frame, pair, TRACKLET_PARENT) + row,
                           search->parent, kept);
    }
}

/* Lists the tracklets; or else adds up the pairs to test, until they are past the limit. */
FUNCTION void run_search(const Work *work, const Frame *frame, const LayerPair *pair,
                         const Search *search, bool listing, int *candidates) {
    Region region = partners_of(frame, pair, &search->end, &search->bend, search->live);
    while (any_lane(region.sectors_left > 0) && *candidates <= MOST_CANDIDATES) {
        Window window = next_window(frame, &region);
        if (listing)
            list_tracklets(work, frame, pair, search, window);
        else
            *candidates += lane_sum(window.count);
    }
}

/* In a crowded frame, soft tracklets are so often chance that no chain could begin with them. */
FUNCTION Floats most_curvature_at_start(const Work *work, const Frame *frame,
                                        const LayerPair *pair) {
    const float step = 0.9f, margin = 1;
    const int most_steps = 24;
    float inner = frame->barrel->radius[pair->inner], outer = frame->barrel->radius[pair->outer];
    Dip dip = dip_of(floats(0.0f));
    Floats most = floats(frame->pass->most_curvature);
    for (int i = 0; i < most_steps; i++, most *= step) {
        Floats variance = variance_across(pair, square(floats(1 - inner / outer)),
                                          scattering(work, dip, square(most)));
        Floats odds = odds_of_start(work, frame, pair, dip, square(most),
                                    floats(0.5f * (outer - inner) * inner), variance, floats(0.0f));
        if (any_lane(odds > frame->pass->least_chain_score + margin))
            break;
    }
    return most;
}

FUNCTION void begin_chains(const Work *work, const Frame *frame, const LayerPair *pair,
                           bool listing, int *candidates) {
    if (pair->inner + 2 < frame->pass->fewest_hits || frame->state->seeds == first_seed_of(frame))
        return;
    int hits = free_hits_in(frame, pair->outer);
    Floats most_curvature = most_curvature_at_start(work, frame, pair);
    for (int seed = first_seed_of(frame); seed < frame->state->seeds; seed++) {
        SeedLanes lanes;
        lanes.z = floats(frame->seeds[seed].z);
        lanes.variance_z = floats(frame->seeds[seed].variance_z);
        FOR_EACH_LANE (i, hits) {
            Ints sorted = frame->state->layer_start[pair->outer] + lane_index(i);
            Search search;
            search.live = lanes_below(i, hits);
            search.packed = seed << HIT_BITS | sorted;
            search.parent = ints(NO_CHAIN);
            search.end = end_at(work, frame, sorted, lanes, search.live);
            search.bend = any_bend(work, most_curvature, search.end.dip);
            run_search(work, frame, pair, &search, listing, candidates);
        }
    }
}

FUNCTION void continue_chains(const Work *work, const Frame *frame, const LayerPair *pair,
                              bool listing, int *candidates) {
    int chains = frame->state->chains[pair->outer], first = frame->plan->first_chain[pair->outer];
    FOR_EACH_LANE (i, chains) {
        Search search;
        search.live = lanes_below(i, chains);
        search.parent =
            load_int_or(pair->survivors + first + i, search.live, pair->survivors[first]);
        ChainLanes chain;
        gather_record(Chain, chain, pair->chains, search.parent);
        search.live &= (chain.level & LEVEL_HITS) + pair->inner + 1 >= frame->pass->fewest_hits;
        search.packed = gather_int(&pair->paths->end, search.parent * FIELDS_OF(Path), search.live);
        search.end = unpack_end(work, frame, search.packed, search.live);
        search.bend = bend_of_chain(work, frame, &chain, search.end.dip);
        run_search(work, frame, pair, &search, listing, candidates);
    }
}

SPREAD_KERNEL(its_clear_heads) {
    Frame frame = frame_of(work, group.item);
    int seeds = frame.hits ? frame.state->seeds - first_seed_of(&frame) : 0;
    int heads = seeds * frame.state->layer_start[LINKING_LAYERS];
    FOR_EACH_LANE (i, heads)
        store_int(work->heads + frame.plan->first_head + i, NO_CHAIN, lanes_below(i, heads));
}

/* The bins alone say how many pairs there are to test, which bounds the tracklets. */
SPREAD_KERNEL(its_count_candidates) {
    Frame frame = frame_of(work, group.item);
    for (int step = 1; step <= steps_to_layer(&frame, work->settings.layer); step++) {
        LayerPair pair = layer_pair(work, &frame, step);
        int count = 0;
        begin_chains(work, &frame, &pair, false, &count);
        continue_chains(work, &frame, &pair, false, &count);
        if (count > 0 && shared_add(&frame.state->candidates[pair.inner][step - 1], count) >
                             MOST_CANDIDATES - count)
            refuse_if(&frame, ALL_LANES);
    }
}

SPREAD_KERNEL(its_find_tracklets) {
    Frame frame = frame_of(work, group.item);
    for (int step = 1; step <= steps_to_layer(&frame, work->settings.layer); step++) {
        LayerPair pair = layer_pair(work, &frame, step);
        int none = 0;
        if (frame.state->candidates[pair.inner][step - 1] == 0)
            continue;
        begin_chains(work, &frame, &pair, true, &none);
        continue_chains(work, &frame, &pair, true, &none);
    }
}
