/* What is written is read back, from one stream or several. */
#include "tests/unit/samples.h"

enum { BATCHES = 40, MOST_EVENTS = 20, MANY_ROWS = 20000 };

static Pool pool;

static void check_reads_back(char *const *paths, int path_count, const Batch *batches, int count) {
    StreamReader *reader;
    REQUIRE(stream_reader_open(&reader, paths, path_count) == STATUS_OK);
    const Schema *schema = stream_reader_schema(reader), *written = batches->schema;
    CHECK(schema->table_count == written->table_count);
    CHECK(memcmp(schema->tables, written->tables, sizeof schema->tables) == 0);
    CHECK(json_equal(schema->provenance, written->provenance));
    Batch batch;
    for (int i = 0; i < count; i++) {
        REQUIRE(stream_read(reader, &pool, &batch) == STATUS_OK);
        CHECK(same_batch(&batch, &batches[i]));
        CHECK((uintptr_t)batch.tables[0].columns[1].values.host % 64 == 0);
    }
    for (int repeat = 0; repeat < 2; repeat++)
        CHECK(stream_read(reader, &pool, &batch) == STATUS_OK && batch.events == 0);
    stream_reader_close(reader);
}

static void test_random_batches(const Schema *schema) {
    static Batch batches[BATCHES];
    for (int i = 0; i < BATCHES; i++)
        random_batch(&batches[i], schema, 1 + random_below(MOST_EVENTS),
                     i == BATCHES / 2 ? MANY_ROWS : i, &pool);
    MemoryFile whole = stream_file(schema, batches, BATCHES);
    check_reads_back((char *[]){whole.path}, 1, batches, BATCHES);

    /* cat a empty b, and then a second file */
    MemoryFile joined = stream_file(schema, batches, 2);
    append_stream(&joined, schema, NULL, 0, STATUS_OK);
    append_stream(&joined, schema, batches + 2, 3, STATUS_OK);
    MemoryFile rest = stream_file(schema, batches + 5, BATCHES - 5);
    check_reads_back((char *[]){joined.path, rest.path}, 2, batches, BATCHES);
}

/* Its batches have the longest metadata, and more pieces than one writev takes. */
static void test_widest_schema(json_t *provenance) {
    static Schema schema = {.table_count = MAX_TABLES};
    schema.provenance = provenance;
    for (int i = 0; i < MAX_TABLES; i++) {
        TableSchema *table = &schema.tables[i];
        snprintf(table->name, NAME_SIZE, "table_%d", i);
        for (; table->column_count < MAX_COLUMNS; table->column_count++)
            snprintf(table->columns[table->column_count].name, NAME_SIZE, "list_%d",
                     table->column_count);
    }
    Batch batch;
    random_batch(&batch, &schema, MOST_EVENTS, 3, &pool);
    MemoryFile file = stream_file(&schema, &batch, 1);
    check_reads_back((char *[]){file.path}, 1, &batch, 1);
}

static void test_empty_batch_is_not_written(const Schema *schema) {
    Batch empty = {.schema = schema};
    MemoryFile with = stream_file(schema, &empty, 1), without = stream_file(schema, NULL, 0);
    int events;
    CHECK(file_bytes(&with) == file_bytes(&without));
    CHECK(read_through(&with, &events) == STATUS_OK && events == 0);
}

static void test_empty_columns_need_no_arrays(const Schema *schema) {
    Batch batch;
    random_batch(&batch, schema, 3, 0, &pool);
    for (int i = 0; i < schema->table_count; i++)
        memset(batch.tables[i].columns, 0, sizeof batch.tables[i].columns);
    MemoryFile file = stream_file(schema, &batch, 1);
    int events;
    CHECK(read_through(&file, &events) == STATUS_OK && events == 3);
}

/* Reads a stream of `first` followed by one of `later`, which it frees. */
static Status merge(const Schema *first, Schema *later) {
    MemoryFile file = stream_file(first, NULL, 0);
    append_stream(&file, later, NULL, 0, STATUS_OK);
    json_decref(later->provenance);
    int events;
    return read_through(&file, &events);
}

static Status merge_with_provenance(const Schema *first, const char *key, const char *json) {
    Schema later = sample_schema();
    json_object_set_new(later.provenance, key, json_loads(json, 0, NULL));
    return merge(first, &later);
}

static void test_merging(const Schema *schema) {
    CHECK(merge_with_provenance(schema, "commands", "[\"other\"]") == STATUS_OK);
    CHECK(merge_with_provenance(schema, "keep", "[\"lists\", \"numbers\"]") == STATUS_OK);
    CHECK(merge_with_provenance(
              schema, "conditions",
              "{\"detector\": {\"path\": \"/moved\", \"hash\": \"0123456789abcdef\"}}") ==
          STATUS_OK);
    CHECK_FAILS(merge_with_provenance(schema, "keep", "[\"lists\"]"), STATUS_BAD_INPUT,
                "--keep numbers");
    CHECK_FAILS(merge_with_provenance(schema, "conditions",
                                      "{\"detector\": {\"path\": \"/here\", \"hash\": \"0\"}}"),
                STATUS_BAD_INPUT, "different detector conditions");
    CHECK_FAILS(merge_with_provenance(schema, "conditions", "{\"detector\": {\"path\": 1}}"),
                STATUS_BAD_INPUT, "provenance");
    CHECK_FAILS(merge_with_provenance(schema, "commands", "[1]"), STATUS_BAD_INPUT, "provenance");

    Schema later = sample_schema();
    later.tables[1].columns[0].length++;
    CHECK_FAILS(merge(schema, &later), STATUS_BAD_INPUT, "different tables, starting with lists");
    later = sample_schema();
    schema_drop(&later, "lists");
    CHECK_FAILS(merge(schema, &later), STATUS_BAD_INPUT, "different tables, starting with lists");
}

int main(void) {
    pool = pool_on(heap_memory);
    Schema schema = sample_schema();
    test_random_batches(&schema);
    test_widest_schema(schema.provenance);
    test_empty_batch_is_not_written(&schema);
    test_empty_columns_need_no_arrays(&schema);
    test_merging(&schema);
    json_decref(schema.provenance);
    pool_close(&pool);
    return checks_result();
}
