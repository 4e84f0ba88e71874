/* Steps through the events of streams one at a time, whatever the batch boundaries. */
#pragma once

#include "lib/stream/stream.h"

typedef struct {
    StreamReader *reader;
    Pool pool;
    Schema plain_schema;
    Batch stored;   /* the present batch, its runs checked */
    Batch plain;    /* the same with compact tables expanded */
    int index;      /* of the present event in its batch */
    uint64_t entry; /* its position in the streams; after the last, the number of events */
    bool ended;
} EventCursor;

/* Stands on the first event, unless `ended`. Call events_close even after a failure. */
MUST_USE Status events_open(EventCursor *cursor, char *const *paths, int count);
MUST_USE Status events_advance(EventCursor *cursor);
void events_close(EventCursor *cursor);

/* One column's values in one row. */
typedef struct {
    const char *values;
    size_t count;
} Cell;

static inline Cell table_cell(const Table *table, int column, int32_t row, size_t value_bytes) {
    const int32_t *offsets = table->columns[column].offsets.host;
    size_t count = (size_t)table->schema->columns[column].length, first = (size_t)row * count;
    if (count == ANY_LENGTH) {
        first = (size_t)offsets[row];
        count = (size_t)offsets[row + 1] - first;
    }
    return (Cell){(const char *)table->columns[column].values.host + first * value_bytes, count};
}

static inline int32_t event_rows(const Table *table, int event) {
    return table->offsets[event + 1] - table->offsets[event];
}
