/* Which event is to be drawn, and what of it. */
#pragma once

#include "lib/monitor/figure.h"
#include "lib/pick/selection.h"

typedef struct {
    const Arguments *arguments;
    Selection selection;
    bool of_crystal;
    long detid; /* HIGHEST_CRYSTAL for the one with most energy */
    bool is_drawn;
} ChosenEvent;

/* Whether the options ask for a drawing of one event. */
bool asks_for_event(const Arguments *arguments);

/* Into a zeroed `chosen`, whose selection is to be closed even after a failure. */
MUST_USE Status choose_event(ChosenEvent *chosen, const Arguments *arguments);

/* Fails unless such a stream has what the drawing needs. */
MUST_USE Status check_drawable(const ChosenEvent *chosen, const Schema *schema);

/* Draws the first event that suits. */
MUST_USE Status draw_if_chosen(ChosenEvent *chosen, const Batch *batch, int event, uint64_t entry,
                               Figure *figure);

MUST_USE Status fail_to_find(const ChosenEvent *chosen, uint64_t events);
