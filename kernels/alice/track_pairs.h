/* Pairs of hits on two layers, and whether they point at a seed. */
#pragma once

#include "kernels/alice/track_model.h"

#define SKIP_COST 1.5f        /* in a chain's score, for each layer that it lacks */
#define CURVATURE_DRIFT 0.02f /* as a share, from energy loss between layers */

/* The two layers that a kernel works on, and the chains that end on the outer one. */
typedef struct {
    int inner, outer, step;
    GLOBAL const Chain *chains;
    GLOBAL const Path *paths;
    GLOBAL const int32_t *survivors;
    /* The inner hit lies off the helix from the seed to the outer hit. These are the variances: for
     * unit scattering, from the material up to it and from a skipped layer; from the measurements;
     * and from the seed. */
    float inner_lever2, skipped_lever2, measured, seed_across;
} LayerPair;

FUNCTION int steps_to_layer(const Frame *frame, int inner) {
    return !frame->hits                                     ? 0
           : inner + frame->pass->longest_step < ITS_LAYERS ? frame->pass->longest_step
                                                            : 1;
}

FUNCTION LayerPair layer_pair(const Work *work, const Frame *frame, int step) {
    GLOBAL const Barrel *barrel = frame->barrel;
    int inner = work->settings.layer;
    float lever =
        barrel->radius[inner] * (1 - barrel->radius[inner + 1] / barrel->radius[inner + step]);
    LayerPair pair = {inner,
                      inner + step,
                      step,
                      step == 1 ? work->near_chains : work->far_chains,
                      step == 1 ? work->near_paths : work->far_paths,
                      step == 1 ? work->near_survivors : work->far_survivors,
                      barrel->inside[2][inner + 1],
                      barrel->thickness[inner + 1] * lever * lever,
                      2 * work->settings.hit_variance,
                      frame->state->beam_variance + work->settings.displacement_variance};
    return pair;
}

FUNCTION int first_seed_of(const Frame *frame) {
    return frame->pass->new_seeds_only ? frame->state->old_seeds : 0;
}

/* Where the chains that reach an end are listed, within the frame's heads. */
#define HEAD_OF(frame, end)                                                                       \
    ((((end) >> HIT_BITS) - first_seed_of(frame)) * (frame)->state->layer_start[LINKING_LAYERS] + \
     ((end)&HIT_MASK))

FUNCTION GLOBAL int32_t *tracklet_column(const Work *work, const Frame *frame,
                                         const LayerPair *pair, int column) {
    return work->tracklet_columns + (size_t)column * (size_t)work->settings.tracklet_room +
           frame->plan->first_tracklet[pair->step - 1];
}

/* A tracklet's outer hit, as seen from its seed. */
typedef struct {
    PolarLanes hit;
    Floats seed_z, seed_along, per_r, cot;
    Dip dip;
} End;

FUNCTION End end_at(const Work *work, const Frame *frame, Ints sorted, SeedLanes seed, Mask live) {
    End end;
    end.hit = sorted_hit(frame, sorted, live);
    end.seed_z = seed.z;
    end.seed_along = seed.variance_z - work->settings.displacement_variance;
    end.per_r = 1.0f / end.hit.r;
    end.cot = (end.hit.z - seed.z) * end.per_r;
    end.dip = dip_of(end.cot);
    return end;
}

FUNCTION End unpack_end(const Work *work, const Frame *frame, Ints packed, Mask live) {
    SeedLanes seed;
    gather_record(Seed, seed, frame->seeds, choose_int(live, packed >> HIT_BITS, 0));
    return end_at(work, frame, packed & HIT_MASK, seed, live);
}

/* The curvatures that an end is searched for: within `spread` of `middle`. */
typedef struct {
    Floats middle, spread, most2;
    Floats scatter; /* at the largest */
} Bend;

FUNCTION Bend any_bend(const Work *work, Floats most, Dip dip) {
    Bend bend = {floats(0.0f), most, square(most), scattering(work, dip, square(most))};
    return bend;
}

