#include "lib/stream/batch_decoder.h"

#include "lib/stream/schema_message.h"

#include <limits.h>

/* Walks the nodes and buffers, which come in the depth-first order of the schema's fields. */
typedef struct {
    FlatVector nodes, buffers;
    int next_node, next_buffer;
    Array body;
    size_t used; /* where the last buffer ended */
} Cursor;

static Status take_buffer(Cursor *cursor, size_t bytes, Array *array) {
    ArrowBuffer buffer;
    flat_struct_at(cursor->buffers, cursor->next_buffer++, &buffer, sizeof buffer);
    if (buffer.bytes != bytes)
        return fail(STATUS_BAD_INPUT, "a buffer has %zu bytes instead of %zu", (size_t)buffer.bytes,
                    bytes);
    if (buffer.offset % BUFFER_ALIGNMENT || buffer.offset < cursor->used ||
        buffer.offset > cursor->body.bytes || bytes > cursor->body.bytes - buffer.offset)
        return fail(STATUS_BAD_INPUT, "a buffer is misaligned, out of order or outside the body");
    cursor->used = buffer.offset + bytes;
    *array = (Array){.host = (char *)cursor->body.host + buffer.offset, .bytes = bytes};
    return STATUS_OK;
}

static Status take_nullable_node(Cursor *cursor, size_t length, size_t *nulls, Array *validity) {
    ArrowNode node;
    flat_struct_at(cursor->nodes, cursor->next_node++, &node, sizeof node);
    if (node.length != length)
        return fail(STATUS_BAD_INPUT, "an array has %zu values instead of %zu", (size_t)node.length,
                    length);
    if (length > INT32_MAX)
        return fail(STATUS_BAD_INPUT, "an array has 2^31 values or more");
    *nulls = node.null_count;
    return take_buffer(cursor, *nulls ? (length + CHAR_BIT - 1) / CHAR_BIT : 0, validity);
}

static Status take_node(Cursor *cursor, size_t length) {
    size_t nulls;
    Array validity;
    TRY(take_nullable_node(cursor, length, &nulls, &validity));
    return nulls ? fail(STATUS_BAD_INPUT, "only a whole table may be null") : STATUS_OK;
}

static Status take_offsets(Cursor *cursor, size_t length, Array *array, size_t *last) {
    TRY(take_buffer(cursor, (length + 1) * sizeof(int32_t), array));
    const int32_t *offsets = array->host;
    bool disordered = offsets[0] != 0;
    for (size_t i = 0; i < length; i++)
        disordered |= offsets[i + 1] < offsets[i];
    if (disordered)
        return fail(STATUS_BAD_INPUT, "offsets must start at 0 and never decrease");
    *last = (size_t)offsets[length];
    return STATUS_OK;
}

static Status take_column(Cursor *cursor, const ColumnSchema *schema, size_t rows, Column *column) {
    size_t count = rows * (size_t)schema->length;
    column->offsets = (Array){0};
    if (schema->length != 1)
        TRY(take_node(cursor, rows));
    if (schema->length == ANY_LENGTH)
        TRY(take_offsets(cursor, rows, &column->offsets, &count));
    TRY(take_node(cursor, count));
    return take_buffer(cursor, count * type_bytes(schema->type), &column->values);
}

static Status expand_validity(const uint8_t *bits, size_t nulls, size_t events, Table *table) {
    size_t found = 0;
    for (size_t i = 0; i < events; i++) {
        table->computed[i] = nulls ? bits[i / CHAR_BIT] >> i % CHAR_BIT & 1 : 1;
        found += !table->computed[i];
        if (!table->computed[i] && table->offsets[i + 1] != table->offsets[i])
            return fail(STATUS_BAD_INPUT, "it is null in an event and yet has rows there");
    }
    return found == nulls ? STATUS_OK : fail(STATUS_BAD_INPUT, "its count of nulls is wrong");
}

static Status take_table(Cursor *cursor, size_t events, Table *table) {
    size_t nulls, rows;
    Array validity, offsets;
    TRY(take_nullable_node(cursor, events, &nulls, &validity));
    TRY(take_offsets(cursor, events, &offsets, &rows));
    table->offsets = offsets.host;
    TRY(expand_validity(validity.host, nulls, events, table));
    TRY(take_node(cursor, rows));
    for (int i = 0; i < table->schema->column_count; i++) {
        const ColumnSchema *column = &table->schema->columns[i];
        TRY(in_context(take_column(cursor, column, rows, &table->columns[i]), "column %s",
                       column->name));
    }
    return STATUS_OK;
}

static Status take_identity(Cursor *cursor, size_t events, Batch *batch) {
    Column columns[IDENTITY_COLUMNS];
    for (int i = 0; i < IDENTITY_COLUMNS; i++)
        TRY(take_column(cursor, &identity_columns[i], events, &columns[i]));
    batch->events = (int)events;
    batch->run = columns[0].values.host;
    batch->lumi = columns[1].values.host;
    batch->event = columns[2].values.host;
    batch->status = columns[3].values.host;
    for (size_t i = 0; i < events; i++)
        if (batch->status[i] > EVENT_SKIPPED)
            return fail(STATUS_BAD_INPUT, "an event has the unknown status %d", batch->status[i]);
    return STATUS_OK;
}

Status batch_decode(FlatTable header, Array body, const Schema *schema, Pool *pool, Batch *batch) {
    Cursor cursor = {
        .nodes = flat_structs(header, BATCH_NODES, sizeof(ArrowNode)),
        .buffers = flat_structs(header, BATCH_BUFFERS, sizeof(ArrowBuffer)),
        .body = body,
    };
    if (flat_has(header, BATCH_COMPRESSION))
        return fail(STATUS_BAD_INPUT, "it is compressed");
    size_t events = flat_integer(header, BATCH_LENGTH, sizeof(int64_t));
    batch->schema = schema;
    TRY(take_identity(&cursor, events, batch));
    uint8_t *computed = pool_take(pool, events * (size_t)schema->table_count);
    if (!computed)
        return fail_out_of_memory();
    for (int i = 0; i < schema->table_count; i++, computed += events) {
        Table *table = &batch->tables[i];
        *table = (Table){.schema = &schema->tables[i], .computed = computed};
        TRY(in_context(take_table(&cursor, events, table), "table %s", table->schema->name));
    }
    if (cursor.next_node != cursor.nodes.count || cursor.next_buffer != cursor.buffers.count ||
        header.reader->broken)
        return fail(STATUS_BAD_INPUT, "its arrays are not those of the schema");
    return STATUS_OK;
}
