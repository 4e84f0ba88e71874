/* What inspect and compare print, for compact and plain tables. */
#include "lib/compare/comparison.h"
#include "lib/core/runs.h"
#include "lib/inspect/summary.h"
#include "lib/inspect/table.h"
#include "tests/unit/samples.h"

#include <math.h>

enum { EVENTS = 3, REPORT_SIZE = 4096 };

#define ARRAY(values)                               \
    {                                               \
        {.host = values, .bytes = sizeof values}, { \
            0                                       \
        }                                           \
    }

#define ERRORS_TABLE                                                                           \
    {                                                                                          \
        "errors", 4, {                                                                         \
            {"source", TYPE_UINT16, 1}, {"offset", TYPE_UINT32, 1}, {"kind", TYPE_UINT8, 1}, { \
                "word", TYPE_UINT64, 1                                                         \
            }                                                                                  \
        }                                                                                      \
    }

static const Schema compact_schema = {
    .table_count = 3,
    .tables = {{"digi_runs", 2, {{"module", TYPE_UINT16, 1}, {"first", TYPE_INT32, 1}}},
               {"digis", 1, {{"adc", TYPE_UINT8, 1}}},
               ERRORS_TABLE},
};
static const Schema plain_schema = {
    .table_count = 2,
    .tables = {{"digis", 2, {{"adc", TYPE_UINT8, 1}, {"module", TYPE_UINT16, 1}}}, ERRORS_TABLE},
};

static uint32_t runs[] = {1, 1, 1}, lumis[] = {2, 2, 2};
static uint64_t numbers[] = {10, 11, 12};
static uint8_t statuses[] = {EVENT_RECONSTRUCTED, EVENT_DAMAGED, EVENT_RECONSTRUCTED};
static uint8_t computed[] = {1, 0, 1}, always[] = {1, 1, 1};
static int32_t digi_offsets[] = {0, 4, 4, 6}, run_offsets[] = {0, 3, 3, 4}, firsts[] = {0, 2, 3, 0};
static uint16_t run_modules[] = {7, 9, 7, 5}, modules[] = {7, 7, 9, 7, 5, 5};
static uint8_t adcs[] = {20, 21, 22, 23, 24, 25};
static int32_t error_offsets[] = {0, 0, 2, 3};
static uint16_t sources[] = {1201, 1200, 1201};
static uint32_t error_places[] = {8, 8, 16};
static uint64_t words[] = {1, 2, UINT64_MAX};
static uint8_t kinds[] = {ERROR_BAD_LINK, 1, ERROR_BAD_LINK};

static Batch compact, plain;
static char report[REPORT_SIZE];

static void make_batches(void) {
    compact = (Batch){&compact_schema, EVENTS, runs, lumis, numbers, statuses, {{0}}};
    plain = compact;
    plain.schema = &plain_schema;
    const TableSchema *tables = compact_schema.tables;
    compact.tables[0] = (Table){tables, run_offsets, computed, {ARRAY(run_modules), ARRAY(firsts)}};
    compact.tables[1] = (Table){tables + 1, digi_offsets, computed, {ARRAY(adcs)}};
    compact.tables[2] = (Table){tables + 2,
                                error_offsets,
                                always,
                                {ARRAY(sources), ARRAY(error_places), ARRAY(kinds), ARRAY(words)}};
    plain.tables[0] =
        (Table){plain_schema.tables, digi_offsets, computed, {ARRAY(adcs), ARRAY(modules)}};
    plain.tables[1] = compact.tables[2];
}

static FILE *open_report(void) {
    FILE *file = fmemopen(memset(report, 0, sizeof report), sizeof report, "w");
    REQUIRE(file);
    return file;
}

static Status inspect_as(const Batch *batch, const char *table, TableFormat format) {
    MemoryFile file = stream_file(batch->schema, batch, 1);
    Output output = {.name = "report", .file = open_report()};
    Arguments arguments = {.operands = (char *[]){file.path}, .operand_count = 1};
    Tour *tour;
    Status status = tour_open(&tour, "inspect", &arguments, true);
    if (status == STATUS_OK)
        status = table ? print_table(tour, table, format, &output)
                       : print_summary(tour, false, output.file);
    return output_close(&output, tour_close(tour, status));
}

static Status inspect(const Batch *batch, const char *table) {
    return inspect_as(batch, table, AS_CSV);
}

