#include "lib/stream/message.h"

#include "lib/stream/checksum.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define METADATA_HASH_KEY "hitpipe.metadata_xxh3"
#define BODY_HASH_KEY "hitpipe.body_xxh3"
#define EVENTS_KEY "hitpipe.events"
#define BATCHES_KEY "hitpipe.batches"
#define STREAM_HASH_KEY "hitpipe.stream_xxh3"
#define BLANK_HASH "0000000000000000"

enum { HASH_DIGITS = sizeof BLANK_HASH - 1, DECIMAL = 10, HEXADECIMAL = 16 };

typedef struct {
    char text[sizeof "18446744073709551615"];
} Digits;

static Digits digits_of(uint64_t value, int base) {
    Digits digits;
    snprintf(digits.text, sizeof digits.text, base == DECIMAL ? "%" PRIu64 : "%016" PRIx64, value);
    return digits;
}

/* Accepts only the spelling of digits_of: a flipped bit can turn 'a' into 'A'. */
static bool read_number(FlatVector pairs, const char *key, int base, uint64_t *value) {
    const char *text = find_pair(pairs, key);
    if (!text)
        return false;
    *value = strtoull(text, NULL, base);
    Digits digits = digits_of(*value, base);
    return strcmp(text, digits.text) == 0;
}

size_t add_pairs(FlatSlot slot, const Pair *pairs, int count) {
    FlatSlot next = flat_add_vector(slot, count);
    size_t position = 0;
    for (int i = 0; i < count; i++) {
        FlatNewTable pair = flat_add_table(flat_next_slot(&next), PAIR_FIELD_COUNT);
        flat_add_text(flat_field_slot(pair, PAIR_KEY), pairs[i].key);
        position = flat_add_text(flat_field_slot(pair, PAIR_VALUE), pairs[i].value);
    }
    return position;
}

const char *find_pair(FlatVector pairs, const char *key) {
    for (int i = 0; i < pairs.count; i++) {
        FlatTable pair = flat_table_at(pairs, i);
        const char *present = flat_text(pair, PAIR_KEY);
        if (present && strcmp(present, key) == 0)
            return flat_text(pair, PAIR_VALUE);
    }
    return NULL;
}

Totals start_totals(const Envelope *schema) {
    return (Totals){.hash = schema->metadata_hash};
}

void add_to_totals(Totals *totals, const Envelope *batch, int events) {
    uint64_t hashes[] = {totals->hash, batch->metadata_hash};
    totals->events += (uint64_t)events;
    totals->batches++;
    totals->hash = XXH3_64bits(hashes, sizeof hashes);
}

/* The metadata holds its own hash, whose digits therefore count as zeros. */
static uint64_t hash_metadata(const uint8_t *bytes, size_t size, size_t hash_position) {
    size_t rest = hash_position + HASH_DIGITS;
    XXH3_state_t state;
    XXH3_64bits_reset(&state);
    XXH3_64bits_update(&state, bytes, hash_position);
    XXH3_64bits_update(&state, BLANK_HASH, HASH_DIGITS);
    XXH3_64bits_update(&state, bytes + rest, size - rest);
    return XXH3_64bits_digest(&state);
}

static size_t add_checksums(FlatSlot slot, const Envelope *envelope) {
    enum { TOTALS_PAIRS = 3 };
    Digits events = digits_of(envelope->totals.events, DECIMAL);
    Digits batches = digits_of(envelope->totals.batches, DECIMAL);
    Digits stream_hash = digits_of(envelope->totals.hash, HEXADECIMAL);
    Digits body_hash = digits_of(envelope->body_hash, HEXADECIMAL);
    Pair pairs[] = {
        {EVENTS_KEY, events.text},           {BATCHES_KEY, batches.text},
        {STREAM_HASH_KEY, stream_hash.text}, {BODY_HASH_KEY, body_hash.text},
        {METADATA_HASH_KEY, BLANK_HASH},
    };
    int first = envelope->closes ? 0 : TOTALS_PAIRS;
    return add_pairs(slot, pairs + first, COUNT_OF(pairs) - first);
}

