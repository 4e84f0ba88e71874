/* Scores each road with a Kalman filter from its seed outwards, and lets the roads bid for their
 * hits. One that is the highest bidder for all of them becomes a track. */
#include "kernels/alice/track_filter.h"

#define HOLE_COST 3.0f /* for a layer that was crossed without a hit */
#define EDGE_MARGIN_CM 0.5f
#define SOFT_PT_GEV 0.25f /* below it, particles are rarer than the filter's prior says */

/* A bid holds the round, the score, and a few bits that break ties. */
enum { BID_TIE_BITS = 8, BID_SCORE_BITS = 20, BID_ROUND = 1 << (BID_SCORE_BITS + BID_TIE_BITS) };
#define BID_STEPS_PER_SCORE 4096.0f
#define LEAST_BID_SCORE (-32.0f)

FUNCTION int roads_in(const Frame *frame) {
    return frame->hits ? frame->state->roads : 0;
}

FUNCTION GLOBAL int32_t *road_column(const Work *work, const Frame *frame, int column) {
    return work->road_columns + (size_t)column * (size_t)work->settings.road_room +
           frame->plan->first_road;
}

FUNCTION Floats cost_of_holes(const Frame *frame, Ints layers_hit, Floats seed_z, Floats cot,
                              Floats curvature) {
    Floats cost = floats(0.0f);
    for (int layer = 0; layer < ITS_LAYERS; layer++) {
        Floats z =
            multiply_add(cot, arc_over(floats(frame->barrel->radius[layer]), curvature), seed_z);
        Mask crossed = absolute(z) < frame->barrel->half_length[layer] - EDGE_MARGIN_CM;
        cost += choose(crossed & ((layers_hit >> layer & 1) == 0), HOLE_COST, 0.0f);
    }
    return cost;
}

/* The log odds against chance, and the curvature at the last hit. The first hit only aims the road.
 */
FUNCTION Floats score_road(const Work *work, const Frame *frame, const Ints *hits, SeedLanes seed,
                           Floats *curvature) {
    SpotLanes vertex = {floats(frame->state->beam_x), floats(frame->state->beam_y), seed.z,
                        ints(BEAM_SURFACE)};
    Filter filter = start_filter(work, vertex, spot_of(frame, hits[0], ALL_LANES), *curvature);
    Dip dip = dip_of(filter.cot);
    filter.left_left = floats(frame->state->beam_variance + work->settings.displacement_variance);
    filter.above_above = multiply_add(filter.left_left, dip.secant2 - 1.0f, seed.variance_z);
    Floats score = floats(0.0f), cot = filter.cot, at_start = *curvature;
    Ints layers_hit = ints(0);
    UNROLL
    for (int place = 0; place < ITS_LAYERS; place++) {
        Mask present = hits[place] != NO_HIT;
        if (!any_lane(present))
            break;
        SpotLanes hit = spot_of(frame, hits[place], present);
        predict_at(work, frame, &filter, dip, hit, true);
        Residual residual = measure_hit(work, &filter, dip);
        if (place > 0)
            score += choose(present,
                            evidence_of_hit(residual.chi2, residual.variances, dip,
                                            look_up(frame->state->log_density, hit.layer)),
                            0.0f);
        *curvature = choose(present, filter.reference_curvature + filter.bend, *curvature);
        layers_hit |= one_if(present) << hit.layer;
    }
    Floats softness = inverse_pt2(work, square(at_start));
    return score - cost_of_holes(frame, layers_hit, seed.z, cot, at_start) -
           rough_logarithm(multiply_add(softness, SOFT_PT_GEV * SOFT_PT_GEV, 1.0f));
}

FUNCTION Ints bid_of(Floats score, const Ints *hits, Floats seed_z) {
    const unsigned golden_ratio = 0x9E3779B1u;
    Uints mixed = (Uints)to_bits(seed_z);
    UNROLL
    for (int place = 0; place < ITS_LAYERS; place++)
        mixed = (mixed + (Uints)hits[place]) * golden_ratio;
    Floats steps = (score - LEAST_BID_SCORE) * BID_STEPS_PER_SCORE;
    return to_ints(clamp_to(steps, 1.0f, (1 << BID_SCORE_BITS) - 1.0f)) << BID_TIE_BITS |
           (Ints)(mixed >> (32 - BID_TIE_BITS));
}

FUNCTION void list_roads(const Work *work, const Frame *frame, const Ints *columns, Mask mask) {
    if (!any_lane(mask))
        return;
    int road = append_lanes(&frame->state->roads, mask);
    UNROLL
    for (int column = 0; column < ROAD_COLUMNS; column++)
        store_packed_lanes(road_column(work, frame, column) + road, columns[column], mask);
}

