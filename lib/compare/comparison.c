#include "lib/compare/comparison.h"

#include "lib/compare/differences.h"
#include "lib/report/json_report.h"
#include "lib/report/missing_table.h"

#include <stdlib.h>
#include <string.h>

enum { UNPAIRED_IN_A, UNPAIRED_IN_B, MOVED, RENAMED, STATUS, EVENT_FINDINGS };

typedef struct {
    const CompareSettings *settings;
    EventCursor cursors[SIDES];
    HeldEvents held[SIDES];
    uint64_t latest_paired[SIDES]; /* entries */
    Finding events[EVENT_FINDINGS];
    Differences differences;
    Verdict verdict;
} Comparison;

static EventView present_event(const EventCursor *cursor) {
    return (EventView){&cursor->plain, cursor->index, cursor->entry};
}

static Identity identity_in(EventView event) {
    return identity_of(event.batch, event.index);
}

static void compare_statuses(Comparison *comparison, const EventView events[SIDES]) {
    uint8_t a = events[SIDE_A].batch->status[events[SIDE_A].index];
    uint8_t b = events[SIDE_B].batch->status[events[SIDE_B].index];
    if (a == b)
        return;
    if (a == EVENT_DAMAGED || b == EVENT_DAMAGED)
        comparison->events[STATUS].stage = &stage_descriptions[STAGE_UNPACK];
    else if ((a == EVENT_MASKED || b == EVENT_MASKED) && !comparison->events[STATUS].stage)
        comparison->events[STATUS].stage = &stage_descriptions[STAGE_TRIGGER];
    Case *added = add_event_case(&comparison->differences, &comparison->events[STATUS], 0);
    if (added) {
        snprintf(added->value[SIDE_A].text, sizeof(IdentityText), "%s", status_name(a));
        snprintf(added->value[SIDE_B].text, sizeof(IdentityText), "%s", status_name(b));
    }
}

static Status compare_pair(Comparison *comparison, const EventView events[SIDES]) {
    const Differences *differences = &comparison->differences;
    TRY(compare_tables(&comparison->differences, events[SIDE_A], events[SIDE_B]));
    bool moved = false;
    for (int side = 0; side < SIDES; side++) {
        moved |= events[side].entry < comparison->latest_paired[side];
        if (events[side].entry > comparison->latest_paired[side])
            comparison->latest_paired[side] = events[side].entry;
    }
    if (moved)
        add_event_case(differences, &comparison->events[MOVED], 0);
    if (identity_order(identity_in(events[SIDE_A]), identity_in(events[SIDE_B])) != 0) {
        Case *added = add_event_case(differences, &comparison->events[RENAMED], 0);
        for (int side = 0; added && side < SIDES; side++)
            added->value[side] = identity_text(identity_in(events[side]));
    }
    compare_statuses(comparison, events);
    return STATUS_OK;
}

static void count_unpaired(Comparison *comparison, int side, Identity identity, uint64_t entry) {
    Case *added = add_case(&comparison->events[UNPAIRED_IN_A + side], entry + 1, -(double)entry,
                           comparison->settings->most_cases);
    if (added) {
        added->identity = identity;
        added->entry[side] = entry;
    }
}

static void count_lost(void *comparison, Identity identity, uint64_t entry) {
    count_unpaired(comparison, SIDE_A, identity, entry);
}

static void count_gained(void *comparison, Identity identity, uint64_t entry) {
    count_unpaired(comparison, SIDE_B, identity, entry);
}

static bool has_held_partner(const Comparison *comparison, int side) {
    const EventCursor *cursor = &comparison->cursors[side];
    return !cursor->ended &&
           holds_identity(&comparison->held[!side], identity_in(present_event(cursor)));
}

static Status pair_with_held(Comparison *comparison, int side) {
    EventView events[SIDES];
    events[side] = present_event(&comparison->cursors[side]);
    TRY(release_event(&comparison->held[!side], identity_in(events[side]), &events[!side]));
    TRY(compare_pair(comparison, events));
    return events_advance(&comparison->cursors[side]);
}

/* Uses up one event of either stream, or of both. Repeated identities pair up in their order. */
static Status take_step(Comparison *comparison) {
    for (int side = 0; side < SIDES; side++)
        if (has_held_partner(comparison, side))
            return pair_with_held(comparison, side);
    EventCursor *cursors = comparison->cursors;
    EventView events[SIDES] = {present_event(&cursors[SIDE_A]), present_event(&cursors[SIDE_B])};
    if (cursors[SIDE_A].ended || cursors[SIDE_B].ended) {
        int side = cursors[SIDE_A].ended ? SIDE_B : SIDE_A;
        count_unpaired(comparison, side, identity_in(events[side]), events[side].entry);
        return events_advance(&cursors[side]);
    }
    if (comparison->settings->by_position ||
        identity_order(identity_in(events[SIDE_A]), identity_in(events[SIDE_B])) == 0) {
        TRY(compare_pair(comparison, events));
    } else {
        TRY(hold_event(&comparison->held[SIDE_A], events[SIDE_A]));
        TRY(hold_event(&comparison->held[SIDE_B], events[SIDE_B]));
    }
    TRY(events_advance(&cursors[SIDE_A]));
    return events_advance(&cursors[SIDE_B]);
}

