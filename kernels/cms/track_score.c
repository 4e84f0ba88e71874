/* Scores the candidates, and lets them compete for hits.
 *
 * A score estimates the log odds that a candidate is a real particle. It comes from two small
 * Kalman filters, one across the track and one along z, run from the outside in. */
#include "kernels/cms/track_event.h"
#include "kernels/cms/track_model.h"
#include "kernels/common/scan.h"

/* The offset from the reference, its slope and, across the track, its curvature. */
typedef struct {
    Floats offset, slope, curvature;
    Floats oo, os, oc, ss, sc, cc; /* covariances, by initials */
} Across;

typedef struct {
    Floats offset, slope;
    Floats oo, os, ss;
} Along;

/* What the hits say so far. */
typedef struct {
    Floats chi2;
    Floats chance; /* grows with the number of unrelated hits expected within the errors */
    Floats length_mismatch, width_excess;
} Evidence;

FUNCTION void move_across(Across *state, Floats step) {
    Floats half_step2 = 0.5f * step * step;
    Floats oo = state->oo + step * state->os + half_step2 * state->oc;
    Floats os = state->os + step * state->ss + half_step2 * state->sc;
    state->offset += step * state->slope + half_step2 * state->curvature;
    state->slope += step * state->curvature;
    state->oc += step * state->sc + half_step2 * state->cc;
    state->oo = oo + step * os + half_step2 * state->oc;
    state->os = os + step * state->oc;
    state->ss += step * (2.0f * state->sc + step * state->cc);
    state->sc += step * state->cc;
}

FUNCTION void move_along(Along *state, Floats step) {
    state->offset += step * state->slope;
    state->oo += step * (2.0f * state->os + step * state->ss);
    state->os += step * state->ss;
}

/* Each returns the hit's chi2. `weight` is the inverse of the residual's variance, or 0 for no hit. */
FUNCTION Floats measure_across(Across *state, Floats offset, Floats weight) {
    Floats residual = offset - state->offset;
    Floats gain_o = state->oo * weight, gain_s = state->os * weight, gain_c = state->oc * weight;
    state->offset += gain_o * residual;
    state->slope += gain_s * residual;
    state->curvature += gain_c * residual;
    state->ss -= gain_s * state->os;
    state->sc -= gain_s * state->oc;
    state->cc -= gain_c * state->oc;
    state->oo *= 1.0f - gain_o;
    state->os *= 1.0f - gain_o;
    state->oc *= 1.0f - gain_o;
    return residual * residual * weight;
}

FUNCTION Floats measure_along(Along *state, Floats offset, Floats weight) {
    Floats residual = offset - state->offset, gain_o = state->oo * weight, gain_s = state->os * weight;
    state->offset += gain_o * residual;
    state->slope += gain_s * residual;
    state->ss -= gain_s * state->os;
    state->oo *= 1.0f - gain_o;
    state->os *= 1.0f - gain_o;
    return residual * residual * weight;
}

/* Hits per square cm around this one, as a track from the beam sees them. */
FUNCTION Floats hit_density(Hits hits, const TrackHitLanes *hit) {
    return look_up(hits.layer_density, layer_of(hit)) / hit->r;
}

