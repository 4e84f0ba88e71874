/* The positions of the ITS's true clusters, which the truth leaves to be read from the raw file. */
#pragma once

#include "lib/truth/scorer.h"

typedef struct {
    Points clusters; /* frame by frame; the group is the chip, and the row counts in the frame */
    LIST_OF(size_t) starts; /* of each frame, and the end */
} ItsClusters;

/* Reads planes.csv in the folder, and FOLDER.raw beside it. Free the lists even after a failure. */
MUST_USE Status read_its_clusters(const char *folder, ItsClusters *found);
