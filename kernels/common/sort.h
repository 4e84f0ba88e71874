/* Sorting within a group: keys are dealt into buckets by their upper bits, and then each finds its
 * place by looking at its few neighbours. Equal keys keep their order. */
#pragma once

#include "kernels/common/scan.h"

/* The time in a bucket grows with the square of its keys, so a sort refuses more than this. */
enum { MOST_KEYS_IN_BUCKET = 1 << 14 };

typedef struct {
    int count;
    int bucket_shift, buckets;
    GLOBAL int *keys;         /* from 0 up to buckets << bucket_shift; sorted in place */
    GLOBAL int *origins;      /* out: where each sorted key came from */
    GLOBAL int *bucket_start; /* out: buckets + 1 */
    GLOBAL int *dealt_keys, *dealt_origins; /* scratch */
    GLOBAL int *refused;                    /* out: 1 if a bucket was too full, else 0 */
} Sort;

FUNCTION void count_buckets(Group group, Sort sort) {
    FOR_EACH_LANE (i, sort.buckets)
        store_int(sort.bucket_start + i, 0, lanes_below(i, sort.buckets));
    if (THREAD == 0)
        *sort.refused = 0;
    barrier_in_group();
    FOR_EACH (i, sort.count) {
        int earlier = shared_add(&sort.bucket_start[sort.keys[i] >> sort.bucket_shift], 1);
        sort.origins[i] = earlier;
        if (earlier == MOST_KEYS_IN_BUCKET)
            shared_store(sort.refused, 1);
    }
    scan_in_group(group, sort.bucket_start, sort.buckets);
}

FUNCTION void deal_into_buckets(Sort sort) {
    FOR_EACH (i, sort.count) {
        int key = sort.keys[i];
        int place = sort.bucket_start[key >> sort.bucket_shift] + sort.origins[i];
        sort.dealt_keys[place] = key;
        sort.dealt_origins[place] = i;
    }
    barrier_in_group();
}

/* How far the keys at `i` must move to pass those of their bucket that are out of order. Ties are
 * rare, so the origins are compared only on a second call, if `tied` asks for one. */
FUNCTION Ints distance_to_move(Sort sort, int i, Mask live, bool by_origin, Mask *tied) {
    Ints key = load_int(sort.dealt_keys + i, live), origin = load_int(sort.dealt_origins + i, live);
    Ints lowest = key & -(1 << sort.bucket_shift), highest = key | ((1 << sort.bucket_shift) - 1);
    Ints distance = ints(0);
    for (int step = 1;; step++) {
        Mask has_before = live & (lane_index(i) >= step);
        Mask has_after = lane_index(i) < sort.count - step;
        Ints before = load_int_or(sort.dealt_keys + i - step, has_before, -1);
        Ints after = load_int_or(sort.dealt_keys + i + step, has_after, INT32_MAX);
        Mask passes_before = before > key, passes_after = after < key;
        if (by_origin) {
            passes_before |= (before == key) &
                             (load_int_or(sort.dealt_origins + i - step, has_before, 0) > origin);
            passes_after |= (after == key) &
                            (load_int_or(sort.dealt_origins + i + step, has_after, 0) < origin);
        }
        distance += one_if(passes_after) - one_if(passes_before);
        *tied |= (before == key) | (after == key);
        if (!any_lane(live & ((before >= lowest) | (after <= highest))))
            return distance;
    }
}

/* Has barriers before and after. Returns the number of keys sorted: none if it refused. */
FUNCTION int sort_in_group(Group group, Sort sort) {
    count_buckets(group, sort);
    if (*sort.refused)
        sort.count = 0;
    deal_into_buckets(sort);
    FOR_EACH_LANE (i, sort.count) {
        Mask live = lanes_below(i, sort.count), tied = ints(0);
        Ints distance = distance_to_move(sort, i, live, false, &tied);
        if (any_lane(live & tied))
            distance = distance_to_move(sort, i, live, true, &tied);
        Ints place = lane_index(i) + distance;
        scatter_int(sort.keys, place, load_int(sort.dealt_keys + i, live), live);
        scatter_int(sort.origins, place, load_int(sort.dealt_origins + i, live), live);
    }
    barrier_in_group();
    return sort.count;
}
