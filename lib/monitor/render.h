/* Runs gnuplot on a figure. */
#pragma once

#include "lib/monitor/gnuplot_script.h"

/* In any format but JSON. */
MUST_USE Status render_figure(const Figure *figure, Format format, FILE *file);
