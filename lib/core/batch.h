/* Consecutive events as structures of arrays. A batch owns nothing: its memory is lent by pools. */
#pragma once

#include "lib/core/pool.h"
#include "lib/core/schema.h"
#include "lib/core/status.h"

#include <stdint.h>

typedef enum {
    EVENT_RECONSTRUCTED = 0, /* perhaps without some words or fragments: see `errors` */
    EVENT_DAMAGED = 1,       /* its raw data cannot be trusted */
    EVENT_MASKED = 2,        /* rejected by a selection */
    EVENT_SKIPPED = 3,       /* past a stated limit */
    EVENT_DROPPED = 4,       /* as masked, and the driver leaves it out of the stream */
} EventStatus;

/* Bytes on the host, on a device, or both. */
typedef struct {
    void *host, *device;
    size_t bytes;
} Array;

typedef struct {
    Array values;
    Array offsets; /* ANY_LENGTH columns only: rows + 1 int32_t, from 0, into `values` */
} Column;

typedef struct {
    const TableSchema *schema;
    int32_t *offsets;  /* events + 1, from 0: each event's first row */
    uint8_t *computed; /* for each event; 0 is Arrow's null, and such an event has no rows */
    Column columns[MAX_COLUMNS];
} Table;

typedef struct {
    const Schema *schema;
    int events;
    uint32_t *run, *lumi;
    uint64_t *event;
    uint8_t *status;          /* EventStatus */
    Table tables[MAX_TABLES]; /* in the schema's order */
} Batch;

typedef struct {
    const Batch *batch;
    int first, events;
} BatchSlice;

/* NULL when absent. Like strchr, these serve readers and writers alike. */
Table *batch_table(const Batch *batch, const char *name);
Column *table_column(const Table *table, const char *name);

/* In all events of the batch. */
int table_rows(const Batch *batch, const char *name);

/* Starts a batch with zeroed identities and statuses, and tables without arrays. */
MUST_USE Status batch_start(Batch *batch, const Schema *schema, int events, Pool *pool);

/* The size of all columns. */
size_t batch_bytes(const Batch *batch);

/* Copies slices of host batches that have one schema into a new batch. */
MUST_USE Status batch_join(const BatchSlice *slices, int count, Pool *pool, Batch *joined);

/* Copies the events of a host batch that have a wanted status; there may be none. */
MUST_USE Status batch_select(const Batch *batch, bool (*wanted)(EventStatus), Pool *pool,
                             Batch *selected);
