#include "lib/stream/schema_message.h"

#include "lib/stream/provenance.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#define VERSION_KEY "hitpipe.version"
#define PROVENANCE_KEY "hitpipe.provenance"
#define FORMAT_VERSION "1"
#define ELEMENT_NAME "item"

enum { MAX_FIXED_LENGTH = 1 << 16 };

const ColumnSchema identity_columns[IDENTITY_COLUMNS] = {
    {"run", TYPE_UINT32, 1},
    {"lumi", TYPE_UINT32, 1},
    {"event", TYPE_UINT64, 1},
    {"status", TYPE_UINT8, 1},
};

typedef struct {
    ArrowKind kind;
    uint32_t size; /* see TYPE_SIZE; 0 for a list or a struct */
    bool is_signed;
} ArrowType;

static const ArrowType list_type = {.kind = ARROW_LIST}, struct_type = {.kind = ARROW_STRUCT};

static const ArrowType value_types[] = {
    [TYPE_INT8] = {ARROW_INTEGER, 8, true},
    [TYPE_UINT8] = {ARROW_INTEGER, 8, false},
    [TYPE_INT16] = {ARROW_INTEGER, 16, true},
    [TYPE_UINT16] = {ARROW_INTEGER, 16, false},
    [TYPE_INT32] = {ARROW_INTEGER, 32, true},
    [TYPE_UINT32] = {ARROW_INTEGER, 32, false},
    [TYPE_INT64] = {ARROW_INTEGER, 64, true},
    [TYPE_UINT64] = {ARROW_INTEGER, 64, false},
    [TYPE_FLOAT32] = {ARROW_FLOAT, ARROW_SINGLE_PRECISION, false},
};

/* Returns the slot of the first child. */
static FlatSlot add_field(FlatSlot slot, const char *name, ArrowType type, bool nullable,
                          int children) {
    FlatNewTable field = flat_add_table(slot, FIELD_FIELD_COUNT);
    flat_add_text(flat_field_slot(field, FIELD_NAME), name);
    flat_set_integer(field, FIELD_NULLABLE, nullable);
    flat_set_integer(field, FIELD_TYPE_TYPE, type.kind);
    FlatNewTable details = flat_add_table(flat_field_slot(field, FIELD_TYPE), TYPE_FIELD_COUNT);
    if (type.size)
        flat_set_integer(details, TYPE_SIZE, type.size);
    if (type.is_signed)
        flat_set_integer(details, TYPE_IS_SIGNED, true);
    return flat_add_vector(flat_field_slot(field, FIELD_CHILDREN), children);
}

static void add_column(FlatSlot slot, const ColumnSchema *column) {
    const char *name = column->name;
    if (column->length != 1) {
        ArrowType fixed_list = {ARROW_FIXED_LIST, (uint32_t)column->length, false};
        slot =
            add_field(slot, name, column->length == ANY_LENGTH ? list_type : fixed_list, false, 1);
        name = ELEMENT_NAME;
    }
    add_field(slot, name, value_types[column->type], false, 0);
}

static void add_table(FlatSlot slot, const TableSchema *table) {
    FlatSlot row = add_field(slot, table->name, list_type, true, 1);
    FlatSlot next = add_field(row, ELEMENT_NAME, struct_type, false, table->column_count);
    for (int i = 0; i < table->column_count; i++)
        add_column(flat_next_slot(&next), &table->columns[i]);
}

Status schema_encode(const Schema *schema, FlatSlot header) {
    FlatNewTable root = flat_add_table(header, SCHEMA_FIELD_COUNT);
    FlatSlot next = flat_add_vector(flat_field_slot(root, SCHEMA_FIELDS),
                                    IDENTITY_COLUMNS + schema->table_count);
    for (int i = 0; i < IDENTITY_COLUMNS; i++)
        add_column(flat_next_slot(&next), &identity_columns[i]);
    for (int i = 0; i < schema->table_count; i++)
        add_table(flat_next_slot(&next), &schema->tables[i]);

    char *provenance = schema->provenance
                           ? json_dumps(schema->provenance, JSON_COMPACT | JSON_SORT_KEYS)
                           : strdup("{}");
    if (!provenance)
        return fail_out_of_memory();
    Pair pairs[] = {{VERSION_KEY, FORMAT_VERSION}, {PROVENANCE_KEY, provenance}};
    add_pairs(flat_field_slot(root, SCHEMA_METADATA), pairs, COUNT_OF(pairs));
    free(provenance);
    return STATUS_OK;
}

/* A dictionary-encoded field has kind 0, which matches nothing. */
static ArrowType type_of(FlatTable field) {
    ArrowType type = {0};
    if (!flat_has(field, FIELD_DICTIONARY))
        type.kind = (ArrowKind)flat_integer(field, FIELD_TYPE_TYPE, sizeof(uint8_t));
    FlatTable details = flat_table(field, FIELD_TYPE);
    size_t size_bytes = type.kind == ARROW_FLOAT ? sizeof(int16_t) : sizeof(int32_t);
    type.size = (uint32_t)flat_integer(details, TYPE_SIZE, size_bytes);
    type.is_signed = flat_integer(details, TYPE_IS_SIGNED, sizeof(uint8_t)) != 0;
    return type;
}

