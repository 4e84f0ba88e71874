#include "lib/compare/differences.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* Columns of int32 that name rows of another table. */
static const struct {
    const char *column, *table;
} references[] = {
    {"hit", "hits"},        {"hits", "hits"},
    {"track", "tracks"},    {"track_1", "tracks"},
    {"track_2", "tracks"},  {"tracks", "tracks"},
    {"vertex", "vertices"}, {"best_vertex", "vertices"},
};

/* Columns that a later stage adds to a table or fills in, and tables that no stage lists. */
static const struct {
    const char *table, *column;
    StageKind stage;
} other_makers[] = {
    {"ecal_dccs", NULL, STAGE_UNPACK},       {"decisions", NULL, STAGE_TRIGGER},
    {"digis", "hit", STAGE_CLUSTER},         {"tracks", "vertex", STAGE_VERTEX},
    {"tracks", "best_vertex", STAGE_VERTEX}, {"tracks", "ip", STAGE_VERTEX},
    {"tracks", "ip_chi2", STAGE_VERTEX},
};

/* The hardest track, the largest deposit or the busiest vertex is the worst to lose or gain. */
static const char *const measures[] = {"pt", "energy", "n_tracks"};

/* With no column, the stage that makes the rows. */
static const StageDescription *stage_of(const char *table, const char *column) {
    for (int i = 0; i < COUNT_OF(other_makers); i++)
        if (strcmp(other_makers[i].table, table) == 0 &&
            (!other_makers[i].column || (column && strcmp(other_makers[i].column, column) == 0)))
            return &stage_descriptions[other_makers[i].stage];
    return stage_making(table);
}

static const TableComparison *table_named(const Differences *differences, const char *name) {
    for (int i = 0; i < differences->table_count; i++)
        if (strcmp(differences->tables[i].counts.name, name) == 0)
            return &differences->tables[i];
    return NULL;
}

static void open_columns(const Differences *differences, TableComparison *table,
                         const TableSchema *a, const TableSchema *b) {
    for (int i = 0; i < a->column_count; i++) {
        const ColumnSchema *schema = &a->columns[i];
        ColumnComparison column = {
            .position = {i, exact_column(b, schema)},
            .changed = {a->name, schema->name, "changed", .stage = stage_of(a->name, schema->name)},
            .tolerated = {a->name, schema->name, "within the tolerance", .tolerated = true}};
        for (int j = 0; j < COUNT_OF(references); j++)
            if (schema->type == TYPE_INT32 && strcmp(references[j].column, schema->name) == 0)
                column.target = table_named(differences, references[j].table);
        if (column.position[SIDE_B] >= 0)
            table->columns[table->column_count++] = column;
    }
}

void differences_open(Differences *differences, const Schema *a, const Schema *b,
                      const CompareSettings *settings) {
    differences->settings = settings;
    differences->pool = pool_on(heap_memory);
    for (int i = 0; i < a->table_count; i++) {
        const char *name = a->tables[i].name;
        const TableSchema *other = schema_table(b, name);
        const StageDescription *stage = stage_of(name, NULL);
        if (other)
            differences->tables[differences->table_count++] = (TableComparison){
                .position = {i, (int)(other - b->tables)},
                .rule = pairing_rule(&a->tables[i], other),
                .null = {name, NULL, "null on one side", .stage = stage},
                .lost = {name, NULL, "lost", .stage = stage},
                .gained = {name, NULL, "gained", .stage = stage},
                .moved = {name, NULL, "out of order", stage, .tolerated = settings->any_order},
                .counts = {.name = name}};
    }
    differences->hits = table_named(differences, "hits");
    for (int i = 0; i < differences->table_count; i++) {
        TableComparison *table = &differences->tables[i];
        open_columns(differences, table, &a->tables[table->position[SIDE_A]],
                     &b->tables[table->position[SIDE_B]]);
    }
}

Case *add_event_case(const Differences *differences, Finding *finding, double size) {
    size_t most_cases = differences->settings->most_cases;
    Case *added = add_case(finding, differences->paired_events, size,
                           finding->tolerated && most_cases ? 1 : most_cases);
    if (added) {
        const EventView *events = differences->present;
        added->identity = identity_of(events[SIDE_A].batch, events[SIDE_A].index);
        added->entry[SIDE_A] = events[SIDE_A].entry;
        added->entry[SIDE_B] = events[SIDE_B].entry;
    }
    return added;
}

static void describe_by(char *text, Rows rows, int32_t row, const char *const *names, int most) {
    for (int i = 0; i < most && names[i]; i++) {
        int column = scalar_column(rows.table->schema, names[i]);
        size_t used = strlen(text);
        if (column >= 0)
            snprintf(text + used, OBJECT_TEXT_SIZE - used, "%s%s %s", used ? ", " : "", names[i],
                     value_text(rows.table->schema->columns[column].type,
                                cell_of(rows, column, row).values)
                         .text);
    }
}

