/* Figures as gnuplot commands. */
#pragma once

#include "lib/monitor/figure.h"

#include <stdio.h>

typedef enum { FORMAT_TEXT, FORMAT_JSON, FORMAT_SVG, FORMAT_PNG, FORMAT_HTML } Format;

/* SVG and PNG are one picture with a grid of panels. Text, and the SVG that goes into HTML, are a
 * picture for each panel, one after the other. */
void print_gnuplot_script(const Figure *figure, Format format, FILE *script);
