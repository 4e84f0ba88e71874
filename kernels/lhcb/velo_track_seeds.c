/* Gives each free hit its straightest triplet, among the free hits nearest to it in azimuth in the
 * layers on either side. Their number is fixed, so the time grows only as the hits do. */
#include "kernels/lhcb/velo_track_event.h"

enum { MOST_PARTNERS = 16 };

/* The least of several costs has the number of its choice in the lowest bits. */
enum { CHOICE_MASK = 255, NO_CHOICE = 0x7F000000 };

FUNCTION Ints cheaper(Ints best, Floats cost, int choice) {
    return lesser_int(best, (to_bits(cost) & ~CHOICE_MASK) | choice);
}

/* How many hits to try in the next layer, and in the one after it. */
typedef struct {
    int adjacent, skipping;
} Reach;

/* The partners on one side: the slopes that they make with the middle hit, and a factor on the cost
 * of their triplets. */
typedef struct {
    Floats tx[MOST_PARTNERS], ty[MOST_PARTNERS], factor[MOST_PARTNERS];
    Ints place[MOST_PARTNERS];
} Partners;

#define UNUSABLE_FACTOR 1e12f

typedef struct {
    Event event;
    GLOBAL const VeloHit *hits;
    bool all_free;
    VeloHitLanes middle;
    Floats turn_weight;
} Seeding;

/* Tracks from the beam keep their azimuth. */
FUNCTION Floats pointing_factor(const Seeding *seeding, VeloHitLanes hit) {
    Floats turn = absolute(seeding->middle.x * hit.y - seeding->middle.y * hit.x);
    return lesser(multiply_add(turn, seeding->turn_weight, 1.0f), MOST_POINTING_FACTOR);
}

/* The first round does not look across the cut in azimuth: the tracks that it is after keep their
 * azimuth, and all lanes then ask for hits that are close together. */
FUNCTION Ints next_partner(const Seeding *seeding, Ring ring, Ints place) {
    return seeding->all_free ? lesser_int(place + 1, ring.end - 1) : next_in_ring(ring, place);
}

FUNCTION void add_partners(const Seeding *seeding, Ring ring, Ints place, int window, Floats factor,
                           Partners *partners, int first, int count) {
    Floats middle_z = choose(ring.filled, seeding->middle.z, 2.0f * VELO_SIZE_CM);
    UNROLL
    for (int i = first; i < first + count; i++) {
        VeloHitLanes hit;
        gather_in_window(VeloHit, hit, seeding->hits, seeding->event.windows, window, place);
        Floats inverse_dz = 1.0f / (hit.z - middle_z);
        partners->tx[i] = (hit.x - seeding->middle.x) * inverse_dz;
        partners->ty[i] = (hit.y - seeding->middle.y) * inverse_dz;
        partners->factor[i] = factor * pointing_factor(seeding, hit);
        partners->place[i] = place;
        place = next_partner(seeding, ring, place);
    }
}

/* The first of the `count` free hits that are nearest in azimuth, `step` layers from a key's. */
FUNCTION Ints first_partner(Event event, bool all_free, Ints key, int step, int count) {
    Ints slot = slot_of(key) + step;
    Ring ring = ring_of(&event.summary->free, slot);
    Ints place = place_of_key(event, key_in_slot(key, slot), ring.filled);
    if (all_free)
        return greater_int(lesser_int(place - count / 2, ring.end - count), ring.first);
    return start_around(ring, gather_int(event.free_before, place, ring.filled), count);
}

FUNCTION void list_partners(const Seeding *seeding, int step, Ints place, Partners *partners,
                            int first, int count) {
    Ring ring = ring_of(&seeding->event.summary->free, slot_of(seeding->middle.key) + step);
    Mask wraps = place + count > ring.end;
    int window =
        window_over(choose_int(wraps, ring.first, place), lesser_int(place + count, ring.end));
    Floats factor = choose(ring.filled, step * step == 1 ? 1.0f : SKIPPING_FACTOR, UNUSABLE_FACTOR);
    if (window == NO_WINDOW) /* tested once here, and not for each hit */
        add_partners(seeding, ring, place, NO_WINDOW, factor, partners, first, count);
    else
        add_partners(seeding, ring, place, window, factor, partners, first, count);
}

FUNCTION void list_side(const Seeding *seeding, int direction, Ints adjacent, Reach reach,
                        Partners *partners) {
    list_partners(seeding, direction, adjacent, partners, 0, reach.adjacent);
    if (reach.skipping)
        list_partners(seeding, 2 * direction,
                      first_partner(seeding->event, seeding->all_free, seeding->middle.key,
                                    2 * direction, reach.skipping),
                      partners, reach.adjacent, reach.skipping);
}

