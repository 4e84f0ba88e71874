/* The clustering of binary pixels against a flood fill, on shuffled and repeated digis. */
#include "lib/common/binary_pixels.h"
#include "tests/unit/check.h"
#include "tests/unit/draws.h"

#include <math.h>

enum { MODULES = 600, ROWS = 512, COLUMNS = 1024, EVENTS = 3, MOST_DIGIS = 6000 };

typedef struct {
    int count;
    int32_t offsets[EVENTS + 1];
    uint16_t module[MOST_DIGIS], row[MOST_DIGIS], column[MOST_DIGIS];
} Digis;

/* Crowds pixels into the corners, where neighbouring columns and modules have close addresses. */
static int draw_line(int lines) {
    int from_edge = draw_below(9);
    return draw_below(2) ? from_edge : lines - 1 - from_edge;
}

static void draw_digis(Digis *digis) {
    static const int modules[] = {0, 1, 255, 256, MODULES - 1};
    static const int most_on_module[EVENTS] = {400, 1, 30};
    for (int event = 0; event < EVENTS; event++) {
        for (int i = 0; i < COUNT_OF(modules); i++)
            for (int left = draw_below(most_on_module[event]); left > 0; left--) {
                digis->module[digis->count] = (uint16_t)modules[i];
                digis->row[digis->count] = (uint16_t)draw_line(ROWS);
                digis->column[digis->count++] = (uint16_t)draw_line(COLUMNS);
            }
        digis->offsets[event + 1] = digis->count;
    }
}

typedef struct {
    int pixels, row_sum, column_sum, first_row, last_row, first_column, last_column;
} Expected;

static bool is_repeat(const Digis *digis, const int *members, int member) {
    for (int i = 0; i < member; i++)
        if (digis->row[members[i]] == digis->row[members[member]] &&
            digis->column[members[i]] == digis->column[members[member]])
            return true;
    return false;
}

static Expected flood(const Digis *digis, int first, int end, int hit, int *labels) {
    static int members[MOST_DIGIS];
    Expected blob = {.first_row = ROWS, .first_column = COLUMNS};
    int count = 0;
    members[count++] = first;
    labels[first] = hit;
    for (int i = 0; i < count; i++) {
        int row = digis->row[members[i]], column = digis->column[members[i]];
        for (int other = first; other < end; other++)
            if (labels[other] < 0 && digis->module[other] == digis->module[first] &&
                abs(digis->row[other] - row) <= 1 && abs(digis->column[other] - column) <= 1) {
                labels[other] = hit;
                members[count++] = other;
            }
        if (!is_repeat(digis, members, i))
            blob = (Expected){blob.pixels + 1,
                              blob.row_sum + row,
                              blob.column_sum + column,
                              (int)fmin(blob.first_row, row),
                              (int)fmax(blob.last_row, row),
                              (int)fmin(blob.first_column, column),
                              (int)fmax(blob.last_column, column)};
    }
    return blob;
}

#define COLUMN(batch, table, type, name) \
    ((type *)table_column(batch_table(batch, table), name)->values.host)

static void check_hit(const Batch *out, int hit, int module, Expected blob) {
    double row = (double)blob.row_sum / blob.pixels, column = (double)blob.column_sum / blob.pixels;
    CHECK(COLUMN(out, "hits", uint16_t, "module")[hit] == module);
    CHECK(COLUMN(out, "hits", uint16_t, "n_pixels")[hit] == blob.pixels);
    CHECK(COLUMN(out, "hits", int16_t, "size_x")[hit] == blob.last_row - blob.first_row + 1);
    CHECK(COLUMN(out, "hits", int16_t, "size_y")[hit] == blob.last_column - blob.first_column + 1);
    CHECK(fabs(COLUMN(out, "hits", float, "local_x")[hit] - row) < 1e-3);
    CHECK(fabs(COLUMN(out, "hits", float, "local_y")[hit] - column) < 1e-3);
    CHECK(fabs(COLUMN(out, "hits", float, "x")[hit] - module) < 1e-3);
    CHECK(fabs(COLUMN(out, "hits", float, "y")[hit] + row) < 1e-3);
    CHECK(fabs(COLUMN(out, "hits", float, "z")[hit] - column) < 1e-3);
}

