/* Cells and the automaton.
 *
 * A cell is two tracklets of one seed that share a hit, and meet there with no more of a kink than
 * scattering explains. States pass through the cells from the outside in, a layer at each step: a
 * tracklet takes the level, score and curvature of the likeliest chain of cells that reaches it. */
#include "kernels/alice/track_pairs.h"

#define SKIP_SCATTERING 1.6f /* more at a kink next to a skipped layer */
/* A cell's pointing repeats what the chain's last tracklet was already charged for. */
#define REPEATED_MISFIT 1.0f
#define SOFTEST_MARGIN 1.25f /* on the curvature, which grows as energy is lost */
#define MOST_CELL_CHI2 40.0f
#define NO_SCORE (-1e6f)

typedef struct {
    End end;
    PolarLanes inner;
    Angle chord_direction;
    Floats chord, rise;
    /* Of the helix through the seed and both hits: */
    Floats curvature, lever_across, share2, miss_along;
} Tracklet;

FUNCTION Tracklet tracklet_between(End end, PolarLanes inner) {
    Floats sine_turn = sine(angle_difference(end.hit.phi, inner.phi));
    Floats along = end.hit.r * square_root(1.0f - lesser(square(sine_turn), 1.0f)) - inner.r,
           across = end.hit.r * sine_turn;
    Tracklet tracklet;
    tracklet.end = end;
    tracklet.inner = inner;
    tracklet.chord_direction = angle_sum(inner.phi, azimuth(along, across));
    tracklet.chord = square_root(multiply_add(along, along, multiply_add(across, across, 1e-8f)));
    tracklet.rise = end.hit.z - inner.z;
    tracklet.curvature = 2.0f * sine_turn / tracklet.chord;
    tracklet.lever_across = 0.5f * tracklet.chord * inner.r;
    tracklet.share2 = square(1.0f - inner.r * end.per_r);
    tracklet.miss_along =
        inner.z - end.seed_z - height_at(&end, square(tracklet.curvature), inner.r);
    return tracklet;
}

typedef struct {
    Floats score, curvature, curvature_variance;
} State;

/* The first tracklet of a chain has its curvature from the seed. */
FUNCTION State first_state(const Work *work, const Frame *frame, const LayerPair *pair,
                           const Tracklet *tracklet) {
    Floats scatter = scattering(work, tracklet->end.dip, square(tracklet->curvature));
    Floats along = variance_along(pair, &tracklet->end, tracklet->share2, scatter);
    State state;
    state.curvature = tracklet->curvature;
    state.curvature_variance =
        variance_across(pair, tracklet->share2, scatter) / square(tracklet->lever_across);
    state.score =
        odds_of_start(work, frame, pair, tracklet->end.dip, square(state.curvature),
                      tracklet->lever_across, along, square(tracklet->miss_along) / along);
    return state;
}

