/* Scores the candidates, and lets them compete for hits.
 *
 * A score estimates the log odds that a candidate is a real particle. It comes from two small
 * Kalman filters, one across the track and one along z, run from the outside in. */
#include "kernels/cms/track_event.h"
#include "kernels/cms/track_model.h"
#include "kernels/cms/track_weights.h"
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

/* Each returns the hit's chi2. `weight` is the inverse of the residual's variance, or 0 for no hit.
 */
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
    Floats residual = offset - state->offset, gain_o = state->oo * weight,
           gain_s = state->os * weight;
    state->offset += gain_o * residual;
    state->slope += gain_s * residual;
    state->ss -= gain_s * state->os;
    state->oo *= 1.0f - gain_o;
    state->os *= 1.0f - gain_o;
    return residual * residual * weight;
}

/* Both filters, and the evidence, at some arc along the reference. */
typedef struct {
    Floats arc;
    Across across;
    Along along;
    Evidence evidence;
} Appraisal;

/* The errors are wide enough to say nothing, and narrow enough for single precision. */
FUNCTION Appraisal start_appraisal(void) {
    const Floats zero = floats(0.0f);
    Appraisal appraisal = {
        zero,
        {zero, zero, zero, floats(1e-3f), zero, zero, floats(1e-3f), zero, floats(3e-5f)},
        {zero, zero, floats(1e-2f), zero, floats(3e-3f)},
        {zero, floats(1.0f), zero, zero}};
    return appraisal;
}

/* A cluster that is too long may have merged with another; one too short has less excuse. */
FUNCTION void weigh_shape(const Work *work, Evidence *evidence, Mask used, const TrackHitLanes *hit,
                          Floats cot) {
    const float shortfall_weight = 2.5f, most_mismatch = 5.0f, usual_width_pixels = 2.0f,
                most_excess_width = 2.0f;
    Floats excess = excess_length(work, hit, cot);
    evidence->length_mismatch += choose(
        used, lesser(square(excess) * choose(excess > 0.0f, 1.0f, shortfall_weight), most_mismatch),
        0.0f);
    evidence->width_excess +=
        choose(used, clamp_to(hit->width - usual_width_pixels, 0.0f, most_excess_width), 0.0f);
}

FUNCTION void weigh_position(Appraisal *appraisal, Mask used, Offset offset, HitErrors errors,
                             Floats density) {
    Floats across = appraisal->across.oo + errors.left, along = appraisal->along.oo + errors.above;
    Floats inverse = choose(used, 1.0f / (across * along), 0.0f);
    appraisal->evidence.chi2 += measure_across(&appraisal->across, offset.left, inverse * along) +
                                measure_along(&appraisal->along, offset.above, inverse * across);
    appraisal->evidence.chance *= choose(used, across * along * square(density), 1.0f);
}

FUNCTION void move_appraisal(Appraisal *appraisal, Floats arc) {
    move_across(&appraisal->across, arc - appraisal->arc);
    move_along(&appraisal->along, arc - appraisal->arc);
}

FUNCTION Floats score_at_beam(const Work *work, Appraisal *appraisal, Reference helix,
                              Ints layers) {
    const float typical_tip_variance_cm2 = 1e-4f;
    move_appraisal(appraisal, floats(0.0f));
    Evidence evidence = appraisal->evidence;
    Floats tip_variance = appraisal->across.oo + work->settings.beam_variance;
    Floats z_pull = (helix.z + appraisal->along.offset - work->settings.beam_z) *
                    (1.0f / work->settings.beam_sigma_z);
    return SCORE_OF_TRIPLET + choose(layers > 3, SCORE_FOR_FOURTH_LAYER, 0.0f) +
           choose(layers > 4, SCORE_FOR_FIFTH_LAYER, 0.0f) +
           SCORE_PER_LOG_CHI2 * rough_logarithm(1.0f + evidence.chi2 * (1.0f / 8)) +
           SCORE_PER_LOG_TIP_CHI2 *
               rough_logarithm(1.0f + square(appraisal->across.offset) / (4.0f * tip_variance)) +
           SCORE_PER_LOG_CHANCE *
               rough_logarithm(evidence.chance * tip_variance * (1.0f / typical_tip_variance_cm2)) +
           SCORE_PER_LENGTH_MISMATCH * evidence.length_mismatch +
           SCORE_PER_EXCESS_WIDTH * evidence.width_excess + SCORE_PER_BEAM_Z_CHI2 * square(z_pull);
}