static Case *add_row_case(const Differences *differences, const TableComparison *table,
                          Finding *finding, double size, int32_t a_row, int32_t b_row) {
    Case *added = add_event_case(differences, finding, size);
    if (!added)
        return NULL;
    added->row[SIDE_A] = a_row;
    added->row[SIDE_B] = b_row;
    Rows rows = a_row == NO_ROW ? table->rows.b : table->rows.a;
    int32_t row = a_row == NO_ROW ? b_row : a_row;
    if (table->rule) {
        describe_by(added->object, rows, row, table->rule->keys, MOST_KEYS);
        describe_by(added->object, rows, row, table->rule->place, AXES);
    }
    if (!finding->column)
        describe_by(added->object, rows, row, measures, COUNT_OF(measures));
    return added;
}

static double importance_of(Rows rows, int32_t row) {
    for (int i = 0; i < COUNT_OF(measures); i++) {
        int column = scalar_column(rows.table->schema, measures[i]);
        if (column >= 0)
            return fmax(0, number_of(rows, column, row));
    }
    return 0;
}

/* A stage that gives up an event writes an error with neither source, offset nor word. */
static void note_error_row(TableComparison *table, Rows rows, int32_t row) {
    static const char *const origin[] = {"source", "offset", "word"};
    for (int i = 0; strcmp(table->counts.name, "errors") == 0 && i < COUNT_OF(origin); i++) {
        int column = scalar_column(rows.table->schema, origin[i]);
        table->unpacked_differently |= column >= 0 && number_of(rows, column, row) != 0;
    }
}

static void count_unpaired(const Differences *differences, TableComparison *table) {
    const PairedRows *rows = &table->rows;
    for (int32_t row = 0, latest = UNPAIRED; row < rows->a.count; row++) {
        int32_t partner = rows->pairing.b_of_a[row];
        if (partner == UNPAIRED) {
            add_row_case(differences, table, &table->lost, importance_of(rows->a, row), row,
                         NO_ROW);
            note_error_row(table, rows->a, row);
            continue;
        }
        if (partner < latest)
            add_row_case(differences, table, &table->moved, 0, row, partner);
        latest = partner;
    }
    for (int32_t row = 0; row < rows->b.count; row++)
        if (rows->pairing.a_of_b[row] == UNPAIRED) {
            add_row_case(differences, table, &table->gained, importance_of(rows->b, row), NO_ROW,
                         row);
            note_error_row(table, rows->b, row);
        }
}

static bool is_renumbered(const ColumnComparison *column) {
    return column->target && column->target->rows.pairing.b_of_a;
}

/* A reference is the same if it names the same object, whatever its row. */
static bool same_value(const ColumnComparison *column, const char *a, const char *b, size_t width) {
    if (is_renumbered(column)) {
        int32_t one = *(const int32_t *)a, other = *(const int32_t *)b;
        if (one >= 0 && one < column->target->rows.a.count)
            return other != UNPAIRED && other == partner_of(&column->target->rows, one);
    }
    return memcmp(a, b, width) == 0;
}

typedef struct {
    double size;
    bool tolerated;
} Deviation;

/* Its size is how far it lies beyond the tolerance, or else the share of it that it uses. */
static Deviation deviation_of(const CompareSettings *settings, ValueType type, const char *a,
                              const char *b) {
    double one = a ? number_at(type, a) : NAN, other = b ? number_at(type, b) : NAN;
    double gap = fabs(one - other);
    if (!isfinite(gap))
        return (Deviation){INFINITY, false};
    if (type != TYPE_FLOAT32 || settings->absolute_tolerance + settings->relative_tolerance == 0)
        return (Deviation){gap, false};
    double allowed =
        settings->absolute_tolerance + settings->relative_tolerance * fmax(fabs(one), fabs(other));
    return gap > allowed ? (Deviation){gap - allowed, false}
                         : (Deviation){gap > 0 ? gap / allowed : 0, true};
}

static void set_value(IdentityText *text, ValueType type, const char *value) {
    snprintf(text->text, sizeof text->text, "%s", value ? value_text(type, value).text : "none");
}

