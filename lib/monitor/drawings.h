/* What monitor can put in a figure. */
#pragma once

#include "lib/core/options.h"
#include "lib/monitor/figure.h"
#include "lib/monitor/histogram.h"

MUST_USE Status draw_histograms(Figure *figure, const Histograms *histograms);

/* The curves in a report of `compare --truth`. */
MUST_USE Status draw_curves(Figure *figure, json_t *report);

/* Fails unless a stream with this schema can be drawn. */
MUST_USE Status check_event_tables(const Schema *schema);

/* Hits, tracks and vertices in r-z and x-y. */
MUST_USE Status draw_event(Figure *figure, const Batch *batch, int event);

enum { HIGHEST_CRYSTAL = -1 }; /* in place of a detid: the one with most energy */

MUST_USE Status check_pulse_tables(const Schema *schema, long detid);

/* Its row among the event's ecal_digis, or -1. */
int32_t find_crystal_digi(const Batch *batch, int event, long detid);

/* `arguments` may say where the conditions are. */
MUST_USE Status draw_pulses(Figure *figure, const Batch *batch, int event, int32_t digi,
                            const Arguments *arguments);
