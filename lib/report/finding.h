/* A tally of the differences in one respect, which remembers the first few. */
#pragma once

#include "lib/core/status.h"

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

enum { MAX_EXAMPLES = 3, EXAMPLE_SIZE = 160 };

typedef struct {
    uint64_t events, cases;
    uint64_t last_entry;
    char examples[MAX_EXAMPLES][EXAMPLE_SIZE];
} Finding;

/* Counts one case. Entries must not decrease. */
void finding_add(Finding *finding, uint64_t entry, const char *format, ...) PRINTF_LIKE(3, 4);

/* Whether the next case's text would be kept. */
bool finding_wants_example(const Finding *finding);

/* Ends a line that names the subject with the number of events, then lists the examples. */
void finding_print(const Finding *finding, FILE *file);
