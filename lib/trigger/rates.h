/* How often the lines fired, with errors. */
#pragma once

#include "lib/trigger/lines.h"

#include <stdio.h>

typedef struct {
    uint64_t passed; /* before the prescale */
    uint64_t accepted;
    uint64_t alone; /* accepted by no other line */
} LineCounts;

typedef struct {
    uint64_t events, masked_before;
    LineCounts any, lines[MAX_LINES];
} TriggerCounts;

void add_trigger_counts(TriggerCounts *total, const TriggerCounts *more, int lines);

/* `input_hz` is the rate of the events that were counted, or 0 if that is not known. */
void print_rates(const Menu *menu, const TriggerCounts *counts, double input_hz, FILE *file);
void print_rates_csv(const Menu *menu, const TriggerCounts *counts, double input_hz, FILE *file);
