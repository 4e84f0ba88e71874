/* Compares two streams: events paired by identity, objects by content, values bit for bit or within
 * a tolerance. */
#pragma once

#include "lib/core/options.h"

#include <stdio.h>

typedef struct {
    double relative_tolerance, absolute_tolerance; /* for floats */
    bool any_order, by_position;
    size_t most_cases;
    const Arguments *tables; /* its --table options narrow the comparison; may be NULL */
    bool as_json;
} CompareSettings;

/* Reads both inputs to their ends. Returns STATUS_DIFFERENT if they differ. Prints a report to
 * `file` unless that is NULL. */
MUST_USE Status compare_streams(char *const paths[2], const CompareSettings *settings, FILE *file);
