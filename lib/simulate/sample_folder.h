/* A folder of files that take their names together, once all are whole. */
#pragma once

#include "lib/core/files.h"

enum { MAX_SAMPLE_FILES = 16 };

/* Set `path` and zero the rest. */
typedef struct {
    const char *path;
    Output outputs[MAX_SAMPLE_FILES];
    char *names[MAX_SAMPLE_FILES];
    int count;
} SampleFolder;

/* Opens `name` in the folder, making any missing folders on the way. */
MUST_USE Status sample_folder_add(SampleFolder *folder, const char *name, OutputKind kind,
                                  FILE **file);

/* Fails if any write to any of the files did. */
MUST_USE Status sample_folder_flush(const SampleFolder *folder);

/* As output_close. */
MUST_USE Status sample_folder_close(SampleFolder *folder, Status status);
