/* compare knows objects by their content, so one that is lost does not upset those after it. */
#include "lib/compare/comparison.h"
#include "tests/unit/samples.h"

#include <math.h>

enum { MOST = 8, TRACK_HITS = 3 };

typedef struct {
    int32_t hit_rows[2], track_rows[2], vertex_rows[2];
    uint16_t module[MOST];
    float x[MOST], y[MOST];
    int32_t hits[MOST][TRACK_HITS], vertex[MOST];
    float eta[MOST], phi[MOST], z[MOST];
} Event;

static const Schema schema = {
    .table_count = 3,
    .tables = {{"tracks",
                4,
                {{"hits", TYPE_INT32, ANY_LENGTH},
                 {"eta", TYPE_FLOAT32, 1},
                 {"phi", TYPE_FLOAT32, 1},
                 {"vertex", TYPE_INT32, 1}}},
               {"vertices", 1, {{"z", TYPE_FLOAT32, 1}}},
               {"hits",
                3,
                {{"module", TYPE_UINT16, 1},
                 {"local_x", TYPE_FLOAT32, 1},
                 {"local_y", TYPE_FLOAT32, 1}}}},
};

static const Event original = {.hit_rows = {0, 7},
                               .track_rows = {0, 2},
                               .vertex_rows = {0, 2},
                               .module = {1, 1, 2, 2, 3, 3, 4},
                               .x = {0.1f, 0.5f, 0.1f, 0.5f, 0.1f, 0.5f, 0.3f},
                               .hits = {{1, 3, 5}, {2, 4, 6}},
                               .vertex = {0, 1},
                               .eta = {1, -1},
                               .z = {2, -3}};

static Column column_of(const void *values, int32_t count, size_t width) {
    return (Column){.values = {.host = (void *)values, .bytes = (size_t)count * width}};
}

static MemoryFile stream_of(Event event, bool with_hits) {
    static Schema shown;
    static Batch batch;
    uint32_t zero = 0;
    uint64_t number = 1;
    uint8_t status = EVENT_RECONSTRUCTED, computed = 1;
    int32_t lists[MOST + 1], hits = event.hit_rows[1], tracks = event.track_rows[1];
    for (int i = 0; i <= MOST; i++)
        lists[i] = i * TRACK_HITS;
    shown = schema;
    shown.table_count -= !with_hits;
    batch = (Batch){&shown, 1, &zero, &zero, &number, &status, {{0}}};
    batch.tables[0] = (Table){shown.tables,
                              event.track_rows,
                              &computed,
                              {column_of(event.hits, tracks, sizeof *event.hits),
                               column_of(event.eta, tracks, sizeof(float)),
                               column_of(event.phi, tracks, sizeof(float)),
                               column_of(event.vertex, tracks, sizeof(int32_t))}};
    batch.tables[0].columns[0].offsets = column_of(lists, tracks + 1, sizeof *lists).values;
    batch.tables[1] = (Table){shown.tables + 1,
                              event.vertex_rows,
                              &computed,
                              {column_of(event.z, event.vertex_rows[1], sizeof(float))}};
    batch.tables[2] =
        (Table){shown.tables + 2,
                event.hit_rows,
                &computed,
                {column_of(event.module, hits, sizeof(uint16_t)),
                 column_of(event.x, hits, sizeof(float)), column_of(event.y, hits, sizeof(float))}};
    return stream_file(&shown, &batch, 1);
}

/* `expected` has the stage, then each difference as TABLE[.COLUMN] COUNT WHAT. */
static void check_differences(Event changed, bool with_hits, CompareSettings settings,
                              const char *expected) {
    MemoryFile a = stream_of(original, with_hits), b = stream_of(changed, with_hits);
    FILE *file = tmpfile();
    REQUIRE(file);
    settings.as_json = true;
    Status status = compare_streams((char *[]){a.path, b.path}, &settings, file);
    rewind(file);
    json_t *report = json_loadf(file, 0, NULL), *difference;
    const char *stage = json_string_value(json_object_get(report, "earliest_stage"));
    char found[MESSAGE_SIZE];
    int length = snprintf(found, sizeof found, "%s", stage ? stage : "");
    size_t index;
    json_array_foreach (json_object_get(report, "differences"), index, difference) {
        const char *column = json_string_value(json_object_get(difference, "column"));
        length +=
            snprintf(found + length, sizeof found - (size_t)length, "; %s%s%s %lld %s",
                     json_string_value(json_object_get(difference, "table")), column ? "." : "",
                     column ? column : "", json_integer_value(json_object_get(difference, "count")),
                     json_string_value(json_object_get(difference, "what")));
    }
    if (!CHECK(strcmp(found, expected) == 0 &&
               status == (*expected ? STATUS_DIFFERENT : STATUS_OK)))
        fprintf(stderr, "  found: %s\n  expected: %s\n", found, expected);
    json_decref(report);
    fclose(file);
}

static const CompareSettings exact = {0};

static void test_lost_hit(void) {
    Event event = original;
    event.hit_rows[1]--;
    memmove(event.module, event.module + 1, sizeof event.module - sizeof *event.module);
    memmove(event.x, event.x + 1, sizeof event.x - sizeof *event.x);
    for (int i = 0; i < TRACK_HITS; i++)
        event.hits[0][i]--, event.hits[1][i]--;
    check_differences(event, true, exact, "pixel-cluster; hits 1 lost");
    /* Track 1 now has the row numbers that track 0 had, and only its direction tells them apart. */
    check_differences(event, false, exact, "track; tracks.hits 6 changed");
}

static void test_tracks(void) {
    Event event = original;
    event.hits[0][0] = 0;
    check_differences(event, true, exact, "track; tracks.hits 1 changed");
    event.hits[0][1] = 2;
    check_differences(event, true, exact, "track; tracks 1 lost; tracks 1 gained");
    event = original;
    event.vertex[1] = -1;
    check_differences(event, true, exact, "vertex; tracks.vertex 1 changed");
}

static void test_order(void) {
    Event event = original;
    event.z[0] = original.z[1];
    event.z[1] = original.z[0];
    event.vertex[0] = 1;
    event.vertex[1] = 0;
    check_differences(event, true, exact, "vertex; vertices 1 out of order");
    check_differences(event, true, (CompareSettings){.any_order = true}, "");
}

static void test_tolerances(void) {
    const char *moved = "vertex; vertices.z 1 changed";
    Event event = original;
    event.z[0] = 2.001f;
    check_differences(event, true, exact, moved);
    check_differences(event, true, (CompareSettings){.relative_tolerance = 4e-4}, moved);
    check_differences(event, true, (CompareSettings){.relative_tolerance = 6e-4}, "");
    check_differences(event, true, (CompareSettings){.absolute_tolerance = 9e-4}, moved);
    check_differences(event, true, (CompareSettings){.absolute_tolerance = 11e-4}, "");
    CompareSettings loose = {.relative_tolerance = 1, .absolute_tolerance = 100};
    event = original;
    event.phi[0] = -0.0f;
    check_differences(event, true, exact, "track; tracks.phi 1 changed");
    check_differences(event, true, loose, "");
    event.phi[0] = NAN;
    event.vertex[0] = 1;
    check_differences(event, true, loose, "track; tracks.phi 1 changed; tracks.vertex 1 changed");
    event = original;
    event.z[1] = INFINITY;
    check_differences(event, true, loose,
                      "vertex; tracks.vertex 1 changed; vertices 1 lost; vertices 1 gained");
}

int main(void) {
    check_differences(original, true, exact, "");
    test_lost_hit();
    test_tracks();
    test_order();
    test_tolerances();
    return checks_result();
}
