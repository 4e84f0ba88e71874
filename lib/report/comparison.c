#include "lib/report/comparison.h"

#include "lib/report/events.h"
#include "lib/report/finding.h"
#include "lib/report/text.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#define IDENTITY_FORMAT "%" PRIu32 ":%" PRIu32 ":%" PRIu64

typedef struct {
    Finding nulls, rows;
    Finding columns[MAX_COLUMNS];
} TableFindings;

typedef struct {
    EventCursor a, b;
    Finding identities, statuses;
    TableFindings tables[MAX_TABLES]; /* in the order of a's tables and columns */
    FILE *file;                       /* NULL for no report */
    bool differs;
} Comparison;

/* One column's rows in the present event of one stream. */
typedef struct {
    const Table *table;
    int column;
    int32_t first_row;
} Stretch;

/* The position in `other` of a column of the same name, type and length, or -1. */
static int counterpart(const ColumnSchema *column, const TableSchema *other) {
    int position = schema_column(other, column->name);
    return position >= 0 && same_column(column, &other->columns[position]) ? position : -1;
}

static void add_value(Finding *finding, uint64_t entry, const ColumnSchema *column, int32_t row,
                      size_t element, const char *a, const char *b) {
    ShortText place = {""}, one = {""}, other = {""};
    if (finding_wants_example(finding)) {
        if (column->length != 1)
            snprintf(place.text, sizeof place.text, ", element %zu", element);
        one = a ? value_text(column->type, a) : (ShortText){"none"};
        other = b ? value_text(column->type, b) : (ShortText){"none"};
    }
    finding_add(finding, entry, ", row %d%s: %s against %s", row, place.text, one.text, other.text);
}

static void compare_cells(Finding *finding, uint64_t entry, const ColumnSchema *column, int32_t row,
                          Cell a, Cell b) {
    size_t width = type_bytes(column->type);
    for (size_t i = 0; i < a.count || i < b.count; i++) {
        const char *one = i < a.count ? a.values + i * width : NULL;
        const char *other = i < b.count ? b.values + i * width : NULL;
        if (!one || !other || memcmp(one, other, width) != 0)
            add_value(finding, entry, column, row, i, one, other);
    }
}

static Cell cell_at(Stretch stretch, int32_t row, size_t width) {
    return table_cell(stretch.table, stretch.column, stretch.first_row + row, width);
}

static void compare_column(Finding *finding, uint64_t entry, Stretch a, Stretch b, int32_t rows) {
    const ColumnSchema *column = &a.table->schema->columns[a.column];
    size_t width = type_bytes(column->type), bytes = (size_t)rows * (size_t)column->length * width;
    if (bytes > 0 && memcmp(cell_at(a, 0, width).values, cell_at(b, 0, width).values, bytes) == 0)
        return;
    for (int32_t row = 0; row < rows; row++)
        compare_cells(finding, entry, column, row, cell_at(a, row, width), cell_at(b, row, width));
}

static ShortText extent_text(const Table *table, int event) {
    ShortText extent = {"null"};
    int32_t rows = event_rows(table, event);
    if (table->computed[event])
        snprintf(extent.text, sizeof extent.text, "%d row%s", rows, plural((uint64_t)rows));
    return extent;
}

static void compare_table(TableFindings *findings, const Comparison *comparison, const Table *a,
                          const Table *b) {
    uint64_t entry = comparison->a.entry;
    int in_a = comparison->a.index, in_b = comparison->b.index;
    int32_t rows_a = event_rows(a, in_a), rows_b = event_rows(b, in_b);
    bool one_is_null = a->computed[in_a] != b->computed[in_b];
    if (one_is_null || rows_a != rows_b) {
        ShortText one = extent_text(a, in_a), other = extent_text(b, in_b);
        finding_add(one_is_null ? &findings->nulls : &findings->rows, entry, ": %s against %s",
                    one.text, other.text);
    }
    for (int i = 0; i < a->schema->column_count; i++) {
        int position = counterpart(&a->schema->columns[i], b->schema);
        if (position >= 0)
            compare_column(&findings->columns[i], entry, (Stretch){a, i, a->offsets[in_a]},
                           (Stretch){b, position, b->offsets[in_b]},
                           rows_a < rows_b ? rows_a : rows_b);
    }
}

static void compare_event(Comparison *comparison) {
    const Batch *a = &comparison->a.plain, *b = &comparison->b.plain;
    uint64_t entry = comparison->a.entry;
    int in_a = comparison->a.index, in_b = comparison->b.index;
    if (a->run[in_a] != b->run[in_b] || a->lumi[in_a] != b->lumi[in_b] ||
        a->event[in_a] != b->event[in_b])
        finding_add(&comparison->identities, entry,
                    ": " IDENTITY_FORMAT " against " IDENTITY_FORMAT, a->run[in_a], a->lumi[in_a],
                    a->event[in_a], b->run[in_b], b->lumi[in_b], b->event[in_b]);
    if (a->status[in_a] != b->status[in_b])
        finding_add(&comparison->statuses, entry, ": %s against %s", status_name(a->status[in_a]),
                    status_name(b->status[in_b]));
    for (int i = 0; i < a->schema->table_count; i++) {
        const Table *other = batch_table(b, a->schema->tables[i].name);
        if (other)
            compare_table(&comparison->tables[i], comparison, &a->tables[i], other);
    }
}