void message_start(MessageDraft *draft, const Envelope *envelope, void *bytes, size_t capacity) {
    draft->builder = (FlatBuilder){bytes, capacity, sizeof(ArrowPrefix)};
    FlatNewTable message = flat_add_table(flat_add_root(&draft->builder), MESSAGE_FIELD_COUNT);
    flat_set_integer(message, MESSAGE_VERSION, ARROW_VERSION_5);
    flat_set_integer(message, MESSAGE_HEADER_TYPE, envelope->type);
    flat_set_integer(message, MESSAGE_BODY_LENGTH, (int64_t)envelope->body_bytes);
    draft->hash_position = add_checksums(flat_field_slot(message, MESSAGE_METADATA), envelope);
    draft->header = flat_field_slot(message, MESSAGE_HEADER);
}

bool message_seal(MessageDraft *draft, Envelope *envelope) {
    FlatBuilder *builder = &draft->builder;
    flat_align(builder, BUFFER_ALIGNMENT, 0);
    if (builder->size > builder->capacity)
        return false;
    ArrowPrefix prefix = {ARROW_CONTINUATION, (uint32_t)(builder->size - sizeof prefix)};
    memcpy(builder->bytes, &prefix, sizeof prefix);
    envelope->metadata_hash = hash_metadata(builder->bytes + sizeof prefix, prefix.metadata_bytes,
                                            draft->hash_position - sizeof prefix);
    Digits hash = digits_of(envelope->metadata_hash, HEXADECIMAL);
    memcpy(builder->bytes + draft->hash_position, hash.text, HASH_DIGITS);
    return true;
}

bool message_is_foreign(FlatReader metadata) {
    FlatTable message = flat_root(&metadata);
    FlatVector pairs = flat_tables(message, MESSAGE_METADATA);
    return flat_has(message, MESSAGE_HEADER) && !find_pair(pairs, METADATA_HASH_KEY) &&
           !find_pair(pairs, BODY_HASH_KEY) && !metadata.broken;
}

static bool metadata_is_intact(const FlatReader *metadata, FlatVector pairs, uint64_t *hash) {
    if (!read_number(pairs, METADATA_HASH_KEY, HEXADECIMAL, hash))
        return false;
    const uint8_t *digits = (const uint8_t *)find_pair(pairs, METADATA_HASH_KEY);
    size_t position = (size_t)(digits - metadata->bytes);
    return hash_metadata(metadata->bytes, metadata->size, position) == *hash;
}

static bool read_totals(FlatVector pairs, Totals *totals) {
    return read_number(pairs, EVENTS_KEY, DECIMAL, &totals->events) &&
           read_number(pairs, BATCHES_KEY, DECIMAL, &totals->batches) &&
           read_number(pairs, STREAM_HASH_KEY, HEXADECIMAL, &totals->hash);
}

Status message_open(FlatReader *metadata, Envelope *envelope, FlatTable *header) {
    FlatTable message = flat_root(metadata);
    FlatVector pairs = flat_tables(message, MESSAGE_METADATA);
    *envelope = (Envelope){0};
    if (!metadata_is_intact(metadata, pairs, &envelope->metadata_hash))
        return fail(STATUS_BAD_INPUT, "the stream is damaged: a message's metadata fails its "
                                      "checksum; copy or make the stream again");
    envelope->type = (HeaderType)flat_integer(message, MESSAGE_HEADER_TYPE, sizeof(uint8_t));
    envelope->body_bytes = flat_integer(message, MESSAGE_BODY_LENGTH, sizeof(int64_t));
    envelope->closes = read_totals(pairs, &envelope->totals);
    *header = flat_table(message, MESSAGE_HEADER);
    if (flat_integer(message, MESSAGE_VERSION, sizeof(int16_t)) != ARROW_VERSION_5 ||
        !read_number(pairs, BODY_HASH_KEY, HEXADECIMAL, &envelope->body_hash) ||
        !header->position || metadata->broken)
        return fail(STATUS_BAD_INPUT, "a message is malformed; see hitpipe-stream(5)");
    if (envelope->body_bytes > MAX_BODY_BYTES)
        return fail(STATUS_BAD_INPUT, "a batch is over the limit of %d GiB", MAX_BODY_GIBIBYTES);
    return STATUS_OK;
}
