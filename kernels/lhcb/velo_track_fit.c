/* Fits a straight line to each track with a Kalman filter that runs towards the beam, and writes
 * the tracks. The errors are the same in x and y, so the two planes share one covariance. */
#include "kernels/common/track_state.h"
#include "kernels/lhcb/velo_track_claims.h"

#define FIT_HIT_ERROR_CM 0.00135f
/* The variance of the kink in a layer. With no field to measure the momentum, it is that of a
 * typical transverse one. */
#define LEAST_KINK_VARIANCE 1e-8f
#define KINK_VARIANCE_PER_SLOPE2 7e-6f
#define UNKNOWN_SLOPE_VARIANCE 1e-3f
#define PRIOR_NDOF 4.0f
#define TAIL_FACTOR 1.3f
#define LEAST_SLOPE 1e-4f

typedef struct {
    Floats x, y, z, tx, ty;
    Floats position_variance, covariance, slope_variance;
    Floats chi2;
} Line;

/* Where a track's hits are in the candidates' rows. */
typedef struct {
    Ints outermost, step, layers;
    Floats direction; /* of its flight along z */
} Path;

FUNCTION Line moved_to(Line line, Floats z) {
    Floats dz = z - line.z, shift = dz * line.slope_variance;
    line.x = multiply_add(line.tx, dz, line.x);
    line.y = multiply_add(line.ty, dz, line.y);
    line.z = z;
    line.position_variance += dz * (2.0f * line.covariance + shift);
    line.covariance += shift;
    return line;
}

FUNCTION Floats slope2_of(Line line) {
    return greater(square(line.tx) + square(line.ty), LEAST_SLOPE * LEAST_SLOPE);
}

FUNCTION Floats z_nearest_beam(Line line) {
    return line.z - (line.x * line.tx + line.y * line.ty) / slope2_of(line);
}

/* A lane outside the mask stays as it is. */
FUNCTION Line with_hit(Line line, VeloHitLanes hit, Mask mask, Floats kink_variance) {
    const float hit_variance = FIT_HIT_ERROR_CM * FIT_HIT_ERROR_CM;
    line = moved_to(line, choose(mask, hit.z, line.z));
    Floats weight = choose(mask, 1.0f / (line.position_variance + hit_variance), 0.0f);
    Floats miss_x = hit.x - line.x, miss_y = hit.y - line.y;
    Floats position_gain = line.position_variance * weight, slope_gain = line.covariance * weight;
    Floats kept = choose(mask, hit_variance * weight, 1.0f);
    line.x += position_gain * miss_x;
    line.y += position_gain * miss_y;
    line.tx += slope_gain * miss_x;
    line.ty += slope_gain * miss_y;
    line.chi2 += (square(miss_x) + square(miss_y)) * weight;
    line.slope_variance = greater(line.slope_variance - slope_gain * line.covariance, 0.0f) +
                          choose(mask, kink_variance, 0.0f);
    line.position_variance *= kept;
    line.covariance *= kept;
    return line;
}

/* The line through a track's two end hits, at the one further from the beam. */
FUNCTION Line first_guess(Event event, CandidateLanes extent, Path *path) {
    Ints lowest = extent.first, highest = extent.last;
    VeloHitLanes low = hit_at(event.sorted, gather_int(event.candidate_hits, lowest, ALL_LANES)),
                 high = hit_at(event.sorted, gather_int(event.candidate_hits, highest, ALL_LANES));
    Mask forward = square(high.x) + square(high.y) >= square(low.x) + square(low.y);
    Floats inverse_dz = 1.0f / (high.z - low.z);
    path->outermost = choose_int(forward, highest, lowest);
    path->step = choose_int(forward, -1, 1);
    path->layers = highest - lowest + 1;
    path->direction = choose(forward, 1.0f, -1.0f);
    Line line = {choose(forward, high.x, low.x),
                 choose(forward, high.y, low.y),
                 choose(forward, high.z, low.z),
                 (high.x - low.x) * inverse_dz,
                 (high.y - low.y) * inverse_dz,
                 floats(FIT_HIT_ERROR_CM * FIT_HIT_ERROR_CM),
                 floats(0.0f),
                 floats(UNKNOWN_SLOPE_VARIANCE),
                 floats(0.0f)};
    return line;
}

FUNCTION Line fitted(Event event, Line line, Path path) {
    Floats kink_variance =
        multiply_add(slope2_of(line), KINK_VARIANCE_PER_SLOPE2, LEAST_KINK_VARIANCE);
    for (int layer = 1, layers = lane_maximum(path.layers); layer < layers; layer++) {
        Mask on_path = layer < path.layers;
        Ints place = gather_int(event.candidate_hits, path.outermost + path.step * layer, on_path);
        line = with_hit(line, hit_at(event.sorted, greater_int(place, 0)),
                        on_path & (place != NO_HIT), kink_variance);
    }
    return moved_to(line, z_nearest_beam(line));
}

