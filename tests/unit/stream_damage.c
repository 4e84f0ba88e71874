/* No cut, flipped bit, misplaced batch or impossible content gets past the reader. */
#include "lib/stream/message.h"
#include "tests/unit/samples.h"

#include <limits.h>

enum { BATCHES = 2, EVENTS = 3, MOST_ROWS = 3 };

static Pool pool;
static Schema schema;
static Batch batches[BATCHES];

/* The sample stream, and where its schema and each of its batches end. */
static uint8_t *stream;
static size_t stream_bytes, ends[BATCHES + 1];

static void make_stream(void) {
    for (int i = 0; i < BATCHES; i++)
        random_batch(&batches[i], &schema, EVENTS, MOST_ROWS, &pool);
    for (int count = 0; count <= BATCHES; count++) {
        MemoryFile unfinished = memory_file();
        append_stream(&unfinished, &schema, batches, count, STATUS_SYSTEM);
        ends[count] = file_bytes(&unfinished);
    }
    MemoryFile file = stream_file(&schema, batches, BATCHES);
    stream_bytes = file_bytes(&file);
    stream = pool_take(&pool, stream_bytes);
    REQUIRE(stream && pread(file.descriptor, stream, stream_bytes, 0) == (ssize_t)stream_bytes);
}

static int events_before(size_t position) {
    int whole = 0;
    while (whole < BATCHES && ends[whole + 1] <= position)
        whole++;
    return whole * EVENTS;
}

static Status read_and_close(MemoryFile file, int *events) {
    Status status = read_through(&file, events);
    close(file.descriptor);
    return status;
}

static MemoryFile file_of(const void *bytes, size_t count) {
    MemoryFile file = memory_file();
    append_bytes(&file, bytes, count);
    return file;
}

static void check_refused(MemoryFile file, const char *words) {
    int events;
    if (!CHECK_FAILS(read_and_close(file, &events), STATUS_BAD_INPUT, words))
        fprintf(stderr, "  expected: %s\n", words);
    CHECK(strstr(failure_message(), file.path));
}

static void test_every_cut(void) {
    int events;
    for (size_t bytes = 0; bytes < stream_bytes; bytes++) {
        CHECK_FAILS(read_and_close(file_of(stream, bytes), &events), STATUS_BAD_INPUT,
                    "an earlier stage may have failed");
        CHECK(events == events_before(bytes));
    }
    CHECK(read_and_close(file_of(stream, stream_bytes), &events) == STATUS_OK);
    check_refused(file_of(stream, ends[1]), "after 3 events");
}

static void test_every_flipped_bit(void) {
    for (size_t bit = 0; bit < stream_bytes * CHAR_BIT; bit++) {
        int events;
        stream[bit / CHAR_BIT] ^= 1 << bit % CHAR_BIT;
        CHECK(read_and_close(file_of(stream, stream_bytes), &events) == STATUS_BAD_INPUT);
        CHECK(events == events_before(bit / CHAR_BIT));
        stream[bit / CHAR_BIT] ^= 1 << bit % CHAR_BIT;
    }
}

/* Spelt with S for the schema, 1 and 2 for the batches, T for the totals, E for the end marker. */
static MemoryFile rearranged(const char *order) {
    static const char parts[] = "S12TE";
    size_t bounds[] = {0,           ends[0], ends[1], ends[2], stream_bytes - sizeof(ArrowPrefix),
                       stream_bytes};
    MemoryFile file = memory_file();
    for (; *order; order++) {
        const size_t *bound = &bounds[strchr(parts, *order) - parts];
        append_bytes(&file, stream + bound[0], bound[1] - bound[0]);
    }
    return file;
}

static void test_misplaced_messages(void) {
    int events;
    CHECK(read_and_close(rearranged("S12TES12TE"), &events) == STATUS_OK);
    CHECK(events == 2 * BATCHES * EVENTS);
    check_refused(rearranged("S21TE"), "out of order");
    check_refused(rearranged("S1TE"), "missing");
    check_refused(rearranged("S122TE"), "added");
    check_refused(rearranged("S12E"), "without its totals");
    check_refused(rearranged("S12T1E"), "no end marker");
    check_refused(rearranged("S1S12TE"), "an earlier stage may have failed");
    check_refused(rearranged("12TE"), "does not start with a schema");
    MemoryFile followed = rearranged("S12TE");
    append_bytes(&followed, "\n", 1);
    check_refused(followed, "other data follows");
}