FUNCTION Ints cheapest_pair(const Partners *lower, const Partners *upper, Reach reach) {
    int count = reach.adjacent + reach.skipping;
    Ints best = ints(NO_CHOICE);
    UNROLL
    for (int i = 0; i < count; i++) {
        Ints best_upper = ints(NO_CHOICE);
        int tried = i < reach.adjacent ? count : reach.adjacent; /* not a skip on both sides */
        UNROLL
        for (int j = 0; j < tried; j++) {
            Floats kink_x = lower->tx[i] - upper->tx[j], kink_y = lower->ty[i] - upper->ty[j];
            Floats kink2 =
                multiply_add(kink_x, kink_x, multiply_add(kink_y, kink_y, SEED_KINK * SEED_KINK));
            best_upper = cheaper(best_upper, kink2 * upper->factor[j], j);
        }
        Ints cost = to_bits(from_bits(best_upper) * lower->factor[i]) & ~CHOICE_MASK;
        best = lesser_int(best, cost | i * MOST_PARTNERS | (best_upper & CHOICE_MASK));
    }
    return best;
}

FUNCTION Ints chosen_place(const Partners *partners, Reach reach, Ints choice) {
    Ints place = partners->place[0];
    UNROLL
    for (int i = 1; i < reach.adjacent + reach.skipping; i++)
        place = choose_int(choice == i, partners->place[i], place);
    return place;
}

FUNCTION VeloHitLanes consecutive_hits(Event event, GLOBAL const VeloHit *hits, int first,
                                       int count) {
    VeloHitLanes hit;
    gather_in_window(VeloHit, hit, hits, event.windows, first,
                     lesser_int(lane_index(first), count - 1));
    return hit;
}

FUNCTION void seed_hits(Event event, bool all_free, Reach reach, float most_cost) {
    GLOBAL const VeloHit *hits = all_free ? event.sorted : event.free_hits;
    int count = event.summary->free_hits;
    /* A loop of their own lets a processor overlap these look-ups. */
    FOR_EACH_LANE (i, count) {
        Mask live = lanes_below(i, count);
        Ints key = consecutive_hits(event, hits, i, count).key;
        store_int(event.lower + i, first_partner(event, all_free, key, -1, reach.adjacent), live);
        store_int(event.upper + i, first_partner(event, all_free, key, 1, reach.adjacent), live);
    }
    FOR_EACH_LANE (i, count) {
        Mask live = lanes_below(i, count);
        VeloHitLanes middle = consecutive_hits(event, hits, i, count);
        Floats radius = square_root(square(middle.x) + square(middle.y));
        Seeding seeding = {event, hits, all_free, middle,
                           1.0f / (POINTING_SCALE_CM * greater(radius, POINTING_SCALE_CM))};
        int live_last = WIDTH > 1 ? count - 1 : i; /* idle lanes repeat it */
        Partners lower, upper;
        list_side(&seeding, -1, load_int_or(event.lower + i, live, event.lower[live_last]), reach,
                  &lower);
        list_side(&seeding, 1, load_int_or(event.upper + i, live, event.upper[live_last]), reach,
                  &upper);
        Ints best = cheapest_pair(&lower, &upper, reach);
        Mask found = from_bits(best) < most_cost;
        Ints below = chosen_place(&lower, reach, (best & CHOICE_MASK) / MOST_PARTNERS),
             above = chosen_place(&upper, reach, best & (MOST_PARTNERS - 1));
        store_int(event.lower + i, choose_int(found, below, NO_HIT), live);
        store_int(event.upper + i, choose_int(found, above, NO_HIT), live);
    }
}

SPREAD_KERNEL(seed_narrowly) {
    const Reach reach = {NARROW_ADJACENT, 0};
    seed_hits(event_of(work, group.item), true, reach, MOST_NARROW_COST);
}

SPREAD_KERNEL(seed_widely) {
    const Reach reach = {WIDE_ADJACENT, WIDE_SKIPPING};
    seed_hits(event_of(work, group.item), false, reach, MOST_WIDE_COST);
}

/* A triplet tops its chain unless the hit above it names it back. Only the tops are followed. */
SPREAD_KERNEL(list_chain_tops) {
    Event event = event_of(work, group.item);
    int count = event.summary->free_hits;
    FOR_EACH_LANE (i, count) {
        Mask live = lanes_below(i, count);
        Ints upper = load_int(event.upper + i, live);
        Mask seeded = live & (upper != NO_HIT);
        Mask top = seeded & (gather_int(event.lower, upper, seeded) != lane_index(i));
        if (WIDTH == 1 && !any_lane(top))
            continue;
        int first = shared_add(&event.summary->candidates, lane_sum(one_if(top)));
        if (first < event.room)
            store_packed_lanes(event.candidate_seeds + first, lane_index(i), top);
    }
}