/* The state that comes through the cell that the tracklet makes with the last one of `outer`. */
FUNCTION State state_through_cell(const Work *work, const Frame *frame, const LayerPair *pair,
                                  const Tracklet *tracklet, const ChainLanes *outer) {
    Dip dip = tracklet->end.dip;
    Floats arc = arc_over(tracklet->chord, outer->curvature), per_arc = 1.0f / arc;
    Floats kink = radians_of(angle_difference(outer->direction, tracklet->chord_direction)) -
                  0.5f * outer->curvature * arc;
    Floats cot_kink = outer->cot - tracklet->rise * per_arc;
    Floats thickness =
        frame->barrel->thickness[pair->outer] *
        choose((outer->level >= LEVEL_SKIPS) | (ints(pair->step) > 1), SKIP_SCATTERING, 1.0f);
    Floats per_outer = 1.0f / outer->length, lever = 0.5f * (arc + outer->length);
    Floats curvature2 = square(outer->curvature);
    Floats scatter = scattering(work, dip, curvature2 + outer->curvature_variance);
    Floats own_variance =
        thickness * scatter +
        pair->measured * multiply_add(per_arc, per_arc + per_outer, square(per_outer));
    Floats weight = 1.0f / multiply_add(square(lever), outer->curvature_variance, own_variance);
    Floats cot_weight = 1.0f / (own_variance * dip.secant2);

    /* The seed predicts the inner hit as well, through the scattering farther in. */
    Floats drift =
        multiply_add(curvature2, CURVATURE_DRIFT * CURVATURE_DRIFT, outer->curvature_variance);
    Floats weight_across = 1.0f / multiply_add(square(tracklet->lever_across), drift,
                                               variance_across(pair, tracklet->share2, scatter));
    Floats weight_along = 1.0f / variance_along(pair, &tracklet->end, tracklet->share2, scatter);
    Floats miss_across = (tracklet->curvature - outer->curvature) * tracklet->lever_across;
    Floats chi2 = square(kink) * weight + square(cot_kink) * cot_weight +
                  square(miss_across) * weight_across + square(tracklet->miss_along) * weight_along;
    Floats weights = multiply_add(weight, square(per_arc), weight_across) *
                     multiply_add(cot_weight, square(per_arc), weight_along);
    float cost = (pair->step > 1 ? SKIP_COST : 0.0f) - REPEATED_MISFIT;
    Floats evidence =
        evidence_of_hit(chi2, 1.0f / weights, dip, floats(frame->state->log_density[pair->inner]));
    State state;
    state.score = choose(chi2 < MOST_CELL_CHI2, outer->score + evidence - cost, NO_SCORE);
    state.curvature =
        multiply_add(outer->curvature_variance * lever * weight, kink, outer->curvature);
    state.curvature_variance = outer->curvature_variance * own_variance * weight;
    return state;
}

/* Whether another chain reaches the tracklet with a higher score. It has a copy of its own then. */
FUNCTION Mask is_outdone(const Work *work, const Frame *frame, const LayerPair *pair,
                         const Tracklet *tracklet, Ints next, Ints parent, Floats score) {
    Mask outdone = lanes_not(ALL_LANES);
    for (int tried = 0; any_lane(next != NO_CHAIN); tried++) {
        if (tried == MOST_HIT_CHAINS) {
            refuse_if(frame, ALL_LANES);
            break;
        }
        Mask listed = next != NO_CHAIN, other = listed & (next != parent) & lanes_not(outdone);
        ChainLanes rival;
        gather_record(Chain, rival, pair->chains, greater_int(next, 0));
        next = choose_int(listed, rival.rival, NO_CHAIN);
        if (!any_lane(other))
            continue;
        State state = state_through_cell(work, frame, pair, tracklet, &rival);
        other &= (state.score > score) &
                 ((rival.level & LEVEL_HITS) + pair->inner + 1 >= frame->pass->fewest_hits);
        if (!any_lane(other))
            continue;
        Bend bend = bend_of_chain(work, frame, &rival, tracklet->end.dip);
        outdone |=
            other & points_at_seed(work, frame, pair, &tracklet->end, &bend, tracklet->inner);
    }
    return outdone;
}

FUNCTION ChainLanes chain_of(const LayerPair *pair, const Tracklet *tracklet, const State *state,
                             Ints outer_level) {
    ChainLanes chain;
    chain.length = arc_over(tracklet->chord, state->curvature);
    chain.direction = angle_difference(tracklet->chord_direction,
                                       angle_of(0.5f * state->curvature * chain.length));
    chain.cot = tracklet->rise / chain.length;
    chain.curvature = state->curvature;
    chain.curvature_variance = state->curvature_variance;
    chain.score = state->score;
    chain.rival = ints(NO_CHAIN);
    chain.level = (outer_level & LEVEL_HITS) + 1 + (pair->step > 1 ? LEVEL_SKIPS : 0);
    return chain;
}

FUNCTION PathLanes path_of(const LayerPair *pair, const Tracklet *tracklet, Ints parent, Ints end) {
    PathLanes outer, path;
    UNROLL
    for (int place = 0; place < ITS_LAYERS; place++)
        outer.hits[place] = ints(NO_HIT);
    if (any_lane(parent != NO_CHAIN))
        gather_record(Path, outer, pair->paths, greater_int(parent, 0));
    path.hits[0] = tracklet->inner.hit;
    path.hits[1] = tracklet->end.hit.hit;
    UNROLL
    for (int place = 2; place < ITS_LAYERS; place++)
        path.hits[place] = choose_int(parent != NO_CHAIN, outer.hits[place - 1], NO_HIT);
    path.end = end;
    return path;
}