FUNCTION Bend bend_of_chain(const Work *work, const Frame *frame, const ChainLanes *chain,
                            Dip dip) {
    Floats squared = square(chain->curvature);
    Bend bend;
    bend.middle = chain->curvature;
    bend.spread =
        frame->pass->sigmas * square_root(multiply_add(squared, CURVATURE_DRIFT * CURVATURE_DRIFT,
                                                       chain->curvature_variance));
    bend.most2 = squared + chain->curvature_variance;
    bend.scatter = scattering(work, dip, bend.most2);
    return bend;
}

/* `share2` is the square of (outer - inner) / outer in radius. */
FUNCTION Floats variance_across(const LayerPair *pair, Floats share2, Floats scatter) {
    return multiply_add(share2, multiply_add(scatter, pair->inner_lever2, pair->seed_across),
                        multiply_add(scatter, pair->skipped_lever2, pair->measured));
}

FUNCTION Floats variance_along(const LayerPair *pair, const End *end, Floats share2,
                               Floats scatter) {
    return multiply_add(variance_across(pair, share2, scatter), end->dip.secant2,
                        share2 * end->seed_along);
}

/* The turn in azimuth from radius `inner` to the end, for unit curvature near the bend's. */
FUNCTION Floats turn_per_curvature(const End *end, const Bend *bend, Floats inner) {
    Floats radii2 = multiply_add(end->hit.r, end->hit.r + inner, square(inner));
    return (end->hit.r - inner) * multiply_add(bend->most2 * (1.0f / 48), radii2, 0.5f);
}

/* The height above the seed at radius `inner`. A soft track climbs along its arc, not its radius.
 */
FUNCTION Floats height_at(const End *end, Floats curvature2, Floats inner) {
    return end->cot * inner *
           multiply_add(curvature2 * (1.0f / 24), square(inner) - square(end->hit.r), 1.0f);
}

FUNCTION Mask points_at_seed(const Work *work, const Frame *frame, const LayerPair *pair,
                             const End *end, const Bend *bend, PolarLanes inner) {
    const float softer2 = 4; /* it may be two standard deviations softer than it looks */
    float sigmas2 = frame->pass->sigmas * frame->pass->sigmas;
    Floats turn = radians_of(angle_difference(end->hit.phi, inner.phi));
    Floats share2 = square(1.0f - inner.r * end->per_r),
           lever = turn_per_curvature(end, bend, inner.r);
    Floats across = variance_across(pair, share2, bend->scatter);
    Floats miss_across = (turn - bend->middle * lever) * inner.r, lever_across = lever * inner.r;
    Floats per_lever2 = 1.0f / multiply_add(lever_across, lever_across, 1e-6f);
    Floats curvature2 = lesser(square(turn * inner.r) * per_lever2, bend->most2);
    Floats softest2 = lesser(multiply_add(softer2 * across, per_lever2, curvature2), bend->most2);
    Floats miss_along = inner.z - end->seed_z - height_at(end, curvature2, inner.r);
    return (square(miss_across) <
            multiply_add(across, sigmas2, square(bend->spread * lever_across))) &
           (square(miss_along) <
            sigmas2 * variance_along(pair, end, share2, scattering(work, end->dip, softest2)));
}

/* The log odds of a chain's first tracklet: that its outer hit comes from the seed, with this
 * curvature, and that the inner hit is the same particle's. */
FUNCTION Floats odds_of_start(const Work *work, const Frame *frame, const LayerPair *pair, Dip dip,
                              Floats curvature2, Floats lever_across, Floats variance,
                              Floats chi2) {
    const float primary_share = 0.5f, typical_pt2 = 0.06f, peak_of_inverse_pt = 0.12f;
    float scale = primary_share * peak_of_inverse_pt /
                  ((float)frame->state->seeds * work->settings.curvature_times_pt * ROOT_OF_TWO_PI);
    Floats spectrum = multiply_add(inverse_pt2(work, curvature2), typical_pt2, 1.0f);
    Floats spread = variance * square(lever_across * spectrum) * spectrum / dip.secant2;
    return -0.5f * rough_logarithm(spread * (1 / (scale * scale))) - cost_of_misfit(chi2) -
           (frame->state->log_density[pair->inner] +
            SKIP_COST * (float)(ITS_LAYERS - 2 - pair->inner));
}
