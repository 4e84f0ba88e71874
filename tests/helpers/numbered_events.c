/* numbered_events N: writes a stream of N events that have nothing but their numbers. */
#include "lib/core/errors.h"
#include "lib/stream/stream.h"

#include <stdlib.h>

static Status write_events(StreamWriter *writer, const Schema *schema, int events, Pool *pool) {
    Batch batch;
    StreamMessage *message;
    TRY(batch_start(&batch, schema, events, pool));
    for (int event = 0; event < events; event++)
        batch.event[event] = (uint64_t)event;
    TRY(add_error_rows(&batch, NULL, 0, pool));
    TRY(stream_encode(writer, &batch, pool, &message));
    return stream_write(writer, message);
}

int main(int argc, char **argv) {
    static Schema schema;
    schema_add(&schema, &errors_table);
    schema.provenance = json_pack("{s:[],s:[],s:{}}", "commands", "keep", "conditions");
    Pool pool = pool_on(heap_memory);
    Output output = {.name = "standard output", .file = stdout};
    StreamWriter *writer;
    Status status = stream_writer_open(&writer, &output, &schema);
    if (status == STATUS_OK)
        status = stream_writer_close(
            writer, write_events(writer, &schema, argc > 1 ? atoi(argv[1]) : 1, &pool));
    pool_close(&pool);
    return finish_command("numbered_events", status);
}
