/* Gathers a stream's batches into portions large enough for the backend. */
#include "lib/driver/source.h"
#include "lib/driver/turnstile.h"

#include <stdlib.h>

enum { MOST_BATCHES_JOINED = 8192 };

typedef struct {
    Source source;
    StreamReader *reader;
    Turnstile reading;
    const char *file;
    uint64_t events_of_file;
    bool ended;
} StreamSource;

static Status read_batches(StreamSource *stream, Pool *pool, Portion *portion, BatchSlice *slices,
                           int *count) {
    while (*count < MOST_BATCHES_JOINED && portion->events < stream->source.size.events &&
           portion->bytes < stream->source.size.bytes / 2) {
        Batch *batch = pool_take(pool, sizeof *batch);
        if (!batch)
            return fail_out_of_memory();
        TRY(stream_read(stream->reader, pool, batch));
        if (batch->events == 0) {
            stream->ended = true;
            break;
        }
        if (*count == 0) {
            portion->file = stream_reader_name(stream->reader);
            portion->first_in_file = portion->file == stream->file ? stream->events_of_file : 0;
        }
        if (stream->file != stream_reader_name(stream->reader))
            stream->events_of_file = 0;
        stream->file = stream_reader_name(stream->reader);
        stream->events_of_file += (uint64_t)batch->events;
        slices[(*count)++] = (BatchSlice){batch, 0, batch->events};
        portion->events += batch->events;
        portion->bytes += batch_bytes(batch);
    }
    return STATUS_OK;
}

static Status join_batches(const BatchSlice *slices, int count, Pool *pool, Portion *portion) {
    if (count == 1)
        portion->batch = slices[0].batch;
    if (count <= 1)
        return STATUS_OK;
    Batch *joined = pool_take(pool, sizeof *joined);
    portion->batch = joined;
    Status status = joined ? batch_join(slices, count, pool, joined) : fail_out_of_memory();
    if (status != STATUS_OK)
        portion->events = 0;
    return status;
}

static Status take(Source *source, uint64_t ticket, Pool *pool, Portion *portion) {
    StreamSource *stream = (StreamSource *)source;
    BatchSlice slices[MOST_BATCHES_JOINED];
    int count = 0;
    turnstile_enter(&stream->reading, ticket);
    Status status = stream->ended ? STATUS_OK : read_batches(stream, pool, portion, slices, &count);
    portion->last = stream->ended = stream->ended || status != STATUS_OK;
    turnstile_leave(&stream->reading);
    TRY(join_batches(slices, count, pool, portion));
    return status;
}

static void close_stream(Source *source) {
    free(source);
}

Status stream_source_open(Source **source, StreamReader *reader) {
    StreamSource *stream = calloc(1, sizeof *stream);
    if (!stream)
        return fail_out_of_memory();
    stream->source = (Source){.take = take, .close = close_stream};
    stream->reader = reader;
    turnstile_init(&stream->reading);
    *source = &stream->source;
    return STATUS_OK;
}
