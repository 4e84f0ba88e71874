/* The errors table, in which every stage notes the damage it met. */
#pragma once

#include "kernels/common/error_kinds.h"
#include "lib/core/batch.h"

typedef struct {
    int event; /* in the batch */
    uint16_t source;
    uint32_t offset;
    uint8_t kind;
    uint64_t word;
} ErrorRow;

extern const TableSchema errors_table;

/* Whether `table`, which may be NULL, has exactly its columns. */
bool is_errors_table(const TableSchema *table);

/* The first knows every detector's kinds; the second gives NULL unless error_kinds.h has it. */
const char *error_kind_text(int kind);
const char *common_error_text(int kind);

/* One row of a host batch's errors. */
ErrorRow error_row(const Batch *batch, int event, int row);

/* Puts `rows`, which it sorts, after each event's present errors, if it has any. */
MUST_USE Status add_error_rows(Batch *batch, ErrorRow *rows, int count, Pool *pool);