static void test_other_formats(void) {
    static const char *const cases[][2] = {
        {"", "is empty"},      {"\x1f\x8b\x08", "zcat"},    {"\xfd\x37zXZ", "xzcat"},
        {"root file", "ROOT"}, {"ARROW1", "an Arrow file"}, {"\x6c\x01 raw words", "unpack"},
    };
    for (int i = 0; i < COUNT_OF(cases); i++)
        check_refused(file_of(cases[i][0], strlen(cases[i][0])), cases[i][1]);

    uint8_t *plain = memcpy(random_array(ends[0], &pool).host, stream, ends[0]);
    for (uint8_t *key; (key = memmem(plain, ends[0], "hitpipe.", strlen("hitpipe.")));)
        *key = 'x';
    check_refused(file_of(plain, ends[0]), "an Arrow stream without hitpipe's checksums");
}

static void test_later_version(void) {
    uint8_t bytes[MESSAGE_SIZE];
    Envelope envelope = {.type = HEADER_SCHEMA};
    MessageDraft draft;
    message_start(&draft, &envelope, bytes, sizeof bytes);
    FlatNewTable header = flat_add_table(draft.header, SCHEMA_FIELD_COUNT);
    add_pairs(flat_field_slot(header, SCHEMA_METADATA), &(Pair){"hitpipe.version", "2"}, 1);
    REQUIRE(message_seal(&draft, &envelope));
    check_refused(file_of(bytes, draft.builder.size), "format version 2");
}

/* The writer trusts its caller, so it gives these valid checksums. */
static void check_value_refused(const Batch *batch, void *place, int value, size_t bytes,
                                const char *words) {
    int saved = 0;
    memcpy(&saved, place, bytes);
    memcpy(place, &value, bytes);
    check_refused(stream_file(&schema, batch, 1), words);
    memcpy(place, &saved, bytes);
}

static void test_impossible_batches(void) {
    enum { MANY_EVENTS = 20 };
    Batch batch;
    random_batch(&batch, &schema, MANY_EVENTS, MOST_ROWS, &pool);
    Table *lists = batch_table(&batch, "lists");
    int32_t *inner = table_column(lists, "any")->offsets.host;
    int filled = 0;
    while (lists->offsets[filled + 1] == 0)
        filled++;
    check_value_refused(&batch, &batch.status[1], EVENT_SKIPPED + 1, 1, "unknown status 4");
    check_value_refused(&batch, &lists->computed[filled], 0, 1, "null in an event");
    check_value_refused(&batch, &lists->offsets[0], -1, sizeof(int32_t), "table lists: offsets");
    check_value_refused(&batch, &lists->offsets[1], INT32_MAX, sizeof(int32_t), "lists: offsets");
    check_value_refused(&batch, &inner[1], -1, sizeof(int32_t), "column any: offsets");
}

static void check_names_refused(const char *table, const char *column, const char *words) {
    Schema changed = schema;
    snprintf(changed.tables[1].name, NAME_SIZE, "%s", table);
    snprintf(changed.tables[1].columns[0].name, NAME_SIZE, "%s", column);
    check_refused(stream_file(&changed, NULL, 0), words);
}

static void test_impossible_schemas(void) {
    check_names_refused("lists", "a,b", "not an identifier");
    check_names_refused("", "fixed", "not an identifier");
    check_names_refused("lists", "any", "two columns any");
    check_names_refused("numbers", "fixed", "two fields numbers");
    check_names_refused("status", "fixed", "two fields status");
}

int main(void) {
    pool = pool_on(heap_memory);
    schema = sample_schema();
    make_stream();
    test_every_cut();
    test_every_flipped_bit();
    test_misplaced_messages();
    test_other_formats();
    test_later_version();
    test_impossible_batches();
    test_impossible_schemas();
    json_decref(schema.provenance);
    pool_close(&pool);
    return checks_result();
}