/* Stores the living chains at `place`, and lists them for the next layer. */
FUNCTION void keep_chains(const Work *work, const Frame *frame, int place, ChainLanes chain,
                          PathLanes path, Mask alive) {
    int layer = work->settings.layer, survivor = append_lanes(&frame->state->chains[layer], alive);
    Mask stored = ON_CPU ? ALL_LANES : alive; /* a vector stores all its lanes faster than some */
    store_record(Chain, work->chains + place, chain, stored);
    store_record(Path, work->paths + place, path, stored);
    store_packed_lanes(work->survivors + frame->plan->first_chain[layer] + survivor,
                       lane_index(place), alive);
    if (layer == 0)
        return;
    GLOBAL int32_t *heads = work->heads + frame->plan->first_head;
    FOR_CHOSEN_LANES (own, place, alive)
        work->chains[own].rival =
            shared_exchange(&heads[HEAD_OF(frame, work->paths[own].end)], own);
}

FUNCTION void evolve_tracklets(const Work *work, const Frame *frame, const LayerPair *pair, int i,
                               int place, Mask live) {
    Ints outer_end = load_int(tracklet_column(work, frame, pair, TRACKLET_OUTER_END) + i, live),
         inner = load_int(tracklet_column(work, frame, pair, TRACKLET_INNER) + i, live),
         parent =
             load_int_or(tracklet_column(work, frame, pair, TRACKLET_PARENT) + i, live, NO_CHAIN);
    Tracklet tracklet =
        tracklet_between(unpack_end(work, frame, outer_end, live), sorted_hit(frame, inner, live));
    Mask continues = parent != NO_CHAIN;
    State state = {floats(NO_SCORE), floats(0.0f), floats(0.0f)};
    Ints outer_level = ints(1);
    if (any_lane(live & lanes_not(continues)))
        state = first_state(work, frame, pair, &tracklet);
    if (any_lane(continues)) {
        ChainLanes outer;
        gather_record(Chain, outer, pair->chains, greater_int(parent, 0));
        State through = state_through_cell(work, frame, pair, &tracklet, &outer);
        state.score = choose(continues, through.score, state.score);
        state.curvature = choose(continues, through.curvature, state.curvature);
        state.curvature_variance =
            choose(continues, through.curvature_variance, state.curvature_variance);
        outer_level = choose_int(continues, outer.level, outer_level);
    }
    live &= (state.score > frame->pass->least_chain_score) &
            (absolute(state.curvature) < SOFTEST_MARGIN * frame->pass->most_curvature);
    if (pair->outer < LINKING_LAYERS) {
        Ints head =
            gather_int(work->heads + frame->plan->first_head, HEAD_OF(frame, outer_end), live);
        live &= lanes_not(is_outdone(work, frame, pair, &tracklet, choose_int(live, head, NO_CHAIN),
                                     parent, state.score));
    }
    if (any_lane(live))
        keep_chains(work, frame, place, chain_of(pair, &tracklet, &state, outer_level),
                    path_of(pair, &tracklet, parent, (outer_end & ~HIT_MASK) | inner), live);
}

/* One step, for the tracklets that end on one layer. */
SPREAD_KERNEL(its_evolve_layer) {
    Frame frame = frame_of(work, group.item);
    int place = frame.plan->first_chain[work->settings.layer];
    for (int step = 1; step <= steps_to_layer(&frame, work->settings.layer); step++) {
        LayerPair pair = layer_pair(work, &frame, step);
        int tracklets = frame.state->tracklets[pair.inner][step - 1];
        FOR_EACH_LANE (i, tracklets)
            evolve_tracklets(work, &frame, &pair, i, place + i, lanes_below(i, tracklets));
        place += tracklets;
    }
}