static FlatTable first_child(FlatTable field) {
    return flat_table_at(flat_tables(field, FIELD_CHILDREN), 0);
}

static Status decode_name(FlatTable field, char name[NAME_SIZE]) {
    const char *text = flat_text(field, FIELD_NAME);
    size_t length = 0;
    while (text && (isalnum((unsigned char)text[length]) || text[length] == '_'))
        length++;
    if (length == 0 || length >= NAME_SIZE || text[length] || isdigit((unsigned char)text[0]))
        return fail(STATUS_BAD_INPUT,
                    "a table's or column's name is not an identifier of at most %d characters",
                    NAME_SIZE - 1);
    memcpy(name, text, length + 1);
    return STATUS_OK;
}

static Status decode_column(FlatTable field, ColumnSchema *column) {
    TRY(decode_name(field, column->name));
    ArrowType type = type_of(field);
    column->length = 1;
    if (type.kind == ARROW_LIST)
        column->length = ANY_LENGTH;
    else if (type.kind == ARROW_FIXED_LIST && type.size > 1 && type.size <= MAX_FIXED_LENGTH)
        column->length = (int)type.size;
    if (column->length != 1)
        type = type_of(first_child(field));
    for (int i = 0; i < COUNT_OF(value_types); i++) {
        const ArrowType *known = &value_types[i];
        column->type = (ValueType)i;
        if (known->kind == type.kind && known->size == type.size &&
            known->is_signed == type.is_signed)
            return STATUS_OK;
    }
    return fail(STATUS_BAD_INPUT, "column %s has a type that hitpipe does not use", column->name);
}

static Status decode_table(FlatTable field, TableSchema *table) {
    TRY(decode_name(field, table->name));
    FlatTable row = first_child(field);
    FlatVector columns = flat_tables(row, FIELD_CHILDREN);
    if (type_of(field).kind != ARROW_LIST || type_of(row).kind != ARROW_STRUCT ||
        columns.count < 1 || columns.count > MAX_COLUMNS)
        return fail(STATUS_BAD_INPUT, "table %s is not a list of structs of 1 to %d columns",
                    table->name, MAX_COLUMNS);
    for (; table->column_count < columns.count; table->column_count++) {
        ColumnSchema *column = &table->columns[table->column_count];
        TRY(decode_column(flat_table_at(columns, table->column_count), column));
        if (schema_column(table, column->name) >= 0)
            return fail(STATUS_BAD_INPUT, "table %s has two columns %s", table->name, column->name);
    }
    return STATUS_OK;
}

static bool name_is_taken(const Schema *schema, const char *name) {
    for (int i = 0; i < IDENTITY_COLUMNS; i++)
        if (strcmp(identity_columns[i].name, name) == 0)
            return true;
    return schema_table(schema, name) != NULL;
}

static Status decode_fields(FlatVector fields, Schema *schema) {
    if (fields.count < IDENTITY_COLUMNS || fields.count > IDENTITY_COLUMNS + MAX_TABLES)
        return fail(STATUS_BAD_INPUT, "the schema must hold an identity and at most %d tables",
                    MAX_TABLES);
    for (int i = 0; i < IDENTITY_COLUMNS; i++) {
        ColumnSchema column;
        TRY(decode_column(flat_table_at(fields, i), &column));
        if (!same_column(&column, &identity_columns[i]))
            return fail(STATUS_BAD_INPUT,
                        "the schema does not start with run, lumi, event, status");
    }
    for (int i = IDENTITY_COLUMNS; i < fields.count; i++, schema->table_count++) {
        TableSchema *table = &schema->tables[schema->table_count];
        TRY(decode_table(flat_table_at(fields, i), table));
        if (name_is_taken(schema, table->name))
            return fail(STATUS_BAD_INPUT, "the schema has two fields %s", table->name);
    }
    return STATUS_OK;
}

Status schema_decode(FlatTable header, Schema *schema) {
    *schema = (Schema){0};
    FlatVector pairs = flat_tables(header, SCHEMA_METADATA);
    const char *version = find_pair(pairs, VERSION_KEY);
    if (version && strcmp(version, FORMAT_VERSION) != 0)
        return fail(STATUS_BAD_INPUT,
                    "the stream has format version %.16s and this hitpipe reads version %s; "
                    "use a newer hitpipe",
                    version, FORMAT_VERSION);
    TRY(decode_fields(flat_tables(header, SCHEMA_FIELDS), schema));
    const char *provenance = find_pair(pairs, PROVENANCE_KEY);
    bool big_endian = flat_integer(header, SCHEMA_ENDIANNESS, sizeof(int16_t)) != 0;
    if (!version || !provenance || big_endian || header.reader->broken)
        return fail(STATUS_BAD_INPUT, "the schema is malformed; see hitpipe-stream(5)");
    return provenance_parse(provenance, &schema->provenance);
}
