#include "lib/core/errors.h"

#include <stdlib.h>
#include <string.h>

enum { SOURCE, OFFSET, KIND, WORD, ERROR_COLUMNS };

const TableSchema errors_table = {"errors",
                                  ERROR_COLUMNS,
                                  {[SOURCE] = {"source", TYPE_UINT16, 1},
                                   [OFFSET] = {"offset", TYPE_UINT32, 1},
                                   [KIND] = {"kind", TYPE_UINT8, 1},
                                   [WORD] = {"word", TYPE_UINT64, 1}}};

bool is_errors_table(const TableSchema *table) {
    if (!table || table->column_count != ERROR_COLUMNS)
        return false;
    for (int column = 0; column < ERROR_COLUMNS; column++)
        if (!same_column(&table->columns[column], &errors_table.columns[column]))
            return false;
    return true;
}

const char *common_error_text(int kind) {
    static const char *const texts[] = {
        [ERROR_FED_BAD_CHIP] = "the FED reports a bad chip",
        [ERROR_FED_GAP] = "gap word",
        [ERROR_FED_DUMMY] = "dummy word",
        [ERROR_FED_FIFO] = "the FED reports a nearly full FIFO",
        [ERROR_FED_TIMEOUT] = "the FED reports a timeout",
        [ERROR_FED_TRAILER] = "the FED reports a trailer error",
        [ERROR_FED_EVENT_NUMBER] = "the FED reports a wrong event number",
        [ERROR_FED_NUMBER] = "wrong FED number in the header",
        [ERROR_BAD_TRAILER] = "bad FED trailer",
        [ERROR_WRONG_LENGTH] = "wrong fragment length",
        [ERROR_BAD_LINK] = "no such link",
        [ERROR_BAD_CHIP] = "no such chip",
        [ERROR_BAD_ADDRESS] = "no such pixel",
        [ERROR_FRAGMENT_CRC] = "wrong fragment CRC",
        [ERROR_FED_OVERFLOW] = "the FED reports an overflow",
        [ERROR_BAD_HEADER] = "bad FED header",
        [ERROR_REPEATED_FED] = "repeated FED",
        [ERROR_UNLISTED_FED] = "FED not in the conditions",
        [ERROR_LOST_FRAGMENTS] = "fragments hidden by a bad trailer",
        [ERROR_EVENT_CRC] = "wrong CRC-32C",
        [ERROR_TOO_MANY_REPEATS] = "too many repeated pixels",
        [ERROR_TOO_MANY_COMBINATIONS] = "too many combinations of hits",
        [ERROR_TOO_MANY_TRACKS] = "too many tracks at one z",
    };
    return kind >= 0 && kind < COUNT_OF(texts) ? texts[kind] : NULL;
}

#define CELL(table, type, column, row) ((type *)(table)->columns[column].values.host)[row]

static ErrorRow read_row(const Table *table, int event, int row) {
    return (ErrorRow){event, CELL(table, uint16_t, SOURCE, row), CELL(table, uint32_t, OFFSET, row),
                      CELL(table, uint8_t, KIND, row), CELL(table, uint64_t, WORD, row)};
}

static void write_row(Table *table, int row, ErrorRow error) {
    CELL(table, uint16_t, SOURCE, row) = error.source;
    CELL(table, uint32_t, OFFSET, row) = error.offset;
    CELL(table, uint8_t, KIND, row) = error.kind;
    CELL(table, uint64_t, WORD, row) = error.word;
}

ErrorRow error_row(const Batch *batch, int event, int row) {
    return read_row(batch_table(batch, "errors"), event, row);
}

#define ORDER_BY(field)       \
    if (a->field != b->field) \
    return a->field < b->field ? -1 : 1

static int compare_rows(const void *first, const void *second) {
    const ErrorRow *a = first, *b = second;
    ORDER_BY(event);
    ORDER_BY(source);
    ORDER_BY(offset);
    ORDER_BY(kind);
    ORDER_BY(word);
    return 0;
}

/* Detectors that share a raw file each report the damage to its frame. */
static int sort_without_repeats(ErrorRow *rows, int count) {
    if (count == 0)
        return 0;
    qsort(rows, (size_t)count, sizeof *rows, compare_rows);
    int last = 0;
    for (int i = 1; i < count; i++)
        if (compare_rows(&rows[last], &rows[i]) != 0)
            rows[++last] = rows[i];
    return last + 1;
}

static Status make_room(Table *table, int events, size_t rows, Pool *pool) {
    table->offsets = pool_take_zeroed(pool, ((size_t)events + 1) * sizeof(int32_t));
    table->computed = pool_take(pool, (size_t)events);
    if (!table->offsets || !table->computed)
        return fail_out_of_memory();
    memset(table->computed, 1, (size_t)events);
    for (int column = 0; column < ERROR_COLUMNS; column++) {
        size_t bytes = rows * type_bytes(errors_table.columns[column].type);
        table->columns[column].values = (Array){.host = pool_take(pool, bytes), .bytes = bytes};
        if (!table->columns[column].values.host)
            return fail_out_of_memory();
    }
    return STATUS_OK;
}

Status add_error_rows(Batch *batch, ErrorRow *rows, int count, Pool *pool) {
    Table *table = batch_table(batch, "errors");
    if (count == 0 && table->offsets)
        return STATUS_OK;
    const Table present = *table;
    size_t present_rows = present.offsets ? (size_t)present.offsets[batch->events] : 0;
    count = sort_without_repeats(rows, count);
    TRY(make_room(table, batch->events, present_rows + (size_t)count, pool));
    int written = 0, added = 0;
    for (int event = 0; event < batch->events; event++) {
        if (present.offsets)
            for (int row = present.offsets[event]; row < present.offsets[event + 1]; row++)
                write_row(table, written++, read_row(&present, event, row));
        while (added < count && rows[added].event == event)
            write_row(table, written++, rows[added++]);
        table->offsets[event + 1] = written;
    }
    return STATUS_OK;
}
