/* Joined slices hold the values of their sources. */
#include "lib/report/events.h"
#include "tests/unit/samples.h"

enum { EVENTS = 12, MOST_ROWS = 6, TRIALS = 200, SLICES = 4 };

static void check_same_rows(const Table *a, int in_a, const Table *b, int in_b) {
    CHECK(a->computed[in_a] == b->computed[in_b]);
    REQUIRE(event_rows(a, in_a) == event_rows(b, in_b));
    for (int column = 0; column < a->schema->column_count; column++)
        for (int32_t row = 0; row < event_rows(a, in_a); row++) {
            size_t width = type_bytes(a->schema->columns[column].type);
            Cell one = table_cell(a, column, a->offsets[in_a] + row, width);
            Cell other = table_cell(b, column, b->offsets[in_b] + row, width);
            CHECK(one.count == other.count && !memcmp(one.values, other.values, one.count * width));
        }
}

static void check_same_event(const Batch *a, int in_a, const Batch *b, int in_b) {
    CHECK(a->run[in_a] == b->run[in_b] && a->lumi[in_a] == b->lumi[in_b]);
    CHECK(a->event[in_a] == b->event[in_b] && a->status[in_a] == b->status[in_b]);
    for (int i = 0; i < a->schema->table_count; i++)
        check_same_rows(&a->tables[i], in_a, &b->tables[i], in_b);
}

static void test_random_slices(const Schema *schema, Pool *pool) {
    static Batch sources[SLICES], joined;
    BatchSlice slices[SLICES];
    for (int i = 0; i < SLICES; i++) {
        random_batch(&sources[i], schema, EVENTS, MOST_ROWS, pool);
        int first = random_below(EVENTS + 1);
        slices[i] = (BatchSlice){&sources[i], first, random_below(EVENTS - first + 1)};
    }
    REQUIRE(batch_join(slices, SLICES, pool, &joined) == STATUS_OK);
    int next = 0;
    for (int i = 0; i < SLICES; i++)
        for (int event = 0; event < slices[i].events; event++)
            check_same_event(&joined, next++, &sources[i], slices[i].first + event);
    CHECK(joined.events == next);
}

static void test_halves_make_the_whole(const Schema *schema, Pool *pool) {
    static Batch whole, joined;
    random_batch(&whole, schema, EVENTS, MOST_ROWS, pool);
    int cut = random_below(EVENTS + 1);
    BatchSlice halves[] = {{&whole, 0, cut}, {&whole, cut, EVENTS - cut}};
    REQUIRE(batch_join(halves, COUNT_OF(halves), pool, &joined) == STATUS_OK);
    CHECK(same_batch(&joined, &whole));
    CHECK(batch_bytes(&joined) == batch_bytes(&whole));
}

int main(void) {
    Pool pool = pool_on(heap_memory);
    Schema schema = sample_schema();
    for (int trial = 0; trial < TRIALS; trial++) {
        test_random_slices(&schema, &pool);
        test_halves_make_the_whole(&schema, &pool);
        pool_recycle(&pool);
    }
    json_decref(schema.provenance);
    pool_close(&pool);
    return checks_result();
}
