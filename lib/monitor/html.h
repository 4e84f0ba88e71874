/* A report as one page that needs no other file. */
#pragma once

#include "lib/monitor/figure.h"

#include <stdio.h>

/* `pictures` holds an SVG document for each plot, one after the other. */
MUST_USE Status print_html(const Figure *figure, const char *pictures, FILE *file);
