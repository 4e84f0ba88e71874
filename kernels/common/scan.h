/* Prefix sums within a group: the middle step of count, scan, fill. */
#pragma once

#include "kernels/dialect/dialect.h"

/* The sum of `value` over the threads before this one. */
FUNCTION int sum_of_earlier_threads(Group group, int value) {
    int sum = value;
    for (int reach = 1; reach < THREADS; reach *= 2) {
        group.shared[THREAD] = sum;
        barrier_in_group();
        sum += THREAD >= reach ? group.shared[THREAD - reach] : 0;
        barrier_in_group();
    }
    return sum - value;
}

/* Replaces each of `count` values by the sum of those before it, and stores the total after them.
 * Has barriers before and after. */
FUNCTION void scan_in_group(Group group, GLOBAL int *values, int count) {
    int share = count / THREADS + 1;
    int begin = THREAD * share < count ? THREAD * share : count;
    int end = begin + share < count ? begin + share : count;
    barrier_in_group();

    int sum = 0;
    if (THREADS > 1) {
        for (int i = begin; i < end; i++)
            sum += values[i];
        sum = sum_of_earlier_threads(group, sum);
    }
    for (int i = begin; i < end; i += WIDTH) {
        Mask live = lanes_below(i, end);
        Ints value = choose_int(live, load_int(values + i, live), 0);
        Ints through = running_sum(value);
        store_int(values + i, sum + through - value, live);
        sum += last_lane(through);
    }
    if (THREAD == THREADS - 1)
        values[count] = sum;
    barrier_in_group();
}

/* After a scan of zeros and ones, lists the positions that held a one. Ends with a barrier. */
FUNCTION void list_chosen(GLOBAL const int *scanned, int count, GLOBAL int *positions) {
    FOR_EACH_LANE (i, count) {
        Mask live = lanes_below(i, count);
        Mask chosen = live & (load_int(scanned + i + 1, live) != load_int(scanned + i, live));
        store_packed_lanes(positions + scanned[i], lane_index(i), chosen);
    }
    barrier_in_group();
}
