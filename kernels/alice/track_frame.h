/* One readout frame's part of the tracker's arrays, and the bins in which hits are looked up.
 *
 * Threads fill bins and lists in any order. Nothing depends on it: ties go by the hits' rows. */
#pragma once

#include "kernels/alice/track.h"
#include "kernels/common/maths.h"

typedef ItsTrackWork Work;
#define WORK_ARRAYS ITS_TRACK_ARRAYS

DEFINE_RECORD_LANES(SpotLanes, SPOT_FIELDS);
DEFINE_RECORD_LANES(PolarLanes, POLAR_FIELDS);
DEFINE_RECORD_LANES(SeedLanes, SEED_FIELDS);

DEFINE_RECORD_LANES(ChainLanes, CHAIN_FIELDS);
DEFINE_RECORD_LANES(PathLanes, PATH_FIELDS);

typedef struct {
    GLOBAL const Barrel *barrel;
    GLOBAL const Pass *pass;
    GLOBAL const FramePlan *plan;
    GLOBAL FrameState *state;
    int hits, by_hit; /* where it starts in arrays by hit */
    int bin_bits;
    float centre_z;
    float beam_offset; /* by at most which a layer's radii differ from the nominal ones */
    GLOBAL int32_t *bin_start;
    GLOBAL Spot *spots;
    GLOBAL Polar *sorted;
    GLOBAL Seed *seeds;
} Frame;

FUNCTION Frame frame_of(const Work *work, int index) {
    Frame frame;
    frame.barrel = work->barrel;
    frame.pass = work->passes + work->settings.pass;
    frame.plan = work->plans + index;
    frame.state = work->states + index;
    frame.hits = frame.plan->hits;
    frame.by_hit = frame.plan->first_hit + index * EVENT_SPARE;
    frame.bin_bits = frame.plan->bin_bits;
    frame.centre_z = frame.state->centre_z;
    frame.beam_offset = fabsf(frame.state->beam_x) + fabsf(frame.state->beam_y);
    frame.bin_start = work->bin_start + frame.plan->first_bin;
    frame.spots = work->spots + frame.by_hit;
    frame.sorted = work->sorted + frame.by_hit;
    frame.seeds = work->seeds + (size_t)index * SEEDS_IN_FRAME;
    return frame;
}

FUNCTION int free_hits_in(const Frame *frame, int layer) {
    return frame->hits ? frame->state->layer_start[layer + 1] - frame->state->layer_start[layer]
                       : 0;
}

FUNCTION void refuse_if(const Frame *frame, Mask mask) {
    if (any_lane(mask))
        shared_store(&frame->state->refused, 1);
}

/* Lanes outside the mask get the first hit. */
FUNCTION PolarLanes sorted_hit(const Frame *frame, Ints index, Mask mask) {
    PolarLanes hit;
    gather_record(Polar, hit, frame->sorted, choose_int(mask, index, 0));
    return hit;
}

FUNCTION SpotLanes spot_of(const Frame *frame, Ints hit, Mask mask) {
    SpotLanes spot;
    gather_record(Spot, spot, frame->spots, choose_int(mask, hit, 0));
    return spot;
}

/* Makes room in a list for the lanes in the mask, and returns the first place. */
FUNCTION int append_lanes(GLOBAL int32_t *count, Mask mask) {
    return ON_CPU || any_lane(mask) ? shared_add(count, vote_count(mask_bits(mask))) : 0;
}

enum { FEWEST_SLOPE_BITS = 3 };

/* A layer has 2^bin_bits bins: sectors in azimuth, each cut by the slope dz/dr as seen from the
 * busiest collision. */
FUNCTION Ints sector_bits_of(const Frame *frame, Ints layer) {
    return lesser_int(to_ints(look_up(frame->pass->sector_bits, layer)),
                      frame->bin_bits - FEWEST_SLOPE_BITS);
}

