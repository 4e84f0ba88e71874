/* A pool reuses its blocks, and gives them all back. */
#include "lib/core/pool.h"
#include "tests/unit/check.h"

#include <stdint.h>

enum { SMALL = 10000, LARGE = 1000000, ALIGNMENT = 64 };

/* A source with room for only so many blocks. */
typedef struct {
    int blocks, limit;
} Budget;

static void *allocate(void *context, size_t bytes) {
    Budget *budget = context;
    if (budget->blocks == budget->limit)
        return NULL;
    budget->blocks++;
    return malloc(bytes);
}

static void release(void *context, void *address) {
    ((Budget *)context)->blocks--;
    free(address);
}

static Pool pool_within(Budget *budget, bool exact) {
    Pool pool = pool_on((MemorySource){allocate, release, budget});
    pool.exact = exact;
    return pool;
}

static void test_steady_run_allocates_nothing(void) {
    Budget budget = {.limit = 2};
    Pool pool = pool_within(&budget, false);
    for (size_t growth = 0; growth < 100; growth++) {
        void *small = pool_take(&pool, SMALL + growth), *large = pool_take(&pool, LARGE + growth);
        CHECK(small && large && small != large);
        pool_recycle(&pool);
    }
    CHECK(pool.allocations == 2);
    pool_close(&pool);
    CHECK(budget.blocks == 0);
}

static void test_idle_blocks_make_room(void) {
    Budget budget = {.limit = 1};
    Pool pool = pool_within(&budget, false);
    void *small = pool_take(&pool, SMALL);
    CHECK(small && !pool_take(&pool, LARGE));
    pool_recycle(&pool);
    CHECK(pool_take(&pool, LARGE) && pool.allocations == 2);
    pool_close(&pool);
    CHECK(budget.blocks == 0);
}

static void test_exact_pool_caches_nothing(void) {
    Budget budget = {.limit = 1};
    Pool pool = pool_within(&budget, true);
    CHECK(pool_take(&pool, 0) && budget.blocks == 1);
    pool_recycle(&pool);
    CHECK(budget.blocks == 0);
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
    test_idle_blocks_make_room();
    test_exact_pool_caches_nothing();
    test_heap_blocks();
    return checks_result();
}
