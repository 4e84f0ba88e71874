#include "lib/report/summary.h"

#include "lib/core/errors.h"
#include "lib/report/text.h"

#include <inttypes.h>
#include <stdlib.h>

enum { STATUSES = EVENT_SKIPPED + 1, SOURCES = UINT16_MAX + 1, KINDS = UINT8_MAX + 1 };

typedef struct {
    uint64_t rows, null_events;
    uint64_t column_bytes[MAX_COLUMNS];
} TableTotals;

typedef struct {
    uint64_t batches, events_by_status[STATUSES];
    TableTotals tables[MAX_TABLES];
    uint64_t *errors[SOURCES]; /* counts by kind, for the sources that have any */
    bool has_errors;
} Summary;

static void count_table(TableTotals *totals, const Table *table, int events) {
    totals->rows += (uint64_t)table->offsets[events];
    for (int i = 0; i < events; i++)
        totals->null_events += !table->computed[i];
    for (int i = 0; i < table->schema->column_count; i++)
        totals->column_bytes[i] += table->columns[i].values.bytes + table->columns[i].offsets.bytes;
}

/* NULL unless the table has just this column. */
static const void *values_of(const Table *table, ColumnSchema column) {
    int position = schema_column(table->schema, column.name);
    bool present = position >= 0 && same_column(&table->schema->columns[position], &column);
    return present ? table->columns[position].values.host : NULL;
}

static Status count_errors(Summary *summary, const Table *errors, int events) {
    const uint16_t *source = values_of(errors, (ColumnSchema){"source", TYPE_UINT16, 1});
    const uint8_t *kind = values_of(errors, (ColumnSchema){"kind", TYPE_UINT8, 1});
    for (int32_t row = 0; source && kind && row < errors->offsets[events]; row++) {
        uint64_t **counts = &summary->errors[source[row]];
        if (!*counts)
            *counts = calloc(KINDS, sizeof **counts);
        if (!*counts)
            return fail_out_of_memory();
        (*counts)[kind[row]]++;
        summary->has_errors = true;
    }
    return STATUS_OK;
}

static Status count_batch(Summary *summary, const Batch *batch) {
    summary->batches++;
    for (int i = 0; i < batch->events; i++)
        summary->events_by_status[batch->status[i]]++;
    for (int i = 0; i < batch->schema->table_count; i++)
        count_table(&summary->tables[i], &batch->tables[i], batch->events);
    const Table *errors = batch_table(batch, "errors");
    return errors ? count_errors(summary, errors, batch->events) : STATUS_OK;
}

static Status count_all(Summary *summary, EventCursor *cursor) {
    while (!cursor->ended) {
        if (cursor->index == 0)
            TRY(count_batch(summary, &cursor->stored));
        TRY(events_advance(cursor));
    }
    return STATUS_OK;
}

static void print_events(const Summary *summary, uint64_t events, FILE *file) {
    fprintf(file, "events: %" PRIu64 "\n", events);
    for (int status = 0; status < STATUSES; status++)
        if (summary->events_by_status[status])
            fprintf(file, "  %s: %" PRIu64 "\n", status_name((EventStatus)status),
                    summary->events_by_status[status]);
    fprintf(file, "batches: %" PRIu64 "\n", summary->batches);
}

static void print_provenance(json_t *provenance, FILE *file) {
    size_t index;
    const char *detector;
    json_t *entry;
    json_array_foreach (json_object_get(provenance, "commands"), index, entry)
        fprintf(file, "command: %s\n", json_string_value(entry));
    json_array_foreach (json_object_get(provenance, "keep"), index, entry)
        fprintf(file, "keep: %s\n", json_string_value(entry));
    json_object_foreach (json_object_get(provenance, "conditions"), detector, entry)
        fprintf(file, "conditions: %s in %s, hash %s\n", detector,
                json_string_value(json_object_get(entry, "path")),
                json_string_value(json_object_get(entry, "hash")));
}

static void print_table_totals(const TableSchema *table, const TableTotals *totals, FILE *file) {
    uint64_t bytes = 0;
    for (int i = 0; i < table->column_count; i++)
        bytes += totals->column_bytes[i];
    fprintf(file, "\n%s: %" PRIu64 " row%s, %" PRIu64 " bytes", table->name, totals->rows,
            plural(totals->rows), bytes);
    if (totals->null_events)
        fprintf(file, ", null in %" PRIu64 " event%s", totals->null_events,
                plural(totals->null_events));
    fputc('\n', file);
    for (int i = 0; i < table->column_count; i++) {
        ShortText type = column_type_text(&table->columns[i]);
        fprintf(file, "  %-14s %-12s %12" PRIu64 " bytes\n", table->columns[i].name, type.text,
                totals->column_bytes[i]);
    }
}

static void print_errors(const Summary *summary, FILE *file) {
    fprintf(file, "\nerrors by source and kind:\n");
    for (int source = 0; source < SOURCES; source++)
        for (int kind = 0; summary->errors[source] && kind < KINDS; kind++)
            if (summary->errors[source][kind])
                fprintf(file, "  source %d, kind %d (%s): %" PRIu64 "\n", source, kind,
                        error_kind_text(kind), summary->errors[source][kind]);
}

static void print_all(const Summary *summary, const EventCursor *cursor, FILE *file) {
    const Schema *schema = stream_reader_schema(cursor->reader);
    print_events(summary, cursor->entry, file);
    print_provenance(schema->provenance, file);
    for (int i = 0; i < schema->table_count; i++)
        print_table_totals(&schema->tables[i], &summary->tables[i], file);
    if (summary->has_errors)
        print_errors(summary, file);
}

Status print_summary(EventCursor *cursor, FILE *file) {
    Summary *summary = calloc(1, sizeof *summary);
    if (!summary)
        return fail_out_of_memory();
    Status status = count_all(summary, cursor);
    if (status == STATUS_OK)
        print_all(summary, cursor, file);
    for (int source = 0; source < SOURCES; source++)
        free(summary->errors[source]);
    free(summary);
    return status;
}
