#include "lib/report/missing_table.h"

#include <stdio.h>
#include <string.h>

/* Each table is made from the one before it. */
static const struct {
    const char *table, *maker;
    bool used_up; /* by the next one's maker */
} lineage[] = {
    {"digis", "unpack", true},
    {"hits", "pixel-cluster", true},
    {"tracks", "track", false},
    {"vertices", "vertex", false},
};

static bool has_descendant(const Schema *schema, int step) {
    for (int later = step + 1; later < COUNT_OF(lineage); later++)
        if (schema_table(schema, lineage[later].table))
            return true;
    return false;
}

static void advise(const Schema *schema, const char *name, char *advice, size_t size) {
    for (int step = 0; step < COUNT_OF(lineage); step++) {
        if (strcmp(lineage[step].table, name) != 0)
            continue;
        if (lineage[step].used_up && has_descendant(schema, step))
            snprintf(advice, size,
                     "; give --keep %s to %s, which uses it up, or to an earlier stage", name,
                     lineage[step + 1].maker);
        else
            snprintf(advice, size, "; %s makes it", lineage[step].maker);
    }
}

Status fail_missing_table(const Schema *schema, const char *name) {
    char present[MAX_TABLES * (NAME_SIZE + sizeof ", ")] = "none", advice[MESSAGE_SIZE] = "";
    char *end = present;
    for (int i = 0; i < schema->table_count; i++)
        end = stpcpy(stpcpy(end, i ? ", " : ""), schema->tables[i].name);
    advise(schema, name, advice, sizeof advice);
    return fail(STATUS_BAD_INPUT, "no table %s (the stream has %s)%s", name, present, advice);
}