/* `places` is a constant, so that triplets get code of their own. */
FUNCTION Floats score_of(const Work *work, Hits hits, Candidates candidates, int i, Mask live,
                         int places) {
    HitList list;
    TrackHitLanes track[MOST_LAYERS_ON_TRACK];
    UNROLL
    for (int place = 0; place < places; place++) {
        GLOBAL const int32_t *column = candidate_column(candidates, place);
        set_hit(&list, place, choose_int(live, load_int(column + i, live), column[i]));
        gather_record(TrackHit, track[place], hits.records, list.index[place]);
    }
    Reference helix = reference_through(&track[1], &track[places - 1]);
    Floats secant = square_root(helix.secant2),
           kink = kink_variance(work, helix.bend, helix.secant2);
    Appraisal appraisal = start_appraisal();
    UNROLL
    for (int place = places - 1; place >= 0; place--) {
        const TrackHitLanes *hit = &track[place];
        Mask used = place < 3 ? ALL_LANES : list.used[place];
        Offset offset = offset_from(helix, hit);
        if (place < places - 1)
            move_appraisal(&appraisal, offset.arc);
        appraisal.arc = offset.arc;
        weigh_position(&appraisal, used, offset, errors_seen_by(helix, hit),
                       look_up(hits.layer_density, layer_of(hit)) / hit->r);
        weigh_shape(work, &appraisal.evidence, used, hit, helix.cot);
        Floats scattering = choose(used, kink * path_in_layer(layer_of(hit), secant), 0.0f);
        appraisal.across.ss += scattering;
        appraisal.along.ss += scattering * helix.secant2;
    }
    return score_at_beam(work, &appraisal, helix, list.count);
}

/* Each hit keeps the best score that was bid for it. */
FUNCTION void score_and_bid(const Work *work, Hits hits, Candidates candidates, int i, Mask live,
                            int places) {
    Floats score = score_of(work, hits, candidates, i, live, places);
    Floats bid = choose(absolute(score) < HIGHEST_SCORE, score + HIGHEST_SCORE, 0.0f);
    Mask promising = live & (bid > LEAST_COMPETING_SCORE + HIGHEST_SCORE);
    store(candidates.score + i, bid, live);
    FOR_CHOSEN_LANES (candidate, i, promising)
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
    FOR_EACH_LANE (i, triplets)
        score_and_bid(work, hits, candidates, i, lanes_below(i, triplets), 3);
    FOR_EACH_LANE (i, candidates.count - triplets)
        score_and_bid(work, hits, candidates, triplets + i,
                      lanes_below(i, candidates.count - triplets), MOST_LAYERS_ON_TRACK);
}

/* A winner is the best candidate at each of its hits. A long one may share one with a better track.
 */
GROUP_KERNEL(elect_candidates) {
    Hits hits = hits_of(work, group.item);
    Candidates candidates = candidates_of(work, group.item);
    FOR_EACH_LANE (i, candidates.count) {
        Mask live = lanes_below(i, candidates.count);
        Floats score = load(candidates.score + i, live);
        Mask promising = live & (score > LEAST_COMPETING_SCORE + HIGHEST_SCORE);
        Ints won = ints(0), lost = ints(0);
        for (int place = 0; place < MOST_LAYERS_ON_TRACK; place++) {
            Ints hit = load_int(candidate_column(candidates, place) + i, live);
            Mask used = promising & (hit != NO_HIT);
            if (!any_lane(used))
                break;
            Mask best = gather_int(hits.best_score, hit, used) == to_bits(score);
            won += one_if(used & best);
            lost += one_if(used & lanes_not(best));
        }
        store_int(candidates.rank + i, one_if((won >= 3) & (lost <= 1)), live);
    }
    scan_in_group(group, candidates.rank, candidates.count);
    list_chosen(candidates.rank, candidates.count, candidates.winners);
    if (THREAD == 0)
        work->counts[group.item].winners = candidates.rank[candidates.count];
}
