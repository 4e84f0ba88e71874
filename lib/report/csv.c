#include "lib/report/csv.h"

#include "lib/report/missing_table.h"
#include "lib/report/text.h"

#include <string.h>

enum { BUFFER_BYTES = 64 << 10, PREFIX_NUMBERS = 4, PREFIX_SIZE = PREFIX_NUMBERS * NUMBER_SIZE };

typedef struct {
    FILE *file;
    char *end;
    char text[BUFFER_BYTES];
} TextBuffer;

static void flush(TextBuffer *buffer) {
    fwrite(buffer->text, 1, (size_t)(buffer->end - buffer->text), buffer->file);
    buffer->end = buffer->text;
}

/* Returns where the next `bytes` go. */
static char *room_for(TextBuffer *buffer, size_t bytes) {
    if ((size_t)(buffer->text + BUFFER_BYTES - buffer->end) < bytes)
        flush(buffer);
    return buffer->end;
}

static void add_character(TextBuffer *buffer, char character) {
    *room_for(buffer, 1) = character;
    buffer->end++;
}

static void add_cell(TextBuffer *buffer, const Table *table, int column, int32_t row) {
    ValueType type = table->schema->columns[column].type;
    size_t width = type_bytes(type);
    Cell cell = table_cell(table, column, row, width);
    for (size_t i = 0; i < cell.count; i++) {
        if (i > 0)
            add_character(buffer, ' ');
        buffer->end = format_value(room_for(buffer, NUMBER_SIZE), type, cell.values + i * width);
    }
}

/* What each of the event's rows starts with. Returns its length. */
static size_t format_prefix(char prefix[PREFIX_SIZE], const EventCursor *cursor) {
    const Batch *batch = &cursor->stored;
    int event = cursor->index;
    uint64_t numbers[PREFIX_NUMBERS] = {cursor->entry, batch->run[event], batch->lumi[event],
                                        batch->event[event]};
    char *end = prefix;
    for (int i = 0; i < PREFIX_NUMBERS; i++) {
        end = format_unsigned(end, numbers[i]);
        *end++ = ',';
    }
    return (size_t)(end - prefix);
}

static void add_event(TextBuffer *buffer, const EventCursor *cursor, const Table *table) {
    char prefix[PREFIX_SIZE];
    size_t length = format_prefix(prefix, cursor);
    int columns = table->schema->column_count;
    for (int32_t row = table->offsets[cursor->index]; row < table->offsets[cursor->index + 1];
         row++) {
        buffer->end = mempcpy(room_for(buffer, length), prefix, length);
        for (int column = 0; column < columns; column++) {
            add_cell(buffer, table, column, row);
            add_character(buffer, column + 1 < columns ? ',' : '\n');
        }
    }
}

static void print_header(const TableSchema *table, FILE *file) {
    fputs("entry,run,lumi,event", file);
    for (int i = 0; i < table->column_count; i++)
        fprintf(file, ",%s", table->columns[i].name);
    fputc('\n', file);
}

Status print_table(EventCursor *cursor, const char *name, const Output *output) {
    const Schema *stored = stream_reader_schema(cursor->reader);
    if (!schema_table(stored, name))
        return in_context(fail_missing_table(stored, name), "%s",
                          stream_reader_name(cursor->reader));
    /* A table of runs exists only as stored. */
    const TableSchema *plain = schema_table(&cursor->plain_schema, name);
    const Batch *batch = plain ? &cursor->plain : &cursor->stored;
    print_header(plain ? plain : schema_table(stored, name), output->file);

    TextBuffer buffer = {.file = output->file, .end = buffer.text};
    while (!cursor->ended) {
        add_event(&buffer, cursor, batch_table(batch, name));
        flush(&buffer);
        if (ferror(output->file))
            return output_failed(output);
        TRY(events_advance(cursor));
    }
    return STATUS_OK;
}
