#include "lib/core/batch.h"

#include <string.h>

Table *batch_table(const Batch *batch, const char *name) {
    const TableSchema *table = schema_table(batch->schema, name);
    return table ? (Table *)&batch->tables[table - batch->schema->tables] : NULL;
}

Column *table_column(const Table *table, const char *name) {
    int position = schema_column(table->schema, name);
    return position < 0 ? NULL : (Column *)&table->columns[position];
}

int table_rows(const Batch *batch, const char *name) {
    return batch_table(batch, name)->offsets[batch->events];
}

Status batch_start(Batch *batch, const Schema *schema, int events, Pool *pool) {
    size_t count = (size_t)events;
    batch->schema = schema;
    batch->events = events;
    batch->event = pool_take_zeroed(pool, count * (sizeof(uint64_t) + 2 * sizeof(uint32_t) + 1));
    if (!batch->event)
        return fail_out_of_memory();
    batch->run = (uint32_t *)(batch->event + count);
    batch->lumi = batch->run + count;
    batch->status = (uint8_t *)(batch->lumi + count);
    for (int i = 0; i < schema->table_count; i++)
        batch->tables[i] = (Table){.schema = &schema->tables[i]};
    return STATUS_OK;
}

size_t batch_bytes(const Batch *batch) {
    size_t bytes = 0;
    for (int i = 0; i < batch->schema->table_count; i++) {
        const Table *table = &batch->tables[i];
        for (int j = 0; j < table->schema->column_count; j++)
            bytes += table->columns[j].values.bytes + table->columns[j].offsets.bytes;
    }
    return bytes;
}

typedef struct {
    size_t first, count;
} Span;

static Span span_between(const int32_t *offsets, Span outer) {
    int32_t first = offsets[outer.first];
    return (Span){(size_t)first, (size_t)(offsets[outer.first + outer.count] - first)};
}

static Span events_of(const BatchSlice *slice) {
    return (Span){(size_t)slice->first, (size_t)slice->events};
}

static Span rows_of(const BatchSlice *slice, int table) {
    return span_between(slice->batch->tables[table].offsets, events_of(slice));
}

static Span values_of(const BatchSlice *slice, int table, int column) {
    const Table *source = &slice->batch->tables[table];
    size_t length = (size_t)source->schema->columns[column].length;
    Span rows = rows_of(slice, table);
    if (length == ANY_LENGTH)
        return span_between(source->columns[column].offsets.host, rows);
    return (Span){rows.first * length, rows.count * length};
}

/* Continues the offsets that end at `last` with a span of others, and returns the new end. */
static int32_t *append_offsets(int32_t *last, const int32_t *source, Span span) {
    int32_t shift = *last - source[span.first];
    for (size_t i = 1; i <= span.count; i++)
        last[i] = source[span.first + i] + shift;
    return last + span.count;
}

static Status take_array(Array *array, size_t count, size_t value_bytes, Pool *pool) {
    if (count > INT32_MAX)
        return fail(STATUS_SYSTEM, "a batch would hold over 2^31 values; give a smaller --batch");
    *array = (Array){.host = pool_take(pool, count * value_bytes), .bytes = count * value_bytes};
    return array->host ? STATUS_OK : fail_out_of_memory();
}

static Status join_column(const BatchSlice *slices, int count, int table, int column, Pool *pool,
                          Batch *joined) {
    const ColumnSchema *schema = &joined->tables[table].schema->columns[column];
    Column *target = &joined->tables[table].columns[column];
    size_t width = type_bytes(schema->type), total = 0;
    for (int i = 0; i < count; i++)
        total += values_of(&slices[i], table, column).count;
    TRY(take_array(&target->values, total, width, pool));
    char *next = target->values.host;
    for (int i = 0; i < count; i++) {
        Span values = values_of(&slices[i], table, column);
        const char *source = slices[i].batch->tables[table].columns[column].values.host;
        next = mempcpy(next, source + values.first * width, values.count * width);
    }
    if (schema->length != ANY_LENGTH)
        return STATUS_OK;

    size_t rows = (size_t)joined->tables[table].offsets[joined->events];
    TRY(take_array(&target->offsets, rows + 1, sizeof(int32_t), pool));
    int32_t *last = target->offsets.host;
    *last = 0;
    for (int i = 0; i < count; i++)
        last = append_offsets(last, slices[i].batch->tables[table].columns[column].offsets.host,
                              rows_of(&slices[i], table));
    return STATUS_OK;
}

static Status join_table(const BatchSlice *slices, int count, int table, Pool *pool,
                         Batch *joined) {
    Table *target = &joined->tables[table];
    int32_t *last = pool_take_zeroed(pool, ((size_t)joined->events + 1) * sizeof *last);
    uint8_t *computed = pool_take(pool, (size_t)joined->events);
    if (!last || !computed)
        return fail_out_of_memory();
    target->offsets = last;
    target->computed = computed;
    for (int i = 0; i < count; i++) {
        const Table *source = &slices[i].batch->tables[table];
        Span events = events_of(&slices[i]);
        last = append_offsets(last, source->offsets, events);
        computed = mempcpy(computed, source->computed + events.first, events.count);
    }
    for (int column = 0; column < target->schema->column_count; column++)
        TRY(join_column(slices, count, table, column, pool, joined));
    return STATUS_OK;
}

Status batch_join(const BatchSlice *slices, int count, Pool *pool, Batch *joined) {
    int events = 0;
    for (int i = 0; i < count; i++)
        events += slices[i].events;
    TRY(batch_start(joined, slices[0].batch->schema, events, pool));
    int next = 0;
    for (const BatchSlice *slice = slices; slice < slices + count; slice++)
        for (int i = slice->first; i < slice->first + slice->events; i++, next++) {
            joined->run[next] = slice->batch->run[i];
            joined->lumi[next] = slice->batch->lumi[i];
            joined->event[next] = slice->batch->event[i];
            joined->status[next] = slice->batch->status[i];
        }
    for (int table = 0; table < joined->schema->table_count; table++)
        TRY(join_table(slices, count, table, pool, joined));
    return STATUS_OK;
}

Status batch_select(const Batch *batch, bool (*wanted)(EventStatus), Pool *pool, Batch *selected) {
    BatchSlice *slices = pool_take(pool, ((size_t)batch->events + 1) * sizeof *slices),
               *last = slices;
    if (!slices)
        return fail_out_of_memory();
    *last = (BatchSlice){batch, 0, 0};
    for (int event = 0; event < batch->events; event++)
        if (wanted(batch->status[event])) {
            last->events++;
        } else {
            last += last->events > 0;
            *last = (BatchSlice){batch, event + 1, 0};
        }
    return batch_join(slices, (int)(last - slices) + 1, pool, selected);
}
