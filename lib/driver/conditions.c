#include "lib/driver/conditions.h"

#include "lib/core/files.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <xxhash.h>

enum { LARGEST_FILE_MIB = 256 };

typedef char FilePath[PATH_MAX + NAME_MAX + 1];

bool folder_has_conditions(const char *folder, const char *const *names, int count) {
    for (int i = 0; i < count; i++) {
        FilePath path;
        snprintf(path, sizeof path, "%s/%s", folder, names[i]);
        if (access(path, F_OK) == 0)
            return true;
    }
    return false;
}

static Status read_whole(const Input *input, ConditionsFile *file, Pool *pool) {
    if (input->size < 0 || input->size > (off_t)LARGEST_FILE_MIB << 20)
        return fail(STATUS_BAD_INPUT, "%s: a conditions file is a regular file of at most %d MiB",
                    input->name, LARGEST_FILE_MIB);
    void *bytes = pool_take(pool, (size_t)input->size);
    if (!bytes)
        return fail_out_of_memory();
    file->bytes = bytes;
    return input_read(input, bytes, (size_t)input->size, &file->size);
}

Status conditions_read(Conditions *conditions, const char *folder, const char *const *names,
                       int count, int optional, Pool *pool) {
    if (!realpath(folder, conditions->path))
        return fail(STATUS_BAD_INPUT, "%s: %s", folder, strerror(errno));
    uint64_t hash = 0;
    for (int i = 0; i < count; i++) {
        ConditionsFile *file = &conditions->files[i];
        *file = (ConditionsFile){.name = names[i]};
        FilePath path;
        snprintf(path, sizeof path, "%s/%s", conditions->path, names[i]);
        if (i >= count - optional && access(path, F_OK) != 0 && errno == ENOENT)
            continue;
        Input input;
        TRY(input_open(&input, path));
        Status status = read_whole(&input, file, pool);
        input_close(&input);
        TRY(status);
        hash = XXH3_64bits_withSeed(file->bytes, file->size, hash + (uint64_t)i);
    }
    conditions->file_count = count;
    snprintf(conditions->hash, sizeof conditions->hash, "%016" PRIx64, hash);
    return STATUS_OK;
}

const ConditionsFile *conditions_file(const Conditions *conditions, const char *name) {
    const ConditionsFile *file = conditions->files;
    while (strcmp(file->name, name) != 0)
        file++;
    return file;
}
