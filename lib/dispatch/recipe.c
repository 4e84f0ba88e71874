#include "lib/dispatch/recipe.h"

#include "lib/core/files.h"
#include "lib/dispatch/shell_words.h"
#include "lib/dispatch/siblings.h"
#include "lib/driver/detector.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>
#include <wordexp.h>
#include <xxhash.h>

enum { LARGEST_HASHED_BYTES = 256 << 20, CHUNK_BYTES = 64 << 10 };

static void add_text(uint64_t *hash, const char *text) {
    *hash = XXH3_64bits_withSeed(text, strlen(text), *hash);
}

/* False unless the folder has the detector's conditions. Only their hash is valid afterwards. */
static bool hash_conditions(const char *folder, const Detector *detector, Conditions *conditions) {
    Pool pool = pool_on(heap_memory);
    bool found = conditions_read(conditions, folder, detector->files, detector->file_count,
                                 detector->optional_file_count, &pool) == STATUS_OK;
    pool_close(&pool);
    return found;
}

static Status add_contents(uint64_t *hash, const char *path) {
    Input input;
    TRY(input_open(&input, path));
    Status status = STATUS_OK;
    char chunk[CHUNK_BYTES];
    for (size_t got = sizeof chunk; status == STATUS_OK && got == sizeof chunk;) {
        status = input_read(&input, chunk, sizeof chunk, &got);
        *hash = XXH3_64bits_withSeed(chunk, got, *hash);
    }
    input_close(&input);
    return status;
}

/* Most words name no file, and add nothing. */
static Status add_file(uint64_t *hash, const char *path) {
    struct stat file;
    if (stat(path, &file) != 0 || access(path, R_OK) != 0)
        return STATUS_OK;
    if (S_ISREG(file.st_mode) && file.st_size <= LARGEST_HASHED_BYTES)
        return add_contents(hash, real_path(path).text);
    if (S_ISREG(file.st_mode))
        add_text(hash, file_stamp(path).text);
    Conditions conditions;
    for (int i = 0; S_ISDIR(file.st_mode) && i < detector_count; i++)
        if (hash_conditions(path, detectors[i], &conditions))
            add_text(hash, conditions.hash);
    return STATUS_OK;
}

/* What follows --name= or -n, or else the whole word. */
static const char *value_in(const char *word) {
    if (word[0] == '-' && word[1] && word[1] != '-')
        return word + 2;
    return strchr(word, '=') ? strchr(word, '=') + 1 : word;
}

static Status add_expanded_word(uint64_t *hash, const char *word, Recipe *recipe) {
    const char *value = value_in(word);
    recipe->names_gpu_backend |= strcmp(value, "cuda") == 0 || strcmp(value, "hip") == 0;
    add_text(hash, word);
    if (value != word)
        TRY(add_file(hash, value));
    Path sibling = sibling_path(word);
    return add_file(hash, *sibling.text ? sibling.text : word);
}

/* Adds the value of each variable in the word, and tells whether all are $NAME or ${NAME}. wordexp
 * gets no others: it would take $1 from this process, and glibc's crashes on ${NAME:?}. */
static bool add_variables(uint64_t *hash, const char *word) {
    bool all_plain = true;
    for (; (word = strchr(word, '$')); word++) {
        bool braced = word[1] == '{';
        const char *name = word + 1 + braced, *end = name;
        while (*end == '_' || isalpha((unsigned char)*end) ||
               (end > name && isdigit((unsigned char)*end)))
            end++;
        const char *value = getenv(path_of("%.*s", (int)(end - name), name).text);
        add_text(hash, value ? value : "");
        all_plain &= end > name && (!braced || *end == '}');
    }
    return all_plain;
}

static Status add_word(uint64_t *hash, const ShellWord *word, Recipe *recipe) {
    Path text = path_of("%.*s", word->length, word->start);
    wordexp_t expanded;
    if (word->is_written_to || !add_variables(hash, text.text) ||
        wordexp(text.text, &expanded, WRDE_NOCMD) != 0)
        return STATUS_OK;
    Status status = STATUS_OK;
    for (size_t i = 0; status == STATUS_OK && i < expanded.we_wordc; i++)
        status = add_expanded_word(hash, expanded.we_wordv[i], recipe);
    wordfree(&expanded);
    return status;
}

Status read_recipe(const char *pipeline, Recipe *recipe) {
    *recipe = (Recipe){0};
    uint64_t hash = 0;
    add_text(&hash, pipeline);
    for (ShellWord word = {.start = pipeline}; next_shell_word(&word);)
        TRY(add_word(&hash, &word, recipe));
    snprintf(recipe->hash, sizeof recipe->hash, "%016" PRIx64, hash);
    return STATUS_OK;
}

/* Conditions that are gone have not changed: the output could not be made again. */
static bool folder_differs(const char *detector, const char *folder, const char *hash) {
    int index;
    Conditions present;
    return find_detector(detector, &index) == STATUS_OK &&
           hash_conditions(folder, detectors[index], &present) && strcmp(present.hash, hash) != 0;
}

bool conditions_have_changed(json_t *conditions, json_t *seen) {
    const char *detector, *folder, *hash;
    json_t *entry;
    json_object_foreach (conditions, detector, entry) {
        if (json_unpack(entry, "{s:s, s:s}", "path", &folder, "hash", &hash) != 0)
            return true;
        Path key = path_of("%s %s %s", detector, hash, folder);
        if (!json_object_get(seen, key.text))
            json_object_set_new(seen, key.text,
                                json_boolean(folder_differs(detector, folder, hash)));
        if (!json_is_false(json_object_get(seen, key.text)))
            return true;
    }
    return false;
}
