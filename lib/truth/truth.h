#pragma once

#include "lib/core/status.h"

#include <stdbool.h>
#include <stdio.h>

/* Scores the streams' events against the truth in a folder, and prints the figures and curves. */
MUST_USE Status compare_with_truth(const char *folder, char *const *paths, int count, bool as_json,
                                   FILE *file);
