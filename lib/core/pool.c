#include "lib/core/pool.h"

#include <stdatomic.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

enum {
    SMALLEST_BLOCK_BYTES = 4096,
    LARGE_BLOCK_BYTES = 1 << 20, /* holds many events, so its size varies less */
    /* At first a block serves requests down to this fraction of its size, so that the pool gets
     * blocks of the sizes that it needs. After these rounds any that is large enough will do. */
    LOOSEST_FIT = 4,
    FIRST_ROUNDS = 8,
    LONGEST_SEARCH = 128, /* for a better fit, among the blocks of thousands of joined messages */
};

struct Block {
    void *address;
    size_t bytes;
    Block *next;
};

static void *allocate_on_heap(void *context, size_t bytes) {
    (void)context;
    char *start = aligned_alloc(VECTOR_BYTES, (bytes / VECTOR_BYTES + 3) * VECTOR_BYTES);
    if (!start)
        return NULL;
    /* Huge pages spare a large event most of its page faults. */
    size_t before = -(uintptr_t)start % HUGE_PAGE_BYTES;
    if (bytes >= before + HUGE_PAGE_BYTES)
        (void)madvise(start + before, (bytes - before) / HUGE_PAGE_BYTES * HUGE_PAGE_BYTES,
                      MADV_HUGEPAGE);
    return start + VECTOR_BYTES;
}

static void release_to_heap(void *context, void *address) {
    (void)context;
    free((char *)address - VECTOR_BYTES);
}

const MemorySource heap_memory = {allocate_on_heap, release_to_heap, NULL};

Pool pool_on(MemorySource source) {
    return (Pool){.source = source, .exact = getenv("HITPIPE_EXACT_BUFFERS") != NULL};
}

static Block *unlink_block(Block **link) {
    Block *block = *link;
    *link = block->next;
    return block;
}

static void push_block(Block **list, Block *block) {
    block->next = *list;
    *list = block;
}

static void account(Budget *budget, ptrdiff_t bytes) {
    if (!budget)
        return;
    budget->used += bytes;
    budget->allocations += bytes > 0;
    size_t total = atomic_fetch_add(&budget->total->bytes, bytes) + bytes;
    size_t peak = budget->total->peak_bytes;
    while (total > peak && !atomic_compare_exchange_weak(&budget->total->peak_bytes, &peak, total))
        continue;
}

static void release_idle(Pool *pool) {
    while (pool->idle) {
        Block *block = unlink_block(&pool->idle);
        pool->source.release(pool->source.context, block->address);
        account(pool->budget, -(ptrdiff_t)block->bytes);
        free(block);
        pool->rounds = 0;
    }
}

void pool_join_budget(Pool *pool, Budget *budget) {
    pool->budget = budget;
    pool->next_in_budget = budget->pools;
    budget->pools = pool;
}

void budget_release_idle(Budget *budget) {
    for (Pool *pool = budget->pools; pool; pool = pool->next_in_budget)
        release_idle(pool);
}

static Block *take_best_fit(Pool *pool, size_t bytes) {
    Block **best = NULL;
    int seen = 0;
    for (Block **link = &pool->idle; *link && !(best && ++seen > LONGEST_SEARCH);
         link = &(*link)->next) {
        size_t size = (*link)->bytes;
        if (size >= bytes && (size / LOOSEST_FIT <= bytes || pool->rounds == FIRST_ROUNDS) &&
            (!best || size < (*best)->bytes))
            best = link;
    }
    return best ? unlink_block(best) : NULL;
}

static Block *try_new_block(Pool *pool, size_t bytes) {
    Budget *budget = pool->budget;
    if (budget && budget->used + bytes > budget->limit)
        return NULL;
    Block *block = malloc(sizeof *block);
    void *address = block ? pool->source.allocate(pool->source.context, bytes) : NULL;
    if (!address) {
        free(block);
        return NULL;
    }
    *block = (Block){address, bytes, NULL};
    account(budget, (ptrdiff_t)bytes);
    return block;
}

static Block *new_block(Pool *pool, size_t bytes, size_t spare_bytes) {
    Budget *budget = pool->budget;
    Block *block = try_new_block(pool, bytes + spare_bytes);
    if (block || !budget)
        return block;
    budget_release_idle(budget);
    do
        block = try_new_block(pool, bytes);
    while (!block && budget->ask_for_more(budget->owner));
    budget->ran_short |= !block;
    return block;
}

/* So that later batches, which may be larger, still fit. On the heap untouched room is free. */
static size_t room_to_grow(const Pool *pool, size_t bytes) {
    bool is_free = pool->source.allocate == allocate_on_heap &&
                   (!pool->budget || pool->budget->limit == SIZE_MAX);
    return bytes < LARGE_BLOCK_BYTES || (is_free && bytes < 8 * (size_t)LARGE_BLOCK_BYTES)
               ? 2 * bytes
               : bytes / 4;
}

void *pool_take(Pool *pool, size_t bytes) {
    Block *block;
    if (pool->exact) {
        block = new_block(pool, bytes ? bytes : 1, 0);
    } else {
        bytes = bytes < SMALLEST_BLOCK_BYTES ? SMALLEST_BLOCK_BYTES : bytes;
        block = take_best_fit(pool, bytes);
        if (!block)
            block = new_block(pool, bytes, room_to_grow(pool, bytes));
    }
    if (!block)
        return NULL;
    push_block(&pool->lent, block);
    return block->address;
}

void *pool_take_zeroed(Pool *pool, size_t bytes) {
    void *address = pool_take(pool, bytes);
    return address ? memset(address, 0, bytes) : NULL;
}

void pool_recycle(Pool *pool) {
    pool->rounds += pool->lent && pool->rounds < FIRST_ROUNDS;
    while (pool->lent)
        push_block(&pool->idle, unlink_block(&pool->lent));
    if (pool->exact)
        release_idle(pool);
}

void pool_close(Pool *pool) {
    pool_recycle(pool);
    release_idle(pool);
}
