/* Seeded random batches with every kind of column, and streams of them held in memory. */
#pragma once

#include "lib/stream/stream.h"
#include "tests/unit/check.h"

#include <sys/mman.h>
#include <unistd.h>

static unsigned short random_state[3] = {1, 2, 3};

static inline int random_below(int limit) {
    return (int)(nrand48(random_state) % limit);
}

static inline Schema sample_schema(void) {
    static const TableSchema numbers = {
        "numbers",
        9,
        {{"i8", TYPE_INT8, 1},
         {"u8", TYPE_UINT8, 1},
         {"i16", TYPE_INT16, 1},
         {"u16", TYPE_UINT16, 1},
         {"i32", TYPE_INT32, 1},
         {"u32", TYPE_UINT32, 1},
         {"i64", TYPE_INT64, 1},
         {"u64", TYPE_UINT64, 1},
         {"f32", TYPE_FLOAT32, 1}},
    };
    static const TableSchema lists = {
        "lists", 2, {{"fixed", TYPE_FLOAT32, 3}, {"any", TYPE_UINT16, ANY_LENGTH}}};
    json_t *provenance =
        json_pack("{s:[s], s:[s,s], s:{s:{s:s, s:s}}}", "commands", "sample", "keep", "numbers",
                  "lists", "conditions", "detector", "path", "/here", "hash", "0123456789abcdef");
    return (Schema){2, {numbers, lists}, provenance};
}

static inline Array random_array(size_t bytes, Pool *pool) {
    uint8_t *values = pool_take(pool, bytes);
    REQUIRE(values);
    for (size_t i = 0; i < bytes; i++)
        values[i] = (uint8_t)random_below(UINT8_MAX + 1);
    return (Array){.host = values, .bytes = bytes};
}

/* Lists are empty where `present`, if given, is 0. */
static inline Array random_offsets(int count, int longest, const uint8_t *present, Pool *pool) {
    Array array = random_array(((size_t)count + 1) * sizeof(int32_t), pool);
    int32_t *offsets = array.host;
    offsets[0] = 0;
    for (int i = 0; i < count; i++)
        offsets[i + 1] = offsets[i] + (present && !present[i] ? 0 : random_below(longest + 1));
    return array;
}

static inline void fill_table(Table *table, int events, int most_rows, Pool *pool) {
    enum { LONGEST_LIST = 4, EVENTS_PER_NULL = 4 };
    table->computed = random_array((size_t)events, pool).host;
    for (int i = 0; i < events; i++)
        table->computed[i] = random_below(EVENTS_PER_NULL) != 0;
    table->offsets = random_offsets(events, most_rows, table->computed, pool).host;
    int rows = table->offsets[events];
    for (int i = 0; i < table->schema->column_count; i++) {
        const ColumnSchema *schema = &table->schema->columns[i];
        Column *column = &table->columns[i];
        int count = rows * schema->length;
        if (schema->length == ANY_LENGTH) {
            column->offsets = random_offsets(rows, LONGEST_LIST, NULL, pool);
            count = ((int32_t *)column->offsets.host)[rows];
        }
        column->values = random_array((size_t)count * type_bytes(schema->type), pool);
    }
}

static inline void random_batch(Batch *batch, const Schema *schema, int events, int most_rows,
                                Pool *pool) {
    REQUIRE(batch_start(batch, schema, events, pool) == STATUS_OK);
    for (int i = 0; i < events; i++) {
        batch->run[i] = (uint32_t)jrand48(random_state);
        batch->lumi[i] = (uint32_t)jrand48(random_state);
        batch->event[i] = (uint64_t)jrand48(random_state);
        batch->status[i] = (uint8_t)random_below(EVENT_SKIPPED + 1);
    }
    for (int i = 0; i < schema->table_count; i++)
        fill_table(&batch->tables[i], events, most_rows, pool);
}

static inline bool same_array(Array a, Array b) {
    return a.bytes == b.bytes && (a.bytes == 0 || memcmp(a.host, b.host, a.bytes) == 0);
}

static inline bool same_batch(const Batch *a, const Batch *b) {
    size_t events = (size_t)a->events;
    bool same = a->events == b->events && !memcmp(a->run, b->run, events * sizeof *a->run) &&
                !memcmp(a->lumi, b->lumi, events * sizeof *a->lumi) &&
                !memcmp(a->event, b->event, events * sizeof *a->event) &&
                !memcmp(a->status, b->status, events);
    for (int i = 0; same && i < a->schema->table_count; i++) {
        const Table *one = &a->tables[i], *other = &b->tables[i];
        same = !memcmp(one->offsets, other->offsets, (events + 1) * sizeof *one->offsets) &&
               !memcmp(one->computed, other->computed, events);
        for (int j = 0; same && j < one->schema->column_count; j++)
            same = same_array(one->columns[j].values, other->columns[j].values) &&
                   same_array(one->columns[j].offsets, other->columns[j].offsets);
    }
    return same;
}

typedef struct {
    int descriptor;
    char path[NAME_SIZE];
} MemoryFile;

static inline MemoryFile memory_file(void) {
    MemoryFile file = {.descriptor = memfd_create("sample", 0)};
    REQUIRE(file.descriptor >= 0);
    snprintf(file.path, sizeof file.path, "/dev/fd/%d", file.descriptor);
    return file;
}

static inline size_t file_bytes(const MemoryFile *file) {
    return (size_t)lseek(file->descriptor, 0, SEEK_END);
}

static inline void append_bytes(const MemoryFile *file, const void *bytes, size_t count) {
    REQUIRE(pwrite(file->descriptor, bytes, count, (off_t)file_bytes(file)) == (ssize_t)count);
}

/* With an `outcome` that is a failure, the stream gets no end. */
static inline void append_stream(const MemoryFile *file, const Schema *schema, const Batch *batches,
                                 int count, Status outcome) {
    Output output = {.name = file->path, .file = fopen(file->path, "a")};
    Pool pool = pool_on(heap_memory);
    StreamWriter *writer;
    REQUIRE(output.file && stream_writer_open(&writer, &output, schema) == STATUS_OK);
    for (int i = 0; i < count; i++) {
        StreamMessage *message;
        REQUIRE(stream_encode(writer, &batches[i], &pool, &message) == STATUS_OK);
        REQUIRE(stream_write(writer, message) == STATUS_OK);
    }
    CHECK(output_close(&output, stream_writer_close(writer, outcome)) == outcome);
    pool_close(&pool);
}

static inline MemoryFile stream_file(const Schema *schema, const Batch *batches, int count) {
    MemoryFile file = memory_file();
    append_stream(&file, schema, batches, count, STATUS_OK);
    return file;
}

/* Reads to the end or the first failure, counting the events that came out. */
static inline Status read_through(const MemoryFile *file, int *events) {
    char *path = (char *)file->path;
    StreamReader *reader;
    *events = 0;
    TRY(stream_reader_open(&reader, &path, 1));
    Pool pool = pool_on(heap_memory);
    Batch batch;
    Status status;
    while ((status = stream_read(reader, &pool, &batch)) == STATUS_OK && batch.events > 0)
        *events += batch.events;
    stream_reader_close(reader);
    pool_close(&pool);
    return status;
}
