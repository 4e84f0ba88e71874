/* Lines of text on their way to a file, in large writes, if wanted with their cells aligned. */
#pragma once

#include "lib/core/files.h"
#include "lib/core/list.h"

enum { CELL_END = '\t' }; /* between the cells of a sheet that is to be aligned */

typedef struct {
    const Output *output;
    char *text, *end; /* the caller moves the end as it writes */
    size_t room;
    bool aligns;
    int left_aligned;    /* a column that holds words, or -1 */
    LIST_OF(int) widths; /* they only grow, so a long table may widen on its way */
} TextSheet;

/* Between lines: makes room for `bytes` at the end. */
MUST_USE Status sheet_make_room(TextSheet *sheet, size_t bytes);

/* Writes the lines and frees the sheet, whatever `status` is. Returns the first failure. */
MUST_USE Status sheet_close(TextSheet *sheet, Status status);
