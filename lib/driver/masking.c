#include "lib/driver/masking.h"

#include <string.h>

static bool is_reconstructed(EventStatus status) {
    return status == EVENT_RECONSTRUCTED;
}

static int rows_in_event(const Table *table, int event) {
    return table->offsets[event + 1] - table->offsets[event];
}

static bool is_errors(const Table *table) {
    return strcmp(table->schema->name, errors_table.name) == 0;
}

bool has_masked_rows(const Batch *batch, const char *name) {
    const Table *table = batch_table(batch, name);
    for (int event = 0; event < batch->events; event++)
        if (!is_reconstructed(batch->status[event]) && rows_in_event(table, event) > 0)
            return true;
    return false;
}

Status hide_masked_rows(Job *job) {
    Batch *hidden = queue_allocate_host(job->queue, 2 * sizeof *hidden), *live = hidden + 1;
    TRY(job->queue->status);
    *hidden = *job->in;
    TRY(batch_to_host(hidden, job->queue));
    TRY(batch_select(hidden, is_reconstructed, job->queue->host, live));
    for (int i = 0; i < hidden->schema->table_count; i++) {
        Table *table = &hidden->tables[i];
        if (is_errors(table))
            continue;
        int32_t *offsets =
            queue_allocate_host(job->queue, ((size_t)hidden->events + 1) * sizeof *offsets);
        TRY(job->queue->status);
        for (int event = 0, passed = 0; event < hidden->events; event++) {
            passed += is_reconstructed(hidden->status[event]);
            offsets[event + 1] = live->tables[i].offsets[passed];
        }
        table->offsets = offsets;
        memcpy(table->columns, live->tables[i].columns, sizeof table->columns);
    }
    job->in = hidden;
    return STATUS_OK;
}

static Status widen_column(Job *job, Table *table, int column, const Table *whole) {
    const ColumnSchema *schema = &table->schema->columns[column];
    Array *array = &table->columns[column].values;
    size_t row_bytes = (size_t)schema->length * type_bytes(schema->type);
    size_t bytes = (size_t)whole->offsets[job->out->events] * row_bytes;
    const char *narrow =
        array->device ? queue_download(job->queue, array->device, array->bytes) : array->host;
    char *wide = queue_allocate_host(job->queue, bytes);
    TRY(queue_wait(job->queue));
    if (schema->type == TYPE_INT8 || schema->type == TYPE_INT16 || schema->type == TYPE_INT32)
        memset(wide, -1, bytes);
    for (int event = 0; event < job->out->events; event++)
        memcpy(wide + whole->offsets[event] * row_bytes, narrow + table->offsets[event] * row_bytes,
               rows_in_event(table, event) * row_bytes);
    *array = (Array){.host = wide, .bytes = bytes};
    return STATUS_OK;
}

static Status restore_table(Job *job, Table *table, const Table *hidden, const Table *whole) {
    for (int i = 0; i < table->schema->column_count; i++) {
        const char *name = table->schema->columns[i].name;
        const Column *passed = table_column(hidden, name);
        if (passed && passed->values.host == table->columns[i].values.host)
            table->columns[i] = *table_column(whole, name);
        else
            TRY(widen_column(job, table, i, whole));
    }
    table->offsets = whole->offsets;
    return STATUS_OK;
}

Status restore_masked_rows(Job *job, const Batch *whole, const bool remade[MAX_TABLES]) {
    for (int i = 0; i < job->out->schema->table_count; i++) {
        Table *table = &job->out->tables[i];
        const char *name = table->schema->name;
        if (!remade[i] && !is_errors(table))
            TRY(restore_table(job, table, batch_table(job->in, name), batch_table(whole, name)));
    }
    return STATUS_OK;
}