static Status compare(MemoryFile a, MemoryFile b) {
    Output output = {.name = "report", .file = open_report()};
    return output_close(&output, compare_streams((char *[]){a.path, b.path},
                                                 &(CompareSettings){.most_cases = 3}, output.file));
}

static void test_table_formats(void) {
    CHECK(inspect(&plain, "events") == STATUS_OK);
    CHECK(!strcmp(report, "entry,run,lumi,event,status,digis,errors\n"
                          "0,1,2,10,reconstructed,4,0\n1,1,2,11,damaged,,2\n"
                          "2,1,2,12,reconstructed,2,1\n"));
    CHECK(inspect_as(&plain, "errors", AS_ALIGNED_TEXT) == STATUS_OK);
    CHECK(!strcmp(
        report,
        "entry  run  lumi  event  source  offset  kind                  word  meaning\n"
        "    1    1     2     11    1201       8    35                     1  no such link\n"
        "    1    1     2     11    1200       8     1                     2  unknown kind\n"
        "    2    1     2     12    1201      16    35  18446744073709551615  no such link\n"));

    static const Schema schema = {
        .table_count = 1,
        .tables = {{"odd", 2, {{"x", TYPE_FLOAT32, 1}, {"list", TYPE_FLOAT32, ANY_LENGTH}}}}};
    static float xs[] = {NAN, -0.5f}, listed[] = {1e-7f, INFINITY};
    static int32_t rows[] = {0, 2}, lists[] = {0, 0, 2};
    static Batch odd = {&schema, 1, runs, lumis, numbers, statuses, {{0}}};
    odd.tables[0] = (Table){schema.tables, rows, always, {ARRAY(xs), ARRAY(listed)}};
    odd.tables[0].columns[1].offsets = (Array){.host = lists, .bytes = sizeof lists};
    CHECK(inspect_as(&odd, "odd", AS_JSON_LINES) == STATUS_OK);
    CHECK(strstr(report, "\"event\":10,\"x\":null,\"list\":[]}\n{\"entry\":0,"));
    CHECK(strstr(report, "\"x\":-0.5,\"list\":[1e-7,null]}\n"));
    CHECK(inspect(&odd, "odd") == STATUS_OK && strstr(report, ",nan,\n0,1,2,10,-0.5,1e-7 inf\n"));
}

static void test_inspect(void) {
    CHECK(inspect(&compact, "digis") == STATUS_OK);
    CHECK(!strcmp(report, "entry,run,lumi,event,module,adc\n"
                          "0,1,2,10,7,20\n0,1,2,10,7,21\n0,1,2,10,9,22\n0,1,2,10,7,23\n"
                          "2,1,2,12,5,24\n2,1,2,12,5,25\n"));
    CHECK(inspect(&compact, "digi_runs") == STATUS_OK && strstr(report, "\n0,1,2,10,9,2\n"));
    CHECK_FAILS(inspect(&plain, "hits"), STATUS_BAD_INPUT,
                "digis, errors); pixel-cluster makes it");
    CHECK(inspect(&compact, NULL) == STATUS_OK);
    CHECK(strstr(report, "events: 3\n  reconstructed: 2\n  damaged: 1\n"));
    CHECK(
        strstr(report, "digis: 6 rows, 6 bytes, null in 1 event, at most 4 in 1:2:10 (entry 0)\n"));
    CHECK(strstr(report, "  source 1200, kind 1 (unknown kind): 1, first in 1:2:11 (entry 1)\n"
                         "  source 1201, kind 35 (no such link): 2, first in 1:2:11 (entry 1)\n"));

    Schema tracks_only = {.table_count = 1, .tables = {{"tracks", 1, {{"pt", TYPE_FLOAT32, 1}}}}};
    CHECK_FAILS(inspect(&(Batch){.schema = &tracks_only}, "digis"), STATUS_BAD_INPUT,
                "give --keep digis to pixel-cluster");
}

static void check_bad_runs(int32_t *place, int32_t value, int event) {
    int32_t saved = *place;
    CHECK(check_runs(&compact, event) == STATUS_OK);
    *place = value;
    CHECK(check_runs(&compact, event) == STATUS_BAD_INPUT);
    CHECK_FAILS(inspect(&compact, "digis"), STATUS_BAD_INPUT, "digi_runs must");
    *place = saved;
}

