#include "kernels/common/self_test.h"

#include "kernels/common/scan.h"

typedef SelfTestWork Work;
#define WORK_ARRAYS SELF_TEST_ARRAYS

FUNCTION void test_arithmetic(const Work *work) {
    FOR_EACH_LANE (i, ARITHMETIC_TESTS) {
        Mask live = lanes_below(i, ARITHMETIC_TESTS);
        Ints test = lane_index(i);
        Floats a = gather(work->operands, 3 * test, live),
               b = gather(work->operands + 1, 3 * test, live),
               c = gather(work->operands + 2, 3 * test, live);
        Floats result = choose(test == TEST_FUSED, multiply_add(a, b, c), a * b + c);
        result = choose(test == TEST_QUOTIENT, a / b, result);
        store(work->results + i, choose(test == TEST_ROOT, square_root(a), result), live);
    }
}

FUNCTION void pack_multiples(const Work *work) {
    int found = 0;
    FOR_TEAM_LANES (i, 0, work->settings.count) {
        Vote vote = team_vote(lanes_below(i, work->settings.count) & (lane_index(i) % 3 == 0));
        store_packed_int(work->multiples + found, lane_index(i), vote);
        found += vote_count(vote);
    }
}

GROUP_KERNEL(test_device) {
    test_arithmetic(work);
    if (TEAM == 0)
        pack_multiples(work);
    FOR_EACH (i, work->settings.count)
        work->sums[i] = i;
    scan_in_group(group, work->sums, work->settings.count);
}
