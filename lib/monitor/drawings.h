/* What monitor can put in a figure. */
#pragma once

#include "lib/monitor/figure.h"
#include "lib/monitor/histogram.h"

MUST_USE Status draw_histograms(Figure *figure, const Histograms *histograms);

/* The curves in a report of `compare --truth`. */
MUST_USE Status draw_curves(Figure *figure, json_t *report);

/* Fails unless a stream with this schema can be drawn. */
MUST_USE Status check_event_tables(const Schema *schema);

/* Hits, tracks and vertices in r-z and x-y. */
MUST_USE Status draw_event(Figure *figure, const Batch *batch, int event);
