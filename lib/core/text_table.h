/* Tables of numbers in text: CSV as programs and spreadsheets save it, or columns set off by
 * spaces.
 *
 * The header's names may be in any order and letter case, and unknown columns are passed over. So
 * are a byte-order mark, a title above the header, empty rows and rows that start with '#'. Cells
 * are separated as in the header: by commas, semicolons, tabs or spaces. */
#pragma once

#include "lib/core/status.h"

#include <stdbool.h>
#include <stddef.h>

typedef enum { CELL_REAL, CELL_WHOLE, CELL_TEXT } CellKind;

typedef struct {
    const char *name;
    CellKind kind;
    double least, most; /* of a number */
    bool optional;      /* the column may be absent, and its cells empty */
} TextColumn;

/* One element for each of the layout's columns, valid until the handler returns. */
typedef struct {
    const double *numbers;    /* NaN where there is none */
    const char *const *texts; /* of CELL_TEXT columns; NULL where there is none */
    int line;                 /* from 1 */
} TextRow;

typedef struct {
    const TextColumn *columns; /* the first is not optional */
    int column_count;
    bool headless; /* no header: each row has exactly these columns, in order */
    /* A failure ends the reading, and gets the file and line put before its message. */
    Status (*take_row)(void *context, const TextRow *row);
} TextLayout;

/* `name` is the file's, for messages. */
MUST_USE Status read_text_table(const char *name, const void *bytes, size_t size,
                                const TextLayout *layout, void *context);
