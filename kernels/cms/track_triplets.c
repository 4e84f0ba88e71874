/* Finds triplets of hits that lie on a helix from the luminous region.
 *
 * A middle hit, a partner and the beam line fix a helix. A team lists those helices for the inner
 * and the outer partners of a middle hit, and keeps the pairs that agree within the scattering. The
 * lists are scratch: doublets are never stored. A team takes one vector of middle hits at a time.
 */
#include "kernels/cms/track_event.h"
#include "kernels/cms/track_model.h"

#define LEAST_RADIAL_STEP_CM 0.3f
#define MATCH_SIGMAS 3.7f
#define MATCH_Z_ERROR_CM 0.012f /* of all three hits, at MATCH_SIGMAS */
/* How a kink at the middle hit (over r), and a miss of the beam (over r squared), part the two
 * doublets' bends, for the usual spacing of layers. */
#define BARREL_BEND_PER_KINK2 1.2f
#define DISK_BEND_PER_KINK2 2.0f
#define BARREL_BEND_PER_TIP 1.35f
#define DISK_BEND_PER_TIP 1.8f

typedef struct {
    int first;
    float r[WIDTH], z[WIDTH];
    float least_cot[WIDTH], most_cot[WIDTH], least_cot_size[WIDTH];
    int phi[WIDTH], layer[WIDTH], searching[WIDTH];
} Middles;

/* Consecutive hits to try with one middle hit. */
typedef struct {
    int begin, end, middle;
    float most_bend;
} Stretch;

enum { MOST_STRETCHES = 2 * MOST_PARTNERS * WIDTH + 1 };

/* The doublets of each middle hit end at `ends`. */
typedef struct {
    GLOBAL float *bend, *cot, *inverse_arc;
    GLOBAL int32_t *hit;
    int ends[WIDTH + 1];
} Doublets;

/* How far an inner doublet may differ from each outer one, as variances. */
typedef struct {
    GLOBAL float *scattering, *cot, *z;
} Tolerances;

typedef struct {
    GLOBAL int32_t *inner, *middle, *outer;
    int count, room, flushed;
} Matches;

FUNCTION bool load_middles(const Work *work, Hits hits, int first, Middles *middles) {
    Mask live = lanes_below(first, hits.count);
    Mask searching = live & (load_int(can_be_middle(hits) + first, live) != 0);
    if (!any_lane(searching))
        return false;
    TrackHitLanes hit;
    gather_record(TrackHit, hit, hits.records, choose_int(live, lane_index(first), first));
    Floats least_size = load(hits.least_cot + first, live);
    CotRange cot = cot_range(work, hit.r, hit.z, least_size, load(hits.most_cot + first, live));
    middles->first = first;
    store_int(middles->phi, hit.phi, ALL_LANES);
    store(middles->r, hit.r, ALL_LANES);
    store(middles->z, hit.z, ALL_LANES);
    store(middles->least_cot, cot.least, ALL_LANES);
    store(middles->most_cot, cot.most, ALL_LANES);
    store(middles->least_cot_size, least_size, ALL_LANES);
    store_int(middles->layer, layer_of(&hit), ALL_LANES);
    store_int(middles->searching, one_if(searching), ALL_LANES);
    return true;
}

/* Lists the windows that hold hits, and returns how many steps the team needs for them. Like the
 * loop that uses the list, it avoids branches that a CPU could not predict. */
FUNCTION int list_stretches(const Work *work, Hits hits, const Middles *middles, int side,
                            Stretch *next) {
    int steps = 0;
    for (int middle = 0; middle < WIDTH && middles->first + middle < hits.count; middle++) {
        GLOBAL const Layer *layer = &work->layers[middles->layer[middle]];
        for (int i = 0; i < layer->partner_count[side]; i++) {
            Partner partner = layer->partners[side][i];
            GLOBAL const int32_t *window = window_column(hits, side, i) + middles->first + middle;
            Stretch stretch = {window[0],
                               window[0] + window[hits.count] * middles->searching[middle], middle,
                               partner.most_bend};
            int past_layer = stretch.end - layer_start(hits, partner.layer + 1);
            if (past_layer > 0) {
                int start = layer_start(hits, partner.layer);
                Stretch wrapped = {start, start + past_layer, middle, partner.most_bend};
                *next++ = wrapped;
                steps += (unsigned)(past_layer + TEAM_LANES - 1) / TEAM_LANES;
                stretch.end -= past_layer;
            }
            *next = stretch;
            next += stretch.end > stretch.begin;
            steps += (unsigned)(stretch.end - stretch.begin + TEAM_LANES - 1) / TEAM_LANES;
        }
    }
    Stretch after_last = {0, 0, 0, 0.0f};
    *next = after_last;
    return steps;
}

/* Keeps the hits from `i` that fit the middle hit's bend and dip, and both clusters' lengths.
 * The test needs no division: the list gets the turn, the rise and the chord squared. */