/* For the chains that end on one layer. */
SPREAD_KERNEL(its_score_roads) {
    Frame frame = frame_of(work, group.item);
    int layer = work->settings.layer, first = frame.plan->first_chain[layer];
    int chains = frame.hits ? frame.state->chains[layer] : 0;
    FOR_EACH_LANE (i, chains) {
        Mask live = lanes_below(i, chains);
        Ints index = load_int_or(work->survivors + first + i, live, work->survivors[first]);
        ChainLanes chain;
        gather_record(Chain, chain, work->chains, index);
        live &= (chain.level & LEVEL_HITS) >= frame.pass->fewest_hits;
        if (!any_lane(live))
            continue;
        PathLanes path;
        gather_record(Path, path, work->paths, index);
        SeedLanes seed;
        gather_record(Seed, seed, frame.seeds, path.end >> HIT_BITS);
        Floats score = score_road(work, &frame, path.hits, seed, &chain.curvature);
        Ints columns[ROAD_COLUMNS];
        UNROLL
        for (int place = 0; place < ITS_LAYERS; place++)
            columns[place] = path.hits[place];
        columns[ROAD_BID] = bid_of(score, path.hits, seed.z);
        columns[ROAD_CURVATURE] = to_bits(chain.curvature);
        columns[ROAD_SCORE] = to_bits(score);
        list_roads(work, &frame, columns,
                   live & (score > frame.pass->least_score) & (absolute(chain.curvature) < 1.0f));
    }
}

/* A road that has lost a hit withdraws. Later rounds outbid all earlier ones. */
SPREAD_KERNEL(its_bid_for_hits) {
    Frame frame = frame_of(work, group.item);
    GLOBAL int32_t *bids = road_column(work, &frame, ROAD_BID);
    FOR_EACH_LANE (i, roads_in(&frame)) {
        Mask live = lanes_below(i, roads_in(&frame));
        Ints bid = load_int_or(bids + i, live, 0);
        for (int place = 0; place < ITS_LAYERS && work->settings.round > 0; place++) {
            Ints hit = load_int_or(road_column(work, &frame, place) + i, bid != 0, NO_HIT);
            bid = choose_int(gather_int(work->owners + frame.by_hit, hit, hit != NO_HIT) == 0, bid,
                             0);
        }
        for (int place = 0; place < ITS_LAYERS; place++) {
            Ints hit = load_int_or(road_column(work, &frame, place) + i, bid != 0, NO_HIT);
            scatter_max(work->best_bid + frame.by_hit, hit, bid + work->settings.round * BID_ROUND,
                        hit != NO_HIT);
        }
        store_int(bids + i, bid, live);
    }
}

/* Equal bids both win, and its_measure_tracks then drops both. */
FUNCTION void take_hits(const Work *work, const Frame *frame, int road) {
    int hit = road_column(work, frame, 0)[road];
    float curvature = float_of_bits(road_column(work, frame, ROAD_CURVATURE)[road]);
    const float least_curvature = 1e-9f; /* zero means that no track starts here */
    work->first_hit_curvature[frame->by_hit + hit] = curvature != 0 ? curvature : least_curvature;
    work->first_hit_score[frame->by_hit + hit] =
        float_of_bits(road_column(work, frame, ROAD_SCORE)[road]);
    for (int place = 1; hit != NO_HIT; place++) {
        int next = place < ITS_LAYERS ? road_column(work, frame, place)[road] : NO_HIT;
        shared_add(&work->owners[frame->by_hit + hit], 1);
        work->next_hit[frame->by_hit + hit] = next;
        hit = next;
    }
}

SPREAD_KERNEL(its_claim_hits) {
    Frame frame = frame_of(work, group.item);
    GLOBAL int32_t *bids = road_column(work, &frame, ROAD_BID);
    FOR_EACH_LANE (i, roads_in(&frame)) {
        Ints bid = load_int_or(bids + i, lanes_below(i, roads_in(&frame)), 0);
        Mask winning = bid != 0;
        for (int place = 0; place < ITS_LAYERS; place++) {
            Ints hit = load_int_or(road_column(work, &frame, place) + i, winning, NO_HIT);
            Ints best = gather_int(work->best_bid + frame.by_hit, hit, hit != NO_HIT);
            winning &= (hit == NO_HIT) | (best == bid + work->settings.round * BID_ROUND);
        }
        FOR_CHOSEN_LANES (road, i, winning)
            take_hits(work, &frame, road);
        store_int(bids + i, 0, winning);
    }
}
