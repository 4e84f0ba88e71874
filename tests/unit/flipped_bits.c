/* compare notices one changed bit in any column. With no arguments this tries every bit of every
 * type of column; given streams, it tries a few bits in each column of their first event. */
#include "lib/compare/comparison.h"
#include "lib/report/values.h"
#include "tests/unit/samples.h"

enum { REPORT_SIZE = 1 << 16, FEW_BITS = 3 };

static bool tries_every_bit;
static int columns_tried;

/* `subject` must head a difference in the report. */
static void check_flip(const Batch *batch, MemoryFile original, uint8_t *bytes, size_t bit,
                       const char *subject) {
    static char report[REPORT_SIZE], heading[2 * NAME_SIZE];
    bytes[bit / 8] ^= 1 << bit % 8;
    MemoryFile changed = stream_file(batch->schema, batch, 1);
    bytes[bit / 8] ^= 1 << bit % 8;
    FILE *file = fmemopen(memset(report, 0, sizeof report), sizeof report, "w");
    REQUIRE(file);
    Status status = compare_streams((char *[]){original.path, changed.path},
                                    &(CompareSettings){.most_cases = 1}, file);
    fclose(file);
    close(changed.descriptor);
    snprintf(heading, sizeof heading, "\n  %s", subject);
    if (!CHECK(status == STATUS_DIFFERENT && strstr(report, heading)))
        fprintf(stderr, "  bit %zu of a column of %s:\n%s", bit, subject, report);
}

/* The lowest and highest bit of a value are a float's last digit and its sign. */
static void check_array(const Batch *batch, MemoryFile original, void *values, size_t count,
                        size_t value_bits, const char *subject) {
    if (count == 0)
        return;
    size_t few[FEW_BITS] = {0, value_bits - 1, (size_t)random_below((int)value_bits)};
    for (size_t i = 0; i < (tries_every_bit ? value_bits : FEW_BITS); i++)
        check_flip(batch, original, values,
                   (size_t)random_below((int)count) * value_bits + (tries_every_bit ? i : few[i]),
                   subject);
    columns_tried++;
}

static void check_batch(const Batch *batch) {
    MemoryFile original = stream_file(batch->schema, batch, 1);
    size_t events = (size_t)batch->events;
    CHECK(compare_streams((char *[]){original.path, original.path}, &(CompareSettings){0}, NULL) ==
          STATUS_OK);
    check_array(batch, original, batch->run, events, 8 * sizeof *batch->run, "events");
    check_array(batch, original, batch->lumi, events, 8 * sizeof *batch->lumi, "events");
    check_array(batch, original, batch->event, events, 8 * sizeof *batch->event, "events");
    check_array(batch, original, batch->status, 1, 2, "events.status"); /* it has four values */
    for (const Table *table = batch->tables; table < batch->tables + batch->schema->table_count;
         table++)
        for (int i = 0; i < table->schema->column_count; i++) {
            size_t width = type_bytes(table->schema->columns[i].type);
            Array values = table->columns[i].values;
            if (values.bytes == 0)
                printf("empty: %s.%s\n", table->schema->name, table->schema->columns[i].name);
            check_array(batch, original, values.host, values.bytes / width, 8 * width,
                        table->schema->name);
        }
}

int main(int argc, char **argv) {
    static EventCursor cursor;
    static Batch batch;
    static Schema schema;
    Pool pool = pool_on(heap_memory);
    tries_every_bit = argc == 1;
    if (tries_every_bit) {
        schema = sample_schema();
        random_batch(&batch, &schema, 6, 4, &pool);
        check_batch(&batch);
        CHECK(columns_tried == 15);
        json_decref(schema.provenance);
    }
    for (int i = 1; i < argc; i++) {
        REQUIRE(events_open(&cursor, argv + i, 1) == STATUS_OK && !cursor.ended);
        REQUIRE(batch_join(&(BatchSlice){&cursor.plain, 0, 1}, 1, &pool, &batch) == STATUS_OK);
        check_batch(&batch);
        events_close(&cursor);
    }
    printf("%d columns\n", columns_tried);
    pool_close(&pool);
    return checks_result();
}
