#include "lib/core/runs.h"

#include <string.h>

/* The type of every column that runs stand for. */
typedef uint16_t RunValue;

typedef struct {
    const char *table, *runs;
    ColumnSchema column;
} RunEncoding;

static const RunEncoding encodings[] = {
    {"digis", "digi_runs", {"module", TYPE_UINT16, 1}},
};

static const ColumnSchema first_column = {"first", TYPE_INT32, 1};

static bool is_used(const RunEncoding *encoding, const Schema *schema) {
    return schema_table(schema, encoding->table) && schema_table(schema, encoding->runs);
}

static bool has_column(const TableSchema *table, const ColumnSchema *column) {
    int position = schema_column(table, column->name);
    return position >= 0 && same_column(&table->columns[position], column);
}

static Status check_columns(const RunEncoding *encoding, const Schema *schema) {
    const TableSchema *table = schema_table(schema, encoding->table);
    const TableSchema *runs = schema_table(schema, encoding->runs);
    if (runs->column_count != 2 || !has_column(runs, &encoding->column) ||
        !has_column(runs, &first_column) || schema_column(table, encoding->column.name) >= 0 ||
        table->column_count == MAX_COLUMNS)
        return fail(STATUS_BAD_INPUT, "%s and %s do not have the columns of hitpipe-stream(5)",
                    encoding->table, encoding->runs);
    return STATUS_OK;
}

static bool runs_cover_rows(const Table *runs, const Table *table, int event) {
    const int32_t *first = table_column(runs, first_column.name)->values.host;
    int32_t begin = runs->offsets[event], end = runs->offsets[event + 1];
    int32_t rows = table->offsets[event + 1] - table->offsets[event];
    if (begin == end)
        return rows == 0;
    bool increasing = true;
    for (int32_t run = begin + 1; run < end; run++)
        increasing &= first[run] > first[run - 1];
    return increasing && first[begin] == 0 && first[end - 1] < rows;
}

Status check_runs(const Batch *batch, int event) {
    for (int i = 0; i < COUNT_OF(encodings); i++) {
        const RunEncoding *encoding = &encodings[i];
        if (!is_used(encoding, batch->schema))
            continue;
        TRY(check_columns(encoding, batch->schema));
        if (!runs_cover_rows(batch_table(batch, encoding->runs),
                             batch_table(batch, encoding->table), event))
            return fail(STATUS_BAD_INPUT,
                        "%s must start at 0, increase, and stay below the number of %s",
                        encoding->runs, encoding->table);
    }
    return STATUS_OK;
}

Status expand_schema(const Schema *schema, Schema *plain) {
    *plain = *schema;
    for (int i = 0; i < COUNT_OF(encodings); i++) {
        const RunEncoding *encoding = &encodings[i];
        if (!is_used(encoding, schema))
            continue;
        TRY(check_columns(encoding, schema));
        schema_drop(plain, encoding->runs);
        TableSchema *table = (TableSchema *)schema_table(plain, encoding->table);
        memmove(table->columns + 1, table->columns,
                (size_t)table->column_count++ * sizeof *table->columns);
        table->columns[0] = encoding->column;
    }
    return STATUS_OK;
}

/* A block from a pool has room for that. Runs are short, so stopping exactly would cost the most.
 */
static void fill_and_overshoot(RunValue *values, int32_t count, RunValue value) {
    enum { STEP = VECTOR_BYTES / sizeof value };
    for (; count > 0; count -= STEP, values += STEP)
        for (int i = 0; i < STEP; i++)
            values[i] = value;
}

static Status expand_column(const RunEncoding *encoding, const Batch *batch, Pool *pool,
                            Array *array) {
    const Table *runs = batch_table(batch, encoding->runs);
    const int32_t *offsets = batch_table(batch, encoding->table)->offsets;
    const int32_t *first = table_column(runs, first_column.name)->values.host;
    const RunValue *run_values = table_column(runs, encoding->column.name)->values.host;
    size_t bytes = (size_t)offsets[batch->events] * sizeof(RunValue);
    RunValue *values = pool_take(pool, bytes);
    if (!values)
        return fail_out_of_memory();
    for (int event = 0; event < batch->events; event++) {
        int32_t row = offsets[event], last_run = runs->offsets[event + 1] - 1;
        for (int32_t run = runs->offsets[event]; run <= last_run; run++) {
            int32_t end = run == last_run ? offsets[event + 1] : offsets[event] + first[run + 1];
            fill_and_overshoot(values + row, end - row, run_values[run]);
            row = end;
        }
    }
    *array = (Array){.host = values, .bytes = bytes};
    return STATUS_OK;
}

Status expand_runs(const Batch *batch, const Schema *plain, Pool *pool, Batch *expanded) {
    *expanded = *batch;
    expanded->schema = plain;
    for (int i = 0; i < plain->table_count; i++) {
        expanded->tables[i] = *batch_table(batch, plain->tables[i].name);
        expanded->tables[i].schema = &plain->tables[i];
    }
    for (int i = 0; i < COUNT_OF(encodings); i++) {
        if (!is_used(&encodings[i], batch->schema))
            continue;
        Column *columns = batch_table(expanded, encodings[i].table)->columns;
        memmove(columns + 1, columns, (MAX_COLUMNS - 1) * sizeof *columns);
        columns[0] = (Column){0};
        TRY(expand_column(&encodings[i], batch, pool, &columns[0].values));
    }
    return STATUS_OK;
}

const TableSchema digi_runs_table = {
    "digi_runs", 2, {{"module", TYPE_UINT16, 1}, {"first", TYPE_INT32, 1}}};
