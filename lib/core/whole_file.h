/* Reading all of a file or pipe into memory. */
#pragma once

#include "lib/core/status.h"

#include <stddef.h>
#include <stdint.h>

typedef struct {
    uint8_t *bytes; /* followed by a zero; the caller frees them */
    size_t size;
} WholeFile;

/* "-" is standard input. A name that ends in .xz is unpacked. Refuses more than `most_mib`. */
MUST_USE Status read_whole_file(const char *path, int most_mib, WholeFile *file);
