#pragma once

#include "lib/report/events.h"

/* Prints a table's rows in all remaining events as CSV with a header. */
MUST_USE Status print_table(EventCursor *cursor, const char *name, const Output *output);