static Status compare_events(Comparison *comparison) {
    EventCursor *a = &comparison->a, *b = &comparison->b;
    while (!a->ended || !b->ended) {
        if (!a->ended && !b->ended)
            compare_event(comparison);
        if (!a->ended)
            TRY(events_advance(a));
        if (!b->ended)
            TRY(events_advance(b));
    }
    return STATUS_OK;
}

/* Every difference is reported through here, so the verdict and the report cannot disagree. */
PRINTF_LIKE(3, 4)
static void report(Comparison *comparison, const Finding *finding, const char *format, ...) {
    if (finding && finding->cases == 0)
        return;
    comparison->differs = true;
    if (!comparison->file)
        return;
    va_list values;
    va_start(values, format);
    vfprintf(comparison->file, format, values);
    va_end(values);
    if (finding)
        finding_print(finding, comparison->file);
    else
        fputc('\n', comparison->file);
}

static void report_unmatched(Comparison *comparison, const EventCursor *one,
                             const EventCursor *other) {
    const char *name = stream_reader_name(one->reader);
    for (int i = 0; i < one->plain_schema.table_count; i++) {
        const TableSchema *table = &one->plain_schema.tables[i];
        const TableSchema *match = schema_table(&other->plain_schema, table->name);
        if (!match)
            report(comparison, NULL, "%s: only in %s", table->name, name);
        for (int j = 0; match && j < table->column_count; j++) {
            ShortText type = column_type_text(&table->columns[j]);
            if (counterpart(&table->columns[j], match) < 0)
                report(comparison, NULL, "%s.%s (%s): only in %s", table->name,
                       table->columns[j].name, type.text, name);
        }
    }
}

static void report_table(Comparison *comparison, const TableSchema *table,
                         const TableFindings *findings) {
    report(comparison, &findings->nulls, "%s: null on one side", table->name);
    report(comparison, &findings->rows, "%s: the number of rows differs", table->name);
    for (int i = 0; i < table->column_count; i++) {
        const Finding *finding = &findings->columns[i];
        report(comparison, finding, "%s.%s: %" PRIu64 " differing value%s", table->name,
               table->columns[i].name, finding->cases, plural(finding->cases));
    }
}

/* Not a difference in itself, but the likeliest reason for one. */
static void note_conditions(const Comparison *comparison) {
    json_t *others = json_object_get(comparison->b.plain_schema.provenance, "conditions"), *entry;
    const char *detector;
    json_object_foreach (json_object_get(comparison->a.plain_schema.provenance, "conditions"),
                         detector, entry) {
        json_t *other = json_object_get(json_object_get(others, detector), "hash");
        if (other && !json_equal(json_object_get(entry, "hash"), other))
            fprintf(comparison->file, "note: made with different %s conditions\n", detector);
    }
}

static Status conclude(Comparison *comparison) {
    const EventCursor *a = &comparison->a, *b = &comparison->b;
    report_unmatched(comparison, a, b);
    report_unmatched(comparison, b, a);
    if (a->entry != b->entry)
        report(comparison, NULL, "events: %" PRIu64 " against %" PRIu64, a->entry, b->entry);
    report(comparison, &comparison->identities, "run:lumi:event differs");
    report(comparison, &comparison->statuses, "status differs");
    for (int i = 0; i < a->plain_schema.table_count; i++)
        report_table(comparison, &a->plain_schema.tables[i], &comparison->tables[i]);
    if (comparison->file) {
        note_conditions(comparison);
        if (!comparison->differs)
            fprintf(comparison->file, "identical: %" PRIu64 " event%s\n", a->entry,
                    plural(a->entry));
    }
    return comparison->differs ? STATUS_DIFFERENT : STATUS_OK;
}

static Status open_and_compare(Comparison *comparison, char *const paths[2]) {
    if (strcmp(paths[0], "-") == 0 && strcmp(paths[1], "-") == 0)
        return fail(STATUS_USAGE, "only one of the two streams can be standard input");
    TRY(events_open(&comparison->a, paths, 1));
    TRY(events_open(&comparison->b, paths + 1, 1));
    TRY(compare_events(comparison));
    return conclude(comparison);
}

Status compare_streams(char *const paths[2], FILE *file) {
    Comparison *comparison = calloc(1, sizeof *comparison);
    if (!comparison)
        return fail_out_of_memory();
    comparison->file = file;
    Status status = open_and_compare(comparison, paths);
    events_close(&comparison->a);
    events_close(&comparison->b);
    free(comparison);
    return status;
}
