/* Which event is to be drawn, and what of it. */
#pragma once

#include "lib/core/batch.h"
#include "lib/core/options.h"
#include "lib/monitor/figure.h"

typedef struct {
    bool is_named; /* by its identity or its position */
    bool has_identity;
    uint64_t run, lumi, event;
    long entry; /* -1 for any */
    bool is_drawn;
} ChosenEvent;

MUST_USE Status choose_event(ChosenEvent *chosen, const Arguments *arguments);

/* Fails unless such a stream has what the drawing needs. */
MUST_USE Status prepare_drawing(ChosenEvent *chosen, const Schema *schema,
                                const Arguments *arguments, Pool *pool);

/* Draws the first event that suits. */
MUST_USE Status draw_if_chosen(ChosenEvent *chosen, const Batch *batch, int event, uint64_t entry,
                               Figure *figure);

MUST_USE Status fail_to_find(const ChosenEvent *chosen, uint64_t events);