static void check_clusters(const Digis *digis, const Batch *out) {
    static int labels[MOST_DIGIS];
    const int32_t *hit_offsets = batch_table(out, "hits")->offsets;
    memset(labels, -1, sizeof labels);
    for (int event = 0; event < EVENTS; event++) {
        int hits = 0;
        for (int i = digis->offsets[event]; i < digis->offsets[event + 1]; i++) {
            if (labels[i] >= 0)
                continue;
            Expected blob = flood(digis, i, digis->offsets[event + 1], hits, labels);
            REQUIRE(hit_offsets[event] + hits < hit_offsets[event + 1]);
            check_hit(out, hit_offsets[event] + hits++, digis->module[i], blob);
        }
        CHECK(hit_offsets[event] + hits == hit_offsets[event + 1]);
    }
    CHECK(memcmp(labels, COLUMN(out, "digis", int32_t, "hit"), digis->count * sizeof *labels) == 0);
}

/* Lengths are in pixels, and module m lies at x = m. */
static BinarySensors describe_sensors(void) {
    static PixelLine lines[COLUMNS];
    static Placement placements[MODULES];
    for (int i = 0; i < COLUMNS; i++)
        lines[i] = (PixelLine){.centre = (float)i, .pitch = 1};
    for (int i = 0; i < MODULES; i++)
        placements[i] = (Placement){.origin_x = (float)i, .x_axis_y = -1, .y_axis_z = 1};
    return (BinarySensors){MODULES, ROWS, COLUMNS, lines, lines, true, placements};
}

static void wrap_digis(Digis *digis, const Schema *schema, Pool *pool, Batch *batch) {
    REQUIRE(batch_start(batch, schema, EVENTS, pool) == STATUS_OK);
    Table *table = batch_table(batch, "digis");
    size_t bytes = digis->count * sizeof(uint16_t);
    table->offsets = digis->offsets;
    table_column(table, "module")->values = (Array){.host = digis->module, .bytes = bytes};
    table_column(table, "row")->values = (Array){.host = digis->row, .bytes = bytes};
    table_column(table, "col")->values = (Array){.host = digis->column, .bytes = bytes};
}

static void test_on(Queue *queue) {
    static Digis digis;
    static Schema input, output;
    static Batch in, out;
    BinaryClusterer clusterer = {0};
    REQUIRE(schema_add(&input, &plain_binary_digis_table));
    output = input;
    output.provenance = json_pack("{s:[s]}", "keep", "all");
    Setup setup = {.input = &input, .output = &output, .queue = queue};
    REQUIRE(open_binary_clusterer(&clusterer, &setup, describe_sensors()) == STATUS_OK);
    for (int round = 0; round < 20; round++) {
        digis.count = 0;
        draw_digis(&digis);
        wrap_digis(&digis, &input, queue->host, &in);
        Job job = {.queue = queue, .in = &in, .out = &out};
        CHECK(check_binary_digis(&clusterer, &in, 0) == STATUS_OK);
        REQUIRE(job_start(&job, &output, (bool[MAX_TABLES]){false, true}) == STATUS_OK);
        REQUIRE(cluster_binary_digis(&clusterer, &job) == STATUS_OK);
        REQUIRE(batch_to_host(&out, queue) == STATUS_OK);
        check_clusters(&digis, &out);
    }
    digis.module[0] = MODULES - 1;
    CHECK_FAILS(check_binary_digis(&clusterer, &in, 0), STATUS_BAD_INPUT, "order of module");
    digis.row[0] = ROWS;
    CHECK_FAILS(check_binary_digis(&clusterer, &in, 0), STATUS_BAD_INPUT, "digis.row");
    json_decref(output.provenance);
}

/* The argument, if any, names a backend. */
int main(int argc, char **argv) {
    static Device device;
    static Queue queue;
    const Backend *backend;
    Pool pool = pool_on(heap_memory);
    REQUIRE(find_backend(argc > 1 ? argv[1] : "cpu", &backend) == STATUS_OK);
    REQUIRE(device_open(&device, backend, 0) == STATUS_OK);
    REQUIRE(queue_open(&queue, &device, &pool) == STATUS_OK);
    test_on(&queue);
    queue_close(&queue);
    device_close(&device);
    pool_close(&pool);
    return checks_result();
}
