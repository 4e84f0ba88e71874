/* A detector's conditions folder, read whole and hashed. */
#pragma once

#include "lib/core/pool.h"
#include "lib/core/status.h"

#include <limits.h>

enum { MAX_CONDITIONS_FILES = 16 };

typedef struct {
    const char *name;
    const void *bytes; /* NULL for an optional file that is absent */
    size_t size;
} ConditionsFile;

typedef struct {
    char path[PATH_MAX]; /* absolute */
    char hash[17];
    ConditionsFile files[MAX_CONDITIONS_FILES];
    int file_count;
} Conditions;

/* Whether the folder has any of the files. */
bool folder_has_conditions(const char *folder, const char *const *names, int count);

/* The last `optional` of the files may be absent. */
MUST_USE Status conditions_read(Conditions *conditions, const char *folder,
                                const char *const *names, int count, int optional, Pool *pool);

/* `name` must be one of those read. */
const ConditionsFile *conditions_file(const Conditions *conditions, const char *name);

#define fail_in_conditions(conditions, file, format, ...)                                      \
    fail(STATUS_BAD_INPUT, "%s/%s: " format "; see hitpipe-conditions(5)", (conditions)->path, \
         file, ##__VA_ARGS__)
