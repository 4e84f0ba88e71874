#include "lib/stream/flat_reader.h"

#include <string.h>

enum { OFFSET_BYTES = 4, ENTRY_BYTES = 2, VTABLE_HEADER_BYTES = 4 };

static bool require(FlatReader *reader, bool condition) {
    reader->broken |= !condition;
    return condition;
}

static bool holds(FlatReader *reader, size_t position, size_t bytes) {
    return require(reader, position <= reader->size && bytes <= reader->size - position);
}

static uint64_t load(FlatReader *reader, size_t position, size_t bytes) {
    uint64_t value = 0;
    if (holds(reader, position, bytes))
        memcpy(&value, reader->bytes + position, bytes);
    return value;
}

static size_t follow(FlatReader *reader, size_t slot) {
    size_t position = slot + load(reader, slot, OFFSET_BYTES);
    return holds(reader, position, OFFSET_BYTES) ? position : 0;
}

/* 0 when absent. */
static size_t field_position(FlatTable table, int field) {
    if (!table.position)
        return 0;
    int32_t distance = (int32_t)load(table.reader, table.position, OFFSET_BYTES);
    size_t vtable = table.position - (size_t)distance;
    size_t entry = VTABLE_HEADER_BYTES + (size_t)field * ENTRY_BYTES;
    if (entry + ENTRY_BYTES > load(table.reader, vtable, ENTRY_BYTES))
        return 0;
    size_t offset = load(table.reader, vtable + entry, ENTRY_BYTES);
    return offset ? table.position + offset : 0;
}

static size_t follow_field(FlatTable table, int field) {
    size_t slot = field_position(table, field);
    return slot ? follow(table.reader, slot) : 0;
}

FlatTable flat_root(FlatReader *reader) {
    return (FlatTable){reader, follow(reader, 0)};
}

bool flat_has(FlatTable table, int field) {
    return field_position(table, field) != 0;
}

uint64_t flat_integer(FlatTable table, int field, size_t bytes) {
    size_t position = field_position(table, field);
    return position ? load(table.reader, position, bytes) : 0;
}

FlatTable flat_table(FlatTable table, int field) {
    return (FlatTable){table.reader, follow_field(table, field)};
}

FlatVector flat_structs(FlatTable table, int field, size_t struct_bytes) {
    size_t position = follow_field(table, field);
    size_t count = position ? load(table.reader, position, OFFSET_BYTES) : 0;
    if (!position || !holds(table.reader, position + OFFSET_BYTES, count * struct_bytes))
        return (FlatVector){table.reader, 0, 0};
    return (FlatVector){table.reader, position + OFFSET_BYTES, (int)count};
}

void flat_struct_at(FlatVector structs, int index, void *value, size_t struct_bytes) {
    size_t position = structs.position + (size_t)index * struct_bytes;
    if (require(structs.reader, index < structs.count))
        memcpy(value, structs.reader->bytes + position, struct_bytes);
    else
        memset(value, 0, struct_bytes);
}

FlatVector flat_tables(FlatTable table, int field) {
    return flat_structs(table, field, OFFSET_BYTES);
}

FlatTable flat_table_at(FlatVector tables, int index) {
    size_t slot = tables.position + (size_t)index * OFFSET_BYTES;
    bool present = require(tables.reader, index < tables.count);
    return (FlatTable){tables.reader, present ? follow(tables.reader, slot) : 0};
}

const char *flat_text(FlatTable table, int field) {
    FlatVector characters = flat_structs(table, field, 1);
    size_t length = (size_t)characters.count;
    if (!characters.position || !holds(table.reader, characters.position, length + 1))
        return NULL;
    const char *text = (const char *)table.reader->bytes + characters.position;
    return require(table.reader, strnlen(text, length + 1) == length) ? text : NULL;
}
