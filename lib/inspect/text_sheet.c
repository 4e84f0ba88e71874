#include "lib/inspect/text_sheet.h"

#include <stdlib.h>
#include <string.h>

enum { USUAL_ROOM = 64 << 10, ROOM_TO_ALIGN = 4 << 20, GAP = 2 };

static const char *end_of_cell(const char *cell) {
    while (*cell != CELL_END && *cell != '\n')
        cell++;
    return cell;
}

static Status measure_cells(TextSheet *sheet) {
    size_t column = 0;
    for (const char *cell = sheet->text, *end; cell < sheet->end; cell = end + 1) {
        end = end_of_cell(cell);
        if (column == sheet->widths.count)
            TRY(APPEND(sheet->widths, 0));
        if (end - cell > sheet->widths.items[column])
            sheet->widths.items[column] = (int)(end - cell);
        column = *end == '\n' ? 0 : column + 1;
    }
    return STATUS_OK;
}

/* Returns the start of the next line. */
static const char *align_line(const TextSheet *sheet, const char *cell, char **line) {
    char *start = *line;
    for (int column = 0;; start += sheet->widths.items[column++] + GAP) {
        const char *end = end_of_cell(cell);
        size_t length = (size_t)(end - cell);
        size_t indent = column == sheet->left_aligned ? 0 : sheet->widths.items[column] - length;
        *line = mempcpy(start + indent, cell, length);
        cell = end + 1;
        if (*end == '\n') {
            *(*line)++ = '\n';
            return cell;
        }
    }
}

static Status write_aligned(TextSheet *sheet) {
    TRY(measure_cells(sheet));
    size_t room = USUAL_ROOM;
    for (size_t i = 0; i < sheet->widths.count; i++)
        room += (size_t)sheet->widths.items[i] + GAP;
    char *lines = malloc(room);
    if (!lines)
        return fail_out_of_memory();
    for (const char *next = sheet->text; next < sheet->end;) {
        char *end = memset(lines, ' ', room);
        while (next < sheet->end && end < lines + USUAL_ROOM)
            next = align_line(sheet, next, &end);
        fwrite(lines, 1, (size_t)(end - lines), sheet->output->file);
    }
    free(lines);
    return STATUS_OK;
}

static Status flush(TextSheet *sheet) {
    if (sheet->end == sheet->text)
        return STATUS_OK;
    if (sheet->aligns)
        TRY(write_aligned(sheet));
    else
        fwrite(sheet->text, 1, (size_t)(sheet->end - sheet->text), sheet->output->file);
    sheet->end = sheet->text;
    return ferror(sheet->output->file) ? output_failed(sheet->output) : STATUS_OK;
}

Status sheet_make_room(TextSheet *sheet, size_t bytes) {
    if (sheet->text && bytes <= sheet->room - (size_t)(sheet->end - sheet->text))
        return STATUS_OK;
    TRY(flush(sheet));
    if (sheet->text && bytes <= sheet->room)
        return STATUS_OK;
    free(sheet->text);
    sheet->room = bytes + (sheet->aligns ? ROOM_TO_ALIGN : USUAL_ROOM);
    sheet->end = sheet->text = malloc(sheet->room);
    return sheet->text ? STATUS_OK : fail_out_of_memory();
}

Status sheet_close(TextSheet *sheet, Status status) {
    Status flushed = status == STATUS_SYSTEM ? status : flush(sheet);
    free(sheet->text);
    free(sheet->widths.items);
    return flushed != STATUS_OK ? flushed : status;
}
