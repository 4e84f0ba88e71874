#pragma once

#include "lib/pick/tour.h"

typedef enum { AS_CSV, AS_JSON_LINES, AS_ALIGNED_TEXT } TableFormat;

/* Prints a table's rows in the selected events, with the columns that --columns names or else all.
 * The table "events" has a row for each event. */
MUST_USE Status print_table(Tour *tour, const char *name, TableFormat format, const Output *output);