/* Returns whether the cell changed beyond the tolerance. */
static bool compare_cell(const Differences *differences, TableComparison *table,
                         ColumnComparison *column, int32_t row, int32_t partner) {
    const ColumnSchema *schema = &table->rows.a.table->schema->columns[column->position[SIDE_A]];
    size_t width = type_bytes(schema->type);
    Cell a = cell_of(table->rows.a, column->position[SIDE_A], row);
    Cell b = cell_of(table->rows.b, column->position[SIDE_B], partner);
    bool changed = false;
    for (size_t i = 0; i < a.count || i < b.count; i++) {
        const char *one = i < a.count ? a.values + i * width : NULL;
        const char *other = i < b.count ? b.values + i * width : NULL;
        if (one && other && same_value(column, one, other, width))
            continue;
        Deviation deviation = deviation_of(differences->settings, schema->type, one, other);
        Finding *finding = deviation.tolerated ? &column->tolerated : &column->changed;
        Case *added = add_row_case(differences, table, finding, deviation.size, row, partner);
        changed |= !deviation.tolerated;
        if (added) {
            added->element = schema->length == 1 ? NO_ELEMENT : (long)i;
            set_value(&added->value[SIDE_A], schema->type, one);
            set_value(&added->value[SIDE_B], schema->type, other);
        }
    }
    return changed;
}

static void compare_values(const Differences *differences, TableComparison *table) {
    const PairedRows *rows = &table->rows;
    ColumnComparison *doubtful[MAX_COLUMNS];
    int count = 0;
    for (ColumnComparison *column = table->columns; column < table->columns + table->column_count;
         column++)
        if (rows->pairing.b_of_a || is_renumbered(column) ||
            !same_cells(rows->a, column->position[SIDE_A], rows->b, column->position[SIDE_B]))
            doubtful[count++] = column;
    for (int32_t row = 0; count > 0 && row < rows->a.count; row++) {
        int32_t partner = partner_of(rows, row);
        bool changed = false;
        for (int i = 0; partner != UNPAIRED && i < count; i++)
            changed |= compare_cell(differences, table, doubtful[i], row, partner);
        if (changed)
            note_error_row(table, rows->a, row);
        table->counts.changed += changed;
    }
}

/* Returns whether both sides computed the table. */
static bool take_rows(const Differences *differences, TableComparison *table) {
    Rows rows[SIDES];
    bool computed[SIDES], masked[SIDES];
    for (int side = 0; side < SIDES; side++) {
        EventView event = differences->present[side];
        const Table *source = &event.batch->tables[table->position[side]];
        rows[side] = rows_of_event(source, event.index);
        computed[side] = source->computed[event.index];
        masked[side] = event.batch->status[event.index] == EVENT_MASKED;
        table->counts.rows[side] += (uint64_t)rows[side].count;
    }
    if (computed[SIDE_A] != computed[SIDE_B]) {
        /* The statuses tell of a mask, for which the table's stage is not to blame. */
        Case *added =
            masked[SIDE_A] == masked[SIDE_B] ? add_event_case(differences, &table->null, 0) : NULL;
        for (int side = 0; added && side < SIDES; side++)
            snprintf(added->value[side].text, sizeof added->value[side].text,
                     computed[side] ? "%d row%s" : "null", rows[side].count,
                     plural((uint64_t)rows[side].count));
        rows[SIDE_A].count = rows[SIDE_B].count = 0;
    }
    table->rows = (PairedRows){rows[SIDE_A], rows[SIDE_B], {0}};
    return computed[SIDE_A] && computed[SIDE_B];
}

Status compare_tables(Differences *differences, EventView a, EventView b) {
    differences->present[SIDE_A] = a;
    differences->present[SIDE_B] = b;
    differences->paired_events++;
    pool_recycle(&differences->pool);
    TableComparison *tables = differences->tables, *end = tables + differences->table_count;
    const PairedRows *hits = differences->hits ? &differences->hits->rows : NULL;
    for (int by_hits = 0; by_hits <= 1; by_hits++) /* the hits before what refers to them */
        for (TableComparison *table = tables; table < end; table++)
            if ((table->rule && table->rule->by_hits) == by_hits && take_rows(differences, table))
                TRY(pair_rows(&table->rows, table->rule, hits, &differences->pool));
    for (TableComparison *table = tables; table < end; table++) {
        if (table->rows.pairing.b_of_a)
            count_unpaired(differences, table);
        compare_values(differences, table);
    }
    return STATUS_OK;
}

void differences_close(Differences *differences) {
    for (int i = 0; i < differences->table_count; i++) {
        TableComparison *table = &differences->tables[i];
        free(table->null.cases.items);
        free(table->lost.cases.items);
        free(table->gained.cases.items);
        free(table->moved.cases.items);
        for (int j = 0; j < table->column_count; j++) {
            free(table->columns[j].changed.cases.items);
            free(table->columns[j].tolerated.cases.items);
        }
    }
    pool_close(&differences->pool);
}
