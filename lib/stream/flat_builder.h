/* Builds a FlatBuffer front to back. Each object is added through a slot: the place, in something
 * added earlier, that is to refer to it. */
#pragma once

#include <stddef.h>
#include <stdint.h>

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "streams are little-endian");

/* Bytes past the capacity are counted but not stored, so one check at the end suffices. */
typedef struct {
    uint8_t *bytes;
    size_t capacity, size;
} FlatBuilder;

typedef struct {
    FlatBuilder *builder;
    size_t position;
} FlatSlot;

typedef struct {
    FlatBuilder *builder;
    size_t vtable, fields;
} FlatNewTable;

FlatSlot flat_add_root(FlatBuilder *builder);

/* Its fields are absent until set. */
FlatNewTable flat_add_table(FlatSlot slot, int field_count);

/* Serves integer, enumeration and boolean fields of any width. */
void flat_set_integer(FlatNewTable table, int field, int64_t value);

FlatSlot flat_field_slot(FlatNewTable table, int field);

/* Returns the position of the first character. */
size_t flat_add_text(FlatSlot slot, const char *text);

void flat_add_structs(FlatSlot slot, const void *structs, int count, size_t struct_bytes);

/* Adds a vector of `count` tables, and returns the slot of the first. */
FlatSlot flat_add_vector(FlatSlot slot, int count);

/* Returns `*slot` and moves it on to the vector's next element. */
FlatSlot flat_next_slot(FlatSlot *slot);

/* Adds zeros until `ahead` more bytes would end at a multiple of `alignment`. */
void flat_align(FlatBuilder *builder, size_t alignment, size_t ahead);