/* With no --table, every table is. */
static bool is_asked_for(const CompareSettings *settings, const char *table) {
    if (!settings->tables || !option_text(settings->tables, "table"))
        return true;
    ListReader list = {settings->tables, "table", 0, NULL};
    for (char name[NAME_SIZE]; next_list_item(&list, name, sizeof name);)
        if (strcmp(name, table) == 0)
            return true;
    return false;
}

static Status check_tables_asked_for(const Comparison *comparison, const EventCursor *cursor) {
    ListReader list = {comparison->settings->tables, "table", 0, NULL};
    for (char name[NAME_SIZE]; list.arguments && next_list_item(&list, name, sizeof name);)
        if (!schema_table(&cursor->plain_schema, name))
            return in_context(fail_missing_table(&cursor->plain_schema, name), "%s",
                              stream_reader_name(cursor->reader));
    return STATUS_OK;
}

/* Where it first stands among a stream's commands, or -1. */
static int turn_in(const EventCursor *cursor, const StageDescription *stage) {
    size_t turn, length = strlen(stage->name);
    json_t *command;
    json_array_foreach (json_object_get(cursor->plain_schema.provenance, "commands"), turn,
                        command) {
        const char *line = json_string_value(command);
        if (strncmp(line, stage->name, length) == 0 && (!line[length] || line[length] == ' '))
            return (int)turn;
    }
    return -1;
}

static int turn_of(const Comparison *comparison, const StageDescription *stage) {
    int turn = turn_in(&comparison->cursors[SIDE_A], stage);
    return turn >= 0 ? turn : turn_in(&comparison->cursors[SIDE_B], stage);
}

static bool comes_before(const Comparison *comparison, const StageDescription *one,
                         const StageDescription *other) {
    int turns = turn_of(comparison, one) - turn_of(comparison, other);
    return turns ? turns < 0 : one < other;
}

/* Every difference passes through here, so the exit status and the report cannot disagree. */
static Status conclude_from(Comparison *comparison, Finding finding) {
    Verdict *verdict = &comparison->verdict;
    if (finding.count == 0 || (finding.table && !is_asked_for(comparison->settings, finding.table)))
        return STATUS_OK;
    const StageDescription *unpack = &stage_descriptions[STAGE_UNPACK];
    if (finding.stage && turn_of(comparison, finding.stage) < 0 && turn_of(comparison, unpack) >= 0)
        finding.stage = unpack; /* which makes the hits, if its input holds them */
    verdict->differs |= !finding.tolerated;
    if (!finding.tolerated && finding.stage &&
        (!verdict->earliest || comes_before(comparison, finding.stage, verdict->earliest)))
        verdict->earliest = finding.stage;
    return APPEND(verdict->findings, finding);
}

static Status conclude_from_schema(Comparison *comparison, int side) {
    const Schema *schema = &comparison->cursors[side].plain_schema;
    const char *what = side == SIDE_A ? "only in A" : "only in B";
    const char *retyped = "of another type in B";
    for (const TableSchema *table = schema->tables; table < schema->tables + schema->table_count;
         table++) {
        const TableSchema *other =
            schema_table(&comparison->cursors[!side].plain_schema, table->name);
        TRY(conclude_from(comparison, (Finding){table->name, NULL, what, .count = !other}));
        for (int i = 0; other && i < table->column_count; i++) {
            const ColumnSchema *column = &table->columns[i];
            bool absent = schema_column(other, column->name) < 0;
            bool differs = absent || (side == SIDE_A && exact_column(other, column) < 0);
            TRY(conclude_from(comparison, (Finding){table->name, column->name,
                                                    absent ? what : retyped, .count = differs}));
        }
    }
    return STATUS_OK;
}

static Status conclude_from_table(Comparison *comparison, TableComparison *table) {
    const Finding *findings[4 + 2 * MAX_COLUMNS] = {&table->null, &table->lost, &table->gained,
                                                    &table->moved};
    int count = 4;
    for (int i = 0; i < table->column_count; i++) {
        findings[count++] = &table->columns[i].changed;
        findings[count++] = &table->columns[i].tolerated;
    }
    for (int i = 0; i < count; i++) {
        Finding finding = *findings[i];
        if (table->unpacked_differently)
            finding.stage = &stage_descriptions[STAGE_UNPACK];
        TRY(conclude_from(comparison, finding));
    }
    table->counts.lost = table->lost.count;
    table->counts.gained = table->gained.count;
    if (!is_asked_for(comparison->settings, table->counts.name))
        return STATUS_OK;
    return APPEND(comparison->verdict.tables, table->counts);
}

