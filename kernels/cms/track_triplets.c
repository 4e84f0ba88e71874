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

/* The helix through the beam line, a middle hit and `hit`. */
#define DOUBLET_FIELDS(Real, Integer) \
    Real bend, cot, inverse_arc;      \
    Integer hit;
DEFINE_RECORD(Doublet, DOUBLET_FIELDS);
DEFINE_RECORD_LANES(DoubletLanes, DOUBLET_FIELDS);

/* How far an inner doublet may differ from an outer one, as variances. */
#define TOLERANCE_FIELDS(Real, Integer) Real kink, cot, z, unused;
DEFINE_RECORD(Tolerance, TOLERANCE_FIELDS);
DEFINE_RECORD_LANES(ToleranceLanes, TOLERANCE_FIELDS);

#define MATCH_FIELDS(Real, Integer) Integer inner, middle, outer, unused;
DEFINE_RECORD(Match, MATCH_FIELDS);
DEFINE_RECORD_LANES(MatchLanes, MATCH_FIELDS);

typedef struct {
    int first;
    float r[WIDTH], z[WIDTH];
    float least_cot[WIDTH], most_cot[WIDTH], least_cot_size[WIDTH];
    int phi[WIDTH], layer[WIDTH], searching[WIDTH];
} Middles;

/* Consecutive hits to try with one middle hit. */
typedef struct __attribute__((aligned(16))) {
    int begin, end, middle;
    float most_bend;
} Stretch;

enum { MOST_STRETCHES = 2 * MOST_PARTNERS * WIDTH + 1 };

typedef struct {
    List list;
    int ends[WIDTH + 1]; /* 0, and then where each middle hit's doublets end */
} Doublets;

typedef struct {
    List list;
    int count, flushed;
    bool over_limit;
} Matches;

/* Which of the middle hits a stretch belongs to. Saying so keeps a lone one in registers. */
#define MIDDLE_OF(stretch) (WIDTH > 1 ? (stretch).middle : 0)

