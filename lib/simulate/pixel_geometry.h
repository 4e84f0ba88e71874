/* Where the modules of the nominal CMS pixel detector are. */
#pragma once

#include "lib/simulate/pixel_detector.h"

enum { LADDER_MODULES = 8 };

/* Sets each sensor's centre, axes and layer, and each module's DetId. */
void place_pixel_modules(PixelDetector *detector);