/* Not differences in themselves, but what may explain them. */
static void add_notes(Comparison *comparison) {
    Verdict *verdict = &comparison->verdict;
    const Schema *a = &comparison->cursors[SIDE_A].plain_schema;
    const Schema *b = &comparison->cursors[SIDE_B].plain_schema;
    json_t *others = json_object_get(b->provenance, "conditions"), *entry;
    const char *detector, *input = verdict->earliest ? verdict->earliest->reads : NULL;
    json_object_foreach (json_object_get(a->provenance, "conditions"), detector, entry) {
        json_t *other = json_object_get(json_object_get(others, detector), "hash");
        if (other && !json_equal(json_object_get(entry, "hash"), other))
            append_json(&verdict->notes,
                        json_sprintf("made with different %s conditions", detector));
    }
    if (input && !(schema_table(a, input) && schema_table(b, input)))
        append_json(&verdict->notes, json_sprintf("its input, %s, was not kept and may differ too; "
                                                  "give unpack -k all to see",
                                                  input));
    if (verdict->paired_events == 0 && verdict->events[SIDE_A] && verdict->events[SIDE_B])
        append_json(&verdict->notes,
                    json_string("no run:lumi:event is in both; --by-position ignores them"));
}

static Status conclude(Comparison *comparison) {
    Verdict *verdict = &comparison->verdict;
    verdict->paired_events = comparison->differences.paired_events;
    for (int i = 0; i < EVENT_FINDINGS; i++)
        TRY(conclude_from(comparison, comparison->events[i]));
    for (int side = 0; side < SIDES; side++) {
        verdict->names[side] = stream_reader_name(comparison->cursors[side].reader);
        verdict->events[side] = comparison->cursors[side].entry;
        TRY(conclude_from_schema(comparison, side));
    }
    for (int i = 0; i < comparison->differences.table_count; i++)
        TRY(conclude_from_table(comparison, &comparison->differences.tables[i]));
    verdict->notes = json_array();
    add_notes(comparison);
    return verdict->notes ? STATUS_OK : fail_out_of_memory();
}

static Status pair_all_events(Comparison *comparison, char *const paths[SIDES]) {
    EventCursor *cursors = comparison->cursors;
    if (strcmp(paths[SIDE_A], "-") == 0 && strcmp(paths[SIDE_B], "-") == 0)
        return fail(STATUS_USAGE, "only one of the two streams can be standard input");
    for (int side = 0; side < SIDES; side++) {
        TRY(events_open(&cursors[side], paths + side, 1));
        TRY(check_tables_asked_for(comparison, &cursors[side]));
    }
    differences_open(&comparison->differences, &cursors[SIDE_A].plain_schema,
                     &cursors[SIDE_B].plain_schema, comparison->settings);
    while (!cursors[SIDE_A].ended || !cursors[SIDE_B].ended)
        TRY(take_step(comparison));
    return STATUS_OK;
}

static Status compare_and_report(Comparison *comparison, char *const paths[SIDES], FILE *file) {
    Status status = pair_all_events(comparison, paths);
    held_events_close(&comparison->held[SIDE_A], count_lost, comparison);
    held_events_close(&comparison->held[SIDE_B], count_gained, comparison);
    TRY(status);
    TRY(conclude(comparison));
    if (file && comparison->settings->as_json)
        TRY(print_json(verdict_json(&comparison->verdict), file));
    else if (file)
        print_verdict(&comparison->verdict, file);
    return comparison->verdict.differs ? STATUS_DIFFERENT : STATUS_OK;
}

Status compare_streams(char *const paths[2], const CompareSettings *settings, FILE *file) {
    Comparison *comparison = calloc(1, sizeof *comparison);
    if (!comparison)
        return fail_out_of_memory();
    comparison->settings = settings;
    Finding *events = comparison->events;
    events[UNPAIRED_IN_A] = (Finding){.what = "lost"};
    events[UNPAIRED_IN_B] = (Finding){.what = "gained"};
    events[MOVED] = (Finding){.what = "out of order", .tolerated = settings->any_order};
    events[RENAMED] = (Finding){.what = "with another identity", .tolerated = true};
    events[STATUS] = (Finding){.column = "status", .what = "changed"};
    Status status = compare_and_report(comparison, paths, file);
    for (int i = 0; i < EVENT_FINDINGS; i++)
        free(events[i].cases.items);
    free(comparison->verdict.tables.items);
    free(comparison->verdict.findings.items);
    json_decref(comparison->verdict.notes);
    differences_close(&comparison->differences);
    events_close(&comparison->cursors[SIDE_A]);
    events_close(&comparison->cursors[SIDE_B]);
    free(comparison);
    return status;
}