/* A track's own chi2 is the only sign of its momentum, and so of its scattering in the foil. */
FUNCTION Line with_scaled_errors(Line line, Ints ndof) {
    Floats roughness = (line.chi2 + PRIOR_NDOF) / (to_floats(ndof) + PRIOR_NDOF);
    Floats scale = TAIL_FACTOR * roughness * square_root(roughness);
    line.position_variance *= scale;
    line.covariance *= scale;
    line.slope_variance *= scale;
    return line;
}

/* Adding zero turns -0 into 0, which idle steps of longer lanes would otherwise decide. */
FUNCTION Floats written(Floats value) {
    return clamp_to(value, -TRACK_VALUE_LIMIT, TRACK_VALUE_LIMIT) + 0.0f;
}

/* The rows and columns of q/pt are zero. */
FUNCTION void write_covariance(GLOBAL float *matrices, int row, Mask live, Line line, Floats cot,
                               Floats tip) {
    Floats cot2 = square(cot), phi_phi = line.slope_variance * cot2,
           phi_tip = -line.covariance * cot;
    Floats zip_per_phi = cot * tip;
    Floats elements[COVARIANCE_ELEMENTS];
    UNROLL
    for (int i = 0; i < COVARIANCE_ELEMENTS; i++)
        elements[i] = floats(0.0f);
    elements[PHI_VARIANCE] = written(phi_phi);
    elements[PHI_VARIANCE + 1] = written(phi_tip);
    elements[PHI_VARIANCE + 4] = written(zip_per_phi * phi_phi);
    elements[TIP_VARIANCE] = written(line.position_variance);
    elements[TIP_VARIANCE + 3] = written(zip_per_phi * phi_tip);
    elements[COT_VARIANCE] = written(phi_phi * cot2);
    elements[COT_VARIANCE + 1] = written(-phi_tip * cot2);
    elements[ZIP_VARIANCE] = written(line.position_variance * cot2 + square(zip_per_phi) * phi_phi);
    const float *lanes = (const float *)elements;
    FOR_CHOSEN_LANES (track, row, live) {
        UNROLL
        for (int i = 0; i < COVARIANCE_ELEMENTS; i++)
            matrices[(size_t)track * COVARIANCE_ELEMENTS + i] = lanes[i * WIDTH + track - row];
    }
}

FUNCTION void write_state(const Work *work, int row, Mask live, Line line, Floats direction) {
    Floats cot = direction / square_root(slope2_of(line));
    Floats tip = (line.x * line.ty - line.y * line.tx) * cot;
    store(work->x + row, written(line.x + work->settings.beam_x), live);
    store(work->y + row, written(line.y + work->settings.beam_y), live);
    store(work->tx + row, written(line.tx), live);
    store(work->ty + row, written(line.ty), live);
    store(work->eta + row, inverse_sinh(cot), live);
    store(work->phi + row, radians_of(azimuth(direction * line.tx, direction * line.ty)), live);
    store(work->tip + row, written(tip), live);
    store(work->zip + row, written(line.z), live);
    store(work->chi2 + row, written(line.chi2), live);
    write_covariance(work->covariance, row, live, line, cot, tip);
}

/* A track's hits go in order of z. */
FUNCTION void write_hit_lists(const Work *work, Event event, int item, int tracks) {
    Numbering numbering = numbering_of(event);
    GLOBAL int32_t *starts = work->hit_list_start + work->track_offsets[item];
    if (item == 0 && THREAD == 0)
        work->hit_list_start[0] = 0;
    FOR_EACH (i, tracks) {
        int next = work->track_hit_offsets[item] + numbering.hits_before[i];
        Candidate row = event.candidates[numbering.candidate[i]];
        for (int place = row.first; place <= row.last; place += WIDTH) {
            Ints hits =
                load_int_or(event.candidate_hits + place, lane_index(place) <= row.last, NO_HIT);
            Mask present = hits != NO_HIT;
            store_packed_lanes(work->hit_list + next, gather_int(event.origin, hits, present),
                               present);
            next += lane_sum(one_if(present));
        }
        starts[i + 1] = next;
    }
}

SPREAD_KERNEL(fit_velo_tracks) {
    Event event = event_of(work, group.item);
    GLOBAL const int32_t *candidates = numbering_of(event).candidate;
    int first = work->track_offsets[group.item],
        tracks = work->track_offsets[group.item + 1] - first;
    fetch_words((GLOBAL const int32_t *)event.sorted, event.summary->hits * FIELDS_OF(VeloHit));
    fetch_words(event.origin, event.summary->hits);
    FOR_EACH_LANE (i, tracks) {
        Mask live = lanes_below(i, tracks);
        Ints candidate = load_int_or(candidates + i, live, candidates[i]);
        CandidateLanes extent;
        gather_record(Candidate, extent, event.candidates, candidate);
        Path path;
        Line line = first_guess(event, extent, &path);
        Ints ndof = 2 * extent.hits - 4;
        line = with_scaled_errors(fitted(event, line, path), ndof);
        write_state(work, first + i, live, line, path.direction);
        store_int(work->ndof + first + i, ndof, live);
        store(work->score + first + i, to_floats(extent.score) * (1.0f / SCORE_STEPS), live);
        store_int(work->vertex + first + i, -1, live);
    }
    write_hit_lists(work, event, group.item, tracks);
}
