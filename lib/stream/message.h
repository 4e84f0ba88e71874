/* The envelope of every message: Arrow's framing, and hitpipe's checksums and totals. */
#pragma once

#include "lib/core/status.h"
#include "lib/stream/arrow.h"
#include "lib/stream/flat_builder.h"
#include "lib/stream/flat_reader.h"

enum {
    BUFFER_ALIGNMENT = 64,
    MAX_SCHEMA_METADATA_BYTES = 16 << 20,
    MAX_BATCH_METADATA_BYTES = 256 << 10, /* the widest schema's batches need 200 kB */
    MAX_BODY_GIBIBYTES = 8,
};

#define MAX_BODY_BYTES ((uint64_t)MAX_BODY_GIBIBYTES << 30)

/* What a stream has held so far. */
typedef struct {
    uint64_t events, batches;
    uint64_t hash; /* of the messages' own hashes, in order */
} Totals;

typedef struct {
    HeaderType type;
    uint64_t body_bytes, body_hash;
    uint64_t metadata_hash; /* covers all the rest, and so stands for the whole message */
    bool closes;            /* the last batch of a stream, with no events */
    Totals totals;          /* if it closes */
} Envelope;

typedef struct {
    const char *key, *value;
} Pair;

/* Adds Arrow's custom metadata, and returns the position of the last value's text. */
size_t add_pairs(FlatSlot slot, const Pair *pairs, int count);

/* NULL when absent. */
const char *find_pair(FlatVector pairs, const char *key);

/* The totals of a stream that starts with this schema. */
Totals start_totals(const Envelope *schema);
void add_to_totals(Totals *totals, const Envelope *batch, int events);

typedef struct {
    FlatBuilder builder; /* holds the prefix and the metadata */
    FlatSlot header;     /* for the caller's schema or record batch */
    size_t hash_position;
} MessageDraft;

void message_start(MessageDraft *draft, const Envelope *envelope, void *bytes, size_t capacity);

/* Completes the prefix, the padding and `envelope->metadata_hash`. False if it did not fit. */
bool message_seal(MessageDraft *draft, Envelope *envelope);

/* Whether the metadata is well formed and yet has no checksum. */
bool message_is_foreign(FlatReader metadata);

/* Verifies the metadata's checksum, and only then reads the rest. */
MUST_USE Status message_open(FlatReader *metadata, Envelope *envelope, FlatTable *header);
