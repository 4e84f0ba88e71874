/* Behind the checksums, damaged metadata is refused or harmless. Best run under a sanitizer. */
#include "lib/stream/batch_decoder.h"
#include "lib/stream/schema_message.h"
#include "tests/unit/samples.h"

#include <limits.h>

enum { EVENTS = 9, MOST_ROWS = 5 };

typedef struct {
    Array metadata, body;
} Message;

/* Not from a pool, so that a sanitizer knows where the bytes end. */
static Array read_part(const MemoryFile *file, size_t *position, size_t bytes) {
    Array part = {.host = malloc(bytes ? bytes : 1), .bytes = bytes};
    REQUIRE(pread(file->descriptor, part.host, bytes, (off_t)*position) == (ssize_t)bytes);
    *position += bytes;
    return part;
}

static Message read_message(const MemoryFile *file, size_t *position) {
    ArrowPrefix *prefix = read_part(file, position, sizeof *prefix).host;
    Array metadata = read_part(file, position, prefix->metadata_bytes);
    free(prefix);
    FlatReader reader = {metadata.host, metadata.bytes, false};
    Envelope envelope;
    FlatTable header;
    REQUIRE(message_open(&reader, &envelope, &header) == STATUS_OK);
    return (Message){metadata, read_part(file, position, envelope.body_bytes)};
}

static Status decode_schema(FlatTable header) {
    Schema schema;
    TRY(schema_decode(header, &schema));
    CHECK(json_is_array(json_object_get(schema.provenance, "commands")));
    json_decref(schema.provenance);
    return STATUS_OK;
}

static Status decode_batch(FlatTable header, Array body, const Batch *original) {
    Pool pool = pool_on(heap_memory);
    Batch batch;
    Status status = batch_decode(header, body, original->schema, &pool, &batch);
    if (status == STATUS_OK)
        CHECK(same_batch(&batch, original));
    pool_close(&pool);
    return status;
}

/* Without `original`, the message is a schema. */
static void flip_every_bit(Message message, const Batch *original) {
    uint8_t *bytes = message.metadata.host;
    int refused = 0;
    for (size_t bit = 0; bit < message.metadata.bytes * CHAR_BIT; bit++) {
        bytes[bit / CHAR_BIT] ^= 1 << bit % CHAR_BIT;
        FlatReader reader = {bytes, message.metadata.bytes, false};
        FlatTable header = flat_table(flat_root(&reader), MESSAGE_HEADER);
        Status status =
            original ? decode_batch(header, message.body, original) : decode_schema(header);
        CHECK(status == STATUS_OK || status == STATUS_BAD_INPUT);
        refused += status == STATUS_BAD_INPUT;
        bytes[bit / CHAR_BIT] ^= 1 << bit % CHAR_BIT;
    }
    CHECK(refused > 0 && (size_t)refused < message.metadata.bytes * CHAR_BIT);
    free(message.metadata.host);
    free(message.body.host);
}

int main(void) {
    Pool pool = pool_on(heap_memory);
    Schema schema = sample_schema();
    Batch batch;
    random_batch(&batch, &schema, EVENTS, MOST_ROWS, &pool);
    MemoryFile file = stream_file(&schema, &batch, 1);
    size_t position = 0;
    flip_every_bit(read_message(&file, &position), NULL);
    flip_every_bit(read_message(&file, &position), &batch);
    json_decref(schema.provenance);
    pool_close(&pool);
    return checks_result();
}
