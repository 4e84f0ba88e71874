/* The physics that the search, the score and the fit have in common. */
#pragma once

#include "kernels/cms/track_event.h"

#include "kernels/cms/hit_position.h"

#define PION_MASS_GEV 0.1396f
#define DISK_PATH 1.15f /* a track's path through a disk, in thicknesses */

/* The errors in the conditions are for clean clusters; real ones have tails. */
#define VARIANCE_SCALE 1.25f
#define VARIANCE_FLOOR_CM2 5e-7f

/* A hit seen from the beam line. */
FUNCTION GlobalHit place_hit_for_tracking(const Work *work, LocalHit on_module) {
    GlobalHit hit = place_hit(work, on_module);
    Floats along_beam = hit.position[2] - work->settings.beam_z;
    hit.position[0] -= work->settings.beam_x + work->settings.beam_dx_dz * along_beam;
    hit.position[1] -= work->settings.beam_y + work->settings.beam_dy_dz * along_beam;
    hit.variance_x = multiply_add(hit.variance_x, VARIANCE_SCALE, VARIANCE_FLOOR_CM2);
    hit.variance_y = multiply_add(hit.variance_y, VARIANCE_SCALE, VARIANCE_FLOOR_CM2);
    return hit;
}

/* For two hits of a track from the beam, `turn` apart in azimuth. */
FUNCTION Floats inverse_arc_length(Floats chord2, Floats turn) {
    return 1.0f / square_root(chord2 * multiply_add(turn * turn, 1.0f / 3, 1.0f));
}

/* The helix through the beam line and two hits. Both fits work on offsets from it, which are small.
 */
typedef struct {
    Floats bend, cot, secant2;
    Angle phi; /* at the beam */
    Floats z;
} Reference;

FUNCTION Floats arc_to_radius(Floats bend, Floats r) {
    return r * arcsine_ratio(lesser(square(bend * r), 1.0f));
}

FUNCTION Reference reference_through(const TrackHitLanes *inner, const TrackHitLanes *outer) {
    Floats turn = radians_of(angle_difference(outer->phi, inner->phi));
    Floats chord2 = square(outer->r - inner->r) +
                    inner->r * outer->r * square(turn * sine_ratio(0.25f * turn * turn));
    Reference helix;
    helix.bend = turn * sine_ratio(turn * turn) / square_root(chord2);
    Floats outer_arc = arc_to_radius(helix.bend, outer->r);
    helix.cot = (outer->z - inner->z) / (outer_arc - arc_to_radius(helix.bend, inner->r));
    helix.secant2 = multiply_add(helix.cot, helix.cot, 1.0f);
    helix.phi = angle_difference(outer->phi, angle_of(helix.bend * outer_arc));
    helix.z = outer->z - helix.cot * outer_arc;
    return helix;
}

/* A hit lies `arc` along the reference, `left` of it and `above` it in z. */
typedef struct {
    Floats arc, left, above;
} Offset;

FUNCTION Offset offset_from(Reference helix, const TrackHitLanes *hit) {
    Floats arc = arc_to_radius(helix.bend, hit->r), sine_to_radius = helix.bend * hit->r;
    Floats turn = radians_of(angle_difference(hit->phi, helix.phi)) - helix.bend * arc;
    Floats around = hit->r * turn;
    Offset offset;
    offset.arc = arc + around * (sine_to_radius - 0.5f * turn);
    offset.left = around * multiply_add(sine_to_radius, -0.5f * sine_to_radius, 1.0f);
    offset.above = hit->z - helix.z - helix.cot * offset.arc;
    return offset;
}

/* Variances of those offsets, as if the modules were flat cylinders and disks. */
typedef struct {
    Floats left, above;
} HitErrors;

FUNCTION HitErrors errors_seen_by(Reference helix, const TrackHitLanes *hit) {
    Mask in_barrel = layer_of(hit) < BARREL_LAYERS;
    Floats tilt2 = square(helix.bend * hit->r);
    HitErrors errors = {hit->variance_x + choose(in_barrel, 0.0f, hit->variance_y * tilt2),
                        choose(in_barrel, hit->variance_y, hit->variance_y * helix.secant2) +
                            hit->variance_x * tilt2 * helix.secant2};
    return errors;
}

/* The variance of a pion's kink in azimuth, for one layer at normal incidence. */
FUNCTION Floats kink_variance(const Work *work, Floats bend, Floats secant2) {
    const float fastest_inverse_pt = 0.03f; /* so that a straight track still has errors to spare */
    float inverse_pt_per_bend = 1.0f / work->settings.bend_times_pt,
          least_bend = fastest_inverse_pt * work->settings.bend_times_pt;
    Floats bend2 = square(bend) + least_bend * least_bend;
    Floats inverse_beta2 =
        1.0f + square(floats(PION_MASS_GEV * inverse_pt_per_bend)) * bend2 / secant2;
    return work->settings.kink_per_bend * work->settings.kink_per_bend * bend2 * inverse_beta2;
}

FUNCTION Floats path_in_layer(Ints layer, Floats secant) {
    return choose(layer < BARREL_LAYERS, secant, DISK_PATH);
}

/* How many pixels longer a cluster is than its track would make it. */
FUNCTION Floats excess_length(const Work *work, const TrackHitLanes *hit, Floats cot) {
    const float barrel_extra_pixels = 0.55f, disk_pixels = 2.0f;
    Floats excess =
        choose(layer_of(hit) < BARREL_LAYERS,
               hit->length - barrel_extra_pixels - work->settings.length_per_cot * absolute(cot),
               greater(hit->length - disk_pixels, 0.0f));
    return choose(hit->length > 0.0f, excess, 0.0f);
}

/* A candidate's hits, from the inside. Places after the last repeat it. */
typedef struct {
    Ints index[MOST_LAYERS_ON_TRACK];
    Mask used[MOST_LAYERS_ON_TRACK];
    Ints count;
} HitList;

FUNCTION void set_hit(HitList *list, int place, Ints index) {
    list->used[place] = index != NO_HIT;
    list->index[place] =
        place == 0 ? index : choose_int(list->used[place], index, list->index[place - 1]);
    list->count = (place == 0 ? ints(0) : list->count) + one_if(list->used[place]);
}
