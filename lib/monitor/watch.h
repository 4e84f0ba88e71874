/* Reads a stream for monitor: fills histograms or draws an event, and may pass the stream on. */
#pragma once

#include "lib/core/options.h"
#include "lib/monitor/figure.h"
#include "lib/monitor/histogram.h"

MUST_USE Status watch_stream(const Arguments *arguments, Histograms *histograms, Figure *figure);