FUNCTION bool load_middles(const Work *work, Hits hits, int first, Middles *middles) {
    Mask live = lanes_below(first, hits.count);
    Mask searching = live & (load_int(can_be_middle(hits) + first, live) != 0);
    if (!any_lane(searching))
        return false;
    SearchHitLanes hit;
    list_load(SearchHit, hit, hits.search, first, live);
    CotRange cot = cot_range(work, &hit);
    middles->first = first;
    store_int(middles->phi, hit.phi, ALL_LANES);
    store(middles->r, hit.r, ALL_LANES);
    store(middles->z, hit.z, ALL_LANES);
    store(middles->least_cot, cot.least, ALL_LANES);
    store(middles->most_cot, cot.most, ALL_LANES);
    store(middles->least_cot_size, least_cot_size(&hit), ALL_LANES);
    store_int(middles->layer,
              choose_int(live, load_int(hits.keys + first, live) >> KEY_PHI_BITS, PIXEL_LAYERS - 1),
              ALL_LANES);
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

/* Keeps the hits from `i` that fit the middle hit's bend and dip, and both clusters' lengths. Each
 * test is the sign of a margin, and needs no division: for now a doublet holds its turn, its rise
 * and its chord squared. */
FUNCTION Vote try_partners(Hits hits, const Middles *middles, Stretch stretch, int i, int side,
                           DoubletLanes *doublet) {
    int middle = MIDDLE_OF(stretch);
    Mask live = lanes_below(i, stretch.end);
    SearchHitLanes hit;
    list_load(SearchHit, hit, hits.search, i, live);
    Angle middle_phi = ints(middles->phi[middle]);
    Floats turn = radians_of(side == OUTWARD ? angle_difference(hit.phi, middle_phi)
                                             : angle_difference(middle_phi, hit.phi));
    Floats step = side == OUTWARD ? hit.r - middles->r[middle] : middles->r[middle] - hit.r;
    Floats rise = side == OUTWARD ? hit.z - middles->z[middle] : middles->z[middle] - hit.z;
    Floats least_size = greater(least_cot_size(&hit), middles->least_cot_size[middle]);
    Ints signs = to_bits(step - LEAST_RADIAL_STEP_CM) |
                 to_bits(multiply_add(step, stretch.most_bend, -absolute(turn))) |
                 to_bits(multiply_add(-step, middles->least_cot[middle], rise)) |
                 to_bits(multiply_add(step, middles->most_cot[middle], -rise)) |
                 to_bits(multiply_add(-step, least_size, absolute(rise))) |
                 to_bits(multiply_add(step, most_cot_size(&hit), -absolute(rise)));
    doublet->bend = turn;
    doublet->cot = rise;
    doublet->inverse_arc = multiply_add(hit.r * middles->r[middle], turn * turn, step * step);
    doublet->hit = lane_index(i);
    return team_vote_negative(~signs & (doublet->hit - stretch.end));
}

FUNCTION void list_doublets(const Work *work, Hits hits, const Middles *middles, int side,
                            Doublets *doublets) {
    Stretch stretches[MOST_STRETCHES];
    const Stretch *stretch = stretches;
    for (int middle = 0; middle <= WIDTH; middle++)
        doublets->ends[middle] = 0;
    int steps = list_stretches(work, hits, middles, side, stretches), count = 0;
    for (int done = 0; steps > 0; steps--) {
        Stretch current = *stretch;
        DoubletLanes doublet;
        Vote kept = try_partners(hits, middles, current, current.begin + done + TEAM_THREAD, side,
                                 &doublet);
        done += TEAM_LANES;
        int finished = current.begin + done >= current.end;
        stretch += finished;
        done &= finished - 1;
        list_store_packed(Doublet, doublets->list, count, doublet, kept);
        doublets->ends[MIDDLE_OF(current) + 1] = count += vote_count(kept);
    }
    for (int middle = 0; middle < WIDTH; middle++)
        if (doublets->ends[middle + 1] < doublets->ends[middle])
            doublets->ends[middle + 1] = doublets->ends[middle];
    team_barrier();
}

FUNCTION DoubletLanes finish_doublets(List list, int i, Mask live) {
    DoubletLanes doublet;
    list_load(Doublet, doublet, list, i, live);
    doublet.inverse_arc = inverse_arc_length(choose(live, doublet.inverse_arc, 1.0f), doublet.bend);
    doublet.bend *= doublet.inverse_arc;
    doublet.cot *= doublet.inverse_arc;
    list_store(Doublet, list, i, doublet, live);
    return doublet;
}

/* On a disk the hits' errors are in r, and count in z through the dip. */
FUNCTION ToleranceLanes tolerance_of(const Work *work, DoubletLanes outer, Mask in_barrel) {
    Floats secant2 = multiply_add(outer.cot, outer.cot, 1.0f);
    ToleranceLanes tolerance;
    tolerance.kink = square(MATCH_SIGMAS * work->settings.kink_per_bend * outer.bend) *
                     choose(in_barrel, square_root(secant2), DISK_PATH);
    tolerance.cot = tolerance.kink * secant2;
    tolerance.z = MATCH_Z_ERROR_CM * MATCH_Z_ERROR_CM *
                  choose(in_barrel, 1.0f + 0.1f * secant2, 0.3f * secant2);
    tolerance.unused = floats(0.0f);
    return tolerance;
}

/* Moves the matches to the event's triplets, or only counts them if there is no room. */
FUNCTION void flush_matches(const Work *work, int event, Matches *matches) {
    if (matches->count == 0)
        return;
    Triplets found = triplets_in(work, work->found, event);
    GLOBAL int32_t *total = &work->counts[event].triplets;
    int first = MOST_CANDIDATES;
    if (TEAM_THREAD == 0 && shared_load(total) <= MOST_CANDIDATES)
        first = shared_add(total, matches->count);
    first = from_team_leader(first);
    matches->over_limit = first + matches->count > MOST_CANDIDATES;
    team_barrier();
    FOR_TEAM_LANES (i, 0, first + matches->count <= found.room ? matches->count : 0) {
        Mask live = lanes_below(i, matches->count);
        MatchLanes match;
        list_load(Match, match, matches->list, i, live);
        store_int(found.inner + first + i, match.inner, live);
        store_int(found.middle + first + i, match.middle, live);
        store_int(found.outer + first + i, match.outer, live);
        store_int(found.extra + first + i, matches->flushed + lane_index(i), live);
    }
    team_barrier();
    matches->flushed += matches->over_limit ? 0 : matches->count;
    matches->count = 0;
}

/* An inner and an outer doublet match inside an ellipse in bend and dip. Scattering at the middle
 * hit moves both; missing the beam moves the bend, and the hits' errors the dip. */
FUNCTION void match_doublets(const Work *work, int event, const Middles *middles, int middle,
                             const Doublets *inners, const Doublets *outers, List tolerances,
                             Matches *matches) {
    bool in_barrel = middles->layer[middle] < BARREL_LAYERS;
    float inverse_r2 = 1.0f / (middles->r[middle] * middles->r[middle]);
    float bend_per_kink2 = (in_barrel ? BARREL_BEND_PER_KINK2 : DISK_BEND_PER_KINK2) * inverse_r2;
    float bend_from_tip = (in_barrel ? BARREL_BEND_PER_TIP : DISK_BEND_PER_TIP) *
                          work->settings.most_tip * inverse_r2;
    int begin = inners->ends[middle], end = inners->ends[middle + 1];
    int flush_above = (int)matches->list.room - LIST_OVERHANG - (end - begin);
    for (int j = outers->ends[middle]; j < outers->ends[middle + 1]; j++) {
        if (matches->count > flush_above)
            flush_matches(work, event, matches);
        DoubletLanes inner, outer;
        ToleranceLanes tolerance;
        list_spread(Doublet, outer, outers->list, j);
        list_spread(Tolerance, tolerance, tolerances, j);
        Floats bend_variance =
            multiply_add(tolerance.kink, bend_per_kink2, bend_from_tip * bend_from_tip);
        FOR_TEAM_LANES (i, begin, end) {
            list_load(Doublet, inner, inners->list, i, lanes_below(i, end));
            Floats bend_error = inner.bend - outer.bend;
            Floats cot_variance = multiply_add(square(inner.inverse_arc + outer.inverse_arc),
                                               tolerance.z, tolerance.cot);
            Floats outside =
                multiply_add(cot_variance, multiply_add(bend_error, bend_error, -bend_variance),
                             square(inner.cot - outer.cot) * bend_variance);
            Vote matched = team_vote_negative(to_bits(outside) & (lane_index(i) - end));
            if (matched) {
                MatchLanes match = {inner.hit, ints(middles->first + middle), outer.hit, ints(0)};
                list_store_packed(Match, matches->list, matches->count, match, matched);
                matches->count += vote_count(matched);
            }
        }
    }
}

/* False once the event has too many triplets. */
FUNCTION bool search_from_middles(const Work *work, int event, Hits hits, Middles *middles,
                                  List scratch) {
    Doublets inners = {scratch, {0}}, outers = {list_after(Doublet, inners.list), {0}};
    List tolerances = list_after(Doublet, outers.list);
    Matches matches = {list_after(Tolerance, tolerances), 0, 0, false};

    list_doublets(work, hits, middles, OUTWARD, &outers);
    int barrel_end = 0;
    for (int middle = 0; middle < WIDTH; middle++) {
        middles->searching[middle] = outers.ends[middle + 1] > outers.ends[middle];
        barrel_end = middles->layer[middle] < BARREL_LAYERS ? outers.ends[middle + 1] : barrel_end;
    }
    list_doublets(work, hits, middles, INWARD, &inners);
    FOR_TEAM_LANES (i, 0, outers.ends[WIDTH]) {
        Mask live = lanes_below(i, outers.ends[WIDTH]);
        ToleranceLanes tolerance =
            tolerance_of(work, finish_doublets(outers.list, i, live), lanes_below(i, barrel_end));
        list_store(Tolerance, tolerances, i, tolerance, live);
    }
    FOR_TEAM_LANES (i, 0, inners.ends[WIDTH])
        finish_doublets(inners.list, i, lanes_below(i, inners.ends[WIDTH]));
    team_barrier();

    for (int middle = 0; middle < WIDTH; middle++) {
        if (inners.ends[middle + 1] == inners.ends[middle])
            continue;
        int before = matches.flushed + matches.count;
        match_doublets(work, event, middles, middle, &inners, &outers, tolerances, &matches);
        if (TEAM_THREAD == 0)
            hits.triplet_start[middles->first + middle] = matches.flushed + matches.count - before;
    }
    flush_matches(work, event, &matches);
    team_barrier();
    return !matches.over_limit;
}

SPREAD_KERNEL(find_triplets) {
    Hits hits = hits_of(work, group.item);
    size_t room = work->list_offsets[group.item + 1] - work->list_offsets[group.item];
    size_t first = (size_t)work->list_offsets[group.item] * TEAMS + TEAM * room;
    List scratch = list_at(work->team_lists + first * TEAM_LIST_WORDS, room);
    FOR_EACH_TEAM (block, room > 0 ? (hits.count + WIDTH - 1) / WIDTH : 0) {
        Middles middles;
        if (load_middles(work, hits, block * WIDTH, &middles) &&
            !search_from_middles(work, group.item, hits, &middles, scratch))
            return;
    }
}
