/* What the libFuzzer targets share. A target NAME.c runs in a folder that NAME.sh has prepared. */
#pragma once

#include "lib/driver/pipeline.h"

#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* The path of a file that holds these bytes until the next call. */
static inline char *fuzz_file(const uint8_t *data, size_t size) {
    static char path[NAME_SIZE];
    static int descriptor;
    if (!descriptor)
        snprintf(path, sizeof path, "/dev/fd/%d", descriptor = memfd_create("input", 0));
    if (ftruncate(descriptor, 0) != 0 || pwrite(descriptor, data, size, 0) != (ssize_t)size)
        abort();
    return path;
}

/* Runs chain with these words. Any input is either good or bad: no other failure is right. */
#define FUZZ_CHAIN(...)                                                                    \
    do {                                                                                   \
        char *words[] = {"chain", "-q", "-bcpu", "-j1", "-o/dev/null", __VA_ARGS__, NULL}; \
        int status = run_chain(COUNT_OF(words) - 1, words);                                \
        if (status != STATUS_OK && status != STATUS_BAD_INPUT)                             \
            abort();                                                                       \
    } while (0)
