/* Turns requests into histograms of one stream, and fills them. */
#pragma once

#include "lib/monitor/request.h"

typedef struct {
    const TableSchema *scope; /* NULL for an entry from each event */
    int values[MAX_AXES];     /* instructions; none if the bins are the trigger lines */
} Filling;

typedef struct {
    Plan plan;
    Histograms *histograms;
    Filling fillings[MAX_HISTOGRAMS];
    const char *selection_text; /* NULL if all events count */
    int selection;
    bool takes_masked;
} Booking;

/* `selection` is a condition on events, or NULL. */
MUST_USE Status booking_open(Booking *booking, const Schema *schema, const Definitions *definitions,
                             const char *selection, Histograms *histograms, Pool *pool);

MUST_USE Status book(Booking *booking, const Request *request);

/* `table` may be "all", for those that the stream has. */
MUST_USE Status book_standard(Booking *booking, const char *table);

/* Whether --where and --masked let the event count. */
bool is_selected(const Booking *booking, Evaluation *evaluation, int event);

MUST_USE Status fill_histograms(const Booking *booking, Evaluation *evaluation);
