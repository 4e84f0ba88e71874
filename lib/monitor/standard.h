/* The standard histograms of each table. One whose columns the stream lacks is passed over, and of
 * several with one name the first that suits is taken. So a detector gets what it can measure. */
#pragma once

#include "lib/core/schema.h"

typedef struct {
    const char *name, *title;
    const char *text;     /* as for --histogram, over the table's rows */
    const char *detector; /* NULL for any */
} StandardHistogram;

typedef struct {
    const char *table;
    const char *rows;                    /* for a histogram of their number; NULL for none */
    const StandardHistogram *histograms; /* up to one without a name */
} StandardSet;

extern const StandardSet standard_sets[];
extern const int standard_set_count;
