#include "lib/backend/program_cache.h"

#include "lib/core/files.h"

#include <inttypes.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <xxhash.h>

static bool entry_path(uint64_t key, char path[PATH_MAX]) {
    const char *cache = getenv("XDG_CACHE_HOME"), *home = getenv("HOME");
    bool named = cache && *cache;
    return (named || home) &&
           snprintf(path, PATH_MAX, "%s%s/hitpipe/%016" PRIx64, named ? cache : home,
                    named ? "" : "/.cache", key) < PATH_MAX;
}

void *program_cache_read(uint64_t key, size_t *bytes) {
    char path[PATH_MAX];
    Input input;
    if (!entry_path(key, path) || input_open(&input, path) != STATUS_OK)
        return NULL;
    uint64_t checksum;
    size_t got;
    void *binary = input.size > (off_t)sizeof checksum ? malloc((size_t)input.size) : NULL;
    if (binary && (input_read(&input, &checksum, sizeof checksum, &got) != STATUS_OK ||
                   input_read(&input, binary, (size_t)input.size, bytes) != STATUS_OK ||
                   checksum != XXH3_64bits_withSeed(binary, *bytes, key))) {
        free(binary);
        binary = NULL;
    }
    input_close(&input);
    return binary;
}

static void make_folders(char *path) {
    for (char *slash = path; (slash = strchr(slash + 1, '/'));) {
        *slash = 0;
        mkdir(path, S_IRWXU);
        *slash = '/';
    }
}

void program_cache_write(uint64_t key, const void *binary, size_t bytes) {
    char path[PATH_MAX];
    Output output;
    if (!entry_path(key, path))
        return;
    make_folders(path);
    if (output_open(&output, path, OUTPUT_BINARY, NULL, 0) != STATUS_OK)
        return;
    uint64_t checksum = XXH3_64bits_withSeed(binary, bytes, key);
    fwrite(&checksum, sizeof checksum, 1, output.file);
    fwrite(binary, 1, bytes, output.file);
    (void)!output_close(&output, STATUS_OK);
}