FUNCTION int try_partners(Hits hits, const Middles *middles, Stretch stretch, int i, int side,
                          Doublets *list, int count) {
    int middle = stretch.middle;
    Mask live = lanes_below(i, stretch.end);
    Angle phi = load_int(hits.phi + i, live), middle_phi = ints(middles->phi[middle]);
    Floats r = load(hits.r + i, live), z = load(hits.z + i, live);
    Floats turn = radians_of(side == OUTWARD ? angle_difference(phi, middle_phi)
                                             : angle_difference(middle_phi, phi));
    Floats step = side == OUTWARD ? r - middles->r[middle] : middles->r[middle] - r;
    Floats rise = side == OUTWARD ? z - middles->z[middle] : middles->z[middle] - z;
    Floats least_size = greater(load(hits.least_cot + i, live), middles->least_cot_size[middle]);
    Vote kept = team_vote(
        live & (step > LEAST_RADIAL_STEP_CM) & (absolute(turn) < stretch.most_bend * step) &
        (rise > middles->least_cot[middle] * step) & (rise < middles->most_cot[middle] * step) &
        (absolute(rise) >= least_size * step) &
        (absolute(rise) < load(hits.most_cot + i, live) * step));
    store_packed(list->bend + count, turn, kept);
    store_packed(list->cot + count, rise, kept);
    store_packed(list->inverse_arc + count,
                 multiply_add(r * middles->r[middle], turn * turn, step * step), kept);
    store_packed_int(list->hit + count, lane_index(i), kept);
    return count + vote_count(kept);
}

FUNCTION void list_doublets(const Work *work, Hits hits, const Middles *middles, int side,
                            Doublets *list) {
    Stretch stretches[MOST_STRETCHES];
    const Stretch *stretch = stretches;
    for (int middle = 0; middle <= WIDTH; middle++)
        list->ends[middle] = 0;
    int steps = list_stretches(work, hits, middles, side, stretches), count = 0;
    for (int done = 0; steps > 0; steps--) {
        count = try_partners(hits, middles, *stretch, stretch->begin + done + TEAM_THREAD, side,
                             list, count);
        list->ends[stretch->middle + 1] = count;
        done += TEAM_LANES;
        int finished = stretch->begin + done >= stretch->end;
        stretch += finished;
        done &= finished - 1;
    }
    for (int middle = 0; middle < WIDTH; middle++)
        list->ends[middle + 1] = list->ends[middle + 1] > list->ends[middle]
                                     ? list->ends[middle + 1]
                                     : list->ends[middle];
    team_barrier();
    FOR_TEAM_LANES (i, 0, count) {
        Mask live = lanes_below(i, count);
        Floats turn = load(list->bend + i, live);
        Floats inverse_arc =
            inverse_arc_length(choose(live, load(list->inverse_arc + i, live), 1.0f), turn);
        store(list->bend + i, turn * inverse_arc, live);
        store(list->cot + i, load(list->cot + i, live) * inverse_arc, live);
        store(list->inverse_arc + i, inverse_arc, live);
    }
}

FUNCTION void compute_tolerances(const Work *work, const Doublets *outer, int begin, int end,
                                 bool in_barrel, Tolerances tolerances) {
    float kink_per_bend = MATCH_SIGMAS * scattering_per_bend(work);
    FOR_TEAM_LANES (i, begin, end) {
        Mask live = lanes_below(i, end);
        Floats secant2 = 1.0f + square(load(outer->cot + i, live));
        Floats scattering = square(kink_per_bend * load(outer->bend + i, live)) *
                            (in_barrel ? (Floats)square_root(secant2) : floats(DISK_PATH));
        store(tolerances.scattering + i, scattering, live);
        store(tolerances.cot + i, scattering * secant2, live);
        store(tolerances.z + i,
              MATCH_Z_ERROR_CM * MATCH_Z_ERROR_CM *
                  (in_barrel ? 1.0f + 0.1f * secant2 : 0.3f * secant2),
              live);
    }
}

/* Moves the matches to the event's triplets, or only counts them if there is no room. */
FUNCTION void flush_matches(const Work *work, int event, Matches *matches) {
    Triplets found = triplets_in(work, work->found, event);
    GLOBAL int32_t *total = &work->counts[event].triplets;
    int first = 0;
    if (TEAM_THREAD == 0 && matches->count > 0)
        first = shared_load(total) > MOST_CANDIDATES ? MOST_CANDIDATES
                                                     : shared_add(total, matches->count);
    first = from_team_leader(first);
    team_barrier();
    if (first + matches->count <= found.room)
        FOR_TEAM_LANES (i, 0, matches->count) {
            Mask live = lanes_below(i, matches->count);
            store_int(found.inner + first + i, load_int(matches->inner + i, live), live);
            store_int(found.middle + first + i, load_int(matches->middle + i, live), live);
            store_int(found.outer + first + i, load_int(matches->outer + i, live), live);
            store_int(found.extra + first + i, matches->flushed + lane_index(i), live);
        }
    team_barrier();
    matches->flushed += matches->count;
    matches->count = 0;
}

