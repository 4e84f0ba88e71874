#include "lib/core/whole_file.h"

#include "lib/core/files.h"

#include <lzma.h>
#include <stdlib.h>
#include <string.h>

enum { FIRST_ROOM = 64 << 10 };

/* Doubles the room, which is full. */
static Status grow(WholeFile *file, size_t *room, int most_mib, const char *name) {
    size_t most = (size_t)most_mib << 20;
    if (file->size > most)
        return fail(STATUS_BAD_INPUT, "%s holds over %d MiB, the limit for such a file", name,
                    most_mib);
    *room = *room == 0 ? FIRST_ROOM : 2 * *room > most ? most + 1 : 2 * *room;
    uint8_t *larger = realloc(file->bytes, *room + 1);
    if (!larger)
        return fail(STATUS_SYSTEM, "%s does not fit in memory", name);
    file->bytes = larger;
    return STATUS_OK;
}

static Status read_plain(const Input *input, int most_mib, WholeFile *file) {
    for (size_t room = 0, got; file->size == room; file->size += got) {
        TRY(grow(file, &room, most_mib, input->name));
        TRY(input_read(input, file->bytes + file->size, room - file->size, &got));
    }
    return STATUS_OK;
}

static Status decode_xz(lzma_stream *xz, const char *name, int most_mib, WholeFile *file) {
    lzma_ret result = lzma_stream_decoder(xz, UINT64_MAX, LZMA_CONCATENATED);
    for (size_t room = 0; result == LZMA_OK; file->size = room - xz->avail_out) {
        if (file->size == room)
            TRY(grow(file, &room, most_mib, name));
        xz->next_out = file->bytes + file->size;
        xz->avail_out = room - file->size;
        result = lzma_code(xz, LZMA_FINISH);
    }
    if (result == LZMA_MEM_ERROR)
        return fail(STATUS_SYSTEM, "%s does not fit in memory", name);
    if (result != LZMA_STREAM_END)
        return fail(STATUS_BAD_INPUT, "%s is cut short, damaged or no xz file; copy it again",
                    name);
    return STATUS_OK;
}

static Status unpack_xz(const char *name, int most_mib, WholeFile *file) {
    WholeFile packed = *file;
    lzma_stream xz = {.next_in = packed.bytes, .avail_in = packed.size};
    *file = (WholeFile){0};
    Status status = decode_xz(&xz, name, most_mib, file);
    lzma_end(&xz);
    free(packed.bytes);
    return status;
}

Status read_whole_file(const char *path, int most_mib, WholeFile *file) {
    const char *ending = strrchr(path, '.');
    Input input;
    *file = (WholeFile){0};
    TRY(input_open(&input, path));
    Status status = read_plain(&input, most_mib, file);
    input_close(&input);
    if (status == STATUS_OK && ending && strcmp(ending, ".xz") == 0)
        status = unpack_xz(path, most_mib, file);
    if (status == STATUS_OK && file->bytes) {
        file->bytes[file->size] = 0;
    } else {
        free(file->bytes);
        *file = (WholeFile){0};
    }
    return status;
}
