/* Clusters of binary pixels, for truth that gives only the raw data. Shares no code with the
 * kernels, whose results it is to judge. */
#pragma once

#include "lib/compare/points.h"

typedef struct {
    int32_t row, column;
} TruePixel;

typedef struct {
    double row, column; /* the mean of its pixels */
} TrueCentre;

typedef LIST_OF(TruePixel) TruePixels;
typedef LIST_OF(TrueCentre) TrueCentres;

/* Lists the 8-connected groups of one sensor in the order of their first pixels. A repeated pixel
 * counts once. */
MUST_USE Status find_true_clusters(const TruePixels *pixels, TrueCentres *centres);
