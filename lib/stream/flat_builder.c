#include "lib/stream/flat_builder.h"

#include <string.h>

/* Every field gets 8 bytes. Being little-endian, they read correctly as any narrower type. */
enum { FIELD_BYTES = 8, OFFSET_BYTES = 4, VTABLE_HEADER_ENTRIES = 2 };

static size_t add_zeros(FlatBuilder *builder, size_t bytes) {
    size_t position = builder->size;
    builder->size += bytes;
    if (builder->size <= builder->capacity)
        memset(builder->bytes + position, 0, bytes);
    return position;
}

static void store(FlatBuilder *builder, size_t position, const void *value, size_t bytes) {
    if (builder->size <= builder->capacity)
        memcpy(builder->bytes + position, value, bytes);
}

static size_t add_bytes(FlatBuilder *builder, const void *value, size_t bytes) {
    size_t position = add_zeros(builder, bytes);
    store(builder, position, value, bytes);
    return position;
}

void flat_align(FlatBuilder *builder, size_t alignment, size_t ahead) {
    add_zeros(builder, (alignment - (builder->size + ahead) % alignment) % alignment);
}

/* Tables, vectors and texts all start with a 32-bit word, which is where the slot points. */
static void start_object(FlatSlot slot, size_t first_word) {
    uint32_t word = (uint32_t)first_word;
    flat_align(slot.builder, FIELD_BYTES, sizeof word);
    uint32_t distance = (uint32_t)(add_bytes(slot.builder, &word, sizeof word) - slot.position);
    store(slot.builder, slot.position, &distance, sizeof distance);
}

FlatSlot flat_add_root(FlatBuilder *builder) {
    return (FlatSlot){builder, add_zeros(builder, OFFSET_BYTES)};
}

FlatNewTable flat_add_table(FlatSlot slot, int field_count) {
    FlatBuilder *builder = slot.builder;
    size_t count = (size_t)field_count;
    uint16_t header[VTABLE_HEADER_ENTRIES] = {
        (uint16_t)((VTABLE_HEADER_ENTRIES + count) * sizeof(uint16_t)),
        (uint16_t)(OFFSET_BYTES + count * FIELD_BYTES),
    };
    flat_align(builder, sizeof(uint16_t), 0);
    size_t vtable = add_bytes(builder, header, sizeof header);
    add_zeros(builder, count * sizeof(uint16_t));
    flat_align(builder, FIELD_BYTES, OFFSET_BYTES);
    start_object(slot, builder->size - vtable);
    return (FlatNewTable){builder, vtable, add_zeros(builder, count * FIELD_BYTES)};
}

FlatSlot flat_field_slot(FlatNewTable table, int field) {
    size_t index = (size_t)field;
    uint16_t entry = (uint16_t)(OFFSET_BYTES + index * FIELD_BYTES);
    store(table.builder, table.vtable + (VTABLE_HEADER_ENTRIES + index) * sizeof entry, &entry,
          sizeof entry);
    return (FlatSlot){table.builder, table.fields + index * FIELD_BYTES};
}

void flat_set_integer(FlatNewTable table, int field, int64_t value) {
    store(table.builder, flat_field_slot(table, field).position, &value, sizeof value);
}

size_t flat_add_text(FlatSlot slot, const char *text) {
    size_t length = strlen(text);
    start_object(slot, length);
    return add_bytes(slot.builder, text, length + 1);
}

void flat_add_structs(FlatSlot slot, const void *structs, int count, size_t struct_bytes) {
    start_object(slot, (size_t)count);
    add_bytes(slot.builder, structs, (size_t)count * struct_bytes);
}

FlatSlot flat_add_vector(FlatSlot slot, int count) {
    start_object(slot, (size_t)count);
    return (FlatSlot){slot.builder, add_zeros(slot.builder, (size_t)count * OFFSET_BYTES)};
}

FlatSlot flat_next_slot(FlatSlot *slot) {
    FlatSlot present = *slot;
    slot->position += OFFSET_BYTES;
    return present;
}
