/* Histograms for a terminal: bars, and maps in shades. */
#pragma once

#include "lib/monitor/histogram.h"

#include <stdio.h>

void print_histograms(const Histograms *histograms, FILE *file, Pool *pool);

/* "1200 tracks in 6 events, 3 outside" */
const char *describe_entries(const Histogram *histogram, Pool *pool);
