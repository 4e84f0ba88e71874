/* A pool reuses its blocks, and gives them all back. */
#include "lib/core/pool.h"
#include "tests/unit/check.h"

#include <stdint.h>

enum { SMALL = 10000, LARGE = 1000000, ALIGNMENT = 64 };

/* A source with room for only so many blocks. */
typedef struct {
    int blocks, limit, allocations;
} Supply;

static void *allocate(void *context, size_t bytes) {
    Supply *supply = context;
    if (supply->blocks == supply->limit)
        return NULL;
    supply->blocks++;
    supply->allocations++;
    return malloc(bytes);
}

static void release(void *context, void *address) {
    ((Supply *)context)->blocks--;
    free(address);
}

static Pool pool_within(Supply *supply, bool exact) {
    Pool pool = pool_on((MemorySource){allocate, release, supply});
    pool.exact = exact;
    return pool;
}

static void test_steady_run_allocates_nothing(void) {
    Supply supply = {.limit = 2};
    Pool pool = pool_within(&supply, false);
    for (size_t growth = 0; growth < 100; growth++) {
        void *small = pool_take(&pool, SMALL + growth), *large = pool_take(&pool, LARGE + growth);
        CHECK(small && large && small != large);
        pool_recycle(&pool);
    }
    CHECK(supply.allocations == 2);
    pool_close(&pool);
    CHECK(supply.blocks == 0);
}

static bool double_limit_once(void *owner) {
    Budget *budget = owner;
    return budget->limit == LARGE && (budget->limit *= 2);
}

static void test_budget(void) {
    MemoryTotal total = {0};
    Budget budget = {
        .limit = LARGE, .ask_for_more = double_limit_once, .owner = &budget, .total = &total};
    Pool one = pool_on(heap_memory), other = one;
    pool_join_budget(&one, &budget);
    pool_join_budget(&other, &budget);
    CHECK(pool_take(&one, SMALL));
    pool_recycle(&one);
    CHECK(pool_take(&other, LARGE) && budget.limit == LARGE); /* the idle block made room */
    CHECK(pool_take(&one, LARGE) && !budget.ran_short);
    CHECK(!pool_take(&one, SMALL) && budget.ran_short);
    pool_close(&one);
    pool_close(&other);
    CHECK(total.bytes == 0 && total.peak_bytes == 2 * (size_t)LARGE);
}

static void test_exact_pool_caches_nothing(void) {
    Supply supply = {.limit = 1};
    Pool pool = pool_within(&supply, true);
    CHECK(pool_take(&pool, 0) && supply.blocks == 1);
    pool_recycle(&pool);
    CHECK(supply.blocks == 0);
}

static void test_heap_blocks(void) {
    static const char zeros[SMALL];
    Pool pool = pool_on(heap_memory);
    pool.exact = false;
    char *large = pool_take(&pool, LARGE), *small = pool_take(&pool, SMALL);
    REQUIRE(large && small);
    CHECK((uintptr_t)large % ALIGNMENT == 0 && (uintptr_t)small % ALIGNMENT == 0);
    memset(small, 1, SMALL);
    pool_recycle(&pool);
    CHECK(pool_take_zeroed(&pool, SMALL) == small && memcmp(small, zeros, SMALL) == 0);
    CHECK(pool_take(&pool, SMALL) != large); /* too loose a fit */
    pool_close(&pool);
}

int main(void) {
    test_steady_run_allocates_nothing();
    test_budget();
    test_exact_pool_caches_nothing();
    test_heap_blocks();
    return checks_result();
}
