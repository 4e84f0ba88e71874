/* Where monitor's result goes, and in which formats. */
#pragma once

#include "lib/core/files.h"
#include "lib/core/options.h"
#include "lib/monitor/gnuplot_script.h"
#include "lib/monitor/histogram.h"

enum { MAX_OUTPUTS = 16 };

typedef struct {
    Output files[MAX_OUTPUTS];
    Format formats[MAX_OUTPUTS];
    int count;
} Outputs;

/* Before any work, so that a wrong name costs none. Call outputs_close even after a failure. */
MUST_USE Status outputs_open(Outputs *outputs, const Arguments *arguments, bool of_histograms);

/* `histograms` is NULL if the figure is all there is; otherwise they are drawn into it. */
MUST_USE Status outputs_write(Outputs *outputs, Figure *figure, const Histograms *histograms);

MUST_USE Status outputs_close(Outputs *outputs, Status status);
