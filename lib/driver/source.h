/* Where workers get their events: raw files or streams, read a portion for each ticket. */
#pragma once

#include "lib/driver/raw.h"
#include "lib/stream/stream.h"

/* Consecutive events, possibly none. */
typedef struct {
    const char *file;
    uint64_t first_in_file; /* the first event's position there, from 0 */
    int events;
    size_t bytes;
    RawBatch raw;       /* from raw files */
    const Batch *batch; /* from streams */
    bool last;
} Portion;

typedef struct {
    size_t bytes; /* to aim for */
    int events;   /* after which a portion need not grow */
} PortionSize;

struct Source {
    /* Tickets count from 0, and each must be brought here. The portion's events are good even when
     * this fails: the fault lies after them. */
    Status (*take)(Source *source, uint64_t ticket, Pool *pool, Portion *portion);
    void (*close)(Source *source);
    int raw_variant;  /* of the first file */
    PortionSize size; /* the driver sets it while no ticket is out */
};

/* Reads standard input if there are no paths. Close *source if it was set, even on failure. */
MUST_USE Status raw_source_open(Source **source, const RawFormat *format, char *const *paths,
                                int count);

/* The reader stays the caller's. */
MUST_USE Status stream_source_open(Source **source, StreamReader *reader);
