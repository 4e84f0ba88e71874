/* The nominal detector as the files of hitpipe-conditions(5). Failed writes are left in the file's
 * error flag. */
#pragma once

#include "lib/simulate/collisions.h"
#include "lib/simulate/pixel_detector.h"

#include <stdio.h>

void write_fed_list(FILE *file);
MUST_USE Status write_cabling(FILE *file, const PixelDetector *detector);
void write_gains(FILE *file, const PixelDetector *detector);
void write_geometry(FILE *file, const PixelDetector *detector);
void write_beam_spot(FILE *file, const LuminousRegion *beam);
