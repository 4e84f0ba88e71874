/* What the columns of hitpipe-stream(5) measure, and the columns that follow from them. */
#pragma once

#include "lib/expression/script.h"

enum {
    IS_SPECTRUM = 1,  /* positive, and spread over decades */
    ONLY_IF_KEPT = 2, /* for some detector */
};

typedef struct {
    const char *table, *column, *label, *unit;
    unsigned traits;
    /* For a column that a stream need not store: how to compute it, and a column that this needs.
     */
    const char *formula, *needs;
} Quantity;

/* NULL if there is none. */
const Quantity *find_quantity(const char *table, Token column);
