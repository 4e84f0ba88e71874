#pragma once

#include "lib/pick/tour.h"

/* Reads all the selected events, then prints what they held and where they came from. If the input
 * is damaged, it does so for those before the damage. */
MUST_USE Status print_summary(Tour *tour, bool as_json, FILE *file);

/* The same as text, from the JSON of inspect(1). */
void print_summary_text(json_t *summary, FILE *file);