FUNCTION void score_lanes(const Work *work, Hits hits, Candidates candidates, int i, Mask live, int places) {
    HitList list;
    TrackHitLanes track[MOST_HITS_ON_TRACK];
    UNROLL
    for (int place = 0; place < places; place++) {
        GLOBAL const int32_t *column = candidate_column(candidates, place);
        set_hit(&list, place, choose_int(live, load_int(column + i, live), column[i]));
        gather_record(TrackHit, track[place], hits.records, list.index[place]);
    }
    Reference helix = reference_through(&track[1], &track[places - 1]);
    Floats secant = square_root(helix.secant2), kink = kink_variance(work, helix.bend, helix.secant2);
    const Floats zero = floats(0.0f);
    Across across = {zero, zero, zero, floats(1e-3f), zero, zero, floats(1e-3f), zero, floats(3e-5f)};
    Along along = {zero, zero, floats(1e-2f), zero, floats(3e-3f)};
    Evidence evidence = {zero, floats(1.0f), zero, zero};
    Floats arc = zero;
    UNROLL
    for (int place = places - 1; place >= 0; place--) {
        const TrackHitLanes *hit = &track[place];
        Mask used = place < 3 ? ALL_LANES : list.used[place], in_barrel = layer_of(hit) < BARREL_LAYERS;
        Offset offset = offset_from(helix, hit);
        if (place < places - 1) {
            move_across(&across, offset.arc - arc);
            move_along(&along, offset.arc - arc);
        }
        arc = offset.arc;
        Floats tilt2 = square(helix.bend * hit->r), excess = excess_length(work, hit, helix.cot);
        Floats variance_across = across.oo + hit->variance_x + choose(in_barrel, 0.0f, hit->variance_y * tilt2);
        Floats variance_along = along.oo + choose(in_barrel, hit->variance_y, hit->variance_y * helix.secant2) + hit->variance_x * tilt2 * helix.secant2 + square(TUNE(qex, 0.0f) * excess);
        Floats inverse = choose(used, 1.0f / (variance_across * variance_along), 0.0f);
        evidence.chi2 += measure_across(&across, offset.left, inverse * variance_along) + measure_along(&along, offset.above, inverse * variance_across);
        evidence.chance *= choose(used, variance_across * variance_along * square(1e3f * hit_density(hits, hit)), 1.0f);
        evidence.length_mismatch += choose(used, lesser(square(excess) * choose(excess > 0.0f, 1.0f, 2.5f), 5.0f), 0.0f);
        evidence.width_excess += choose(used, clamp_to(hit->width - 2.0f, 0.0f, 2.0f), 0.0f);
        Floats scattering = choose(used, kink * path_in_layer(layer_of(hit), secant), 0.0f);
        across.ss += scattering;
        along.ss += scattering * helix.secant2;
    }
    move_across(&across, -arc);
    Floats tip_variance = across.oo + work->settings.beam_variance;
    Floats z_pull2 = square((helix.z + along.offset - arc * along.slope - work->settings.beam_z) * (1.0f / work->settings.beam_sigma_z));
    Floats f1 = to_floats(one_if(list.count > 3)), f2 = to_floats(one_if(list.count > 4)), f3 = rough_logarithm(1.0f + evidence.chi2 * (1.0f / 8)),
        f4 = rough_logarithm(1.0f + square(across.offset) / (4.0f * tip_variance)), f5 = rough_logarithm(evidence.chance * tip_variance * 1e4f);
    Floats score = TUNE(w0, 5.0f) + TUNE(w1, 2.0f) * f1 + TUNE(w2, 3.0f) * f2 + TUNE(w3, -4.5f) * f3 + TUNE(w4, -1.2f) * f4 + TUNE(w5, -0.3f) * f5 +
        TUNE(w6, -0.8f) * evidence.length_mismatch + TUNE(w7, -0.2f) * z_pull2 + TUNE(w8, 0.0f) * evidence.width_excess;
#define OR(p) (p < places ? choose(list.used[p], to_floats(gather_int(hits.origin, list.index[p], live)), -1.0f) : floats(-1.0f))
#define DD(file) DUMP(file, live, floats((float)hits.count), OR(0), OR(1), OR(2), OR(3), OR(4), score, helix.bend, helix.cot, across.offset, evidence.chi2, tip_variance, f1, f2, f3, f4, f5, evidence.length_mismatch, z_pull2, evidence.width_excess)
    if (places == 3) { DD("c3.bin"); } else { DD("c5.bin"); }
    Mask promising = live & (score > TUNE(pre, -3.0f)) & (score < HIGHEST_SCORE);
    store(candidates.score + i, choose(promising, score + HIGHEST_SCORE, 0.0f), live);
    FOR_CHOSEN_LANES(candidate, i, promising)
        for (int place = 0; place < places; place++) {
            int hit = candidate_column(candidates, place)[candidate];
            if (place < 3 || hit != NO_HIT)
                shared_max(&hits.best_score[hit], bits_of_float(candidates.score[candidate]));
        }
}

SPREAD_KERNEL(score_candidates) {
    Hits hits = hits_of(work, group.item);
    Candidates candidates = candidates_of(work, group.item);
    int triplets = candidates.count > 0 ? work->counts[group.item].triplets : 0;
    FOR_EACH_LANE(i, triplets)
        score_lanes(work, hits, candidates, i, lanes_below(i, triplets), 3);
    FOR_EACH_LANE(i, candidates.count - triplets)
        score_lanes(work, hits, candidates, triplets + i, lanes_below(i, candidates.count - triplets), MOST_HITS_ON_TRACK);
}

/* A winner is the best candidate at each of its hits. A long one may share one with a better track. */
GROUP_KERNEL(elect_candidates) {
    Hits hits = hits_of(work, group.item);
    Candidates candidates = candidates_of(work, group.item);
    FOR_EACH_LANE(i, candidates.count) {
        Mask live = lanes_below(i, candidates.count);
        Floats score = load(candidates.score + i, live);
        Mask promising = live & (score > 0.0f);
        Ints won = ints(0), lost = ints(0);
        for (int place = 0; place < MOST_HITS_ON_TRACK; place++) {
            Ints hit = load_int(candidate_column(candidates, place) + i, live);
            Mask used = promising & (hit != NO_HIT);
            if (!any_lane(used))
                break;
            Mask best = gather_int(hits.best_score, hit, used) == to_bits(score);
            won += one_if(used & best);
            lost += one_if(used & lanes_not(best));
        }
        store_int(candidates.rank + i, one_if(((won >= 3) & (lost <= (int)TUNE(lose, 1))) | ((won == 2) & (lost == 1) & (score > HIGHEST_SCORE + TUNE(share, 99.0f)))), live);
    }
    scan_in_group(group, candidates.rank, candidates.count);
    list_chosen(candidates.rank, candidates.count, candidates.winners);
    if (THREAD == 0)
        work->counts[group.item].winners = candidates.rank[candidates.count];
}
