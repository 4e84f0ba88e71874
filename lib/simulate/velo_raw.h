/* Writes the VELO's fired pixels as LHCb's readout does. */
#pragma once

#include "lib/simulate/velo_readout.h"

#include <stdio.h>

/* The words of every sensor. Free `words.items` when done. */
typedef struct {
    LIST_OF(uint32_t) words;
    size_t first[VELO_SENSORS + 1];
    const VeloDetector *detector;
} VeloWords;

MUST_USE Status pack_super_pixels(VeloWords *packed, const VeloReadout *readout);

void write_bank_file(FILE *file, const VeloWords *packed);

/* A compressed record also has a checksum. */
MUST_USE Status write_mdf_record(FILE *file, const VeloWords *packed, uint32_t run, uint64_t event,
                                 bool compressed);
