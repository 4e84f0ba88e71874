/* Reads an untrusted FlatBuffer. Whatever is absent or out of bounds reads as zero or empty, and
 * the latter sets `broken`, so one check at the end suffices. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct {
    const uint8_t *bytes;
    size_t size;
    bool broken;
} FlatReader;

typedef struct {
    FlatReader *reader;
    size_t position; /* 0 when absent */
} FlatTable;

typedef struct {
    FlatReader *reader;
    size_t position; /* of the first element */
    int count;
} FlatVector;

FlatTable flat_root(FlatReader *reader);

bool flat_has(FlatTable table, int field);

/* An integer field of `bytes` bytes, taken as unsigned. */
uint64_t flat_integer(FlatTable table, int field, size_t bytes);

FlatTable flat_table(FlatTable table, int field);

/* Points into the buffer; NULL when absent. */
const char *flat_text(FlatTable table, int field);

FlatVector flat_tables(FlatTable table, int field);
FlatTable flat_table_at(FlatVector tables, int index);

FlatVector flat_structs(FlatTable table, int field, size_t struct_bytes);
void flat_struct_at(FlatVector structs, int index, void *value, size_t struct_bytes);