/* An inner and an outer doublet match inside an ellipse in bend and dip. Scattering at the middle
 * hit moves both; missing the beam moves the bend, and the hits' errors the dip. */
FUNCTION void match_doublets(const Work *work, int event, const Middles *middles, int middle,
                             const Doublets *inner, const Doublets *outer, Tolerances tolerances,
                             Matches *matches) {
    bool in_barrel = middles->layer[middle] < BARREL_LAYERS;
    float inverse_r2 = 1.0f / (middles->r[middle] * middles->r[middle]);
    float bend_per_kink2 = (in_barrel ? BARREL_BEND_PER_KINK2 : DISK_BEND_PER_KINK2) * inverse_r2;
    float bend_from_tip = (in_barrel ? BARREL_BEND_PER_TIP : DISK_BEND_PER_TIP) *
                          work->settings.most_tip * inverse_r2;
    int begin = inner->ends[middle], end = inner->ends[middle + 1];
    for (int j = outer->ends[middle]; j < outer->ends[middle + 1]; j++) {
        if (matches->count + end - begin > matches->room)
            flush_matches(work, event, matches);
        Floats bend_variance =
            multiply_add(tolerances.scattering[j], bend_per_kink2, bend_from_tip * bend_from_tip);
        FOR_TEAM_LANES (i, begin, end) {
            Mask live = lanes_below(i, end);
            Floats bend_error2 = square(load(inner->bend + i, live) - outer->bend[j]);
            Floats cot_error2 = square(load(inner->cot + i, live) - outer->cot[j]);
            Floats cot_variance =
                multiply_add(square(load(inner->inverse_arc + i, live) + outer->inverse_arc[j]),
                             tolerances.z[j], tolerances.cot[j]);
            Vote matched = team_vote(
                live & (cot_error2 * bend_variance < cot_variance * (bend_variance - bend_error2)));
            if (matched) {
                store_packed_int(matches->inner + matches->count, load_int(inner->hit + i, live),
                                 matched);
                store_packed_int(matches->middle + matches->count, middles->first + middle,
                                 matched);
                store_packed_int(matches->outer + matches->count, outer->hit[j], matched);
                matches->count += vote_count(matched);
            }
        }
    }
}

FUNCTION void search_from_middles(const Work *work, int event, Hits hits, Middles *middles,
                                  GLOBAL int32_t *lists, int stride) {
    GLOBAL float *reals = (GLOBAL float *)lists;
    Doublets inner = {reals, reals + stride, reals + 2 * stride, lists + 3 * stride, {0}};
    Doublets outer = {
        reals + 4 * stride, reals + 5 * stride, reals + 6 * stride, lists + 7 * stride, {0}};
    Tolerances tolerances = {reals + 8 * stride, reals + 9 * stride, reals + 10 * stride};
    Matches matches = {lists + 11 * stride,    lists + 12 * stride,
                       lists + 13 * stride,    0,
                       stride - LIST_OVERHANG, 0};

    list_doublets(work, hits, middles, OUTWARD, &outer);
    int barrel_end = 0;
    for (int middle = 0; middle < WIDTH; middle++) {
        middles->searching[middle] = outer.ends[middle + 1] > outer.ends[middle];
        barrel_end = middles->layer[middle] < BARREL_LAYERS ? outer.ends[middle + 1] : barrel_end;
    }
    compute_tolerances(work, &outer, 0, barrel_end, true, tolerances);
    compute_tolerances(work, &outer, barrel_end, outer.ends[WIDTH], false, tolerances);
    list_doublets(work, hits, middles, INWARD, &inner);
    team_barrier();

    for (int middle = 0; middle < WIDTH; middle++) {
        if (inner.ends[middle + 1] == inner.ends[middle])
            continue;
        int before = matches.flushed + matches.count;
        match_doublets(work, event, middles, middle, &inner, &outer, tolerances, &matches);
        if (TEAM_THREAD == 0)
            hits.triplet_start[middles->first + middle] = matches.flushed + matches.count - before;
    }
    flush_matches(work, event, &matches);
}

SPREAD_KERNEL(find_triplets) {
    Hits hits = hits_of(work, group.item);
    int stride = work->list_offsets[group.item + 1] - work->list_offsets[group.item];
    GLOBAL int32_t *lists =
        work->team_lists +
        ((size_t)work->list_offsets[group.item] * TEAMS + (size_t)TEAM * stride) * TEAM_LISTS;
    FOR_EACH_TEAM (block, stride > 0 ? (hits.count + WIDTH - 1) / WIDTH : 0) {
        if (from_team_leader(shared_load(&work->counts[group.item].triplets)) > MOST_CANDIDATES)
            return;
        Middles middles;
        if (load_middles(work, hits, block * WIDTH, &middles))
            search_from_middles(work, group.item, hits, &middles, lists, stride);
    }
}
