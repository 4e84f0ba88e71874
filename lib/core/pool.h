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

enum { VECTOR_BYTES = 64 };

/* Ordinary memory, aligned to 64 bytes, with room for one vector to overhang either end. */
extern const MemorySource heap_memory;

typedef struct Block Block;

typedef struct {
    MemorySource source;
    Block *idle, *lent;
    size_t allocations; /* calls to the source so far */
    bool exact;         /* no caching and no spare room, so that memory checkers see overruns */
} Pool;

Pool pool_on(MemorySource source);

/* Uninitialised memory, or NULL when there is none. */
void *pool_take(Pool *pool, size_t bytes);
void *pool_take_zeroed(Pool *pool, size_t bytes);

/* Takes back every block. */
void pool_recycle(Pool *pool);

void pool_close(Pool *pool);