FUNCTION Ints sector_of(Ints sector_bits, Angle phi) {
    return (Ints)((Uints)phi >> (Uints)(32 - sector_bits));
}

/* The sector may be past the last, and then wraps. */
FUNCTION Ints sector_start(const Frame *frame, Ints layer, Ints sector_bits, Ints sector) {
    return (layer << frame->bin_bits) +
           (sector << (frame->bin_bits - sector_bits) & ((1 << frame->bin_bits) - 1));
}

/* About evenly spaced in eta. */
FUNCTION Ints slope_bin(const Frame *frame, Ints sector_bits, Floats slope) {
    Floats bins = to_floats(ints(1) << (frame->bin_bits - sector_bits));
    Floats share = multiply_add(slope / (1.5f + absolute(slope)), 0.6f, 0.5f);
    return to_ints(clamp_to(share * bins, 0.0f, bins - 1.0f));
}

/* The sorted hits to look at: a stretch of one sector, then one of the next. */
typedef struct {
    Ints begin, first_count, jump, count;
} Window;

typedef struct {
    Angle phi;
    Floats half_width;
    Floats slope_inside, slope_outside; /* at the layer's least and greatest radius */
    Floats half_slope;
} Target;

/* The bins that cover a target. */
typedef struct {
    Ints layer, sector_bits, sector, sectors_left, low, high;
} Region;

FUNCTION Region region_of(const Frame *frame, int layer, Target target, Mask mask) {
    const float widest = 0.75f; /* rad to either side, so that no sector comes twice */
    Region region;
    region.layer = ints(layer);
    Ints bits = region.sector_bits = sector_bits_of(frame, region.layer);
    Angle half_width = angle_of(lesser(target.half_width, widest));
    region.sector = sector_of(bits, angle_difference(target.phi, half_width));
    Ints more = sector_of(bits, angle_sum(target.phi, half_width)) - region.sector;
    region.sectors_left = choose_int(mask, 1 + (more & ((ints(1) << bits) - 1)), 0);
    region.low = slope_bin(frame, bits,
                           lesser(target.slope_inside, target.slope_outside) - target.half_slope);
    region.high =
        1 + slope_bin(frame, bits,
                      greater(target.slope_inside, target.slope_outside) + target.half_slope);
    return region;
}

/* Uses up the region's next two sectors. */
FUNCTION Window next_window(const Frame *frame, Region *region) {
    Ints first = sector_start(frame, region->layer, region->sector_bits, region->sector);
    Ints second = sector_start(frame, region->layer, region->sector_bits, region->sector + 1);
    Mask one = region->sectors_left > 0, two = region->sectors_left > 1;
    Window window;
    window.begin = gather_int(frame->bin_start, first + region->low, one);
    window.first_count = gather_int(frame->bin_start, first + region->high, one) - window.begin;
    Ints second_begin = gather_int(frame->bin_start, second + region->low, two);
    window.jump = second_begin - window.first_count;
    window.count = window.first_count + gather_int(frame->bin_start, second + region->high, two) -
                   second_begin;
    region->sector += 2;
    region->sectors_left -= 2;
    return window;
}

FUNCTION Ints hit_in_window(Window window, int place) {
    return place + choose_int(place < window.first_count, window.begin, window.jump);
}

/* For a line that passes `z` at radius `r`. */
FUNCTION Floats slope_at(const Frame *frame, Floats z, Floats r, Floats cot, float radius) {
    return multiply_add(z - frame->centre_z - cot * r, 1.0f / radius, cot);
}

FUNCTION Target target_along(const Frame *frame, int layer, Floats z, Floats r, Floats cot) {
    Target target;
    target.slope_inside =
        slope_at(frame, z, r, cot, frame->barrel->least_radius[layer] - frame->beam_offset);
    target.slope_outside =
        slope_at(frame, z, r, cot, frame->barrel->most_radius[layer] + frame->beam_offset);
    return target;
}
