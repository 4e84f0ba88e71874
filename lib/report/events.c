#include "lib/report/events.h"

#include "lib/core/runs.h"

#include <inttypes.h>

static Status next_batch(EventCursor *cursor) {
    pool_recycle(&cursor->pool);
    cursor->index = 0;
    cursor->ended = true;
    TRY(stream_read(cursor->reader, &cursor->pool, &cursor->stored));
    if (cursor->stored.events == 0)
        return STATUS_OK;
    for (int i = 0; i < cursor->stored.events; i++)
        TRY(in_context(check_runs(&cursor->stored, i), "%s, entry %" PRIu64,
                       stream_reader_name(cursor->reader), cursor->entry + (uint64_t)i));
    TRY(expand_runs(&cursor->stored, &cursor->plain_schema, &cursor->pool, &cursor->plain));
    cursor->ended = false;
    return STATUS_OK;
}

Status events_open(EventCursor *cursor, char *const *paths, int count) {
    *cursor = (EventCursor){.pool = pool_on(heap_memory)};
    TRY(stream_reader_open(&cursor->reader, paths, count));
    TRY(in_context(expand_schema(stream_reader_schema(cursor->reader), &cursor->plain_schema), "%s",
                   stream_reader_name(cursor->reader)));
    return next_batch(cursor);
}

Status events_advance(EventCursor *cursor) {
    cursor->entry++;
    return ++cursor->index < cursor->stored.events ? STATUS_OK : next_batch(cursor);
}

void events_close(EventCursor *cursor) {
    stream_reader_close(cursor->reader);
    pool_close(&cursor->pool);
}
