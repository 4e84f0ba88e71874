#pragma once

#include "lib/report/events.h"

/* Reads all remaining events, then prints what they held and where they came from. */
MUST_USE Status print_summary(EventCursor *cursor, FILE *file);
