/* sort_in_group orders keys as a stable sort does, and refuses an overfull bucket. */
#include "kernels/common/sort.h"
#include "tests/unit/check.h"
#include "tests/unit/draws.h"

enum { BUCKETS = 37, BUCKET_SHIFT = 6, MOST_KEYS = MOST_KEYS_IN_BUCKET + 1 };

static int given[MOST_KEYS], keys[MOST_KEYS], origins[MOST_KEYS], bucket_start[BUCKETS + 1];
static int refused;

static int sort_drawn_keys(int count, int key_limit) {
    static int dealt_keys[MOST_KEYS], dealt_origins[MOST_KEYS];
    for (int i = 0; i < count; i++)
        keys[i] = given[i] = draw_below(key_limit);
    return sort_in_group((Group){0}, (Sort){.count = count,
                                            .bucket_shift = BUCKET_SHIFT,
                                            .buckets = BUCKETS,
                                            .keys = keys,
                                            .origins = origins,
                                            .bucket_start = bucket_start,
                                            .dealt_keys = dealt_keys,
                                            .dealt_origins = dealt_origins,
                                            .refused = &refused});
}

/* The reference picks out each possible key in turn. */
static void test_sorts(int count, int key_limit) {
    REQUIRE(sort_drawn_keys(count, key_limit) == count && !refused);
    int place = 0;
    for (int key = 0; key < BUCKETS << BUCKET_SHIFT; key++) {
        if (key % (1 << BUCKET_SHIFT) == 0)
            REQUIRE(bucket_start[key >> BUCKET_SHIFT] == place);
        for (int i = 0; i < count; i++)
            if (given[i] == key) {
                REQUIRE(keys[place] == key && origins[place] == i);
                place++;
            }
    }
    CHECK(bucket_start[BUCKETS] == count);
}

int main(void) {
    for (int count = 0; count < 3000; count += 1 + count / 2) {
        test_sorts(count, BUCKETS << BUCKET_SHIFT);
        test_sorts(count, 3);
    }
    CHECK(sort_drawn_keys(MOST_KEYS, 1 << BUCKET_SHIFT) == 0 && refused);
    return checks_result();
}