static void test_bad_runs(void) {
    check_bad_runs(&firsts[0], 1, 0);
    check_bad_runs(&firsts[1], 0, 0);
    check_bad_runs(&firsts[2], 4, 0);
    check_bad_runs(&run_offsets[3], 3, 2);
    Schema wrong = compact_schema;
    wrong.tables[0].columns[1].type = TYPE_UINT8;
    CHECK_FAILS(inspect(&(Batch){.schema = &wrong}, NULL), STATUS_BAD_INPUT, "columns");
}

static void test_compare_changed_values(void) {
    MemoryFile before = stream_file(&compact_schema, &compact, 1);
    CHECK(compare(before, stream_file(&plain_schema, &plain, 1)) == STATUS_OK);
    CHECK(!strcmp(report, "identical: 3 events\n"));
    modules[1] = modules[3] = modules[5] = 8;
    statuses[0] = EVENT_SKIPPED;
    computed[1] = 1;
    error_offsets[3] = 2;
    CHECK(compare(before, stream_file(&plain_schema, &plain, 1)) == STATUS_DIFFERENT);
    CHECK(strstr(report, "earliest stage that differs: unpack\n"));
    CHECK(strstr(report, "differences:\n"
                         "  events.status: 1 changed\n"
                         "    event 1:2:10, entry 0: reconstructed against skipped\n"
                         "  digis: 1 null on one side in 1 event\n"
                         "    event 1:2:11, entry 1: null against 0 rows\n"
                         "  digis.module: 3 changed in 2 events\n"
                         "    event 1:2:12, entry 2, row 1: 5 against 8\n"
                         "    event 1:2:10, entry 0, row 1: 7 against 8\n"
                         "    event 1:2:10, entry 0, row 3: 7 against 8\n"
                         "  errors: 1 lost in 1 event\n"
                         "    event 1:2:12, entry 2, row 0 (source 1201, offset 16, kind 35)\n"));
}

static void test_compare_streams(Schema *schema, Pool *pool) {
    enum { MANY_EVENTS = 20, CUT = 7, MOST_ROWS = 5 };
    static Batch whole, parts[2];
    random_batch(&whole, schema, MANY_EVENTS, MOST_ROWS, pool);
    REQUIRE(batch_join(&(BatchSlice){&whole, 0, CUT}, 1, pool, &parts[0]) == STATUS_OK);
    REQUIRE(batch_join(&(BatchSlice){&whole, CUT, MANY_EVENTS - CUT}, 1, pool, &parts[1]) ==
            STATUS_OK);
    MemoryFile original = stream_file(schema, &whole, 1), unfinished = memory_file();
    json_array_append_new(json_object_get(schema->provenance, "commands"), json_string("other"));
    CHECK(compare(original, stream_file(schema, parts, 2)) == STATUS_OK);
    CHECK(compare(original, stream_file(schema, parts, 1)) == STATUS_DIFFERENT);
    CHECK(strstr(report, "  events: 13 lost\n") && strstr(report, ", entry 7\n"));
    append_stream(&unfinished, schema, parts, 2, STATUS_SYSTEM);
    CHECK(compare(stream_file(schema, parts, 1), unfinished) == STATUS_BAD_INPUT);

    Column *any = table_column(batch_table(&whole, "lists"), "any");
    ((uint8_t *)any->values.host)[any->values.bytes - 1] ^= 1;
    CHECK(compare(original, stream_file(schema, &whole, 1)) == STATUS_DIFFERENT);
    CHECK(strstr(report, "differences:\n  lists.any: 1 changed in 1 event\n"));

    schema->tables[0].columns[0].type = TYPE_UINT8;
    schema_drop(schema, "lists");
    CHECK(compare(original, stream_file(schema, &whole, 1)) == STATUS_DIFFERENT);
    CHECK(strstr(report, "lists: only in A") && strstr(report, "numbers.i8: of another type in B"));
}

int main(void) {
    Pool pool = pool_on(heap_memory);
    Schema schema = sample_schema();
    make_batches();
    test_inspect();
    test_table_formats();
    test_bad_runs();
    test_compare_changed_values();
    test_compare_streams(&schema, &pool);
    json_decref(schema.provenance);
    pool_close(&pool);
    return checks_result();
}
