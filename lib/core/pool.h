/* The caching allocator for host, pinned and device memory. Blocks are lent for the life of a
 * batch and then used again, so a steady run allocates nothing. One thread at a time uses a pool.
 */
#pragma once

#include <stdbool.h>
#include <stddef.h>

typedef struct {
    void *(*allocate)(void *context, size_t bytes); /* NULL when there is no more */
    void (*release)(void *context, void *address);
    void *context;
} MemorySource;

enum { VECTOR_BYTES = 64, HUGE_PAGE_BYTES = 2 << 20 };

/* Ordinary memory, aligned to 64 bytes, with room for one vector to overhang either end. */
extern const MemorySource heap_memory;

typedef struct Block Block;
typedef struct Pool Pool;

typedef struct {
    _Atomic size_t bytes, peak_bytes;
} MemoryTotal;

/* A bound on the pools of one thread. */
typedef struct {
    size_t limit, used;
    size_t allocations;                /* calls to the sources so far */
    bool ran_short;                    /* a request was refused, for the limit or by a source */
    bool (*ask_for_more)(void *owner); /* true if it is worth trying again */
    void *owner;
    MemoryTotal *total; /* of all threads */
    Pool *pools;
} Budget;

struct Pool {
    MemorySource source;
    Block *idle, *lent;
    int rounds;     /* of lending, up to the last in which it fits its blocks closely */
    bool exact;     /* no caching and no spare room, so that memory checkers see overruns */
    Budget *budget; /* may be NULL */
    Pool *next_in_budget;
};

Pool pool_on(MemorySource source);

/* Uninitialised memory, or NULL when there is none. */
void *pool_take(Pool *pool, size_t bytes);
void *pool_take_zeroed(Pool *pool, size_t bytes);

/* Takes back every block. */
void pool_recycle(Pool *pool);

void pool_close(Pool *pool);

/* The pool must be empty, and must not move afterwards. */
void pool_join_budget(Pool *pool, Budget *budget);

void budget_release_idle(Budget *budget);
