#pragma once

#include "lib/core/status.h"

#include <stdio.h>

/* Reads both inputs to their ends and compares them bit for bit, event by event. Returns
 * STATUS_DIFFERENT if they differ. Prints a report to `file` unless that is NULL. */
MUST_USE Status compare_streams(char *const paths[2], FILE *file);
