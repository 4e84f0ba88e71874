#include "lib/report/missing_table.h"

#include "lib/driver/stage_kinds.h"

#include <stdio.h>
#include <string.h>

/* The stage that used the table up, if the stream shows that one ran. */
static const StageDescription *consumer_of(const Schema *schema, const char *name) {
    for (const StageDescription *stage = stage_descriptions;
         stage < stage_descriptions + STAGE_KINDS; stage++)
        for (int i = 0; stage->uses_up && i < schema->table_count; i++)
            if (strcmp(stage->reads, name) == 0 &&
                table_comes_through(schema->tables[i].name, stage))
                return stage;
    return NULL;
}

static void advise(const Schema *schema, const char *name, char *advice, size_t size) {
    const StageDescription *consumer = consumer_of(schema, name), *maker = stage_making(name);
    if (consumer)
        snprintf(advice, size, "; give --keep %s to %s, which uses it up, or to an earlier stage",
                 name, consumer->name);
    else if (maker == &stage_descriptions[STAGE_UNPACK])
        snprintf(advice, size, "; unpack makes it, given that detector's conditions");
    else if (maker)
        snprintf(advice, size, "; %s makes it%s", maker->name,
                 schema_table(schema, maker->makes[0]) ? " if asked: see its manual" : "");
}

Status fail_missing_table(const Schema *schema, const char *name) {
    char present[MAX_TABLES * (NAME_SIZE + sizeof ", ")] = "none", advice[MESSAGE_SIZE] = "";
    char *end = present;
    for (int i = 0; i < schema->table_count; i++)
        end = stpcpy(stpcpy(end, i ? ", " : ""), schema->tables[i].name);
    advise(schema, name, advice, sizeof advice);
    return fail(STATUS_BAD_INPUT, "no table %s (the stream has %s)%s", name, present, advice);
}
